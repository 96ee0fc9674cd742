//! Estimates the size of a graph before it is baked, so that an area past the limit is refused in its first frames.
//!
//! This is Knuth's estimator of a tree's size. Descend the octree to a random chunk, and bake that chunk's nodes.
//! Their number, times the number of choices at each level on the way, is an unbiased estimate of the total.

use bevy::math::FloatPow;

use super::{cube::Cube, place_nodes::Placement};
use crate::graph::{BakeScene, CELLS_PER_CHUNK, Work};

/// The fewest descents that say anything, and the most that are made.
const MIN_SAMPLES: usize = 16;
const MAX_SAMPLES: usize = 96;

/// A survey in progress.
#[derive(Default)]
pub(super) struct Survey {
    /// One estimate for each finished descent.
    estimates: Vec<f32>,
    /// The chunk that is being baked, and how many chunks it stands for.
    current: Option<(Placement, f32)>,
}

impl Survey {
    pub fn is_finished(&self) -> bool {
        self.estimates.len() == MAX_SAMPLES
    }

    /// A number of nodes that the graph will almost surely exceed: three standard errors below the mean estimate.
    pub fn min_node_count(&self) -> usize {
        if self.estimates.len() < MIN_SAMPLES {
            return 0;
        }
        let count = self.estimates.len() as f32;
        let mean = self.estimates.iter().sum::<f32>() / count;
        let variance = self.estimates.iter().map(|it| (it - mean).squared()).sum::<f32>() / count;
        (mean - 3.0 * (variance / count).sqrt()) as usize
    }

    /// Does a piece of work. `blocks` are the cubes, all of one size, that hold the area's ground.
    pub fn advance(&mut self, scene: &BakeScene, blocks: &[Cube], work: &Work) {
        match &mut self.current {
            Some((placement, weight)) if placement.is_finished() => {
                self.estimates.push(*weight * placement.nodes.len().max(1) as f32);
                self.current = None;
            }
            Some((placement, _)) => placement.advance(scene, work),
            None => {
                let mut random = fastrand::Rng::with_seed(self.estimates.len() as u64);
                let (mut choices, mut weight) = (blocks.to_vec(), 1.0);
                while !choices.is_empty() {
                    let cube = choices[random.u32(..choices.len() as u32) as usize];
                    weight *= choices.len() as f32;
                    if cube.side == CELLS_PER_CHUNK {
                        self.current =
                            Some((Placement::new(cube.corner / CELLS_PER_CHUNK), weight));
                        return;
                    }
                    choices =
                        cube.children().filter(|it| it.may_have_ground(scene, work)).collect();
                }
                self.estimates.push(0.0);
            }
        }
    }
}
