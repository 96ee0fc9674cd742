//! The bones, and where a pose puts them.

use bevy::prelude::*;
use planetwalk_scenery::{Looks, at};

/// The length of a thigh, and of a shin.
pub const LEG_BONE: f32 = 0.44;
/// The length of an upper arm.
pub const ARM_BONE: f32 = 0.3;
/// An ankle's height over its sole.
pub const ANKLE: f32 = 0.06;
/// Left and right, along X.
pub const SIDES: [f32; 2] = [-1.0, 1.0];

/// Each bone's name and parent. A parent comes before its children.
pub const BONES: [(&str, Option<usize>); 13] = [
    ("Hips", None),
    ("Chest", Some(0)),
    ("Head", Some(1)),
    ("Left arm", Some(1)),
    ("Left forearm", Some(3)),
    ("Left thigh", Some(0)),
    ("Left shin", Some(5)),
    ("Left foot", Some(6)),
    ("Right arm", Some(1)),
    ("Right forearm", Some(8)),
    ("Right thigh", Some(0)),
    ("Right shin", Some(10)),
    ("Right foot", Some(11)),
];

/// Something for each of the [`BONES`].
pub type PerBone<T> = [T; BONES.len()];

/// A pose. Pairs are left and right.
#[derive(Clone, Copy)]
pub struct Pose {
    pub hips: Transform,
    pub chest: Quat,
    pub head: Quat,
    /// How far each arm is raised forward, swung out, and bent at the elbow, in radians.
    pub arms: [Vec3; 2],
    /// Where the soles are. The legs bend to reach them.
    pub soles: [Vec3; 2],
    /// How far the toes point up, in radians.
    pub toes: f32,
}

impl Pose {
    /// `LegIk` measures the legs in the pose that they are spawned in.
    const REST: Self = Self {
        hips: Transform::from_xyz(0.0, 0.92, 0.0),
        chest: Quat::IDENTITY,
        head: Quat::IDENTITY,
        arms: [Vec3::ZERO; 2],
        soles: [vec3(-0.1, 0.0, 0.0), vec3(0.1, 0.0, 0.0)],
        toes: 0.0,
    };

    /// The bones' transforms, each relative to its parent.
    pub fn bones(&self) -> PerBone<Transform> {
        let [left, right] = [0, 1].map(|index| {
            let (side, arm) = (SIDES[index], self.arms[index]);
            let socket = vec3(0.1 * side, 0.0, 0.0);
            let ankle = self.soles[index] + Vec3::Y * ANKLE - self.hips.translation;
            let reach = self.hips.rotation.inverse() * ankle - socket;
            let bend = (0.5 * reach.length() / LEG_BONE).min(1.0).acos();
            let aim = Quat::from_rotation_arc(Vec3::NEG_Y, reach.normalize_or(Vec3::NEG_Y));
            let (thigh, shin) =
                (aim * Quat::from_rotation_x(bend), Quat::from_rotation_x(-2.0 * bend));
            let foot =
                (self.hips.rotation * thigh * shin).inverse() * Quat::from_rotation_x(self.toes);
            let shoulder = Quat::from_rotation_x(arm.x) * Quat::from_rotation_z(arm.y * side);
            [
                at(0.24 * side, 0.47, 0.0).with_rotation(shoulder),
                at(0.0, -ARM_BONE, 0.0).with_rotation(Quat::from_rotation_x(arm.z)),
                Transform::from_translation(socket).with_rotation(thigh),
                at(0.0, -LEG_BONE, 0.0).with_rotation(shin),
                at(0.0, -LEG_BONE, 0.0).with_rotation(foot),
            ]
        });
        let chest = at(0.0, 0.1, 0.0).with_rotation(self.chest);
        let trunk = [self.hips, chest, at(0.0, 0.55, 0.0).with_rotation(self.head)];
        let mut bones = trunk.into_iter().chain(left).chain(right);
        BONES.map(|_| bones.next().unwrap_or_default())
    }
}

/// Spawns the bones under `root`.
pub fn spawn(commands: &mut Commands, root: Entity, looks: &PerBone<Looks>) -> PerBone<Entity> {
    let (mut bones, rest) = ([root; BONES.len()], Pose::REST.bones());
    for (index, (name, parent)) in BONES.into_iter().enumerate() {
        let parent = ChildOf(parent.map_or(root, |parent| bones[parent]));
        bones[index] =
            commands.spawn((Name::new(name), looks[index].clone(), rest[index], parent)).id();
    }
    bones
}
