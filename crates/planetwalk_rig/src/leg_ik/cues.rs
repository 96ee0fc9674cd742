//! What ticks tell the legs. Each cue has its time, so it takes effect at the same moment at any frame rate.

use bevy::prelude::*;
use smallvec::SmallVec;

/// No frame has more cues than this, so older ones are from while nothing read them.
const MOST_CUES: usize = 256;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cue {
    /// The owner leaves the ground or lands, with its origin at this place on this body.
    Air { is_airborne: bool, place: Option<(Entity, Vec3)> },
    /// The foot of this number comes down or lifts, while its [`Step::place`] is this.
    #[cfg_attr(not(feature = "animation"), expect(dead_code, reason = "only clips have footfalls"))]
    Foot { foot: usize, is_planted: bool, place: Option<Vec3> },
}

/// What a rig's clips know of one foot in this frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Step {
    /// About where it is, in metres along the owner's axes.
    pub place: Vec3,
    /// The shift that keeps it from slipping at a steady pace. That place includes it.
    pub correction: Vec3,
    /// 0 while it is planted, and 1 in full swing.
    pub lift: f32,
}

#[derive(Component, Default)]
pub(crate) struct Cues {
    /// In the order of their times.
    queue: Vec<(f64, Cue)>,
    /// Where the owner's origin was in the latest tick, on the body that it stood on.
    pub(super) footing: Option<(Entity, Vec3)>,
    pub steps: SmallVec<[Step; 4]>,
}

impl Cues {
    pub fn push(&mut self, time: f64, cue: Cue) {
        if self.queue.len() == MOST_CUES {
            self.queue.remove(0);
        }
        self.queue.insert(self.queue.partition_point(|(earlier, _)| *earlier <= time), (time, cue));
    }

    /// Lifts every foot for good.
    #[cfg(feature = "animation")]
    pub fn free_feet(&mut self) {
        self.queue.retain(|(_, cue)| matches!(cue, Cue::Air { .. }));
        for foot in 0..std::mem::take(&mut self.steps).len() {
            self.push(0.0, Cue::Foot { foot, is_planted: false, place: None });
        }
    }

    /// Takes those up to `now`, each with its share of the frame of `seconds` that ends then.
    pub(super) fn take_due(&mut self, now: f64, seconds: f32) -> SmallVec<[(f32, Cue); 4]> {
        let due = self.queue.partition_point(|(time, _)| *time <= now);
        let share = |time: f64| (1.0 - (now - time) as f32 / seconds.max(1e-6)).max(0.0);
        self.queue.drain(..due).map(|(time, cue)| (share(time), cue)).collect()
    }
}
