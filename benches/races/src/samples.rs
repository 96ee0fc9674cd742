//! Gravity toward a heightfield, sampled at many points in each tick.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use crate::{Entry, G, headless, random_vector};

const SIZE: Vec3 = vec3(200.0, 4.0, 200.0);

/// How many of the latest tick's samples pulled down.
#[derive(Resource, Default)]
struct Downward(usize);

/// The same hills with `side` × `side` heights, and points up to 10 m above the highest.
pub(crate) fn entry(count: usize, side: u16) -> Entry {
    let mut app = headless(|app| _ = app.add_plugins(PlanetGravityPlugin));
    let wave = |index: u16| ops::sin(12.0 * f32::from(index) / f32::from(side - 1));
    let heights = (0..side).map(|x| (0..side).map(|z| wave(x) * wave(z)).collect()).collect();
    let field = GravityField::around(GravityShape::Collider, 0.0, G, 50.0);
    app.world_mut().spawn((RigidBody::Static, Collider::heightfield(heights, SIZE), field));
    let random = &mut fastrand::Rng::with_seed(1);
    let points = (0..count).map(|_| random_vector(random) * vec3(90.0, 5.0, 90.0) + Vec3::Y * 9.0);
    let points: Vec<Vec3> = points.collect();
    let sample = move |sampler: GravitySampler, mut downward: ResMut<Downward>| {
        downward.0 =
            points.iter().filter(|point| sampler.sample(**point).gravity.y < -0.5 * G).count();
    };
    app.init_resource::<Downward>().add_systems(Update, sample);
    let inspect = move |world: &mut World, tick: u32| {
        let is_right = tick == 0 || world.resource::<Downward>().0 == count;
        if is_right { Ok(()) } else { Err("a sample doesn't pull toward the ground".into()) }
    };
    Entry { app, inspect: Box::new(inspect) }
}
