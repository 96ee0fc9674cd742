//! 2.5D: a side view's movement frame, and a camera that holds its heading.

use crate::support::{harness::*, scenes::*};

#[test]
fn holding_right_leads_all_the_way_round_a_planet_in_one_plane() {
    for (mut sim, facing) in spaces().zip([Facing::View, Facing::Movement]) {
        sim.planet(Vec3::ZERO, 4.0);
        let player = sim.player(0.0, 4.0, 0.0);
        sim.edit::<Walker>(player).facing = facing;
        sim.intent(player).frame = MovementFrame::SideView(sim.staged(Vec3::Z));
        sim.press(KeyCode::KeyD);
        sim.press(KeyCode::KeyW);
        sim.run(0.3);
        sim.release(KeyCode::KeyW);
        let track = sim.track(7.0)[&player].clone();
        let turns = track.places.windows(2).map(|it| it[1].xy().angle_to(it[0].xy()));
        assert!(turns.clone().all(|it| it > 0.0) && turns.sum::<f32>() > std::f32::consts::TAU);
        assert!(track.places.iter().all(|it| it.z.abs() < 0.005));
    }
}

#[test]
fn a_region_that_locks_its_heading_holds_it_against_the_mouse() {
    for mut sim in odd_floors() {
        let player = sim.player(0.0, 0.0, 0.0);
        let camera = sim.spawn((Camera3d::default(), ChaseCam::default(), CameraOf(player)));
        let pose = sim.stage.with_rotation(sim.stage.rotation * Quat::from_rotation_y(1.0));
        let region = sim.spawn((ChaseRegion { locks_heading: true, ..default() }, pose));
        sim.run(5.0);
        let heading = |sim: &Sim| sim.drawn(camera).rotation.to_euler(EulerRot::YXZ).0;
        sim.watch(0.5, |sim| {
            sim.turn_mouse(5.0, 0.1);
            assert_near!(heading(sim), 1.0, 0.002);
        });
        assert!(sim.get::<Look>(player).pitch > 0.02);
        sim.despawn(region);
        sim.frames(3);
        sim.turn_mouse(30.0, 0.0);
        sim.run(0.2);
        assert_near!(heading(&sim), 1.0 - 30.0_f32.to_radians(), 0.01);
    }
}

/// A walker in the plane at `z`, with this input to the right.
fn side_walker(sim: &mut Sim, z: f32, right: f32) -> Entity {
    let walker = sim.walker(0.0, 0.0, z);
    sim.intent(walker).frame = MovementFrame::SideView(sim.staged(Vec3::Z));
    sim.intent(walker).movement = Vec2::X * right;
    walker
}

#[test]
fn nothing_pushes_a_walker_out_of_its_plane() {
    for mut sim in odd_floors() {
        let slanted = |z: f32, y: f32| at(3.0, y, z).with_rotation(Quat::from_rotation_y(0.5));
        let planes = [-30.0, -20.0, -10.0, 0.0, 10.0, 20.0, 30.0];
        let inputs = [1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        let walkers = [0, 1, 2, 3, 4, 5, 6].map(|it| side_walker(&mut sim, planes[it], inputs[it]));
        let [stopped, climber, knocked, shoved, _, _, slider] = walkers;
        sim.solid(Collider::cuboid(0.3, 3.0, 3.0), slanted(-30.0, 1.5));
        let ledge = at(3.0, 0.0, -20.0).with_rotation(Quat::from_rotation_y(0.7));
        sim.solid(Collider::cuboid(20.0, 3.6, 8.0), ledge * at(10.0, 0.0, 0.0));
        sim.insert(climber, Mantle::default());
        sim.platform([0.3, 2.0, 3.0], slanted(0.0, 1.1), Vec3::NEG_X * 2.0);
        // This one comes straight out of the screen, and can only pass through.
        sim.platform([2.0, 2.0, 0.3], at(0.0, 1.1, 8.0), Vec3::Z * 1.5);
        sim.walker(0.1, 0.0, 20.2);
        let ramp = sim.ramp(vec3(0.0, 0.0, 33.0), 25.0, 6.0);
        sim.insert(ramp, WalkSurface::ice());
        sim.insert(slider, sim.stage * at(0.0, 2.5, 30.0));
        sim.run(0.2);
        let push = sim.staged(vec3(3.0, 3.0, 5.0));
        sim.edit::<WalkerState>(knocked).knock_back(push);
        let tracks = sim.track_with(3.0, |sim, _| {
            sim.intent(climber).jump = sim.feet(climber) < 0.1 && sim.place(climber).x > 1.0;
        });
        for (walker, z) in walkers.into_iter().zip(planes) {
            let furthest = largest(tracks[&walker].places.iter().map(|it| (it.z - z).abs()));
            assert!(furthest < 0.005, "{furthest} m from the plane at {z}");
        }
        assert_near!(sim.place(stopped).x, 2.48, 0.02);
        assert!(
            tracks[&climber].places.iter().any(|it| it.x > 5.0 && it.y > 1.8 + STANDING - 0.01)
        );
        assert!(sim.place(knocked).x > 1.0 && sim.place(shoved).x < -3.0);
    }
}

#[test]
fn a_limp_walker_falls_and_gets_up_in_its_plane() {
    for mut sim in odd_floors() {
        let planes = [-10.0, 0.0, 10.0];
        let walkers = planes.map(|z| side_walker(&mut sim, z, 0.0));
        let wall = at(2.0, 1.5, 10.0).with_rotation(Quat::from_rotation_y(0.7));
        sim.solid(Collider::cuboid(0.3, 3.0, 5.0), wall);
        sim.run(0.3);
        for (walker, push) in walkers.into_iter().zip([Vec3::ZERO, Vec3::ONE, Vec3::X * 2.0]) {
            let push = sim.staged(push * 4.0);
            sim.edit::<WalkerState>(walker).knock_back(push);
            sim.insert(walker, Limp);
        }
        let falling = sim.track(4.0);
        for walker in walkers {
            let axis = sim.stage.rotation.inverse() * sim.up(walker);
            assert!(axis.y.abs() < 0.75 && axis.z.abs() < 0.01, "{axis}");
            sim.remove::<Limp>(walker);
        }
        assert!(sim.has::<Sleeping>(walkers[0]));
        let rising = sim.track(1.5);
        for (walker, z) in walkers.into_iter().zip(planes) {
            let places = falling[&walker].places.iter().chain(&rising[&walker].places);
            let furthest = largest(places.map(|it| (it.z - z).abs()));
            assert!(furthest < 0.005 && sim.grounded(walker), "{furthest} m from the plane at {z}");
        }
    }
}

#[test]
fn the_plane_moves_with_a_deck() {
    for mut sim in odd_stages() {
        let deck = sim.platform([20.0, 1.0, 20.0], at(0.0, -0.5, 0.0), Vec3::Z * 4.0);
        let walkers = [-3.0, 3.0].map(|z| side_walker(&mut sim, z, 0.0));
        sim.run(0.5);
        let planes = walkers.map(|it| sim.position_on(deck, it).z);
        sim.intent(walkers[0]).jump = true;
        sim.insert(walkers[1], Limp);
        sim.run(2.5);
        for (walker, z) in walkers.into_iter().zip(planes) {
            assert_near!(sim.position_on(deck, walker).z, z, 0.005);
        }
    }
}

#[test]
fn a_mode_can_leave_the_plane() {
    for mut sim in odd_floors() {
        let walker = side_walker(&mut sim, 0.0, 0.0);
        let goal = sim.staged(vec3(0.0, 1.0, -2.0));
        let change_lanes = move |mut plan: Single<&mut WalkPlan>| {
            (plan.travel, plan.keeps_plane) = (WalkTravel::To(goal), false);
        };
        sim.add_systems(FixedPostUpdate, change_lanes.in_set(WalkerSystems::CustomMoves));
        sim.run(0.2);
        assert_near!(sim.place(walker).z, -2.0, 0.01);
    }
}
