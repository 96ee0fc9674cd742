//! Reads `OMI_physics_gravity`.

use bevy::prelude::*;
use gltf::Document;
use planetwalk_gravity::{GravityBlend, GravityFalloff, GravityField, GravityRegion, GravityShape};

use super::{
    geometry::{Dialect, Shapes},
    json::{Gravity, GravitySizes, parse},
};
use crate::plan::{Field, NodePlan};

const NAME: &str = "OMI_physics_gravity";

fn down(direction: Option<[f32; 3]>) -> Vec3 {
    direction.map_or(Vec3::NEG_Y, |it| Vec3::from(it).normalize_or(Vec3::NEG_Y))
}

pub(super) fn of_world(document: &Document) -> Result<Option<Vec3>, String> {
    match parse::<Gravity>(NAME, document.extension_value(NAME))? {
        Some(world) if !world.gravity.is_finite() => {
            Err("the world's gravity is not finite".into())
        }
        world => Ok(world.map(|world| down(world.direction) * world.gravity)),
    }
}

/// `members` are the nodes that its trigger lists.
pub(super) fn read(
    node: &gltf::Node,
    members: Vec<usize>,
    shapes: &mut Shapes,
    plan: &mut NodePlan,
) -> Result<(), String> {
    let json = node.extension_value(NAME);
    let Some(gravity) = parse::<Gravity>(NAME, json)? else {
        return Ok(());
    };
    let kind = gravity.r#type.as_str();
    let sizes: GravitySizes =
        parse(NAME, json.and_then(|json| json.get(kind)))?.unwrap_or_default();
    let (radius, mut collider) = (sizes.radius.unwrap_or(1.0), None);
    let shape = match kind {
        "directional" => Ok(GravityShape::Direction(down(sizes.direction))),
        "point" => Ok(GravityShape::Point),
        "disc" => Ok(GravityShape::Disc { radius }),
        "torus" => Ok(GravityShape::Ring { radius }),
        "line" => match sizes.points.as_chunks() {
            (points @ [_, _, ..], []) => {
                Ok(GravityShape::Polyline(points.iter().copied().map(Vec3::from).collect()))
            }
            _ => Err("its line needs three numbers for each of two points or more".into()),
        },
        "shaped" => {
            (shapes.shape(Dialect::Omi, sizes.shape)?.unwrap_or(Err("it names no shape".into())))
                .map(|shape| collider = Some(shape))
                .map(|()| GravityShape::Collider)
        }
        _ => Err(format!("it is of the unknown type `{kind}`")),
    };
    let shape = match shape {
        Ok(shape) => shape,
        Err(cause) => {
            plan.warnings.push(format!("It has no gravity: {cause}"));
            return Ok(());
        }
    };
    let unit = Some(sizes.unit_distance).filter(|unit| *unit > 0.0 && kind != "directional");
    let settings = GravityField {
        shape,
        strength: gravity.gravity,
        falloff: unit
            .map_or(GravityFalloff::Constant, |radius| GravityFalloff::PointMass { radius }),
        surface: unit.unwrap_or(0.0),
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
    plan.field = Some(Field { settings, center: Vec3::ZERO, shape: collider, volume });
    Ok(())
}

fn list_descendants(node: &gltf::Node, list: &mut Vec<usize>) {
    for child in node.children().filter(|child| child.extension_value(NAME).is_none()) {
        list.push(child.index());
        list_descendants(&child, list);
    }
}

/// Keeps only triggers in each field's volume, and drops a field that is left without.
pub(super) fn check_volumes(nodes: &mut [NodePlan]) {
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
