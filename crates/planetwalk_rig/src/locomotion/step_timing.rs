//! Distance matching: advances the walk and run clips by the distance walked, and tells leg IK when each foot comes
//! down or lifts.

use super::{
    bake::stride::SWING_CONTACT,
    blending::{BlendInput, MIN_AIR_TIME},
    state::ClipBinding,
};
use crate::{
    clock::Clock,
    leg_ik::{FootEvent, FootEvents},
};

/// The step count advances by no more than this many steps in one tick.
const MAX_STEPS_PER_TICK: usize = 4;

/// Returns the step count nearest to `steps` that equals `stride` modulo 2, so that the same foot is at the same phase.
pub(super) fn nearest_step_count(steps: f64, stride: f32) -> f64 {
    f64::from(stride) + 2.0 * (0.5 * (steps - f64::from(stride))).round()
}

impl ClipBinding {
    /// Returns the step count after the model has stepped forward at `speed` for `seconds`, from the count `steps`.
    ///
    /// While a root motion clip drives the walker, the count follows that clip's footfalls instead.
    pub fn advance_steps(
        &self,
        input: &BlendInput,
        mut steps: f64,
        speed: f32,
        seconds: f32,
    ) -> f64 {
        let layers = || self.blend.layers.iter().zip(&self.baked.clips);
        if let Some((layer, clip)) = layers().find(|(it, _)| it.drives_walker && it.is_active) {
            let phase = clip.wrap_time(layer.time.current) / clip.range.duration;
            return if clip.stride.has_footfalls {
                nearest_step_count(steps, clip.stride.steps_at(phase) % 2.0)
            } else {
                steps
            };
        }
        let is_stepping = input.motion.is_grounded() || input.motion.air_time <= MIN_AIR_TIME;
        let Some(mean) = self.mean_gait(input).filter(|_| is_stepping) else {
            return steps;
        };
        // The distance as the clips measure it. Without leg IK to stretch the stride, the feet slide beyond the limit.
        let max_speed = mean.max_rate * mean.step_length;
        let mut distance =
            (speed / self.blend.warp.scale.current).clamp(-max_speed, max_speed) * seconds;
        let gaits = || layers().filter(|(_, clip)| clip.role.is_gait());
        let total_weight: f32 = gaits().map(|(layer, _)| layer.weight.current).sum();
        // Advance one step at a time, because the steps of a limp or a gallop differ in length.
        for _ in 0..MAX_STEPS_PER_TICK {
            let end = if distance < 0.0 { steps.ceil() - 1.0 } else { steps.floor() + 1.0 };
            let lengths = gaits().map(|(layer, clip)| {
                let (from, to) = clip.stride.step_phases(if distance < 0.0 { end } else { steps });
                layer.weight.current
                    * (to - from)
                    * clip.range.duration
                    * self.gait_speed(clip, input)
            });
            let step_length = lengths.sum::<f32>() / total_weight;
            let to_end = (end - steps) as f32 * step_length;
            if distance.abs() < to_end.abs() {
                return steps + f64::from(distance / step_length);
            }
            (distance, steps) = (distance - to_end, end);
        }
        steps
    }

    /// Queues a foot event for each foot that came down or lifted in this tick, timed to when its contact value crossed
    /// zero.
    pub fn queue_footfalls(&mut self, is_grounded: bool, events: &mut FootEvents, clock: &Clock) {
        for foot in 0..self.blend.contacts.len() {
            let contact = if is_grounded && self.leg_override == 0.0 {
                self.blend.sample_foot(&self.baked, foot, 1.0).1
            } else {
                SWING_CONTACT
            };
            let previous = std::mem::replace(&mut self.blend.contacts[foot], contact);
            if (previous > 0.0) != (contact > 0.0) {
                let fraction = previous / (previous - contact);
                let (sample, _) = self.blend.sample_foot(&self.baked, foot, fraction);
                let event = FootEvent::Foot {
                    foot,
                    is_planted: contact > 0.0,
                    footprint: Some(sample.footprint),
                };
                events.push(clock.render_time_at(fraction), event);
            }
        }
    }
}
