//! A step is what a person could step on.

use crate::support::{harness::*, scenes::*};

#[test]
fn a_stepped_face_is_a_wall_and_narrow_stairs_are_not() {
    for mut sim in floors() {
        let cases = pairs(pairs([0.02, 0.05, 0.25], [0.3, 0.15, 0.1]), [0.0, 0.1]);
        let cases = lanes(6.0, cases).into_iter().map(|(x, ((tread, rise), slant))| {
            sim.stairs(vec3(x, 0.0, -2.0), (6.0 / rise) as u8, rise, tread, 30.0);
            let walker = sim.walker(x - 7.0 * slant, 0.0, 0.0);
            (sim.walk(walker, vec3(slant, 0.0, -1.0)), tread, rise)
        });
        let cases: Vec<_> = cases.collect();
        let tracks = sim.track(4.0);
        for (walker, tread, rise) in cases {
            let height = tracks[&walker].highest() - STANDING;
            let is_right = if tread < 0.25 { height < 0.7 } else { height > 5.8 };
            assert!(is_right, "{height} m up {rise} m courses that are set back {tread} m");
        }
    }
}

#[test]
fn low_things_are_crossed_however_steep_their_near_side() {
    let ridge = |degrees: f32| {
        let run = 0.25 / degrees.to_radians().tan();
        let section = [vec2(0.0, run), vec2(0.25, 0.0), vec2(0.0, -run)];
        let corners = pairs([-4.0, 4.0], section).into_iter().map(|(x, at)| vec3(x, at.x, at.y));
        (Collider::convex_hull(corners.collect()).unwrap(), at(0.0, 0.0, 0.0))
    };
    let plank = |degrees: f32| {
        let length = 0.24 / degrees.to_radians().sin().abs();
        let roll = Quat::from_rotation_x(degrees.to_radians());
        (Collider::cuboid(8.0, 0.03, length), at(0.0, 0.12, 0.0).with_rotation(roll))
    };
    let lying = at(0.0, 0.125, 0.0).with_rotation(Quat::from_rotation_z(90.0_f32.to_radians()));
    let things = [
        ("strip", (Collider::cuboid(8.0, 0.25, 0.01), at(0.0, 0.125, 0.0))),
        ("plank", plank(50.0)),
        ("overhanging plank", plank(-50.0)),
        ("ridge", ridge(55.0)),
        ("sharp ridge", ridge(75.0)),
        ("log", (Collider::cylinder(0.125, 8.0), lying)),
    ];
    for mut sim in floors() {
        let gaits = [(1.0, 0.0), (0.2, 0.0), (1.0, 0.5)];
        let cases = lanes(10.0, pairs(things.clone(), gaits)).into_iter();
        let cases = cases.map(|(x, ((name, (collider, pose)), (pace, slant)))| {
            sim.solid(collider, at(x, 0.0, -1.0) * pose);
            let walker = sim.walker(x, 0.0, 0.0);
            sim.intent(walker).movement = vec2(slant, 1.0).normalize() * pace;
            (walker, (name, pace, slant))
        });
        let cases: Vec<_> = cases.collect();
        let tracks = sim.track(2.5);
        for (walker, case) in cases {
            let (track, (_, pace, slant)) = (&tracks[&walker], case);
            let unhindered = 5.0 * pace * 2.4 / slant.hypot(1.0);
            assert!(-track.end().z > 0.95 * unhindered, "{case:?}: it got to {}", track.end());
            assert!(track.highest() < STANDING + 0.3, "{case:?}: thrown to {}", track.highest());
        }
    }
}

#[test]
fn a_loose_board_across_a_doorway_is_stepped_over() {
    for mut sim in floors() {
        let cases = lanes(10.0, pairs([0.15, 0.3, 0.6], [0.0, 1.0])).into_iter();
        let cases = cases.map(|(x, (width, gap))| {
            sim.block([x - 4.0, 0.0, -3.2], [x - 0.5, 2.5, -3.0]);
            sim.block([x + 0.5, 0.0, -3.2], [x + 4.0, 2.5, -3.0]);
            let pose = at(x, 0.075, -3.0 + 0.5 * width + gap);
            sim.prop(Collider::cuboid(2.0, 0.15, width), 20.0, pose);
            (sim.hiker(x, 0.0, 0.0), (width, gap))
        });
        let cases: Vec<_> = cases.collect();
        let tracks = sim.track(1.5);
        for (walker, case) in cases {
            assert!(tracks[&walker].end().z < -6.5, "{case:?}: {}", tracks[&walker].end());
            assert!(tracks[&walker].top_speed() < 7.0, "{case:?}");
        }
    }
}

#[test]
fn a_tiny_walker_walks_under_a_shelf() {
    for mut sim in floors() {
        sim.block([-5.0, 0.26, -4.0], [5.0, 0.28, -1.0]);
        let small = Walker { height: 0.18, radius: 0.03, crouch_height: 0.11, ..default() };
        let poses = [at(0.0, 0.095, 0.0), at(2.0, 0.095, 0.0).with_scale(Vec3::splat(0.1))];
        let [set, scaled] = poses.map(|pose| sim.stage * pose);
        let mice = [sim.spawn((small, set)), sim.spawn((Walker::default(), scaled))];
        mice.iter().for_each(|mouse| _ = sim.walk(*mouse, Vec3::NEG_Z));
        let tracks = sim.track(1.2);
        for mouse in mice {
            assert!(tracks[&mouse].highest() < 0.1, "{}", tracks[&mouse].highest());
            assert!(tracks[&mouse].end().z < -5.0);
        }
    }
}

#[test]
fn a_collider_of_the_games_own_shrinks_in_a_crouch_and_comes_back() {
    for mut sim in floors() {
        sim.block([-10.0, 1.2, -3.0], [10.0, 2.0, -1.0]);
        let own = [Collider::capsule(0.3, 1.2), Collider::cylinder(0.3, 1.8)];
        let walkers = lanes(3.0, own.clone()).into_iter().map(|(x, collider)| {
            let walker = sim.hiker(x, 0.0, 0.0);
            sim.intent(walker).crouch = true;
            sim.insert(walker, collider)
        });
        let walkers: Vec<_> = walkers.collect();
        sim.run(1.0);
        for &walker in &walkers {
            let bounds = sim.get::<Collider>(walker).shape_scaled().compute_local_aabb();
            assert_near!(bounds.mins.y, -0.9, 1e-3);
            assert_near!(bounds.maxs.y, 0.2, 1e-3);
            sim.intent(walker).crouch = false;
        }
        sim.run(1.0);
        for (walker, own) in walkers.into_iter().zip(own) {
            assert!(sim.place(walker).z < -4.0);
            assert_eq!(format!("{:?}", sim.get::<Collider>(walker)), format!("{own:?}"));
        }
    }
}
