//! What the chase camera follows, and how.

use crate::support::{harness::*, scenes::*};

impl Sim {
    /// A chase camera on a walker, which then faces its movement and keeps its look.
    pub fn chase(&mut self, target: Entity) -> Entity {
        if self.has::<Walker>(target) {
            self.edit::<Walker>(target).facing = Facing::Movement;
            self.edit::<Look>(target).yaw += 1e-6;
        }
        self.spawn((ChaseCam::default(), CameraOf(target)))
    }

    /// The camera's place from its target, on the stage.
    pub fn behind(&self, camera: Entity) -> Vec3 {
        self.drawn(camera).translation - self.drawn(self.get::<CameraOf>(camera).0).translation
    }

    /// The degrees by which a point on the stage is off the middle of the picture.
    pub fn off_centre(&self, camera: Entity, point: Vec3) -> f32 {
        let view = self.drawn(camera);
        degrees_between(*view.forward(), point - view.translation)
    }
}

pub fn longest_step(places: impl IntoIterator<Item = Vec3>) -> f32 {
    largest(Vec::from_iter(places).windows(2).map(|pair| pair[0].distance(pair[1])))
}

/// Where the default camera is from a standing walker.
pub const AT_REST: Vec3 = Vec3::new(0.0, 1.0, 4.0);

#[test]
fn it_follows_the_local_up_round_a_planet_and_orbits_with_the_mouse() {
    let mut sim = Sim::at_fps(50.0);
    sim.planet(Vec3::ZERO, 10.0);
    let player = sim.player(0.0, 10.0, 0.0);
    sim.edit::<Walker>(player).facing = Facing::Movement;
    let camera = sim.spawn((ChaseCam::default(), CameraOf(player)));
    sim.press(KeyCode::KeyW);
    sim.run(0.5);
    sim.watch(14.0, |sim| {
        sim.turn_mouse(0.1, 0.0);
        let (view, body) = (sim.drawn(camera), sim.drawn(player));
        assert_near!(degrees_between(*view.up(), *body.up()), 0.0, 0.05);
        assert_near!(
            (view.rotation.inverse() * (view.translation - body.translation))
                .distance(Vec3::new(0.0, 1.0, 4.0)),
            0.0,
            0.005
        );
    });
}

#[test]
fn it_follows_little_of_a_jump_and_all_of_a_climb_a_fall_and_a_lift() {
    for mut sim in floors() {
        sim.block([8.0, 0.0, -1.5], [12.0, 1.0, -30.0]);
        let tower = sim.block([18.0, 0.0, 9.0], [22.0, 20.0, -1.0]);
        let lift = sim.platform([4.0, 0.2, 4.0], at(30.0, 0.1, 0.0), Vec3::Y * 6.0);
        let walkers = [(0.0, 0.0), (10.0, 0.0), (20.0, 20.0), (30.0, 0.2)];
        let walkers = walkers.map(|(x, y)| sim.walker(x, y, 0.0));
        let cameras = walkers.map(|walker| sim.chase(walker));
        sim.run(0.5);
        sim.intent(walkers[0]).jump = true;
        sim.intent(walkers[1]).jump = true;
        sim.walk(walkers[1], Vec3::NEG_Z);
        sim.despawn(tower);
        let seen = sim.watch(4.0, |sim| cameras.map(|camera| sim.behind(camera)));
        let rises = sim.watch(0.1, |sim| sim.place(lift).y);
        assert!(rises[0] > 20.0 && sim.place(walkers[1]).y > 1.9 && sim.place(walkers[2]).y < 1.0);

        assert_near!(
            smallest(seen.iter().map(|all| all[0].y)),
            1.0 - 0.83,
            0.03,
            "a jump of 1.2 m"
        );
        assert!(largest(seen.iter().map(|all| all[2].y)) < 1.45, "a fall stays in the picture");
        assert!(
            largest(seen.iter().map(|all| all[3].distance(AT_REST))) < 0.02,
            "a lift is no jump"
        );
        for camera in cameras {
            assert_near!(sim.behind(camera).distance(AT_REST), 0.0, 0.02);
        }
    }
}

#[test]
fn it_goes_round_a_cubes_edge_gently_and_the_same_at_any_frame_rate() {
    let turns = [30.0, 60.0, 144.0].map(|fps| {
        let mut sim = Sim::at_fps(fps);
        sim.stage.rotation = odd_tilt();
        let cube = sim.solid(Collider::cuboid(30.0, 30.0, 30.0), default());
        sim.insert(cube, GravityField::around(GravityShape::Collider, 0.0, G, 20.0));
        let player = sim.player(0.0, 15.0, -10.0);
        let camera = sim.chase(player);
        sim.run(0.5);
        sim.press(KeyCode::KeyW);
        let seen = sim.watch(4.0, |sim| [sim.drawn(player).rotation, sim.drawn(camera).rotation]);
        let top_rate = |which: usize| {
            fps as f32
                * largest(seen.windows(2).map(|it| degrees_apart(it[0][which], it[1][which])))
        };
        assert!(top_rate(0) > 250.0 && top_rate(1) < 160.0, "{} {}", top_rate(0), top_rate(1));
        assert_near!(degrees_between(*sim.drawn(camera).up(), Vec3::NEG_Z), 0.0, 0.5);
        seen[(1.5 * fps) as usize - 1][1]
    });
    assert!(turns.iter().all(|turn| degrees_apart(*turn, turns[2]) < 2.5));
}

#[test]
fn when_asked_it_swings_in_behind_the_travel_but_not_against_the_player() {
    for mut sim in floors() {
        let ways = [Vec3::X, Vec3::Z, Vec3::X, Vec3::X];
        let walkers =
            [0.0, 1.0, 2.0, 3.0].map(|lane| sim.walker(-40.0 + lane * 9.0, 0.0, lane * 9.0));
        let cameras = walkers.map(|walker| sim.chase(walker));
        for (index, walker) in walkers.into_iter().enumerate() {
            sim.walk(walker, ways[index]);
            sim.edit::<ChaseCam>(cameras[index]).swing_time = (index != 2).then_some(0.5);
        }
        sim.watch(4.0, |sim| sim.edit::<Look>(walkers[3]).yaw += 1e-4);
        let views = [Vec3::X, Vec3::NEG_Z, Vec3::NEG_Z, Vec3::NEG_Z];
        for (camera, view) in cameras.into_iter().zip(views) {
            assert_near!(degrees_between(*sim.drawn(camera).forward(), view), 0.0, 5.0);
        }
    }
}

#[test]
fn it_follows_a_ship_a_ball_and_a_bare_transform_without_judder() {
    for fps in [60.0, 144.0] {
        let mut sim = Sim::flat(fps, odd_tilt());
        let banked = at(20.0, 30.0, 0.0).with_rotation(Quat::from_rotation_z(0.7));
        let ship = sim.platform([2.0, 1.0, 5.0], banked, Vec3::NEG_Z * 40.0);
        let ball = sim.prop(Collider::sphere(0.11), 0.4, at(-20.0, 0.11, 0.0));
        sim.set_velocity(ball, Vec3::X * 6.0);
        let pose = sim.stage * at(0.0, 0.0, 40.0);
        let marker = sim.spawn(pose);
        let cameras = [ship, ball, marker].map(|target| sim.chase(target));
        sim.run(3.0);
        let seen = sim.watch(0.5, |sim| cameras.map(|camera| sim.drawn(camera).translation));
        assert_near!(longest_step(seen.iter().map(|all| all[0])), 40.0 / fps as f32, 0.01);
        let shifted = seen.windows(2).map(|it| it[0][0].distance(it[1][0]));
        assert_near!(smallest(shifted), 40.0 / fps as f32, 0.01);
        let expected =
            [banked.rotation * vec3(0.0, 0.4, 4.0), vec3(-4.0, 0.4, 0.0), vec3(0.0, 0.4, 4.0)];
        for (camera, expected) in cameras.into_iter().zip(expected) {
            assert_near!(sim.behind(camera).distance(expected), 0.0, 0.06, "{expected}");
        }
        assert_near!(degrees_between(*sim.drawn(cameras[1]).up(), Vec3::Y), 0.0, 0.1);
        assert_eq!(take_warnings(), [""; 0]);
    }
}

#[test]
fn a_fast_spinning_world_and_a_teleport_leave_no_trail() {
    let mut sim = Sim::at_fps(60.0);
    let planet = sim.planet(Vec3::ZERO, 15.0);
    let motion = (LinearVelocity(Vec3::X * 50.0), AngularVelocity(vec3(1.5, 0.5, 0.0)));
    sim.insert(planet, (RigidBody::Kinematic, motion));
    let walker = sim.walker(0.0, 15.0, 0.0);
    let camera = sim.chase(walker);
    let assert_behind = |sim: &mut Sim| {
        let from_body = sim.drawn(walker).rotation.inverse() * sim.behind(camera);
        assert_near!(from_body.distance(AT_REST), 0.0, 0.1);
    };
    sim.run(1.0);
    sim.watch(1.0, assert_behind);
    let far_side = sim.position(planet) - sim.up(walker) * 15.91;
    sim.edit::<WalkerState>(walker).teleport(far_side);
    sim.frames(3);
    sim.watch(0.5, assert_behind);
}

#[test]
fn it_takes_a_shake_and_a_zoom() {
    let mut sim = Sim::flat(200.0, odd_tilt());
    let walker = sim.walker(0.0, 0.0, 0.0);
    let camera = sim.chase(walker);
    sim.edit::<CameraOffset>(camera).zoom = 2.0;
    sim.run(0.2);
    let fov = sim.get::<CameraRig>(camera).fov().unwrap();
    assert_near!((0.5 * fov).tan(), 0.5 * 30.0_f32.to_radians().tan(), 1e-5);
    sim.edit::<CameraShake>(camera).kick(Vec3::X * 0.05, Vec3::X * 0.1);
    let seen = sim.watch(1.0, |sim| (sim.drawn(camera).forward().y.asin(), sim.behind(camera).x));
    assert_near!(largest(seen.iter().map(|it| it.0)), 0.05, 0.001);
    assert_near!(largest(seen.iter().map(|it| it.1)), 0.1, 0.002);
    assert_near!(sim.behind(camera).distance(AT_REST), 0.0, 0.002);
}

#[test]
fn a_region_eases_in_its_distance_and_angle_and_gives_them_back() {
    for mut sim in floors() {
        let walker = sim.hiker(0.0, 0.0, 0.0);
        let camera = sim.chase(walker);
        let shape = GravityRegion::Cuboid { size: vec3(20.0, 6.0, 20.0) };
        let wide = ChaseRegion { shape, distance: Some(9.0), pitch: Some(-1.0), ..default() };
        let turned = at(0.0, 0.0, -15.0).with_rotation(Quat::from_rotation_y(0.5));
        let poses = [turned, at(0.0, 0.0, -12.0)].map(|pose| sim.stage * pose);
        sim.spawn((ChaseRegion { sets_heading: true, ..wide.clone() }, poses[0]));
        sim.spawn((ChaseRegion { distance: Some(1.0), priority: -1, ..default() }, poses[1]));
        let mut seen = sim.watch(4.0, |sim| sim.behind(camera));
        let view = Quat::from_euler(EulerRot::YXZ, 0.5, -1.0, 0.0);
        assert_near!(degrees_apart(sim.drawn(camera).rotation, view), 0.0, 0.2);
        assert_near!(
            sim.behind(camera).distance(Vec3::Y * 0.6 + view * vec3(0.0, 0.4, 9.0)),
            0.0,
            0.05
        );
        seen.extend(sim.watch(4.0, |sim| sim.behind(camera)));
        assert_near!(sim.behind(camera).distance(turned.rotation * AT_REST), 0.0, 0.05);
        assert!(longest_step(seen) < 0.25);
    }
}

#[test]
fn a_switch_blends_either_way_also_in_mid_blend_and_on_the_move() {
    let mut sim = Sim::flat(60.0, odd_tilt());
    let walker = sim.hiker(0.0, 0.0, 0.0);
    let camera = sim.camera(walker);
    sim.edit::<Comfort>(camera).bob = 0.0;
    sim.run(0.5);
    let look = |sim: &mut Sim| (sim.behind(camera), sim.get::<CameraRig>(camera).fov().unwrap());
    let mut seen = vec![look(&mut sim)];
    for (chases, seconds, end) in [
        (true, 0.6, Some((AT_REST, 60.0))),
        (false, 0.2, None),
        (true, 0.1, None),
        (false, 0.6, Some((Vec3::Y * 0.75, 80.0))),
    ] {
        if chases {
            sim.insert(camera, ChaseCam::default());
        } else {
            sim.remove::<ChaseCam>(camera);
        }
        seen.extend(sim.watch(seconds, look));
        if let Some((place, fov)) = end {
            assert_near!(sim.behind(camera).distance(place), 0.0, 0.005);
            assert_near!(look(&mut sim).1.to_degrees(), fov, 0.01);
        }
    }
    assert!(longest_step(seen.iter().map(|it| it.0)) < 0.21);
    assert!(longest_step(seen.iter().map(|it| Vec3::X * it.1.to_degrees())) < 1.1);
}

#[test]
fn it_glides_down_stairs_as_it_does_up_them_and_into_a_crouch() {
    for (fps, (rise, run)) in pairs([60.0, 144.0], [(0.18, 0.3), (0.3, 0.6), (0.25, 0.3)]) {
        let mut sim = Sim::flat(fps, odd_tilt());
        sim.stairs(Vec3::NEG_Z * 2.0, 12, rise, run, 30.0);
        let walker = sim.walker(0.0, 0.0, 0.0);
        let camera = sim.chase(walker);
        sim.edit::<Look>(walker).pitch = -0.6;
        sim.run(0.5);
        // The greatest change of the camera's vertical speed in a frame.
        let jolt = |sim: &mut Sim| {
            let before = [sim.drawn(camera).translation.y; 2];
            let heights = [&before, &sim.watch(3.0, |sim| sim.drawn(camera).translation.y)[..]];
            let heights = heights.concat();
            largest(heights.windows(3).map(|it| (it[0] - 2.0 * it[1] + it[2]).abs() * fps as f32))
        };
        sim.walk(walker, Vec3::NEG_Z);
        let up = jolt(&mut sim);
        assert_near!(sim.feet(walker), 12.0 * rise, 0.01);
        sim.walk(walker, Vec3::Z);
        sim.edit::<Look>(walker).yaw = std::f32::consts::PI;
        sim.update();
        let down = jolt(&mut sim);
        sim.run(0.5);
        assert_near!(sim.feet(walker), 0.0, 0.01);
        sim.intent(walker).crouch = true;
        let crouch = jolt(&mut sim);
        assert!(
            up < 1.0 && down < 1.0 && crouch < 2.0,
            "{up}, {down} and {crouch} m/s on steps of {rise} m at {fps} fps"
        );
    }
}

#[test]
fn its_glide_into_a_crouch_stays_under_a_low_ceiling() {
    for mut sim in floors() {
        sim.block([-3.0, 1.2, -0.35], [3.0, 3.0, -9.0]);
        let walker = sim.walker(0.0, 0.0, 0.0);
        sim.edit::<GazeSettings>(walker).height_time = 1.0;
        let camera = sim.chase(walker);
        sim.edit::<ChaseCam>(camera).distance = 0.5;
        sim.run(0.5);
        sim.walk(walker, Vec3::NEG_Z);
        sim.intent(walker).crouch = true;
        sim.watch(2.0, |sim| {
            let place = sim.drawn(camera).translation;
            assert!(place.y < 1.15 || place.z > -0.3, "{place}");
        });
        assert!(sim.drawn(camera).translation.z < -1.0);
    }
}
