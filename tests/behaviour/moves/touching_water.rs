//! Waters that touch are one body, and a swimmer gets through the gaps in it.

use crate::support::{harness::*, scenes::*};

#[test]
fn swimmers_and_props_rise_from_a_pit_to_the_surface_of_the_lake_on_it() {
    for mut sim in odd_floors() {
        sim.pool([-30.0, 10.0, -30.0], [30.0, 14.0, 30.0]);
        // How far the pit's water reaches into the lake's.
        let cases =
            Vec::from_iter(lanes(8.0, [0.0, 0.3, -0.01]).into_iter().map(|(x, overlap)| {
                sim.pool([x - 3.0, 5.0, -3.0], [x + 3.0, 10.0 + overlap, 3.0]);
                sim.pool([x - 3.0, 0.0, -3.0], [x + 3.0, 5.0, 3.0]);
                let prop = sim.prop(Collider::cuboid(0.5, 0.5, 0.5), 60.0, at(x + 2.0, 2.0, 0.0));
                (sim.player_with([x, 1.0, 0.0], Swim::default()), prop)
            }));
        sim.run(0.2);
        let bed = sim.stage * Vec3::Y;
        assert_near!(sim.ask(move |it: WaterSampler| it.sample(bed)).unwrap().depth, 13.0, 1e-3);
        sim.record::<Surfaced>();
        sim.record::<LeftWater>();
        sim.press(KeyCode::Space);
        sim.run(6.0);
        for (swimmer, prop) in cases {
            assert_near!(sim.on_stage(sim.get::<Gaze>(swimmer).eye).y, 14.25, 0.05);
            assert_near!(sim.place(prop).y, 14.0, 0.15);
            let count = sim.recorded::<Surfaced>().iter().filter(|it| it.entity == swimmer).count();
            assert!(
                count == 1 && sim.recorded::<LeftWater>().iter().all(|it| it.entity != swimmer)
            );
        }
    }
}

#[test]
fn a_swimmer_passes_any_gap_that_it_could_crouch_through() {
    for mut sim in odd_floors() {
        sim.pool([-60.0, 0.0, -40.0], [60.0, 6.0, 30.0]);
        // The gap's sill and height, and where the swimmer's feet start.
        let gaps = [
            (0.0, 1.15, 0.0),
            (0.0, 1.5, 0.0),
            (2.0, 1.2, 1.6),
            (2.0, 1.15, 1.2),
            (4.5, 1.3, 4.6),
            (0.0, 1.0, 0.0),
        ];
        let cases = Vec::from_iter(lanes(8.0, gaps).into_iter().map(|(x, (sill, gap, feet))| {
            sim.block([x - 3.0, -0.5, -1.0], [x + 3.0, sill, -4.0]);
            sim.block([x - 3.0, sill + gap, -1.0], [x + 3.0, 12.0, -4.0]);
            (sim.player_with([x, feet, 0.0], Swim::default()), sill, gap)
        }));
        sim.press(KeyCode::KeyW);
        sim.run(3.5);
        for (swimmer, sill, gap) in cases {
            let place = sim.place(swimmer);
            assert_eq!(place.z < -5.0, gap > 1.1, "{sill} {gap}: {place}");
            assert!(!sim.motion(swimmer).crouching);
        }
    }
}

#[test]
fn a_swimmer_climbs_onto_a_low_pier_and_ducks_under_a_high_one() {
    for mut sim in odd_floors() {
        sim.pool([-30.0, 0.0, -40.0], [30.0, 6.0, 30.0]);
        let [low, high] = [(0.0, 6.45), (10.0, 8.0)].map(|(x, top)| {
            sim.block([x - 3.0, 6.1, -2.0], [x + 3.0, top, -30.0]);
            sim.player_with([x, 4.6, 0.0], Swim::default())
        });
        sim.press(KeyCode::KeyW);
        sim.run(3.0);
        assert_near!(sim.feet(low), 6.45, 0.01);
        assert!(sim.is_in(high, Swim::MODE) && sim.place(high).z < -5.0);
    }
}
