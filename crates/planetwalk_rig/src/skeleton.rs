//! A copy of a skeleton at rest, on which animation clips can be evaluated without playing them.

#[cfg(feature = "gltf")]
use bevy::math::Affine3A;
use bevy::{
    animation::{AnimationTargetId, animated_field},
    ecs::entity::EntityHashMap,
    prelude::*,
};

use crate::bones::Bones;

/// The entities below a model, with each parent before its children.
#[derive(Clone, Default)]
pub(crate) struct Skeleton {
    pub bones: Vec<Bone>,
    indices: EntityHashMap<usize>,
}

/// One entity of a [`Skeleton`].
#[derive(Clone)]
pub(crate) struct Bone {
    pub entity: Entity,
    /// The index of the parent. It is `None` for a child of the model.
    pub parent: Option<usize>,
    /// What clips call the bone.
    pub target: Option<AnimationTargetId>,
    /// The local transform before any animation.
    pub rest: Transform,
}

impl Skeleton {
    /// Copies the entities below `model`. A bone that `earlier` has under the same parent keeps its rest transform from
    /// there, because it may have been animated since.
    pub fn read(
        bones: &Bones,
        targets: &Query<&AnimationTargetId>,
        model: Entity,
        earlier: &Self,
    ) -> Self {
        let mut skeleton = Self::default();
        let mut add_children = |parent: Entity| {
            for &entity in bones.children(parent) {
                let known = earlier.index_of(entity).map(|index| &earlier.bones[index]);
                let old_parent =
                    |bone: &Bone| bone.parent.map_or(model, |it| earlier.bones[it].entity);
                let known = known.filter(|bone| old_parent(bone) == parent);
                let rest = known.map_or_else(|| bones.local(entity), |bone| bone.rest);
                skeleton.push(entity, parent, targets.get(entity).ok().copied(), rest);
            }
        };
        add_children(model);
        bones.descendants(model).for_each(add_children);
        skeleton
    }

    /// Adds a bone. It has no parent bone unless `parent` was added before.
    pub fn push(
        &mut self,
        entity: Entity,
        parent: Entity,
        target: Option<AnimationTargetId>,
        rest: Transform,
    ) {
        self.indices.insert(entity, self.bones.len());
        self.bones.push(Bone { entity, parent: self.index_of(parent), target, rest });
    }

    pub fn index_of(&self, entity: Entity) -> Option<usize> {
        self.indices.get(&entity).copied()
    }

    /// `bone` and its ancestors, upward.
    pub fn lineage(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |bone| self.bones[*bone].parent)
    }

    /// The chain of bones from a child of the model down to `bone`.
    pub fn path(&self, bone: usize) -> Vec<usize> {
        let mut path = Vec::from_iter(self.lineage(bone));
        path.reverse();
        path
    }

    /// Whether `bone` is `ancestor` or hangs below it.
    pub fn is_within(&self, bone: usize, ancestor: usize) -> bool {
        self.lineage(bone).any(|above| above == ancestor)
    }

    /// Whether the clip moves any of the bones.
    pub fn is_animated_by(&self, clip: &AnimationClip) -> bool {
        self.bones.iter().any(|bone| bone.is_animated_by(clip))
    }

    /// Converts each bone's local transform into its pose in the model's space.
    #[cfg(feature = "gltf")]
    pub fn poses(&self, local: impl Fn(&Bone) -> Transform) -> Vec<Affine3A> {
        let mut poses = Vec::<Affine3A>::with_capacity(self.bones.len());
        for bone in &self.bones {
            let parent = bone.parent.map_or(Affine3A::IDENTITY, |parent| poses[parent]);
            poses.push(parent * local(bone).compute_affine());
        }
        poses
    }
}

impl Bone {
    pub fn is_animated_by(&self, clip: &AnimationClip) -> bool {
        self.target.is_some_and(|target| clip.curves_for_target(target).is_some())
    }

    /// The local transform at `time`. What the clip doesn't animate, or keys with no number, is at rest.
    pub fn sample(&self, clip: &AnimationClip, time: f32) -> Transform {
        let Some(target) = self.target.filter(|_| self.is_animated_by(clip)) else {
            return self.rest;
        };
        let translation =
            clip.sample_clamped(animated_field!(Transform::translation), target, time);
        let rotation = clip.sample_clamped(animated_field!(Transform::rotation), target, time);
        let scale = clip.sample_clamped(animated_field!(Transform::scale), target, time);
        Transform {
            translation: translation.filter(|it| it.is_finite()).unwrap_or(self.rest.translation),
            rotation: rotation.filter(|it| it.is_finite()).unwrap_or(self.rest.rotation),
            scale: scale.filter(|it| it.is_finite()).unwrap_or(self.rest.scale),
        }
    }
}
