//! Follows a browser's pointer lock. A browser grants the lock only after a click, and handles Esc itself. It tells
//! winit of neither.

#[cfg(target_arch = "wasm32")]
use bevy::{
    prelude::*,
    window::{CursorGrabMode, CursorOptions, PrimaryWindow},
};

/// A request for the lock that has had no answer for this many seconds was refused.
const REQUEST_TIMEOUT: f32 = 1.0;

/// A rendered frame counts as at most this many seconds toward the timeout, since the answer comes only between frames.
const MAX_FRAME_TIME: f32 = 0.1;

/// What is known of the browser's pointer lock.
#[derive(Default)]
pub(super) enum PointerLock {
    /// The page has just loaded.
    #[default]
    NotRequested,
    /// The pointer is not locked. This holds the seconds for which a request has been waiting.
    Free(f32),
    /// The browser has granted the lock.
    Held,
}

impl PointerLock {
    /// Advances by one frame. Returns whether the browser keeps the cursor free, whatever the game wants.
    fn is_denied(&mut self, is_wanted: bool, is_held: bool, seconds: f32) -> bool {
        let is_denied;
        (*self, is_denied) = match *self {
            _ if is_held => (Self::Held, false),
            Self::NotRequested => (Self::Free(0.0), true),
            _ if !is_wanted => (Self::Free(0.0), false),
            Self::Free(waited) if waited < REQUEST_TIMEOUT => {
                (Self::Free(waited + seconds.min(MAX_FRAME_TIME)), false)
            }
            _ => (Self::Free(0.0), true),
        };
        is_denied
    }
}

/// Sets the capture to released when the browser has refused or ended the lock.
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
