//! A game's own animation beside the locomotion.

use bevy::animation::{AnimationEvent, AnimationTargetId, animated_field};

use super::support::*;
use crate::{app::bad_input::*, support::harness::*};

const HEAD_PATH: [&str; 5] = ["Armature", "hips", "spine", "chest", "head"];

#[derive(AnimationEvent, Clone, Debug, PartialEq)]
struct Cue(u8);

fn head_target() -> AnimationTargetId {
    AnimationTargetId::from_iter(HEAD_PATH)
}

/// A clip of one second that holds the head turned by these degrees.
fn head_clip(degrees: f32) -> AnimationClip {
    let (mut clip, rotation) =
        (AnimationClip::default(), Quat::from_rotation_y(degrees.to_radians()));
    let curve = AnimatableKeyframeCurve::new([(0.0, rotation), (1.0, rotation)]).unwrap();
    clip.add_curve_to_target(
        head_target(),
        AnimatableCurve::new(animated_field!(Transform::rotation), curve),
    );
    clip
}

fn head_rotation(sim: &Sim, figure: Figure) -> Quat {
    let [chest, head] =
        ["chest", "head"].map(|name| sim.drawn(sim.bone(figure.model, name)).rotation);
    chest.inverse() * head
}

/// A walking hero without a graph of the game's, and one that starts `node` of `graph` as Bevy's examples do.
fn walkers(sim: &mut Sim, graph: AnimationGraph, node: AnimationNodeIndex) -> [Figure; 2] {
    sim.floor();
    let plain = sim.hero(&CharacterFile::hero(), Vec3::ZERO);
    let (graph, plain_player) =
        (sim.world_mut().add_asset(graph), sim.bone(plain.model, "Armature"));
    let start =
        move |mut players: Query<(Entity, &mut AnimationPlayer), Added<AnimationPlayer>>,
              mut commands: Commands| {
            for (entity, mut player) in players.iter_mut().filter(|it| it.0 != plain_player) {
                player.play(node).repeat();
                commands.entity(entity).insert(AnimationGraphHandle(graph.clone()));
            }
        };
    sim.add_systems(Update, start);
    let figures = [plain, sim.hero(&CharacterFile::hero(), Vec3::ZERO)];
    figures.into_iter().for_each(|figure| _ = sim.walk_at(figure, 1.0));
    sim.run(0.6);
    figures
}

#[test]
fn a_masked_clip_of_the_games_shows_in_full_while_the_legs_walk() {
    let mut sim = rig_stage(50.0);
    let (mut graph, mut clip) = (AnimationGraph::new(), head_clip(60.0));
    // The clip would also turn the hips, but they are masked out.
    let hips = AnimationTargetId::from_iter(&HEAD_PATH[..2]);
    let curves = clip.curves()[&head_target()].clone();
    clip.curves_mut().insert(hips, curves);
    graph.add_target_to_mask_group(hips, 0);
    let node = graph.add_clip_with_mask(sim.world_mut().add_asset(clip), 1, 1.0, graph.root);
    let [plain, turned] = walkers(&mut sim, graph, node);
    sim.watch(1.5, |sim| {
        assert_near!(
            degrees_apart(head_rotation(sim, turned), Quat::from_rotation_y(60.0_f32.to_radians())),
            0.0,
            0.1
        );
        assert_near!(sim.joint(turned, "toe.L").distance(sim.joint(plain, "toe.L")), 0.0, 1e-3);
    });
    let player = sim.get::<AnimationPlayer>(sim.bone(turned.model, "Armature"));
    assert_eq!(Vec::from_iter(player.playing_animations().map(|(node, _)| *node)), [node]);
}

#[test]
fn an_additive_node_adds_to_the_walk() {
    for degrees in [0.0, 20.0] {
        let (mut sim, mut graph) = (rig_stage(75.0), AnimationGraph::new());
        let sum = graph.add_additive_blend(1.0, graph.root);
        let node = graph.add_clip(sim.world_mut().add_asset(head_clip(degrees)), 1.0, sum);
        let [plain, added] = walkers(&mut sim, graph, node);
        sim.watch(1.0, |sim| {
            assert_near!(
                degrees_apart(head_rotation(sim, added), head_rotation(sim, plain)),
                degrees,
                0.2
            );
        });
    }
}

#[test]
fn a_clip_that_is_played_once_fires_the_events_at_its_start_and_its_end() {
    const MODE: WalkMode = WalkMode::new("bow", 10);
    for (fps, is_action) in [(30.0, true), (144.0, true), (30.0, false), (144.0, false)] {
        let mut sim = rig_stage(fps);
        sim.floor();
        let figure = sim.hero(&CharacterFile::hero(), Vec3::ZERO);
        let mut clip = head_clip(30.0);
        (0..3).for_each(|cue| clip.add_event(0.5 * f32::from(cue), Cue(cue)));
        let clip = sim.world_mut().add_asset(clip);
        sim.edit::<Locomotion>(figure.model)
            .clips
            .push((ClipRole::Mode(MODE), RigClip::once(clip.clone())));
        sim.run(0.3);
        for _ in 0..2 {
            sim.record::<Cue>();
            if is_action {
                sim.insert(figure.walker, ActionClip::whole_body(clip.clone()));
            } else {
                sim.insert(
                    figure.walker,
                    sim.get::<LocomotionState>(figure.model).root_motion(MODE).unwrap(),
                );
            }
            sim.run(1.6);
            assert_eq!(
                sim.recorded::<Cue>(),
                [0, 1, 2].map(Cue),
                "at {fps} fps, action: {is_action}"
            );
        }
    }
}

#[test]
fn an_action_plays_from_the_spine_up_or_on_the_whole_body_and_then_ends() {
    let mut sim = rig_stage(50.0);
    sim.floor();
    let figures = [(); 3].map(|()| sim.hero(&CharacterFile::hero(), Vec3::ZERO));
    let [plain, upper, whole] = figures;
    figures.into_iter().for_each(|figure| _ = sim.walk_at(figure, 1.0));
    sim.run(0.5);
    sim.insert(upper.walker, ActionClip::upper_body("Wave"));
    sim.insert(whole.walker, ActionClip::whole_body("wave"));
    sim.run(0.5);
    sim.watch(0.6, |sim| {
        assert!([upper, whole].iter().all(|it| sim.joint(*it, "hand.R").y > 1.5));
        assert_near!(sim.joint(upper, "toe.L").distance(sim.joint(plain, "toe.L")), 0.0, 1e-3);
        assert_near!(sim.joint(whole, "foot.L").distance(vec3(-0.13, 0.08, -0.06)), 0.0, 0.02);
    });
    sim.run(1.5);
    for figure in [upper, whole] {
        assert!(!sim.has::<ActionClip>(figure.walker));
        assert_near!(sim.joint(figure, "hand.R").distance(sim.joint(plain, "hand.R")), 0.0, 0.005);
    }
    sim.insert(upper.walker, ActionClip::upper_body("Salute"));
    sim.run(0.1);
    assert_one_warning(upper.walker, "\"Wave\"");
}

#[test]
fn a_looped_action_follows_edits_and_outlasts_its_model() {
    let mut sim = rig_stage(50.0);
    sim.floor();
    let walker = sim.character(CharacterModel::new("hero.glb"), Vec3::ZERO);
    let is_waving = |sim: &mut Sim| {
        let figure = sim.figure_of(walker);
        sim.watch(2.0, |sim| sim.joint(figure, "hand.R").y).into_iter().any(|height| height > 1.5)
    };
    sim.insert(walker, ActionClip::upper_body("Idle").looped());
    assert!(!is_waving(&mut sim));
    sim.edit::<ActionClip>(walker).clip = "Wave".into();
    assert!(is_waving(&mut sim));
    sim.insert(walker, CharacterModel::new("hero.glb").spine("chest"));
    sim.await_character(walker);
    assert!(is_waving(&mut sim) && sim.has::<ActionClip>(walker));

    let mut foreign = head_clip(60.0);
    let curves = foreign.curves_mut().remove(&head_target()).unwrap();
    foreign.curves_mut().insert(AnimationTargetId::from_name(&Name::new("propeller")), curves);
    let foreign = sim.world_mut().resource_mut::<Assets<AnimationClip>>().add(foreign);
    sim.insert(walker, ActionClip::whole_body(foreign));
    sim.run(0.1);
    assert_one_warning(walker, "moves no bone");
    assert!(!sim.has::<ActionClip>(walker));
}
