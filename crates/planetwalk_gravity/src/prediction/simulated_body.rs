//! The state of one body in a trajectory prediction, and the models by which it can move.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_collision::BodyMotion;

use crate::orbit::resolve_orbits::Track;

/// The bodies that a prediction moves. All other bodies stay where they are.
#[derive(Default)]
pub(super) struct SimulatedBodies {
    /// The bodies, with each one after those that its motion depends on.
    pub list: Vec<SimulatedBody>,
    /// The index of each body in `list`.
    pub indices: EntityHashMap<usize>,
}

impl SimulatedBodies {
    /// The index of `entity` in `list`, if the prediction moves that entity.
    pub fn index_of(&self, entity: Entity) -> Option<usize> {
        self.indices.get(&entity).copied()
    }
}

/// A copy of a rigid body's motion, which a prediction steps into the future.
pub(super) struct SimulatedBody {
    pub entity: Entity,
    pub model: MotionModel,
    /// The body as it is in the real world, where the prediction starts.
    pub initial: BodyMotion,
    /// The body at the start of the latest step.
    pub step_start: BodyMotion,
    /// The body at the end of the latest step.
    pub step_end: BodyMotion,
    /// The body's latest acceleration in m/s², which its fields pass on to the bodies that they carry.
    pub acceleration: Vec3,
}

impl SimulatedBody {
    pub fn new(
        entity: Entity,
        initial: BodyMotion,
        model: MotionModel,
        acceleration: Vec3,
    ) -> Self {
        Self { entity, model, initial, step_start: initial, step_end: initial, acceleration }
    }

    /// The rigid transform from the body's initial pose to its pose at the start of the latest step.
    pub fn delta_to_step_start(&self) -> PoseDelta {
        self.delta_to(&self.step_start)
    }

    /// The rigid transform from the body's initial pose to its pose at the end of the latest step.
    pub fn delta_to_step_end(&self) -> PoseDelta {
        self.delta_to(&self.step_end)
    }

    fn delta_to(&self, later: &BodyMotion) -> PoseDelta {
        let rotation = later.rotation * self.initial.rotation.inverse();
        PoseDelta { from: self.initial.center, to: later.center, rotation }
    }
}

/// How a prediction moves a body. Each index is that of an earlier body in [`SimulatedBodies::list`].
pub(super) enum MotionModel {
    /// The body follows its orbit exactly.
    OnRails {
        track: Track,
        /// The initial position of the orbit's root.
        root_position: Vec3,
        /// The index of the body that the root is fixed to, if that body moves.
        root_body: Option<usize>,
    },
    /// The body keeps its speed, and its velocity keeps rotating at a constant rate. So a kinematic planet that a game
    /// steers around a circle stays on that circle.
    ConstantTurn {
        /// The angular velocity at which the body's linear velocity rotates, in rad/s.
        turn_rate: Vec3,
    },
    /// The body rests on another body, and moves rigidly with it.
    Resting {
        /// The index of the supporting body.
        ground: usize,
    },
    /// The body moves under gravity, damping and the forces that the game has applied.
    FreeFall(FreeFall),
}

/// The properties that decide how a free body responds to gravity.
pub(super) struct FreeFall {
    /// The collision layers that the body is a member of.
    pub layers: LayerMask,
    /// Another body whose fields are left out.
    pub ignored: Option<Entity>,
    /// The body's dominant field in the previous step, which hysteresis favours.
    pub dominant_field: Option<Entity>,
    pub gravity_scale: f32,
    /// The acceleration from the game's forces in world space, in m/s². It stays constant throughout the prediction.
    pub applied_acceleration: Vec3,
    /// The linear damping, in 1/s.
    pub damping: f32,
    /// A mask with 1 for each world axis that the body can move along, and 0 for each locked axis.
    pub free_axes: Vec3,
    pub max_speed: f32,
}

/// A rigid transform from one pose of a body to another. It rotates about the body's centre of mass, which loses less
/// precision than rotating about the world's origin.
#[derive(Clone, Copy, Default)]
pub(super) struct PoseDelta {
    from: Vec3,
    to: Vec3,
    pub rotation: Quat,
}

impl PoseDelta {
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.to + self.rotation * (point - self.from)
    }

    pub fn inverse_transform_point(&self, point: Vec3) -> Vec3 {
        self.from + self.rotation.inverse() * (point - self.to)
    }
}
