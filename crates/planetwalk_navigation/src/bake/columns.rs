//! Samples the surfaces in and around one cube, on a grid of vertical columns.
//!
//! 1. Intersect each part with the columns under it. Faces of meshes are rasterized, and other shapes are hit by rays. Deep
//!    water adds a sample at the level of a swimmer's feet.
//! 2. Sort each column from the top down. A sample is a *floor* if it isn't too steep, and no other is within the
//!    agent's height above it.
//!
//! Positions and normals are in the patch's upright coordinates.

use std::ops::Range;

use bevy::prelude::*;

use super::cube::Cube;
use crate::graph::{Face, Ground, Medium, Part, Patch};

/// A cube owns floors up to this many cells outside it, horizontally. Neighbouring cubes have differently tilted
/// columns, and would otherwise leave gaps at their seam. Below a half, cubes whose columns line up don't overlap.
const SEAM_OVERLAP: f32 = 0.45;
/// A face is vertical, and no column hits it, if its normal's up component is below this.
const MIN_NORMAL_UP: f32 = 0.01;
/// The most by which the character controller exceeds its slope limit, in radians.
const SLOPE_TOLERANCE: f32 = 0.003;
/// Columns are kept up to this many cells beyond the known floors, which need their neighbours to show that they continue.
const CROP_MARGIN: f32 = 1.5;

/// A point at which a column meets a surface.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub point: Vec3,
    pub normal: Vec3,
    pub column: IVec2,
    /// The index of the part in the patch, unless this is water.
    pub part: Option<u32>,
    /// What an agent would stand or swim in here. `None` if this isn't a floor.
    pub medium: Option<Medium>,
    /// Whether the patch has everything that is near this sample.
    pub is_known: bool,
    /// Whether the sample is in the cube itself, and in the area.
    pub is_owned: bool,
    /// The distance to the nearest obstacle in metres, or infinity if none is near.
    pub clearance: f32,
    /// The highest step that the agent surely takes from here, in metres. A low ceiling reduces it.
    pub max_step: f32,
    /// The horizontal part of the unit direction to that obstacle.
    pub to_obstacle: Vec2,
    /// Whether a path may need this very spot: it is between two obstacles, or at the foot of stairs.
    pub may_be_passage: bool,
    /// Whether the floor ends before a neighbouring column, and not at that obstacle.
    pub is_border: bool,
    /// One bit for each of [`SIDES`] on which the ground falls away.
    pub ledges: u8,
    /// Whether the floor is at or next to a border at which the ground does nothing but fall away.
    pub is_by_cliff: bool,
    /// The index of a node that stands for this floor.
    pub node: Option<u16>,
}

/// The offsets to a column's four neighbours, in order around it.
pub(super) const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

impl Sample {
    /// How far `point` is above the sample's tangent plane, measured vertically.
    pub fn height_of(&self, point: Vec3) -> f32 {
        (point - self.point).dot(self.normal) / self.normal.y
    }
}

/// The samples in and around one cube.
pub(super) struct Columns<'s> {
    pub patch: Patch<'s>,
    pub up: Dir3,
    /// The greatest angle between `up` and the true up anywhere in the patch, in radians.
    pub up_spread: f32,
    /// The number of columns along X and Z.
    size: IVec2,
    /// The position of the first column.
    first: Vec2,
    /// The half size of the box of owned floors, along the area's axes.
    owned_half_size: Vec3,
    /// For each column, the index of its first sample. The last entry is the number of samples.
    starts: Vec<u32>,
    pub samples: Vec<Sample>,
    /// Whether any sample has a ledge.
    pub has_ledges: bool,
}

impl<'s> Columns<'s> {
    /// Samples a `patch` that was gathered for `cube` and for `margin` cells around it.
    pub async fn new(patch: Patch<'s>, cube: Cube, margin: f32, up: Dir3, up_spread: f32) -> Self {
        let cell = patch.scene.cell_size();
        let half_side = 0.5 * cube.side as f32;
        let known_half_side = (half_side + margin) * cell;
        let extent = patch.to_upright.abs() * Vec3::splat(known_half_side);
        // Where up is along an axis of the area, the columns pass through the middles of the cells.
        let phase = if cube.side == 1 { 0.0 } else { 0.5 };
        let half_count = (extent.xz() / cell - phase).floor() + phase;
        let mut columns = Self {
            patch,
            up,
            up_spread,
            size: (2.0 * half_count).as_ivec2() + 1,
            first: -half_count * cell,
            owned_half_size: (half_side + SEAM_OVERLAP * (1.005 - up.abs())) * cell,
            starts: Vec::new(),
            samples: Vec::new(),
            has_ledges: false,
        };
        let mut hits = columns.intersect(extent.y).await;
        let kept_half_side = known_half_side + CROP_MARGIN * cell;
        if extent.max_element() > kept_half_side {
            columns.crop(&mut hits, kept_half_side);
        }
        let order = columns.sort_into_columns(&hits);
        columns.find_floors(&hits, &order, known_half_side);
        columns
    }

    #[inline]
    pub fn position_of(&self, column: IVec2) -> Vec2 {
        self.first + column.as_vec2() * self.patch.scene.cell_size()
    }

    /// The columns in a horizontal rectangle.
    pub fn between(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = IVec2> + use<> {
        let scale = self.patch.scene.cell_size().recip();
        // Truncation is much faster than `floor` and `ceil`, and is the same for positive numbers.
        let size = self.size.as_vec2();
        let low =
            self.size - (size - (min - self.first) * scale).clamp(Vec2::ZERO, size).as_ivec2();
        let high = ((max - self.first) * scale + 1.0).clamp(Vec2::ZERO, size).as_ivec2();
        (low.y..high.y).flat_map(move |z| (low.x..high.x).map(move |x| ivec2(x, z)))
    }

    fn index_of(&self, column: IVec2) -> usize {
        (column.y * self.size.x + column.x) as usize
    }

    /// The indices of a column's samples, from the top down. `None` outside the grid.
    #[inline]
    pub fn indices(&self, column: IVec2) -> Option<Range<usize>> {
        let is_inside = column.as_uvec2().cmplt(self.size.as_uvec2()).all();
        let index = is_inside.then(|| self.index_of(column))?;
        Some(self.starts[index] as usize..self.starts[index + 1] as usize)
    }

    /// A column's samples from the top down, or none outside the grid.
    pub fn column(&self, column: IVec2) -> &[Sample] {
        &self.samples[self.indices(column).unwrap_or(0..0)]
    }

    /// Converts a sample to the patch's own coordinates.
    pub fn ground(&self, sample: &Sample) -> Ground {
        Ground { point: self.patch.axes * sample.point, normal: self.patch.axes * sample.normal }
    }

    /// Whether the cube owns a point of the patch.
    pub fn owns(&self, point: Vec3) -> bool {
        point.abs().cmple(self.owned_half_size).all()
            && self.patch.scene.area.shape.depth(self.patch.origin + point) >= 0.0
    }

    /// Whether `part` may be within `range` metres of the cube, where it crosses `column`.
    pub fn is_near_cube(&self, column: IVec2, part: &Part, range: f32) -> bool {
        let [low, high] = [part.min.y, part.max.y].map(|height| self.point_at(column, height));
        low.min(high).max(-low.max(high)).cmple(self.owned_half_size + range).all()
    }

    /// The up direction of an agent whose feet are at a point of the patch.
    pub fn up_above(&self, point: Vec3) -> Option<Dir3> {
        let Patch { scene, work, origin, .. } = &self.patch;
        if self.up_spread == 0.0 {
            return Some(self.up);
        }
        work.add(3);
        scene.up_at(origin + point + self.up * (0.5 * scene.body.height()))
    }

    /// Every intersection of a part or of water with a column, from `half_height` below the origin to a head above it.
    async fn intersect(&self, half_height: f32) -> Vec<Hit> {
        let Patch { scene, work, origin, parts, .. } = &self.patch;
        let (top, mut hits) = (half_height + scene.body.height(), Vec::<Hit>::with_capacity(2048));
        for (part, index) in parts.iter().zip(0..) {
            match part.face() {
                Some(face) => self.rasterize(part, face, index, &mut hits),
                None => self.cast_rays(part, top, index, &mut hits),
            }
            work.pause_if_spent().await;
        }
        for hit in hits.iter_mut().filter(|hit| hit.normal.y < self.patch.min_ground_cosine) {
            let Some(part) = hit.part.map(|it| &parts[it as usize]) else { continue };
            let (point, normal) =
                (self.point_at(hit.column, hit.height), self.patch.axes * hit.normal);
            let ground = self.patch.footing(part, Ground { point, normal }, *self.up);
            (hit.height, hit.normal) =
                (ground.point.dot(*self.up), self.patch.to_upright * ground.normal);
            work.pause_if_spent().await;
        }
        if scene.has_water_surface_near(*origin, 2.0 * half_height) {
            let reach = Vec2::splat(self.first.abs().max_element() + scene.cell_size());
            hits.extend(self.between(-reach, reach).filter_map(|column| {
                let level =
                    self.patch.swim_level_below(self.point_at(column, half_height), *self.up)?;
                let height = level.point.dot(*self.up);
                Some(Hit { column, height, normal: Vec3::Y, part: None })
            }));
        }
        hits
    }

    /// The point of the patch at an upright `height` in `column`.
    fn point_at(&self, column: IVec2, height: f32) -> Vec3 {
        self.patch.axes * self.position_of(column).extend(height).xzy()
    }

    fn cast_rays(&self, part: &Part, top: f32, index: u32, hits: &mut Vec<Hit>) {
        let height = top.min(part.max.y + self.patch.scene.body.radius());
        self.between(part.min.xz(), part.max.xz()).for_each(|column| {
            self.patch.work.add(2);
            let hit = part.surface_along(self.point_at(column, height), -*self.up, height + top);
            hits.extend(hit.map(|hit| Hit {
                column,
                height: height - hit.distance,
                normal: self.patch.to_upright * hit.normal,
                part: Some(index),
            }));
        });
    }

    fn rasterize(&self, part: &Part, face: &Face, index: u32, hits: &mut Vec<Hit>) {
        let face = face.rotated(&self.patch.to_upright);
        self.patch.work.add(2);
        if face.normal.y.abs() < MIN_NORMAL_UP {
            return;
        }
        let (normal, is_hit) = (Vec3::from(face.normal * face.normal.y.signum()), face.footprint());
        let (base, slope) =
            (face.level / face.normal.y + part.margin / normal.y, normal.xz() / normal.y);
        self.between(part.min.xz(), part.max.xz()).for_each(|column| {
            let position = self.position_of(column);
            if is_hit(position) {
                let height = base - slope.dot(position);
                hits.push(Hit { column, height, normal, part: Some(index) });
            }
        });
    }

    /// Removes the hits of the columns that have none in the box of this half side. The grid of a tilted cube
    /// reaches far beyond that.
    fn crop(&self, hits: &mut Vec<Hit>, half_side: f32) {
        let mut is_kept = vec![false; self.size.element_product() as usize];
        for hit in hits.iter() {
            let upright = Vec3A::from(self.position_of(hit.column).extend(hit.height).xzy());
            is_kept[self.index_of(hit.column)] |=
                (self.patch.axes * upright).abs().cmple(Vec3A::splat(half_side)).all();
        }
        hits.retain(|hit| is_kept[self.index_of(hit.column)]);
    }

    /// A counting sort by column, and then a sort by height within each. Returns the indices of the sorted hits.
    fn sort_into_columns(&mut self, hits: &[Hit]) -> Vec<u32> {
        let index_of = |hit: &Hit| self.index_of(hit.column);
        let mut starts = vec![0; self.size.element_product() as usize + 1];
        hits.iter().for_each(|hit| starts[index_of(hit)] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut order = vec![0; hits.len()];
        for (hit, index) in hits.iter().zip(0..) {
            starts[index_of(hit)] -= 1;
            order[starts[index_of(hit)] as usize] = index;
        }
        for range in starts.windows(2).filter(|range| range[1] - range[0] > 1) {
            let height = |index: &u32| hits[*index as usize].height;
            order[range[0] as usize..range[1] as usize]
                .sort_by(|a, b| height(b).total_cmp(&height(a)));
        }
        self.patch.work.add(hits.len() + starts.len() / 16);
        self.starts = starts;
        order
    }

    /// Turns the hits, which `order` sorts, into samples. Most of those that have no room above them are left out.
    fn find_floors(&mut self, hits: &[Hit], order: &[u32], known_half_side: f32) {
        let (scene, origin) = (self.patch.scene, self.patch.origin);
        let (max_slope, height, knee) =
            (scene.area.walker.max_slope, scene.body.height(), scene.knee_height());
        let surely_walkable = ops::cos((max_slope - self.up_spread).max(0.0));
        let maybe_walkable = ops::cos(max_slope + self.up_spread + SLOPE_TOLERANCE);
        let mut samples = Vec::<Sample>::with_capacity(hits.len());
        for index in 0..self.starts.len() - 1 {
            let range = self.starts[index] as usize..self.starts[index + 1] as usize;
            self.starts[index] = samples.len() as u32;
            // A floor must be below `max_height`, for the surfaces above it to leave room.
            let (mut max_height, mut last_kept) = (f32::INFINITY, f32::INFINITY);
            for hit in order[range].iter().map(|it| &hits[*it as usize]) {
                let has_room = hit.height < max_height;
                if let Some(part) = hit.part {
                    // The agent steps onto a one-way platform that is this low, and passes through a higher one.
                    let is_one_way = self.patch.parts[part as usize].is_one_way;
                    max_height = max_height
                        .min(hit.height - if is_one_way { scene.body.radius() } else { height });
                }
                // One sample in each body's height is enough to show that something is in the way.
                if !has_room && last_kept - hit.height < 0.75 * height {
                    continue;
                }
                last_kept = hit.height;
                let upright = self.position_of(hit.column).extend(hit.height).xzy();
                let point = self.patch.axes * upright;
                let is_walkable = || {
                    let is_within_limit =
                        |up| scene.body.with_up(up).can_stand_on(self.patch.axes * hit.normal);
                    self.up_spread < max_slope && hit.normal.y >= surely_walkable
                        || hit.normal.y >= maybe_walkable
                            && self.up_above(point).is_some_and(is_within_limit)
                };
                let medium = match hit.part {
                    Some(_) => {
                        (has_room && is_walkable()).then(|| scene.medium_of_ground(origin + point))
                    }
                    None => has_room.then_some(Medium::Surface),
                };
                let is_known = point.abs().max_element() <= known_half_side;
                samples.push(Sample {
                    point: upright,
                    normal: hit.normal,
                    column: hit.column,
                    part: hit.part,
                    medium,
                    is_known,
                    is_owned: is_known && medium.is_some() && self.owns(point),
                    clearance: f32::INFINITY,
                    max_step: knee,
                    to_obstacle: Vec2::ZERO,
                    may_be_passage: false,
                    is_border: false,
                    ledges: 0,
                    is_by_cliff: false,
                    node: None,
                });
            }
        }
        self.starts.pop();
        self.starts.push(samples.len() as u32);
        self.patch.work.add(samples.len());
        self.samples = samples;
    }
}

/// An intersection, before it is sorted into its column.
#[derive(Clone, Copy)]
struct Hit {
    column: IVec2,
    height: f32,
    normal: Vec3,
    part: Option<u32>,
}
