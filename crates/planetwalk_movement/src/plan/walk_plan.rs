//! [`WalkPlan`]: what a walker is about to do in this tick.

use bevy::prelude::*;
use planetwalk_core::relocation::{Relocate, Relocation};

use crate::{WalkMode, WalkTravel, surface::Traction};

/// The largest `speed_scale` and `grip`.
const MAX_FACTOR: f32 = 1e6;

/// What a walker is about to do in this tick. The plan is made afresh in
/// [`WalkerSystems::Plan`](crate::WalkerSystems::Plan). Edit it in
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
#[type_path = "planetwalk_movement::plan"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct WalkPlan {
    /// The velocity in m/s relative to the ground, before gravity, braking and the jump. An upward
    /// part lifts the walker off the ground.
    pub velocity: Vec3,
    /// The velocity in m/s that the intent asks for. Braking tends to this, times `speed_scale`.
    pub wanted_velocity: Vec3,
    /// A factor on the speed that the intent asks for, on the ground and in the air. It starts as the `speed` of the
    /// ground's [`WalkSurface`](crate::WalkSurface), which lasts through a jump if it is below 1, or else as 1. A change to the horizontal `velocity` wins over it.
    pub speed_scale: f32,
    /// A factor on acceleration and braking on the ground. Below 1, a slope can make the walker slide, and the flight that
    /// follows has that much less air control. It starts as the `grip` of the ground's [`WalkSurface`](crate::WalkSurface), or else 1.
    pub grip: f32,
    /// The height in metres of a jump that begins in this tick, overriding the walker's `jump_height` setting.
    pub jump_height: Option<f32>,
    /// The body's height in metres, overriding its standing and its crouching height. The feet stay where they are. The
    /// body is never lower than it is wide, and grows only where it has room.
    pub height: Option<f32>,
    /// Whether the walker takes steps. Switch it off for a slide: there are then no footsteps, head bob or walk cycle.
    pub stepping: bool,
    /// Whether gravity accelerates the walker in this tick. Gravity decides which way is up in any case.
    pub gravity: bool,
    /// Whether the ground slows a walker that is faster than it wants to be.
    pub braking: bool,
    /// Whether the walker snaps to ground that falls away.
    pub snapping: bool,
    /// Whether the walker jumps. Set this to force a jump, also in the air.
    pub jump: bool,
    /// Whether a press of jump is waiting in the jump buffer. A jump uses the press up.
    pub jump_pressed: bool,
    /// The length of this tick in seconds of physics time.
    pub seconds: f32,
    /// Whether the walker moves on the ground, freely, or to a point.
    pub travel: WalkTravel,
    /// Overrides the up vector that gravity gives. The walker turns to it at its `up_turn_rate`.
    pub up: Option<Dir3>,
    /// The direction that the body turns to face, overriding the walker's `facing` setting.
    pub facing: Option<Dir3>,
    /// A rigid body that the walker holds on to, and so moves and turns with. `velocity` is then relative to that body.
    ///
    /// If gravity doesn't move the walker, the body bears its weight. One that isn't
    /// [firm](crate::WalkerQuery::is_firm) changes the walker's velocity by at most 15 m/s², and so can be knocked out of its hands.
    #[entities]
    pub carrier: Option<Entity>,
    /// An acceleration in m/s² that replaces the walker's gravity. A jump keeps its height under it, and has air
    /// control.
    pub pull: Option<Vec3>,
    /// Whether the walker crouches, overriding its intent.
    pub crouch: Option<bool>,
    /// The steepest ground that the walker can stand on, in radians, overriding its `max_slope` setting.
    pub max_slope: Option<f32>,
    /// Whether a walker in a [side view](crate::MovementFrame::SideView) stays in its plane. Switch it off to change lanes.
    pub keeps_plane: bool,
    /// Whether the walker's spine may lean.
    pub leaning: bool,
    /// Whether the walker is ballistic while airborne: its velocity rotates neither with its up vector nor with its
    /// planet, and it doesn't move with a platform below it.
    pub inertia: bool,
    /// Rotates the whole body by this, about the world's axes, instead of keeping it upright. While a mode sets this, a
    /// player's devices pitch the body through [`WalkIntent::turn`](crate::WalkIntent::turn).
    pub turn: Option<Quat>,
    /// Whether `velocity` is still relative to the carrier that the walker had before `carrier` was set.
    pub(crate) keeps_world_velocity: bool,
    pub(crate) mode: Option<WalkMode>,
    /// What plain walking planned, for a mode to start from.
    pub(crate) base: BasePlan,
}

/// The plan for plain walking, and the facts that it was made from. Modes and the game can't edit it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct BasePlan {
    pub velocity: Vec3,
    pub wanted_velocity: Vec3,
    pub jump: bool,
    pub jump_pressed: bool,
    /// The body's yaw before it was turned in this tick.
    pub body_yaw: f32,
    /// Whether this is the walker's first tick after a spawn or a teleport.
    pub was_teleported: bool,
    pub movement: Vec3,
    pub traction: Traction,
    pub depth_axis: Option<Dir3>,
    pub coasting: Vec3,
    pub impulse: Vec3,
    pub frame_velocity: Vec3,
    pub gravity: Vec3,
    pub previous_mode: Option<WalkMode>,
    /// The intent's rotation as a scaled axis, or zero unless the walker turns freely.
    pub turn: Vec3,
}

impl WalkPlan {
    /// Whether no mode or custom move has changed the plan.
    pub(crate) fn is_unedited(&self) -> bool {
        *self == Self::new(self.base, self.seconds)
    }

    /// The carrier, if that holds the walker up against gravity.
    #[inline]
    pub(crate) fn hangs_from(&self) -> Option<Entity> {
        self.carrier.filter(|_| !self.gravity || matches!(self.travel, WalkTravel::To(_)))
    }

    /// The `speed_scale` and the `grip` that apply. One that is negative or not finite counts as unchanged.
    #[inline]
    pub(crate) fn traction(&self) -> Traction {
        let or = |value: f32, base| if (0.0..=MAX_FACTOR).contains(&value) { value } else { base };
        let base = self.base.traction;
        Traction { speed: or(self.speed_scale, base.speed), grip: or(self.grip, base.grip), ..base }
    }

    pub(crate) fn new(base: BasePlan, seconds: f32) -> Self {
        let BasePlan { velocity, wanted_velocity, jump, jump_pressed, .. } = base;
        let [gravity, braking, snapping, leaning, keeps_plane] = [true; 5];
        Self {
            velocity,
            wanted_velocity,
            gravity,
            braking,
            snapping,
            leaning,
            keeps_plane,
            speed_scale: base.traction.speed,
            grip: base.traction.grip,
            // With no input, a walker that still moves on slippery ground is sliding.
            stepping: base.traction.grip >= 1.0 || base.movement != Vec3::ZERO,
            jump,
            jump_pressed,
            seconds,
            base,
            ..default()
        }
    }

    /// Takes the plan for `mode`, unless a mode that [beats](WalkMode::beats) it has done so. Taking the plan undoes
    /// the edits of the mode that had it. Edit the plan only if this returns `true`.
    ///
    /// A claim lasts one tick. [`WalkerMotion::mode`](crate::WalkerMotion::mode) says which mode won the tick before.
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
            *self = Self { mode: Some(mode), ..Self::new(self.base, self.seconds) };
        }
        self.mode == Some(mode)
    }

    /// The mode that has claimed the plan so far.
    pub fn mode(&self) -> Option<WalkMode> {
        self.mode
    }

    /// The mode that had the plan in the tick before. A teleport or a suspension ends every mode.
    pub fn previous_mode(&self) -> Option<WalkMode> {
        self.base.previous_mode
    }

    /// Whether this is the walker's first tick after a spawn or a teleport.
    pub fn was_teleported(&self) -> bool {
        self.base.was_teleported
    }

    /// The movement that the intent asks for: horizontal, in world space, and at most 1 long.
    pub fn movement(&self) -> Vec3 {
        self.base.movement
    }

    /// The [`velocity`](Self::velocity) that the walker would have without any acceleration of its own.
    pub fn coasting(&self) -> Vec3 {
        self.base.coasting
    }

    /// The part of [`coasting`](Self::coasting) that a launch or a knock-back has added in this tick.
    pub fn impulse(&self) -> Vec3 {
        self.base.impulse
    }

    /// The world-space velocity of the carrier, which the plan's velocities are relative to.
    pub fn frame_velocity(&self) -> Vec3 {
        self.base.frame_velocity
    }

    /// The walker's gravity in m/s², multiplied by its `GravityScale`.
    pub fn local_gravity(&self) -> Vec3 {
        self.base.gravity
    }

    /// The direction along which the walker can't move in this tick, if it [keeps to a plane](Self::keeps_plane).
    #[inline]
    pub fn depth_axis(&self) -> Option<Dir3> {
        self.base.depth_axis.filter(|_| self.keeps_plane)
    }

    /// Makes `body` the walker's [`carrier`](Self::carrier) without a jolt: the planned velocity stays the same in
    /// world space.
    pub fn ride(&mut self, body: Entity) {
        (self.carrier, self.keeps_world_velocity) = (Some(body), true);
    }

    /// Uses up the press of jump without jumping.
    pub fn consume_jump(&mut self) {
        self.jump = false;
        self.jump_pressed = false;
    }
}

impl Relocate for WalkPlan {
    fn relocate(&mut self, by: &Relocation) {
        // Each tick makes a new plan. Only these are read from the old one, by navigators and by games.
        (self.velocity, self.wanted_velocity) =
            (by.direction(self.velocity), by.direction(self.wanted_velocity));
        if let WalkTravel::To(point) = &mut self.travel {
            *point = by.point(*point);
        }
    }
}
