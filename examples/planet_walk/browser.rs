//! What the demo does differently in a web page. The page is in `web/`.

use bevy::{diagnostic::FrameCount, prelude::*};
use bevy_planetwalk::prelude::*;

/// Shaders are compiled in the first frames, which show nothing.
const LOADING_FRAMES: u32 = 6;

pub fn plugin(app: &mut App) {
    // Bevy would swallow every key, F5 and Ctrl+V among them. The page holds back only those that the game uses.
    let world = app.world_mut();
    for mut window in world.query::<&mut Window>().iter_mut(world) {
        window.prevent_default_event_handling = false;
    }
    app.add_systems(Last, tell_the_page);
}

fn tell_the_page(frames: Res<FrameCount>, inspector: Res<Inspector>, mut was_open: Local<bool>) {
    if frames.0 == LOADING_FRAMES {
        send_event("playable");
    }
    if std::mem::replace(&mut *was_open, inspector.open) != inspector.open {
        send_event(if inspector.open { "inspectoropen" } else { "inspectorclose" });
    }
}

fn send_event(name: &str) {
    if let (Some(window), Ok(event)) = (web_sys::window(), web_sys::Event::new(name)) {
        _ = window.dispatch_event(&event);
    }
}
