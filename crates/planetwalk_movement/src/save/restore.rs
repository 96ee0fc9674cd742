//! Puts a saved walker into a world. Everything that can fail is done before anything changes.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, system::RunSystemOnce},
    prelude::*,
};
use planetwalk_collision::{Bodies, WorldPoses, avian_compat::set_tick_transform};
use planetwalk_core::Lineage;

use super::{
    first_tick::JustRestored,
    format::{SavedEntity, SavedFrame, SavedIntent, SavedPose, SavedSupport},
};
use crate::{
    Gaze, Lean, Look, MovementFrame, Suspended, WalkIntent, WalkMode, Walker, WalkerMotion,
    WalkerSave, WalkerSaveError, WalkerState,
    avian_sync::state::{Placement, SyncState},
    jump::state::{FlightPath, FlightState, JumpState},
    move_stage::contacts::SurfaceContacts,
    plan::state::ControlState,
    platform::{
        carrier::Carrier,
        coupling::{Coupling, Rider},
    },
    pose::history::PoseHistory,
    stance::{
        orientation::{LookOwner, Orientation},
        shape::Stance,
    },
};

/// If several entities have the name of the saved ground or seat, the nearest is accepted only if it puts the walker
/// within this many metres of its saved position.
const MAX_MATCH_DISTANCE: f32 = 1.0;

/// A ground or a seat in this world, and the world-space pose that the walker would have on it.
type Found = (Entity, Transform);

impl WalkerSave {
    /// Restores this save to `walker`, which may be new or not. Spawn the level first.
    ///
    /// The walker's ground or seat is found by its `Name`, and the walker keeps its pose relative to that, wherever it
    /// is now. If the ground is missing, the walker gets its saved pose in world space.
    ///
    /// # Errors
    /// If `walker` is not a walker, the save is damaged, or its seat can't be found. Nothing changes then.
    pub fn restore(&self, world: &mut World, walker: Entity) -> Result<(), WalkerSaveError> {
        self.restore_mapped(world, walker, &EntityHashMap::new())
    }

    /// Like [`restore`](Self::restore), with a map from the saved world's entities to this one's, such as
    /// `DynamicWorld::write_to_world` fills. The map wins over names.
    ///
    /// # Errors
    /// As for [`restore`](Self::restore).
    pub fn restore_mapped(
        &self,
        world: &mut World,
        walker: Entity,
        map: &EntityHashMap<Entity>,
    ) -> Result<(), WalkerSaveError> {
        self.check()?;
        world.flush();
        if world.get::<Walker>(walker).is_none() {
            return Err(WalkerSaveError::NotAWalker(walker));
        }
        let found = match &self.support {
            SavedSupport::Seat { seat, pose } => {
                Some(self.locate_support(world, walker, map, seat, pose)?)
            }
            SavedSupport::Ground { body, pose, .. } => {
                self.locate_support(world, walker, map, body, pose).ok()
            }
            _ => None,
        };
        let moves = self.read_moves(world, map, found.map(|(entity, _)| entity))?;
        let pose = found.map_or(self.pose.transform(), |(_, pose)| pose);
        let mut state = self.state_at(pose);
        if let (SavedSupport::Ground { .. }, Some((ground, _))) = (&self.support, found) {
            // Attach the walker now, so that it follows whatever the game does to that ground before its first tick.
            let body = world.run_system_once(move |bodies: Bodies| bodies.get(ground));
            let rider = Rider { origin: state.position, up: state.up(), pivot: Vec3::ZERO };
            let attach = |body| Carrier::new(ground, Coupling::Full, &body, &rider, Vec3::ZERO);
            state.carrier = body.ok().flatten().map(attach);
        }
        state.sync.written_velocity = state.velocity + state.frame_velocity();
        self.set_parent_and_transform(world, walker, pose, found.map(|(entity, _)| entity));
        self.write_components(world, walker, state);
        moves.apply(world, walker);
        Ok(())
    }

    /// Finds the saved ground or seat in `world`, given the walker's `local` pose on it.
    fn locate_support(
        &self,
        world: &mut World,
        walker: Entity,
        map: &EntityHashMap<Entity>,
        saved: &SavedEntity,
        local: &SavedPose,
    ) -> Result<Found, WalkerSaveError> {
        let is_seat = matches!(self.support, SavedSupport::Seat { .. });
        let candidates = saved.candidates(world, map, |world, entity| {
            world.lineage(entity).all(|ancestor| ancestor != walker)
                && (is_seat || world.get::<RigidBody>(entity).is_some())
        });
        let is_alone = candidates.len() == 1;
        let matches = candidates.iter().zip(poses_of(world, &candidates)).map(|(&entity, pose)| {
            let pose = if is_seat { pose } else { pose.with_scale(Vec3::ONE) };
            (entity, pose * local.transform())
        });
        let distance = |(_, pose): &Found| pose.translation.distance(self.pose.position);
        let valid = matches.filter(|place| distance(place).is_finite() && place.1.is_finite());
        let name = saved.names.first().cloned();
        match valid.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            Some(found) if is_alone || distance(&found) < MAX_MATCH_DISTANCE => Ok(found),
            Some(_) => Err(WalkerSaveError::AmbiguousSeat(name.unwrap_or_default())),
            None => Err(WalkerSaveError::UnknownSeat(name)),
        }
    }

    /// The state of the saved walker at the world-space `pose`, without ground or carrier.
    fn state_at(&self, pose: Transform) -> WalkerState {
        let (rotation, footing) = (pose.rotation.normalize(), self.footing);
        let velocity = rotation * self.velocity;
        let mut state = WalkerState {
            sync: SyncState { placement: Placement::Placed, ..default() },
            position: pose.translation,
            orientation: Orientation {
                frame: (rotation * Quat::from_rotation_y(-self.body_yaw)).normalize(),
                body_yaw: self.body_yaw,
                turns_freely: self.turns_freely,
                weightless_up: footing.weightless_up.and_then(|up| (rotation * up).try_normalize()),
                ..default()
            },
            velocity,
            achieved_velocity: velocity,
            contacts: SurfaceContacts { air_time: footing.air_time, ..default() },
            jump: JumpState {
                coyote_left: footing.coyote_left,
                buffered_press_age: footing.jump_waiting,
                rise_speed: footing.jump_speed,
            },
            flight: FlightState {
                path: if footing.thrown { FlightPath::Ballistic } else { FlightPath::Curved },
                external_speed: footing.given_speed,
            },
            stance: Stance { crouching: self.crouching, curl: self.curl },
            control: ControlState {
                mode: self.mode.as_ref().map(|(name, priority)| WalkMode::new(name, *priority)),
                input_latch: None,
            },
            ..default()
        };
        if self.looks_by_itself {
            state.orientation.look_owner = LookOwner::Walker { turned: 0.0 };
        }
        if self.support == SavedSupport::Arriving {
            state.sync.placement = Placement::Teleported { at_rest: velocity == Vec3::ZERO };
        }
        state
    }

    /// Sets the walker's parent and `Transform`. A parent that is not a seat belongs to the game, and stays.
    fn set_parent_and_transform(
        &self,
        world: &mut World,
        walker: Entity,
        pose: Transform,
        found: Option<Entity>,
    ) {
        let was_seated = world.get::<Suspended>(walker).is_some();
        let own_parent = world.get(walker).map(ChildOf::parent).filter(|_| !was_seated);
        let (parent, local) = match (&self.support, own_parent) {
            (SavedSupport::Seat { pose, .. }, _) => (found, pose.transform()),
            (SavedSupport::Suspended, _) | (_, None) => (None, pose),
            (_, Some(parent)) => {
                let ancestor = poses_of(world, &[parent]).pop().unwrap_or_default();
                (own_parent, GlobalTransform::from(pose).reparented_to(&ancestor.into()))
            }
        };
        let Ok(mut entity) = world.get_entity_mut(walker) else {
            return;
        };
        let scale = entity.get::<Transform>().map_or(Vec3::ONE, |own| own.scale);
        set_tick_transform(&mut entity, local.with_scale(scale));
        match parent {
            Some(parent) => entity.insert(ChildOf(parent)),
            None => entity.remove::<ChildOf>(),
        };
    }

    /// Inserts the restored state, and the components that are copies of it.
    fn write_components(&self, world: &mut World, walker: Entity, state: WalkerState) {
        let Ok(mut entity) = world.get_entity_mut(walker) else {
            return;
        };
        if let Some(mut history) = entity.get_mut::<PoseHistory>() {
            history.cut();
        }
        entity.remove::<JustRestored>().insert((
            (Position(state.position), Rotation(state.body_rotation())),
            LinearVelocity(state.sync.written_velocity),
            Look { yaw: self.look_yaw, pitch: self.look_pitch },
            (self.intent.restored(), Lean::default(), Gaze::default()),
            (WalkerMotion::of(&state), state),
        ));
        match self.support {
            SavedSupport::Seat { .. } | SavedSupport::Suspended => entity.insert(Suspended),
            SavedSupport::Ground { riding, .. } => {
                entity.remove::<Suspended>().insert(JustRestored { riding, footing: self.footing })
            }
            SavedSupport::World | SavedSupport::Arriving => entity.remove::<Suspended>(),
        };
    }
}

/// The world-space poses of `entities`.
fn poses_of(world: &mut World, entities: &[Entity]) -> Vec<Transform> {
    let entities = entities.to_vec();
    let poses =
        move |poses: WorldPoses| entities.iter().map(|it| poses.get(*it).0).collect::<Vec<_>>();
    world.run_system_once(poses).unwrap_or_default()
}

impl SavedPose {
    fn transform(&self) -> Transform {
        Transform::from_translation(self.position).with_rotation(self.rotation.normalize())
    }
}

impl SavedIntent {
    fn restored(self) -> WalkIntent {
        let Self { movement, frame, run, crouch, lean, jump, cut_jump, rise, brake, turn } = self;
        let frame = match frame {
            SavedFrame::Look => MovementFrame::Look,
            SavedFrame::Camera(rotation) => MovementFrame::Camera(rotation),
            SavedFrame::CameraAt(place, rotation) => MovementFrame::CameraAt(place, rotation),
            SavedFrame::Toward(direction) => MovementFrame::Toward(direction),
        };
        WalkIntent { movement, frame, run, crouch, lean, jump, cut_jump, rise, brake, turn }
    }
}
