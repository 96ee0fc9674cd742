//! Finds a model's legs, from the names of its feet or by detecting them.

use bevy::prelude::*;
use planetwalk_core::Lineage;

use super::{
    bone_chains::{LegChain, LegChains},
    foot_detection::detect_feet,
};
use crate::bones::Bones;

/// A bone follows a foot if it is within this distance of it, in leg lengths.
const MAX_FOLLOWER_DISTANCE: f32 = 0.02;

impl LegChains {
    /// Finds the legs below `model` that end in the bones with these `names`, or detects them if there are none. `up`
    /// is in the model's space.
    ///
    /// The error text is the second half of a warning, and is worded to follow the setting's name.
    pub fn find(bones: &Bones, model: Entity, names: &[String], up: Vec3) -> Result<Self, String> {
        let mut feet = if names.is_empty() { detect_feet(bones, model, up) } else { Vec::new() };
        for name in names {
            // A mesh may have the same name as a bone. Prefer a match that is deep enough in the hierarchy to be a
            // foot.
            let named = bones.descendants(model).filter(|bone| bones.name(*bone) == Some(name));
            let foot = named.min_by_key(|bone| bones.path(model, *bone).len() < 3);
            let foot =
                foot.ok_or_else(|| format!("has {name:?}, which is no bone of the model"))?;
            if !feet.contains(&foot) {
                feet.push(foot);
            }
        }
        let legs = feet.iter().map(|&foot| {
            LegChain::attached(bones, model, foot, &feet)
                .or_else(|| LegChain::loose(bones, model, foot, up))
                .ok_or_else(|| {
                    let name = bones.name(foot).unwrap_or_default();
                    format!("has {name:?}, which has no thigh and shin of its own above it")
                })
        });
        let mut legs = legs.collect::<Result<Vec<_>, _>>()?;
        let first =
            legs.first().ok_or("is empty, and no limb of the model ends near the ground")?;
        let is_common_ancestor =
            |bone: &Entity| legs.iter().all(|leg| bones.is_within(leg.parent, *bone));
        let hips = bones.lineage(first.parent).find(is_common_ancestor).unwrap_or(model);
        let root = root_above(bones, model, hips, &legs);
        for index in 0..legs.len() {
            legs[index].followers = find_followers(bones, root, &legs[index], &legs);
        }
        Ok(Self { hips, root, legs })
    }

    /// Whether each leg is still an unbroken chain of bones, which hangs below `model` where it did.
    pub fn is_intact(&self, bones: &Bones, model: Entity) -> bool {
        let is_intact = |leg: &LegChain| {
            let attached = &leg.bones[..leg.bones.len() - usize::from(leg.loose_parent.is_some())];
            let parents = [&leg.parent].into_iter().chain(attached);
            attached
                .iter()
                .zip(parents)
                .all(|(bone, parent)| bones.parent_of(*bone) == Some(*parent))
                && leg.loose_parent.is_none_or(|parent| bones.parent_of(leg.foot) == Some(parent))
                && bones.is_within(leg.parent, self.hips)
                && bones.is_within(leg.foot, model)
                && leg
                    .followers
                    .iter()
                    .all(|it| bones.is_within(*it, self.root) && is_apart(bones, *it, leg))
        };
        bones.is_within(self.hips, model)
            && self.root == root_above(bones, model, self.hips, &self.legs)
            && self.legs.iter().all(is_intact)
    }
}

/// See [`LegChains::root`].
fn root_above(bones: &Bones, model: Entity, hips: Entity, legs: &[LegChain]) -> Entity {
    let top = |bone| bones.lineage(bone).take_while(|above| *above != model).last();
    top(hips).filter(|root| legs.iter().all(|leg| top(leg.foot) == Some(*root))).unwrap_or(model)
}

/// Whether `bone` neither moves `leg` nor is moved by it.
fn is_apart(bones: &Bones, bone: Entity, leg: &LegChain) -> bool {
    [leg.bones[0], leg.foot]
        .into_iter()
        .all(|own| !bones.is_within(bone, own) && !bones.is_within(own, bone))
}

/// The topmost bones below `root` that are at the foot of `leg`, and apart from all `legs`.
fn find_followers(bones: &Bones, root: Entity, leg: &LegChain, legs: &[LegChain]) -> Vec<Entity> {
    let to_foot = |bone| bones.position_in(root, bone).distance(bones.position_in(root, leg.foot));
    let max_distance = MAX_FOLLOWER_DISTANCE * to_foot(leg.bones[0]);
    let follows = |bone: &Entity| {
        to_foot(*bone) < max_distance && legs.iter().all(|leg| is_apart(bones, *bone, leg))
    };
    let all = Vec::from_iter(bones.descendants(root).filter(follows));
    let is_topmost =
        |bone: &Entity| !bones.lineage(*bone).skip(1).any(|above| all.contains(&above));
    all.iter().copied().filter(is_topmost).collect()
}
