//! Sets each controller up with the same size and speed, and steers it along its route.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_ahoy::{AhoyPlugins, CharacterController, input::AccumulatedInput};
use bevy_planetwalk::prelude::*;
use bevy_tnua::{
    TnuaGravity,
    builtins::{TnuaBuiltinJump, TnuaBuiltinWalk, TnuaBuiltinWalkConfig},
    prelude::*,
};
use bevy_tnua_avian3d::prelude::*;

use crate::{
    G,
    course::{Ground, Route},
    legs,
};

pub(crate) const SPEED: f32 = 5.0;
/// Tnua floats its capsule, which is how it takes steps.
const TNUA_HEIGHT: f32 = 0.9 + 0.35;
/// Over the highest hill, from the lowest valley.
const BARE_HEIGHT: f32 = 14.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Controller {
    Ours,
    /// Ours with a slope-aligned model.
    Animal,
    /// Ours with a body camera.
    Filmed,
    /// Ours with a skeleton whose feet find the ground.
    Legged,
    /// A kinematic capsule that avian moves, clear of the ground: the least that any controller can cost.
    Bare,
    TnuaRay,
    TnuaShape,
    Ahoy,
}

#[derive(TnuaScheme)]
#[scheme(basis = TnuaBuiltinWalk)]
#[expect(dead_code, reason = "a scheme needs an action, and nobody jumps")]
enum Scheme {
    Jump(TnuaBuiltinJump),
}

#[derive(Resource)]
struct TnuaSettings(Handle<SchemeConfig>);

impl Controller {
    /// `pace` is 1 to walk and 0 to stand.
    pub fn install(self, app: &mut App, ground: Ground, pace: f32) {
        let forward = move |route: &Route, position: &Position| {
            route.left.cross(ground.up(position.0)) * pace
        };
        match self {
            Self::Bare => {
                let steer = move |mut all: Query<(&Route, &Position, &mut LinearVelocity)>| {
                    for (route, position, mut velocity) in &mut all {
                        velocity.set_if_neq(LinearVelocity(SPEED * forward(route, position)));
                    }
                };
                app.add_systems(FixedUpdate, steer);
            }
            Self::Ours | Self::Animal | Self::Filmed | Self::Legged => {
                let steer = move |mut walkers: Query<(&Route, &Position, &mut WalkIntent)>| {
                    for (route, position, mut intent) in &mut walkers {
                        intent.walk_toward(forward(route, position));
                    }
                };
                app.add_plugins(PlanetWalkPlugins::default()).add_systems(FixedUpdate, steer);
                if self == Self::Legged {
                    app.add_systems(Update, legs::swing);
                }
            }
            Self::TnuaRay | Self::TnuaShape => {
                let steer = move |mut walkers: Query<(
                    &Route,
                    &Position,
                    &mut TnuaController<Scheme>,
                    Option<&mut TnuaGravity>,
                )>| {
                    for (route, position, mut controller, gravity) in &mut walkers {
                        controller.basis = TnuaBuiltinWalk {
                            desired_motion: forward(route, position),
                            desired_forward: None,
                        };
                        if let Some(mut gravity) = gravity {
                            gravity.0 = -G * ground.up(position.0);
                        }
                    }
                };
                app.add_plugins((
                    TnuaControllerPlugin::<Scheme>::new(FixedUpdate),
                    TnuaAvian3dPlugin::new(FixedUpdate),
                ))
                .add_systems(FixedUpdate, steer.in_set(TnuaUserControlsSystems));
                let basis =
                    TnuaBuiltinWalkConfig { speed: SPEED, float_height: TNUA_HEIGHT, ..default() };
                let settings = app.world_mut().add_asset(SchemeConfig { basis, jump: default() });
                app.insert_resource(TnuaSettings(settings));
            }
            Self::Ahoy => {
                let steer =
                    move |mut walkers: Query<(&Route, &Position, &mut AccumulatedInput)>| {
                        for (route, position, mut input) in &mut walkers {
                            input.last_movement =
                                Some(forward(route, position).xz() * vec2(1.0, -1.0));
                        }
                    };
                app.add_plugins(AhoyPlugins::default()).add_systems(FixedUpdate, steer);
            }
        }
    }

    /// A character on avian's default layers, so that it collides with the others.
    pub fn spawn(self, world: &mut World, ground: Ground, route: Route) -> Entity {
        let up = ground.up(route.start);
        let height = match self {
            Self::TnuaRay | Self::TnuaShape => TNUA_HEIGHT,
            Self::Bare => BARE_HEIGHT,
            _ => 0.95,
        };
        let pose = Transform::from_translation(route.start + up * height);
        let mut character = world.spawn((route, pose.looking_to(route.left.cross(up), up)));
        let (entity, capsule) = (character.id(), Collider::capsule(0.3, 1.2));
        match self {
            Self::Ours => _ = character.insert(Walker::default()),
            Self::Bare => _ = character.insert((RigidBody::Kinematic, capsule)),
            Self::Legged => _ = character.insert((Walker::default(), children![legs::skeleton()])),
            Self::Animal => {
                _ = character
                    .insert((Walker::default(), children![SlopeAlign::quadruped(1.6, 0.6)]))
            }
            Self::Filmed => {
                let walker = character.insert(Walker::default()).id();
                world.spawn((BodyCam::default(), CameraOf(walker)));
            }
            Self::TnuaRay | Self::TnuaShape => {
                let settings = TnuaConfig::<Scheme>(character.resource::<TnuaSettings>().0.clone());
                character.insert((
                    RigidBody::Dynamic,
                    capsule,
                    TnuaController::<Scheme>::default(),
                    settings,
                ));
                if ground == Ground::Flat {
                    character.insert(LockedAxes::ROTATION_LOCKED);
                } else {
                    character.insert(TnuaGravity(-G * up));
                }
                if self == Self::TnuaShape {
                    character.insert(TnuaAvian3dSensorShape(Collider::cylinder(0.29, 0.0)));
                }
            }
            Self::Ahoy => {
                // At its default rates friction outweighs acceleration, and it stays under its speed.
                let filter = SpatialQueryFilter::from_mask(1);
                let controller = CharacterController {
                    speed: SPEED,
                    acceleration_hz: 30.0,
                    gravity: G,
                    filter,
                    ..default()
                };
                // Its documentation advises a cylinder.
                character.insert((controller, Collider::cylinder(0.3, 1.8), pose));
            }
        }
        entity
    }
}
