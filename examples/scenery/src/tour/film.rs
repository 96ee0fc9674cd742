//! Saves every second frame, for an animation.

use std::path::PathBuf;

use bevy::{
    prelude::*,
    render::view::screenshot::{Screenshot, save_to_disk},
};

use super::{Tour, picture::set_drawing};

#[derive(Resource)]
pub(super) struct Reel {
    folder: PathBuf,
    frames: u32,
}

pub(super) fn shoot(world: &mut World) {
    let mut reel = world.resource_mut::<Reel>();
    reel.frames += 1;
    if reel.frames.is_multiple_of(2) {
        let path = reel.folder.join(format!("frame_{:04}.png", reel.frames / 2));
        set_drawing(world, true);
        world.spawn(Screenshot::primary_window()).observe(save_to_disk(path));
    }
}

impl Tour {
    /// Films what follows, at 16 frames a second.
    pub fn film(&mut self) -> &mut Self {
        let folder = self.folder.clone();
        // A picture waits for the shaders.
        self.picture("before_the_film")
            .then(move |world| world.insert_resource(Reel { folder: folder.clone(), frames: 0 }))
    }

    /// Ends the film, once its frames are saved.
    pub fn cut(&mut self) -> &mut Self {
        self.then(|world| _ = world.remove_resource::<Reel>()).until(
            "the last frame",
            30.0,
            |world| world.query::<&Screenshot>().iter(world).next().is_none(),
        )
    }
}
