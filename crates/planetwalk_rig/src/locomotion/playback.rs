//! Applies each model's blend to its `AnimationPlayer`, once per frame.

use bevy::{animation::ActiveAnimation, prelude::*};
use planetwalk_movement::RootKey;

use super::{
    ClipRole, LocomotionState, action::PlayingAction, graph::ModelGraph, state::ClipBinding,
};
use crate::{
    clock::Clock,
    key_range::KeyRange,
    leg_ik::{ClipBody, ClipFoot, FootEvents},
};

/// The weight of a clip that is played only for its events. Bevy skips a clip whose weight is zero.
const MIN_WEIGHT: f32 = 1e-6;
/// The weight that the locomotion clips keep beside an action at full weight. Where it keys nothing, they still show.
const MIN_BASE_WEIGHT: f32 = 1e-3;
/// A clip that is played once has ended in this last fraction of its duration, which allows for rounding errors.
const END_TOLERANCE: f32 = 1e-4;

/// Where a clip is to be in this frame.
struct ClipFrame {
    weight: f32,
    /// Counts from the start of `range`.
    time: f32,
    range: KeyRange,
    is_looped: bool,
}

impl ClipFrame {
    /// Has Bevy play the clip from `shown_time` to its new time in a frame of `seconds`, and updates `shown_time`.
    ///
    /// Bevy triggers a clip's events only when it advances the clip itself. So rather than seeking, this sets the speed
    /// that takes the clip there.
    fn apply(&self, active: &mut ActiveAnimation, shown_time: &mut Option<f32>, seconds: f32) {
        let KeyRange { start, duration, clip_duration } = self.range;
        let time = start + self.time;
        active.set_weight(self.weight.max(MIN_WEIGHT));
        let (from, to) = if self.is_looped {
            let from = shown_time.unwrap_or(time);
            active.repeat();
            // Bevy wraps at the end of the whole clip, so this also skips whatever is outside the range.
            (from, time - clip_duration * ((time - from) / duration).round())
        } else {
            // Going past the end triggers the events there.
            let has_ended = self.time > duration * (1.0 - END_TOLERANCE);
            let to = if has_ended { clip_duration * (1.0 + END_TOLERANCE) } else { time };
            (shown_time.filter(|shown| *shown <= to).unwrap_or(0.0), to)
        };
        if seconds > 0.0 && from != to {
            active.set_seek_time(from).set_speed((to - from) / seconds);
            *shown_time = Some(if self.is_looped { time } else { to });
        } else {
            active.set_seek_time(time).pause();
            *shown_time = Some(from);
        }
    }
}

/// Starts each model's clips with their weights and times for this frame. Also records their root motion, which is
/// cancelled after animation, and tells leg IK where they have each foot.
pub(crate) fn play_clips(
    mut models: Query<(&mut LocomotionState, &mut FootEvents)>,
    mut players: Query<&mut AnimationPlayer>,
    mut graphs: ResMut<Assets<AnimationGraph>>,
    mut clips: ResMut<Assets<AnimationClip>>,
    clock: Clock,
) {
    let (fraction, seconds) = (clock.tick_fraction(), clock.delta_secs());
    for (mut state, mut events) in &mut models {
        events.clip_feet.clear();
        events.clip_body = default();
        let LocomotionState { binding: Some(binding), graph: Some(graph), actions, .. } =
            &mut *state
        else {
            continue;
        };
        let Ok(player) = players.get_mut(graph.player) else {
            continue;
        };
        let (player, baked) = (player.into_inner(), &binding.baked);
        let mut are_legs_taken = false;
        if player.playing_animations().next().is_some() {
            let skeleton = &baked.sampler.skeleton;
            graph.adopt_additive_nodes(skeleton, &baked.clips[0].clip, &mut graphs, &mut clips);
            let thigh = baked.sampler.legs.first().and_then(|leg| skeleton.bones[leg.thigh].target);
            are_legs_taken = (thigh.zip(graphs.get(&graph.handle)))
                .is_some_and(|(thigh, asset)| graph.is_posed_by_game(thigh, player, asset, &clips));
        }
        let mut playback = Playback { graph, graphs: &mut graphs, player, seconds, slot: 0 };
        let mut root = playback.play_locomotion(binding, fraction);
        let action_weight = playback.play_actions(actions, &mut root);
        if are_legs_taken {
            root = default();
        }
        binding.root_motion =
            RootKey { travel: root.travel * binding.blend.relative_scale, ..root }.isometry();
        binding.leg_override = if are_legs_taken { 1.0 } else { action_weight };
        binding.describe_legs(&mut events, fraction);
    }
}

/// Starts one model's clips, each in the next slot of its graph.
struct Playback<'a> {
    graph: &'a mut ModelGraph,
    graphs: &'a mut Assets<AnimationGraph>,
    player: &'a mut AnimationPlayer,
    seconds: f32,
    slot: usize,
}

impl Playback<'_> {
    /// Gives `clip` the next slot, and starts it if it `is_shown` and Bevy can evaluate that slot.
    fn next(
        &mut self,
        clip: &Handle<AnimationClip>,
        is_shown: bool,
    ) -> Option<&mut ActiveAnimation> {
        let slot = self.slot;
        self.slot += 1;
        self.graph.assign(slot, clip, self.graphs);
        (is_shown && self.graph.is_ready(slot)).then(|| self.graph.play(slot, self.player))?
    }

    /// Returns the blended root motion.
    fn play_locomotion(&mut self, binding: &mut ClipBinding, fraction: f32) -> RootKey {
        let (mut root, seconds, blend) = (RootKey::default(), self.seconds, &mut binding.blend);
        for (index, clip) in binding.baked.clips.iter().enumerate() {
            let time = blend.clip_time(&blend.layers[index], clip, fraction);
            let layer = &mut blend.layers[index];
            let weight = layer.weight.at(fraction);
            // A clip that is played once may reach its end and fade out between two frames.
            let is_shown = weight > 0.0 || !clip.is_looped && layer.shown_time.is_some();
            if let Some(active) = self.next(&clip.clip, is_shown) {
                let frame =
                    ClipFrame { weight, time, range: clip.range, is_looped: clip.is_looped };
                frame.apply(active, &mut layer.shown_time, seconds);
                let own = clip.root_motion.at(time);
                root = RootKey {
                    travel: root.travel + own.travel * weight,
                    turn: root.turn + own.turn * weight,
                };
            }
            layer.shown_time.take_if(|_| weight <= 0.0);
        }
        if let Some(base) = self.graph.additive_base.clone() {
            self.next(&base, true).map(ActiveAnimation::pause);
        }
        root
    }

    /// Blends the actions' root motion into `root`, and returns the weight of those that pose the legs.
    fn play_actions(&mut self, actions: &mut [PlayingAction], root: &mut RootKey) -> f32 {
        let total = actions.iter().map(|action| action.weight).sum::<f32>();
        let (base_root, seconds, mut on_legs) = (*root, self.seconds, 0.0);
        for action in actions {
            self.next(&action.base, true).map(ActiveAnimation::pause);
            // The locomotion clips have a weight of 1, and Bevy takes the mean.
            let weight = action.weight / (1.0 - total).max(MIN_BASE_WEIGHT);
            let frame = ClipFrame {
                weight,
                time: action.time,
                range: action.range,
                is_looped: action.is_looped,
            };
            if let Some(active) = self.next(&action.clip, true) {
                frame.apply(active, &mut action.shown_time, seconds);
            }
            if let Some(own) = action.root_motion.as_ref().map(|curve| curve.at(action.time)) {
                let weight = action.weight / total.max(1.0);
                root.travel += (own.travel - base_root.travel) * weight;
                root.turn += (own.turn - base_root.turn) * weight;
                on_legs += weight;
            }
        }
        on_legs
    }
}

impl ClipBinding {
    /// Tells leg IK what the clips do with the legs at `fraction` of the latest tick.
    fn describe_legs(&self, events: &mut FootEvents, fraction: f32) {
        let (blend, baked, weight) = (&self.blend, &*self.baked, 1.0 - self.leg_override);
        if weight <= 0.0 {
            return;
        }
        events.clip_feet.extend((0..blend.contacts.len()).map(|index| {
            let (own, mut foot) =
                (blend.sample_foot(baked, index, fraction).0, ClipFoot::default());
            foot.add(own, weight);
            ClipFoot { footprint: own.footprint, ..foot }
        }));
        events.clip_body = ClipBody {
            standing_height: baked.hip_height * blend.relative_scale,
            gait_weight: weight * blend.weight_of(baked, fraction, ClipRole::is_gait),
            squat: weight * blend.squat(baked, fraction),
            uphill: weight * blend.warp.uphill.at(fraction),
        };
    }
}

/// After animation, takes each model's clips off its player.
pub(crate) fn withdraw_clips(
    mut models: Query<&mut LocomotionState>,
    mut players: Query<&mut AnimationPlayer>,
) {
    for mut state in &mut models {
        if let Some(graph) = &mut state.graph
            && let Ok(mut player) = players.get_mut(graph.player)
        {
            graph.withdraw(&mut player);
        }
    }
}
