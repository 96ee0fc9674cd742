//! A character model on a limp walker.

use super::support::*;
use crate::support::harness::*;

#[test]
fn a_model_lies_still_with_its_limp_walker_and_stands_as_before_afterward() {
    let mut sim = rig_stage(50.0);
    sim.floor();
    let figure = sim.hero(&CharacterFile::hero(), Vec3::ZERO);
    let camera = sim.camera(figure.walker);
    let heights = |sim: &Sim| {
        ["head", "hips", "toe.R"].map(|name| sim.bone_place(sim.bone(figure.model, name)).y)
    };
    sim.run(0.5);
    let standing = heights(&sim);
    sim.intent(figure.walker).movement = Vec2::Y;
    sim.run(0.5);
    sim.insert(figure.walker, Limp);
    sim.run(2.5);
    sim.record::<Footstep>();
    sim.watch(0.5, |sim| {
        assert!(heights(sim).iter().all(|it| (0.0..0.6).contains(it)), "{:?}", heights(sim));
        assert!((0.05..0.6).contains(&sim.drawn(camera).translation.y));
    });
    assert!(sim.recorded::<Footstep>().is_empty());

    sim.intent(figure.walker).movement = Vec2::ZERO;
    sim.remove::<Limp>(figure.walker);
    sim.run(2.0);
    for (now, before) in heights(&sim).into_iter().zip(standing) {
        assert_near!(now, before, 0.03);
    }
}
