//! Props under many fields, or under avian's uniform gravity.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use crate::{Entry, G, headless, race::WARM_UP, random_vector};

/// The props fill a cube of this side, in metres.
const SIDE: f32 = 2000.0;

/// The props touch nothing. That makes avian's part as small as it can be, and so ours the largest.
pub(crate) fn entry(count: usize, fields: u32, awake: bool) -> Entry {
    let mut app = headless(|app| {
        if fields > 0 {
            app.add_plugins(PlanetGravityPlugin);
        }
    });
    let world = app.world_mut();
    let cells = match fields {
        100 => uvec3(5, 5, 4),
        _ => UVec3::splat((fields as f32).cbrt().round() as u32),
    };
    let cell_size = SIDE / cells.as_vec3();
    for index in 0..fields {
        let cell = uvec3(index % cells.x, index / cells.x % cells.y, index / (cells.x * cells.y));
        let center = (cell.as_vec3() + 0.5) * cell_size - 0.5 * SIDE;
        // Each reaches the corners of its cell, and so overlaps its neighbours.
        let field = GravityField::around(GravityShape::Point, 0.0, G, 0.51 * cell_size.length());
        world.spawn((field, Transform::from_translation(center)));
    }
    let random = &mut fastrand::Rng::with_seed(1);
    for _ in 0..count {
        let pose = Transform::from_translation(random_vector(random) * 0.5 * SIDE);
        // With no ground to lie on, only a prop that is locked in place comes to rest and sleeps.
        let locks = if awake { LockedAxes::new() } else { LockedAxes::ALL_LOCKED };
        world.spawn((
            RigidBody::Dynamic,
            Collider::cuboid(1.0, 1.0, 1.0),
            CollisionLayers::new(1, 2),
            locks,
            pose,
        ));
    }
    let inspect = move |world: &mut World, tick: u32| {
        let mut props = world.query::<(Has<Sleeping>, Option<&LocalGravity>, &RigidBody)>();
        let is_off = |(sleeping, gravity, _): (bool, Option<&LocalGravity>, _)| {
            sleeping == awake
                || (fields > 0 && gravity.is_none_or(|gravity| gravity.field.is_none()))
        };
        let is_wrong = tick == WARM_UP && props.iter(world).any(is_off);
        if is_wrong {
            Err("a prop is outside the fields, or in the wrong state".into())
        } else {
            Ok(())
        }
    };
    Entry { app, inspect: Box::new(inspect) }
}
