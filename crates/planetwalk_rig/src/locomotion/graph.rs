//! Shares a model's `AnimationPlayer` with the game, so that the game's own clips play as they would alone.
//!
//! - The player gets a copy of the game's graph, with a node added for each of our clips. So the game's nodes keep
//!   their indices.
//! - The root of a graph takes a weighted mean, and our nodes weigh next to nothing. So wherever a clip of the game's
//!   keys a channel, that clip wins, and wherever none does, ours have it to themselves.
//! - An additive node that has only offsets and no pose is moved, so that it adds to that result.
//! - Our clips are on the player only while Bevy animates. The game never sees them there, and can't stop or retime
//!   them by accident.

use bevy::{
    animation::{ActiveAnimation, AnimationTargetId, animated_field},
    prelude::*,
};
use planetwalk_core::math::angle_of;

use super::bake::channels::rest_clip;
use crate::skeleton::Skeleton;

/// The weight of each of our nodes.
const NODE_WEIGHT: f32 = 1e-8;
/// The weight of what an additive node makes of our clips. It gives way to nodes that the game adds later.
const ADDITIVE_WEIGHT: f32 = 1e-4;
/// A clip is a pose if it is nearer to the rest pose than to no offset by this much, in radians and bone lengths.
const MIN_POSE_EVIDENCE: f32 = 1e-3;

/// The graph on one model's player.
pub(super) struct ModelGraph {
    pub player: Entity,
    pub handle: Handle<AnimationGraph>,
    /// The graph that the game had put on the player, which is restored when the clips stop.
    pub original: Option<Handle<AnimationGraph>>,
    /// The blend node that our nodes hang from.
    parent: AnimationNodeIndex,
    /// Our nodes, each with the clip that it has.
    slots: Vec<(AnimationNodeIndex, AssetId<AnimationClip>)>,
    /// How many of `slots` were there in the previous frame. Bevy evaluates a node from the frame after it is added.
    ready_count: usize,
    /// The game's additive nodes that have been looked at, and whether each adds to our clips.
    additive: Vec<(AnimationNodeIndex, bool)>,
    /// Holds at rest what only the game's offsets key, so that they have something to add to.
    pub additive_base: Option<Handle<AnimationClip>>,
    /// The nodes that we play in this frame, each with what the game had playing at that index.
    playing: Vec<(AnimationNodeIndex, Option<ActiveAnimation>)>,
}

impl ModelGraph {
    /// Copies the `original` graph. Returns `None` while that is loading.
    pub fn new(
        player: Entity,
        original: Option<Handle<AnimationGraph>>,
        graphs: &mut Assets<AnimationGraph>,
    ) -> Option<Self> {
        let graph = match &original {
            Some(original) => graphs.get(original)?.clone(),
            None => AnimationGraph::new(),
        };
        Some(Self {
            player,
            original,
            parent: graph.root,
            handle: graphs.add(graph),
            slots: Vec::new(),
            ready_count: 0,
            additive: Vec::new(),
            additive_base: None,
            playing: Vec::new(),
        })
    }

    /// Puts `clip` in the node with the number `slot`. Slots are made in order.
    pub fn assign(
        &mut self,
        slot: usize,
        clip: &Handle<AnimationClip>,
        graphs: &mut Assets<AnimationGraph>,
    ) {
        if self.slots.get(slot).is_some_and(|(_, own)| *own == clip.id()) {
            return;
        }
        let Some(mut graph) = graphs.get_mut(&self.handle) else { return };
        match self.slots.get_mut(slot) {
            Some((node, own)) => {
                *own = clip.id();
                if let Some(node) = graph.get_mut(*node) {
                    node.node_type = AnimationNodeType::Clip(clip.clone());
                }
            }
            None => {
                self.slots.push((graph.add_clip(clip.clone(), NODE_WEIGHT, self.parent), clip.id()))
            }
        }
    }

    /// Whether Bevy evaluates this slot in this frame.
    pub fn is_ready(&self, slot: usize) -> bool {
        slot < self.ready_count
    }

    /// Starts a slot's clip for this frame.
    pub fn play<'p>(
        &mut self,
        slot: usize,
        player: &'p mut AnimationPlayer,
    ) -> Option<&'p mut ActiveAnimation> {
        let (node, _) = *self.slots.get(slot)?;
        // The game may have started a node of a graph that it has yet to insert.
        self.playing.push((node, player.animation(node).copied()));
        Some(player.stop(node).play(node))
    }

    /// Takes our clips off the player, after animation.
    pub fn withdraw(&mut self, player: &mut AnimationPlayer) {
        self.ready_count = self.slots.len();
        for (node, displaced) in self.playing.drain(..) {
            match displaced {
                Some(active) => *player.play(node) = active,
                None => _ = player.stop(node),
            }
        }
    }

    /// Whether one of the game's clips poses the bone `target`. Call this before our clips are started.
    pub fn is_posed_by_game(
        &self,
        target: AnimationTargetId,
        player: &AnimationPlayer,
        graph: &AnimationGraph,
        clips: &Assets<AnimationClip>,
    ) -> bool {
        let groups = graph.mask_groups.get(&target).copied().unwrap_or_default();
        let counts = |node: AnimationNodeIndex| {
            graph[node].weight > 0.0
                && graph[node].mask & groups == 0
                && !self.additive.contains(&(node, true))
        };
        clips_below(graph, graph.root, &counts).into_iter().any(|(node, clip)| {
            player.animation(node).is_some_and(|active| active.weight() > 0.0)
                && clips.get(clip).is_some_and(|clip| clip.curves_for_target(target).is_some())
        })
    }

    /// Makes each of the game's additive nodes at the root add to our clips, unless it has a pose of its own to add to.
    /// `own` is one of our clips, which all key the same channels.
    pub fn adopt_additive_nodes(
        &mut self,
        skeleton: &Skeleton,
        own: &Handle<AnimationClip>,
        graphs: &mut Assets<AnimationGraph>,
        clips: &mut Assets<AnimationClip>,
    ) -> Option<()> {
        let graph = graphs.get(&self.handle)?;
        let is_new = |node: &AnimationNodeIndex| {
            matches!(graph[*node].node_type, AnimationNodeType::Add)
                && self.additive.iter().all(|(known, _)| known != node)
        };
        let loaded_below = |node| {
            let below =
                clips_below(graph, node, &|_| true).into_iter().map(|(_, clip)| clips.get(clip));
            below.collect::<Option<Vec<_>>>()
        };
        let mut adopted = Vec::new();
        for node in Vec::from_iter(graph.graph.neighbors(graph.root).filter(is_new)) {
            if let Some(below) = loaded_below(node).filter(|below| !below.is_empty()) {
                let has_offsets = below.iter().all(|clip| !is_pose(skeleton, clip));
                self.additive.push((node, has_offsets));
                adopted.extend(has_offsets.then_some(node));
            }
        }
        adopted.first()?;
        let offsets = self
            .additive
            .iter()
            .filter(|(_, is_adopted)| *is_adopted)
            .filter_map(|(node, _)| loaded_below(*node));
        let base = rest_clip(skeleton, &Vec::from_iter(offsets.flatten()), clips.get(own)?);
        self.additive_base = Some(clips.add(base));

        // Bevy adds in the order of the nodes' indices, so the old root is the base.
        let mut graph = graphs.get_mut(&self.handle)?;
        let old_root = graph.root;
        let root = graph.graph.add_node(default());
        let sum = graph.add_additive_blend(ADDITIVE_WEIGHT, root);
        graph.root = root;
        graph.add_edge(sum, old_root);
        for node in adopted {
            graph.remove_edge(old_root, node);
            graph.add_edge(sum, node);
        }
        self.additive.push((sum, false));
        Some(())
    }
}

/// The clip nodes at or below `node`, leaving out each branch whose top doesn't count.
fn clips_below<'g>(
    graph: &'g AnimationGraph,
    node: AnimationNodeIndex,
    counts: &dyn Fn(AnimationNodeIndex) -> bool,
) -> Vec<(AnimationNodeIndex, &'g Handle<AnimationClip>)> {
    match graph.get(node).filter(|_| counts(node)).map(|it| &it.node_type) {
        None => Vec::new(),
        Some(AnimationNodeType::Clip(clip)) => vec![(node, clip)],
        Some(_) => graph
            .graph
            .neighbors(node)
            .flat_map(|child| clips_below(graph, child, counts))
            .collect(),
    }
}

/// Whether a clip holds poses rather than offsets, which nothing in it says: its first frame is nearer to the rest pose
/// than to no rotation and no translation.
fn is_pose(skeleton: &Skeleton, clip: &AnimationClip) -> bool {
    let evidence = skeleton.bones.iter().filter_map(|bone| {
        let (target, rest) = (bone.target?, bone.rest);
        let rotation = clip.sample_clamped(animated_field!(Transform::rotation), target, 0.0);
        let translation = clip.sample_clamped(animated_field!(Transform::translation), target, 0.0);
        let length = rest.translation.length().max(f32::EPSILON);
        Some(
            rotation.map_or(0.0, |it| angle_of(it) - angle_of(it * rest.rotation.inverse()))
                + translation
                    .map_or(0.0, |it| (it.length() - it.distance(rest.translation)) / length),
        )
    });
    evidence.sum::<f32>() > MIN_POSE_EVIDENCE
}
