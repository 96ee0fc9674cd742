//! Steps, their sounds, and the bob.

use crate::support::harness::*;

#[test]
fn feet_fall_in_turn_at_the_pace_and_on_the_ground() {
    let mut sim = Sim::new().tilted(odd_tilt());
    let floor = sim.floor();
    sim.player(0.0, 0.0, 70.0);
    sim.press(KeyCode::KeyW);
    for count in [18, 45] {
        sim.run(0.5);
        sim.record::<Footstep>();
        sim.run(10.0);
        let steps = sim.recorded::<Footstep>();
        assert_eq!(steps.len(), count);
        assert!(steps.windows(2).all(|pair| pair[0].foot != pair[1].foot));
        for step in steps {
            let point = sim.on_stage(step.ground.point);
            assert_eq!((step.ground.collider, point.x < 0.0), (floor, step.foot == Foot::Left));
            assert_near!(point.y, 0.0, 0.001);
        }
        sim.press(KeyCode::ShiftLeft);
    }
}

#[test]
fn there_are_no_steps_in_the_air_or_against_a_wall() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    sim.block([-2.0, 0.0, -0.4], [2.0, 3.0, -1.0]);
    sim.player(0.0, 0.0, 0.0);
    sim.player(5.0, 100.0, 0.0);
    sim.record::<Footstep>();
    sim.press(KeyCode::KeyW);
    sim.run(3.0);
    assert_eq!(sim.recorded::<Footstep>(), []);
}

#[test]
fn the_bob_is_a_3_cm_parabola_with_a_footstep_at_each_bottom() {
    let mut sim = Sim::flat(256.0, odd_tilt());
    let player = sim.player(0.0, 0.0, 0.0);
    let camera = sim.camera(player);
    sim.press(KeyCode::KeyW);
    sim.run(2.0);
    sim.record::<Footstep>();
    let frames = sim.watch(3.0, |sim| {
        (sim.drawn(camera).translation.y - 1.654, sim.recorded::<Footstep>().len())
    });
    let steps: Vec<_> =
        (1..frames.len()).filter(|&frame| frames[frame].1 > frames[frame - 1].1).collect();
    let is_bottom = |&frame: &usize| frames[frame].0 < frames[frame - 1].0.min(frames[frame + 1].0);
    let bottoms: Vec<_> = (1..frames.len() - 1).filter(is_bottom).collect();
    assert!(steps.len() >= 5 && steps.len() == bottoms.len(), "{steps:?} {bottoms:?}");
    // The picture shows the tick of the step within the next four frames.
    assert!(
        steps.iter().zip(&bottoms).all(|(step, bottom)| step.abs_diff(*bottom) <= 4),
        "{steps:?} {bottoms:?}"
    );
    for (frame, (height, _)) in frames[bottoms[0]..bottoms[1]].iter().enumerate() {
        let x = 2.0 * frame as f32 * 1.8 / 256.0 - 1.0;
        assert_near!(*height, -0.03 * x * x, 0.001);
    }
}

#[test]
fn an_animation_can_drive_the_phase() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    let player = sim.player(0.0, 0.0, 0.0);
    sim.press(KeyCode::KeyW);
    sim.record::<Footstep>();
    let mut clip = 0.0;
    sim.watch(2.1, |sim| {
        clip += 4.0 * TICK;
        sim.edit::<Gait>(player).drive(Some(clip));
    });
    assert_eq!(sim.recorded::<Footstep>().len(), 8);
}

#[test]
fn a_footstep_sound_never_repeats_and_never_piles_up() {
    let mut sim = Sim::flat(64.0, Quat::IDENTITY);
    sim.init_asset::<AudioSource>();
    let sounds: Vec<_> =
        (0..3).map(|_| sim.world().resource::<Assets<AudioSource>>().reserve_handle()).collect();
    let player = sim.player(0.0, 0.0, 0.0);
    sim.insert(
        player,
        (
            FootstepSounds { sounds: sounds.clone(), ..default() },
            GaitSettings { step_rate: 20.0, ..default() },
        ),
    );
    let (sender, played) = std::sync::mpsc::channel();
    sim.add_observer(move |added: On<Add, AudioPlayer>, players: Query<&AudioPlayer>| {
        sender.send(players.get(added.entity).unwrap().0.clone()).unwrap();
    });
    sim.press(KeyCode::KeyW);
    sim.run(5.0);
    let played: Vec<_> = played.try_iter().collect();
    assert!(played.len() > 90 && played.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(sounds.iter().all(|sound| played.contains(sound)));
    assert!(sim.world_mut().query::<&AudioPlayer>().iter(sim.world()).count() <= 4);
}

#[test]
fn a_replay_has_the_events_but_neither_the_sounds_nor_the_shake() {
    for is_replay in [false, true] {
        let mut sim = Sim::flat(64.0, odd_tilt());
        sim.init_asset::<AudioSource>();
        sim.record::<Footstep>();
        if is_replay {
            sim.insert_resource(ReplayingTicks);
        }
        let player = sim.player(0.0, 1.2, 0.0);
        sim.insert(player, FootstepSounds { sounds: vec![default()], ..default() });
        let camera = sim.camera(player);
        sim.edit::<Comfort>(camera).bob = 0.0;
        let heights = sim.watch(2.0, |sim| sim.drawn(camera).translation.y);
        let dip = heights[heights.len() - 1] - heights.into_iter().fold(f32::MAX, f32::min);
        sim.press(KeyCode::KeyW);
        sim.run(2.0);
        assert!(sim.recorded::<Footstep>().len() >= 3);
        let is_silent = sim.world_mut().query::<&AudioPlayer>().iter(sim.world()).count() == 0;
        assert_eq!((is_silent, dip < 0.02), (is_replay, is_replay), "{dip} m");
    }
}

#[test]
fn a_spatial_footstep_is_louder_in_the_nearer_ear_with_any_gap_and_as_the_head_turns() {
    use rodio::{ChannelCount, SampleRate, buffer::SamplesBuffer, source::Spatial};
    let mut sim = Sim::flat(90.0, odd_tilt());
    sim.init_asset::<AudioSource>();
    let walker = sim.hiker(0.0, 0.0, 0.0);
    sim.insert(walker, FootstepSounds { sounds: vec![default()], spatial: true, ..default() });
    sim.record::<Footstep>();
    sim.until(3.0, |sim| !sim.recorded::<Footstep>().is_empty());
    sim.intent(walker).movement = Vec2::ZERO;
    let (step, head) = (sim.recorded::<Footstep>()[0].ground.point, sim.spawn(Transform::IDENTITY));
    let voice = sim.ask(|voices: Query<Entity, With<AudioPlayer>>| voices.single().unwrap());
    for gap in [0.3, 4.0, -0.3] {
        for right in [3.0, -3.0, 30.0, -30.0] {
            let rotation = odd_tilt() * Quat::from_rotation_y(right + gap);
            let pose = Transform::from_translation(step - rotation * vec3(right, -1.6, -1.0))
                .with_rotation(rotation);
            sim.insert(head, (pose, SpatialListener::new(gap)));
            sim.frames(1);
            let ears = [-0.5, 0.5].map(|side| (pose * (Vec3::X * gap * side)).into());
            let source = sim.get::<GlobalTransform>(voice).translation();
            let tone = SamplesBuffer::new(ChannelCount::MIN, SampleRate::MIN, [1.0]);
            let heard = Vec::from_iter(Spatial::new(tone, source.into(), ears[0], ears[1]));
            assert_eq!(heard[1] > heard[0], right > 0.0, "{gap} m apart, {right} m: {heard:?}");
            assert_near!(source.distance(pose.translation), step.distance(pose.translation), 1e-3);
        }
    }
}
