//! Finds jumps across gaps: from a ledge to the nearest ledges that face it.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{JUMP_HEIGHT_FRACTION, LinkFinder, Site};
use crate::graph::{Patch, Traversal, bounds_of};

/// The part of its walking speed that a jumper is relied on to average. It may have no room for a run-up.
const JUMP_SPEED_FRACTION: f32 = 0.75;
/// A jump must head away from both ledges with at least this cosine (55°).
const MIN_FACING_COSINE: f32 = 0.57;
/// The most ledges that are tried from one site.
const MAX_TARGETS: usize = 2;
/// Two points that face the same way are on one ledge if one is less than this many cells behind the other.
const SAME_LEDGE_DEPTH: f32 = 2.0;
/// The number of straight legs that stand for the rise of a jump, and for its fall.
const LEGS: u8 = 3;

/// A jump's height over time. Under a low ceiling, the rise ends early.
#[derive(Clone, Copy)]
struct JumpArc {
    gravity: f32,
    take_off_speed: f32,
    apex: f32,
    rise_time: f32,
    fall_time: f32,
}

impl JumpArc {
    /// A jump that lands `rise` metres above its start. `None` if it doesn't get high enough.
    fn new(gravity: f32, jump_height: f32, headroom: f32, rise: f32) -> Option<Self> {
        let (apex, speed_at) =
            (jump_height.min(headroom), |fall: f32| (2.0 * gravity * fall).sqrt());
        let take_off_speed = speed_at(jump_height);
        (gravity > 0.0 && apex > 0.0 && rise <= JUMP_HEIGHT_FRACTION * apex).then(|| Self {
            gravity,
            take_off_speed,
            apex,
            rise_time: (take_off_speed - speed_at(jump_height - apex)) / gravity,
            fall_time: speed_at(apex - rise) / gravity,
        })
    }

    fn duration(&self) -> f32 {
        self.rise_time + self.fall_time
    }

    /// The fractions of the duration and the heights at the ends of the arc's legs.
    fn points(self) -> impl Iterator<Item = (f32, f32)> {
        let times =
            |duration: f32| (1..=LEGS).map(move |it| duration * f32::from(it) / f32::from(LEGS));
        let fallen = move |time: f32| 0.5 * self.gravity * time * time;
        let rise = times(self.rise_time).map(move |it| (it, self.take_off_speed * it - fallen(it)));
        let fall =
            times(self.fall_time).map(move |it| (self.rise_time + it, self.apex - fallen(it)));
        [(0.0, 0.0)]
            .into_iter()
            .chain(rise)
            .chain(fall)
            .map(move |(time, height)| (time / self.duration(), height))
    }
}

impl LinkFinder<'_> {
    /// `drops` are the sites that have a drop, each with its depth in metres.
    pub(super) async fn find_gap_jumps(&mut self, sites: &[Site], drops: &[(&Site, f32)]) {
        let (scene, walker) = (self.scene, &self.scene.area.walker);
        let gravity = scene.gravity_strength(sites[0].node.origin());
        let reach = |headroom: f32, rise: f32| {
            let arc = JumpArc::new(gravity, walker.jump_height, headroom, rise)?;
            let length = JUMP_SPEED_FRACTION * walker.walk_speed * arc.duration();
            Some((arc, length.min(0.75 * scene.chunk_size())))
        };
        let Some((_, max_length)) = reach(f32::MAX, -scene.area.max_drop) else { return };
        let bounds = bounds_of(
            sites.iter().map(|site| site.node.ground),
            max_length.max(scene.area.max_drop),
        );
        let others =
            Vec::from_iter(self.chunks_in(bounds).flat_map(|it| self.sites_in(it, bounds)));
        self.work.add(24 + others.len() / 4);

        let (mut tried, mut targets, mut jumps) = (Vec::<&Site>::new(), Vec::new(), Vec::new());
        for site in sites {
            self.work.pause_if_spent().await;
            if site.outward == Vec3::ZERO || tried.iter().any(|other| site.is_like(other, scene)) {
                continue;
            }
            tried.push(site);
            self.work.add(others.len() / 8);
            // There is no need to leap down onto something that a drop and a hop lead to, such as a crate.
            let drop = drops.iter().find(|(other, _)| site.is_like(other, scene));
            let is_low = |rise: f32| {
                let hop = JUMP_HEIGHT_FRACTION * walker.jump_height;
                rise < -scene.body.step_height()
                    && drop.is_some_and(|(_, depth)| (0.0..hop).contains(&(depth + rise)))
            };
            // Nor to leap to another height of its own island, such as from the side of a staircase to its landing.
            let is_needless = |other: &Site, rise: f32| {
                other.island == site.island
                    && drop.is_some()
                    && rise.abs() > scene.body.step_height()
            };
            targets.clear();
            targets.extend(others.iter().filter_map(|other| {
                let offset = other.node.ground - site.node.ground;
                if offset.dot(site.outward) <= scene.cell_size() || offset.dot(other.outward) >= 0.0
                {
                    return None;
                }
                let (length, rise) = (
                    site.node.horizontal_offset(other.node.ground).length(),
                    offset.dot(*site.node.up),
                );
                let is_facing = offset.dot(site.outward).min(-offset.dot(other.outward))
                    >= MIN_FACING_COSINE * length;
                (is_facing
                    && !is_low(rise)
                    && !is_needless(other, rise)
                    && rise >= -scene.area.max_drop
                    && length <= reach(f32::MAX, rise)?.1)
                    .then_some((length, rise, other))
            }));
            targets.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut chosen = SmallVec::<[&Site; MAX_TARGETS]>::new();
            for &(length, rise, target) in &targets {
                // A further point of a ledge that was already tried adds nothing.
                let is_repeat = |other: &&Site| {
                    let offset = target.node.ground - other.node.ground;
                    let along_ledge = offset
                        .reject_from_normalized(other.outward)
                        .reject_from_normalized(*other.node.up);
                    other.island == target.island
                        && offset.distance(along_ledge) < SAME_LEDGE_DEPTH * scene.cell_size()
                        && other.node.height_of(target.node.ground).abs()
                            <= scene.body.step_height()
                };
                if chosen.len() == MAX_TARGETS || chosen.iter().any(is_repeat) {
                    continue;
                }
                chosen.push(target);
                jumps.push((site, target, length, rise));
            }
        }
        if jumps.is_empty() {
            return;
        }
        let corners = jumps.iter().flat_map(|(from, to, ..)| {
            [from.node.ground, to.node.ground, from.node.ground + from.node.up * walker.jump_height]
        });
        let patch = self.patch_at(corners, 0.0, sites[0].node.up);
        for (from, to, length, rise) in jumps {
            self.work.pause_if_spent().await;
            let arc = |headroom| reach(headroom, rise).filter(|it| length <= it.1).map(|it| it.0);
            if patch.can_jump(from, to, arc) {
                self.add(from.end(), to.end(), Traversal::Jump);
            }
        }
    }
}

impl Patch<'_> {
    /// Whether the way from one ledge to another is free. `arc` gives the jump for some headroom, if it is long enough.
    fn can_jump(&self, from: &Site, to: &Site, arc: impl Fn(f32) -> Option<JumpArc>) -> bool {
        let (scene, up) = (self.scene, *from.node.up);
        let (height, jump_height) = (scene.body.height(), scene.area.walker.jump_height);
        let [start, end] = [from, to].map(|site| site.node.stance(scene, self.origin).feet());
        let run = (end - start).reject_from_normalized(up);
        let headroom = [0.0, 0.25, 0.5].into_iter().filter_map(|fraction| {
            let head = start + run * fraction + up * height;
            let ceiling =
                self.ground_among(head, -up, 0.0, jump_height, |part| !part.is_one_way)?;
            Some((ceiling.point - head).dot(up))
        });
        arc(headroom.fold(f32::MAX, f32::min)).is_some_and(|arc| {
            let path = arc.points().map(|(fraction, height)| start + run * fraction + up * height);
            self.is_free_along(&SmallVec::<[Vec3; 8]>::from_iter(path), up)
        })
    }
}
