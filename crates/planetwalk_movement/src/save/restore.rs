//! Puts a saved walker into a world. Everything that can fail is done before anything changes.

use avian3d::prelude::*;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use planetwalk_collision::{
    Bodies, BodyMotion, avian_compat::set_tick_transform, finish_shift_by_hand,
};
use planetwalk_core::{
    relocation::{Relocate, Relocation},
    saves::{EntityFinder, LoadedState},
};

use super::{
    first_tick::JustRestored,
    format::{SavedFrame, SavedIntent, SavedSupport},
    locate::{self, poses_of},
};
use crate::{
    Gaze, Lean, Look, MovementFrame, Suspended, WalkIntent, WalkMode, Walker, WalkerMotion,
    WalkerSave, WalkerSaveError, WalkerState,
    avian_sync::state::{Placement, SyncState},
    jump::state::{FlightPath, FlightState, JumpState},
    limp::components::Fallen,
    move_stage::contacts::SurfaceContacts,
    plan::state::ControlState,
    platform::{
        carrier::Carrier,
        coupling::{Coupling, Rider},
    },
    pose::history::PoseHistory,
    stance::{
        capsule::Capsule,
        orientation::{LookOwner, Orientation},
        shape::Stance,
    },
    surface::TractionMemory,
};

impl WalkerSave {
    /// Restores this save to `walker`, which may be new or not. Spawn the level first.
    ///
    /// The walker's ground or seat is found by its `Name`, and the walker keeps its pose relative to that, wherever it
    /// is now. If the ground is missing, the walker keeps its place over its planet, or else in the world.
    ///
    /// # Errors
    /// If `walker` is not a walker, the save is damaged, or its seat or its orbiting planet can't be found. Nothing
    /// changes then.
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
        world.flush();
        finish_shift_by_hand(world);
        self.restore_with(world, walker, &EntityFinder::new(map.clone(), false))
    }

    /// Returns the error that [`restore_with`](Self::restore_with) would, and changes nothing.
    #[doc(hidden)]
    pub fn check_with(
        &self,
        world: &mut World,
        walker: Entity,
        finder: &EntityFinder,
    ) -> Result<(), WalkerSaveError> {
        self.prepare(world, walker, finder).map(|_| ())
    }

    fn prepare(
        &self,
        world: &mut World,
        walker: Entity,
        finder: &EntityFinder,
    ) -> Result<(locate::Placement, LoadedState), WalkerSaveError> {
        self.check()?;
        if world.get::<Walker>(walker).is_none() {
            return Err(WalkerSaveError::NotAWalker(walker));
        }
        let place = self.locate(world, walker, finder)?;
        let moves = self.read_moves(world, finder, place.support)?;
        Ok((place, moves))
    }

    /// Like [`restore`](Self::restore), with a finder that many saves can share.
    #[doc(hidden)]
    pub fn restore_with(
        &self,
        world: &mut World,
        walker: Entity,
        finder: &EntityFinder,
    ) -> Result<(), WalkerSaveError> {
        let (locate::Placement { support, pose }, moves) = self.prepare(world, walker, finder)?;
        let mut state = self.state_at(pose);
        if let (SavedSupport::Ground { .. }, Some(ground)) = (&self.support, support) {
            // Attach the walker now, so that it follows whatever the game does to that ground before its first tick.
            let body = world.run_system_cached_with(motion_of, ground);
            let rider = Rider { origin: state.position, up: state.up(), pivot: Vec3::ZERO };
            let attach = |body| Carrier::new(ground, Coupling::Full, &body, &rider, Vec3::ZERO);
            state.carrier = body.ok().flatten().map(attach);
        }
        state.sync.written_velocity = state.velocity + state.frame_velocity();
        self.set_parent_and_transform(world, walker, pose, support);
        let moved = self.relocation_to(pose.translation, pose.rotation);
        self.write_components(world, walker, state, &moved);
        moves.apply(world, walker, &moved);
        if let Ok(mut entity) = world.get_entity_mut(walker)
            && let Some(traction) = entity.take::<TractionMemory>()
            && let Some(mut state) = entity.get_mut::<WalkerState>()
        {
            state.traction = traction;
        }
        if let Some(spin) = world.get::<Fallen>(walker).and_then(|fallen| fallen.spin) {
            world.entity_mut(walker).insert(AngularVelocity(spin));
        }
        Ok(())
    }

    /// Takes what the save has in world space to where it is for a walker with this pose.
    #[doc(hidden)]
    pub fn relocation_to(&self, position: Vec3, rotation: Quat) -> Relocation {
        let saved = self.pose.rotation.normalize();
        let rotation =
            if rotation.abs_diff_eq(saved, 4.0 * f32::EPSILON) { saved } else { rotation };
        Relocation::between((self.pose.position, saved), (position, rotation))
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
            stance: Stance {
                crouching: self.crouching,
                curl: self.curl,
                capsule: self.capsule.map(|it| Capsule::new(it.x, it.y, it.z)),
            },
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
    fn write_components(
        &self,
        world: &mut World,
        walker: Entity,
        state: WalkerState,
        moved: &Relocation,
    ) {
        let Ok(mut entity) = world.get_entity_mut(walker) else {
            return;
        };
        if let Some(mut history) = entity.get_mut::<PoseHistory>() {
            history.cut();
        }
        let mut intent = self.intent.restored();
        intent.relocate(moved);
        entity.remove::<JustRestored>().insert((
            (Position(state.position), Rotation(state.body_rotation())),
            LinearVelocity(state.sync.written_velocity),
            Look { yaw: self.look_yaw, pitch: self.look_pitch },
            (intent, Lean::default(), Gaze::default()),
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

fn motion_of(In(body): In<Entity>, bodies: Bodies) -> Option<BodyMotion> {
    bodies.get(body)
}

impl SavedIntent {
    fn restored(self) -> WalkIntent {
        let Self { movement, frame, run, crouch, lean, jump, cut_jump, rise, brake, turn } = self;
        let frame = match frame {
            SavedFrame::Look => MovementFrame::Look,
            SavedFrame::Camera(rotation) => MovementFrame::Camera(rotation),
            SavedFrame::CameraAt(place, rotation) => MovementFrame::CameraAt(place, rotation),
            SavedFrame::Toward(direction) => MovementFrame::Toward(direction),
            SavedFrame::SideView(normal) => MovementFrame::SideView(normal),
        };
        WalkIntent { movement, frame, run, crouch, lean, jump, cut_jump, rise, brake, turn }
    }
}
