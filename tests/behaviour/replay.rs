//! Saving the state and replaying from it.

use avian3d::physics_transform::PhysicsTransformPlugin;

use crate::harness::*;

type Body = (Position, Rotation, Transform, LinearVelocity);
type Saved =
    (Body, (LocalGravity, Look, WalkIntent), (WalkerState, WalkerMotion, Lean, Gaze, Gait));

fn build(syncs_transforms: bool) -> (Sim, Entity, Entity) {
    let mut physics = PhysicsPlugins::default().build();
    if !syncs_transforms {
        physics =
            physics.disable::<PhysicsTransformPlugin>().disable::<PhysicsInterpolationPlugin>();
    }
    let mut sim = Sim::with(64.0, (physics, PlanetWalkPlugins::default())).tilted(odd_tilt());
    sim.floor();
    sim.stairs(Vec3::NEG_Z * 5.5, 4, 0.2, 0.3, 0.8);
    let disc = sim.solid(Collider::cylinder(2.0, 0.8), Transform::from_xyz(0.0, 0.4, -9.1));
    sim.insert(disc, (RigidBody::Kinematic, AngularVelocity(odd_tilt() * Vec3::Y * 0.4)));
    let slanted = GravityField {
        region: GravityRegion::Sphere { radius: 6.0 },
        ..GravityField::directional(Vec3::new(2.0, -9.0, 0.0))
    };
    sim.spawn((slanted, sim.stage * Transform::from_xyz(0.0, 0.0, -18.0)));
    let walker = sim.walker(0.0, 0.0, 0.0);
    (sim, walker, disc)
}

fn play(
    sim: &mut Sim,
    walker: Entity,
    ticks: std::ops::Range<u16>,
) -> Vec<(Saved, Option<Entity>)> {
    ticks
        .map(|tick| {
            let wave = (f32::from(tick) * 0.05).sin();
            *sim.intent(walker) = WalkIntent {
                movement: Vec2::new(0.1 * wave, 1.0),
                lean: wave,
                jump: tick == 10 || tick == 190,
                ..default()
            };
            sim.edit::<Look>(walker).yaw = 0.1 * wave;
            sim.update();
            (save(sim, walker), sim.motion(walker).ground.map(|ground| ground.body))
        })
        .collect()
}

fn save_body(sim: &Sim, body: Entity) -> Body {
    let (position, rotation) = (*sim.get::<Position>(body), *sim.get::<Rotation>(body));
    (
        position,
        rotation,
        Transform::from_translation(position.0).with_rotation(rotation.0),
        *sim.get(body),
    )
}

fn save(sim: &Sim, walker: Entity) -> Saved {
    (
        save_body(sim, walker),
        (*sim.get(walker), *sim.get(walker), *sim.get(walker)),
        (
            sim.get::<WalkerState>(walker).clone(),
            *sim.get(walker),
            *sim.get(walker),
            *sim.get(walker),
            *sim.get(walker),
        ),
    )
}

#[test]
fn a_fresh_app_restored_in_mid_jump_replays_bit_for_bit() {
    for syncs_transforms in [true, false] {
        let (mut sim, walker, disc) = build(syncs_transforms);
        play(&mut sim, walker, 0..30);
        assert!(sim.motion(walker).air_time > 0.2);
        let saved = (save(&sim, walker), save_body(&sim, disc));
        sim.record::<RulingFieldChanged>();
        let original = play(&mut sim, walker, 30..230);
        assert!(original.iter().any(|(_, ground)| *ground == Some(disc)), "it crossed the disc");
        assert_eq!(sim.recorded::<RulingFieldChanged>().len(), 1, "it entered the field");

        let (mut fresh, walker, disc) = build(syncs_transforms);
        fresh.insert(walker, saved.0);
        fresh.insert(disc, saved.1);
        for (tick, (replayed, original)) in
            play(&mut fresh, walker, 30..230).iter().zip(&original).enumerate()
        {
            assert_eq!(replayed, original, "tick {tick}, syncing {syncs_transforms}");
        }
    }
}
