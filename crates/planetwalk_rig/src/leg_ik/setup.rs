//! Finds each rig's legs once its model is there, and again when that is replaced.

use bevy::prelude::*;
use planetwalk_core::{SettingError, Warnings};
use planetwalk_movement::WalkerMotion;

use super::{
    LegIk,
    anatomy::{Anatomy, list_bones},
    state::Legs,
};
use crate::bones::Bones;

pub(crate) fn find_legs(
    mut models: Query<(Entity, Option<&LegIk>, &mut Legs)>,
    (bones, walkers): (Bones, Query<(), With<WalkerMotion>>),
    warnings: Warnings,
) {
    for (model, settings, mut legs) in &mut models {
        let names = settings.map_or(&[][..], |settings| &settings.feet);
        let is_whole = legs.anatomy.as_ref().is_some_and(|it| it.is_below(&bones, model));
        if is_whole && legs.names == names {
            continue;
        }
        let walker = bones.lineage(model).find(|above| walkers.contains(*above));
        let placed = bones.upright_in(walker.unwrap_or(model), model).unwrap_or_default();
        let found = Anatomy::find(&bones, model, names, placed.matrix3.transpose() * Vec3::Y);
        if let (Err(cause), Some(_)) = (&found, settings)
            && let Some(list) = list_bones(&bones, model)
        {
            let outcome = format!("Its legs are left as they are animated. It has {list}.");
            warnings.once::<LegIk>(model, SettingError::new("feet", cause), &outcome);
        }
        if found.is_ok() || legs.anatomy.is_some() {
            let revision = legs.revision.wrapping_add(1);
            *legs = Legs { anatomy: found.ok(), names: names.into(), revision, ..default() };
        }
    }
}
