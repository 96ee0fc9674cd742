//! The system that steers each navigator, and writes the result to its `WalkIntent`.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_core::{PhysicsStep, TickEvents};
use planetwalk_movement::{MovementFrame, WalkIntent, WalkPlan, Walker, WalkerBody, WalkerMotion};
use planetwalk_moves::ClimbableSurfaces;
use planetwalk_moves::{DropThrough, Swim};

use super::{
    agent::{Actions, Agent, Scene, way_off_ladder},
    crowd::{AvoidanceAgent, Crowd, LinkUser, Role},
    giving_way::{Marshal, role_of},
    goals::Active,
    navigator::{Navigator, NavigatorSettings},
    phase::{NavStatus, Phase},
    state::NavigatorState,
};
use crate::map::NavMap;

/// The least acceleration that steering counts on, in m/s², so that it never divides by zero.
const MIN_ACCELERATION: f32 = 0.01;

/// The components of a navigator that steering needs, apart from its state.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct SteeredWalker {
    entity: Entity,
    navigator: &'static Navigator,
    settings: &'static NavigatorSettings,
    walker: &'static Walker,
    motion: &'static WalkerMotion,
    plan: &'static WalkPlan,
    swim: Option<&'static Swim>,
    intent: &'static mut WalkIntent,
}

impl SteeredWalkerItem<'_, '_> {
    /// The full speed of the walker's current gait, and how fast it can change its velocity.
    fn speed_and_acceleration(&self) -> (f32, f32) {
        let (walker, run) = (self.walker, self.intent.run);
        if let Some(swim) = self.swim.filter(|_| self.motion.mode == Some(Swim::MODE)) {
            let speed = if run { swim.run_speed } else { swim.speed };
            return (speed, 0.5 * speed / swim.glide_time.max(0.01));
        }
        let speed = match (self.motion.crouching, run) {
            (true, _) => walker.crouch_speed,
            (false, true) => walker.run_speed,
            (false, false) => walker.walk_speed,
        };
        // A walker that has just been spawned or loaded has no plan yet.
        let grip = if self.plan.seconds > 0.0 { self.plan.grip.min(1.0) } else { 1.0 };
        (speed, walker.braking.min(walker.acceleration) * grip)
    }
}

/// The components of any walker that local avoidance needs.
#[derive(QueryData)]
pub(crate) struct CrowdMember {
    entity: Entity,
    motion: &'static WalkerMotion,
    layers: Option<&'static CollisionLayers>,
}

impl CrowdMemberItem<'_, '_> {
    fn to_avoidance_agent(&self, body: &WalkerBody, role: Role) -> AvoidanceAgent {
        AvoidanceAgent {
            entity: self.entity,
            position: body.position(),
            velocity: self.motion.velocity,
            radius: body.radius(),
            height: body.height(),
            layers: self.layers.copied().unwrap_or_default(),
            role,
        }
    }
}

/// Computes each navigator's direction for this tick, and writes it to the walker's intent.
pub(crate) fn steer_navigators(
    mut navigators: Query<SteeredWalker, Active>,
    mut states: Query<&mut NavigatorState>,
    members: Query<CrowdMember, (With<Walker>, Without<Sensor>)>,
    ladders: ClimbableSurfaces,
    map: Res<NavMap>,
    step: Res<PhysicsStep>,
    events: Res<TickEvents>,
    mut crowd: Local<Crowd>,
    mut commands: Commands,
) {
    let (walkers, mut link_users, mut yielding) = (&ladders.query, Vec::new(), Vec::new());
    // Only a moving navigator reads the crowd, so leave it empty if there is none.
    let is_anyone_moving = states.iter().any(|state| state.status() == NavStatus::Moving);
    crowd.rebuild(members.iter().take_while(|_| is_anyone_moving).filter_map(|member| {
        let entity = member.entity;
        let state = states.get(entity).ok().filter(|_| navigators.contains(entity));
        let role = state
            .map_or(Role::Stranger, |state| role_of(entity, state, &map, |it| states.get(it).ok()));
        let agent = member.to_avoidance_agent(&walkers.body(entity)?, role);
        link_users.extend(state.and_then(|state| LinkUser::new(agent, state, &map)));
        yielding.extend(matches!(role, Role::Yielding { .. }).then_some(agent));
        Some(agent)
    }));
    let scene = Scene {
        map: &map,
        crowd: &crowd,
        link_users: &link_users,
        ladders: &ladders,
        events: &events,
        delta_secs: step.seconds,
    };

    let mut requests = Vec::new();
    for mut item in &mut navigators {
        let (entity, Ok(state)) = (item.entity, states.get(item.entity)) else { continue };
        let way_down =
            way_off_ladder(item.motion, item.plan).filter(|_| state.phase == Phase::Planning);
        let is_moving = state.status() == NavStatus::Moving;
        if !is_moving && way_down.is_none() && state.direction == Vec3::ZERO && !state.is_steering {
            continue;
        }
        // A yielder's rank is its leader's from before this loop, whichever of the two is steered first.
        let role = match state.phase {
            Phase::GivingWay(_) => {
                yielding.iter().find(|it| it.entity == entity).map_or(Role::Stranger, |it| it.role)
            }
            _ => role_of(entity, state, &map, |_| None),
        };
        let Ok(mut state) = states.get_mut(entity) else { continue };
        let area = state.sections.first().and_then(|section| map.area(section.area));
        let steered = area.zip(walkers.body(entity)).map(|(area, body)| {
            let (speed, acceleration) = item.speed_and_acceleration();
            let mut agent = Agent {
                entity,
                settings: item.settings,
                walker: item.walker,
                motion: item.motion,
                previous_plan: item.plan,
                body,
                in_crowd: members.get(entity).ok().map(|it| it.to_avoidance_agent(&body, role)),
                speed,
                acceleration: acceleration.max(MIN_ACCELERATION),
                area,
                scene: &scene,
                state: &mut state,
                actions: default(),
                requests: &mut requests,
            };
            (agent.steer(), agent.actions)
        });
        // A path can't be followed once its area or the walker's body is gone.
        if steered.is_none() && is_moving {
            state.halt(Phase::Planning);
        }
        let (direction, actions) =
            steered.unwrap_or((way_down.unwrap_or_default(), Actions::default()));
        state.direction = direction;
        // When steering ends, write a zero movement once, and then leave the intent to the game.
        let is_steering =
            item.navigator.steers && (state.status() == NavStatus::Moving || way_down.is_some());
        if std::mem::replace(&mut state.is_steering, is_steering) || is_steering {
            let direction = if is_steering { direction } else { Vec3::ZERO };
            item.intent.movement = Vec2::Y * direction.length();
            item.intent.frame = MovementFrame::Toward(direction);
            item.intent.jump |= actions.jump;
            if actions.drop_through {
                commands.entity(entity).try_insert(DropThrough);
            }
        }
    }

    // The order of a query isn't part of the state that is rolled back.
    yielding.sort_unstable_by_key(|it| it.entity.index_u32());
    requests.sort_by_key(|it| it.asker.entity.index_u32());
    let mut marshal = Marshal { states: &mut states, map: &map, crowd: &crowd };
    yielding.iter().for_each(|agent| marshal.release(agent, walkers));
    requests.iter().for_each(|request| marshal.grant(request, walkers));
}
