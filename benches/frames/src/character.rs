//! A biped of 60 bones, with idle, walk and run clips that rotate every bone.

use std::f32::consts::TAU;

use bevy::{
    animation::{AnimatedBy, AnimationTargetId, animated_field},
    prelude::*,
};
use bevy_planetwalk::prelude::*;

use crate::Outcome;

const BONE_COUNT: usize = 60;
const KEYS_PER_CLIP: u8 = 30;

struct Bone {
    name: Name,
    parent: Option<usize>,
    offset: Vec3,
    /// The bone's pitch, as a multiple of the thigh's swing, at a phase of the cycle in radians.
    pitch: Box<dyn Fn(f32) -> f32>,
}

/// What all the characters of one app share.
pub struct Character {
    bones: Vec<Bone>,
    /// Idle, walk and run.
    clips: [Handle<AnimationClip>; 3],
    walk_graph: (Handle<AnimationGraph>, AnimationNodeIndex),
}

fn skeleton() -> Vec<Bone> {
    let mut bones = Vec::new();
    let mut add = |name: String, parent, offset, pitch: Box<dyn Fn(f32) -> f32>| {
        bones.push(Bone { name: Name::new(name), parent, offset, pitch });
        Some(bones.len() - 1)
    };
    let sway = || Box::new(|phase| 0.05 * ops::sin(phase));
    let hips = add("hips".into(), None, Vec3::Y * 0.9, Box::new(|_| 0.0));
    let chest = (0..3).fold(hips, |up, n| add(format!("spine{n}"), up, Vec3::Y * 0.15, sway()));
    (0..2).fold(chest, |up, n| add(format!("neck{n}"), up, Vec3::Y * 0.12, sway()));
    for (side, sign) in [("L", -1.0_f32), ("R", 1.0)] {
        let swing = Box::new(move |phase| sign * ops::sin(phase));
        let thigh = add(format!("thigh.{side}"), hips, Vec3::X * 0.1 * sign, swing);
        // The knee bends while the leg swings forward, which lifts the foot.
        let bend = Box::new(move |phase| -2.0 * (sign * ops::cos(phase)).max(0.0));
        let shin = add(format!("shin.{side}"), thigh, vec3(0.0, -0.42, -0.03), bend);
        let foot = add(format!("foot.{side}"), shin, vec3(0.0, -0.42, 0.03), sway());
        add(format!("toe.{side}"), foot, vec3(0.0, -0.05, -0.12), sway());
        let along = Vec3::X * sign;
        let hand =
            (0..3).fold(chest, |up, n| add(format!("arm{n}.{side}"), up, 0.2 * along, sway()));
        for finger in 0..5 {
            (0..4).fold(hand, |up, n| {
                add(format!("finger{finger}{n}.{side}"), up, 0.03 * along, sway())
            });
        }
    }
    assert_eq!(bones.len(), BONE_COUNT);
    bones
}

/// A cycle of `seconds`, in which the thighs swing by `swing` radians each way.
fn clip(bones: &[Bone], seconds: f32, swing: f32) -> Outcome<AnimationClip> {
    let mut clip = AnimationClip::default();
    for bone in bones {
        let keys = (0..=KEYS_PER_CLIP).map(|key| {
            let fraction = f32::from(key) / f32::from(KEYS_PER_CLIP);
            (fraction * seconds, Quat::from_rotation_x(swing * (bone.pitch)(TAU * fraction)))
        });
        let curve = AnimatableCurve::new(
            animated_field!(Transform::rotation),
            AnimatableKeyframeCurve::new(keys)?,
        );
        clip.add_curve_to_target(AnimationTargetId::from_name(&bone.name), curve);
    }
    Ok(clip)
}

impl Character {
    pub fn new(world: &mut World) -> Outcome<Self> {
        let bones = skeleton();
        let clips = [clip(&bones, 2.0, 0.02)?, clip(&bones, 1.0, 0.4)?, clip(&bones, 0.6, 0.7)?];
        let clips = clips.map(|clip| world.add_asset(clip));
        let (graph, walk) = AnimationGraph::from_clip(clips[1].clone());
        Ok(Self { bones, clips, walk_graph: (world.add_asset(graph), walk) })
    }

    /// Spawns a model below a default walker. Without `is_rigged`, Bevy alone loops its walk.
    pub fn spawn(&self, world: &mut World, walker: Entity, is_rigged: bool) {
        let mut model = world.spawn((Transform::from_xyz(0.0, -0.9, 0.0), ChildOf(walker)));
        let mut player = AnimationPlayer::default();
        if is_rigged {
            let [idle, walk, run] = self.clips.clone();
            model.insert((Locomotion::new(idle, walk, run), LegIk::feet(["foot.L", "foot.R"])));
        } else {
            player.play(self.walk_graph.1).repeat();
            model.insert(AnimationGraphHandle(self.walk_graph.0.clone()));
        }
        let (model, mut spawned) = (model.insert(player).id(), Vec::new());
        for bone in &self.bones {
            let parent = ChildOf(bone.parent.map_or(model, |parent| spawned[parent]));
            let animated = (AnimationTargetId::from_name(&bone.name), AnimatedBy(model));
            let pose = Transform::from_translation(bone.offset);
            spawned.push(world.spawn((bone.name.clone(), pose, animated, parent)).id());
        }
    }
}
