//! Finds the parts of a skeleton other than jointed legs: its head, its spine, and the legs of a toy figure.

use std::cmp::Reverse;

use bevy::prelude::*;
use planetwalk_core::Lineage;

use crate::{bones::Bones, leg_ik::LegChains};

/// A branch of the skeleton may be an arm if it reaches further than this fraction of the skeleton's height.
const MIN_ARM_LENGTH: f32 = 0.2;

/// The bones that a `CharacterModel` was told to use, in place of those that would be found. It is on the model.
#[derive(Component, Clone, Copy, Default, PartialEq)]
pub(crate) struct NamedBones {
    pub spine: Option<Entity>,
    pub head: Option<Entity>,
}

/// What was found in one skeleton.
#[derive(Default)]
pub(crate) struct Anatomy {
    /// The lowest bone that a first-person camera must not see: the neck, or else the head.
    pub head: Option<Entity>,
    /// The lowest bone that carries the head and no leg.
    #[cfg_attr(not(feature = "animation"), expect(dead_code, reason = "only clips need it"))]
    pub spine: Option<Entity>,
    /// The legs of a figure without knees, which are one bone each.
    pub pegs: Vec<Entity>,
}

impl Anatomy {
    /// Searches the bones below `model`. `up` is in the model's space.
    pub fn find(
        bones: &Bones,
        model: Entity,
        up: Vec3,
        chains: Option<&LegChains>,
        named: NamedBones,
    ) -> Self {
        let is_peg = |bone: &Entity| bones.words(*bone).is_leg();
        let pegs = bones.descendants(model).filter(|bone| {
            chains.is_none()
                && is_peg(bone)
                && !bones.path(model, *bone).iter().rev().skip(1).any(is_peg)
        });
        let pegs = Vec::from_iter(pegs);
        let legs = chains.into_iter().flat_map(|chains| &chains.legs).map(|leg| leg.bones[0]);
        let legs = Vec::from_iter(legs.chain(pegs.iter().copied()));
        let head = named.head.or_else(|| find_head(bones, model, up));
        let is_above_legs = |bone: &Entity| {
            !legs.is_empty() && legs.iter().all(|leg| !bones.is_within(*leg, *bone))
        };
        let spine =
            named.spine.or_else(|| bones.path(model, head?).into_iter().find(is_above_legs));
        // Some rigs hang the arms from the neck.
        let is_neck = |bone: &Entity| {
            let carries_hand = bones.descendants(*bone).any(|below| bones.words(below).is_hand());
            named.head.is_none() && bones.words(*bone).is_neck() && !carries_hand
        };
        let neck = head.and_then(|head| bones.lineage(head).skip(1).take_while(is_neck).last());
        Self { head: neck.or(head), spine, pegs }
    }
}

/// The bone that is called a head, or else the bone above the last fork on the way to the highest.
fn find_head(bones: &Bones, model: Entity, up: Vec3) -> Option<Entity> {
    // An entity that draws a mesh has the name of that mesh, and is not where the mesh is.
    let is_joint = |bone: &Entity| bones.name(*bone).is_some() && !bones.words(*bone).is_control();
    let height = |bone: &Entity| bones.position_in(model, *bone).dot(up);
    let highest = |a: &Entity, b: &Entity| height(a).total_cmp(&height(b));
    let is_in_hand = |bone: &Entity| bones.lineage(*bone).any(|it| bones.words(it).is_hand());
    let top =
        bones.descendants(model).filter(|it| is_joint(it) && !is_in_hand(it)).max_by(highest)?;
    let is_head = |bone: &Entity| {
        bones.words(*bone).is_head() && is_joint(bone) && height(bone) > 0.25 * height(&top)
    };
    // An animator's handle for the head may have the same name, but hangs near the root.
    let rank =
        |bone: &Entity| (bones.words(*bone).word_count(), Reverse(bones.lineage(*bone).count()));
    if let Some(head) = bones.descendants(model).filter(is_head).min_by_key(rank) {
        return Some(head);
    }
    // The arms branch off at the chest. Ears, eyes and hair branch off at the head, but are usually shorter.
    let path = bones.path(model, top);
    let carries_hand = |bone: &Entity| bones.descendants(*bone).any(|it| bones.words(it).is_hand());
    if let Some(pair) =
        path.windows(2).find(|pair| carries_hand(&pair[0]) && !carries_hand(&pair[1]))
    {
        return Some(pair[1]);
    }
    let forks_to_arms = |pair: &[Entity]| {
        let branches = bones.children(pair[0]).iter().filter(|child| **child != pair[1]);
        let reaches = |branch: &&Entity| {
            let distance =
                |bone| bones.position_in(model, bone).distance(bones.position_in(model, pair[0]));
            bones.descendants(**branch).any(|bone| distance(bone) > MIN_ARM_LENGTH * height(&top))
        };
        branches.filter(reaches).count() >= 2
    };
    Some(path.windows(2).rfind(|pair| forks_to_arms(pair)).map_or(top, |pair| pair[1]))
}
