//! Binds a `Locomotion` to its model's skeleton and `AnimationPlayer`, once the model and the clips have loaded and
//! whenever one of them is replaced.

use std::{
    hash::{BuildHasher, Hash, Hasher},
    sync::{Arc, Weak},
};

use bevy::{
    animation::{AnimatedBy, AnimationTargetId},
    ecs::system::SystemParam,
    platform::{collections::HashMap, hash::FixedHasher},
    prelude::*,
};
use planetwalk_core::{Lineage, SettingError, Warnings, settings::POSITIVE};
use planetwalk_movement::WalkerMotion;

use super::{
    ClipRole, Locomotion, LocomotionState, RigClip,
    bake::{BakedClips, ClipSampler, mean_scale},
    blend_state::BlendState,
    graph::ModelGraph,
    state::{BindingSource, ClipBinding},
};
use crate::{
    anatomy::NamedBones,
    bones::Bones,
    leg_ik::{FootEvents, LegChains, LegState},
    skeleton::Skeleton,
};

/// Baked clips by a hash of their inputs, so that a crowd of identical models is baked only once.
#[derive(Resource, Default)]
pub(crate) struct BakeCache(HashMap<u64, Weak<BakedClips>>);

/// The queries and assets that binding a model needs.
#[derive(SystemParam)]
pub(crate) struct ClipBinder<'w, 's> {
    bones: Bones<'w, 's>,
    targets: Query<'w, 's, &'static AnimationTargetId>,
    animated_by: Query<'w, 's, &'static AnimatedBy>,
    walkers: Query<'w, 's, (), With<WalkerMotion>>,
    players: Query<'w, 's, Option<&'static AnimationGraphHandle>, With<AnimationPlayer>>,
    character_models: Query<'w, 's, (), With<NamedBones>>,
    clips: ResMut<'w, Assets<AnimationClip>>,
    graphs: ResMut<'w, Assets<AnimationGraph>>,
    server: Res<'w, AssetServer>,
    bake_cache: ResMut<'w, BakeCache>,
    warnings: Warnings<'w, 's>,
    commands: Commands<'w, 's>,
}

/// Binds each model's clips if they are not bound yet, or if the settings, the skeleton, the graph or a clip asset has
/// changed. For the other models it only updates the relative scale.
pub(crate) fn bind_clips(
    mut models: Query<(Entity, &Locomotion, &LegState, &mut LocomotionState)>,
    mut edits: MessageReader<AssetEvent<AnimationClip>>,
    mut graph_edits: MessageReader<AssetEvent<AnimationGraph>>,
    mut binder: ClipBinder,
) {
    let (edited, edited_graphs) = (modified(&mut edits), modified(&mut graph_edits));
    if !edited.is_empty() {
        binder.bake_cache.0.clear();
    }
    for (model, settings, legs, state) in &mut models {
        let state = state.into_inner();
        // The game may have edited its graph, or put another on the player.
        let has_graph = state.graph.as_ref().is_some_and(|graph| {
            binder.graph_on(graph.player) == Some(&graph.handle)
                && graph
                    .original
                    .as_ref()
                    .is_none_or(|original| !edited_graphs.contains(&original.id()))
        });
        if let Some(binding) = &mut state.binding {
            let BindingSource { clips, faces, leg_revision } = &binding.source;
            let model_pose = binder.bones.pose_in_metres(binding.walker, model);
            let is_current = (clips, *faces, *leg_revision)
                == (&settings.clips, settings.faces, legs.revision)
                && has_graph
                && clips.iter().all(|(_, clip)| !edited.contains(&clip.clip.id()));
            if let Some(model_pose) = model_pose.filter(|_| is_current) {
                binding.blend.relative_scale = Some(mean_scale(model_pose) / binding.baked.scale)
                    .filter(|it| it.is_normal())
                    .unwrap_or(1.0);
                continue;
            }
        }
        // The old binding keeps its baked clips in the cache until the new one has been made.
        let old = state.binding.take();
        state.skeleton = Skeleton::read(&binder.bones, &binder.targets, model, &state.skeleton);
        let Some((mut binding, player)) = binder.bind(model, settings, legs, &state.skeleton)
        else {
            continue;
        };
        if !has_graph || state.graph.as_ref().is_some_and(|graph| graph.player != player) {
            state.graph = binder.install_graph(player, state.graph.take());
        }
        if let Some(old) = old {
            binding.blend.continue_from(&binding.baked, &old.blend, &old.baked);
        }
        state.binding = state.graph.is_some().then_some(binding);
    }
}

/// The assets that have been edited or reloaded.
fn modified<A: Asset>(events: &mut MessageReader<AssetEvent<A>>) -> Vec<AssetId<A>> {
    let ids = events.read().filter_map(|event| match event {
        AssetEvent::Modified { id } => Some(*id),
        _ => None,
    });
    ids.collect()
}

impl ClipBinder<'_, '_> {
    fn graph_on(&self, player: Entity) -> Option<&Handle<AnimationGraph>> {
        Some(&self.players.get(player).ok()??.0)
    }

    /// Puts a copy of the game's graph on `player`, in place of the `old` one. Returns `None` while that is loading.
    fn install_graph(&mut self, player: Entity, old: Option<ModelGraph>) -> Option<ModelGraph> {
        let original = match old {
            Some(old) if self.graph_on(player) == Some(&old.handle) => old.original,
            _ => self.graph_on(player).cloned(),
        };
        let graph = ModelGraph::new(player, original, &mut self.graphs)?;
        self.commands.entity(player).try_insert(AnimationGraphHandle(graph.handle.clone()));
        Some(graph)
    }

    /// Bakes the clips, and finds the player for them. Returns `None` while something is still loading, or after a
    /// warning that the model is set up wrongly.
    fn bind(
        &mut self,
        model: Entity,
        settings: &Locomotion,
        legs: &LegState,
        skeleton: &Skeleton,
    ) -> Option<(ClipBinding, Entity)> {
        let Self { bones, warnings, .. } = &*self;
        let warn_unplayable = |field: &str, cause: &str| {
            warnings.once::<Locomotion>(
                model,
                SettingError::new(field, cause),
                "It plays nothing.",
            );
        };
        // Wait without a warning until the model has a skeleton.
        bones
            .descendants(model)
            .find(|bone| self.targets.contains(*bone) || legs.chains.is_some())?;
        let Some(walker) = bones.lineage(model).skip(1).find(|it| self.walkers.contains(*it))
        else {
            warn_unplayable("", "belongs on the model below a walker");
            return None;
        };
        let Some(player) = self.find_player(model, legs.chains.as_ref(), settings) else {
            warn_unplayable(
                "",
                "needs an `AnimationPlayer` on its model. A file without clips has none",
            );
            return None;
        };
        // Skip clips that failed to load. The asset server has already logged why.
        let has_failed = |clip: &RigClip| self.server.load_state(&clip.clip).is_failed();
        let clips =
            Vec::from_iter(settings.clips.iter().filter(|(_, clip)| !has_failed(clip)).cloned());
        // A `CharacterModel` has its own warning, which lists the clips of its files.
        let has_gait = clips.iter().any(|(role, _)| matches!(role, ClipRole::Walk | ClipRole::Run));
        if !has_gait && !self.character_models.contains(model) {
            let error = SettingError::new("clips", "has no walk or run");
            warnings.once::<Locomotion>(model, error, "The model slides along in its idle pose.");
        }
        let baked = self.bake(model, walker, legs, skeleton, clips, settings)?;
        let binding = ClipBinding {
            source: BindingSource {
                clips: settings.clips.clone(),
                faces: settings.faces,
                leg_revision: legs.revision,
            },
            walker,
            upper_body: legs
                .chains
                .as_ref()
                .map_or(Vec::new(), |it| self.upper_body(it, legs.anatomy.spine)),
            blend: BlendState::new(&baked),
            root_motion: Isometry3d::IDENTITY,
            leg_override: 0.0,
            baked,
        };
        Some((binding, player))
    }

    /// The player that animates the model's skeleton. A file has one for each animated object, so this follows the
    /// `AnimatedBy` of a leg, or else of the bones that the clips move most of.
    fn find_player(
        &self,
        model: Entity,
        chains: Option<&LegChains>,
        settings: &Locomotion,
    ) -> Option<Entity> {
        let player_of =
            |bone| Some(self.animated_by.get(bone).ok()?.0).filter(|it| self.players.contains(*it));
        let clips =
            Vec::from_iter(settings.clips.iter().filter_map(|(_, it)| self.clips.get(&it.clip)));
        let is_moved = |bone: &Entity| {
            self.targets
                .get(*bone)
                .is_ok_and(|it| clips.iter().any(|clip| clip.curves_for_target(*it).is_some()))
        };
        let commonest = || {
            let players = Vec::from_iter(
                self.bones.descendants(model).filter(is_moved).filter_map(player_of),
            );
            players
                .iter()
                .copied()
                .max_by_key(|own| players.iter().filter(|other| *other == own).count())
        };
        let first = || {
            [model]
                .into_iter()
                .chain(self.bones.descendants(model))
                .find(|it| self.players.contains(*it))
        };
        chains
            .and_then(|chains| player_of(chains.legs.first()?.bones[0]))
            .or_else(commonest)
            .or_else(first)
    }

    /// Returns the baked clips, from the cache if possible. Returns `None` while a clip is loading, or if the model has
    /// no usable scale.
    fn bake(
        &mut self,
        model: Entity,
        walker: Entity,
        legs: &LegState,
        skeleton: &Skeleton,
        clips: Vec<(ClipRole, RigClip)>,
        settings: &Locomotion,
    ) -> Option<Arc<BakedClips>> {
        clips.iter().all(|(_, clip)| self.clips.contains(&clip.clip)).then_some(())?;
        let model_pose =
            self.bones.pose_in_metres(walker, model).filter(|it| mean_scale(*it).is_normal())?;
        for (role, clip) in &clips {
            if clip.pace.is_some_and(|pace| !POSITIVE.contains(&pace)) {
                let cause = format!("is not a positive number for {role:?}");
                let error = SettingError::new("clips.pace", cause);
                self.warnings.once::<Locomotion>(model, error, "It is measured instead.");
            }
            if !self.clips.get(&clip.clip).is_some_and(|clip| skeleton.is_animated_by(clip)) {
                let cause = format!("has one for {role:?} that moves no bone of the model");
                self.warnings.once::<Locomotion>(
                    model,
                    SettingError::new("clips", cause),
                    "It was made for another skeleton.",
                );
            }
        }

        // The cache key covers the facing, the model's pose, the clips, the rest pose and the feet.
        let mut hasher = FixedHasher.build_hasher();
        (settings.faces, model_pose.to_cols_array().map(f32::to_bits)).hash(&mut hasher);
        for (role, RigClip { clip, pace, is_looped }) in &clips {
            (role, clip.id(), pace.map(f32::to_bits), is_looped).hash(&mut hasher);
        }
        for bone in &skeleton.bones {
            (bone.target, bone.parent, bone.rest.to_matrix().to_cols_array().map(f32::to_bits))
                .hash(&mut hasher);
        }
        let sampler = ClipSampler::new(skeleton.clone(), model_pose, legs);
        (Vec::from_iter(sampler.legs.iter().map(|leg| leg.foot)), sampler.spine).hash(&mut hasher);
        let baked = match self.bake_cache.0.get(&hasher.finish()).and_then(Weak::upgrade) {
            Some(baked) => baked,
            None => Arc::new(BakedClips::new(sampler, clips, settings.faces, &mut self.clips)?),
        };
        self.bake_cache.0.retain(|_, baked| baked.strong_count() > 0);
        self.bake_cache.0.insert(hasher.finish(), Arc::downgrade(&baked));
        if let Some((role, _)) = settings
            .clips
            .iter()
            .find(|(role, it)| baked.find(*role).is_none() && self.clips.contains(&it.clip))
            && !self.character_models.contains(model)
        {
            let error = SettingError::new(
                "clips.direction",
                format!("has one for {role:?} whose feet go another way"),
            );
            self.warnings.once::<Locomotion>(model, error, "It is left out.");
        }
        if let Some(clip) =
            baked.clips.iter().find(|it| it.role.is_gait() && it.authored_speed.is_none())
        {
            let cause = format!("has one for {:?} whose pace no feet show", clip.role);
            let outcome = if self.character_models.contains(model) {
                "It is timed to the walker's own speed. Use `CharacterModel::feet` or `CharacterModel::pace`."
            } else {
                "It is timed to the walker's own speed. Name the feet with `LegIk`, or use `RigClip::paced`."
            };
            self.warnings.once::<Locomotion>(
                model,
                SettingError::new("clips.pace", cause),
                outcome,
            );
        }
        Some(baked)
    }

    /// Returns a biped's spine, or else the children of its hips that are not legs. Other models have no upper body to
    /// twist.
    fn upper_body(&self, chains: &LegChains, spine: Option<Entity>) -> Vec<Entity> {
        let is_in_leg = |bone: &Entity| {
            chains.legs.iter().any(|leg| {
                self.bones.is_within(leg.bones[0], *bone) || self.bones.is_within(leg.foot, *bone)
            })
        };
        let candidates =
            if spine.is_some() { spine.as_slice() } else { self.bones.children(chains.hips) };
        candidates
            .iter()
            .copied()
            .filter(|bone| chains.legs.len() == 2 && !is_in_leg(bone))
            .collect()
    }
}

/// When `Locomotion` is removed, releases the feet and puts the game's own graph back on the player.
pub(crate) fn unbind_clips(
    removed: On<Remove, Locomotion>,
    mut models: Query<(&mut LocomotionState, &mut FootEvents)>,
    players: Query<&AnimationGraphHandle>,
    mut commands: Commands,
) {
    let Ok((mut state, mut events)) = models.get_mut(removed.entity) else {
        return;
    };
    events.release_feet();
    state.binding = None;
    state.actions.clear();
    if let Some(graph) = state.graph.take()
        && players.get(graph.player).is_ok_and(|own| own.0 == graph.handle)
    {
        match graph.original {
            Some(original) => {
                commands.entity(graph.player).try_insert(AnimationGraphHandle(original))
            }
            None => commands.entity(graph.player).try_remove::<AnimationGraphHandle>(),
        };
    }
}

/// Warns about each new `Locomotion`. This system runs only in an app without Bevy's `AnimationPlugin`.
pub(crate) fn warn_of_missing_animation_plugin(
    models: Query<Entity, Added<Locomotion>>,
    warnings: Warnings,
) {
    for model in &models {
        let error = SettingError::new("", "needs Bevy's `AnimationPlugin`");
        warnings.once::<Locomotion>(model, error, "It plays nothing.");
    }
}
