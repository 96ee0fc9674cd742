//! Two of Khronos's sample rigs. They are not ours to carry, so these tests are ignored unless
//! `PLANETWALK_RIG_SAMPLES` names a folder with `CesiumMan.glb` and `Fox.glb` in it.

use super::{clips, head_clearance, legs, support::*};
use crate::support::harness::*;

const SAMPLES: [Breed; 2] = [Breed::CesiumMan, Breed::Fox];

#[test]
#[ignore = "needs PLANETWALK_RIG_SAMPLES"]
fn they_stand_on_slopes_and_astride_stairs() {
    legs::stand_on_slopes_and_stairs(SAMPLES);
}

#[test]
#[ignore = "needs PLANETWALK_RIG_SAMPLES"]
fn they_keep_a_planted_foot_still_on_a_small_planet() {
    legs::keep_planted_feet_still(SAMPLES);
}

#[test]
#[ignore = "needs PLANETWALK_RIG_SAMPLES"]
fn they_take_stairs_and_ledges_smoothly_at_any_frame_rate() {
    legs::take_stairs_and_ledges_smoothly(SAMPLES);
}

#[test]
#[ignore = "needs PLANETWALK_RIG_SAMPLES"]
fn they_face_the_front_sound_their_steps_and_leave_the_path_alone() {
    SAMPLES.into_iter().for_each(clips::step_as_the_feet_fall);
    SAMPLES.into_iter().for_each(legs::leave_the_path_alone);
}

#[test]
#[ignore = "needs PLANETWALK_RIG_SAMPLES"]
fn the_biped_keeps_its_head_out_of_a_wall() {
    let spines = ["Skeleton_torso_joint_2", "torso_joint_3"];
    clips::keep_leans_out_of_walls(Breed::CesiumMan, spines, ("Skeleton_neck_joint_2", 0.17, 0.16));
    head_clearance::lean_at_a_wall(30.0, CharacterModel::new(sample("CesiumMan.glb")), |_, _| {});
}

#[test]
#[ignore = "needs PLANETWALK_RIG_SAMPLES"]
fn their_feet_are_found_without_names() {
    let mut sim = rig_stage(64.0);
    sim.ramp(Vec3::ZERO, 20.0, 9.0);
    let pairs = SAMPLES.map(|breed| [(); 2].map(|()| sim.rigged(breed, vec3(0.0, 1.6, -4.0), 1.0)));
    pairs.iter().for_each(|[unnamed, _]| _ = sim.insert(unnamed.model, LegIk::default()));
    sim.await_rigs();
    sim.run(1.0);
    for [unnamed, named] in pairs {
        for (a, b) in sim.bones(unnamed.model).into_iter().zip(sim.bones(named.model)) {
            assert_near!(sim.bone_place(a).distance(sim.bone_place(b)), 0.0, 1e-4);
        }
    }
}
