//! Finds the IK bone chain of each leg in a skeleton.
//!
//! 1. Find the foot bones by name, or [detect](super::foot_detection) them.
//! 2. Follow each foot up the hierarchy, stopping below the first bone that it shares with another foot.
//! 3. Drop short bones from the top of the chain, which belong to the pelvis or the shoulder.
//! 4. Choose the joint nearest to the middle of the chain as the knee, however many bones the chain has.
//!
//! A foot that has no such chain is *loose*, and gets the thigh and shin that stand above it. A bone that
//! is at a foot but hangs from elsewhere *follows* it, since in such rigs it carries the foot's mesh.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use planetwalk_core::Lineage;

use crate::{bones::Bones, names};

/// A chain's top bone is a part of the pelvis or the shoulder if it is shorter than this fraction of the longest bone.
const MIN_THIGH_FRACTION: f32 = 0.5;
/// How long the shin of a loose foot's leg may be, in thigh lengths.
const SHIN_PER_THIGH: RangeInclusive<f32> = 0.4..=3.0;
/// The most by which a loose foot's hip and knee, added together, may be to its side, in leg lengths.
const MAX_LOOSE_LEG_SLANT: f32 = 0.7;
/// A shin ends at a loose foot if it has a child within this distance of it, in leg lengths.
const MAX_END_DISTANCE: f32 = 0.05;

/// The legs of one skeleton.
pub(crate) struct LegChains {
    pub legs: Vec<LegChain>,
    /// The nearest common ancestor of all legs.
    pub hips: Entity,
    /// The child of the model that the hips and all feet are or descend from, or else the model itself.
    pub root: Entity,
}

/// The bones of one leg.
pub(crate) struct LegChain {
    /// The parent of the hip bone.
    pub parent: Entity,
    /// The leg's bones, from the hip down to the foot.
    pub bones: Vec<Entity>,
    /// The index in `bones` of the bone that bends.
    pub knee: usize,
    pub foot: Entity,
    /// The foot's parent, if that is no part of the leg. Blender's IK rigs hang the feet from the root.
    pub loose_parent: Option<Entity>,
    /// The bones outside the leg that move as its foot does.
    pub followers: Vec<Entity>,
    /// The foot's named child that is furthest from it.
    pub toe: Option<Entity>,
    /// The heel and the tip of the toes.
    pub sole: Sole,
    /// The axis that the knee last bent about, in the space of the knee's parent.
    pub hinge: Option<Vec3>,
}

/// The named child of `foot` that is furthest from it.
fn find_toe(bones: &Bones, foot: Entity) -> Option<Entity> {
    let length = |bone: &Entity| bones.local(*bone).translation.length();
    let toes = bones.children(foot).iter().copied().filter(|it| bones.name(*it).is_some());
    toes.max_by(|a, b| length(a).total_cmp(&length(b)))
}

/// The sole of one foot, in the space of its bone. All is zero for a leg that ends in a point.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sole {
    pub heel: Vec3,
    /// This is in the space of the toe bone instead, if there is one.
    pub tip: Vec3,
    /// The direction that is up when the foot is flat.
    pub up: Vec3,
}

impl LegChain {
    /// Finds the leg of a `foot` that doesn't hang from it: the thigh and shin whose end is marked at the foot, or
    /// else those that are most nearly straight above it.
    pub(super) fn loose(bones: &Bones, model: Entity, foot: Entity, up: Vec3) -> Option<Self> {
        let above_foot = |bone| bones.position_in(model, bone) - bones.position_in(model, foot);
        let sideways =
            |offset: Vec3| offset.reject_from_normalized(up.normalize_or(Vec3::Y)).length();
        let candidates = bones.descendants(model).filter_map(|shin| {
            let thigh = bones.parent_of(shin).filter(|thigh| *thigh != model)?;
            let (hip, knee) = (above_foot(thigh), above_foot(shin));
            let (upper, lower) = (hip.distance(knee), knee.length());
            // Whatever hangs from a shin, such as its mesh or an end marker, is no further from the foot than the knee.
            let ends_limb = || {
                bones
                    .descendants(shin)
                    .all(|it| it != foot && above_foot(it).length() <= 1.1 * lower)
            };
            let is_leg = SHIN_PER_THIGH.contains(&(lower / upper))
                && hip.dot(up) > knee.dot(up)
                && knee.dot(up) > 0.0
                && bones.name(shin).is_some()
                && !bones.words(shin).is_control()
                && ends_limb();
            is_leg.then(|| {
                let length = upper + lower;
                let is_at_foot =
                    |end: &Entity| above_foot(*end).length() < MAX_END_DISTANCE * length;
                let is_marked = bones.children(shin).iter().any(is_at_foot);
                (
                    if is_marked { 0.0 } else { (sideways(hip) + sideways(knee)) / length },
                    thigh,
                    shin,
                )
            })
        });
        let (_, thigh, shin) = candidates
            .filter(|it| it.0 < MAX_LOOSE_LEG_SLANT)
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Self {
            parent: bones.parent_of(thigh)?,
            bones: vec![thigh, shin, foot],
            knee: 1,
            foot,
            loose_parent: Some(bones.parent_of(foot)?),
            toe: find_toe(bones, foot),
            sole: default(),
            followers: Vec::new(),
            hinge: None,
        })
    }

    /// Finds the leg that ends in `foot`, which is one of `feet`. Returns `None` if it has no thigh and shin of its
    /// own.
    pub(super) fn attached(
        bones: &Bones,
        model: Entity,
        foot: Entity,
        feet: &[Entity],
    ) -> Option<Self> {
        let others = || feet.iter().filter(|other| **other != foot);
        let is_shared = |bone: Entity| others().any(|other| bones.is_within(*other, bone));
        // A lone foot shares no bone with another, so its leg is taken to be a thigh, a shin and the foot.
        let max_bones = if others().next().is_some() { usize::MAX } else { 3 };
        let own = bones.lineage(foot).take_while(|bone| *bone != model && !is_shared(*bone));
        let mut chain = Vec::from_iter(own.take(max_bones));
        chain.reverse();
        let positions = chain.iter().map(|bone| Some(bones.pose_in(model, *bone)?.translation));
        let positions = positions.collect::<Option<Vec<_>>>()?;
        let mut lengths =
            Vec::from_iter(positions.windows(2).map(|ends| ends[0].distance(ends[1])));
        let longest = lengths.iter().copied().fold(0.0, f32::max);
        while lengths.len() > 2 && lengths[0] < MIN_THIGH_FRACTION * longest {
            lengths.remove(0);
            chain.remove(0);
        }
        let half = 0.5 * lengths.iter().sum::<f32>();
        let distance_from_middle =
            |knee: &usize| (lengths[..*knee].iter().sum::<f32>() - half).abs();
        let knee = (1..lengths.len())
            .min_by(|a, b| distance_from_middle(a).total_cmp(&distance_from_middle(b)))?;
        let parent = bones.parent_of(chain[0]).filter(|_| distance_from_middle(&knee) < half)?;
        Some(Self {
            parent,
            bones: chain,
            knee,
            foot,
            loose_parent: None,
            toe: find_toe(bones, foot),
            sole: default(),
            followers: Vec::new(),
            hinge: None,
        })
    }
}

/// Lists the names of the entities below `model`, for a warning. Returns `None` until they look like a skeleton.
pub(crate) fn list_bones(bones: &Bones, model: Entity) -> Option<String> {
    let named =
        Vec::from_iter(bones.descendants(model).filter_map(|it| Some((it, bones.name(it)?))));
    let is_skeleton = named.iter().any(|(bone, _)| bones.path(model, *bone).len() >= 3);
    is_skeleton.then(|| names::list(named.iter().map(|(_, name)| *name)))
}
