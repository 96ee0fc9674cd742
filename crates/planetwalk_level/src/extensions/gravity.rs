//! Reads the `OMI_physics_gravity` extension: the gravity of the whole world, and gravity fields on nodes.

use bevy::prelude::*;
use gltf::Document;
use planetwalk_gravity::{GravityBlend, GravityFalloff, GravityField, GravityRegion, GravityShape};

use super::{
    json::{Gravity, GravityParameters, parse},
    shapes::{Dialect, Shapes},
};
use crate::physics_description::{FieldPlan, NodePlan};

const EXTENSION: &str = "OMI_physics_gravity";

/// The unit direction of gravity, which is −Y if the file gives none or one of zero length.
fn direction_or_down(direction: Option<[f32; 3]>) -> Vec3 {
    direction.map_or(Vec3::NEG_Y, |it| Vec3::from(it).normalize_or(Vec3::NEG_Y))
}

/// The file's uniform gravity in m/s², if it sets one.
pub(super) fn read_world_gravity(document: &Document) -> Result<Option<Vec3>, String> {
    match parse::<Gravity>(EXTENSION, document.extension_value(EXTENSION))? {
        Some(world) if !world.gravity.is_finite() => {
            Err("the world's gravity is not finite".into())
        }
        world => Ok(world.map(|world| direction_or_down(world.direction) * world.gravity)),
    }
}

/// Reads a node's gravity field into `plan`, which must already have the node's trigger. `members` are the indices of
/// the nodes that this trigger lists as its parts.
pub(super) fn read(
    node: &gltf::Node,
    members: Vec<usize>,
    shapes: &mut Shapes,
    plan: &mut NodePlan,
) -> Result<(), String> {
    let json = node.extension_value(EXTENSION);
    let Some(gravity) = parse::<Gravity>(EXTENSION, json)? else {
        return Ok(());
    };
    let kind = gravity.r#type.as_str();
    let parameters: GravityParameters =
        parse(EXTENSION, json.and_then(|json| json.get(kind)))?.unwrap_or_default();
    let (radius, mut collider) = (parameters.radius.unwrap_or(1.0), None);
    let shape = match kind {
        "directional" => Ok(GravityShape::Direction(direction_or_down(parameters.direction))),
        "point" => Ok(GravityShape::Point),
        "disc" => Ok(GravityShape::Disc { radius }),
        "torus" => Ok(GravityShape::Ring { radius }),
        "line" => match parameters.points.as_chunks() {
            (points @ [_, _, ..], []) => {
                Ok(GravityShape::Polyline(points.iter().copied().map(Vec3::from).collect()))
            }
            _ => Err("its line needs three numbers for each of two points or more".into()),
        },
        "shaped" => (shapes
            .shape(Dialect::Omi, parameters.shape)?
            .unwrap_or(Err("it names no shape".into())))
        .map(|shape| collider = Some(shape))
        .map(|()| GravityShape::Collider),
        _ => Err(format!("it is of the unknown type `{kind}`")),
    };
    let shape = match shape {
        Ok(shape) => shape,
        Err(cause) => {
            plan.warnings.push(format!("It has no gravity: {cause}"));
            return Ok(());
        }
    };
    // With a unit distance, gravity has its stated strength at that distance and follows the inverse-square law.
    let unit_distance = Some(parameters.unit_distance)
        .filter(|unit_distance| *unit_distance > 0.0 && kind != "directional");
    let settings = GravityField {
        shape,
        strength: gravity.gravity,
        falloff: unit_distance
            .map_or(GravityFalloff::Constant, |radius| GravityFalloff::PointMass { radius }),
        surface: unit_distance.unwrap_or(0.0),
        region: GravityRegion::Custom,
        priority: gravity.priority as i32,
        blend: if gravity.stop { GravityBlend::Override } else { GravityBlend::Add },
        discards_above: gravity.replace,
        ..default()
    };
    let mut volume = members;
    if plan.trigger.is_some() {
        volume.push(node.index());
    } else if volume.is_empty() {
        list_descendants(node, &mut volume);
    }
    plan.field = Some(FieldPlan { settings, center: Vec3::ZERO, shape: collider, volume });
    Ok(())
}

/// Appends the indices of the descendants of `node`, leaving out each branch that has its own gravity field.
fn list_descendants(node: &gltf::Node, list: &mut Vec<usize>) {
    for child in node.children().filter(|child| child.extension_value(EXTENSION).is_none()) {
        list.push(child.index());
        list_descendants(&child, list);
    }
}

/// Removes the nodes that have no trigger from each field's volume. A field that is left with no volume is dropped,
/// with a warning.
pub(super) fn prune_volumes(nodes: &mut [NodePlan]) {
    for index in 0..nodes.len() {
        let Some(mut field) = nodes[index].field.take() else {
            continue;
        };
        field.volume.retain(|member| nodes[*member].trigger.is_some());
        if field.volume.is_empty() {
            nodes[index].warnings.push("It has no gravity: it has no trigger to act in".into());
        } else {
            nodes[index].field = Some(field);
        }
    }
}
