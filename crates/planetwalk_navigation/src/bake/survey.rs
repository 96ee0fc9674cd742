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

/// Whether the graph will almost surely have more than `limit` nodes: the mean estimate is above that by three standard
/// errors. `blocks` are the cubes, all of one size, that hold the area's ground.
pub(super) async fn will_exceed(
    scene: &BakeScene,
    blocks: &[Cube],
    limit: usize,
    work: &Work,
) -> bool {
    let (mut random, mut estimates) = (fastrand::Rng::with_seed(0), Vec::new());
    while estimates.len() < MAX_SAMPLES {
        estimates.push(estimate(scene, blocks, &mut random, work).await);
        let count = estimates.len() as f32;
        let mean = estimates.iter().sum::<f32>() / count;
        let variance = estimates.iter().map(|it| (it - mean).squared()).sum::<f32>() / count;
        if estimates.len() >= MIN_SAMPLES && mean - 3.0 * (variance / count).sqrt() > limit as f32 {
            return true;
        }
    }
    false
}

/// One descent.
async fn estimate(
    scene: &BakeScene,
    blocks: &[Cube],
    random: &mut fastrand::Rng,
    work: &Work,
) -> f32 {
    let (mut choices, mut weight) = (blocks.to_vec(), 1.0);
    while !choices.is_empty() {
        let cube = choices[random.u32(..choices.len() as u32) as usize];
        weight *= choices.len() as f32;
        if cube.side == CELLS_PER_CHUNK {
            let placement = Placement::of_chunk(scene, cube.corner / CELLS_PER_CHUNK, work).await;
            return weight * placement.nodes.len().max(1) as f32;
        }
        choices = cube.children().filter(|it| it.may_have_ground(scene, work)).collect();
    }
    0.0
}
