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
    // A coarse mesh, one too fine to lay out, more props than are listed, and a heightfield.
    let heights =
        (0..13_u8).map(|x| (0..13_u8).map(|z| 0.4 * ops::sin(f32::from(x + 3 * z))).collect());
    let field = Collider::heightfield(heights.collect(), vec3(12.0, 1.0, 12.0));
    let (coarse, fine) = (hills(12.0, 1.0), hills(12.0, 0.1));
    for (case, (ground, props)) in
        [(&coarse, 10), (&fine, 10), (&coarse, 600), (&field, 10)].into_iter().enumerate()
    {
        let (mut sim, mut random) = (Sim::new().tilted(odd_tilt()), fastrand::Rng::with_seed(1));
        sim.solid(ground.clone(), Transform::IDENTITY);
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
                for index in 0..30 {
                    let [from, to] = [(); 2].map(|()| center + 0.8 * random_vector(&mut random));
                    let direction =
                        if index < 10 { -stage.up() } else { Dir3::new(to - from).unwrap() };
                    let (ray, reach) = (Ray3d::new(from, direction), from.distance(to));
                    let (own, worlds) =
                        (near.cast(ray, reach, |_| true), solids.cast_ray(ray, reach, &filter));
                    assert_eq!(own.is_some(), worlds.is_some(), "{case}: {ray:?}");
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
fn a_batch_finds_what_a_plain_search_does_on_crowded_and_sparse_layers() {
    let (mut sim, mut random) = (Sim::new(), fastrand::Rng::with_seed(3));
    sim.insert_resource(Gravity::ZERO);
    let layers = [(0b0001, 40), (0b0010, 3), (0b0110, 2), (0b1001, 2)];
    for (kind, (memberships, count)) in crate::support::scenes::pairs(
        [RigidBody::Static, RigidBody::Kinematic, RigidBody::Dynamic],
        layers,
    ) {
        for _ in 0..count {
            let pose = Transform::from_translation(4.0 * random_vector(&mut random));
            sim.spawn((
                kind,
                Collider::sphere(0.3),
                CollisionLayers::new(memberships, u32::MAX),
                pose,
            ));
        }
    }
    sim.frames(3);
    let found = sim.ask(move |solids: Solids| {
        let occupied = solids.occupied_layers(1000);
        let (mut batch, mut cache, mut found) =
            (SolidBatch::new(&solids, &occupied), CollisionCache::default(), 0);
        for wanted in (0..16_u32).cycle().take(320) {
            let bounds = ColliderAabb::new(3.0 * random_vector(&mut random), Vec3::splat(2.0));
            let filter = SolidsFilter::new(None, CollisionLayers::new(1, wanted));
            let (mut plain, mut batched) = (Vec::new(), Vec::new());
            solids.for_each_solid(bounds, &filter, |it| plain.push((it.entity, it.position)));
            batch.for_each_solid(bounds, &filter, Some(&mut cache.statics), |it| {
                batched.push((it.entity, it.position))
            });
            [&mut plain, &mut batched].into_iter().for_each(|list| list.sort_by_key(|it| it.0));
            assert_eq!(plain, batched, "layers {wanted:04b}");
            found += usize::from(wanted & 1 == 0) * plain.len();
        }
        found
    });
    assert!(found > 100, "{found}");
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
