//! A game's own system between planning and moving.

use crate::support::harness::*;

fn player_with(edit: fn(&mut WalkPlan, &WalkerState)) -> (Sim, Entity) {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let player = sim.player(0.0, 0.0, 0.0);
    sim.run(0.2);
    sim.record::<Jumped>();
    let system = move |mut walkers: Query<(&mut WalkPlan, &WalkerState)>| {
        walkers.iter_mut().for_each(|(mut plan, state)| edit(&mut plan, state));
    };
    sim.add_systems(FixedPostUpdate, system.in_set(WalkerSystems::CustomMoves));
    (sim, player)
}

#[test]
fn a_forced_jump_works_in_the_air_and_uses_up_the_press() {
    let (mut sim, player) = player_with(|plan, _| plan.jump |= plan.jump_pressed);
    for _ in 0..2 {
        sim.release(KeyCode::Space);
        sim.press(KeyCode::Space);
        sim.run(0.5);
    }
    assert_near!(sim.place(player).y - STANDING, 2.4, 0.01);
    assert_eq!(sim.recorded::<Jumped>().len(), 2);
}

#[test]
fn a_consumed_press_is_gone() {
    let (mut sim, player) = player_with(|plan, state| {
        if plan.jump_pressed {
            plan.consume_jump();
            plan.velocity += state.frame() * Vec3::X * 3.0;
        }
        plan.braking = false;
    });
    sim.press(KeyCode::Space);
    sim.run(1.0);
    assert!(sim.recorded::<Jumped>().is_empty());
    assert_near!(sim.place(player).x, 3.0, 0.001);
}

#[test]
fn thrust_lifts_off_and_gravity_can_be_suspended() {
    let (mut sim, player) =
        player_with(|plan, state| plan.velocity += state.up() * (G + 2.0) * plan.seconds);
    sim.run(1.0);
    assert_near!(sim.motion(player).velocity.length(), 2.0, 0.001);

    let (mut sim, player) =
        player_with(|plan, state| (plan.velocity, plan.gravity) = (state.up(), false));
    sim.run(1.0);
    assert_near!(sim.place(player).y - STANDING, 1.0, 0.001);
}

#[test]
fn without_snapping_a_ramp_throws_the_walker() {
    let (mut sim, player) = player_with(|plan, _| plan.snapping = false);
    sim.ramp(Vec3::NEG_Z * 2.0, 30.0, 2.0);
    sim.block([-2.0, 0.0, -3.732], [2.0, 1.0, -20.0]);
    sim.press(KeyCode::KeyW);
    let heights = sim.watch(2.0, |sim| sim.place(player).y - STANDING);
    assert!(heights.iter().any(|&height| height > 1.25) && sim.grounded(player), "{heights:?}");
}
