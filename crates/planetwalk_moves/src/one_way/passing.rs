//! Decides which bodies pass through which one-way platforms in this tick.

use avian3d::{parry::math::Pose, prelude::*};
use bevy::{platform::collections::HashMap, prelude::*};
use planetwalk_collision::{
    Bodies, OneWay, PassingThrough, PlatformSeparation, Solid, Solids, SolidsFilter,
};
use planetwalk_core::PhysicsStep;
use planetwalk_movement::{WalkIntent, WalkerState};

use super::components::{DropThrough, OneWayPlatform, PlatformContacts};

/// A request to drop through lasts this many seconds, or until the body has sunk into the platform.
const DROP_TIME: f32 = 1.0;

/// Whether there are platforms or drop requests to handle, or results of the previous tick to clear.
pub(crate) fn has_platforms(
    relevant: Query<(), Or<(With<OneWayPlatform>, With<DropThrough>)>>,
    passing: Res<PassingThrough>,
) -> bool {
    !relevant.is_empty() || !passing.0.is_empty()
}

/// Rebuilds [`PassingThrough`], starts and times drops, and updates each body's [`PlatformContacts`].
pub(crate) fn update_passing(
    platforms: Query<(Entity, &OneWay, &ColliderOf, &CollisionLayers), Without<ColliderDisabled>>,
    mut walkers: Query<(&WalkerState, &mut WalkIntent)>,
    drop_requests: Query<Entity, With<DropThrough>>,
    mut platform_contacts: Query<(Entity, &mut PlatformContacts)>,
    mut access: ParamSet<(Solids, ResMut<PassingThrough>)>,
    bodies: Bodies,
    step: Res<PhysicsStep>,
    mut commands: Commands,
) {
    // Step 1: for each pair of a body and a platform, measure the body's closest collider. A body that sleeps on the
    // platform isn't measured: it gets `None`, which counts as resting.
    let mut near = HashMap::<(Entity, Entity), Option<PlatformSeparation>>::new();
    let solids = access.p0();
    for (entity, one_way, collider_of, layers) in &platforms {
        let (Some(platform), Some(motion)) =
            (solids.collider(entity, Some(collider_of.body)), bodies.get(collider_of.body))
        else {
            continue;
        };
        let aabb =
            platform.shape.compute_aabb(&Pose::from_parts(platform.position, platform.rotation));
        // A fast body needs no wider search, since its own bounding box covers its movement.
        let margin = OneWay::RANGE + motion.velocity_at(platform.position).length() * step.seconds;
        let bounds = ColliderAabb::from_min_max(aabb.mins, aabb.maxs).grow(Vec3::splat(margin));
        let mut visit = |other: Solid| {
            let body = bodies.get(other.body).filter(|_| other.body != collider_of.body);
            let Some(body) = body.filter(|it| it.kind.is_dynamic() || walkers.contains(other.body))
            else {
                return;
            };
            let stays_asleep =
                body.is_asleep && body.kind.is_dynamic() && !drop_requests.contains(other.body);
            let was_resting = platform_contacts
                .get(other.body)
                .is_ok_and(|(_, it)| it.resting_on.contains(&entity));
            let travel = (body.velocity - motion.velocity_at(body.center)) * step.seconds;
            let found = if stays_asleep && was_resting {
                None
            } else if let Some(found) = one_way.measure(&platform, &other, travel, was_resting) {
                Some(found)
            } else {
                return;
            };
            let nearest = near.entry((other.body, entity)).or_insert(found);
            *nearest =
                [*nearest, found].into_iter().flatten().min_by(|a, b| a.gap.total_cmp(&b.gap));
        };
        let filter = SolidsFilter::new(None, *layers).without_statics();
        solids.for_each_solid(bounds, &filter, &mut visit);
        // A walker whose collider is a sensor still collides with the level, so look for those too.
        solids.for_each_sensor(bounds, &filter, |it| {
            _ = walkers.contains(it.body).then(|| visit(it))
        });
    }

    // Step 2: decide for each pair whether the body passes through, and whether it rests on the platform.
    let mut passing = access.p1();
    passing.0.clear();
    let mut contacts = HashMap::<Entity, PlatformContacts>::new();
    for (&(body, platform), &nearest) in &near {
        let old = platform_contacts.get(body).ok().map(|(_, old)| old);
        let is_above = nearest.is_none_or(|it| it.is_above);
        let is_resting = nearest.is_none_or(|it| it.is_resting);
        let jumps_down = walkers.get(body).is_ok_and(|(state, intent)| {
            intent.crouch
                && intent.jump
                && state.ground().is_some_and(|it| platforms.contains(it.collider))
        });
        let drop_timer = match jumps_down || drop_requests.contains(body) {
            true => DROP_TIME,
            false => old.map_or(0.0, |old| (old.drop_timer - step.seconds).max(0.0)),
        };
        if !is_above || (is_resting && drop_timer > 0.0) {
            passing.0.insert((body, platform));
        }
        if is_resting {
            let new = contacts.entry(body).or_default();
            new.drop_timer = drop_timer;
            new.resting_on.extend((drop_timer == 0.0).then_some(platform));
            new.resting_on.sort_unstable();
        }
    }

    // Step 3: wake each body that starts to drop, use up a walker's jump input, and store the contacts.
    for (body, _) in contacts.iter().filter(|(_, new)| new.drop_timer == DROP_TIME) {
        commands.queue_silenced(WakeBody(*body));
        if let Ok((_, mut intent)) = walkers.get_mut(*body) {
            intent.jump = false;
        }
    }
    for (body, mut old) in &mut platform_contacts {
        old.set_if_neq(contacts.remove(&body).unwrap_or_default());
    }
    let mut first_contacts = Vec::from_iter(contacts);
    // Insert in a fixed order, because the order of insertion decides the order of later queries.
    first_contacts.sort_unstable_by_key(|(body, _)| *body);
    commands.try_insert_batch(first_contacts);
    drop_requests.iter().for_each(|body| _ = commands.entity(body).try_remove::<DropThrough>());
}
