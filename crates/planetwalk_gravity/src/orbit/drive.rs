//! Moves the bodies on rails.
//!
//! Avian steps each by the velocity that takes it to its next place, so that contacts, walkers and fields
//! see an ordinary kinematic body. Afterward it is put exactly there, which only undoes rounding.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::Bodies;
use planetwalk_core::{PhysicsStep, SettingError, Warnings};

use super::{
    rails::{Orbits, Rails, Stall, Track},
    settings::{KeplerOrbit, OrbitClock},
};
use crate::{FieldMotion, placement::OnRails};

/// Where a body belongs now, and how it moves before and after.
#[derive(Clone, Copy)]
pub(crate) struct Berth {
    pub body: Entity,
    pub position: Vec3,
    pub rotation: Quat,
    pub spin: Vec3,
    /// The velocity of its centre of mass in the tick that leads here, and in the next.
    pub arriving: Vec3,
    pub leaving: Vec3,
    seconds: f64,
}

/// This tick's berths, on their way from the system that reads poses to those that write them.
#[derive(Resource, Default)]
pub(crate) struct Berths(pub Vec<Berth>);

#[derive(SystemParam)]
pub(crate) struct Timetable<'w, 's> {
    pub orbits: Orbits<'w, 's>,
    bodies: Bodies<'w, 's>,
    centers: Query<'w, 's, &'static ComputedCenterOfMass>,
    motions: Query<'w, 's, &'static FieldMotion>,
    step: Option<Res<'w, PhysicsStep>>,
    time: Option<Res<'w, Time<Fixed>>>,
}

impl Timetable<'_, '_> {
    fn pose(&self, rails: &Rails, track: &Track) -> Option<(Vec3, Quat)> {
        let hub = self.orbits.poses.get(track.hub).0.translation;
        let position = (hub.as_dvec3() + rails.offset(track, 0.0)).as_vec3();
        position.is_finite().then(|| (position, track.rotation(0.0).as_quat().normalize()))
    }

    pub fn berth(&self, rails: &Rails, track: &Track) -> Option<Berth> {
        let (position, rotation) = self.pose(rails, track)?;
        // While physics is paused, or before its first tick, a body still has its velocity.
        let stepped = self.step.as_ref().map(|step| step.seconds).filter(|it| *it > 0.0);
        let timestep = self.time.as_deref().copied().unwrap_or_default().timestep();
        let seconds = stepped.unwrap_or(timestep.as_secs_f32());

        let (hub, hub_body) = self.orbits.poses.get(track.hub);
        let hub_body = hub_body.and_then(|body| self.bodies.get(body));
        let hub_velocity = hub_body.map_or(Vec3::ZERO, |body| body.velocity_at(hub.translation));
        // A dynamic hub gains speed during the step. Made up for only afterward, crates would creep.
        let falling = hub_body.is_some_and(|body| body.kind.is_dynamic());
        let motion = self.motions.get(track.hub).ok().filter(|_| falling);
        let gain = motion.map_or(Vec3::ZERO, |motion| motion.acceleration * (0.5 * seconds));

        let center = self.centers.get(track.body).map_or(Vec3::ZERO, |center| center.0);
        let chord = |ahead: f32| rails.chord(track, center, ahead.into(), seconds.into());
        Some(Berth {
            body: track.body,
            position,
            rotation,
            spin: track.spin,
            arriving: hub_velocity - gain + chord(-seconds),
            leaving: hub_velocity + gain + chord(0.0),
            seconds: track.seconds,
        })
    }
}

/// A run condition: the last orbit has gone, and what was known of it has not.
pub(crate) fn has_leftovers(berths: Res<Berths>) -> bool {
    !berths.0.is_empty()
}

pub(crate) fn find_berths(
    timetable: Timetable,
    (mut berths, mut on_rails): (ResMut<Berths>, ResMut<OnRails>),
    warnings: Warnings,
) {
    let rails = timetable.orbits.all();
    berths.0.clear();
    berths.0.extend(rails.tracks.iter().filter_map(|track| timetable.berth(&rails, track)));
    let is_dynamic =
        |hub: &Entity| timetable.bodies.get(*hub).is_some_and(|it| it.kind.is_dynamic());
    let hub_of = |track: &Track| timetable.orbits.poses.get(track.hub).1.filter(is_dynamic);
    on_rails.0.clear();
    on_rails.0.extend(rails.tracks.iter().map(|track| (track.body, hub_of(track))));
    for &(body, stall) in &rails.stalls {
        let (field, cause, outcome) = match stall {
            Stall::NothingToGoRound => {
                ("around", "is no entity with a `Transform`", "The body keeps its velocity.")
            }
            Stall::Circular => (
                "around",
                "leads round in a circle, or through more than 16 orbits",
                "The body keeps its velocity.",
            ),
            Stall::NoPeriod => (
                "period",
                "is not set, and `around` has no `GravityField` that pulls",
                "The body waits at its `phase`.",
            ),
        };
        warnings.once::<KeplerOrbit>(body, SettingError::new(field, cause), outcome);
    }
}

pub(crate) fn set_off(
    berths: Res<Berths>,
    mut bodies: Query<(&mut LinearVelocity, &mut AngularVelocity, &mut OrbitClock)>,
    step: Res<PhysicsStep>,
) {
    for berth in &berths.0 {
        if let Ok((mut velocity, mut spin, mut clock)) = bodies.get_mut(berth.body) {
            (velocity.0, spin.0) = (berth.leaving, berth.spin);
            clock.seconds = berth.seconds + f64::from(step.seconds);
        }
    }
}

pub(crate) fn undo_rounding(
    mut access: ParamSet<(Timetable, Query<(&mut Position, &mut Rotation)>)>,
    mut poses: Local<Vec<(Entity, (Vec3, Quat))>>,
) {
    let timetable = access.p0();
    let rails = timetable.orbits.all();
    poses.extend(rails.tracks.iter().filter_map(|it| Some((it.body, timetable.pose(&rails, it)?))));
    let mut bodies = access.p1();
    for (body, pose) in poses.drain(..) {
        if let Ok((mut position, mut rotation)) = bodies.get_mut(body) {
            // The step has marked them. A later mark would look like the game's doing.
            (position.bypass_change_detection().0, rotation.bypass_change_detection().0) = pose;
        }
    }
}
