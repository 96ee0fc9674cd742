//! Wind that a game works out.

use std::{fmt, sync::Arc};

use bevy::prelude::*;

/// Wind that varies by place and time. It adds to that of the [`Air`](crate::Air) and of every
/// [`PlanetAtmosphere`](crate::PlanetAtmosphere).
///
/// ```
/// # use {bevy::prelude::*, planetwalk_magnus::*};
/// # let mut app = App::new();
/// app.insert_resource(CustomWind::new(|place, seconds| {
///     let gust = 1.0 + 0.5 * ops::sin(0.8 * seconds - 0.1 * place.x);
///     Vec3::X * gust * place.y.clamp(0.0, 10.0).sqrt()
/// }));
/// ```
#[derive(Resource, Clone)]
pub struct CustomWind(Arc<dyn Fn(Vec3, f32) -> Vec3 + Send + Sync>);

impl CustomWind {
    /// `wind` takes a point in the world and the seconds on `Time<Physics>`, and gives m/s in the
    /// world. Predictions ask it about the future, so it should depend on nothing else. An answer that
    /// is not finite is no wind.
    pub fn new(wind: impl Fn(Vec3, f32) -> Vec3 + Send + Sync + 'static) -> Self {
        Self(Arc::new(wind))
    }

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
