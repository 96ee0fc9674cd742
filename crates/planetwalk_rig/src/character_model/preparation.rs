//! Prepares a character once for all walkers with the same settings: chooses its clips, and measures it.

use std::sync::{Arc, Weak};

use bevy::{ecs::system::SystemParam, prelude::*};
use planetwalk_core::{SettingError, Warnings};

use super::{
    CharacterModel, CharacterModelState,
    library::ClipLibrary,
    measuring::Stature,
    prepared::Prepared,
    recipe::Recipe,
    rest_pose::standing_bones,
    retargeting::{NamedSkeleton, Retargeter},
};
use crate::{ClipRole, RigClip, leg_ik::LegChains, mesh_points::MeshPoints, names, skeleton::Bone};

/// The characters that are in use.
#[derive(Resource, Default)]
pub(super) struct PreparedCharacters(Vec<(Recipe, Weak<Prepared>)>);

/// What preparing a character needs.
#[derive(SystemParam)]
pub(super) struct Preparer<'w, 's> {
    files: Res<'w, Assets<Gltf>>,
    scenes: Res<'w, Assets<WorldAsset>>,
    clips: ResMut<'w, Assets<AnimationClip>>,
    meshes: MeshPoints<'w, 's>,
    known: ResMut<'w, PreparedCharacters>,
    warnings: Warnings<'w, 's>,
}

impl Preparer<'_, '_> {
    /// Forgets the characters that were prepared, after a file was reloaded.
    pub fn forget(&mut self) {
        self.known.0.clear();
    }

    pub fn is_mesh(&self, entity: Entity) -> bool {
        self.meshes.mesh_of(entity).is_some()
    }

    /// Returns the character of a `walker`, whose scene has this `skeleton`. `find_legs` is called only if the character
    /// is new.
    pub fn prepare(
        &mut self,
        walker: Entity,
        state: &CharacterModelState,
        skeleton: &NamedSkeleton,
        find_legs: impl FnOnce() -> Option<LegChains>,
    ) -> Arc<Prepared> {
        self.known.0.retain(|(_, character)| character.strong_count() > 0);
        let known = self.known.0.iter().find(|(recipe, _)| *recipe == state.recipe);
        if let Some(character) = known.and_then(|(_, character)| character.upgrade()) {
            return character;
        }
        let legs = find_legs();
        let library = self.library(walker, state, skeleton, legs.as_ref());
        let clips = self.choose_clips(walker, &state.recipe, &library);
        let clip_for = |wanted: ClipRole| {
            self.clips.get(&clips.iter().find(|(role, ..)| *role == wanted)?.1.clip)
        };
        let (idle, walk) =
            (clip_for(ClipRole::Idle), clip_for(ClipRole::Walk).or(clip_for(ClipRole::Run)));
        let mended_rest = standing_bones(skeleton, legs.as_ref(), idle, walk).unwrap_or_default();
        let rest =
            |bone: &Bone| *bone.target.and_then(|it| mended_rest.get(&it)).unwrap_or(&bone.rest);
        let standing_poses = skeleton
            .skeleton
            .poses(|bone| idle.map_or_else(|| rest(bone), |idle| bone.sample(idle, 0.0)));
        let stature = Stature::measure(skeleton, &standing_poses, legs.as_ref(), &self.meshes)
            .unwrap_or_else(|| {
                self.warn(
                    walker,
                    format!("new(\"{}\")", state.recipe.paths[0]),
                    "has nothing of any height",
                    "Its scale is left as it is.",
                );
                Stature { height: f32::NAN, base: Vec3::ZERO }
            });
        let poses = skeleton.skeleton.bones.iter().zip(standing_poses);
        let standing_poses = poses.filter_map(|(bone, pose)| Some((bone.target?, pose))).collect();
        let character = Arc::new(Prepared {
            library,
            clips,
            stature,
            standing_poses,
            mended_rest,
            has_legs: legs.is_some(),
            is_logged: default(),
        });
        self.known.0.push((state.recipe.clone(), Arc::downgrade(&character)));
        character
    }

    fn warn(&self, walker: Entity, field: String, cause: &str, outcome: &str) {
        self.warnings.once::<CharacterModel>(walker, SettingError::new(field, cause), outcome);
    }

    fn library(
        &self,
        walker: Entity,
        state: &CharacterModelState,
        skeleton: &NamedSkeleton,
        legs: Option<&LegChains>,
    ) -> ClipLibrary {
        let mut library = ClipLibrary::default();
        for (index, (path, file)) in state.recipe.paths.iter().zip(&state.files).enumerate() {
            let Some(file) = self.files.get(file) else { continue };
            if index == 0 {
                library.add(file, path, None);
                continue;
            }
            let field = format!("clips_from(\"{path}\")");
            let scene = file
                .default_scene
                .as_ref()
                .or(file.scenes.first())
                .and_then(|it| self.scenes.get(it));
            let source = scene.map_or(default(), |scene| NamedSkeleton::of_scene(&scene.world));
            let [theirs, ours] = [&source, skeleton].map(|it| {
                names::list(it.names.iter().map(String::as_str).filter(|it| !it.is_empty()))
            });
            let count = library.names().count();
            let clips = Vec::from_iter(file.animations.iter().filter_map(|it| self.clips.get(it)));
            match Retargeter::new(source, skeleton, legs, &clips) {
                None if !file.animations.is_empty() => {
                    let outcome = format!(
                        "Its clips are left out. It has {theirs}. The character has {ours}."
                    );
                    self.warn(walker, field, "has other bones than the character", &outcome);
                }
                retargeter => {
                    library.add(file, path, retargeter);
                    if library.names().count() == count {
                        self.warn(walker, field, "has no such clip", "It adds nothing.");
                    }
                }
            }
        }
        library
    }

    fn choose_clips(
        &mut self,
        walker: Entity,
        recipe: &Recipe,
        library: &ClipLibrary,
    ) -> Vec<(ClipRole, RigClip, String)> {
        let mut chosen =
            Vec::from_iter(library.guesses().into_iter().map(|(role, clip)| (role, clip, true)));
        for (role, named) in &recipe.clips {
            let found = named.as_ref().map(|named| {
                let found = library.named(&named.name).map(|clip| (*role, clip, named.is_looped));
                found.map_err(|outcome| {
                    self.warn(
                        walker,
                        format!("clip({role:?}, {:?})", named.name),
                        "names no clip",
                        &outcome,
                    )
                })
            });
            // After a wrong name, the guess stays.
            if let Ok(found) = found.transpose() {
                chosen.retain(|(other, ..)| other != role);
                chosen.extend(found);
            }
        }
        if chosen.iter().all(|(role, ..)| !matches!(role, ClipRole::Walk | ClipRole::Run))
            && recipe.clips.iter().all(|(role, _)| *role != ClipRole::Walk)
        {
            let outcome = format!(
                "Name one with `clip`, or add a file with `clips_from`. The clips are {}.",
                names::list(library.names())
            );
            self.warn(
                walker,
                format!("new(\"{}\")", recipe.paths[0]),
                "has no clip that is called a walk or a run",
                &outcome,
            );
        }
        let clips = chosen.into_iter().map(|(role, clip, is_looped)| {
            let pace = recipe.paces.iter().find(|(other, _)| *other == role).map(|(_, pace)| *pace);
            (
                role,
                RigClip { clip: clip.handle(&mut self.clips), pace, is_looped },
                clip.name.clone(),
            )
        });
        clips.collect()
    }
}
