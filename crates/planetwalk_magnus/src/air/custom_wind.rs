//! Wind from a function that the game supplies.

use std::{fmt, sync::Arc};

use bevy::prelude::*;

/// Wind that varies with position and time. It adds to the wind of the [`Air`](crate::Air) and of every
/// [`PlanetAtmosphere`](crate::PlanetAtmosphere).
///
/// ```
/// # use {bevy::prelude::*, planetwalk_magnus::*};
/// # let mut app = App::new();
/// app.insert_resource(CustomWind::new(|position, seconds| {
///     let gust = 1.0 + 0.5 * ops::sin(0.8 * seconds - 0.1 * position.x);
///     Vec3::X * gust * position.y.clamp(0.0, 10.0).sqrt()
/// }));
/// ```
#[derive(Resource, Clone)]
pub struct CustomWind(Arc<dyn Fn(Vec3, f32) -> Vec3 + Send + Sync>);

impl CustomWind {
    /// `wind` takes a world-space point and the elapsed seconds of `Time<Physics>`, and returns a world-space velocity
    /// in m/s. Predictions call it with future times, so it should depend on nothing else. A result that is not finite
    /// counts as no wind.
    pub fn new(wind: impl Fn(Vec3, f32) -> Vec3 + Send + Sync + 'static) -> Self {
        Self(Arc::new(wind))
    }

    /// The wind at a point and time, or zero if the game's function returns something that is not finite.
    pub(crate) fn at(&self, point: Vec3, seconds: f32) -> Vec3 {
        Some(self.0(point, seconds))
            .filter(|wind| wind.length_squared().is_finite())
            .unwrap_or_default()
    }
}

impl fmt::Debug for CustomWind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("CustomWind").finish_non_exhaustive()
    }
}
