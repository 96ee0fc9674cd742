//! Gravity fields: what a game sets, and the snapshot of them that gravity is sampled from.
//!
//! Sampling never reads components. Before and after each physics step, [`placement`] copies every field into a
//! [`FieldSet`](field_set::FieldSet), at its physics pose and with its scale applied. Trajectory prediction clones that
//! set and moves the clone into the future.
//!
//! - [`settings`]: the [`GravityField`](crate::GravityField) component.
//! - [`region`]: the volume in which a field acts.
//! - [`shape`]: the direction and the distance from a point to a field's shape.
//! - [`validation`]: repairs bad settings, and warns of a planet that has no rigid body.
//! - [`motion`]: the velocity and the acceleration of a field's carrier, which is the rigid body that the field is on.
//! - [`keep_awake`]: keeps moving carriers from falling asleep.
//! - [`placed_field`]: the snapshot of one field.
//! - [`field_set`]: the snapshot of all fields.
//! - [`spatial_index`]: finds the fields near a point.
//! - [`placement`]: the systems and observers that keep the snapshot up to date.

pub(crate) mod field_set;
pub(crate) mod keep_awake;
pub(crate) mod motion;
pub(crate) mod placed_field;
pub(crate) mod placement;
pub(crate) mod region;
pub(crate) mod settings;
mod shape;
mod spatial_index;
pub(crate) mod validation;
