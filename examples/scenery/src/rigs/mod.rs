//! Skinned figures with their clips. Each has its feet at the origin and faces −Z.

mod armature;
mod deer;
mod export;
mod person;
mod posing;
mod skin;

use bevy::{mesh::skinning::SkinnedMesh, prelude::*};
use planetwalk_rig::{LegIk, Locomotion};
use planetwalk_slope::SlopeAlign;

pub use deer::FEET_APART;
pub use export::{CharacterFile, FileBone};
pub use person::ROLL;
pub use posing::Recording;

use crate::Workshop;
use armature::Armature;
use skin::Skin;

/// A skeleton, and what moves it.
pub struct Rig {
    armature: Armature,
    /// Its clips.
    pub locomotion: Locomotion,
    /// Its feet.
    pub legs: LegIk,
}

impl Rig {
    /// A person of 1.8 m.
    pub fn person(clips: &mut Assets<AnimationClip>) -> Self {
        let armature = person::armature();
        let locomotion = person::locomotion(&armature, clips);
        Self { armature, locomotion, legs: LegIk::feet(["foot.L", "foot.R"]) }
    }

    /// A deer of about 1 m at the shoulder. It grazes when it stands still.
    pub fn deer(clips: &mut Assets<AnimationClip>) -> Self {
        let armature = deer::armature();
        let locomotion = deer::locomotion(&armature, clips);
        Self { armature, locomotion, legs: LegIk::feet(deer::HOOVES) }
    }

    /// Spawns its bones below `model`, and has them animated. Returns the bones.
    pub fn spawn(&self, commands: &mut Commands, model: Entity) -> Vec<Entity> {
        let moved = (AnimationPlayer::default(), self.locomotion.clone(), self.legs.clone());
        commands.entity(model).insert(moved);
        self.armature.spawn(commands, model)
    }
}

/// The rigs that all figures share.
#[derive(Resource)]
pub(crate) struct Rigs {
    person: Rig,
    deer: Rig,
}

impl FromWorld for Rigs {
    fn from_world(world: &mut World) -> Self {
        let mut clips = world.get_resource_or_init::<Assets<AnimationClip>>();
        Self { person: Rig::person(&mut clips), deer: Rig::deer(&mut clips) }
    }
}

fn dress(
    commands: &mut Commands,
    shop: &mut Workshop,
    model: Entity,
    rig: fn(&Rigs) -> &Rig,
    skin: impl FnOnce(&Armature) -> Skin,
) -> Vec<Entity> {
    let rig = rig(&shop.rigs);
    let joints = rig.spawn(commands, model);
    let inverse_bindposes = shop.bindposes.add(rig.armature.inverse_bindposes());
    let mesh = skin(&rig.armature).mesh();
    let skinned = SkinnedMesh { inverse_bindposes, joints: joints.clone() };
    commands.spawn((shop.matte_mesh(mesh), skinned, ChildOf(model)));
    joints
}

/// Makes `model` a person, and returns the spine.
pub fn biped(commands: &mut Commands, shop: &mut Workshop, model: Entity, suit: Color) -> Entity {
    let bones = dress(commands, shop, model, |rigs| &rigs.person, |it| person::skin(it, suit));
    bones[shop.rigs.person.armature.index("spine")]
}

/// A deer pitches with the slope, but stays nearly upright across it: its legs take up the rest.
pub fn deer_alignment() -> SlopeAlign {
    SlopeAlign { max_roll: 0.15, ..SlopeAlign::quadruped(FEET_APART.x, FEET_APART.y) }
}

/// Makes `model` a deer.
pub fn quadruped(commands: &mut Commands, shop: &mut Workshop, model: Entity, coat: Color) {
    dress(commands, shop, model, |rigs| &rigs.deer, |it| deer::skin(it, coat));
}
