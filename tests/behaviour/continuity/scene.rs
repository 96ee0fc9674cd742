//! Two busy scenes that play by themselves, in which everything has a name.

use std::collections::BTreeMap;

use bevy::math::DVec3;

use crate::support::{harness::*, scenes::*};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    /// Level ground under an odd gravity, with every move, water, lifts, navigators, a ball and props.
    Yard,
    /// A spinning planet on rails, with a moon, walkers, ships with their crews, and a satellite.
    Orbit,
}

/// Makes an intent from the number of the tick. So it is the same after a load, and in a replay.
#[derive(Component)]
struct Script(fn(u32) -> WalkIntent);

/// A body that is moved by its `Transform`, at this velocity.
#[derive(Component)]
struct MovedByHand(Vec3);

fn act(
    mut actors: Query<(&Script, &mut WalkIntent)>,
    mut movers: Query<(&MovedByHand, &mut Transform)>,
    (physics, time): (Res<Time<Physics>>, Res<Time>),
) {
    let tick = (physics.elapsed_secs() / TICK).round() as u32;
    actors.iter_mut().for_each(|(script, mut intent)| *intent = script.0(tick));
    movers.iter_mut().for_each(|(by, mut pose)| pose.translation += by.0 * time.delta_secs());
}

fn ahead(_: u32) -> WalkIntent {
    WalkIntent { movement: Vec2::Y, ..default() }
}

fn hop(tick: u32) -> WalkIntent {
    WalkIntent { jump: tick % 80 == 20, ..default() }
}

fn fly(tick: u32) -> WalkIntent {
    WalkIntent {
        rise: f32::from(tick < 70),
        brake: tick >= 70,
        lean: f32::from(tick < 110),
        ..default()
    }
}

fn named(sim: &mut Sim, entity: Entity, name: &'static str) -> Entity {
    sim.insert(entity, Name::new(name))
}

/// Adds a walker with a script, and a camera of each kind.
fn actor(
    sim: &mut Sim,
    name: &'static str,
    place: Vec3,
    script: fn(u32) -> WalkIntent,
    moves: impl Bundle,
) -> Entity {
    let pose = Transform::from_translation(place).with_rotation(sim.stage.rotation);
    let walker = sim.spawn((Walker::default(), Name::new(name), Script(script), pose, moves));
    sim.spawn((BodyCam::default(), CameraOf(walker), Name::new(format!("{name}: body cam"))));
    sim.spawn((ChaseCam::default(), CameraOf(walker), Name::new(format!("{name}: chase cam"))));
    walker
}

fn staged_actor(
    sim: &mut Sim,
    name: &'static str,
    [x, y, z]: [f32; 3],
    script: fn(u32) -> WalkIntent,
    moves: impl Bundle,
) -> Entity {
    actor(sim, name, sim.stage * vec3(x, y + STANDING, z), script, moves)
}

const YARD: [fn(&mut Sim); 11] = [
    |sim| {
        let pool = sim.pool([-23.0, 0.0, -6.0], [-17.0, 4.0, 6.0]);
        named(sim, pool, "pool");
        staged_actor(sim, "swimmer", [-20.0, 2.4, 0.0], |_| default(), Swim::default());
        let raft = sim.prop(Collider::cuboid(1.0, 0.4, 1.0), 150.0, at(-20.0, 4.2, 4.0));
        named(sim, raft, "raft");
    },
    |sim| {
        let ladder = sim.block([-13.0, 0.0, -1.0], [-11.0, 5.02, -20.0]);
        sim.insert(ladder, Climbable);
        staged_actor(
            sim,
            "climber",
            [-12.0, 0.0, 0.0],
            ahead,
            (Climb::default(), Mantle::default()),
        );
    },
    |sim| _ = staged_actor(sim, "flier", [-6.0, 8.0, 0.0], fly, Jetpack::default()),
    |sim| {
        let deck = sim.platform([4.0, 0.4, 4.0], at(0.0, 1.0, 0.0), Vec3::NEG_Z * 3.0);
        named(sim, deck, "deck");
        staged_actor(sim, "hopper", [0.0, 1.2, 0.0], hop, ());
    },
    |sim| {
        let lift = sim.platform([3.0, 0.4, 3.0], at(6.0, 1.0, 0.0), Vec3::ZERO);
        let velocity = sim.staged(vec3(0.0, 0.5, -2.0));
        sim.insert(lift, (Name::new("lift"), MovedByHand(velocity)));
        staged_actor(sim, "rider", [6.0, 1.2, 0.0], hop, ());
    },
    |sim| {
        let line = FollowCurve::through(
            [vec3(12.0, 6.0, 0.0), vec3(12.0, 3.0, -90.0)].map(|it| sim.stage * it),
        );
        staged_actor(sim, "zip liner", [12.0, 5.1, 0.0], |_| default(), line);
    },
    |sim| {
        sim.block([16.0, 0.0, -1.0], [20.0, 30.0, -3.0]);
        staged_actor(sim, "wall walker", [18.0, 0.0, 0.0], ahead, WallWalk::default());
    },
    |sim| {
        sim.spawn((NavArea::cuboid(vec3(10.0, 4.0, 24.0)), sim.stage * at(30.0, 0.0, 0.0)));
        sim.block([25.0, 0.0, 2.0], [31.0, 2.0, 3.0]);
        let (start, goal) =
            (sim.stage * at(27.0, STANDING, 8.0), sim.stage * vec3(27.0, 0.0, -10.0));
        sim.spawn((Navigator::to(goal), start, Name::new("navigator")));
    },
    |sim| {
        let launch = Launch::raw(sim.staged(vec3(0.0, 9.0, 8.0)), sim.staged(Vec3::Y * 40.0));
        sim.spawn((Ball::football(), launch, sim.stage * at(-30.0, 1.0, 0.0), Name::new("ball")));
    },
    |sim| {
        let cargo = sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 20.0, at(-36.0, 0.5, 0.0));
        named(sim, cargo, "crate");
    },
    |sim| {
        let lurch = RootCurve::forward(1.0, [0.0, 0.5, 0.6]).looped();
        staged_actor(
            sim,
            "zombie",
            [-42.0, 0.0, 0.0],
            |_| default(),
            RootMotion::new(WalkMode::new("lurch", 5), lurch),
        );
    },
];

pub const RADIUS: f32 = 40.0;

fn above(sim: &mut Sim, up: Vec3, height: f32) -> Transform {
    let (planet, up) = (sim.named("planet"), sim.staged(up.normalize()));
    Transform::from_translation(sim.position(planet) + up * (RADIUS + height))
        .with_rotation(Quat::from_rotation_arc(Vec3::Y, up))
}

/// A ship with a crate and a walker in it.
fn crewed_ship(
    sim: &mut Sim,
    names: [&'static str; 3],
    pose: Transform,
    velocity: Vec3,
) -> [Entity; 2] {
    let (stage, velocity) = (std::mem::take(&mut sim.stage), LinearVelocity(velocity));
    let ship = sim.ship(RigidBody::Dynamic, 5000.0, pose);
    sim.edit::<GravityField>(ship).priority = 1;
    let cargo = sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 40.0, pose * at(2.0, 0.5, 0.0));
    sim.stage = stage;
    sim.insert(ship, (Name::new(names[0]), velocity));
    sim.insert(cargo, (Name::new(names[1]), velocity));
    [ship, actor(sim, names[2], pose * vec3(-2.0, STANDING, 0.0), hop, ())]
}

const ORBIT: [fn(&mut Sim); 6] = [
    |sim| {
        let place = above(sim, Vec3::Y, STANDING).translation;
        actor(sim, "hiker", place, |tick| WalkIntent { movement: Vec2::Y * 0.3, ..hop(tick) }, ());
    },
    |sim| {
        let place = above(sim, Vec3::X, 6.0).translation;
        actor(sim, "flier", place, fly, Jetpack::default());
    },
    |sim| {
        let (planet, up) = (sim.named("planet"), sim.staged(Vec3::NEG_X));
        let cargo = sim.crate_on(planet, RADIUS, up);
        sim.insert(cargo, (Name::new("crate"), ColliderDensity(200.0)));
        let place = above(sim, Vec3::NEG_X, 1.0 + STANDING).translation;
        actor(sim, "crate sitter", place, |_| default(), ());
    },
    |sim| {
        let pose = above(sim, Vec3::NEG_Y, 0.2);
        let velocity = sim.ask(move |it: GravitySampler| it.carrier_velocity(pose.translation));
        crewed_ship(sim, ["parked ship", "parked cargo", "guard"], pose, velocity);
    },
    |sim| {
        let (planet, pose) = (sim.named("planet"), above(sim, Vec3::Z, 60.0));
        let heading = sim.staged(Vec3::Y);
        let velocity =
            sim.ask(move |it: GravitySampler| it.circular_orbit(planet, pose.translation, heading));
        let [ship, pilot] = crewed_ship(sim, ["ship", "cargo", "pilot"], pose, velocity.unwrap());
        sim.insert(ship, ConstantLocalLinearAcceleration(Vec3::NEG_Z * 0.5));
        sim.insert(pilot, (Suspended, ChildOf(ship), at(-2.0, 1.0, 0.0)));
    },
    |sim| {
        let planet = sim.named("planet");
        let satellite = sim.satellite(planet, Vec3::Y * 70.0);
        named(sim, satellite, "satellite");
    },
];

impl Setting {
    pub const ALL: [Self; 2] = [Self::Yard, Self::Orbit];

    /// Builds the scene, with its parts in an order that `seed` chooses.
    pub fn build(self, fps: f64, seed: u64) -> Sim {
        let mut sim = Sim::at_fps(fps).tilted(odd_tilt());
        sim.add_systems(FixedUpdate, act);
        let mut parts = match self {
            Self::Yard => {
                sim.floor();
                YARD.to_vec()
            }
            Self::Orbit => {
                sim.insert_resource(Gravity::ZERO).insert_resource(Air::VACUUM);
                let sun = sim.globe(RigidBody::Static, 50.0, 20.0, Vec3::ZERO);
                let spin = sim.staged(vec3(0.03, 0.0, 0.01));
                let planet =
                    sim.orbiting(KeplerOrbit { spin, ..KeplerOrbit::new(sun, 900.0) }, RADIUS, G);
                named(&mut sim, planet, "planet");
                sim.orbiting(KeplerOrbit::new(planet, 300.0), 8.0, 0.1);
                ORBIT.to_vec()
            }
        };
        fastrand::Rng::with_seed(seed).shuffle(&mut parts);
        parts.into_iter().for_each(|part| part(&mut sim));
        sim
    }
}

/// Where one named thing is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seen {
    /// In absolute coordinates.
    pub position: DVec3,
    pub rotation: Quat,
    pub mode: Option<WalkMode>,
}

impl Sim {
    pub fn named(&mut self, name: &str) -> Entity {
        let mut all = self.world_mut().query::<(Entity, &Name)>();
        all.iter(self.world()).find(|(_, it)| it.as_str() == name).unwrap().0
    }

    fn see(&mut self, pose: fn(EntityRef) -> Option<(Vec3, Quat)>) -> BTreeMap<String, Seen> {
        let mut all = self.world_mut().query::<(EntityRef, &Name)>();
        let origin = self.world().resource::<WorldOrigin>();
        let seen = all.iter(self.world()).filter_map(|(entity, name)| {
            let ((position, rotation), mode) =
                (pose(entity)?, entity.get::<WalkerMotion>().and_then(|it| it.mode));

            Some((
                name.to_string(),
                Seen { position: origin.to_absolute(position), rotation, mode },
            ))
        });
        seen.collect()
    }

    /// Each named body as the latest tick left it.
    pub fn see_bodies(&mut self) -> BTreeMap<String, Seen> {
        self.see(|body| Some((body.get::<Position>()?.0, body.get::<Rotation>()?.0)))
    }

    /// Each named thing as it is drawn, cameras too.
    pub fn see_drawn(&mut self) -> BTreeMap<String, Seen> {
        self.see(|thing| thing.get::<GlobalTransform>().map(|it| (it.translation(), it.rotation())))
    }

    pub fn physics_tick(&mut self) -> u32 {
        (self.physics_time().elapsed_secs() / TICK).round() as u32
    }
}

/// Asserts that both show the same things, within so many `metres`, and as many degrees as that makes over a metre.
#[track_caller]
pub fn assert_alike(
    own: &BTreeMap<String, Seen>,
    other: &BTreeMap<String, Seen>,
    metres: f32,
    context: impl std::fmt::Debug,
) {
    assert!(own.len() > 8 && own.keys().eq(other.keys()));
    let faults = own.iter().zip(other.values()).filter_map(|((name, own), other)| {
        let (gap, angle) = (
            own.position.distance(other.position) as f32,
            degrees_apart(own.rotation, other.rotation),
        );
        let is_alike = gap <= metres && angle <= 0.1 + 50.0 * metres && own.mode == other.mode;
        (!is_alike)
            .then(|| format!("{name}: {gap} m, {angle}°, {:?} for {:?}", other.mode, own.mode))
    });
    assert_eq!(Vec::from_iter(faults), [""; 0], "{context:?}");
}
