//! A player's gun.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Clip, Controls, Fate, Marker, Playing};

/// The muzzle, relative to the eye and its line of sight.
pub const MUZZLE: Vec3 = vec3(0.13, -0.11, -0.62);

/// A gun. There is no reloading.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gun {
    /// How many shots are left.
    pub ammo: u8,
    /// The firing clip, which rests at its end.
    pub playing: Playing,
}

impl Default for Gun {
    fn default() -> Self {
        Self { ammo: 24, playing: Playing { clip: Clip::Fire, time: Clip::Fire.seconds() } }
    }
}

/// Triggered on a player at the firing clip's marker. The shot, its sound, its flash and the
/// camera's kick all hang on this.
#[derive(EntityEvent, Clone, Copy, Debug)]
pub struct Fired {
    /// The player.
    pub entity: Entity,
}

pub(super) fn work_guns(
    mut players: Query<(Entity, &Controls, &Fate, &mut Gun)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, controls, fate, mut gun) in &mut players {
        let is_alive = *fate == Fate::Alive;
        if controls.fire && is_alive && gun.ammo > 0 && !gun.playing.is_busy() {
            gun.playing.play(Clip::Fire);
        }
        if gun.playing.is_busy()
            && gun.playing.advance(time.delta_secs()) == Some(Marker::Shot)
            && is_alive
        {
            gun.ammo = gun.ammo.saturating_sub(1);
            commands.trigger(Fired { entity });
        }
    }
}
