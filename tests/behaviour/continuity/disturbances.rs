//! Plays a scene twice, once undisturbed and once with a shift, a save and load, or a rollback at a random moment.

use std::{any::TypeId, collections::BTreeSet};

use bevy::math::DVec3;
use planetwalk_core::saves::SavedValue;

use super::scene::*;
use crate::support::harness::*;

/// Each scene at several frame rates, with the second at which to disturb it.
fn cases(seed: u64) -> impl Iterator<Item = (Setting, f64, f32)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let cases =
        Setting::ALL.into_iter().flat_map(|scene| [30.0, 64.0, 100.0].map(|fps| (scene, fps)));
    cases.map(move |(scene, fps)| (scene, fps, 0.4 + 1.8 * random.f32()))
}

#[derive(Clone, Copy, Debug)]
enum Shift {
    ByTheLibrary,
    TransformsInUpdate,
    BothInFixedUpdate,
    /// A few centimetres in every frame, as when a game keeps the origin on its player.
    EveryFrame,
}

#[derive(Resource)]
struct DueShift(Vec3);

fn shift_by_hand(world: &mut World, shift: Vec3, moves_positions: bool) {
    let mut roots = world.query_filtered::<&mut Transform, Without<ChildOf>>();
    roots.iter_mut(world).for_each(|mut pose| pose.translation += shift);
    if moves_positions {
        world.query::<&mut Position>().iter_mut(world).for_each(|mut it| it.0 += shift);
    }
}

#[test]
fn a_shift_of_the_origin_changes_nothing() {
    for (scene, fps, when) in cases(1) {
        let mut plain = scene.build(fps, 0);
        plain.run(when);
        let expected = plain.watch(1.0, Sim::see_drawn);
        for how in [
            Shift::ByTheLibrary,
            Shift::TransformsInUpdate,
            Shift::BothInFixedUpdate,
            Shift::EveryFrame,
        ] {
            let mut sim = scene.build(fps, 0);
            let shift = move |world: &mut World| match (world.remove_resource(), how) {
                (None, _) => {}
                (Some(DueShift(by)), Shift::ByTheLibrary) => WorldOrigin::shift(world, by.into()),
                (Some(DueShift(by)), Shift::EveryFrame) => {
                    shift_by_hand(world, by / 4096.0, false);
                    world.insert_resource(DueShift(by));
                }
                (Some(DueShift(by)), _) => {
                    shift_by_hand(world, by, matches!(how, Shift::BothInFixedUpdate))
                }
            };
            match how {
                Shift::BothInFixedUpdate => sim.add_systems(FixedUpdate, shift),
                _ => sim.add_systems(Update, shift),
            };
            sim.run(when);
            sim.insert_resource(DueShift(vec3(-256.0, 64.0, 192.0)));
            for (frame, (own, other)) in
                expected.iter().zip(sim.watch(1.0, Sim::see_drawn)).enumerate()
            {
                assert_alike(own, &other, 0.01, (scene, fps, when, how, frame));
            }
            assert_ne!(sim.world().resource::<WorldOrigin>().offset(), DVec3::ZERO);
        }
    }
    assert_eq!(take_warnings(), [""; 0]);
}

/// Runs single ticks until the one with this number has ended.
fn run_to(sim: &mut Sim, tick: u32) {
    sim.set_fps(64.0);
    while sim.physics_tick() < tick {
        sim.update();
    }
}

#[test]
fn a_second_after_a_load_all_is_as_it_was() {
    for (scene, fps, when) in cases(2).chain(cases(3)) {
        let mut sim = scene.build(fps, 0);
        sim.run(when);
        WorldOrigin::shift(sim.world_mut(), DVec3::X * -128.0);
        let text = ron::to_string(&SimulationSave::capture(sim.world()).unwrap()).unwrap();
        let (save, end) =
            (ron::from_str::<SimulationSave>(&text).unwrap(), sim.physics_tick() + 64);
        run_to(&mut sim, end);
        let expected = sim.see_bodies();
        sim.set_fps(fps);
        sim.run(2.0);
        WorldOrigin::shift(sim.world_mut(), DVec3::Y * 64.0);
        let mut started = scene.build(fps, 2);
        started.run(0.3);
        for (name, mut sim) in
            [("running", sim), ("fresh", scene.build(fps, 1)), ("started", started)]
        {
            save.restore(sim.world_mut()).unwrap();
            sim.run(0.5);
            run_to(&mut sim, end);
            assert_alike(&expected, &sim.see_bodies(), 0.01, (scene, fps, when, name));
        }
    }
    assert_eq!(take_warnings(), [""; 0]);
}

#[derive(Resource)]
struct DueReplay(TickSnapshot, u32);

#[test]
fn a_replay_from_update_changes_nothing() {
    for (scene, fps, when) in cases(4).chain(cases(5)) {
        let mut plain = scene.build(fps, 0);
        plain.run(when);
        plain.run(0.3);
        let expected = plain.watch(1.0, |sim| (sim.see_bodies(), sim.see_drawn()));

        let mut sim = scene.build(fps, 0);
        sim.add_systems(Update, |world: &mut World| {
            if let Some(DueReplay(snapshot, start)) = world.remove_resource() {
                let now = (world.resource::<Time<Physics>>().elapsed_secs() / TICK).round() as u32;
                snapshot.replay(world, now - start);
            }
        });
        sim.run(when);
        let all = sim.ask(|all: Query<Entity, Or<(With<RigidBody>, With<WaterVolume>)>>| {
            Vec::from_iter(all)
        });
        let due = DueReplay(TickSnapshot::capture(sim.world(), all), sim.physics_tick());
        sim.run(0.3);
        sim.insert_resource(due);
        let replayed = sim.watch(1.0, |sim| (sim.see_bodies(), sim.see_drawn()));
        for (frame, (own, other)) in expected.iter().zip(&replayed).enumerate() {
            assert_alike(&own.1, &other.1, 0.01, (scene, fps, when, frame));
            let is_exact = |name: &&String| {
                scene == Setting::Yard && !["raft", "crate"].contains(&name.as_str())
            };
            for name in own.0.keys().filter(is_exact) {
                assert_eq!(own.0[name], other.0[name], "{name} {:?}", (fps, when, frame));
            }
        }
    }
}

#[derive(Default)]
struct Listed(Vec<TypeId>);

impl RollbackList for Listed {
    fn roll_back<T: RollbackState>(&mut self, _: RollbackRole) {
        self.0.push(TypeId::of::<T>());
    }
}

#[test]
fn whatever_a_tick_writes_is_rolled_back_or_is_known_not_to_matter() {
    // Caches, scratch space within one tick, and what only rendering reads.
    const HARMLESS: [&str; 5] =
        ["CollisionCache", "StepPlan", "TickReport", "PoseHistory", "RenderedPose"];
    let mut listed = Listed::default();
    list_rollback_state(&mut listed);
    let mut unlisted = BTreeSet::new();
    for scene in Setting::ALL {
        let mut sim = scene.build(64.0, 0);
        sim.run(1.0);
        let world = sim.world_mut();
        let before = world.increment_change_tick();
        TickSnapshot::capture(world, []).replay(world, 64);
        for body in world.iter_entities().filter(|it| it.contains::<Transform>()) {
            for info in world.inspect_entity(body.id()).unwrap() {
                let ticks = body.get_change_ticks_by_id(info.id()).unwrap();
                if info.name().starts_with("planetwalk")
                    && ticks.is_changed(before, world.read_change_tick())
                    && !listed.0.contains(&info.type_id().unwrap())
                {
                    unlisted.insert(info.name().shortname().to_string());
                }
            }
        }
    }
    unlisted.retain(|name| !HARMLESS.contains(&name.as_str()));
    assert_eq!(unlisted, BTreeSet::new());
}

#[test]
fn whatever_is_rolled_back_is_also_loaded_or_is_worked_out_in_the_next_tick() {
    const DERIVED: [&str; 3] = ["WalkPlan", "TrackedPose", "GazeFocus"];
    let mut listed = Listed::default();
    list_rollback_state(&mut listed);
    let mut unloaded = BTreeSet::new();
    for scene in Setting::ALL {
        let mut sim = scene.build(64.0, 0);
        sim.run(1.0);
        let world = sim.world_mut();
        let before = world.increment_change_tick();
        SimulationSave::capture(world).unwrap().restore(world).unwrap();
        for body in
            world.iter_entities().filter(|it| it.contains::<Name>() && it.contains::<RigidBody>())
        {
            for info in world.inspect_entity(body.id()).unwrap() {
                let ticks = body.get_change_ticks_by_id(info.id()).unwrap();
                if info.name().starts_with("planetwalk")
                    && listed.0.contains(&info.type_id().unwrap())
                    && !ticks.is_changed(before, world.read_change_tick())
                {
                    unloaded.insert(info.name().shortname().to_string());
                }
            }
        }
    }
    unloaded.retain(|name| !DERIVED.contains(&name.as_str()));
    assert_eq!(unloaded, BTreeSet::new());
}

/// Whether `value` has a vector within 1,500 m of `point`.
fn has_point_near(value: &SavedValue, point: Vec3) -> bool {
    match value {
        SavedValue::Vector(own) => own.distance(point) < 1500.0,
        SavedValue::List(items) => items.iter().any(|it| has_point_near(it, point)),
        SavedValue::Struct(fields) | SavedValue::Variant(_, fields) => {
            fields.values().any(|it| has_point_near(it, point))
        }
        _ => false,
    }
}

#[test]
fn no_component_is_left_with_a_position_from_before_a_shift() {
    const FAR: Vec3 = vec3(0.0, 4096.0, 0.0);
    for scene in Setting::ALL {
        let mut sim = scene.build(64.0, 0);
        WorldOrigin::shift(sim.world_mut(), FAR.into());
        sim.run(1.0);
        WorldOrigin::shift(sim.world_mut(), FAR.into());
        let (world, mut shifted) = (sim.world(), 0);
        for entity in world.iter_entities() {
            for info in world
                .inspect_entity(entity.id())
                .unwrap()
                .filter(|it| it.name().starts_with("planetwalk"))
            {
                let value = world.get_reflect(entity.id(), info.type_id().unwrap()).ok();
                if let Some(Ok(value)) = value.map(|it| SavedValue::of(it, &mut |_| {})) {
                    assert!(!has_point_near(&value, FAR), "{}", info.name());
                    shifted += u32::from(has_point_near(&value, 2.0 * FAR));
                }
            }
        }
        assert!(shifted > 10);
    }
}
