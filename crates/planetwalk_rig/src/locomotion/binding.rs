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
use planetwalk_core::{Lineage, SettingError, Warnings};
use planetwalk_movement::WalkerMotion;

use super::{
    ClipRole, Locomotion, LocomotionState, RigClip,
    baking::{BakedClips, mean_scale},
    blend_state::BlendState,
    rest_pose::RestPose,
    sampling::ClipSampler,
    state::{BindingSource, ClipBinding},
};
use crate::{
    bones::Bones,
    leg_ik::{FootEvents, LegChains, LegState},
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
    players: Query<'w, 's, (&'static mut AnimationPlayer, Option<&'static AnimationGraphHandle>)>,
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
    mut binder: ClipBinder,
) {
    let edited = Vec::from_iter(edits.read().filter_map(|edit| match edit {
        AssetEvent::Modified { id } => Some(*id),
        _ => None,
    }));
    if !edited.is_empty() {
        binder.bake_cache.0.clear();
    }
    for (model, settings, legs, mut state) in &mut models {
        if let Some(binding) = &mut state.binding {
            let BindingSource { clips, faces, leg_revision } = &binding.source;
            let graph = binder.players.get(binding.player).ok().and_then(|(_, graph)| graph);
            let model_pose = binder.bones.pose_in_metres(binding.walker, model);
            let is_current = (clips, *faces, *leg_revision)
                == (&settings.clips, settings.faces, legs.revision)
                && graph.is_some_and(|graph| graph.0 == binding.graph)
                && clips.iter().all(|(_, clip)| !edited.contains(&clip.clip.id()));
            if let Some(model_pose) = model_pose.filter(|_| is_current) {
                binding.blend.relative_scale = Some(mean_scale(model_pose) / binding.baked.scale)
                    .filter(|it| it.is_normal())
                    .unwrap_or(1.0);
                continue;
            }
        }
        let old = state.binding.take();
        let original_graph = old.as_ref().and_then(|old| {
            let (mut player, graph) = binder.players.get_mut(old.player).ok()?;
            let is_ours = graph.is_some_and(|graph| graph.0 == old.graph);
            old.nodes.iter().for_each(|node| _ = player.stop(*node));
            is_ours.then(|| old.original_graph.clone())
        });
        state.rest_pose.update(&binder.bones, model);
        state.binding = binder.bind(model, settings, legs, &state.rest_pose, original_graph);
        if let Some((new, old)) = state.binding.as_mut().zip(old) {
            new.blend.continue_from(&new.baked, &old.blend, &old.baked);
        }
    }
}

impl ClipBinder<'_, '_> {
    /// Bakes the clips and puts a graph with them on the model's player. Returns `None` while something is still
    /// loading, or after a warning that the model is set up wrongly.
    ///
    /// `original_graph` is `Some` if the player still has the graph of an earlier binding. It then holds the graph, if
    /// any, that the game had put there before.
    fn bind(
        &mut self,
        model: Entity,
        settings: &Locomotion,
        legs: &LegState,
        rest_pose: &RestPose,
        original_graph: Option<Option<Handle<AnimationGraph>>>,
    ) -> Option<ClipBinding> {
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
        if clips.iter().all(|(role, _)| *role != ClipRole::Walk) {
            warn_unplayable("clips", "has no walk");
            return None;
        }
        let current_graph = || Some(self.players.get(player).ok()?.1?.0.clone());
        let original_graph = original_graph.unwrap_or_else(current_graph);
        let mut graph = match &original_graph {
            Some(graph) => self.graphs.get(graph)?.clone(),
            None => AnimationGraph::new(),
        };
        let baked = self.bake(model, walker, legs.chains.as_ref(), rest_pose, clips, settings)?;
        let nodes =
            baked.clips.iter().map(|it| graph.add_clip(it.clip.clone(), 1.0, graph.root)).collect();
        let graph = self.graphs.add(graph);
        self.commands.entity(player).try_insert(AnimationGraphHandle(graph.clone()));
        Some(ClipBinding {
            source: BindingSource {
                clips: settings.clips.clone(),
                faces: settings.faces,
                leg_revision: legs.revision,
            },
            walker,
            player,
            graph,
            original_graph,
            nodes,
            upper_body: legs.chains.as_ref().map_or(Vec::new(), |it| self.upper_body(it)),
            blend: BlendState::new(&baked, legs.chains.as_ref().map_or(0, |it| it.legs.len())),
            root_motion: Isometry3d::IDENTITY,
            baked,
        })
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
        chains: Option<&LegChains>,
        rest_pose: &RestPose,
        clips: Vec<(ClipRole, RigClip)>,
        settings: &Locomotion,
    ) -> Option<Arc<BakedClips>> {
        clips.iter().all(|(_, clip)| self.clips.contains(&clip.clip)).then_some(())?;
        let (bones, targets) = (&self.bones, &self.targets);
        let model_pose =
            bones.pose_in_metres(walker, model).filter(|it| mean_scale(*it).is_normal())?;
        let position =
            |bone: &Entity| bones.pose_in_metres(walker, *bone).unwrap_or_default().translation;
        let legs = chains.map_or(&[][..], |chains| &chains.legs);
        let lengths = legs.iter().map(|leg| {
            leg.bones.windows(2).map(|it| position(&it[0]).distance(position(&it[1]))).sum()
        });
        let sampler = ClipSampler {
            bones,
            targets,
            model,
            model_pose,
            hips: chains.map_or(model, |chains| chains.hips),
            feet: legs.iter().map(|leg| leg.foot).collect(),
            leg_length: lengths.reduce(f32::max).unwrap_or(1.0),
            thighs: legs.iter().map(|leg| leg.bones[0]).collect(),
            rest_pose,
        };
        for (role, clip) in &clips {
            if !self.clips.get(&clip.clip).is_some_and(|clip| sampler.is_animated_by(clip)) {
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
        for (target, rest) in sampler.rest_transforms() {
            (target, rest.to_matrix().to_cols_array().map(f32::to_bits)).hash(&mut hasher);
        }
        sampler.feet.iter().for_each(|foot| targets.get(*foot).ok().hash(&mut hasher));
        let baked = match self.bake_cache.0.get(&hasher.finish()).and_then(Weak::upgrade) {
            Some(baked) => baked,
            None => Arc::new(BakedClips::new(sampler, clips, settings.faces, &mut self.clips)?),
        };
        self.bake_cache.0.retain(|_, baked| baked.strong_count() > 0);
        self.bake_cache.0.insert(hasher.finish(), Arc::downgrade(&baked));
        if let Some(clip) =
            baked.clips.iter().find(|it| it.role.is_gait() && it.authored_speed.is_none())
        {
            let cause = format!("has one for {:?} whose pace no feet show", clip.role);
            let outcome = "It is timed to the walker's own speed. Name the feet with `LegIk`, or use `RigClip::paced`.";
            self.warnings.once::<Locomotion>(
                model,
                SettingError::new("clips.pace", cause),
                outcome,
            );
        }
        Some(baked)
    }

    /// Returns the children of a biped's hips that are not legs. Other models have no upper body to twist.
    fn upper_body(&self, chains: &LegChains) -> Vec<Entity> {
        let is_in_leg = |bone: &Entity| {
            chains.legs.iter().any(|leg| {
                self.bones.is_within(leg.bones[0], *bone) || self.bones.is_within(leg.foot, *bone)
            })
        };
        let hip_children = self.bones.children(chains.hips).iter().copied();
        hip_children.filter(|bone| chains.legs.len() == 2 && !is_in_leg(bone)).collect()
    }
}

/// When `Locomotion` is removed, stops its clips and puts the game's own graph back on the player.
pub(crate) fn stop_clips(
    removed: On<Remove, Locomotion>,
    mut models: Query<(&mut LocomotionState, &mut FootEvents)>,
    mut players: Query<&mut AnimationPlayer>,
    mut commands: Commands,
) {
    let Ok((mut state, mut events)) = models.get_mut(removed.entity) else {
        return;
    };
    events.release_feet();
    if let Some(binding) = state.binding.take()
        && let Ok(mut player) = players.get_mut(binding.player)
    {
        binding.nodes.iter().for_each(|node| _ = player.stop(*node));
        match binding.original_graph {
            Some(graph) => commands.entity(binding.player).try_insert(AnimationGraphHandle(graph)),
            None => commands.entity(binding.player).try_remove::<AnimationGraphHandle>(),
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
