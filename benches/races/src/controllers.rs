//! Sets each controller up with the same size, speed and jump height, and steers it along its route.

use avian3d::prelude::*;
use bevy::{prelude::*, time::Stopwatch};
use bevy_ahoy::{AhoyPlugins, CharacterController, input::AccumulatedInput};
use bevy_planetwalk::prelude::*;
use bevy_tnua::{
    TnuaGravity,
    builtins::{TnuaBuiltinJump, TnuaBuiltinJumpConfig, TnuaBuiltinWalk, TnuaBuiltinWalkConfig},
    prelude::*,
};
use bevy_tnua_avian3d::prelude::*;

use crate::{
    G,
    ground::Ground,
    legs,
    planet_motion::{self, Floor},
    route::{Input, Route},
};

pub(crate) const SPEED: f32 = 5.0;
/// Our default, in metres.
const JUMP_HEIGHT: f32 = 1.2;
/// Tnua knows the ground's velocity only while its sensor reaches the ground. On a planet that
/// moves, the sensor reaches this many metres further down, which covers a whole jump.
const TNUA_CLING_DISTANCE: f32 = 3.0;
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
    /// Ours with that skeleton, but without leg IK.
    Skeleton,
    /// A kinematic capsule that avian moves, clear of the ground: the least that any controller can cost.
    Bare,
    TnuaRay,
    TnuaShape,
    Ahoy,
}

#[derive(TnuaScheme)]
#[scheme(basis = TnuaBuiltinWalk)]
enum Scheme {
    Jump(TnuaBuiltinJump),
}

#[derive(Resource)]
struct TnuaSettings(Handle<SchemeConfig>);

impl Controller {
    /// Adds the controller's plugins, and a system that writes its input in every tick.
    pub fn install(self, app: &mut App, ground: Ground, is_moving: bool) {
        let input = move |route: &mut Route, up| {
            if is_moving { route.advance(up) } else { Input::default() }
        };
        match self {
            Self::Bare => {
                let steer = move |mut all: Query<(&mut Route, &Position, &mut LinearVelocity)>| {
                    for (mut route, position, mut velocity) in &mut all {
                        let input = input(&mut route, ground.up(position.0));
                        velocity.set_if_neq(LinearVelocity(SPEED * input.direction));
                    }
                };
                app.add_systems(FixedUpdate, steer);
            }
            Self::Ours | Self::Animal | Self::Filmed | Self::Legged | Self::Skeleton => {
                let steer = move |floor: Single<&Position, With<Floor>>,
                                  mut walkers: Query<(
                    &mut Route,
                    &Position,
                    &mut WalkIntent,
                    &mut Look,
                )>| {
                    for (mut route, position, mut intent, mut look) in &mut walkers {
                        let input = input(&mut route, ground.up(position.0 - floor.0));
                        intent.walk_toward(input.direction);
                        intent.jump |= input.jump_pressed;
                        // The body follows the view, so it faces where it goes, as Tnua's does.
                        if is_moving {
                            look.yaw += input.turn;
                        }
                    }
                };
                app.add_plugins(PlanetWalkPlugins::default()).add_systems(FixedUpdate, steer);
                if matches!(self, Self::Legged | Self::Skeleton) {
                    app.add_systems(Update, legs::swing);
                }
            }
            Self::TnuaRay | Self::TnuaShape => {
                let steer = move |floor: Single<&Position, With<Floor>>,
                                  mut walkers: Query<(
                    &mut Route,
                    &Position,
                    &mut TnuaController<Scheme>,
                    Option<&mut TnuaGravity>,
                )>| {
                    for (mut route, position, mut controller, gravity) in &mut walkers {
                        let up = ground.up(position.0 - floor.0);
                        let input = input(&mut route, up);
                        controller.basis = TnuaBuiltinWalk {
                            desired_motion: input.direction,
                            desired_forward: Dir3::new(input.direction).ok(),
                        };
                        controller.initiate_action_feeding();
                        if input.jump_held {
                            controller.action(Scheme::Jump(default()));
                        }
                        if let Some(mut gravity) = gravity {
                            gravity.0 = -G * up;
                        }
                    }
                };
                app.add_plugins((
                    TnuaControllerPlugin::<Scheme>::new(FixedUpdate),
                    TnuaAvian3dPlugin::new(FixedUpdate),
                ))
                .add_systems(FixedUpdate, steer.in_set(TnuaUserControlsSystems));
                let mut basis =
                    TnuaBuiltinWalkConfig { speed: SPEED, float_height: TNUA_HEIGHT, ..default() };
                if ground.moves() {
                    basis.cling_distance = TNUA_CLING_DISTANCE;
                }
                let jump = TnuaBuiltinJumpConfig { height: JUMP_HEIGHT, ..default() };
                let settings = app.world_mut().add_asset(SchemeConfig { basis, jump });
                app.insert_resource(TnuaSettings(settings));
            }
            Self::Ahoy => {
                let steer = move |mut walkers: Query<(&mut Route, &mut AccumulatedInput)>| {
                    for (mut route, mut accumulated) in &mut walkers {
                        let input = input(&mut route, Vec3::Y);
                        accumulated.last_movement = Some(input.direction.xz() * vec2(1.0, -1.0));
                        if input.jump_pressed {
                            accumulated.jumped = Some(Stopwatch::new());
                        }
                    }
                };
                app.add_plugins(AhoyPlugins::default()).add_systems(FixedUpdate, steer);
            }
        }
    }

    /// How high above the ground a character's centre starts, in metres.
    pub fn standing_height(self) -> f32 {
        match self {
            Self::TnuaRay | Self::TnuaShape => TNUA_HEIGHT,
            Self::Bare => BARE_HEIGHT,
            _ => 0.95,
        }
    }

    /// A character on avian's default layers, so that it collides with the others.
    pub fn spawn(self, world: &mut World, ground: Ground, route: Route) -> Entity {
        let up = ground.up(route.start);
        let mut pose = Transform::from_translation(route.start + up * self.standing_height());
        // A rotation can round a new collider's scale off 1, and avian then builds a convex hull
        // for a moment. The peers are spared that memory, and Tnua turns upright in the warm-up.
        if matches!(self, Self::Ours | Self::Animal | Self::Filmed | Self::Legged | Self::Skeleton)
        {
            pose.look_to(route.forward, up);
        }
        let mut character = world.spawn((route, pose));
        let (entity, capsule) = (character.id(), Collider::capsule(0.3, 1.2));
        match self {
            Self::Ours => _ = character.insert(Walker::default()),
            Self::Bare => _ = character.insert((RigidBody::Kinematic, capsule)),
            Self::Legged => {
                _ = character.insert((Walker::default(), children![(legs::skeleton(), legs::ik())]))
            }
            Self::Skeleton => {
                _ = character.insert((Walker::default(), children![legs::skeleton()]))
            }
            Self::Animal => {
                _ = character
                    .insert((Walker::default(), children![SlopeAlign::quadruped(1.6, 0.6)]))
            }
            Self::Filmed => {
                character.insert(Walker::default());
                world.spawn((BodyCam::default(), CameraOf(entity)));
            }
            Self::TnuaRay | Self::TnuaShape => {
                let settings = TnuaConfig::<Scheme>(character.resource::<TnuaSettings>().0.clone());
                character.insert((
                    RigidBody::Dynamic,
                    capsule,
                    TnuaController::<Scheme>::default(),
                    settings,
                    // Friction would make the capsule stick to walls instead of sliding along them.
                    Friction::ZERO.with_combine_rule(CoefficientCombine::Min),
                    LinearVelocity(planet_motion::start_velocity(ground, route.start)),
                ));
                if ground.is_planet() {
                    character.insert(TnuaGravity(-G * up));
                } else {
                    character.insert(LockedAxes::ROTATION_LOCKED.unlock_rotation_y());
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
                    jump_height: JUMP_HEIGHT,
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
