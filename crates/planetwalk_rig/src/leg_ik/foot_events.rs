//! Timed events that ticks send to leg IK, which runs in frames.
//!
//! Each event carries the time at which it is to be rendered, so it takes effect at the same moment at any frame rate.

use bevy::prelude::*;
use smallvec::SmallVec;

/// The capacity of a model's queue of foot events. No frame has this many, so a full queue means that nothing is
/// reading it.
const MAX_EVENTS: usize = 256;

/// An event that locks or releases feet.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FootEvent {
    /// The character takes off or lands. `anchor` is where it left the ground or came down.
    Air { is_airborne: bool, anchor: Option<GroundAnchor> },
    /// The foot with index `foot` comes down or lifts. `position` is its [`ClipFoot::position`] at that moment.
    #[cfg_attr(not(feature = "animation"), expect(dead_code, reason = "only clips have footfalls"))]
    Foot { foot: usize, is_planted: bool, position: Option<Vec3> },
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
}

/// One foot as the blended animation clips have it in this frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClipFoot {
    /// The foot's approximate position, in metres along the character's axes. It includes `correction`.
    pub position: Vec3,
    /// The offset that keeps the foot from sliding when the character moves at a steady speed.
    pub correction: Vec3,
    /// 0 while the foot is planted, and 1 in full swing.
    pub swing: f32,
}

/// What ticks and animation clips tell one model's leg IK.
#[derive(Component, Default)]
pub(crate) struct FootEvents {
    /// Each pending event with its render time in seconds, earliest first.
    queue: Vec<(f64, FootEvent)>,
    /// Where the character stood in the latest tick. It is `None` in the air.
    pub(super) anchor: Option<GroundAnchor>,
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
        self.queue.retain(|(_, event)| matches!(event, FootEvent::Air { .. }));
        for foot in 0..std::mem::take(&mut self.clip_feet).len() {
            self.push(0.0, FootEvent::Foot { foot, is_planted: false, position: None });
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
