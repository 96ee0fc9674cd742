//! Works out where each body on rails belongs at the start of a tick, and which velocity keeps it on its orbit.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_collision::Bodies;
use planetwalk_core::{PhysicsStep, SettingError, Warnings};

use super::{
    resolve_orbits::{OrbitProblem, OrbitResolver, OrbitTracks, Track},
    settings::KeplerOrbit,
};
use crate::{FieldMotion, field::placement::BodiesOnRails};

/// The pose and the velocities that a body's orbit gives it at the start of a tick, in world space.
#[derive(Clone, Copy)]
pub(crate) struct OrbitTarget {
    pub body: Entity,
    pub position: Vec3,
    pub rotation: Quat,
    pub angular_velocity: Vec3,
    /// The velocity of the body's centre of mass during the tick that ends at this pose.
    pub previous_velocity: Vec3,
    /// The velocity of the body's centre of mass during the tick that starts at this pose.
    pub next_velocity: Vec3,
    /// The time on the body's clock at this pose, in seconds.
    pub seconds: f64,
}

/// This tick's targets, passed from the system that reads poses to the systems that write them.
#[derive(Resource, Default)]
pub(crate) struct OrbitTargets(pub Vec<OrbitTarget>);

/// Computes the [`OrbitTarget`] of a track.
#[derive(SystemParam)]
pub(crate) struct TargetFinder<'w, 's> {
    pub resolver: OrbitResolver<'w, 's>,
    bodies: Bodies<'w, 's>,
    centers_of_mass: Query<'w, 's, &'static ComputedCenterOfMass>,
    field_motions: Query<'w, 's, &'static FieldMotion>,
    step: Option<Res<'w, PhysicsStep>>,
    time: Option<Res<'w, Time<Fixed>>>,
}

impl TargetFinder<'_, '_> {
    /// The target of the body on `track`, or `None` if its position isn't finite.
    pub fn target(&self, tracks: &OrbitTracks, track: &Track) -> Option<OrbitTarget> {
        let (position, rotation) = self.resolver.pose(tracks, track)?;
        // A body needs a velocity even while physics is paused, or before the first tick. The step then has no length,
        // so use the fixed timestep.
        let step_seconds = self.step.as_ref().map(|step| step.seconds).filter(|it| *it > 0.0);
        let timestep = self.time.as_deref().copied().unwrap_or_default().timestep();
        let seconds = step_seconds.unwrap_or(timestep.as_secs_f32());

        let (root_pose, root_body) = self.resolver.poses.get(track.root);
        let root_body = root_body.and_then(|body| self.bodies.get(body));
        let root_velocity =
            root_body.map_or(Vec3::ZERO, |body| body.velocity_at(root_pose.translation));
        // If the body at the root of the chain of orbits is dynamic, it accelerates during the step. Its mean
        // velocity then includes half a step of that acceleration, so give the orbiting body the same. Correcting the
        // orbiting body's position only after the step would make crates slide on it.
        let is_root_dynamic = root_body.is_some_and(|body| body.kind.is_dynamic());
        let root_motion = self.field_motions.get(track.root).ok().filter(|_| is_root_dynamic);
        let half_step_gain =
            root_motion.map_or(Vec3::ZERO, |motion| motion.acceleration * (0.5 * seconds));

        let center = self.centers_of_mass.get(track.body).map_or(Vec3::ZERO, |center| center.0);
        let mean_velocity =
            |ahead: f32| tracks.mean_velocity(track, center, ahead.into(), seconds.into());
        Some(OrbitTarget {
            body: track.body,
            position,
            rotation,
            angular_velocity: track.angular_velocity,
            previous_velocity: root_velocity - half_step_gain + mean_velocity(-seconds),
            next_velocity: root_velocity + half_step_gain + mean_velocity(0.0),
            seconds: track.seconds,
        })
    }
}

/// A run condition that is true while targets from an earlier tick remain. After the last orbit is removed, it lets
/// [`find_orbit_targets`] run once more and clear its resources.
pub(crate) fn has_targets(targets: Res<OrbitTargets>) -> bool {
    !targets.0.is_empty()
}

/// Resolves all orbits for this tick, finds each body's target, and warns of the orbits that can't be followed.
pub(crate) fn find_orbit_targets(
    finder: TargetFinder,
    mut tracks: ResMut<OrbitTracks>,
    mut targets: ResMut<OrbitTargets>,
    mut on_rails: ResMut<BodiesOnRails>,
    warnings: Warnings,
) {
    *tracks = finder.resolver.resolve_all();
    targets.0.clear();
    targets.0.extend(tracks.list.iter().filter_map(|track| finder.target(&tracks, track)));
    let is_dynamic =
        |body: &Entity| finder.bodies.get(*body).is_some_and(|it| it.kind.is_dynamic());
    let dynamic_root = |track: &Track| finder.resolver.poses.get(track.root).1.filter(is_dynamic);
    on_rails.0.clear();
    on_rails.0.extend(tracks.list.iter().map(|track| (track.body, dynamic_root(track))));
    for &(body, problem) in &tracks.problems {
        let (setting, cause, outcome) = match problem {
            OrbitProblem::MissingCenter => {
                ("around", "is no entity with a `Transform`", "The body keeps its velocity.")
            }
            OrbitProblem::Cycle => (
                "around",
                "leads round in a circle, or through more than 16 orbits",
                "The body keeps its velocity.",
            ),
            OrbitProblem::NoPeriod => (
                "period",
                "is not set, and `around` has no `GravityField` that pulls",
                "The body waits at its `phase`.",
            ),
        };
        warnings.once::<KeplerOrbit>(body, SettingError::new(setting, cause), outcome);
    }
}
