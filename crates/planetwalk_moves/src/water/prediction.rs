//! Tells predictions what the water will do to a ball, with the code that floats real bodies.

use std::sync::Arc;

use bevy::prelude::*;
use planetwalk_collision::{Fluid, FluidProbe, Fluids};

use super::{
    buoyancy::{BuoyantBody, DisplacedWater},
    cells::Cell,
    hull::PlacedHull,
    placement::{PlacedWaters, WaterDepth, Waters},
};

/// Hands a copy of the waters to predictions.
pub(crate) fn publish_waters(placed: Res<PlacedWaters>, mut fluids: ResMut<Fluids>) {
    *fluids = placed.current.to_fluids();
}

impl Waters {
    pub(super) fn to_fluids(&self) -> Fluids {
        Fluids((!self.volumes.is_empty()).then(|| Arc::new(self.clone()) as _))
    }
}

impl Fluid for Waters {
    fn accelerations(&self, probe: &FluidProbe) -> Option<(Vec3, Vec3)> {
        let FluidProbe { motion, radius, gravity, applied_acceleration, ahead, .. } = *probe;
        let carrier =
            |body: Option<Entity>| body.and_then(probe.motion_of).filter(|it| it.is_moving());
        let volumes = self.volumes.iter().map(|water| water.after(ahead, carrier(water.body)));
        let volumes = Vec::from_iter(volumes.filter(|water| water.is_near(motion.center, radius)));
        if volumes.is_empty() {
            return None;
        }
        let hulls = self.hulls.iter().filter_map(|hull| {
            let carrier = carrier(hull.body);
            let center = carrier.map_or(motion.center, |it| it.rewind_point(motion.center, ahead));
            hull.is_near(center, radius).then(|| {
                let mut hull = PlacedHull::clone(hull);
                if let Some(carrier) = carrier {
                    let origin = carrier.advance_point(hull.pose.translation.into(), ahead);
                    hull.pose = Isometry3d::new(origin, carrier.turn(ahead) * hull.pose.rotation);
                }
                hull
            })
        });
        let near = Waters { volumes, hulls: hulls.collect() };

        // Buoyancy acts through a sphere's centre, so its inertia doesn't matter.
        let body = BuoyantBody {
            motion: &motion,
            inverse_inertia: Mat3::ZERO,
            gravity,
            applied_acceleration,
        };
        let mut displaced = DisplacedWater::default();
        let pose = Isometry3d::from_translation(motion.center);
        displaced.add_cells(&[Cell::ball(Vec3::ZERO, radius)], 1.0, pose, &near, &body);
        let WaterDepth { water, up, .. } = displaced.deepest?;
        Some(displaced.accelerations(&body, water, up, probe.seconds))
            .filter(|(linear, angular)| (linear + angular).is_finite())
    }
}
