//! Draws the ship's path and the orbits, and says where the ship is going. M looks at it all from afar.

use bevy::prelude::*;
use bevy_planetwalk::{WorldPoses, prelude::*};
use planetwalk_scenery::palette::*;

use super::{
    ship::Ship,
    vehicle_seat::Seat,
    worlds::{Satellite, Worlds},
};

/// How many seconds of the ship's path are drawn.
const OUTLOOK: f32 = 45.0;
/// The seconds for which one prediction is shown.
const REFRESH: f32 = 0.15;
const WALKING: &str = "WASD: walk   Space: jump   M: map   T: skip a minute   F5: save   F9: load";
const FLYING: &str =
    "WASD, Space, Ctrl: thrust   Q, E: turn   F: stand up   M: map   F5: save   F9: load";

#[derive(Resource, Default, PartialEq)]
struct IsMapOpen(bool);

pub fn plugin(app: &mut App) {
    app.init_resource::<IsMapOpen>()
        .add_systems(Startup, |mut commands: Commands| {
            commands.spawn((Text::default(), Node { margin: UiRect::all(px(14)), ..default() }));
        })
        .add_systems(
            Update,
            (toggle_map, draw_ships_path, draw_orbits.run_if(resource_equals(IsMapOpen(true)))),
        )
        .add_systems(
            PostUpdate,
            look_from_afar
                .run_if(resource_equals(IsMapOpen(true)))
                .after(BodyCamSystems::Camera)
                .before(TransformSystems::Propagate),
        );
}

fn toggle_map(keys: Res<ButtonInput<KeyCode>>, mut is_open: ResMut<IsMapOpen>) {
    is_open.0 ^= keys.just_pressed(KeyCode::KeyM);
}

fn look_from_afar(
    worlds: Res<Worlds>,
    mut camera: Single<&mut Transform, With<Camera3d>>,
    poses: Query<&Transform, Without<Camera3d>>,
) {
    if let Ok(home) = poses.get(worlds.home) {
        let place = home.translation + vec3(-40.0, 620.0, 200.0);
        **camera = Transform::from_translation(place).looking_at(home.translation, Vec3::Y);
    }
}

/// The latest prediction, round a world that was drawn at a place, at a time.
struct Plot {
    path: BodyPath,
    world: (Entity, Vec3),
    time: f32,
}

fn draw_ships_path(
    ship: Single<(Entity, &LocalGravity, &GlobalTransform, &Seat), With<Ship>>,
    player: Single<(&GlobalTransform, Has<Suspended>), With<Walker>>,
    (predictor, poses, names): (BodyPredictor, WorldPoses, Query<&Name>),
    (time, mut plot): (Res<Time>, Local<Option<Plot>>),
    mut text: Single<&mut Text>,
    mut gizmos: Gizmos,
) {
    let ((ship, gravity, ship_pose, seat), (player, is_flying)) = (*ship, *player);
    let time = time.elapsed_secs();
    if plot.as_ref().is_none_or(|plot| time - plot.time > REFRESH) {
        *plot = gravity.field.filter(|_| is_flying).and_then(|world| {
            let path = predictor.predict(ship, PathFrame::Around(world), OUTLOOK)?;
            Some(Plot { path, world: (world, poses.drawn(world).translation), time })
        });
    }
    let Some(Plot { ref path, world: (world, drawn_at), .. }) = *plot else {
        let hint = if seat.is_in_reach(ship_pose, player) { "   F: fly" } else { "" };
        text.0 = format!("{WALKING}{hint}");
        return;
    };
    let name = |entity| names.get(entity).map_or("something", Name::as_str);
    let news = match path.hit {
        Some(hit) if hit.time < 0.2 && hit.speed < 1.0 => format!("On {}", name(hit.surface.body)),
        Some(hit) => {
            format!("Hits {} in {:.0} s, at {:.0} m/s", name(hit.surface.body), hit.time, hit.speed)
        }
        None => {
            let (near, far) = (path.nearest.distance, path.furthest.distance);
            format!("{near:.0} to {far:.0} m from the middle of {}", name(world))
        }
    };
    text.0 = format!("{FLYING}\n{news}");
    let since = poses.drawn(world).translation - drawn_at;
    gizmos.linestrip(
        path.line().map(|point| point + since),
        if path.hit.is_some() { ORANGE } else { CYAN },
    );
}

fn draw_orbits(
    worlds: Res<Worlds>,
    (satellite, ship): (Single<Entity, With<Satellite>>, Single<&Transform, With<Ship>>),
    predictor: BodyPredictor,
    mut gizmos: Gizmos,
) {
    gizmos.sphere(ship.translation, 6.0, SNOW);
    for (body, period, color) in [(*satellite, 29.0, GOLD), (worlds.moon, 209.0, ROCK)] {
        let path = predictor.predict(body, PathFrame::Around(worlds.home), period);
        path.iter().for_each(|path| gizmos.linestrip(path.line().step_by(16), color));
    }
}
