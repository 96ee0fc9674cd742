//! Follows the clips that the game plays with Bevy's `AnimationPlayer`.
//!
//! The player writes the file's transforms, once a frame. Where those can't go straight to a node's entity, a child of
//! that entity stands in as the player's target. A kinematic body then works through the frames' movement in its ticks,
//! about two ticks behind, so that its velocity is steady at any frame rate.
//!
//! Bevy's animation types are found by their paths, because the game chooses whether they are compiled in.

use bevy::{asset::ReflectAsset, mesh::morph::MorphWeights, prelude::*};

use super::{
    autoplay::Autoplay,
    drive::Driven,
    rebase::{Rebase, write_transform},
};

/// The components that make an entity the target of a player.
const TARGET_TYPES: [&str; 2] = ["bevy_animation::AnimationTargetId", "bevy_animation::AnimatedBy"];
/// A node that gains more speed than this from one frame to the next, in m/s or rad/s, has jumped: at a stepped
/// keyframe, a seek or the end of a loop. As a velocity, that would throw whatever it touches.
const JUMP_SPEED: f32 = 10.0;
/// A body that is further behind than this many seconds, as after a pause of physics, jumps too.
const MAX_BACKLOG: f32 = 0.5;
/// How much faster a body moves while it makes up for a long frame.
const CATCH_UP_RATE: f32 = 1.25;

/// Whether the app has Bevy's `AnimationPlugin`. Without it, Bevy's glTF loader panics on a clip.
pub(crate) fn can_load_clips(types: &AppTypeRegistry) -> bool {
    let types = types.read();
    let clip = types.get_with_type_path("bevy_animation::AnimationClip");
    clip.is_some_and(|clip| clip.data::<ReflectAsset>().is_some())
}

/// Marks the target that a player animates in place of its parent.
#[derive(Component)]
pub(crate) struct StandIn {
    rebase: Rebase,
    /// The latest transform that the player wrote.
    latest: Transform,
    /// The linear and the angular speed with which it got there.
    speeds: Vec2,
    /// The length of that frame, in seconds.
    frame: f32,
    /// How many seconds of the player's movement the body has yet to make. `None` if it has arrived.
    backlog: Option<f32>,
}

impl StandIn {
    /// Gives `node` a stand-in, if it is a player's target. `rest` is the node's transform in the file.
    pub fn spawn(world: &mut World, node: Entity, rest: Transform, rebase: Rebase) {
        let types = world.resource::<AppTypeRegistry>().clone();
        let types = types.read();
        // Bevy's entity cloner would point a root's `AnimatedBy` at the stand-in, which has no player.
        let take = |path: &str| {
            let kind = types.get_with_type_path(path)?.data::<ReflectComponent>()?;
            let component = kind.reflect(world.entity(node))?.reflect_clone().ok()?;
            kind.remove(&mut world.entity_mut(node));
            Some((kind, component))
        };
        let components = Vec::from_iter(TARGET_TYPES.into_iter().filter_map(take));
        if components.is_empty() {
            return;
        }
        let state = Self { rebase, latest: rest, speeds: Vec2::ZERO, frame: 0.0, backlog: None };
        let weights = world.get::<MorphWeights>(node).cloned();
        let mut stand_in = world.spawn((state, rest, ChildOf(node)));
        weights.into_iter().for_each(|weights| _ = stand_in.insert(weights));
        for (kind, component) in components {
            kind.insert(&mut stand_in, component.as_partial_reflect(), &types);
        }
    }
}

/// Passes on what players have written in this frame.
pub(super) fn read_stand_ins(
    mut stand_ins: Query<(&mut StandIn, &Transform, &ChildOf)>,
    mut nodes: Query<(&mut Transform, Has<Driven>), (Without<StandIn>, Without<Autoplay>)>,
    time: Res<Time>,
    fixed: Res<Time<Fixed>>,
) {
    for (mut stand_in, &written, node) in &mut stand_ins {
        if written == stand_in.latest || !written.is_finite() {
            stand_in.speeds = Vec2::ZERO;
            continue;
        }
        let Ok((mut transform, is_driven)) = nodes.get_mut(node.parent()) else {
            continue;
        };
        let before = std::mem::replace(&mut stand_in.latest, written);
        let [before, now] = [before, written].map(|it| stand_in.rebase.apply(it));
        if !is_driven {
            write_transform(&mut transform, now);
            continue;
        }
        let moved = vec2(
            now.translation.distance(before.translation),
            now.rotation.angle_between(before.rotation),
        );
        let (frame, speeds) = (time.delta_secs(), moved / time.delta_secs().max(f32::EPSILON));
        let earlier = std::mem::replace(&mut stand_in.speeds, speeds);
        // One tick in hand bridges the frames that have more ticks than their share.
        let backlog = stand_in.backlog.unwrap_or(fixed.timestep().as_secs_f32()) + frame;
        let jumps = (speeds - earlier).max_element() > JUMP_SPEED;
        (stand_in.frame, stand_in.backlog) =
            (frame, Some(if jumps { f32::INFINITY } else { backlog }));
    }
}

/// Takes each body one tick further toward what its player last wrote.
pub(super) fn catch_up(
    mut stand_ins: Query<(&mut StandIn, &ChildOf)>,
    mut bodies: Query<&mut Driven>,
    time: Res<Time>,
) {
    let tick = time.delta_secs();
    for (mut stand_in, node) in &mut stand_ins {
        let (Some(backlog), Ok(mut driven)) = (stand_in.backlog, bodies.get_mut(node.parent()))
        else {
            continue;
        };
        let (start, goal) = (driven.held(), stand_in.rebase.apply(stand_in.latest));
        let used = if backlog > stand_in.frame + 2.0 * tick { CATCH_UP_RATE * tick } else { tick };
        stand_in.backlog = Some(backlog - used).filter(|it| *it > 0.0 && backlog <= MAX_BACKLOG);
        if stand_in.backlog.is_none() {
            driven.travel(if backlog > MAX_BACKLOG { goal } else { start }, goal);
        } else {
            driven.travel(start, blend(start, goal, used / backlog));
        }
    }
}

/// A clip's shape keys have the same target as its transforms, so they arrive at the stand-in too.
pub(super) fn copy_morph_weights(
    stand_ins: Query<(Ref<MorphWeights>, &ChildOf), With<StandIn>>,
    mut nodes: Query<&mut MorphWeights, Without<StandIn>>,
) {
    for (weights, node) in stand_ins.iter().filter(|(it, _)| it.is_changed() && !it.is_added()) {
        if let Ok(mut shown) = nodes.get_mut(node.parent()) {
            shown.clone_from(&weights);
        }
    }
}

fn blend(from: Transform, to: Transform, fraction: f32) -> Transform {
    Transform {
        translation: from.translation.lerp(to.translation, fraction),
        rotation: from.rotation.slerp(to.rotation, fraction).normalize(),
        scale: from.scale.lerp(to.scale, fraction),
    }
}
