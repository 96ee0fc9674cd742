//! Starts, advances and ends the actions that a game asks for.

use bevy::prelude::*;
use planetwalk_core::{SettingError, Warnings};

use super::{
    Locomotion, LocomotionState,
    action::{ActionClip, ActionState, ClipSource, PlayingAction},
};
use crate::{anatomy::NamedBones, clock::Clock};

/// Starts each new [`ActionClip`], advances those that are showing, and removes those that have ended.
pub(crate) fn update_actions(
    mut models: Query<(Entity, &Locomotion, &mut LocomotionState, Has<NamedBones>)>,
    mut actions: Query<(Entity, &ActionClip, &mut ActionState)>,
    mut clips: ResMut<Assets<AnimationClip>>,
    server: Res<AssetServer>,
    clock: Clock,
    warnings: Warnings,
    mut commands: Commands,
) {
    for (model, settings, mut state, is_character_model) in &mut models {
        let LocomotionState { binding: Some(binding), actions: playing, .. } = &mut *state else {
            continue;
        };
        // An action that has faded out is shown once more, which returns its channels to rest.
        playing.retain(|action| !action.is_fading_out || action.weight > 0.0);
        let owner = if actions.contains(model) { model } else { binding.walker };
        let mut current = None;
        if let Ok((owner, action, mut action_state)) = actions.get_mut(owner) {
            action_state.follow(action, model);
            let handle = match &action.clip {
                ClipSource::Handle(handle) => Some(handle),
                ClipSource::Name(_) => action_state.named_clip.as_ref(),
            };
            let mut is_over = handle.is_some_and(|handle| server.load_state(handle).is_failed());
            let is_foreign = |clip| !binding.baked.sampler.skeleton.is_animated_by(clip);
            let fault = match handle {
                _ if action_state.is_started => None,
                None if !is_character_model => {
                    Some("is a name, which only a `CharacterModel` can look up")
                }
                Some(handle) if *handle == Handle::default() => Some("is an empty handle"),
                Some(handle) if clips.get(handle).is_some_and(is_foreign) => {
                    Some("moves no bone of the model")
                }
                _ => None,
            };
            if let Some(cause) = fault {
                let outcome = "Give it the handle of a clip for this skeleton.";
                warnings.once::<ActionClip>(owner, SettingError::new("clip", cause), outcome);
                is_over = true;
            }
            let handle = handle.filter(|_| !action_state.is_started && !is_over);
            if let Some(new) =
                handle.and_then(|it| PlayingAction::new(action, it, &binding.baked, &mut clips))
            {
                playing.push(new);
                action_state.is_started = true;
            }
            if action_state.is_started {
                current = playing.len().checked_sub(1);
                is_over |=
                    playing.last().is_none_or(|it| !it.is_looped && it.time >= it.range.duration);
            }
            if let Some(last) = current.map(|index| &mut playing[index]) {
                last.speed = if action.speed.is_finite() { action.speed.max(0.0) } else { 1.0 };
                last.is_looped = action.is_looped;
            }
            if is_over {
                commands.entity(owner).try_remove::<ActionClip>();
            }
        }
        for (index, action) in playing.iter_mut().enumerate() {
            action.is_fading_out |= current != Some(index);
            if action.shown_time.is_some() {
                action.advance(settings.blend_time, clock.delta_secs());
            }
        }
    }
}
