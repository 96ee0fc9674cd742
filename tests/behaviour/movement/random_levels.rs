//! Random intent in random levels: every collider shape, loose props, balls, movers and other walkers.

use avian3d::collision::collider::contact_query;
use fastrand::Rng;

use super::fast_path::forbid_fast_path;
use crate::support::{harness::*, pose_trace::PoseTrace, scenes::*};

/// Half the room's width.
const HALF: f32 = 5.0;
const HEIGHT: f32 = 4.5;
/// The most that a walker reaches by itself, in m/s: a jump while it walks up the steepest slope.
const OWN_SPEED: f32 = 9.0;

/// Seeds in which a mover presses a walker into a corner, or gets inside it.
const RARE_CASES: [u64; 4] = [89, 351, 914, 1458];

fn convex_collider(random: &mut Rng, size: Vec3) -> Collider {
    match random.u8(0..8) {
        0 => Collider::sphere(0.5 * size.x),
        1 => Collider::capsule(0.3 * size.x, size.y),
        2 => Collider::cylinder(0.5 * size.x, size.y),
        3 => Collider::cone(0.5 * size.x, size.y),
        4 => Collider::round_cuboid(size.x, size.y, size.z, 0.2 * size.min_element()),
        5 => {
            let corners = (0..12).map(|_| random_vector(random) * 0.6 * size).collect();
            Collider::convex_hull(corners).unwrap()
        }
        _ => Cuboid::from_size(size).into(),
    }
}

fn any_collider(random: &mut Rng) -> Collider {
    let size = random_vector(random).abs() * 2.0 + 0.03;
    let mut point = || random_vector(random) * size;
    let [a, b, c] = [point(), point(), point()];
    match random.u8(0..14) {
        0 => Collider::trimesh_from_mesh(&Cuboid::from_size(size).into()).unwrap(),
        1 => Collider::triangle(a, b, c),
        2 => Collider::segment(a, b),
        3 => Collider::polyline(vec![a, b, c], None),
        4 => {
            let heights = (0..5).map(|_| (0..5).map(|_| 0.4 * random.f32()).collect()).collect();
            Collider::heightfield(heights, size + 0.5)
        }
        5 => {
            let cells: Vec<_> = (0..20).map(|_| (random_vector(random) * 2.0).as_ivec3()).collect();
            Collider::voxels(0.1 + 0.2 * size, &cells)
        }
        6 => Collider::compound(
            [a, b, c].map(|at| (0.4 * at, odd_tilt(), convex_collider(random, 0.5 * size))).into(),
        ),
        _ => convex_collider(random, size),
    }
}

struct Level {
    sim: Sim,
    random: Rng,
    solids: Vec<Entity>,
    /// Everything that can move, the walkers included.
    bodies: Vec<Entity>,
    walkers: Vec<Entity>,
    /// Each with its velocity at the top of its swing.
    movers: Vec<(Entity, Vec3)>,
    has_moves: bool,
}

impl Level {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let hertz = [64.0, 20.0, 120.0][seed as usize % 3];
        let tilt = Quat::from_scaled_axis(random_vector(&mut random) * 3.0);
        let mut sim = Sim::at_fps(hertz).tilted(tilt);
        sim.set_tick_rate(hertz);
        let outside = HALF + 0.05;
        let mut solids = vec![
            sim.block([-outside, -1.0, -outside], [outside, 0.0, outside]),
            sim.block([-outside, HEIGHT, -outside], [outside, HEIGHT + 0.05, outside]),
        ];
        for side in [-1.0, 1.0] {
            solids.push(sim.block([side * HALF, 0.0, -HALF], [side * outside, HEIGHT, HALF]));
            solids.push(sim.block([-HALF, 0.0, side * HALF], [HALF, HEIGHT, side * outside]));
        }
        let starts = pairs([-3.0, 0.0, 3.0], [-2.5, 2.5]);
        let walkers: Vec<_> = starts.iter().map(|&(x, z)| sim.walker(x, 0.0, z)).collect();

        // A place and a shape that are clear of where the walkers start.
        let stage = sim.stage;
        let place = |random: &mut Rng, make: &dyn Fn(&mut Rng) -> Collider| loop {
            let (collider, spot) = (make(random), random_vector(random));
            let turn = random_vector(random) * if random.bool() { Vec3::Y } else { Vec3::ONE };
            let pose = at(4.5 * spot.x, 2.5 * spot.y.abs().powi(3), 4.5 * spot.z)
                .with_rotation(Quat::from_scaled_axis(3.0 * turn));
            let bounds = collider.aabb(pose.translation, pose.rotation);
            let is_clear = |&(x, z): &(f32, f32)| {
                !bounds.intersects(&ColliderAabb::new(vec3(x, 0.9, z), vec3(0.35, 0.95, 0.35)))
            };
            if starts.iter().all(is_clear) {
                break (collider, pose, bounds.min.y);
            }
        };
        for _ in 0..14 {
            let (collider, pose, _) = place(&mut random, &any_collider);
            solids.push(sim.solid(collider, pose));
        }
        let mut bodies = walkers.clone();
        for index in 0..12 {
            let scale = [0.1, 0.3, 0.9][index % 3];
            let make = |random: &mut Rng| {
                let size = (random_vector(random).abs() + 0.2) * scale;
                convex_collider(random, size)
            };
            let (collider, mut pose, bottom) = place(&mut random, &make);
            pose.translation.y -= bottom.min(0.0);
            let balls = [Ball::football(), Ball::tennis(), Ball::golf()];
            bodies.push(match balls.get(index) {
                Some(ball) => sim.spawn((ball.clone(), stage * at(0.0, 0.11, 0.0) * pose)),
                None => {
                    let mass = collider.mass(100.0 + 2500.0 * random.f32());
                    sim.prop(collider, mass, pose)
                }
            });
        }
        let movers = (0..3).map(|_| {
            let (collider, pose, _) = place(&mut random, &any_collider);
            let spin = random_vector(&mut random) * f32::from(random.bool());
            let mover =
                sim.spawn((RigidBody::Kinematic, collider, stage * pose, AngularVelocity(spin)));
            (mover, random_vector(&mut random) * 3.0)
        });
        let movers: Vec<_> = movers.collect();
        bodies.extend(movers.iter().map(|mover| mover.0));
        Self { sim, random, solids, bodies, walkers, movers, has_moves: false }
    }

    /// The same with water, with much of it climbable, and with some of every move on each walker.
    fn with_moves(seed: u64) -> Self {
        let mut level = Self::new(seed);
        let Self { sim, random, solids, bodies, walkers, .. } = &mut level;
        sim.pool([-HALF, 0.0, -HALF], [-1.0, 1.0 + 2.5 * random.f32(), HALF]);
        for (x, z) in pairs([-1.5, 1.5], [-0.9, 0.9]) {
            let size = random_vector(random).abs() * vec3(0.8, 1.0, 0.8) + vec3(0.3, 1.0, 0.3);
            let mass = 2.0 * ops::powf(200.0, random.f32());
            bodies.push(sim.prop(Cuboid::from_size(size).into(), mass, at(x, 0.5 * size.y, z)));
        }
        for &thing in solids[2..].iter().chain(&bodies[walkers.len()..]) {
            if random.bool() {
                sim.insert(thing, Climbable);
            }
        }
        for &walker in walkers.iter() {
            sim.insert(walker, all_moves());
            if random.u8(..3) > 0 {
                sim.remove::<WallWalk>(walker);
            }
            if random.u8(..3) > 0 {
                sim.remove::<Jetpack>(walker);
            }
        }
        Self { has_moves: true, ..level }
    }

    /// Gives a walker input for its moves, and now and then a curve to ride or root motion.
    fn use_moves(sim: &mut Sim, random: &mut Rng, walker: Entity) {
        let mut intent = sim.intent(walker);
        (intent.rise, intent.brake) = (f32::from(random.i8(-1..=1)), random.u8(..8) == 0);
        let stage = sim.stage;
        match random.u8(..12) {
            0 => {
                let points = [(); 3].map(|()| {
                    stage * (random_vector(random) * vec3(4.0, 1.0, 4.0) + Vec3::Y * 2.0)
                });
                sim.insert(
                    walker,
                    (FollowCurve::through(points), CurveSettings { speed: 6.0, ..default() }),
                );
            }
            1 => {
                let curve = RootCurve::forward(0.6, [0.0, 0.3, 1.5]).looped();
                sim.insert(walker, RootMotion::new(WalkMode::new("lurch", 10), curve));
            }
            2..6 => sim.remove::<RootMotion>(walker),
            _ => {}
        }
    }

    /// Plays for `seconds`, and calls `after_tick` with the number of each tick.
    fn play(&mut self, seconds: f32, mut after_tick: impl FnMut(&Self, usize)) {
        let length = self.sim.tick_length();
        for tick in 0..(seconds / length) as usize {
            for &(mover, velocity) in &self.movers {
                let swing = (tick as f32 * length * 1.5).cos();
                self.sim.edit::<LinearVelocity>(mover).0 = velocity * swing;
            }
            for &walker in &self.walkers {
                let random = &mut self.random;
                if tick == 0 || random.f32() < 1.5 * length {
                    *self.sim.intent(walker) = WalkIntent {
                        movement: random_vector(random).xy().normalize()
                            * f32::from(random.u8(..6) > 0),
                        crouch: random.u8(..6) == 0,
                        jump: random.u8(..3) == 0,
                        ..default()
                    };
                    if self.has_moves {
                        Self::use_moves(&mut self.sim, random, walker);
                    }
                }
            }
            self.sim.tick();
            after_tick(self, tick);
        }
    }

    fn shape(&self, body: Entity) -> (&Collider, Vec3, Quat) {
        (self.sim.get(body), self.sim.position(body), self.sim.get::<Rotation>(body).0)
    }

    /// Points along a walker's axis, from the middle of its lower sphere up.
    fn axis(&self, walker: Entity) -> [Vec3; 7] {
        let (collider, position, rotation) = self.shape(walker);
        let core = collider.shape().as_capsule().unwrap().segment;
        std::array::from_fn(|index| position + rotation * core.a.lerp(core.b, index as f32 / 6.0))
    }

    /// The fastest that any point of anything near the walker goes.
    fn fastest_near(&self, walker: Entity) -> f32 {
        let around = ColliderAabb::new(self.sim.position(walker), Vec3::splat(1.5));
        let speeds = self.bodies.iter().filter(|body| **body != walker).map(|&body| {
            let (collider, position, rotation) = self.shape(body);
            let bounds = collider.aabb(position, rotation);
            let reach = (bounds.max - position).max(position - bounds.min).length();
            let speed = self.sim.get::<LinearVelocity>(body).length()
                + self.sim.get::<AngularVelocity>(body).length() * reach;
            let is_litter = self.sim.get::<ComputedMass>(body).value() < 1.0
                && self.sim.get::<RigidBody>(body).is_dynamic();
            if bounds.intersects(&around) && !is_litter { speed } else { 0.0 }
        });
        largest(speeds)
    }

    /// Whether nothing is within 10 cm of the walker's sides, head or ankles.
    fn is_in_the_open(&self, walker: Entity) -> bool {
        let (_, position, rotation) = self.shape(walker);
        let (probe, center) = (Collider::capsule(0.4, 1.1), position + rotation * Vec3::Y * 0.1);
        self.solids.iter().chain(&self.bodies).filter(|it| **it != walker).all(|&other| {
            let (collider, at, turned) = self.shape(other);
            match contact_query::intersection_test(&probe, center, rotation, collider, at, turned) {
                Ok(touches) => !touches,
                Err(_) => !collider.aabb(at, turned).intersects(&probe.aabb(center, rotation)),
            }
        })
    }
}

/// What a walker did in the tick before.
#[derive(Clone, Copy)]
struct Before {
    foot: Vec3,
    speed: f32,
    fastest_near: f32,
    seconds_stuck: f32,
}

fn fault(level: &Level, walker: Entity, before: &mut Option<Before>) -> Option<String> {
    let (sim, axis, seconds) = (&level.sim, level.axis(walker), level.sim.tick_length());
    let speed = sim.motion(walker).world_velocity.length();
    let fastest_near = level.fastest_near(walker);
    let mut now = Before { foot: axis[0], speed, fastest_near, seconds_stuck: 0.0 };
    let old = before.unwrap_or(now);
    let (direction, moved) = (now.foot - old.foot).normalize_and_length();
    let wants_to_go =
        sim.get::<WalkIntent>(walker).movement != Vec2::ZERO && !sim.is_in(walker, Jetpack::MODE);
    if wants_to_go && moved < 0.01 * seconds && level.is_in_the_open(walker) {
        now.seconds_stuck = old.seconds_stuck + seconds;
    }
    *before = Some(now);

    let place = sim.place(walker);
    if !(place.xz().abs().max_element() < HALF && (0.0..HEIGHT).contains(&place.y)) {
        return Some("it left the room".into());
    }
    for &solid in &level.solids {
        let (collider, at, turned) = level.shape(solid);
        if collider.aabb(at, turned).intersects(&ColliderAabb::new(axis[3], Vec3::splat(1.5))) {
            let gap = smallest(
                axis.map(|point| collider.distance_to_point(at, turned, point, false).abs()),
            );
            // A longer way can lead round a corner.
            let crossed = collider.cast_ray(at, turned, old.foot, direction, moved, true);
            if gap < 0.27 || (moved < 0.55 && crossed.is_some()) {
                return Some(format!("{gap} m from its axis is {collider:.100?}"));
            }
        }
    }
    let thrust = sim.world().get::<JetpackState>(walker).map_or(0.0, |it| it.thrust.length());
    let kick = if sim.is_in(walker, WallJump::MODE) { ops::hypot(5.5, 4.9) } else { 0.0 };
    let limit = (old.speed + kick + (2.0 * G + thrust) * seconds)
        .max(OWN_SPEED + fastest_near.max(old.fastest_near));
    if speed > limit + 0.1 || moved > limit * seconds + 0.4 {
        return Some(format!("it did {speed} m/s and {moved} m, where {limit} m/s had a cause"));
    }
    (now.seconds_stuck > 0.2).then(|| "it is stuck in the open".into())
}

/// `PLANETWALK_SEEDS=100..3000` tries others.
#[test]
fn no_walker_gets_into_the_level_or_stuck_or_faster_than_its_cause() {
    assert_no_faults(Level::new);
}

#[test]
fn no_move_gets_a_walker_into_the_level_or_stuck_or_faster_than_its_cause() {
    assert_no_faults(Level::with_moves);
}

fn assert_no_faults(make_level: fn(u64) -> Level) {
    let asked = std::env::var("PLANETWALK_SEEDS").unwrap_or(sweep("0..6", "0..200").into());
    let (first, end) = asked.split_once("..").unwrap();
    let mut faults = Vec::new();
    for seed in (first.parse().unwrap()..end.parse().unwrap()).chain(RARE_CASES) {
        let (mut before, mut first) = ([None; 6], None);
        make_level(seed).play(4.0, |level, tick| {
            for (index, (walker, before)) in level.walkers.iter().zip(&mut before).enumerate() {
                if let Some(fault) = fault(level, *walker, before) {
                    first.get_or_insert(format!(
                        "seed {seed}, tick {tick}, walker {index}, {:?}: {fault:.150}",
                        level.sim.motion(*walker).mode
                    ));
                }
            }
        });
        faults.extend(first);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn trace_of_play(seed: u64, seconds: f32, set_up: impl FnOnce(&mut Level)) -> PoseTrace {
    let (mut level, mut trace) = (Level::new(seed), PoseTrace::default());
    set_up(&mut level);
    level.play(seconds, |level, _| trace.push_tick(&level.sim, &level.bodies));
    trace
}

#[track_caller]
fn assert_same_play(trace: &PoseTrace, expected: &PoseTrace, seed: u64) {
    let Some(difference) = trace.first_difference(expected) else {
        return;
    };
    let level = Level::new(seed);
    let bodies = difference.bodies.iter().map(|&index| {
        let kind = match level.bodies[index] {
            body if level.walkers.contains(&body) => "a walker",
            body if level.movers.iter().any(|mover| mover.0 == body) => "a kinematic body",
            body if level.sim.world().get::<Ball>(body).is_some() => "a ball",
            _ => "a prop",
        };
        format!("body {index} ({kind})")
    });
    let bodies = Vec::from_iter(bodies).join(", ");
    panic!("seed {seed} first differs in tick {}, at {bodies}", difference.tick);
}

#[test]
fn forgetting_the_collision_cache_in_every_tick_changes_no_bit() {
    for seed in [0, 1] {
        let forgetful = trace_of_play(seed, 6.0, |level| {
            let forget = |mut all: Query<&mut planetwalk_collision::CollisionCache>| {
                all.iter_mut().for_each(|mut around| *around = default());
            };
            level.sim.add_systems(FixedUpdate, forget);
        });
        assert_same_play(&forgetful, &trace_of_play(seed, 6.0, |_| {}), seed);
    }
}

#[test]
fn the_fast_path_for_open_ground_changes_no_bit_among_props_and_movers() {
    for seed in 0..sweep(3, 60) {
        let long = trace_of_play(seed, 4.0, |level| {
            level.walkers.iter().for_each(|&walker| forbid_fast_path(&mut level.sim, walker));
        });
        assert_same_play(&trace_of_play(seed, 4.0, |_| {}), &long, seed);
    }
}

/// A refactoring leaves the recording alone. After a change of behaviour, record it anew with
/// `PLANETWALK_RECORD=1 scripts/test recorded_hash`.
#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "it rounds differently")]
fn a_long_mixed_scene_has_its_recorded_hash() {
    const SEED: u64 = 3;
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/recordings/mixed_scene.txt");
    let trace = trace_of_play(SEED, 40.0, |_| {});
    if std::env::var_os("PLANETWALK_RECORD").is_some() {
        std::fs::write(path, trace.to_string()).unwrap();
    }
    assert_same_play(&trace, &PoseTrace::parse(&std::fs::read_to_string(path).unwrap()), SEED);
}

#[test]
fn a_trace_names_the_first_tick_and_the_body_that_differ() {
    let mut nudged = Level::new(3);
    let (mover, mut ticks) = (nudged.movers[1].0, 0);
    nudged.sim.add_systems(FixedLast, move |mut positions: Query<&mut Position>| {
        if ticks == 7 {
            positions.get_mut(mover).unwrap().x += 1e-5;
        }
        ticks += 1;
    });
    let mut trace = PoseTrace::default();
    nudged.play(0.5, |level, _| trace.push_tick(&level.sim, &level.bodies));

    let difference = trace.first_difference(&trace_of_play(3, 0.5, |_| {})).unwrap();
    assert_eq!(difference.tick, 7);
    assert_eq!(Vec::from_iter(difference.bodies.iter().map(|&it| nudged.bodies[it])), [mover]);
}
