//! Models that lie on the ground.

use planetwalk_movement::model::GroundAlignment;

use crate::{app::bad_input::*, movement::platforms::travelling_planet, support::harness::*};

fn animal() -> SlopeAlign {
    SlopeAlign::quadruped(1.6, 0.6)
}

impl Sim {
    /// A plain transform on the stage, and its model.
    fn figure(&mut self, align: SlopeAlign, feet: Vec3, yaw: f32) -> (Entity, Entity) {
        let pose = Transform::from_translation(feet).with_rotation(Quat::from_rotation_y(yaw));
        let owner = self.spawn(self.stage * pose);
        (owner, self.spawn((align, ChildOf(owner))))
    }

    /// Ground through the origin that rises toward −Z. Returns its normal.
    fn slope(&mut self, degrees: f32) -> Vec3 {
        let rotation = Quat::from_rotation_x(degrees.to_radians());
        let pose = Transform::from_translation(rotation * Vec3::NEG_Y).with_rotation(rotation);
        self.solid(Collider::cuboid(100.0, 2.0, 100.0), pose);
        rotation * Vec3::Y
    }

    /// A mesh of triangles with sides of `cell`, 40 m by 8 m.
    fn hills(&mut self, cell: f32, mut height: impl FnMut(Vec2) -> f32) {
        let flat = grid_mesh(vec2(8.0, 40.0), cell);
        let mesh = flat.shape().as_trimesh().unwrap();
        let points = mesh.vertices().iter().map(|point| point.with_y(height(point.xz()))).collect();
        self.solid(Collider::trimesh(points, mesh.indices().to_vec()), Transform::IDENTITY);
    }

    fn model_up(&self, model: Entity) -> Vec3 {
        *self.drawn(model).up()
    }
}

#[test]
fn every_heading_on_a_slope_is_kept_with_up_along_the_normal() {
    for tilt in [Quat::IDENTITY, odd_tilt(), Quat::from_xyzw(1.0, 0.0, 0.0, 0.0)] {
        for degrees in [30.0, 0.0, 44.0] {
            let mut sim = Sim::new().tilted(tilt);
            let normal = sim.slope(degrees);
            let mut figures = Vec::new();
            for yaw in (0..36_u8).map(|step| f32::from(step) * 10.0_f32.to_radians()) {
                for align in [SlopeAlign::default(), SlopeAlign::triangle(2.0, 1.0), animal()] {
                    figures.push((yaw, sim.figure(align, Vec3::Y * 0.2, yaw).1));
                }
            }
            sim.run(1.0);
            for (yaw, model) in figures {
                let pose = sim.drawn(model);
                assert_near!(degrees_between(*pose.up(), normal), 0.0, 0.1);
                let heading = Quat::from_rotation_y(yaw) * Vec3::NEG_Z;
                assert_near!(degrees_between(pose.forward().with_y(0.0), heading), 0.0, 0.02);
                assert_near!(pose.translation.length(), 0.0, 0.002);
                assert_near!(
                    degrees_between(sim.get::<SlopeFit>(model).normal.unwrap(), tilt * normal),
                    0.0,
                    0.1
                );
            }
        }
    }
}

#[test]
fn the_tilt_composes_with_rigs_rest_poses_and_scales_and_never_builds_up() {
    let mut sim = Sim::at_fps(100.0).tilted(odd_tilt());
    let normal = sim.slope(25.0);
    let walker = sim.walker(0.0, 0.1, 0.0);
    let rig_pose = Transform::from_xyz(0.0, -0.9, 0.0).with_rotation(Quat::from_rotation_z(0.2));
    let rig = sim.spawn((rig_pose.with_scale(vec3(-2.0, 2.0, 2.0)), ChildOf(walker)));
    let rest =
        Transform::from_rotation(Quat::from_rotation_x(-1.5)).with_scale(vec3(1.0, 2.0, 3.0));
    let model = sim.spawn((animal(), rest, ChildOf(rig)));
    sim.add_systems(Update, move |mut transforms: Query<&mut Transform>| {
        assert_eq!(*transforms.get_mut(model).unwrap(), rest);
    });
    sim.run(3.0);
    let level = GlobalTransform::from(sim.stage) * *sim.get::<Transform>(rig) * rest;
    let tilt = odd_tilt() * Quat::from_rotation_arc(Vec3::Y, normal) * odd_tilt().inverse();
    let (drawn, expected) = (
        sim.get::<GlobalTransform>(model).affine(),
        Mat3A::from_quat(tilt) * level.affine().matrix3,
    );
    assert!(drawn.matrix3.abs_diff_eq(expected, 0.01), "{drawn} {expected}");
    assert_near!(sim.on_stage(drawn.translation.into()).dot(normal), 0.0, 0.003);
    assert_near!(degrees_between(sim.up(walker), odd_tilt() * Vec3::Y), 0.0, 0.01);
}

#[test]
fn a_model_can_keep_its_own_heading_and_limits_hold() {
    let mut sim = Sim::new().tilted(odd_tilt());
    let normal = sim.slope(30.0);
    let (_, turned) = sim.figure(SlopeAlign { own_heading: true, ..animal() }, Vec3::ZERO, 0.3);
    sim.edit::<Transform>(turned).rotate_y(0.5);
    let limited = SlopeAlign { max_pitch: 0.1, max_roll: 0.2, ..animal() };
    let (_, limited) = sim.figure(limited, Vec3::ZERO, 0.8);
    sim.run(1.0);
    let heading = Quat::from_rotation_y(0.8) * Vec3::NEG_Z;
    assert_near!(degrees_between(sim.model_up(turned), normal), 0.0, 0.1);
    assert_near!(degrees_between(sim.drawn(turned).forward().with_y(0.0), heading), 0.0, 0.02);
    let (yaw, pitch, roll) = sim.drawn(limited).rotation.to_euler(EulerRot::YXZ);
    assert_near!(vec3(yaw, pitch, roll).distance(vec3(0.8, 0.1, 0.2)), 0.0, 1e-3);
}

#[test]
fn a_box_that_lies_on_the_slope_is_not_tilted_twice() {
    let mut sim = Sim::new().tilted(odd_tilt());
    let normal = sim.slope(20.0);
    let pose = sim.stage * Transform::from_xyz(0.0, 0.8, 0.0);
    let body =
        sim.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 0.6, 2.0), Friction::new(1.0), pose));
    let model = sim.spawn((animal(), Transform::from_xyz(0.0, -0.3, 0.0), ChildOf(body)));
    sim.run(3.0);
    assert_near!(degrees_between(sim.model_up(model), normal), 0.0, 0.2);
    assert_near!(sim.drawn(model).translation.dot(normal), 0.0, 0.005);
    assert_eq!(sim.get::<SlopeFit>(model).rays, 0);
}

#[test]
fn an_animal_settles_on_a_ridge_and_on_a_cube_planets_edge() {
    let long = SlopeAlign::quadruped(2.0, 0.6);
    let mut ridge = Sim::new().tilted(odd_tilt());
    ridge.hills(1.0, |place| -0.5 * place.y.abs());
    let mut cube = Sim::new();
    cube.stage.rotation = odd_tilt();
    let edge_up = Transform::from_xyz(0.0, -200.0_f32.sqrt(), 0.0)
        .with_rotation(Quat::from_rotation_x(45.0_f32.to_radians()));
    let planet = cube.solid(Collider::cuboid(20.0, 20.0, 20.0), edge_up);
    cube.insert(planet, GravityField::around(GravityShape::Collider, 0.0, G, 10.0));
    for (mut sim, fall) in [(ridge, 0.5), (cube, 1.0)] {
        let models: Vec<_> = (-120..=120_i8)
            .map(|offset| {
                let z = f32::from(offset) * 0.01;
                let walker = sim.walker(0.0, 0.15 - fall * z.abs(), z);
                sim.insert(walker, CollisionLayers::new(2, 1));
                sim.spawn((long.clone(), ChildOf(walker)))
            })
            .collect();
        sim.run(1.0);
        let settled: Vec<_> = models.iter().map(|&model| sim.model_up(model)).collect();
        sim.watch(0.5, |sim| {
            for (&model, &up) in models.iter().zip(&settled) {
                assert_near!(degrees_between(sim.model_up(model), up), 0.0, 0.1);
            }
        });
        assert!(settled[120].y > 0.999 && settled[0].z < -0.4 && settled[240].z > 0.4);
    }
}

#[test]
fn on_rough_ground_three_probes_halve_the_noise_of_one() {
    let mut sim = Sim::new().tilted(odd_tilt());
    let mut random = fastrand::Rng::with_seed(4);
    sim.hills(0.25, |_| 0.08 * random.f32());
    let figures = [SlopeAlign::default(), SlopeAlign::triangle(1.6, 1.0)]
        .map(|align| sim.figure(align, Vec3::Z * 10.0, 0.0));
    let tilts = sim.watch(8.0, |sim| {
        figures.map(|(owner, model)| {
            sim.edit::<Transform>(owner).translation += odd_tilt() * Vec3::NEG_Z * TICK;
            degrees_between(sim.model_up(model), Vec3::Y).powi(2)
        })
    });
    let [one, three] = [0, 1].map(|index| tilts.iter().map(|tilt| tilt[index]).sum::<f32>().sqrt());
    assert!(three < 0.5 * one, "{three} {one}");
}

#[test]
fn a_biped_lies_along_the_slope_once_it_dies_and_levels_in_the_air() {
    for fps in [30.0, 240.0] {
        let mut sim = Sim::at_fps(fps).tilted(odd_tilt());
        let normal = sim.slope(25.0);
        let walker = sim.walker(0.0, 0.05, 0.0);
        sim.edit::<Look>(walker).yaw = 1.0;
        let align = SlopeAlign { weight: 0.0, ..SlopeAlign::triangle(1.8, 0.5) };
        let model = sim.spawn((align, Transform::from_xyz(0.0, -0.9, 0.0), ChildOf(walker)));
        sim.run(0.5);
        assert_near!(degrees_between(sim.model_up(model), Vec3::Y), 0.0, 0.01);
        assert_eq!(sim.get::<SlopeFit>(model).rays, 0);

        sim.edit::<SlopeAlign>(model).weight = 1.0;
        // Games do this so that the living can walk through the dead.
        sim.insert(walker, Sensor);
        sim.run(0.1);
        assert!((5.0..20.0).contains(&degrees_between(sim.model_up(model), Vec3::Y)));
        sim.run(0.9);
        assert_near!(degrees_between(sim.model_up(model), normal), 0.0, 0.1);
        assert_near!(sim.drawn(model).translation.dot(normal), 0.0, 0.003);

        sim.edit::<WalkerState>(walker).launch(odd_tilt() * Vec3::Y * 10.0);
        sim.run(1.0);
        assert_near!(degrees_between(sim.model_up(model), Vec3::Y), 0.0, 0.1);
        assert_eq!(sim.get::<SlopeFit>(model).normal, None);
    }
}

#[test]
fn cliffs_walls_roofs_sensors_and_other_layers_are_no_ground_but_stairs_are() {
    let mut sim = Sim::new().tilted(odd_tilt());
    sim.block([-1.0, -9.0, -0.3], [30.0, 0.0, 5.0]);
    sim.block([2.0, -9.0, -5.0], [4.0, -0.8, -0.3]);
    sim.block([5.0, 0.0, -5.0], [7.0, 0.9, -0.5]);
    sim.block([8.0, -1.0, -5.0], [30.0, 0.0, 0.0]);
    sim.block([8.0, 0.9, -2.0], [10.0, 1.0, 2.0]);
    let sensor = sim.block([11.0, 0.0, -2.0], [13.0, 0.3, -0.5]);
    sim.insert(sensor, Sensor);
    let bush = sim.block([14.0, 0.0, -2.0], [16.0, 0.3, -0.5]);
    sim.insert(bush, CollisionLayers::new(4, LayerMask::ALL));
    sim.stairs(vec3(20.0, 0.0, 3.0), 20, 0.18, 0.3, 1.0);
    let align = SlopeAlign { layers: LayerMask::DEFAULT, ..animal() };
    let level =
        [0.0, 3.0, 6.0, 9.0, 12.0, 15.0].map(|x| sim.figure(align.clone(), Vec3::X * x, 0.0).1);
    let (_, climbing) = sim.figure(align, vec3(20.0, 1.98, -0.15), 0.0);
    sim.run(1.0);
    for (index, model) in level.into_iter().enumerate() {
        assert_near!(degrees_between(sim.model_up(model), Vec3::Y), 0.0, 0.05, "{index}");
        assert_near!(sim.drawn(model).translation.y, 0.0, 1e-3);
        let hits = sim.get::<SlopeFit>(model).probes.iter().filter(|probe| probe.hit.is_some());
        assert_eq!(hits.count(), if index < 3 { 2 } else { 4 });
    }
    assert_near!(degrees_between(sim.model_up(climbing), Vec3::Y), 31.0, 4.0);
}

#[test]
fn at_rest_it_casts_no_rays_until_the_ground_changes() {
    let mut sim = Sim::flat(144.0, odd_tilt());
    let walker = sim.walker(5.0, 0.0, 0.0);
    let models = [sim.figure(animal(), Vec3::ZERO, 0.0).1, sim.spawn((animal(), ChildOf(walker)))];
    let pitches = |sim: &mut Sim| {
        sim.run(1.0);
        sim.watch(0.2, |sim| {
            assert!(models.iter().all(|&model| sim.get::<SlopeFit>(model).rays == 0))
        });
        models.map(|model| (sim.get::<SlopeFit>(model).pitch.tan() * 160.0).round())
    };
    assert_eq!(pitches(&mut sim), [0.0; 2]);
    let plank = sim.block([-1.0, 0.0, -2.0], [6.0, 0.2, -0.6]);
    assert_eq!(pitches(&mut sim), [20.0; 2]);
    sim.edit::<Transform>(plank).translation += odd_tilt() * Vec3::Y * 0.1;
    assert_eq!(pitches(&mut sim), [30.0; 2]);
    sim.despawn(plank);
    assert_eq!(pitches(&mut sim), [0.0; 2]);
}

#[test]
fn on_a_planet_that_spins_and_travels_the_tilt_is_steady() {
    let mut sim = Sim::at_fps(144.0);
    let planet = travelling_planet(&mut sim, true, vec3(0.1, 0.3, 0.0));
    let ramp = Transform::from_rotation(odd_tilt())
        * Transform::from_xyz(0.0, 21.0, 0.0).with_rotation(Quat::from_rotation_x(0.4));
    sim.spawn((Collider::cuboid(6.0, 0.2, 6.0), ramp, ChildOf(planet)));
    let walker = sim.walker(0.0, 21.2, 0.0);
    let standing = Transform::from_rotation(odd_tilt()) * Transform::from_xyz(1.5, 21.1, 0.0);
    let plain = sim.spawn((standing, ChildOf(planet)));
    let models = [walker, plain].map(|owner| sim.spawn((animal(), ChildOf(owner))));
    sim.run(2.0);
    sim.watch(2.0, |sim| {
        for model in models {
            let on_planet = sim.get::<GlobalTransform>(model).reparented_to(sim.get(planet));
            assert_near!(degrees_between(*on_planet.up(), *ramp.up()), 0.0, 0.05);
        }
    });
}

#[test]
fn the_same_motion_agrees_at_30_and_240_fps() {
    let height = |place: Vec2| 0.5 * (0.7 * place.y).sin() + 0.2 * place.x;
    let [slow, fast] = [30.0, 240.0].map(|fps| {
        let mut sim = Sim::at_fps(fps).tilted(odd_tilt());
        sim.hills(0.5, height);
        let walker = sim.walker(0.0, 0.6, 15.0);
        sim.intent(walker).movement = Vec2::Y;
        let (owner, plain) = sim.figure(animal(), Vec3::ZERO, 0.0);
        sim.add_systems(Update, move |mut transforms: Query<&mut Transform>, time: Res<Time>| {
            let place = vec2(2.0, 15.0 - 4.0 * time.elapsed_secs());
            transforms.get_mut(owner).unwrap().translation =
                odd_tilt() * vec3(place.x, height(place), place.y);
        });
        let models = [plain, sim.spawn((animal(), ChildOf(walker)))];
        sim.run(1.0);
        let sample = |_| {
            sim.run(0.1);
            models.map(|model| sim.drawn(model).rotation)
        };
        (0..40).flat_map(sample).collect::<Vec<_>>()
    });
    assert!(slow.iter().any(|rotation| degrees_apart(*rotation, slow[0]) > 20.0));
    for (slow, fast) in slow.into_iter().zip(fast) {
        assert_near!(degrees_apart(slow, fast), 0.0, 0.5);
    }
}

#[test]
fn odd_probes_bad_settings_and_no_parent_do_no_harm() {
    let mut sim = Sim::new().tilted(odd_tilt());
    let normal = sim.slope(20.0);
    let with =
        |points: &[Vec2]| SlopeAlign { probes: ProbeLayout::Points(points.to_vec()), ..default() };
    let tilted = [
        with(&[Vec2::X, Vec2::ZERO, Vec2::NEG_X]),
        with(&[Vec2::ONE; 3]),
        SlopeAlign::quadruped(0.0, 0.0),
    ];
    let mut tilted = tilted.map(|align| sim.figure(align, Vec3::ZERO, 0.4).1).to_vec();
    tilted.push(sim.spawn((animal(), sim.stage)));
    let (_, level) = sim.figure(with(&[]), Vec3::ZERO, 0.0);
    let (flattened, _) = sim.figure(animal(), Vec3::ZERO, 0.0);
    sim.edit::<Transform>(flattened).scale = Vec3::ZERO;
    let (_, bad) = sim.figure(SlopeAlign::quadruped(f32::NAN, 1.0), Vec3::ZERO, 0.0);
    sim.run(1.0);
    assert_one_warning(bad, "SlopeAlign::probes");
    assert_all_finite(&mut sim);
    for model in tilted {
        assert_near!(degrees_between(sim.model_up(model), normal), 0.0, 0.1);
    }
    assert_near!(degrees_between(sim.model_up(level), Vec3::Y), 0.0, 0.01);
}

#[test]
fn a_boulder_at_one_foot_is_no_ground() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let boulders = [
        (Collider::sphere(0.5), 0.5),
        (Collider::cuboid(0.6, 1.0, 0.6), 0.5),
        (Collider::capsule(0.45, 0.2), 0.45),
    ];
    let mut models = Vec::new();
    for ((boulder, y), row) in boulders.into_iter().zip([0.0, 5.0, 10.0]) {
        for step in 0..12_u8 {
            let (x, ahead) = (4.0 * f32::from(step), 0.8 + 0.05 * f32::from(step));
            sim.solid(boulder.clone(), Transform::from_xyz(x + 0.4, y, row - ahead));
            let walker = sim.walker(x, 0.0, row);
            models.push((
                walker,
                sim.spawn((animal(), Transform::from_xyz(0.0, -0.9, 0.0), ChildOf(walker))),
            ));
        }
    }
    sim.run(1.0);
    for (walker, model) in models {
        assert_near!(
            degrees_between(sim.model_up(model), Vec3::Y),
            0.0,
            3.0,
            "{}",
            sim.place(walker)
        );
        assert_near!(
            sim.drawn(model).translation.distance(sim.place(walker) - Vec3::Y * 0.9),
            0.0,
            0.01
        );
    }
}

#[test]
fn a_model_rises_with_its_owners_jump_and_lands_on_the_floor() {
    for fps in [30.0, 240.0] {
        let mut sim = Sim::flat(fps, odd_tilt());
        let walker = sim.walker(0.0, 0.0, 0.0);
        sim.edit::<Walker>(walker).jump_height = 0.5;
        let pose = sim.stage * Transform::from_xyz(5.0, 0.9, 0.0);
        let body = sim.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 1.8, 1.0), pose));
        let models = [walker, body]
            .map(|it| sim.spawn((animal(), Transform::from_xyz(0.0, -0.9, 0.0), ChildOf(it))));
        sim.run(0.3);
        sim.intent(walker).jump = true;
        sim.edit::<LinearVelocity>(body).0 = odd_tilt() * Vec3::Y * G.sqrt();
        let heights = sim.watch(1.5, |sim| models.map(|model| sim.drawn(model).translation.y));
        for model in [0, 1] {
            assert_near!(
                heights.iter().map(|it| it[model]).fold(0.0, f32::max),
                0.5,
                0.03,
                "{model}"
            );
            assert_near!(
                heights.iter().map(|it| it[model]).fold(0.0, f32::min),
                0.0,
                0.03,
                "{model}"
            );
        }
    }
}

#[test]
fn a_model_that_is_no_longer_aligned_leaves_no_pitch_for_locomotion_to_step_by() {
    let mut sim = Sim::new().tilted(odd_tilt());
    sim.slope(30.0);
    let (_, model) = sim.figure(animal(), Vec3::Y * 0.2, 0.0);
    sim.run(1.0);
    assert_near!(sim.get::<GroundAlignment>(model).pitch.to_degrees(), 30.0, 0.2);
    sim.remove::<SlopeAlign>(model);
    sim.run(0.1);
    assert_eq!(sim.get::<GroundAlignment>(model).pitch, 0.0);
    assert_near!(degrees_between(sim.model_up(model), Vec3::Y), 0.0, 0.1);
}
