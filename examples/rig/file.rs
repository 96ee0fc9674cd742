//! Puts a glTF file on the player, at a size that fits, with the clips that their names suggest.

use std::path::PathBuf;

use bevy::{animation::AnimatedBy, gltf::GltfMesh, mesh::VertexAttributeValues, prelude::*};
use bevy_planetwalk::prelude::*;

use crate::Hero;

/// A model whose greatest side is not between these metres is scaled to the second.
const SIZES: [f32; 2] = [0.5, 2.0];

#[derive(Resource)]
struct Wanted(Handle<Gltf>, LegIk);

pub fn wear(app: &mut App, path: PathBuf, legs: LegIk) {
    let file = app.world().resource::<AssetServer>().load(path);
    app.insert_resource(Wanted(file, legs))
        .add_systems(Update, (put_on.run_if(resource_exists::<Wanted>), tilt_if_long));
}

fn put_on(
    wanted: Res<Wanted>,
    (server, files): (Res<AssetServer>, Res<Assets<Gltf>>),
    (parts, meshes): (Res<Assets<GltfMesh>>, Res<Assets<Mesh>>),
    hero: Single<(Entity, &mut Transform), With<Hero>>,
    mut text: Single<&mut Text>,
    mut commands: Commands,
) {
    if let bevy::asset::LoadState::Failed(reason) = server.load_state(&wanted.0) {
        text.0 = reason.to_string();
    }
    let Some(file) = files.get(&wanted.0) else {
        return;
    };
    commands.remove_resource::<Wanted>();
    let named = |words: &[&str]| {
        let clips = file.named_animations.iter().map(|(name, clip)| (name.to_lowercase(), clip));
        let fitting = clips.filter(|(name, _)| words.iter().any(|word| name.contains(word)));
        fitting.min_by_key(|(name, _)| (name.len(), name.clone())).map(|(_, clip)| clip.clone())
    };
    let scene = file.default_scene.as_ref().or(file.scenes.first());
    let (Some(scene), Some(walk)) = (scene, named(&["walk"]).or(file.animations.first().cloned()))
    else {
        text.0 = "The file needs a scene and an animation.".into();
        return;
    };
    let mut locomotion = Locomotion::walking(walk);
    for (role, words) in [
        (ClipRole::Idle, &["idle", "stand", "survey"][..]),
        (ClipRole::Run, &["run", "gallop"]),
        (ClipRole::Jump, &["jump"]),
        (ClipRole::Fall, &["fall"]),
    ] {
        locomotion.clips.extend(named(words).map(|clip| (role, clip.into())));
    }

    let primitives =
        file.meshes.iter().filter_map(|it| parts.get(it)).flat_map(|it| &it.primitives);
    let positions =
        primitives.filter_map(|it| meshes.get(&it.mesh)?.attribute(Mesh::ATTRIBUTE_POSITION));
    let corners =
        positions.filter_map(VertexAttributeValues::as_float3).flatten().copied().map(Vec3::from);
    let (low, high) =
        corners.fold((Vec3::ZERO, Vec3::ZERO), |(low, high), it| (low.min(it), high.max(it)));
    let size = (high - low).max_element();
    let (model, mut pose) = hero.into_inner();
    if size > 0.0 && !(SIZES[0]..=SIZES[1]).contains(&size) {
        pose.scale = Vec3::splat(SIZES[1] / size);
    }
    commands.entity(model).insert((WorldAssetRoot(scene.clone()), locomotion, wanted.1.clone()));
    commands.entity(model).observe(switch_off_cameras);
}

/// An animal that is longer than it is high lies along the slope.
fn tilt_if_long(
    hero: Single<(Entity, &LocomotionState, &ChildOf), (With<Hero>, Without<SlopeAlign>)>,
    (bones, poses): (
        Query<&GlobalTransform, (With<AnimatedBy>, Without<Camera>)>,
        Query<&GlobalTransform>,
    ),
    mut commands: Commands,
) {
    let (model, state, parent) = *hero;
    let Some(walker) =
        poses.get(parent.parent()).ok().filter(|_| state.weight(ClipRole::Idle) == 1.0)
    else {
        return;
    };
    let places = || bones.iter().map(|bone| bone.reparented_to(walker).translation);
    let size = places().fold(Vec3::MIN, Vec3::max) - places().fold(Vec3::MAX, Vec3::min);
    if size.z > size.y {
        commands
            .entity(model)
            .insert(SlopeAlign { max_roll: 0.15, ..SlopeAlign::quadruped(0.6 * size.z, size.x) });
    }
}

/// A file often has the camera that it was modelled with.
fn switch_off_cameras(
    ready: On<bevy::world_serialization::WorldInstanceReady>,
    (children, cameras): (Query<&Children>, Query<(), With<Camera>>),
    mut commands: Commands,
) {
    for camera in children.iter_descendants(ready.entity).filter(|it| cameras.contains(*it)) {
        commands.entity(camera).despawn();
    }
}
