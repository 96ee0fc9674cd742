//! Writes a walker down.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::avian_compat::tick_transform;

use super::{
    error::WalkerSaveError,
    finding::lineage,
    format::{
        SavedEntity, SavedFooting, SavedFrame, SavedGrip, SavedIntent, SavedPose, SavedRiding,
        SavedSupport, VERSION, WalkerSave,
    },
    moves::capture_moves,
    settling::Restored,
};
use crate::{
    Look, MovementFrame, Suspended, WalkIntent, Walker, WalkerState,
    carrier::{Carrier, Grip},
    look::finite,
    requests::usable,
    state::{Flight, LookOwner, Placement},
};

impl WalkerSave {
    /// Saves `walker` as its latest tick left it. Its ground or seat is known by its `Name`.
    ///
    /// # Errors
    /// If `walker` is no walker, or its `Transform` is not finite.
    pub fn capture(world: &World, walker: Entity) -> Result<Self, WalkerSaveError> {
        let parts = world.get_entity(walker).ok().and_then(|entity| {
            entity.get_components::<(&Walker, &WalkerState, &Look, &WalkIntent)>().ok()
        });
        let (_, state, look, intent) = parts.ok_or(WalkerSaveError::NotAWalker(walker))?;
        let (mut state, look) = (state.clone(), look.normalized());
        let mut support = find_support(world, walker, &mut state, look.yaw);
        // One that was restored and has had no tick is yet to get its ground.
        let restored = world.get::<Restored>(walker).filter(|_| state.requests.teleport.is_none());
        match (restored, &mut support) {
            (Some(restored), SavedSupport::Ground { riding, .. }) => *riding = restored.riding,
            (Some(&Restored { riding, .. }), SavedSupport::World) => {
                let pose = SavedPose { position: state.position, rotation: state.body_rotation() };
                support = SavedSupport::Ground { body: SavedEntity::UNKNOWN, pose, riding };
            }
            _ => {}
        }
        let foothold = match restored.map(|restored| restored.footing) {
            Some(footing) => footing.grounded.then_some(footing.above_foothold),
            None => state.ground.map(|_| state.above_foothold),
        };

        let (rotation, requests) = (state.body_rotation().normalize(), state.requests);
        let own_axes = rotation.inverse();
        let save = Self {
            version: VERSION,
            pose: SavedPose { position: state.position, rotation },
            look_yaw: look.yaw,
            look_pitch: look.pitch,
            body_yaw: state.body_yaw,
            looks_by_itself: matches!(state.look_owner, LookOwner::Walker { .. }),
            velocity: own_axes * (requests.launch.unwrap_or(state.velocity) + requests.knock_back),
            crouching: state.stance.crouching,
            curl: state.stance.curl,
            mode: state.mode.map(|mode| (mode.name().to_owned(), mode.priority())),
            footing: SavedFooting {
                grounded: foothold.is_some(),
                above_foothold: foothold.unwrap_or_default(),
                thrown: state.flight == Flight::Thrown || requests.launch.is_some(),
                given_speed: state.given_speed,
                air_time: state.air_time,
                coyote_left: state.coyote_left,
                jump_speed: if requests.launch.is_some() { 0.0 } else { state.jump_speed },
                jump_waiting: state.jump_waiting,
                weightless_up: state.weightless_up.map(|up| own_axes * up),
            },
            support,
            intent: saved_intent(intent),
            turns_freely: state.turns_freely,
            moves: capture_moves(world, walker),
        };
        save.check().map(|()| save)
    }
}

/// Also brings `state` to where the walker is, if no tick has taken that in yet.
fn find_support(
    world: &World,
    walker: Entity,
    state: &mut WalkerState,
    look_yaw: f32,
) -> SavedSupport {
    let local_of = |entity| world.get_entity(entity).ok().and_then(tick_transform);
    let local = local_of(walker).unwrap_or_default();
    let placed = lineage(world, walker).filter_map(local_of).reduce(|below, above| above * below);
    let placed = placed.unwrap_or_default();
    if state.placement == Placement::Spawned {
        state.position = placed.translation;
        state.take_spawn_rotation(placed.rotation.normalize(), local.rotation, look_yaw);
    }
    if world.get::<Suspended>(walker).is_some() {
        state.position = placed.translation;
        state.frame = placed.rotation.normalize() * Quat::from_rotation_y(-state.body_yaw);
        return world.get::<ChildOf>(walker).map_or(SavedSupport::Suspended, |parent| {
            let pose =
                SavedPose { position: local.translation, rotation: local.rotation.normalize() };
            SavedSupport::Seat { seat: SavedEntity::of(world, parent.parent()), pose }
        });
    }
    if let Some(destination) = state.requests.teleport {
        (state.position, state.velocity) = (destination, Vec3::ZERO);
    }
    if state.placement != Placement::Settled || state.requests.teleport.is_some() {
        state.lose_touch();
        return SavedSupport::Arriving;
    }
    state.carrier.and_then(|it| ground_of(world, state, &it)).unwrap_or_else(|| {
        state.let_go();
        SavedSupport::World
    })
}

fn ground_of(world: &World, state: &WalkerState, carrier: &Carrier) -> Option<SavedSupport> {
    let body = world.get_entity(carrier.body).ok()?;
    let (position, rotation) = body.get_components::<(&Position, &Rotation)>().ok()?;
    // The body may have been moved by hand since the walker last followed it.
    let (position, rotation) = match carrier.pose() {
        followed if followed.grip != Grip::Centre => (followed.position, followed.rotation),
        _ => (position.0, rotation.0),
    };
    let (to_body, own_axes) = (rotation.normalize().inverse(), state.body_rotation().inverse());
    Some(SavedSupport::Ground {
        body: SavedEntity::of(world, carrier.body),
        pose: SavedPose {
            position: to_body * (state.position - position),
            rotation: (to_body * state.body_rotation()).normalize(),
        },
        riding: SavedRiding {
            grip: match carrier.grip {
                Grip::Whole => SavedGrip::Whole,
                Grip::Upright => SavedGrip::Upright,
                Grip::Loose { turns: true } => SavedGrip::Raft,
                Grip::Loose { turns: false } => SavedGrip::Loose,
                Grip::Centre => SavedGrip::Centre,
            },
            held: carrier.is_held,
            by_hand: own_axes * carrier.velocity_by_hand(),
            acceleration: own_axes * carrier.steady_acceleration(),
        },
    })
}

/// Numbers that the walker takes for zero are saved as that.
fn saved_intent(intent: &WalkIntent) -> SavedIntent {
    let &WalkIntent { movement, frame, run, crouch, lean, jump, cut_jump, rise, brake, .. } =
        intent;
    let turn = |rotation: Quat| Quat::from_vec4(Vec4::from(rotation).normalize_or_zero());
    let frame = match frame {
        MovementFrame::Look => SavedFrame::Look,
        MovementFrame::Camera(rotation) => SavedFrame::Camera(turn(rotation)),
        MovementFrame::CameraAt(place, rotation) => {
            SavedFrame::CameraAt(usable(place).unwrap_or_default(), turn(rotation))
        }
        MovementFrame::Toward(direction) => SavedFrame::Toward(direction.normalize_or_zero()),
    };
    let movement = usable(movement.extend(0.0)).unwrap_or_default().xy().clamp_length_max(1.0);
    SavedIntent {
        movement,
        frame,
        run,
        crouch,
        lean: finite(lean).clamp(-1.0, 1.0),
        jump,
        cut_jump,
        rise: finite(rise).clamp(-1.0, 1.0),
        brake,
        turn: usable(intent.turn).unwrap_or_default().clamp_length_max(std::f32::consts::TAU),
    }
}
