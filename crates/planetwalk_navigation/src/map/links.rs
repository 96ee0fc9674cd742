//! The connections between positions that no edge joins: a game's links, baked links, and joins between areas.

use avian3d::prelude::*;
use bevy::prelude::*;

use super::{
    location::{Location, NodeKey},
    placed_area::AreaPoint,
};
use crate::{
    NavLink,
    graph::{BakedLink, Medium, Traversal},
};

/// A link is projected onto the graphs again once one of its ends has moved this many metres within its area.
const LINK_MOVE_TOLERANCE: f32 = 0.01;

/// What a link asks of an agent, whatever its length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Requirement {
    Layers(LayerMask),
    Move { traversal: Traversal, ends: [Medium; 2] },
}

/// Where a link comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LinkKind {
    /// A game's [`NavLink`].
    Authored { entity: Entity, layers: LayerMask },
    /// A drop, a jump or the like that the bake has found.
    Baked,
    /// Plain ground, on which one area ends and another begins.
    Join,
}

/// A one-way connection between two positions that no edge joins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub kind: LinkKind,
    pub from: Location,
    pub to: Location,
    pub traversal: Traversal,
    /// The cost in metres.
    pub cost: f32,
}

impl Link {
    pub(super) fn baked(graph: usize, link: &BakedLink) -> Self {
        let [from, to] = [(link.from, link.start), (link.to, link.end)]
            .map(|(node, point)| Location::new(NodeKey { graph, node }, point));
        Self { kind: LinkKind::Baked, from, to, traversal: link.traversal, cost: link.cost }
    }

    pub fn entity(&self) -> Option<Entity> {
        match self.kind {
            LinkKind::Authored { entity, .. } => Some(entity),
            _ => None,
        }
    }
}

/// A [`NavLink`] as it was read from the world.
#[derive(Clone, Copy)]
pub(super) struct LinkSource {
    pub entity: Entity,
    pub link: NavLink,
    /// The link's start and end. Each is `None` if its entity is missing or in no area.
    pub ends: [Option<AreaPoint>; 2],
}

impl LinkSource {
    /// Whether the link has the same settings as `other`, and neither of its ends has moved noticeably.
    pub fn is_same_as(&self, other: &Self) -> bool {
        // Costs are compared as bits, or a NaN cost would count as a change in every tick.
        let settings =
            |link: NavLink| (NavLink { cost: None, ..link }, link.cost.map(f32::to_bits));
        let is_unmoved = |(old, new): (&Option<AreaPoint>, &Option<AreaPoint>)| match old.zip(*new)
        {
            Some((old, new)) => {
                old.area == new.area && old.point.distance(new.point) < LINK_MOVE_TOLERANCE
            }
            None => old == new,
        };
        (self.entity, settings(self.link)) == (other.entity, settings(other.link))
            && self.ends.iter().zip(&other.ends).all(is_unmoved)
    }
}
