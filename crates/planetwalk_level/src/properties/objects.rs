//! Goes through a file's objects, and adds what their settings ask for to the plan. Whatever a physics extension has
//! already set takes precedence, except over a rule.

use avian3d::prelude::*;
use bevy::{math::Affine3A, platform::collections::HashMap, prelude::*};
use gltf::Document;
use planetwalk_gravity::GravityShape;

use super::{
    bounds::MeshBounds,
    gravity_and_water,
    rules::{self, CheckedRule, Rule},
    schema::ColliderShape,
    settings::Settings,
    values::Choice,
};
use crate::{
    animation::Clip,
    colliders::Triangles,
    physics_description::{BodyPlan, ColliderPlan, LevelPlan, NodePlan, local_matrix},
};

/// The density of a dynamic body's colliders, in kg/m³, which gives the mass of one without a `mass` property. With
/// avian's default, a walker could kick a boulder away.
const DYNAMIC_DENSITY: f32 = 100.0;
/// An object's scale is raised to at least this before lengths are divided by it, to avoid a division by zero.
const MIN_SCALE: f32 = 1e-6;

/// The parts of a file that its physics is planned from.
pub(crate) struct Objects {
    pub document: Document,
    /// The triangles of each mesh, indexed as the file's meshes are.
    pub meshes: Vec<Triangles>,
    /// The nodes from this index on are the instances of their parents' meshes, which the loader has added.
    pub first_instance: usize,
    /// The file's animations.
    pub clips: Vec<Clip>,
}

/// The colliders that have been built, by mesh index and shape, so that objects with the same mesh share them.
#[derive(Clone, Default)]
pub(crate) struct FittedColliders(HashMap<(Option<usize>, ColliderShape), Option<Collider>>);

/// Reads the properties of one object after another.
struct ObjectReader<'o> {
    meshes: &'o [Triangles],
    /// The bounds of each mesh, indexed as `meshes` is.
    mesh_bounds: Vec<MeshBounds>,
    first_instance: usize,
    rules: &'o [CheckedRule],
    colliders: &'o mut FittedColliders,
    nodes: &'o mut [NodePlan],
}

/// What an object inherits from its ancestors.
#[derive(Clone, Copy)]
struct Inherited {
    /// The transform from the object's space to the file's.
    transform: Affine3A,
    /// Whether a mesh gets a collider without asking for one.
    is_solid: bool,
    /// Whether a rule has taken away the colliders here, even those that the file asks for.
    is_ruled_out: bool,
    /// The kind of the nearest rigid body on or above the object.
    body: Option<RigidBody>,
    /// Whether the object is part of a watertight hull, whose hollow a convex collider would fill.
    is_hollow: bool,
}

/// Adds the settings of every node to `plan`, which already holds what the extensions ask for.
pub(crate) fn read(
    objects: &Objects,
    rules: &[Rule],
    colliders: &mut FittedColliders,
    plan: &mut LevelPlan,
) {
    let Objects { ref document, ref meshes, first_instance, .. } = *objects;
    let rules = &rules::check(rules, document, &plan.nodes, &mut plan.warnings);
    // A file with colliders in a physics extension has chosen what is solid, so its other meshes get none by default.
    let has_colliders = |node: gltf::Node| {
        let bodies =
            ["KHR_physics_rigid_bodies", "OMI_physics_body"].map(|it| node.extension_value(it));
        bodies.into_iter().flatten().any(|body| body.get("collider").is_some())
    };
    let is_solid = !document.nodes().any(has_colliders);
    let mesh_bounds = meshes.iter().map(MeshBounds::from_mesh).collect();
    let nodes = &mut plan.nodes;
    let mut reader = ObjectReader { meshes, mesh_bounds, first_instance, rules, colliders, nodes };
    let top = Inherited {
        transform: Affine3A::IDENTITY,
        is_solid,
        is_ruled_out: false,
        body: None,
        is_hollow: false,
    };
    for root in document.nodes() {
        if reader.nodes[root.index()].parent.is_none() {
            reader.read(&root, None, top);
        }
    }
}

impl ObjectReader<'_> {
    /// The settings of `node`. A node with instances shares its own with them.
    fn settings(
        &self,
        node: &gltf::Node,
        parent: Option<&gltf::Node>,
        warnings: &mut Vec<String>,
    ) -> Settings {
        let is_instance = |node: &gltf::Node| node.index() >= self.first_instance;
        match (parent.filter(|_| is_instance(node)), node.children().find(is_instance)) {
            (Some(batch), _) => Settings::of_instance(batch, node, self.rules),
            (_, Some(first)) => Settings::of_batch(node, &first, self.rules, warnings),
            _ => Settings::of_object(node, self.rules, warnings),
        }
    }

    /// Reads the settings of `node`, and then those of its descendants.
    fn read(&mut self, node: &gltf::Node, parent: Option<&gltf::Node>, inherited: Inherited) {
        let mut plan = std::mem::take(&mut self.nodes[node.index()]);
        let mut settings = self.settings(node, parent, &mut plan.warnings);
        if settings.suffix.is_left_out {
            self.nodes[node.index()] = NodePlan { is_left_out: true, ..plan };
            return;
        }
        if inherited.is_ruled_out && settings.by_rules.collider == Choice::Unset {
            (settings.by_rules.collider, settings.properties.collider) = (Choice::No, Choice::No);
        }
        settings.override_extensions(&mut plan);

        let (properties, kind) = (&settings.properties, settings.properties.body_kind());
        plan.motion =
            plan.motion.or(kind.map(|kind| BodyPlan { kind, mass: properties.mass, ..default() }));
        // A save finds a hull's flooding again by its body's name.
        if properties.is_watertight
            && inherited.body.is_none()
            && properties.trigger.resolve(ColliderShape::Hull).is_none()
        {
            plan.motion.get_or_insert(BodyPlan { kind: RigidBody::Static, ..default() });
        }
        let current = Inherited {
            transform: inherited.transform * local_matrix(node),
            is_solid: match properties.collider {
                // What is not drawn is solid only if the file asks for that.
                Choice::Unset if settings.is_invisible => kind.is_some(),
                Choice::Unset => inherited.is_solid || kind.is_some(),
                choice => choice != Choice::No,
            },
            is_ruled_out: settings.by_rules.collider == Choice::No,
            body: plan.motion.as_ref().map(|it| it.kind).or(inherited.body),
            is_hollow: properties.is_watertight || inherited.is_hollow && plan.motion.is_none(),
        };
        self.fit_volumes(node, &settings, current, &mut plan);
        plan.surface = properties.surface.resolve(default());
        (plan.is_ladder, plan.is_one_way) = (properties.is_ladder, properties.is_one_way);
        plan.is_watertight = properties.is_watertight;
        plan.is_spawn_point = properties.is_spawn_point;
        plan.animation.choice = properties.autoplay.clone();
        plan.animation.is_chosen_by_rule = settings.by_rules.autoplay.is_some();
        plan.animation.refuses_body = properties.body == Choice::No && plan.motion.is_none();
        // Where it hides nothing else, hide the node and not its mesh, so that a game can show it by its name.
        let (is_mesh_hidden, is_leaf) =
            (settings.suffix.is_mesh_hidden, node.children().len() == 0);
        plan.is_hidden =
            properties.is_hidden.unwrap_or(settings.is_invisible || is_mesh_hidden && is_leaf);
        plan.is_mesh_hidden = is_mesh_hidden && !is_leaf;
        self.nodes[node.index()] = plan;
        node.children().for_each(|child| self.read(&child, Some(node), current));
    }

    /// Fits the water, the trigger, the solid collider and the gravity field that `settings` ask for to the object.
    fn fit_volumes(
        &mut self,
        node: &gltf::Node,
        settings: &Settings,
        current: Inherited,
        plan: &mut NodePlan,
    ) {
        let (properties, mesh) = (&settings.properties, node.mesh().map(|mesh| mesh.index()));
        let bounds = mesh.map_or(MeshBounds::EMPTY, |mesh| self.mesh_bounds[mesh]);
        let axes = current.transform.matrix3;
        let scale = vec3(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        let scale = scale.max(Vec3::splat(MIN_SCALE));
        plan.water = gravity_and_water::water(properties, &bounds, scale);

        let mut fit_collider = |shape, is_asked_for: bool| {
            let build = || bounds.collider(shape, mesh.map(|mesh| &self.meshes[mesh]));
            let collider = self.colliders.0.entry((mesh, shape)).or_insert_with(build).clone();
            if collider.is_none() && is_asked_for {
                plan.warnings.push("It has no collider: its mesh has a size of zero".into());
            }
            collider
        };
        let trigger = properties
            .trigger
            .resolve(ColliderShape::Hull)
            .and_then(|shape| fit_collider(shape, true));
        let is_in_dynamic_body = current.body == Some(RigidBody::Dynamic);
        let default_shape = match (properties.is_ladder, is_in_dynamic_body && !current.is_hollow) {
            (true, _) => ColliderShape::Box,
            (_, true) => ColliderShape::Hull,
            _ => ColliderShape::Mesh,
        };
        let is_volume = plan.water.is_some() || trigger.is_some() || plan.trigger.is_some();
        // An object with children but no mesh is only a group. Setting its `collider` property to "yes" gives it no
        // collider, and its descendants inherit the setting instead.
        let is_group = mesh.is_none() && node.children().len() > 0;
        let collider = match (properties.collider, settings.suffix.collider) {
            (Choice::Unset, suffix) if !is_volume => suffix,
            (Choice::Yes, shape @ Choice::Is(_)) => shape,
            (property, _) => property,
        };
        let is_implied = collider == Choice::Unset;
        let shape = match collider {
            _ if plan.solid.is_some() => None,
            Choice::Unset if properties.is_ladder && !is_group => Some(default_shape),
            Choice::Unset if is_volume || properties.is_spawn_point || node.skin().is_some() => {
                None
            }
            Choice::Unset => {
                mesh.and((current.is_solid || properties.is_one_way).then_some(default_shape))
            }
            Choice::Yes if is_group => None,
            choice => choice.resolve(default_shape),
        };
        let solid = shape.and_then(|shape| fit_collider(shape, !is_implied));

        let mut field = gravity_and_water::gravity(properties, &bounds, scale, mesh.is_none());
        // A gravity field that pulls toward a mesh normally uses the mesh's collider. If the mesh has none, the field
        // needs a shape of its own.
        let lacks_shape = solid.is_none() && plan.solid.is_none() && mesh.is_some();
        if let Some(field) = field.as_mut().filter(|it| it.settings.shape == GravityShape::Collider)
        {
            field.shape = lacks_shape.then(|| fit_collider(ColliderShape::Mesh, true)).flatten();
        }
        plan.field = plan.field.take().or(field);
        plan.trigger = plan.trigger.take().or(trigger.map(ColliderPlan::new));
        let density = is_in_dynamic_body.then_some(DYNAMIC_DENSITY);
        plan.solid = plan.solid.take().or(solid.map(|it| ColliderPlan {
            density,
            is_implied,
            ..ColliderPlan::new(it)
        }));
    }
}
