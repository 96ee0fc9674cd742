//! Steps that work the keyboard and the mouse.

use bevy::{
    input::{
        ButtonState,
        keyboard::{Key, KeyboardInput, NativeKey},
        mouse::{MouseButtonInput, MouseMotion},
    },
    prelude::*,
    window::PrimaryWindow,
};
use planetwalk_movement::{Gaze, InputSettings, Look, WalkerState};

use super::Tour;

/// The most that the view turns in one frame, in radians.
const QUICKEST_TURN: f32 = 0.25;

/// A key or a mouse button.
pub trait Control: Copy + Send + Sync + 'static {
    /// Sends what a window would.
    fn send(self, world: &mut World, state: ButtonState, window: Entity);
}

impl Control for KeyCode {
    fn send(self, world: &mut World, state: ButtonState, window: Entity) {
        let logical_key = Key::Unidentified(NativeKey::Unidentified);
        world.write_message(KeyboardInput {
            key_code: self,
            logical_key,
            state,
            text: None,
            repeat: false,
            window,
        });
    }
}

impl Control for MouseButton {
    fn send(self, world: &mut World, state: ButtonState, window: Entity) {
        world.write_message(MouseButtonInput { button: self, state, window });
    }
}

/// The walker that the devices drive.
pub fn player(world: &mut World) -> Option<Entity> {
    world.query_filtered::<Entity, With<InputSettings>>().iter(world).next()
}

/// Moves the mouse toward a direction from the eye. Returns the angle that was left to turn.
fn steer(world: &mut World, direction: impl FnOnce(&Gaze, &WalkerState) -> Vec3) -> f32 {
    let mut players = world.query::<(&Look, &Gaze, &WalkerState, &InputSettings)>();
    let Ok((look, gaze, state, settings)) = players.single(world) else {
        return f32::INFINITY;
    };
    let mut wanted = *look;
    wanted.face(direction(gaze, state), state);
    let turn = vec2(Rot2::radians(wanted.yaw - look.yaw).as_radians(), wanted.pitch - look.pitch);
    let delta = -turn.clamp_length_max(QUICKEST_TURN) / settings.mouse_sensitivity;
    world.write_message(MouseMotion { delta });
    turn.length()
}

impl Tour {
    fn set(&mut self, control: impl Control, state: ButtonState) -> &mut Self {
        self.then(move |world| {
            let window = world.query_filtered::<Entity, With<PrimaryWindow>>().single(world);
            control.send(world, state, window.unwrap_or(Entity::PLACEHOLDER));
        })
    }

    /// Presses a control and keeps it down.
    pub fn hold(&mut self, control: impl Control) -> &mut Self {
        self.set(control, ButtonState::Pressed)
    }

    /// Lets a control go.
    pub fn release(&mut self, control: impl Control) -> &mut Self {
        self.set(control, ButtonState::Released)
    }

    /// Presses a control briefly.
    pub fn tap(&mut self, control: impl Control) -> &mut Self {
        self.hold(control).wait(0.06).release(control).wait(0.06)
    }

    /// Turns the view to a point.
    pub fn look_at(&mut self, point: Vec3) -> &mut Self {
        self.look_for(move |_| point)
    }

    /// Turns the view up or down, to this many radians above level.
    pub fn pitch_to(&mut self, pitch: f32) -> &mut Self {
        self.until("pitch the view", 3.0, move |world| {
            let pitched = |gaze: &Gaze, state: &WalkerState| {
                let ahead = state.up().cross(gaze.rotation * Vec3::X).normalize_or_zero();
                ahead + state.up() * pitch.tan()
            };
            steer(world, pitched) < 0.03
        })
    }

    /// Turns the view to a point that may move.
    pub fn look_for(
        &mut self,
        point: impl Fn(&mut World) -> Vec3 + Send + Sync + 'static,
    ) -> &mut Self {
        self.until("turn the view", 3.0, move |world| {
            let point = point(world);
            steer(world, |gaze, _| point - gaze.eye) < 0.03
        })
        .wait(0.25)
    }

    /// Steers toward the ground under a point until `done`, with forward held.
    pub fn head_for(
        &mut self,
        name: &str,
        point: Vec3,
        mut done: impl FnMut(&mut World) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        let level =
            move |gaze: &Gaze, state: &WalkerState| (point - gaze.eye).reject_from(state.up());
        self.until(name, 3.0, move |world| steer(world, level) < 0.4)
            .hold(KeyCode::KeyW)
            .until(name, 30.0, move |world| {
                done(world) || {
                    steer(world, level);
                    false
                }
            })
            .release(KeyCode::KeyW)
    }

    /// Walks straight to a point on the ground, and starts to stop just before it.
    pub fn walk_to(&mut self, name: &str, point: Vec3) -> &mut Self {
        self.head_for(name, point, move |world| {
            let pose = player(world).and_then(|player| world.get::<Transform>(player));
            pose.is_some_and(|pose| {
                let way = point - pose.translation;
                way.reject_from(*pose.up()).length() < 0.5 && way.length() < 2.0
            })
        })
    }
}
