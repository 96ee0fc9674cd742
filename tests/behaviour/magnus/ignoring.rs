//! Throws that ignore a body, such as the thrower.

use crate::support::{harness::*, scenes::*};

/// A lob from inside the chest of a walker at the origin, which comes down on its head.
fn lob(sim: &Sim, thrower: Entity) -> BallShot {
    let launch = Launch::new(sim.staged(vec3(0.02, 1.0, 0.0)), 5.0, Spin::NONE);
    let from = sim.staged(vec3(0.0, 1.3, 0.1));
    BallShot { ignore: Some(thrower), ..BallShot::new(Ball::baseball(), from, launch) }
}

fn predict(sim: &mut Sim, shot: &BallShot) -> SurfaceHit {
    let shot = shot.clone();
    sim.ask(move |it: BallPredictor| it.predict(&shot).hit).unwrap()
}

#[track_caller]
fn assert_lands_at(sim: &mut Sim, predicted: SurfaceHit) {
    sim.record::<BallImpact>();
    sim.until(5.0, |sim| !sim.recorded::<BallImpact>().is_empty());
    assert_near!(sim.recorded::<BallImpact>()[0].hit.point.distance(predicted.point), 0.0, 0.01);
}

#[test]
fn a_ball_and_its_thrower_pass_through_each_other() {
    for (is_walker, mut sim) in
        [true, false].into_iter().flat_map(|it| odd_floors().map(move |sim| (it, sim)))
    {
        let thrower = match is_walker {
            true => sim.walker(0.0, 0.0, 0.0),
            false => sim.prop(Collider::cuboid(1.0, 1.8, 1.0), 2.0, at(0.0, 0.9, 0.0)),
        };
        sim.run(0.5);
        let (shot, start) = (lob(&sim, thrower), sim.place(thrower));
        let predicted = predict(&mut sim, &shot);
        let ball = sim.spawn((shot.bundle(), CollisionEventsEnabled));
        sim.record::<CollisionStart>();
        sim.tick();
        let in_flight = sim.ask(move |it: BallPredictor| it.predict_flight(ball, 5.0)).unwrap();
        assert_near!(in_flight.hit.unwrap().point.distance(predicted.point), 0.0, 0.01);
        assert_lands_at(&mut sim, predicted);
        assert_near!(sim.place(thrower).distance(start), 0.0, 0.002);
        assert!(sim.recorded::<CollisionStart>().iter().all(|it| it.collider2 != thrower));
    }
}

#[test]
fn a_ball_feels_no_gravity_from_the_body_that_it_ignores() {
    for mut sim in odd_floors() {
        let ship = sim.ship(RigidBody::Kinematic, 1e4, at(0.0, 3.0, 0.0));
        sim.edit::<GravityField>(ship).strength = 2.0;
        sim.tick();
        let launch = Launch::new(sim.staged(Vec3::X), 6.0, Spin::NONE);
        let shot = BallShot::new(Ball::baseball(), sim.staged(Vec3::Y * 4.0), launch);
        let shot = BallShot { ignore: Some(ship), ..shot };
        let predicted = predict(&mut sim, &shot);
        assert_near!(sim.on_stage(predicted.point).x, 5.3, 0.15);
        sim.spawn(shot.bundle());
        assert_lands_at(&mut sim, predicted);
    }
}

#[test]
fn a_ball_that_has_come_to_rest_can_be_kicked_by_its_thrower() {
    for mut sim in odd_floors() {
        let thrower = sim.walker(0.0, 0.0, 0.0);
        let shot =
            BallShot { from: sim.staged(vec3(0.0, 0.3, -2.0)), ignore: Some(thrower), ..default() };
        let ball = sim.spawn(shot.bundle());
        sim.run(4.0);
        sim.walk(thrower, Vec3::NEG_Z);
        sim.run(1.0);
        assert!(sim.place(ball).z < -3.0, "{}", sim.place(ball));
    }
}

#[test]
fn a_throw_ignores_its_thrower_after_a_load_and_a_rollback() {
    let build = || {
        let mut sim = Sim::flat(64.0, odd_tilt());
        let thrower = sim.walker(0.0, 0.0, 0.0);
        sim.insert(thrower, Name::new("thrower"));
        sim.run(0.5);
        (sim, thrower)
    };
    let (mut sim, thrower) = build();
    let shot = lob(&sim, thrower);
    let predicted = predict(&mut sim, &shot);
    let ball = sim.spawn(shot.bundle());
    sim.run(0.4);
    let save = ron::to_string(&SimulationSave::capture(sim.world()).unwrap()).unwrap();
    let snapshot = TickSnapshot::capture(sim.world(), [thrower, ball]);
    // By then the throw is over.
    sim.walk(thrower, Vec3::Z);
    sim.run(1.5);
    sim.insert(ball, (LinearVelocity::ZERO, AngularVelocity::ZERO));
    sim.run(4.0);
    snapshot.restore(sim.world_mut());
    assert_lands_at(&mut sim, predicted);

    let (mut other, _) = build();
    ron::from_str::<SimulationSave>(&save).unwrap().restore(other.world_mut()).unwrap();
    assert_lands_at(&mut other, predicted);
}
