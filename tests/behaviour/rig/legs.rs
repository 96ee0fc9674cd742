//! Feet on the ground.

use std::f32::consts::{FRAC_PI_2, TAU};

use super::support::*;
use crate::{app::bad_input::*, movement::platforms::travelling_planet, support::harness::*};

/// The turn of each foot on the stage, and the axis about which the joint above it is bent.
fn ankles_and_knees(sim: &Sim, figure: Figure) -> Vec<(Quat, Vec3)> {
    let of_foot = |foot: Entity| {
        let knee = sim.get::<ChildOf>(foot).parent();
        let [a, b, c] =
            [sim.get::<ChildOf>(knee).parent(), knee, foot].map(|it| sim.bone_place(it));
        (sim.drawn(foot).rotation, (b - a).normalize().cross((c - b).normalize()))
    };
    sim.foot_bones(figure.model).into_iter().map(of_foot).collect()
}

pub fn stand_on_slopes_and_stairs(breeds: [Breed; 2]) {
    let mut sim = rig_stage(50.0);
    sim.floor();
    sim.stairs(Vec3::X * 30.0, 8, 0.18, 0.3, 2.0);
    let mut figures = Vec::new();
    for breed in breeds {
        let level = sim.rigged(breed, Vec3::ZERO, 0.0);
        for (x, degrees) in [(10.0, 14.0_f32), (20.0, 30.0)] {
            sim.ramp(Vec3::X * x, degrees, 8.0);
            for turn in 0..10_u8 {
                let (place, yaw) = (
                    vec3(x, 3.0 * degrees.to_radians().tan() + 0.1, -3.0),
                    TAU * f32::from(turn) / 10.0,
                );
                let figure = sim.rigged(breed, place, yaw);
                let slope = Quat::from_rotation_x(degrees.to_radians());
                figures.push((
                    level,
                    if turn % 3 == 0 { figure } else { sim.align(figure) },
                    Some((slope, yaw)),
                ));
            }
        }
        for (z, yaw) in
            [(-0.9, FRAC_PI_2), (-0.88, -FRAC_PI_2), (-0.93, 0.0), (-1.02, 3.1), (-1.1, 0.7)]
        {
            let figure = sim.rigged(breed, vec3(30.0, 0.9, z), yaw);
            figures.push((level, if yaw == 0.7 { figure } else { sim.align(figure) }, None));
        }
    }
    sim.await_rigs();
    sim.run(1.5);
    for (level, figure, slope) in figures {
        let context = format!("{:?} at {} {slope:?}", figure.breed, sim.place(figure.walker));
        for (height, wanted) in
            sim.foot_heights(figure.model).into_iter().zip(sim.foot_heights(level.model))
        {
            assert_near!(height, wanted, 0.025, "{context}");
        }
        let Some((slope, yaw)) = slope else { continue };
        let heading = Quat::from_rotation_y(yaw);
        for ((ankle, knee), (level_ankle, level_knee)) in
            ankles_and_knees(&sim, figure).into_iter().zip(ankles_and_knees(&sim, level))
        {
            let sole = ankle * level_ankle.inverse() * Vec3::Y;
            assert_near!(degrees_between(sole, slope * Vec3::Y), 0.0, 1.0, "{context}");
            assert!(knee.dot(heading * level_knee) > 0.0, "{context}");
        }
    }
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn our_rigs_stand_on_slopes_and_astride_stairs() {
    stand_on_slopes_and_stairs(OURS);
}

pub fn keep_planted_feet_still(breeds: [Breed; 2]) {
    for (fps, is_travelling) in [(30.0, false), (144.0, true)] {
        let mut sim = rig_stage(fps);
        sim.insert_resource(Gravity::ZERO);
        let (planet, radius) = match is_travelling {
            true => (travelling_planet(&mut sim, false, vec3(0.1, 0.3, 0.0)), 20.0),
            false => (sim.planet(Vec3::ZERO, 8.0), 8.0),
        };
        let mut figures = Vec::new();
        for (breed, paces) in
            breeds.into_iter().flat_map(|it| [0.5, 1.0, 2.0].map(|paces| (it, paces)))
        {
            let figure = sim.rigged(breed, Vec3::Y * radius, paces);
            sim.edit::<Locomotion>(figure.model).clips.retain(|(role, _)| *role != ClipRole::Run);
            figures.push((sim.align(figure), paces));
        }
        sim.await_rigs();
        let feet = Vec::from_iter(figures.iter().flat_map(|&(figure, paces)| {
            sim.walk_at(figure, paces);
            sim.foot_bones(figure.model).into_iter().map(move |foot| (foot, figure.breed, paces))
        }));
        sim.run(1.0);
        let frames = sim.watch(6.0, |sim| {
            let on_planet =
                |foot| sim.get::<GlobalTransform>(foot).reparented_to(sim.get(planet)).translation;
            Vec::from_iter(
                feet.iter()
                    .map(|it| on_planet(it.0))
                    .map(|it| (it.normalize() * radius, it.length())),
            )
        });
        for (index, (_, breed, paces)) in feet.iter().enumerate() {
            let (slide, stays) =
                worst_slide(&Vec::from_iter(frames.iter().map(|frame| frame[index])));
            // One of the fox's wrists rolls 5 cm over its paw.
            let max_slide = if *breed == Breed::Fox { 0.06 } else { 0.03 };
            assert!(
                slide < max_slide && stays > 0,
                "{breed:?} at {paces} × and {fps} fps: {slide} m, {stays}"
            );
        }
    }
}

#[test]
fn our_rigs_keep_a_planted_foot_still_on_a_small_planet() {
    keep_planted_feet_still(OURS);
}

pub fn take_stairs_and_ledges_smoothly(breeds: [Breed; 2]) {
    let [slow, fast] = [30.0, 240.0].map(|fps| {
        let mut sim = rig_stage(fps);
        sim.floor();
        sim.stairs(Vec3::X * 10.0, 6, 0.18, 0.3, 0.9);
        let mut figures = Vec::new();
        // On level ground, up the stairs and over the ledge at their end, and down them.
        let starts =
            [(Vec3::ZERO, 0.0), (vec3(10.0, 0.0, 0.8), 0.0), (vec3(10.0, 1.08, -1.9), 3.0)];
        for (breed, (start, yaw)) in
            breeds.into_iter().flat_map(|it| starts.map(|start| (it, start)))
        {
            let figure = sim.rigged(breed, start, yaw);
            figures.push(sim.align(figure));
        }
        sim.await_rigs();
        sim.run(0.5);
        figures.iter().for_each(|figure| _ = sim.walk_at(*figure, 1.2));
        let bones = Vec::from_iter(figures.iter().map(|figure| sim.bones(figure.model)));
        let is_bone = |sim: &Sim, it: Entity| {
            sim.has::<bevy::animation::AnimatedBy>(it) && !sim.has::<Camera>(it)
        };
        let frames = sim.watch(4.5, |sim| {
            let places = |bones: &Vec<Entity>| {
                Vec::from_iter(
                    bones.iter().filter(|it| is_bone(sim, **it)).map(|it| sim.bone_place(*it)),
                )
            };
            Vec::from_iter(bones.iter().map(places))
        });
        for figure in [figures[1], figures[4]] {
            assert!(sim.place(figure.walker).z < -2.8 && sim.grounded(figure.walker), "{figure:?}");
        }
        frames
    });
    let furthest =
        |a: &[Vec3], b: &[Vec3]| a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
    let worst = |gaps: &mut dyn Iterator<Item = f32>| {
        gaps.zip(0..).fold((0.0, 0), |a, b| if b.0 > a.0 { b } else { a })
    };
    let leap = |figure: usize| {
        worst(&mut fast.windows(2).map(|it| furthest(&it[0][figure], &it[1][figure])))
    };
    let mut faults = Vec::new();
    for figure in 0..6 {
        // The fall from the ledge alone is 2 cm a frame, and steps on stairs are twice as quick as on the level.
        let (leap, on_level_ground) = (leap(figure), leap(figure / 3 * 3).0);
        let pairs = slow.iter().zip(fast.iter().skip(7).step_by(8));
        let gap = worst(&mut pairs.map(|(slow, fast)| furthest(&slow[figure], &fast[figure])));
        if leap.0 > on_level_ground + 0.03 || gap.0 > 0.04 {
            faults.push(format!(
                "figure {figure} leaps {leap:?} against {on_level_ground}, and differs by {gap:?}"
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn our_rigs_take_stairs_and_ledges_smoothly_at_any_frame_rate() {
    take_stairs_and_ledges_smoothly(OURS);
}

pub fn leave_the_path_alone(breed: Breed) {
    let [with, without] = [true, false].map(|is_rigged| {
        let mut sim = rig_stage(47.0);
        sim.floor();
        sim.stairs(Vec3::NEG_Z, 5, 0.2, 0.3, 1.0);
        let figure = sim.rigged(breed, Vec3::ZERO, 0.0);
        sim.align(figure);
        sim.await_rigs();
        match is_rigged {
            true => _ = sim.insert(figure.walker, SpineBone(sim.bones(figure.model)[3])),
            false => sim.despawn(figure.model),
        }
        sim.insert(figure.walker, WalkAction::default_input_map());
        let keys =
            [KeyCode::KeyW, KeyCode::KeyE, KeyCode::Space, KeyCode::KeyD, KeyCode::ControlLeft];
        Vec::from_iter(keys.into_iter().flat_map(|key| {
            sim.press(key);
            sim.watch(0.6, |sim| {
                (
                    sim.position(figure.walker),
                    *sim.get::<Rotation>(figure.walker),
                    sim.get::<Gaze>(figure.walker).eye,
                )
            })
        }))
    });
    assert!(with == without && with[0].0.distance(with[with.len() - 1].0) > 5.0);
}

#[test]
fn a_rig_changes_no_bit_of_its_walkers_path() {
    OURS.into_iter().for_each(leave_the_path_alone);
}

impl Sim {
    /// A still skeleton whose `root` is all that stands it upright, with straight legs of four bones and a
    /// sideways socket. Each bone has axes of its own.
    fn odd_skeleton(&mut self, owner: Entity, root: Transform, sockets: &[Vec2]) -> Entity {
        let model = self.spawn((Transform::from_xyz(0.0, -0.9, 0.0), ChildOf(owner)));
        let mut random = fastrand::Rng::with_seed(3);
        let top = (self.spawn((root, Name::new("root"), ChildOf(model))), root.compute_affine());
        let mut add = |sim: &mut Sim,
                       (parent, pose): (Entity, bevy::math::Affine3A),
                       name: String,
                       place: Vec3| {
            let local = Transform::from_translation(pose.inverse().transform_point3(place))
                .with_rotation(Quat::from_scaled_axis(2.0 * random_vector(&mut random)));
            (sim.spawn((local, Name::new(name), ChildOf(parent))), pose * local.compute_affine())
        };
        let hips = add(self, top, "hips".into(), Vec3::Y * 0.9);
        for (leg, socket) in sockets.iter().enumerate() {
            let mut bone =
                add(self, hips, format!("socket {leg}"), vec3(0.8 * socket.x, 0.9, socket.y));
            for (name, y) in
                [("thigh", 0.88), ("twist", 0.68), ("shin", 0.48), ("ankle", 0.28), ("foot", 0.08)]
            {
                bone = add(self, bone, format!("{name} {leg}"), vec3(socket.x, y, socket.y));
            }
        }
        self.insert(model, LegIk::feet((0..sockets.len()).map(|leg| format!("foot {leg}"))))
    }
}

const BIPED: [Vec2; 2] = [vec2(-0.2, 0.0), vec2(0.2, 0.0)];

#[test]
fn any_axes_scale_mirror_and_number_of_legs_will_do_without_any_animation() {
    let mut sim = Sim::at_fps(90.0).tilted(odd_tilt());
    sim.ramp(Vec3::ZERO, 25.0, 9.0);
    let six = [-0.4, 0.0, 0.4].map(|z| BIPED.map(|it| it.with_y(z))).concat();
    let turned = Transform::from_rotation(Quat::from_rotation_x(-FRAC_PI_2));
    let scales = [Vec3::ONE, Vec3::splat(0.01), vec3(-100.0, 100.0, 100.0), vec3(1.0, 1.2, 0.9)];
    let mut models = Vec::new();
    for (scale, sockets) in scales.into_iter().flat_map(|it| [(it, &BIPED[..]), (it, &six)]) {
        let walker = sim.walker(0.0, 2.0, -4.0);
        sim.insert(walker, (CollisionLayers::new(2, 1), Look { yaw: 1.2, pitch: 0.0 }));
        let ground = Transform::from_xyz(0.0, 4.0 * 25.0_f32.to_radians().tan() + 0.9, -4.0);
        let plain = sim.spawn(sim.stage * ground.with_rotation(Quat::from_rotation_y(2.0)));
        models.extend(
            [walker, plain].map(|it| (it, sim.odd_skeleton(it, turned.with_scale(scale), sockets))),
        );
    }
    let rest = Vec::from_iter(
        sim.bones(models[0].1).into_iter().map(|it| (it, *sim.get::<Transform>(it))),
    );
    sim.add_systems(Update, move |bones: Query<&Transform>| {
        assert!(rest.iter().all(|(bone, rest)| bones.get(*bone) == Ok(rest)));
    });
    sim.run(2.0);
    for (index, (owner, model)) in models.into_iter().enumerate() {
        let heights = sim.foot_heights(model);
        let mut most_bent = 0.0_f32;
        for (leg, height) in heights.into_iter().enumerate() {
            assert_near!(height, 0.085, 0.012, "{index}");
            let [hip, knee, foot] = ["thigh", "shin", "foot"]
                .map(|it| sim.bone_place(sim.bone(model, &format!("{it} {leg}"))));
            let forward = (knee - hip.midpoint(foot)).dot(*sim.drawn(owner).forward());
            assert!(forward > -0.001, "{index}: {forward}");
            most_bent = most_bent.max(forward);
        }
        assert!(most_bent > 0.1, "{index}");
    }
    assert_eq!(take_warnings(), [""; 0]);
}

#[test]
fn walls_drops_and_passers_by_are_no_ground_and_the_air_has_none() {
    let mut sim = Sim::at_fps(100.0).tilted(odd_tilt());
    sim.block([-9.0, -3.0, -9.0], [20.1, 0.0, 9.0]);
    sim.block([0.1, 0.0, -1.0], [1.0, 0.6, 1.0]);
    sim.block([5.35, 0.0, -1.0], [6.0, 0.25, 1.0]);
    let small = Walker { height: 0.3, radius: 0.1, ..default() };
    sim.spawn((small, sim.stage * Transform::from_xyz(10.5, 0.16, 0.0)));
    let wide = BIPED.map(|it| 2.5 * it);
    let [wall, step, passer, ledge] = [-0.22, 5.0, 10.0, 20.0].map(|x| {
        let walker = sim.walker(x, 0.0, 0.0);
        (walker, sim.odd_skeleton(walker, default(), &wide))
    });
    sim.run(0.5);
    let right_foot = |sim: &Sim, model| sim.bone_place(sim.bone(model, "foot 1")).y - 0.08;
    for (_, model) in [wall, passer, ledge] {
        assert_near!(right_foot(&sim, model), 0.0, 0.01);
    }
    assert_near!(right_foot(&sim, step.1), 0.25, 0.01);
    sim.intent(step.0).jump = true;
    sim.run(0.4);
    assert_near!(right_foot(&sim, step.1), sim.drawn(step.0).translation.y - 0.9, 0.002);
    sim.run(1.0);
    assert_near!(right_foot(&sim, step.1), 0.25, 0.01);
    sim.edit::<LegIk>(step.1).weight = 0.0;
    sim.run(0.05);
    assert!((0.05..0.2).contains(&right_foot(&sim, step.1)));
    sim.run(0.6);
    assert_near!(right_foot(&sim, step.1), 0.004, 0.002);
}

#[test]
fn a_wrong_name_lists_the_bones_and_a_late_or_new_model_is_found() {
    let mut sim = Sim::flat(64.0, odd_tilt());
    sim.block([0.1, 0.0, -1.0], [1.0, 0.03, 1.0]);
    let walker = sim.walker(0.0, 0.1, 0.0);
    for names in [["foot 0", "Foot.R"], ["foot 0", "hips"]] {
        let model = sim.odd_skeleton(walker, default(), &BIPED);
        sim.insert(model, LegIk::feet(names));
        sim.run(0.2);
        let warnings = take_warnings();
        let says =
            |text: &str| [names[1], "\"foot 1\"", "\"thigh 0\""].iter().all(|it| text.contains(it));
        assert!(matches!(&warnings[..], [only] if says(only)), "{warnings:?}");
    }
    let waiting = sim.spawn((LegIk { smoothing_time: f32::NAN, ..default() }, ChildOf(walker)));
    sim.run(0.2);
    assert_one_warning(waiting, "LegIk::smoothing_time");
    for scale in [1.0, 0.0, 1.0] {
        sim.world_mut().entity_mut(waiting).despawn_children();
        let model = sim.odd_skeleton(waiting, default(), &BIPED);
        sim.remove::<LegIk>(model);
        sim.update();
        sim.edit::<Transform>(model).scale = Vec3::splat(scale);
        sim.run(0.3);
        assert_all_finite(&mut sim);
        let [left, right] = ["foot 0", "foot 1"].map(|it| sim.bone_place(sim.bone(model, it)).y);
        assert_near!(right - left, 0.03 * scale, 0.005);
    }
}

#[test]
fn a_leg_that_gets_a_new_parent_in_its_model_still_finds_the_ground() {
    let mut sim = rig_stage(50.0);
    sim.solid(
        Collider::cuboid(8.0, 0.2, 8.0),
        Transform::from_rotation(Quat::from_rotation_z(0.3)),
    );
    let (walker, at) = (sim.walker(0.0, 0.3, 0.0), Transform::from_xyz);
    sim.insert(walker, CollisionLayers::new(2, 1));
    let model = sim.spawn((at(0.0, -0.9, 0.0), LegIk::feet(["left", "right"]), ChildOf(walker)));
    let hips = sim.spawn((at(0.0, 0.9, 0.0), ChildOf(model)));
    let [left, _] = [(-0.2, "left"), (0.2, "right")].map(|(x, foot)| {
        let shin = (at(0.0, -0.42, -0.1), children![(Name::new(foot), at(0.0, -0.42, 0.1))]);
        sim.spawn((at(x, 0.0, 0.0), ChildOf(hips), children![shin]))
    });
    sim.run(1.0);
    let before = sim.foot_heights(model);
    sim.insert(left, (at(-0.2, 0.9, 0.0), ChildOf(model)));
    sim.run(1.0);
    for (after, before) in sim.foot_heights(model).into_iter().zip(before) {
        assert_near!(after, before, 0.01);
    }
}
