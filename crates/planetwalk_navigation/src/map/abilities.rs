//! Which nodes and links an agent can use.

use avian3d::prelude::*;
use bevy::{math::FloatPow, prelude::*};

use super::{
    graph_set::GraphSet,
    links::{Link, LinkKind, Requirement},
};
use crate::graph::{Graph, Medium, Traversal};

/// An agent matches the walker that an area was baked for if it has this fraction of its jump height or speed.
const MATCH_FRACTION: f32 = 0.99;
/// A slower agent takes a baked jump if the jump needs at most this fraction of its speed.
const JUMP_SPEED_FRACTION: f32 = 0.9;

/// What decides the paths that an agent can take.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Abilities {
    pub radius: f32,
    pub walk_speed: f32,
    pub jump_height: f32,
    pub climbs: bool,
    pub swims: bool,
    pub mantles: bool,
    pub drops_through: bool,
    /// Selects the links and cost regions that apply.
    pub layers: LayerMask,
}

/// A plain walker: as small and as agile as any area's own, with no extra moves.
impl Default for Abilities {
    fn default() -> Self {
        Self {
            radius: 0.0,
            walk_speed: f32::MAX,
            jump_height: f32::MAX,
            climbs: false,
            swims: false,
            mantles: false,
            drops_through: true,
            layers: LayerMask::DEFAULT,
        }
    }
}

impl Abilities {
    pub fn is_on(&self, layers: LayerMask) -> bool {
        layers == LayerMask::ALL || self.layers & layers != LayerMask::NONE
    }

    pub fn can_enter(&self, medium: Medium) -> bool {
        match medium {
            Medium::Land => true,
            Medium::Submerged => !self.swims,
            Medium::Surface => self.swims,
        }
    }

    /// Whether the agent meets the requirement of a link that starts in `graph`.
    pub fn meets(&self, requirement: Requirement, graph: &Graph) -> bool {
        match requirement {
            Requirement::Layers(layers) => self.is_on(layers),
            Requirement::Move { traversal, ends } => {
                ends.iter().all(|end| self.can_enter(*end)) && self.has_move(traversal, graph)
            }
        }
    }

    fn has_move(&self, traversal: Traversal, graph: &Graph) -> bool {
        match traversal {
            Traversal::Walk => true,
            Traversal::DropThrough => self.drops_through,
            Traversal::Jump => {
                self.jump_height >= MATCH_FRACTION * graph.scene.area.walker.jump_height
            }
            Traversal::Climb => self.climbs,
            Traversal::Mantle => self.mantles,
        }
    }

    /// Whether the agent can use a link.
    pub fn can_cross(&self, link: &Link, graph_set: &GraphSet) -> bool {
        let graph = graph_set.graph(link.from.graph);
        let is_baked_jump = (link.kind, link.traversal) == (LinkKind::Baked, Traversal::Jump);
        self.meets(graph_set.requirement(link), graph)
            && self.can_enter(graph_set.node(link.to.key()).medium)
            && (!is_baked_jump || self.is_fast_enough(link, graph))
    }

    /// Whether the agent covers the length of a baked jump before it comes down.
    fn is_fast_enough(&self, link: &Link, graph: &Graph) -> bool {
        let scene = &graph.scene;
        if self.walk_speed >= MATCH_FRACTION * scene.area.walker.walk_speed {
            return true;
        }
        let (start, end) = (&graph.chunks[link.from.at.node], link.to.at.point);
        let fall = (self.jump_height - (end - link.from.at.point).dot(*start.up)).max(0.0);
        let seconds = (self.jump_height.sqrt() + fall.sqrt())
            * (2.0 / scene.gravity_strength(start.origin()).max(1e-3)).sqrt();
        (end - link.from.at.point).reject_from_normalized(*start.up).length_squared()
            <= (JUMP_SPEED_FRACTION * self.walk_speed * seconds).squared()
    }
}
