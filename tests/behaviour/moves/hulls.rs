//! Boats, submarines and dry caves.

use crate::support::{harness::*, scenes::*};

type Piece = (Vec3, Quat, Collider);

fn piece(center: Vec3, size: Vec3) -> Piece {
    (center, Quat::IDENTITY, Collider::from(Cuboid::from_size(size)))
}

/// An open box of this outer size, with its origin in the middle of its underside.
fn five_boxes(size: Vec3, wall: f32) -> Vec<Piece> {
    let (Vec3 { x, y, z }, middle) = (size, 0.5 * (size.y + wall));
    let sides = [-0.5, 0.5].into_iter().flat_map(|side| {
        [
            piece(vec3(side * (x - wall), middle, 0.0), vec3(wall, y - wall, z)),
            piece(vec3(0.0, middle, side * (z - wall)), vec3(x - 2.0 * wall, y - wall, wall)),
        ]
    });
    sides.chain([piece(Vec3::Y * 0.5 * wall, size.with_y(wall))]).collect()
}

/// 18 m² of waterplane, and 1.2 m to the rim.
const SIZE: Vec3 = vec3(3.0, 1.2, 6.0);

fn barge() -> Collider {
    Collider::compound(five_boxes(SIZE, 0.1))
}

/// A sheet without thickness, whose bottom is `flare` times as wide as its top.
fn open_mesh(flare: f32) -> Collider {
    let ring = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
    let bottom = ring.map(|(x, z)| SIZE * vec3(x * flare, 0.0, z));
    let top = ring.map(|(x, z)| SIZE * vec3(x, 1.0, z));
    let sides = (0..4)
        .flat_map(|it| [[it, it + 4, (it + 1) % 4], [(it + 1) % 4, it + 4, (it + 1) % 4 + 4]]);
    Collider::trimesh([bottom, top].concat(), sides.chain([[0, 1, 2], [0, 2, 3]]).collect())
}

fn cabin(size: Vec3) -> Collider {
    let mut pieces = five_boxes(size, 0.1);
    pieces.push(piece(Vec3::Y * (size.y + 0.05), size.with_y(0.1)));
    Collider::compound(pieces)
}

fn sea(sim: &mut Sim) -> Entity {
    sim.pool([-60.0, -20.0, -60.0], [60.0, 0.0, 60.0])
}

fn boat(sim: &mut Sim, hull: impl Bundle, mass: f32, pose: Transform) -> Entity {
    let inertia = AngularInertia::new(vec3(3.1, 3.7, 0.9) * mass);
    let body = (RigidBody::Dynamic, Mass(mass), inertia, CenterOfMass(Vec3::Y * 0.3));
    let (pose, fixed) = (sim.stage * pose, (NoAutoMass, NoAutoAngularInertia, NoAutoCenterOfMass));
    sim.spawn((body, fixed, hull, pose, Watertight))
}

fn sailor(sim: &mut Sim, [x, y, z]: [f32; 3]) -> Entity {
    let walker = sim.walker(x, y, z);
    sim.insert(walker, Swim::default())
}

fn depth_at(sim: &mut Sim, point: Vec3) -> Option<f32> {
    let point = sim.stage * point;
    sim.ask(move |waters: WaterSampler| waters.sample(point).map(|it| it.depth))
}

fn flooded(sim: &Sim, hull: Entity) -> f32 {
    sim.get::<Flooding>(hull).fraction()
}

fn heel(sim: &Sim, hull: Entity) -> f32 {
    degrees_between(sim.up(hull), sim.staged(Vec3::Y))
}

#[test]
fn hulls_of_every_make_float_at_the_draught_of_their_mass_and_are_dry() {
    for mut sim in odd_stages() {
        sea(&mut sim);
        let mut rigged = five_boxes(SIZE, 0.1);
        rigged.extend([
            piece(vec3(0.0, 6.0, 1.0), vec3(0.2, 12.0, 0.2)),
            piece(vec3(0.0, 9.0, 1.0), vec3(7.3, 0.1, 0.1)),
            piece(vec3(0.0, 1.5, -2.2), vec3(2.0, 2.8, 1.4)),
        ]);
        let cracked = five_boxes(SIZE, 0.1).into_iter().map(|(center, turn, plank)| {
            let half = plank.shape().as_cuboid().unwrap().half_extents - 0.002;
            let corners = (0..8).map(|it| ivec3(it & 1, it >> 1 & 1, it >> 2) * 2 - 1);
            (
                center,
                turn,
                Collider::convex_hull(corners.map(|it| it.as_vec3() * half).collect()).unwrap(),
            )
        });
        // With flared sides, 7 m³ = 6 × (1.8 d + d² / 2).
        let cases = [
            (barge(), 7.0 / 18.0),
            (open_mesh(1.0), 7.0 / 18.0),
            (open_mesh(0.6), 0.561),
            (Collider::compound(rigged), 7.0 / 18.0),
            (Collider::compound(cracked.collect()), 7.0 / 18.0),
        ];
        let mut boats =
            Vec::from_iter(lanes(10.0, cases).into_iter().map(|(x, (hull, draught))| {
                (boat(&mut sim, hull, 7000.0, at(x, 0.0, 0.0)), draught)
            }));
        let parent = boat(&mut sim, (), 7000.0, at(0.0, 0.0, 20.0).with_scale(Vec3::splat(2.0)));
        for (center, _, plank) in five_boxes(0.5 * SIZE, 0.05) {
            sim.spawn((plank, Transform::from_translation(center), ChildOf(parent)));
        }
        sim.spawn((Collider::sphere(3.0), Sensor, ChildOf(parent)));
        boats.push((parent, 7.0 / 18.0));
        // A dry room in a hull adds nothing, and by itself is as good as a hull.
        for (x, is_hull) in [(-10.0, true), (10.0, false)] {
            let ship = boat(&mut sim, barge(), 7000.0, at(x, 0.0, 20.0));
            let room = Collider::from(Cuboid::from_size(SIZE - 0.2 * vec3(1.0, 0.5, 1.0)));
            sim.spawn((room, Sensor, Watertight, at(0.0, 0.65, 0.0), ChildOf(ship)));
            if !is_hull {
                sim.remove::<Watertight>(ship);
            }
            boats.push((ship, 7.0 / 18.0));
        }
        sim.run(7.0);
        for (index, (boat, draught)) in boats.into_iter().enumerate() {
            let place = sim.place(boat);
            assert_near!(-place.y, draught, 0.01, "{index}");
            assert!(
                heel(&sim, boat) < 0.5 && sim.has::<Sleeping>(boat),
                "{index} {}",
                heel(&sim, boat)
            );
            assert_eq!(depth_at(&mut sim, place + vec3(0.85, 0.15, 0.0)), None, "{index}");
            for outside in [vec3(1.53, 0.15, 0.0), vec3(0.0, -0.03, 0.0)] {
                assert!(depth_at(&mut sim, place + outside).is_some(), "{index}");
            }
        }
    }
}

#[test]
fn crew_cargo_and_balls_are_dry_and_weigh_the_boat_down_but_a_pool_aboard_is_wet() {
    for mut sim in odd_stages() {
        sea(&mut sim);
        let hull = Collider::compound(five_boxes(vec3(3.0, 2.0, 6.0), 0.1));
        let boat = boat(&mut sim, hull, 26_000.0, at(0.0, -1.5, 0.0));
        let crew = sailor(&mut sim, [0.0, -1.39, 0.0]);
        let cargo = sim.prop(Collider::cuboid(2.0, 0.6, 0.8), 920.0, at(0.0, -1.09, 0.9));
        let pose = sim.stage * at(-1.25, -1.28, 2.0);
        let ball = sim.spawn((Ball::football(), pose));
        sim.record::<EnteredWater>();
        sim.run(2.0);
        for direction in [Vec3::X, Vec3::NEG_Z, Vec3::NEG_X] {
            sim.walk(crew, direction);
            sim.watch(1.0, |sim| assert!(sim.grounded(crew) && heel(sim, boat) < 3.0));
        }
        sim.walk(crew, Vec3::ZERO);
        sim.run(2.0);
        assert_near!(sim.place(boat).y, -1.5, 0.015);
        assert_near!(sim.position_on(boat, cargo).y, 0.4, 0.02);
        assert_near!(sim.position_on(boat, ball).y, 0.21, 0.02);
        assert!(sim.recorded::<EnteredWater>().iter().all(|it| it.entity == boat));

        sim.spawn((WaterVolume::pool(vec3(2.8, 0.4, 5.8)), at(0.0, 0.3, 0.0), ChildOf(boat)));
        sim.run(0.5);
        assert_near!(sim.get::<Immersion>(crew).share, 0.4 / 1.8, 0.02);
    }
}

#[test]
fn a_hull_floods_once_its_rim_is_under_and_then_floats_only_by_its_walls() {
    for mut sim in odd_floors() {
        sim.pool([-60.0, 0.0, -60.0], [60.0, 4.0, 60.0]);
        let mut benched = five_boxes(SIZE, 0.1);
        benched.push(piece(Vec3::Y * 1.1, vec3(2.8, 0.05, 0.4)));
        benched.push(piece(Vec3::Y * 4.0, vec3(0.1, 8.0, 0.1)));
        let hulls = [Collider::compound(benched), open_mesh(1.0)];
        // 21.6 t puts the rim at the surface.
        let laden = lanes(10.0, hulls)
            .into_iter()
            .map(|(x, it)| boat(&mut sim, it, 21_000.0, at(x, 2.84, 0.0)));
        let laden = Vec::from_iter(laden);
        let wooden = boat(&mut sim, barge(), 2000.0, at(0.0, 1.0, 20.0));
        sim.insert(wooden, LockedAxes::ALL_LOCKED);
        sim.run(3.0);
        sim.remove::<LockedAxes>(wooden);
        sim.insert(wooden, LinearVelocity::ZERO);
        for &boat in &laden {
            assert_eq!(flooded(&sim, boat), 0.0);
            sim.insert(boat, Mass(23_000.0));
        }
        sim.run(10.0);
        for &boat in &laden {
            assert_near!(sim.place(boat).y, 0.0, 0.02);
            assert!(flooded(&sim, boat) == 1.0 && sim.get::<Immersion>(boat).share > 0.9);
            let inside = sim.place(boat) + vec3(0.5, 0.5, 1.0);
            assert_near!(depth_at(&mut sim, inside).unwrap(), 3.5, 0.03);
        }
        // Its floor is 1.8 m³, and its sides have 1.76 m³ in each metre.
        assert_near!(sim.place(wooden).y, 4.0 - 0.214, 0.06);
        assert_eq!(flooded(&sim, wooden), 1.0);
        sim.edit::<Flooding>(wooden).bail(1.0);
        sim.run(3.0);
        assert_near!(sim.place(wooden).y, 4.0 - 2.0 / 18.0, 0.01);
    }
}

#[test]
fn a_raised_bow_stays_dry_when_it_dips_below_the_height_of_the_sides() {
    let mut sim = odd_stages().next().unwrap();
    sea(&mut sim);
    let mut pieces = five_boxes(SIZE, 0.1);
    pieces.push(piece(vec3(0.0, 1.6, -2.95), vec3(3.0, 0.8, 0.1)));
    pieces.extend([-1.45, 1.45].map(|x| piece(vec3(x, 1.6, -1.5), vec3(0.1, 0.8, 3.0))));
    let pose = sim.stage * at(0.0, -0.95, 0.0).with_rotation(Quat::from_rotation_x(-0.2));
    let hull = sim.spawn((RigidBody::Static, Collider::compound(pieces), pose, Watertight));
    sim.run(0.5);
    assert_eq!(flooded(&sim, hull), 0.0);
    assert_eq!(depth_at(&mut sim, vec3(0.0, -0.05, -2.8)), None);
}

#[test]
fn a_submarine_a_cave_and_a_diving_bell_are_dry_until_they_are_opened() {
    for mut sim in odd_stages() {
        sea(&mut sim);
        let room = vec3(3.0, 2.4, 6.0);
        let submarine = boat(&mut sim, cabin(room), 44_920.0, at(0.0, -10.0, 0.0));
        let stage = sim.stage;
        let cave = (Collider::from(Cuboid::from_size(room)), Sensor, Watertight);
        let cave = sim.spawn((cave, stage * at(10.0, -8.8, 0.0)));
        sim.block([5.0, -11.0, -5.0], [15.0, -9.9, 5.0]);
        let walls = (RigidBody::Static, Collider::compound(five_boxes(room, 0.1)), Watertight);
        let vault = sim.spawn((walls.clone(), stage * at(20.0, -10.0, 0.0)));
        let hatch =
            sim.spawn((Collider::cuboid(3.0, 0.1, 6.0), at(0.0, 2.45, 0.0), ChildOf(vault)));
        sim.spawn((
            walls,
            stage * at(30.0, -7.6, 0.0).with_rotation(Quat::from_rotation_x(std::f32::consts::PI)),
        ));
        let crew = [0.0, 10.0, 20.0].map(|x| sailor(&mut sim, [x, -9.89, 0.0]));
        let cork = sim.prop(Collider::cuboid(0.4, 0.4, 0.4), 10.0, at(10.0, -9.7, 2.0));
        sim.run(3.0);
        assert_near!(sim.place(submarine).y, -10.0, 0.1);
        assert!(crew.iter().all(|it| sim.grounded(*it) && sim.get::<Immersion>(*it).share == 0.0));
        assert!(sim.has::<Sleeping>(cork));
        assert_eq!(depth_at(&mut sim, vec3(30.0, -9.7, 0.0)), None);

        sim.despawn(hatch);
        sim.remove::<Watertight>(cave);
        sim.run(0.5);
        assert_near!(depth_at(&mut sim, vec3(20.0, -9.8, 0.0)).unwrap(), 1.05, 0.2);
        sim.run(1.5);
        assert!(crew[1..].iter().all(|it| sim.is_in(*it, Swim::MODE)));
        assert!(sim.place(cork).y > -8.0);
    }
}

#[test]
fn a_swimmer_climbs_aboard_and_is_dry() {
    for mut sim in odd_stages() {
        sea(&mut sim);
        let crews =
            Vec::from_iter(lanes(10.0, [barge(), open_mesh(1.0)]).into_iter().map(|(x, hull)| {
                let swimmer = sailor(&mut sim, [x, -1.4, 4.5]);
                (boat(&mut sim, hull, 13_000.0, at(x, -0.72, 0.0)), sim.walk(swimmer, Vec3::NEG_Z))
            }));
        sim.run(2.6);
        for (boat, swimmer) in crews {
            assert_near!(sim.position_on(boat, swimmer).y, STANDING + 0.05, 0.07);
            assert!(sim.grounded(swimmer) && sim.get::<Immersion>(swimmer).share == 0.0);
            assert_eq!(flooded(&sim, boat), 0.0);
        }
    }
}

#[test]
fn a_swimmer_boards_a_shallow_boat_and_does_not_duck_under_it() {
    for mut sim in odd_stages() {
        sea(&mut sim);
        let hull = Collider::compound(five_boxes(SIZE.with_y(0.6), 0.1));
        let boat = boat(&mut sim, hull, 2000.0, at(0.0, -0.11, 0.0));
        let swimmer = sailor(&mut sim, [0.0, -1.4, 5.0]);
        sim.walk(swimmer, Vec3::NEG_Z);
        sim.until(3.0, |sim| sim.motion(swimmer).ground.is_some_and(|it| it.body == boat));
    }
}

#[test]
fn a_diver_surfaces_in_a_moon_pool_and_climbs_out() {
    for mut sim in odd_stages() {
        sea(&mut sim);
        // A room from 10 m to 7 m deep, with only half a floor.
        let mut pieces = five_boxes(vec3(4.0, 3.0, 8.0), 0.2);
        pieces[4].0.y = 3.0;
        pieces.push(piece(vec3(0.0, 0.3, -2.0), vec3(4.0, 0.2, 4.0)));
        let room = sim.solid(Collider::compound(pieces), at(0.0, -10.0, 0.0));
        sim.insert(room, Watertight);
        let diver = sailor(&mut sim, [0.0, -13.0, 1.5]);
        sim.run(4.0);
        assert!(sim.get::<SwimState>(diver).at_surface && !sim.get::<Immersion>(diver).is_under);
        sim.walk(diver, Vec3::NEG_Z);
        sim.run(2.0);
        assert!(sim.grounded(diver) && sim.get::<Immersion>(diver).share == 0.0);
    }
}

/// A planet with an ocean of radius 60 m, and the velocity of the water at the pole.
fn travelling_ocean(sim: &mut Sim) -> (Entity, Vec3) {
    let (planet, velocity) = (sim.planet(Vec3::ZERO, 55.0), vec3(40.0, 3.0, -9.0));
    let spin = AngularVelocity(Vec3::X * 0.05);
    sim.insert(planet, (RigidBody::Kinematic, LinearVelocity(velocity), spin));
    sim.spawn((WaterVolume::ocean(60.0), ChildOf(planet)));
    (planet, velocity + Vec3::Z * 3.0)
}

#[test]
fn a_boat_is_dry_on_a_planet_that_spins_and_travels_through_a_shift_of_the_origin() {
    let mut sim = Sim::at_fps(40.0);
    let (planet, velocity) = travelling_ocean(&mut sim);
    let boat = boat(&mut sim, barge(), 7000.0, at(0.0, 59.6, 0.0));
    sim.set_velocity(boat, velocity);
    let cargo = sim.prop(Collider::cuboid(0.4, 0.4, 0.4), 5.0, at(0.0, 59.91, 0.0));
    sim.set_velocity(cargo, velocity);
    sim.run(3.0);
    WorldOrigin::shift(sim.world_mut(), bevy::math::dvec3(100.0, 30.0, 0.0));
    let inside = sim.position(cargo);
    assert!(sim.ask(move |waters: WaterSampler| waters.sample(inside).is_none()));
    sim.run(2.0);
    // The sea bulges 3 cm over the length of the boat.
    assert_near!(sim.gap(planet, boat), 60.0 - 7.0 / 18.0 - 0.03, 0.02);
    assert!(!sim.has::<Immersion>(cargo) && flooded(&sim, boat) == 0.0);
}

#[test]
fn a_sinking_boat_sinks_the_same_way_from_a_save() {
    let build = || {
        let mut sim = Sim::at_fps(64.0).tilted(odd_tilt());
        sea(&mut sim);
        let boat = boat(&mut sim, (barge(), Name::new("boat")), 23_000.0, at(0.0, -1.2, 0.0));
        sim.frames(2);
        (sim, boat)
    };
    let (mut sim, boat) = build();
    sim.until(5.0, |sim| flooded(sim, boat) > 0.2);
    let save = SimulationSave::capture(sim.world()).unwrap();
    let (mut loaded, twin) = build();
    save.restore(loaded.world_mut()).unwrap();
    assert_eq!(flooded(&loaded, twin), flooded(&sim, boat));
    sim.frames(20);
    loaded.frames(20);
    assert_near!(loaded.position(twin).distance(sim.position(boat)), 0.0, 1e-4);
}

/// Throws each shot, and checks each ball against its prediction for `seconds`.
fn follow(
    sim: &mut Sim,
    shots: &[BallShot],
    seconds: f32,
    tolerance: f32,
) -> Vec<(Entity, BallPath)> {
    let balls = Vec::from_iter(shots.iter().map(|shot| {
        let own = shot.clone();
        let path = sim.ask(move |it: BallPredictor| it.predict_to_rest(&own));
        (sim.spawn(shot.bundle()), path)
    }));
    let start = sim.physics_time().elapsed();
    sim.watch(seconds, |sim| {
        let time = (sim.physics_time().elapsed() - start).as_secs_f32();
        for (index, (ball, path)) in balls.iter().enumerate() {
            if let Some(point) =
                path.points.iter().rfind(|it| time > 0.0 && (it.time - time).abs() < 5e-4)
            {
                assert_near!(
                    point.position.distance(sim.position(*ball)),
                    0.0,
                    tolerance,
                    "{index} at {time}"
                );
            }
        }
    });
    balls
}

#[test]
fn a_prediction_follows_a_ball_that_floats_sinks_drifts_or_lands_in_a_hull() {
    for mut sim in odd_floors() {
        sim.pool([-30.0, 0.0, -30.0], [5.0, 2.0, 30.0]);
        let river = sim.pool([10.0, 0.0, -30.0], [30.0, 2.0, 30.0]);
        sim.edit::<WaterVolume>(river).current = Vec3::X * 0.7;
        let dock = sim.solid(barge(), at(-20.0, 1.0, 0.0));
        sim.insert(dock, Watertight);
        sim.run(0.2);
        let (football, golf) = (Ball::football, Ball::golf);
        let cases = [
            (football(), 0.0, 8.0),
            (golf(), -5.0, 15.0),
            (football(), -20.0, 0.1),
            (Ball::table_tennis(), -10.0, 5.0),
            (football(), 15.0, 8.0),
        ];
        let shots = cases.map(|(ball, x, speed)| {
            let launch = Launch::new(sim.staged(Vec3::NEG_Z), speed, Spin::curl_left(speed));
            BallShot::new(ball, sim.stage * vec3(x, 3.0, 0.0), launch)
        });
        let balls = follow(&mut sim, &shots, 10.0, 0.03);
        for (index, (ball, path)) in balls[..4].iter().enumerate() {
            assert_near!(path.rest.unwrap().distance(sim.position(*ball)), 0.0, 0.05, "{index}");
        }
        assert!(sim.place(balls[2].0).y < 1.3 && balls[4].1.rest.is_none());
    }
}

#[test]
fn a_prediction_follows_a_ball_into_the_ocean_of_a_planet_that_spins_and_travels() {
    let mut sim = Sim::at_fps(64.0);
    let (planet, _) = travelling_ocean(&mut sim);
    sim.run(0.2);
    let launch = Launch::new(Vec3::X, 6.0, Spin::default());
    let shot = BallShot::new(Ball::football(), sim.position(planet) + Vec3::Y * 62.0, launch);
    let ball = follow(&mut sim, &[shot], 4.0, 0.05)[0].0;
    assert_near!(sim.gap(planet, ball), 60.07, 0.02);
}

#[test]
fn a_swimmer_mantles_over_a_high_side_with_or_without_a_crate_and_can_still_duck_under() {
    for mut sim in odd_stages() {
        sea(&mut sim);
        let cases = lanes(12.0, [None, Some(2.0), Some(30.0), None]).into_iter();
        let mut cases = Vec::from_iter(cases.map(|(x, mass)| {
            let hull = Collider::compound(five_boxes(vec3(4.0, 1.5, 6.0), 0.2));
            let swimmer = sailor(&mut sim, [x, -1.4, 7.0]);
            sim.insert(swimmer, Mantle::default());
            let held = mass.map(|mass| {
                let prop = sim.prop(Collider::cuboid(0.5, 0.5, 0.5), mass, at(x, 0.0, 5.8));
                sim.insert(prop, HeldBy(swimmer))
            });
            (boat(&mut sim, hull, 7000.0, at(x, -0.29, 0.0)), swimmer, held)
        }));
        sim.run(1.0);
        cases.iter().for_each(|it| _ = sim.walk(it.1, Vec3::NEG_Z));
        let (_, diver, _) = cases.pop().unwrap();
        // They wait at the side before they jump.
        sim.run(2.5);
        sim.intent(diver).rise = -1.0;
        cases.iter().for_each(|it| sim.intent(it.1).jump = true);
        sim.watch(2.5, |sim| {
            for &(_, swimmer, _) in &cases {
                if sim.place(swimmer).z < 1.5 {
                    sim.walk(swimmer, Vec3::ZERO);
                }
            }
        });
        for (index, (boat, swimmer, held)) in cases.into_iter().enumerate() {
            let is_aboard = sim.motion(swimmer).ground.is_some_and(|it| it.body == boat);
            assert!(is_aboard, "{index} {}", sim.place(swimmer));
            assert!(held.is_none_or(|it| sim.has::<HeldBy>(it)), "{index}");
        }
        assert!(sim.place(diver).z < 1.0);
    }
}

#[test]
fn the_flooding_of_a_static_hull_is_saved_and_drains_when_the_last_water_is_gone() {
    let build = || {
        let mut sim = Sim::at_fps(64.0).tilted(odd_tilt());
        let water = sea(&mut sim);
        let own = sim.solid(barge(), at(0.0, -1.3, 0.0));
        let dock = sim.solid(Collider::sphere(0.1), at(10.0, -1.5, 0.0));
        sim.insert(own, (Watertight, Name::new("wreck")));
        sim.insert(dock, Name::new("dock"));
        let part = sim.spawn((barge(), Watertight, at(0.0, 0.2, 0.0), ChildOf(dock)));
        sim.frames(2);
        (sim, water, [own, part])
    };
    let ((mut sim, water, hulls), (mut loaded, _, twins)) = (build(), build());
    sim.until(10.0, |sim| flooded(sim, hulls[0]) > 0.2);
    SimulationSave::capture(sim.world()).unwrap().restore(loaded.world_mut()).unwrap();
    assert_eq!(twins.map(|it| flooded(&loaded, it)), hulls.map(|it| flooded(&sim, it)));
    sim.despawn(water);
    sim.run(1.1);
    assert_eq!(hulls.map(|it| flooded(&sim, it)), [0.0; 2]);
}

#[test]
fn the_wait_before_a_hull_is_measured_again_is_rolled_back() {
    let mut sim = Sim::at_fps(64.0).tilted(odd_tilt());
    sea(&mut sim);
    let vault = sim.solid(barge(), at(0.0, -5.0, 0.0));
    sim.insert(vault, Watertight);
    let hatch = sim.spawn((Collider::cuboid(3.0, 0.1, 6.0), at(0.0, 1.25, 0.0), ChildOf(vault)));
    sim.frames(2);
    sim.edit::<Transform>(hatch).translation.x = 1.5;
    sim.frames(6);
    let snapshot = TickSnapshot::capture(sim.world(), [vault, hatch]);
    sim.frames(20);
    let expected = flooded(&sim, vault);
    assert!(expected > 0.0);
    snapshot.replay(sim.world_mut(), 20);
    assert_eq!(flooded(&sim, vault), expected);
}
