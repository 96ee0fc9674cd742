//! A browser grants the cursor only after a click, keeps Esc to itself, and tells winit of neither.

#[cfg(target_arch = "wasm32")]
use bevy::{
    prelude::*,
    window::{CursorGrabMode, CursorOptions, PrimaryWindow},
};

/// A request that has had no answer for this many seconds was refused.
const PATIENCE: f32 = 1.0;

/// A frame counts as this long at most, since the answer comes only between frames.
const LONGEST_FRAME: f32 = 0.1;

#[derive(Default)]
pub(super) enum PointerLock {
    /// The page has just loaded.
    #[default]
    Unasked,
    /// With the seconds since it was asked for.
    Free(f32),
    Held,
}

impl PointerLock {
    /// Returns whether the cursor is free, whatever the game wants.
    fn is_denied(&mut self, is_wanted: bool, is_held: bool, seconds: f32) -> bool {
        let is_denied;
        (*self, is_denied) = match *self {
            _ if is_held => (Self::Held, false),
            Self::Unasked => (Self::Free(0.0), true),
            _ if !is_wanted => (Self::Free(0.0), false),
            Self::Free(waited) if waited < PATIENCE => {
                (Self::Free(waited + seconds.min(LONGEST_FRAME)), false)
            }
            _ => (Self::Free(0.0), true),
        };
        is_denied
    }
}

#[cfg(target_arch = "wasm32")]
pub(super) fn follow_browser(
    mut capture: ResMut<super::CursorCapture>,
    cursor: Single<&CursorOptions, With<PrimaryWindow>>,
    time: Res<Time<Real>>,
    mut lock: Local<PointerLock>,
) {
    let holder = web_sys::window().and_then(|window| window.document()?.pointer_lock_element());
    let is_wanted = cursor.grab_mode != CursorGrabMode::None;
    if lock.is_denied(is_wanted, holder.is_some(), time.delta_secs())
        && *capture == super::CursorCapture::Captured
    {
        *capture = super::CursorCapture::Released;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cursor_is_free_at_first_after_esc_and_after_a_refusal_but_not_while_it_is_asked_for() {
        let mut lock = PointerLock::default();
        assert!(lock.is_denied(false, false, 0.01), "before any click");
        assert!(!lock.is_denied(true, false, 5.0) && !lock.is_denied(true, false, 5.0), "slow");
        assert!(!lock.is_denied(true, true, 0.01), "granted");
        assert!(lock.is_denied(true, false, 0.01), "Esc");

        assert!(!lock.is_denied(true, true, 0.01) && !lock.is_denied(false, false, 0.01), "a menu");
        let refused_after = (0..100).position(|_| lock.is_denied(true, false, 1.0 / 64.0));
        assert_eq!(refused_after, Some(64));
    }
}
