//! Finds each model's legs once the model has been spawned, and again when it is replaced.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use planetwalk_core::{Lineage, SettingError, Warnings};
use planetwalk_movement::{WalkerMotion, model::VisibleBody};

use super::{
    LegIk,
    bone_chains::{LegChains, list_bones},
    sole::Soles,
    state::LegState,
};
use crate::{
    anatomy::{Anatomy, NamedBones},
    bones::Bones,
};

/// Counts how often any entity has been taken out of its hierarchy. No skeleton can break while this stays the same.
#[derive(Resource, Default)]
pub(crate) struct HierarchyEdits(u32);

/// Keeps [`HierarchyEdits`] up to date.
pub(crate) fn count_hierarchy_edits(app: &mut App) {
    fn count(edits: &mut HierarchyEdits) {
        edits.0 = edits.0.wrapping_add(1);
    }
    app.init_resource::<HierarchyEdits>()
        .add_observer(|_: On<Discard, ChildOf>, mut edits: ResMut<HierarchyEdits>| {
            count(&mut edits)
        })
        .add_observer(|_: On<Add, Disabled>, mut edits: ResMut<HierarchyEdits>| count(&mut edits));
}

/// Searches for the legs of each model that has none yet, or whose bones or foot names have changed.
pub(crate) fn find_legs(
    mut models: Query<(Entity, Option<Ref<LegIk>>, Option<&NamedBones>, &mut LegState)>,
    bones: Bones,
    walkers: Query<(), With<WalkerMotion>>,
    edits: Res<HierarchyEdits>,
    mut soles: Soles,
    warnings: Warnings,
    mut commands: Commands,
) {
    for (model, settings, named, mut legs) in &mut models {
        let names = settings.as_ref().map_or(&[][..], |settings| &settings.feet);
        let is_intact = legs
            .chains
            .as_ref()
            .is_some_and(|it| legs.checked_at == edits.0 || it.is_intact(&bones, model));
        let may_be_renamed =
            settings.as_ref().is_none_or(Ref::is_changed) || legs.checked_at != edits.0;
        if is_intact && (!may_be_renamed || legs.foot_names == names) {
            legs.checked_at = edits.0;
            continue;
        }
        // A model without legs would otherwise be searched in every frame.
        let search = Some((edits.0, bones.descendants(model).count()));
        if legs.failed_search == search && !settings.as_ref().is_some_and(Ref::is_changed) {
            continue;
        }
        let walker = bones.lineage(model).find(|above| walkers.contains(*above));
        let model_pose = bones.pose_in_metres(walker.unwrap_or(model), model).unwrap_or_default();
        let up = model_pose.matrix3.transpose() * Vec3::Y;
        let mut found = LegChains::find(&bones, model, names, up);
        if let Ok(chains) = &mut found {
            soles.measure(model, &mut chains.legs, up);
        }
        let anatomy = Anatomy::find(
            &bones,
            model,
            up,
            found.as_ref().ok(),
            named.copied().unwrap_or_default(),
        );
        if let Some((walker, head)) = walker.zip(anatomy.head) {
            commands.entity(walker).try_insert(VisibleBody { model, head, is_first_person: false });
        }
        // A `CharacterModel` may have no legs to find.
        let needs_legs = settings.is_some() && (named.is_none() || !names.is_empty());
        // A model that is still loading has no bones to list, and gets no warning yet.
        if let (Err(cause), true) = (&found, needs_legs)
            && let Some(list) = list_bones(&bones, model)
        {
            let outcome = format!("Its legs are left as they are animated. It has {list}.");
            warnings.once::<LegIk>(model, SettingError::new("feet", cause), &outcome);
        }
        let failed_search = search.filter(|_| found.is_err());
        if found.is_ok() || legs.chains.is_some() || legs.anatomy.pegs != anatomy.pegs {
            let revision = legs.revision.wrapping_add(1);
            *legs =
                LegState { chains: found.ok(), foot_names: names.into(), revision, ..default() };
        }
        (legs.anatomy, legs.failed_search) = (anatomy, failed_search);
    }
}
