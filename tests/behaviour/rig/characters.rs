//! `CharacterModel`, with files that differ as downloads do.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::{
    asset::RenderAssetUsages,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use planetwalk_rig::CharacterModelError;

use super::support::*;
use crate::{app::bad_input::*, support::harness::*};

const WALK_PACE: f32 = 1.2 / 0.96;
const RUN_PACE: f32 = 3.4 / 0.72;
const JOINTS: [&str; 6] = ["hips", "head", "shin.L", "toe.R", "hand.L", "forearm.R"];

fn stage(fps: f64) -> Sim {
    let mut sim = rig_stage(fps);
    sim.floor();
    sim
}

/// Edits the local transform of each bone, at rest and in every key. `edit` also gets the bone's index and its parent's.
fn edit_bones(file: &mut CharacterFile, edit: impl Fn(usize, Option<usize>, &mut Transform)) {
    for (index, bone) in file.bones.iter_mut().enumerate() {
        let keys = file
            .clips
            .iter_mut()
            .flat_map(|(_, clip)| &mut clip.poses)
            .map(|pose| &mut pose[index]);
        keys.chain([&mut bone.rest]).for_each(|local| edit(index, bone.parent, local));
    }
}

/// Stores one key of a clip as the rest pose, as many exporters do.
fn rest_at(file: &mut CharacterFile, clip: &str, key: usize) {
    let hero = hero_with(&[(clip, clip)]);
    file.bones
        .iter_mut()
        .zip(&hero.clips[0].1.poses[key])
        .for_each(|(bone, pose)| bone.rest = *pose);
}

/// Asserts that figures stand and then walk as the first does, to this many metres.
#[track_caller]
fn assert_alike(sim: &mut Sim, figures: &[Figure], tolerance: f32) {
    for paces in [0.0, 1.0] {
        for figure in figures {
            sim.edit::<Walker>(figure.walker).walk_speed = WALK_PACE;
            sim.intent(figure.walker).movement = Vec2::Y * paces;
        }
        sim.run(0.5);
        sim.watch(1.0, |sim| {
            for (index, figure) in figures.iter().enumerate() {
                for name in JOINTS {
                    let gap = sim.joint(*figure, name).distance(sim.joint(figures[0], name));
                    assert!(
                        gap < tolerance,
                        "{name} of figure {index} is {gap} m off at {paces} paces"
                    );
                }
            }
        });
    }
}

#[test]
fn the_shipped_hero_is_set_up_from_one_line() {
    use ClipRole::*;
    let mut sim = stage(50.0);
    sim.record::<CharacterModelReady>();
    let walker = sim.character(CharacterModel::new("hero.glb"), Vec3::ZERO);
    let shipped = sim.figure_of(walker);
    assert!(
        matches!(sim.recorded::<CharacterModelReady>()[..], [only] if only.model == shipped.model)
    );
    assert_eq!(*sim.get::<SpineBone>(walker), SpineBone(sim.bone(shipped.model, "spine")));
    let state = sim.get::<LocomotionState>(shipped.model);
    assert_near!(state.pace(Walk).unwrap(), WALK_PACE, 0.03);
    assert_near!(state.pace(Run).unwrap(), RUN_PACE, 0.1);
    let roles = Vec::from_iter(sim.get::<Locomotion>(shipped.model).clips.iter().map(|it| it.0));
    assert!(
        [Idle, Crouch, CrouchWalk, Jump, Fall].iter().all(|role| roles.contains(role)),
        "{roles:?}"
    );
    let (generated, by_hand) =
        (sim.hero(&CharacterFile::hero(), Vec3::ZERO), sim.rigged(Breed::Person, Vec3::ZERO, 0.0));
    sim.await_rigs();
    assert_alike(&mut sim, &[by_hand, shipped, generated], 0.025);
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn units_origins_facings_and_rest_poses_make_no_difference() {
    let habits: [fn(&mut CharacterFile); 6] = [
        |_| {},
        |file| file.root.scale = Vec3::splat(91.0),
        |file| {
            file.root =
                file.root.with_scale(Vec3::splat(0.01)).with_translation(vec3(3.0, -2.0, 1.0))
        },
        |file| file.root.rotate_y(FRAC_PI_2),
        |file| rest_at(file, "Run", 10),
        |file| rest_at(file, "Roll", 20),
    ];
    let mut sim = stage(41.0);
    let figures = habits.map(|habit| {
        let mut file = CharacterFile::hero();
        habit(&mut file);
        sim.hero(&file, Vec3::ZERO)
    });
    assert_alike(&mut sim, &figures, 0.01);
    assert_eq!(take_warnings(), [""; 0]);

    sim.edit::<Walker>(figures[1].walker).height = 0.9;
    sim.intent(figures[1].walker).movement = Vec2::ZERO;
    sim.run(1.5);
    assert_near!(sim.joint(figures[1], "head").y, 0.745, 0.02);
    assert_near!(
        sim.get::<LocomotionState>(figures[1].model).pace(ClipRole::Walk).unwrap(),
        0.5 * WALK_PACE,
        0.02
    );
}

#[test]
fn late_keys_a_single_key_and_an_odd_angle_make_no_difference() {
    let habits: [fn(&mut CharacterFile); 4] = [
        |_| {},
        |file| file.clips.iter_mut().for_each(|(_, clip)| clip.start = 3.3),
        |file| file.clips[0].1.poses.truncate(1),
        |file| file.root.rotate_y(0.6),
    ];
    let (mut sim, folder) = (stage(41.0), Scratch::new());
    let files = habits.map(|habit| {
        let mut file = hero_with(&[("Idle", "Idle"), ("Walk", "Walk")]);
        habit(&mut file);
        file
    });
    let mut figures = Vec::from_iter(files.iter().map(|file| sim.hero(file, Vec3::ZERO)));
    let avatar = CharacterModel::new(save(&folder, "avatar.glb", &hero_with(&[])));
    let walker = sim.character(avatar.clips_from(save(&folder, "late.glb", &files[1])), Vec3::ZERO);
    figures.push(sim.figure_of(walker));
    assert_alike(&mut sim, &figures, 0.02);
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn a_key_that_is_no_number_leaves_the_rest_of_the_walk_alone() {
    let (mut sim, mut file) = (stage(50.0), hero_with(&[("Idle", "Idle"), ("Walk", "Walk")]));
    let shin = file.bones.iter().position(|bone| bone.name == "shin.L").unwrap();
    file.clips[1].1.poses[36][shin].rotation = Quat::NAN;
    let figure = sim.hero(&file, Vec3::ZERO);
    assert_near!(sim.walk_at(figure, 1.0), WALK_PACE, 0.1);
    let feet = sim.watch(3.0, |sim| sim.joint(figure, "foot.L"));
    assert!(feet.iter().filter(|foot| foot.is_finite()).count() > feet.len() * 8 / 10);
}

#[test]
fn root_motion_has_the_models_size() {
    const ROLL: WalkMode = WalkMode::new("roll", 10);
    let mut sim = stage(50.0);
    let model = CharacterModel::new("hero.glb").clip_once(ClipRole::Mode(ROLL), "Roll");
    let walker = sim.character(model, Vec3::ZERO);
    sim.edit::<Walker>(walker).height = 0.9;
    sim.run(1.0);
    let state = sim.get::<LocomotionState>(sim.figure_of(walker).model);
    sim.insert(walker, state.root_motion(ROLL).unwrap());
    sim.run(1.5);
    assert_near!(sim.place(walker).z, -1.2, 0.03);
}

#[test]
fn a_file_with_only_a_walk_stands_on_both_feet_whichever_frame_it_was_saved_at() {
    let mut sim = stage(50.0);
    for key in [0, 12, 36] {
        let mut file = hero_with(&[("Walk", "Take 001")]);
        rest_at(&mut file, "Walk", key);
        let figure = sim.hero(&file, Vec3::ZERO);
        sim.run(0.5);
        for foot in ["foot.L", "foot.R"].map(|name| sim.joint(figure, name)) {
            assert_near!(foot.yz().distance(vec2(0.08, 0.0)), 0.0, 0.03, "key {key}");
        }
    }
}

#[test]
fn legs_that_end_at_their_knees_get_a_pace_and_stand_on_a_slope() {
    let mut file = CharacterFile::hero();
    // The boots go with the shins, and their bones are left over as parts of something else.
    for index in 0..file.bones.len() {
        let bone = &mut file.bones[index];
        if bone.name.starts_with("foot") || bone.name.starts_with("toe") {
            (bone.name, bone.parent) = (format!("spare {index}"), Some(0));
        }
    }
    let shins = Vec::from_iter(file.bones.iter().map(|bone| bone.name.starts_with("spare")));
    edit_bones(&mut file, |index, _, local| {
        if shins[index] {
            *local = Transform::IDENTITY
        }
    });
    let mut sim = rig_stage(50.0);
    sim.solid(
        Collider::cuboid(8.0, 0.02, 8.0),
        Transform::from_rotation(Quat::from_rotation_z(0.35)),
    );
    let figure = sim.hero(&file, Vec3::Y * 0.1);
    sim.run(1.0);
    assert!(sim.get::<LocomotionState>(figure.model).pace(ClipRole::Walk).is_some());
    let [left, right] = ["shin.L_end", "shin.R_end"].map(|name| sim.joint(figure, name));
    assert_near!((right.y - left.y) / (right.x - left.x), 0.35_f32.tan(), 0.05);
}

#[test]
fn clips_come_from_other_files_whatever_their_prefixes_units_axes_and_rest_poses() {
    let habits: [fn(&mut CharacterFile); 6] = [
        |_| {},
        |file| file.bones.iter_mut().for_each(|bone| bone.name.insert_str(0, "mixamorig:")),
        |file| {
            file.root.scale = Vec3::splat(0.01);
            edit_bones(file, |_, _, local| local.translation *= 64.0);
        },
        |file| file.root.rotate_y(PI),
        |file| {
            let axes = |bone: usize| Quat::from_scaled_axis(vec3(1.0, 0.3 * bone as f32, -2.0));
            edit_bones(file, |bone, parent, local| {
                let parent =
                    Transform::from_rotation(parent.map_or(Quat::IDENTITY, axes).inverse());
                *local = parent * *local * Transform::from_rotation(axes(bone));
            });
        },
        |file| {
            rest_at(file, "Run", 7);
            file.bones[0].rest.rotate_y(1.4);
        },
    ];
    let mut sim = stage(50.0);
    let mut figures = vec![sim.hero(&CharacterFile::hero(), Vec3::ZERO)];
    for habit in habits {
        let folder = Scratch::new();
        let mut model = CharacterModel::new(save(&folder, "avatar.glb", &hero_with(&[])));
        for (clip, name) in [("Idle", "Breathing Idle.glb"), ("Walk", "Walking.glb")] {
            let mut file = hero_with(&[(clip, "mixamo.com")]).without_mesh();
            habit(&mut file);
            model = model.clips_from(save(&folder, name, &file));
        }
        let walker = sim.character(model, Vec3::ZERO);
        assert_eq!(
            Vec::from_iter(sim.get::<CharacterModelState>(walker).clip_names()),
            ["Breathing Idle", "Walking"]
        );
        figures.push(sim.figure_of(walker));
    }
    assert_alike(&mut sim, &figures, 0.01);
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn a_short_legged_character_keeps_its_bones_and_its_feet_on_the_ground_in_a_tall_ones_walk() {
    let mut short = hero_with(&[]).without_mesh();
    for bone in short
        .bones
        .iter_mut()
        .filter(|it| ["hips", "shin", "foot"].iter().any(|name| it.name.starts_with(name)))
    {
        bone.rest.translation *= 0.6;
    }
    let (mut sim, folder) = (stage(90.0), Scratch::new());
    let model = CharacterModel::new(save(&folder, "short.glb", &short)).scale(1.0);
    let walker = sim
        .character(model.clips_from(save(&folder, "tall.glb", &CharacterFile::hero())), Vec3::ZERO);
    let figure = sim.figure_of(walker);
    assert_near!(sim.walk_at(figure, 1.0), 0.6 * WALK_PACE, 0.02);
    sim.run(0.5);
    let path = sim.watch(2.0, |sim| {
        assert_near!(
            sim.joint(figure, "shin.L").distance(sim.joint(figure, "foot.L")),
            0.6 * 0.411,
            0.002
        );
        let foot = sim.bone_place(sim.bone(figure.model, "foot.L"));
        (foot.with_y(0.0), foot.y)
    });
    assert!(
        worst_slide(&path).0 < 0.03 && path.iter().all(|(_, height)| (0.03..0.15).contains(height))
    );
}

#[test]
fn each_guess_can_be_overridden() {
    let (mut sim, folder) = (stage(50.0), Scratch::new());
    let file = hero_with(&[
        ("Idle", "Armature|Idle"),
        ("Walk", "Run_Shoot"),
        ("Run", "Sprint_B"),
        ("Jump", "Jump"),
    ]);
    let model = CharacterModel::new(save(&folder, "hero.glb", &file))
        .clip(ClipRole::Walk, "Run_Shoot")
        .clip(ClipRole::Run, "Sprint_B")
        .pace(ClipRole::Run, 3.0)
        .without_clip(ClipRole::Jump)
        .spine("chest")
        .feet(["foot.R", "foot.L"])
        .scale(0.5)
        .offset(Vec3::X * 0.2);
    let walker = sim.character(model, Vec3::ZERO);
    let figure = sim.figure_of(walker);
    sim.run(0.3);
    let state = sim.get::<LocomotionState>(figure.model);
    assert_near!(state.pace(ClipRole::Walk).unwrap(), 0.5 * WALK_PACE, 0.02);
    assert_eq!(
        (state.pace(ClipRole::Run), sim.get::<Locomotion>(figure.model).clips.len()),
        (Some(3.0), 3)
    );
    assert_eq!(*sim.get::<SpineBone>(walker), SpineBone(sim.bone(figure.model, "chest")));
    assert_near!(sim.joint(figure, "hips").distance(vec3(0.2, 0.5 * 0.915, 0.0)), 0.0, 0.01);
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn each_mistake_gets_one_warning_that_says_what_is_right() {
    let (mut sim, folder) = (stage(50.0), Scratch::new());
    let hero = || CharacterModel::new("hero.glb");
    let mut alien = CharacterFile::hero();
    alien
        .bones
        .iter_mut()
        .enumerate()
        .for_each(|(index, bone)| bone.name = format!("joint{index}"));
    for (model, words) in [
        (hero().clip(ClipRole::Run, "Rnu"), "\"Crouch_Walk\""),
        (hero().spine("Chest"), "Did you mean \"chest\""),
        (hero().feet(["LeftFoot"]), "\"foot.L\""),
        (hero().scale(f32::NAN), "scale"),
        (hero().offset(Vec3::NAN), "offset"),
        (hero().clips_from(save(&folder, "alien.glb", &alien)), "\"joint3\""),
        (
            CharacterModel::new(save(
                &folder,
                "odd.glb",
                &hero_with(&[("Idle", "A"), ("Walk", "Saunter")]),
            )),
            "\"Saunter\"",
        ),
    ] {
        let walker = sim.character(model, Vec3::ZERO);
        sim.run(0.2);
        assert!(sim.get::<CharacterModelState>(walker).is_ready());
        assert_one_warning(walker, words);
    }
    let [missing, no_scene] = ["nobody.glb", "hero.glb#Scene4"]
        .map(|path| sim.character(CharacterModel::new(path), Vec3::ZERO));
    assert!(matches!(
        sim.get::<CharacterModelState>(missing).error(),
        Some(CharacterModelError::Load(_))
    ));
    assert!(matches!(
        sim.get::<CharacterModelState>(no_scene).error(),
        Some(CharacterModelError::NoScene)
    ));
    assert!(take_warnings().iter().any(|it| it.contains("nobody.glb")));
}

#[test]
fn replacing_or_removing_the_component_leaves_nothing_behind() {
    let mut sim = stage(50.0);
    let walker = sim.character(CharacterModel::new("hero.glb"), Vec3::ZERO);
    let (first, count) = (sim.figure_of(walker).model, sim.bones(walker).len());
    sim.insert(walker, CharacterModel::new("hero.glb").spine("chest"));
    sim.await_character(walker);
    assert!(sim.world().get_entity(first).is_err() && sim.bones(walker).len() == count);
    let second = sim.figure_of(walker).model;
    sim.world_mut().despawn(second);
    sim.await_character(walker);
    assert!(sim.figure_of(walker).model != second && sim.bones(walker).len() == count);
    sim.remove::<CharacterModel>(walker);
    sim.run(0.1);
    assert!(sim.bones(walker).is_empty() && !sim.has::<SpineBone>(walker));
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn jpeg_and_webp_textures_load() {
    let (mut sim, folder) = (stage(50.0), Scratch::new());
    let size = Extent3d { width: 13, height: 7, depth_or_array_layers: 1 };
    let grey = Image::new_fill(
        size,
        TextureDimension::D2,
        &[90],
        TextureFormat::R8Unorm,
        RenderAssetUsages::all(),
    );
    for (count, (name, kind)) in
        [("skin.jpg", "image/jpeg"), ("skin.webp", "image/webp")].into_iter().enumerate()
    {
        let (path, mut file) = (folder.with_file_name(name), CharacterFile::hero());
        grey.clone().try_into_dynamic().unwrap().save(&path).unwrap();
        file.texture = Some((kind, std::fs::read(path).unwrap()));
        sim.hero(&file, Vec3::ZERO);
        let images = sim.world().resource::<Assets<Image>>().iter();
        assert_eq!(images.filter(|(_, image)| image.width() == 13).count(), count + 1, "{kind}");
    }
    assert_eq!(take_warnings(), [""; 0]);
}
