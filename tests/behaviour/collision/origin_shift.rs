//! A game moves the world's origin.

use crate::support::{harness::*, scenes::*};

#[derive(Resource, Default)]
struct Shift {
    due: Option<Vec3>,
    so_far: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Writes {
    Transforms,
    Both,
}

fn shift_roots(writes: Writes) -> impl FnMut(&mut World) {
    move |world| {
        let Some(shift) = world.resource_mut::<Shift>().due.take() else {
            return;
        };
        world.resource_mut::<Shift>().so_far += shift;
        let mut roots = world.query_filtered::<&mut Transform, Without<ChildOf>>();
        roots.iter_mut(world).for_each(|mut pose| pose.translation += shift);
        if writes == Writes::Both {
            world.query::<&mut Position>().iter_mut(world).for_each(|mut it| it.0 += shift);
        }
    }
}

/// Where everything is drawn in each frame, less the shifts so far.
fn play(how: Option<(Writes, bool)>, eases_all: bool) -> Vec<Vec<Vec3>> {
    let easing = if eases_all { PhysicsInterpolationPlugin::interpolate_all() } else { default() };
    let mut sim =
        Sim::with(75.0, (PhysicsPlugins::default().set(easing), PlanetWalkPlugins::default()));
    sim.stage.rotation = odd_tilt();
    sim.insert_resource(Air::VACUUM).init_resource::<Shift>();
    match how {
        Some((writes, true)) => _ = sim.add_systems(FixedUpdate, shift_roots(writes)),
        Some((writes, false)) => _ = sim.add_systems(Update, shift_roots(writes)),
        None => {}
    }
    let still = sim.planet(Vec3::X * 300.0, 20.0);
    let moving = sim.globe(RigidBody::Kinematic, 30.0, G, Vec3::Y * 300.0);
    sim.set_velocity(moving, Vec3::Y * 50.0);
    sim.insert(moving, AngularVelocity(Vec3::X * 0.1));
    let orbit = KeplerOrbit { period: Some(60.0), ..KeplerOrbit::new(still, 200.0) };
    let railed = sim.orbiting(orbit, 15.0, 3.0);
    let mut all = vec![still, moving, railed, sim.satellite(moving, Vec3::X * 60.0)];
    for (world, radius) in [(still, 20.0), (moving, 30.0), (railed, 15.0)] {
        let player = sim.player_on(world, radius, Vec3::Y);
        all.extend([player, sim.camera(player), sim.crate_on(world, radius, Vec3::X)]);
    }
    // A field that is on no body.
    let room = GravityRegion::Sphere { radius: 30.0 };
    let lift =
        GravityField { region: room, priority: 1, ..GravityField::directional(Vec3::X * 0.5) };
    sim.spawn((lift, at(-300.0, 0.0, 0.0)));
    all.push(sim.spawn((RigidBody::Dynamic, Collider::sphere(0.5), at(-300.0, 0.0, 0.0))));
    sim.press(KeyCode::KeyW);
    sim.run(1.5);

    sim.record::<RulingFieldChanged>();
    sim.record::<Landed>();
    let mut frame = 0;
    let drawn = sim.watch(1.5, |sim| {
        frame += 1;
        let mut shift = sim.world_mut().resource_mut::<Shift>();
        if frame % 25 == 0 {
            shift.due = Some(vec3(500.0, -300.0, 200.0) * if frame == 50 { -2.0 } else { 1.0 });
        }
        let so_far = shift.so_far;
        all.iter().map(|it| sim.get::<GlobalTransform>(*it).translation() - so_far).collect()
    });
    assert_eq!(sim.recorded::<RulingFieldChanged>(), [], "{how:?}");
    assert_eq!(sim.recorded::<Landed>().len(), 0, "{how:?}");
    drawn
}

#[test]
fn a_shift_of_the_origin_changes_nothing_that_is_seen_and_triggers_nothing() {
    for eases_all in [false, true] {
        let plain = play(None, eases_all);
        for how in pairs([Writes::Transforms, Writes::Both], [false, true]) {
            for (frame, (shifted, plain)) in
                play(Some(how), eases_all).iter().zip(&plain).enumerate()
            {
                for (thing, (shifted, plain)) in shifted.iter().zip(plain).enumerate() {
                    let context = (how, eases_all, frame, thing);
                    assert_near!(shifted.distance(*plain), 0.0, 0.02, "{context:?}");
                }
            }
        }
    }
}
