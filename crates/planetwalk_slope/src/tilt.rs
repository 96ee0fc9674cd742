//! Overlays the tilt on the model's `Transform`, once per frame.

use bevy::{math::Affine3A, prelude::*};
use planetwalk_core::{Overlays, moved_in_parent_space};
use planetwalk_movement::model::GroundAlignment;

use crate::{SlopeAlign, SlopeFit};

/// Applies each model's interpolated tilt for the rest of this frame, and shares its settings with leg IK.
pub(crate) fn tilt_models(
    mut models: Query<
        (Entity, &SlopeAlign, &mut GroundAlignment, Option<&ChildOf>),
        With<SlopeFit>,
    >,
    mut access: ParamSet<(TransformHelper, Overlays)>,
    time: Res<Time>,
) {
    for (model, settings, mut alignment, parent) in &mut models {
        // Copy the settings for leg IK, which runs right after this system. It then sees any changes that the game
        // has made to them in this frame, which have been validated by now.
        alignment.settings = Some(settings.stance_settings());

        let helper = access.p0();
        let global = |entity: Option<Entity>| helper.compute_global_transform(entity?).ok();
        let (owner, parent) = (alignment.tilt.map(|tilt| tilt.owner), parent.map(ChildOf::parent));
        let (is_parent_owner, owner) = (owner == parent, global(owner));
        let parent = if is_parent_owner { owner } else { global(parent) };
        let Some(owner) = owner else {
            continue;
        };
        // The tilt is in metres along the character's axes, so express the parent's pose in that space.
        let (to_owner, parent) = (owner.rotation().inverse(), parent.unwrap_or_default().affine());
        let parent = Affine3A {
            matrix3: Mat3A::from_quat(to_owner) * parent.matrix3,
            translation: to_owner * (parent.translation - owner.translation_vec3a()),
        };
        let tilt = alignment.rendered_tilt(&time);
        access.p1().apply(model, |local| moved_in_parent_space(parent, local, tilt));
    }
}
