//! A bot that plays through the same controls and requests as a person, on what a client knows.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

use crate::{
    level::{Cover, ground_distance},
    rules::*,
};

/// It heads for the exit after this many containers, or with less health or ammo than this.
const CONTAINERS_TO_SEARCH: usize = 4;
const LEAST_HEALTH: u8 = 50;
const LEAST_AMMO: u8 = 4;
/// With the same goal for this many seconds, it is stuck.
const PATIENCE: f32 = 90.0;
/// The seconds that it waits for the answer to a request.
const ANSWER_TIME: f32 = 0.5;
/// How fast it turns its view, in rad/s.
const TURN_RATE: f32 = 5.0;
/// It shoots at a zombie that comes for it from this many metres.
const SHOOTING_DISTANCE: f32 = 9.0;

/// Put on a player, this plays them.
#[derive(Component, Default)]
// It goes by its controls, as a person does, so it only asks the way.
#[require(Prompt, Navigator { steers: false, ..default() })]
pub struct Bot {
    searched: Vec<Entity>,
    goal: Option<Entity>,
    /// The seconds since it chose that goal, and since its last request.
    clocks: Clocks,
}

#[derive(Default)]
struct Clocks {
    goal: f32,
    request: f32,
}

impl Bot {
    /// Whether it has failed for too long to get where it wants.
    pub fn is_stuck(&self) -> bool {
        self.clocks.goal > PATIENCE
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(
        FixedPreUpdate,
        (choose_goals, use_goals, steer).chain().in_set(RuleSystems::Gather),
    );
}

fn choose_goals(
    mut bots: Query<(&mut Bot, &mut Navigator, &Gaze, &Fate, &Health, &Gun, Option<&InRound>)>,
    usables: Query<(Entity, &Usable, Has<Exit>, Option<&InRound>)>,
    time: Res<Time>,
) {
    for (mut bot, mut navigator, gaze, fate, health, gun, round) in &mut bots {
        // Before its first tick it has no eye.
        if *fate != Fate::Alive || gaze.eye == Vec3::ZERO {
            continue;
        }
        let Bot { searched, goal, clocks } = &mut *bot;
        for clock in [&mut clocks.goal, &mut clocks.request] {
            *clock += time.delta_secs();
        }
        let is_leaving = searched.len() >= CONTAINERS_TO_SEARCH
            || health.0 < LEAST_HEALTH
            || gun.ammo < LEAST_AMMO;
        let cost = |entity: Entity, usable: &Usable, is_exit: bool| {
            // It doesn't change its mind on the way.
            let distance = if Some(entity) == *goal { 0.0 } else { gaze.eye.distance(usable.at) };
            (is_exit != is_leaving, distance as u32)
        };
        let best = usables
            .iter()
            .filter(|(entity, .., its_round)| *its_round == round && !searched.contains(entity))
            .min_by_key(|&(entity, usable, is_exit, _)| cost(entity, usable, is_exit));
        let Some((best, usable, ..)) = best else {
            continue;
        };
        if goal.replace(best) != Some(best) {
            (clocks.goal, navigator.goal) = (0.0, NavGoal::Point(usable.at));
        }
    }
}

/// The next move that makes the pack worth more.
fn trade(pack: &Stock, container: u32, stock: &Stock) -> Option<Request> {
    let best = stock.items.iter().max_by_key(|item| item.value)?;
    if !pack.is_full() {
        return Some(Request::Take { container, item: best.serial });
    }
    let worst = pack.items.iter().min_by_key(|item| item.value)?;
    (worst.value < best.value && !stock.is_full())
        .then_some(Request::Put { container, item: worst.serial })
}

fn use_goals(
    mut bots: Query<(Entity, &mut Bot, &Prompt, &Stock)>,
    containers: Query<(&Container, &Stock)>,
    mut asked: MessageWriter<Asked>,
) {
    for (player, mut bot, prompt, pack) in &mut bots {
        let Some(goal) = bot.goal.filter(|&goal| prompt.0 == Some(goal)) else {
            continue;
        };
        if bot.clocks.request < ANSWER_TIME {
            continue;
        }
        let request = match containers.get(goal) {
            Ok((container, stock)) => trade(pack, container.id, stock),
            Err(_) => Some(Request::Extract),
        };
        if let Some(request) = request {
            bot.clocks.request = 0.0;
            asked.write(Asked { player, request });
        } else {
            bot.searched.push(goal);
        }
    }
}

fn steer(
    mut bots: Query<(
        (&Bot, &NavigatorState),
        &mut Controls,
        (&Gaze, &WalkerState, &Gun),
        Option<&InRound>,
    )>,
    zombies: Query<(&Place, &Playing, Option<&InRound>), With<Zombie>>,
    usables: Query<&Usable>,
    cover: Cover,
    time: Res<Time>,
) {
    for ((bot, progress), mut controls, (&Gaze { eye, .. }, state, gun), round) in &mut bots {
        let Some(goal) = bot.goal.and_then(|goal| usables.get(goal).ok()) else {
            continue;
        };
        let threats = zombies.iter().filter(|(_, playing, its_round)| {
            *its_round == round && matches!(playing.clip, Clip::Run | Clip::Attack | Clip::Stagger)
        });
        let threat = threats
            .map(|(place, ..)| place.position + place.up() * 1.35)
            .filter(|&chest| chest.distance(eye) < SHOOTING_DISTANCE && cover.is_open(eye, chest))
            .min_by(|a, b| a.distance(eye).total_cmp(&b.distance(eye)));
        let is_near = |distance: f32| {
            ground_distance(eye, goal.at) < distance && goal.is_in_reach(eye, &cover)
        };
        let way = Some(progress.direction()).filter(|way| *way != Vec3::ZERO && !is_near(1.3));

        let aim = threat.filter(|_| gun.ammo > 0);
        let sight = aim.or((is_near(3.0) || way.is_none()).then_some(goal.at));
        let (mut look, mut wanted) = (controls.look, controls.look);
        wanted.face(sight.map(|point| point - eye).or(way).unwrap_or_default(), state);
        let turn =
            vec2(Rot2::radians(wanted.yaw - look.yaw).as_radians(), wanted.pitch - look.pitch);
        let step = turn.clamp_length_max(TURN_RATE * time.delta_secs());
        look.turn(step.x, step.y);

        let heading = state.frame() * Quat::from_rotation_y(look.yaw);
        let movement = (heading.inverse() * way.unwrap_or_default()).xz() * vec2(1.0, -1.0);
        let run = threat.is_some() || progress.remaining().is_some_and(|metres| metres > 12.0);
        *controls = Controls {
            fire: aim.is_some() && turn.length() < 0.05,
            flashlight: true,
            ..Controls::walking(&WalkIntent { movement, run, ..default() }, look)
        };
    }
}
