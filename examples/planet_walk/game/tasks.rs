//! Things to try. Each is a run condition on what the plugins publish.

use avian3d::prelude::*;
use bevy::{ecs::schedule::SystemCondition, prelude::*};
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::Terrain;

use super::{
    animals::Deer,
    hull, map,
    pads::Flung,
    pitch::Goal,
    planetoids::GARDEN,
    player::Player,
    yard::{self, Seesaw},
};

pub struct Task {
    pub title: &'static str,
    pub hint: &'static str,
    /// The list points to the nearest of these.
    pub places: Vec<Vec3>,
    pub is_done: bool,
}

#[derive(Resource, Default)]
pub struct Tasks(pub Vec<Task>);

#[derive(Event)]
pub struct TaskDone;

type Me<'w, 's, D> = Single<'w, 's, D, With<Player>>;

pub(super) fn plugin(app: &mut App) {
    let terrain = map::terrain();
    let at = |place| terrain.site(place).translation;
    app.init_resource::<Tasks>();
    let jump = ["Walk up the road, and jump", "WASD walks, Shift runs, Space jumps."];
    add(app, jump, [at(vec2(0.0, -5.0))], is_jumping_on_the_road);
    let hop = [
        "Fly to the moon, hop to the garden",
        "Take the moon's pad. There, jump while the green world is overhead.",
    ];
    add(app, hop, [at(map::MOON_PAD), GARDEN.center()], is_in_the_garden);
    let kick = ["Curl a ball into the goal", "Z and C set the curl. Hold G to aim, and click."];
    add(app, kick, [at(map::KICK_SPOT)], |goal: Single<&Goal>| goal.scored > 0);
    let peek = ["Peek round a wall in the ruins", "V straps on the body camera. Q and E lean."];
    add(app, peek, [at(map::RUINS)], is_peeking);
    let deer = ["Meet the deer", "They find their own way, and lie along the slope."];
    add(app, deer, [at(map::PASTURE)], is_beside_a_deer);
    let seesaw = ["Tip the seesaw in the yard", "Push through the door. You weigh 80 kg."];
    add(app, seesaw, [at(map::YARD)], has_tipped_the_seesaw);
    let board = [
        "Climb the tower, board the hull",
        "Jump at the ledge, climb, and walk into the star. Up there, hold Space to fly.",
    ];
    add(app, board, [at(map::TOWER), hull::center()], |motion: Me<&WalkerMotion>| {
        motion.is_grounded() && motion.mode == Some(WallWalk::MODE)
    });
    let dive = ["Dive to the reef", "Look down, and swim."];
    add(app, dive, [at(map::SEA)], |wet: Me<&Immersion>| wet.is_under);
    let space = ["See the planet from space", "Step on the pad, and look down."];
    add(app, space, [at(map::SPACE_PAD)], |gravity: Me<&LocalGravity>, flung: Query<&Flung>| {
        gravity.field.is_none() && !flung.is_empty()
    });
    let tune = ["Open the inspector with F1", "Every setting is in it, and changes at once."];
    add(app, tune, [], |inspector: Res<Inspector>| inspector.open);
}

fn add<M>(
    app: &mut App,
    [title, hint]: [&'static str; 2],
    places: impl Into<Vec<Vec3>>,
    is_met: impl SystemCondition<M>,
) {
    let mut tasks = app.world_mut().resource_mut::<Tasks>();
    let index = tasks.0.len();
    tasks.0.push(Task { title, hint, places: places.into(), is_done: false });
    let is_open = move |tasks: Res<Tasks>| !tasks.0[index].is_done;
    let tick = move |mut tasks: ResMut<Tasks>, mut commands: Commands| {
        tasks.0[index].is_done = true;
        info!("Done: {title}");
        commands.trigger(TaskDone);
    };
    app.add_systems(FixedUpdate, tick.run_if(is_open.and_then(is_met)));
}

fn is_jumping_on_the_road(
    player: Me<(&Position, &WalkerMotion, &WalkerState, Has<Flung>)>,
    terrain: Res<Terrain>,
) -> bool {
    let (position, motion, state, is_flung) = *player;
    let is_rising = motion.air_time > 0.1 && motion.velocity.dot(state.up()) > 1.0;
    is_rising && !is_flung && position.distance(terrain.site(map::START).translation) > 3.0
}

fn is_in_the_garden(player: Me<(&WalkerMotion, &Position)>) -> bool {
    player.0.is_grounded() && player.1.distance(GARDEN.center()) < GARDEN.radius + 1.2
}

fn is_peeking(
    player: Me<(&Position, &Lean)>,
    chasing: Query<&ChaseCam>,
    terrain: Res<Terrain>,
) -> bool {
    let is_there = || player.0.distance(terrain.site(map::RUINS).translation) < 8.0;
    player.1.manual.abs() > 0.2 && chasing.is_empty() && is_there()
}

fn is_beside_a_deer(player: Me<&Position>, herd: Query<&Position, With<Deer>>) -> bool {
    herd.iter().any(|deer| deer.distance(player.0) < 4.5)
}

fn has_tipped_the_seesaw(
    motion: Me<&WalkerMotion>,
    seesaws: Query<&Rotation, With<Seesaw>>,
    terrain: Res<Terrain>,
) -> bool {
    let seesaw = motion.ground.and_then(|ground| seesaws.get(ground.body).ok());
    seesaw.is_some_and(|seesaw| yard::tip(seesaw, &terrain) > 0.1)
}
