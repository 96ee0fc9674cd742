//! The clips of all of a character's files, by name and by role.

use std::{
    cmp::Reverse,
    sync::{Arc, OnceLock},
};

use bevy::{asset::AssetPath, prelude::*};
use planetwalk_core::spelling::{did_you_mean, fold_case};

use super::{
    clip_names::{ClipName, Misfit},
    retargeting::Retargeter,
};
use crate::{ClipRole, names};

/// Every clip that a character can play.
#[derive(Default)]
pub(super) struct ClipLibrary {
    clips: Vec<LibraryClip>,
}

/// One clip of one file.
pub(super) struct LibraryClip {
    /// The clip's name, or its file's if the clip is alone there and its own says nothing.
    pub name: String,
    /// What else the clip may be called.
    aliases: Vec<String>,
    roles: Vec<(ClipRole, Misfit)>,
    /// Whether the clip has no name that says anything, and is alone in the character's own file.
    is_unnamed: bool,
    original: Handle<AnimationClip>,
    /// What adapts a clip from another file to the character.
    retargeter: Option<Arc<Retargeter>>,
    retargeted: OnceLock<Handle<AnimationClip>>,
}

impl LibraryClip {
    /// The clip for the character's own skeleton. Retargeting waits until a clip is needed, because packs have hundreds.
    pub fn handle(&self, clips: &mut Assets<AnimationClip>) -> Handle<AnimationClip> {
        let Some((retargeter, original)) = self.retargeter.as_ref().zip(clips.get(&self.original))
        else {
            return self.original.clone();
        };
        let new = self.retargeted.get().is_none().then(|| retargeter.retarget(original));
        self.retargeted.get_or_init(|| clips.add(new.unwrap_or_default())).clone()
    }
}

impl ClipLibrary {
    /// Adds the clips of the `file` at `path`, or only the one with the path's label. The character's own file needs no
    /// `retargeter`.
    pub fn add(&mut self, file: &Gltf, path: &AssetPath, retargeter: Option<Retargeter>) {
        let retargeter = retargeter.map(Arc::new);
        let label = |index: usize| GltfAssetLabel::Animation(index).to_string();
        let is_wanted = |index: &usize| {
            retargeter.is_none() || path.label().is_none_or(|it| it == label(*index))
        };
        let wanted = Vec::from_iter((0..file.animations.len()).filter(is_wanted));
        let own_names = Vec::from_iter(wanted.iter().map(|index| {
            let named =
                file.named_animations.iter().find(|(_, clip)| **clip == file.animations[*index]);
            named.map_or_else(|| label(*index), |(name, _)| name.to_string())
        }));
        let file_name = path.path().file_stem().unwrap_or_default().to_string_lossy();
        let read = ClipName::all(own_names.iter().map(String::as_str));
        let is_alone = wanted.len() == 1;
        for ((index, mut name), read) in wanted.into_iter().zip(own_names).zip(read) {
            let mut roles = read.roles();
            // Blender puts the armature's name first.
            let mut aliases =
                vec![label(index), name.rsplit('|').next().unwrap_or_default().into()];
            if is_alone {
                aliases.extend([file_name.to_string(), path.to_string()]);
                if roles.is_empty() {
                    roles = ClipName::new(&file_name).roles();
                }
                if read.is_blank() && (retargeter.is_some() || !roles.is_empty()) {
                    aliases.push(std::mem::replace(&mut name, file_name.to_string()));
                }
            }
            self.clips.push(LibraryClip {
                is_unnamed: is_alone && read.is_blank() && roles.is_empty() && retargeter.is_none(),
                name,
                aliases,
                roles,
                original: file.animations[index].clone(),
                retargeter: retargeter.clone(),
                retargeted: default(),
            });
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.clips.iter().map(|clip| clip.name.as_str())
    }

    /// The clip with this name. The error is a sentence that lists the right names.
    pub fn named(&self, name: &str) -> Result<&LibraryClip, String> {
        let folded = fold_case(name);
        let is_alias = |clip: &&LibraryClip| {
            clip.aliases.iter().chain([&clip.name]).any(|it| fold_case(it) == folded)
        };
        let found = self
            .clips
            .iter()
            .rfind(|clip| clip.name == name)
            .or_else(|| self.clips.iter().find(is_alias));
        found.ok_or_else(|| {
            let guess = did_you_mean(name, self.names()).map(|it| format!("Did you mean {it:?}? "));
            format!("{}The clips are {}.", guess.unwrap_or_default(), names::list(self.names()))
        })
    }

    /// The clip whose name fits each role best. Of two that fit alike, one from another file wins, since the game asked
    /// for that file.
    pub fn guesses(&self) -> Vec<(ClipRole, &LibraryClip)> {
        let fits = self
            .clips
            .iter()
            .flat_map(|clip| clip.roles.iter().map(move |(role, misfit)| (*role, *misfit, clip)));
        let mut fits = Vec::from_iter(fits);
        fits.sort_by_key(|(_, misfit, clip)| {
            (*misfit, Reverse(clip.retargeter.is_some()), &clip.name)
        });
        let mut guesses = Vec::<(ClipRole, &LibraryClip)>::new();
        for (role, _, clip) in fits {
            if guesses.iter().all(|(taken, _)| *taken != role) {
                guesses.push((role, clip));
            }
        }
        // The only clip of a sample character is nearly always its walk.
        if guesses.iter().all(|(role, _)| !role.is_gait()) {
            guesses.extend(
                self.clips.iter().find(|clip| clip.is_unnamed).map(|clip| (ClipRole::Walk, clip)),
            );
        }
        guesses
    }
}
