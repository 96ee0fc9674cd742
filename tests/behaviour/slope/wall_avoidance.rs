//! Lying bodies that keep clear of walls and cliffs.

use crate::support::{
    harness::*,
    scenes::{at, pairs, smallest},
};

#[test]
fn a_body_slides_or_turns_clear_of_walls() {
    for fps in [30.0, 144.0] {
        let mut sim = Sim::flat(fps, odd_tilt());
        // A wall, a corner, a corridor, a low wall and a steep bank, which all begin at a Z of −0.31.
        for (x, height) in [(0.0, 3.0), (10.0, 3.0), (20.0, 3.0), (30.0, 0.5)] {
            sim.block([x - 3.0, 0.0, -0.4], [x + 3.0, height, -0.31]);
        }
        sim.block([10.31, 0.0, -3.0], [11.0, 3.0, 3.0]);
        sim.block([17.0, 0.0, 0.6], [23.0, 3.0, 1.0]);
        sim.ramp(vec3(40.0, 0.0, -0.31), 75.0, 3.0);
        let mut bodies = Vec::new();
        for (x, yaw) in [0.0, 10.0, 20.0, 30.0, 40.0]
            .into_iter()
            .flat_map(|x| [0.0, 0.6, -0.8, 3.0].map(|yaw| (x, yaw)))
        {
            let walker = sim.walker(x, 0.0, 0.0);
            sim.insert(walker, (CollisionLayers::new(2, 1), Look { yaw, pitch: 0.0 }));
            let align = SlopeAlign { weight: 0.0, ..SlopeAlign::triangle(1.8, 0.6) };
            bodies.push((
                x,
                sim.spawn((align, Transform::from_xyz(0.0, -0.9, 0.0), ChildOf(walker))),
            ));
        }
        let walker = sim.walker(1.5, 0.0, 0.0);
        let standing = sim.spawn((
            SlopeAlign::quadruped(1.8, 0.6),
            Transform::from_xyz(0.0, -0.9, 0.0),
            ChildOf(walker),
        ));
        sim.run(1.5);
        bodies.iter().for_each(|(_, model)| sim.edit::<SlopeAlign>(*model).weight = 1.0);
        sim.run(1.0);
        for (x, model) in bodies.into_iter().chain([(0.0, standing)]) {
            let pose = sim.drawn(model);
            assert_near!(degrees_between(*pose.up(), Vec3::Y), 0.0, 1.0, "{x}");
            for corner in
                [-0.9, 0.9].map(|z| [-0.3, 0.3].map(|side| pose * vec3(side, 0.0, z))).concat()
            {
                let is_clear = corner.z > -0.32
                    && (x != 10.0 || corner.x < 10.32)
                    && (x != 20.0 || corner.z < 0.61);
                assert!(is_clear && corner.y.abs() < 0.01, "{corner}");
            }
        }
    }
}

#[test]
fn a_fallen_body_lies_clear_of_the_foot_of_a_cliff() {
    let yaws = [0.0, 0.6, -0.8, 1.3, std::f32::consts::FRAC_PI_2, 3.0];
    for (fps, degrees, bank) in
        [(30.0, 55.0, 0.0), (144.0, 48.0, 0.0), (60.0, 70.0, 0.0), (60.0, 60.0, 0.25_f32)]
    {
        let mut sim = Sim::at_fps(fps).tilted(odd_tilt());
        // The ground may slope along the cliff.
        let ground = Quat::from_rotation_z(bank);
        sim.solid(
            Collider::cuboid(20.0, 2.0, 20.0),
            Transform::from_rotation(ground) * at(0.0, -1.0, 0.0),
        );
        let cliff = Transform::from_rotation(Quat::from_rotation_x(f32::to_radians(degrees)));
        sim.solid(Collider::cuboid(20.0, 2.0, 20.0), cliff * at(0.0, -1.0, 0.0));
        let bodies =
            Vec::from_iter(pairs([0.22, 0.3, 0.6, 0.87], yaws).into_iter().map(|(gap, yaw)| {
                let walker = sim.walker(0.0, 0.02, gap);
                sim.insert(walker, (CollisionLayers::new(2, 1), Look { yaw, pitch: 0.0 }));
                (
                    gap,
                    yaw,
                    sim.spawn((
                        SlopeAlign::triangle(1.8, 0.6),
                        at(0.0, -0.9, 0.0),
                        ChildOf(walker),
                    )),
                )
            }));
        sim.run(2.5);
        for (gap, yaw, model) in bodies {
            let corners = pairs([-0.3, 0.3], [-0.9, 0.9]).into_iter();
            let clearance = smallest(
                corners.map(|(x, z)| (sim.drawn(model) * vec3(x, 0.0, z)).dot(*cliff.up())),
            );
            let has_slid = sim.get::<SlopeFit>(model).slide.length() > 0.001;
            assert!(
                clearance > -0.01 && (clearance < 0.03 || !has_slid),
                "{clearance} m from a cliff of {degrees}°, from {gap} m at a yaw of {yaw}"
            );
        }
    }
}
