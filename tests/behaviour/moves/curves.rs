//! Following a curve.

use crate::support::{harness::*, scenes::*};

#[test]
fn a_launch_follows_its_arc_through_thin_sensors_and_flies_on() {
    for mut sim in odd_floors() {
        let stage = sim.stage;
        let arc =
            move |angle: f32| stage * (vec3(0.0, angle.sin(), angle.cos() - 1.0) * 20.0 + Vec3::Y);
        let rings = [0.5, 0.9, 1.3, 1.71, 2.0].map(|angle| {
            let pose = Transform::from_translation(arc(angle))
                .looking_at(arc(angle + 0.01), stage.right());
            sim.spawn((Collider::cuboid(2.0, 2.0, 0.02), Sensor, CollisionEventsEnabled, pose))
        });
        let rider = sim.player(0.5, 0.0, 0.0);
        sim.run(0.2);
        sim.record::<CollisionStart>();
        sim.record::<CurveEnded>();
        let curve = FunctionCurve::new(Interval::new(0.0, 2.4).unwrap(), arc);
        sim.insert(
            rider,
            (
                FollowCurve::new(curve),
                CurveSettings { speed: 70.0, acceleration: 200.0, ..default() },
            ),
        );
        sim.until(2.0, |sim| {
            let Some(progress) = sim.world().get(rider).map(FollowCurve::progress) else {
                return true;
            };
            assert_near!(
                sim.position(rider).distance(arc(2.4 * progress)),
                0.0,
                if progress < 0.3 { 0.6 } else { 0.02 }
            );
            false
        });
        let crossed = sim.recorded::<CollisionStart>().into_iter().map(|it| it.collider1);
        assert_eq!(Vec::from_iter(crossed), rings);
        assert_eq!(
            Vec::from_iter(sim.recorded::<CurveEnded>().iter().map(|it| it.has_arrived)),
            [true]
        );
        sim.tick();
        let tangent = (arc(2.4) - arc(2.39)).normalize() * 70.0;
        assert_near!(sim.motion(rider).world_velocity.distance(tangent), 0.0, 3.0);
    }
}

#[test]
fn a_zip_line_moves_with_its_ship_and_ends_at_a_jump_or_a_wall() {
    for mut sim in odd_stages() {
        let ship = sim.platform([40.0, 1.0, 60.0], at(0.0, -0.5, 0.0), vec3(15.0, 0.0, 0.0));
        let spin = sim.staged(Vec3::Y * 0.4);
        sim.insert(ship, AngularVelocity(spin));
        sim.spawn((Collider::cuboid(3.0, 9.0, 0.1), at(10.0, 4.0, -8.0), ChildOf(ship)));
        let riders = [-10.0, 0.0, 10.0].map(|x| {
            let line = FollowCurve::through([vec3(x, 6.0, 0.0), vec3(x, 3.0, -20.0)]).on(ship);
            sim.spawn((Walker::default(), at(x, 6.0, 0.0), ChildOf(ship), line))
        });
        sim.insert(riders[0], WalkAction::default_input_map());
        sim.record::<CurveEnded>();
        sim.run(0.4);
        sim.tap(KeyCode::Space);
        sim.until(2.0, |sim| {
            let place = sim.position_on(ship, riders[1]);
            let is_over = !sim.has::<FollowCurve>(riders[1]);
            assert!(
                is_over || place.xy().distance(vec2(0.0, 6.0 + 0.15 * place.z)) < 0.01,
                "{place}"
            );
            is_over
        });
        let ends = sim.recorded::<CurveEnded>().into_iter().map(|it| (it.entity, it.has_arrived));
        assert_eq!(
            Vec::from_iter(ends),
            [(riders[0], false), (riders[2], false), (riders[1], true)]
        );
    }
}

#[test]
fn a_curve_that_is_no_way_ends_at_once_with_a_warning() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    sim.record::<CurveEnded>();
    let endless = FollowCurve::new(ConstantCurve::new(Interval::EVERYWHERE, Vec3::X));
    let curves = [FollowCurve::through([]), FollowCurve::through([Vec3::X, Vec3::NAN]), endless];
    let riders =
        lanes(3.0, curves).into_iter().map(|(x, curve)| sim.player_with([x, 0.0, 0.0], curve));
    let riders = Vec::from_iter(riders);
    sim.run(0.2);
    assert!(riders.iter().all(|rider| sim.grounded(*rider) && !sim.has::<FollowCurve>(*rider)));
    assert_eq!((sim.recorded::<CurveEnded>().len(), take_warnings().len()), (3, 3));
}

#[test]
fn joining_a_curve_or_clipping_a_rock_is_no_faster_than_the_ride() {
    for mut sim in odd_floors().chain(floors().take(1)) {
        let line = |sim: &mut Sim, x: f32, height: f32| {
            let (walker, stage) = (sim.walker(x, 0.0, 0.0), sim.stage);
            let points = [0.0, -40.0].map(|z| stage * vec3(x, STANDING + height, z));
            sim.insert(walker, FollowCurve::through(points))
        };
        let jumpers =
            Vec::from_iter((1..12_u8).map(|tick| line(&mut sim, -2.0 * f32::from(tick), 3.0)));
        let clippers = [0.3, 0.6, 0.9].map(|overlap| {
            let x = 30.0 * overlap;
            sim.solid(Collider::sphere(1.0), at(x + 1.3 - overlap, STANDING + 1.0, -12.0));
            line(&mut sim, x, 1.0)
        });
        sim.record::<CurveEnded>();
        let tracks = sim.track_with(3.5, |sim, tick| {
            jumpers.get(tick / 2).into_iter().for_each(|it| sim.intent(*it).jump = true);
        });
        for jumper in jumpers {
            assert!(tracks[&jumper].highest() < STANDING + 4.3, "{}", tracks[&jumper].highest());
        }
        for clipper in clippers {
            assert!(tracks[&clipper].top_speed() < 16.0, "{}", tracks[&clipper].top_speed());
            assert!(
                sim.recorded::<CurveEnded>()
                    .iter()
                    .any(|it| it.entity == clipper && it.has_arrived)
            );
        }
    }
}
