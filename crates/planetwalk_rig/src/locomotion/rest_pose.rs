//! A model's pose before it was animated, to which a channel returns while no playing clip keys it.
//!
//! Exporters leave out the channels that a clip holds still, and Bevy leaves such a channel as the last clip had it. So
//! each clip is given a constant curve for every channel that only the model's other clips key.

use bevy::{
    animation::{AnimationTargetId, animated_field, animation_curves::AnimatableProperty},
    ecs::entity::EntityHashMap,
    prelude::*,
};
use planetwalk_core::Lineage;

use crate::bones::Bones;

/// Each bone's parent and local transform when it was first seen under that parent.
#[derive(Default)]
pub(super) struct RestPose(EntityHashMap<(Option<Entity>, Transform)>);

impl RestPose {
    /// Adds the bones below `model` that are new or have a new parent, and forgets those that are gone.
    pub fn update(&mut self, bones: &Bones, model: Entity) {
        let entry = |bone: Entity| {
            let parent = bones.parent_of(bone);
            let known = self.0.get(&bone).filter(|(old_parent, _)| *old_parent == parent);
            (bone, known.copied().unwrap_or((parent, bones.local(bone))))
        };
        self.0 = bones.descendants(model).map(entry).collect();
    }

    /// The local transform of `bone` at rest.
    pub fn get(&self, bone: Entity) -> Transform {
        self.0.get(&bone).map(|(_, local)| *local).unwrap_or_default()
    }
}

/// Whether `clip` has a curve for one property of one bone.
pub(super) fn is_keyed(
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

/// Returns a copy of `clip` that holds at rest whatever only `others` key, or `None` if there is no such channel. `rest`
/// has the local transform of each animated bone.
pub(super) fn with_missing_channels(
    clip: &AnimationClip,
    others: &[&AnimationClip],
    rest: &[(AnimationTargetId, Transform)],
) -> Option<AnimationClip> {
    let mut copy: Option<AnimationClip> = None;
    for &(target, local) in rest {
        macro_rules! fill {
            ($field:ident) => {
                let property = animated_field!(Transform::$field);
                if !is_keyed(copy.as_ref().unwrap_or(clip), target, &property)
                    && others.iter().any(|other| is_keyed(other, target, &property))
                {
                    hold(copy.get_or_insert_with(|| clip.clone()), target, property, local.$field);
                }
            };
        }
        fill!(translation);
        fill!(rotation);
        fill!(scale);
    }
    copy
}
