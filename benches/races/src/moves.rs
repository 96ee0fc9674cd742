//! A crowd that performs one of the optional moves, each walker in a lane of its own.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashSet, prelude::*};
use bevy_planetwalk::prelude::*;

use crate::{
    Entry, headless,
    race::{TIMED, WARM_UP},
};

/// In metres. The lanes lie side by side along X, and run toward −Z.
const LANE_WIDTH: f32 = 2.0;
const LANE_LENGTH: f32 = 60.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Move {
    Swim,
    Climb,
    Mantle,
    WallWalk,
    WallSlide,
    WallJump,
    Jetpack,
    FollowCurve,
}

impl Move {
    pub const ALL: [(Self, &str); 8] = [
        (Self::Swim, "swim"),
        (Self::Climb, "climb"),
        (Self::Mantle, "mantle"),
        (Self::WallWalk, "wall walk"),
        (Self::WallSlide, "wall slide"),
        (Self::WallJump, "wall jump"),
        (Self::Jetpack, "jetpack"),
        (Self::FollowCurve, "follow curve"),
    ];

    /// Spawns what the move needs, across all lanes.
    fn spawn_scenery(self, world: &mut World, width: f32) {
        let block = |near_side: f32, top: f32| {
            let pose = Transform::from_xyz(0.0, top - 50.0, -near_side - 0.5 * LANE_LENGTH);
            (RigidBody::Static, Collider::cuboid(width, 100.0, LANE_LENGTH), pose)
        };
        world.spawn(block(-10.0, 0.0));
        match self {
            Self::Swim => {
                world.spawn(WaterVolume::pool(vec3(width, 8.0, 2.0 * LANE_LENGTH)));
            }
            Self::Climb => _ = world.spawn((block(0.4, 90.0), Climbable)),
            Self::WallWalk | Self::WallSlide | Self::WallJump => _ = world.spawn(block(0.4, 90.0)),
            // Ledges that are too high for a jump alone.
            Self::Mantle => {
                for ledge in 0..10_u8 {
                    world.spawn(block(0.4 + 1.5 * f32::from(ledge), 1.8 * f32::from(ledge + 1)));
                }
            }
            Self::Jetpack | Self::FollowCurve => {}
        }
    }

    /// Gives a walker the move, and returns the mode that shows the move at work.
    fn equip(self, walker: &mut EntityWorldMut, start: Vec3) -> WalkMode {
        let curve = [Vec3::ZERO, vec3(0.0, 30.0, -60.0), vec3(0.0, 40.0, -400.0)];
        let (_, mode) = match self {
            Self::Swim => (walker.insert(Swim::default()), Swim::MODE),
            Self::Climb => (walker.insert(Climb::default()), Climb::MODE),
            Self::Mantle => (walker.insert(Mantle::default()), Mantle::MODE),
            Self::WallWalk => (walker.insert(WallWalk::default()), WallWalk::MODE),
            Self::WallSlide => (walker.insert(WallSlide::default()), WallSlide::MODE),
            Self::WallJump => (walker.insert(WallJump::default()), WallJump::MODE),
            Self::Jetpack => (walker.insert(Jetpack::default()), Jetpack::MODE),
            Self::FollowCurve => {
                let curve = FollowCurve::through(curve.map(|point| start + point));
                (walker.insert(curve), FollowCurve::MODE)
            }
        };
        mode
    }

    fn start_height(self) -> f32 {
        match self {
            Self::Swim => 3.3,
            Self::WallSlide | Self::WallJump => 60.0,
            _ => 0.95,
        }
    }
}

pub(crate) fn entry(kind: Move, count: usize) -> Entry {
    let steer = move |mut intents: Query<&mut WalkIntent>| {
        for mut intent in &mut intents {
            intent.walk_toward(Vec3::NEG_Z);
            intent.jump = matches!(kind, Move::Mantle | Move::WallJump);
            intent.rise = f32::from(kind == Move::Jetpack);
        }
    };
    let mut app = headless(|app| {
        app.add_plugins(PlanetWalkPlugins::default()).add_systems(FixedUpdate, steer);
    });
    let world = app.world_mut();
    let width = LANE_WIDTH * (count + 1) as f32;
    kind.spawn_scenery(world, width);
    let mut mode = None;
    for lane in 1..=count {
        let start = vec3(LANE_WIDTH * lane as f32 - 0.5 * width, kind.start_height(), 0.0);
        let mut walker = world.spawn((Walker::default(), Transform::from_translation(start)));
        mode = Some(kind.equip(&mut walker, start));
    }

    let mut performers = EntityHashSet::default();
    let inspect = move |world: &mut World, tick: u32| {
        if tick >= WARM_UP && performers.len() < count {
            let mut walkers = world.query::<(Entity, &WalkerMotion)>();
            let in_mode = walkers.iter(world).filter(|(_, motion)| motion.mode == mode);
            performers.extend(in_mode.map(|(entity, _)| entity));
        }
        if tick + 1 == WARM_UP + TIMED && performers.len() < count {
            return Err(format!("only {} walkers made the move", performers.len()));
        }
        Ok(())
    };
    Entry { app, inspect: Box::new(inspect) }
}
