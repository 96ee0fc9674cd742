//! What a walker remembers between ticks, and what it publishes.

use bevy::prelude::*;
use planetwalk_core::SurfaceHit;

use crate::carrier::Carrier;

/// How a walker moved in the latest tick: all that an animation needs. Writing to it has no effect.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// fn clip_for(motion: &WalkerMotion) -> &'static str {
///     match (motion.is_grounded(), motion.velocity.length()) {
///         (false, _) => "fall",
///         (true, ..0.1) => "idle",
///         (true, _) => "walk",
///     }
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct WalkerMotion {
    /// The velocity in m/s relative to the ground, or in the air to the frame that it moves in.
    /// It follows slopes, but leaves out the lift of a step.
    pub velocity: Vec3,
    /// The velocity in m/s relative to the world.
    pub world_velocity: Vec3,
    /// The unit direction that the body faces, across up.
    pub forward: Vec3,
    /// What it stands on. On the edge of a step, the normal is the tread's.
    #[entities]
    pub ground: Option<SurfaceHit>,
    /// A wall, or ground too steep to stand on, that it ran into.
    #[entities]
    pub wall: Option<SurfaceHit>,
    /// A ceiling that it ran into.
    #[entities]
    pub ceiling: Option<SurfaceHit>,
    /// Seconds since it last stood on the ground.
    pub air_time: f32,
    /// Whether it crouches, by choice or for lack of headroom.
    pub crouching: bool,
}

impl WalkerMotion {
    /// Whether it stands on the ground.
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }
}

/// A walker's memory, and the way to push or place it. Requests take effect in the next tick, and
/// those with numbers that are not finite are ignored.
///
/// Writing `Transform`, `Position`, `Rotation` or `LinearVelocity` works too.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// fn spring_pad(mut walker: Single<&mut WalkerState>) {
///     let up = walker.up();
///     walker.launch(up * 20.0);
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct WalkerState {
    pub(crate) placement: Placement,
    /// The origin in the world. `Position` is a copy, so a difference is the game's doing.
    pub(crate) position: Vec3,
    pub(crate) frame: Quat,
    pub(crate) body_yaw: f32,
    /// Relative to the carrier. On the ground it lies across up.
    pub(crate) velocity: Vec3,
    /// What came of `velocity` in the latest tick.
    pub(crate) achieved_velocity: Vec3,
    /// What was last written to `LinearVelocity`.
    pub(crate) written_velocity: Vec3,
    #[entities]
    pub(crate) carrier: Option<Carrier>,
    /// In these three, the point is relative to `position`.
    #[entities]
    pub(crate) ground: Option<SurfaceHit>,
    #[entities]
    pub(crate) wall: Option<SurfaceHit>,
    #[entities]
    pub(crate) ceiling: Option<SurfaceHit>,
    /// How far a step lifted it in the latest tick, beyond the slope.
    pub(crate) step_lift: f32,
    pub(crate) air_time: f32,
    /// The seconds left in which it may jump without ground.
    pub(crate) coyote_left: f32,
    /// The age of a press of jump that has not been used.
    pub(crate) jump_waiting: Option<f32>,
    pub(crate) rising_from_jump: bool,
    /// Thrown rather than walking or jumping: its path bends with neither the ground nor its spin.
    pub(crate) ballistic: bool,
    pub(crate) crouching: bool,
    /// Up has not caught up with gravity.
    pub(crate) turning_up: bool,
    pub(crate) weightless_up: Option<Vec3>,
    pub(crate) requests: Requests,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Placement {
    /// It has not read its pose yet.
    #[default]
    Spawned,
    /// It is in a new place, and will stand upright at once.
    Arrived {
        /// It starts at rest relative to the world that it arrived on.
        at_rest: bool,
    },
    Settled,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Requests {
    pub teleport: Option<Vec3>,
    pub face: Option<Vec3>,
    pub launch: Option<Vec3>,
    pub knock_back: Vec3,
}

/// Faster than this, distances would overflow within a game's lifetime.
pub(crate) const MAX_SPEED: f32 = 1e6;

pub(crate) fn usable(vector: Vec3) -> Option<Vec3> {
    vector.length_squared().is_finite().then_some(vector)
}

impl WalkerState {
    /// The rotation that [`Look`](crate::Look) is measured in. Its +Y is the walker's up; it turns
    /// with up and with the ground, and never with the view.
    pub fn frame(&self) -> Quat {
        self.frame
    }

    /// The walker's up, a unit vector.
    pub fn up(&self) -> Vec3 {
        self.frame * Vec3::Y
    }

    /// Adds to the velocity, in m/s. An upward part lifts the walker off the ground.
    pub fn knock_back(&mut self, velocity: Vec3) {
        self.requests.knock_back += usable(velocity).unwrap_or_default();
    }

    /// Throws the walker with this velocity in m/s, relative to its ground. It flies as a thrown
    /// body does until it lands.
    pub fn launch(&mut self, velocity: Vec3) {
        if usable(velocity).is_some() {
            self.requests.launch = Some(velocity);
            self.requests.knock_back = Vec3::ZERO;
        }
    }

    /// Puts the walker's origin at `position`, upright and at rest on whatever world is there.
    pub fn teleport(&mut self, position: Vec3) {
        if usable(position).is_some() {
            self.requests = Requests { teleport: Some(position), ..default() };
        }
    }

    /// Teleports, and turns both body and view to head along `direction`.
    pub fn teleport_facing(&mut self, position: Vec3, direction: Vec3) {
        if usable(position).is_some() {
            self.teleport(position);
            self.requests.face = direction.try_normalize();
        }
    }

    /// Turns a weightless walker until this is its up. Under gravity it has no effect.
    pub fn set_weightless_up(&mut self, up: Dir3) {
        self.weightless_up = up.try_normalize();
    }

    pub(crate) fn body_rotation(&self) -> Quat {
        self.frame * Quat::from_rotation_y(self.body_yaw)
    }

    /// Turns body and view to head as `rotation` does, without touching the look.
    pub(crate) fn head_along(&mut self, rotation: Quat, look_yaw: f32) {
        self.frame = (rotation * Quat::from_rotation_y(-look_yaw)).normalize();
        self.body_yaw = look_yaw;
    }

    pub(crate) fn leave_ground(&mut self) {
        self.ground = None;
        self.coyote_left = 0.0;
        self.rising_from_jump = false;
    }

    pub(crate) fn publish(&self) -> WalkerMotion {
        let in_world = |contact: Option<SurfaceHit>| {
            contact.map(|mut contact| {
                contact.point += self.position;
                contact
            })
        };
        WalkerMotion {
            velocity: self.achieved_velocity,
            world_velocity: self.achieved_velocity + self.frame_velocity(),
            forward: self.body_rotation() * Vec3::NEG_Z,
            ground: in_world(self.ground),
            wall: in_world(self.wall),
            ceiling: in_world(self.ceiling),
            air_time: self.air_time,
            crouching: self.crouching,
        }
    }
}
