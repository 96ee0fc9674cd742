//! Plays a clip's root motion on a walker.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{SettingError, Warnings, math::wrap_angle, settings::FINITE};

use crate::{
    Facing, Limp, MoveSave, RootCurve, RootKey, SavedMove, WalkMode, WalkPlan, Walker, WalkerState,
};

/// Root motion for a walker: moves it as a clip does, along a [`RootCurve`], starting in the direction that its body
/// faces.
///
/// The intent still turns the walker and makes it jump, but doesn't set its speed. The walker collides and climbs steps
/// as usual, and in the air it falls while the curve plays on. Once a curve that isn't looped has ended, the walker
/// walks normally again. Taking a seat ends such a curve early.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// const LUNGE: WalkMode = WalkMode::new("lunge", 10);
///
/// fn lunge(mut commands: Commands, walker: Entity) {
///     let curve = RootCurve::forward(0.5, [0.0, 0.1, 0.9, 1.2]);
///     commands.entity(walker).insert(RootMotion::new(LUNGE, curve));
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "planetwalk_movement::root::motion"]
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct RootMotion {
    /// The mode that claims the walker's plan, and that tells a rig which clip to show.
    pub mode: WalkMode,
    /// The curve that the walker follows.
    pub curve: RootCurve,
    /// How far the curve has been played, in seconds.
    pub time: f32,
    /// The playback speed, as a multiple of the clip's own. It starts at 1.
    pub speed: f32,
    /// The remaining knock-back velocity, in m/s in the walker's frame of reference. Braking reduces it to zero.
    shove: Vec3,
}

impl RootMotion {
    /// Plays `curve` from its start.
    pub fn new(mode: WalkMode, curve: RootCurve) -> Self {
        Self { mode, curve, time: 0.0, speed: 1.0, shove: Vec3::ZERO }
    }

    /// Whether playback has reached the end of a curve that isn't looped.
    pub fn is_finished(&self) -> bool {
        let has_ended =
            if self.speed < 0.0 { self.time <= 0.0 } else { self.time >= self.curve.seconds() };
        has_ended && !self.curve.is_looped()
    }

    /// Plays on for `seconds`, and returns the root's move in that time.
    fn advance(&mut self, seconds: f32) -> RootKey {
        let (length, later) = (self.curve.seconds(), self.time + self.speed * seconds);
        let step = self.curve.at(later).since(self.curve.at(self.time));
        self.time = if self.curve.is_looped() {
            later.rem_euclid(length)
        } else {
            later.clamp(0.0, length)
        };
        step
    }
}

/// Limits `shove` to what the walker's `velocity` still has of it. A wall, water or a teleport may have taken the rest.
fn remaining_shove(shove: Vec3, velocity: Vec3, clip_velocity: Vec3) -> Vec3 {
    let direction = shove.normalize_or_zero();
    let hidden_by_clip = (-clip_velocity.dot(direction)).max(0.0);
    shove.clamp_length_max((velocity.dot(direction) + hidden_by_clip).max(0.0))
}

/// Ends a curve that is under way and isn't looped when its walker is suspended, so that a lunge doesn't go on after a
/// drive.
pub(crate) fn end_root_motion<Pause: Component>(
    paused: On<Add, Pause>,
    mut roots: Query<&mut RootMotion>,
) {
    if let Ok(mut root) = roots.get_mut(paused.entity)
        && !root.curve.is_looped()
        && root.time > 0.0
        && root.time < root.curve.seconds()
    {
        root.time = if root.speed < 0.0 { 0.0 } else { root.curve.seconds() };
    }
}

/// Advances each [`RootMotion`], and replaces the planned horizontal velocity of a grounded walker with the clip's.
pub(crate) fn follow_root_motion(
    mut walkers: Query<
        (Entity, &Walker, &mut RootMotion, &mut WalkerState, &mut WalkPlan),
        (Without<RigidBodyDisabled>, Without<Limp>),
    >,
    warnings: Warnings,
) {
    for (entity, walker, mut root, mut state, mut plan) in &mut walkers {
        if !(root.curve.is_valid() && FINITE.contains(&root.time) && FINITE.contains(&root.speed)) {
            let cause = "needs two keys or more, a length above zero, and finite numbers";
            warnings.once::<RootMotion>(entity, SettingError::new("", cause), "It is ignored.");
            continue;
        }
        if root.is_finished() {
            continue;
        }
        let (seconds, up) = (plan.seconds, state.up());
        let step = root.advance(seconds);
        let clip_velocity =
            state.body_rotation() * Vec3::from(step.isometry().translation) / seconds;
        let to_frame = state.orientation.frame.inverse();
        root.shove = remaining_shove(
            root.shove + (to_frame * plan.impulse()).with_y(0.0),
            to_frame * plan.coasting(),
            to_frame * clip_velocity,
        );
        if !plan.claim(root.mode) || state.contacts.ground.is_none() {
            continue;
        }
        root.shove = root.shove.move_towards(Vec3::ZERO, walker.braking * seconds);
        plan.wanted_velocity = clip_velocity + state.orientation.frame * root.shove;
        plan.velocity = plan.wanted_velocity + up * plan.velocity.dot(up);
        if step.turn == 0.0 {
            continue;
        }
        if walker.facing == Facing::View {
            // This walker's body follows its look, so turn the frame, which turns both.
            state.orientation.frame =
                (state.orientation.frame * Quat::from_rotation_y(step.turn)).normalize();
        } else {
            state.orientation.body_yaw = wrap_angle(state.orientation.body_yaw + step.turn);
        }
    }
}

impl SavedMove for RootMotion {
    const NAME: &str = "root motion";

    fn from_version_1(save: &MoveSave) -> Option<Self> {
        let (&[time, speed, x, z, seconds, is_looped], rest) = save.numbers.split_first_chunk()?;
        let (mode, rest) = rest.split_first_chunk()?;
        let (keys, []) = rest.as_chunks() else {
            return None;
        };
        let keys = keys.iter().map(|&[x, y, turn]| RootKey { travel: vec2(x, y), turn });
        let curve = RootCurve::new(seconds, keys);
        let curve = if is_looped == 0.0 { curve } else { curve.looped() };
        let mode = WalkMode::from_bytes(mode.map(|number| number as u8));
        Some(Self { mode, curve, time, speed, shove: vec3(x, 0.0, z) })
    }
}
