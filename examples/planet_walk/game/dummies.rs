//! Dummies that stand upright on a hillside, and lie along it when a ball knocks them down.

use std::f32::consts::FRAC_PI_2;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use planetwalk_scenery::{Terrain, Workshop, at, palette, rigs};

use super::{map, throwing::Target};

const SECONDS_DOWN: f32 = 12.0;

#[derive(Component)]
pub struct Dummy {
    /// The child that lies along the slope, and its child that tips over.
    aligned: Entity,
    figure: Entity,
    pub seconds_down: f32,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, line_up).add_systems(Update, fall_and_rise).add_observer(knock_down);
}

fn line_up(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    for (turn, distance) in [(-0.75, 6.0), (-0.35, 7.0), (0.0, 5.5), (0.35, 7.0), (0.75, 6.0)] {
        let place =
            map::DUMMIES - Vec2::from_angle(turn).rotate(map::DUMMIES.normalize()) * distance;
        let pose = terrain.site_facing(place, map::START) * at(0.0, 1.0, 0.0);
        let dummy = commands
            .spawn((Name::new("dummy"), Walker::default(), Target, pose, Visibility::default()))
            .id();
        let align = SlopeAlign { weight: 0.0, ..SlopeAlign::triangle(1.8, 0.6) };
        let aligned =
            commands.spawn((align, at(0.0, -0.9, 0.0), Visibility::default(), ChildOf(dummy))).id();
        let figure =
            commands.spawn((Transform::IDENTITY, Visibility::default(), ChildOf(aligned))).id();
        rigs::biped(&mut commands, &mut shop, figure, palette::GOLD);
        commands.entity(dummy).insert(Dummy { aligned, figure, seconds_down: 0.0 });
    }
}

fn knock_down(impact: On<BallImpact>, mut dummies: Query<&mut Dummy>) {
    if let Ok(mut dummy) = dummies.get_mut(impact.hit.body)
        && impact.impact_speed > 2.0
    {
        dummy.seconds_down = SECONDS_DOWN;
    }
}

fn fall_and_rise(
    mut dummies: Query<(Entity, &mut Dummy)>,
    mut aligns: Query<&mut SlopeAlign>,
    mut figures: Query<(&mut Transform, &mut LegIk)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, mut dummy) in &mut dummies {
        dummy.seconds_down = (dummy.seconds_down - time.delta_secs()).max(0.0);
        let (Ok(mut align), Ok((mut figure, mut legs))) =
            (aligns.get_mut(dummy.aligned), figures.get_mut(dummy.figure))
        else {
            continue;
        };
        let is_down = dummy.seconds_down > 0.0;
        if is_down != (align.weight > 0.0) {
            (align.weight, legs.weight) = (f32::from(is_down), f32::from(!is_down));
            // Its capsule stays upright, so balls and players must pass through it.
            if is_down {
                commands.entity(entity).insert(Sensor).remove::<Target>();
            } else {
                commands.entity(entity).remove::<Sensor>().insert(Target);
            }
        }
        let lying = at(0.0, 0.13, -0.9).with_rotation(Quat::from_rotation_x(FRAC_PI_2));
        let wanted = if is_down { lying } else { Transform::IDENTITY };
        figure.translation.smooth_nudge(&wanted.translation, 7.0, time.delta_secs());
        figure.rotation.smooth_nudge(&wanted.rotation, 7.0, time.delta_secs());
    }
}
