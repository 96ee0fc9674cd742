//! Every shape of collider, as the ground and as the body, with every feature that reads shapes.

use crate::support::{harness::*, scenes::*};

/// A shape with its name, and the distance from its origin to its top or its bottom.
type Named = (&'static str, Collider, f32);

/// Voxels that fill a box round the origin, `counts` being even.
fn voxel_box(side: f32, counts: IVec3) -> Collider {
    let keys = (0..counts.element_product()).map(|it| {
        ivec3(it % counts.x, it / counts.x % counts.y, it / counts.x / counts.y) - counts / 2
    });
    Collider::voxels(Vec3::splat(side), &Vec::from_iter(keys))
}

fn box_mesh(size: Vec3) -> Collider {
    Collider::trimesh_from_mesh(&Cuboid::from_size(size).into()).unwrap()
}

fn box_hull(size: Vec3) -> Collider {
    Collider::convex_hull_from_mesh(&Cuboid::from_size(size).into()).unwrap()
}

fn compound<const N: usize>(pieces: [(Vec3, Collider); N]) -> Collider {
    Collider::compound(pieces.map(|(at, piece)| (at, Quat::IDENTITY, piece)).into())
}

fn flat_field() -> Collider {
    Collider::heightfield(vec![vec![0.0; 9]; 9], vec3(4.0, 1.0, 4.0))
}

/// Shapes to land on, each with the height of its top, which is level above its origin.
fn grounds() -> Vec<Named> {
    let (slab, half) = (vec3(4.0, 0.5, 4.0), || Collider::cuboid(2.0, 0.5, 4.0));
    let upside_down = Quat::from_rotation_x(std::f32::consts::PI);
    let corners = [vec3(-3.0, 0.0, 2.0), vec3(3.0, 0.0, 2.0), vec3(0.0, 0.0, -3.0)];
    vec![
        ("cuboid", Cuboid::from_size(slab).into(), 0.25),
        ("round cuboid", Collider::round_cuboid(4.0, 0.3, 4.0, 0.1), 0.25),
        ("cylinder", Collider::cylinder(2.0, 0.5), 0.25),
        (
            "cone",
            Collider::compound(vec![(Vec3::ZERO, upside_down, Collider::cone(2.0, 0.5))]),
            0.25,
        ),
        ("hull", box_hull(slab), 0.25),
        ("closed mesh", box_mesh(slab), 0.25),
        ("open mesh", grid_mesh(Vec2::splat(4.0), 0.5), 0.0),
        ("triangle", Collider::triangle(corners[0], corners[1], corners[2]), 0.0),
        ("heightfield", flat_field(), 0.0),
        ("voxels", voxel_box(0.25, ivec3(16, 2, 16)), 0.25),
        ("compound", compound([(Vec3::X, half()), (Vec3::NEG_X, half())]), 0.25),
        ("nested voxels", compound([(Vec3::Y * 0.1, voxel_box(0.25, ivec3(16, 2, 16)))]), 0.35),
        ("nested heightfield", compound([(Vec3::Y * 0.1, flat_field())]), 0.1),
    ]
}

/// Shapes that nothing balances on, each with the height of its top above its origin.
fn perches() -> Vec<Named> {
    let [left, right] = [Vec3::NEG_Z, Vec3::Z];
    vec![
        ("sphere", Collider::sphere(0.5), 0.5),
        ("capsule", Collider::capsule_endpoints(0.3, left, right), 0.3),
        ("upright cone", Collider::cone(0.5, 0.6), 0.3),
        ("segment", Collider::segment(left, right), 0.0),
        ("polyline", Collider::polyline(vec![left, right, Vec3::ONE.with_y(0.0)], None), 0.0),
    ]
}

/// Shapes of props, each with the depth of its bottom below its origin.
fn props() -> Vec<Named> {
    let (size, cube) = (Vec3::splat(0.4), || Collider::cuboid(0.2, 0.4, 0.4));
    vec![
        ("sphere", Collider::sphere(0.2), 0.2),
        ("pebble", Collider::sphere(0.04), 0.04),
        ("cuboid", Cuboid::from_size(size).into(), 0.2),
        ("round cuboid", Collider::round_cuboid(0.3, 0.3, 0.3, 0.05), 0.2),
        ("capsule", Collider::capsule(0.15, 0.3), 0.3),
        ("cylinder", Collider::cylinder(0.2, 0.4), 0.2),
        ("cone", Collider::cone(0.2, 0.4), 0.2),
        ("hull", box_hull(size), 0.2),
        ("mesh", box_mesh(size), 0.2),
        ("voxels", voxel_box(0.2, IVec3::splat(2)), 0.2),
        ("compound", compound([(Vec3::X * 0.1, cube()), (Vec3::X * -0.1, cube())]), 0.2),
        ("nested voxels", compound([(Vec3::ZERO, voxel_box(0.2, IVec3::splat(2)))]), 0.2),
    ]
}

/// Shapes without volume, in the same way.
fn flat_props() -> Vec<Named> {
    let corners = [vec3(-0.2, -0.1, 0.0), vec3(0.2, -0.1, 0.0), vec3(0.0, 0.2, 0.0)];
    vec![
        ("triangle", Collider::triangle(corners[0], corners[1], corners[2]), 0.1),
        ("segment", Collider::segment(corners[0], corners[1]), 0.1),
        ("polyline", Collider::polyline(corners.into(), None), 0.1),
        ("heightfield", Collider::heightfield(vec![vec![-0.1; 3]; 3], vec3(0.4, 1.0, 0.4)), 0.1),
    ]
}

/// A place of its own for each case.
fn plot(index: usize) -> Vec3 {
    vec3((index % 18) as f32 - 9.0, 0.0, (index / 18) as f32 - 9.0) * 9.0
}

/// Puts `shape` with its top `height` above `plot`.
fn ground(sim: &mut Sim, shape: &Collider, top: f32, plot: Vec3, height: f32) -> Entity {
    sim.solid(shape.clone(), Transform::from_translation(plot + Vec3::Y * (height - top)))
}

/// A prop that can't tip over.
fn upright_prop(sim: &mut Sim, shape: &Collider, place: Vec3) -> Entity {
    let pose = sim.stage * Transform::from_translation(place);
    let mass = (Mass(10.0), AngularInertia::new(Vec3::ONE), CenterOfMass::ZERO);
    sim.spawn((RigidBody::Dynamic, shape.clone(), mass, LockedAxes::ROTATION_LOCKED, pose))
}

/// Each ground with each prop that can lie on it. Avian has no contacts for some pairs, such as voxels and a mesh.
fn pairs_that_avian_holds() -> Vec<(Named, Named)> {
    let mut sim = Sim::with(64.0, PhysicsPlugins::default()).tilted(odd_tilt());
    let all = pairs(grounds(), props());
    let bodies = all.iter().enumerate().map(|(index, ((_, shape, top), (_, prop, half)))| {
        ground(&mut sim, shape, *top, plot(index), 0.0);
        upright_prop(&mut sim, prop, plot(index) + vec3(0.07, half + 0.05, 0.11))
    });
    let bodies = Vec::from_iter(bodies);
    sim.run(0.6);
    all.into_iter().zip(bodies).filter(|(_, it)| sim.place(*it).y > 0.0).map(|it| it.0).collect()
}

#[track_caller]
fn assert_no_faults(faults: Vec<String>) {
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn every_prop_passes_every_one_way_platform_lands_on_it_and_drops_through() {
    let held = pairs_that_avian_holds();
    assert!(held.len() >= 120, "{}", held.len());
    for mut sim in odd_stages() {
        let cases = held.iter().cloned().enumerate();
        let cases =
            Vec::from_iter(cases.map(|(index, ((below, shape, top), (name, prop, half)))| {
                let platform = ground(&mut sim, &shape, top, plot(index), 2.0);
                sim.insert(platform, OneWayPlatform);
                let prop = upright_prop(&mut sim, &prop, plot(index) + vec3(0.07, half, 0.11));
                (format!("{name} on {below}"), sim.set_velocity(prop, Vec3::Y * 7.0), half)
            }));
        let mut faults = Vec::new();
        let flight = sim.track(1.6);
        for (name, prop, half) in &cases {
            let (apex, end) = (flight[prop].highest() - half, flight[prop].end().y - half);
            if (apex - 2.5).abs() > 0.05 || (end - 2.0).abs() > 0.03 {
                faults.push(format!("{name} rose to {apex} and ended at {end}"));
            }
            sim.insert(*prop, DropThrough);
        }
        sim.run(1.0);
        let stuck = cases.iter().filter(|(_, prop, _)| sim.place(*prop).y > -1.0);
        faults.extend(stuck.map(|(name, ..)| format!("{name} didn't drop")));
        assert_no_faults(faults);
    }
}

#[test]
fn props_that_tumble_down_fast_stay_on_one_way_voxels() {
    // At 30 ticks a second, avian lets one of these through solid voxels too.
    for mut sim in stages() {
        let platform = sim.solid(voxel_box(0.25, ivec3(96, 4, 96)), at(0.0, -0.5, 0.0));
        sim.insert(platform, OneWayPlatform);
        let mut random = fastrand::Rng::with_seed(1);
        let props = Vec::from_iter(pairs(-2..3, -2..3).into_iter().map(|(x, z)| {
            let pose = at(2.0 * x as f32, 5.0 + 6.0 * random.f32(), 2.0 * z as f32)
                .with_rotation(Quat::from_scaled_axis(2.0 * random_vector(&mut random)));
            let prop = sim.prop(Collider::capsule(0.1, 0.8), 10.0, pose);
            sim.insert(prop, AngularVelocity(3.0 * random_vector(&mut random)))
        }));
        sim.run(2.5);
        assert!(smallest(props.iter().map(|it| sim.place(*it).y)) > -1.0);
    }
}

#[test]
fn a_walker_jumps_onto_every_one_way_platform_and_drops_off_it() {
    for mut sim in odd_floors() {
        let cases = grounds().into_iter().enumerate().map(|(index, (name, shape, top))| {
            let platform = ground(&mut sim, &shape, top, plot(index), 1.0);
            sim.insert(platform, OneWayPlatform);
            (name, sim.player(plot(index).x, 0.0, plot(index).z), plot(index))
        });
        let cases = Vec::from_iter(cases);
        let check = |sim: &Sim, height: f32| {
            for (name, walker, plot) in &cases {
                let feet = sim.place(*walker) - Vec3::Y * STANDING;
                assert_near!(feet.distance(plot.with_y(height)), 0.0, 0.01, "{name} {height}");
            }
        };
        sim.run(0.5);
        check(&sim, 0.0);
        sim.press(KeyCode::Space);
        sim.run(0.36);
        sim.release(KeyCode::Space);
        sim.run(1.2);
        check(&sim, 1.0);
        sim.press(KeyCode::ControlLeft);
        sim.run(0.3);
        sim.tap(KeyCode::Space);
        sim.release(KeyCode::ControlLeft);
        sim.run(1.2);
        check(&sim, 0.0);
    }
}

#[test]
fn a_step_in_a_one_way_platform_does_not_let_a_walker_or_a_ball_fall_through() {
    for mut sim in odd_stages() {
        let floor = pairs(-4..4, -12..12).into_iter().map(|(x, z)| ivec3(x, -1, z));
        let wall = pairs(-4..4, 0..3).into_iter().map(|(x, y)| ivec3(x, y, -4));
        let keys = Vec::from_iter(floor.chain(wall));
        let platform = sim.solid(Collider::voxels(Vec3::splat(0.5), &keys), at(0.0, 0.0, 0.0));
        sim.insert(platform, OneWayPlatform);
        let walker = sim.hiker(-1.0, 0.0, 0.0);
        let ball = sim.spawn((Ball::football(), sim.stage * at(1.0, 0.11, 0.0)));
        sim.set_velocity(ball, Vec3::NEG_Z * 3.0);
        sim.run(2.0);
        assert_near!(sim.feet(walker), 0.0, 0.01);
        assert_near!(sim.place(ball).y, 0.11, 0.01);
    }
}

#[test]
fn the_body_predictor_lands_every_shape_on_every_shape_from_above_and_through_it() {
    for (mut sim, is_one_way) in odd_stages().zip([false, true]) {
        let all = pairs([grounds(), perches()].concat(), [props(), flat_props()].concat());
        let cases = all.into_iter().enumerate().map(|(index, ((below, shape, top), prop))| {
            let (name, prop, half) = prop;
            let platform = ground(&mut sim, &shape, top, plot(index), 2.0);
            let start = if is_one_way { 0.0 } else { 2.5 };
            let prop = upright_prop(&mut sim, &prop, plot(index) + Vec3::Y * (start + half));
            if is_one_way {
                sim.insert(platform, OneWayPlatform);
                sim.set_velocity(prop, Vec3::Y * 8.0);
            }
            (format!("{name} on {below}"), platform, prop, half, plot(index))
        });
        let cases = Vec::from_iter(cases);
        sim.tick();
        let mut faults = Vec::new();
        for (name, platform, prop, half, plot) in cases {
            let path = sim.ask(move |it: BodyPredictor| it.predict(prop, PathFrame::World, 2.0));
            let path = path.unwrap();
            let end = sim.on_stage(path.points.last().unwrap().position) - plot;
            let hit = path.hit.filter(|hit| hit.surface.collider == platform).map(|hit| {
                let tilt = degrees_between(hit.surface.normal, sim.staged(Vec3::Y));
                (sim.on_stage(hit.surface.point) - plot, tilt)
            });
            // A point that meets a point has no normal to speak of.
            let has_normal =
                !["upright cone", "segment", "polyline"].iter().any(|it| name.ends_with(it));
            let is_right = hit.is_some_and(|(point, tilt)| {
                (point.y - 2.0).abs() < 0.005
                    && point.xz().length() < 0.3
                    && (tilt < 2.0 || !has_normal)
            });
            if !is_right || (end.y - half - 2.0).abs() > 0.005 {
                faults.push(format!("{name} ends at {end} with {hit:?}"));
            }
        }
        assert_no_faults(faults);
    }
}

#[test]
fn a_half_space_is_a_one_way_platform_and_ends_a_predicted_path() {
    let mut sim = odd_stages().next().unwrap();
    let platform = sim.solid(Collider::half_space(Vec3::Y), at(0.0, 2.0, 0.0));
    sim.insert(platform, OneWayPlatform);
    // Parry panics when voxels meet a half-space.
    let shapes = props().into_iter().filter(|(name, ..)| !name.ends_with("voxels"));
    let cases = shapes.enumerate().map(|(index, (name, shape, half))| {
        let prop = upright_prop(&mut sim, &shape, plot(index) + Vec3::Y * half);
        (name, sim.set_velocity(prop, Vec3::Y * 7.0), half)
    });
    let cases = Vec::from_iter(cases);
    sim.tick();
    for &(name, prop, _) in &cases {
        let path = sim.ask(move |it: BodyPredictor| it.predict(prop, PathFrame::World, 2.0));
        let hit = path.unwrap().hit.unwrap();
        assert_near!(sim.on_stage(hit.surface.point).y, 2.0, 0.005, "{name}");
        assert_near!(hit.time, 1.0, 0.05, "{name}");
    }
    sim.run(1.6);
    for (name, prop, half) in cases {
        assert_near!(sim.place(prop).y, 2.0 + half, 0.03, "{name}");
    }
}

#[test]
fn a_ball_meets_every_one_way_platform_as_predicted() {
    // Through it and onto it, into it and out again, and in through its side.
    let throws = [
        (vec3(0.0, 0.2, 0.0), vec3(0.0, 7.5, 0.0)),
        (vec3(0.1, 0.2, 0.1), vec3(0.0, 5.8, 0.0)),
        (vec3(-3.3, 2.0, 0.1), vec3(8.0, 0.0, 0.0)),
    ];
    for mut sim in odd_floors() {
        let cases = pairs([grounds(), perches()].concat(), 0..3).into_iter().enumerate();
        let cases = Vec::from_iter(cases.map(|(index, ((name, shape, top), throw))| {
            let platform = ground(&mut sim, &shape, top, plot(index), 2.0);
            (name, sim.insert(platform, OneWayPlatform), plot(index), throw)
        }));
        sim.tick();
        sim.record::<BallImpact>();
        let cases = Vec::from_iter(cases.into_iter().map(|(name, platform, plot, throw)| {
            let (from, velocity) = throws[throw];
            let launch = Launch::raw(sim.staged(velocity), Vec3::ZERO);
            let shot = BallShot::new(Ball::baseball(), sim.staged(plot + from), launch);
            let asked = shot.clone();
            let hit = sim.ask(move |it: BallPredictor| it.predict(&asked).hit).unwrap();
            (name, platform, throw, hit, shot)
        }));
        let balls = Vec::from_iter(cases.iter().map(|case| sim.spawn(case.4.bundle())));
        sim.run(1.6);
        let (impacts, mut faults) = (sim.recorded::<BallImpact>(), Vec::new());
        for ((name, platform, throw, hit, _), ball) in cases.into_iter().zip(balls) {
            let real = impacts.iter().find(|it| it.entity == ball).map(|it| it.hit);
            // A cone's slope is its top, so every throw lands on it.
            if (hit.collider == platform) != (throw == 0 || name == "upright cone")
                || real.is_none_or(|real| real.point.distance(hit.point) > 0.01)
            {
                faults.push(format!("throw {throw} at {name}: {hit:?} and really {real:?}"));
            }
        }
        assert_no_faults(faults);
    }
}

#[test]
fn every_shape_floats_at_the_depth_that_its_volume_gives() {
    let raft = vec3(2.0, 0.5, 2.0);
    let deck = pairs(-6..6, -6..6).into_iter().map(|(x, z)| ivec3(x, 0, z));
    let mast = pairs(pairs(-1..1, -1..1), 1..8).into_iter().map(|((x, z), y)| ivec3(x, y, z));
    let with_mast = Collider::voxels(Vec3::splat(0.25), &Vec::from_iter(deck.chain(mast)));
    let globe = Collider::trimesh_from_mesh(&Sphere::new(0.5).mesh().ico(3).unwrap()).unwrap();
    let log = Collider::capsule_endpoints(0.25, Vec3::NEG_X, Vec3::X);
    let upside_down = Quat::from_rotation_x(std::f32::consts::PI);
    let top = Collider::compound(vec![(Vec3::ZERO, upside_down, Collider::cone(1.5, 0.6))]);
    let offset = Collider::voxels(vec3(2.0, 0.5, 2.0), &[ivec3(0, 2, 0)]);
    // Its density, and how far its origin rests above the surface.
    let cases = [
        ("sphere", Collider::sphere(0.5), 156.25, 0.25),
        ("cuboid", Cuboid::from_size(raft).into(), 300.0, 0.1),
        ("round cuboid", Collider::round_cuboid(2.0, 0.4, 2.0, 0.05), 300.0, 0.1),
        ("capsule", log, 500.0, 0.0),
        ("cylinder", Collider::cylinder(1.0, 0.5), 300.0, 0.1),
        ("cone", top, 216.0, -0.06),
        ("hull", box_hull(raft), 300.0, 0.1),
        ("mesh", box_mesh(raft), 300.0, 0.1),
        ("round mesh", globe, 156.25, 0.25),
        ("voxels", voxel_box(0.25, ivec3(8, 2, 8)), 300.0, 0.1),
        ("heavy voxels", voxel_box(0.25, ivec3(8, 2, 8)), 800.0, -0.15),
        ("one voxel", offset, 300.0, -1.15),
        ("voxels with a mast", with_mast, 500.0, -0.125 * 172.0 / 144.0),
        ("nested voxels", compound([(Vec3::Y, voxel_box(0.25, ivec3(8, 2, 8)))]), 300.0, -0.9),
    ];
    for mut sim in odd_stages() {
        sim.pool([-60.0, -5.0, -30.0], [60.0, 0.0, 30.0]);
        let bodies = Vec::from_iter(lanes(7.0, cases.clone()).into_iter().map(|(x, case)| {
            let (name, shape, density, rest) = case;
            let pose = sim.stage * at(x, rest + 0.3, 0.0);
            (name, sim.spawn((RigidBody::Dynamic, shape, ColliderDensity(density), pose)), rest)
        }));
        sim.run(8.0);
        let errors = bodies.iter().map(|(name, body, rest)| (name, sim.place(*body).y - rest));
        let faults = errors.filter(|(_, error)| error.abs() > 0.015);
        assert_no_faults(
            faults.map(|(name, error)| format!("{name} is {error} too high")).collect(),
        );
    }
}

#[test]
fn every_shape_pulls_toward_its_surface_and_leads_out_from_under_it() {
    let half_space = vec![("half-space", Collider::half_space(Vec3::Y), 0.0)];
    let mut faults = Vec::new();
    for (name, shape, top) in [grounds(), perches(), half_space].concat() {
        let mut sim = spaces().next().unwrap();
        let world = ground(&mut sim, &shape, top, Vec3::ZERO, 0.0);
        sim.insert(world, GravityField::around(GravityShape::Collider, 0.0, G, 30.0));
        sim.tick();
        let has_inside = !["open mesh", "triangle", "segment", "polyline"].contains(&name);
        let mut points = vec![Vec3::Y * 0.05, Vec3::Y * 3.0];
        // Near the seams between voxels, which are no part of the surface.
        if has_inside && !["sphere", "capsule", "upright cone", "compound"].contains(&name) {
            points.push(vec3(0.02, -0.1, 0.03));
        }
        for point in points {
            let at = sim.staged(point);
            let found = sim.ask(move |it: GravitySampler| it.fields_at(at).next());
            let is_right = found.is_some_and(|it| {
                (it.height - point.y).abs() < 1e-3
                    && degrees_between(it.up, sim.staged(Vec3::Y)) < 0.1
            });
            faults.extend((!is_right).then(|| format!("{name} at {point}: {found:?}")));
        }
    }
    assert_no_faults(faults);
}
