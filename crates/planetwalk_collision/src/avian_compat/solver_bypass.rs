//! Keeps a kinematic character out of avian's solver while no dynamic body is near enough to collide with it.
//!
//! **Works around:** avian integrates every kinematic body in each substep, and rebuilds its bounding box in each step,
//! even at rest. That costs half as much as a whole character controller. The solver needs a kinematic body only for
//! its contacts and joints with dynamic bodies, and avian leaves a body without `SolverBody` alone. So in each step:
//!
//! 1. A character enters the solver if the broad phase pairs it with a dynamic body, or if it has a joint or more than
//!    one collider. Otherwise it leaves.
//! 2. We advance the position of each character outside the solver, at the point where avian does that for the others.
//! 3. We update its bounding box, so that the broad phase, sensors and spatial queries see no difference.
//!
//! We add `SleepingDisabled` to a character outside the solver. Only solver bodies keep their islands awake, so avian
//! would otherwise put it to sleep.
//!
//! **Can go when** avian's solver skips kinematic bodies that have no constraints.

use avian3d::{
    collider_tree::{ColliderTreeProxyKey, ColliderTrees, MovedProxies},
    collision::collider::EnlargedAabb,
    dynamics::{
        integrator::VelocityIntegrationData,
        solver::solver_body::{SolverBody, SolverBodyInertia},
    },
    prelude::*,
};
use bevy::{
    ecs::{component::ComponentIdFor, query::QueryData},
    prelude::*,
};

use super::joints::Joints;

/// An enlarged AABB is stretched to cover where its body will be in this many seconds. That saves work, because the
/// broad phase searches for a body's pairs again each time that the body leaves its enlarged AABB.
const LOOK_AHEAD_TIME: f32 = 0.25;
/// An enlarged AABB is stretched ahead of its body by at most this many metres, since a longer box overlaps too many
/// others.
const MAX_LOOK_AHEAD: f32 = 2.0;
/// An enlarged AABB grows on all sides by this fraction of the distance that it is stretched ahead of its body, to
/// allow for turns and slopes.
const TURN_MARGIN: f32 = 0.1;
/// An enlarged AABB grows on all sides by at least this many metres, as avian's own do.
const MIN_MARGIN: f32 = 0.05;

/// Marks a character that has been taken out of the solver.
#[derive(Component, Clone, Copy, Reflect)]
#[reflect(Component)]
pub struct OutsideSolver {
    /// Whether the game had added `SleepingDisabled` itself, so that it must stay.
    had_sleeping_disabled: bool,
}

/// Filters for the enabled bodies outside the solver, whose positions and AABBs we update ourselves.
type Bypassed = (With<OutsideSolver>, Without<SolverBody>, Without<RigidBodyDisabled>);

/// Keeps kinematic bodies with `Marker` out of the solver whenever that changes nothing.
pub fn bypass_solver<Marker: Component>(app: &mut App) {
    let is_any_outside = || any_with_component::<OutsideSolver>;
    app.add_observer(stay_outside::<Marker>)
        .add_observer(keep_games_sleeping_disabled)
        .add_observer(restore_sleeping_disabled);
    // `OutsideSolver` must be saved with a world, or our `SleepingDisabled` would be loaded as the game's own.
    app.register_type::<OutsideSolver>().add_systems(
        PhysicsSchedule,
        (
            (enter_solver_where_needed::<Marker>, leave_solver_where_possible::<Marker>)
                .distributive_run_if(any_with_component::<Marker>.or_else(is_any_outside()))
                .in_set(NarrowPhaseSystems::Last),
            advance_positions.run_if(is_any_outside()).in_set(SolverSystems::Finalize),
            update_aabbs.run_if(is_any_outside()).in_set(PhysicsStepSystems::Last),
        )
            .ambiguous_with_all(),
    );
}

/// Takes an awake kinematic body out of the solver.
///
/// Also call this when a character is spawned. Otherwise a whole crowd would change archetype in its first step, and
/// Bevy would never free the memory of the old table.
pub fn leave_solver(mut body: EntityWorldMut) {
    if body.contains::<Sleeping>() {
        return;
    }
    body.remove::<(SolverBody, SolverBodyInertia)>();
    let had_sleeping_disabled = body.contains::<SleepingDisabled>();
    body.insert_if_new((OutsideSolver { had_sleeping_disabled }, SleepingDisabled));
}

/// Removes `SolverBody` again when avian adds it to a character outside the solver. Avian does that to a new body
/// after [`leave_solver`] has run, and whenever the body is re-enabled.
fn stay_outside<Marker: Component>(
    added: On<Add, SolverBody>,
    outside: Query<&RigidBody, (With<OutsideSolver>, With<Marker>)>,
    mut commands: Commands,
) {
    if outside.get(added.entity).is_ok_and(RigidBody::is_kinematic) {
        commands.entity(added.entity).try_remove::<(SolverBody, SolverBodyInertia)>();
    }
}

/// Records that the game has inserted `SleepingDisabled` itself, so that [`enter_solver`] won't remove it. We always
/// insert ours in one bundle with [`OutsideSolver`], which is how the two are told apart.
fn keep_games_sleeping_disabled(
    inserted: On<Insert, SleepingDisabled>,
    marker: ComponentIdFor<OutsideSolver>,
    mut outside: Query<&mut OutsideSolver>,
) {
    if !inserted.trigger().components.contains(&marker.get())
        && let Ok(mut outside) = outside.get_mut(inserted.entity)
    {
        outside.had_sleeping_disabled = true;
    }
}

/// Inserts our own `SleepingDisabled` when the game removes that component from a character outside the solver.
fn restore_sleeping_disabled(
    removed: On<Remove, SleepingDisabled>,
    outside: Query<(), With<OutsideSolver>>,
    mut commands: Commands,
) {
    if outside.contains(removed.entity) {
        commands.entity(removed.entity).queue_silenced(|mut body: EntityWorldMut| {
            if body.contains::<OutsideSolver>() {
                body.insert((OutsideSolver { had_sleeping_disabled: false }, SleepingDisabled));
            }
        });
    }
}

fn enter_solver(mut body: EntityWorldMut) {
    let Some(outside) = body.take::<OutsideSolver>() else {
        return;
    };
    if !outside.had_sleeping_disabled {
        body.remove::<SleepingDisabled>();
    }
    let is_active = body.get::<RigidBody>().is_some_and(|kind| !kind.is_static())
        && !body.contains::<RigidBodyDisabled>()
        && !body.contains::<Sleeping>();
    if is_active && !body.contains::<SolverBody>() {
        // Avian clears `VelocityIntegrationData` only for solver bodies, so it may hold old forces.
        body.insert((
            SolverBody::default(),
            SolverBodyInertia::default(),
            VelocityIntegrationData::default(),
        ));
    }
}

/// Whether a body is of the kind whose step we can take over: kinematic, with one collider on the body itself.
fn is_simple(body: Entity, kind: &RigidBody, colliders: Option<&RigidBodyColliders>) -> bool {
    kind.is_kinematic() && colliders.is_none_or(|all| all.iter().all(|collider| collider == body))
}

fn enter_solver_where_needed<Marker: Component>(
    outside: Query<(), With<OutsideSolver>>,
    changed: Query<
        (Entity, &RigidBody, Option<&RigidBodyColliders>),
        (With<OutsideSolver>, Or<(Changed<RigidBody>, Changed<RigidBodyColliders>)>),
    >,
    unmarked: Query<Entity, (With<OutsideSolver>, Without<Marker>)>,
    kinds: Query<&RigidBody>,
    graph: Res<ContactGraph>,
    joints: Joints,
    mut commands: Commands,
) {
    if outside.is_empty() {
        return;
    }
    let pairs = graph.active_pairs().iter().filter_map(|pair| pair.body1.zip(pair.body2));
    let near_dynamic = pairs
        .flat_map(|(first, second)| [(first, second), (second, first)])
        .filter(|&(own, other)| {
            outside.contains(own) && kinds.get(other).is_ok_and(RigidBody::is_dynamic)
        })
        .map(|(own, _)| own);
    let jointed = joints.attached_bodies().filter(|body| outside.contains(*body));
    let not_simple =
        changed.iter().filter(|&(body, kind, colliders)| !is_simple(body, kind, colliders));
    for body in
        near_dynamic.chain(jointed).chain(not_simple.map(|(body, ..)| body)).chain(&unmarked)
    {
        commands.entity(body).queue_silenced(enter_solver);
    }
}

fn leave_solver_where_possible<Marker: Component>(
    inside: Query<
        (Entity, &RigidBody, Option<&RigidBodyColliders>),
        (With<Marker>, With<SolverBody>),
    >,
    kinds: Query<&RigidBody>,
    graph: Res<ContactGraph>,
    joints: Joints,
    mut commands: Commands,
) {
    for (body, kind, colliders) in &inside {
        let paired =
            graph.contact_edges_with(body).flat_map(|edge| [edge.body1, edge.body2]).flatten();
        if is_simple(body, kind, colliders)
            && !joints.is_attached(body)
            && !kinds.iter_many(paired).any(RigidBody::is_dynamic)
        {
            commands.entity(body).queue_silenced(leave_solver);
        }
    }
}

fn advance_positions(
    mut bodies: Query<(&mut Position, &LinearVelocity), Bypassed>,
    time: Res<Time>,
) {
    for (mut position, velocity) in &mut bodies {
        if velocity.0 != Vec3::ZERO {
            position.0 += velocity.0 * time.delta_secs();
        }
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
struct BoundedBody {
    collider: &'static Collider,
    position: &'static Position,
    rotation: &'static Rotation,
    velocity: &'static LinearVelocity,
    margin: Option<&'static CollisionMargin>,
    key: &'static ColliderTreeProxyKey,
    aabb: &'static mut ColliderAabb,
    enlarged: &'static mut EnlargedAabb,
}

/// Makes each AABB cover its body's next step, and tells the broad phase about the bodies that have left their enlarged
/// AABBs.
fn update_aabbs(
    mut bodies: Query<
        BoundedBody,
        (Bypassed, Or<(Changed<Position>, Changed<Rotation>, Changed<LinearVelocity>)>),
    >,
    config: Res<NarrowPhaseConfig>,
    unit: Res<PhysicsLengthUnit>,
    time: Res<Time>,
    mut trees: ResMut<ColliderTrees>,
    mut moved: ResMut<MovedProxies>,
) {
    for mut body in &mut bodies {
        let growth = unit.0 * config.contact_tolerance + body.margin.map_or(0.0, |margin| margin.0);
        let now = body.collider.aabb(body.position.0, *body.rotation).grow(Vec3::splat(growth));
        *body.aabb = swept(now, body.velocity.0 * time.delta_secs());
        if body.enlarged.contains(&body.aabb) {
            continue;
        }
        let ahead = (body.velocity.0 * LOOK_AHEAD_TIME).clamp_length_max(MAX_LOOK_AHEAD);
        let margin = MIN_MARGIN.max(TURN_MARGIN * ahead.length());
        let enlarged = swept(*body.aabb, ahead).grow(Vec3::splat(margin));
        if !enlarged.size().is_finite() {
            continue;
        }
        *body.enlarged = EnlargedAabb::new(enlarged);
        // A disabled collider is in no tree. Avian puts it back with the enlarged AABB that it has by then.
        if *body.key == ColliderTreeProxyKey::PLACEHOLDER {
            continue;
        }
        let tree = trees.tree_for_type_mut(body.key.tree_type());
        tree.resize_proxy_aabb(body.key.id(), enlarged.into());
        if moved.insert(*body.key) {
            tree.moved_proxies.push(body.key.id());
        }
    }
}

/// The box that contains `aabb` both before and after it moves by `displacement`.
pub(super) fn swept(aabb: ColliderAabb, displacement: Vec3) -> ColliderAabb {
    aabb.merged(ColliderAabb::from_min_max(aabb.min + displacement, aabb.max + displacement))
}
