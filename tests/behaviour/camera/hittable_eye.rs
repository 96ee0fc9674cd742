//! Whoever can see can be hit: a ray aimed at a walker's eye, or at its camera, hits that walker.

use crate::support::{harness::*, scenes::*};

impl Sim {
    /// Whether avian's rays hit `walker` when they are aimed at `point` from the front, the back and both sides.
    pub fn can_be_hit_at(&mut self, walker: Entity, point: Vec3) -> bool {
        let sides = [Dir3::X, Dir3::NEG_X, Dir3::Z, Dir3::NEG_Z].map(|it| self.stage.rotation * it);
        self.ask(move |rays: SpatialQuery| {
            sides.into_iter().all(|side| {
                let (filter, is_walker) = (SpatialQueryFilter::default(), |it| it == walker);
                // Parry casts rays at a capsule iteratively, and misses about one in 600, however deep it is aimed.
                [3.0, 2.3, 1.7].into_iter().any(|range| {
                    let origin = point - side * range;
                    rays.cast_ray_predicate(origin, side, range, true, &filter, &is_walker)
                        .is_some()
                })
            })
        })
    }

    pub fn camera_position(&self, camera: Entity) -> Vec3 {
        self.get::<GlobalTransform>(camera).translation()
    }
}

#[test]
fn the_eye_and_the_camera_stay_inside_any_collider_in_any_lean() {
    let with_antenna = Collider::compound(vec![
        (Vec3::ZERO, Quat::IDENTITY, Collider::cuboid(0.5, 1.6, 0.3)),
        (vec3(0.2, 0.9, 0.1), Quat::IDENTITY, Collider::cuboid(0.02, 0.6, 0.02)),
    ]);
    let colliders = [
        None,
        Some(Collider::capsule(0.15, 1.5)),
        Some(Collider::cuboid(0.25, 1.8, 0.7)),
        Some(Collider::cylinder(0.25, 1.8)),
        Some(Collider::cone(0.4, 1.8)),
        Some(Collider::sphere(0.5)),
        Collider::trimesh_from_mesh(&Cuboid::new(0.4, 1.8, 0.4).into()),
        Some(with_antenna),
    ];
    let deep = LeanSettings { manual_angle: 1.5, manual_rate: 9.0, spine_share: 1.0, ..default() };
    let settings = [
        (LeanSettings { manual_angle: 25.0_f32.to_radians(), ..default() }, default()),
        (deep, default()),
        (default(), GazeSettings { eye_depth: 0.0, ..default() }),
    ];
    for mut sim in odd_floors() {
        let mut cases = Vec::new();
        for (x, (collider, settings)) in lanes(5.0, pairs(colliders.clone(), settings.clone())) {
            for (z, crouch, scale) in [(0.0, false, 1.0), (5.0, true, 1.0), (10.0, false, 1.3)] {
                let pose = sim.stage * at(x, 1.2, z).with_scale(vec3(1.0, scale, 1.0));
                let walker = sim.spawn((Walker::default(), settings.clone(), pose));
                collider.iter().for_each(|it| _ = sim.insert(walker, it.clone()));
                sim.intent(walker).crouch = crouch;
                cases.push((walker, sim.camera(walker), (x, z)));
            }
        }
        sim.run(1.5);
        for (lean, yaw) in [(1.0, 0.0), (-1.0, 1.0)] {
            for (walker, ..) in &cases {
                sim.intent(*walker).lean = lean;
                sim.edit::<Look>(*walker).yaw = yaw;
            }
            for step in 0..8 {
                sim.run(0.15);
                for &(walker, camera, case) in &cases {
                    let eye = sim.get::<Gaze>(walker).eye;
                    assert!(
                        sim.can_be_hit_at(walker, eye),
                        "the eye of {case:?} at {}",
                        sim.on_stage(eye) - sim.place(walker)
                    );
                    // A body that still turns is drawn a part of a tick behind its collider.
                    let camera = sim.camera_position(camera);
                    assert!(
                        step < 7 || sim.can_be_hit_at(walker, camera),
                        "the camera of {case:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_eye_can_be_hit_in_every_tick_of_a_crouch_and_of_a_run_down_stairs() {
    for mut sim in odd_floors() {
        sim.stairs(Vec3::ZERO, 10, 0.3, 0.4, 3.0);
        let walkers = [sim.walker(0.0, 3.0, -5.0), sim.walker(9.0, 0.0, 0.0)];
        let camera = sim.camera(walkers[1]);
        sim.run(0.5);
        sim.walk(walkers[0], Vec3::Z);
        sim.intent(walkers[1]).crouch = true;
        walkers.iter().for_each(|walker| sim.intent(*walker).lean = 1.0);
        let heights = sim.watch(2.0, |sim| {
            for walker in walkers {
                let eye = sim.get::<Gaze>(walker).eye;
                let place = sim.place(walker);
                assert!(
                    sim.can_be_hit_at(walker, eye),
                    "{} from {place}",
                    sim.on_stage(eye) - place
                );
            }
            sim.drawn(camera).translation.y
        });
        assert!(sim.feet(walkers[0]) < 0.01);
        let fastest = largest(heights.windows(2).map(|pair| pair[0] - pair[1]));
        assert!(fastest < 0.13, "the camera sinks {fastest} m in a frame");
    }
}

#[test]
fn a_deep_lean_peeks_round_a_corner_and_whoever_it_sees_can_shoot_back() {
    for mut sim in odd_floors() {
        sim.block([-3.0, 0.0, -0.5], [0.25, 3.0, -0.6]);
        let beyond = sim.block([-3.0, 0.0, -10.0], [3.0, 3.0, -11.0]);
        let player = sim.player(0.0, 0.0, 0.0);
        sim.edit::<LeanSettings>(player).manual_angle = 25.0_f32.to_radians();
        sim.press(KeyCode::KeyE);
        sim.run(1.0);
        assert_eq!(sim.get::<GazeFocus>(player).hit.unwrap().collider, beyond);
        let sight = sim.get::<Gaze>(player).ray();
        let shot = sim.ask(move |rays: SpatialQuery| {
            rays.cast_ray(sight.get_point(8.0), -sight.direction, 20.0, true, &default())
        });
        assert_eq!(shot.map(|hit| hit.entity), Some(player));
    }
}

#[test]
fn a_spine_shows_the_whole_lean_and_its_camera_stays_inside_the_collider() {
    for mut sim in odd_floors() {
        let player = sim.player(0.0, 0.0, 0.0);
        sim.edit::<LeanSettings>(player).manual_angle = 40.0_f32.to_radians();
        let (camera, bone) = (sim.camera(player), sim.spawn((ChildOf(player), at(0.0, 0.0, 0.0))));
        sim.insert(player, SpineBone(bone));
        sim.press(KeyCode::KeyE);
        sim.watch(1.0, |sim| assert!(sim.can_be_hit_at(player, sim.camera_position(camera))));
        assert_near!(degrees_between(*sim.drawn(bone).up(), Vec3::Y), 40.0, 0.01);
        assert!(sim.drawn(camera).translation.x > 0.25);
    }
}
