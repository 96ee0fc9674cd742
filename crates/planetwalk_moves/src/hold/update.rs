//! Starts and ends holds, and keeps props from colliding with their holders.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, query::QueryData},
    prelude::*,
};
use planetwalk_collision::{
    Bodies, IgnoredBodies, Solids, WorldPoses, avian_compat::Interpolation,
};
use planetwalk_core::TickEvents;
use planetwalk_gravity::LocalGravity;
use planetwalk_movement::{Limp, Walker, WalkerMotion, WalkerState};

use super::{
    aim::Aim,
    components::{DropCause, Grip, HeldBy, HoldSettings, HoldState, PropDropped, Thrown},
};
use crate::events::MoveEventSystems;

/// The seconds for which a holder's force acts on a throw.
const THROW_TIME: f32 = 0.25;
/// A dropped prop collides with its holder again once the two are this many metres apart.
const CLEAR_GAP: f32 = 0.01;
/// How many walkers that hold each other's ground are searched for a cycle.
const MAX_CHAIN_LENGTH: usize = 8;

/// Matches a body that is held, is about to be, or has just been dropped.
type InHands = Or<(With<HeldBy>, With<HoldState>, With<Thrown>)>;

/// A run condition: whether any prop is held, or has just been dropped.
pub(crate) fn has_holds(props: Query<(), InHands>) -> bool {
    !props.is_empty()
}

/// A walker that may hold a prop.
#[derive(QueryData)]
pub(crate) struct Holder {
    state: &'static WalkerState,
    motion: &'static WalkerMotion,
    aim: Aim,
    gravity: &'static LocalGravity,
    settings: Option<&'static HoldSettings>,
    parent: Option<&'static ChildOf>,
    interpolation: Interpolation,
}

/// Ends the hold on `prop`, and queues the event.
pub(super) fn drop_prop(
    prop: Entity,
    holder: Entity,
    cause: DropCause,
    events: &TickEvents,
    commands: &mut Commands,
) {
    commands.entity(prop).try_remove::<HeldBy>();
    events.push(MoveEventSystems, PropDropped { entity: prop, holder, cause });
}

/// Brings each [`HoldState`] into line with its prop's [`HeldBy`], drops what can't be held, and throws.
pub(crate) fn update_holds(
    mut props: Query<
        (Entity, Option<&HeldBy>, Option<&mut HoldState>, Option<&Thrown>, Interpolation),
        InHands,
    >,
    holders: Query<Holder, (With<Walker>, Without<Limp>)>,
    holds: Query<&HeldBy>,
    bodies: Bodies,
    poses: WorldPoses,
    events: Res<TickEvents>,
    mut commands: Commands,
) {
    // The body of a prop that `holder` can hold, or else why it can't.
    let check = |prop: Entity, holder: Entity| {
        let body = bodies.get(prop).filter(|it| it.kind.is_dynamic());
        let (body, walker) = body.zip(holders.get(holder).ok()).ok_or(DropCause::Unable)?;
        let supports = [
            walker.state.ground().map(|it| it.body),
            walker.state.carrier(),
            walker.gravity.carrier,
            walker.parent.and_then(|it| poses.get(it.parent()).1),
        ];
        // Two walkers that each held the other's ground would rise together.
        let next = |ground: &Entity| {
            Some(holders.get(holds.get(*ground).ok()?.0).ok()?.state.ground()?.body)
        };
        let mut chain = std::iter::successors(supports[0], next).take(MAX_CHAIN_LENGTH);
        if supports.contains(&Some(prop)) || chain.any(|ground| ground == prop) {
            Err(DropCause::SupportsHolder)
        } else {
            Ok((body, walker))
        }
    };
    // Each walker keeps the prop that it has just been given. The entity breaks a tie, so that a replay agrees.
    let mut kept = EntityHashMap::new();
    for (prop, held, state, thrown, _) in &props {
        if let Some(&HeldBy(holder)) =
            held.filter(|it| thrown.is_none() && check(prop, it.0).is_ok())
        {
            let is_new = state.is_none_or(|it| it.holder != holder || it.grip.is_none());
            let best = kept.entry(holder).or_insert((is_new, prop));
            *best = (is_new, prop).max(*best);
        }
    }

    for (prop, held, mut state, thrown, interpolation) in &mut props {
        if thrown.is_some() {
            commands.entity(prop).try_remove::<Thrown>();
        }
        if let Some(state) = &mut state
            && held != Some(&HeldBy(state.holder))
            && state.grip.take().is_some()
        {
            let (holder, cause) = (state.holder, DropCause::Released);
            events.push(MoveEventSystems, PropDropped { entity: prop, holder, cause });
        }
        let Some(&HeldBy(holder)) = held else {
            continue;
        };
        let cause = match (check(prop, holder), thrown) {
            (Err(cause), _) => cause,
            (Ok((body, walker)), Some(thrown)) => {
                let force = walker.settings.cloned().unwrap_or_default().max_force;
                let speed = thrown.speed.max(0.0).min(force * THROW_TIME / body.mass);
                let direction = walker.aim.rotation() * Vec3::NEG_Z;
                let velocity = LinearVelocity(walker.motion.world_velocity + direction * speed);
                commands.entity(prop).try_insert((velocity, HoldState { holder, grip: None }));
                commands.queue_silenced(WakeBody(prop));
                DropCause::Thrown
            }
            (Ok(_), None) if kept.get(&holder).is_some_and(|it| it.1 != prop) => {
                DropCause::Released
            }
            (Ok((body, walker)), None) => {
                if state.is_none_or(|it| it.grip.is_none()) {
                    let rotation = walker.aim.heading().inverse() * body.rotation;
                    let separation = bodies.get(holder).map(|it| it.position.distance(body.center));
                    let separation = separation.unwrap_or_default();
                    let grip = Some(Grip { rotation, separation, stuck_time: 0.0 });
                    commands.entity(prop).try_insert(HoldState { holder, grip });
                }
                if walker.settings.is_none() {
                    commands.entity(holder).try_insert_if_new(HoldSettings::default());
                }
                // A prop that was drawn in steps would shake before the camera.
                if walker.interpolation.kind().is_some() {
                    interpolation.ensure_interpolated(false, &mut commands);
                }
                if body.is_asleep {
                    commands.queue_silenced(WakeBody(prop));
                }
                continue;
            }
        };
        state.iter_mut().for_each(|state| state.grip = None);
        drop_prop(prop, holder, cause, &events, &mut commands);
    }
}

/// Has each prop pass through its holder in this tick, unless it has been dropped and is clear of the holder. A prop that
/// turned solid inside the holder would be shot out, or would shove the holder into a wall.
pub(crate) fn pass_through_holders(
    props: Query<(Entity, &HoldState)>,
    colliders: Query<&RigidBodyColliders>,
    sensors: Query<(), With<Sensor>>,
    mut access: ParamSet<(Solids, ResMut<IgnoredBodies>)>,
    mut commands: Commands,
) {
    for (prop, &HoldState { holder, grip }) in &props {
        let solids = access.p0();
        let solids_of = |body: Entity| {
            let all = colliders.get(body).into_iter().flat_map(RigidBodyColliders::iter);
            let solids = &solids;
            all.filter(|it| !sensors.contains(*it))
                .filter_map(move |it| solids.collider(it, Some(body)))
        };
        let overlaps = || {
            solids_of(prop).any(|own| {
                solids_of(holder).any(|other| own.nearest_to(&other, CLEAR_GAP).is_some())
            })
        };
        if grip.is_some() || overlaps() {
            access.p1().insert(prop, holder);
        } else {
            commands.entity(prop).try_remove::<HoldState>();
        }
    }
}
