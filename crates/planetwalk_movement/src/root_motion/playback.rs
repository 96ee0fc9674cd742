//! Has a walker follow a clip's travel.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{SettingError, Warnings, math::wrap_angle, settings::FINITE};

use super::{RootCurve, RootKey};
use crate::{Facing, MoveSave, SavedMove, WalkMode, WalkPlan, Walker, WalkerState};

/// On a walker, this moves it as a clip does: along a [`RootCurve`], from the way that its body faces.
///
/// Its intent still turns it and makes it jump, but doesn't set its speed. It collides and takes steps as ever,
/// and in the air it falls while the time goes on. Once a curve that isn't looped has ended, it walks again.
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
#[reflect(Component)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct RootMotion {
    /// The mode for which it claims the plan, and by which a rig knows the clip to show.
    pub mode: WalkMode,
    /// What it follows.
    pub curve: RootCurve,
    /// How far the curve has been played, in seconds.
    pub time: f32,
    /// How many times as fast as the clip it plays. It starts at 1.
    pub speed: f32,
    /// What is left of knock-backs, in m/s in the walker's frame.
    shove: Vec3,
}

impl RootMotion {
    /// Plays `curve` from its start.
    pub fn new(mode: WalkMode, curve: RootCurve) -> Self {
        Self { mode, curve, time: 0.0, speed: 1.0, shove: Vec3::ZERO }
    }

    /// Whether it has got to the end of a curve that isn't looped.
    pub fn is_finished(&self) -> bool {
        let has_ended =
            if self.speed < 0.0 { self.time <= 0.0 } else { self.time >= self.curve.seconds() };
        has_ended && !self.curve.is_looped()
    }

    /// Returns the root's move in that time.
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

pub(crate) fn follow_root_motion(
    mut walkers: Query<
        (Entity, &Walker, &mut RootMotion, &mut WalkerState, &mut WalkPlan),
        Without<RigidBodyDisabled>,
    >,
    warnings: Warnings,
) {
    for (entity, walker, mut root, mut state, mut plan) in &mut walkers {
        if !(root.curve.is_usable() && FINITE.contains(&root.time) && FINITE.contains(&root.speed))
        {
            let cause = "needs two keys or more, a length above zero, and finite numbers";
            warnings.once::<RootMotion>(entity, SettingError::new("", cause), "It is ignored.");
            continue;
        }
        if root.is_finished() {
            continue;
        }
        let (seconds, up) = (plan.seconds, state.up());
        let step = root.advance(seconds);
        let knock = (state.frame.inverse() * plan.impulse()).with_y(0.0);
        root.shove += knock;
        if !plan.claim(root.mode) || state.ground.is_none() {
            continue;
        }
        root.shove = root.shove.move_towards(Vec3::ZERO, walker.braking * seconds);
        let own = state.body_rotation() * Vec3::from(step.isometry().translation) / seconds;
        plan.wanted_velocity = own + state.frame * root.shove;
        plan.velocity = plan.wanted_velocity + up * plan.velocity.dot(up);
        if step.turn == 0.0 {
            continue;
        }
        if walker.facing == Facing::View {
            // Its body follows its look, so both turn.
            state.frame = (state.frame * Quat::from_rotation_y(step.turn)).normalize();
        } else {
            state.body_yaw = wrap_angle(state.body_yaw + step.turn);
        }
    }
}

impl SavedMove for RootMotion {
    const NAME: &str = "root motion";

    fn save(&self) -> MoveSave {
        let Self { mode, curve, time, speed, shove } = self;
        let mut numbers = vec![*time, *speed, shove.x, shove.z];
        numbers.extend([curve.seconds(), curve.is_looped().into()]);
        numbers.extend(mode.to_bytes().map(f32::from));
        numbers.extend(curve.keys.iter().flat_map(|key| [key.travel.x, key.travel.y, key.turn]));
        MoveSave { numbers, entity: None }
    }

    fn restore(save: &MoveSave) -> Option<Self> {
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
