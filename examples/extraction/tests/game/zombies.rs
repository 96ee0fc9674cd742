//! What zombies see, whom they chase, and how they move.

use crate::arena::*;

/// Whether a zombie at the middle that faces +Z notices a player.
fn is_seen(arena: &mut Arena, [x, z]: [f32; 2], controls: Controls) -> bool {
    let player = arena.player(x, z);
    *arena.controls(player) = controls;
    arena.run(0.5);
    let zombie = arena.zombie([0.0, 0.0], [0.0, 1.0]);
    arena.run(0.2);
    let is_seen = arena.target(zombie) == Some(player);
    for walker in [player, zombie] {
        arena.world_mut().despawn(walker);
    }
    is_seen
}

fn lit() -> Controls {
    Controls { flashlight: true, ..default() }
}

#[test]
fn they_see_in_a_cone_and_further_for_a_light_than_for_a_crouch() {
    let arena = &mut Arena::on(Stage::odd(70.0), &[]);
    for (degrees, is_inside) in
        [(0, true), (50, true), (-50, true), (62, false), (-90, false), (180, false)]
    {
        let place = Vec2::from_angle((degrees as f32).to_radians()).yx() * 6.0;
        assert_eq!(is_seen(arena, place.into(), default()), is_inside, "at {degrees}°");
    }
    let crouched = Controls { crouch: true, ..default() };
    for (controls, range) in [(crouched, 9.0), (default(), 15.0)] {
        assert!(is_seen(arena, [0.0, range - 1.0], controls));
        assert!(!is_seen(arena, [0.0, range + 1.0], controls));
    }
    assert!(is_seen(arena, [0.0, 24.0], lit()));
}

#[test]
fn they_see_neither_through_a_wall_nor_past_the_horizon() {
    let mut arena = Arena::new(&[[-1.5, 3.0, 1.5, 3.0]]);
    assert!(!is_seen(&mut arena, [0.0, 6.0], lit()));
    assert!(is_seen(&mut arena, [5.0, 6.0], lit()));
    drop(arena);
    for radius in [12.0_f32, 40.0] {
        let arena = &mut Arena::on(Stage::odd(radius), &[]);
        let horizons = 2.0 * radius * (radius / (radius + 1.65)).acos();
        assert!(is_seen(arena, [0.0, 0.9 * horizons], lit()), "radius {radius}");
        assert!(!is_seen(arena, [0.0, 1.1 * horizons], lit()), "radius {radius}");
    }
}

#[test]
fn a_chase_ends_ten_seconds_after_sight_is_lost_and_a_glimpse_starts_them_anew() {
    for (fps, has_glimpse) in [(64.0, false), (144.0, true)] {
        let mut arena = Arena::new(&[]);
        arena.set_frame_rate(fps);
        let (player, zombie) = (arena.player(0.0, 8.0), arena.zombie([0.0, 0.0], [0.0, 1.0]));
        arena.until(0.5, |arena| arena.target(zombie).is_some());
        let hide = |arena: &mut Arena| {
            arena.teleport(player, arena.stage.point(0.0, 0.0, 90.0));
            // In this tick the zombie looks before the player moves.
            arena.run(0.001);
        };
        hide(&mut arena);
        if has_glimpse {
            arena.run(6.0);
            let ahead = arena.get::<Place>(zombie).pose() * vec3(0.0, 0.0, -5.0);
            arena.teleport(player, ahead.normalize() * 40.0);
            arena.run(0.001);
            hide(&mut arena);
        }
        let seconds = arena.until(11.0, |arena| arena.target(zombie).is_none());
        assert!((seconds - CHASE_TIME).abs() <= TICK.as_secs_f32(), "{seconds} s");

        let spot = arena.over(zombie, 0.0);
        arena.until(20.0, |arena| arena.over(zombie, 0.0).distance(spot) > 2.0);
        assert_eq!((arena.clip(zombie), arena.target(zombie)), (Clip::Walk, None));
    }
}

#[test]
fn the_way_that_is_left_chooses_walk_then_run_then_attack_and_attacks_kill() {
    for fps in [30.0, 144.0] {
        let mut arena = Arena::new(&[]);
        arena.set_frame_rate(fps);
        let (player, zombie) = (arena.player(0.0, 18.0), arena.zombie([0.0, 0.0], [0.0, 1.0]));
        *arena.controls(player) = lit();
        arena.world_mut().get_mut::<Stock>(player).unwrap().items.push(item(0, 50));
        arena.until(0.5, |arena| arena.clip(zombie) == Clip::Walk);
        for (clip, distance) in [(Clip::Run, 13.0), (Clip::Attack, 1.2)] {
            arena.until(8.0, |arena| arena.clip(zombie) == clip);
            assert!((arena.gap(player, zombie) - distance).abs() < 0.3, "{clip:?}");
        }
        let windup = arena.until(1.0, |arena| arena.get::<Health>(player).0 == 80);
        assert!((windup - 0.45).abs() < 0.06, "{windup} s");
        arena.until(5.0, |arena| *arena.get::<Fate>(player) == Fate::Dead);
        arena.run(0.1);
        let roster = arena.get::<Roster>(arena.round);
        assert!(roster.is_over() && roster.total() == 0);
        assert!(arena.get::<Stock>(player).items.is_empty());
        assert_eq!(arena.target(zombie), None);
    }
}

#[test]
fn a_player_just_behind_a_wall_is_not_struck_but_walked_round_to() {
    let mut arena = Arena::new(&[[-4.0, 0.0, 4.0, 0.0]]);
    let (player, zombie) = (arena.player(0.0, -4.0), arena.zombie([0.0, -0.55], [0.0, -4.0]));
    arena.until(0.5, |arena| arena.target(zombie).is_some());
    arena.teleport(player, arena.stage.point(0.0, 0.0, 0.55));
    let seconds = arena.until(8.0, |arena| arena.clip(zombie) == Clip::Attack);
    assert!(seconds > 1.8, "after {seconds} s");
    assert!((arena.stage.turn.inverse() * arena.over(zombie, 0.0)).z > 0.3);
}

#[test]
fn the_body_moves_as_the_clips_root_does_in_every_tick() {
    let mut arena = Arena::new(&[]);
    let (player, zombie) = (arena.player(0.0, 19.0), arena.zombie([0.0, 0.0], [0.0, 1.0]));
    *arena.controls(player) = lit();
    for clip in [Clip::Walk, Clip::Run] {
        arena.until(8.0, |arena| arena.clip(zombie) == clip);
        arena.run(0.2);
        for _ in 0..80 {
            let (before, time) = (arena.over(zombie, 0.0), arena.get::<Playing>(zombie).time);
            arena.update();
            let travel = clip.root(time + TICK.as_secs_f32()) - clip.root(time);
            let moved = arena.over(zombie, 0.0).distance(before);
            assert!((moved / travel - 1.0).abs() < 0.05, "{clip:?}: {moved} m for {travel} m");
        }
    }
}

/// Keeps each player this far ahead of the zombie, and returns its target in each tick.
fn lead(
    arena: &mut Arena,
    zombie: Entity,
    players: [Entity; 2],
    seconds: f32,
    distances: impl Fn(usize) -> [f32; 2],
) -> Vec<Option<Entity>> {
    let tick = |tick| {
        let pose = arena.get::<Place>(zombie).pose();
        for ((player, distance), side) in players.into_iter().zip(distances(tick)).zip([0.3, -0.3])
        {
            arena.teleport(player, (pose * vec3(side, 0.0, -distance)).normalize() * 40.0);
        }
        arena.update();
        arena.target(zombie)
    };
    (0..(64.0 * seconds) as usize).map(tick).collect()
}

#[test]
fn they_chase_the_nearest_and_turn_only_to_one_much_nearer() {
    let mut arena = Arena::new(&[]);
    let players @ [first, second] = [arena.player(0.0, 9.0), arena.player(0.0, 8.0)];
    let zombie = arena.zombie([0.0, 0.0], [0.0, 1.0]);
    arena.run(0.1);
    let by_turns = |tick: usize| if tick % 20 < 10 { [7.0, 9.0] } else { [9.0, 7.0] };
    assert!(
        lead(&mut arena, zombie, players, 6.0, by_turns)
            .iter()
            .all(|target| *target == Some(second))
    );
    assert_eq!(lead(&mut arena, zombie, players, 0.1, |_| [4.0, 9.0]).pop(), Some(Some(first)));
    let targets = lead(&mut arena, zombie, players, 3.5, |_| [9.0, 4.0]);
    let loyalty = targets.iter().position(|target| *target == Some(second)).unwrap();
    assert!((180..195).contains(&loyalty), "{loyalty} ticks");
}

#[test]
fn they_choose_again_when_their_target_dies_extracts_or_drops_out() {
    let mut arena = Arena::new(&[]);
    let players = [6.0, 7.0, 8.0, 9.0].map(|z| arena.player(0.0, z));
    arena.exit(1.0, 7.0);
    let zombie = arena.zombie([0.0, 0.0], [0.0, 1.0]);
    let mut targets = Vec::new();
    for step in 0..4 {
        arena.run(0.06);
        targets.extend(arena.target(zombie));
        match step {
            0 => arena.world_mut().get_mut::<Health>(players[0]).unwrap().0 = 0,
            1 => assert_eq!(arena.ask(players[1], Request::Extract), None),
            _ => drop_out(arena.world_mut(), players[step]),
        }
    }
    assert_eq!(targets, players);
}

#[test]
fn nothing_in_another_round_is_seen_heard_shot_or_bumped() {
    let mut arena = Arena::new(&[]);
    let zombie = arena.zombie([0.0, 0.0], [0.0, 1.0]);
    arena.round = spawn_round(arena.world_mut(), 1, 1);
    let (player, twin) = (arena.player(0.0, 9.0), arena.zombie([0.0, 0.1], [0.0, -1.0]));
    arena.run(0.3);
    assert!(arena.gap(zombie, twin) < 0.15);
    arena.world_mut().despawn(twin);
    arena.aim(player, arena.over(zombie, 1.0));
    arena.controls(player).fire = true;
    arena.run(1.0);
    assert!(arena.get::<Gun>(player).ammo < 24);
    assert_eq!(
        (arena.target(zombie), arena.clip(zombie), arena.get::<Health>(zombie).0),
        (None, Clip::Idle, 100)
    );
}
