//! A walker that stands still skips its tick, and still answers every change exactly as if it hadn't.

use bevy::ecs::{schedule::ScheduleConfigs, system::ScheduleSystem};

use crate::support::{harness::*, scenes::*};

/// One walker on a floor of its own, with a wall within reach of its lean.
#[derive(Clone, Copy)]
struct Lane {
    walker: Entity,
    floor: Entity,
    wall: Entity,
    /// A kinematic box that starts a few metres away.
    pusher: Entity,
    /// The walker's feet, and the stage's axes.
    origin: Transform,
}

type Disturbance = (&'static str, fn(&mut World, Lane));

fn edit<C: Component<Mutability = bevy::ecs::component::Mutable>>(
    world: &mut World,
    entity: Entity,
) -> Mut<'_, C> {
    world.get_mut(entity).unwrap()
}

fn insert(world: &mut World, entity: Entity, bundle: impl Bundle) {
    world.entity_mut(entity).insert(bundle);
}

/// Moves a body by both its poses, since avian reads only one of them at some points of a tick.
fn shift(world: &mut World, body: Entity, by: Vec3) {
    edit::<Position>(world, body).0 += by;
    edit::<Transform>(world, body).translation += by;
}

const DISTURBANCES: &[Disturbance] = &[
    ("walk", |w, l| edit::<WalkIntent>(w, l.walker).movement = Vec2::Y),
    ("jump", |w, l| edit::<WalkIntent>(w, l.walker).jump = true),
    ("crouch", |w, l| edit::<WalkIntent>(w, l.walker).crouch = true),
    ("lean", |w, l| edit::<WalkIntent>(w, l.walker).lean = -1.0),
    ("look", |w, l| edit::<Look>(w, l.walker).turn(1.0, 0.3)),
    ("knock back", |w, l| edit::<WalkerState>(w, l.walker).knock_back(l.origin.back() * 4.0)),
    ("teleport", |w, l| edit::<WalkerState>(w, l.walker).teleport(l.origin * vec3(-1.0, 2.0, 0.0))),
    ("nudge", |w, l| shift(w, l.walker, l.origin.back() * 0.1)),
    ("turn", |w, l| edit::<Rotation>(w, l.walker).0 *= Quat::from_rotation_y(0.5)),
    ("velocity", |w, l| edit::<LinearVelocity>(w, l.walker).0 = l.origin.up() * 3.0),
    ("plan", |w, l| edit::<WalkPlan>(w, l.walker).velocity = l.origin.back() * 3.0),
    ("height", |w, l| edit::<Walker>(w, l.walker).height = 1.2),
    ("collider", |w, l| insert(w, l.walker, Collider::sphere(0.4))),
    ("lean settings", |w, l| edit::<LeanSettings>(w, l.walker).obstacle_reach = 0.4),
    ("gaze settings", |w, l| edit::<GazeSettings>(w, l.walker).eye_depth = 0.6),
    ("gait", |w, l| edit::<Gait>(w, l.walker).drive(Some(0.4))),
    ("gravity scale", |w, l| insert(w, l.walker, GravityScale(-1.0))),
    ("margin", |w, l| insert(w, l.walker, CollisionMargin(0.1))),
    ("layers", |w, l| insert(w, l.walker, CollisionLayers::NONE)),
    ("suspend", |w, l| insert(w, l.walker, Suspended)),
    ("disable", |w, l| insert(w, l.walker, RigidBodyDisabled)),
    ("floor gone", |w, l| _ = w.despawn(l.floor)),
    ("floor's layers", |w, l| insert(w, l.floor, CollisionLayers::NONE)),
    ("floor a sensor", |w, l| insert(w, l.floor, Sensor)),
    ("floor thinner", |w, l| insert(w, l.floor, Collider::cuboid(6.0, 0.8, 6.0))),
    ("floor moved", |w, l| shift(w, l.floor, l.origin.right() * 0.05)),
    ("floor creeps", |w, l| {
        insert(w, l.floor, (RigidBody::Kinematic, LinearVelocity(l.origin.up() * 0.05)))
    }),
    ("floor falls", |w, l| insert(w, l.floor, RigidBody::Dynamic)),
    ("wall gone", |w, l| _ = w.despawn(l.wall)),
    ("wall closer", |w, l| shift(w, l.wall, l.origin.left() * 0.55)),
    ("step appears", |w, l| {
        _ = w.spawn((RigidBody::Static, Collider::cuboid(1.0, 0.2, 1.0), l.origin))
    }),
    ("pushed", |w, l| edit::<LinearVelocity>(w, l.pusher).0 = l.origin.back() * 5.0),
    ("field approaches", |w, l| {
        let moon = (RigidBody::Kinematic, LinearVelocity(l.origin.right() * 20.0));
        w.spawn((moon, GravityField::planet(0.3, 30.0), l.origin * at(-9.0, 1.0, 0.3)));
    }),
    ("field appears", |w, l| {
        _ = w.spawn((GravityField::planet(0.3, 30.0), l.origin * at(-1.0, 1.0, 0.0)))
    }),
];

/// Orders a system at one of the points of a tick at which a game may write.
type Moment =
    (&'static str, fn(ScheduleConfigs<ScheduleSystem>) -> ScheduleConfigs<ScheduleSystem>);

const MOMENTS: [Moment; 6] = [
    ("before the tick", |it| it.before(PhysicsSystems::First)),
    ("before the plan", |it| it.after(GravitySystems::Sample).before(WalkerSystems::Plan)),
    ("in a custom move", |it| it.in_set(WalkerSystems::CustomMoves)),
    ("before the carry", |it| {
        it.after(GravitySystems::FollowCarriers).before(WalkerSystems::Carry)
    }),
    ("before the pose", |it| it.after(WalkerSystems::Carry).before(WalkerSystems::Pose)),
    ("after the tick", |it| it.after(PhysicsSystems::Last)),
];

type Snapshot = (WalkerState, WalkerMotion, Position, Rotation, Lean, Gaze, Gait);

fn snapshot(sim: &Sim, walker: Entity) -> Snapshot {
    let state = sim.get::<WalkerState>(walker).clone();
    (
        state,
        sim.motion(walker),
        *sim.get(walker),
        *sim.get(walker),
        *sim.get(walker),
        *sim.get(walker),
        *sim.get(walker),
    )
}

/// Whether anything marks the walker's state or pose as changed in one tick.
fn is_written_in_a_tick(sim: &mut Sim, walker: Entity) -> bool {
    let stamps = |sim: &Sim| {
        let walker = sim.world().entity(walker);
        let (state, plan, gaze) = (
            walker.get_change_ticks::<WalkerState>(),
            walker.get_change_ticks::<WalkPlan>(),
            walker.get_change_ticks::<Gaze>(),
        );
        [state, plan, gaze].map(|ticks| ticks.unwrap().changed)
    };
    let before = stamps(sim);
    sim.tick();
    stamps(sim) != before
}

#[derive(Resource)]
struct Due;

/// Lets the walkers stand until they could rest, disturbs each at `moment`, and returns their snapshots in every tick.
fn play(moment: Moment, floor_kind: RigidBody, may_rest: bool) -> Vec<Vec<Snapshot>> {
    let mut sim = Sim::at_fps(64.0).tilted(odd_tilt());
    let lanes = Vec::from_iter(lanes(40.0, DISTURBANCES).into_iter().map(|(x, _)| {
        let (floor, walker) =
            (sim.block([x - 3.0, -1.0, -3.0], [x + 3.0, 0.0, 3.0]), sim.walker(x, 0.0, 0.0));
        sim.insert(floor, floor_kind);
        let wall = sim.block([x + 0.8, 0.1, -1.0], [x + 1.0, 2.0, 1.0]);
        let pusher = sim.platform([0.5; 3], at(x, 1.0, -2.0), Vec3::ZERO);
        Lane { walker, floor, wall, pusher, origin: sim.stage * at(x, 0.0, 0.0) }
    }));
    let walkers = Vec::from_iter(lanes.iter().map(|lane| lane.walker));
    let disturb = move |world: &mut World| {
        if world.remove_resource::<Due>().is_some() {
            lanes.iter().zip(DISTURBANCES).for_each(|(lane, (_, disturb))| disturb(world, *lane));
        }
    };
    let keep_awake =
        |mut all: Query<&mut LeanSettings>| all.iter_mut().for_each(|mut it| it.set_changed());
    sim.add_systems(FixedPostUpdate, moment.1(disturb.into_configs()));
    sim.add_systems(FixedUpdate, keep_awake.run_if(move || !may_rest));
    sim.run(2.5);
    assert_eq!(is_written_in_a_tick(&mut sim, walkers[0]), !may_rest);
    sim.insert_resource(Due);
    sim.watch(0.6, |sim| walkers.iter().map(|walker| snapshot(sim, *walker)).collect())
}

#[test]
fn a_resting_walker_answers_every_change_at_any_point_of_a_tick_as_a_waking_one_does() {
    let mut differences = Vec::new();
    for (moment, floor) in pairs(MOMENTS, [RigidBody::Static, RigidBody::Kinematic]) {
        let [rested, awake] = [true, false].map(|may_rest| play(moment, floor, may_rest));
        for (lane, (name, _)) in DISTURBANCES.iter().enumerate() {
            if let Some(tick) = rested.iter().zip(&awake).position(|(a, b)| a[lane] != b[lane]) {
                differences.push(format!("{name}, {}, {floor:?} floor: tick {tick}", moment.0));
            }
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn a_walker_rests_although_the_game_writes_the_same_intent_and_look_in_every_frame() {
    for mut sim in odd_floors() {
        let pair = [0.0, 0.7].map(|x| sim.hiker(x, 0.0, 0.0));
        sim.run(0.5);
        sim.add_systems(Update, |mut all: Query<(&mut WalkIntent, &mut Look)>| {
            for (mut intent, mut look) in &mut all {
                intent.walk_toward(Vec3::ZERO);
                look.yaw = 0.4;
            }
        });
        sim.run(4.0);
        let stamps = |sim: &Sim| {
            pair.map(|it| sim.world().entity(it).get_change_ticks::<WalkerState>().unwrap().changed)
        };
        let before = stamps(&sim);
        sim.run(0.3);
        assert_eq!(stamps(&sim), before);
    }
}

#[test]
fn a_resting_walker_feels_a_change_of_gravity_and_of_the_tick_rate() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let walker = sim.walker(0.0, 0.0, 0.0);
    sim.run(2.0);
    assert!(!is_written_in_a_tick(&mut sim, walker));
    sim.set_tick_rate(32.0);
    sim.run(0.1);
    assert_eq!(sim.get::<WalkPlan>(walker).seconds, 1.0 / 32.0);
    sim.run(1.0);
    sim.world_mut().resource_mut::<Gravity>().0 *= -1.0;
    sim.run(1.0);
    assert!(sim.feet(walker) > 2.0, "{}", sim.feet(walker));
}
