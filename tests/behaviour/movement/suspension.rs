//! Seats, cutscenes and levels that are still loading.

use crate::support::harness::*;

#[test]
fn a_suspended_walker_waits_for_its_level() {
    let mut sim = Sim::new().tilted(odd_tilt());
    let player = sim.player(0.0, 0.5, 0.0);
    sim.insert(player, Suspended);
    sim.press(KeyCode::KeyW);
    sim.run(1.0);
    assert_near!(sim.drawn(player).translation.distance(Vec3::Y * (0.5 + STANDING)), 0.0, 1e-5);
    sim.floor();
    sim.remove::<Suspended>(player);
    sim.run(1.0);
    assert!(sim.grounded(player) && sim.place(player).z < -3.0 && sim.has::<Collider>(player));
}

#[test]
fn a_seated_walker_rides_looks_around_and_leaves_with_the_seats_velocity() {
    let exits: [fn(&mut Sim, Entity); 3] = [
        |sim, walker| sim.remove::<Suspended>(walker),
        |sim, walker| sim.remove::<(Suspended, ChildOf)>(walker),
        |sim, walker| {
            _ = sim.world_mut().entity_mut(walker).remove::<Suspended>().remove_parent_in_place()
        },
    ];
    for (way, exit) in exits.into_iter().enumerate() {
        let mut sim = Sim::flat(64.0, odd_tilt());
        let player = sim.player(5.0, 0.0, 0.0);
        let camera = sim.camera(player);
        sim.insert(camera, Comfort::REDUCED_MOTION);
        sim.run(0.2);
        let velocity = odd_tilt() * Vec3::new(12.0, 3.0, 0.0);
        let car = sim.spawn((
            (
                RigidBody::Dynamic,
                Collider::cuboid(2.0, 2.0, 2.0),
                GravityScale(0.0),
                sim.stage * Transform::from_xyz(0.0, 3.0, 0.0),
            ),
            (LinearVelocity(velocity), AngularVelocity(odd_tilt() * Vec3::Y * 0.5)),
        ));
        let seat = Transform::from_xyz(0.0, 2.0, -1.0);
        sim.insert(player, (Suspended, ChildOf(car), seat));
        sim.turn_mouse(40.0, 0.0);
        sim.run(3.0);
        assert_eq!(*sim.get::<Transform>(player), seat);
        assert_near!(sim.get::<ComputedMass>(car).value(), 8.0, 1e-4);
        let view = sim.get::<GlobalTransform>(camera).reparented_to(sim.get(car));
        assert_near!(view.translation.distance(seat.translation + Vec3::Y * 0.75), 0.0, 0.002);
        assert_near!(degrees_between(*view.forward(), Vec3::NEG_Z), 40.0, 0.1);

        let (from, looking) =
            (sim.get::<GlobalTransform>(player).translation(), sim.drawn(camera).rotation);
        let expected = velocity + sim.get::<AngularVelocity>(car).cross(from - sim.position(car));
        exit(&mut sim, player);
        sim.update();
        assert!(!sim.has::<ChildOf>(player));
        assert_near!(
            sim.position(player).distance(from + expected * TICK),
            0.0,
            0.005,
            "exit {way}"
        );
        assert_near!(
            sim.motion(player).world_velocity.distance(expected),
            0.0,
            G * TICK + 0.01,
            "exit {way}"
        );
        assert_near!(degrees_apart(sim.drawn(camera).rotation, looking), 0.0, 1.0, "exit {way}");
    }
}
