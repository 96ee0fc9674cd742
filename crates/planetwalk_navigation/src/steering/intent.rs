//! Turns each navigator's way into this tick's intent.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::PhysicsStep;
use planetwalk_movement::{
    MovementFrame, WalkIntent, WalkPlan, Walker, WalkerBody, WalkerMotion, WalkerQuery,
};

use super::{
    avoiding::{Crowd, Passer},
    goals::Active,
    navigator::{Navigator, NavigatorSettings},
    state::{NavStatus, NavigatorState},
    trip::Trip,
};
use crate::maps::Maps;

pub(crate) fn steer(
    mut navigators: Query<
        (
            Entity,
            (&Navigator, &NavigatorSettings, &Walker, &WalkerMotion, &WalkPlan),
            &mut WalkIntent,
        ),
        Active,
    >,
    mut states: Query<&mut NavigatorState>,
    walkers: Query<
        (Entity, &WalkerMotion, Option<&CollisionLayers>),
        (With<Walker>, Without<Sensor>),
    >,
    (bodies, maps, step): (WalkerQuery, Res<Maps>, Res<PhysicsStep>),
    (mut crowd, mut commands): (Local<Crowd>, Commands),
) {
    let passer = |(entity, motion, layers): (Entity, &WalkerMotion, Option<&CollisionLayers>),
                  body: &WalkerBody| Passer {
        entity,
        position: body.position(),
        velocity: motion.velocity,
        radius: body.radius(),
        height: body.height(),
        layers: layers.copied().unwrap_or_default(),
        remaining: None,
        reached: None,
    };
    let is_anyone_moving = states.iter().any(|state| state.status == NavStatus::Moving);
    crowd.gather(walkers.iter().take_while(|_| is_anyone_moving).filter_map(|walker| {
        let (passer, state) = (passer(walker, &bodies.body(walker.0)?), states.get(walker.0).ok());
        let reached = state
            .filter(|it| it.status == NavStatus::Arrived)
            .and_then(|it| maps.in_world(it.target?));
        let remaining = state.filter(|it| it.status == NavStatus::Moving).map(|it| it.remaining);
        Some(Passer { remaining, reached, ..passer })
    }));

    for (entity, (navigator, settings, walker, motion, plan), mut intent) in &mut navigators {
        let Ok(mut state) = states.get_mut(entity) else {
            continue;
        };
        if state.status != NavStatus::Moving && state.way == Vec3::ZERO && !state.is_steering {
            continue;
        }
        let speed = match (motion.crouching, intent.run) {
            (true, _) => walker.crouch_speed,
            (false, true) => walker.run_speed,
            (false, false) => walker.walk_speed,
        };
        let frame = state.legs.first().and_then(|leg| maps.frame(leg.area));
        let mut jump = false;
        let way = frame.zip(bodies.body(entity)).map(|(frame, body)| {
            let own = walkers
                .get(entity)
                .ok()
                .map(|walker| Passer { remaining: Some(state.remaining), ..passer(walker, &body) });
            let (seconds, maps) = (step.seconds, &*maps);
            let is_wall_loose = motion.wall.is_some_and(|wall| !bodies.is_firm(&body, wall.body));
            let mut trip = Trip {
                is_wall_loose,
                entity,
                settings,
                walker,
                motion,
                plan,
                body,
                speed,
                frame,
                maps,
                seconds,
                state: &mut state,
            };
            match trip.state.crossing {
                Some(crossing) => trip.cross(crossing, &mut commands),
                None => trip.walk(own.map(|own| (own, &*crowd)), &mut jump, &mut commands),
            }
        });
        if way.is_none() && state.status == NavStatus::Moving {
            state.stop(NavStatus::Planning);
        }
        state.way = way.unwrap_or_default();
        let is_steering = navigator.steers && state.status == NavStatus::Moving;
        if std::mem::replace(&mut state.is_steering, is_steering) || is_steering {
            let way = if is_steering { state.way } else { Vec3::ZERO };
            (intent.movement, intent.frame) = (Vec2::Y * way.length(), MovementFrame::Toward(way));
            intent.jump |= jump;
        }
    }
}
