//! Lays the tilt over the model's transform.

use bevy::prelude::*;
use planetwalk_core::Overlay;

use crate::{SlopeAlign, SlopeFit};

pub(crate) fn tilt_models(
    mut models: Query<(Entity, &SlopeFit, Option<&ChildOf>, &mut Overlay), With<SlopeAlign>>,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
    time: Res<Time>,
) {
    for (model, fit, parent, mut overlay) in &mut models {
        let Some(shown) = &fit.shown else {
            continue;
        };
        let [before, after] = shown.moves;
        let share =
            shown.tick.filter(|(_, length)| !length.is_zero()).map_or(1.0, |(at, length)| {
                time.elapsed().saturating_sub(at).div_duration_f32(length).min(1.0)
            });
        let helper = transforms.p0();
        let [owner, parent] = [Some(shown.owner), parent.map(ChildOf::parent)]
            .map(|entity| helper.compute_global_transform(entity?).ok());
        let mut locals = transforms.p1();
        let (Some(owner), Ok(mut local)) = (owner, locals.get_mut(model)) else {
            continue;
        };
        let turn = before.rotation.slerp(after.rotation, share);
        let shift = before.translation.lerp(after.translation, share).into();
        let tilted = moved(*local, parent.unwrap_or_default(), owner, turn, shift);
        if tilted.is_finite() && tilted != *local {
            overlay.apply(&mut local, tilted);
        }
    }
}

/// `local` turned about the owner's origin and shifted, both along the owner's axes.
fn moved(
    local: Transform,
    parent: GlobalTransform,
    owner: GlobalTransform,
    turn: Quat,
    shift: Vec3,
) -> Transform {
    let (parent_axes, owner_rotation) = (parent.affine().matrix3, owner.rotation());
    let to_parent = parent_axes.inverse();
    let turn = owner_rotation * turn * owner_rotation.inverse();
    let arm = parent.translation() - owner.translation() + parent_axes * local.translation;
    // A mirrored parent turns the other way about a mirrored axis.
    let axis = (to_parent * turn.xyz()).normalize_or_zero() * to_parent.determinant().signum();
    Transform {
        translation: local.translation + to_parent * (turn * arm - arm + owner_rotation * shift),
        rotation: Quat::from_vec4((axis * turn.xyz().length()).extend(turn.w)) * local.rotation,
        ..local
    }
}
