//! What `planetwalk_collision::avian_compat` assumes of avian, shown without our plugins.
//!
//! Each test's name begins with the file that it is about. If one fails after an upgrade, that file can probably go,
//! or has to change.

use avian3d::{
    collider_tree::{ColliderTreeProxyFlags, ColliderTreeProxyKey, ColliderTrees},
    dynamics::solver::solver_body::SolverBody,
    schedule::LastPhysicsTick,
};
use bevy::ecs::system::RunSystemOnce;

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
fn gyroscopic_torque_stops_a_body_whose_inertia_is_infinite_about_another_axis() {
    let mut sim = avian_alone(64.0);
    let top = sim.prop(Collider::sphere(0.5), 1.0, at(0.0, 0.0, 0.0));
    sim.insert(top, (AngularInertia::new(Vec3::Y), NoAutoAngularInertia, AngularVelocity(Vec3::Y)));
    sim.frames(2);
    assert_eq!(sim.get::<AngularVelocity>(top).0, Vec3::ZERO);
}

#[test]
fn resting_contacts_touch_across_a_gap_only_with_a_margin() {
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
fn transform_writes_between_ticks_count_as_teleports() {
    let mut sim = avian_alone(144.0);
    let body = sim.platform([1.0; 3], at(0.0, 0.0, 0.0), Vec3::X * 5.0);
    sim.insert(body, TransformInterpolation);
    sim.watch(1.0, |sim| sim.edit::<Transform>(body).set_changed());
    assert!(sim.position(body).x < 4.0);
}

#[test]
fn aabbs_miss_a_teleported_body_until_the_next_step() {
    let mut sim = avian_alone(64.0);
    let body = sim.platform([1.0; 3], at(0.0, 0.0, 0.0), Vec3::ZERO);
    sim.run(0.1);
    sim.edit::<Position>(body).x = 10.0;
    assert!(sim.get::<ColliderAabb>(body).max.x < 1.0);
    sim.update();
    assert!(sim.get::<ColliderAabb>(body).max.x > 10.0);
}

#[test]
fn solver_bodies_apply_locks_to_forces_and_not_to_the_velocity_that_a_body_has() {
    let mut sim = avian_alone(64.0).tilted(Quat::IDENTITY);
    let body = sim.prop(Collider::sphere(1.0), 1.0, at(0.0, 0.0, 0.0));
    sim.insert(body, (LockedAxes::TRANSLATION_LOCKED, LinearVelocity(Vec3::X)));
    sim.run(1.0);
    assert_near!(sim.position(body).distance(Vec3::X), 0.0, 1e-4);
}

#[test]
fn solver_contacts_give_a_kinematic_body_infinite_mass_and_a_disabled_one_none() {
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
fn pair_suppression_is_needed_for_a_near_miss_and_a_pair_without_its_collider_is_passed_over() {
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

#[test]
fn reenabled_bodies_keep_the_disabled_flag_on_their_colliders() {
    let mut sim = avian_alone(64.0);
    let body = sim.prop(Collider::sphere(0.5), 1.0, at(0.0, 0.0, 0.0));
    let is_flagged = |sim: &mut Sim| {
        sim.run(0.1);
        let key = *sim.get::<ColliderTreeProxyKey>(body);
        let tree = sim.world().resource::<ColliderTrees>().tree_for_type(key.tree_type());
        tree.get_proxy(key.id()).unwrap().flags.contains(ColliderTreeProxyFlags::BODY_DISABLED)
    };
    assert!(!is_flagged(&mut sim));
    sim.insert(body, RigidBodyDisabled);
    sim.run(0.1);
    sim.remove::<RigidBodyDisabled>(body);
    assert!(is_flagged(&mut sim));
}

#[test]
fn external_edits_differ_from_the_steps_own_only_by_coming_after_it() {
    let mut sim = avian_alone(64.0);
    let body = sim.platform([1.0; 3], at(0.0, 0.0, 0.0), Vec3::X);
    let changed_at =
        |sim: &Sim| sim.world().entity(body).get_ref::<Position>().unwrap().last_changed();
    let is_after_step = |sim: &Sim| {
        let step = sim.world().resource::<LastPhysicsTick>().0;
        changed_at(sim).is_newer_than(step, sim.world().read_change_tick())
    };
    sim.run(0.1);
    let before = changed_at(&sim);
    sim.update();
    assert!(changed_at(&sim) != before && !is_after_step(&sim));
    sim.edit::<Position>(body).x = 5.0;
    assert!(is_after_step(&sim));
}

#[test]
fn frame_motion_gives_a_kinematic_body_no_velocity() {
    let mut sim = avian_alone(144.0);
    let body = sim.platform([1.0; 3], at(0.0, 0.0, 0.0), Vec3::ZERO);
    sim.watch(0.5, |sim| sim.edit::<Transform>(body).translation.x += 0.02);
    assert!(sim.position(body).x > 1.3 && sim.get::<LinearVelocity>(body).0 == Vec3::ZERO);
}

#[test]
fn interpolation_renders_a_teleport_in_a_tick_as_a_flight() {
    let mut sim = avian_alone(256.0);
    let body = sim.platform([1.0; 3], at(0.0, 0.0, 0.0), Vec3::ZERO);
    sim.insert(body, TransformInterpolation);
    sim.run(0.1);
    sim.add_systems(FixedUpdate, move |mut positions: Query<&mut Position>| {
        positions.get_mut(body).unwrap().x = 100.0;
    });
    let rendered = sim.watch(0.1, |sim| sim.get::<Transform>(body).translation.x);
    assert!(rendered.iter().any(|x| (10.0..90.0).contains(x)), "{rendered:?}");
}

#[test]
fn origin_shift_between_ticks_sets_an_interpolated_body_back() {
    let mut sim = avian_alone(144.0);
    let bodies = [0.0, 5.0].map(|z| sim.platform([1.0; 3], at(0.0, 0.0, z), Vec3::X * 64.0));
    sim.insert(bodies[0], TransformInterpolation);
    sim.frames(30);
    for body in bodies {
        sim.edit::<Transform>(body).translation.x -= 100.0;
    }
    sim.run(0.1);
    let [interpolated, plain] = bodies.map(|body| sim.position(body).x);
    assert!(plain - interpolated > 0.1, "{plain}, {interpolated}");
}

/// The collider that avian's own query finds from the origin along +X.
#[test]
fn restored_poses_hide_a_write_to_the_transform() {
    let mut sim = avian_alone(64.0);
    let lift = sim.platform([1.0; 3], at(0.0, 0.0, 0.0), Vec3::ZERO);
    sim.run(0.1);
    sim.insert(lift, (Position(Vec3::ZERO), at(1.0, 0.0, 0.0)));
    sim.tick();
    assert_eq!(sim.position(lift), Vec3::ZERO);
}

#[test]
fn replayed_ticks_step_by_the_length_of_the_frame() {
    let mut sim = avian_alone(16.0);
    let lift = sim.platform([1.0; 3], at(0.0, 0.0, 0.0), Vec3::Y);
    sim.run(0.25);
    let before = sim.position(lift).y;
    sim.world_mut().run_schedule(bevy::app::FixedMain);
    assert_near!(sim.position(lift).y - before, 1.0 / 16.0, 1e-4);
}

#[test]
fn touching_bodies_stay_in_the_contact_graph_while_they_sleep() {
    let mut sim = avian_alone(64.0).tilted(Quat::IDENTITY);
    sim.floor();
    let cargo = sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 10.0, at(0.0, 0.5, 0.0));
    sim.until(3.0, |sim| sim.has::<Sleeping>(cargo));
    assert_eq!(sim.world().resource::<ContactGraph>().iter_sleeping_touching().count(), 1);
}

fn hit_by_spatial_query(sim: &mut Sim, filter: SpatialQueryFilter) -> Option<Entity> {
    let cast = move |query: SpatialQuery| query.cast_ray(Vec3::ZERO, Dir3::X, 10.0, true, &filter);
    sim.run(0.1);
    sim.world_mut().run_system_once(cast).unwrap().map(|hit| hit.entity)
}

#[test]
fn collider_trees_are_searched_by_membership_alone_and_store_siblings_in_pairs() {
    let mut sim = avian_alone(64.0);
    let walls =
        [3.0, 6.0, 9.0, 12.0, 15.0].map(|x| sim.platform([1.0; 3], at(x, 0.0, 0.0), Vec3::ZERO));
    sim.insert(walls[0], CollisionLayers::new(LayerMask::DEFAULT, LayerMask::NONE));
    assert_eq!(hit_by_spatial_query(&mut sim, default()), Some(walls[0]));

    let nodes = &sim.world().resource::<ColliderTrees>().kinematic_tree.bvh.nodes;
    let first_children = nodes.iter().filter(|node| !node.is_leaf()).map(|node| node.first_index);
    assert_eq!(Vec::from_iter(first_children.map(|index| index % 2)), [1; 4]);
}

#[test]
fn joints_that_disable_collision_hide_nothing_from_a_spatial_query() {
    let mut sim = avian_alone(64.0);
    let [own, other] = [0.0, 3.0].map(|x| sim.prop(Collider::sphere(0.5), 1.0, at(x, 0.0, 0.0)));
    sim.spawn((DistanceJoint::new(own, other).with_limits(0.0, 5.0), JointCollisionDisabled));
    let from_own = SpatialQueryFilter::from_excluded_entities([own]);
    assert_eq!(hit_by_spatial_query(&mut sim, from_own), Some(other));
}

#[test]
fn solver_bypass_is_possible_because_avian_leaves_a_body_without_a_solver_body_alone() {
    let mut sim = avian_alone(64.0);
    let [bypassed, sleeper] = [0.0, 5.0].map(|z| sim.platform([1.0; 3], at(0.0, 0.0, z), Vec3::X));
    sim.insert(bypassed, SleepingDisabled);
    for body in [bypassed, sleeper] {
        sim.remove::<SolverBody>(body);
    }
    sim.frames(1);
    assert!(sim.has::<Sleeping>(sleeper));
    sim.run(0.5);
    assert!(sim.position(bypassed) == Vec3::ZERO && !sim.has::<SolverBody>(bypassed));
}

#[test]
fn collider_scale_is_rounded_by_a_rotation_and_makes_a_capsule_a_hull() {
    let mut sim = avian_alone(64.0);
    let is_hull = (1..20_u8).map(|turn| {
        let pose = Transform::from_rotation(odd_tilt() * Quat::from_rotation_y(turn.into()));
        let body = sim.spawn((RigidBody::Kinematic, pose));
        sim.insert(body, Collider::capsule(0.3, 1.2));
        sim.get::<Collider>(body).shape_scaled().as_capsule().is_none()
    });
    assert!(Vec::from_iter(is_hull).contains(&true));
}
