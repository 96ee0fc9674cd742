//! Reads each node's motion, collider and trigger, and hands on its joint and its gravity.

use avian3d::prelude::*;
use bevy::prelude::*;
use gltf::Document;

use super::{
    geometry::{Dialect, Shapes},
    gravity, joints,
    json::{self, Combine, Lists, MotionType, Volume, parse, pick},
};
use crate::{
    plan::{LevelPlan, Motion, NodePlan, Solid, name_of},
    shapes::Triangles,
};

const KHRONOS: &str = "KHR_physics_rigid_bodies";
const OMI: &str = "OMI_physics_body";
const OMI_JOINT: &str = "OMI_physics_joint";

struct Reader<'r> {
    nodes: &'r [gltf::Node<'r>],
    shapes: Shapes<'r>,
    /// By dialect: its lists, and where its filters begin among the level's.
    lists: [(&'r Lists, usize); 2],
    filter_counts: [usize; 2],
    omi_joints: &'r Lists,
}

pub(crate) fn read(document: &Document, meshes: &[Triangles]) -> Result<LevelPlan, String> {
    let lists =
        |name| parse::<Lists>(name, document.extension_value(name)).map(Option::unwrap_or_default);
    let (omi_shapes, khronos_shapes) = (lists("OMI_physics_shape")?, lists("KHR_implicit_shapes")?);
    let (mut omi, mut khronos, omi_joints) = (lists(OMI)?, lists(KHRONOS)?, lists(OMI_JOINT)?);
    let filter_counts = [omi.collision_filters.len(), khronos.collision_filters.len()];
    let mut plan = LevelPlan { gravity: gravity::of_world(document)?, ..default() };
    plan.filters.extend(omi.collision_filters.drain(..).chain(khronos.collision_filters.drain(..)));

    let nodes: Vec<_> = document.nodes().collect();
    let mut reader = Reader {
        nodes: &nodes,
        shapes: Shapes::new([&omi_shapes.shapes, &khronos_shapes.shapes], meshes, &nodes),
        lists: [(&omi, 0), (&khronos, filter_counts[0])],
        filter_counts,
        omi_joints: &omi_joints,
    };
    for node in &nodes {
        let read = reader.node(node);
        plan.nodes.push(read.map_err(|cause| format!("node `{}`: {cause}", name_of(node)))?);
    }
    for node in &nodes {
        node.children().for_each(|child| plan.nodes[child.index()].parent = Some(node.index()));
    }
    gravity::check_volumes(&mut plan.nodes);
    Ok(plan)
}

impl Reader<'_> {
    fn node(&mut self, node: &gltf::Node) -> Result<NodePlan, String> {
        let mut plan = NodePlan { name: name_of(node), ..default() };
        let (name, dialect) = match node.extension_value(KHRONOS) {
            Some(_) => (KHRONOS, Dialect::Khronos),
            None => (OMI, Dialect::Omi),
        };
        let body: json::Body = parse(name, node.extension_value(name))?.unwrap_or_default();
        plan.motion = body.motion.map(|it| motion(&it, dialect)).transpose()?;
        let mut solid = |volume: &Option<Volume>, what| match volume {
            Some(volume) => self.solid(volume, (dialect, node.index()), what, &mut plan.warnings),
            None => Ok(None),
        };
        (plan.solid, plan.trigger) =
            (solid(&body.collider, "collider")?, solid(&body.trigger, "trigger")?);

        let omi_joint =
            parse(OMI_JOINT, node.extension_value(OMI_JOINT))?.map(|it| (it, self.omi_joints));
        if let Some((end, lists)) =
            body.joint.map(|it| (it, self.lists[dialect as usize].0)).or(omi_joint)
        {
            let other = pick(self.nodes, Some(end.connected_node), "connected node")?;
            if let Some((other, settings)) =
                other.zip(pick(&lists.physics_joints, Some(end.joint), "joint")?)
            {
                plan.joint = joints::read(
                    settings,
                    other.index(),
                    end.enable_collision,
                    &mut plan.warnings,
                )?;
            }
        }
        let members = body.trigger.iter().flat_map(|trigger| &trigger.nodes);
        let members = members
            .filter_map(|index| pick(self.nodes, Some(*index), "trigger's node").transpose());
        let members = members.map(|node| node.map(gltf::Node::index)).collect::<Result<_, _>>()?;
        gravity::read(node, members, &mut self.shapes, &mut plan)?;
        Ok(plan)
    }

    fn solid(
        &mut self,
        volume: &Volume,
        (dialect, node): (Dialect, usize),
        what: &str,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Solid>, String> {
        let made = match self.shapes.shape(dialect, volume.shape)? {
            Some(made) => Some(made),
            None => self.shapes.geometry(&volume.geometry, node)?,
        };
        let (lists, first_filter) = self.lists[dialect as usize];
        let material = pick(&lists.physics_materials, volume.physics_material, "material")?;
        let filters: &[()] = &vec![(); self.filter_counts[dialect as usize]];
        let filter = pick(filters, volume.collision_filter, "filter")?.and(volume.collision_filter);
        match made {
            Some(Ok(collider)) => Ok(Some(Solid {
                material: material.map(surface).transpose()?,
                filter: filter.map(|index| first_filter + index as usize),
                ..Solid::new(collider)
            })),
            Some(Err(cause)) => {
                warnings.push(format!("It has no {what}: {cause}"));
                Ok(None)
            }
            None => Ok(None),
        }
    }
}

fn surface(material: &json::Material) -> Result<(Friction, Restitution), String> {
    const FRICTION: f32 = 0.6;
    let rule = |combine| match combine {
        Combine::Average => CoefficientCombine::Average,
        Combine::Minimum => CoefficientCombine::Min,
        Combine::Maximum => CoefficientCombine::Max,
        Combine::Multiply => CoefficientCombine::Multiply,
    };
    let friction = Friction {
        dynamic_coefficient: material.dynamic_friction.unwrap_or(FRICTION),
        static_coefficient: material.static_friction.unwrap_or(FRICTION),
        combine_rule: rule(material.friction_combine),
    };
    let restitution = Restitution {
        coefficient: material.restitution,
        combine_rule: rule(material.restitution_combine),
    };
    let numbers =
        [friction.dynamic_coefficient, friction.static_coefficient, restitution.coefficient];
    let is_sound = numbers.iter().all(|number| (0.0..f32::MAX).contains(number));
    is_sound
        .then_some((friction, restitution))
        .ok_or("its material has a number that is negative or not finite".into())
}

fn motion(motion: &json::Motion, dialect: Dialect) -> Result<Motion, String> {
    let is_omi = dialect == Dialect::Omi;
    // Zeros mean an infinite inertia to Khronos, and one that is worked out to OMI.
    let principal =
        motion.inertia_diagonal.map(Vec3::from).filter(|it| !is_omi || *it != Vec3::ZERO);
    let frame = motion.inertia_orientation.and_then(|it| Vec4::from(it).try_normalize());
    let local_frame = frame.map_or(Quat::IDENTITY, Quat::from_vec4);
    let read = Motion {
        kind: match motion.r#type {
            Some(MotionType::Static) => RigidBody::Static,
            Some(MotionType::Kinematic) => RigidBody::Kinematic,
            None if motion.is_kinematic => RigidBody::Kinematic,
            Some(MotionType::Dynamic) | None => RigidBody::Dynamic,
        },
        mass: motion.mass.or(is_omi.then_some(1.0)),
        center: motion.center_of_mass.map(Vec3::from).or(is_omi.then_some(Vec3::ZERO)),
        inertia: principal.map(|principal| AngularInertia { principal, local_frame }),
        velocity: motion.linear_velocity.into(),
        spin: motion.angular_velocity.into(),
        gravity_scale: motion.gravity_factor,
    };
    let amounts = principal.unwrap_or_default().extend(read.mass.unwrap_or_default());
    let vectors = [read.velocity, read.spin, read.center.unwrap_or_default()];
    let sum: f32 = vectors.map(Vec3::length_squared).iter().chain(&read.gravity_scale).sum();
    let is_sound = amounts.is_finite() && amounts.min_element() >= 0.0 && sum.is_finite();
    is_sound
        .then_some(read)
        .ok_or("its motion has a negative mass, or a number that is not finite".into())
}
