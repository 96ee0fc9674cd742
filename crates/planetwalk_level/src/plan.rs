//! What a file asks for, whether it says so in extensions or in custom properties.
//!
//! Shapes, places and directions are in their node's own space.

use avian3d::prelude::*;
use bevy::{math::Affine3A, prelude::*};
use planetwalk_gravity::GravityField;
use planetwalk_magnus::BallSurface;
use planetwalk_moves::WaterVolume;

#[derive(Default)]
pub(crate) struct LevelPlan {
    /// In the order of the file's nodes.
    pub nodes: Vec<NodePlan>,
    pub filters: Vec<Filter>,
    /// The uniform gravity, along the file's axes.
    pub gravity: Option<Vec3>,
    /// Those about the whole file.
    pub warnings: Vec<String>,
}

#[derive(Default)]
pub(crate) struct NodePlan {
    pub name: String,
    pub parent: Option<usize>,
    pub motion: Option<Motion>,
    pub solid: Option<Solid>,
    pub trigger: Option<Solid>,
    pub field: Option<Field>,
    pub joint: Option<Joint>,
    /// Its centre, and the water.
    pub water: Option<(Vec3, WaterVolume)>,
    pub surface: Option<BallSurface>,
    pub is_ladder: bool,
    pub is_one_way: bool,
    pub is_spawn_point: bool,
    pub is_hidden: bool,
    pub warnings: Vec<String>,
}

impl NodePlan {
    /// Whether anything of it depends on its frame.
    pub fn is_physical(&self) -> bool {
        self.motion.is_some()
            || self.solid.is_some()
            || self.trigger.is_some()
            || self.field.is_some()
            || self.joint.is_some()
            || self.water.is_some()
            || self.is_spawn_point
    }
}

#[derive(Clone, Default)]
pub(crate) struct Motion {
    pub kind: RigidBody,
    pub mass: Option<f32>,
    pub center: Option<Vec3>,
    pub inertia: Option<AngularInertia>,
    pub velocity: Vec3,
    pub spin: Vec3,
    pub gravity_scale: Option<f32>,
}

#[derive(Clone)]
pub(crate) struct Solid {
    pub collider: Collider,
    pub material: Option<(Friction, Restitution)>,
    pub density: Option<f32>,
    /// Its place among the level's filters.
    pub filter: Option<usize>,
    /// The file didn't ask for it, so it gives way to a collider that the game has put there.
    pub is_implied: bool,
}

impl Solid {
    pub fn new(collider: Collider) -> Self {
        Self { collider, material: None, density: None, filter: None, is_implied: false }
    }
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Filter {
    #[serde(default)]
    pub collision_systems: Vec<String>,
    pub collide_with_systems: Option<Vec<String>>,
    #[serde(default)]
    pub not_collide_with_systems: Vec<String>,
}

impl Filter {
    pub fn admits(&self, system: &String) -> bool {
        self.collide_with_systems.as_ref().is_none_or(|only| only.contains(system))
            && !self.not_collide_with_systems.contains(system)
    }
}

pub(crate) struct Field {
    pub settings: GravityField,
    pub center: Vec3,
    /// What it pulls toward, if that is not the colliders on or below its node.
    pub shape: Option<Collider>,
    /// The nodes whose triggers are its region.
    pub volume: Vec<usize>,
}

#[derive(Clone)]
pub(crate) struct Joint {
    pub other: usize,
    pub kind: JointKind,
    /// Where the other node is held, from this one.
    pub offset: Vec3,
    /// In metres and radians for each newton.
    pub compliance: Softness,
    pub collides: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Softness {
    pub of_place: f32,
    pub of_angle: f32,
    pub of_limit: f32,
}

#[derive(Clone)]
pub(crate) enum JointKind {
    Fixed,
    Hinge {
        axis: Vec3,
        limit: Option<AngleLimit>,
        motor: Option<AngularMotor>,
    },
    Slider {
        axis: Vec3,
        limit: Option<DistanceLimit>,
        motor: Option<LinearMotor>,
    },
    /// `axis` is the middle of the cone, and what it twists about.
    Ball {
        axis: Vec3,
        swing: Option<AngleLimit>,
        twist: Option<AngleLimit>,
    },
    Rope(DistanceLimit),
}

/// A node's name, as Bevy gives it.
pub(crate) fn name_of(node: &gltf::Node) -> String {
    node.name().map_or_else(|| format!("GltfNode{}", node.index()), str::to_owned)
}

/// From a node's space to its parent's.
pub(crate) fn matrix(node: &gltf::Node) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array_2d(&node.transform().matrix()))
}
