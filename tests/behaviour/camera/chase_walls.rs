//! The chase camera among walls, poles and passers-by.

use super::chase_cam::{AT_REST, longest_step};
use crate::support::{harness::*, scenes::*};

/// Boxes between two corners each, as one triangle mesh.
fn mesh_of(boxes: &[[Vec3; 2]]) -> Collider {
    let mesh_of = |&[from, to]: &[Vec3; 2]| {
        Mesh::from(Cuboid::from_corners(from, to)).translated_by(from.midpoint(to))
    };
    let mut all = mesh_of(&boxes[0]);
    boxes[1..].iter().for_each(|one| all.merge(&mesh_of(one)).unwrap());
    Collider::trimesh_from_mesh(&all).unwrap()
}

fn gap_to(point: Vec3, [from, to]: [Vec3; 2]) -> f32 {
    point.distance(point.clamp(from.min(to), from.max(to)))
}

#[test]
fn poles_rails_walkers_balls_and_crates_pass_behind_the_player_unnoticed() {
    for mut sim in floors() {
        let cameras = [-60.0, -40.0, -20.0, 0.0, 20.0, 40.0, 60.0].map(|z| {
            let walker = sim.walker(0.0, 0.0, z);
            if z < 10.0 {
                sim.walk(walker, Vec3::X);
            }
            sim.chase(walker)
        });
        sim.solid(Collider::cylinder(0.03, 4.0), at(4.0, 2.0, -59.0));
        let floor = [vec3(-5.0, -1.0, -45.0), vec3(30.0, 0.001, -35.0)];
        let pole = [vec3(4.0, 0.0, -39.0), vec3(4.06, 4.0, -38.94)];
        sim.solid(mesh_of(&[floor, pole]), default());
        sim.block([2.0, 1.55, -19.0], [8.0, 1.65, -18.9]);
        sim.walker(4.0, 0.0, 1.0);
        let passer = sim.walker(-3.0, 0.0, 21.0);
        sim.walk(passer, Vec3::X);
        let pose = sim.stage * at(-3.0, 1.6, 41.0);
        let ball = sim.spawn((Ball::tennis(), GravityScale(0.0), pose));
        let crated = sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 20.0, at(-3.0, 1.6, 61.5));
        sim.insert(crated, GravityScale(0.0));
        for body in [ball, crated] {
            sim.set_velocity(body, Vec3::X * 4.0);
        }
        sim.run(0.1);
        let seen = sim.watch(1.6, |sim| cameras.map(|camera| sim.behind(camera).distance(AT_REST)));
        assert!(sim.place(ball).x > 1.0 && sim.place(passer).x > 1.0);
        for lane in 0..cameras.len() {
            assert_near!(largest(seen.iter().map(|all| all[lane])), 0.0, 0.01, "lane {lane}");
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Build {
    Block,
    Mesh,
    Planks,
}

fn build(sim: &mut Sim, how: Build, [from, to]: [Vec3; 2]) {
    match how {
        Build::Block => _ = sim.block(from.into(), to.into()),
        Build::Mesh => _ = sim.solid(mesh_of(&[[from, to]]), default()),
        Build::Planks => {
            for x in (0..((to.x - from.x) / 0.2) as u8).map(|plank| from.x + 0.2 * f32::from(plank))
            {
                sim.block(from.with_x(x).into(), to.with_x(x + 0.2).into());
            }
        }
    }
}

#[test]
fn it_eases_in_before_a_wall_that_the_player_passes_and_eases_back_out() {
    let mut sim = Sim::flat(60.0, odd_tilt());
    let walls =
        [(Build::Block, 6.0), (Build::Mesh, 6.0), (Build::Block, 0.1), (Build::Planks, 0.1)];
    // From far off at a walk and at a run, and from a standstill right at the corner.
    let cases = lanes(15.0, pairs(walls, [(5.0, false), (8.0, true), (0.25, true)]));
    let lanes: Vec<_> = (cases.iter())
        .map(|&(z, ((how, depth), (start, run)))| {
            let wall = [vec3(0.0, 0.0, z + 1.0), vec3(6.0, 4.0, z + 1.0 + depth)];
            build(&mut sim, how, wall);
            let walker = sim.walker(-start, 0.0, z);
            sim.intent(walker).run = run;
            (walker, sim.chase(walker), wall)
        })
        .collect();
    sim.run(0.3);
    lanes.iter().for_each(|lane| _ = sim.walk(lane.0, Vec3::X));
    let seen = sim.watch(4.5, |sim| {
        Vec::from_iter(lanes.iter().map(|lane| (sim.drawn(lane.1).translation, sim.drawn(lane.0))))
    });
    for (index, ((_, camera, wall), case)) in lanes.iter().zip(&cases).enumerate() {
        let places = || seen.iter().map(|all| all[index].0);
        let step = longest_step(places());
        assert!(step < 0.5, "{step} m in one frame, {case:?}");
        assert!(smallest(places().map(|place| gap_to(place, *wall))) > 0.15, "{case:?}");
        let beside = seen.iter().filter(|all| (2.0..6.0).contains(&all[index].1.translation.x));
        assert!(largest(beside.map(|all| all[index].0.z)) < wall[0].z, "{case:?}");
        assert_near!(sim.behind(*camera).distance(AT_REST), 0.0, 0.05, "{case:?}");
    }
}

#[test]
fn it_eases_in_as_the_player_turns_it_into_a_wall_or_a_door_slides_behind() {
    let mut sim = Sim::flat(60.0, odd_tilt());
    let cases = lanes(20.0, pairs([0.6, 1.0, 2.0], [90.0, 180.0_f32]));
    let mut lanes: Vec<_> = (cases.iter())
        .map(|&(z, (gap, rate))| {
            let wall = [vec3(gap, 0.0, z - 8.0), vec3(gap + 1.0, 5.0, z + 8.0)];
            build(&mut sim, Build::Block, wall);
            let walker = sim.walker(0.0, 0.0, z);
            (walker, sim.chase(walker), wall, rate)
        })
        .collect();
    let door = sim.platform([3.0, 3.0, 0.2], at(44.0, 1.5, 1.2), Vec3::X * 3.0);
    let walker = sim.walker(50.0, 0.0, 0.0);
    lanes.push((walker, sim.chase(walker), lanes[0].2, 0.0));
    sim.run(0.3);
    assert!(lanes.iter().all(|lane| sim.behind(lane.1).distance(AT_REST) < 0.01));
    let seen = sim.watch(2.0, |sim| {
        lanes
            .iter()
            .for_each(|lane| sim.edit::<Look>(lane.0).turn(lane.3.to_radians() / 60.0, 0.0));
        if (49.0..51.0).contains(&sim.place(door).x) {
            assert!(sim.behind(lanes[6].1).z < 1.0);
        }
        Vec::from_iter(lanes.iter().map(|lane| sim.drawn(lane.1).translation))
    });
    for (index, lane) in lanes.iter().enumerate() {
        let step = longest_step(seen.iter().map(|all| all[index]));
        assert!(step < 0.5, "{step} m in one frame, lane {index}");
        assert!(smallest(seen.iter().map(|all| gap_to(all[index], lane.2))) > 0.15);
    }
}

#[test]
fn a_wall_that_appears_pushes_it_in_at_once_and_it_backs_out_gently() {
    for (how, depth) in [(Build::Block, 0.1), (Build::Block, 5.0), (Build::Mesh, 5.0)] {
        let mut sim = Sim::flat(60.0, odd_tilt());
        let walker = sim.walker(0.0, 0.0, 0.0);
        let camera = sim.chase(walker);
        sim.run(0.5);
        let corners = [vec3(-5.0, 0.0, 2.0), vec3(5.0, 5.0, 2.0 + depth)];
        let wall = match how {
            Build::Mesh => sim.solid(mesh_of(&[corners]), default()),
            _ => sim.block(corners[0].into(), corners[1].into()),
        };
        sim.update();
        assert_near!(sim.drawn(camera).translation.z, 1.805, 0.002, "{how:?} {depth}");
        sim.despawn(wall);
        sim.run(0.25);
        assert_near!(sim.drawn(camera).translation.z, 4.0 - 2.195 / std::f32::consts::E, 0.005);
    }
}

#[test]
fn backed_against_a_wall_it_rises_or_goes_aside_and_still_shows_the_way_ahead() {
    for mut sim in floors() {
        let cases = lanes(12.0, pairs([None, Some(2.0)], [0.0, -0.6, 0.6, 1.57]));
        let cameras = Vec::from_iter(cases.iter().map(|&(x, (ceiling, pitch))| {
            sim.block([x - 5.0, 0.0, 5.0], [x + 5.0, 9.0, 6.0]);
            ceiling.map(|y| sim.block([x - 5.0, y, -5.0], [x + 5.0, y + 0.5, 6.0]));
            let walker = sim.walker(x, 0.0, 0.0);
            sim.edit::<Look>(walker).pitch = pitch;
            sim.walk(walker, Vec3::Z);
            sim.chase(walker)
        }));
        sim.run(0.1);
        let seen = sim.watch(2.5, |sim| {
            let places = cameras.iter().zip(&cases).map(|(&camera, case)| {
                let (from_body, place) = (sim.behind(camera), sim.drawn(camera).translation);
                let gap = from_body.distance(Vec3::Y * from_body.y.clamp(-0.6, 0.6)) - 0.3;
                assert!(gap > 0.05 && place.z < 4.85 && place.y > 0.15, "{place} {gap} {case:?}");
                assert!(case.1.0.is_none_or(|ceiling| place.y < ceiling - 0.15));
                assert_near!(sim.get::<CameraRig>(camera).target_distance().unwrap(), gap, 0.01);
                // The way ahead is always in the picture, and so is the walker until the camera is nearly over it.
                let ahead = place + Quat::from_rotation_x(case.1.1) * Vec3::NEG_Z;
                assert!(sim.off_centre(camera, ahead) < 16.0, "{case:?}");
                let head = place - from_body + Vec3::Y * 0.6;
                assert!(gap < 0.9 || sim.off_centre(camera, head) < 25.0, "{gap} {case:?}");
                place
            });
            Vec::from_iter(places)
        });
        for (index, (camera, case)) in cameras.iter().zip(&cases).enumerate() {
            let places = Vec::from_iter(seen.iter().map(|all| all[index]));
            let jump = places.windows(3).find(|it| it[1].distance(it[2]) > 0.5);
            assert_eq!(jump, None, "{case:?}");
            let near = sim.get::<CameraRig>(*camera).target_distance().unwrap();
            assert!((0.25..1.0).contains(&near), "{near} {case:?}");
        }
    }
}

#[test]
fn in_a_random_town_with_a_wild_mouse_it_is_never_in_a_wall() {
    let mut random = fastrand::Rng::with_seed(18);
    let mut sim = Sim::flat(50.0, odd_tilt());
    let houses = Vec::from_iter((0..49_u8).map(|plot| {
        let middle = vec3(f32::from(plot % 7) - 3.0, 0.0, f32::from(plot / 7) - 3.0) * 5.0 + 2.5;
        let half = random_vector(&mut random).abs() * vec3(1.6, 2.0, 1.6) + 0.25;
        let house = [(middle - half).with_y(0.0), middle + half];
        build(&mut sim, if plot % 2 == 0 { Build::Block } else { Build::Mesh }, house);
        house
    }));
    let walkers = [-10.0, -5.0, 0.0, 5.0].map(|x| sim.walker(x, 0.0, 0.0));
    let cameras = walkers.map(|walker| sim.chase(walker));
    for _ in 0..20 {
        let turns = walkers.map(|walker| {
            let way = random_vector(&mut random) * 12.0 - sim.place(walker);
            sim.walk(walker, way);
            (sim.intent(walker).run, sim.intent(walker).jump) = (random.bool(), random.bool());
            random_vector(&mut random).xy() * vec2(0.15, 0.04)
        });
        sim.watch(0.5, |sim| {
            for ((walker, camera), turn) in walkers.into_iter().zip(cameras).zip(turns) {
                let place = sim.drawn(camera).translation;
                let gap = smallest(houses.iter().map(|house| gap_to(place, *house))).min(place.y);
                assert!(gap > 0.14, "{gap} m from a wall at {place}");
                sim.edit::<Look>(walker).turn(turn.x, turn.y);
            }
        });
    }
}

#[test]
fn a_door_and_a_parked_crate_are_walls_and_a_row_of_finely_meshed_poles_is_not() {
    for mut sim in floors().skip(sweep(1, 0)) {
        sim.platform([1.0, 2.1, 0.05], at(0.0, 1.05, 2.0), Vec3::ZERO);
        sim.platform([1.0, 1.0, 1.0], at(10.0, 1.6, 2.5), Vec3::ZERO);
        let pole = Cylinder::new(0.03, 4.0).mesh().resolution(16).segments(80).build();
        for z in [1.0, 2.0, 3.0] {
            sim.solid(Collider::trimesh_from_mesh(&pole).unwrap(), at(20.05, 2.0, z));
        }
        let cameras = [0.0, 10.0, 20.0].map(|x| {
            let walker = sim.walker(x, 0.0, 0.0);
            sim.chase(walker)
        });
        sim.run(0.2);
        assert_near!(sim.behind(cameras[0]).z, 1.78, 0.01);
        sim.run(1.5);
        assert_near!(sim.behind(cameras[1]).z, 1.8, 0.01);
        assert_near!(sim.behind(cameras[2]).z, 4.0, 0.01);
    }
}

#[test]
fn looking_up_on_a_finely_meshed_planet_it_stays_above_the_ground() {
    let mut sim = Sim::at_fps(60.0);
    let ground = Collider::trimesh_from_mesh(&Sphere::new(6.0).mesh().ico(30).unwrap()).unwrap();
    sim.spawn((RigidBody::Static, ground, GravityField::planet(6.0, G)));
    let player = sim.player(0.0, 6.0, 0.0);
    let camera = sim.chase(player);
    sim.press(KeyCode::KeyW);
    let seen = sim.watch(4.0, |sim| {
        sim.turn_mouse(1.0, 0.4);
        sim.drawn(camera).translation
    });
    assert!(smallest(seen.iter().map(|place| place.length())) > 6.15);
    assert!(longest_step(seen) < 0.5);
}
