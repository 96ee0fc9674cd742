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
};

pub(crate) const SPEED: f32 = 5.0;
/// Tnua floats its capsule, which is how it takes steps.
const TNUA_HEIGHT: f32 = 0.9 + 0.35;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Controller {
    Ours,
    /// Ours, colliding with each other as they do by default.
    Colliding,
    /// Ours with a slope-aligned model.
    Animal,
    /// Ours with a body camera.
    Filmed,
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
            Self::Ours | Self::Colliding | Self::Animal | Self::Filmed => {
                let steer = move |mut walkers: Query<(&Route, &Position, &mut WalkIntent)>| {
                    for (route, position, mut intent) in &mut walkers {
                        intent.walk_toward(forward(route, position));
                    }
                };
                app.add_plugins(PlanetWalkPlugins::default()).add_systems(FixedUpdate, steer);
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

    pub fn spawn(self, world: &mut World, ground: Ground, route: Route) -> Entity {
        let up = ground.up(route.start);
        let is_tnua = matches!(self, Self::TnuaRay | Self::TnuaShape);
        let place = route.start + up * if is_tnua { TNUA_HEIGHT } else { 0.95 };
        let pose = Transform::from_translation(place);
        // Characters collide with the course, and not with each other.
        let mut character = world.spawn((
            route,
            CollisionLayers::new(2, 1),
            pose.looking_to(route.left.cross(up), up),
        ));
        let (entity, capsule) = (character.id(), Collider::capsule(0.3, 1.2));
        match self {
            Self::Ours => _ = character.insert(Walker::default()),
            Self::Colliding => {
                _ = character.insert((Walker::default(), CollisionLayers::default()))
            }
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
