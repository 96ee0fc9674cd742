//! Timed events that ticks send to leg IK, which runs in frames.
//!
//! Each event carries the time at which it is to be rendered, so it takes effect at the same moment at any frame rate.

use bevy::prelude::*;
use planetwalk_core::math::smooth_step;
use smallvec::SmallVec;

/// The capacity of a model's queue of foot events. No frame has this many, so a full queue means that nothing is
/// reading it.
const MAX_EVENTS: usize = 256;
/// A slope counts as steep from this gradient on.
const STEEP_GRADIENT: f32 = 0.35;

/// An event that locks or releases feet.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FootEvent {
    /// The character takes off or lands. `anchor` is where it left the ground or came down.
    Air { is_airborne: bool, anchor: Option<GroundAnchor> },
    /// The foot with index `foot` comes down or lifts. `footprint` is its [`ClipFoot::footprint`] at that moment.
    #[cfg_attr(not(feature = "animation"), expect(dead_code, reason = "only clips have footfalls"))]
    Foot { foot: usize, is_planted: bool, footprint: Option<Vec3> },
}

/// A foot event that takes effect in the current frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct DueFootEvent {
    /// When the event takes effect, from 0 at the previous frame to 1 at this one.
    pub fraction: f32,
    pub event: FootEvent,
}

/// Where a walker stands on a rigid body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GroundAnchor {
    pub body: Entity,
    /// The walker's origin, in metres along the body's axes.
    pub origin: Vec3,
    /// The walker's rotation relative to the body.
    pub rotation: Quat,
}

/// How a walker moved over its ground in the latest tick. All is zero in the air.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(not(feature = "animation"), expect(dead_code, reason = "only clips follow it"))]
pub(crate) struct GroundTravel {
    /// In metres along the walker's axes.
    pub displacement: Vec3,
    /// In radians to the left.
    pub turn: f32,
}

/// One foot as the blended animation clips have it in this frame, in metres along the character's axes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClipFoot {
    /// Roughly where the ankle would be if the foot were flat. While the foot is planted, this is still on the ground.
    pub footprint: Vec3,
    /// The horizontal vector from the animated ankle to the footprint.
    pub to_footprint: Vec3,
    /// The horizontal vector from the footprint to where the ankle is to be, and any lift that spares the knee.
    pub roll: Vec3,
    /// The horizontal vector from the footprint to where the foot will next come down. It is zero just after a footfall.
    pub to_landing: Vec3,
    /// How far the foot is to be raised from its animated height.
    pub lift: f32,
    /// How far the foot is to be turned, in radians to the left.
    pub yaw: f32,
    /// 0 while the foot is planted, and 1 in full swing.
    pub swing: f32,
}

#[cfg(feature = "animation")]
impl ClipFoot {
    /// Moves the footprint, and the foot with it.
    pub fn shift(&mut self, by: Vec3) {
        self.footprint += by;
        self.to_footprint += by;
    }

    /// Adds one term to a weighted sum.
    pub fn add(&mut self, other: Self, weight: f32) {
        self.footprint += other.footprint * weight;
        self.to_footprint += other.to_footprint * weight;
        self.roll += other.roll * weight;
        self.to_landing += other.to_landing * weight;
        self.lift += other.lift * weight;
        self.yaw += other.yaw * weight;
        self.swing += other.swing * weight;
    }

    /// The same foot on a model that is turned and scaled.
    pub fn transformed(self, rotation: Quat, scale: f32) -> Self {
        let [footprint, to_footprint, roll, to_landing] =
            [self.footprint, self.to_footprint, self.roll, self.to_landing]
                .map(|it| rotation * it * scale);
        Self { footprint, to_footprint, roll, to_landing, lift: self.lift * scale, ..self }
    }
}

/// The body as the blended animation clips have it in this frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClipBody {
    /// The height of the tops of the legs when the model stands, in metres.
    pub standing_height: f32,
    /// The total weight of the walk and run clips.
    pub gait_weight: f32,
    /// How far the model has to crouch without a clip for that, from 0 to 1.
    pub squat: f32,
    /// The horizontal direction in which the ground has been rising. Its length is the gradient, with stairs evened out.
    pub uphill: Vec3,
}

impl ClipBody {
    /// 0 on the level, and 1 on stairs or a steep slope.
    pub fn steepness(self) -> f32 {
        smooth_step(self.uphill.length() / STEEP_GRADIENT)
    }
}

/// What ticks and animation clips tell one model's leg IK.
#[derive(Component, Default)]
pub(crate) struct FootEvents {
    /// Each pending event with its render time in seconds, earliest first.
    queue: Vec<(f64, FootEvent)>,
    /// Where the character stood in the latest tick. It is `None` in the air.
    pub(super) anchor: Option<GroundAnchor>,
    pub travel: GroundTravel,
    pub clip_body: ClipBody,
    /// One entry for each foot while locomotion clips are playing, and otherwise empty.
    pub clip_feet: SmallVec<[ClipFoot; 4]>,
}

impl FootEvents {
    /// Queues `event` to take effect at the render time `time`.
    pub fn push(&mut self, time: f64, event: FootEvent) {
        if self.queue.len() == MAX_EVENTS {
            self.queue.remove(0);
        }
        self.queue
            .insert(self.queue.partition_point(|(earlier, _)| *earlier <= time), (time, event));
    }

    /// Releases every locked foot and drops pending footfalls, for when the clips stop playing.
    #[cfg(feature = "animation")]
    pub fn release_feet(&mut self) {
        self.clip_body = default();
        self.queue.retain(|(_, event)| matches!(event, FootEvent::Air { .. }));
        for foot in 0..std::mem::take(&mut self.clip_feet).len() {
            self.push(0.0, FootEvent::Foot { foot, is_planted: false, footprint: None });
        }
    }

    /// Removes and returns the events that are due in a frame that is `seconds` long and ends at `now`.
    pub(super) fn take_due(&mut self, now: f64, seconds: f32) -> SmallVec<[DueFootEvent; 4]> {
        let due = self.queue.partition_point(|(time, _)| *time <= now);
        let fraction = |time: f64| (1.0 - (now - time) as f32 / seconds.max(1e-6)).max(0.0);
        self.queue
            .drain(..due)
            .map(|(time, event)| DueFootEvent { fraction: fraction(time), event })
            .collect()
    }
}
