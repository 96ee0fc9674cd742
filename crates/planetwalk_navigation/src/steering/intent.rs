//! The system that steers each navigator, and writes the result to its `WalkIntent`.

use avian3d::prelude::*;
use bevy::{ecs::query::QueryData, prelude::*};
use planetwalk_core::{PhysicsStep, TickEvents};
use planetwalk_movement::{
    MovementFrame, WalkIntent, WalkPlan, Walker, WalkerBody, WalkerMotion, WalkerQuery,
};

use super::{
    agent::Agent,
    avoidance::{AvoidanceAgent, Crowd},
    goals::Active,
    navigator::{Navigator, NavigatorSettings},
    state::{NavStatus, NavigatorState},
};
use crate::map::NavMap;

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
    intent: &'static mut WalkIntent,
}

/// The components of any walker that local avoidance needs.
#[derive(QueryData)]
pub(crate) struct CrowdMember {
    entity: Entity,
    motion: &'static WalkerMotion,
    layers: Option<&'static CollisionLayers>,
}

impl CrowdMemberItem<'_, '_> {
    /// Describes the walker for local avoidance, as one that has no goal.
    fn to_avoidance_agent(&self, body: &WalkerBody) -> AvoidanceAgent {
        AvoidanceAgent {
            entity: self.entity,
            position: body.position(),
            velocity: self.motion.velocity,
            radius: body.radius(),
            height: body.height(),
            layers: self.layers.copied().unwrap_or_default(),
            remaining: None,
            reached_goal: None,
        }
    }
}

/// Computes each navigator's direction for this tick, and writes it to the walker's intent.
pub(crate) fn steer_navigators(
    mut navigators: Query<SteeredWalker, Active>,
    mut states: Query<&mut NavigatorState>,
    members: Query<CrowdMember, (With<Walker>, Without<Sensor>)>,
    walkers: WalkerQuery,
    map: Res<NavMap>,
    step: Res<PhysicsStep>,
    events: Res<TickEvents>,
    mut crowd: Local<Crowd>,
) {
    // Only a moving navigator reads the crowd, so leave it empty if there is none.
    let is_anyone_moving = states.iter().any(|state| state.status == NavStatus::Moving);
    crowd.rebuild(members.iter().take_while(|_| is_anyone_moving).filter_map(|member| {
        let agent = member.to_avoidance_agent(&walkers.body(member.entity)?);
        let state = states.get(member.entity).ok();
        let reached_goal = state
            .filter(|state| state.status == NavStatus::Arrived)
            .and_then(|state| map.to_world(state.target?));
        let remaining = state.filter(|it| it.status == NavStatus::Moving).map(|it| it.remaining);
        Some(AvoidanceAgent { remaining, reached_goal, ..agent })
    }));

    for SteeredWalkerItem { entity, navigator, settings, walker, motion, plan, mut intent } in
        &mut navigators
    {
        let Ok(mut state) = states.get_mut(entity) else {
            continue;
        };
        if state.status != NavStatus::Moving && state.direction == Vec3::ZERO && !state.is_steering
        {
            continue;
        }
        let speed = match (motion.crouching, intent.run) {
            (true, _) => walker.crouch_speed,
            (false, true) => walker.run_speed,
            (false, false) => walker.walk_speed,
        };
        let area = state.sections.first().and_then(|section| map.area(section.area));
        let mut jump = false;
        let direction = area.zip(walkers.body(entity)).map(|(area, body)| {
            let in_crowd = members.get(entity).ok().map(|member| AvoidanceAgent {
                remaining: Some(state.remaining),
                ..member.to_avoidance_agent(&body)
            });
            let mut agent = Agent {
                entity,
                settings,
                walker,
                motion,
                previous_plan: plan,
                is_wall_movable: motion.wall.is_some_and(|wall| !walkers.is_firm(&body, wall.body)),
                body,
                in_crowd,
                speed,
                area,
                map: &map,
                crowd: &crowd,
                events: &events,
                delta_secs: step.seconds,
                state: &mut state,
            };
            match agent.state.crossing {
                Some(crossing) => agent.cross_link(crossing),
                None => agent.walk(&mut jump),
            }
        });
        // A path can't be followed once its area or the walker's body is gone.
        if direction.is_none() && state.status == NavStatus::Moving {
            state.stop(NavStatus::Planning);
        }
        state.direction = direction.unwrap_or_default();
        // When steering ends, write a zero movement once, and then leave the intent to the game.
        let is_steering = navigator.steers && state.status == NavStatus::Moving;
        if std::mem::replace(&mut state.is_steering, is_steering) || is_steering {
            let direction = if is_steering { state.direction } else { Vec3::ZERO };
            intent.movement = Vec2::Y * direction.length();
            intent.frame = MovementFrame::Toward(direction);
            intent.jump |= jump;
        }
    }
}
