//! Areas that fit themselves, that are empty or too large, and that are baked again in part.

use super::support::*;
use crate::{
    app::bad_input::assert_one_warning,
    level::support::*,
    support::{harness::*, scenes::*},
    tuning::files::Scratch,
};

#[test]
fn a_default_area_fits_the_colliders_below_it_and_grows_with_them() {
    for mut sim in stages() {
        let area = sim.area(NavArea::default());
        sim.insert(area, RigidBody::Static);
        let floor = |x| (Collider::cuboid(30.0, 1.0, 10.0), at(x, -0.5, 0.0), ChildOf(area));
        // Far enough from the entity that a box around the entity would be past the limit.
        sim.spawn(floor(1500.0));
        sim.block([1400.0, -1.0, -5.0], [1450.0, 0.0, 5.0]);
        sim.run(0.4);
        sim.await_bake();
        assert_near!(sim.path(Vec3::X * 1487.0, Vec3::X * 1513.0).unwrap().length, 26.0, 0.3);
        assert_eq!(sim.path(Vec3::X * 1410.0, Vec3::X * 1420.0), None);
        sim.spawn(floor(1530.0));
        sim.run(0.4);
        sim.await_bake();
        assert_near!(sim.path(Vec3::X * 1487.0, Vec3::X * 1543.0).unwrap().length, 56.0, 0.6);
        assert_eq!(take_warnings(), [""; 0]);
    }
}

#[test]
fn a_default_area_waits_for_its_level_and_is_baked_once() {
    for mut sim in level_stages() {
        sim.record::<NavAreaBaked>();
        let folder = Scratch::new();
        let level = sim.level_at(
            &LevelFile::new(serde_json::json!([ground()])).write(&folder),
            Transform::IDENTITY,
        );
        sim.insert(level, NavArea::default());
        let navigator = sim.navigator(Vec3::X * -4.0, Vec3::X * 4.0);
        sim.await_level(level).unwrap();
        sim.arrive(5.0, &[navigator]);
        assert_eq!(sim.recorded::<NavAreaBaked>().len(), 1);
        assert_eq!(take_warnings(), [""; 0]);
    }
}

#[test]
fn an_area_without_ground_gets_one_warning() {
    for (area, words) in
        [(NavArea::default(), "descendants"), (NavArea::sphere(5.0), "within its shape")]
    {
        let mut sim = Sim::flat(64.0, odd_tilt());
        let pose = sim.stage * at(0.0, 50.0, 0.0);
        let area = sim.spawn((area, pose));
        sim.run(1.5);
        assert_one_warning(area, words);
    }
}

#[test]
fn an_area_with_too_much_ground_is_refused_in_its_first_frames() {
    let mut sim = Sim::new().tilted(Quat::IDENTITY);
    for height in (0..24_u8).map(|floor| 2.5 * f32::from(floor)) {
        sim.block([-1020.0, height - 0.2, -1020.0], [1020.0, height, 1020.0]);
    }
    let area = sim.area(NavArea::cuboid(vec3(2040.0, 130.0, 2040.0)));
    sim.frames(20);
    assert_eq!(*sim.get::<NavAreaStatus>(area), NavAreaStatus::Refused);
    assert_one_warning(area, "2000000 nodes");
    let error = NavGraph::bake(sim.world_mut(), area).err().unwrap();
    assert_eq!(error, NavBakeError::TooManyNodes { limit: 2_000_000 });
    assert_eq!(
        error.to_string(),
        "The `NavArea` holds ground for more than 2000000 nodes, which is the limit"
    );
}

#[test]
fn a_crater_in_a_mesh_or_a_heightfield_is_baked_alone_and_gives_the_graph_of_a_whole_bake() {
    let height =
        |point: Vec2, depth: f32| if point.distance(vec2(11.0, 11.0)) < 2.5 { -depth } else { 0.0 };
    let mesh = |depth: f32| {
        let flat = grid_mesh(Vec2::splat(100.0), 1.0);
        let flat = flat.shape().as_trimesh().unwrap();
        let vertices = flat.vertices().iter().map(|it| it.with_y(height(it.xz(), depth)));
        // A mesher may put the triangles in any order.
        let mut triangles = flat.indices().to_vec();
        triangles.rotate_left(depth as usize);
        Collider::trimesh(vertices.collect(), triangles)
    };
    let heightfield = |depth: f32| {
        let row = |x: i8| (-50..=50_i8).map(|z| height(vec2(x.into(), z.into()), depth)).collect();
        Collider::heightfield((-50..=50).map(row).collect(), vec3(100.0, 1.0, 100.0))
    };
    for (mut sim, build) in stages().zip([&mesh as &dyn Fn(f32) -> Collider, &heightfield]) {
        let ground = sim.solid(build(0.0), Transform::IDENTITY);
        let area = sim.area(NavArea::cuboid(vec3(102.0, 20.0, 102.0)));
        sim.await_bake();
        let [from, to] = [5.0, 17.0].map(|x| vec3(x, 0.0, 11.0));
        assert_near!(sim.path(from, to).unwrap().length, 12.0, 0.05);
        sim.insert(ground, build(3.0));
        sim.run(0.4);
        sim.await_bake();
        assert!(sim.path(from, to).unwrap().length > 12.8);
        let efforts = Vec::from_iter(sim.recorded::<NavAreaBaked>().iter().map(|it| it.effort));
        assert!(efforts.len() == 2 && 6 * efforts[1] < efforts[0], "{efforts:?}");
        let whole = NavGraph::bake(sim.world_mut(), area).unwrap();
        assert_eq!(edges_of(sim.get::<NavGraph>(area)), edges_of(&whole));
    }
}
