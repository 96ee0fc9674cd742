//! Finds the fields that act at a point, sorts them and sums their gravity. The [parent module](super) lists the steps.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    boundaries::resolve_boundaries,
    free_fall::double_counted_gravity,
    influence::{Influence, Relation},
};
use crate::{GravitySample, SamplePoint, field::field_set::FieldSet};

/// When two dynamic bodies pull each other, the lighter is a satellite of the heavier if their masses differ by at
/// least this factor. Otherwise they are peers.
const SATELLITE_MASS_RATIO: f32 = 2.0;

/// The fields that act at one point. Up to four need no allocation.
pub(crate) type Influences<'a> = SmallVec<[Influence<'a>; 4]>;

impl FieldSet {
    /// The blended gravity at `point`. `global_gravity` is avian's `Gravity`, which acts where no field overrides it.
    #[inline]
    pub fn sample(&self, point: &SamplePoint, global_gravity: Vec3) -> GravitySample {
        // Many games have one field or none, which needs no search and no sorting. A field that orbits a dynamic body
        // can't take this shortcut, because it may be a satellite of the sampled body.
        match &self.list[..] {
            [] => self.blend(&[], point, global_gravity),
            [only] if only.state.dynamic_orbit_root.is_none() => {
                self.blend(Influence::evaluate(only, point).as_slice(), point, global_gravity)
            }
            _ => self.blend(&self.influences(point), point, global_gravity),
        }
    }

    /// Sums the sorted `influences`, chooses the dominant field, and adds the acceleration of that field's carrier.
    #[inline]
    fn blend(
        &self,
        influences: &[Influence],
        point: &SamplePoint,
        global_gravity: Vec3,
    ) -> GravitySample {
        let mut sample = GravitySample::default();
        let global_gravity = if global_gravity.is_finite() { global_gravity } else { Vec3::ZERO };
        let global_weight =
            for_each_contribution(influences, |_, gravity| sample.gravity += gravity);
        sample.gravity += global_gravity * global_weight;

        let Some(dominant) = dominant_field(influences) else {
            return sample;
        };
        sample.field = Some(dominant.field.entity);
        if dominant.carries() {
            sample.carrier = dominant.field.state.carrier;
            sample.carrier_acceleration = dominant.field.state.acceleration * dominant.weight;
            if sample.carrier_acceleration != Vec3::ZERO {
                let double_counted =
                    double_counted_gravity(self, dominant, influences, point, global_gravity);
                sample.gravity -= double_counted * dominant.weight;
            }
        }
        sample
    }

    /// The fields that act at `point`, in the order in which they are blended.
    pub fn influences(&self, point: &SamplePoint) -> Influences<'_> {
        let mut influences = Influences::new();
        self.index.for_each_near(point.position, point.ahead, |index| {
            if let Some(mut influence) = Influence::evaluate(&self.list[index], point) {
                influence.relation = self.relation(&influence, point);
                influences.push(influence);
            }
        });
        // Adding fields are sorted too, so that the rounding of their sum doesn't depend on the order of spawning.
        influences.sort_unstable_by(Influence::blend_order);
        resolve_boundaries(&mut influences);
        // Apply `discards_above`, which removes the fields before the one that has it set. A field that overrides at
        // full weight hides all later fields, so ignore the setting on those hidden fields.
        let opaque = influences.iter().position(|it| it.overrides() && it.weight == 1.0);
        let visible = &influences[..opaque.map_or(influences.len(), |last| last + 1)];
        if let Some(first_kept) = visible.iter().rposition(|it| it.settings().discards_above) {
            influences.drain(..first_kept);
        }
        influences
    }

    /// Classifies a field's rigid body as a primary, a peer or a satellite of the body that gravity is sampled for.
    /// `Relation` defines those three terms.
    fn relation(&self, influence: &Influence, point: &SamplePoint) -> Relation {
        let source = &influence.field.state;
        if source.dynamic_orbit_root.is_some() && source.dynamic_orbit_root == point.body {
            return Relation::Satellite;
        }
        let Some(source_mass) = source.dynamic_mass else {
            return Relation::Primary;
        };
        // Compare the two masses only if the bodies pull each other, that is, if one of the sampled body's own fields
        // acts at the origin of `source`.
        let at_source = SamplePoint::at(source.pose.translation);
        let own_field = self
            .on_dynamic_body(point.body)
            .find(|field| Influence::evaluate(field, &at_source).is_some());
        match own_field.and_then(|field| field.state.dynamic_mass) {
            Some(own_mass) if own_mass >= SATELLITE_MASS_RATIO * source_mass => Relation::Satellite,
            Some(own_mass) if source_mass < SATELLITE_MASS_RATIO * own_mass => Relation::Peer,
            _ => Relation::Primary,
        }
    }
}

/// The dominant field among sorted `influences`: the first that overrides or, if none does, the first of all.
#[inline]
pub(crate) fn dominant_field<'i, 'a>(influences: &'i [Influence<'a>]) -> Option<&'i Influence<'a>> {
    influences.iter().find(|influence| influence.overrides()).or(influences.first())
}

/// Calls `visit` with each of the sorted `influences` and its contribution to the blended gravity, in m/s². Returns
/// the fraction of avian's `Gravity` that no field has overridden.
#[inline]
pub(crate) fn for_each_contribution(
    influences: &[Influence],
    mut visit: impl FnMut(&Influence, Vec3),
) -> f32 {
    let mut remaining_weight = 1.0;
    for influence in influences {
        visit(influence, influence.gravity * (influence.weight * remaining_weight));
        if influence.overrides() {
            remaining_weight *= 1.0 - influence.weight;
        }
    }
    remaining_weight
}
