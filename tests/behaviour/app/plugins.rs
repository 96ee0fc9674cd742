//! Adding the plugins, and the order of their systems.

use bevy::ecs::schedule::{ScheduleLabel, SystemKey};

use crate::support::harness::*;

const PLUGINS: [fn(&mut App); 8] = [
    |app| _ = app.add_plugins(MovesPlugin),
    |app| _ = app.add_plugins(MagnusProjectilePlugin),
    |app| _ = app.add_plugins(SlopeAlignPlugin),
    |app| _ = app.add_plugins(PlanetGravityPlugin),
    |app| _ = app.add_plugins(WalkerPlugin),
    |app| _ = app.add_plugins(MovementInputPlugin),
    |app| _ = app.add_plugins(BodyCamPlugin),
    |app| _ = app.add_plugins(PlanetWalkPlugins::default()),
];

#[test]
fn every_ordered_pair_can_be_added_and_nothing_runs_twice() {
    for (first, second) in
        PLUGINS.into_iter().flat_map(|first| PLUGINS.map(|second| (first, second)))
    {
        let mut sim = Sim::with(64.0, move |app: &mut App| {
            first(app);
            app.add_plugins(PhysicsPlugins::default());
            second(app);
        });
        sim.spawn(GravityField::directional(Vec3::X));
        let body = sim.spawn((RigidBody::Dynamic, Collider::sphere(1.0)));
        sim.run(0.25);
        assert_near!(sim.get::<LinearVelocity>(body).x, 0.25, 1e-5);
    }
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn a_schedule_that_was_asked_for_wins_in_any_order() {
    let plugins = (
        BodyCamPlugin,
        PlanetWalkPlugins::new(PostUpdate),
        PhysicsPlugins::new(PostUpdate),
        WalkerPlugin,
    );
    let mut sim = Sim::with(100.0, plugins).tilted(odd_tilt());
    sim.floor();
    let player = sim.player(0.0, 0.0, 0.0);
    let camera = sim.camera(player);
    sim.press(KeyCode::KeyW);
    sim.run(0.5);
    let mut last = sim.place(player).z;
    sim.watch(0.5, |sim| {
        assert_near!(std::mem::replace(&mut last, sim.place(player).z) - last, 0.05, 1e-4);
        assert_near!(sim.drawn(camera).translation.z, last, 1e-4);
    });
}

#[test]
fn without_physics_the_log_says_what_to_add() {
    let mut sim = Sim::with(64.0, PlanetWalkPlugins::default());
    sim.add_systems(Update, |_: EasedPoses| {});
    sim.player(0.0, 0.0, 0.0);
    sim.run(0.1);
    let errors = take_warnings();
    assert!(
        !errors.is_empty() && errors.iter().all(|error| error.contains("PhysicsPlugins")),
        "{errors:?}"
    );
}

#[test]
fn with_avian_in_another_schedule_the_log_says_what_to_pass_on() {
    let mismatches = [
        (PhysicsPlugins::new(PostUpdate), PlanetWalkPlugins::default()),
        (PhysicsPlugins::default(), PlanetWalkPlugins::new(FixedUpdate)),
    ];
    for plugins in mismatches {
        let mut sim = Sim::with(64.0, plugins);
        sim.player(0.0, 0.0, 0.0);
        sim.run(0.1);
        let errors = take_warnings();
        let advises = |error: &String| error.contains("to `PlanetWalkPlugins::new`");
        assert!(!errors.is_empty() && errors.iter().all(advises), "{errors:?}");
    }
}

#[test]
fn no_two_of_our_systems_have_an_ambiguous_order() {
    let mut sim = Sim::new();
    let labels = [
        First.intern(),
        PreUpdate.intern(),
        FixedPostUpdate.intern(),
        PostUpdate.intern(),
        Last.intern(),
    ];
    sim.update();
    let mut ours = 0;
    for label in labels {
        sim.world_mut().schedule_scope(label, |_, schedule| {
            let systems: Vec<(SystemKey, String)> = schedule
                .systems()
                .unwrap()
                .map(|(key, system)| (key, system.name().to_string()))
                .collect();
            let our_name = |key| {
                systems
                    .iter()
                    .find(|(other, name)| *other == key && name.starts_with("planetwalk_"))
            };
            ours += systems.iter().filter_map(|(key, _)| our_name(*key)).count();
            for (first, second, _) in schedule.graph().conflicting_systems().iter() {
                assert_eq!(our_name(*first).zip(our_name(*second)), None);
            }
        });
    }
    assert!(ours > 20, "only {ours} systems were looked at");
}

#[test]
fn a_planet_without_a_body_is_reported_once_with_what_to_add() {
    let mut sim = Sim::new();
    let (field, ground) = (GravityField::planet(5.0, 9.81), Collider::sphere(5.0));
    sim.spawn((field.clone(), ground.clone(), Sensor));
    sim.spawn((RigidBody::Static, children![(field.clone(), children![ground.clone()])]));
    sim.spawn(ground.clone());
    sim.run(0.1);
    assert_eq!(take_warnings(), [""; 0]);

    sim.spawn((field.clone(), ground.clone()));
    sim.spawn((field.clone(), children![ground.clone()]));
    let (late_ground, late_field) = (sim.spawn(field.clone()), sim.spawn(ground.clone()));
    sim.run(0.1);
    sim.insert(late_ground, ground);
    sim.insert(late_field, field);
    sim.run(0.1);
    let warnings = take_warnings();
    assert_eq!(warnings.len(), 4, "{warnings:?}");
    assert!(warnings.iter().all(|warning| warning.contains("Add `RigidBody::Static`")));
}

/// Bevy's scene files, and levels made with bevy_skein, name a component by its full type path. So a public type keeps
/// its path through `#[type_path]` when its file moves.
#[test]
fn reflected_types_keep_their_released_paths() {
    let sim = Sim::new();
    let registry = sim.world().resource::<AppTypeRegistry>().read();
    let paths = include_str!("../../files/type_paths.txt").lines();
    let lost = paths.filter(|path| registry.get_with_type_path(path).is_none());
    assert_eq!(Vec::from_iter(lost), [""; 0]);
}
