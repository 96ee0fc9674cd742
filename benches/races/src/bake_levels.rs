//! The levels whose navigation bake is raced against Recast's. Each is one triangle mesh, with up along Y.

use avian3d::prelude::*;
use bevy::prelude::*;

use crate::{
    course::Course,
    ground::{Ground, grid_mesh, hill_height},
};

/// Each level's name, and how to build it.
pub(crate) const LEVELS: [(&str, fn() -> Level); 4] = [
    ("Hills, 354 m", hills),
    ("Flat with stairs, 340 m", flat_with_stairs),
    ("Town, 120 m", town),
    ("Building, five floors", building),
];

/// A triangle mesh, and two points on it that a path must join for a bake to count.
#[derive(Default)]
pub(crate) struct Level {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub trip: [Vec3; 2],
}

impl Level {
    fn add_mesh(&mut self, vertices: &[Vec3], triangles: &[[u32; 3]], pose: Transform) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(vertices.iter().map(|vertex| pose * *vertex));
        self.triangles.extend(triangles.iter().map(|it| it.map(|index| first + index)));
    }

    fn add_collider(&mut self, collider: &Collider, pose: Transform) {
        let shape = collider.shape();
        if let Some(mesh) = shape.as_trimesh() {
            self.add_mesh(mesh.vertices(), mesh.indices(), pose);
        } else if let Some(compound) = shape.as_compound() {
            for (local, part) in compound.shapes() {
                let local =
                    Transform::from_translation(local.translation).with_rotation(local.rotation);
                self.add_collider(&part.clone().into(), pose * local);
            }
        } else if let Some((vertices, triangles)) = (shape.as_cuboid().map(|it| it.to_trimesh()))
            .or_else(|| shape.as_ball().map(|it| it.to_trimesh(12, 8)))
        {
            self.add_mesh(&vertices, &triangles, pose);
        }
    }

    fn add_box(&mut self, from: Vec3, to: Vec3, pose: Transform) {
        let size = (to - from).abs();
        let pose = pose * Transform::from_translation(from.midpoint(to));
        self.add_collider(&Collider::cuboid(size.x, size.y, size.z), pose);
    }

    /// A wall that is 20 cm thick, from the origin of `pose` along its X axis, with a doorway of 1 m by 2.1 m.
    fn add_wall(&mut self, length: f32, height: f32, door: Option<f32>, pose: Transform) {
        let mut piece = |from: f32, to: f32, bottom: f32| {
            self.add_box(vec3(from, bottom, -0.1), vec3(to, height, 0.1), pose);
        };
        match door {
            None => piece(0.0, length, 0.0),
            Some(door) => {
                piece(0.0, door, 0.0);
                piece(door, door + 1.0, 2.1);
                piece(door + 1.0, length, 0.0);
            }
        }
    }

    /// Stairs of 18 cm by 28 cm that rise along the Z axis of `pose`.
    fn add_stairs(&mut self, count: u8, width: f32, pose: Transform) {
        for step in (0..count).map(f32::from) {
            let far = vec3(width, 0.18 * (step + 1.0), 0.28 * (step + 1.0));
            self.add_box(vec3(0.0, 0.0, 0.28 * step), far, pose);
        }
    }
}

fn placed(x: f32, y: f32, z: f32, quarter_turns: f32) -> Transform {
    let rotation = Quat::from_rotation_y(quarter_turns * std::f32::consts::FRAC_PI_2);
    Transform::from_xyz(x, y, z).with_rotation(rotation)
}

/// As much ground as a planet with a radius of 100 m has, in triangles of the same size.
fn hills() -> Level {
    let trip = [-150.0, 150.0].map(|it| vec3(it, hill_height(vec3(it, 0.0, it)), it));
    let mut level = Level { trip, ..default() };
    level.add_collider(&grid_mesh(200, 1.77, hill_height), Transform::IDENTITY);
    level
}

/// The walkers' course for 500, with its stairs and rocks.
fn flat_with_stairs() -> Level {
    let course = Course::new(Ground::Flat, 500);
    let mut level = Level { trip: [-160.0, 160.0].map(|it| vec3(it, 1.0, it)), ..default() };
    level.add_collider(&course.floor, Transform::IDENTITY);
    course.obstacles.iter().for_each(|(collider, pose)| level.add_collider(collider, *pose));
    level
}

/// 36 blocks with kerbs. Each has a house that can be entered, stairs to its flat roof, and some crates. Half of the
/// houses are at an angle.
fn town() -> Level {
    let (mut level, mut random) = (Level::default(), fastrand::Rng::with_seed(1));
    level.add_box(vec3(-60.0, -1.0, -60.0), vec3(60.0, 0.0, 60.0), Transform::IDENTITY);
    for block in 0..36_u8 {
        let [x, z] = [block % 6, block / 6].map(|it| 20.0 * f32::from(it) - 50.0);
        level.add_box(vec3(-7.5, 0.0, -7.5), vec3(7.5, 0.15, 7.5), placed(x, 0.0, z, 0.0));
        let house = placed(x, 0.15, z, if random.bool() { 4.0 * random.f32() } else { 0.0 });
        let half = 3.0 + random.f32();
        for side in (0..4_u8).map(f32::from) {
            let door = (side == 0.0).then(|| 1.0 + 3.0 * random.f32());
            let pose = house * placed(0.0, 0.0, 0.0, side) * placed(-half, 0.0, half, 0.0);
            level.add_wall(2.0 * half, 2.7, door, pose);
        }
        let eaves = vec3(half + 0.1, 0.0, half + 0.1);
        level.add_box(Vec3::Y * 2.7 - eaves, Vec3::Y * 2.88 + eaves, house);
        level.add_stairs(16, 1.2, house * placed(half + 0.1, 0.0, -2.5, 0.0));
        for corner in [vec2(-6.3, -6.3), vec2(6.3, 6.3), vec2(-6.3, 6.3)] {
            let pose = placed(x + corner.x, 0.15, z + corner.y, random.f32());
            level.add_box(vec3(-0.5, 0.0, -0.5), vec3(0.5, 0.5 + random.f32(), 0.5), pose);
        }
    }
    Level { trip: [vec3(-59.0, 0.0, -59.0), vec3(50.0, 3.03, 50.0)], ..level }
}

/// Five floors of 60 m by 18 m. Each has a corridor between two rows of rooms with tables, and a staircase at one end.
fn building() -> Level {
    const STOREY: f32 = 18.0 * 0.18;
    let (mut level, mut random) = (Level::default(), fastrand::Rng::with_seed(2));
    level.add_box(vec3(-10.0, -1.0, -15.0), vec3(70.0, 0.0, 15.0), Transform::IDENTITY);
    for floor in 0..5_u8 {
        let (base, height) = (placed(0.0, STOREY * f32::from(floor), 0.0, 0.0), STOREY - 0.2);
        for (side, room) in
            [-1.0, 1.0].into_iter().flat_map(|side| (0..10_u8).map(move |it| (side, it)))
        {
            let x = 6.0 * f32::from(room);
            level.add_wall(
                6.0,
                height,
                Some(0.5 + 4.0 * random.f32()),
                base * placed(x, 0.0, 1.5 * side, 0.0),
            );
            level.add_wall(6.0, height, None, base * placed(x, 0.0, 9.0 * side, 0.0));
            level.add_wall(7.5, height, None, base * placed(x + 6.0, 0.0, 1.5 * side, -side));
            let table = base * placed(x + 3.0, 0.0, 5.5 * side, random.f32());
            level.add_box(vec3(-0.9, 0.0, -0.45), vec3(0.9, 0.75, 0.45), table);
        }
        for side in [-1.0, 1.0] {
            level.add_wall(7.5, height, None, base * placed(0.0, 0.0, 1.5 * side, -side));
        }
        // The ceiling reaches out to the top of this floor's stairs, and to the foot of the next.
        level.add_box(vec3(0.0, height, -9.1), vec3(60.1, STOREY, 9.1), base);
        level.add_box(vec3(-2.0, height, -5.0), vec3(0.0, STOREY, 5.0), base);
        let flip = f32::from(floor % 2) * 2.0;
        let end = if floor % 2 == 0 { 1.0 } else { -1.0 };
        let stairs =
            placed(-2.75 - 1.5 * f32::from(floor % 2) - 0.75 * end, 0.0, -2.52 * end, flip);
        level.add_stairs(18, 1.5, base * stairs);
        level.add_box(vec3(-5.0, height, 2.52 * end), vec3(-2.0, STOREY, 5.0 * end), base);
    }
    Level { trip: [vec3(65.0, 0.0, 0.0), vec3(57.0, 4.0 * STOREY, 3.0)], ..level }
}
