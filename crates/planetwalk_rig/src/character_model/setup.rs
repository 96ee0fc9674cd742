//! Sets up each model whose scene has been spawned, and keeps it fitted to its walker.

use std::{f32::consts::FRAC_PI_2, sync::atomic::Ordering};

use bevy::{
    animation::{AnimatedBy, AnimationTargetId},
    prelude::*,
};
use planetwalk_core::{SettingError, Warnings, settings::POSITIVE, spelling::did_you_mean};
use planetwalk_movement::Walker;

use super::{
    CharacterModel, CharacterModelReady, CharacterModelState, preparation::Preparer,
    prepared::Prepared, rest_pose::missing_ankles, retargeting::NamedSkeleton, state::Phase,
};
use crate::{
    ActionClip, ClipSource, LegIk, Locomotion, LocomotionState, SpineBone,
    anatomy::NamedBones,
    bones::Bones,
    leg_ik::{LegChains, LegState},
    locomotion::ActionState,
    names,
    skeleton::Skeleton,
    spine::StandingSpine,
};

/// Prepares each character whose scene has been spawned, and gives its model `Locomotion` and `LegIk`.
pub(super) fn set_up_models(
    mut walkers: Query<(Entity, &mut CharacterModelState)>,
    rigs: Query<(&Locomotion, &LegIk)>,
    (targets, animated_by): (Query<&AnimationTargetId>, Query<&AnimatedBy>),
    cameras: Query<(), With<Camera>>,
    mut reloads: MessageReader<AssetEvent<Gltf>>,
    bones: Bones,
    mut preparer: Preparer,
    warnings: Warnings,
    mut commands: Commands,
) {
    if reloads.read().filter(|event| matches!(event, AssetEvent::Modified { .. })).count() > 0 {
        preparer.forget();
    }
    for (walker, mut state) in &mut walkers {
        let (Phase::Spawned(root), Some(model)) = (&state.phase, state.model) else {
            continue;
        };
        let (root, recipe) = (*root, &state.recipe);
        let mut skeleton = Skeleton::read(&bones, &targets, model, &default());
        let player = bones.descendants(model).find_map(|bone| animated_by.get(bone).ok());
        if player.is_none() || recipe.paths.len() > 1 {
            let is_node = |entity: Entity| entity != root && !preparer.is_mesh(entity);
            make_animatable(
                &mut skeleton,
                &bones,
                root,
                player.map(|it| it.0),
                is_node,
                &mut commands,
            );
        }
        let names =
            skeleton.bones.iter().map(|bone| bones.name(bone.entity).unwrap_or_default().into());
        let skeleton = NamedSkeleton { names: names.collect(), skeleton };

        let find = |field: &str, name: &String| {
            let found = skeleton.names.iter().position(|other| other == name);
            if found.is_none() {
                let all =
                    || skeleton.names.iter().map(String::as_str).filter(|name| !name.is_empty());
                let guess = did_you_mean(name, all()).map(|it| format!("Did you mean {it:?}? "));
                let outcome =
                    format!("{}The bones are {}.", guess.unwrap_or_default(), names::list(all()));
                warnings.once::<CharacterModel>(
                    walker,
                    SettingError::new(format!("{field}({name:?})"), "names no bone"),
                    &outcome,
                );
            }
            found.map(|index| skeleton.skeleton.bones[index].entity)
        };
        let named = NamedBones {
            spine: recipe.spine.as_ref().and_then(|name| find("spine", name)),
            head: recipe.head.as_ref().and_then(|name| find("head", name)),
        };
        // After a wrong name, the feet are found as if there were none.
        let feet = if recipe.feet.iter().all(|name| find("feet", name).is_some()) {
            recipe.feet.clone()
        } else {
            Vec::new()
        };
        let character = preparer.prepare(walker, &state, &skeleton, || {
            LegChains::find(&bones, model, &feet, Vec3::Y).ok()
        });

        for bone in &skeleton.skeleton.bones {
            if let Some(local) = bone.target.and_then(|it| character.mended_rest.get(&it)) {
                commands.entity(bone.entity).try_insert(*local);
            }
        }
        if !character.has_legs {
            for (shin, ankle) in
                missing_ankles(&skeleton, character.stature.base.y, |it| preparer.is_mesh(it))
            {
                let name = Name::new(format!("{}_end", bones.name(shin).unwrap_or_default()));
                commands.spawn((name, Transform::from_translation(ankle), ChildOf(shin)));
            }
        }
        // A file often has the camera that it was modelled with.
        bones
            .descendants(model)
            .filter(|it| cameras.contains(*it))
            .for_each(|camera| commands.entity(camera).try_despawn());
        let root_pose = bones.local(root);
        commands
            .entity(root)
            .try_insert(root_pose.with_translation(root_pose.translation - character.stature.base));
        // After a reload, keep what the game has tuned.
        let (locomotion, legs) = rigs
            .get(model)
            .map(|(locomotion, legs)| (locomotion.clone(), legs.clone()))
            .unwrap_or_default();
        let clips = character.clips.iter().map(|(role, clip, _)| (*role, clip.clone())).collect();
        commands.entity(model).try_insert((
            Locomotion { clips, faces: recipe.faces, ..locomotion },
            LegIk { feet, ..legs },
            named,
        ));
        state.phase = Phase::SetUp { character, placement: None, is_shown: false };
    }
}

/// Lets clips move each node that its own file doesn't animate. `root` gets a player if there is none.
fn make_animatable(
    skeleton: &mut Skeleton,
    bones: &Bones,
    root: Entity,
    player: Option<Entity>,
    is_node: impl Fn(Entity) -> bool,
    commands: &mut Commands,
) {
    let player =
        player.unwrap_or_else(|| commands.entity(root).try_insert(AnimationPlayer::default()).id());
    for bone in
        skeleton.bones.iter_mut().filter(|bone| bone.target.is_none() && is_node(bone.entity))
    {
        // This is the id that Bevy's loader would have given the node.
        let target = AnimationTargetId::from_iter(
            bones.path(root, bone.entity).into_iter().filter_map(|it| bones.name(it)),
        );
        bone.target = Some(target);
        commands.entity(bone.entity).try_insert((target, AnimatedBy(player)));
    }
}

/// Keeps each model at its walker's height, and shows it once its clips play.
pub(super) fn fit_models(
    mut walkers: Query<(
        Entity,
        &Walker,
        &CharacterModel,
        &mut CharacterModelState,
        Option<&SpineBone>,
    )>,
    models: Query<(&LocomotionState, &LegState)>,
    targets: Query<&AnimationTargetId>,
    bones: Bones,
    warnings: Warnings,
    mut commands: Commands,
) {
    for (walker, body, settings, mut state, own_spine) in &mut walkers {
        let CharacterModelState {
            phase: Phase::SetUp { character, placement, is_shown },
            model: Some(model),
            spine,
            ..
        } = state.bypass_change_detection()
        else {
            continue;
        };
        let (model, given_scale) =
            (*model, settings.scale.filter(|scale| POSITIVE.contains(scale)));
        if given_scale.is_some() != settings.scale.is_some() {
            warnings.once::<CharacterModel>(
                walker,
                SettingError::new("scale", "is not a positive number"),
                "The model gets its walker's height.",
            );
        }
        if !settings.offset.is_finite() {
            let error = SettingError::new("offset", "is not finite");
            warnings.once::<CharacterModel>(
                walker,
                error,
                "The model stands at the walker's feet.",
            );
        }
        let scale = given_scale
            .or(Some(body.height / character.stature.height).filter(|it| POSITIVE.contains(it)))
            .unwrap_or(1.0);
        let position = Vec3::NEG_Y * (0.5 * body.height)
            + if settings.offset.is_finite() { settings.offset } else { Vec3::ZERO };
        if position.is_finite() && placement.replace((position, scale)) != Some((position, scale)) {
            commands.entity(model).try_insert(Transform {
                translation: position,
                scale: Vec3::splat(scale),
                ..bones.local(model)
            });
            continue;
        }
        let Some((locomotion, legs)) =
            models.get(model).ok().filter(|(it, _)| !*is_shown && it.is_ready())
        else {
            continue;
        };
        *is_shown = true;
        commands.entity(model).try_insert(Visibility::Inherited);
        let is_upright = legs.chains.as_ref().is_none_or(|it| it.legs.len() == 2)
            || settings.recipe.spine.is_some();
        if let Some(bone) = legs
            .anatomy
            .spine
            .filter(|_| is_upright && own_spine.is_none_or(|own| Some(own.0) == *spine))
        {
            *spine = Some(bone);
            commands.entity(walker).try_insert(SpineBone(bone));
            if let Some(pose) =
                targets.get(bone).ok().and_then(|target| character.standing_poses.get(target))
            {
                let (to_bone, top) = (
                    pose.inverse(),
                    (Vec3::Y * (0.5 * body.height) - position) / scale + character.stature.base,
                );
                commands.entity(walker).try_insert(StandingSpine {
                    bone,
                    top: to_bone.transform_point3(top),
                    up: to_bone.transform_vector3(Vec3::Y),
                });
            }
        }
        if !character.is_logged.swap(true, Ordering::Relaxed) {
            info!("{}: {}", settings.path(), summary(character, scale, locomotion, legs, &bones));
        }
        state.set_changed();
        commands.trigger(CharacterModelReady { entity: walker, model });
    }
}

/// What was found in a character, for the log.
fn summary(
    character: &Prepared,
    scale: f32,
    locomotion: &LocomotionState,
    legs: &LegState,
    bones: &Bones,
) -> String {
    let quarters = locomotion.facing() / FRAC_PI_2;
    let axis = ["-Z", "+X", "+Z", "-X"][quarters.round().rem_euclid(4.0) as usize];
    let facing = match (90.0 * (quarters - quarters.round()).abs()).round() {
        0.0 => axis.into(),
        degrees => format!("{degrees}° off {axis}"),
    };
    let feet = names::list(
        legs.chains.iter().flat_map(|it| &it.legs).filter_map(|leg| bones.name(leg.foot)),
    );
    let [spine, head] = [legs.anatomy.spine, legs.anatomy.head]
        .map(|bone| names::list(bone.and_then(|it| bones.name(it))));
    let clips = character.clips.iter().filter(|(role, ..)| locomotion.has_clip(*role)).map(
        |(role, _, name)| {
            let pace = locomotion.pace(*role).map(|pace| format!(" at {pace:.2} m/s"));
            format!("{role:?} {name:?}{}", pace.unwrap_or_default())
        },
    );
    let clips =
        Some(Vec::from_iter(clips).join(", ")).filter(|it| !it.is_empty()).unwrap_or("none".into());
    // Three digits say as much of a scale of 0.01 as of one of 1.
    let decimals = (2.0 - ops::log10(scale).floor()).max(0.0) as usize;
    format!(
        "scale {scale:.decimals$}; faces {facing}; feet {feet}; spine {spine}; head {head}; clips {clips}"
    )
}

/// Looks up the clip of each `ActionClip` that has a name.
pub(super) fn find_action_clips(
    mut actions: Query<(Entity, &ActionClip, &mut ActionState, Option<&ChildOf>)>,
    walkers: Query<&CharacterModelState>,
    mut clips: ResMut<Assets<AnimationClip>>,
    warnings: Warnings,
    mut commands: Commands,
) {
    for (owner, action, mut state, parent) in &mut actions {
        let walker = walkers.get(owner).ok().or_else(|| walkers.get(parent?.parent()).ok());
        if let Some(model) = walker.and_then(CharacterModelState::model) {
            state.follow(action, model);
        }
        let (ClipSource::Name(name), Some(character), None) =
            (&action.clip, walker.and_then(CharacterModelState::character), &state.named_clip)
        else {
            continue;
        };
        match character.library.named(name) {
            Ok(clip) => state.named_clip = Some(clip.handle(&mut clips)),
            Err(outcome) => {
                warnings.once::<ActionClip>(
                    owner,
                    SettingError::new(format!("clip({name:?})"), "names no clip"),
                    &outcome,
                );
                commands.entity(owner).try_remove::<ActionClip>();
            }
        }
    }
}
