//! Follows each orbit back to what is not on rails, and says where its body is at any time.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    math::{DQuat, DVec3},
    prelude::*,
};
use planetwalk_collision::WorldPoses;
use planetwalk_core::settings::repair;

use super::{
    kepler::{Ellipse, turn},
    settings::{KeplerOrbit, OrbitClock},
};
use crate::GravityField;

/// Orbits nest no deeper than this. A longer chain is taken to lead back to itself.
const DEEPEST: usize = 16;

/// Why a body doesn't go round.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stall {
    NothingToGoRound,
    Circular,
    NoPeriod,
}

/// One body's orbit.
#[derive(Clone, Copy)]
pub(crate) struct Track {
    pub body: Entity,
    /// The entity that is not on rails, and that this orbit leads round in the end.
    pub hub: Entity,
    pub seconds: f64,
    attitude: Quat,
    pub spin: Vec3,
    /// The track of what it goes round.
    parent: Option<usize>,
    depth: usize,
    ellipse: Ellipse,
}

/// Derived from components whenever it is needed. A track comes after its parent.
#[derive(Default)]
pub(crate) struct Rails {
    pub tracks: Vec<Track>,
    pub stalls: Vec<(Entity, Stall)>,
    places: EntityHashMap<usize>,
}

impl Rails {
    pub fn track_of(&self, body: Entity) -> Option<&Track> {
        self.places.get(&body).map(|&index| &self.tracks[index])
    }

    /// From a track's hub to its body, `ahead` seconds from now.
    pub fn offset(&self, track: &Track, ahead: f64) -> DVec3 {
        let of_parent = track.parent.map(|parent| self.offset(&self.tracks[parent], ahead));
        track.ellipse.offset(track.seconds + ahead) + of_parent.unwrap_or_default()
    }

    /// The steady velocity, relative to the hub, that takes a point of the body from where it is
    /// `ahead` seconds from now to where it is `seconds` after that.
    pub fn chord(&self, track: &Track, local: Vec3, ahead: f64, seconds: f64) -> Vec3 {
        let place = |ahead| self.offset(track, ahead) + track.rotation(ahead) * local.as_dvec3();
        ((place(ahead + seconds) - place(ahead)) / seconds).as_vec3()
    }
}

impl Track {
    pub fn rotation(&self, ahead: f64) -> DQuat {
        turn(self.spin.as_dvec3() * (self.seconds + ahead)) * self.attitude.as_dquat()
    }
}

#[derive(SystemParam)]
pub(crate) struct Orbits<'w, 's> {
    orbits: Query<
        'w,
        's,
        (Entity, &'static KeplerOrbit, &'static OrbitClock, &'static RigidBody),
        Without<RigidBodyDisabled>,
    >,
    fields: Query<'w, 's, &'static GravityField>,
    children: Query<'w, 's, &'static Children>,
    placed: Query<'w, 's, (), With<Transform>>,
    pub poses: WorldPoses<'w, 's>,
}

impl Orbits<'_, '_> {
    pub fn all(&self) -> Rails {
        self.leading_to(self.orbits.iter().map(|orbit| orbit.0))
    }

    /// The tracks of these bodies, and of what they go round.
    pub fn leading_to(&self, bodies: impl Iterator<Item = Entity>) -> Rails {
        let mut rails = Rails::default();
        for body in bodies {
            if let Err(stall) = self.lay(body, 0, &mut rails) {
                rails.stalls.push((body, stall));
            }
        }
        rails
    }

    /// The place in the list of a body's track, if it is on rails.
    fn lay(&self, body: Entity, depth: usize, rails: &mut Rails) -> Result<Option<usize>, Stall> {
        if let Some(&index) = rails.places.get(&body) {
            return Ok(Some(index));
        }
        let Ok((_, orbit, clock, RigidBody::Kinematic)) = self.orbits.get(body) else {
            return Ok(None);
        };
        if !self.placed.contains(orbit.around) {
            // A moon still goes round a planet that has lost its sun.
            return if depth == 0 { Err(Stall::NothingToGoRound) } else { Ok(None) };
        }
        let parent = match self.poses.get(orbit.around).1 {
            _ if depth >= DEEPEST => return Err(Stall::Circular),
            Some(parent) => self.lay(parent, depth + 1, rails)?,
            None => None,
        };
        let above = parent.map(|parent| rails.tracks[parent]);
        if above.is_some_and(|above| above.depth + 1 >= DEEPEST) {
            return Err(Stall::Circular);
        }

        let mut orbit = orbit.clone();
        repair(&mut orbit);
        let rate = self.rate(&orbit);
        rails.stalls.extend(rate.is_none().then_some((body, Stall::NoPeriod)));
        rails.places.insert(body, rails.tracks.len());
        rails.tracks.push(Track {
            body,
            hub: above.map_or(orbit.around, |above| above.hub),
            seconds: if clock.seconds.abs() < 1e15 { clock.seconds } else { 0.0 },
            attitude: Vec4::from(orbit.attitude).try_normalize().map_or(default(), Quat::from_vec4),
            spin: orbit.spin,
            parent,
            depth: above.map_or(0, |above| above.depth + 1),
            ellipse: Ellipse::new(&orbit, rate.unwrap_or(0.0)),
        });
        Ok(Some(rails.tracks.len() - 1))
    }

    /// The mean rate in rad/s. Under an inverse square, an ellipse has that of a circle of its radius.
    fn rate(&self, orbit: &KeplerOrbit) -> Option<f64> {
        if let Some(period) = orbit.period {
            return Some(std::f64::consts::TAU / f64::from(period));
        }
        if orbit.radius == 0.0 {
            return Some(0.0);
        }
        let pull_of = |entity| {
            let field = self.fields.get(entity).ok()?;
            let scale = self.poses.get(entity).0.scale.abs().max_element();
            Some(field.strength_at(orbit.radius / scale)).filter(|it| it.is_finite() && *it > 0.0)
        };
        let below = || self.children.iter_descendants(orbit.around).filter_map(pull_of);
        let pull = pull_of(orbit.around).or_else(|| below().reduce(f32::max))?;
        Some((f64::from(pull) / f64::from(orbit.radius)).sqrt())
    }
}
