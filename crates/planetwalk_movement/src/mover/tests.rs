//! Tests of the mover without an app, against end positions that follow from the geometry.
//!
//! The capsule is 1.8 m high with a radius of 0.3 m, and its origin is at its feet. With the skin, the centres of its
//! spheres stay 0.304 m from everything.

use avian3d::prelude::*;
use bevy::prelude::*;
use planetwalk_collision::Solid;

use super::*;
use crate::stance::capsule::Capsule;

/// A box in a test level.
struct Block {
    collider: Collider,
    center: Vec3,
    rotation: Quat,
    priority: Priority,
    /// How far the box moves during the tick.
    displacement: Vec3,
}

fn block(from: [f32; 3], to: [f32; 3]) -> Block {
    let (from, to) = (Vec3::from(from), Vec3::from(to));
    let (collider, center) = (Cuboid::from_corners(from, to).into(), from.midpoint(to));
    Block {
        collider,
        center,
        rotation: Quat::IDENTITY,
        priority: Priority::World,
        displacement: Vec3::ZERO,
    }
}

fn floor() -> Block {
    block([-20.0, -1.0, -20.0], [20.0, 0.0, 20.0])
}

/// A plane that rises toward +X, from x = 1 on the floor.
fn slope(degrees: f32) -> Block {
    let rotation = Quat::from_rotation_z(degrees.to_radians());
    Block { center: Vec3::X + rotation * Vec3::NEG_Y * 0.5, rotation, ..floor() }
}

fn entity(index: usize) -> Entity {
    Entity::from_raw_u32(index as u32).unwrap()
}

impl<'a> Surroundings<'a> for &'a [Block] {
    fn find(&mut self, _: Vec3, _: Vec3, found: &mut Vec<ColliderInfo<'a>>) {
        found.extend(self.iter().enumerate().map(|(index, block)| {
            let solid = Solid {
                entity: entity(index),
                body: entity(index),
                is_static: block.priority == Priority::World,
                shape: &**block.collider.shape(),
                changed: default(),
                position: block.center,
                rotation: block.rotation,
                margin: 0.0,
            };
            let relative_motion =
                RelativeMotion::new(default(), Isometry3d::from_translation(block.displacement));
            ColliderInfo {
                priority: block.priority,
                relative_motion,
                ..ColliderInfo::of_world(solid)
            }
        }));
    }
}

/// Places the capsule at `start`, standing if there is ground, and moves it for one second. `check` gets its end
/// position.
fn run_move(mut level: &[Block], start: Vec3, velocity: Vec3, check: impl FnOnce(Vec3, &Mover)) {
    let capsule = Capsule::new(0.3, 0.0, 1.8);
    let body = MoverBody {
        origin: start + Vec3::Y * SKIN,
        up: Vec3::Y,
        capsule,
        tallest: capsule,
        step_height: 0.35,
        snap_distance: 0.35,
        max_slope: Rot2::degrees(45.0),
    };
    let mut scratch = MoverScratch::default();
    let mut mover = Mover::new(body, NearbyGeometry::new(&mut level, &mut scratch, None, 1.0));
    mover.drop_to_ground(Vec3::NEG_Y * 0.01);
    mover.offset = if mover.ground.is_some() { mover.offset } else { Vec3::ZERO };
    mover.velocity = velocity;
    mover.move_and_slide(Vec3::ZERO);
    check(start + mover.offset, &mover);
}

#[track_caller]
fn assert_at(end: Vec3, expected: [f32; 3]) {
    assert!(end.distance(expected.into()) < 1.5e-3, "it ended at {end}, not {expected:?}");
}

#[test]
fn the_capsule_slides_along_a_wall_and_stops_in_a_corner() {
    let level = [
        floor(),
        block([1.0, 0.0, -9.0], [1.01, 3.0, 9.0]),
        block([-9.0, 0.0, 4.0], [9.0, 3.0, 5.0]),
    ];
    run_move(&level, Vec3::ZERO, vec3(3.0, 0.0, 2.0), |end, mover| {
        assert_at(end, [0.696, 0.0, 2.0]);
        assert_at(mover.velocity, [0.0, 0.0, 2.0]);
        assert_eq!(mover.wall.map(|wall| wall.body), Some(entity(1)));
    });
    run_move(&level, Vec3::ZERO, vec3(3.0, 0.0, 9.0), |end, mover| {
        assert_at(end, [0.696, 0.0, 3.696]);
        assert_at(mover.velocity, [0.0; 3]);
    });
}

#[test]
fn the_capsule_climbs_a_step_and_not_a_wall() {
    let step = |height| [floor(), block([1.0, 0.0, -9.0], [9.0, height, 9.0])];
    run_move(&step(0.35), Vec3::ZERO, Vec3::X * 2.0, |end, _| assert_at(end, [2.0, 0.35, 0.0]));
    run_move(&step(0.4), Vec3::ZERO, Vec3::X * 2.0, |end, _| assert_at(end, [0.696, 0.0, 0.0]));
    // 0.1 m short of the edge, the sphere's centre is √(0.304² − 0.1²) = 0.2871 m above the edge.
    run_move(&step(0.2), Vec3::ZERO, Vec3::X * 0.9, |end, _| assert_at(end, [0.9, 0.1831, 0.0]));
}

#[test]
fn the_capsule_climbs_a_slope_up_to_its_limit() {
    // The sphere's centre is 0.304 / cos 30° above the slope, which is 2 tan 30° high there.
    run_move(&[floor(), slope(30.0)], Vec3::ZERO, Vec3::X * 3.0, |end, _| {
        assert_at(end, [3.0, 1.2017, 0.0])
    });
    // A sphere that touches both planes is 0.304 tan 30° short of where they meet.
    run_move(&[floor(), slope(60.0)], Vec3::ZERO, Vec3::X * 3.0, |end, _| {
        assert_at(end, [0.8245, 0.0, 0.0])
    });
}

#[test]
fn a_fall_ends_on_the_floor_and_a_rise_at_the_ceiling() {
    let level = [floor(), block([-9.0, 5.0, -9.0], [9.0, 5.01, 9.0])];
    run_move(&level, Vec3::Y, vec3(1.0, -8.0, 0.0), |end, mover| {
        assert_at(end, [1.0, 0.0, 0.0]);
        assert_eq!(mover.landing_speed, Some(8.0));
    });
    run_move(&level, Vec3::Y, vec3(1.0, 8.0, 0.0), |end, mover| {
        assert_at(end, [1.0, 3.192, 0.0]);
        assert!(mover.ceiling.is_some() && mover.ground.is_none());
    });
}

#[test]
fn a_moving_wall_pushes_the_capsule_as_far_as_the_level_allows() {
    let piston = || Block {
        priority: Priority::Moving,
        displacement: Vec3::X * 5.0,
        ..block([-2.01, 0.0, -9.0], [-2.0, 3.0, 9.0])
    };
    run_move(&[floor(), piston()], Vec3::ZERO, Vec3::ZERO, |end, mover| {
        assert_at(end, [3.304, 0.0, 0.0]);
        assert_at(mover.velocity, [5.0, 0.0, 0.0]);
        assert!(mover.crush.is_none());
    });
    let level = [floor(), piston(), block([3.5, 0.0, -9.0], [3.51, 3.0, 9.0])];
    run_move(&level, Vec3::ZERO, Vec3::ZERO, |end, mover| {
        assert_at(end, [3.196, 0.0, 0.0]);
        let crush = mover.crush.unwrap();
        assert_eq!((crush.by.body, crush.against.body), (entity(1), entity(2)));
        assert!((crush.depth - 0.108).abs() < 1e-3, "{}", crush.depth);
    });
}

#[test]
fn a_light_body_blocks_but_never_pushes_and_debris_does_neither() {
    let with = |priority, from: f32| {
        [floor(), Block { priority, ..block([from, 0.0, -1.0], [2.0, 1.0, 1.0]) }]
    };
    run_move(&with(Priority::Light, 1.0), Vec3::ZERO, Vec3::X * 3.0, |end, _| {
        assert_at(end, [0.696, 0.0, 0.0])
    });
    run_move(&with(Priority::Light, 0.2), Vec3::ZERO, Vec3::ZERO, |end, _| {
        assert_at(end, [0.0; 3])
    });
    run_move(&with(Priority::Heavy, 0.2), Vec3::ZERO, Vec3::ZERO, |end, _| {
        assert_at(end, [-0.104, 0.0, 0.0])
    });
    run_move(&with(Priority::Debris, 1.0), Vec3::ZERO, Vec3::X * 3.0, |end, _| {
        assert_at(end, [3.0, 0.0, 0.0])
    });
}
