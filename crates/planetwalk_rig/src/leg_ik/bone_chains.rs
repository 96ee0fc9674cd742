//! Finds the IK bone chain of each leg in a skeleton.
//!
//! 1. Find the foot bones by name, or detect the limbs that end near the ground.
//! 2. Follow each foot up the hierarchy, stopping below the first bone that it shares with another foot.
//! 3. Drop short bones from the top of the chain, which belong to the pelvis or the shoulder.
//! 4. Choose the joint nearest to the middle of the chain as the knee, however many bones the chain has.

use bevy::prelude::*;
use planetwalk_core::Lineage;

use crate::bones::Bones;

/// The end of a limb counts as a foot if it is in this lowest fraction of the skeleton's height.
const FOOT_HEIGHT_FRACTION: f32 = 0.15;
/// A chain's top bone is a part of the pelvis or the shoulder if it is shorter than this fraction of the longest bone.
const MIN_THIGH_FRACTION: f32 = 0.5;
/// A warning lists no more bone names than this.
const MAX_LISTED_BONES: usize = 300;

/// The legs of one skeleton.
pub(crate) struct LegChains {
    pub legs: Vec<LegChain>,
    /// The nearest common ancestor of all legs.
    pub hips: Entity,
    /// The child of the model that the hips are or descend from. It is the model itself if that is the hips.
    pub root: Entity,
    /// The local transform of each bone when the legs were found. For a new model that is before any animation has run.
    #[cfg(feature = "animation")]
    pub rest_pose: bevy::ecs::entity::EntityHashMap<Transform>,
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
    /// The foot's named child that is furthest from it.
    pub toe: Option<Entity>,
    /// The axis that the knee last bent about, in the space of the knee's parent.
    pub hinge: Option<Vec3>,
}

impl LegChains {
    /// Finds the legs that end in the named feet below `model`, or detects the feet if `names` is empty. `up` is in
    /// the model's space. The error text is the second half of a warning, and is worded to follow the setting's name.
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
            LegChain::find(bones, model, foot, &feet).ok_or_else(|| {
                let name = bones.name(foot).unwrap_or_default();
                format!("has {name:?}, which has no thigh and shin of its own above it")
            })
        });
        let legs = legs.collect::<Result<Vec<_>, _>>()?;
        let first =
            legs.first().ok_or("is empty, and no limb of the model ends near the ground")?;
        let is_common_ancestor =
            |bone: &Entity| legs.iter().all(|leg| bones.lineage(leg.parent).any(|it| it == *bone));
        let hips = bones.lineage(first.parent).find(is_common_ancestor).unwrap_or(model);
        Ok(Self {
            hips,
            root: root_above(bones, model, hips),
            legs,
            #[cfg(feature = "animation")]
            rest_pose: bones.descendants(model).map(|bone| (bone, bones.local(bone))).collect(),
        })
    }

    /// Whether each leg is still an unbroken chain of bones, which hangs below `model` where it did.
    pub fn is_intact(&self, bones: &Bones, model: Entity) -> bool {
        self.root == root_above(bones, model, self.hips)
            && self.legs.iter().all(|leg| {
                let mut above = bones.lineage(leg.foot);
                leg.bones.iter().rev().all(|bone| above.next() == Some(*bone))
                    && above.next() == Some(leg.parent)
                    && [self.hips, model]
                        .iter()
                        .all(|it| bones.lineage(leg.parent).any(|bone| bone == *it))
            })
    }
}

fn root_above(bones: &Bones, model: Entity, hips: Entity) -> Entity {
    bones.lineage(hips).take_while(|bone| *bone != model).last().unwrap_or(model)
}

impl LegChain {
    /// Finds the leg that ends in `foot`, which is one of `feet`. Returns `None` if it has no thigh and shin of its
    /// own.
    fn find(bones: &Bones, model: Entity, foot: Entity, feet: &[Entity]) -> Option<Self> {
        let others = || feet.iter().filter(|other| **other != foot);
        let is_shared =
            |bone: Entity| others().any(|other| bones.lineage(*other).any(|it| it == bone));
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
        let bone_length = |bone: &Entity| bones.local(*bone).translation.length();
        let toes = bones.children(foot).iter().copied().filter(|it| bones.name(*it).is_some());
        let toe = toes.max_by(|a, b| bone_length(a).total_cmp(&bone_length(b)));
        let parent = bones.parent_of(chain[0]).filter(|_| distance_from_middle(&knee) < half)?;
        Some(Self { parent, bones: chain, knee, foot, toe, hinge: None })
    }
}

/// Detects feet: returns the topmost bone near the ground in each limb that ends there.
fn detect_feet(bones: &Bones, model: Entity, up: Vec3) -> Vec<Entity> {
    let height = |bone| bones.pose_in(model, bone).map_or(0.0, |it| up.dot(it.translation.into()));
    let named = Vec::from_iter(bones.descendants(model).filter(|bone| bones.name(*bone).is_some()));
    // Measure the skeleton's height from deeply nested nodes only. A camera or a lamp in the file is near the root.
    let in_limbs = named.iter().filter(|bone| bones.path(model, **bone).len() > 3);
    let (low, high) = in_limbs.fold((f32::MAX, f32::MIN), |(low, high), bone| {
        (low.min(height(*bone)), high.max(height(*bone)))
    });
    let is_low = |bone: Entity| height(bone) <= low.lerp(high, FOOT_HEIGHT_FRACTION);
    let is_topmost_low =
        |bone: &Entity| is_low(*bone) && !bones.parent_of(*bone).is_some_and(is_low);
    let candidates = Vec::from_iter(named.iter().copied().filter(is_topmost_low));
    candidates
        .iter()
        .copied()
        .filter(|foot| LegChain::find(bones, model, *foot, &candidates).is_some())
        .collect()
}

/// Lists the names of the entities below `model`, for a warning. Returns `None` until they look like a skeleton.
pub(crate) fn list_bones(bones: &Bones, model: Entity) -> Option<String> {
    let named =
        Vec::from_iter(bones.descendants(model).filter_map(|it| Some((it, bones.name(it)?))));
    let is_skeleton = named.iter().any(|(bone, _)| bones.path(model, *bone).len() >= 3);
    let names =
        Vec::from_iter(named.iter().take(MAX_LISTED_BONES).map(|(_, name)| format!("{name:?}")));
    let more = if named.len() > MAX_LISTED_BONES { ", and more" } else { "" };
    is_skeleton.then(|| names.join(", ") + more)
}
