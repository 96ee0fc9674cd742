//! Starts and ends games, and ties the camera and the devices to the player's own walker.

use std::net::{Ipv4Addr, Ipv6Addr};

use bevy::{post_process::bloom::Bloom, prelude::*, window::WindowCloseRequested};
use bevy_planetwalk::prelude::*;

use super::{Form, sounds::Sounds};
use crate::{
    bot::Bot,
    interrupt::{INTERRUPTED, Interrupt},
    items::Items,
    level::{self, Level, LevelPart},
    net::{
        checked_name,
        client::{self, Ticket},
        parse_address,
        server::{Host, Settings},
    },
    rules::{Player, Prompt, Round, RoundPlan, start_round},
};

/// The player at this window.
#[derive(Component)]
pub struct Own;

/// How rounds at this window go.
#[derive(Resource, Default)]
pub struct SoloSettings {
    /// The next solo round's seed. Without one it is random.
    pub seed: Option<u64>,
    /// The bot plays.
    pub autoplay: bool,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<SoloSettings>()
        .add_systems(PreStartup, spawn_camera)
        .add_systems(Update, (adopt_player, orbit_planet, leave_before_exit));
}

/// Ends any game, and starts a round for one. It opens no port.
pub fn start_solo(world: &mut World) {
    leave(world);
    let seed = world.resource_mut::<SoloSettings>().seed.take();
    let plan = RoundPlan::solo(seed.unwrap_or_else(|| fastrand::u64(..)));
    level::spawn(world);
    start_round(world, &world.resource::<Items>().clone(), &plan);
}

fn ticket(form: &Form) -> Result<Ticket, String> {
    let name = checked_name(&form.name).map_err(|refusal| refusal.to_string())?;
    Ok(Ticket { secret: form.secret.clone(), ..Ticket::new(parse_address(&form.address)?, name) })
}

pub(super) fn join(world: &mut World) -> Result<(), String> {
    let ticket = ticket(world.resource::<Form>())?;
    leave(world);
    client::connect(world, ticket);
    Ok(())
}

pub(super) fn host(world: &mut World) -> Result<(), String> {
    let mut ticket = ticket(world.resource::<Form>())?;
    leave(world);
    let secret = Some(ticket.secret.clone());
    let settings = Settings { address: ticket.address, secret, ..default() };
    let (items, level) = (world.resource::<Items>().clone(), world.resource::<Level>().clone());
    let host = Host::start(settings, items, level).map_err(|error| error.to_string())?;
    ticket.address = host.address;
    ticket.secret = host.made_up_secret.clone().unwrap_or(ticket.secret);
    if host.address.ip().is_unspecified() {
        let (v4, v6) = (Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into());
        ticket.address.set_ip(if host.address.is_ipv4() { v4 } else { v6 });
    }
    world.insert_resource(host);
    client::connect(world, ticket);
    Ok(())
}

/// Ends whatever game there is.
pub(super) fn leave(world: &mut World) {
    client::disconnect(world);
    world.remove_resource::<Host>();
    let mut own = world.query_filtered::<Entity, Or<(With<Round>, With<LevelPart>)>>();
    for entity in own.iter(world).collect::<Vec<_>>() {
        world.despawn(entity);
    }
}

/// The other side is told in the rest of this frame, which may be the last.
fn leave_before_exit(
    mut closing: MessageReader<WindowCloseRequested>,
    interrupt: Option<Res<Interrupt>>,
    mut commands: Commands,
) {
    let is_interrupted = interrupt.is_some_and(|interrupt| interrupt.is_raised());
    if closing.read().count() > 0 || is_interrupted {
        commands.queue(leave);
    }
    if is_interrupted {
        commands.write_message(AppExit::from_code(INTERRUPTED));
    }
}

fn spawn_camera(mut commands: Commands) {
    // Rodio makes the further ear the louder, so the two change places.
    let ears = SpatialListener::new(-0.3);
    let lens = (Lens::default(), Bloom::NATURAL);
    commands.spawn((Camera3d::default(), BodyCam::default(), lens, ears));
}

/// Of the players that a window knows, only its own has a walker.
fn adopt_player(
    player: Single<Entity, (With<Player>, With<Walker>, Without<Own>)>,
    camera: Single<Entity, With<BodyCam>>,
    settings: Res<SoloSettings>,
    sounds: Res<Sounds>,
    mut commands: Commands,
) {
    let steps = FootstepSounds { sounds: sounds.steps.clone(), volume: 0.5, ..default() };
    commands
        .entity(*player)
        .insert((Own, WalkAction::default_input_map(), Prompt::default(), steps))
        .insert_if(Bot::default(), || settings.autoplay);
    commands.entity(*camera).insert(CameraOf(*player));
}

/// The backdrop of the menus.
fn orbit_planet(
    mut camera: Single<&mut Transform, (With<BodyCam>, Without<CameraOf>)>,
    level: Res<Level>,
    time: Res<Time>,
) {
    let ruin = level.layout.ruins.first().copied().unwrap_or_default();
    let around = Quat::from_rotation_y(0.6 + 0.04 * time.elapsed_secs_wrapped());
    **camera = Transform::from_translation(ruin * (around * vec3(0.0, 7.0, 13.0)))
        .looking_at(ruin * (around * vec3(-5.0, 2.0, 0.0)), ruin.up());
}
