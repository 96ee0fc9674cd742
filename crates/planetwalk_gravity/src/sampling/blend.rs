//! Finds the fields that reach a point, puts them in order and adds up their pulls.

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::{
    GravitySample, SamplePoint,
    freefall::shared_fall,
    influence::{Influence, Standing},
    placement::FieldSet,
    seams::settle_seams,
};

/// Of two dynamic bodies that pull each other, one of this many times the mass is the other's world.
const OUTWEIGHING: f32 = 2.0;

pub(crate) type Influences<'a> = SmallVec<[Influence<'a>; 4]>;

impl FieldSet {
    /// `uniform` is avian's `Gravity`.
    #[inline]
    pub fn sample(&self, asked: &SamplePoint, uniform: Vec3) -> GravitySample {
        // Most worlds have one field, which needs no search and no order.
        match &self.list[..] {
            [only] if only.place.hub.is_none() => {
                self.blend(Influence::of(only, asked).as_slice(), asked, uniform)
            }
            _ => self.blend(&self.influences(asked), asked, uniform),
        }
    }

    #[inline]
    fn blend(&self, influences: &[Influence], asked: &SamplePoint, uniform: Vec3) -> GravitySample {
        let mut sample = GravitySample::default();
        let uniform = if uniform.is_finite() { uniform } else { Vec3::ZERO };
        let uncovered = share_out(influences, |_, pull| sample.gravity += pull);
        sample.gravity += uniform * uncovered;

        let Some(ruler) = ruler_of(influences) else {
            return sample;
        };
        sample.field = Some(ruler.field.entity);
        if ruler.carries() {
            sample.carrier = ruler.field.place.carrier;
            sample.carrier_acceleration = ruler.field.place.acceleration * ruler.weight;
            if sample.carrier_acceleration != Vec3::ZERO {
                let fall = shared_fall(self, ruler, influences, asked, uniform);
                sample.gravity -= fall * ruler.weight;
            }
        }
        sample
    }

    pub fn influences(&self, asked: &SamplePoint) -> Influences<'_> {
        let mut influences = Influences::new();
        self.index.for_each_near(asked.position, asked.ahead, |index| {
            if let Some(mut influence) = Influence::of(&self.list[index], asked) {
                influence.standing = self.standing(&influence, asked);
                influences.push(influence);
            }
        });
        // Summing in this order too keeps every bit independent of the order of spawning.
        influences.sort_unstable_by(Influence::precedence);
        settle_seams(&mut influences);
        let covering = influences.iter().position(|it| it.overrides() && it.weight == 1.0);
        let acting = &influences[..covering.map_or(influences.len(), |last| last + 1)];
        if let Some(first) = acting.iter().rposition(|it| it.settings().discards_above) {
            influences.drain(..first);
        }
        influences
    }

    fn standing(&self, influence: &Influence, asked: &SamplePoint) -> Standing {
        let other = &influence.field.place;
        if other.hub.is_some() && other.hub == asked.body {
            return Standing::Satellite;
        }
        let Some(mass) = other.mass else {
            return Standing::World;
        };
        let there = SamplePoint::at(other.pose.translation);
        let reaching =
            self.on_dynamic_body(asked.body).find(|it| Influence::of(it, &there).is_some());
        match reaching.and_then(|own| own.place.mass) {
            Some(own) if own >= OUTWEIGHING * mass => Standing::Satellite,
            Some(own) if mass < OUTWEIGHING * own => Standing::Peer,
            _ => Standing::World,
        }
    }
}

#[inline]
pub(crate) fn ruler_of<'i, 'a>(influences: &'i [Influence<'a>]) -> Option<&'i Influence<'a>> {
    influences.iter().find(|influence| influence.overrides()).or(influences.first())
}

/// Gives each field's part of the pull, and returns the share of avian's `Gravity` that is left.
#[inline]
pub(crate) fn share_out(influences: &[Influence], mut visit: impl FnMut(&Influence, Vec3)) -> f32 {
    let mut uncovered = 1.0;
    for influence in influences {
        visit(influence, influence.pull * (influence.weight * uncovered));
        if influence.overrides() {
            uncovered *= 1.0 - influence.weight;
        }
    }
    uncovered
}
