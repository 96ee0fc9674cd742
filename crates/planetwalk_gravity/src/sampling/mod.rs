//! Gravity blending: turns the fields that overlap at a point into one acceleration.
//!
//! 1. **Gather.** The spatial index finds the fields near the point. Each field whose region and layers apply gives an
//!    [`Influence`](influence::Influence): an acceleration, and a weight that fades from 0 to 1 inside the region.
//! 2. **Sort.** Higher priority comes first. Within one priority, adding fields come before overriding ones, the
//!    sampled body's own satellites come last among each of those, and then the nearest surface comes first.
//!    Hysteresis favours the field that was dominant before.
//! 3. **Resolve boundaries.** Where two directional fields meet at an angle, the side of their boundary that the point
//!    is on decides which comes first.
//! 4. **Discard.** A field with `discards_above` removes the fields before it, unless one of those overrides it fully.
//! 5. **Sum.** The accelerations are composited from first to last, like layers with alpha. An overriding field hides
//!    the later ones by its weight, and an adding field hides nothing. Avian's `Gravity` is the last layer.
//! 6. **Choose the dominant field**: the first overriding field or, if there is none, the first field.
//!    [`RulingFieldChanged`](crate::RulingFieldChanged) calls it the "ruling" field.
//! 7. **Follow the carrier.** If the dominant field has `carries` set, and is neither a peer nor a satellite of the
//!    sampled body, the acceleration of the field's rigid body goes in the sample's `carrier_acceleration`. Any gravity
//!    that already accounts for that acceleration is subtracted, so that it counts only once.
//!
//! The files:
//!
//! - [`sampler`]: [`GravitySampler`](crate::GravitySampler), the system parameter that games and other crates call.
//! - [`sample`]: the sampler's input and output types.
//! - [`influence`]: one field's effect at one point, and the order of step 2.
//! - [`blend`]: runs the steps above.
//! - [`boundaries`]: step 3.
//! - [`free_fall`]: the subtraction in step 7.

mod blend;
mod boundaries;
mod free_fall;
mod influence;
pub(crate) mod sample;
pub(crate) mod sampler;
