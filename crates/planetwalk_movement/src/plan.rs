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
}

impl WalkPlan {
    pub(crate) fn new(plain: PlainPlan, seconds: f32) -> Self {
        let PlainPlan { velocity, wanted_velocity, jump, jump_pressed, .. } = plain;
        let (gravity, braking, snapping) = (true, true, true);
        Self {
            velocity,
            wanted_velocity,
            gravity,
            braking,
            snapping,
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

    /// Uses up the press of jump without jumping.
    pub fn consume_jump(&mut self) {
        self.jump = false;
        self.jump_pressed = false;
    }
}
