//! The fast path for open ground and open air gives the same bits as the mover.

use crate::support::{harness::*, pose_trace::PoseTrace, scenes::*};

/// Sends a walker through the mover in every tick: the fast path leaves alone any walker with locks, even with none set.
pub fn forbid_fast_path(sim: &mut Sim, walker: Entity) {
    sim.insert(walker, LockedAxes::new());
}

fn bumpy_planet(radius: f32, subdivisions: u32) -> Collider {
    let mesh = Sphere::new(radius).mesh().ico(subdivisions).unwrap();
    let smooth = Collider::trimesh_from_mesh(&mesh).unwrap();
    let smooth = smooth.shape().as_trimesh().unwrap();
    let raise = |at: &Vec3| {
        *at * (1.0 + 0.6 * (0.5 * at.x).sin() * (0.4 * at.z + 0.3 * at.y).cos() / radius)
    };
    Collider::trimesh(smooth.vertices().iter().map(raise).collect(), smooth.indices().to_vec())
}

/// One mesh as levels really come: a floor with both sides and a decal, and then walls, overhangs and slivers that share
/// no corner with it.
fn triangle_soup() -> Collider {
    let (floor, mut random) = (grid_mesh(Vec2::splat(90.0), 1.5), fastrand::Rng::with_seed(8));
    let mut faces = Vec::from_iter(
        floor.shape().as_trimesh().unwrap().triangles().map(|it| [it.a, it.b, it.c]),
    );
    faces.extend_from_within(..);
    faces.iter_mut().step_by(2).for_each(|face| face.reverse());
    for kind in (0..4).cycle().take(400) {
        let center = random_vector(&mut random) * vec3(20.0, 0.0, 20.0);
        let [a, b, c] = [(); 3].map(|()| center + random_vector(&mut random) * vec3(1.5, 0.1, 1.5));
        faces.push(match kind {
            0 => [a, b, c].map(|it| it.with_y(0.01)),
            1 => [a, b, b + Vec3::Y * 2.0],
            2 => [a, b, c].map(|it| it + Vec3::Y * (1.2 + center.x.abs() / 10.0)),
            _ => [a, b, a.midpoint(b) + Vec3::splat(1e-5)],
        });
    }
    let indices = (0..faces.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
    Collider::trimesh(faces.concat(), indices.collect())
}

/// Plays walkers that turn, stop, run, crouch and jump on a ground that has some rocks. Unless `is_short`,
/// they have neither the fast path nor their caches.
fn play(
    ground: &Collider,
    radius: Option<f32>,
    spin: f32,
    hertz: f64,
    is_short: bool,
) -> PoseTrace {
    let mut sim = Sim::at_fps(hertz).tilted(odd_tilt());
    sim.set_tick_rate(hertz);
    let height = radius.unwrap_or(0.0);
    let floor = sim.solid(ground.clone(), Transform::IDENTITY);
    if let Some(radius) = radius {
        sim.insert(floor, GravityField::planet(radius, G));
    }
    if spin > 0.0 {
        let (spin, drift) = (sim.staged(Vec3::X * spin), Vec3::ONE * 30.0 * spin);
        sim.insert(floor, (RigidBody::Kinematic, AngularVelocity(spin), LinearVelocity(drift)));
    }
    for (x, z) in pairs([-4.0, 1.5], [-5.0, 3.0]) {
        sim.spawn((Collider::cuboid(1.0, 0.5, 1.0), at(x, height, z), ChildOf(floor)));
    }
    let walkers = [-2.0, -1.0, 0.0, 1.0, 2.0].map(|x| sim.walker(x, height + 1.0, 0.0));
    if !is_short {
        walkers.iter().for_each(|&walker| forbid_fast_path(&mut sim, walker));
    }
    let (mut random, mut trace, mut grounded) =
        (fastrand::Rng::with_seed(5), PoseTrace::default(), 0);
    let ticks = (6.0 * hertz) as usize;
    for _ in 0..ticks {
        for walker in walkers {
            sim.edit::<Look>(walker).yaw += 0.03 * random.f32();
            if random.u8(..40) == 0 {
                *sim.intent(walker) = WalkIntent {
                    movement: random_vector(&mut random).xy() * 2.0 * f32::from(random.u8(..5) > 0),
                    run: random.u8(..3) == 0,
                    crouch: random.u8(..5) == 0,
                    jump: random.u8(..8) == 0,
                    ..default()
                };
            }
            grounded += usize::from(sim.grounded(walker));
        }
        if !is_short {
            let mut caches = sim.world_mut().query::<&mut planetwalk_collision::CollisionCache>();
            caches.iter_mut(sim.world_mut()).for_each(|mut cache| *cache = default());
        }
        sim.tick();
        trace.push_tick(&sim, &walkers);
    }
    assert!(2 * grounded > ticks * walkers.len(), "they were mostly on the ground");
    trace
}

#[test]
fn walkers_take_the_same_path_with_and_without_it_on_every_kind_of_ground() {
    let heights = (0..80_u8).map(|x| {
        (0..80_u8).map(|z| (0.7 * f32::from(x)).sin() * (0.5 * f32::from(z)).cos()).collect()
    });
    let grounds = [
        ("box", Collider::cuboid(100.0, 0.2, 100.0), None, 0.0),
        (
            "heightfield",
            Collider::heightfield(heights.collect(), vec3(100.0, 0.5, 100.0)),
            None,
            0.0,
        ),
        ("triangle soup", triangle_soup(), None, 0.0),
        ("small mesh", bumpy_planet(9.0, 12), Some(9.0), 0.0),
        ("small sphere", Collider::sphere(8.0), Some(8.0), 0.0),
        ("spinning sphere", Collider::sphere(40.0), Some(40.0), 0.1),
        ("coarse mesh", bumpy_planet(20.0, 8), Some(20.0), 0.0),
        ("spinning fine mesh", bumpy_planet(20.0, 30), Some(20.0), 0.2),
    ];
    for ((name, ground, radius, spin), hertz) in
        pairs(grounds, sweep(vec![64.0], vec![30.0, 64.0, 144.0]))
    {
        let [short, long] =
            [true, false].map(|is_short| play(&ground, radius, spin, hertz, is_short));
        let difference = short.first_difference(&long).map(|it| (it.tick, it.bodies));
        assert_eq!(difference, None, "{name} at {hertz} Hz");
    }
}
