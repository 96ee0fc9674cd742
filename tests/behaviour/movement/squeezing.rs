//! A walker never ends up beyond static geometry, and nothing that moves passes through it.

use crate::support::{harness::*, scenes::*};

/// How a test moves a body.
#[derive(Clone, Copy, Debug)]
enum Drive {
    Velocity,
    ByHand,
}

fn driven(sim: &mut Sim, size: [f32; 3], pose: Transform, velocity: Vec3, drive: Drive) -> Entity {
    match drive {
        Drive::Velocity => sim.platform(size, pose, velocity),
        Drive::ByHand => {
            let body = sim.platform(size, pose, Vec3::ZERO);
            sim.move_by_hand(body, velocity);
            body
        }
    }
}

fn crushes(sim: &Sim, walker: Entity) -> Vec<(Entity, Entity)> {
    let all = sim.recorded::<Crushed>().into_iter().filter(|crush| crush.entity == walker);
    all.map(|crush| (crush.by.body, crush.against.body)).collect()
}

#[test]
fn a_lift_or_a_piston_crushes_a_walker_on_its_own_side() {
    for mut sim in floors() {
        sim.record::<Crushed>();
        let cases = pairs(pairs([0.5, 3.0], [0.05, 1.0]), [Drive::Velocity, Drive::ByHand]);
        let cases = lanes(10.0, cases).into_iter().map(|(x, case)| {
            let ((speed, thick), drive) = case;
            let lift = driven(&mut sim, [3.0, 0.4, 3.0], at(x, 0.3, 20.0), Vec3::Y * speed, drive);
            let ceiling = sim.block([x - 3.0, 2.8, 17.0], [x + 3.0, 2.8 + thick, 23.0]);
            let ahead = Vec3::NEG_Z * speed;
            let piston = driven(&mut sim, [3.0, 2.4, 1.0], at(x, 1.25, 1.0), ahead, drive);
            let wall = sim.block([x - 3.0, 0.0, -0.6 - thick], [x + 3.0, 3.0, -0.6]);
            let press =
                driven(&mut sim, [3.0, 0.4, 3.0], at(x, 2.3, 40.0), Vec3::NEG_Y * speed, drive);
            let walkers = [(0.5, 20.0), (0.0, 0.0), (0.0, 40.0)].map(|(y, z)| sim.walker(x, y, z));
            (case, walkers, [(lift, ceiling), (piston, wall)], press)
        });
        let cases: Vec<_> = cases.collect();
        let tracks = sim.track(7.0);
        for (case, [lifted, pressed, stamped], bodies, press) in cases {
            let head = tracks[&lifted].highest() + 0.9;
            assert!(head < 2.83, "{case:?}: its head came to {head}");
            let front = smallest(tracks[&pressed].places.iter().map(|place| place.z)) - 0.3;
            assert!(front > -0.63, "{case:?}: its front came to {front}");
            let feet = smallest(tracks[&stamped].places.iter().map(|place| place.y)) - 0.9;
            assert!(feet > -0.03, "{case:?}: its feet came to {feet}");
            assert_eq!(crushes(&sim, lifted), [bodies[0]], "{case:?}");
            assert_eq!(crushes(&sim, pressed), [bodies[1]], "{case:?}");
            assert_eq!(crushes(&sim, stamped).first().map(|it| it.0), Some(press), "{case:?}");
            for walker in [lifted, pressed, stamped] {
                let leap = largest(tracks[&walker].moves().map(|moved| moved.xz().length()));
                assert!(leap < 0.2, "{case:?}: squeezed out by {leap} m in a tick");
            }
        }
    }
}

#[test]
fn a_thin_wall_never_passes_through_a_walker_whichever_moves() {
    for (mut sim, hertz) in stages().zip([64.0, 20.0]).chain(stages().zip([20.0, 64.0])) {
        sim.set_tick_rate(hertz);
        sim.block([-100.0, -1.0, -300.0], [100.0, 0.0, 100.0]);
        let mut cases = Vec::new();
        for (x, (speed, kind)) in lanes(14.0, pairs([10.0, 30.0, 50.0], 0..4)) {
            let (size, velocity) = ([13.0, 3.0, 0.2], Vec3::NEG_Z * speed);
            let pose = at(x, 2.01, 0.5 * speed);
            let (wall, height) = match kind {
                0 => (driven(&mut sim, size, pose, velocity, Drive::Velocity), 0.0),
                1 => (driven(&mut sim, size, pose, velocity, Drive::ByHand), 0.0),
                _ => {
                    let drive = if kind == 2 { Drive::Velocity } else { Drive::ByHand };
                    driven(&mut sim, [13.0, 0.4, 200.0], at(x, 0.25, 0.0), -velocity, drive);
                    (sim.solid(Cuboid::from_size(size.into()).into(), pose), 0.45)
                }
            };
            for lane in (0..12_u8).map(f32::from) {
                let walker = sim.walker(x - 5.5 + lane, height, -0.21 * lane);
                if kind >= 2 {
                    sim.set_velocity(walker, -velocity);
                }
                cases.push((walker, wall, (speed, kind, hertz)));
            }
        }
        sim.track_with(1.5, |sim, _| {
            for (walker, wall, case) in &cases {
                let gap = sim.place(*wall).z - sim.place(*walker).z;
                assert!(gap > 0.37, "{case:?}: its axis is {gap} m before the wall's middle");
            }
        });
    }
}

#[test]
fn a_heavy_body_shoves_a_walker_and_never_through_a_wall() {
    for mut sim in floors() {
        let cases = lanes(10.0, pairs([200.0, 5000.0], [4.0, 12.0, 40.0])).into_iter();
        let cases = cases.map(|(x, (mass, speed))| {
            sim.block([x - 4.0, 0.0, -2.1], [x + 4.0, 4.0, -2.0]);
            let truck = sim.prop(Collider::cuboid(3.0, 2.0, 2.0), mass, at(x, 1.0, 2.0));
            sim.insert(truck, Friction::ZERO.with_combine_rule(CoefficientCombine::Min));
            sim.set_velocity(truck, Vec3::NEG_Z * speed);
            (sim.walker(x, 0.0, 0.0), truck, (mass, speed))
        });
        let cases: Vec<_> = cases.collect();
        let tracks = sim.track(3.0);
        for (walker, truck, case) in cases {
            let (walker, truck) = (&tracks[&walker], &tracks[&truck]);
            assert!(walker.end().z < -0.2, "{case:?}: it stood firm");
            assert!(smallest(walker.places.iter().map(|it| it.z)) > -1.73, "{case:?}");
            assert!(walker.top_speed() < 1.05 * case.1, "{case:?}: {}", walker.top_speed());
            assert!(truck.end().z - walker.end().z > 1.2, "{case:?}: {}", truck.end());
        }
    }
}

#[test]
fn walkers_spawned_at_one_point_part_and_stay_in_their_room() {
    for mut sim in floors() {
        // In the open, against a corner, and in a room with barely enough space.
        let crowds =
            [(5, 20.0, 0.0), (30, 20.0, 0.0), (5, 3.0, 2.65), (30, 4.0, 3.65), (30, 2.2, 0.0)];
        let crowds = lanes(42.0, crowds).into_iter().map(|(x, (count, half, off))| {
            for side in [-half, half] {
                let (from, to) = (side, side + 0.05 * f32::signum(side));
                sim.block([x + from, 0.0, -half], [x + to, 3.0, half]);
                sim.block([x - half, 0.0, from], [x + half, 3.0, to]);
            }
            let walkers: Vec<_> = (0..count).map(|_| sim.walker(x + off, 0.0, off)).collect();
            (walkers, x, half)
        });
        let crowds: Vec<_> = crowds.collect();
        let tracks = sim.track(3.0);
        for (walkers, x, half) in crowds {
            let case = (walkers.len(), half);
            for (index, walker) in walkers.iter().enumerate() {
                let track = &tracks[walker];
                let out = track.places.iter().map(|it| (it.xz() - Vec2::X * x).abs().max_element());
                assert!(largest(out) < half - 0.29, "{case:?}: in a wall");
                assert_near!(track.highest(), STANDING, 0.02, "{case:?}");
                for other in &walkers[..index] {
                    let apart = track.end().xz().distance(tracks[other].end().xz());
                    assert!(apart > 0.55, "{case:?}: {apart} m apart");
                }
            }
        }
    }
}
