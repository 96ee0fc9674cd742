//! Finds the links that go straight down from a ledge or through a one-way platform, and back up.

use bevy::prelude::*;
use planetwalk_moves::{Mantle, Swim};

use super::{JUMP_HEIGHT_FRACTION, LinkFinder, Site};
use crate::graph::{Ground, Patch, Stance, Traversal};

/// The distances from a ledge's node at which the end of the ground is looked for, in cells.
const EDGE_PROBES: [f32; 3] = [0.5, 1.0, 1.5];
/// The distances beyond that end at which a landing is looked for, in agent radii. The further ones are tried only
/// down a slope that is too steep to stand on.
const LANDING_PROBES: [f32; 3] = [1.2, 2.8, 4.4];
/// The distance along a ledge between two looks at what is below it, in cells.
const PROBE_SPACING: f32 = 2.0;
/// The up directions at the two ends of a link must have at least this cosine (25°).
const MIN_UP_COSINE: f32 = 0.9;

/// The ground or the water below a ledge.
#[derive(Clone, Copy)]
struct Landing {
    ground: Ground,
    is_afloat: bool,
    /// Whether it is straight below the ledge, and not at the foot of a steep slope.
    is_sheer: bool,
    /// How far it is below the ledge, in metres.
    depth: f32,
}

impl LinkFinder<'_> {
    /// Returns the sites from which the agent can drop, each with the depth of its drop in metres.
    pub(super) async fn find_drops<'a>(&mut self, sites: &'a [Site]) -> Vec<(&'a Site, f32)> {
        let scene = self.scene;
        let margin = EDGE_PROBES[2] * scene.cell_size() + LANDING_PROBES[2] * scene.body.radius();
        let fall = |site: &Site| site.node.up * (scene.area.max_drop + scene.swim_depth());
        let corners = sites.iter().flat_map(|site| {
            let beyond = site.node.ground + site.outward * margin;
            [site.node.ground, beyond, beyond - fall(site)]
        });
        let patch = self.patch_at(corners, scene.body.radius(), sites[0].node.up);
        let mut linked: Vec<(&Site, f32)> = Vec::new();
        let mut probed = Vec::<&Site>::new();
        for site in sites {
            self.work.pause_if_spent().await;
            if probed.iter().any(|other| site.is_within(PROBE_SPACING, other, scene)) {
                continue;
            }
            let Some(landing) = patch.landing_below(site) else {
                probed.push(site);
                continue;
            };
            let is_repeat = |(other, depth): &(&Site, f32)| {
                (depth - landing.depth).abs() <= scene.body.step_height()
                    && site.is_like(other, scene)
            };
            // A drop that is blocked says nothing of the next site, which may be in the middle of a hatch.
            if linked.iter().any(is_repeat) {
                probed.push(site);
            } else if self.link_to(&patch, site, landing).is_some() {
                probed.push(site);
                linked.push((site, landing.depth));
            }
        }
        linked
    }

    /// Adds the drop from `site` to `landing` and the way back, as far as they are free. `None` if the drop isn't.
    fn link_to(&mut self, patch: &Patch, site: &Site, landing: Landing) -> Option<()> {
        let (scene, up) = (self.scene, *site.node.up);
        let top = site.node.stance(scene, patch.origin).feet();
        // The sweep shows whether the agent fits. Only if it doesn't is it worth looking for a place beside this one.
        let lift = scene.slope_lift(landing.ground.normal, site.node.up);
        let is_free = |bottom: &Stance| {
            let over_bottom = bottom.feet() + up * (top - bottom.feet()).dot(up);
            patch.is_free_along(&[top, over_bottom, bottom.feet()], up)
        };
        let plain = Stance {
            ground: landing.ground,
            up: scene.up_at(patch.origin + landing.ground.point)?,
            lift,
            clearance: 0.0,
        };
        let bottom = Some(plain).filter(is_free).or_else(|| {
            let overlaps = patch.sweep(plain.feet(), plain.feet(), up);
            (!overlaps.is_empty() && overlaps.iter().all(|it| it.depth < 0.9)).then_some(())?;
            let moved = patch.stand(landing.ground, site.node.up, landing.is_afloat)?;
            Some(moved).filter(|it| it.ground.point != plain.ground.point && is_free(it))
        })?;
        let over_bottom = bottom.feet() + up * (top - bottom.feet()).dot(up);
        if bottom.up.dot(up) < MIN_UP_COSINE {
            return None;
        }
        let end = self.end_at(patch.origin + bottom.ground.point, landing.is_afloat)?;
        let is_through = site.outward == Vec3::ZERO;
        self.add(
            site.end(),
            end,
            if is_through { Traversal::DropThrough } else { Traversal::Walk },
        );

        let above_water = landing.depth - scene.swim_depth();
        let way_back = if !landing.is_afloat {
            // The jump must clear the ledge for long enough to move over it.
            let spare = up * (0.5 * scene.body.radius());
            let is_in_reach = landing.depth <= JUMP_HEIGHT_FRACTION * scene.area.walker.jump_height;
            (is_in_reach && patch.is_free_along(&[over_bottom + spare, top + spare], up))
                .then_some(Traversal::Jump)
        } else if is_through || !landing.is_sheer {
            None
        } else if above_water <= Swim::default().bank_height {
            Some(Traversal::Walk)
        } else {
            (above_water <= Mantle::default().height).then_some(Traversal::Mantle)
        };
        way_back.inspect(|traversal| self.add(end, site.end(), *traversal));
        Some(())
    }
}

impl Patch<'_> {
    /// The first point beyond `site` that has no ground under it, if the ground does end there.
    pub(super) fn past_edge(&self, site: &Site) -> Option<Vec3> {
        let (node, cell) = (&site.node, self.scene.cell_size());
        let probes =
            EDGE_PROBES.map(|cells| node.ground - self.origin + site.outward * (cells * cell));
        let is_walkable = |it: Ground| self.scene.body.with_up(node.up).can_stand_on(it.normal);
        probes.into_iter().find(|point| {
            let on_plane = node.project_to_plane(self.origin + *point) - self.origin;
            !self.ground_near(on_plane, *node.up, self.scene.knee_height()).is_some_and(is_walkable)
        })
    }

    fn landing_below(&self, site: &Site) -> Option<Landing> {
        let (scene, up) = (self.scene, *site.node.up);
        let is_through = site.outward == Vec3::ZERO;
        let edge = if is_through { site.node.ground - self.origin } else { self.past_edge(site)? };
        // A body drops through a whole collider.
        let touched = is_through.then(|| self.parts_near(&[edge], 0.1 * scene.body.radius()));
        let platform = touched.iter().flatten().find(|it| it.is_one_way).map(|it| it.collider);
        let max_drop = scene.area.max_drop;
        for radii in LANDING_PROBES {
            let point = edge + site.outward * (radii * scene.body.radius());
            let depth_of = |ground: &Ground| (point - ground.point).dot(up);
            let solid = self.ground_among(point, up, 0.0, max_drop + scene.swim_depth(), |part| {
                Some(part.collider) != platform
            });
            let water = self.swim_level_below(point, up).filter(|water| {
                let limit = solid.as_ref().map_or(max_drop + scene.swim_depth(), depth_of);
                (0.0..limit).contains(&depth_of(water))
            });
            let ground = water.or(solid.filter(|it| depth_of(it) <= max_drop))?;
            if scene.body.with_up(site.node.up).can_stand_on(ground.normal) {
                let landing = Landing {
                    ground,
                    is_afloat: water.is_some(),
                    is_sheer: radii == LANDING_PROBES[0],
                    depth: depth_of(&ground),
                };
                return Some(landing).filter(|it| it.depth > scene.body.step_height());
            }
        }
        None
    }
}
