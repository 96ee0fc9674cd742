//! Ties a `Locomotion` to its model's skeleton and player, once all have loaded and whenever one is replaced.

use std::{
    hash::{BuildHasher, Hash, Hasher},
    sync::{Arc, Weak},
};

use bevy::{
    animation::AnimationTargetId,
    ecs::system::SystemParam,
    platform::{collections::HashMap, hash::FixedHasher},
    prelude::*,
};
use planetwalk_core::{SettingError, Warnings};
use planetwalk_movement::WalkerMotion;

use super::{
    ClipRole, Locomotion, LocomotionState, RigClip,
    baking::{Baked, scale_of},
    mix::Mix,
    sampling::Skeleton,
    state::Bound,
};
use crate::{
    bones::Bones,
    legs::{Anatomy, Cues, Legs},
};

/// A herd of one kind is baked once.
#[derive(Resource, Default)]
pub(crate) struct Bakes(HashMap<u64, Weak<Baked>>);

#[derive(SystemParam)]
pub(crate) struct Binder<'w, 's> {
    bones: Bones<'w, 's>,
    targets: Query<'w, 's, &'static AnimationTargetId>,
    walkers: Query<'w, 's, (), With<WalkerMotion>>,
    players: Query<'w, 's, (&'static mut AnimationPlayer, Option<&'static AnimationGraphHandle>)>,
    clips: ResMut<'w, Assets<AnimationClip>>,
    graphs: ResMut<'w, Assets<AnimationGraph>>,
    server: Res<'w, AssetServer>,
    bakes: ResMut<'w, Bakes>,
    warnings: Warnings<'w, 's>,
    commands: Commands<'w, 's>,
}

pub(crate) fn bind_clips(
    mut models: Query<(Entity, &Locomotion, &Legs, &mut LocomotionState)>,
    mut edits: MessageReader<AssetEvent<AnimationClip>>,
    mut binder: Binder,
) {
    let edited = Vec::from_iter(edits.read().filter_map(|edit| match edit {
        AssetEvent::Modified { id } => Some(*id),
        _ => None,
    }));
    if !edited.is_empty() {
        binder.bakes.0.clear();
    }
    for (model, settings, legs, mut state) in &mut models {
        if let Some(bound) = &mut state.bound {
            let (clips, faces, revision) = &bound.source;
            let graph = binder.players.get(bound.player).ok().and_then(|player| player.1);
            let placed = binder.bones.upright_in(bound.walker, model);
            let is_current = (clips, *faces, *revision)
                == (&settings.clips, settings.faces, legs.revision)
                && graph.is_some_and(|graph| graph.0 == bound.graph)
                && clips.iter().all(|(_, clip)| !edited.contains(&clip.clip.id()));
            if let Some(placed) = placed.filter(|_| is_current) {
                bound.mix.growth = Some(scale_of(placed) / bound.baked.scale)
                    .filter(|it| it.is_normal())
                    .unwrap_or(1.0);
                continue;
            }
        }
        let old = state.bound.take();
        let games_graph = old.as_ref().and_then(|old| {
            let (mut player, graph) = binder.players.get_mut(old.player).ok()?;
            let is_ours = graph.is_some_and(|graph| graph.0 == old.graph);
            old.nodes.iter().for_each(|node| _ = player.stop(*node));
            is_ours.then(|| old.games_graph.clone())
        });
        state.bound = binder.bind(model, settings, legs, games_graph);
        if let Some((new, old)) = state.bound.as_mut().zip(old) {
            new.mix.take_over(&new.baked, &old.mix, &old.baked);
        }
    }
}

impl Binder<'_, '_> {
    /// `games_graph` is what the player had before an earlier binding gave it ours.
    fn bind(
        &mut self,
        model: Entity,
        settings: &Locomotion,
        legs: &Legs,
        games_graph: Option<Option<Handle<AnimationGraph>>>,
    ) -> Option<Bound> {
        let Self { bones, warnings, .. } = &*self;
        let refuse = |field: &str, cause: &str| {
            warnings.once::<Locomotion>(
                model,
                SettingError::new(field, cause),
                "It plays nothing.",
            );
        };
        bones.below(model).find(|bone| self.targets.contains(*bone) || legs.anatomy.is_some())?;
        let Some(walker) = bones.lineage(model).skip(1).find(|it| self.walkers.contains(*it))
        else {
            refuse("", "belongs on the model below a walker");
            return None;
        };
        let mut family = [model].into_iter().chain(bones.below(model));
        let Some(player) = family.find(|bone| self.players.contains(*bone)) else {
            refuse("", "needs an `AnimationPlayer` on its model. A file without clips has none");
            return None;
        };
        drop(family);
        // The asset server has said why.
        let has_failed = |clip: &RigClip| self.server.load_state(&clip.clip).is_failed();
        let clips = Vec::from_iter(settings.clips.iter().filter(|it| !has_failed(&it.1)).cloned());
        if clips.iter().all(|(role, _)| *role != ClipRole::Walk) {
            refuse("clips", "has no walk");
            return None;
        }
        let own_graph = || Some(self.players.get(player).ok()?.1?.0.clone());
        let games_graph = games_graph.unwrap_or_else(own_graph);
        let mut graph = match &games_graph {
            Some(graph) => self.graphs.get(graph)?.clone(),
            None => AnimationGraph::new(),
        };
        let baked = self.bake(model, walker, legs.anatomy.as_ref(), clips, settings)?;
        let nodes =
            baked.clips.iter().map(|it| graph.add_clip(it.clip.clone(), 1.0, graph.root)).collect();
        let graph = self.graphs.add(graph);
        self.commands.entity(player).try_insert(AnimationGraphHandle(graph.clone()));
        Some(Bound {
            source: (settings.clips.clone(), settings.faces, legs.revision),
            walker,
            player,
            graph,
            games_graph,
            nodes,
            upper_body: legs.anatomy.as_ref().map_or(Vec::new(), |it| self.upper_body(it)),
            mix: Mix::new(&baked, legs.anatomy.as_ref().map_or(0, |it| it.legs.len())),
            travel: Isometry3d::IDENTITY,
            baked,
        })
    }

    fn bake(
        &mut self,
        model: Entity,
        walker: Entity,
        anatomy: Option<&Anatomy>,
        clips: Vec<(ClipRole, RigClip)>,
        settings: &Locomotion,
    ) -> Option<Arc<Baked>> {
        clips.iter().all(|(_, clip)| self.clips.contains(&clip.clip)).then_some(())?;
        let (bones, targets) = (&self.bones, &self.targets);
        let placed = bones.upright_in(walker, model).filter(|it| scale_of(*it).is_normal())?;
        let place = |bone: &Entity| bones.upright_in(walker, *bone).unwrap_or_default().translation;
        let legs = anatomy.map_or(&[][..], |anatomy| &anatomy.legs);
        let lengths = legs
            .iter()
            .map(|leg| leg.bones.windows(2).map(|it| place(&it[0]).distance(place(&it[1]))).sum());
        let skeleton = Skeleton {
            bones,
            targets,
            model,
            placed,
            hips: anatomy.map_or(model, |anatomy| anatomy.hips),
            feet: legs.iter().map(|leg| leg.foot).collect(),
            leg_length: lengths.reduce(f32::max).unwrap_or(1.0),
            rest: anatomy.map(|anatomy| &anatomy.rest),
        };
        for (role, clip) in &clips {
            if !self.clips.get(&clip.clip).is_some_and(|clip| skeleton.is_moved_by(clip)) {
                let cause = format!("has one for {role:?} that moves no bone of the model");
                self.warnings.once::<Locomotion>(
                    model,
                    SettingError::new("clips", cause),
                    "It was made for another skeleton.",
                );
            }
        }

        let mut key = FixedHasher.build_hasher();
        (settings.faces, placed.to_cols_array().map(f32::to_bits)).hash(&mut key);
        for (role, RigClip { clip, pace, is_looped }) in &clips {
            (role, clip.id(), pace.map(f32::to_bits), is_looped).hash(&mut key);
        }
        for bone in skeleton.feet.iter().flat_map(|foot| bones.path(model, *foot)) {
            (
                targets.get(bone).ok(),
                skeleton.at_rest(bone).to_matrix().to_cols_array().map(f32::to_bits),
            )
                .hash(&mut key);
        }
        let baked = match self.bakes.0.get(&key.finish()).and_then(Weak::upgrade) {
            Some(baked) => baked,
            None => Arc::new(Baked::new(skeleton, clips, settings.faces, &mut self.clips)?),
        };
        self.bakes.0.retain(|_, baked| baked.strong_count() > 0);
        self.bakes.0.insert(key.finish(), Arc::downgrade(&baked));
        if let Some(clip) = baked.clips.iter().find(|it| it.role.is_gait() && it.pace.is_none()) {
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

    fn upper_body(&self, anatomy: &Anatomy) -> Vec<Entity> {
        let carries_leg = |bone: &Entity| {
            anatomy.legs.iter().any(|leg| self.bones.lineage(leg.foot).any(|above| above == *bone))
        };
        let on_hips = self.bones.children(anatomy.hips).iter().copied();
        on_hips.filter(|bone| anatomy.legs.len() == 2 && !carries_leg(bone)).collect()
    }
}

/// Hands the player back to the game.
pub(crate) fn stop_clips(
    removed: On<Remove, Locomotion>,
    mut models: Query<(&mut LocomotionState, &mut Cues)>,
    mut players: Query<&mut AnimationPlayer>,
    mut commands: Commands,
) {
    let Ok((mut state, mut cues)) = models.get_mut(removed.entity) else {
        return;
    };
    cues.free_feet();
    if let Some(bound) = state.bound.take()
        && let Ok(mut player) = players.get_mut(bound.player)
    {
        bound.nodes.iter().for_each(|node| _ = player.stop(*node));
        match bound.games_graph {
            Some(graph) => commands.entity(bound.player).try_insert(AnimationGraphHandle(graph)),
            None => commands.entity(bound.player).try_remove::<AnimationGraphHandle>(),
        };
    }
}

pub(crate) fn ask_for_animation(models: Query<Entity, Added<Locomotion>>, warnings: Warnings) {
    for model in &models {
        let fault = SettingError::new("", "needs Bevy's `AnimationPlugin`");
        warnings.once::<Locomotion>(model, fault, "It plays nothing.");
    }
}
