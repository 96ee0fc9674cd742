//! The way over an edge, which mantling, ladders and banks share.
//!
//! The body rises straight up, rolls round the edge in a quarter circle, and goes on level. That way was
//! found free when it began, and is followed at a speed that changes only gradually.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use planetwalk_core::math::move_toward;
use planetwalk_movement::{MoveSave, SavedMove, WalkMode, WalkTravel, WalkerBody, WalkerQuery};

use crate::{
    modes,
    walkers::{Active, Planned, PlannedItem},
};

/// How fast its speed along the way changes, in m/s².
const ACCELERATION: f32 = 25.0;
/// It passes this many metres above the place where it will stand.
const HEADROOM: f32 = 0.003;
/// A lesser gain in height than this, in metres, is no edge.
const LEAST_GAIN: f32 = 0.02;

/// How far a walker has got over an edge: in a [`Mantle`](crate::Mantle), at the top of a
/// [`Climb`](crate::Climb), or out of a [`Swim`](crate::Swim). Each of those brings it along. It counts while
/// the walker's mode is [`PullUp::MODE`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PullUp {
    /// The level direction over the edge, in the walker's frame.
    ahead: Vec3,
    rise: f32,
    over: f32,
    /// The radius of the turn between the two.
    corner: f32,
    covered: f32,
    speed: f32,
    /// The speed that it tends to.
    pace: f32,
    crouches: bool,
}

/// An edge that a walker has room to get over.
pub(crate) struct Edge {
    way: PullUp,
    /// The body that it will stand on.
    pub body: Entity,
}

impl PullUp {
    /// The mode of a walker that is pulling itself up.
    pub const MODE: WalkMode = modes::PULL_UP;

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        (self.covered / self.length().max(1e-6)).min(1.0)
    }

    /// How far it rises in all, in metres: a vault or a full pull.
    pub fn height(&self) -> f32 {
        self.rise
    }

    fn length(&self) -> f32 {
        self.rise + self.over + (FRAC_PI_2 - 2.0) * self.corner
    }

    /// The place after `distance` metres, in the walker's frame. Past the end it goes on level.
    fn place(&self, distance: f32) -> Vec3 {
        let straight = distance.min(self.rise - self.corner);
        let round = (distance - straight).min(FRAC_PI_2 * self.corner);
        let (sin, cos) = ops::sin_cos(round / self.corner.max(1e-6));
        Vec3::Y * (straight + self.corner * sin)
            + self.ahead * (self.corner * (1.0 - cos) + distance - straight - round)
    }

    /// Sets out over `edge`, if the walker can be had. `speed` is how fast it is rising already.
    pub(crate) fn begin(&mut self, edge: Edge, walker: &mut PlannedItem, speed: f32, pace: f32) {
        if walker.plan.claim(Self::MODE) {
            // It must have slowed down by the time that it turns.
            let straight = edge.way.rise - edge.way.corner;
            let fastest = (pace * pace + 2.0 * ACCELERATION * straight).sqrt();
            *self = Self { speed: speed.max(0.0).min(fastest), pace, ..edge.way };
            self.advance(walker, Some(edge.body));
        }
    }

    fn advance(&mut self, walker: &mut PlannedItem, carrier: Option<Entity>) {
        let (seconds, from) = (walker.plan.seconds, self.place(self.covered));
        self.speed = move_toward(self.speed, self.pace, ACCELERATION * seconds);
        self.covered += self.speed * seconds;
        let velocity = walker.state.frame() * (self.place(self.covered) - from) / seconds;
        let plan = &mut *walker.plan;
        (plan.travel, plan.velocity, plan.gravity) = (WalkTravel::Free, velocity, false);
        (plan.carrier, plan.crouch, plan.leaning) = (carrier, Some(self.crouches), false);
        // Its way holds only for the up that it began with.
        plan.up = Dir3::new(walker.state.up()).ok();
        plan.facing = Dir3::new(walker.state.frame() * self.ahead).ok();
        plan.consume_jump();
        if self.covered >= self.length() {
            walker.set_down(velocity);
        }
    }
}

impl Edge {
    /// The edge of what has this `normal`, if its top is at most `highest` metres above the feet.
    pub fn find(
        walker: &PlannedItem,
        (query, body): (&WalkerQuery, &WalkerBody),
        normal: Vec3,
        highest: f32,
    ) -> Option<Self> {
        let (up, start) = (body.up(), body.position());
        let ahead = Dir3::new(-normal.reject_from_normalized(up)).ok()?;
        let low_step = || {
            let raised = query.sweep(body, up * body.step_height().min(highest.max(0.0)));
            let across = query.sweep(&raised.body, ahead * (1.5 * body.radius()));
            let mut place = query.footing(&across.body, body.step_height())?;
            place.clearance = (raised.body.position() - start).dot(up);
            across.obstacle.is_none().then_some(place)
        };
        let place = query.ledge(body, ahead, highest).or_else(low_step)?;
        let ground = place.ground.filter(|ground| query.body(ground.body).is_none())?;
        let offset = place.body.position() - start;
        let (gain, over) = (offset.dot(up), offset.dot(*ahead));
        if gain < LEAST_GAIN || over <= 0.0 {
            return None;
        }
        let passes = |body: WalkerBody, rise: f32| {
            let risen = query.sweep(&body, up * rise);
            risen.obstacle.is_none() && query.sweep(&risen.body, ahead * over).obstacle.is_none()
        };
        // A rim may stand higher than the ground behind it.
        let rise = Some(gain + HEADROOM).filter(|rise| passes(body.with_crouch(true), *rise));
        let rise = rise.unwrap_or(place.clearance.max(gain));
        let way = PullUp {
            ahead: (walker.state.frame().inverse() * ahead).with_y(0.0),
            rise,
            over,
            corner: body.radius().min(rise).min(over),
            crouches: !passes(body.with_crouch(false), rise),
            ..default()
        };
        Some(Self { way, body: ground.body })
    }
}

pub(crate) fn go_on(mut walkers: Query<(Planned, &mut PullUp), Active>) {
    for (mut walker, mut pull_up) in &mut walkers {
        if walker.still_holds(PullUp::MODE)
            && pull_up.covered < pull_up.length()
            && walker.plan.claim(PullUp::MODE)
        {
            let carrier = walker.state.carrier();
            pull_up.advance(&mut walker, carrier);
        }
    }
}

impl SavedMove for PullUp {
    const NAME: &str = "pull up";

    fn save(&self) -> MoveSave {
        let Self { ahead, rise, over, corner, covered, speed, pace, crouches } = *self;
        let numbers =
            vec![ahead.x, ahead.z, rise, over, corner, covered, speed, pace, crouches.into()];
        MoveSave { numbers, entity: None }
    }

    fn restore(save: &MoveSave) -> Option<Self> {
        let [x, z, rise, over, corner, covered, speed, pace, crouches] = save.numbers[..] else {
            return None;
        };
        let (ahead, crouches) = (vec3(x, 0.0, z), crouches != 0.0);
        Some(Self { ahead, rise, over, corner, covered, speed, pace, crouches })
    }

    fn unsaved() -> Option<Self> {
        Some(default())
    }
}
