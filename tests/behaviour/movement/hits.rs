//! The event for running into a wall or a ceiling.

use crate::support::{harness::*, scenes::*};

#[test]
fn each_impact_is_reported_once_with_its_speed() {
    for mut sim in odd_floors() {
        sim.block([-20.0, 0.0, -3.0], [20.0, 9.0, -4.0]);
        sim.block([8.0, 2.3, -2.0], [12.0, 3.0, 2.0]);
        sim.stairs(vec3(30.0, 0.0, -1.0), 8, 0.2, 0.3, 20.0);
        sim.platform([3.0, 3.0, 1.0], at(40.0, 1.6, -3.0), Vec3::Z * 6.0);
        let [thrown, pusher, slider, jumper, on_stairs, struck] =
            [-15.0, -10.0, -5.0, 10.0, 30.0, 40.0].map(|x| sim.walker(x, 0.0, 0.0));
        sim.run(0.2);
        sim.record::<HitObstacle>();
        let throw = sim.staged(vec3(0.0, 2.0, -30.0));
        sim.edit::<WalkerState>(thrown).launch(throw);
        sim.walk(pusher, Vec3::NEG_Z);
        sim.walk(slider, vec3(3.0, 0.0, -4.0));
        sim.walk(on_stairs, Vec3::NEG_Z);
        sim.intent(jumper).jump = true;
        sim.run(2.0);
        let hits = sim.recorded::<HitObstacle>();
        for (walker, speed) in
            [(thrown, 30.0), (pusher, 5.0), (slider, 4.0), (jumper, 3.7), (struck, 6.0)]
        {
            let own = Vec::from_iter(hits.iter().filter(|it| it.entity == walker));
            assert_eq!(own.len(), 1, "{speed}: {own:?}");
            assert_near!(own[0].speed, speed, 0.2);
            assert_eq!(own[0].is_ceiling, walker == jumper);
            if [thrown, pusher].contains(&walker) {
                assert_near!(sim.on_stage(own[0].surface.point).z, -3.0, 0.01);
            }
        }
        assert_eq!(hits.len(), 5);
    }
}
