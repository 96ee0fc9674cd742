//! Things to stand on a planet. Each has its foot at the origin and its front toward +Z, unless it
//! says otherwise.

use avian3d::prelude::*;
use bevy::prelude::*;
use fastrand::Rng;

use crate::{Model, at, lettering, palette::*};

/// The colour made lighter or darker by up to this share.
pub fn vary(color: Color, share: f32, random: &mut Rng) -> Color {
    (color.to_linear() * (1.0 + share * (4.0 * random.f32() - 2.0))).with_alpha(1.0).into()
}

/// A unit ball of 20 × (`subdivisions` + 1)² faces, for at most 79 subdivisions.
pub fn gem(subdivisions: u32) -> Mesh {
    Sphere::new(1.0)
        .mesh()
        .kind(bevy::mesh::SphereKind::Ico { subdivisions: subdivisions.min(79) })
        .build()
}

/// A pine or a leafy tree, about 5 m high.
pub fn tree(random: &mut Rng) -> Model {
    let mut model = Model::default();
    model.column(Vec3::NEG_Y * 0.6, 0.2, 3.2, BARK);
    if random.f32() < 0.55 {
        let color = vary(PINE, 0.15, random);
        for (radius, height) in [(1.6, 3.0), (1.2, 4.0), (0.8, 5.0)] {
            model.shape(Cone::new(radius, 1.9).mesh().resolution(7), at(0.0, height, 0.0), color);
        }
    } else {
        let color = vary([LEAF, LEAF, ORANGE, GOLD, PINK][random.usize(..5)], 0.1, random);
        for (x, y, z, size) in [(0.0, 3.7, 0.0, 1.6), (1.0, 3.0, 0.4, 1.0), (-0.8, 3.1, -0.6, 1.1)]
        {
            model.shape(gem(0), at(x, y, z).with_scale(Vec3::splat(size)), color);
        }
    }
    model
}

/// A cloud, about 8 m long and centred on the origin, with its shading painted on.
pub fn cloud(color: Color, random: &mut Rng) -> Model {
    let mut model = Model::default();
    for (x, size) in [(-2.8, 1.2), (-1.2, 1.9), (0.8, 2.2), (2.7, 1.3)] {
        let pose = at(x, 0.0, 2.0 * random.f32() - 1.0).with_scale(vec3(size, 0.6 * size, size));
        model.painted(gem(1), pose, |middle| {
            (color.to_linear() * (1.5 + middle.y)).with_alpha(1.0).into()
        });
    }
    model
}

/// A half-buried boulder, about 2 m across.
pub fn rock(random: &mut Rng) -> Model {
    let tumble = Quat::from_scaled_axis(vec3(random.f32(), random.f32(), random.f32()) * 3.0);
    let size = vec3(0.7 + 0.7 * random.f32(), 0.5 + 0.5 * random.f32(), 0.7 + 0.4 * random.f32());
    let mesh = gem(0).rotated_by(tumble).scaled_by(size);
    let mut model = Model::default();
    if let Some(hull) = Collider::convex_hull_from_mesh(&mesh) {
        model.barrier(hull, Transform::IDENTITY);
    }
    model.shape(mesh, Transform::IDENTITY, vary(ROCK, 0.15, random));
    model
}

/// A few blades of grass, some with a flower.
pub fn tuft(random: &mut Rng) -> Model {
    let mut model = Model::default();
    let color = vary(LEAF, 0.15, random);
    for blade in 0..3_u8 {
        let around = Quat::from_rotation_y(2.1 * f32::from(blade));
        let [a, b, tip] = [vec3(-0.04, -0.1, 0.03), vec3(0.04, -0.1, 0.03), vec3(0.0, 0.26, 0.13)]
            .map(|corner| around * corner);
        model.triangle([a, b, tip], color).triangle([b, a, tip], color);
    }
    if let Some(&petals) = [SNOW, GOLD, PINK].get(random.usize(..7)) {
        let head = at(0.0, 0.26, 0.13).with_rotation(Quat::from_rotation_x(3.0));
        model.shape(Cone::new(0.055, 0.06).mesh().resolution(5), head, petals);
    }
    model
}

/// A cluster of crystals, about 1 m high.
pub fn crystals(color: Color, random: &mut Rng) -> Model {
    let mut model = Model::default();
    for (lean, height) in [(0.05, 1.3), (0.5, 0.8), (0.6, 0.6), (0.45, 0.9)] {
        let rotation = Quat::from_euler(EulerRot::YXZ, 7.0 * random.f32(), lean, 0.0);
        let pose = Transform::from_rotation(rotation) * at(0.0, 0.5 * height - 0.15, 0.0);
        model.painted(Cone::new(0.17, height).mesh().resolution(5), pose, |_| {
            vary(color, 0.2, random)
        });
    }
    model
}

/// A board on a post, and its lettering on both sides.
pub fn sign(text: &str) -> (Model, Model) {
    const SQUARE: f32 = 0.036;
    let half = 0.5 * lettering::width(text) * SQUARE + 0.1;
    let (mut board, mut letters) = (Model::default(), Model::default());
    board.column(Vec3::NEG_Y * 0.5, 0.05, 1.7, WOOD).block(
        [-half, 1.15, -0.04],
        [half, 1.51, 0.04],
        BARK,
    );
    for side in [Quat::IDENTITY, Quat::from_rotation_y(std::f32::consts::PI)] {
        let pose =
            Transform::from_rotation(side) * at(0.0, 1.33, 0.045).with_scale(Vec3::splat(SQUARE));
        letters.place(&lettering::line(text, SNOW), pose);
    }
    (board, letters)
}

/// A wooden crate with sides of one metre, centred on the origin.
pub fn wooden_crate() -> Model {
    let mut model = Model::default();
    model.slab([-0.47; 3], [0.47; 3], WOOD);
    for axis in 0..3 {
        for (a, b) in [(0.44, 0.44), (0.44, -0.44), (-0.44, 0.44), (-0.44, -0.44)] {
            let (mut middle, mut size) = ([0.0, a, b], [1.0, 0.12, 0.12]);
            middle.rotate_right(axis);
            size.rotate_right(axis);
            model.shape(
                Cuboid::from_size(size.into()),
                Transform::from_translation(middle.into()),
                BARK,
            );
        }
    }
    model
}

/// A ball with patches that show its spin, centred on the origin.
pub fn patched_ball(radius: f32, color: Color) -> Model {
    let mut model = Model::default();
    let is_patch = |middle: Vec3| middle.abs().max_element() > 0.88;
    let pose = Transform::from_scale(Vec3::splat(radius));
    model.painted(gem(3), pose, |middle| if is_patch(middle) { SLATE } else { color });
    model
}

/// A goal, and the net that closes it 1.5 m behind.
pub fn goal(width: f32, height: f32) -> Model {
    let (mut model, half) = (Model::default(), 0.5 * width);
    model.block([-half - 0.07, height, -0.07], [half + 0.07, height + 0.14, 0.07], SNOW);
    for x in [-half, half] {
        model.column(vec3(x, -0.5, 0.0), 0.07, height + 0.5, SNOW);
        model.barrier(Collider::cuboid(0.02, height + 0.5, 1.5), at(x, 0.5 * height - 0.25, -0.75));
    }
    model.barrier(Collider::cuboid(width, height + 0.5, 0.02), at(0.0, 0.5 * height - 0.25, -1.5));
    model.barrier(Collider::cuboid(width, 0.02, 1.5), at(0.0, height, -0.75));
    let mut cord =
        |from: Vec3, to: Vec3| _ = model.slab((from - 0.012).into(), (to + 0.012).into(), SNOW);
    let evenly = |count: u8| (0..=count).map(move |index| f32::from(index) / f32::from(count));
    for x in evenly(14).map(|share| width * share - half) {
        cord(vec3(x, -0.5, -1.5), vec3(x, height, -1.5));
        cord(vec3(x, height, -1.5), vec3(x, height, 0.0));
    }
    for y in evenly(7).map(|share| height * share) {
        cord(vec3(-half, y, -1.5), vec3(half, y, -1.5));
        for x in [-half, half] {
            cord(vec3(x, y, -1.5), vec3(x, y, 0.0));
        }
    }
    model
}

/// A solid box between two corners, built of courses of blocks.
pub fn masonry(from: [f32; 3], to: [f32; 3], color: Color, random: &mut Rng) -> Model {
    let (from, to) = (Vec3::from(from), Vec3::from(to));
    let counts = ((to - from) / vec3(0.9, 0.45, 0.9)).round().max(Vec3::ONE);
    let (mut model, size) = (Model::default(), (to - from) / counts);
    let UVec3 { x: wide, y: high, z: deep } = counts.as_uvec3();
    for index in 0..wide * high * deep {
        let cell = uvec3(index % wide, index / wide % high, index / (wide * high));
        let stagger = vec3(0.5, 0.0, 0.5) * (cell.y % 2) as f32;
        let joint =
            |cell: Vec3| Vec3::select(cell.cmpeq(counts), cell, (cell - stagger).max(Vec3::ZERO));
        let [low, high] = [0.0, 1.0].map(|side| from + joint(cell.as_vec3() + side) * size);
        model.slab((low + 0.008).into(), (high - 0.008).into(), vary(color, 0.1, random));
    }
    model.slab((from + 0.02).into(), (to - 0.02).into(), color.darker(0.15));
    model.barrier(
        Cuboid::from_corners(from, to).into(),
        Transform::from_translation(from.midpoint(to)),
    );
    model
}

/// An upright board with a straight grid on it, in squares of half a metre.
pub fn grid_board(columns: u8, rows: u8) -> Model {
    let (mut model, half, height) =
        (Model::default(), 0.25 * f32::from(columns), 0.5 * f32::from(rows));
    model.block([-half, -0.5, -0.1], [half, height, 0.0], SNOW);
    for x in (0..=columns).map(|line| 0.5 * f32::from(line) - half) {
        model.slab([x - 0.012, 0.0, -0.11], [x + 0.012, height, 0.01], SLATE);
    }
    for y in (0..=rows).map(|line| 0.5 * f32::from(line)) {
        model.slab([-half, y - 0.012, -0.11], [half, y + 0.012, 0.01], SLATE);
    }
    for (x, color) in [(-1.0, RED), (-0.5, GOLD), (0.0, LEAF), (0.5, ICE)] {
        model.slab([x, 1.5, 0.0], [x + 0.5, 2.0, 0.005], color);
    }
    model
}
