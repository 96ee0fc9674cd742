//! The route of `--tour`: every station and every world, with a check at each.

use std::path::PathBuf;

use avian3d::prelude::*;
use bevy::{
    input::keyboard::KeyCode::{
        ControlLeft, F1, KeyA, KeyE, KeyG, KeyH, KeyL, KeyQ, KeyS, KeyT, KeyV, KeyW, KeyX, KeyZ,
        ShiftLeft, Space,
    },
    prelude::{MouseButton::Left, *},
};
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::tour::{Tour, player};

use crate::game::{
    animals::Deer,
    boat::{self, Boat},
    crates::Crate,
    dummies::Dummy,
    hull, map,
    pads::Flung,
    pitch::Goal,
    planetoids::{DUNE, GARDEN},
    pond, ruins, sea,
    tasks::Tasks,
    tower,
    worlds::{MOON_CENTER, MOON_RADIUS, SATELLITES},
    yard,
};

pub fn plan(folder: PathBuf) -> Tour {
    let mut tour = Tour::new(folder);
    tour.wait(1.0).picture("start").tap(KeyV).tap(KeyH).wait(0.6).picture("body_camera").tap(KeyH);
    for leg in [
        free_kick,
        dummies,
        tower_hull_and_sea,
        the_yard,
        lens_chart,
        the_ruins,
        the_pond,
        crates_and_deer,
        other_worlds,
        round_the_world,
    ] {
        leg(&mut tour);
    }
    tour.until("every task", 0.1, |world| {
        world.resource::<Tasks>().0.iter().all(|task| task.is_done)
    });
    tour.tap(KeyH).tap(KeyV).wait(0.6).picture("all_done");
    tour
}

fn ground(place: Vec2) -> Vec3 {
    over(place, 0.0)
}

fn over(place: Vec2, height: f32) -> Vec3 {
    map::terrain().site(place) * (Vec3::Y * height)
}

/// A check on one of the player's components.
pub fn player_has<C: Component>(holds: impl Fn(&C) -> bool) -> impl Fn(&mut World) -> bool {
    move |world| player(world).and_then(|player| world.get(player)).is_some_and(&holds)
}

/// A check that holds for some entity.
fn any<C: Component>(holds: impl Fn(&C) -> bool) -> impl Fn(&mut World) -> bool {
    move |world| world.query::<&C>().iter(world).any(&holds)
}

pub fn stands_on(name: &'static str) -> impl Fn(&mut World) -> bool {
    move |world| {
        let player = player(world).map(|player| world.entity(player));
        let player = player.filter(|player| player.get().is_some_and(WalkerMotion::is_grounded));
        let field = player.and_then(|player| player.get::<LocalGravity>()?.field);
        field.and_then(|field| world.get::<Name>(field)).is_some_and(|own| own.as_str() == name)
    }
}

/// A check that the player is within a jump of the round world overhead.
pub fn is_below(center: Vec3, radius: f32) -> impl Fn(&mut World) -> bool {
    player_has(move |place: &Position| place.distance(center) < radius + 2.6)
}

fn nearest<C: Component>(to: Vec3) -> impl Fn(&mut World) -> Vec3 {
    move |world| {
        let mut places = world.query_filtered::<&Position, With<C>>();
        places
            .iter(world)
            .map(|place| place.0)
            .min_by(|a, b| a.distance(to).total_cmp(&b.distance(to)))
            .unwrap_or(to)
    }
}

fn free_kick(tour: &mut Tour) {
    tour.walk_to("the spot", ground(map::KICK_SPOT)).look_at(over(map::GOAL + vec2(1.0, 1.0), 2.0));
    tour.tap(KeyZ)
        .tap(KeyZ)
        .tap(KeyZ)
        .hold(KeyG)
        .wait(0.1)
        .tap(Left)
        .wait(0.1)
        .picture("free_kick");
    tour.release(KeyG).until("a goal", 3.0, any(|goal: &Goal| goal.scored == 1));

    // Something for the plots to show.
    tour.hold(KeyQ)
        .hold(KeyS)
        .wait(0.9)
        .release(KeyQ)
        .release(KeyS)
        .hold(KeyE)
        .hold(KeyW)
        .wait(0.7)
        .release(KeyE);
    tour.hold(KeyA).wait(0.5).release(KeyA).release(KeyW).wait(0.4);
    tour.tap(F1).until("the inspector", 1.0, |world| world.resource::<Inspector>().open);
    tour.wait(0.5).picture("inspector").tap(F1);
}

fn dummies(tour: &mut Tour) {
    let stand = vec2(9.5, 6.0);
    tour.walk_to("the path", ground(vec2(8.0, 0.0))).walk_to("the dummies", ground(stand));
    for aside in [0.0, 4.0] {
        tour.look_for(nearest::<Dummy>(over(map::DUMMIES * 0.76 + vec2(aside, -aside), 1.0)));
        tour.hold(KeyG).wait(0.1).tap(Left).release(KeyG).wait(0.8);
    }
    tour.until("a fallen dummy", 1.0, any(|dummy: &Dummy| dummy.seconds_down > 0.0));
    tour.until(
        "a dummy along the slope",
        1.0,
        any(|fit: &SlopeFit| fit.probes.len() == 3 && fit.pitch.abs() > 0.2),
    );
    tour.walk_to("the hillside", ground(vec2(17.5, 4.0)))
        .look_at(over(map::DUMMIES * 0.78, 0.5))
        .picture("dummies");
}

fn tower_hull_and_sea(tour: &mut Tour) {
    let site = tower::site(&map::terrain());
    let at = move |x, y, z| site * vec3(x, y, z);
    let is_in = |mode| player_has(move |motion: &WalkerMotion| motion.mode == Some(mode));
    let is_over = move |height: f32| {
        player_has(move |place: &Position| (place.0 - site.translation).dot(*site.up()) > height)
    };
    let (middle, hull) = (sea::surface(Vec2::ZERO), hull::center());
    tour.walk_to("the path", ground(vec2(8.0, 0.0)))
        .walk_to("the start", ground(vec2(0.0, 2.0)))
        .walk_to("the road", ground(vec2(-0.5, 19.0)))
        .look_at(at(1.0, 6.5, 3.0))
        .picture("tower");
    tour.tap(KeyV).walk_to("the tower's foot", at(-5.0, 0.0, 0.0));
    tour.head_for(
        "the ledge",
        at(0.0, 0.0, 0.0),
        player_has(|it: &WalkerMotion| it.wall.is_some()),
    );
    tour.hold(KeyW).tap(Space).until("a mantle", 0.5, is_in(Mantle::MODE));
    tour.until("the ladder", 3.0, is_in(Climb::MODE)).until("half way up", 4.0, is_over(6.0));
    tour.release(KeyW).look_at(at(6.0, 5.0, 7.0)).picture("ladder").look_at(at(9.0, 6.0, 0.0));
    tour.hold(KeyW).until("the top", 4.0, player_has(WalkerMotion::is_grounded)).release(KeyW);
    tour.look_at(middle + site.up() * 5.0).picture("tower_top");

    tour.head_for("the star", site * tower::STAR, is_in(FollowCurve::MODE)).look_at(hull).wait(0.6);
    tour.picture("launch_star").until("the hull", 6.0, is_in(WallWalk::MODE));
    tour.until("a footing", 3.0, player_has(WalkerMotion::is_grounded)).wait(0.5);
    tour.pitch_to(-0.3).hold(KeyW).wait(1.6).release(KeyW).wait(0.4);
    tour.until("boots that hold", 0.1, is_in(WallWalk::MODE)).picture("hull");
    tour.hold(Space).until("the jetpack", 2.0, is_in(Jetpack::MODE)).wait(0.6).release(Space);
    tour.hold(KeyX).wait(1.2).look_at(hull).picture("jetpack").release(KeyX);

    // Out of the weightless place by its underside.
    tour.look_at(middle).hold(KeyW).until(
        "gravity",
        6.0,
        player_has(|it: &LocalGravity| it.up().is_some()),
    );
    tour.release(KeyW).until("the sea", 6.0, is_in(Swim::MODE));
    tour.until("air", 8.0, player_has(|swim: &SwimState| swim.at_surface)).wait(1.0);
    the_boat(tour);
    tour.walk_to("open water", sea::surface(vec2(5.0, 6.0)))
        .look_at(sea::surface(vec2(-9.0, -8.0)));
    tour.picture("swimming").tap(KeyV).look_at(ground(map::SEA)).hold(KeyW).wait(1.0);
    tour.until("a dive", 0.1, player_has(|it: &Immersion| it.is_under))
        .picture("diving")
        .release(KeyW)
        .pitch_to(0.5)
        .picture("from_below");
    tour.walk_to("the shore", ground(map::SEA + vec2(-17.0, -3.0)))
        .until("dry feet", 0.1, player_has(|it: &Immersion| it.share == 0.0))
        .look_at(middle)
        .picture("shore")
        .walk_to("the road", ground(vec2(0.0, 36.0)));
}

fn the_boat(tour: &mut Tour) {
    let is_aboard = |world: &mut World| {
        let ground = player(world).and_then(|player| world.get::<WalkerMotion>(player)?.ground);
        ground.is_some_and(|ground| world.get::<Boat>(ground.body).is_some())
    };
    let mooring = sea::surface(boat::MOORING);
    tour.head_for("the boat", mooring, is_aboard).walk_to("the boat's middle", mooring).wait(1.0);
    tour.until("a deck", 0.1, is_aboard)
        .until("a dry deck", 0.1, player_has(|it: &Immersion| it.share == 0.0))
        .pitch_to(-0.5)
        .picture("boat");
    let is_swimming = player_has(|swim: &SwimState| swim.at_surface);
    tour.head_for("overboard", sea::surface(boat::MOORING + Vec2::Y * 6.0), is_swimming);
}

fn the_yard(tour: &mut Tour) {
    let site = yard::site(&map::terrain());
    let at = move |place: Vec3| site * place;
    tour.walk_to("the start", ground(vec2(0.0, 2.0)))
        .walk_to("the yard", at(vec3(0.8, -0.8, 11.5)))
        .look_at(at(vec3(0.0, 1.0, 0.0)))
        .picture("yard_door");
    tour.walk_to("through the door", at(yard::DOOR + vec3(0.8, 0.0, -2.0)));
    tour.until("a turning door", 0.1, move |world| {
        let mut door = world.query_filtered::<&AngularVelocity, With<yard::Door>>();
        door.iter(world).any(|spin| spin.length() > 0.3)
    });
    tour.tap(KeyV).walk_to("over the bricks", at(vec3(0.4, 0.0, 0.5))).picture("yard_bricks");

    let [near_end, far_end] = [2.2, -2.0].map(|z| at(yard::SEESAW + Vec3::Z * z));
    tour.walk_to("the seesaw", at(yard::SEESAW.with_y(0.0) + Vec3::Z * 3.3))
        .walk_to("the seesaw's near end", near_end)
        .walk_to("the seesaw's far end", far_end);
    tour.until("a tipped seesaw", 3.0, |world| {
        let mut plank = world.query_filtered::<&Rotation, With<yard::Seesaw>>();
        plank.iter(world).any(|seesaw| yard::tip(seesaw, world.resource()) > 0.18)
    });
    tour.look_at(at(vec3(3.0, 0.0, 2.0))).picture("seesaw").tap(KeyV);

    tour.walk_to("the lift", at(yard::LIFT - Vec3::X * 2.0))
        .until("a lift on its way", 13.0, any(|lift: &yard::Lift| lift.height > 0.3))
        .until("the lift's arrival", 13.0, any(|lift: &yard::Lift| lift.height < 0.1))
        .walk_to("the lift's deck", at(yard::LIFT))
        .until("the top", 13.0, any(|lift: &yard::Lift| lift.height > 2.9))
        .walk_to("the tower", at(yard::TOWER_TOP + vec3(-0.7, 0.0, 0.7)));
    tour.look_at(at(vec3(-0.5, 0.0, 1.0))).picture("yard");
    tour.walk_to("the paving", at(vec3(0.5, 0.0, -3.5)))
        .walk_to("the door", at(yard::DOOR + vec3(-0.8, 0.0, -2.2)))
        .walk_to("the way out", at(vec3(-0.8, -0.7, 10.0)));
}

fn lens_chart(tour: &mut Tour) {
    tour.walk_to("the lawn", ground(map::LENS_CHART * 0.6))
        .walk_to("the chart", ground(map::LENS_CHART * 0.89));
    tour.wait(0.5).look_at(over(map::LENS_CHART, 1.9)).picture("lens_on");
    tour.tap(KeyL).tap(KeyL).picture("lens_off").tap(KeyL);
}

fn the_ruins(tour: &mut Tour) {
    let site = ruins::site(&map::terrain());
    let at = move |x, y, z| site * vec3(x, y, z);
    tour.walk_to("the ruins", at(-1.5, 0.0, 10.0)).look_at(at(0.5, 1.5, 0.0)).picture("ruins");
    tour.walk_to("the gate", at(0.0, 0.0, 5.5)).walk_to("the court", at(0.0, 0.0, 3.0));
    tour.hold(ControlLeft)
        .walk_to("the wall", at(-1.35, 0.0, 3.2))
        .wait(0.3)
        .walk_to("the corner", at(-1.1, 0.0, 1.4))
        .release(ControlLeft)
        .wait(0.5);
    tour.look_at(at(-0.95, 1.5, -3.8)).picture("behind_the_corner");
    tour.hold(KeyE).wait(0.5).until("a lean", 0.1, player_has(|lean: &Lean| lean.manual > 0.26));
    tour.picture("peeking").release(KeyE);

    tour.walk_to("the court", at(0.3, 0.0, 1.8)).walk_to("the passage", at(0.4, 0.0, -3.0));
    tour.hold(ControlLeft)
        .walk_to("the passage's inside", at(2.4, 0.0, -3.0))
        .release(ControlLeft)
        .wait(0.4);
    tour.until("a forced crouch", 0.1, player_has(|motion: &WalkerMotion| motion.crouching));
    tour.picture("low_passage").walk_to("the passage's mouth", at(0.2, 0.0, -3.0));

    tour.tap(KeyV).walk_to("the court", at(0.3, 0.0, 1.8)).walk_to("the wall", at(-3.5, 0.0, 2.4));
    tour.look_at(at(-2.0, 1.5, 9.0)).hold(KeyS).wait(0.6).release(KeyS).tap(KeyW).wait(0.5);
    let is_close =
        |rig: &CameraRig| rig.target_distance().is_some_and(|it| (0.25..1.5).contains(&it));
    tour.until("a camera clear of wall and body", 0.1, any(is_close)).picture("back_to_the_wall");
    tour.walk_to("the court", at(0.5, 0.0, 3.2)).walk_to("the stairs", at(4.1, 0.0, 3.3));
    tour.walk_to("the terrace", at(4.0, 2.0, -1.8))
        .look_at(at(0.0, 1.5, -9.0))
        .hold(KeyE)
        .wait(0.4);
    tour.picture("terrace")
        .release(KeyE)
        .walk_to("the court", at(0.0, 0.0, 2.0))
        .walk_to("the lawn", at(0.0, 0.0, 7.0));
}

fn the_pond(tour: &mut Tour) {
    let bank = vec2(pond::RADIUS + 1.6, 0.0);
    tour.walk_to("the pond", ground(map::POND - bank)).look_at(ground(map::POND + bank));
    tour.picture("pond").hold(KeyW).wait(0.6).release(KeyW).wait(0.4);
    let slides = player_has(|motion: &WalkerMotion| motion.velocity.length() > 2.0);
    tour.until("a slide", 0.1, slides).walk_to("the far bank", ground(map::POND + bank));
}

fn crates_and_deer(tour: &mut Tour) {
    let stack = ground(map::CRATES);
    tour.walk_to("the crates", ground(map::CRATES + vec2(0.0, 3.5)))
        .walk_to("a push", stack)
        .wait(0.6);
    tour.look_at(stack + vec3(2.0, 0.0, -3.0)).picture("crates");
    // They were stacked in one plane, across the way that the player came.
    let behind = map::terrain().site(map::CRATES).forward();
    tour.until("a moved crate", 1.0, move |world| {
        let mut crates = world.query_filtered::<&Position, With<Crate>>();
        crates.iter(world).any(|place| (place.0 - stack).dot(*behind) > 0.6)
    });
    carry_a_crate(tour);

    let lookout = ground(map::PASTURE + vec2(8.0, 6.0));
    tour.walk_to("the road", ground(vec2(0.0, -9.0))).walk_to("the road", ground(vec2(0.0, -26.0)));
    tour.walk_to("the pasture", lookout)
        .tap(KeyV)
        .walk_to("the hill", ground(map::PASTURE + vec2(5.0, 3.5)))
        .look_for(nearest::<Deer>(ground(map::PASTURE)));
    tour.until(
        "a tilted deer",
        5.0,
        any(|fit: &SlopeFit| fit.weight > 0.99 && fit.pitch.abs() > 0.2),
    );
    tour.picture("deer").then(|world| {
        let all = InspectorGizmos {
            fields: true,
            walkers: true,
            lean_probes: true,
            slope_probes: true,
            ball_forces: true,
        };
        world.insert_resource(all);
        world.insert_resource(NavGizmos { graph: true, paths: true });
    });
    tour.tap(Left).picture("gizmos").then(|world| {
        world.insert_resource(InspectorGizmos::default());
        world.insert_resource(NavGizmos::default());
    });
    tour.tap(KeyV)
        .walk_to("the road", ground(vec2(0.0, -26.0)))
        .walk_to("the road", ground(vec2(0.0, -12.5)));
}

fn carry_a_crate(tour: &mut Tour) {
    let nearest_crate = |world: &mut World| {
        let eye =
            player(world).and_then(|it| world.get::<Gaze>(it)).map_or(Vec3::ZERO, |it| it.eye);
        nearest::<Crate>(eye)(world)
    };
    let is_held = || any(|_: &HeldBy| true);
    tour.wait(1.0).look_for(nearest_crate).tap(KeyT).until("a crate in the hands", 0.5, is_held());
    tour.pitch_to(0.1).look_at(over(map::CRATES + vec2(-3.0, -9.0), 1.5)).wait(0.8);
    tour.until("a crate that is still held", 0.1, is_held()).picture("carrying");
    tour.tap(Left).until("a thrown crate", 0.5, move |world| !is_held()(world));
}

fn other_worlds(tour: &mut Tour) {
    let is_flung = || player_has(|_: &Flung| true);
    for world in SATELLITES {
        let pad = world.pose() * world.pad;
        tour.walk_to("the pads", ground(vec2(0.0, -12.5)))
            .head_for("a pad", ground(world.pad_at_home), is_flung())
            .look_at(world.pose().translation);
        let center = world.pose().translation;
        tour.until(
            "the approach",
            5.0,
            player_has(move |place: &Position| place.distance(center) < 30.0),
        );
        tour.picture(&format!("flight_to_{}", world.name));
        tour.until(world.name, 8.0, stands_on(world.name))
            .wait(0.8)
            .look_at(pad + world.pose().up() * 1.5);
        tour.picture(world.name);
        if world.name == "moon" {
            the_planetoids(tour);
        }
        tour.head_for("the pad home", pad, is_flung())
            .until("home", 8.0, stands_on("home"))
            .wait(0.5);
    }
    tour.walk_to("the start", ground(vec2(0.0, 3.0))).head_for(
        "the pad to space",
        ground(map::SPACE_PAD),
        is_flung(),
    );
    tour.until("space", 6.0, player_has(|gravity: &LocalGravity| gravity.field.is_none()));
    tour.look_at(vec3(0.0, 40.0, -40.0)).picture("space").until(
        "home from space",
        5.0,
        stands_on("home"),
    );
}

fn the_planetoids(tour: &mut Tour) {
    let hop = |tour: &mut Tour, name: &'static str, center: Vec3, radius: f32| {
        tour.head_for(name, center, is_below(center, radius)).hold(Space);
        tour.until(name, 4.0, stands_on(name)).release(Space).wait(0.6);
    };
    let stroll = |tour: &mut Tour, name: &str| {
        tour.pitch_to(0.0)
            .hold(KeyW)
            .wait(1.3)
            .release(KeyW)
            .pitch_to(-0.45)
            .wait(0.8)
            .picture(name);
    };
    for world in [GARDEN, DUNE] {
        hop(tour, world.name, world.center(), world.radius);
        stroll(tour, world.name);
    }
    hop(tour, GARDEN.name, GARDEN.center(), GARDEN.radius);
    hop(tour, "moon", MOON_CENTER, MOON_RADIUS);
}

fn round_the_world(tour: &mut Tour) {
    let lap = std::f32::consts::TAU * map::terrain().radius;
    let road = |twelfths: f32| vec2(0.0, -lap * twelfths / 12.0);
    tour.walk_to("the road", ground(vec2(0.0, -3.0)))
        .look_at(over(vec2(1.0, -20.0), 6.0))
        .picture("third_person");
    tour.tap(KeyV).hold(ShiftLeft);
    for twelfths in 1..=12_u8 {
        let along = f32::from(twelfths);
        tour.tap(Space).walk_to("the road round the world", ground(road(along)));
        if let Some((_, name)) =
            [(1, "dusk"), (5, "night"), (10, "hills")].into_iter().find(|stop| stop.0 == twelfths)
        {
            tour.look_at(over(road(along + 0.4), 3.0)).picture(name);
        }
    }
}
