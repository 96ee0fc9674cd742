//! Reads a skeleton as it is posed now.

use bevy::{ecs::system::SystemParam, math::Affine3A, prelude::*};

#[derive(SystemParam)]
pub(crate) struct Bones<'w, 's> {
    nodes: Query<'w, 's, (Option<&'static Transform>, Option<&'static ChildOf>)>,
    children: Query<'w, 's, &'static Children>,
    names: Query<'w, 's, &'static Name>,
}

impl Bones<'_, '_> {
    pub fn local(&self, bone: Entity) -> Transform {
        self.nodes.get(bone).ok().and_then(|node| node.0.copied()).unwrap_or_default()
    }

    pub fn parent(&self, bone: Entity) -> Option<Entity> {
        self.nodes.get(bone).ok()?.1.map(ChildOf::parent)
    }

    pub fn name(&self, bone: Entity) -> Option<&str> {
        self.names.get(bone).ok().map(Name::as_str)
    }

    pub fn children(&self, bone: Entity) -> &[Entity] {
        self.children.get(bone).map_or(&[], |children| children)
    }

    /// `bone` and all that is above it.
    pub fn lineage(&self, bone: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(bone), |bone| self.parent(*bone))
    }

    /// All that is below `bone`, the nearest first.
    pub fn below(&self, bone: Entity) -> impl Iterator<Item = Entity> {
        self.children.iter_descendants(bone)
    }

    /// What lies below `top` on the way down to `bone`, which comes last.
    pub fn path(&self, top: Entity, bone: Entity) -> Vec<Entity> {
        let mut path = Vec::from_iter(self.lineage(bone).take_while(|above| *above != top));
        path.reverse();
        path
    }

    /// The pose of `bone` in the space of `top`, if it is that or below it.
    pub fn within(&self, top: Entity, mut bone: Entity) -> Option<Affine3A> {
        let mut pose = Affine3A::IDENTITY;
        while bone != top {
            let (local, parent) = self.nodes.get(bone).ok()?;
            pose = local.map_or(pose, |local| local.compute_affine() * pose);
            bone = parent?.parent();
        }
        Some(pose)
    }

    /// The same in metres along the axes of `owner`, whatever its scale.
    pub fn upright_in(&self, owner: Entity, bone: Entity) -> Option<Affine3A> {
        let scale = self.lineage(owner).map(|above| self.local(above).scale).product();
        Some(Affine3A::from_scale(scale) * self.within(owner, bone)?)
    }
}
