//! What a walker remembers between ticks. Each part is defined in the folder of the behaviour that owns it.

use bevy::prelude::*;
use planetwalk_collision::SurfaceHit;

use super::{requests::Requests, seat::Suspension};
use crate::{
    avian_sync::state::{Placement, SyncState},
    dynamics::state::DynamicsState,
    jump::state::{FlightState, JumpState},
    move_stage::contacts::SurfaceContacts,
    plan::state::ControlState,
    platform::{carrier::Carrier, coupling::Coupling},
    stance::{orientation::Orientation, shape::Stance},
    surface::TractionMemory,
};

/// A walker's memory between ticks, with methods to knock it back, launch it or teleport it. Such requests take effect
/// in the next tick, and any with a number that is not finite is ignored.
///
/// Writing the walker's `Transform`, `Position`, `Rotation` or `LinearVelocity` works too.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_movement::*};
/// fn spring_pad(mut walker: Single<&mut WalkerState>) {
///     let up = walker.up();
///     walker.launch(up * 20.0);
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_movement::state"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct WalkerState {
    /// The walker's origin in world space. `Position` is a copy of this, so if the two differ the game has moved it.
    pub(crate) position: Vec3,
    /// The velocity in m/s, relative to the carrier. On the ground it is horizontal (perpendicular to up).
    pub(crate) velocity: Vec3,
    /// The velocity at which the walker really moved in the latest tick, after collisions and along slopes.
    pub(crate) achieved_velocity: Vec3,
    pub(crate) orientation: Orientation,
    pub(crate) stance: Stance,
    #[entities]
    pub(crate) contacts: SurfaceContacts,
    pub(crate) jump: JumpState,
    pub(crate) flight: FlightState,
    pub(crate) traction: TractionMemory,
    /// The platform, vehicle or planet that the walker moves with.
    #[entities]
    pub(crate) carrier: Option<Carrier>,
    pub(crate) control: ControlState,
    #[entities]
    pub(crate) dynamics: DynamicsState,
    #[entities]
    pub(crate) suspension: Option<Suspension>,
    /// What the game has asked for since the latest tick. This is kept here so that a rollback restores it too.
    pub(crate) requests: Requests,
    pub(crate) sync: SyncState,
}

impl WalkerState {
    /// The walker's frame of reference: the rotation that [`Look`](crate::Look) is measured in. Its +Y is the
    /// walker's up vector. It rotates with that vector and with the ground, but never with a look that a game or a
    /// player sets.
    pub fn frame(&self) -> Quat {
        self.orientation.frame
    }

    /// The walker's up, a unit vector.
    #[inline]
    pub fn up(&self) -> Vec3 {
        self.orientation.up()
    }

    /// The ground that the walker stands on as a tick begins.
    pub fn ground(&self) -> Option<SurfaceHit> {
        self.contacts.ground.map(|ground| self.in_world(ground))
    }

    /// The body that the walker moves with: its ground, what it holds on to, or the planet that it is over.
    pub fn carrier(&self) -> Option<Entity> {
        self.carrier.as_ref().map(|carrier| carrier.body)
    }

    /// The carrier, unless the walker is in ballistic flight.
    pub(crate) fn firm_carrier(&self) -> Option<Entity> {
        self.carrier.filter(|it| it.coupling != Coupling::CentreOfMass).map(|it| it.body)
    }

    /// Whether the walker has yet to be simulated for the first time.
    #[doc(hidden)]
    pub fn is_new(&self) -> bool {
        self.sync.placement == Placement::Spawned
    }

    /// Whether the walker goes on from where its latest tick left it: it is neither new, seated nor being teleported.
    pub(crate) fn is_in_place(&self) -> bool {
        self.sync.placement == Placement::Placed
            && self.suspension.is_none()
            && self.requests.teleport.is_none()
    }

    /// Whether a mode lets the walker [turn](crate::WalkPlan::turn) about any axis, instead of standing upright.
    pub fn turns_freely(&self) -> bool {
        self.orientation.turns_freely
    }

    /// Adds to the velocity, in m/s. An upward part lifts the walker off the ground.
    pub fn knock_back(&mut self, velocity: Vec3) {
        self.requests.add_knock_back(velocity);
    }

    /// Throws the walker with this velocity in m/s, relative to its ground. Its flight is ballistic until it lands.
    pub fn launch(&mut self, velocity: Vec3) {
        self.requests.set_launch(velocity);
    }

    /// Puts the walker's origin at `position`, upright and at rest relative to whatever planet is there.
    pub fn teleport(&mut self, position: Vec3) {
        self.requests.set_teleport(position, None);
    }

    /// Teleports the walker, and turns both its body and its view to head along `direction`.
    pub fn teleport_facing(&mut self, position: Vec3, direction: Vec3) {
        self.requests.set_teleport(position, direction.try_normalize());
    }

    /// Turns a weightless walker until `up` is its up. Under gravity this has no effect.
    pub fn set_weightless_up(&mut self, up: Dir3) {
        self.orientation.weightless_up = up.try_normalize();
    }

    /// The rotation of the walker's body in world space.
    #[inline]
    pub fn body_rotation(&self) -> Quat {
        self.orientation.body_rotation()
    }

    /// Makes the walker airborne, with no coyote time and no rise that could be cut short.
    pub(crate) fn leave_ground(&mut self) {
        self.contacts.leave_ground();
        self.jump.coyote_left = 0.0;
        self.jump.rise_speed = 0.0;
    }

    /// Forgets all that the walker touched or rode on, and ends its mode, as after a teleport.
    pub(crate) fn clear_contacts(&mut self) {
        self.leave_ground();
        self.carrier = None;
        self.traction = default();
        self.contacts.wall = None;
        self.contacts.ceiling = None;
        self.dynamics.pin = None;
        self.control.mode = None;
        self.orientation.turns_freely = false;
    }

    /// The world-space velocity of the carrier at the walker, which the walker's own velocity is relative to.
    #[inline]
    pub(crate) fn frame_velocity(&self) -> Vec3 {
        let carrier = self.carrier.as_ref();
        carrier.map_or(Vec3::ZERO, |carrier| carrier.velocity() + carrier.external_velocity())
    }

    /// Moves the walker relative to its carrier by `offset`, which is along the world's axes.
    #[inline]
    pub(crate) fn displace(&mut self, offset: Vec3) {
        match &mut self.carrier {
            _ if offset == Vec3::ZERO => {}
            Some(carrier) => {
                carrier.displace_rider(offset);
                self.position = carrier.rider_position();
            }
            None => self.position += offset,
        }
    }

    /// Converts a contact whose point is relative to the walker's origin to world space.
    pub(crate) fn in_world(&self, mut contact: SurfaceHit) -> SurfaceHit {
        contact.point += self.position;
        contact
    }
}
