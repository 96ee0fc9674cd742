//! Shows each zombie's clip through an animation graph, at the time that the rules say.

use bevy::{
    animation::{AnimatedBy, AnimationTargetId},
    prelude::*,
};
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Looks, Workshop};

use super::{
    models, poses, record,
    skeleton::{self, BONES, PerBone},
};
use crate::{
    level,
    rules::{Clip, Place, Playing, Zombie},
    window::view::{Before, ShownBy, Shows},
};

const CLIPS: [Clip; 6] =
    [Clip::Idle, Clip::Walk, Clip::Run, Clip::Attack, Clip::Stagger, Clip::Die];
/// The seconds over which one clip gives way to the next.
const CROSSFADE: f32 = 0.12;

#[derive(Resource)]
struct Wardrobe {
    outfits: [PerBone<Looks>; models::RAGS.len()],
    eyes: Looks,
    graph: Handle<AnimationGraph>,
    /// One for each of the [`CLIPS`].
    nodes: Vec<AnimationNodeIndex>,
}

#[derive(Component)]
struct Puppet {
    zombie: Entity,
    eyes: Entity,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, make_wardrobe)
        .add_systems(Update, dress)
        .add_systems(PostUpdate, animate.before(bevy::app::AnimationSystems));
}

fn target(bone: usize) -> AnimationTargetId {
    AnimationTargetId::from_name(&Name::new(BONES[bone].0))
}

fn bake(clip: Clip) -> AnimationClip {
    let mut animation = AnimationClip::default();
    for bone in 0..BONES.len() {
        record(&mut animation, target(bone), clip, |time| poses::zombie(clip, time).bones()[bone]);
    }
    animation
}

fn make_wardrobe(
    mut shop: Workshop,
    mut clips: ResMut<Assets<AnimationClip>>,
    mut graphs: ResMut<Assets<AnimationGraph>>,
    mut commands: Commands,
) {
    let (graph, nodes) = AnimationGraph::from_clips(CLIPS.map(|clip| clips.add(bake(clip))));
    let outfits = models::RAGS.map(|shirt| models::zombie(shirt, &mut shop));
    let eyes = models::eyes(&mut shop);
    commands.insert_resource(Wardrobe { outfits, eyes, graph: graphs.add(graph), nodes });
}

/// A figure that is upright while it lives.
pub(super) fn on_the_ground() -> (SlopeAlign, LegIk) {
    let lying = SlopeAlign { weight: 0.0, layers: level::LAYER, ..SlopeAlign::triangle(1.7, 0.6) };
    (lying, LegIk::feet(["Left foot", "Right foot"]))
}

/// Has it lie along the ground, with its legs as they fell.
pub(super) fn lay_down(align: &mut Mut<SlopeAlign>, legs: &mut Mut<LegIk>) {
    if align.weight == 0.0 {
        (align.weight, legs.weight) = (1.0, 0.0);
    }
}

fn dress(
    zombies: Query<Entity, (With<Zombie>, With<Place>, Without<ShownBy>)>,
    wardrobe: Res<Wardrobe>,
    mut commands: Commands,
) {
    for (zombie, outfit) in zombies.iter().zip(wardrobe.outfits.iter().cycle()) {
        let view = commands.spawn(Shows(zombie)).id();
        let root = commands.spawn((on_the_ground(), Visibility::default(), ChildOf(view))).id();
        let bones = skeleton::spawn(&mut commands, root, outfit);
        for (index, bone) in bones.into_iter().enumerate() {
            commands.entity(bone).insert((target(index), AnimatedBy(root)));
        }
        let eyes = commands.spawn((wardrobe.eyes.clone(), ChildOf(bones[2]))).id();
        let player = (AnimationPlayer::default(), AnimationGraphHandle(wardrobe.graph.clone()));
        commands.entity(root).insert((player, Puppet { zombie, eyes }));
    }
}

fn animate(
    mut puppets: Query<(&Puppet, &mut AnimationPlayer, &mut SlopeAlign, &mut LegIk)>,
    zombies: Query<(&Playing, Option<&Before<Playing>>)>,
    wardrobe: Res<Wardrobe>,
    (time, ticks): (Res<Time>, Res<Time<Fixed>>),
    mut commands: Commands,
) {
    let fade = time.delta_secs() / CROSSFADE;
    for (puppet, mut player, mut align, mut legs) in &mut puppets {
        let Ok((&now, before)) = zombies.get(puppet.zombie) else {
            continue;
        };
        let playing = before.map_or(now, |before| before.0.between(now, ticks.overstep_fraction()));
        for (clip, &node) in CLIPS.into_iter().zip(&wardrobe.nodes) {
            let weight = player.animation(node).map_or(0.0, |active| active.weight());
            if clip == playing.clip {
                let weight = (weight + fade).clamp(0.01, 1.0);
                player.play(node).pause().set_seek_time(playing.time).set_weight(weight);
            } else if weight > fade {
                player.play(node).set_weight(weight - fade);
            } else {
                player.stop(node);
            }
        }
        if playing.clip == Clip::Die && align.weight == 0.0 {
            lay_down(&mut align, &mut legs);
            commands.entity(puppet.eyes).insert(Visibility::Hidden);
        }
    }
}
