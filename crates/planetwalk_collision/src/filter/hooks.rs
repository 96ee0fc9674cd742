//! Lets a game's collision hooks decide what walkers and balls meet.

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

/// `filter_pairs` is asked about colliders this many metres away, for the sake of probes and cameras.
const FILTER_REACH: f32 = 6.0;
/// `modify_contacts` is asked about those within a step's height, on top of a tick's travel.
const CONTACT_REACH: f32 = 0.5;

/// Has walkers and balls obey the collision hooks `H`, as other bodies do.
///
/// Avian keeps its hooks in a type parameter, which no other plugin can see. So name them here too.
/// Before each tick they are asked about the colliders near each walker and ball, where one of the two has
/// `ActiveCollisionHooks`. A pair for which either hook returns `false` doesn't collide in that tick. What
/// `modify_contacts` writes into the contacts has no effect on walkers and balls.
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
            let ask = stage(app, ask_hooks::<H>);
            app.add_systems(schedule, ask.in_set(PreStepSystems::Hooks));
        });
    }
}

fn ask_hooks<H: CollisionHooks + 'static>(
    hooks: StaticSystemParam<H>,
    askers: Query<
        (Entity, &Position, &Rotation, &LinearVelocity, &CollisionLayers),
        (With<CustomCollision>, Without<RigidBodyDisabled>),
    >,
    colliders: Query<(&Collider, Option<&ActiveCollisionHooks>)>,
    (solids, step): (Solids, Res<PhysicsStep>),
    mut commands: Commands,
) where
    for<'w, 's> SystemParamItem<'w, 's, H>: CollisionHooks,
{
    let mut kept_apart = IgnoredPairs::default();
    for (asker, position, rotation, velocity, layers) in &askers {
        let travel = velocity.length() * step.seconds;
        let (Ok((own, own_hooks)), true) =
            (colliders.get(asker), (position.0 + travel).is_finite() && rotation.is_finite())
        else {
            continue;
        };
        let bounds = own.aabb(position.0, *rotation).grow(Vec3::splat(FILTER_REACH + travel));
        solids.for_each_solid(bounds, &SolidsFilter::new(None, *layers), None, |solid| {
            let (Ok((other, other_hooks)), true) =
                (colliders.get(solid.entity), solid.body != asker)
            else {
                return;
            };
            let is_active =
                |hook| [own_hooks, other_hooks].iter().flatten().any(|it| it.contains(hook));
            let is_filtered = is_active(ActiveCollisionHooks::FILTER_PAIRS)
                && !hooks.filter_pairs(asker, solid.entity, &mut commands);
            let mut is_refused = || {
                let mut pair = ContactPair::new(asker, solid.entity, ContactId::PLACEHOLDER);
                (pair.body1, pair.body2) = (Some(asker), Some(solid.body));
                let (reach, found) = (CONTACT_REACH + travel, &mut pair.manifolds);
                contact_query::contact_manifolds(
                    own,
                    position.0,
                    *rotation,
                    other,
                    solid.position,
                    solid.rotation,
                    reach,
                    found,
                );
                !pair.manifolds.is_empty() && !hooks.modify_contacts(&mut pair, &mut commands)
            };
            if is_filtered || (is_active(ActiveCollisionHooks::MODIFY_CONTACTS) && is_refused()) {
                kept_apart.0.insert((asker, solid.entity));
            }
        });
    }
    commands.insert_resource(kept_apart);
}
