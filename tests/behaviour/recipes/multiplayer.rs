//! Split screen and networking.

use bevy::{
    input::gamepad::{GamepadConnection, GamepadConnectionEvent},
    window::PrimaryWindow,
};
use leafwing_input_manager::prelude::*;

use super::{
    code::{
        networking::{self, PlayerInput, Prediction, RemotePlayer},
        split_screen::{self, PlayerStart, Screen},
    },
    stage::*,
};
use crate::support::{harness::*, scenes::*};

fn set_connected(sim: &mut Sim, gamepad: Entity, is_connected: bool) {
    let connection = match is_connected {
        true => {
            GamepadConnection::Connected { name: "pad".into(), vendor_id: None, product_id: None }
        }
        false => GamepadConnection::Disconnected,
    };
    sim.world_mut().write_message(GamepadConnectionEvent::new(gamepad, connection));
    sim.frames(2);
}

/// Each camera's player and viewport, in the order of joining.
fn screens(sim: &mut Sim) -> (Vec<Entity>, Vec<[u32; 4]>) {
    let mut cameras = sim.world_mut().query_filtered::<(&Camera, &CameraOf), With<Screen>>();
    let mut cameras = Vec::from_iter(cameras.iter(sim.world()));
    cameras.sort_by_key(|(camera, _)| camera.order);
    let screens = cameras.into_iter().map(|(camera, player)| {
        let viewport = camera.viewport.as_ref().unwrap();
        let (corner, size) = (viewport.physical_position, viewport.physical_size);
        (player.0, [corner.x, corner.y, size.x, size.y])
    });
    screens.unzip()
}

#[test]
fn each_gamepad_has_its_own_player_and_part_of_the_window() {
    for mut sim in floors_with(split_screen::plugin) {
        let start = PlayerStart(sim.stage * at(0.0, 1.0, 0.0));
        sim.insert_resource(start);
        sim.spawn((Window::default(), PrimaryWindow));
        let pads = [(); 3].map(|_| sim.spawn(()));
        set_connected(&mut sim, pads[0], true);
        assert_eq!(screens(&mut sim).1, [[0, 0, 1280, 720]]);
        set_connected(&mut sim, pads[1], true);
        assert_eq!(screens(&mut sim).1, [[0, 0, 640, 720], [640, 0, 640, 720]]);
        set_connected(&mut sim, pads[1], false);
        set_connected(&mut sim, pads[1], true);
        set_connected(&mut sim, pads[2], true);
        let (players, viewports) = screens(&mut sim);
        assert_eq!(viewports, [[0, 0, 640, 360], [640, 0, 640, 360], [0, 360, 640, 360]]);

        GamepadStick::LEFT.set_axis_pair_as_gamepad(sim.world_mut(), Vec2::Y, Some(pads[1]));
        sim.run(1.5);
        for (player, z) in players.into_iter().zip([0.0, -7.0, 0.0]) {
            assert_near!(sim.place(player).z, z, 0.4);
            let camera = sim.get::<Cameras>(player).iter().next().unwrap();
            assert_near!(sim.drawn(camera).translation.z - sim.place(player).z, 4.0, 0.7);
        }
    }
}

/// A client and a server on a planet, with packets of bytes between them.
struct Link {
    client: Sim,
    server: Sim,
    local: Entity,
    remote: Entity,
    /// Packets under way: the frame in which each arrives, and whether it is for the server.
    packets: Vec<(u32, bool, Vec<u8>)>,
    frame: u32,
    /// In frames, each way.
    latency: u32,
    random: fastrand::Rng,
}

#[derive(Resource, Default)]
struct ReplayedTicks(u32);

impl Link {
    fn new(fps: f64) -> Self {
        let [mut client, mut server] = [0, 5].map(|spare_entities| {
            let mut sim = Sim::at_fps(fps);
            sim.stage.rotation = odd_tilt();
            // The two worlds number their entities differently.
            (0..spare_entities).for_each(|_| _ = sim.spawn(()));
            let planet = sim.planet(Vec3::ZERO, 10.0);
            sim.insert(planet, Name::new("Planet"));
            sim
        });
        let (local, remote) = (client.player(0.0, 10.0, 0.0), server.walker(0.0, 10.0, 0.0));
        networking::client_plugin(&mut client);
        networking::server_plugin(&mut server);
        client.insert_resource(Prediction::new(local)).init_resource::<ReplayedTicks>();
        let count = |mut replayed: ResMut<ReplayedTicks>| replayed.0 += 1;
        client.add_systems(FixedUpdate, count.run_if(resource_exists::<ReplayingTicks>));
        server.insert(remote, RemotePlayer::default());
        let random = fastrand::Rng::with_seed(1);
        Self { client, server, local, remote, packets: vec![], frame: 0, latency: 4, random }
    }

    /// Each packet takes up to `jitter` frames longer than the latency, and a fraction `loss` of them is lost.
    fn run(&mut self, frames: u32, jitter: u32, loss: f32) {
        for _ in 0..frames {
            self.frame += 1;
            self.client.update();
            self.server.update();
            let mut prediction = self.client.world_mut().resource_mut::<Prediction>();
            let mut remote = self.server.edit::<RemotePlayer>(self.remote);
            let inputs = Some((true, postcard::to_allocvec(&prediction.outgoing).unwrap()));
            let state =
                remote.outgoing.take().map(|it| (false, postcard::to_allocvec(&it).unwrap()));
            for (is_input, bytes) in inputs.into_iter().chain(state) {
                if self.random.f32() >= loss {
                    let arrival = self.frame + self.latency + self.random.u32(0..=jitter);
                    self.packets.push((arrival, is_input, bytes));
                }
            }
            for (_, is_input, bytes) in self.packets.extract_if(.., |it| it.0 <= self.frame) {
                if is_input {
                    remote.receive(postcard::from_bytes::<Vec<PlayerInput>>(&bytes).unwrap());
                } else {
                    prediction.incoming = Some(postcard::from_bytes(&bytes).unwrap());
                }
            }
        }
    }

    /// Weaves and jumps for 120 frames, and comes to rest.
    fn play(&mut self, jitter: u32, loss: f32) {
        self.client.press(KeyCode::KeyW);
        for turn in [30.0, -50.0, 20.0] {
            self.client.turn_mouse(turn, 0.0);
            self.client.press(KeyCode::Space);
            self.run(20, jitter, loss);
            self.client.release(KeyCode::Space);
            self.run(20, jitter, loss);
        }
        self.client.release(KeyCode::KeyW);
        self.run(120, jitter, loss);
    }

    fn take_replayed_ticks(&mut self) -> u32 {
        std::mem::take(&mut self.client.world_mut().resource_mut::<ReplayedTicks>().0)
    }

    fn disagreement(&self) -> f32 {
        self.client.position(self.local).distance(self.server.position(self.remote))
    }
}

#[test]
fn a_client_moves_at_once_and_on_a_steady_link_is_never_corrected() {
    let mut link = Link::new(64.0);
    link.run(30, 0, 0.0);
    link.client.press(KeyCode::KeyW);
    link.run(3, 0, 0.0);
    assert!(link.client.place(link.local).z < -0.03);
    assert_near!(link.server.place(link.remote).z, 0.0, 1e-4);
    link.play(0, 0.0);
    assert!(link.server.place(link.remote).z < -5.0);
    assert_near!(link.disagreement(), 0.0, 0.001);
    assert_eq!(link.take_replayed_ticks(), 0);
}

#[test]
fn on_a_bad_link_a_client_follows_a_knock_back_that_only_the_server_knew_of() {
    for fps in [41.0, 90.0] {
        let mut link = Link::new(fps);
        link.server.record::<Jumped>();
        link.play(3, 0.2);
        assert!(!link.server.recorded::<Jumped>().is_empty());
        assert_near!(link.disagreement(), 0.0, 0.01);

        link.take_replayed_ticks();
        let (start, look) =
            (link.client.position(link.local), *link.client.get::<Look>(link.local));
        let push =
            link.server.up(link.remote) * 3.0 + link.server.motion(link.remote).forward * 5.0;
        link.server.edit::<WalkerState>(link.remote).knock_back(push);
        link.run(150, 3, 0.2);
        assert!(link.client.position(link.local).distance(start) > 2.0);
        assert_near!(link.disagreement(), 0.0, 0.01);
        let replayed = link.take_replayed_ticks();
        assert!((1..64).contains(&replayed), "{replayed} ticks were replayed");
        assert_eq!(*link.client.get::<Look>(link.local), look);
        assert_eq!(take_warnings(), [""; 0]);
    }
}

#[test]
fn a_client_is_corrected_on_a_link_without_delay_and_after_an_outage() {
    // At this frame rate, the answer to one tick arrives before the next.
    let mut link = Link { latency: 0, ..Link::new(256.0) };
    link.run(40, 0, 0.0);
    let push = link.server.staged(Vec3::X * 5.0);
    link.server.edit::<WalkerState>(link.remote).knock_back(push);
    link.run(80, 0, 0.0);
    assert!(link.client.place(link.local).x > 0.2);
    assert_near!(link.disagreement(), 0.0, 0.01);

    let mut link = Link::new(64.0);
    link.client.press(KeyCode::KeyW);
    link.run(20, 0, 0.0);
    link.client.release(KeyCode::KeyW);
    link.run(100, 0, 1.0);
    assert!(link.disagreement() > 5.0);
    link.run(60, 0, 0.0);
    assert_near!(link.disagreement(), 0.0, 0.01);
}
