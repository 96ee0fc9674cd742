//! What `planetwalk_core::engine` assumes of avian, shown without our plugins. If one of these fails after
//! an upgrade, the file that it names can probably go, or has to change.

use crate::support::{harness::*, scenes::*};

fn avian_alone(fps: f64) -> Sim {
    Sim::with(fps, PhysicsPlugins::default())
}

#[test]
fn sleep_stops_a_slow_kinematic_body_and_leaves_its_velocity() {
    let mut sim = avian_alone(64.0);
    let lift = sim.platform([1.0; 3], at(0.0, 0.0, 0.0), Vec3::Y * 0.1);
    sim.run(3.0);
    assert!(sim.position(lift).y < 0.1 && sim.get::<LinearVelocity>(lift).y == 0.1);
}

#[test]
fn pairs_at_rest_touch_across_a_gap_only_with_a_margin() {
    let mut sim = avian_alone(64.0);
    sim.floor();
    let touches = [0.0, 0.008].map(|margin| {
        let body = sim.platform([1.0; 3], at(1000.0 * margin, 0.504, 0.0), Vec3::ZERO);
        sim.insert(body, (CollisionMargin(margin), CollidingEntities::default()))
    });
    sim.run(0.1);
    assert_eq!(touches.map(|body| sim.get::<CollidingEntities>(body).len()), [0, 1]);
}

#[test]
fn easing_takes_any_write_between_ticks_as_a_teleport() {
    let mut sim = avian_alone(144.0);
    let body = sim.platform([1.0; 3], at(0.0, 0.0, 0.0), Vec3::X * 5.0);
    sim.insert(body, TransformInterpolation);
    sim.watch(1.0, |sim| sim.edit::<Transform>(body).set_changed());
    assert!(sim.position(body).x < 4.0);
}

#[test]
fn boxes_miss_a_body_that_is_moved_by_hand_until_the_next_step() {
    let mut sim = avian_alone(64.0);
    let body = sim.platform([1.0; 3], at(0.0, 0.0, 0.0), Vec3::ZERO);
    sim.run(0.1);
    sim.edit::<Position>(body).x = 10.0;
    assert!(sim.get::<ColliderAabb>(body).max.x < 1.0);
    sim.update();
    assert!(sim.get::<ColliderAabb>(body).max.x > 10.0);
}

#[test]
fn step_applies_locks_to_forces_and_not_to_the_velocity_that_a_body_has() {
    let mut sim = avian_alone(64.0).tilted(Quat::IDENTITY);
    let body = sim.prop(Collider::sphere(1.0), 1.0, at(0.0, 0.0, 0.0));
    sim.insert(body, (LockedAxes::TRANSLATION_LOCKED, LinearVelocity(Vec3::X)));
    sim.run(1.0);
    assert_near!(sim.position(body).distance(Vec3::X), 0.0, 1e-4);
}

#[test]
fn constraints_give_a_kinematic_body_infinite_mass_and_a_disabled_one_none() {
    let mut sim = avian_alone(64.0);
    let [pushed, passed] =
        [0.0, 10.0].map(|z| sim.prop(Collider::sphere(0.5), 1e6, at(1.5, 0.0, z)));
    sim.platform([1.0; 3], at(0.0, 0.0, 0.0), Vec3::X * 2.0);
    let disabled = sim.platform([1.0; 3], at(1.2, 0.0, 10.0), Vec3::ZERO);
    sim.insert(disabled, RigidBodyDisabled);
    sim.run(1.0);
    assert!(sim.position(pushed).x > 2.9 && sim.position(passed).x == 1.5);
}

#[test]
fn holding_is_needed_for_a_near_miss_and_a_pair_without_its_collider_is_passed_over() {
    for is_held in [false, true] {
        let mut sim = avian_alone(64.0);
        let sensor = sim.spawn((Collider::sphere(0.05), Sensor, CollisionEventsEnabled));
        let passer = sim.prop(Collider::sphere(0.02), 0.05, at(0.14, 0.0, 1.0));
        sim.set_velocity(passer, Vec3::NEG_Z * 8.0);
        let swap = |from: Entity, to: Entity| {
            move |mut graph: ResMut<ContactGraph>| {
                for pair in graph.active_pairs_mut().iter_mut().filter(|_| is_held) {
                    let sides = [&mut pair.collider1, &mut pair.collider2];
                    sides.into_iter().filter(|side| **side == from).for_each(|side| *side = to);
                }
            }
        };
        let hide = swap(sensor, Entity::PLACEHOLDER).in_set(NarrowPhaseSystems::First);
        let show = swap(Entity::PLACEHOLDER, sensor).in_set(NarrowPhaseSystems::Last);
        sim.add_systems(PhysicsSchedule, (hide, show).ambiguous_with_all());
        sim.record::<CollisionStart>();
        sim.run(0.3);
        assert_eq!(sim.recorded::<CollisionStart>().len(), usize::from(!is_held));
    }
}
