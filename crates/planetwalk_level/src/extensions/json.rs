//! The JSON of the physics extensions, as Rust types. Where OMI and Khronos differ, a type has the fields of both.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::physics_description::CollisionFilter;

/// Deserialises `value`, if there is one. `name` identifies it in the error message.
pub(super) fn parse<T: DeserializeOwned>(
    name: &str,
    value: Option<&Value>,
) -> Result<Option<T>, String> {
    value.map(T::deserialize).transpose().map_err(|error| format!("`{name}` is malformed: {error}"))
}

/// Looks up an index that the file gives into one of its lists. A missing index means none, and so does −1, which OMI
/// writes. `what` names the list in the error message.
pub(super) fn look_up<'l, T>(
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

/// The lists that an extension has at the top level of the file, and that nodes refer to by index.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Lists {
    pub shapes: Vec<Value>,
    pub physics_materials: Vec<Material>,
    pub collision_filters: Vec<CollisionFilter>,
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

/// How the coefficients of two touching materials are combined.
#[derive(Deserialize, Default, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub(super) enum Combine {
    #[default]
    Average,
    Minimum,
    Maximum,
    Multiply,
}

/// The parameters of every type of shape. Each type uses only some of them.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ShapeParameters {
    pub size: Option<[f32; 3]>,
    pub size_x: Option<f32>,
    pub size_z: Option<f32>,
    pub radius: Option<f32>,
    pub radius_top: Option<f32>,
    pub radius_bottom: Option<f32>,
    pub height: Option<f32>,
    pub mesh: Option<i64>,
}

/// A node's physics extension.
#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Body {
    pub motion: Option<Motion>,
    pub collider: Option<Volume>,
    pub trigger: Option<Volume>,
    pub joint: Option<JointEnd>,
}

/// A rigid body. OMI gives its kind in `type`, and Khronos in `isKinematic`.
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

/// A collider or a trigger. OMI gives its shape in `shape`, and Khronos in `geometry`. A compound trigger lists its
/// members in `nodes`.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Volume {
    pub shape: Option<i64>,
    pub geometry: Geometry,
    pub physics_material: Option<i64>,
    pub collision_filter: Option<i64>,
    pub nodes: Vec<i64>,
}

/// Where a Khronos collider gets its shape from: an implicit shape, a mesh, or the meshes on and below a node.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Geometry {
    pub shape: Option<i64>,
    pub node: Option<i64>,
    pub mesh: Option<i64>,
    pub convex_hull: bool,
}

/// A joint on a node: the other node, and an index into the file's joint settings.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct JointEnd {
    /// Godot leaves it out of a joint to the world.
    pub connected_node: Option<i64>,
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

/// A limit on a joint's movement along or about one or more axes.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Limit {
    pub linear_axes: Vec<usize>,
    pub angular_axes: Vec<usize>,
    pub min: Option<f32>,
    pub max: Option<f32>,
    pub stiffness: Option<f32>,
    pub damping: f32,
}

/// A joint's motor on one axis.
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

/// The gravity field of a node or, with `direction`, the gravity of the whole world.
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

/// The parameters of every type of gravity field. Each type uses only some of them.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct GravityParameters {
    pub direction: Option<[f32; 3]>,
    pub unit_distance: f32,
    pub radius: Option<f32>,
    pub points: Vec<f32>,
    pub shape: Option<i64>,
}
