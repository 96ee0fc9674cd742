//! Where a walker's eye is, and what it rests on.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_core::{
    Solids, SolidsFilter, Step, SurfaceHit,
    math::settle,
    settings::{NON_NEGATIVE, POSITIVE, dial},
};

use super::heading_yaw;
use crate::{
    Lean, LeanSettings, Look, Suspended, Walker, WalkerState,
    shape::{BodyShape, Capsule},
};

/// Where a walker's eye sits, and how far it sees.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct GazeSettings {
    /// How far the eye is below the top of the head, in metres. Default: 0.15.
    #[reflect(@NON_NEGATIVE, @dial(1.0, "m"))]
    pub eye_depth: f32,
    /// How far the eye stays from walls when it leans, in metres. Default: 0.12.
    #[reflect(@POSITIVE, @dial(0.5, "m"))]
    pub head_radius: f32,
    /// The smoothing time in seconds of the eye's height, over steps and into a crouch.
    /// Default: 0.12.
    #[reflect(@NON_NEGATIVE, @dial(1.0, "s"))]
    pub height_time: f32,
    /// The length of the gaze ray in metres. Zero casts none. Default: 100.
    #[reflect(@NON_NEGATIVE, @dial(500.0, "m"))]
    pub range: f32,
}

impl Default for GazeSettings {
    fn default() -> Self {
        Self { eye_depth: 0.15, head_radius: 0.12, height_time: 0.12, range: 100.0 }
    }
}

impl GazeSettings {
    /// The eye's height above the walker's origin.
    pub(super) fn eye_height(&self, capsule: Capsule) -> f32 {
        capsule.feet + (capsule.height - self.eye_depth).max(capsule.radius)
    }
}

/// A walker's eye and line of sight in the latest tick, for aiming and interaction.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Gaze {
    /// The eye in the world, with crouch and lean.
    pub eye: Vec3,
    /// The eye's rotation in the world, with the roll of the lean. It looks along −Z.
    pub rotation: Quat,
    /// Where the gaze ray ends: on a surface, or at its range.
    pub focus: Vec3,
    /// The surface that the gaze rests on.
    #[entities]
    pub target: Option<SurfaceHit>,
    /// The eye relative to the walker's origin and heading.
    pub(super) local_eye: Vec3,
    /// The share of the lean for which the head has room.
    pub(super) room: f32,
    /// The eye's smoothed height above the origin, and its speed.
    pub(super) height: Option<(f32, f32)>,
}

impl Gaze {
    /// The ray from the eye along the line of sight.
    pub fn ray(&self) -> Ray3d {
        Ray3d::new(self.eye, (self.rotation * Dir3::NEG_Z).fast_renormalize())
    }
}

pub(crate) fn update_gazes(
    mut walkers: Query<(
        Entity,
        (&Walker, &WalkerState, &BodyShape, &Look, &Lean, &LeanSettings),
        (Option<&CollisionLayers>, Has<Suspended>),
        &GazeSettings,
        &mut Gaze,
    )>,
    solids: Solids,
    step: Res<Step>,
) {
    for (
        entity,
        (walker, state, shape, look, lean, lean_settings),
        (layers, suspended),
        settings,
        mut gaze,
    ) in &mut walkers
    {
        let capsule = shape.capsule(state.crouching);
        let resting = settings.eye_height(capsule);
        let (height, speed) = gaze.height.unwrap_or((resting, 0.0));
        // A step moves the body at once, and the eye follows.
        let lift = if step.seconds > 0.0 { state.step_lift } else { 0.0 };
        let (offset, speed) =
            settle(height - lift - resting, speed, settings.height_time, step.seconds);
        let height =
            resting + offset.clamp(-0.5 * shape.standing.height, 0.5 * shape.standing.height);
        gaze.height = Some((height, speed));

        let roll = Quat::from_rotation_z(-lean.total());
        let spine = Vec3::Y * (lean_settings.spine_share * capsule.height);
        let wanted = Vec3::Y * height + roll * spine - spine;
        // The capsule is free, so only the part of the way that leaves it needs a cast.
        let core = Vec3::Y * wanted.y.min(capsule.top()).max(capsule.bottom());
        let head_radius = settings.head_radius.min(capsule.radius);
        let heading = state.frame * Quat::from_rotation_y(heading_yaw(walker, state, look));
        let filter = SolidsFilter::of(entity, layers);
        gaze.room = if suspended || wanted.distance(core) + head_radius <= capsule.radius {
            1.0
        } else {
            solids.free_share(
                state.position + heading * core,
                head_radius,
                heading * (wanted - core),
                &filter,
            )
        };
        gaze.local_eye = core.lerp(wanted, gaze.room);
        gaze.eye = state.position + heading * gaze.local_eye;
        gaze.rotation = (state.frame * look.rotation() * roll).normalize();

        let ray = gaze.ray();
        gaze.target =
            (settings.range > 0.0).then(|| solids.cast_ray(ray, settings.range, &filter)).flatten();
        gaze.focus = gaze.target.map_or(ray.get_point(settings.range), |target| target.point);
    }
}
