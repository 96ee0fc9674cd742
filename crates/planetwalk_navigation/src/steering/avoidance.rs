//! Picks a velocity that keeps a walker clear of the others.
//!
//! A few turns and speeds are tried in the walker's own level plane. Each is dearer the more it differs from what is
//! wanted, and the sooner it would end in a bump. All lean a little to the right, so that two who meet agree.

use avian3d::prelude::*;
use bevy::{math::FloatPow, platform::collections::HashMap, prelude::*};
use smallvec::SmallVec;

const TURNS: [f32; 11] = [0.0, 0.2, -0.2, 0.45, -0.45, 0.8, -0.8, 1.2, -1.2, 1.7, -1.7];
const SPEEDS: [f32; 2] = [1.0, 0.45];
/// Only this many of the nearest count.
const MOST_NEIGHBOURS: usize = 8;
/// Nobody counts who is further away than this many radii.
const RANGE: f32 = 13.0;
/// Two keep this many times the sum of their radii apart.
const ELBOW_ROOM: f32 = 1.08;
/// One that has lost patience keeps only this share apart, and looks this many seconds ahead.
const SQUEEZE: (f32, f32) = (0.9, 0.1);
/// What a bump in one second costs, against 1 for standing still. Then what a change of velocity does, and a left turn.
const BUMP_COST: f32 = 0.8;
const CHANGE_COST: f32 = 0.25;
const LEFT_COST: f32 = 1.0;

/// A walker, as others see it.
#[derive(Clone, Copy)]
pub(super) struct Passer {
    pub entity: Entity,
    pub position: Vec3,
    /// Over its ground.
    pub velocity: Vec3,
    pub radius: f32,
    pub height: f32,
    pub layers: CollisionLayers,
    /// The metres that it has to go, if it is a navigator on its way.
    pub remaining: Option<f32>,
    /// The goal that it has arrived at.
    pub reached: Option<Vec3>,
}

impl Passer {
    /// Whoever is nearer to their goal goes first.
    pub fn outranks(&self, other: &Self) -> bool {
        let rank = |it: &Self| Some((it.remaining?, it.entity.index_u32()));
        rank(self).zip(rank(other)).is_some_and(|(own, other)| own < other)
    }
}

/// All walkers, sorted into cubes that are twice as wide as anyone's range.
#[derive(Default)]
pub(crate) struct Crowd {
    passers: Vec<(IVec3, Passer)>,
    cells: HashMap<IVec3, (usize, usize)>,
    side: f32,
}

pub(super) type Neighbours<'c> = SmallVec<[(f32, &'c Passer); 16]>;

impl Crowd {
    pub(super) fn gather(&mut self, passers: impl Iterator<Item = Passer>) {
        self.passers.clear();
        self.passers.extend(passers.map(|passer| (IVec3::ZERO, passer)));
        self.side = 2.0 * RANGE * self.passers.iter().map(|(_, it)| it.radius).fold(0.01, f32::max);
        self.passers
            .iter_mut()
            .for_each(|(cell, it)| *cell = (it.position / self.side).floor().as_ivec3());
        self.passers.sort_unstable_by_key(|(cell, it)| (cell.to_array(), it.entity.index_u32()));
        self.cells.clear();
        for (index, (cell, _)) in self.passers.iter().enumerate() {
            self.cells.entry(*cell).or_insert((index, index)).1 += 1;
        }
    }

    /// The nearest that `own` could bump into, with their squared distances.
    pub(super) fn neighbours(&self, own: &Passer, up: Vec3) -> Neighbours<'_> {
        let corner = (own.position / self.side - 0.5).floor().as_ivec3();
        let cells = (0..8).map(|it| corner.wrapping_add(ivec3(it & 1, (it >> 1) & 1, it >> 2)));
        let mut near = Neighbours::new();
        for &(first, end) in cells.filter_map(|cell| self.cells.get(&cell)) {
            for (_, other) in &self.passers[first..end] {
                let way = other.position - own.position;
                if way.length_squared() < (RANGE * own.radius + other.radius).squared()
                    && other.entity != own.entity
                    && own.layers.interacts_with(other.layers)
                    && way.dot(up).abs() < own.height.midpoint(other.height)
                {
                    near.push((way.length_squared(), other));
                }
            }
        }
        near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.entity.cmp(&b.1.entity)));
        near.truncate(MOST_NEIGHBOURS);
        near
    }
}

/// The velocity to take in place of `wanted`, or `None` if that bumps nobody within `foresight` seconds. `has_room`
/// says whether there is ground to go a way on. As `impatience` goes from 0 to 1, it squeezes by rather than wait.
pub(super) fn avoid(
    own: &Passer,
    neighbours: &Neighbours,
    (wanted, up): (Vec3, Vec3),
    (foresight, impatience): (f32, f32),
    has_room: impl Fn(Vec3) -> bool,
) -> Option<Vec3> {
    let (ahead, speed) = wanted.normalize_and_length();
    let right = ahead.cross(up);
    let (elbow_room, foresight) = (
        ELBOW_ROOM.lerp(SQUEEZE.0, impatience),
        foresight.lerp(foresight.min(SQUEEZE.1), impatience),
    );
    let level = |vector: Vec3| vec2(vector.dot(right), vector.dot(ahead));
    let others = neighbours.iter().map(|(_, it)| {
        (
            level(it.position - own.position),
            level(it.velocity),
            elbow_room * (own.radius + it.radius),
        )
    });
    let others = SmallVec::<[_; MOST_NEIGHBOURS]>::from_iter(others);
    let danger = |velocity: Vec2| {
        let times = others
            .iter()
            .filter_map(|&(place, theirs, apart)| time_to_bump(place, velocity - theirs, apart));
        let soonest = times.fold(foresight, f32::min);
        BUMP_COST * ((soonest + 0.1).recip() - (foresight + 0.1).recip())
    };
    let (wanted, now) = (Vec2::Y * speed, level(own.velocity));
    if speed == 0.0 || danger(wanted) == 0.0 {
        return None;
    }
    let trials = SPEEDS
        .iter()
        .flat_map(|share| TURNS.map(|turn| Vec2::from_angle(turn).yx() * (share * speed)));
    let cost = |velocity: Vec2| {
        let change = velocity.distance(wanted)
            + CHANGE_COST * velocity.distance(now)
            + LEFT_COST * (-velocity.x).max(0.0);
        (
            change / speed + danger(velocity) + impatience * f32::from(velocity == Vec2::ZERO),
            velocity,
        )
    };
    let mut trials = SmallVec::<[_; 24]>::from_iter(trials.chain([Vec2::ZERO]).map(cost));
    trials.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut velocities = trials.iter().map(|(_, it)| (it.x == 0.0, right * it.x + ahead * it.y));
    velocities
        .find(|(is_straight, it)| *is_straight || has_room(it.normalize_or_zero()))
        .map(|(_, it)| it)
}

/// When something at `place` is `apart` from what goes toward it with `velocity`.
fn time_to_bump(place: Vec2, velocity: Vec2, apart: f32) -> Option<f32> {
    let (closing, beyond) = (place.dot(velocity), place.length_squared() - apart.squared());
    let root = closing.squared() - velocity.length_squared() * beyond;
    (closing > 0.0 && root > 0.0).then(|| (beyond / (closing + root.sqrt())).max(0.0))
}
