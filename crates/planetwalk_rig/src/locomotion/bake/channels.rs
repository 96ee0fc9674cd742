//! Returns a channel to the rest pose while no playing clip keys it.
//!
//! Exporters leave out the channels that a clip holds still, and Bevy leaves such a channel as the last clip had it. So
//! each clip is given a constant curve for every channel that only the model's other clips key.

use bevy::{
    animation::{AnimationTargetId, animated_field, animation_curves::AnimatableProperty},
    prelude::*,
};

use crate::skeleton::Skeleton;

/// Whether `clip` has a curve for one property of one bone.
pub(in crate::locomotion) fn is_keyed(
    clip: &AnimationClip,
    target: AnimationTargetId,
    property: &impl AnimatableProperty,
) -> bool {
    let mut curves = clip.curves_for_target(target).into_iter().flatten();
    curves.any(|curve| curve.0.evaluator_id() == property.evaluator_id())
}

/// Makes `clip` hold one property of one bone at `value`.
pub(super) fn hold<
    P: AnimatableProperty<
            Property: Animatable
                          + Clone
                          + std::fmt::Debug
                          + FromReflect
                          + bevy::reflect::Reflectable,
        > + Clone,
>(
    clip: &mut AnimationClip,
    target: AnimationTargetId,
    property: P,
    value: P::Property,
) {
    // An endless curve leaves the clip's duration as it is.
    let curve = ConstantCurve::new(Interval::EVERYWHERE, value);
    clip.add_curve_to_target(target, AnimatableCurve::new(property, curve));
}

/// Returns a clip that holds at rest whatever one of `keyed` keys and `except` doesn't. It has no curves if there is no
/// such channel.
pub(in crate::locomotion) fn rest_clip(
    skeleton: &Skeleton,
    keyed: &[&AnimationClip],
    except: &AnimationClip,
) -> AnimationClip {
    let mut rest = AnimationClip::default();
    for bone in &skeleton.bones {
        let Some(target) = bone.target else { continue };
        macro_rules! fill {
            ($field:ident) => {
                let property = animated_field!(Transform::$field);
                if !is_keyed(except, target, &property)
                    && !is_keyed(&rest, target, &property)
                    && keyed.iter().any(|clip| is_keyed(clip, target, &property))
                {
                    hold(&mut rest, target, property, bone.rest.$field);
                }
            };
        }
        fill!(translation);
        fill!(rotation);
        fill!(scale);
    }
    rest
}

/// Returns a copy of `clip` that holds at rest whatever only `others` key, or `None` if there is no such channel.
pub(in crate::locomotion) fn with_missing_channels(
    skeleton: &Skeleton,
    clip: &AnimationClip,
    others: &[&AnimationClip],
) -> Option<AnimationClip> {
    let missing = std::mem::take(rest_clip(skeleton, others, clip).curves_mut());
    let mut copy = (!missing.is_empty()).then(|| clip.clone())?;
    for (target, curves) in missing {
        copy.curves_mut().entry(target).or_default().extend(curves);
    }
    Some(copy)
}
