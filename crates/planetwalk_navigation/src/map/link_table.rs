//! Indexes links by the node and by the island at which they start.

use std::hash::{BuildHasher, Hash, Hasher};

use bevy::{
    platform::{collections::HashMap, hash::FixedHasher},
    prelude::*,
};
use smallvec::SmallVec;

use super::{
    links::{Link, LinkKind, Requirement},
    location::{Island, NodeKey},
};

/// For each island, the other islands that its links lead to. The hundreds of drops from one roof make one entry.
pub(super) struct Exits<K>(HashMap<K, SmallVec<[(K, Requirement); 2]>>);

impl<K> Default for Exits<K> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Copy + Eq + std::hash::Hash> Exits<K> {
    pub fn add(&mut self, from: K, to: K, requirement: Requirement) {
        if from != to {
            let exits = self.0.entry(from).or_default();
            // Links between the same two islands mostly come one after another.
            if !exits.iter().rev().any(|it| *it == (to, requirement)) {
                exits.push((to, requirement));
            }
        }
    }

    pub fn of(&self, island: K) -> impl Iterator<Item = (K, Requirement)> {
        self.0.get(&island).into_iter().flatten().copied()
    }
}

/// Links, indexed by the node and by the island at which they start.
#[derive(Default)]
pub(crate) struct LinkTable {
    pub links: Vec<Link>,
    /// The pairs of graphs that the links connect.
    pub graph_pairs: Vec<[usize; 2]>,
    by_start: HashMap<NodeKey, SmallVec<[u32; 2]>>,
    pub(super) exits: Exits<Island>,
    /// A hash of the pairs of islands that the links connect.
    pub(super) connections: u32,
}

impl LinkTable {
    pub(super) fn new(
        links: Vec<Link>,
        island: impl Fn(NodeKey) -> Island,
        requirement: impl Fn(&Link) -> Requirement,
    ) -> Self {
        let (mut table, mut hasher) = (Self::default(), FixedHasher.build_hasher());
        for (link, index) in links.iter().zip(0..) {
            let [from, to] = [link.from, link.to].map(|end| island(end.key()));
            table.by_start.entry(link.from.key()).or_default().push(index);
            table.exits.add(from, to, requirement(link));
            if !table.graph_pairs.contains(&[from.graph, to.graph]) {
                table.graph_pairs.push([from.graph, to.graph]);
            }
            (from, to).hash(&mut hasher);
            if let LinkKind::Authored { layers, .. } = link.kind {
                layers.0.hash(&mut hasher);
            }
        }
        let connections = if links.is_empty() { 0 } else { hasher.finish() as u32 };
        Self { links, connections, ..table }
    }

    pub(super) fn starting_at(&self, key: NodeKey) -> impl Iterator<Item = Link> {
        self.by_start.get(&key).into_iter().flatten().map(|index| self.links[*index as usize])
    }

    /// The directions and agent sizes of the `NavLink` on `entity`, in a table that is sorted by entity.
    pub fn of_entity(&self, entity: Entity) -> impl Iterator<Item = &Link> {
        let first = self.links.partition_point(|link| link.entity() < Some(entity));
        self.links[first..].iter().take_while(move |link| link.entity() == Some(entity))
    }
}
