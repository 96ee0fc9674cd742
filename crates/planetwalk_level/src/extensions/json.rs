//! The extensions' JSON.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::plan::Filter;

pub(super) fn parse<T: DeserializeOwned>(
    name: &str,
    value: Option<&Value>,
) -> Result<Option<T>, String> {
    value.map(T::deserialize).transpose().map_err(|error| format!("`{name}` is malformed: {error}"))
}

/// The item that a file names by its place in a list. OMI writes −1 for none.
pub(super) fn pick<'l, T>(
    list: &'l [T],
    index: Option<i64>,
    what: &str,
) -> Result<Option<&'l T>, String> {
    let Some(index) = index.filter(|index| *index != -1) else {
        return Ok(None);
    };
    let item = usize::try_from(index).ok().and_then(|index| list.get(index));
    let count = list.len();
    item.map(Some)
        .ok_or_else(|| format!("its {what} index {index} is out of range: the file has {count}"))
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Lists {
    pub shapes: Vec<Value>,
    pub physics_materials: Vec<Material>,
    pub collision_filters: Vec<Filter>,
    pub physics_joints: Vec<JointSettings>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Material {
    pub static_friction: Option<f32>,
    pub dynamic_friction: Option<f32>,
    pub restitution: f32,
    pub friction_combine: Combine,
    pub restitution_combine: Combine,
}

#[derive(Deserialize, Default, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub(super) enum Combine {
    #[default]
    Average,
    Minimum,
    Maximum,
    Multiply,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ShapeSizes {
    pub size: Option<[f32; 3]>,
    pub size_x: Option<f32>,
    pub size_z: Option<f32>,
    pub radius: Option<f32>,
    pub radius_top: Option<f32>,
    pub radius_bottom: Option<f32>,
    pub height: Option<f32>,
    pub mesh: Option<i64>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Body {
    pub motion: Option<Motion>,
    pub collider: Option<Volume>,
    pub trigger: Option<Volume>,
    pub joint: Option<JointEnd>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Motion {
    pub r#type: Option<MotionType>,
    pub is_kinematic: bool,
    pub mass: Option<f32>,
    pub center_of_mass: Option<[f32; 3]>,
    pub inertia_diagonal: Option<[f32; 3]>,
    pub inertia_orientation: Option<[f32; 4]>,
    pub linear_velocity: [f32; 3],
    pub angular_velocity: [f32; 3],
    pub gravity_factor: Option<f32>,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub(super) enum MotionType {
    Static,
    Kinematic,
    Dynamic,
}

/// A collider or a trigger.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Volume {
    pub shape: Option<i64>,
    pub geometry: Geometry,
    pub physics_material: Option<i64>,
    pub collision_filter: Option<i64>,
    pub nodes: Vec<i64>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Geometry {
    pub shape: Option<i64>,
    pub node: Option<i64>,
    pub mesh: Option<i64>,
    pub convex_hull: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct JointEnd {
    pub connected_node: i64,
    pub joint: i64,
    #[serde(default)]
    pub enable_collision: bool,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct JointSettings {
    pub limits: Vec<Limit>,
    pub drives: Vec<Drive>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Limit {
    pub linear_axes: Vec<usize>,
    pub angular_axes: Vec<usize>,
    pub min: Option<f32>,
    pub max: Option<f32>,
    pub stiffness: Option<f32>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Drive {
    pub r#type: String,
    pub mode: String,
    pub axis: usize,
    pub max_force: Option<f32>,
    pub position_target: f32,
    pub velocity_target: f32,
    pub stiffness: f32,
    pub damping: f32,
}

/// A field, or with `direction` the gravity of the whole world.
#[derive(Deserialize)]
pub(super) struct Gravity {
    pub gravity: f32,
    pub direction: Option<[f32; 3]>,
    #[serde(default)]
    pub r#type: String,
    #[serde(default)]
    pub priority: f32,
    #[serde(default)]
    pub replace: bool,
    #[serde(default)]
    pub stop: bool,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct GravitySizes {
    pub direction: Option<[f32; 3]>,
    pub unit_distance: f32,
    pub radius: Option<f32>,
    pub points: Vec<f32>,
    pub shape: Option<i64>,
}
