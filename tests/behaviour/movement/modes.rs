//! Modes that claim a walker's plan.

use crate::support::{harness::*, scenes::*};

fn in_mode(sim: &mut Sim, mode: WalkMode, edit: impl Fn(&mut WalkPlan) + Send + Sync + 'static) {
    let system = move |mut plans: Query<&mut WalkPlan>| {
        for mut plan in &mut plans {
            if plan.claim(mode) {
                edit(&mut plan);
            }
        }
    };
    sim.add_systems(FixedPostUpdate, system.in_set(WalkerSystems::Modes));
}

#[test]
fn the_best_claim_wins_in_any_order_and_the_others_leave_no_trace() {
    let winner = WalkMode::new("glide", 5);
    for mut order in [[0, 1, 2], [2, 1, 0], [1, 0, 2]].map(|order| order.into_iter()) {
        let mut sim = Sim::flat(64.0, odd_tilt());
        let (up, walker) = (sim.staged(Vec3::Y), sim.walker(0.0, 5.0, 0.0));
        let modes = [WalkMode::new("crawl", 1), winner, WalkMode::new("swim", 5)];
        let modes = modes.map(|_| modes[order.next().unwrap()]);
        let claim_all = move |mut plan: Single<&mut WalkPlan>| {
            for mode in modes {
                match plan.claim(mode) {
                    true if mode == winner => plan.gravity = false,
                    true => plan.velocity = up * 9.0,
                    false => {}
                }
            }
        };
        sim.add_systems(FixedPostUpdate, claim_all.in_set(WalkerSystems::Modes));
        sim.run(0.5);
        assert_eq!(sim.motion(walker).mode, Some(winner));
        assert_near!(sim.place(walker).y, 5.0 + STANDING, 1e-4);
    }
}

#[test]
fn free_travel_slides_along_the_floor_without_standing() {
    for mut sim in floors() {
        let (walker, velocity) = (sim.walker(0.0, 0.5, 0.0), sim.staged(vec3(2.0, -2.0, 0.0)));
        in_mode(&mut sim, WalkMode::new("swim", 0), move |plan| {
            (plan.travel, plan.velocity, plan.gravity) = (WalkTravel::Free, velocity, false);
        });
        let end = sim.track(1.0)[&walker].end();
        assert_near!(end.distance(vec3(2.0, STANDING, 0.0)), 0.0, 0.01);
        assert!(!sim.grounded(walker));
    }
}

#[test]
fn travel_to_a_point_arrives_unless_a_wall_is_in_the_way() {
    for mut sim in floors() {
        sim.block([4.0, 0.0, -5.0], [4.05, 9.0, 5.0]);
        let [free, walled] = [0.0, 9.0].map(|x| sim.walker(x, 0.0, 0.0));
        let goal = sim.stage * vec3(2.0, 3.0, 0.0);
        in_mode(&mut sim, WalkMode::new("blink", 0), move |plan| {
            plan.travel = WalkTravel::To(goal)
        });
        sim.run(0.1);
        assert_near!(sim.position(free).distance(goal), 0.0, 1e-3);
        assert_near!(sim.place(walled).distance(vec3(4.354, 3.0, 0.0)), 0.0, 0.005);
    }
}

#[test]
fn a_mode_sets_up_facing_and_carrier() {
    for mut sim in stages() {
        let tower = sim.platform([2.0, 20.0, 2.0], at(0.0, 0.0, 0.0), vec3(3.0, 1.0, 0.0));
        let walker = sim.walker(2.0, 0.0, 0.0);
        let [up, facing] = [Dir3::X, Dir3::Y].map(|way| sim.stage.rotation * way);
        in_mode(&mut sim, WalkMode::new("cling", 0), move |plan| {
            (plan.up, plan.facing, plan.carrier) = (Some(up), Some(facing), Some(tower));
            (plan.travel, plan.velocity, plan.gravity) = (WalkTravel::Free, Vec3::ZERO, false);
        });
        sim.run(1.5);
        assert_near!(sim.position_on(tower, walker).distance(vec3(2.0, STANDING, 0.0)), 0.0, 0.01);
        assert_near!(degrees_between(sim.up(walker), *up), 0.0, 0.1);
        assert_near!(degrees_between(sim.motion(walker).forward, *facing), 0.0, 0.5);
        assert_near!(sim.motion(walker).world_velocity.length(), 10.0_f32.sqrt(), 0.01);
    }
}
