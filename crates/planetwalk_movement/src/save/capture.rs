//! Makes a [`WalkerSave`] from a walker.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::{WorldOrigin, avian_compat::tick_transform};
use planetwalk_core::{
    Lineage,
    saves::{EntityNotes, SaveScope, SavedEntity, SavedState},
};
use planetwalk_gravity::{GravityField, KeplerOrbit, LocalGravity};

use super::{
    first_tick::JustRestored,
    format::{
        NamedEntity, SavedAnchor, SavedFooting, SavedFrame, SavedGrip, SavedIntent, SavedPose,
        SavedRiding, SavedSupport, VERSION,
    },
};
use crate::{
    Look, MovementFrame, Suspended, WalkIntent, Walker, WalkerSave, WalkerSaveError, WalkerState,
    avian_sync::state::Placement,
    jump::state::FlightPath,
    platform::{carrier::Carrier, coupling::Coupling},
    stance::orientation::LookOwner,
    surface::TractionMemory,
    validity::{finite_or_zero, if_finite},
};

impl WalkerSave {
    /// Saves `walker` as its latest tick left it. Its ground or seat is identified by its `Name`.
    ///
    /// # Errors
    /// If `walker` is not a walker, its `Transform` is not finite, or one of its moves can't be stored.
    pub fn capture(world: &World, walker: Entity) -> Result<Self, WalkerSaveError> {
        let parts = world.get_entity(walker).ok().and_then(|entity| {
            entity.get_components::<(&Walker, &WalkerState, &Look, &WalkIntent)>().ok()
        });
        let (_, state, look, intent) = parts.ok_or(WalkerSaveError::NotAWalker(walker))?;
        let (mut state, look) = (state.clone(), look.normalized());
        let mut support = find_support(world, walker, &mut state, look.yaw);
        // A restored walker finds its ground only in its first tick. Until then, save the ground data that it was
        // restored with.
        let restored =
            world.get::<JustRestored>(walker).filter(|_| state.requests.teleport.is_none());
        match (restored, &mut support) {
            (Some(restored), SavedSupport::Ground { riding, .. }) => *riding = restored.riding,
            (Some(&JustRestored { riding, .. }), SavedSupport::World) => {
                let pose = SavedPose { position: state.position, rotation: state.body_rotation() };
                support = SavedSupport::Ground {
                    body: NamedEntity { names: Vec::new(), id: 0 },
                    pose,
                    riding,
                };
            }
            _ => {}
        }
        let foothold = match restored.map(|restored| restored.footing) {
            Some(footing) => footing.grounded.then_some(footing.above_foothold),
            None => state.contacts.ground.map(|_| state.contacts.above_foothold),
        };

        let (rotation, requests) = (state.body_rotation().normalize(), state.requests);
        let to_walker = rotation.inverse();
        let mut notes = EntityNotes::default();
        let mut moves =
            SavedState::capture(world, world.entity(walker), &[SaveScope::Walker], &mut notes);
        if state.traction != default() {
            moves = moves.and_then(|it| it.with(TractionMemory::NAME, &state.traction));
        }
        if let SavedSupport::Seat { seat: named, .. } | SavedSupport::Ground { body: named, .. } =
            &support
        {
            Entity::try_from_bits(named.id).map(|entity| notes.add(world, entity));
        }
        let anchor = find_anchor(world, walker, &state, &mut notes);
        let save = Self {
            version: VERSION,
            pose: SavedPose { position: state.position, rotation },
            look_yaw: look.yaw,
            look_pitch: look.pitch,
            body_yaw: state.orientation.body_yaw,
            looks_by_itself: matches!(state.orientation.look_owner, LookOwner::Walker { .. }),
            velocity: to_walker * (requests.launch.unwrap_or(state.velocity) + requests.knock_back),
            crouching: state.stance.crouching,
            curl: state.stance.curl,
            capsule: state.stance.capsule.map(|it| vec3(it.radius, it.feet, it.height)),
            mode: state.control.mode.map(|mode| (mode.name().to_owned(), mode.priority())),
            footing: SavedFooting {
                grounded: foothold.is_some(),
                above_foothold: foothold.unwrap_or_default(),
                thrown: state.flight.path == FlightPath::Ballistic || requests.launch.is_some(),
                given_speed: state.flight.external_speed,
                air_time: state.contacts.air_time,
                coyote_left: state.jump.coyote_left,
                jump_speed: if requests.launch.is_some() { 0.0 } else { state.jump.rise_speed },
                jump_waiting: state.jump.buffered_press_age,
                weightless_up: state.orientation.weightless_up.map(|up| to_walker * up),
            },
            support,
            intent: saved_intent(intent),
            turns_freely: state.orientation.turns_freely,
            moves: Vec::new(),
            state: moves.map_err(WalkerSaveError::Damaged)?,
            entities: notes.finish(),
            origin: WorldOrigin::of(world),
            anchor,
        };
        save.check().map(|()| save)
    }
}

impl NamedEntity {
    fn of(world: &World, entity: Entity) -> Self {
        let SavedEntity { id, names, .. } = SavedEntity::of(world, entity);
        Self { names, id }
    }
}

/// How many nested carriers are searched for an anchor. The limit also ends the search if carriers form a cycle.
const MAX_CARRIER_DEPTH: usize = 8;

/// Finds the body on rails that the walker is on or over, or else the one whose gravity carries it.
fn find_anchor(
    world: &World,
    walker: Entity,
    state: &WalkerState,
    notes: &mut EntityNotes,
) -> Option<SavedAnchor> {
    let in_field = |body: &Entity| world.get::<LocalGravity>(*body)?.carrier;
    let fields = std::iter::successors(in_field(&walker), in_field).take(MAX_CARRIER_DEPTH);
    let chain =
        Vec::from_iter(state.carrier().into_iter().chain(fields).flat_map(|it| world.lineage(it)));
    let on_rails = chain.iter().find(|body| world.get::<KeplerOrbit>(**body).is_some());
    let body =
        *on_rails.or(chain.iter().find(|body| world.get::<GravityField>(**body).is_some()))?;
    let (position, rotation) =
        world.entity(body).get_components::<(&Position, &Rotation)>().ok()?;
    let pose = relative_pose(state, position.0, rotation.0);
    Some(SavedAnchor { id: notes.add(world, body), pose, is_on_rails: on_rails.is_some() })
}

/// The walker's pose relative to a body at `position` and `rotation`.
fn relative_pose(state: &WalkerState, position: Vec3, rotation: Quat) -> SavedPose {
    let to_body = rotation.normalize().inverse();
    SavedPose {
        position: to_body * (state.position - position),
        rotation: (to_body * state.body_rotation()).normalize(),
    }
}

/// Describes what the walker moves with. Also updates `state`, which is a copy, for a spawn, a seat or a teleport that
/// no tick has applied yet.
fn find_support(
    world: &World,
    walker: Entity,
    state: &mut WalkerState,
    look_yaw: f32,
) -> SavedSupport {
    let local_of = |entity| world.get_entity(entity).ok().and_then(tick_transform);
    let local = local_of(walker).unwrap_or_default();
    let global = world.lineage(walker).filter_map(local_of).reduce(|below, above| above * below);
    let global = global.unwrap_or_default();
    if state.sync.placement == Placement::Spawned {
        state.position = global.translation;
        state.orientation.apply_spawn_rotation(
            global.rotation.normalize(),
            local.rotation,
            look_yaw,
        );
    }
    if world.get::<Suspended>(walker).is_some() {
        state.position = global.translation;
        state.orientation.frame =
            global.rotation.normalize() * Quat::from_rotation_y(-state.orientation.body_yaw);
        return world.get::<ChildOf>(walker).map_or(SavedSupport::Suspended, |parent| {
            let pose =
                SavedPose { position: local.translation, rotation: local.rotation.normalize() };
            SavedSupport::Seat { seat: NamedEntity::of(world, parent.parent()), pose }
        });
    }
    if let Some(destination) = state.requests.teleport {
        (state.position, state.velocity) = (destination, Vec3::ZERO);
    }
    if state.sync.placement != Placement::Placed || state.requests.teleport.is_some() {
        state.clear_contacts();
        return SavedSupport::Arriving;
    }
    state.carrier.and_then(|it| carrier_support(world, state, &it)).unwrap_or_else(|| {
        state.detach_from_carrier();
        SavedSupport::World
    })
}

/// Describes the walker's pose on its carrier, or returns `None` if that body is gone.
fn carrier_support(world: &World, state: &WalkerState, carrier: &Carrier) -> Option<SavedSupport> {
    let body = world.get_entity(carrier.body).ok()?;
    let (position, rotation) = body.get_components::<(&Position, &Rotation)>().ok()?;
    // Use the pose that the walker last followed, because the game may have moved the body since.
    let (position, rotation) = match carrier.pose() {
        followed if followed.coupling != Coupling::CentreOfMass => {
            (followed.position, followed.rotation)
        }
        _ => (position.0, rotation.0),
    };
    let to_walker = state.body_rotation().inverse();
    Some(SavedSupport::Ground {
        body: NamedEntity::of(world, carrier.body),
        pose: relative_pose(state, position, rotation),
        riding: SavedRiding {
            grip: match carrier.coupling {
                Coupling::Full => SavedGrip::Whole,
                Coupling::Upright => SavedGrip::Upright,
                Coupling::Friction { turns: true } => SavedGrip::Raft,
                Coupling::Friction { turns: false } | Coupling::Held => SavedGrip::Loose,
                Coupling::CentreOfMass => SavedGrip::Centre,
            },
            held: carrier.is_locked,
            by_hand: to_walker * carrier.external_velocity(),
            acceleration: to_walker * carrier.steady_acceleration(),
        },
    })
}

/// Converts an intent for saving. Numbers that the walker would ignore or clamp are saved as it would use them.
fn saved_intent(intent: &WalkIntent) -> SavedIntent {
    let &WalkIntent { movement, frame, run, crouch, lean, jump, cut_jump, rise, brake, .. } =
        intent;
    let normalized = |rotation: Quat| Quat::from_vec4(Vec4::from(rotation).normalize_or_zero());
    let frame = match frame {
        MovementFrame::Look => SavedFrame::Look,
        MovementFrame::Camera(rotation) => SavedFrame::Camera(normalized(rotation)),
        MovementFrame::CameraAt(place, rotation) => {
            SavedFrame::CameraAt(if_finite(place).unwrap_or_default(), normalized(rotation))
        }
        MovementFrame::Toward(direction) => SavedFrame::Toward(direction.normalize_or_zero()),
        MovementFrame::SideView(normal) => SavedFrame::SideView(normal.normalize_or_zero()),
    };
    let movement = if_finite(movement.extend(0.0)).unwrap_or_default().xy().clamp_length_max(1.0);
    SavedIntent {
        movement,
        frame,
        run,
        crouch,
        lean: finite_or_zero(lean).clamp(-1.0, 1.0),
        jump,
        cut_jump,
        rise: finite_or_zero(rise).clamp(-1.0, 1.0),
        brake,
        turn: if_finite(intent.turn).unwrap_or_default().clamp_length_max(std::f32::consts::TAU),
    }
}
