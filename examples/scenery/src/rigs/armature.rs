//! A skeleton at rest. No bone is turned there, so each has the model's axes.

use bevy::{
    animation::{AnimatedBy, AnimationTargetId},
    prelude::*,
};

/// The suffix of a bone's name, and its side along X.
pub(super) const SIDES: [(&str, f32); 2] = [("L", -1.0), ("R", 1.0)];

pub(super) struct Bone {
    pub name: Name,
    pub parent: Option<usize>,
    /// In the model's space.
    pub place: Vec3,
}

/// A parent comes before its children.
#[derive(Default, Deref)]
pub(super) struct Armature(Vec<Bone>);

impl Armature {
    /// Adds bones that each hang from the one before, the first from `parent`.
    pub fn chain<N: Into<String>>(
        &mut self,
        parent: Option<&str>,
        bones: impl IntoIterator<Item = (N, Vec3)>,
    ) {
        let mut parent = parent.map(|name| self.index(name));
        for (name, place) in bones {
            self.0.push(Bone { name: Name::new(name.into()), parent, place });
            parent = Some(self.len() - 1);
        }
    }

    pub fn index(&self, name: &str) -> usize {
        self.iter().position(|bone| bone.name.as_str() == name).expect("a bone of this armature")
    }

    pub fn rest(&self, bone: &Bone) -> Transform {
        Transform::from_translation(
            bone.place - bone.parent.map_or(Vec3::ZERO, |it| self[it].place),
        )
    }

    pub fn inverse_bindposes(&self) -> Vec<Mat4> {
        self.iter().map(|bone| Mat4::from_translation(-bone.place)).collect()
    }

    pub fn spawn(&self, commands: &mut Commands, model: Entity) -> Vec<Entity> {
        let mut bones = Vec::new();
        for bone in self.iter() {
            let parent = ChildOf(bone.parent.map_or(model, |parent| bones[parent]));
            let animated = (AnimationTargetId::from_name(&bone.name), AnimatedBy(model));
            bones.push(commands.spawn((bone.name.clone(), self.rest(bone), animated, parent)).id());
        }
        bones
    }
}
