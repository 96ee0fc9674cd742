//! Applies a game's avian collision hooks to the bodies that resolve their own collisions.

use std::marker::PhantomData;

use avian3d::{
    collision::{collider::contact_query, contact_types::ContactId},
    prelude::*,
};
use bevy::{
    ecs::system::{StaticSystemParam, SystemParamItem},
    prelude::*,
};

use crate::{CustomCollision, Solids, SolidsFilter, add_collision, filter::IgnoredPairs};
use planetwalk_core::{PhysicsStep, PreStepSystems, install, stage};

/// `filter_pairs` is called for colliders within this many metres, which is far enough for ground probes and cameras.
const FILTER_RANGE: f32 = 6.0;
/// `modify_contacts` is called for colliders within this many metres, about a step's height, plus the tick's travel.
const CONTACT_RANGE: f32 = 0.5;

/// Makes walkers and balls obey the collision hooks `H`, as other bodies do.
///
/// Avian keeps its hooks in a type parameter that no other plugin can see, so name them here too. Before each tick
/// the hooks are called for the colliders near each walker and ball, where one of the two has `ActiveCollisionHooks`.
/// A pair for which either hook returns `false` doesn't collide in that tick. What `modify_contacts` writes into the
/// contacts has no effect on walkers and balls.
///
/// ```no_run
/// # use {avian3d::prelude::*, bevy::{ecs::system::SystemParam, prelude::*}, planetwalk_collision::*};
/// #[derive(Component, PartialEq)]
/// struct Team(u8);
///
/// #[derive(SystemParam)]
/// struct ForceFields<'w, 's>(Query<'w, 's, &'static Team>);
///
/// impl CollisionHooks for ForceFields<'_, '_> {
///     fn filter_pairs(&self, a: Entity, b: Entity, _: &mut Commands) -> bool {
///         !self.0.get_many([a, b]).is_ok_and(|[a, b]| a == b)
///     }
/// }
///
/// App::new().add_plugins((
///     PhysicsPlugins::default().with_collision_hooks::<ForceFields>(),
///     PlanetWalkHooks::<ForceFields>::default(),
/// ));
/// ```
pub struct PlanetWalkHooks<H>(PhantomData<fn() -> H>);

impl<H> Default for PlanetWalkHooks<H> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<H: CollisionHooks + 'static> Plugin for PlanetWalkHooks<H>
where
    for<'w, 's> SystemParamItem<'w, 's, H>: CollisionHooks,
{
    fn build(&self, _: &mut App) {}

    fn finish(&self, app: &mut App) {
        install::<Self>(app, |app, schedule| {
            add_collision(app, schedule);
            let hooks = stage(app, run_hooks::<H>);
            app.add_systems(schedule, hooks.in_set(PreStepSystems::Hooks));
        });
    }
}

fn run_hooks<H: CollisionHooks + 'static>(
    hooks: StaticSystemParam<H>,
    bodies: Query<
        (Entity, &Position, &Rotation, &LinearVelocity, &CollisionLayers),
        (With<CustomCollision>, Without<RigidBodyDisabled>),
    >,
    colliders: Query<(&Collider, Option<&ActiveCollisionHooks>)>,
    solids: Solids,
    step: Res<PhysicsStep>,
    mut commands: Commands,
) where
    for<'w, 's> SystemParamItem<'w, 's, H>: CollisionHooks,
{
    let mut ignored = IgnoredPairs::default();
    for (body, position, rotation, velocity, layers) in &bodies {
        let travel = velocity.length() * step.seconds;
        let (Ok((own, own_hooks)), true) =
            (colliders.get(body), (position.0 + travel).is_finite() && rotation.is_finite())
        else {
            continue;
        };
        let bounds = own.aabb(position.0, *rotation).grow(Vec3::splat(FILTER_RANGE + travel));
        solids.for_each_solid(bounds, &SolidsFilter::new(None, *layers), |solid| {
            let (Ok((other, other_hooks)), true) =
                (colliders.get(solid.entity), solid.body != body)
            else {
                return;
            };
            let is_active =
                |hook| [own_hooks, other_hooks].iter().flatten().any(|it| it.contains(hook));
            let is_filtered = is_active(ActiveCollisionHooks::FILTER_PAIRS)
                && !hooks.filter_pairs(body, solid.entity, &mut commands);
            let mut is_rejected = || {
                let mut pair = ContactPair::new(body, solid.entity, ContactId::PLACEHOLDER);
                (pair.body1, pair.body2) = (Some(body), Some(solid.body));
                let (max_distance, found) = (CONTACT_RANGE + travel, &mut pair.manifolds);
                contact_query::contact_manifolds(
                    own,
                    position.0,
                    *rotation,
                    other,
                    solid.position,
                    solid.rotation,
                    max_distance,
                    found,
                );
                !pair.manifolds.is_empty() && !hooks.modify_contacts(&mut pair, &mut commands)
            };
            if is_filtered || (is_active(ActiveCollisionHooks::MODIFY_CONTACTS) && is_rejected()) {
                ignored.0.insert((body, solid.entity));
            }
        });
    }
    commands.insert_resource(ignored);
}
