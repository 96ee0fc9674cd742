//! The physics that a level's file asks for, in one form for both glTF extensions and custom properties.
//!
//! The plan is made once for each file and set of rules, and spawned once for each level that uses them. Shapes,
//! positions and directions are in their node's local space.

use avian3d::prelude::*;
use bevy::{math::Affine3A, prelude::*};
use planetwalk_gravity::GravityField;
use planetwalk_magnus::BallSurface;
use planetwalk_movement::WalkSurface;
use planetwalk_moves::WaterVolume;

use crate::{animation::NodeAnimation, simulation::Constraint};

/// The physics of a whole file.
#[derive(Default)]
pub(crate) struct LevelPlan {
    /// One plan for each node, indexed as the file's nodes are.
    pub nodes: Vec<NodePlan>,
    pub filters: Vec<CollisionFilter>,
    /// The file's uniform gravity in m/s², along the file's axes.
    pub gravity: Option<Vec3>,
    /// Warnings about the whole file, as opposed to one node.
    pub warnings: Vec<String>,
}

/// The physics of one glTF node.
#[derive(Default)]
pub(crate) struct NodePlan {
    pub name: String,
    /// The index of the parent node.
    pub parent: Option<usize>,
    /// The rigid body that the node is, if it is one.
    pub motion: Option<BodyPlan>,
    /// The node's solid collider.
    pub solid: Option<ColliderPlan>,
    /// The node's sensor collider.
    pub trigger: Option<ColliderPlan>,
    /// Whether `trigger` is only a shape of a compound trigger.
    pub is_trigger_part: bool,
    pub compound_trigger: Option<CompoundTriggerPlan>,
    pub field: Option<FieldPlan>,
    pub joint: Option<JointPlan>,
    /// The centre of the node's water, and the water's volume.
    pub water: Option<(Vec3, WaterVolume)>,
    /// How balls bounce and roll on this node's colliders and those of its descendants.
    pub surface: Option<NamedSurface>,
    pub animation: NodeAnimation,
    pub is_ladder: bool,
    pub is_one_way: bool,
    pub is_watertight: bool,
    pub is_spawn_point: bool,
    pub is_hidden: bool,
    /// Whether the node's own mesh is hidden, but not its children.
    pub is_mesh_hidden: bool,
    /// Whether the node and its descendants are not spawned at all.
    pub is_left_out: bool,
    pub warnings: Vec<String>,
}

impl NodePlan {
    /// Whether the node has anything that depends on its pose in the world.
    pub fn has_physics(&self) -> bool {
        self.has_simulation() || self.is_spawn_point
    }

    /// Whether the node has anything that takes part in each tick.
    pub fn has_simulation(&self) -> bool {
        self.motion.is_some()
            || self.solid.is_some()
            || self.trigger.is_some()
            || self.field.is_some()
            || self.joint.is_some()
            || self.water.is_some()
    }
}

/// A rigid body. Where a mass property is `None`, avian computes it from the colliders.
#[derive(Clone, Default)]
pub(crate) struct BodyPlan {
    pub kind: RigidBody,
    pub mass: Option<f32>,
    pub center_of_mass: Option<Vec3>,
    /// A moment of zero is infinite, unless its axis is one of the `computed_axes`.
    pub inertia: Option<AngularInertia>,
    pub computed_axes: BVec3,
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
    pub gravity_scale: Option<f32>,
}

/// A solid collider or a trigger.
#[derive(Clone)]
pub(crate) struct ColliderPlan {
    pub collider: Collider,
    pub material: Option<(Friction, Restitution)>,
    pub density: Option<f32>,
    /// An index into [`LevelPlan::filters`].
    pub filter: Option<usize>,
    /// Whether the collider was added by default, without the file explicitly asking for it. Such a collider is left
    /// out if the game has given the node its own.
    pub is_implied: bool,
}

impl ColliderPlan {
    pub fn new(collider: Collider) -> Self {
        Self { collider, material: None, density: None, filter: None, is_implied: false }
    }
}

/// A trigger that is made of the triggers of several nodes.
pub(crate) struct CompoundTriggerPlan {
    /// The indices of those nodes.
    pub parts: Vec<usize>,
    /// An index into [`LevelPlan::filters`]. Without one, that of a part applies.
    pub filter: Option<usize>,
}

/// A collision filter, as both physics extensions write it. A "collision system" is a named collision layer.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CollisionFilter {
    #[serde(default)]
    pub collision_systems: Vec<String>,
    pub collide_with_systems: Option<Vec<String>>,
    #[serde(default)]
    pub not_collide_with_systems: Vec<String>,
}

impl CollisionFilter {
    /// Whether a collider with this filter collides with members of `system`.
    pub fn collides_with(&self, system: &String) -> bool {
        self.collide_with_systems.as_ref().is_none_or(|only| only.contains(system))
            && !self.not_collide_with_systems.contains(system)
    }
}

/// A gravity field.
pub(crate) struct FieldPlan {
    pub settings: GravityField,
    pub center: Vec3,
    /// The shape that the field pulls toward, if that is not the colliders on or below its node.
    pub shape: Option<Collider>,
    /// The indices of the nodes whose triggers make up the field's region. If empty, the region in `settings` applies.
    pub volume: Vec<usize>,
}

/// A joint between this node and another.
#[derive(Clone)]
pub(crate) struct JointPlan {
    /// The index of the connected node. Without one, the node is joined to the level, where it starts.
    pub other: Option<usize>,
    pub kind: JointKind,
    /// The position where `kind` holds the connected node, relative to this node.
    pub offset: Vec3,
    /// The rotation of the connected node from which `kind` measures its angles, as a scaled axis.
    pub turn: Vec3,
    /// The limits and drives that `kind` can't express.
    pub constraints: Vec<Constraint>,
    pub is_driven: bool,
    /// Whether the two connected bodies collide with each other.
    pub collides: bool,
}

/// The five kinds of joint that avian has.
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
    /// A ball-and-socket joint. `axis` is the centre of the swing cone, and the axis of twist.
    Ball {
        axis: Vec3,
        swing: Option<AngleLimit>,
        twist: Option<AngleLimit>,
    },
    /// A distance joint.
    Rope(DistanceLimit),
    /// None of them, so that only the joint's other constraints apply.
    Free,
}

/// A node's name, with the same default for an unnamed node as Bevy's loader has.
pub(crate) fn name_of(node: &gltf::Node) -> String {
    node.name().map_or_else(|| format!("GltfNode{}", node.index()), str::to_owned)
}

/// The transform from a node's local space to its parent's.
pub(crate) fn local_matrix(node: &gltf::Node) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array_2d(&node.transform().matrix()))
}

/// A value of the `surface` property.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct NamedSurface {
    pub name: &'static str,
    pub for_balls: BallSurface,
}

impl NamedSurface {
    /// The preset of this name, or else ordinary ground that footstep sounds can tell by its name.
    pub fn for_walkers(self) -> WalkSurface {
        let presets = [WalkSurface::ice(), WalkSurface::mud(), WalkSurface::trampoline()];
        presets
            .into_iter()
            .find(|it| it.name == self.name)
            .unwrap_or_else(|| WalkSurface::named(self.name))
    }
}

/// The index of `node`, and then those of its ancestors, nearest first.
pub(crate) fn lineage(nodes: &[NodePlan], node: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(node), |node| nodes[*node].parent)
}

/// A mesh's name for messages, or its index if it has none.
pub(crate) fn name_of_mesh(mesh: &gltf::Mesh) -> String {
    mesh.name().map_or_else(|| mesh.index().to_string(), str::to_owned)
}
