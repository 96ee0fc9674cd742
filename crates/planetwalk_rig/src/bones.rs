//! Reads a skeleton's hierarchy and current pose.

use bevy::{ecs::system::SystemParam, math::Affine3A, prelude::*};
use planetwalk_core::Lineage;

use crate::names::BoneName;

/// Read access to skeletons. Poses are computed from `Transform`s, so they are up to date before transform propagation.
#[derive(SystemParam)]
pub(crate) struct Bones<'w, 's> {
    nodes: Query<'w, 's, (Option<&'static Transform>, Option<&'static ChildOf>)>,
    children: Query<'w, 's, &'static Children>,
    names: Query<'w, 's, &'static Name>,
}

impl Lineage for Bones<'_, '_> {
    #[inline]
    fn parent_of(&self, bone: Entity) -> Option<Entity> {
        let (_, parent) = self.nodes.get(bone).ok()?;
        parent.map(ChildOf::parent)
    }
}

impl Bones<'_, '_> {
    /// The transform of `bone` relative to its parent, or the identity if it has none.
    #[inline]
    pub fn local(&self, bone: Entity) -> Transform {
        self.nodes.get(bone).ok().and_then(|(local, _)| local.copied()).unwrap_or_default()
    }

    pub fn name(&self, bone: Entity) -> Option<&str> {
        self.names.get(bone).ok().map(Name::as_str)
    }

    /// The words of the bone's name, if it has one.
    pub fn words(&self, bone: Entity) -> BoneName {
        self.name(bone).map(BoneName::new).unwrap_or_default()
    }

    pub fn children(&self, bone: Entity) -> &[Entity] {
        self.children.get(bone).map_or(&[], |children| children)
    }

    /// All descendants of `bone`, breadth first.
    pub fn descendants(&self, bone: Entity) -> impl Iterator<Item = Entity> {
        self.children.iter_descendants(bone)
    }

    /// The chain of bones from a child of `ancestor` down to `bone`, which comes last.
    pub fn path(&self, ancestor: Entity, bone: Entity) -> Vec<Entity> {
        let mut path = Vec::from_iter(self.lineage(bone).take_while(|above| *above != ancestor));
        path.reverse();
        path
    }

    /// The pose of `bone` in the local space of `ancestor`. `None` unless `bone` is that entity or its descendant.
    pub fn pose_in(&self, ancestor: Entity, mut bone: Entity) -> Option<Affine3A> {
        let mut pose = Affine3A::IDENTITY;
        while bone != ancestor {
            let (local, parent) = self.nodes.get(bone).ok()?;
            pose = local.map_or(pose, |local| local.compute_affine() * pose);
            bone = parent?.parent();
        }
        Some(pose)
    }

    /// Whether `bone` is `ancestor` or hangs below it.
    pub fn is_within(&self, bone: Entity, ancestor: Entity) -> bool {
        self.lineage(bone).any(|above| above == ancestor)
    }

    /// The position of `bone` in the local space of `ancestor`, or zero if it is no descendant of that.
    pub fn position_in(&self, ancestor: Entity, bone: Entity) -> Vec3 {
        self.pose_in(ancestor, bone).map_or(Vec3::ZERO, |pose| pose.translation.into())
    }

    /// The pose of `bone` along the axes of its ancestor `owner`, in world metres whatever the owner's scale.
    pub fn pose_in_metres(&self, owner: Entity, bone: Entity) -> Option<Affine3A> {
        Some(Affine3A::from_scale(self.world_scale(owner)) * self.pose_in(owner, bone)?)
    }

    /// The product of the rotations of `entity` and its ancestors.
    pub fn world_rotation(&self, entity: Entity) -> Quat {
        self.lineage(entity).fold(Quat::IDENTITY, |below, above| self.local(above).rotation * below)
    }

    /// The product of the scales of `entity` and its ancestors.
    pub fn world_scale(&self, entity: Entity) -> Vec3 {
        self.lineage(entity).map(|above| self.local(above).scale).product()
    }
}
