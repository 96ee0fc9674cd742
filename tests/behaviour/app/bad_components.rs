//! No value of any component that the library reads makes it panic.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::support::{harness::*, scenes::*};

type Spoil = fn(&mut Sim, Entity, f32);

const SPOILS: [(&str, Spoil); 14] = [
    ("scale", |sim, it, bad| sim.edit::<Transform>(it).scale = Vec3::splat(bad)),
    ("flat scale", |sim, it, bad| sim.edit::<Transform>(it).scale.y = bad),
    ("translation", |sim, it, bad| sim.edit::<Transform>(it).translation.x = bad),
    ("rotation", |sim, it, bad| sim.edit::<Transform>(it).rotation = Quat::from_array([bad; 4])),
    ("velocity", |sim, it, bad| _ = sim.insert(it, LinearVelocity(Vec3::splat(bad)))),
    ("spin", |sim, it, bad| _ = sim.insert(it, AngularVelocity(Vec3::splat(bad)))),
    ("mass", |sim, it, bad| _ = sim.insert(it, Mass(bad))),
    ("centre", |sim, it, bad| _ = sim.insert(it, CenterOfMass(Vec3::splat(bad)))),
    ("gravity", |sim, it, bad| _ = sim.insert(it, GravityScale(bad))),
    ("margin", |sim, it, bad| _ = sim.insert(it, CollisionMargin(bad))),
    ("top speed", |sim, it, bad| _ = sim.insert(it, MaxLinearSpeed(bad))),
    ("force", |sim, it, bad| _ = sim.insert(it, ConstantForce(Vec3::splat(bad)))),
    ("surface", |sim, it, bad| _ = sim.insert(it, (Friction::new(bad), Restitution::new(bad)))),
    ("size", |sim, it, bad| _ = sim.insert(it, Collider::sphere(bad))),
];

/// One of everything. Without our plugins the walker and the ball are plain bodies.
fn play(with_ours: bool, spoil: Spoil, bad: f32, victims: &[usize]) -> (Sim, Entity) {
    let alone = || Sim::with(64.0, PhysicsPlugins::default());
    let mut sim = if with_ours { Sim::new() } else { alone() }.tilted(odd_tilt());
    let ground = sim.floor();
    let far = sim.solid(grid_mesh(Vec2::splat(4.0), 1.0), at(500.0, 0.0, 0.0));
    let door = sim.platform([1.0; 3], at(0.0, 0.5, -0.9), Vec3::X * 0.5);
    let prop = sim.prop(Collider::cylinder(0.3, 0.3), 20.0, at(0.5, 0.15, 0.0));
    let field = GravityField::around(GravityShape::Collider, 0.0, 1.0, 30.0);
    let field = sim.spawn((
        RigidBody::Kinematic,
        Collider::cuboid(1.0, 1.0, 1.0),
        field,
        at(9.0, 9.0, 9.0),
    ));
    let [walker, other] = [0.0, -0.7].map(|x| sim.hiker(x, 0.0, 0.0));
    let pose = sim.stage * at(0.0, 0.2, 0.5);
    let ball = sim.spawn((Ball::football(), pose, Collider::sphere(0.11)));
    let model = sim.spawn((SlopeAlign::quadruped(1.0, 0.5), ChildOf(walker)));
    let camera = sim.camera(walker);
    sim.spawn((ChaseCam::default(), CameraOf(other)));
    if !with_ours {
        sim.insert(walker, Collider::capsule(0.3, 1.2));
    }
    sim.frames(2);
    let all = [far, field, walker, ball, ground, door, prop, model, camera];
    victims.iter().for_each(|&victim| spoil(&mut sim, all[victim], bad));
    sim.frames(4);
    (sim, walker)
}

#[test]
fn whatever_avian_survives_the_library_survives() {
    let (mut faults, mut survived) = (Vec::new(), 0);
    for ((name, spoil), bad) in pairs(SPOILS, [0.0, -1.0, 1e30, f32::INFINITY, f32::NAN]) {
        let panics = |with_ours, victims: &[usize]| {
            catch_unwind(AssertUnwindSafe(|| _ = play(with_ours, spoil, bad, victims))).is_err()
        };
        for victims in [&[0, 1, 7, 8][..], &[2, 3], &[4, 5, 6]] {
            if !panics(true, victims) {
                survived += 1;
            } else if !panics(false, victims) {
                faults.push((name, bad, victims));
            }
        }
    }
    assert!(faults.is_empty() && survived > 100, "{survived} survived, and not {faults:?}");
}

#[test]
fn a_far_collider_of_no_size_and_a_field_of_endless_size_are_harmless() {
    for (victim, bad) in [(0, 0.0), (1, 0.0), (1, f32::INFINITY)] {
        let (sim, walker) = play(true, SPOILS[0].1, bad, &[victim]);
        assert!(sim.place(walker).length() < 1.2 && sim.motion(walker).world_velocity.is_finite());
    }
}
