//! What a walker is about to do.

use bevy::prelude::*;

use crate::{WalkMode, WalkTravel};

/// What a walker is about to do in this tick. It is made afresh in
/// [`WalkerSystems::Plan`](crate::WalkerSystems::Plan); edit it in
/// [`WalkerSystems::CustomMoves`](crate::WalkerSystems::CustomMoves), or [claim](Self::claim) it in
/// [`WalkerSystems::Modes`](crate::WalkerSystems::Modes).
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// fn jump_in_mid_air(mut plans: Query<&mut WalkPlan>) {
///     for mut plan in &mut plans {
///         plan.jump |= plan.jump_pressed;
///     }
/// }
/// # let mut app = App::new();
/// app.add_systems(FixedPostUpdate, jump_in_mid_air.in_set(WalkerSystems::CustomMoves));
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct WalkPlan {
    /// The velocity in m/s relative to the ground, before gravity, braking and the jump. An upward
    /// part lifts the walker off the ground.
    pub velocity: Vec3,
    /// The velocity in m/s that the intent asks for, and that braking tends to.
    pub wanted_velocity: Vec3,
    /// Whether gravity pulls in this tick. It sets up in any case.
    pub gravity: bool,
    /// Whether the ground slows a walker that is faster than it wants to be.
    pub braking: bool,
    /// Whether the walker sticks to ground that falls away.
    pub snapping: bool,
    /// Whether it jumps. Set it to force a jump, also in the air.
    pub jump: bool,
    /// Whether a press of jump is waiting. A jump uses the press up.
    pub jump_pressed: bool,
    /// The length of this tick in seconds of physics time.
    pub seconds: f32,
    /// How it moves.
    pub travel: WalkTravel,
    /// Its up in place of gravity's. It turns there at its `up_turn_rate`.
    pub up: Option<Dir3>,
    /// The way its body turns to face, in place of the one that its `facing` gives.
    pub facing: Option<Dir3>,
    /// A rigid body that it holds on to, and so moves and turns with. `velocity` is then relative
    /// to that body.
    pub carrier: Option<Entity>,
    /// The pull on it in m/s², in place of its gravity's. A jump is as high under it.
    pub pull: Option<Vec3>,
    /// Whether it crouches, in place of what its intent says.
    pub crouch: Option<bool>,
    /// The steepest ground that it stands on, in radians, in place of its `max_slope`.
    pub max_slope: Option<f32>,
    /// Whether its spine may lean.
    pub leaning: bool,
    /// In the air it flies as a stone does: its velocity turns neither with up nor with its world,
    /// and it keeps to no deck below it.
    pub inertia: bool,
    /// Its whole body turns by this, about the world's axes, in place of standing upright. While a
    /// mode sets this, a player's devices pitch the body through
    /// [`WalkIntent::turn`](crate::WalkIntent::turn).
    pub turn: Option<Quat>,
    /// `velocity` is still relative to the frame that it had before `carrier`.
    pub(crate) keeps_speed: bool,
    pub(crate) mode: Option<WalkMode>,
    /// What plain walking planned, for a mode to start from.
    pub(crate) plain: PlainPlan,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub(crate) struct PlainPlan {
    pub velocity: Vec3,
    pub wanted_velocity: Vec3,
    pub jump: bool,
    pub jump_pressed: bool,
    /// The body's yaw before it turned in this tick.
    pub body_yaw: f32,
    /// This is its first tick in a new place.
    pub has_arrived: bool,
    pub movement: Vec3,
    pub coasting: Vec3,
    pub impulse: Vec3,
    pub frame_velocity: Vec3,
    pub gravity: Vec3,
    pub previous_mode: Option<WalkMode>,
    /// The intent's turn, if it takes that.
    pub turn: Vec3,
}

impl WalkPlan {
    pub(crate) fn new(plain: PlainPlan, seconds: f32) -> Self {
        let PlainPlan { velocity, wanted_velocity, jump, jump_pressed, .. } = plain;
        let [gravity, braking, snapping, leaning] = [true; 4];
        Self {
            velocity,
            wanted_velocity,
            gravity,
            braking,
            snapping,
            leaning,
            jump,
            jump_pressed,
            seconds,
            plain,
            ..default()
        }
    }

    /// Takes the plan for `mode`, unless one that [beats](WalkMode::beats) it has. That undoes the
    /// edits of the mode that had it. Edit the plan only if this returns `true`.
    ///
    /// A claim lasts one tick. [`WalkerMotion::mode`](crate::WalkerMotion::mode) says who won the
    /// one before.
    ///
    /// ```
    /// # use {bevy::prelude::*, planetwalk_movement::*};
    /// const HOVER: WalkMode = WalkMode::new("hover", 10);
    ///
    /// fn hover(mut walkers: Query<(&mut WalkPlan, &WalkIntent)>) {
    ///     for (mut plan, intent) in &mut walkers {
    ///         if intent.crouch && plan.claim(HOVER) {
    ///             (plan.travel, plan.gravity) = (WalkTravel::Free, false);
    ///             plan.velocity = plan.wanted_velocity;
    ///         }
    ///     }
    /// }
    /// # let mut app = App::new();
    /// app.add_systems(FixedPostUpdate, hover.in_set(WalkerSystems::Modes));
    /// ```
    #[must_use]
    pub fn claim(&mut self, mode: WalkMode) -> bool {
        if self.mode.is_none_or(|holder| mode.beats(holder)) {
            *self = Self { mode: Some(mode), ..Self::new(self.plain, self.seconds) };
        }
        self.mode == Some(mode)
    }

    /// The mode that has the plan so far.
    pub fn mode(&self) -> Option<WalkMode> {
        self.mode
    }

    /// The mode that had the tick before. A teleport or a seat ends every mode.
    pub fn previous_mode(&self) -> Option<WalkMode> {
        self.plain.previous_mode
    }

    /// The movement that the intent asks for: in the world, across up, and at most 1 long.
    pub fn movement(&self) -> Vec3 {
        self.plain.movement
    }

    /// The [`velocity`](Self::velocity) that it would have without any effort of its own.
    pub fn coasting(&self) -> Vec3 {
        self.plain.coasting
    }

    /// The part of that which a launch or a knock-back has added in this tick.
    pub fn impulse(&self) -> Vec3 {
        self.plain.impulse
    }

    /// The velocity in the world of what those velocities are relative to.
    pub fn frame_velocity(&self) -> Vec3 {
        self.plain.frame_velocity
    }

    /// The pull of its gravity in m/s², with its `GravityScale`.
    pub fn local_gravity(&self) -> Vec3 {
        self.plain.gravity
    }

    /// Makes `body` its [`carrier`](Self::carrier) without a jolt: the planned velocity stays the same
    /// in the world.
    pub fn ride(&mut self, body: Entity) {
        (self.carrier, self.keeps_speed) = (Some(body), true);
    }

    /// Uses up the press of jump without jumping.
    pub fn consume_jump(&mut self) {
        self.jump = false;
        self.jump_pressed = false;
    }
}
