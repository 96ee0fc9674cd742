//! Magnetic boots.

use crate::support::{harness::*, scenes::*};

/// The axes of `body` that a walker stands along in turn, while it walks for `seconds`.
fn faces_walked(sim: &mut Sim, body: Entity, walker: Entity, seconds: f32) -> Vec<IVec3> {
    let (mut faces, mut last) = (Vec::new(), (sim.position_on(body, walker), sim.up(walker)));
    let (start, tick) = (last.0, sim.tick_length());
    for _ in 0..(seconds / tick) as usize {
        let before = sim.world().resource::<Time<Fixed>>().elapsed_secs();
        sim.tick();
        let elapsed = sim.world().resource::<Time<Fixed>>().elapsed_secs() - before;
        let (place, up) = (sim.position_on(body, walker), sim.up(walker));
        assert_near!(place.x, start.x, 0.05, "{faces:?}");
        assert!(sim.grounded(walker) && sim.is_in(walker, WallWalk::MODE), "{place} {faces:?}");
        assert_near!(place.distance(last.0) / elapsed, 0.0, 10.0, "{place}");
        assert_near!(degrees_between(up, last.1) / elapsed, 0.0, 330.0);
        last = (place, up);
        let up = sim.get::<Rotation>(body).inverse() * up;
        faces.extend((up.abs().max_element() > 0.999).then(|| up.round().as_ivec3()));
        faces.dedup();
    }
    faces
}

#[test]
fn boots_walk_round_the_inside_of_a_room_with_or_without_gravity() {
    for (mut sim, has_gravity) in
        odd_stages().zip([false, true]).chain(odd_stages().zip([true, false]))
    {
        let room = sim.block([-4.0, -1.0, -4.0], [4.0, 0.0, 4.0]);
        sim.block([-4.0, 5.0, -4.0], [4.0, 6.0, 4.0]);
        for (x, z) in [(0.0, -7.0), (0.0, 7.0), (-7.0, 0.0), (7.0, 0.0)] {
            sim.block([x - 4.0, 0.0, z - 4.0], [x + 4.0, 5.0, z + 4.0]);
        }
        if !has_gravity {
            sim.insert_resource(Gravity::ZERO);
        }
        let walker = sim.player_with([2.5, 0.05, 0.0], WallWalk::default());
        sim.run(0.5);
        sim.press(KeyCode::KeyW);
        let faces = faces_walked(&mut sim, room, walker, 5.5);
        assert_eq!(faces[..5], [IVec3::Y, IVec3::Z, IVec3::NEG_Y, IVec3::NEG_Z, IVec3::Y]);
    }
}

#[test]
fn boots_walk_round_a_tumbling_hull_in_zero_gravity() {
    for case in 0..3 {
        for mut sim in odd_stages() {
            sim.insert_resource(Gravity::ZERO);
            let hull = sim.prop(Collider::cuboid(5.0, 4.0, 6.0), 50_000.0, Transform::default());
            let mesh = Collider::trimesh_from_mesh(&Cuboid::new(5.0, 4.0, 6.0).into()).unwrap();
            sim.insert(
                hull,
                (LinearVelocity(vec3(0.3, 0.2, 0.0)), AngularVelocity(vec3(0.3, -0.2, 0.25))),
            );
            if case > 0 {
                sim.insert(hull, (RigidBody::Kinematic, mesh));
            }
            let walker = sim.player_with([0.0, 2.5, 0.0], WallWalk::default());
            sim.run(1.0);
            // Landing on something that turns has changed its heading.
            let ahead = sim.get::<Rotation>(hull).0 * Vec3::NEG_Z;
            let state = sim.get::<WalkerState>(walker).clone();
            sim.edit::<Look>(walker).face(ahead, &state);
            sim.press(KeyCode::KeyW);
            if case == 2 {
                sim.press(KeyCode::ShiftLeft);
            }
            let faces = faces_walked(&mut sim, hull, walker, 7.5);
            assert_eq!(faces[..5], [IVec3::Y, IVec3::NEG_Z, IVec3::NEG_Y, IVec3::Z, IVec3::Y]);
        }
    }
}

#[test]
fn boots_take_stairs_upright_and_pass_walls_crates_and_other_layers() {
    for mut sim in odd_floors() {
        sim.stairs(vec3(0.0, 0.0, -2.0), 8, 0.2, 0.3, 30.0);
        sim.block([10.35, 0.0, 5.0], [11.0, 4.0, -30.0]);
        sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 60.0, at(20.0, 0.5, -2.0));
        let glass = sim.block([28.0, 0.0, -2.0], [32.0, 4.0, -3.0]);
        sim.insert(glass, CollisionLayers::new(0b10, LayerMask::ALL));
        let boots = WallWalk { layers: LayerMask(1), ..default() };
        let walkers =
            [0.0, 10.0, 20.0, 30.0].map(|x| sim.player_with([x, 0.0, 0.0], boots.clone()));
        sim.press(KeyCode::KeyW);
        sim.watch(2.0, |sim| {
            for (case, walker) in walkers.iter().enumerate() {
                assert_near!(
                    degrees_between(sim.up(*walker), sim.staged(Vec3::Y)),
                    0.0,
                    2.0,
                    "{case}"
                );
            }
        });
        assert_near!(sim.feet(walkers[0]), 1.6, 0.01);
    }
}

#[test]
fn a_jump_comes_back_to_the_ceiling_and_crouch_with_jump_lets_go() {
    for mut sim in odd_floors() {
        sim.block([-5.0, 0.0, -1.0], [5.0, 6.0, -2.0]);
        sim.block([-5.0, 6.0, -2.0], [5.0, 7.0, 20.0]);
        let walker = sim.player_with([0.0, 0.0, 0.0], WallWalk::default());
        sim.press(KeyCode::KeyW);
        sim.until(4.0, |sim| sim.place(walker).z > 3.0);
        sim.release(KeyCode::KeyW);
        sim.press(KeyCode::Space);
        let heights = sim.watch(1.5, |sim| sim.place(walker).y);
        assert_near!(smallest(heights), 6.0 - STANDING - 1.2, 0.05);
        assert_near!(sim.place(walker).y, 6.0 - STANDING, 0.01);
        sim.release(KeyCode::Space);
        sim.press(KeyCode::ControlLeft);
        sim.run(0.1);
        sim.tap(KeyCode::Space);
        sim.release(KeyCode::ControlLeft);
        sim.run(2.0);
        assert_near!(sim.feet(walker), 0.0, 0.01);
        assert_near!(degrees_between(sim.up(walker), sim.staged(Vec3::Y)), 0.0, 0.1);
    }
}

#[test]
fn boots_go_round_balls_plates_wedges_and_the_inside_of_a_drum() {
    for mut sim in odd_stages() {
        sim.insert_resource(Gravity::ZERO);
        let across = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
        let corners = [vec3(0.0, 0.0, 3.0), vec3(0.0, 0.0, -3.0), vec3(0.0, -4.0, 0.0)];
        let wedge = Collider::convex_hull(
            corners.iter().flat_map(|it| [it.with_x(-2.0), it.with_x(2.0)]).collect(),
        );
        let drum =
            Collider::trimesh_from_mesh(&Cylinder::new(3.0, 6.0).mesh().resolution(7).build())
                .unwrap();
        let shapes = [
            (Collider::sphere(1.0), at(0.0, -1.0, 0.0)),
            (Collider::cuboid(4.0, 0.05, 4.0), at(10.0, -0.025, 0.0)),
            (wedge.unwrap(), at(20.0, 0.0, 0.0)),
            (drum, at(30.0, 2.5, 0.0).with_rotation(across)),
        ];
        let walkers = shapes.map(|(shape, pose)| {
            sim.solid(shape, pose);
            sim.player_with([pose.translation.x, 0.1, 0.0], WallWalk::default())
        });
        sim.run(0.6);
        sim.press(KeyCode::KeyW);
        let mut turned = walkers.map(|walker| (sim.up(walker), 0.0));
        sim.watch(7.0, |sim| {
            for (case, (walker, (last, sum))) in walkers.iter().zip(&mut turned).enumerate() {
                assert!(sim.grounded(*walker), "{case} {}", sim.place(*walker));
                let up = sim.up(*walker);
                *sum += std::mem::replace(last, up).cross(up).dot(sim.staged(Vec3::X));
            }
        });
        assert!(turned.iter().all(|(_, sum)| sum.abs() > std::f32::consts::TAU), "{turned:?}");
    }
}
