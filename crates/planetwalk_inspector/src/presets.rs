//! Whole sets of values to start from.

use bevy::prelude::*;
use planetwalk_camera::{BodyCam, Comfort, Lens};
use planetwalk_magnus::{Air, Ball, PlanetAtmosphere};
use planetwalk_movement::Walker;
use planetwalk_tuning::Kind;

type Presets = Vec<(&'static str, Box<dyn PartialReflect>)>;

fn when<T: Reflect, const N: usize>(
    kind: &Kind,
    presets: [(&'static str, T); N],
) -> Option<Presets> {
    let boxed = |(label, value): (&'static str, T)| (label, Box::new(value).into_partial_reflect());
    kind.info.is::<T>().then(|| presets.map(boxed).into())
}

pub(crate) fn of(kind: &Kind) -> Presets {
    let nimble = Walker {
        walk_speed: 7.0,
        run_speed: 12.0,
        acceleration: 80.0,
        braking: 80.0,
        air_control: 0.6,
        jump_height: 2.5,
        ..default()
    };
    let heavy = Walker {
        walk_speed: 2.5,
        run_speed: 5.0,
        crouch_speed: 1.2,
        acceleration: 12.0,
        braking: 16.0,
        air_control: 0.05,
        jump_height: 0.6,
        ..default()
    };
    let camcorder = Lens {
        distortion: 0.25,
        grain: 0.08,
        chromatic_aberration: 0.02,
        rolling_shutter: 0.03,
        ..default()
    };
    let comforts = [
        ("Full", Comfort::FULL),
        ("Gentle", Comfort::GENTLE),
        ("Reduced motion", Comfort::REDUCED_MOTION),
    ];
    let balls = [
        ("Football", Ball::football()),
        ("Baseball", Ball::baseball()),
        ("Golf", Ball::golf()),
        ("Tennis", Ball::tennis()),
        ("Table tennis", Ball::table_tennis()),
    ];
    let atmospheres =
        [("Standard", PlanetAtmosphere::default()), ("Vacuum", PlanetAtmosphere::VACUUM)];
    when(kind, [("Standard", Walker::default()), ("Nimble", nimble), ("Heavy", heavy)])
        .or(when(kind, [("Standard", BodyCam::default()), ("Drifting", BodyCam::drifting())]))
        .or(when(kind, comforts))
        .or(when(kind, [("Body camera", Lens::default()), ("Camcorder", camcorder)]))
        .or(when(kind, balls))
        .or(when(kind, [("Sea level", Air::default()), ("Vacuum", Air::VACUUM)]))
        .or(when(kind, atmospheres))
        .unwrap_or_default()
}
