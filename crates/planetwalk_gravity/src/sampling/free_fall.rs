//! Keeps a pull from counting twice on a world that falls.
//!
//! A probe near a planet gets that planet's acceleration. If the sun pulls the probe too, the sun is in
//! both. So the carrier's acceleration is fitted with a share, from none to all, of each pull that the
//! asker feels as well, and that much comes off the asker's gravity. What is left of the sun is its tide.
//! A planet that is held still has no acceleration to explain, and there the sun pulls in full.
//!
//! Rails stand for a free fall, though they ignore all but one pull. So on rails every inverse-square pull
//! comes off whole. Otherwise a moon would drag satellites away from a planet that it can't move.

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::{GravityFalloff, SamplePoint, influence::Influence, placement::FieldSet};

/// Rounds of fitting one share at a time. A free fall needs none, and two pulls at right angles one.
const SWEEPS: usize = 8;

/// One cause that the carrier's acceleration may have.
struct Cause {
    /// Its pull on the carrier when that acceleration was measured.
    now: Vec3,
    /// The pull that is counted twice, at the time that is asked about.
    doubled: Vec3,
    share: f32,
    is_certain: bool,
}

/// The part of the acceleration of the ruler's body that must not reach the asker through that body.
pub(crate) fn shared_fall(
    fields: &FieldSet,
    ruler: &Influence,
    influences: &[Influence],
    asked: &SamplePoint,
    uniform: Vec3,
) -> Vec3 {
    let place = &ruler.field.place;
    let now = SamplePoint { body: place.carrier, ..SamplePoint::at(place.pose.translation) };
    let then = SamplePoint { position: now.position + place.velocity * asked.ahead, ..now }
        .with_ahead(asked.ahead);

    let is_other = |influence: &&Influence| influence.field.entity != ruler.field.entity;
    let felt = influences.iter().take_while(|it| !it.overrides()).filter(is_other);
    // A moon's own pull on its planet is none of the moon's acceleration.
    let own = fields.on_dynamic_body(asked.body).filter(|_| place.mass.is_some());
    let mut causes: SmallVec<[Cause; 4]> = (felt.map(|it| (it.field, it.weight)))
        .chain(own.map(|field| (field, 1.0)))
        .filter_map(|(field, felt_weight)| {
            let (now, then) = (Influence::of(field, &now)?, Influence::of(field, &then)?);
            let doubled = then.pull * then.weight.min(felt_weight);
            let is_certain =
                place.is_on_rails && now.settings().falloff != GravityFalloff::Constant;
            Some(Cause { now: now.pull * now.weight, doubled, share: 1.0, is_certain })
        })
        .collect();
    if !ruler.overrides() {
        causes.push(Cause { now: uniform, doubled: uniform, share: 1.0, is_certain: false });
    }
    fit(&mut causes, place.acceleration);
    causes.iter().map(|cause| cause.doubled * cause.share).sum()
}

/// The weakest go first, so that a moon that a steered planet ignores isn't blamed on the sun.
fn fit(causes: &mut SmallVec<[Cause; 4]>, acceleration: Vec3) {
    causes.retain(|cause| cause.now.length_squared().is_normal());
    causes.sort_by(|a, b| a.now.length_squared().total_cmp(&b.now.length_squared()));
    let mut unexplained = acceleration - causes.iter().map(|cause| cause.now).sum::<Vec3>();
    for _ in 0..if causes.len() > 1 { SWEEPS } else { 1 } {
        for Cause { now, share, .. } in causes.iter_mut().filter(|it| !it.is_certain) {
            let better = (*share + unexplained.dot(*now) / now.length_squared()).clamp(0.0, 1.0);
            unexplained -= *now * (better - *share);
            *share = better;
        }
    }
}
