//! How deep in water a body is, and the events when that changes.

use bevy::prelude::*;
use planetwalk_movement::{GazeSettings, MoveSave, SavedMove, WalkerMotion, WalkerQuery};

use super::sampler::WaterSampler;
use crate::announce::TickEvents;

/// A body has entered when this share of it is in, and left when none is.
const WET: f32 = 0.002;
/// An eye has gone under or come up when it is this many metres past the surface.
const PAST_SURFACE: f32 = 0.02;

/// How deep in water a body is. Dynamic bodies get this when they first touch water, and walkers with
/// [`Swim`](crate::Swim). Add it to any other walker that should have the events.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Immersion {
    /// The entity with the [`WaterVolume`](crate::WaterVolume) that it is in.
    #[entities]
    pub water: Option<Entity>,
    /// From 0 to 1: how much of a prop's volume, or of a walker's height, is in the water.
    pub share: f32,
    /// Whether all of a prop, or a walker's eye, is under the surface.
    pub is_under: bool,
}

/// Triggered on a body that was dry when it touches water.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EnteredWater {
    /// The body.
    pub entity: Entity,
    /// The water.
    pub water: Entity,
    /// Its speed through the water in m/s, for the size of a splash.
    pub speed: f32,
}

/// Triggered on a body when none of it is in water any more.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LeftWater {
    /// The body.
    pub entity: Entity,
    /// The water, which may have been despawned.
    pub water: Entity,
}

/// Triggered on a body when it comes to be [under](Immersion::is_under) water.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WentUnder {
    /// The body.
    pub entity: Entity,
    /// The water.
    pub water: Entity,
}

/// Triggered on a body when it is no longer [under](Immersion::is_under) water.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surfaced {
    /// The body.
    pub entity: Entity,
    /// The water, which may have been despawned.
    pub water: Entity,
}

impl Immersion {
    /// Tells the game how `measured` differs from this, and returns what is to be kept.
    pub(super) fn change_to(
        self,
        measured: Self,
        entity: Entity,
        speed: f32,
        events: &mut TickEvents,
    ) -> Self {
        let was_wet = self.share > 0.0;
        let is_wet = measured.share > if was_wet { 0.0 } else { WET };
        let new = if is_wet { measured } else { Self::default() };
        let Some(water) = new.water.or(self.water) else {
            return new;
        };
        if is_wet && !was_wet {
            events.push(EnteredWater { entity, water, speed });
        }
        match (self.is_under, new.is_under) {
            (false, true) => events.push(WentUnder { entity, water }),
            (true, false) => events.push(Surfaced { entity, water }),
            _ => {}
        }
        if was_wet && !is_wet {
            events.push(LeftWater { entity, water });
        }
        new
    }
}

pub(crate) fn dip_walkers(
    mut walkers: Query<(Entity, &mut Immersion, &WalkerMotion, &GazeSettings)>,
    (query, waters): (WalkerQuery, WaterSampler),
    mut events: ResMut<TickEvents>,
) {
    for (entity, mut immersion, motion, gaze) in &mut walkers {
        let Some(body) = query.body(entity) else {
            continue;
        };
        let (height, up) = (body.height(), body.up());
        let water = waters.sample_near(body.feet() + up * (0.5 * height), 0.5 * height);
        let measured = water.map_or(default(), |water| {
            let facing = water.up.dot(up);
            let extent = (2.0 * body.radius()).lerp(height, facing.abs());
            let eye_depth = water.depth - facing * (0.5 * height - gaze.eye_depth);
            Immersion {
                water: Some(water.water),
                share: (0.5 + water.depth / extent).clamp(0.0, 1.0),
                is_under: eye_depth > if immersion.is_under { -PAST_SURFACE } else { PAST_SURFACE },
            }
        });
        let speed = water.map_or(0.0, |water| water.velocity.distance(motion.world_velocity));
        immersion.set_if_neq(immersion.change_to(measured, entity, speed, &mut events));
    }
}

impl SavedMove for Immersion {
    const NAME: &str = "immersion";

    fn save(&self) -> MoveSave {
        MoveSave { numbers: vec![self.share, self.is_under.into()], entity: self.water }
    }

    fn restore(save: &MoveSave) -> Option<Self> {
        let [share, is_under] = save.numbers[..].try_into().ok()?;
        Some(Self { water: save.entity, share, is_under: is_under != 0.0 })
    }

    fn unsaved() -> Option<Self> {
        Some(default())
    }
}
