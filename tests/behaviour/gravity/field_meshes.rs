//! Fields round meshes, heightfields and voxels, and fields before the first tick.

use crate::support::{harness::*, scenes::*};

fn field_round(sim: &mut Sim, collider: Collider) -> Entity {
    let field = GravityField::around(GravityShape::Collider, 0.0, G, 20.0);
    let pose = Transform::from_rotation(odd_tilt());
    sim.spawn((RigidBody::Static, collider, field, pose))
}

fn up_at(sim: &mut Sim, point: Vec3) -> Vec3 {
    odd_tilt().inverse() * -sim.sample(odd_tilt() * point).gravity / G
}

#[test]
fn under_the_surface_of_a_solid_up_still_leads_out() {
    let mesh = |mesh: Mesh| Collider::trimesh_from_mesh(&mesh).unwrap();
    let cells = pairs(pairs(-5..5, -5..5), -5..5).into_iter().map(|((x, y), z)| ivec3(x, y, z));
    let round =
        [mesh(Sphere::new(5.0).mesh().uv(48, 24)), mesh(Sphere::new(5.0).mesh().ico(8).unwrap())];
    let cubes = [
        mesh(Cuboid::from_length(10.0).into()),
        Collider::voxels(Vec3::ONE, &cells.collect::<Vec<_>>()),
    ];
    let (mut sim, mut random) = (Sim::new(), fastrand::Rng::with_seed(2));
    for (case, collider) in round.into_iter().chain(cubes).enumerate() {
        let field = field_round(&mut sim, collider);
        sim.update();
        let ways = (0..30).map(|_| random_vector(&mut random).normalize());
        for way in
            ways.chain(Vec3::AXES).chain([Vec3::ONE.normalize(), vec3(0.0, -1.0, 1.0).normalize()])
        {
            let surface = way * 5.0 / if case < 2 { 1.0 } else { way.abs().max_element() };
            for height in [-3.0, -0.3, 0.0, 0.3, 3.0] {
                let up = up_at(&mut sim, surface + way * height);
                assert!(
                    up.dot(way) > if case < 2 { 0.97 } else { 0.55 },
                    "{case}, {way}, {height}: {up}"
                );
            }
        }
        sim.despawn(field);
    }
}

#[test]
fn a_heightfield_has_an_inside_and_an_open_or_hollow_mesh_has_none() {
    let mut sim = Sim::new();
    let mut room = Mesh::from(Cuboid::from_length(10.0)).translated_by(Vec3::Y * 5.0);
    room.invert_winding().unwrap();
    let hollow = Collider::trimesh_from_mesh(&room).unwrap();
    let level = Collider::heightfield(vec![vec![0.0; 9]; 9], Vec3::splat(20.0));
    for (collider, below) in
        [(level, 1.0), (grid_mesh(Vec2::splat(20.0), 2.0), -1.0), (hollow, -1.0)]
    {
        let field = field_round(&mut sim, collider);
        assert_near!(up_at(&mut sim, vec3(1.0, 0.3, 2.0)).y, 1.0, 1e-3);
        assert_near!(up_at(&mut sim, vec3(1.0, -0.3, 2.0)).y, below, 1e-3);
        sim.despawn(field);
    }
}

#[test]
fn the_sampler_knows_a_field_once_its_commands_are_applied() {
    let spawn = |mut commands: Commands| {
        for x in (0..20_u8).map(|index| 100.0 * f32::from(index)) {
            commands.spawn((RigidBody::Static, GravityField::planet(20.0, G), at(x, 0.0, 0.0)));
        }
        let moon = (GravityField::planet(5.0, 2.0), at(0.0, 50.0, 0.0));
        commands.spawn((at(0.0, 0.0, 500.0), children![moon]));
        commands.spawn(GravityField::planet(20.0, 3.0)).insert(at(0.0, 0.0, -500.0));
    };
    #[derive(Resource)]
    struct Sampled([Vec3; 3]);
    let sample = |sampler: GravitySampler, mut commands: Commands| {
        let points = [vec3(721.0, 0.0, 0.0), vec3(0.0, 44.0, 500.0), vec3(0.0, 0.0, -521.0)];
        commands.insert_resource(Sampled(points.map(|point| sampler.sample(point).gravity)));
    };
    let game = move |app: &mut App| _ = app.add_systems(Startup, (spawn, sample).chain());
    let sim = Sim::with(64.0, (PhysicsPlugins::default(), PlanetWalkPlugins::default(), game));
    let expected = [Vec3::NEG_X * G, Vec3::Y * 2.0, Vec3::Z * 3.0];
    for (sampled, expected) in sim.world().resource::<Sampled>().0.into_iter().zip(expected) {
        assert_near!(sampled.distance(expected), 0.0, 1e-4);
    }
}
