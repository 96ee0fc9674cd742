//! Lays the tilt over the model's transform.

use bevy::{math::Affine3A, prelude::*};
use planetwalk_core::{Overlays, moved_in_parent_space};

use crate::{SlopeAlign, SlopeFit};

pub(crate) fn tilt_models(
    models: Query<(Entity, &SlopeFit, Option<&ChildOf>), With<SlopeAlign>>,
    mut access: ParamSet<(TransformHelper, Overlays)>,
    time: Res<Time>,
) {
    for (model, fit, parent) in &models {
        let helper = access.p0();
        let placed = |entity: Option<Entity>| helper.compute_global_transform(entity?).ok();
        let (owner, parent) = (fit.shown.as_ref().map(|it| it.owner), parent.map(ChildOf::parent));
        let (is_same, owner) = (owner == parent, placed(owner));
        let parent = if is_same { owner } else { placed(parent) };
        let Some(owner) = owner else {
            continue;
        };
        let (to_owner, parent) = (owner.rotation().inverse(), parent.unwrap_or_default().affine());
        let parent = Affine3A {
            matrix3: Mat3A::from_quat(to_owner) * parent.matrix3,
            translation: to_owner * (parent.translation - owner.translation_vec3a()),
        };
        access
            .p1()
            .show(model, |local| moved_in_parent_space(parent, local, fit.drawn_move(&time)));
    }
}
