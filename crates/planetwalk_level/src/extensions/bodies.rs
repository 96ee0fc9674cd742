//! Goes through a file's nodes, and reads each one's rigid body, collider and trigger. Joints and gravity are passed on
//! to their own modules.

use avian3d::prelude::*;
use bevy::prelude::*;
use gltf::Document;

use super::{
    compound_triggers, godot_joints, gravity, joints,
    json::{self, Combine, Lists, MotionType, Volume, look_up, parse},
    shapes::{Dialect, Shapes},
};
use crate::{
    colliders::Triangles,
    physics_description::{
        BodyPlan, ColliderPlan, CompoundTriggerPlan, LevelPlan, NodePlan, name_of,
    },
};

const KHRONOS: &str = "KHR_physics_rigid_bodies";
const OMI: &str = "OMI_physics_body";
const OMI_JOINT: &str = "OMI_physics_joint";

/// Reads the physics extensions of one node at a time.
struct Reader<'r> {
    nodes: &'r [gltf::Node<'r>],
    shapes: Shapes<'r>,
    /// The top-level lists of each standard, indexed by [`Dialect`].
    lists: [StandardLists<'r>; 2],
    /// OMI keeps its joints in an extension of their own.
    omi_joints: &'r Lists,
}

/// The top-level lists of one standard. Its collision filters have been moved to [`LevelPlan::filters`].
#[derive(Clone, Copy)]
struct StandardLists<'r> {
    lists: &'r Lists,
    /// The index in [`LevelPlan::filters`] of this standard's first filter.
    first_filter: usize,
    filter_count: usize,
}

/// Reads all the physics extensions of a file into a new plan, or returns a message that says what is malformed.
pub(crate) fn read(document: &Document, meshes: &[Triangles]) -> Result<LevelPlan, String> {
    let lists =
        |name| parse::<Lists>(name, document.extension_value(name)).map(Option::unwrap_or_default);
    let (omi_shapes, khronos_shapes) = (lists("OMI_physics_shape")?, lists("KHR_implicit_shapes")?);
    let (mut omi, mut khronos, mut omi_joints) = (lists(OMI)?, lists(KHRONOS)?, lists(OMI_JOINT)?);
    let generator = document.as_json().asset.generator.as_deref();
    omi_joints.physics_joints.iter_mut().for_each(|joint| godot_joints::correct(joint, generator));
    let (omi_filters, khronos_filters) =
        (omi.collision_filters.len(), khronos.collision_filters.len());
    let mut plan = LevelPlan { gravity: gravity::read_world_gravity(document)?, ..default() };
    plan.filters.extend(omi.collision_filters.drain(..).chain(khronos.collision_filters.drain(..)));

    let nodes: Vec<_> = document.nodes().collect();
    let mut reader = Reader {
        nodes: &nodes,
        shapes: Shapes::new([&omi_shapes.shapes, &khronos_shapes.shapes], meshes, &nodes),
        lists: [
            StandardLists { lists: &omi, first_filter: 0, filter_count: omi_filters },
            StandardLists {
                lists: &khronos,
                first_filter: omi_filters,
                filter_count: khronos_filters,
            },
        ],
        omi_joints: &omi_joints,
    };
    for node in &nodes {
        let node_plan = reader.read_node(node);
        plan.nodes.push(node_plan.map_err(|cause| format!("node `{}`: {cause}", name_of(node)))?);
    }
    for node in &nodes {
        node.children().for_each(|child| plan.nodes[child.index()].parent = Some(node.index()));
    }
    compound_triggers::resolve(&mut plan.nodes);
    gravity::prune_volumes(&mut plan.nodes);
    Ok(plan)
}

impl Reader<'_> {
    /// Reads one node. If it has the body extensions of both standards, that of Khronos is used.
    fn read_node(&mut self, node: &gltf::Node) -> Result<NodePlan, String> {
        let mut plan = NodePlan { name: name_of(node), ..default() };
        let (name, dialect) = match node.extension_value(KHRONOS) {
            Some(_) => (KHRONOS, Dialect::Khronos),
            None => (OMI, Dialect::Omi),
        };
        let body: json::Body = parse(name, node.extension_value(name))?.unwrap_or_default();
        plan.motion = body.motion.map(|it| convert_motion(&it, dialect)).transpose()?;
        let mut solid = |volume: &Option<Volume>, what| match volume {
            Some(volume) => {
                self.read_collider(volume, dialect, node.index(), what, &mut plan.warnings)
            }
            None => Ok(None),
        };
        (plan.solid, plan.trigger) =
            (solid(&body.collider, "collider")?, solid(&body.trigger, "trigger")?);

        let omi_joint =
            parse(OMI_JOINT, node.extension_value(OMI_JOINT))?.map(|it| (it, self.omi_joints));
        if let Some((end, lists)) =
            body.joint.map(|it| (it, self.lists[dialect as usize].lists)).or(omi_joint)
        {
            let other = look_up(self.nodes, end.connected_node, "connected node")?;
            if let Some(settings) = look_up(&lists.physics_joints, Some(end.joint), "joint")? {
                let (other, collides) = (other.map(gltf::Node::index), end.enable_collision);
                plan.joint = Some(joints::read(settings, other, collides, &mut plan.warnings)?);
            }
        }
        let members = body.trigger.iter().flat_map(|trigger| &trigger.nodes);
        let members = members
            .filter_map(|index| look_up(self.nodes, Some(*index), "trigger's node").transpose());
        let members: Vec<_> =
            members.map(|node| node.map(gltf::Node::index)).collect::<Result<_, _>>()?;
        if let Some(trigger) = body.trigger.as_ref().filter(|_| !members.is_empty()) {
            let filter = self.filter_of(trigger, dialect)?;
            plan.compound_trigger = Some(CompoundTriggerPlan { parts: members.clone(), filter });
        }
        gravity::read(node, members, &mut self.shapes, &mut plan)?;
        Ok(plan)
    }

    /// The index of a volume's filter in [`LevelPlan::filters`].
    fn filter_of(&self, volume: &Volume, dialect: Dialect) -> Result<Option<usize>, String> {
        let StandardLists { first_filter, filter_count, .. } = self.lists[dialect as usize];
        // `look_up` is needed only to check that the filter's index is in range, so a list of `()` of the same length
        // stands in for the filters.
        let filters: &[()] = &vec![(); filter_count];
        let filter =
            look_up(filters, volume.collision_filter, "filter")?.and(volume.collision_filter);
        Ok(filter.map(|index| first_filter + index as usize))
    }

    /// Reads a collider or a trigger, which `what` names in messages. A shape that can't be built gives a warning.
    fn read_collider(
        &mut self,
        volume: &Volume,
        dialect: Dialect,
        node: usize,
        what: &str,
        warnings: &mut Vec<String>,
    ) -> Result<Option<ColliderPlan>, String> {
        let built = match self.shapes.shape(dialect, volume.shape)? {
            Some(built) => Some(built),
            None => self.shapes.geometry(&volume.geometry, node)?,
        };
        let materials = &self.lists[dialect as usize].lists.physics_materials;
        let material = look_up(materials, volume.physics_material, "material")?;
        let filter = self.filter_of(volume, dialect)?;
        match built {
            Some(Ok(collider)) => Ok(Some(ColliderPlan {
                material: material.map(convert_material).transpose()?,
                filter,
                ..ColliderPlan::new(collider)
            })),
            Some(Err(cause)) => {
                warnings.push(format!("It has no {what}: {cause}"));
                Ok(None)
            }
            None => Ok(None),
        }
    }
}

/// Converts a physics material to avian's components.
fn convert_material(material: &json::Material) -> Result<(Friction, Restitution), String> {
    const DEFAULT_FRICTION: f32 = 0.6;
    let rule = |combine| match combine {
        Combine::Average => CoefficientCombine::Average,
        Combine::Minimum => CoefficientCombine::Min,
        Combine::Maximum => CoefficientCombine::Max,
        Combine::Multiply => CoefficientCombine::Multiply,
    };
    let friction = Friction {
        dynamic_coefficient: material.dynamic_friction.unwrap_or(DEFAULT_FRICTION),
        static_coefficient: material.static_friction.unwrap_or(DEFAULT_FRICTION),
        combine_rule: rule(material.friction_combine),
    };
    let restitution = Restitution {
        coefficient: material.restitution,
        combine_rule: rule(material.restitution_combine),
    };
    let numbers =
        [friction.dynamic_coefficient, friction.static_coefficient, restitution.coefficient];
    let is_valid = numbers.iter().all(|number| (0.0..f32::MAX).contains(number));
    is_valid
        .then_some((friction, restitution))
        .ok_or("its material has a number that is negative or not finite".into())
}

/// Converts a rigid body's properties, filling in the defaults of its standard.
fn convert_motion(motion: &json::Motion, dialect: Dialect) -> Result<BodyPlan, String> {
    let is_omi = dialect == Dialect::Omi;
    // In the Khronos standard a moment of zero is infinite. In OMI's it is to be computed.
    let principal =
        motion.inertia_diagonal.map(Vec3::from).filter(|it| !is_omi || *it != Vec3::ZERO);
    let frame = motion.inertia_orientation.and_then(|it| Vec4::from(it).try_normalize());
    let local_frame = frame.map_or(Quat::IDENTITY, Quat::from_vec4);
    let body = BodyPlan {
        kind: match motion.r#type {
            Some(MotionType::Static) => RigidBody::Static,
            Some(MotionType::Kinematic) => RigidBody::Kinematic,
            None if motion.is_kinematic => RigidBody::Kinematic,
            Some(MotionType::Dynamic) | None => RigidBody::Dynamic,
        },
        mass: motion.mass.or(is_omi.then_some(1.0)),
        center_of_mass: motion.center_of_mass.map(Vec3::from).or(is_omi.then_some(Vec3::ZERO)),
        inertia: principal.map(|principal| AngularInertia { principal, local_frame }),
        computed_axes: principal.filter(|_| is_omi).map_or(BVec3::FALSE, |it| it.cmpeq(Vec3::ZERO)),
        velocity: motion.linear_velocity.into(),
        angular_velocity: motion.angular_velocity.into(),
        gravity_scale: motion.gravity_factor,
    };
    let mass_and_inertia = principal.unwrap_or_default().extend(body.mass.unwrap_or_default());
    let vectors = [body.velocity, body.angular_velocity, body.center_of_mass.unwrap_or_default()];
    let sum: f32 = vectors.map(Vec3::length_squared).iter().chain(&body.gravity_scale).sum();
    let is_valid =
        mass_and_inertia.is_finite() && mass_and_inertia.min_element() >= 0.0 && sum.is_finite();
    is_valid
        .then_some(body)
        .ok_or("its motion has a negative mass, or a number that is not finite".into())
}
