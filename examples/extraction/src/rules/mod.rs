//! The game, as fixed-tick systems over components.
//!
//! What has an [`InRound`] is decided in this app. A client's copies have none, so the same systems
//! leave them alone there, apart from moving the player's own walker and gun.

mod clips;
mod effects;
mod gun;
mod hits;
mod loot;
mod place;
mod player;
mod reach;
mod round;
mod stone;
mod zombie;

use std::time::Duration;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use lightyear::avian3d::plugin::LightyearAvianPlugin;

pub use clips::{Clip, Marker, Playing};
pub use effects::{Effect, Happened};
pub use gun::{Fired, Gun, MUZZLE};
pub use hits::{Health, ViewLag};
pub use loot::{Asked, Container, Denial, Exit, Item, Request, Stock};
pub use place::{Place, Posture};
pub use player::{Controls, Fate, Player, player_body};
pub use reach::{Prompt, Usable};
pub use round::{
    InRound, MOST_ROUNDS, Roster, Round, RoundPlan, Score, drop_out, spawn_container, spawn_player,
    spawn_round, spawn_zombie, start_round,
};
pub use stone::{MOST_CURL, Stone, stone_shot};
pub use zombie::{CHASE_TIME, Memory, Zombie};

/// The length of a tick.
pub const TICK: Duration = Duration::from_micros(15_625);

/// The stages of a tick, in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RuleSystems {
    /// In `FixedPreUpdate`, and never in a rollback: devices and bots write [`Controls`].
    Gather,
    /// In `FixedUpdate`: controls and requests are obeyed, and zombies make up their minds.
    Decide,
    /// In `FixedPostUpdate`, once walkers have moved: shots, throws, and what others get to see.
    Resolve,
}

/// The rules, and the physics under them. They need a [`Level`](crate::level::Level).
pub fn plugin(app: &mut App) {
    // Lightyear takes over the link to `Transform`, and the game eases what it draws itself.
    let physics = PhysicsPlugins::default()
        .build()
        .disable::<PhysicsTransformPlugin>()
        .disable::<PhysicsInterpolationPlugin>();
    let sync = LightyearAvianPlugin { register_physics_components: false, ..default() };
    app.add_plugins((physics, sync, NavigationPlugin, MagnusProjectilePlugin, crate::bot::plugin))
        .insert_resource(Time::<Fixed>::from_duration(TICK))
        .add_message::<Asked>()
        .add_message::<Happened>()
        .configure_sets(
            FixedPreUpdate,
            RuleSystems::Gather.run_if(not(resource_exists::<ReplayingTicks>)),
        )
        .configure_sets(
            FixedPostUpdate,
            RuleSystems::Resolve.after(WalkerSystems::Pose).before(PhysicsSystems::Writeback),
        )
        .add_systems(
            FixedUpdate,
            (
                crate::level::open_to_navigators,
                player::obey_controls,
                loot::answer_requests,
                zombie::think(),
            )
                .chain()
                .in_set(RuleSystems::Decide),
        )
        .add_systems(
            FixedPostUpdate,
            (
                (place::publish_walkers, place::publish_postures, place::publish_stones),
                (hits::extend_trails, gun::work_guns, stone::throw_stones),
                (reach::find_prompts, player::kill_players, round::keep_score),
            )
                .chain()
                .in_set(RuleSystems::Resolve),
        )
        .add_observer(crate::level::make_solid)
        .add_observer(hits::judge_shot)
        .add_observer(stone::clatter)
        .add_observer(player::stamp)
        .add_observer(zombie::hear);
}
