//! What makes a crowd cheap changes no answer.

use planetwalk_collision::{
    CollisionCache, QueryCylinder, RayBatch, SolidBatch, Solids, SolidsFilter,
    avian_compat::{ColliderKey, Interpolation, InterpolationMode},
};

use crate::support::harness::*;

fn hills(size: f32, cell: f32) -> Collider {
    let flat = grid_mesh(Vec2::splat(size), cell);
    let mesh = flat.shape().as_trimesh().unwrap();
    let raised = |at: &Vec3| at.with_y(0.4 * ops::sin(at.x) * ops::cos(0.7 * at.z));
    Collider::trimesh(mesh.vertices().iter().map(raised).collect(), mesh.indices().to_vec())
}

#[test]
fn gathered_rays_hit_what_the_worlds_do() {
    // A coarse mesh, one too fine to lay out, and more props than are listed.
    for (cell, props) in [(1.0, 10), (0.1, 10), (1.0, 600)] {
        let (mut sim, mut random) = (Sim::new().tilted(odd_tilt()), fastrand::Rng::with_seed(1));
        sim.solid(hills(12.0, cell), Transform::IDENTITY);
        for _ in 0..props {
            let place = random_vector(&mut random) * vec3(6.0, 0.5, 6.0);
            sim.solid(Collider::cuboid(0.2, 0.3, 0.2), Transform::from_translation(place));
        }
        sim.frames(3);
        let stage = sim.stage;
        let hits = sim.ask(move |solids: Solids| {
            let (filter, mut patch) =
                (SolidsFilter::new(None, default()), CollisionCache::default());
            let occupied = solids.occupied_layers(100);
            let (mut near, mut hits) = (RayBatch::new(SolidBatch::new(&solids, &occupied)), 0);
            for step in (0..100_u8).map(f32::from) {
                let center = stage * vec3(0.08 * step - 4.0, 0.0, 0.03 * step);
                let column =
                    QueryCylinder { center, up: stage.up(), half_height: 1.5, radius: 1.0 };
                near.gather(filter, |_| true, column, &mut patch);
                for _ in 0..30 {
                    let [from, to] = [(); 2].map(|()| center + 0.8 * random_vector(&mut random));
                    let (ray, reach) =
                        (Ray3d::new(from, Dir3::new(to - from).unwrap()), from.distance(to));
                    let (own, worlds) =
                        (near.cast(ray, reach, |_| true), solids.cast_ray(ray, reach, &filter));
                    assert_eq!(own.is_some(), worlds.is_some(), "{cell} m, {ray:?}");
                    if let Some((own, worlds)) = own.zip(worlds) {
                        assert!(own.point.distance(worlds.point) < 1e-3, "{own:?} {worlds:?}");
                        assert!(own.normal.distance(worlds.normal) < 1e-2, "{own:?} {worlds:?}");
                        hits += 1;
                    }
                }
            }
            hits
        });
        assert!(hits > 500, "{hits}");
    }
}

#[test]
fn a_search_from_a_collider_finds_what_one_from_the_root_does() {
    let (mut sim, mut random) = (Sim::new(), fastrand::Rng::with_seed(2));
    sim.insert_resource(Gravity::ZERO);
    let mut bodies = Vec::new();
    for tick in 0..40 {
        for kind in
            [RigidBody::Kinematic, RigidBody::Dynamic].repeat(if tick == 0 { 60 } else { 1 })
        {
            let [place, velocity] = [(); 2].map(|()| 6.0 * random_vector(&mut random));
            let body = (kind, Collider::sphere(0.4), LinearVelocity(velocity));
            bodies.push(sim.spawn((body, Transform::from_translation(place))));
        }
        sim.despawn(bodies.swap_remove(random.usize(..bodies.len())));
        sim.tick();
        let found = sim.ask(|solids: Solids, all: Query<(&Position, &ColliderKey)>| {
            let around = |(position, place): (&Position, &ColliderKey)| {
                let bounds = ColliderAabb::new(position.0, Vec3::ONE);
                let [climbing, descending] = [Some(place), None].map(|near| {
                    let (filter, mut found) =
                        (SolidsFilter::new(None, default()).near(near), Vec::new());
                    solids.for_each_solid(bounds, &filter, |it| found.push(it.entity));
                    found.sort();
                    found
                });
                assert_eq!(climbing, descending);
                climbing.len()
            };
            all.iter().map(around).sum::<usize>()
        });
        assert!(found > bodies.len());
    }
}

#[test]
fn animals_on_coarse_and_fine_hills_have_the_same_bits_without_their_caches() {
    for cell in [1.5, 0.3] {
        let [forgetful, plain] = [true, false].map(|forgets| {
            let mut sim = Sim::new().tilted(odd_tilt());
            sim.solid(hills(30.0, cell), Transform::IDENTITY);
            let forget = |mut all: Query<&mut CollisionCache>| {
                all.iter_mut().for_each(|mut around| *around = default());
            };
            sim.add_systems(FixedUpdate, forget.run_if(move || forgets));
            let animals = [-6.0, -1.3, 2.0, 7.7].map(|x| {
                let walker = sim.hiker(x, 0.5, 10.0);
                (walker, sim.spawn((SlopeAlign::quadruped(1.6, 0.6), ChildOf(walker))))
            });
            sim.watch(3.0, |sim| {
                animals.map(|(walker, model)| {
                    (sim.position(walker), sim.get::<SlopeFit>(model).normal)
                })
            })
        });
        assert!(plain[plain.len() - 1].iter().all(|(_, normal)| normal.is_some()));
        assert_eq!(forgetful, plain, "{cell} m");
    }
}

#[test]
fn walkers_of_one_size_still_each_have_their_own_collider_and_easing() {
    let mut sim = Sim::flat(144.0, odd_tilt());
    let [plain, crouching, scaled, ahead] = [0.0, 3.0, 6.0, 9.0].map(|x| sim.hiker(x, 0.0, 0.0));
    sim.intent(crouching).crouch = true;
    sim.edit::<Transform>(scaled).scale = Vec3::splat(0.5);
    sim.insert(ahead, TransformExtrapolation);
    sim.run(0.5);
    let late = sim.walker(12.0, 0.0, 0.0);
    sim.run(0.1);
    let height =
        |walker| sim.get::<Collider>(walker).shape_scaled().compute_local_aabb().extents().y;
    let heights = [1.8, Walker::default().crouch_height, 0.9, 1.8, 1.8];
    for (walker, expected) in [plain, crouching, scaled, ahead, late].into_iter().zip(heights) {
        assert_near!(height(walker), expected, 1e-4);
    }
    let kinds = sim
        .ask(move |all: Query<Interpolation>| [plain, ahead].map(|it| all.get(it).unwrap().kind()));
    assert!(kinds == [Some(InterpolationMode::Interpolate), Some(InterpolationMode::Extrapolate)]);
    assert!(!sim.has::<TranslationInterpolation>(ahead));
}
