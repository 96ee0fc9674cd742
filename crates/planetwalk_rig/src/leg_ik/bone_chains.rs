//! Works out a rig's legs from its foot bones.
//!
//! A leg runs up from its foot to the first bone that it shares with another. However many bones it has, it bends
//! at the one joint that is nearest to its middle.

use bevy::prelude::*;

use crate::bones::Bones;

/// A limb's end is a foot if it is in this lowest share of the rig's height.
const FOOT_LEVEL: f32 = 0.15;
/// A first bone that is shorter than this share of the longest is a part of the pelvis or the shoulder.
const SOCKET: f32 = 0.5;
/// A message names no more bones than this.
const MOST_NAMES: usize = 300;

pub(crate) struct Anatomy {
    pub legs: Vec<Leg>,
    /// The lowest bone that all legs hang from.
    pub hips: Entity,
    /// The pose of each bone when the legs were found, which is before anything has animated a new model.
    #[cfg(feature = "animation")]
    pub rest: bevy::ecs::entity::EntityHashMap<Transform>,
}

pub(crate) struct Leg {
    /// What it hangs from.
    pub socket: Entity,
    /// From the hip down to the foot.
    pub bones: Vec<Entity>,
    /// The place among those of the one that bends.
    pub knee: usize,
    pub foot: Entity,
    pub toe: Option<Entity>,
    /// The axis that the knee bends about, in the space of its parent.
    pub hinge: Option<Vec3>,
}

impl Anatomy {
    /// Finds the legs of these feet below `model`, or without names whatever legs it has. `up` is in its space.
    pub fn find(bones: &Bones, model: Entity, names: &[String], up: Vec3) -> Result<Self, String> {
        let mut feet = if names.is_empty() { lowest_limbs(bones, model, up) } else { Vec::new() };
        for name in names {
            // A mesh may have the name of its bone, but is not as deep as a foot.
            let named = bones.below(model).filter(|bone| bones.name(*bone) == Some(name));
            let foot = named.min_by_key(|bone| bones.path(model, *bone).len() < 3);
            let foot =
                foot.ok_or_else(|| format!("has {name:?}, which is no bone of the model"))?;
            if !feet.contains(&foot) {
                feet.push(foot);
            }
        }
        let legs = feet.iter().map(|&foot| {
            Leg::find(bones, model, foot, &feet).ok_or_else(|| {
                let name = bones.name(foot).unwrap_or_default();
                format!("has {name:?}, which has no thigh and shin of its own above it")
            })
        });
        let legs = legs.collect::<Result<Vec<_>, _>>()?;
        let first =
            legs.first().ok_or("is empty, and no limb of the model ends near the ground")?;
        let carries_all =
            |bone: &Entity| legs.iter().all(|leg| bones.lineage(leg.socket).any(|it| it == *bone));
        Ok(Self {
            hips: bones.lineage(first.socket).find(carries_all).unwrap_or(model),
            legs,
            #[cfg(feature = "animation")]
            rest: bones.below(model).map(|bone| (bone, bones.local(bone))).collect(),
        })
    }

    /// Whether its bones are all still below `model`.
    pub fn is_below(&self, bones: &Bones, model: Entity) -> bool {
        self.legs.iter().all(|leg| {
            let mut above = bones.lineage(leg.foot);
            leg.bones.iter().rev().all(|bone| above.next() == Some(*bone))
                && above.any(|bone| bone == model)
        })
    }
}

impl Leg {
    fn find(bones: &Bones, model: Entity, foot: Entity, feet: &[Entity]) -> Option<Self> {
        let others = || feet.iter().filter(|other| **other != foot);
        let is_shared =
            |bone: Entity| others().any(|other| bones.lineage(*other).any(|it| it == bone));
        let most = if others().next().is_some() { usize::MAX } else { 3 };
        let own = bones.lineage(foot).take_while(|bone| *bone != model && !is_shared(*bone));
        let mut chain = Vec::from_iter(own.take(most));
        chain.reverse();
        let places = chain.iter().map(|bone| Some(bones.within(model, *bone)?.translation));
        let places = places.collect::<Option<Vec<_>>>()?;
        let mut lengths = Vec::from_iter(places.windows(2).map(|ends| ends[0].distance(ends[1])));
        let longest = lengths.iter().copied().fold(0.0, f32::max);
        while lengths.len() > 2 && lengths[0] < SOCKET * longest {
            lengths.remove(0);
            chain.remove(0);
        }
        let half = 0.5 * lengths.iter().sum::<f32>();
        let off_middle = |knee: &usize| (lengths[..*knee].iter().sum::<f32>() - half).abs();
        let knee = (1..lengths.len()).min_by(|a, b| off_middle(a).total_cmp(&off_middle(b)))?;
        let reach = |bone: &Entity| bones.local(*bone).translation.length();
        let toes = bones.children(foot).iter().copied().filter(|it| bones.name(*it).is_some());
        let toe = toes.max_by(|a, b| reach(a).total_cmp(&reach(b)));
        let socket = bones.parent(chain[0]).filter(|_| off_middle(&knee) < half)?;
        Some(Self { socket, bones: chain, knee, foot, toe, hinge: None })
    }
}

/// The highest bone near the ground in each limb that ends there.
fn lowest_limbs(bones: &Bones, model: Entity, up: Vec3) -> Vec<Entity> {
    let height = |bone| bones.within(model, bone).map_or(0.0, |it| up.dot(it.translation.into()));
    let all = Vec::from_iter(bones.below(model).filter(|bone| bones.name(*bone).is_some()));
    // A camera or a lamp in the file is no part of the body, and stands alone.
    let in_limbs = all.iter().filter(|bone| bones.path(model, **bone).len() > 3);
    let (low, high) = in_limbs.fold((f32::MAX, f32::MIN), |(low, high), bone| {
        (low.min(height(*bone)), high.max(height(*bone)))
    });
    let is_low = |bone: Entity| height(bone) <= low.lerp(high, FOOT_LEVEL);
    let is_first = |bone: &Entity| is_low(*bone) && !bones.parent(*bone).is_some_and(is_low);
    let ends = Vec::from_iter(all.iter().copied().filter(is_first));
    ends.iter().copied().filter(|foot| Leg::find(bones, model, *foot, &ends).is_some()).collect()
}

/// The names below `model`, for a message. It is `None` until they look like a skeleton.
pub(crate) fn list_bones(bones: &Bones, model: Entity) -> Option<String> {
    let named = Vec::from_iter(bones.below(model).filter_map(|it| Some((it, bones.name(it)?))));
    let is_skeleton = named.iter().any(|(bone, _)| bones.path(model, *bone).len() >= 3);
    let names = Vec::from_iter(named.iter().take(MOST_NAMES).map(|(_, name)| format!("{name:?}")));
    let more = if named.len() > MOST_NAMES { ", and more" } else { "" };
    is_skeleton.then(|| names.join(", ") + more)
}
