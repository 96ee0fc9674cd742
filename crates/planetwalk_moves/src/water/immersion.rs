//! How deeply a body is submerged, and the events for when that changes.

use bevy::prelude::*;
use planetwalk_core::TickEvents;
use planetwalk_movement::{GazeSettings, Limp, MoveSave, SavedMove, WalkerMotion, WalkerQuery};

use super::sampler::WaterSampler;
use crate::events::MoveEventSystems;

/// A dry body enters the water when more than this fraction of it is submerged, and leaves only when none is. This
/// hysteresis keeps a body that skims the surface from repeating its events.
const MIN_WET_FRACTION: f32 = 0.002;
/// A walker's eye must be this many metres past the surface to count as having gone under or come up.
const EYE_HYSTERESIS: f32 = 0.02;

/// How deeply a body is submerged in water.
///
/// Dynamic bodies get this component when they first touch water, and walkers get it with [`Swim`](crate::Swim). Add it
/// to any other walker that should get the water events.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
#[doc(alias("submersion", "underwater"))]
pub struct Immersion {
    /// The entity with the [`WaterVolume`](crate::WaterVolume) that the body is in.
    #[entities]
    pub water: Option<Entity>,
    /// The submerged fraction of a prop's volume or of a walker's height, from 0 to 1.
    pub share: f32,
    /// Whether all of a prop, or a walker's eye, is under the surface.
    pub is_under: bool,
}

/// Triggered on a dry body when it touches water.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EnteredWater {
    /// The body that entered the water.
    pub entity: Entity,
    /// The water.
    pub water: Entity,
    /// The body's speed relative to the water in m/s. Use it for the size of a splash.
    pub speed: f32,
}

/// Triggered on a body when none of it is in water any more.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LeftWater {
    /// The body that left the water.
    pub entity: Entity,
    /// The water, which may have been despawned.
    pub water: Entity,
}

/// Triggered on a body when it goes [under](Immersion::is_under) water.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WentUnder {
    /// The body that went under.
    pub entity: Entity,
    /// The water.
    pub water: Entity,
}

/// Triggered on a body when it is no longer [under](Immersion::is_under) water.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surfaced {
    /// The body that surfaced.
    pub entity: Entity,
    /// The water, which may have been despawned.
    pub water: Entity,
}

impl Immersion {
    /// Queues the events for the change from this immersion to `measured`, and returns the value to store. `speed` is
    /// the body's speed relative to the water.
    pub(super) fn transition_to(
        self,
        measured: Self,
        entity: Entity,
        speed: f32,
        events: &TickEvents,
    ) -> Self {
        let was_wet = self.share > 0.0;
        let is_wet = measured.share > if was_wet { 0.0 } else { MIN_WET_FRACTION };
        let new = if is_wet { measured } else { Self::default() };
        let Some(water) = new.water.or(self.water) else {
            return new;
        };
        if is_wet && !was_wet {
            events.push(MoveEventSystems, EnteredWater { entity, water, speed });
        }
        match (self.is_under, new.is_under) {
            (false, true) => events.push(MoveEventSystems, WentUnder { entity, water }),
            (true, false) => events.push(MoveEventSystems, Surfaced { entity, water }),
            _ => {}
        }
        if was_wet && !is_wet {
            events.push(MoveEventSystems, LeftWater { entity, water });
        }
        new
    }
}

/// Updates each walker's [`Immersion`] from the water's depth at the middle of its capsule. Buoyancy measures a limp one.
pub(crate) fn measure_walker_immersion(
    mut walkers: Query<(Entity, &mut Immersion, &WalkerMotion, &GazeSettings), Without<Limp>>,
    query: WalkerQuery,
    waters: WaterSampler,
    events: Res<TickEvents>,
) {
    for (entity, mut immersion, motion, gaze) in &mut walkers {
        let Some(body) = query.body(entity) else {
            continue;
        };
        let (height, up) = (body.height(), body.up());
        let water = waters.sample_near(body.feet() + up * (0.5 * height), 0.5 * height);
        let measured = water.map_or(default(), |water| {
            let alignment = water.up.dot(up);
            // The capsule's size along the surface's normal: its height when upright, and its width when lying flat.
            let extent = (2.0 * body.radius()).lerp(height, alignment.abs());
            let eye_depth = water.depth - alignment * (0.5 * height - gaze.eye_depth);
            Immersion {
                water: Some(water.water),
                share: (0.5 + water.depth / extent).clamp(0.0, 1.0),
                is_under: eye_depth
                    > if immersion.is_under { -EYE_HYSTERESIS } else { EYE_HYSTERESIS },
            }
        });
        let speed = water.map_or(0.0, |water| water.velocity.distance(motion.world_velocity));
        immersion.set_if_neq(immersion.transition_to(measured, entity, speed, &events));
    }
}

impl SavedMove for Immersion {
    const NAME: &str = "immersion";

    fn from_version_1(save: &MoveSave) -> Option<Self> {
        let [share, is_under] = save.numbers[..].try_into().ok()?;
        Some(Self { water: save.entity, share, is_under: is_under != 0.0 })
    }

    fn unsaved() -> Option<Self> {
        Some(default())
    }
}
