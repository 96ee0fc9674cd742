//! Keeps gravity from counting twice near a planet that is itself in free fall.
//!
//! A probe near a planet inherits the planet's acceleration. If the sun pulls the probe directly too, the probe gets
//! the sun's gravity twice. The duplicate is found by a bounded least-squares fit:
//!
//! 1. List the sources that may explain the planet's acceleration and that the probe feels too. If the probe has a
//!    field of its own and the planet is dynamic, list that field as well.
//! 2. Give each source a fraction from 0 to 1, so that together they match the planet's measured acceleration as
//!    closely as possible. The fit uses coordinate descent.
//! 3. Subtract that fraction of each source from the probe's gravity.
//!
//! What is left of the sun is its tidal force. A planet that is held still has no acceleration to explain, so there
//! the sun pulls in full.
//!
//! An orbit on rails stands for a free fall, although it ignores all sources but one. So for a planet on rails, every
//! inverse-square source is subtracted in full. Otherwise a moon would drag satellites away from a planet that the
//! moon can't move.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::influence::Influence;
use crate::{GravityFalloff, SamplePoint, field::field_set::FieldSet};

/// The number of passes of coordinate descent that fit several gravity sources to a carrier's acceleration. A carrier
/// in exact free fall matches before the first pass, and two sources at right angles need only one pass.
const FIT_ITERATIONS: usize = 8;

/// A source of gravity that may explain part of the acceleration of the dominant field's carrier.
struct Source {
    /// The source's gravity at the carrier, at the time when the carrier's acceleration was measured.
    measured_gravity: Vec3,
    /// The source's gravity at the carrier at the sampled time. This is the part that may be counted twice.
    sampled_gravity: Vec3,
    /// The fraction of this source that the carrier's acceleration includes, from 0 to 1.
    fraction: f32,
    /// Whether `fraction` stays at 1, and isn't fitted.
    is_fixed: bool,
}

/// The part of the carrier's acceleration that would act on the sampled body twice, or that this body causes itself,
/// in m/s². The body must not inherit that part. The carrier is the rigid body of the `dominant` field.
pub(crate) fn double_counted_gravity(
    fields: &FieldSet,
    dominant: &Influence,
    influences: &[Influence],
    point: &SamplePoint,
    global_gravity: Vec3,
) -> Vec3 {
    let state = &dominant.field.state;
    let carrier_now =
        SamplePoint { body: state.carrier, ..SamplePoint::at(state.pose.translation) };
    let carrier_ahead = SamplePoint {
        position: carrier_now.position + state.velocity * point.ahead,
        ..carrier_now
    }
    .with_ahead(point.ahead);

    let is_other = |influence: &&Influence| influence.field.entity != dominant.field.entity;
    let added_fields = influences.iter().take_while(|it| !it.overrides()).filter(is_other);
    // A moon accelerates its dynamic planet. The moon must not inherit that part of the planet's acceleration.
    let own_fields = fields.on_dynamic_body(point.body).filter(|_| state.dynamic_mass.is_some());
    let mut sources: SmallVec<[Source; 4]> = (added_fields.map(|it| (it.field, it.weight)))
        .chain(own_fields.map(|field| (field, 1.0)))
        .filter_map(|(field, weight_at_point)| {
            let now = Influence::evaluate(field, &carrier_now)?;
            let ahead = Influence::evaluate(field, &carrier_ahead)?;
            Some(Source {
                measured_gravity: now.gravity * now.weight,
                sampled_gravity: ahead.gravity * ahead.weight.min(weight_at_point),
                fraction: 1.0,
                is_fixed: state.is_on_rails && now.settings().falloff != GravityFalloff::Constant,
            })
        })
        .collect();
    if !dominant.overrides() {
        sources.push(Source {
            measured_gravity: global_gravity,
            sampled_gravity: global_gravity,
            fraction: 1.0,
            is_fixed: false,
        });
    }
    fit_fractions(&mut sources, state.acceleration);
    sources.iter().map(|source| source.sampled_gravity * source.fraction).sum()
}

/// Fits each source's fraction, so that the sum of the sources is as near to `acceleration` as possible.
///
/// The weakest sources are adjusted first. If a game steers a planet around its sun and ignores a moon, the fit then
/// lowers the moon's fraction rather than the sun's.
fn fit_fractions(sources: &mut SmallVec<[Source; 4]>, acceleration: Vec3) {
    let strength_squared = |source: &Source| source.measured_gravity.length_squared();
    // The fit divides by the squared strength, so drop sources for which that is zero, tiny or not finite.
    sources.retain(|source| strength_squared(source).is_normal());
    sources.sort_by(|a, b| strength_squared(a).total_cmp(&strength_squared(b)));
    let mut residual = acceleration - sources.iter().map(|it| it.measured_gravity).sum::<Vec3>();
    for _ in 0..if sources.len() > 1 { FIT_ITERATIONS } else { 1 } {
        for source in sources.iter_mut().filter(|source| !source.is_fixed) {
            let gravity = source.measured_gravity;
            let fitted = (source.fraction + residual.dot(gravity) / gravity.length_squared())
                .clamp(0.0, 1.0);
            residual -= gravity * (fitted - source.fraction);
            source.fraction = fitted;
        }
    }
}
