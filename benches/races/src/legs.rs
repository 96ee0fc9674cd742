//! The least skeleton that `LegIk` takes, and a stride for it.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

/// In radians a second, and in radians.
const CADENCE: f32 = 9.0;
const SWING: f32 = 0.5;

/// The direction of the first swing: 1 or −1.
#[derive(Component)]
pub(crate) struct Thigh(f32);

/// A model of seven bones, for below a default walker.
pub(crate) fn skeleton() -> impl Bundle {
    let bone = |name: String, place: Vec3| (Name::new(name), Transform::from_translation(place));
    let leg = move |side: &str, sign: f32| {
        let foot = bone(format!("foot.{side}"), vec3(0.0, -0.42, 0.03));
        let shin = (bone(format!("shin.{side}"), vec3(0.0, -0.42, -0.03)), children![foot]);
        (bone(format!("thigh.{side}"), Vec3::X * 0.1 * sign), Thigh(sign), children![shin])
    };
    let hips = (bone("hips".into(), Vec3::Y * 0.92), children![leg("L", -1.0), leg("R", 1.0)]);
    (Transform::from_xyz(0.0, -0.9, 0.0), children![hips])
}

pub(crate) fn ik() -> LegIk {
    LegIk::feet(["foot.L", "foot.R"])
}

pub(crate) fn swing(mut thighs: Query<(&Thigh, &mut Transform)>, time: Res<Time>) {
    let angle = SWING * ops::sin(CADENCE * time.elapsed_secs());
    for (thigh, mut pose) in &mut thighs {
        pose.rotation = Quat::from_rotation_x(thigh.0 * angle);
    }
}
