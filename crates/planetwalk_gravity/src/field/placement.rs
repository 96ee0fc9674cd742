//! Keeps a ready-to-sample copy of every field at its physics pose.

use std::sync::Arc;

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, query::QueryData},
    prelude::*,
};
use planetwalk_collision::{Bodies, WorldPoses};
use smallvec::SmallVec;

use crate::{
    CustomGravity, CustomRegion, FieldMotion, GravityFalloff, GravityField, GravityRegion,
    GravityShape,
    below::CollidersBelow,
    index::{FieldIndex, Reach},
    mesh::FieldMeshes,
    pull::{Attractor, Piece},
};

/// Derived from components in every tick, so it needs no saving.
#[derive(Resource, Default)]
pub(crate) struct PlacedFields {
    pub set: FieldSet,
    pub has_moving_body: bool,
    /// Where each entity is in the list.
    places: EntityHashMap<usize>,
    meshes: FieldMeshes,
}

/// Fields at one moment: the present, or one that is forecast.
#[derive(Default)]
pub(crate) struct FieldSet {
    pub list: Vec<PlacedField>,
    pub index: FieldIndex,
    /// Where the fields of each dynamic body are in the list.
    pub of_dynamic_body: EntityHashMap<SmallVec<[usize; 2]>>,
}

impl FieldSet {
    pub fn on_dynamic_body(&self, body: Option<Entity>) -> impl Iterator<Item = &PlacedField> {
        let own = body.and_then(|body| self.of_dynamic_body.get(&body));
        own.into_iter().flatten().map(|&index| &self.list[index])
    }

    /// Those that `may_go_anywhere` stay out of the tree.
    pub fn build_index(&mut self, may_go_anywhere: impl Fn(&Place) -> bool) {
        self.index.rebuild(self.list.iter().map(|PlacedField { place, scaled, .. }| {
            let (center, speed) = (place.pose.translation, place.velocity.length());
            let extent = scaled.as_ref()?.extent;
            let extent = if may_go_anywhere(place) { f32::INFINITY } else { extent };
            Some(Reach { center, extent, speed })
        }));
    }
}

#[derive(Clone)]
pub(crate) struct PlacedField {
    pub entity: Entity,
    pub place: Place,
    /// `None` while the field is switched off.
    pub scaled: Option<Arc<ScaledField>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Place {
    pub pose: Transform,
    pub carrier: Option<Entity>,
    /// The carrier's, if it is dynamic.
    pub mass: Option<f32>,
    pub is_on_rails: bool,
    /// The dynamic body that the carrier's rails lead round.
    pub hub: Option<Entity>,
    pub velocity: Vec3,
    pub spin: Vec3,
    pub acceleration: Vec3,
}

pub(crate) struct ScaledField {
    /// The settings with every length in world metres.
    pub settings: GravityField,
    pub attractor: Attractor,
    /// A custom region in the entity's own space, and that entity's scale.
    volume: Option<(Attractor, Vec3)>,
    /// The field has no effect further than this from its entity.
    pub extent: f32,
}

impl ScaledField {
    fn new(
        field: &GravityField,
        attractor: Attractor,
        volume: Option<Attractor>,
        scale: Vec3,
    ) -> Self {
        let round = scale.abs().max_element();
        let settings = GravityField {
            surface: field.surface * round,
            fade: field.fade * round,
            region: field.region.scaled(scale.abs()),
            falloff: match field.falloff {
                GravityFalloff::InverseSquare { radius } => {
                    GravityFalloff::InverseSquare { radius: radius * round }
                }
                GravityFalloff::PointMass { radius } => {
                    GravityFalloff::PointMass { radius: radius * round }
                }
                GravityFalloff::Constant => GravityFalloff::Constant,
            },
            ..field.clone()
        };
        let custom = volume.as_ref().map(|volume| volume.extent() * round);
        let reach = custom.unwrap_or_else(|| settings.region.extent(attractor.extent()));
        // Past the corner of a box, hysteresis reaches √3 times as far.
        let extent = reach + 2.0 * settings.hysteresis;
        Self { settings, attractor, volume: volume.map(|volume| (volume, scale)), extent }
    }

    /// How far inside its region a point is that lies `from_shape` from its shape.
    #[inline]
    pub fn depth(&self, point: Vec3, from_shape: f32) -> f32 {
        match &self.volume {
            None => self.settings.region.depth(point, from_shape),
            Some((volume, scale)) => Some(point / scale)
                .filter(|point| point.length_squared().is_finite())
                .map_or(f32::NEG_INFINITY, |it| {
                    -volume.pull(it).distance * scale.abs().min_element()
                }),
        }
    }
}

#[derive(QueryData)]
pub(crate) struct FieldSetup {
    entity: Entity,
    field: Ref<'static, GravityField>,
    motion: &'static FieldMotion,
    collider: Option<&'static Collider>,
    custom: Option<Ref<'static, CustomGravity>>,
    volume: Option<Ref<'static, CustomRegion>>,
}

/// Each body on rails, and the dynamic body that those lead round, if there is one.
#[derive(Resource, Default)]
pub(crate) struct OnRails(pub EntityHashMap<Option<Entity>>);

type Placing<'w, 's> =
    (WorldPoses<'w, 's>, Bodies<'w, 's>, Res<'w, OnRails>, CollidersBelow<'w, 's>);

impl FieldSetupItem<'_, '_> {
    fn place(&self, (poses, bodies, on_rails, _): &Placing) -> Place {
        let (pose, carrier) = poses.get(self.entity);
        let body = carrier.and_then(|carrier| bodies.get(carrier));
        let rails = carrier.and_then(|carrier| on_rails.0.get(&carrier).copied());
        Place {
            pose,
            carrier,
            mass: body.filter(|body| body.kind.is_dynamic()).map(|body| body.mass),
            is_on_rails: rails.is_some(),
            hub: rails.flatten(),
            velocity: body.map_or(Vec3::ZERO, |body| body.velocity_at(pose.translation)),
            spin: body.map_or(Vec3::ZERO, |body| body.spin),
            acceleration: self.motion.acceleration,
        }
    }

    /// Whether `old` needs nothing but a new place.
    fn is_still(&self, old: &PlacedField, scale: Vec3, below: &CollidersBelow) -> bool {
        let has_same_shape = |attractor: &Attractor| match (attractor, attractor.collider_shape()) {
            (Attractor::Custom { .. }, _) => {
                self.custom.as_ref().is_some_and(|it| !it.is_changed())
            }
            (Attractor::Pieces(pieces), _) => {
                self.collider.is_none() && !below.have_changed(self.entity, pieces)
            }
            (_, Some(shape)) => {
                self.collider.is_some_and(|it| Arc::ptr_eq(&it.shape_scaled().0, &shape.0))
            }
            (_, None) => true,
        };
        old.entity == self.entity
            && old.place.pose.scale == scale
            && !self.field.is_changed()
            && (self.field.region != GravityRegion::Custom
                || self.volume.as_ref().is_some_and(|volume| !volume.is_changed()))
            && old.scaled.as_ref().is_some_and(|scaled| has_same_shape(&scaled.attractor))
    }

    fn placed(&self, place: Place, placing: &Placing, meshes: &mut FieldMeshes) -> PlacedField {
        let scaled = self.scaled(place.pose.scale, placing, meshes).map(Arc::new);
        PlacedField { entity: self.entity, place, scaled }
    }

    fn scaled(
        &self,
        scale: Vec3,
        (poses, .., below): &Placing,
        meshes: &mut FieldMeshes,
    ) -> Option<ScaledField> {
        let mut field =
            scale.length_squared().is_finite().then(|| GravityField::clone(&self.field))?;
        field.repair();
        let attractor = match (&field.shape, self.collider) {
            (GravityShape::Collider, None) => below.gather(self.entity, poses, meshes)?,
            (shape, own) => Attractor::new(shape, scale, own, self.custom.as_deref(), meshes)?,
        };
        let mut piece = |(pose, shape): &(Isometry3d, Collider)| {
            Some(Piece::new(*pose, Attractor::of(shape, meshes)?, None))
        };
        let volume = match field.region {
            GravityRegion::Custom => {
                Some(self.volume.as_ref()?.0.iter().filter_map(&mut piece).collect())
            }
            _ => None,
        };
        Some(ScaledField::new(&field, attractor, volume.map(Attractor::Pieces), scale))
    }
}

impl PlacedFields {
    fn take_note_of(&mut self, index: usize) {
        let PlacedField { entity, place, .. } = self.set.list[index];
        self.places.insert(entity, index);
        if let Some(body) = place.carrier.filter(|_| place.mass.is_some()) {
            self.set.of_dynamic_body.entry(body).or_default().push(index);
        }
        self.has_moving_body |= place.velocity != Vec3::ZERO || place.spin != Vec3::ZERO;
    }
}

pub(crate) fn place_fields(
    mut placed: ResMut<PlacedFields>,
    fields: Query<FieldSetup>,
    placing: Placing,
) {
    let PlacedFields { set: FieldSet { list, .. }, meshes, .. } = placed.bypass_change_detection();
    let (mut changed, mut count) = (false, 0);
    for setup in &fields {
        let place = setup.place(&placing);
        match list.get_mut(count) {
            Some(old) if setup.is_still(old, place.pose.scale, &placing.3) => {
                changed |= old.place != place;
                old.place = place;
            }
            Some(old) => {
                let new = setup.placed(place, &placing, meshes);
                changed |= new.scaled.is_some() || old.scaled.is_some() || new.entity != old.entity;
                *old = new;
            }
            None => {
                list.push(setup.placed(place, &placing, meshes));
                changed = true;
            }
        }
        count += 1;
    }
    changed |= list.len() > count;
    list.truncate(count);
    if changed {
        let placed = &mut *placed;
        placed.meshes.forget_unused();
        placed.places.clear();
        placed.set.of_dynamic_body.clear();
        placed.has_moving_body = false;
        (0..count).for_each(|index| placed.take_note_of(index));
        placed.set.build_index(|_| false);
    }
}

type FieldParts = (GravityField, CustomGravity, CustomRegion, Collider, Transform, ChildOf);

/// The sampler knows a field as soon as its commands are applied, and doesn't wait for a tick.
pub(crate) fn notice_new_field(
    inserted: On<Insert, FieldParts>,
    fields: Query<(), With<GravityField>>,
    mut commands: Commands,
) {
    if fields.contains(inserted.entity) {
        commands.run_system_cached_with(place_one, inserted.entity);
    }
}

pub(crate) fn notice_lost_field(removed: On<Remove, GravityField>, mut commands: Commands) {
    commands.run_system_cached_with(place_one, removed.entity);
}

pub(crate) fn place_one(
    In(entity): In<Entity>,
    placed: ResMut<PlacedFields>,
    fields: Query<FieldSetup>,
    placing: Placing,
) {
    let placed = placed.into_inner();
    // The tree may have the old one in another place, so that is switched off rather than replaced.
    if let Some(old) = placed.places.remove(&entity) {
        placed.set.list[old].scaled = None;
    }
    if let Ok(setup) = fields.get(entity) {
        let (index, new) = (
            placed.set.list.len(),
            setup.placed(setup.place(&placing), &placing, &mut placed.meshes),
        );
        placed.set.list.push(new);
        placed.set.index.add(index);
        placed.take_note_of(index);
    }
}
