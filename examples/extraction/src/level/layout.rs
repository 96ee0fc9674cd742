//! Where the ruins, crates, pads and trees are.

use std::f32::consts::{PI, TAU};

use avian3d::prelude::*;
use bevy::prelude::*;
use fastrand::Rng;
use planetwalk_scenery::Terrain;

/// How finely the ground is divided.
pub const SUBDIVISIONS: u32 = 27;
/// How deep things reach into the ground, so that none floats on a slope.
pub const FOUNDATION: f32 = 0.6;
/// A crate's width, height and depth. A player can't jump this high.
pub const CRATE_SIZE: Vec3 = vec3(1.0, 0.9, 0.7);
/// The height of the mast in the middle of a pad.
pub const MAST_HEIGHT: f32 = 1.5;
const RADIUS: f32 = 36.0;
/// The sites that are pads. The others are ruins.
const PADS: [usize; 3] = [0, 6, 8];
/// A longer wall would show the planet's curve.
const LONGEST_WALL: f32 = 3.5;

/// A kind of solid thing. All are too high to step or jump on, so a player is never out of a zombie's reach.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// A wall of this length along X, height and thickness.
    Wall(Vec3),
    /// A column of this height.
    Column(f32),
    /// A column with a fire on it.
    Brazier,
    /// A pad's mast.
    Mast,
    /// A tree of this scale.
    Tree(f32),
    /// A boulder of this radius.
    Boulder(f32),
    /// A crate.
    Crate,
}

/// One solid thing.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// What it is.
    pub shape: Shape,
    /// Where its foot is.
    pub pose: Transform,
}

impl Piece {
    pub(super) fn solid(&self) -> (Vec3, Quat, Collider) {
        let block = |size: Vec3| {
            (0.5 * (size.y - FOUNDATION), Collider::cuboid(size.x, size.y + FOUNDATION, size.z))
        };
        let post = |radius: f32, height: f32| {
            (0.5 * (height - FOUNDATION), Collider::cylinder(radius, height + FOUNDATION))
        };
        let (middle, collider) = match self.shape {
            Shape::Wall(size) => block(size),
            Shape::Crate => block(CRATE_SIZE),
            Shape::Column(height) => post(0.32, height),
            Shape::Brazier => post(0.3, 1.3),
            Shape::Mast => post(0.25, MAST_HEIGHT),
            Shape::Tree(scale) => post(0.2 * scale, 3.0 * scale),
            Shape::Boulder(radius) => (0.5 * radius, Collider::sphere(radius)),
        };
        (self.pose * (Vec3::Y * middle), self.pose.rotation, collider)
    }
}

/// All that stands on a planet.
#[derive(Clone, Default)]
pub struct Layout {
    /// Everything solid.
    pub pieces: Vec<Piece>,
    /// The middle of each ruin.
    pub ruins: Vec<Transform>,
}

/// A ruin, in metres from its middle.
struct Plan {
    walls: &'static [[f32; 4]],
    columns: &'static [[f32; 2]],
    crates: [[f32; 2]; 2],
    brazier: [f32; 2],
}

#[rustfmt::skip]
const PLANS: [Plan; 3] = [
    // A yard with three gates.
    Plan {
        walls: &[
            [-5.5, -5.5, 5.5, -5.5], [-5.5, -5.5, -5.5, -1.5], [-5.5, 1.5, -5.5, 5.5],
            [5.5, -5.5, 5.5, -1.5], [5.5, 1.5, 5.5, 5.5], [-5.5, 5.5, -1.6, 5.5],
            [1.6, 5.5, 5.5, 5.5], [0.0, -5.5, 0.0, -2.0],
        ],
        columns: &[],
        crates: [[-2.8, -3.6], [3.2, 3.4]],
        brazier: [0.0, 1.2],
    },
    // A hall that is open to one side, behind a screen.
    Plan {
        walls: &[
            [-4.5, -5.0, 4.5, -5.0], [-4.5, -5.0, -4.5, 2.0], [4.5, -5.0, 4.5, 2.0],
            [-2.5, 5.0, 2.5, 5.0],
        ],
        columns: &[[-5.5, 5.5], [5.5, 5.5]],
        crates: [[-2.3, -3.1], [2.3, -3.1]],
        brazier: [0.0, 0.6],
    },
    // Two corners and a colonnade.
    Plan {
        walls: &[
            [-5.5, -5.0, -0.5, -5.0], [-5.5, -5.0, -5.5, -0.5], [5.5, 5.0, 0.5, 5.0],
            [5.5, 5.0, 5.5, 0.5],
        ],
        columns: &[[-5.0, 4.6], [-2.5, 2.3], [2.5, -2.3], [5.0, -4.6]],
        crates: [[-3.4, -3.1], [3.4, 3.1]],
        brazier: [0.0, 0.0],
    },
];

/// The twelve corners of an icosahedron, as places on the terrain's map.
fn sites() -> impl Iterator<Item = Vec2> {
    let ring = |angle: f32, turn: f32| {
        (0..5_u8).map(move |step| Vec2::from_angle(TAU * (f32::from(step) + turn) / 5.0) * angle)
    };
    let between = 2.0_f32.atan();
    let rings = ring(between, 0.0).chain(ring(PI - between, 0.5));
    [Vec2::ZERO].into_iter().chain(rings).chain([Vec2::X * PI]).map(|place| place * RADIUS)
}

/// The ground of the game's own planet.
pub fn terrain() -> Terrain {
    let clearings = sites().map(|place| (place, 8.5)).collect();
    Terrain { radius: RADIUS, relief: 3.0, clearings, knolls: Vec::new(), basins: Vec::new() }
}

impl Layout {
    pub(super) fn ruins(terrain: &Terrain) -> Self {
        let (mut layout, random) = (Self::default(), &mut Rng::with_seed(4));
        for (index, place) in sites().enumerate() {
            let mut pose = terrain.site(place);
            pose.rotate_local_y(TAU * random.f32());
            if PADS.contains(&index) {
                layout.pieces.push(Piece { shape: Shape::Mast, pose });
            } else {
                layout.build(&PLANS[layout.ruins.len() % PLANS.len()], pose, terrain, random);
            }
        }
        for pose in terrain.scatter(330, true, random) {
            let is_crowded =
                |piece: &Piece| piece.pose.translation.distance(pose.translation) < 4.4;
            if !layout.pieces.iter().any(is_crowded) {
                let size = pose.scale.x;
                let shape =
                    if random.f32() < 0.7 { Shape::Tree(size) } else { Shape::Boulder(size) };
                layout.pieces.push(Piece { shape, pose: pose.with_scale(Vec3::ONE) });
            }
        }
        layout
    }

    fn build(&mut self, plan: &Plan, middle: Transform, terrain: &Terrain, random: &mut Rng) {
        self.ruins.push(middle);
        let mut add = |shape: Shape, place: Vec2, turn: f32| {
            let rotation = middle.rotation * terrain.turn_to(place) * Quat::from_rotation_y(turn);
            let pose = Transform::from_translation(terrain.ground(rotation * Vec3::Y));
            self.pieces.push(Piece { shape, pose: pose.with_rotation(rotation) });
        };
        for &[from_x, from_z, to_x, to_z] in plan.walls {
            let (from, along) = (vec2(from_x, from_z), vec2(to_x - from_x, to_z - from_z));
            let count = (along.length() / LONGEST_WALL).ceil();
            for index in (0..count as u8).map(f32::from) {
                // Neighbours fan out upward, so they overlap. Unequal thickness hides the seam.
                let length = along.length() / count + 0.4;
                let size = vec3(length, 2.2 + 1.3 * random.f32(), 0.5 + 0.07 * (index % 2.0));
                add(Shape::Wall(size), from + along * (index + 0.5) / count, -along.to_angle());
            }
        }
        for &place in plan.columns {
            add(Shape::Column(1.6 + 2.4 * random.f32()), place.into(), 0.0);
        }
        for place in plan.crates {
            add(Shape::Crate, place.into(), 0.6 * (random.f32() - 0.5));
        }
        add(Shape::Brazier, plan.brazier.into(), 0.0);
    }

    /// The pose of each piece of this shape.
    pub fn all(&self, shape: Shape) -> impl Iterator<Item = Transform> {
        self.pieces.iter().filter(move |piece| piece.shape == shape).map(|piece| piece.pose)
    }
}
