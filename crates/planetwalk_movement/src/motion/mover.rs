//! One walker's move, which is cut into short hops.

use avian3d::character_controller::move_and_slide::project_velocity;
use bevy::prelude::*;
use planetwalk_core::{Census, SurfaceHit};
use smallvec::SmallVec;

use super::{
    SubjectItem,
    footing::{Footing, Stride},
    forces::slope_rise,
    surroundings::{Outlook, Surroundings},
};
use crate::{Walker, WalkerState};

/// A hop is at most this share of the radius, so nothing can get through to the capsule's core.
pub(super) const HOP: f32 = 0.5;
/// Near obstacles this limits the speed, to 2.4 km/s for the default walker at 64 Hz.
const MAX_HOPS: f32 = 256.0;
/// How many overlaps are taken on in one hop before it is given up.
pub(super) const MAX_CONTACTS: usize = 8;

/// One walker's move. Places are offsets from where it began, in its carrier's frame.
pub(super) struct Mover<'m, 'a, 'w, 's> {
    pub around: &'m mut Surroundings<'a, 'w, 's>,
    pub outlook: Outlook,
    pub walker: &'m Walker,
    /// The steepest slope that it stands on.
    pub slope: Rot2,
    pub frame_velocity: Vec3,
    pub can_stand: bool,
    pub snapping: bool,
    pub offset: Vec3,
    pub velocity: Vec3,
    pub ground: Option<SurfaceHit>,
    pub wall: Option<SurfaceHit>,
    pub ceiling: Option<SurfaceHit>,
    /// The velocity with which it came down, if it did.
    pub landing_velocity: Option<Vec3>,
    /// Held up by slopes that are each too steep to stand on.
    pub wedged: bool,
    pub step_lift: f32,
    /// The impulse given to each body that it pushes.
    pub pushed: SmallVec<[(Entity, Vec3); 2]>,
    pub push_limit: f32,
    /// What stopped the latest hop.
    pub blockers: SmallVec<[Dir3; 8]>,
}

impl<'m, 'a, 'w, 's> Mover<'m, 'a, 'w, 's> {
    /// `after_step` is for the correction after being carried, when other walkers are not yet in
    /// their final places.
    pub fn new(
        around: &'m mut Surroundings<'a, 'w, 's>,
        subject: &'m SubjectItem<'_, '_>,
        state: &WalkerState,
        census: &Census,
        after_step: bool,
    ) -> Self {
        around.forget();
        let walker = subject.walker;
        let (standing, slope) = (subject.shape.standing, Rot2::radians(walker.max_slope));
        let outlook = Outlook {
            origin: state.position,
            up: state.up(),
            capsule: subject.shape.capsule(state.crouching),
            standing,
            step_reach: walker
                .step_height
                .max(walker.snap_distance)
                .max(HOP * standing.radius * slope.sin / slope.cos),
            filter: subject.filter().narrowed(census),
            mass: subject.mass(),
            ground: state.ground.map(|ground| ground.collider),
            firm_only: after_step,
        };
        Self {
            around,
            outlook,
            walker,
            slope,
            frame_velocity: state.carrier.map_or(Vec3::ZERO, |carrier| carrier.velocity),
            can_stand: true,
            snapping: true,
            offset: Vec3::ZERO,
            velocity: state.velocity,
            ground: state.ground,
            wall: state.wall.filter(|_| after_step),
            ceiling: state.ceiling.filter(|_| after_step),
            landing_velocity: None,
            wedged: false,
            step_lift: 0.0,
            pushed: SmallVec::new(),
            push_limit: 0.0,
            blockers: SmallVec::new(),
        }
    }

    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    /// Hands the walker's new place and contacts to its state.
    pub fn write_place(&self, state: &mut WalkerState) {
        state.displace(self.offset);
        [state.ground, state.wall, state.ceiling] = [self.ground, self.wall, self.ceiling];
        for contact in
            [&mut state.ground, &mut state.wall, &mut state.ceiling].into_iter().flatten()
        {
            contact.point -= self.offset;
        }
    }

    /// Moves for `seconds`, accelerating by `pull` while in the air. Returns the velocity achieved.
    pub fn travel(&mut self, pull: Vec3, seconds: f32) -> Vec3 {
        self.push_limit = self.walker.push_force * seconds;
        let start = self.offset;
        // Half before and half after makes a parabola exact at any tick rate.
        let half_pull = pull * (0.5 * seconds);
        if self.ground.is_none() {
            self.velocity += half_pull;
        }

        let path = self.velocity * seconds;
        let hops = (path.length() / (HOP * self.outlook.capsule.radius)).ceil().max(1.0);
        if hops > 2.0 && self.ground.is_none() && self.is_clear(path) {
            self.offset += path;
        } else {
            for _ in 0..hops.min(MAX_HOPS) as u32 {
                let hop = self.velocity * (seconds / hops);
                match self.ground {
                    Some(ground) => self.hop_on_ground(hop, ground),
                    None => self.hop_in_air(hop),
                }
            }
        }

        let up = self.outlook.up;
        let covered = (self.offset - start) / seconds;
        if let Some(ground) = self.ground {
            // Rounding aside, only a wall makes the two differ.
            let across = if self.wall.is_some() {
                covered.reject_from_normalized(up)
            } else {
                self.velocity
            };
            return across + up * slope_rise(across, ground.normal, up);
        }
        self.velocity = project_velocity(self.velocity + half_pull, &self.blockers);
        if self.blockers.len() > 1 {
            self.wedged = project_velocity(-up, &self.blockers).length() < self.slope.sin;
        }
        if self.pushed.is_empty() { self.velocity } else { covered }
    }

    fn is_clear(&self, path: Vec3) -> bool {
        let Outlook { origin, standing, filter, .. } = self.outlook;
        let half_size = 0.5 * path.abs() + standing.height + standing.feet.abs();
        let mut is_clear = true;
        let solids = &self.around.scene.solids;
        solids.for_each_part(
            origin,
            self.offset + 0.5 * path,
            half_size,
            &filter,
            default(),
            |_| is_clear = false,
        );
        is_clear
    }

    pub fn stride(&self, from: Vec3, length: f32) -> Stride {
        let step_down = self.snapping.then_some(self.walker.snap_distance);
        Stride { from, length, step_up: self.walker.step_height, step_down }
    }

    pub fn stand_on(&mut self, footing: Footing) {
        self.offset = footing.offset;
        self.ground = Some(footing.ground);
        self.outlook.ground = Some(footing.ground.collider);
    }
}
