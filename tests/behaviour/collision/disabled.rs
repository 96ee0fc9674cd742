//! Disabled bodies, colliders and entities, and sensors.

use bevy::ecs::entity_disabling::Disabled;

use crate::support::{harness::*, scenes::*};

#[test]
fn suspending_disables_every_collider_and_leaves_the_games_components() {
    for mut sim in floors() {
        let [laden, built, hidden] = [0.0, 5.0, 10.0].map(|x| sim.walker(x, 0.0, 0.0));
        let pack = sim.spawn((Collider::sphere(0.3), ChildOf(laden), at(0.0, 0.0, 0.5)));
        let spare = sim.spawn((Collider::sphere(0.1), ChildOf(laden), ColliderDisabled));
        sim.remove::<Collider>(built);
        sim.insert(built, ColliderConstructor::Cylinder { radius: 0.4, height: 1.8 });
        sim.insert(hidden, NoTransformEasing);
        let walkers = [laden, built, hidden];
        walkers.iter().for_each(|walker| _ = sim.insert(*walker, Suspended));
        sim.run(0.2);
        let crates = [at(0.0, 3.0, 0.4), at(5.0, 3.0, 0.0)]
            .map(|pose| sim.prop(Collider::cuboid(0.4, 0.4, 0.4), 5.0, pose));
        sim.run(1.5);
        for body in crates {
            assert_near!(sim.place(body).y, 0.2, 0.01, "it fell through");
            sim.despawn(body);
        }
        walkers.iter().for_each(|walker| sim.remove::<Suspended>(*walker));
        let blocked = sim.hiker(5.0, 0.0, 2.0);
        sim.run(1.0);
        assert!(walkers.iter().all(|walker| sim.grounded(*walker)));
        assert_near!(sim.place(blocked).z, 0.704, 0.01);
        assert!(!sim.has::<ColliderDisabled>(pack) && sim.has::<ColliderDisabled>(spare));
        assert!(sim.has::<NoTranslationEasing>(hidden) && !sim.has::<RigidBodyDisabled>(hidden));
        walkers.into_iter().for_each(|walker| sim.despawn(walker));
        sim.run(0.2);
        assert!(sim.grounded(blocked));
    }
}

#[test]
fn a_disabled_walker_stays_put_and_goes_on_afterward() {
    for mut sim in stages() {
        let deck = sim.platform([40.0, 1.0, 40.0], at(0.0, -0.5, 0.0), Vec3::X * 2.0);
        let [frozen, pooled] = [0.0, 5.0].map(|x| sim.hiker(x, 0.0, 0.0));
        sim.run(0.5);
        sim.insert(frozen, RigidBodyDisabled);
        sim.insert(pooled, Disabled);
        let starts = [frozen, pooled].map(|walker| (walker, sim.position(walker)));
        sim.edit::<Walker>(pooled).radius = 0.45;
        sim.edit::<Walker>(pooled).air_control = 1.01;
        sim.run(1.0);
        assert_eq!(sim.motion(frozen).world_velocity, Vec3::ZERO);
        sim.remove::<RigidBodyDisabled>(frozen);
        sim.remove::<Disabled>(pooled);
        sim.tick();
        for (walker, start) in starts {
            assert_near!(sim.position(walker).distance(start), 5.4 * TICK, 0.02);
        }
        sim.run(0.2);
        assert_eq!(sim.motion(frozen).ground.map(|ground| ground.body), Some(deck));
        assert_eq!(
            sim.get::<Collider>(pooled).shape().as_capsule().map(|it| it.radius),
            Some(0.45)
        );
        assert_eq!((sim.get::<Walker>(pooled).air_control, take_warnings().len()), (1.0, 1));
    }
}

#[test]
fn a_walker_without_contact_response_passes_through_props_and_keeps_to_the_level() {
    for mut sim in floors() {
        sim.block([-9.0, 0.0, -6.0], [9.0, 3.0, -5.0]);
        let [sensor, disabled] = [0.0, 4.0].map(|x| sim.hiker(x, 0.0, 0.0));
        sim.insert(sensor, Sensor);
        sim.insert(disabled, ColliderDisabled);
        let crates =
            [0.0, 4.0].map(|x| sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 10.0, at(x, 0.5, -2.0)));
        let tracks = sim.track(1.5);
        for (walker, body) in [sensor, disabled].into_iter().zip(crates) {
            assert_near!(tracks[&body].end().z, -2.0, 0.002);
            assert_near!(tracks[&walker].end().yz().distance(vec2(STANDING, -4.696)), 0.0, 0.002);
        }
    }
}

#[test]
fn a_disabled_or_jointed_box_that_is_carried_is_not_in_the_way() {
    for mut sim in floors() {
        let [plain, holder, jointed] = [0.0, 4.0, 8.0].map(|x| sim.hiker(x, 0.0, 0.0));
        let before_chest = vec3(0.0, 0.3, -0.35);
        let [held, tied] =
            [4.0, 8.0].map(|x| sim.prop(Collider::cuboid(0.4, 0.4, 0.4), 2.0, at(x, 1.2, -0.35)));
        sim.insert(held, RigidBodyDisabled);
        sim.add_systems(FixedUpdate, move |mut poses: Query<&mut Transform>| {
            let pose = *poses.get(holder).unwrap() * Transform::from_translation(before_chest);
            *poses.get_mut(held).unwrap() = pose;
        });
        sim.spawn((
            FixedJoint::new(jointed, tied).with_local_anchor1(before_chest),
            JointCollisionDisabled,
        ));
        sim.run(2.0);
        for walker in [holder, jointed] {
            assert_near!(sim.place(walker).z, sim.place(plain).z, 0.001);
        }
        assert_near!(sim.position_on(jointed, tied).distance(before_chest), 0.0, 0.02);
    }
}

#[test]
fn what_was_disabled_from_its_first_tick_catches_up() {
    let mut sim = Sim::new();
    sim.planet(Vec3::ZERO, 20.0);
    let body = sim.prop(Collider::sphere(0.2), 1.0, at(0.0, 25.0, 0.0));
    let ball = sim.spawn((Ball::golf(), at(25.0, 0.0, 0.0)));
    let field = sim.planet(Vec3::X * 500.0, 20.0);
    [body, ball, field].into_iter().for_each(|entity| _ = sim.insert(entity, Disabled));
    sim.run(0.1);
    sim.edit::<Ball>(ball).radius = 0.5;
    sim.edit::<GravityField>(field).strength = 3.0;
    sim.run(0.1);
    [body, ball, field].into_iter().for_each(|entity| sim.remove::<Disabled>(entity));
    sim.run(0.5);
    assert_near!(sim.get::<LinearVelocity>(body).y, -0.5 * G, 0.01);
    assert_eq!(sim.get::<Collider>(ball).shape().as_ball().map(|it| it.radius), Some(0.5));
    assert_near!(sim.sample(vec3(500.0, 21.0, 0.0)).gravity.y, -3.0, 1e-4);
}

#[test]
fn bodies_that_were_disabled_meet_a_mesh_as_any_other() {
    for mut sim in crate::support::scenes::odd_stages() {
        sim.solid(grid_mesh(Vec2::splat(40.0), 0.5), Transform::IDENTITY);
        let cargo =
            sim.prop(Collider::cuboid(1.0, 1.0, 1.0), 20.0, Transform::from_xyz(0.0, 0.5, -2.0));
        let walker = sim.hiker(0.0, 0.0, 0.0);
        [cargo, walker].into_iter().for_each(|body| _ = sim.insert(body, RigidBodyDisabled));
        sim.run(0.2);
        [cargo, walker].into_iter().for_each(|body| sim.remove::<RigidBodyDisabled>(body));
        sim.watch(2.0, |sim| assert!(sim.place(cargo).y > 0.48));
        assert!(sim.place(cargo).z < -3.0);
    }
}
