//! Works out what each body rides on, for time skips and saves.
//!
//! The first of these that applies is a body's carrier:
//!
//! 1. What the body itself says, as a walker or a held prop does.
//! 2. The rigid body that it is nested in, unless it is dynamic.
//! 3. What it touches or is joined to, by the shortest chain to the ground, or else to the heaviest body in its heap.
//! 4. A body on rails without a field, such as a station's deck, that it is just above or inside.
//! 5. The carrier of its dominant gravity field. A kinematic body has to be moving along with that.

use std::collections::{BTreeMap, VecDeque};

use avian3d::prelude::*;
use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
};
use planetwalk_collision::{CustomCollision, avian_compat::linked_bodies};
use planetwalk_core::Lineage;

use crate::{GravityField, KeplerOrbit, LocalGravity, SamplePoint, field::placement::PlacedFields};

/// A body that touches nothing rides a deck if it is within this many metres of the deck's bounding box.
const DECK_MARGIN: f32 = 3.0;
/// A body that passes a deck faster than this, in m/s, doesn't ride it.
const MAX_DECK_SPEED: f32 = 20.0;

/// The functions that ask a body what carries it, by the type of the component that each reads.
#[derive(Resource, Default)]
pub struct OwnCarrier(BTreeMap<&'static str, fn(EntityRef) -> Option<Entity>>);

impl OwnCarrier {
    /// Lets a body with the component `C` name its carrier, through `ask`.
    pub fn register<C: Component>(app: &mut App, ask: fn(EntityRef) -> Option<Entity>) {
        app.world_mut().get_resource_or_init::<Self>().0.insert(std::any::type_name::<C>(), ask);
    }
}

/// What one body rides on.
#[derive(Clone, Copy, Debug)]
pub struct Ride {
    /// The rider.
    pub body: Entity,
    /// What it rides on.
    pub carrier: Entity,
    /// Whether only gravity ties the two together.
    pub is_in_flight: bool,
}

/// The ride of each body that isn't on rails and has a carrier. A body's ride comes before those of its riders.
pub fn find_rides(world: &World) -> Vec<Ride> {
    let Some(mut query) = world.try_query_filtered::<EntityRef, With<RigidBody>>() else {
        return Vec::new();
    };
    let bodies = Vec::from_iter(query.iter(world));
    let (supports, decks) = (find_supports(world, &bodies), find_decks(world, &bodies));
    let own = world.get_resource::<OwnCarrier>();
    let ride_of = |entity: &EntityRef| {
        let body = entity.id();
        let parent = world.lineage(body).skip(1).find(|it| world.get::<RigidBody>(*it).is_some());
        let on_deck = || {
            let (position, velocity) = (entity.get::<Position>()?, entity.get::<LinearVelocity>()?);
            let holds = |deck: &&Deck| {
                deck.bounds.contains(&ColliderAabb::new(position.0, Vec3::ZERO))
                    && deck.velocity.distance(velocity.0) < MAX_DECK_SPEED
            };
            decks
                .iter()
                .find(holds)
                .filter(|_| is_dynamic(entity) || entity.contains::<LocalGravity>())
                .map(|it| it.body)
        };
        let firm = own
            .and_then(|own| own.0.values().find_map(|ask| ask(*entity)))
            .or(parent.filter(|_| !is_dynamic(entity)))
            .or(supports.get(&body).copied())
            .or_else(on_deck);
        let in_field = field_carrier(world, body).or_else(|| sampled_carrier(world, entity));
        // A ship's cargo may be heavier than the ship, and so count as its support.
        let firm = firm.filter(|firm| field_carrier(world, *firm) != Some(body));
        let carrier = firm.or(in_field).or(parent)?;
        Some(Ride {
            body,
            carrier,
            is_in_flight: firm.is_none() && entity.contains::<LocalGravity>(),
        })
    };
    let riders = bodies.iter().filter(|body| !body.contains::<KeplerOrbit>());
    carriers_first(riders.filter_map(ride_of).collect())
}

fn is_dynamic(body: &EntityRef) -> bool {
    body.get().is_some_and(RigidBody::is_dynamic)
}

fn field_carrier(world: &World, body: Entity) -> Option<Entity> {
    world.get::<LocalGravity>(body)?.carrier
}

/// The carrier of the field at a body that has no gravity of its own to say so: one that is new, or kinematic. A
/// kinematic body counts only if it keeps up with the ground.
fn sampled_carrier(world: &World, body: &EntityRef) -> Option<Entity> {
    let (kind, position, velocity) =
        body.get_components::<(&RigidBody, &Position, &LinearVelocity)>().ok()?;
    let (fields, point) = (world.get_resource::<PlacedFields>()?, SamplePoint::at(position.0));
    let is_sampled = body.get::<LocalGravity>().is_some_and(|gravity| gravity.field.is_some());
    let sample = (!kind.is_static() && !is_sampled)
        .then(|| fields.set.sample(&point.with_body(body.id()), Vec3::ZERO))?;
    let field = fields.get(sample.field?)?.state;
    let ground = field.velocity + field.angular_velocity.cross(position.0 - field.pose.translation);
    let falls = kind.is_dynamic() || body.contains::<LocalGravity>();
    sample.carrier.filter(|_| falls || velocity.distance(ground) < velocity.length())
}

/// Maps each dynamic body to the next body in its chain of contacts and joints.
fn find_supports(world: &World, bodies: &[EntityRef]) -> EntityHashMap<Entity> {
    let mut neighbours = EntityHashMap::<Vec<Entity>>::new();
    for (a, b) in linked_bodies(world) {
        neighbours.entry(a).or_default().push(b);
        neighbours.entry(b).or_default().push(a);
    }
    let linked = || bodies.iter().filter(|body| neighbours.contains_key(&body.id()));
    let mass = |body: &EntityRef| body.get::<ComputedMass>().map_or(0.0, |mass| mass.value());
    let mut loose = Vec::from_iter(linked().filter(|body| is_dynamic(body)));
    loose.sort_by(|a, b| mass(b).total_cmp(&mass(a)));
    let mut unreached = EntityHashSet::from_iter(loose.iter().map(|body| body.id()));

    // A character doesn't carry what it leans on.
    let grounds = linked().filter(|body| !is_dynamic(body) && !body.contains::<CustomCollision>());
    let mut queue = VecDeque::from_iter(grounds.map(EntityRef::id));
    let mut heaviest = loose.iter().map(|body| body.id());
    let mut supports = EntityHashMap::new();
    while let Some(body) = queue.pop_front().or_else(|| heaviest.find(|it| unreached.remove(it))) {
        for &next in neighbours.get(&body).into_iter().flatten() {
            if unreached.remove(&next) {
                supports.insert(next, body);
                queue.push_back(next);
            }
        }
    }
    supports
}

struct Deck {
    body: Entity,
    bounds: ColliderAabb,
    velocity: Vec3,
}

fn find_decks(world: &World, bodies: &[EntityRef]) -> Vec<Deck> {
    let is_deck =
        |body: &&EntityRef| body.contains::<KeplerOrbit>() && !body.contains::<GravityField>();
    let deck = |body: &EntityRef| {
        let colliders = body.get::<RigidBodyColliders>()?.iter();
        let boxes = colliders.filter_map(|collider| world.get::<ColliderAabb>(collider).copied());
        let bounds = boxes.reduce(ColliderAabb::merged)?.grow(Vec3::splat(DECK_MARGIN));
        Some(Deck { body: body.id(), bounds, velocity: body.get::<LinearVelocity>()?.0 })
    };
    bodies.iter().filter(is_deck).filter_map(deck).collect()
}

/// Sorts rides so that each comes after its carrier's. Rides that form a cycle are left out.
fn carriers_first(rides: Vec<Ride>) -> Vec<Ride> {
    let riders = EntityHashSet::from_iter(rides.iter().map(|ride| ride.body));
    let (nested, mut sorted): (Vec<_>, Vec<_>) =
        rides.into_iter().partition(|ride| riders.contains(&ride.carrier));
    let mut by_carrier = EntityHashMap::<Vec<Ride>>::new();
    nested.into_iter().for_each(|ride| by_carrier.entry(ride.carrier).or_default().push(ride));
    let mut next = 0;
    while let Some(&Ride { body, .. }) = sorted.get(next) {
        sorted.extend(by_carrier.remove(&body).unwrap_or_default());
        next += 1;
    }
    sorted
}
