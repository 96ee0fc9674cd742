//! Platforms that are solid from above alone.
//!
//! Before each tick, each body near a platform is found to be above it or not, by the place where the two are
//! nearest. One that isn't passes through for that tick. One that was above stays so, however deep it is
//! pressed in.

use avian3d::{
    parry::{math::Pose, query},
    prelude::*,
};
use bevy::{ecs::entity::MapEntities, platform::collections::HashMap, prelude::*};
use planetwalk_collision::{
    Bodies, OneWay, PassingThrough, Solid, Solids, SolidsFilter, WorldPoses,
    avian_compat::{NewPairs, SolverContacts},
};
use planetwalk_core::PhysicsStep;
use planetwalk_movement::{MoveSave, SavedMove, WalkIntent, WalkerState};

/// Bodies are looked for this many metres round a platform. Their own boxes cover their travel.
const AROUND: f32 = 2.0;
/// A body within this many metres of a platform lies on it.
const LYING: f32 = 0.1;
/// A drop lasts this many seconds, unless the body is on its way through before then.
const DROP_TIME: f32 = 1.0;

/// On a collider, or on an entity above it: walkers, balls and props pass through from below and from the sides,
/// and land on it from above. Above is this entity's +Y.
///
/// A walker drops through with crouch and jump, and any body with [`DropThrough`]. A body passes a whole collider
/// or none of it, so give each storey its own.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform)]
pub struct OneWayPlatform;

/// Insert this on a walker, a ball or a prop to have it fall through the [`OneWayPlatform`] that it lies on. The
/// next tick removes it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct DropThrough;

/// What a body remembers of the [`OneWayPlatform`]s near it. It gets this when it first lies on one.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, MapEntities)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PlatformContacts {
    /// The colliders that it is just above.
    #[entities]
    on: Vec<Entity>,
    /// For so many seconds more, it passes those that it lies on.
    dropping: f32,
}

impl PlatformContacts {
    /// Whether it has begun to drop through a platform.
    pub fn is_dropping(&self) -> bool {
        self.dropping > 0.0
    }
}

pub(crate) fn has_platforms(
    concerned: Query<(), Or<(With<OneWayPlatform>, With<DropThrough>)>>,
    passing: Res<PassingThrough>,
) -> bool {
    !concerned.is_empty() || !passing.0.is_empty()
}

pub(crate) fn is_anything_passing(passing: Res<PassingThrough>) -> bool {
    !passing.0.is_empty()
}

pub(crate) fn mark_colliders(
    platforms: Query<Entity, With<OneWayPlatform>>,
    children: Query<&Children>,
    colliders: Query<(Option<&OneWay>, Option<&ColliderOf>), With<Collider>>,
    poses: WorldPoses,
    mut commands: Commands,
) {
    for platform in &platforms {
        if let Ok((None, _)) = colliders.get(platform) {
            commands.entity(platform).try_insert(OneWay(Vec3::Y));
        }
        for below in children.iter_descendants(platform).filter(|it| !platforms.contains(*it)) {
            let Ok((old, body)) = colliders.get(below) else {
                continue;
            };
            let ((own, _), (above, platforms_body)) = (poses.get(below), poses.get(platform));
            let up = own.rotation.inverse() * (above.rotation * Vec3::Y);
            // A crate that is only parented to the platform is no part of it.
            let is_part = platforms_body.is_none() || body.map(|it| it.body) == platforms_body;
            if is_part && old.is_none_or(|old| !old.0.abs_diff_eq(up, 1e-3)) {
                commands.entity(below).try_insert(OneWay(up));
            }
        }
    }
}

/// Those that another platform has are marked again before the next tick.
pub(crate) fn make_solid_again(
    removed: On<Remove, OneWayPlatform>,
    children: Query<&Children>,
    mut commands: Commands,
) {
    for collider in children.iter_descendants(removed.entity).chain([removed.entity]) {
        commands.entity(collider).try_remove::<OneWay>();
    }
}

/// Where a body is nearest to a platform.
#[derive(Clone, Copy)]
struct Approach {
    /// Out of the platform, in its own axes.
    normal: Vec3,
    gap: f32,
    size: f32,
}

fn approach(platform: &Solid, other: &Solid) -> Option<Approach> {
    let to_own = platform.rotation.inverse();
    let pose =
        Pose::from_parts(to_own * (other.position - platform.position), to_own * other.rotation);
    let size = other.shape.compute_local_aabb().extents().min_element();
    let contact =
        query::contact(&Pose::IDENTITY, platform.shape, &pose, other.shape, f32::MAX).ok()??;
    Some(Approach {
        normal: contact.normal1,
        gap: contact.dist - platform.margin - other.margin,
        size,
    })
}

pub(crate) fn decide(
    platforms: Query<(Entity, &OneWay, &ColliderOf, &CollisionLayers), Without<ColliderDisabled>>,
    (mut walkers, asked): (
        Query<(&WalkerState, &mut WalkIntent)>,
        Query<Entity, With<DropThrough>>,
    ),
    mut remembered: Query<(Entity, &mut PlatformContacts)>,
    mut access: ParamSet<(Solids, ResMut<PassingThrough>)>,
    (bodies, step): (Bodies, Res<PhysicsStep>),
    mut commands: Commands,
) {
    // For each body and platform: its nearest collider, or nothing for a sleeper.
    let mut near = HashMap::<(Entity, Entity), (OneWay, Option<Approach>)>::new();
    let solids = access.p0();
    for (entity, one_way, of, layers) in &platforms {
        let (Some(platform), Some(motion)) =
            (solids.collider(entity, Some(of.body)), bodies.get(of.body))
        else {
            continue;
        };
        let own =
            platform.shape.compute_aabb(&Pose::from_parts(platform.position, platform.rotation));
        let reach = AROUND + motion.velocity_at(platform.position).length() * step.seconds;
        let bounds = ColliderAabb::from_min_max(own.mins, own.maxs).grow(Vec3::splat(reach));
        let mut visit = |other: Solid| {
            let body = bodies.get(other.body).filter(|_| other.body != of.body);
            let Some(body) = body.filter(|it| it.kind.is_dynamic() || walkers.contains(other.body))
            else {
                return;
            };
            let is_settled =
                body.is_asleep && body.kind.is_dynamic() && !asked.contains(other.body);
            let is_known = || remembered.get(other.body).is_ok_and(|it| it.1.on.contains(&entity));
            let found = if is_settled && is_known() { None } else { approach(&platform, &other) };
            let nearest = &mut near.entry((other.body, entity)).or_insert((*one_way, found)).1;
            *nearest =
                [*nearest, found].into_iter().flatten().min_by(|a, b| a.gap.total_cmp(&b.gap));
        };
        let filter = SolidsFilter::new(None, *layers).without_statics();
        solids.for_each_solid(bounds, &filter, None, &mut visit);
        // A walker that is a sensor still meets the level.
        solids.for_each_sensor(bounds, &filter, |it| {
            _ = walkers.contains(it.body).then(|| visit(it))
        });
    }

    let mut passing = access.p1();
    passing.0.clear();
    let mut contacts = HashMap::<Entity, PlatformContacts>::new();
    for (&(body, platform), &(one_way, nearest)) in &near {
        let old = remembered.get(body).ok().map(|(_, old)| old);
        let was_on = old.is_some_and(|old| old.on.contains(&platform));
        let is_above = nearest.is_none_or(|it| {
            one_way.stops(it.normal, if was_on { 0.0 } else { -it.gap }, it.size.max(1e-3))
        });
        let is_lying = is_above && nearest.is_none_or(|it| it.gap < LYING);
        let jumps_down = walkers.get(body).is_ok_and(|(state, intent)| {
            intent.crouch
                && intent.jump
                && state.ground().is_some_and(|it| platforms.contains(it.collider))
        });
        let dropping = match jumps_down || asked.contains(body) {
            true => DROP_TIME,
            false => old.map_or(0.0, |old| (old.dropping - step.seconds).max(0.0)),
        };
        if !is_above || (is_lying && dropping > 0.0) {
            passing.0.insert((body, platform));
        }
        if is_lying {
            let new = contacts.entry(body).or_default();
            new.dropping = dropping;
            new.on.extend((dropping == 0.0).then_some(platform));
            new.on.sort_unstable();
        }
    }

    for (body, _) in contacts.iter().filter(|(_, new)| new.dropping == DROP_TIME) {
        commands.queue_silenced(WakeBody(*body));
        if let Ok((_, mut intent)) = walkers.get_mut(*body) {
            intent.jump = false;
        }
    }
    for (body, mut old) in &mut remembered {
        old.set_if_neq(contacts.remove(&body).unwrap_or_default());
    }
    let mut first_timers = Vec::from_iter(contacts);
    first_timers.sort_unstable_by_key(|(body, _)| *body);
    commands.try_insert_batch(first_timers);
    asked.iter().for_each(|body| _ = commands.entity(body).try_remove::<DropThrough>());
}

/// A game hears nothing of what passes through.
pub(crate) fn hold_back_pairs(passing: Res<PassingThrough>, mut pairs: NewPairs) {
    let passes =
        |body: Option<Entity>, platform| body.is_some_and(|it| passing.0.contains(&(it, platform)));
    pairs.suppress(|[a, b]| passes(a.1, b.0) || passes(b.1, a.0));
}

pub(crate) fn drop_contacts(passing: Res<PassingThrough>, mut contacts: SolverContacts) {
    contacts.drop_where(|contact| {
        contact.other_collider().is_some_and(|other| passing.0.contains(&(contact.body, other)))
    });
}

impl SavedMove for PlatformContacts {
    const NAME: &str = "one-way platform";

    fn save(&self) -> MoveSave {
        MoveSave { numbers: vec![self.dropping], entity: None }
    }

    fn restore(save: &MoveSave) -> Option<Self> {
        let [dropping] = save.numbers[..].try_into().ok()?;
        Some(Self { dropping, on: Vec::new() })
    }
}
