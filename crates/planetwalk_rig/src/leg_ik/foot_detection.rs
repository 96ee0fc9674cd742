//! Detects the feet of a skeleton that nobody has named them in.
//!
//! 1. Take each limb that ends near the ground, leaving out control bones and tails. Its foot is the bone that is called
//!    so, or else its topmost bone near the ground.
//! 2. Add the feet that hang from the root rather than from their legs, as in Blender's IK rigs.
//! 3. Drop a limb without a twin, such as a tail or a cape.
//! 4. Drop the arms of an upright figure, however far down they reach.

use std::f32::consts::FRAC_1_SQRT_2;

use bevy::prelude::*;
use planetwalk_core::Lineage;

use super::bone_chains::LegChain;
use crate::bones::Bones;

/// A bone is near the ground if it is in this lowest fraction of the skeleton's height.
const FOOT_HEIGHT_FRACTION: f32 = 0.15;
/// A limb stands on its end only if one of its joints is higher by this fraction of its length.
const MIN_LEG_RISE: f32 = 0.2;
/// Two limbs are twins if their lengths and the heights of their tops differ by less than this fraction of a length.
const TWIN_TOLERANCE: f32 = 0.1;
/// A pair of limbs are arms if the line from the hips to their shoulders rises more steeply than this, as rise over run.
/// The second value is for limbs that end in bones called hands, as the forelegs of many animals do too.
const MIN_ARM_GRADIENTS: [f32; 2] = [1.4, 0.6];
/// Arms begin at least this many leg lengths above the hips.
const MIN_ARM_RISE: f32 = 0.15;

/// A limb that may be a leg.
struct Limb {
    chain: LegChain,
    /// The position of its top bone, in the model's space.
    top: Vec3,
    length: f32,
}

/// One model's skeleton, with `up` in the model's space.
struct FootSearch<'a, 'w, 's> {
    bones: &'a Bones<'w, 's>,
    model: Entity,
    up: Vec3,
}

/// Returns the feet below `model`. `up` is in the model's space.
pub(super) fn detect_feet(bones: &Bones, model: Entity, up: Vec3) -> Vec<Entity> {
    let search = FootSearch { bones, model, up: up.normalize_or(Vec3::Y) };
    let low = search.bones_near_ground();
    let mut limbs = search.attached_limbs(&low);
    search.add_loose_feet(&low, &mut limbs);
    let legs = search.legs_among(&limbs);
    legs.into_iter().map(|limb| limb.chain.foot).collect()
}

impl FootSearch<'_, '_, '_> {
    fn position(&self, bone: Entity) -> Vec3 {
        self.bones.position_in(self.model, bone)
    }

    fn height(&self, bone: Entity) -> f32 {
        self.position(bone).dot(self.up)
    }

    fn bones_near_ground(&self) -> Vec<Entity> {
        let Self { bones, model, .. } = *self;
        let named =
            Vec::from_iter(bones.descendants(model).filter(|bone| bones.name(*bone).is_some()));
        // A camera, a lamp or a control bone may be anywhere, so measure only bones that are deep in limbs.
        let is_in_limb = |bone: &&Entity| {
            let name = self.bones.words(**bone);
            name.is_foot() || bones.path(model, **bone).len() > 3 && !name.is_control()
        };
        let heights = named.iter().filter(is_in_limb).map(|bone| self.height(*bone));
        let (low, high) =
            heights.fold((f32::MAX, f32::MIN), |(low, high), own| (low.min(own), high.max(own)));
        // A short figure's ankles may be higher than that fraction.
        let max_height = |bone: Entity| {
            low.lerp(
                high,
                FOOT_HEIGHT_FRACTION * if self.bones.words(bone).is_foot() { 2.0 } else { 1.0 },
            )
        };
        named.into_iter().filter(|bone| self.height(*bone) <= max_height(*bone)).collect()
    }

    /// Measures a chain, unless it lies flat.
    fn limb(&self, chain: LegChain) -> Option<Limb> {
        let positions = Vec::from_iter(chain.bones.iter().map(|bone| self.position(*bone)));
        let length = positions.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
        let top = *positions.first()?;
        // A spider's knees are above its hips.
        let highest = positions.iter().map(|it| it.dot(self.up)).fold(f32::MIN, f32::max);
        (highest - self.height(chain.foot) > MIN_LEG_RISE * length).then_some(Limb {
            chain,
            top,
            length,
        })
    }

    /// Step 1 of the module's overview. `low` holds the bones near the ground, parents first.
    fn attached_limbs(&self, low: &[Entity]) -> Vec<Limb> {
        let Self { bones, model, .. } = *self;
        let is_body_part = |bone: &Entity| {
            !self.bones.words(*bone).is_control()
                && !bones.path(model, *bone).iter().any(|it| self.bones.words(*it).is_tail())
        };
        let is_topmost =
            |bone: &Entity| !bones.parent_of(*bone).is_some_and(|it| low.contains(&it));
        let foot_at = |top: Entity| {
            let mut below = low.iter().rev().copied().filter(|bone| {
                bones.lineage(*bone).take_while(|it| low.contains(it)).any(|it| it == top)
            });
            // The root is near the ground too, but is the end of no limb.
            let is_end = bones.descendants(top).all(|it| {
                self.height(it) < self.height(top) || low.contains(&it) || bones.name(it).is_none()
            });
            // Some rigs call the toes a foot too.
            let is_toe = |bone: Entity| {
                bones.parent_of(bone).filter(|it| bones.words(*it).is_foot()).is_some_and(|ankle| {
                    let drop = self.height(ankle) - self.height(bone);
                    drop < FRAC_1_SQRT_2 * self.position(ankle).distance(self.position(bone))
                })
            };
            below
                .find(|bone| {
                    is_end && is_body_part(bone) && bones.words(*bone).is_foot() && !is_toe(*bone)
                })
                .unwrap_or(top)
        };
        let feet = Vec::from_iter(
            low.iter().copied().filter(is_topmost).filter(is_body_part).map(foot_at),
        );
        let chains = feet.iter().filter_map(|foot| LegChain::attached(bones, model, *foot, &feet));
        chains.filter_map(|chain| self.limb(chain)).collect()
    }

    /// Step 2. A loose foot takes the place of a limb's own end, unless that is called a foot too.
    fn add_loose_feet(&self, low: &[Entity], limbs: &mut Vec<Limb>) {
        let Self { bones, model, up } = *self;
        let is_called_foot = |bone: Entity| bones.words(bone).is_foot();
        let is_leg_control =
            |bone: Entity| bones.words(bone).is_leg() && bones.words(bone).is_control();
        let mut feet = Vec::from_iter(
            low.iter().copied().filter(|it| is_called_foot(*it) || is_leg_control(*it)),
        );
        // In some rigs the foot is its own IK control, but a plain foot comes first.
        feet.sort_by_key(|bone| (bones.words(*bone).is_control(), !is_called_foot(*bone)));
        for foot in feet {
            let is_taken = limbs
                .iter()
                .any(|limb| bones.lineage(foot).any(|it| limb.chain.bones.contains(&it)));
            let Some(new) =
                (!is_taken).then(|| self.limb(LegChain::loose(bones, model, foot, up)?)).flatten()
            else {
                continue;
            };
            match limbs.iter_mut().find(|limb| limb.chain.bones.contains(&new.chain.bones[0])) {
                Some(old) if is_called_foot(old.chain.foot) || !is_called_foot(foot) => {}
                Some(old) => *old = new,
                None => limbs.push(new),
            }
        }
    }

    /// Steps 3 and 4.
    fn legs_among<'l>(&self, limbs: &'l [Limb]) -> Vec<&'l Limb> {
        let twins = |own: &'l Limb| {
            limbs.iter().filter(move |other| {
                let difference =
                    (own.length - other.length).abs().max((own.top - other.top).dot(self.up).abs());
                own.chain.bones.len() == other.chain.bones.len()
                    && difference < TWIN_TOLERANCE * own.length
            })
        };
        let has_pair = limbs.iter().any(|limb| twins(limb).count() > 1);
        let paired = limbs.iter().filter(|limb| {
            !has_pair || twins(limb).count() > 1 || self.bones.words(limb.chain.foot).is_foot()
        });
        let paired = Vec::from_iter(paired);

        let middle = |limb: &'l Limb| {
            twins(limb).map(|it| it.top).sum::<Vec3>() / twins(limb).count() as f32
        };
        let Some(lowest) =
            paired.iter().copied().min_by(|a, b| a.top.dot(self.up).total_cmp(&b.top.dot(self.up)))
        else {
            return paired;
        };
        let is_arm = |limb: &'l Limb| {
            let spine = middle(limb) - middle(lowest);
            let (rise, run) = (spine.dot(self.up), spine.reject_from_normalized(self.up).length());
            let has_hand = limb.chain.bones.iter().any(|bone| self.bones.words(*bone).is_hand());
            rise > (MIN_ARM_GRADIENTS[usize::from(has_hand)] * run)
                .max(MIN_ARM_RISE * lowest.length)
        };
        paired.into_iter().filter(|limb| !is_arm(limb)).collect()
    }
}
