//! What a walker remembers between ticks.

use bevy::{ecs::entity::MapEntities, prelude::*};
use planetwalk_collision::SurfaceHit;
use planetwalk_core::math::{smoothing_factor, wrap_angle};

use crate::{
    BumpSide, WalkMode, carrier::Carrier, held_way::HeldWay, requests::Requests, shape::Stance,
};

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
    #[entities]
    pub(crate) carrier: Option<Carrier>,
    /// In these three, the point is relative to `position`.
    #[entities]
    pub(crate) ground: Option<SurfaceHit>,
    #[entities]
    pub(crate) wall: Option<SurfaceHit>,
    #[entities]
    pub(crate) ceiling: Option<SurfaceHit>,
    /// How far the ground's point is above the last place with room for a foot.
    pub(crate) above_foothold: f32,
    /// How far a step lifted it in the latest tick, beyond the slope.
    pub(crate) step_lift: f32,
    pub(crate) air_time: f32,
    /// The seconds left in which it may jump without ground.
    pub(crate) coyote_left: f32,
    /// The age of a press of jump that has not been used.
    pub(crate) jump_waiting: Option<f32>,
    /// How much of its rise is still due to its own jump, in m/s.
    pub(crate) jump_speed: f32,
    pub(crate) flight: Flight,
    /// How much of its speed across up, in m/s, it was given since it left the ground.
    pub(crate) given_speed: f32,
    pub(crate) stance: Stance,
    pub(crate) mode: Option<WalkMode>,
    pub(crate) turns_freely: bool,
    /// Up has not caught up with gravity.
    pub(crate) turning_up: bool,
    pub(crate) weightless_up: Option<Vec3>,
    pub(crate) look_owner: LookOwner,
    pub(crate) held_way: Option<HeldWay>,
    #[entities]
    pub(crate) pin: Option<Pin>,
    #[entities]
    pub(crate) load: Option<Load>,
    #[entities]
    pub(crate) suspension: Option<Suspension>,
    /// The walkers that it has bumped, and is still close to.
    #[entities]
    pub(crate) bumped: Vec<Bump>,
    /// These two are no memory, but a rollback must restore them with it.
    pub(crate) requests: Requests,
    /// What was last written to `LinearVelocity`.
    pub(crate) written_velocity: Vec3,
}

/// How a walker moves while it is off the ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Flight {
    /// It jumped or stepped off. Its path bends with the ground, and with the ground's spin.
    #[default]
    Own,
    /// It flies as a stone does.
    Thrown,
}

/// Who turns a walker's look.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum LookOwner {
    /// It is so new that the game may not have had a frame in which to set it.
    Undecided {
        age: f32,
    },
    /// Nobody else has, so it looks where it is told to walk.
    Walker {
        /// How far that turned its frame to the left in the latest tick, in radians.
        turned: f32,
    },
    Game,
}

impl Default for LookOwner {
    fn default() -> Self {
        Self::Undecided { age: 0.0 }
    }
}

/// The walker was suspended in the latest tick.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Suspension {
    #[entities]
    pub seat: Option<SeatPlace>,
}

/// A suspended walker's parent, and its pose there.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SeatPlace {
    #[entities]
    pub parent: Entity,
    pub translation: Vec3,
    pub rotation: Quat,
}

impl SeatPlace {
    pub fn new(parent: Entity, local: &Transform) -> Self {
        Self { parent, translation: local.translation, rotation: local.rotation }
    }
}

/// A body presses on the walker, which has no room to give way.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Pin {
    #[entities]
    pub by: Entity,
    /// It has gone deep enough for the game to be told.
    pub is_crush: bool,
}

/// The walker's weight is on something that can feel it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Load {
    #[entities]
    pub on: Entity,
    /// The velocity in the world that the walker would have if it were a crate.
    pub velocity: Vec3,
    pub force: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect, MapEntities)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Bump {
    #[entities]
    pub other: Entity,
    pub side: BumpSide,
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

impl WalkerState {
    /// The rotation that [`Look`](crate::Look) is measured in. Its +Y is the walker's up; it turns
    /// with up and with the ground, and never with a look that a game or a player sets.
    pub fn frame(&self) -> Quat {
        self.frame
    }

    /// The walker's up, a unit vector.
    #[inline]
    pub fn up(&self) -> Vec3 {
        self.frame * Vec3::Y
    }

    /// What it stands on as a tick begins.
    pub fn ground(&self) -> Option<SurfaceHit> {
        self.ground.map(|ground| self.in_world(ground))
    }

    /// The body that it moves with: its ground, what it holds on to, or the world that it is over.
    pub fn carrier(&self) -> Option<Entity> {
        self.carrier.as_ref().map(|carrier| carrier.body)
    }

    /// Whether a mode has it [turn](crate::WalkPlan::turn) about any axis.
    pub fn turns_freely(&self) -> bool {
        self.turns_freely
    }

    /// Adds to the velocity, in m/s. An upward part lifts the walker off the ground.
    pub fn knock_back(&mut self, velocity: Vec3) {
        self.requests.add_knock_back(velocity);
    }

    /// Throws the walker with this velocity in m/s, relative to its ground. It flies as a thrown
    /// body does until it lands.
    pub fn launch(&mut self, velocity: Vec3) {
        self.requests.set_launch(velocity);
    }

    /// Puts the walker's origin at `position`, upright and at rest on whatever world is there.
    pub fn teleport(&mut self, position: Vec3) {
        self.requests.set_teleport(position, None);
    }

    /// Teleports, and turns both body and view to head along `direction`.
    pub fn teleport_facing(&mut self, position: Vec3, direction: Vec3) {
        self.requests.set_teleport(position, direction.try_normalize());
    }

    /// Turns a weightless walker until this is its up. Under gravity it has no effect.
    pub fn set_weightless_up(&mut self, up: Dir3) {
        self.weightless_up = up.try_normalize();
    }

    #[inline]
    pub(crate) fn body_rotation(&self) -> Quat {
        self.frame * Quat::from_rotation_y(self.body_yaw)
    }

    /// Turns body and view to head as `rotation` does, without touching the look.
    pub(crate) fn head_along(&mut self, rotation: Quat, look_yaw: f32) {
        self.frame = (rotation * Quat::from_rotation_y(-look_yaw)).normalize();
        self.body_yaw = look_yaw;
    }

    /// Takes its first heading from its `rotation` in the world, which is `local` under its parent.
    ///
    /// A saved `Transform` already holds the yaw of the `Look` that was saved with it. One that isn't
    /// turned at all doesn't, and nor does any hold what was added to the look after it was written.
    pub(crate) fn take_spawn_rotation(&mut self, rotation: Quat, local: Quat, look_yaw: f32) {
        let is_as_noted = self.body_rotation().abs_diff_eq(local, 1e-5);
        self.frame = match if is_as_noted { self.body_yaw } else { look_yaw } {
            held if held == 0.0 || local == Quat::IDENTITY => rotation,
            held => (rotation * Quat::from_rotation_y(-held)).normalize(),
        };
        self.body_yaw = look_yaw;
    }

    /// Turns the body part of the way to a yaw in its frame, and returns that turn.
    #[inline]
    pub(crate) fn turn_body_toward(&mut self, yaw: f32, smoothing: f32, seconds: f32) -> f32 {
        let turn = wrap_angle(yaw - self.body_yaw) * smoothing_factor(smoothing, seconds);
        self.body_yaw = wrap_angle(self.body_yaw + turn);
        turn
    }

    pub(crate) fn leave_ground(&mut self) {
        self.ground = None;
        self.coyote_left = 0.0;
        self.jump_speed = 0.0;
        self.above_foothold = 0.0;
    }

    /// Forgets all that it touched or rode on, as when it is somewhere else.
    pub(crate) fn lose_touch(&mut self) {
        self.leave_ground();
        (self.carrier, self.wall, self.ceiling, self.pin) = (None, None, None, None);
        (self.mode, self.turns_freely) = (None, false);
    }

    #[inline]
    pub(crate) fn frame_velocity(&self) -> Vec3 {
        let carrier = self.carrier.as_ref();
        carrier.map_or(Vec3::ZERO, |carrier| carrier.velocity() + carrier.velocity_by_hand())
    }

    /// Moves the walker within its frame.
    #[inline]
    pub(crate) fn displace(&mut self, offset: Vec3) {
        match &mut self.carrier {
            _ if offset == Vec3::ZERO => {}
            Some(carrier) => {
                carrier.displace_rider(offset);
                self.position = carrier.rider_position();
            }
            None => self.position += offset,
        }
    }

    /// A contact that is relative to the walker's origin, in the world.
    pub(crate) fn in_world(&self, mut contact: SurfaceHit) -> SurfaceHit {
        contact.point += self.position;
        contact
    }
}
