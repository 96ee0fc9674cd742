//! Jointed figures that move with a walker's gait. Each has its feet at the origin and faces −Z.

use std::f32::consts::PI;

use bevy::prelude::*;
use planetwalk_movement::{EasedPoses, WalkerMotion};

use crate::{Model, Workshop, at, palette::*, props::gem};

/// A part that pitches about its origin.
#[derive(Component, Clone, Copy)]
pub(crate) struct Joint {
    walker: Entity,
    rest: Vec3,
    /// Radians of swing at walking speed. The sign says with which foot.
    swing: f32,
    /// Radians when standing still, in the air, and crouching.
    idle: f32,
    airborne: f32,
    crouched: f32,
    /// Metres that it sinks in a crouch.
    sink: f32,
    /// How much of each of those three poses it has now.
    blend: Vec3,
}

impl Joint {
    fn new(walker: Entity, x: f32, y: f32, z: f32) -> Self {
        let rest = vec3(x, y, z);
        Self {
            walker,
            rest,
            swing: 0.0,
            idle: 0.0,
            airborne: 0.0,
            crouched: 0.0,
            sink: 0.0,
            blend: Vec3::ZERO,
        }
    }

    fn spawn(self, commands: &mut Commands, parent: Entity, looks: impl Bundle) -> Entity {
        commands.spawn((self, looks, Transform::from_translation(self.rest), ChildOf(parent))).id()
    }
}

pub(crate) fn move_joints(
    mut joints: Query<(Entity, &mut Joint)>,
    mut access: ParamSet<(EasedPoses, Query<&mut Transform>)>,
    motions: Query<&WalkerMotion>,
    time: Res<Time>,
) {
    for (entity, mut joint) in &mut joints {
        let (Some(pose), Ok(motion)) = (access.p0().get(joint.walker), motions.get(joint.walker))
        else {
            continue;
        };
        let states =
            [pose.pace == 0.0 && motion.is_grounded(), motion.air_time > 0.05, motion.crouching];
        joint.blend.smooth_nudge(&Vec3::from(states.map(f32::from)), 10.0, time.delta_secs());
        let moving = (1.0 - joint.blend.x - joint.blend.y).max(0.0);
        let swing = joint.swing * (PI * pose.stride).cos() * moving * (0.6 + 0.4 * pose.pace);
        let held = joint.blend.dot(vec3(joint.idle, joint.airborne, joint.crouched));
        if let Ok(mut transform) = access.p1().get_mut(entity) {
            transform.rotation = Quat::from_rotation_x(swing + held);
            transform.translation = joint.rest - Vec3::Y * (joint.sink * joint.blend.z);
        }
    }
}

/// Builds a person of 1.8 m under `parent`, and returns the spine.
pub fn biped(
    commands: &mut Commands,
    shop: &mut Workshop,
    walker: Entity,
    parent: Entity,
    suit: Color,
) -> Entity {
    let joint = |x, y, z| Joint::new(walker, x, y, z);
    let hips = shop.matte(Model::default().slab([-0.19, -0.08, -0.11], [0.19, 0.08, 0.11], SLATE));
    let hips = Joint { sink: 0.47, ..joint(0.0, 0.9, 0.0) }.spawn(commands, parent, hips);
    let torso = shop.matte(
        Model::default()
            .slab([-0.21, 0.06, -0.12], [0.21, 0.56, 0.12], suit)
            .slab([-0.15, 0.16, 0.12], [0.15, 0.52, 0.24], SNOW)
            .slab([-0.06, 0.34, -0.15], [0.06, 0.46, -0.12], SLATE)
            .shape(gem(2), at(0.0, 0.73, 0.0).with_scale(Vec3::splat(0.18)), SNOW)
            .shape(gem(2), at(0.0, 0.74, -0.08).with_scale(vec3(0.14, 0.1, 0.12)), SLATE),
    );
    let spine = Joint { crouched: -0.7, ..joint(0.0, 0.0, 0.0) }.spawn(commands, hips, torso);
    let arm =
        shop.matte(Model::default().slab([-0.06, -0.5, -0.065], [0.06, 0.06, 0.065], suit).slab(
            [-0.05, -0.62, -0.055],
            [0.05, -0.5, 0.055],
            SNOW,
        ));
    let thigh = shop.matte(Model::default().slab([-0.08, -0.45, -0.085], [0.08, 0.0, 0.085], suit));
    let shin =
        shop.matte(Model::default().slab([-0.07, -0.35, -0.075], [0.07, 0.02, 0.075], suit).slab(
            [-0.08, -0.45, -0.17],
            [0.08, -0.33, 0.085],
            SLATE,
        ));
    for side in [-1.0, 1.0] {
        Joint { swing: -0.6 * side, airborne: 0.9, crouched: 1.0, ..joint(0.28 * side, 0.49, 0.0) }
            .spawn(commands, spine, arm.clone());
        let thigh = Joint {
            swing: 0.6 * side,
            airborne: 0.5 + 0.3 * side,
            crouched: 1.15,
            ..joint(0.1 * side, 0.0, 0.0)
        }
        .spawn(commands, hips, thigh.clone());
        Joint { swing: 0.15 * side, airborne: -0.9, crouched: -2.15, ..joint(0.0, -0.45, 0.0) }
            .spawn(commands, thigh, shin.clone());
    }
    spine
}

/// How far apart a [`quadruped`]'s feet are, from front to rear and from left to right.
pub const FEET_APART: Vec2 = vec2(0.9, 0.36);

/// Builds a deer of about 1 m at the shoulder under `parent`. It grazes when it stands still.
pub fn quadruped(
    commands: &mut Commands,
    shop: &mut Workshop,
    walker: Entity,
    parent: Entity,
    coat: Color,
) {
    let body = shop.matte(
        Model::default()
            .painted(gem(1), at(0.0, 0.82, 0.0).with_scale(vec3(0.3, 0.29, 0.74)), |middle| {
                if middle.y < -0.5 { SAND } else { coat }
            })
            .shape(gem(0), at(0.0, 0.98, 0.7).with_scale(vec3(0.07, 0.12, 0.09)), SNOW),
    );
    commands.spawn((body, ChildOf(parent)));

    let mut head = Model::default();
    head.shape(
        Cuboid::new(0.16, 0.62, 0.2),
        at(0.0, 0.24, -0.1).with_rotation(Quat::from_rotation_x(-0.45)),
        coat,
    )
    .slab([-0.1, 0.44, -0.4], [0.1, 0.64, -0.12], coat)
    .slab([-0.06, 0.44, -0.56], [0.06, 0.56, -0.4], SAND)
    .slab([-0.035, 0.51, -0.58], [0.035, 0.57, -0.55], SLATE)
    .slab([-0.105, 0.56, -0.35], [0.105, 0.6, -0.31], SLATE)
    .slab([-0.22, 0.58, -0.17], [0.22, 0.65, -0.14], coat);
    for side in [-1.0, 1.0] {
        let beam = at(0.12 * side, 0.8, -0.18).with_rotation(Quat::from_rotation_z(-0.35 * side));
        head.shape(Cuboid::new(0.03, 0.4, 0.03), beam, SAND).shape(
            Cuboid::new(0.025, 0.025, 0.24),
            beam,
            SAND,
        );
    }
    Joint { idle: -1.5, swing: 0.04, ..Joint::new(walker, 0.0, 0.86, -0.52) }.spawn(
        commands,
        parent,
        shop.matte(&head),
    );

    let leg = shop.matte(
        Model::default()
            .slab([-0.06, -0.34, -0.08], [0.06, 0.08, 0.08], coat)
            .slab([-0.035, -0.66, -0.04], [0.035, -0.34, 0.04], coat)
            .slab([-0.04, -0.75, -0.05], [0.04, -0.66, 0.045], SLATE),
    );
    for (x, z) in [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)] {
        let hip = Joint::new(walker, x * FEET_APART.y, 0.74, z * FEET_APART.x);
        Joint { swing: 1.7 * x * z, ..hip }.spawn(commands, parent, leg.clone());
    }
}
