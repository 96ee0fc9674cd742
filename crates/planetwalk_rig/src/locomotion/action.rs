//! One clip that the game plays over a model's locomotion, such as a wave or a shot.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use planetwalk_core::math::move_toward;
use planetwalk_movement::RootCurve;

use super::bake::{
    BakedClips, KeyedClip,
    channels::{rest_clip, with_missing_channels},
};
use crate::key_range::KeyRange;

/// An action fades in over at most this fraction of its duration, so that a quick one is seen in full.
const MAX_FADE_IN: f32 = 0.25;

/// Plays one animation clip over a character's locomotion, on its whole body or from the spine up. Put this component
/// on a walker that has a `CharacterModel`, or on a walker or model that has a [`Locomotion`](crate::Locomotion).
///
/// The clip fades in, and the component is removed when it has ended. Remove it sooner to fade the clip out, or insert
/// another to crossfade to that. The walker moves as before: to move it as a clip does, use `RootMotion`.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_rig::*};
/// fn greet(mut commands: Commands, player: Entity) {
///     commands.entity(player).insert(ActionClip::upper_body("Wave"));
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[require(ActionState)]
#[component(on_insert = restart)]
#[doc(alias = "one-shot", alias = "montage", alias = "emote", alias = "animation layer")]
#[non_exhaustive]
pub struct ActionClip {
    /// The clip to play.
    pub clip: ClipSource,
    /// Whether only the spine and the bones above it are posed, so that the legs go on walking.
    pub is_upper_body: bool,
    /// Whether the clip repeats until the component is removed. Default: false.
    pub is_looped: bool,
    /// The playback rate. At zero or less, the clip holds its pose. Default: 1.
    pub speed: f32,
}

/// An animation clip, by name or by handle. Both convert into this.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClipSource {
    /// The clip with this name in the files of the walker's `CharacterModel`.
    Name(String),
    /// A clip that was made for the model's skeleton.
    Handle(Handle<AnimationClip>),
}

impl From<&str> for ClipSource {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<String> for ClipSource {
    fn from(name: String) -> Self {
        Self::Name(name)
    }
}

impl From<Handle<AnimationClip>> for ClipSource {
    fn from(clip: Handle<AnimationClip>) -> Self {
        Self::Handle(clip)
    }
}

impl ActionClip {
    /// Plays a clip once on the whole body.
    pub fn whole_body(clip: impl Into<ClipSource>) -> Self {
        Self { clip: clip.into(), is_upper_body: false, is_looped: false, speed: 1.0 }
    }

    /// Plays a clip once from the spine up.
    pub fn upper_body(clip: impl Into<ClipSource>) -> Self {
        Self { is_upper_body: true, ..Self::whole_body(clip) }
    }

    /// Repeats the clip until the component is removed.
    pub fn looped(self) -> Self {
        Self { is_looped: true, ..self }
    }

    /// Sets the playback rate.
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }
}

/// How far an [`ActionClip`] has got.
#[derive(Component, Default)]
pub(crate) struct ActionState {
    /// The clip that a `CharacterModel` has found for its name.
    pub named_clip: Option<Handle<AnimationClip>>,
    pub is_started: bool,
    /// The model, the clip and the `is_upper_body` that the other fields are for.
    subject: Option<(Entity, ClipSource, bool)>,
}

impl ActionState {
    /// Starts again if the game has edited the action, or has replaced the `model` under one that repeats.
    pub fn follow(&mut self, action: &ActionClip, model: Entity) {
        let is_current = self.subject.as_ref().is_some_and(|(own, clip, is_upper_body)| {
            (clip, *is_upper_body) == (&action.clip, action.is_upper_body)
                && (*own == model || self.is_started && !action.is_looped)
        });
        if !is_current {
            let subject = Some((model, action.clip.clone(), action.is_upper_body));
            *self = Self { subject, ..default() };
        }
    }
}

fn restart(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut state) = world.get_mut::<ActionState>(context.entity) {
        *state = default();
    }
}

/// An action that is showing on a model.
pub(super) struct PlayingAction {
    /// A copy of the game's clip, cut down or filled in to the bones that it poses.
    pub clip: Handle<AnimationClip>,
    /// Holds at rest what only this clip keys, so that those channels fade too.
    pub base: Handle<AnimationClip>,
    /// The root motion of a clip for the whole body, which is cancelled.
    pub root_motion: Option<RootCurve>,
    pub range: KeyRange,
    pub is_looped: bool,
    pub time: f32,
    pub weight: f32,
    /// The time in the latest frame. It is `None` until the clip has been shown, and the action waits for that.
    pub shown_time: Option<f32>,
    pub speed: f32,
    pub is_fading_out: bool,
}

impl PlayingAction {
    /// Returns `None` while the clip is loading.
    pub fn new(
        settings: &ActionClip,
        clip: &Handle<AnimationClip>,
        baked: &BakedClips,
        clips: &mut Assets<AnimationClip>,
    ) -> Option<Self> {
        let (clip, locomotion) = (clips.get(clip)?, clips.get(&baked.clips.first()?.clip)?);
        let skeleton = &baked.sampler.skeleton;
        let spine = baked.sampler.spine.filter(|_| settings.is_upper_body);
        let copy = match spine {
            Some(spine) => {
                let mut copy = clip.clone();
                let lower =
                    (0..skeleton.bones.len()).filter(|bone| !skeleton.is_within(*bone, spine));
                lower
                    .filter_map(|bone| skeleton.bones[bone].target)
                    .for_each(|it| _ = copy.curves_mut().remove(&it));
                copy
            }
            None => {
                with_missing_channels(skeleton, clip, &[locomotion]).unwrap_or_else(|| clip.clone())
            }
        };
        let base = rest_clip(skeleton, &[&copy], locomotion);
        let keyed = KeyedClip::whole(&copy);
        Some(Self {
            root_motion: spine.is_none().then(|| baked.sampler.root_motion(keyed)),
            range: keyed.range,
            is_looped: settings.is_looped,
            clip: clips.add(copy),
            base: clips.add(base),
            time: 0.0,
            weight: 0.0,
            shown_time: None,
            speed: 1.0,
            is_fading_out: false,
        })
    }

    pub fn advance(&mut self, blend_time: f32, seconds: f32) {
        let time = self.time + seconds * self.speed;
        self.time =
            if self.is_looped { time % self.range.duration } else { time.min(self.range.duration) };
        let is_quick = !self.is_fading_out && !self.is_looped;
        let fade_time = if is_quick {
            blend_time.min(MAX_FADE_IN * self.range.duration / self.speed)
        } else {
            blend_time
        };
        let step = if fade_time > 0.0 { seconds / fade_time } else { 1.0 };
        self.weight = move_toward(self.weight, f32::from(!self.is_fading_out), step);
    }
}
