//! The gun and the stone.

use crate::arena::*;

/// Pulls the trigger once. Returns the effects.
fn shoot(arena: &mut Arena, player: Entity, point: Vec3) -> Vec<Effect> {
    arena.aim(player, point);
    arena.effects();
    arena.controls(player).fire = true;
    arena.run(0.001);
    arena.controls(player).fire = false;
    arena.run(0.05);
    arena.effects().into_iter().filter(|effect| !matches!(effect, Effect::Growl { .. })).collect()
}

#[test]
fn a_hit_draws_blood_staggers_and_damages_and_the_third_kills() {
    let mut arena = Arena::new(&[]);
    let (player, zombie) = (arena.player(0.0, 0.0), arena.zombie([0.0, 7.0], [0.0, 9.0]));
    arena.run(0.1);
    for (health, clip) in [(60, Clip::Stagger), (20, Clip::Stagger), (0, Clip::Die)] {
        let chest = arena.over(zombie, 1.0);
        let effects = shoot(&mut arena, player, chest);
        let [Effect::Shot { muzzle, .. }, Effect::Blood { at, direction }] = effects[..] else {
            panic!("{effects:?}");
        };
        assert!(at.distance(chest) < 0.45 && direction.angle_between(at - muzzle) < 0.01);
        assert_eq!((arena.get::<Health>(zombie).0, arena.clip(zombie)), (health, clip));
        assert_eq!(arena.target(zombie), (health > 0).then_some(player));
        arena.run(0.25);
    }
    let grave = arena.over(zombie, 0.0);
    arena.run(12.0);
    assert!(arena.over(zombie, 0.0).distance(grave) < 0.01 && arena.clip(zombie) == Clip::Die);
}

#[test]
fn a_shot_to_the_head_kills_and_spares_the_one_behind() {
    let mut arena = Arena::new(&[]);
    let player = arena.player(0.0, 0.0);
    let zombies = [5.0, 4.0].map(|z| arena.zombie([0.0, z], [0.0, 9.0]));
    arena.run(0.1);
    let head = arena.over(zombies[1], 1.55);
    shoot(&mut arena, player, head);
    assert_eq!(zombies.map(|zombie| arena.get::<Health>(zombie).0), [100, 0]);
}

#[test]
fn a_wall_takes_the_shot_even_with_the_muzzle_through_it() {
    for z in [-4.0, -0.5] {
        let mut arena = Arena::new(&[[-2.0, 0.0, 2.0, 0.0]]);
        let (player, zombie) = (arena.player(0.0, z), arena.zombie([0.0, 2.0], [0.0, 9.0]));
        arena.run(0.1);
        let chest = arena.over(zombie, 1.2);
        let effects = shoot(&mut arena, player, chest);
        let [Effect::Shot { .. }, Effect::Impact { at, normal }] = effects[..] else {
            panic!("{effects:?}");
        };
        let [at, normal] = [at, normal].map(|vector| arena.stage.turn.inverse() * vector);
        assert!((at.z + 0.15).abs() < 0.01 && normal.z < -0.99);
        assert_eq!(arena.get::<Health>(zombie).0, 100);
    }
}

#[test]
fn a_held_trigger_fires_once_for_each_clip_until_the_gun_is_empty() {
    for fps in [20.0, 64.0, 144.0] {
        let mut arena = Arena::new(&[]);
        arena.set_frame_rate(fps);
        let player = arena.player(0.0, 0.0);
        arena.add_observer(|fired: On<Fired>, guns: Query<&Gun>| {
            let late =
                guns.get(fired.entity).unwrap().playing.time - Clip::Fire.marker().unwrap().1;
            assert!((0.0..TICK.as_secs_f32()).contains(&late));
        });
        arena.controls(player).fire = true;
        let seconds = arena.until(9.0, |arena| arena.get::<Gun>(player).ammo == 0);
        assert!((seconds - 23.0 * Clip::Fire.seconds()).abs() < 0.1, "{seconds} s");
        arena.run(1.0);
        assert_eq!(
            arena.effects().iter().filter(|effect| matches!(effect, Effect::Shot { .. })).count(),
            24
        );
    }
}

#[test]
fn a_stone_curls_round_a_corner_and_lures_a_zombie_there() {
    let mut landings = Vec::new();
    for curl in [-MOST_CURL, 0, MOST_CURL] {
        // Facing +Z, the right is −X.
        let mut arena = Arena::new(&[[-6.0, 3.0, -0.5, 3.0]]);
        let player = arena.player(0.0, 0.0);
        arena.run(0.1);
        arena.aim(player, arena.stage.point(0.0, 3.0, 9.0));
        arena.run(1.0);
        arena.controls(player).throw = Some(curl);
        arena.run(0.001);
        arena.controls(player).throw = None;
        let zombie = arena.zombie([-9.0, 16.0], [-12.0, 20.0]);
        let mut landing = None;
        arena.until(3.0, |arena| {
            if let Some(Effect::Clatter { at }) = arena.effects().pop() {
                landing = Some(at);
            }
            landing.is_some()
        });
        let landing = landing.unwrap();
        landings.push(arena.stage.turn.inverse() * landing);
        if curl == MOST_CURL {
            arena.until(14.0, |arena| arena.over(zombie, 0.5).distance(landing) < 0.6);
            assert_eq!(arena.target(zombie), None);
        }
    }
    let [left, straight, right] = landings[..] else { unreachable!() };
    assert!(straight.x.abs() < 0.1 && left.x > 2.0, "{landings:?}");
    assert!(
        right.z > 4.0 && right.x / right.z < -0.5 / 3.0 - 0.05,
        "{right} is not behind the wall"
    );
}
