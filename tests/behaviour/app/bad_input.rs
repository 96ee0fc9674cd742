//! Nothing that a game can supply panics or passes a NaN to avian.

use crate::support::harness::*;

#[track_caller]
pub fn assert_all_finite(sim: &mut Sim) {
    let mut bodies =
        sim.world_mut().query::<(&Position, &Rotation, &LinearVelocity, &AngularVelocity)>();
    for (position, rotation, velocity, spin) in bodies.iter(sim.world()) {
        assert!(
            position.is_finite()
                && rotation.is_finite()
                && velocity.is_finite()
                && spin.is_finite()
        );
    }
    assert!(sim.world_mut().query::<&Transform>().iter(sim.world()).all(Transform::is_finite));
}

#[track_caller]
pub fn assert_one_warning(entity: Entity, setting: &str) {
    let warnings = take_warnings();
    assert!(
        matches!(&warnings[..], [only] if only.contains(&entity.to_string()) && only.contains(setting)),
        "{setting}: {warnings:?}"
    );
}

#[test]
fn a_bad_field_is_mended_and_named_once() {
    let cases = [
        (GravityField::planet(f32::NAN, G), "surface"),
        (GravityField::planet(-30.0, G), "surface"),
        (GravityField::planet(30.0, f32::INFINITY), "strength"),
        (GravityField { shape: GravityShape::Direction(Vec3::ZERO), ..default() }, "shape"),
        (GravityField { shape: GravityShape::Polyline(Vec::new()), ..default() }, "shape"),
        (GravityField { shape: GravityShape::Ring { radius: -1.0 }, ..default() }, "shape"),
        (GravityField { region: GravityRegion::Cuboid { size: Vec3::NAN }, ..default() }, "region"),
        (
            GravityField { falloff: GravityFalloff::InverseSquare { radius: 0.0 }, ..default() },
            "falloff",
        ),
    ];
    let mut sim = Sim::new();
    let body =
        sim.spawn((RigidBody::Dynamic, Collider::sphere(1.0), Transform::from_xyz(3.0, 0.0, 0.0)));
    for (settings, name) in cases {
        let field = sim.spawn(());
        sim.watch(0.1, |sim| sim.insert(field, settings.clone()));
        assert_one_warning(field, &format!("GravityField::{name}"));
        assert!(sim.get::<LinearVelocity>(body).length() < G);
        sim.despawn(field);
    }
}

#[test]
fn a_bad_walker_or_camera_setting_is_replaced_and_named_once() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let cases = [
        (Walker { radius: -1.0, ..default() }, "Walker::radius"),
        (Walker { height: f32::NAN, ..default() }, "Walker::height"),
        (Walker { walk_speed: f32::INFINITY, ..default() }, "Walker::walk_speed"),
        (Walker { max_slope: 45.0, ..default() }, "Walker::max_slope"),
    ];
    for (settings, name) in cases {
        let walker = sim.spawn((
            settings.clone(),
            sim.stage * Transform::from_xyz(0.0, 1.0, 0.0),
            WalkIntent { movement: Vec2::Y, ..default() },
        ));
        sim.watch(1.0, |sim| sim.insert(walker, settings.clone()));
        assert_one_warning(walker, name);
        assert!(sim.grounded(walker) && sim.place(walker).z < -4.0);
        sim.despawn(walker);
    }
    let walker = sim.walker(0.0, 0.0, 0.0);
    let camera = sim.camera(walker);
    sim.edit::<BodyCam>(camera).run.fov = -1.0;
    sim.run(0.1);
    assert_one_warning(camera, "BodyCam::run.fov");
    let not_a_walker = sim.spawn(Transform::default());
    let lost = sim.camera(not_a_walker);
    sim.run(0.1);
    assert_one_warning(lost, "no `Walker`. Give `CameraOf` the entity with the `Walker`");
    assert_all_finite(&mut sim);
}

#[test]
fn a_finite_setting_is_clamped_and_any_other_gets_its_default() {
    let mut sim = Sim::new();
    let settings = Walker { air_control: 1.01, step_height: -1.0, braking: f32::NAN, ..default() };
    let walker = sim.spawn(settings);
    let field = sim.spawn(GravityField { fade: -1.0, ..default() });
    sim.run(0.1);
    assert_eq!(
        *sim.get::<Walker>(walker),
        Walker { air_control: 1.0, step_height: 0.0, ..default() }
    );
    assert_eq!(*sim.get::<GravityField>(field), GravityField::default());
    assert_eq!(take_warnings().len(), 4);
}

#[test]
fn a_setting_that_is_checked_in_ticks_and_in_frames_is_still_named_once() {
    let mut sim = Sim::flat(144.0, odd_tilt());
    let walker = sim.walker(0.0, 0.0, 0.0);
    let model = sim.spawn(ChildOf(walker));
    sim.watch(0.2, |sim| sim.insert(model, SlopeAlign { weight: 2.0, ..default() }));
    assert_one_warning(model, "SlopeAlign::weight");
}

#[test]
fn a_refused_teleport_leaves_no_turn_waiting() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let walker = sim.walker(0.0, 0.0, 0.0);
    sim.run(0.1);
    let forward = sim.motion(walker).forward;
    sim.edit::<WalkerState>(walker).teleport_facing(Vec3::NAN, -forward);
    sim.edit::<Position>(walker).0 += 5.0 * forward;
    sim.run(0.1);
    assert_near!(degrees_between(sim.motion(walker).forward, forward), 0.0, 0.01);
}

#[test]
fn numbers_that_are_not_finite_never_reach_avian() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let walker = sim.walker(0.0, 0.0, 0.0);
    let camera = sim.camera(walker);
    for bad in [f32::NAN, f32::INFINITY, f32::MAX] {
        let frames = [
            MovementFrame::Look,
            MovementFrame::Toward(Vec3::splat(bad)),
            MovementFrame::Camera(Quat::from_array([bad; 4])),
        ];
        for frame in frames {
            let movement = if frame == MovementFrame::Look { Vec2::splat(bad) } else { Vec2::Y };
            *sim.intent(walker) = WalkIntent { movement, frame, lean: bad, ..default() };
            *sim.edit(walker) = Look { yaw: bad, pitch: bad };
            let mut state = sim.edit::<WalkerState>(walker);
            state.launch(Vec3::splat(bad));
            state.knock_back(Vec3::splat(bad));
            state.teleport_facing(Vec3::splat(bad), Vec3::splat(bad));
            sim.edit::<Gait>(walker).drive(Some(bad));
            sim.edit::<CameraShake>(camera).kick(Vec3::splat(bad), Vec3::ZERO);
            sim.run(0.1);
            assert_all_finite(&mut sim);
            assert!(sim.grounded(walker));
        }
        assert!(sim.sample(Vec3::splat(bad)).gravity.is_finite());
    }
}

#[test]
fn the_exact_centre_of_any_field_is_harmless() {
    let shapes = [
        GravityShape::Point,
        GravityShape::Ring { radius: 2.0 },
        GravityShape::Disc { radius: 0.0 },
        GravityShape::Polyline(vec![Vec3::ZERO]),
        GravityShape::Collider,
        GravityShape::Custom,
    ];
    for shape in shapes {
        let mut sim = Sim::new();
        let field = GravityField {
            shape,
            falloff: GravityFalloff::InverseSquare { radius: 1.0 },
            ..default()
        };
        sim.spawn((field, Collider::sphere(1.0), CustomGravity::new(|_| Vec3::NAN)));
        sim.spawn((RigidBody::Dynamic, Collider::sphere(0.1), CollisionLayers::NONE));
        sim.spawn(Walker::default());
        sim.watch(0.2, assert_all_finite);
    }
}

#[test]
fn a_walker_spawned_inside_the_ground_or_another_walker_gets_out() {
    let mut sim = Sim::new().tilted(odd_tilt());
    sim.block([-5.0, -1.0, -5.0], [5.0, 0.0, 5.0]);
    sim.solid(grid_mesh(Vec2::splat(8.0), 0.5), Transform::from_xyz(20.0, 0.0, 0.0));
    let mut walkers =
        vec![sim.walker(0.0, -0.9, 0.0), sim.walker(20.1, -1.2, 0.2), sim.walker(20.0, -0.4, 2.0)];
    walkers.extend([0; 3].map(|_| sim.walker(3.0, 0.0, 0.0)));
    let planet = sim.planet(Vec3::X * 200.0, 10.0);
    let buried =
        [0.0, 5.0].map(|z| sim.spawn((Walker::default(), Transform::from_xyz(200.0, 0.0, z))));
    sim.watch(2.0, assert_all_finite);
    for &walker in &walkers {
        assert_near!(sim.place(walker).y, STANDING, 0.002, "at {}", sim.place(walker));
        assert!(
            walkers.iter().all(|&other| other == walker
                || sim.position(other).distance(sim.position(walker)) > 0.6)
        );
    }
    for walker in buried {
        assert_near!(sim.position_on(planet, walker).length(), 10.0 + STANDING, 0.002);
    }
}

#[test]
fn the_level_can_vanish_or_be_replaced_underfoot() {
    let mut sim = Sim::at_fps(100.0);
    let mut planet = sim.planet(Vec3::ZERO, 20.0);
    let player = sim.player(0.0, 20.0, 0.0);
    sim.camera(player);
    sim.press(KeyCode::KeyW);
    for radius in [22.0, 18.0] {
        sim.run(0.5);
        sim.despawn(planet);
        sim.watch(0.2, assert_all_finite);
        assert!(!sim.grounded(player) && sim.get::<LocalGravity>(player).field.is_none());
        planet = sim.planet(Vec3::ZERO, radius);
        sim.watch(2.0, assert_all_finite);
        assert_eq!(sim.motion(player).ground.map(|ground| ground.body), Some(planet));
    }
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn bad_numbers_in_moves_water_and_curves_never_reach_avian() {
    for bad in [f32::NAN, f32::INFINITY, f32::MAX, -1.0, 0.0] {
        let mut sim = Sim::flat(64.0, odd_tilt());
        let wall = sim.block([-9.0, 0.0, -0.5], [-1.0, 1.5, -9.0]);
        sim.insert(wall, Climbable);
        let all = Vec3::splat(bad);
        let waters = [
            WaterVolume { density: bad, drag: bad, ..WaterVolume::ocean(bad) },
            WaterVolume { current: all, swirl: all, ..WaterVolume::pool(all) },
            WaterVolume { density: bad, current: all, ..WaterVolume::pool(Vec3::splat(4.0)) },
        ];
        for water in waters {
            sim.spawn((water, sim.stage * Transform::from_xyz(6.0, 2.0, 0.0)));
        }
        sim.spawn((Ball::football(), sim.stage * Transform::from_xyz(5.0, 2.0, 1.0)));
        let walkers = [-6.0, -3.0, 0.0, 2.0, 6.0, 12.0, 15.0].map(|x| sim.walker(x, 0.1, 0.0));
        sim.insert(
            walkers[0],
            Climb { speed: bad, side_speed: bad, jump_speed: bad, max_grab_speed: bad },
        );
        sim.insert(walkers[1], Mantle { height: bad, speed: bad, max_grab_speed: bad });
        sim.insert(walkers[2], WallWalk { pull: bad, reach: bad, ..default() });
        let jetpack = Jetpack { thrust: bad, roll_rate: bad, righting: bad, ..default() };
        sim.insert(walkers[3], (jetpack, BrakeTarget(Entity::PLACEHOLDER)));
        sim.insert(walkers[4], Swim { speed: bad, glide_time: bad, float_speed: bad, ..default() });
        let pace = CurveSettings { speed: bad, acceleration: bad, join_time: bad, ..default() };
        sim.insert(walkers[5], (pace, FollowCurve::through([Vec3::ONE, Vec3::splat(9.0)])));
        sim.insert(walkers[6], FollowCurve::through([all, Vec3::X]).on(Entity::PLACEHOLDER));
        sim.watch(1.0, |sim| {
            for walker in walkers {
                let (movement, jump) = (Vec2::Y, true);
                *sim.intent(walker) =
                    WalkIntent { movement, jump, rise: bad, lean: bad, turn: all, ..default() };
            }
            assert_all_finite(sim);
        });
        let warnings = take_warnings().join("\n");
        for name in ["Climb::speed", "Mantle::height", "Swim::speed", "WaterVolume::density"] {
            assert_eq!(warnings.contains(name), bad != 0.0, "{name} {bad}");
        }
    }
}
