//! Applies each model's blend to its `AnimationPlayer`, once per frame.

use bevy::prelude::*;

use super::{LocomotionState, blend_state::ClipSample};
use crate::{clock::Clock, leg_ik::FootEvents};

/// Sets the weight and the time of each clip for this frame. Also records the clips' root motion, which is cancelled
/// after animation, and tells leg IK where the clips have each foot.
pub(crate) fn play_clips(
    mut models: Query<(&mut LocomotionState, &mut FootEvents)>,
    mut players: Query<&mut AnimationPlayer>,
    clock: Clock,
) {
    let (fraction, seconds) = (clock.tick_fraction(), clock.delta_secs());
    for (mut state, mut events) in &mut models {
        events.clip_feet.clear();
        let Some(binding) = &mut state.binding else {
            continue;
        };
        let Ok(mut player) = players.get_mut(binding.player) else {
            continue;
        };
        let (blend, baked) = (&binding.blend, &binding.baked);
        let (mut root_translation, mut root_yaw) = (Vec3A::ZERO, 0.0);
        for (ClipSample { clip, weight, time, .. }, node) in
            blend.sample_clips(baked, fraction).zip(&binding.nodes)
        {
            if weight <= 0.0 {
                player.stop(*node);
                continue;
            }
            let previous = player.animation(*node).map_or(time, |active| active.seek_time());
            let active = player.play(*node).repeat().set_weight(weight).set_seek_time(previous);
            // Bevy triggers a clip's events only when it advances the clip itself. So rather than seeking, set the
            // speed that takes the clip to `time` in this frame.
            let loops =
                if clip.is_looped { ((time - previous) / clip.duration).round() } else { 0.0 };
            let delta = time - previous - loops * clip.duration;
            if seconds > 0.0 && (clip.is_looped || delta >= 0.0) {
                active.set_speed(delta / seconds);
            } else {
                active.set_speed(0.0).set_seek_time(time);
            }
            let root = clip.root_motion.at(time);
            root_translation += root.isometry().translation * (weight * blend.relative_scale);
            root_yaw += root.turn * weight;
        }
        binding.root_motion = Isometry3d::new(root_translation, Quat::from_rotation_y(root_yaw));

        let feet = 0..blend.contacts.len();
        events.clip_feet.extend(feet.map(|foot| blend.sample_foot(baked, foot, fraction).0));
    }
}
