//! The game as a player has it, with real input events, but with nothing drawn.

mod figures;
mod pages;

use std::{sync::RwLockReadGuard, time::Duration};

use bevy::{
    input::{
        ButtonState,
        gamepad::*,
        keyboard::{Key, KeyboardInput, NativeKeyCode},
        mouse::MouseButtonInput,
    },
    log::LogPlugin,
    render::{RenderPlugin, settings::WgpuSettings, sync_world::SyncWorldPlugin},
    time::TimeUpdateStrategy,
    window::{PrimaryWindow, WindowEvent},
    winit::WinitPlugin,
};
use planetwalk_extraction::{
    items::find_assets,
    window::{self, Own, Page, SoloSettings},
};
use planetwalk_scenery::tour::Control;

use crate::arena::*;

#[derive(Deref, DerefMut)]
struct Game {
    #[deref]
    app: App,
    window: Entity,
    _share: RwLockReadGuard<'static, ()>,
}

impl Game {
    fn new(fps: f64) -> Self {
        let _share = share_processor();
        let render_creation = WgpuSettings { backends: None, ..default() }.into();
        // With no renderer Bevy leaves this plugin out, but its lights still need it.
        let engine =
            DefaultPlugins.set(RenderPlugin { render_creation, ..default() }).add(SyncWorldPlugin);
        let mut app = window::app(
            engine.disable::<WinitPlugin>().disable::<LogPlugin>(),
            &find_assets(),
            items(),
        );
        app.insert_resource(SoloSettings { seed: Some(1), autoplay: false }).insert_resource(
            TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / fps)),
        );
        app.finish();
        app.cleanup();
        let window = app
            .world_mut()
            .query_filtered::<Entity, With<PrimaryWindow>>()
            .single(app.world())
            .unwrap();
        let mut game = Self { app, window, _share };
        game.frames(3);
        game
    }

    /// In a solo round with no zombies.
    fn playing(fps: f64) -> Self {
        let mut game = Self::new(fps);
        game.click("Play alone");
        for zombie in game.entities::<Zombie>() {
            game.world_mut().despawn(zombie);
        }
        game.run(0.2);
        assert_eq!(game.page(), Page::Game);
        game
    }

    fn frames(&mut self, count: usize) {
        (0..count).for_each(|_| self.update());
    }

    fn run(&mut self, seconds: f32) {
        let end = self.world().resource::<Time>().elapsed_secs() + seconds;
        while self.world().resource::<Time>().elapsed_secs() < end {
            self.update();
        }
    }

    fn entities<C: Component>(&mut self) -> Vec<Entity> {
        self.world_mut().query_filtered::<Entity, With<C>>().iter(self.world()).collect()
    }

    fn player(&mut self) -> Entity {
        self.entities::<Own>()[0]
    }

    fn own<C: Component + Clone>(&mut self) -> C {
        let player = self.player();
        self.world().get::<C>(player).unwrap().clone()
    }

    fn page(&self) -> Page {
        self.world().resource::<Page>().clone()
    }

    fn set(&mut self, control: impl Control, state: ButtonState) {
        control.send(self.app.world_mut(), state, self.window);
    }

    /// Down and up within one frame.
    fn tap(&mut self, control: impl Control) {
        self.set(control, ButtonState::Pressed);
        self.set(control, ButtonState::Released);
        self.frames(4);
    }

    /// The middle of a text that shows and has these words.
    fn find(&mut self, words: &str) -> Option<Vec2> {
        let mut texts =
            self.world_mut().query::<(&Text, &UiGlobalTransform, &InheritedVisibility)>();
        let found = texts.iter(self.world()).find(|found| found.0.contains(words) && found.2.get());
        found.map(|found| found.1.translation)
    }

    #[track_caller]
    fn click(&mut self, words: &str) {
        let position = self.find(words).expect(words);
        self.click_at(position);
    }

    fn type_key(&mut self, logical_key: Key) {
        let text = if let Key::Character(text) = &logical_key { Some(text.clone()) } else { None };
        let (key_code, window) = (KeyCode::Unidentified(NativeKeyCode::Unidentified), self.window);
        for state in [ButtonState::Pressed, ButtonState::Released] {
            let (logical_key, text) = (logical_key.clone(), text.clone());
            self.world_mut().write_message(KeyboardInput {
                key_code,
                logical_key,
                state,
                text,
                repeat: false,
                window,
            });
            self.update();
        }
    }

    fn click_at(&mut self, position: Vec2) {
        let window = self.window;
        self.world_mut().write_message(WindowEvent::CursorMoved(CursorMoved {
            window,
            position,
            delta: None,
        }));
        self.frames(2);
        for state in [ButtonState::Pressed, ButtonState::Released] {
            let input = MouseButtonInput { button: MouseButton::Left, state, window };
            self.world_mut().write_message(WindowEvent::MouseButtonInput(input));
            self.set(MouseButton::Left, state);
            self.frames(1);
        }
        self.frames(5);
    }

    fn plug_in_gamepad(&mut self) {
        let gamepad = self.world_mut().spawn_empty().id();
        let connection =
            GamepadConnection::Connected { name: "pad".into(), vendor_id: None, product_id: None };
        self.world_mut().write_message(GamepadConnectionEvent::new(gamepad, connection));
        self.frames(1);
    }

    fn push(&mut self, button: GamepadButton) {
        let gamepad = self.entities::<Gamepad>()[0];
        for value in [1.0, 0.0] {
            let event = RawGamepadButtonChangedEvent::new(gamepad, button, value);
            self.world_mut().write_message(RawGamepadEvent::Button(event));
            self.frames(1);
        }
        self.run(0.35);
    }

    /// Puts the player before the first thing with a `C`, and turns them to it.
    fn approach<C: Component>(&mut self) -> Entity {
        let (player, thing) = (self.player(), self.entities::<C>()[0]);
        let at = self.world().get::<Usable>(thing).unwrap().at;
        let spot = planetwalk_extraction::level::Level::ruins().free_place(at).unwrap();
        teleport(self.world_mut(), player, spot);
        self.run(0.3);
        self.face(at);
        thing
    }

    fn face(&mut self, point: Vec3) {
        let (player, eye, state) =
            (self.player(), self.own::<Gaze>().eye, self.own::<WalkerState>());
        self.world_mut().get_mut::<Look>(player).unwrap().face(point - eye, &state);
        self.run(0.2);
    }
}

#[test]
fn a_sound_on_the_right_is_louder_in_the_right_channel() {
    use rodio::{ChannelCount, SampleRate, buffer::SamplesBuffer, source::Spatial};
    let mut game = Game::playing(60.0);
    let camera = game.entities::<SpatialListener>()[0];
    for right in [2.0, -2.0, 25.0, -25.0] {
        let (head, before) =
            (*game.world().get::<GlobalTransform>(camera).unwrap(), game.entities::<AudioPlayer>());
        let effect = Effect::Growl { at: head * vec3(right, 0.0, -1.0) };
        game.world_mut().write_message(Happened { round: None, effect });
        game.frames(2);
        let voice = game.entities::<AudioPlayer>().into_iter().find(|it| !before.contains(it));
        let (voice, ears) = (
            game.world().entity(voice.unwrap()),
            game.world().get::<SpatialListener>(camera).unwrap(),
        );
        let scale = voice.get::<PlaybackSettings>().unwrap().spatial_scale.unwrap().0;
        let source = voice.get::<GlobalTransform>().unwrap().translation();
        let [source, left_ear, right_ear] =
            [source, head * ears.left_ear_offset, head * ears.right_ear_offset]
                .map(|point| (point * scale).into());
        let tone = SamplesBuffer::new(ChannelCount::MIN, SampleRate::MIN, [1.0]);
        let heard = Vec::from_iter(Spatial::new(tone, source, left_ear, right_ear));
        let [near, far] = if right > 0.0 { [heard[1], heard[0]] } else { [heard[0], heard[1]] };
        assert!(near > 1.5 * far, "{right} m to the right: {heard:?}");
    }
}
