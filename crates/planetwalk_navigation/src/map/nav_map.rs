//! Where the areas are in this tick, and the atlas that is kept up to date with them.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};
use planetwalk_collision::WorldPoses;
use planetwalk_core::{SettingError, Warnings};
use smallvec::SmallVec;

use crate::{
    NavArea, NavAreaStatus, NavGraph, NavLink, NavShape,
    atlas::{Anchored, Atlas, Link, Place},
};

/// A link whose end has moved this many metres in its area is looked for again.
const MOVED: f32 = 0.25;

/// An area as it is in this tick.
pub(crate) struct Frame {
    pub area: Entity,
    pub pose: Isometry3d,
    shape: NavShape,
    /// Its walker's.
    radius: f32,
    /// Its place among the atlas's graphs.
    pub graph: Option<usize>,
    /// It has no ground yet, but may get some.
    pub is_awaited: bool,
}

#[derive(Resource, Default)]
pub(crate) struct Maps {
    pub atlas: Arc<Atlas>,
    /// The smallest first.
    pub frames: Vec<Frame>,
    /// The links that the atlas was made with, and their ends.
    sources: Vec<(Entity, NavLink, [Option<Anchored>; 2])>,
}

impl Frame {
    pub fn local(&self, point: Vec3) -> Vec3 {
        self.pose.inverse_transform_point(point).into()
    }

    fn holds(&self, point: Vec3) -> bool {
        self.shape.depth(self.local(point)) >= -4.0 * self.radius
    }
}

impl Maps {
    pub fn frame(&self, area: Entity) -> Option<&Frame> {
        self.frames.iter().find(|frame| frame.area == area)
    }

    /// The areas that a point in the world is in.
    pub fn frames_at(&self, point: Vec3) -> impl Iterator<Item = &Frame> {
        self.frames.iter().filter(move |frame| frame.holds(point))
    }

    pub fn anchor(&self, point: Vec3) -> Option<Anchored> {
        self.frames_at(point)
            .next()
            .map(|frame| Anchored { area: frame.area, point: frame.local(point) })
    }

    pub fn in_world(&self, anchored: Anchored) -> Option<Vec3> {
        Some(self.frame(anchored.area)?.pose * anchored.point)
    }

    /// The places that would do for a point in the world. Of areas for walkers of several sizes, only those count
    /// that are for the least size that holds one of this `radius`.
    pub fn locate(&self, point: Vec3, radius: f32) -> SmallVec<[Place; 2]> {
        let radii = || self.frames_at(point).map(|frame| frame.radius);
        let fitting = radii().filter(|other| *other >= 0.99 * radius).reduce(f32::min);
        let best = fitting.or_else(|| radii().reduce(f32::max));
        let frames = self.frames_at(point).filter(|frame| Some(frame.radius) == best);
        let places =
            frames.filter_map(|frame| Some(self.atlas.locate(frame.graph?, frame.local(point))));
        let mut places = SmallVec::<[Place; 2]>::from_iter(places.flatten());
        places.sort_by(|a, b| a.spot.gap.total_cmp(&b.spot.gap));
        places
    }

    fn link_up(&mut self, graphs: Vec<(Entity, NavGraph)>, rebaked: Option<Vec<usize>>) {
        let revision = self.atlas.revision.wrapping_add(1);
        self.atlas = Arc::new(Atlas { graphs: graphs.clone(), revision, ..default() });
        let mut links = Vec::new();
        for &(entity, link, ends) in &self.sources {
            let [Some(from), Some(to)] = ends.map(|end| self.in_world(end?)) else {
                continue;
            };
            let cost = link.cost.filter(|cost| *cost >= 0.0).unwrap_or(from.distance(to)).min(1e6);
            // It serves walkers of each size that has an area there.
            let mut radii = Vec::from_iter(self.frames_at(from).map(|frame| frame.radius));
            radii.sort_by(f32::total_cmp);
            radii.dedup();
            for radius in radii {
                let ends = [from, to].map(|end| self.locate(end, radius).first().copied());
                let [Some(from), Some(to)] = ends else { continue };
                let ways =
                    [(from, to), (to, from)].into_iter().take(1 + usize::from(link.is_two_way));
                links.extend(ways.map(|(from, to)| Link {
                    entity,
                    from,
                    to,
                    cost,
                    jump: link.jump,
                }));
            }
        }
        let mut exits = HashMap::<_, SmallVec<_>>::new();
        for (index, link) in links.iter().enumerate() {
            exits.entry((link.from.graph, link.from.spot.node)).or_default().push(index);
        }
        self.atlas = Arc::new(Atlas { graphs, links, exits, revision, rebaked });
    }
}

pub(crate) fn refresh_maps(
    areas: Query<(Entity, &NavArea, &NavAreaStatus, Option<&NavGraph>)>,
    (links, placed): (Query<(Entity, &NavLink)>, Query<(), With<Transform>>),
    (poses, warnings): (WorldPoses, Warnings),
    mut maps: ResMut<Maps>,
) {
    let mut graphs = Vec::new();
    maps.frames.clear();
    for (area, settings, status, graph) in areas.iter().sort::<Entity>() {
        let pose = poses.get(area).0;
        if *status == NavAreaStatus::Refused || !pose.is_finite() {
            continue;
        }
        maps.frames.push(Frame {
            area,
            pose: pose.to_isometry(),
            shape: settings.shape.scaled(pose.scale),
            radius: settings.walker.radius,
            graph: graph.map(|_| graphs.len()),
            is_awaited: graph.is_none_or(|graph| graph.node_count() == 0),
        });
        graphs.extend(graph.map(|graph| (area, graph.clone())));
    }
    maps.frames
        .sort_by(|a, b| a.shape.half_size().length().total_cmp(&b.shape.half_size().length()));

    let sources = Vec::from_iter(links.iter().sort::<Entity>().map(|(entity, link)| {
        if !placed.contains(link.end) {
            warnings.once::<NavLink>(
                entity,
                SettingError::new("end", "is no entity with a `Transform`"),
                "It leads nowhere.",
            );
        }
        let anchor =
            |end| placed.contains(end).then(|| maps.anchor(poses.get(end).0.translation)).flatten();
        (entity, *link, [entity, link.end].map(anchor))
    }));
    let is_unmoved = |(old, new): (&Option<Anchored>, &Option<Anchored>)| match old.zip(*new) {
        Some((old, new)) => old.area == new.area && old.point.distance(new.point) < MOVED,
        None => old == new,
    };
    let has_same_links = maps.sources.len() == sources.len()
        && maps.sources.iter().zip(&sources).all(|(old, new)| {
            let settings =
                |link: NavLink| (link.end, link.cost.map(f32::to_bits), link.is_two_way, link.jump);
            (old.0, settings(old.1)) == (new.0, settings(new.1))
                && old.2.iter().zip(&new.2).all(is_unmoved)
        });
    let old = &maps.atlas.graphs;
    let has_same_areas = old.iter().map(|it| it.0).eq(graphs.iter().map(|it| it.0));
    let is_rebaked = |index: &usize| !Arc::ptr_eq(&old[*index].1.0, &graphs[*index].1.0);
    let rebaked = (has_same_links && has_same_areas)
        .then(|| Vec::from_iter((0..old.len()).filter(is_rebaked)));
    if rebaked.as_ref().is_none_or(|rebaked| !rebaked.is_empty()) {
        maps.sources = sources;
        maps.link_up(graphs, rebaked);
    }
}
