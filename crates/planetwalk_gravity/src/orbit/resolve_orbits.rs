//! Resolves each [`KeplerOrbit`] into a [`Track`], which gives the body's pose at any time.
//!
//! Orbits form chains, as when a moon orbits a planet that orbits a sun. The root of a chain is the first entity that
//! isn't on rails. A body's position is its root's position plus the offsets along all ellipses of the chain.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, system::SystemParam},
    math::{DQuat, DVec3},
    prelude::*,
};
use planetwalk_collision::WorldPoses;
use planetwalk_core::settings::repair;

use super::{
    kepler::{Ellipse, rotation_from_scaled_axis},
    settings::{KeplerOrbit, OrbitClock},
};
use crate::GravityField;

/// A chain has at most this many orbits. A longer chain is treated as a cycle.
const MAX_ORBIT_DEPTH: usize = 16;
/// A clock that is this many seconds from zero or more, or that is NaN, is read as zero.
const MAX_CLOCK_SECONDS: f64 = 1e15;

/// The reason why a body can't follow its orbit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OrbitProblem {
    /// `around` isn't an entity with a `Transform`. The body gets no track.
    MissingCenter,
    /// The chain of orbits is a cycle, or is longer than [`MAX_ORBIT_DEPTH`]. The body gets no track.
    Cycle,
    /// The orbit has no `period`, and no field to derive one from. The body gets a track on which it doesn't advance.
    NoPeriod,
}

/// One body's resolved orbit.
#[derive(Clone, Copy)]
pub(crate) struct Track {
    pub body: Entity,
    /// The entity at the root of this orbit's chain, which isn't on rails itself.
    pub root: Entity,
    /// The time on the body's [`OrbitClock`], in seconds.
    pub seconds: f64,
    /// The body's rotation at time zero.
    attitude: Quat,
    pub angular_velocity: Vec3,
    /// The index of the track of the body that this one orbits, if that body is on rails.
    parent: Option<usize>,
    /// The number of tracks between this one and the root.
    depth: usize,
    ellipse: Ellipse,
}

impl Track {
    /// The body's rotation in the world, `ahead` seconds from now.
    pub fn rotation(&self, ahead: f64) -> DQuat {
        rotation_from_scaled_axis(self.angular_velocity.as_dvec3() * (self.seconds + ahead))
            * self.attitude.as_dquat()
    }
}

/// What a [`Track`] was resolved from, apart from its clock. The track stays valid for as long as these are unchanged.
struct TrackInputs {
    /// The orbit's settings, after any repair.
    orbit: KeplerOrbit,
    /// The rigid body that `orbit.around` is, or is nested in.
    center_body: Option<Entity>,
    /// The result of [`OrbitResolver::mean_motion`], which depends on the field at the centre.
    mean_motion: Option<f64>,
}

/// The result of [`OrbitResolver::fields_below`] for each centre, so that its descendants are searched once in a pass
/// over the orbits, and not once for each of its moons.
type FieldsBelow = EntityHashMap<Vec<Entity>>;

/// A set of resolved orbits.
///
/// The resource holds all orbits of the present tick. It is derived from components at the start of each tick, so it
/// needs no rollback. Trajectory predictions and new orbits each resolve a separate set of tracks.
#[derive(Resource, Default)]
pub(crate) struct OrbitTracks {
    /// The tracks, with each one after its parent.
    pub list: Vec<Track>,
    /// The bodies that can't follow their orbits, and why.
    pub problems: Vec<(Entity, OrbitProblem)>,
    /// The inputs of each track, in the order of `list`.
    inputs: Vec<TrackInputs>,
    /// The index of each body's track in `list`.
    indices: EntityHashMap<usize>,
    fields_below: FieldsBelow,
}

impl OrbitTracks {
    /// The track of `body`, if the body is on rails.
    pub fn get(&self, body: Entity) -> Option<&Track> {
        self.indices.get(&body).map(|&index| &self.list[index])
    }

    /// Each track, with its mean angular speed in rad/s if it has a period.
    pub fn with_mean_motions(&self) -> impl Iterator<Item = (&Track, Option<f64>)> {
        self.list.iter().zip(self.inputs.iter().map(|inputs| inputs.mean_motion))
    }

    /// The offset from a track's root to its body, `ahead` seconds from now.
    pub fn offset_from_root(&self, track: &Track, ahead: f64) -> DVec3 {
        let parent_offset =
            track.parent.map(|parent| self.offset_from_root(&self.list[parent], ahead));
        track.ellipse.offset(track.seconds + ahead) + parent_offset.unwrap_or_default()
    }

    /// The mean velocity of the body's `local_point` relative to the root, over an interval of `duration` seconds that
    /// starts `ahead` seconds from now. A step at this velocity follows the chord, and so ends exactly on the orbit.
    pub fn mean_velocity(
        &self,
        track: &Track,
        local_point: Vec3,
        ahead: f64,
        duration: f64,
    ) -> Vec3 {
        let position = |ahead| {
            self.offset_from_root(track, ahead) + track.rotation(ahead) * local_point.as_dvec3()
        };
        ((position(ahead + duration) - position(ahead)) / duration).as_vec3()
    }
}

/// Reads the components that orbits are resolved from. Only kinematic bodies that aren't disabled are on rails.
#[derive(SystemParam)]
pub(crate) struct OrbitResolver<'w, 's> {
    orbits: Query<
        'w,
        's,
        (Entity, &'static KeplerOrbit, &'static OrbitClock, &'static RigidBody),
        Without<RigidBodyDisabled>,
    >,
    fields: Query<'w, 's, &'static GravityField>,
    children: Query<'w, 's, &'static Children>,
    with_transform: Query<'w, 's, (), With<Transform>>,
    pub poses: WorldPoses<'w, 's>,
}

impl OrbitResolver<'_, '_> {
    /// Resolves every orbit in the world.
    pub fn resolve_all(&self) -> OrbitTracks {
        self.resolve(self.orbits.iter().map(|(body, ..)| body))
    }

    /// Resolves the orbits of `bodies`, and of all that they orbit in turn.
    pub fn resolve(&self, bodies: impl Iterator<Item = Entity>) -> OrbitTracks {
        let mut tracks = OrbitTracks::default();
        for body in bodies {
            if let Err(problem) = self.resolve_track(body, 0, &mut tracks) {
                tracks.problems.push((body, problem));
            }
        }
        tracks
    }

    /// Brings the result of an earlier [`resolve_all`](Self::resolve_all) up to date.
    ///
    /// Usually only the clocks have changed, and the tracks are kept. But a game's system or collision observer may
    /// add, edit or remove an orbit in the middle of a tick, and then all orbits are resolved again. They are also
    /// resolved again for as long as any broken orbit has no track.
    pub fn refresh(&self, tracks: &mut OrbitTracks) {
        let orbit_count = self.orbits.iter().filter(|(.., body)| body.is_kinematic()).count();
        if orbit_count != tracks.list.len() || !self.refresh_clocks(tracks) {
            *tracks = self.resolve_all();
        }
    }

    /// Reads each track's clock again. Stops and returns `false` at the first track whose other inputs have changed.
    fn refresh_clocks(&self, tracks: &mut OrbitTracks) -> bool {
        tracks.fields_below.clear();
        for (track, inputs) in tracks.list.iter_mut().zip(&tracks.inputs) {
            let Ok((_, orbit, clock, RigidBody::Kinematic)) = self.orbits.get(track.body) else {
                return false;
            };
            let is_unchanged = *orbit == inputs.orbit
                && self.with_transform.contains(orbit.around)
                && self.poses.get(orbit.around).1 == inputs.center_body
                && self.mean_motion(orbit, &mut tracks.fields_below) == inputs.mean_motion;
            if !is_unchanged {
                return false;
            }
            track.seconds = read_clock(clock);
        }
        true
    }

    /// The position and the rotation that a track gives its body now, or `None` if the position isn't finite.
    pub fn pose(&self, tracks: &OrbitTracks, track: &Track) -> Option<(Vec3, Quat)> {
        let root = self.poses.get(track.root).0.translation;
        let position = (root.as_dvec3() + tracks.offset_from_root(track, 0.0)).as_vec3();
        position.is_finite().then(|| (position, track.rotation(0.0).as_quat().normalize()))
    }

    /// Adds the track of `body` to `tracks`, after the tracks of its parents. Returns the track's index, or `None` if
    /// the body isn't on rails. `recursion_depth` counts the orbits that were followed to get to `body`.
    fn resolve_track(
        &self,
        body: Entity,
        recursion_depth: usize,
        tracks: &mut OrbitTracks,
    ) -> Result<Option<usize>, OrbitProblem> {
        if let Some(&index) = tracks.indices.get(&body) {
            return Ok(Some(index));
        }
        let Ok((_, orbit, clock, RigidBody::Kinematic)) = self.orbits.get(body) else {
            return Ok(None);
        };
        if !self.with_transform.contains(orbit.around) {
            // The entity that `body` orbits is missing. That is an error only if `body` is the one that the caller
            // asked for. If the recursion came here from a moon of `body`, then `body` counts as not on rails, and
            // becomes the root of the moon's chain.
            return if recursion_depth == 0 { Err(OrbitProblem::MissingCenter) } else { Ok(None) };
        }
        let center_body = self.poses.get(orbit.around).1;
        let parent = match center_body {
            _ if recursion_depth >= MAX_ORBIT_DEPTH => return Err(OrbitProblem::Cycle),
            Some(parent) => self.resolve_track(parent, recursion_depth + 1, tracks)?,
            None => None,
        };
        let parent_track = parent.map(|parent| tracks.list[parent]);
        // `recursion_depth` doesn't count the orbits above a parent that was resolved earlier, so also check the
        // length of the whole chain against the limit.
        if parent_track.is_some_and(|parent| parent.depth + 1 >= MAX_ORBIT_DEPTH) {
            return Err(OrbitProblem::Cycle);
        }

        let mut orbit = orbit.clone();
        repair(&mut orbit);
        let mean_motion = self.mean_motion(&orbit, &mut tracks.fields_below);
        tracks.problems.extend(mean_motion.is_none().then_some((body, OrbitProblem::NoPeriod)));
        tracks.indices.insert(body, tracks.list.len());
        tracks.list.push(Track {
            body,
            root: parent_track.map_or(orbit.around, |parent| parent.root),
            seconds: read_clock(clock),
            attitude: Vec4::from(orbit.attitude).try_normalize().map_or(default(), Quat::from_vec4),
            angular_velocity: orbit.spin,
            parent,
            depth: parent_track.map_or(0, |parent| parent.depth + 1),
            ellipse: Ellipse::new(&orbit, mean_motion.unwrap_or(0.0)),
        });
        tracks.inputs.push(TrackInputs { orbit, center_body, mean_motion });
        Ok(Some(tracks.list.len() - 1))
    }

    /// The orbit's mean angular speed in rad/s, or `None` if the orbit has no period and no field that gives it one.
    ///
    /// Without a `period`, the speed is that of a circular orbit in the field on `around` or, failing that, in the
    /// strongest field below `around`. By Kepler's third law, an ellipse in an inverse-square field has the same period
    /// as a circle whose radius is the ellipse's semi-major axis.
    fn mean_motion(&self, orbit: &KeplerOrbit, fields_below: &mut FieldsBelow) -> Option<f64> {
        if let Some(period) = orbit.period {
            return Some(std::f64::consts::TAU / f64::from(period));
        }
        if orbit.radius == 0.0 {
            return Some(0.0);
        }
        let gravity_of = |entity| {
            let field = self.fields.get(entity).ok()?;
            let scale = self.poses.get(entity).0.scale.abs().max_element();
            Some(field.strength_at(orbit.radius / scale)).filter(|it| it.is_finite() && *it > 0.0)
        };
        let gravity = gravity_of(orbit.around).or_else(|| {
            let fields =
                fields_below.entry(orbit.around).or_insert_with(|| self.fields_below(orbit.around));
            fields.iter().copied().filter_map(gravity_of).reduce(f32::max)
        })?;
        Some((f64::from(gravity) / f64::from(orbit.radius)).sqrt())
    }

    /// The fields among the descendants of `center` that can give an orbit around it a period.
    ///
    /// The fields of moons that are parented to `center` count only if there is no other, as when two stars orbit an
    /// empty parent. Otherwise each moon would have to be compared with every other moon.
    fn fields_below(&self, center: Entity) -> Vec<Entity> {
        let is_on_moon = |field: &Entity| {
            let body = self.poses.get(*field).1;
            body.is_some_and(|body| {
                self.orbits.get(body).is_ok_and(|(_, it, ..)| it.around == center)
            })
        };
        let fields = self.children.iter_descendants(center).filter(|it| self.fields.contains(*it));
        let (on_moons, others): (Vec<_>, Vec<_>) = fields.partition(is_on_moon);
        if others.is_empty() { on_moons } else { others }
    }
}

/// The time on `clock` in seconds, or zero if that time is unusable.
fn read_clock(clock: &OrbitClock) -> f64 {
    if clock.seconds.abs() < MAX_CLOCK_SECONDS { clock.seconds } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use bevy::ecs::system::RunSystemOnce;

    use super::*;

    #[derive(Clone, Copy)]
    struct Scene {
        sun: Entity,
        planet: Entity,
        moon: Entity,
    }

    fn spawn_orbiting(world: &mut World, around: Entity, radius: f32) -> Entity {
        let orbit = KeplerOrbit { spin: Vec3::X, ..KeplerOrbit::new(around, radius) };
        let field = GravityField::inverse_square(5.0, 9.0);
        let pose = (Position::default(), Rotation::default());
        world.spawn((orbit, field, pose, OrbitClock { seconds: 3.0 })).id()
    }

    #[test]
    fn refreshed_tracks_give_the_poses_of_newly_resolved_ones() {
        let edits: [fn(&mut World, Scene); 10] = [
            |_, _| {},
            |world, it| world.get_mut::<OrbitClock>(it.planet).unwrap().seconds += 0.25,
            |world, it| world.get_mut::<OrbitClock>(it.moon).unwrap().seconds = f64::NAN,
            |world, it| world.get_mut::<KeplerOrbit>(it.moon).unwrap().spin = Vec3::Y,
            |world, it| world.get_mut::<GravityField>(it.sun).unwrap().strength = 1.0,
            |world, it| _ = world.entity_mut(it.planet).insert(RigidBodyDisabled),
            |world, it| _ = world.entity_mut(it.sun).insert(ChildOf(it.moon)),
            |world, it| _ = world.despawn(it.sun),
            |world, it| _ = spawn_orbiting(world, it.moon, 8.0),
            |world, it| {
                world.despawn(it.moon);
                spawn_orbiting(world, it.planet, 8.0);
            },
        ];
        for (case, edit) in edits.into_iter().enumerate() {
            let mut world = World::new();
            let sun = world.spawn(GravityField::inverse_square(50.0, 20.0)).id();
            let planet = spawn_orbiting(&mut world, sun, 500.0);
            let moon = spawn_orbiting(&mut world, planet, 30.0);
            let tracks = world.run_system_once(|it: OrbitResolver| it.resolve_all()).unwrap();
            assert_eq!(tracks.list.len(), 2);
            world.insert_resource(tracks);

            edit(&mut world, Scene { sun, planet, moon });
            let compare = move |resolver: OrbitResolver, mut tracks: ResMut<OrbitTracks>| {
                let poses = |tracks: &OrbitTracks| -> EntityHashMap<_> {
                    tracks.list.iter().map(|it| (it.body, resolver.pose(tracks, it))).collect()
                };
                resolver.refresh(&mut tracks);
                assert_eq!(poses(&tracks), poses(&resolver.resolve_all()), "case {case}");
            };
            world.run_system_once(compare).unwrap();
        }
    }
}
