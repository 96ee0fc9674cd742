//! Finds each model's legs once the model has been spawned, and again when it is replaced.

use bevy::prelude::*;
use planetwalk_core::{Lineage, SettingError, Warnings};
use planetwalk_movement::WalkerMotion;

use super::{
    LegIk,
    bone_chains::{LegChains, list_bones},
    state::LegState,
};
use crate::bones::Bones;

/// Searches for the legs of each model that has none yet, or whose bones or foot names have changed.
pub(crate) fn find_legs(
    mut models: Query<(Entity, Option<&LegIk>, &mut LegState)>,
    bones: Bones,
    walkers: Query<(), With<WalkerMotion>>,
    warnings: Warnings,
) {
    for (model, settings, mut legs) in &mut models {
        let names = settings.map_or(&[][..], |settings| &settings.feet);
        let is_intact = legs.chains.as_ref().is_some_and(|it| it.is_intact(&bones, model));
        if is_intact && legs.foot_names == names {
            continue;
        }
        let walker = bones.lineage(model).find(|above| walkers.contains(*above));
        let model_pose = bones.pose_in_metres(walker.unwrap_or(model), model).unwrap_or_default();
        let found = LegChains::find(&bones, model, names, model_pose.matrix3.transpose() * Vec3::Y);
        // A model that is still loading has no bones to list, and gets no warning yet.
        if let (Err(cause), Some(_)) = (&found, settings)
            && let Some(list) = list_bones(&bones, model)
        {
            let outcome = format!("Its legs are left as they are animated. It has {list}.");
            warnings.once::<LegIk>(model, SettingError::new("feet", cause), &outcome);
        }
        if found.is_ok() || legs.chains.is_some() {
            let revision = legs.revision.wrapping_add(1);
            *legs =
                LegState { chains: found.ok(), foot_names: names.into(), revision, ..default() };
        }
    }
}
