//! A scripted game that saves pictures: a round alone, then one with a team on loopback.

mod solo;
mod team;

use std::path::PathBuf;

use bevy::prelude::*;
use planetwalk_scenery::tour::Tour;

use super::{Own, Page, SoloSettings};

/// Has an app of [`Tour::default_plugins`] play the tour, and save its pictures in `folder`.
pub fn install(app: &mut App, folder: PathBuf) {
    let mut tour = Tour::new(folder);
    solo::plan(&mut tour);
    team::plan(&mut tour);
    tour.install(app);
    app.insert_resource(SoloSettings { seed: Some(3), autoplay: false }).add_plugins(team::plugin);
}

fn own<C: Component + Clone>(world: &mut World) -> Option<C> {
    world.query_filtered::<&C, With<Own>>().single(world).ok().cloned()
}

fn await_page(tour: &mut Tour, name: &str, is_it: fn(&Page) -> bool) {
    tour.until(name, 20.0, move |world| is_it(world.resource())).wait(0.15);
}
