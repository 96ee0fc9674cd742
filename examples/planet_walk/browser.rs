//! What the demo does differently in a web page. The page is in `web/`.

use bevy::prelude::*;

/// Shaders are compiled in the first frames, which show nothing.
const LOADING_FRAMES: u32 = 6;

pub fn plugin(app: &mut App) {
    app.add_systems(Last, tell_the_page);
}

fn tell_the_page(frames: Res<bevy::diagnostic::FrameCount>) {
    if frames.0 == LOADING_FRAMES
        && let (Some(window), Ok(event)) = (web_sys::window(), web_sys::Event::new("playable"))
    {
        _ = window.dispatch_event(&event);
    }
}
