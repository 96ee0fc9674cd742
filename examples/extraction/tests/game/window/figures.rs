//! What the animation player makes of the clips.

use planetwalk_extraction::level::{Level, layout};
use planetwalk_scenery::Terrain;

use super::*;

fn bone(game: &mut Game, name: &str) -> Vec3 {
    let mut bones = game.world_mut().query::<(&Name, &GlobalTransform)>();
    bones.iter(game.world()).find(|bone| bone.0.as_str() == name).unwrap().1.translation()
}

fn height(terrain: &Terrain, point: Vec3) -> f32 {
    point.length() - terrain.ground(point.normalize()).length()
}

/// A round with one zombie, at the first of some seeded places that `suits`.
fn with_zombie_where(suits: impl FnMut(&Place) -> bool) -> (Game, Entity) {
    let (mut game, mut random) = (Game::playing(30.0), fastrand::Rng::with_seed(3));
    let places = std::iter::repeat_with(|| {
        Level::ruins().free_place(vec3(random.f32(), random.f32(), random.f32()) - 0.5)
    });
    let place = places.flatten().map(|position| Place { position, heading: Vec3::X }).find(suits);
    let InRound(round) = game.own();
    let zombie = spawn_zombie(game.world_mut(), round, place.unwrap());
    (game, zombie)
}

#[test]
fn a_planted_foot_slips_less_than_a_tenth_of_a_step() {
    for fps in [50.0, 120.0] {
        let mut game = Game::playing(fps);
        let (player, InRound(round)) = (game.player(), game.own());
        let pad = game.own::<Place>().pose();
        let start = Level::ruins().free_place(pad * vec3(-5.0, 0.0, -2.0)).unwrap();
        let zombie =
            spawn_zombie(game.world_mut(), round, Place { position: start, heading: *pad.right() });
        for (clip, lead, duty) in [(Clip::Run, 9.0, 0.3), (Clip::Walk, 19.0, 0.55)] {
            teleport(
                game.world_mut(),
                player,
                layout::terrain().ground((pad * vec3(lead - 5.0, 0.0, -2.0)).normalize()),
            );
            game.run(0.1);
            teleport(game.world_mut(), zombie, start);
            game.run(0.5);
            let (mut print, mut slip, mut samples, mut reach) = (None, 0.0_f32, 0, 0.0_f32);
            for _ in 0..(fps as f32 * 1.3) as usize {
                game.update();
                let playing = *game.world().get::<Playing>(zombie).unwrap();
                assert_eq!(playing.clip, clip);
                let foot = bone(&mut game, "Left foot");
                reach = reach.max(foot.distance(bone(&mut game, "Right foot")));
                // What is shown is up to a tick older.
                if (TICK.as_secs_f32()..duty * clip.seconds()).contains(&playing.time) {
                    slip = slip.max(foot.distance(*print.get_or_insert(foot)));
                    samples += 1;
                } else {
                    print = None;
                }
            }
            let step = 0.5 * clip.root(clip.seconds());
            assert!(samples > 10 && reach > 0.6, "{clip:?}: {samples} samples, {reach} m");
            assert!(slip < 0.1 * step, "{clip:?} at {fps} fps: {slip} m of {step} m");
        }
    }
}

#[test]
fn the_dead_lie_along_the_slope() {
    let terrain = layout::terrain();
    let height = |point| height(&terrain, point);
    let uphill = |place: &Place| [-0.8, 0.8].map(|z| height(place.pose() * (Vec3::Z * z)));
    let (mut game, zombie) = with_zombie_where(
        |place| matches!(uphill(place), [ahead, behind] if ahead < -0.3 && behind > 0.3),
    );
    game.run(0.3);
    assert!(height(bone(&mut game, "Head")) > 1.3);
    game.world_mut().entity_mut(zombie).insert((Health(0), Playing::new(Clip::Die)));
    game.run(1.6);
    for name in ["Head", "Hips", "Left foot", "Right foot"] {
        let height = height(bone(&mut game, name));
        assert!((-0.05..0.25).contains(&height), "{name} is {height} m over the ground");
    }
}

#[test]
fn one_marker_gives_the_shot_its_sound_its_flash_and_the_kick_but_not_in_a_replay() {
    let mut game = Game::playing(64.0);
    let (player, camera) = (game.player(), game.entities::<BodyCam>()[0]);
    let up = game.own::<Gaze>().eye * 2.0;
    game.face(up.with_x(0.0));
    game.run(2.0);
    let signs = |game: &mut Game| {
        [
            game.entities::<AudioPlayer>().len(),
            game.entities::<PointLight>().len(),
            usize::from(24 - game.own::<Gun>().ammo),
        ]
    };
    let (before, rest) =
        (signs(&mut game), game.world().get::<Transform>(camera).unwrap().rotation);
    game.set(MouseButton::Left, ButtonState::Pressed);
    game.frames(1);
    assert_eq!(signs(&mut game), before);
    game.set(MouseButton::Left, ButtonState::Released);
    game.frames(1);
    assert_eq!(signs(&mut game), before.map(|count| count + 1));
    game.frames(3);
    assert!(game.world().get::<Transform>(camera).unwrap().rotation.angle_between(rest) > 0.02);

    game.run(2.0);
    let before = signs(&mut game);
    game.insert_resource(ReplayingTicks).world_mut().trigger(Fired { entity: player });
    game.world_mut().flush();
    assert_eq!(signs(&mut game), before);
}

#[test]
fn the_living_have_both_feet_on_a_slope() {
    let terrain = layout::terrain();
    let height = |point| height(&terrain, point);
    let (mut game, _) = with_zombie_where(|place| height(place.pose() * (Vec3::X * 0.5)) > 0.17);
    game.run(1.0);
    let [left, right] = ["Left foot", "Right foot"].map(|name| height(bone(&mut game, name)));
    assert!((left - right).abs() < 0.03, "{left} and {right} m over the ground");
}
