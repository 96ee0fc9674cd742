use {avian3d::prelude::*, bevy::prelude::*, bevy_planetwalk::prelude::*};

use super::{enemies::Enemy, player::Player};

#[derive(Resource, Reflect)]
#[reflect(Resource)]
pub struct Throw {
    /// In m/s. At 14, a ball would orbit this planet, but for the air.
    #[reflect(@5.0..=20.0_f32)]
    pub speed: f32,
    /// The spin that curves the ball to the right, in rad/s.
    #[reflect(@-100.0..=100.0_f32)]
    pub curl: f32,
}

pub fn plugin(app: &mut App) {
    app.insert_resource(Throw { speed: 10.0, curl: 50.0 })
        .add_systems(Update, aim_and_throw)
        .add_observer(dress_ball)
        .add_observer(knock_out);
}

pub fn shot(player: Entity, gaze: &Gaze, throw: &Throw) -> BallShot {
    let mut ball = Ball::football();
    // Six times a real ball's curve.
    ball.aerodynamics.lift_scale = 6.0;
    // Out to the left and up, so that the ball curls back to where we look.
    let direction = gaze.rotation * vec3(-0.55, 0.5, -1.0);
    let launch = Launch::new(direction, throw.speed, Spin::curl_right(throw.curl));
    // Balls are on the second layer and hit only the first, or the arc would end at the last ball.
    let layers = CollisionLayers::new(0b10, 0b01);
    BallShot { ignore: Some(player), layers, ..BallShot::new(ball, gaze.eye, launch) }
}

fn aim_and_throw(
    player: Single<(Entity, &Gaze), With<Player>>,
    throw: Res<Throw>,
    predictor: BallPredictor,
    mouse: Res<ButtonInput<MouseButton>>,
    blocks: Res<InputBlocks>,
    mut gizmos: Gizmos,
    mut commands: Commands,
) {
    let (player, gaze) = *player;
    let shot = shot(player, gaze, &throw);
    gizmos.linestrip(predictor.predict(&shot).line(), Color::srgb(1.0, 0.9, 0.2));
    // A click that captures the cursor, or lands on a menu, is not a throw.
    if mouse.just_pressed(MouseButton::Left) && !blocks.mutes_actions() {
        commands.spawn(shot.bundle());
    }
}

fn dress_ball(ball: On<Add, Ball>, assets: Res<AssetServer>, mut commands: Commands) {
    commands.entity(ball.entity).insert((
        Mesh3d(assets.add(Sphere::new(0.11).into())),
        MeshMaterial3d(assets.add(StandardMaterial::from(Color::WHITE))),
        (BallLifetime(5.0), TransformInterpolation),
    ));
}

fn knock_out(
    impact: On<BallImpact>,
    mut enemies: Query<&mut WalkerState, With<Enemy>>,
    mut commands: Commands,
) {
    if let Ok(mut enemy) = enemies.get_mut(impact.hit.body)
        && impact.impact_speed > 3.0
    {
        enemy.knock_back(impact.velocity_before * 0.3);
        commands.entity(impact.hit.body).insert(Limp);
    }
}
