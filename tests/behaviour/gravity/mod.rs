//! Gravity fields, orbits and trajectory prediction.

mod field_meshes;
mod fields;
mod orbits;
mod prediction;
mod props;
mod scale;
mod spaceflight;
