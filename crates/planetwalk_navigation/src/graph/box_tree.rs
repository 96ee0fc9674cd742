//! A bounding volume hierarchy of two levels, for a patch that gets too few queries to pay for sorting its parts.
//!
//! The parts come in the order of their meshes' own trees, so a run of them is already close together.

use bevy::prelude::*;

/// How many packets share one box of the upper level.
const RUN_LENGTH: usize = 8;

/// Four boxes, one in each SIMD lane: their lower and their upper bounds along each axis.
type Packet = [[Vec4; 3]; 2];

pub(super) struct BoxTree {
    packets: Vec<Packet>,
    /// The box around each run of packets.
    runs: Vec<[Vec3A; 2]>,
}

impl BoxTree {
    /// Each box is given by its lowest and its highest corner.
    pub fn new(mut boxes: impl ExactSizeIterator<Item = [Vec3A; 2]>) -> Self {
        const EMPTY: [Vec3A; 2] = [Vec3A::INFINITY, Vec3A::NEG_INFINITY];
        let packets = Vec::from_iter((0..boxes.len().div_ceil(4)).map(|_| {
            let mut next = || boxes.next().unwrap_or(EMPTY);
            let (a, b, c, d) = (next(), next(), next(), next());
            let transpose = |end: usize| {
                let column = |corners: [Vec3A; 2]| corners[end].extend(0.0);
                let rows = Mat4::from_cols(column(a), column(b), column(c), column(d)).transpose();
                [rows.x_axis, rows.y_axis, rows.z_axis]
            };
            [transpose(0), transpose(1)]
        }));
        let runs = packets.chunks(RUN_LENGTH).map(|run| {
            let [low, high] = run.iter().fold(run[0], |[a, b], [c, d]| {
                [
                    [a[0].min(c[0]), a[1].min(c[1]), a[2].min(c[2])],
                    [b[0].max(d[0]), b[1].max(d[1]), b[2].max(d[2])],
                ]
            });
            [low.map(Vec4::min_element).into(), high.map(Vec4::max_element).into()]
        });
        Self { runs: runs.collect(), packets }
    }

    /// Visits the index of each box that overlaps the given one. Returns the number of tests that it took.
    #[inline]
    pub fn for_each_overlap(&self, min: Vec3A, max: Vec3A, mut visit: impl FnMut(usize)) -> usize {
        let mut test_count = self.runs.len();
        for (run, [low, high]) in self.runs.iter().enumerate() {
            if !(low.cmple(max) & high.cmpge(min)).all() {
                continue;
            }
            test_count += RUN_LENGTH;
            let first = run * RUN_LENGTH;
            for (offset, [low, high]) in self.packets[first..].iter().take(RUN_LENGTH).enumerate() {
                let overlaps = |axis: usize| {
                    low[axis].cmple(Vec4::splat(max[axis]))
                        & high[axis].cmpge(Vec4::splat(min[axis]))
                };
                let mut lanes = (overlaps(0) & overlaps(1) & overlaps(2)).bitmask();
                while lanes != 0 {
                    visit(4 * (first + offset) + lanes.trailing_zeros() as usize);
                    lanes &= lanes - 1;
                }
            }
        }
        test_count
    }
}
