//! Puts a saved walker into a world. All that can fail is done before anything changes.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity::EntityHashMap, system::RunSystemOnce},
    prelude::*,
};
use planetwalk_collision::{Bodies, WorldPoses, avian_compat::set_tick_transform};

use super::{
    error::WalkerSaveError,
    finding::lineage,
    format::{SavedEntity, SavedFrame, SavedIntent, SavedPose, SavedSupport, WalkerSave},
    settling::Restored,
};
use crate::{
    Gaze, Lean, Look, MovementFrame, Suspended, WalkIntent, WalkMode, Walker, WalkerMotion,
    WalkerState,
    carrier::{Carrier, Grip, Rider},
    pose::PoseHistory,
    shape::Stance,
    state::{Flight, LookOwner, Placement},
};

/// Of several entities with one name, that is meant which puts the walker within this many metres of
/// where it was.
const SAME_PLACE: f32 = 1.0;

/// A ground or a seat in this world, and the walker's pose in the world if it is on that.
type Found = (Entity, Transform);

impl WalkerSave {
    /// Puts `walker`, new or not, where the saved one was. Spawn the level first.
    ///
    /// Its ground or seat is found by its `Name`, and the walker keeps its place on that wherever it
    /// now is. Without that ground, it gets its pose in the world.
    ///
    /// # Errors
    /// If `walker` is no walker, the save is damaged, or its seat can't be found. Nothing changes then.
    pub fn restore(&self, world: &mut World, walker: Entity) -> Result<(), WalkerSaveError> {
        self.restore_mapped(world, walker, &EntityHashMap::new())
    }

    /// The same as [`restore`](Self::restore), with a map from the saved world's entities to this
    /// one's, such as `DynamicWorld::write_to_world` fills. The map wins over names.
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
            SavedSupport::Seat { seat, pose } => Some(self.find(world, walker, map, seat, pose)?),
            SavedSupport::Ground { body, pose, .. } => {
                self.find(world, walker, map, body, pose).ok()
            }
            _ => None,
        };
        let moves = self.read_moves(world, map, found.map(|(entity, _)| entity))?;
        let pose = found.map_or(self.pose.transform(), |(_, pose)| pose);
        let mut state = self.state_at(pose);
        if let (SavedSupport::Ground { .. }, Some((ground, _))) = (&self.support, found) {
            // Until its first tick it follows whatever else the game does to that ground.
            let body = world.run_system_once(move |bodies: Bodies| bodies.get(ground));
            let rider = Rider { origin: state.position, up: state.up(), pivot: Vec3::ZERO };
            let board = |body| Carrier::new(ground, Grip::Whole, &body, &rider, Vec3::ZERO);
            state.carrier = body.ok().flatten().map(board);
        }
        state.written_velocity = state.velocity + state.frame_velocity();
        self.place(world, walker, pose, found.map(|(entity, _)| entity));
        self.write(world, walker, state);
        moves.put_on(world, walker);
        Ok(())
    }

    fn find(
        &self,
        world: &mut World,
        walker: Entity,
        map: &EntityHashMap<Entity>,
        saved: &SavedEntity,
        local: &SavedPose,
    ) -> Result<Found, WalkerSaveError> {
        let is_seat = matches!(self.support, SavedSupport::Seat { .. });
        let candidates = saved.candidates(world, map, |world, entity| {
            lineage(world, entity).all(|above| above != walker)
                && (is_seat || world.get::<RigidBody>(entity).is_some())
        });
        let is_alone = candidates.len() == 1;
        let places = candidates.iter().zip(poses_of(world, &candidates)).map(|(&entity, pose)| {
            let pose = if is_seat { pose } else { pose.with_scale(Vec3::ONE) };
            (entity, pose * local.transform())
        });
        let miss = |(_, pose): &Found| pose.translation.distance(self.pose.position);
        let usable = places.filter(|place| miss(place).is_finite() && place.1.is_finite());
        let name = saved.names.first().cloned();
        match usable.min_by(|a, b| miss(a).total_cmp(&miss(b))) {
            Some(found) if is_alone || miss(&found) < SAME_PLACE => Ok(found),
            Some(_) => Err(WalkerSaveError::AmbiguousSeat(name.unwrap_or_default())),
            None => Err(WalkerSaveError::UnknownSeat(name)),
        }
    }

    fn state_at(&self, pose: Transform) -> WalkerState {
        let (rotation, footing) = (pose.rotation.normalize(), self.footing);
        let velocity = rotation * self.velocity;
        let mut state = WalkerState {
            placement: Placement::Settled,
            position: pose.translation,
            frame: (rotation * Quat::from_rotation_y(-self.body_yaw)).normalize(),
            body_yaw: self.body_yaw,
            velocity,
            achieved_velocity: velocity,
            air_time: footing.air_time,
            coyote_left: footing.coyote_left,
            jump_waiting: footing.jump_waiting,
            jump_speed: footing.jump_speed,
            flight: if footing.thrown { Flight::Thrown } else { Flight::Own },
            given_speed: footing.given_speed,
            stance: Stance { crouching: self.crouching, curl: self.curl },
            mode: self.mode.as_ref().map(|(name, priority)| WalkMode::new(name, *priority)),
            turns_freely: self.turns_freely,
            weightless_up: footing.weightless_up.and_then(|up| (rotation * up).try_normalize()),
            ..default()
        };
        if self.looks_by_itself {
            state.look_owner = LookOwner::Walker { turned: 0.0 };
        }
        if self.support == SavedSupport::Arriving {
            state.placement = Placement::Arrived { at_rest: velocity == Vec3::ZERO };
        }
        state
    }

    /// Sets the walker's parent and `Transform`. A parent that is no seat is the game's, and stays.
    fn place(&self, world: &mut World, walker: Entity, pose: Transform, found: Option<Entity>) {
        let was_seated = world.get::<Suspended>(walker).is_some();
        let own_parent = world.get(walker).map(ChildOf::parent).filter(|_| !was_seated);
        let (parent, local) = match (&self.support, own_parent) {
            (SavedSupport::Seat { pose, .. }, _) => (found, pose.transform()),
            (SavedSupport::Suspended, _) | (_, None) => (None, pose),
            (_, Some(parent)) => {
                let above = poses_of(world, &[parent]).pop().unwrap_or_default();
                (own_parent, GlobalTransform::from(pose).reparented_to(&above.into()))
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

    fn write(&self, world: &mut World, walker: Entity, state: WalkerState) {
        let Ok(mut entity) = world.get_entity_mut(walker) else {
            return;
        };
        if let Some(mut history) = entity.get_mut::<PoseHistory>() {
            history.cut();
        }
        entity.remove::<Restored>().insert((
            (Position(state.position), Rotation(state.body_rotation())),
            LinearVelocity(state.written_velocity),
            Look { yaw: self.look_yaw, pitch: self.look_pitch },
            (self.intent.restored(), Lean::default(), Gaze::default()),
            (WalkerMotion::of(&state), state),
        ));
        match self.support {
            SavedSupport::Seat { .. } | SavedSupport::Suspended => entity.insert(Suspended),
            SavedSupport::Ground { riding, .. } => {
                entity.remove::<Suspended>().insert(Restored { riding, footing: self.footing })
            }
            SavedSupport::World | SavedSupport::Arriving => entity.remove::<Suspended>(),
        };
    }
}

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
