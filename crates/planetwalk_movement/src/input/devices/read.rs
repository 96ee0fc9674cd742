//! Reads the actions once in every rendered frame, and writes the intent and the look.

use avian3d::prelude::*;
use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};
use leafwing_input_manager::{prelude::*, user_input::updating::EnabledInput};
use planetwalk_core::math::smoothing_factor;

use super::{InputBlocks, InputSettings, WalkAction};
use crate::{
    Look, LookZoom, WalkIntent, WalkerState, YawLock,
    input::intent::is_paused,
    pose::history::PoseHistory,
    square_to_disc,
    validity::{finite_or_zero, if_finite},
};

/// The smoothing time in seconds with which the look's pitch is transferred to a body in free flight.
const PITCH_TRANSFER_TIME: f32 = 0.5;

/// Detects quick taps. Leafwing sees only the buttons that are down when a frame starts, and so misses them.
#[derive(SystemParam)]
pub(super) struct Taps<'w, 's> {
    keys: (Res<'w, ButtonInput<KeyCode>>, Res<'w, EnabledInput<KeyCode>>),
    mouse: (Res<'w, ButtonInput<MouseButton>>, Res<'w, EnabledInput<MouseButton>>),
    gamepads: Query<'w, 's, (Entity, &'static Gamepad)>,
    gamepad_buttons: Option<Res<'w, EnabledInput<GamepadButton>>>,
}

impl Taps<'_, '_> {
    /// Whether a button of `action` went both down and up within this frame.
    fn tapped(&self, map: &InputMap<WalkAction>, action: WalkAction) -> bool {
        fn tapped<T>(input: &ButtonInput<T>, binding: &dyn Reflect, also_if_held: bool) -> bool
        where
            T: Reflect + Copy + Eq + std::hash::Hash,
        {
            binding.downcast_ref().is_some_and(|&button| {
                input.just_pressed(button)
                    && input.just_released(button)
                    && (also_if_held || !input.pressed(button))
            })
        }
        let gamepad =
            self.gamepads.iter().find(|(entity, _)| map.gamepad().is_none_or(|own| own == *entity));
        let gamepad =
            gamepad.filter(|_| self.gamepad_buttons.as_ref().is_some_and(|it| it.is_enabled));
        map.get_buttonlike(&action).into_iter().flatten().any(|binding| {
            let binding = Reflect::as_reflect(&**binding);
            // If a key is released and pressed again within one frame, leafwing reports the press in the next frame.
            // It doesn't for a gamepad's button, so that press counts as a tap here.
            (self.keys.1.is_enabled && tapped(&self.keys.0, binding, false))
                || (self.mouse.1.is_enabled && tapped(&self.mouse.0, binding, false))
                || gamepad.is_some_and(|(_, gamepad)| tapped(gamepad.digital(), binding, true))
        })
    }
}

/// The actions that had a binding when the input map last changed.
#[derive(Component, Default)]
pub(super) struct BoundActions(Vec<WalkAction>);

/// Resets actions that have lost their binding. Leafwing doesn't update such an action, so one that was held would stay
/// held.
pub(super) fn release_unbound(
    mut players: Query<
        (&InputMap<WalkAction>, &mut ActionState<WalkAction>, &mut BoundActions),
        (Changed<InputMap<WalkAction>>, Allow<Disabled>),
    >,
) {
    for (map, mut actions, mut bound) in &mut players {
        let buttons = map.buttonlike_bindings().map(|(action, _)| *action);
        let now: Vec<_> =
            buttons.chain(map.dual_axislike_bindings().map(|(action, _)| *action)).collect();
        bound
            .0
            .iter()
            .filter(|action| !now.contains(action))
            .for_each(|action| actions.reset(action));
        bound.0 = now;
    }
}

/// Writes each player's intent and look from its actions.
pub(super) fn read_devices(
    mut players: Query<(
        (Entity, &InputMap<WalkAction>),
        &ActionState<WalkAction>,
        (&InputSettings, Option<&LookZoom>, Option<&YawLock>),
        &mut WalkIntent,
        &mut Look,
        Option<(&WalkerState, &mut PoseHistory)>,
    )>,
    taps: Taps,
    blocks: Res<InputBlocks>,
    #[cfg(feature = "cursor")] cursor: Res<super::CursorCapture>,
    real_time: Res<Time<Real>>,
    game_time: Res<Time<Virtual>>,
    physics_time: Res<Time<Physics>>,
) {
    #[cfg(feature = "cursor")]
    let mouse_looks = *cursor != super::CursorCapture::Released;
    #[cfg(not(feature = "cursor"))]
    let mouse_looks = true;
    let seconds = real_time.delta().min(game_time.max_delta()).as_secs_f32();

    for ((player, map), actions, (settings, zoom, yaw_lock), mut intent, mut look, walker) in
        &mut players
    {
        if blocks.blocks(player) {
            intent.set_if_neq(released(&intent));
            continue;
        }
        let stick =
            |action| CircleDeadZone::new(settings.dead_zone).normalize(actions.axis_pair(&action));
        let pressed = |action| actions.pressed(&action);

        let mouse = if mouse_looks { actions.axis_pair(&WalkAction::Look) } else { Vec2::ZERO };
        let turn = mouse * Vec2::new(1.0, -1.0) * settings.mouse_sensitivity
            + stick(WalkAction::LookStick) * (settings.stick_turn_rate * seconds);
        let turn = turn / zoom.map_or(1.0, |zoom| zoom.0);
        let turn = if yaw_lock.is_some_and(|lock| lock.0) { turn.with_x(0.0) } else { turn };
        let (yaw, pitch) = (-turn.x, if settings.invert_pitch { -turn.y } else { turn.y });
        let mut body_turn = intent.turn;
        if let Some((_, mut history)) = walker.filter(|(state, _)| state.turns_freely()) {
            let turn = pitch_body(&mut look, body_turn, yaw, pitch, seconds);
            (body_turn, history.pending_rotation) = (turn.to_scaled_axis(), Some(turn));
        } else if turn != Vec2::ZERO {
            look.turn(yaw, pitch);
        }

        let jump = actions.just_pressed(&WalkAction::Jump)
            || (!actions.action_disabled(&WalkAction::Jump) && taps.tapped(map, WalkAction::Jump));
        let movement =
            square_to_disc(actions.axis_pair(&WalkAction::Move)) + stick(WalkAction::MoveStick);
        intent.set_if_neq(WalkIntent {
            movement: movement.clamp_length_max(1.0),
            frame: intent.frame,
            run: pressed(WalkAction::Run),
            crouch: pressed(WalkAction::Crouch),
            lean: f32::from(pressed(WalkAction::LeanRight))
                - f32::from(pressed(WalkAction::LeanLeft)),
            // Keep an earlier press of jump until a tick reads it, which may be several frames away.
            jump: intent.jump || (jump && !is_paused(&physics_time, &game_time)),
            cut_jump: !pressed(WalkAction::Jump),
            rise: f32::from(pressed(WalkAction::Jump)) - f32::from(pressed(WalkAction::Crouch)),
            brake: pressed(WalkAction::Brake),
            turn: body_turn,
        });
    }
}

/// Pitches the body instead of the look in free flight, which allows pitch without limit. Any pitch that the look
/// already has is gradually transferred to the body, which leaves the view unchanged. Returns the rotation that is then
/// pending for the next tick.
fn pitch_body(look: &mut Look, pending: Vec3, yaw: f32, pitch: f32, seconds: f32) -> Quat {
    let transferred = look.normalized().pitch * smoothing_factor(PITCH_TRANSFER_TIME, seconds);
    look.turn(yaw, -transferred);
    let right = Quat::from_rotation_y(look.yaw) * Vec3::X;
    let pending = Quat::from_scaled_axis(if_finite(pending).unwrap_or_default());
    pending * Quat::from_axis_angle(right, finite_or_zero(pitch) + transferred)
}

/// The intent of a player who holds nothing down.
fn released(intent: &WalkIntent) -> WalkIntent {
    WalkIntent { frame: intent.frame, jump: intent.jump, turn: intent.turn, ..default() }
}

/// Releases a walker's input when its input map is removed, so that it doesn't keep running.
pub(super) fn release_without_map(
    removed: On<Remove, InputMap<WalkAction>>,
    mut intents: Query<&mut WalkIntent>,
) {
    if let Ok(mut intent) = intents.get_mut(removed.entity) {
        *intent = released(&intent);
    }
}
