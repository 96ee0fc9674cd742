//! Keeps a ready-to-sample copy of every field at its physics pose.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{Bodies, Step, Warnings, WorldPoses};

use crate::{
    CustomGravity, FieldMotion, GravityFalloff, GravityField,
    index::{FieldIndex, Reach},
    pull::Attractor,
};

/// Derived from components in every tick, so it needs no saving.
#[derive(Resource, Default)]
pub(crate) struct PlacedFields {
    pub list: Vec<PlacedField>,
    pub index: FieldIndex,
    pub has_dynamic_body: bool,
}

pub(crate) struct PlacedField {
    pub entity: Entity,
    pub place: Place,
    /// `None` while the field is switched off.
    pub scaled: Option<ScaledField>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Place {
    pub pose: Transform,
    pub carrier: Option<Entity>,
    pub is_dynamic: bool,
    pub velocity: Vec3,
    pub spin: Vec3,
    pub acceleration: Vec3,
}

pub(crate) struct ScaledField {
    /// The settings with every length in world metres.
    pub settings: GravityField,
    pub attractor: Attractor,
    /// The field has no effect further than this from its entity.
    pub extent: f32,
}

impl ScaledField {
    fn new(field: &GravityField, attractor: Attractor, scale: Vec3) -> Self {
        let round = scale.abs().max_element();
        let settings = GravityField {
            surface: field.surface * round,
            fade: field.fade * round,
            region: field.region.scaled(scale.abs()),
            falloff: match field.falloff {
                GravityFalloff::InverseSquare { radius } => {
                    GravityFalloff::InverseSquare { radius: radius * round }
                }
                GravityFalloff::Constant => GravityFalloff::Constant,
            },
            ..field.clone()
        };
        // Past the corner of a box, hysteresis reaches √3 times as far.
        let extent = settings.region.extent(attractor.extent()) + 2.0 * settings.hysteresis;
        Self { settings, attractor, extent }
    }
}

pub(crate) fn measure_motion(
    mut fields: Query<(Entity, &mut FieldMotion)>,
    poses: WorldPoses,
    bodies: Bodies,
    step: Res<Step>,
) {
    for (entity, mut motion) in &mut fields {
        let (pose, carrier) = poses.get(entity);
        let carrier = carrier.and_then(|carrier| bodies.get(carrier));
        let velocity = carrier.map(|body| body.velocity_at(pose.translation));
        let change = velocity.zip(motion.velocity).map(|(now, before)| now - before);
        let acceleration =
            change.filter(|change| change.is_finite()).unwrap_or_default() / step.seconds;
        motion.set_if_neq(FieldMotion { velocity, acceleration });
    }
}

pub(crate) fn place_fields(
    mut placed: ResMut<PlacedFields>,
    fields: Query<(
        Entity,
        Ref<GravityField>,
        &FieldMotion,
        Option<&Collider>,
        Option<Ref<CustomGravity>>,
    )>,
    poses: WorldPoses,
    bodies: Bodies,
    warnings: Warnings,
) {
    let list = &mut placed.bypass_change_detection().list;
    let mut changed = false;
    let mut count = 0;
    for (entity, field, motion, collider, custom) in &fields {
        let (pose, carrier) = poses.get(entity);
        let body = carrier.and_then(|carrier| bodies.get(carrier));
        let place = Place {
            pose,
            carrier,
            is_dynamic: body.is_some_and(|body| body.kind.is_dynamic()),
            velocity: body.map_or(Vec3::ZERO, |body| body.velocity_at(pose.translation)),
            spin: body.map_or(Vec3::ZERO, |body| body.spin),
            acceleration: motion.acceleration,
        };
        let is_current = |old: &PlacedField| {
            let same_shape = match old.scaled.as_ref().map(|scaled| &scaled.attractor) {
                Some(Attractor::Solid(shape)) => collider.is_some_and(|collider| {
                    std::sync::Arc::ptr_eq(&collider.shape_scaled().0, &shape.0)
                }),
                Some(Attractor::Custom { .. }) => {
                    custom.as_ref().is_some_and(|custom| !custom.is_changed())
                }
                Some(_) => true,
                None => false,
            };
            old.entity == entity
                && old.place.pose.scale == pose.scale
                && !field.is_changed()
                && same_shape
        };
        match list.get_mut(count) {
            Some(old) if is_current(old) => {
                changed |= old.place != place;
                old.place = place;
            }
            slot => {
                let attractor = match field.fault() {
                    None => Attractor::new(&field.shape, pose.scale, collider, custom.as_deref()),
                    Some(fault) => {
                        if field.is_changed() {
                            warnings.once::<GravityField>(entity, fault, "The field is off.");
                        }
                        None
                    }
                };
                let scaled =
                    attractor.map(|attractor| ScaledField::new(&field, attractor, pose.scale));
                changed |=
                    scaled.is_some() || slot.as_ref().is_some_and(|old| old.scaled.is_some());
                let new = PlacedField { entity, place, scaled };
                match slot {
                    Some(old) => *old = new,
                    None => list.push(new),
                }
            }
        }
        count += 1;
    }
    changed |= list.len() > count;
    list.truncate(count);
    if changed {
        let PlacedFields { list, index, has_dynamic_body } = &mut *placed;
        *has_dynamic_body = list.iter().any(|field| field.place.is_dynamic);
        index.rebuild(list.iter().map(|PlacedField { place, scaled, .. }| {
            let (center, speed) = (place.pose.translation, place.velocity.length());
            Some(Reach { center, extent: scaled.as_ref()?.extent, speed })
        }));
    }
}
