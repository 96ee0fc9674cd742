//! Choosing a ball and a spin, seeing the arc, and throwing.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use leafwing_input_manager::prelude::*;
use planetwalk_scenery::{Model, Terrain, Workshop, at, palette::*, props};

use super::{controls::Action, map};

/// The arc is always shown this near to the free kick's spot, in metres.
const NEAR_SPOT: f32 = 3.0;

const BALLS: LayerMask = LayerMask(1 << 1);

/// How the player throws. It is in the inspector too, under "Balls".
#[derive(Component, Reflect)]
#[require(Choice)]
pub struct Thrower {
    /// The speed of a throw, in m/s.
    #[reflect(@1.0..=60.0_f32)]
    speed: f32,
    /// The speed that each notch of spin gives the ball's surface, as a share of its flight's.
    #[reflect(@0.0..=0.3_f32)]
    spin_per_notch: f32,
}

impl Default for Thrower {
    fn default() -> Self {
        Self { speed: 20.0, spin_per_notch: 0.07 }
    }
}

#[derive(Component, Default)]
pub struct Choice {
    ball: usize,
    /// Notches of curl to the right, and of topspin.
    pub spin: IVec2,
    pub ball_name: String,
    /// Why the aim assist can't help, while it is held.
    pub trouble: Option<&'static str>,
}

/// A ball on show at the spot. Throws copy it, and so follow what the inspector does to it.
#[derive(Component)]
struct Sample(usize);

/// Something for the aim assist to aim at.
#[derive(Component)]
pub struct Target;

pub(super) fn plugin(app: &mut App) {
    app.register_tunable::<Thrower>("Balls")
        .add_systems(Startup, fill_rack)
        .add_systems(Update, (choose, aim_and_throw).chain());
}

fn fill_rack(mut commands: Commands, mut shop: Workshop, terrain: Res<Terrain>) {
    let mut football = Ball::football();
    football.aerodynamics.lift_scale = 2.0;
    let arcade =
        Ball { model: FlightModel::ArcadeLocked { force: 5.0 }, radius: 0.16, ..default() };
    let balls = [
        ("football", football, SNOW),
        ("baseball", Ball::baseball(), SAND),
        ("tennis ball", Ball::tennis(), GOLD),
        ("golf ball", Ball::golf(), SNOW),
        ("table tennis ball", Ball::table_tennis(), ORANGE),
        ("arcade ball", arcade, PINK),
    ];
    let rack = terrain.site_facing(map::KICK_SPOT, map::GOAL) * at(2.2, 0.0, -1.5);
    commands.spawn((
        shop.fixed(Model::default().block([-0.25, -0.3, -1.3], [0.25, 0.6, 1.3], WOOD)),
        rack,
    ));
    for (index, (name, ball, color)) in balls.into_iter().enumerate() {
        let pose = rack * at(0.0, 0.6 + ball.radius, 0.4 * index as f32 - 1.0);
        let looks = shop.matte(&props::patched_ball(ball.radius, color));
        commands.spawn((Name::new(name), Sample(index), ball, RigidBody::Static, looks, pose));
    }
}

fn choose(player: Single<(&ActionState<Action>, &mut Choice)>, samples: Query<(&Sample, &Name)>) {
    let (actions, mut choice) = player.into_inner();
    let pressed = |action| i32::from(actions.just_pressed(&action));
    let change = ivec2(
        pressed(Action::CurlRight) - pressed(Action::CurlLeft),
        pressed(Action::Topspin) - pressed(Action::Backspin),
    );
    choice.spin = (choice.spin + change).clamp(IVec2::splat(-3), IVec2::splat(3));
    choice.ball = (choice.ball + pressed(Action::NextBall) as usize) % samples.count().max(1);
    if let Some((_, name)) = samples.iter().find(|(sample, _)| sample.0 == choice.ball) {
        choice.ball_name.replace_range(.., name);
    }
}

fn aim_and_throw(
    player: Single<(Entity, &ActionState<Action>, &Thrower, &mut Choice)>,
    samples: Query<(&Sample, &Name, &Ball, &Mesh3d, &MeshMaterial3d<StandardMaterial>)>,
    targets: Query<&GlobalTransform, With<Target>>,
    held: Query<(), With<HeldBy>>,
    (poses, predictor): (EasedPoses, BallPredictor),
    terrain: Res<Terrain>,
    mut gizmos: Gizmos,
    mut commands: Commands,
) {
    let (player, actions, thrower, mut choice) = player.into_inner();
    let (Some(pose), Some((_, name, ball, mesh, material))) =
        (poses.get(player), samples.iter().find(|sample| sample.0.0 == choice.ball))
    else {
        return;
    };
    let view = pose.gaze() * Vec3::NEG_Z;
    let hand = pose.eye + pose.physics_offset + pose.gaze() * vec3(0.2, -0.25, -0.55);
    let spin = choice.spin.as_vec2() * (thrower.spin_per_notch * thrower.speed / ball.radius);
    let launch = Launch::new(
        view + pose.gaze() * Vec3::Y * 0.08,
        thrower.speed,
        Spin { curl: spin.x, top: spin.y, rifle: 0.0 },
    );
    // Balls that are in the air now will be gone by the time that this one comes by.
    let layers = CollisionLayers::new(BALLS, !BALLS);
    let mut shot = BallShot {
        layers,
        ignore: Some(player),
        max_time: 4.0,
        ..BallShot::new(ball.clone(), hand, launch)
    };

    let is_assisted = actions.pressed(&Action::AimAssist);
    let aimed = is_assisted
        .then(|| assist(&predictor, &shot, targets.iter().map(GlobalTransform::translation)));
    choice.trouble = aimed.and_then(Result::err);
    shot.launch = aimed.and_then(Result::ok).unwrap_or(launch);

    let is_at_spot = pose.position.distance(terrain.site(map::KICK_SPOT).translation) < NEAR_SPOT;
    if is_at_spot || is_assisted || actions.pressed(&Action::ShowArc) {
        let path = predictor.predict(&shot);
        gizmos.linestrip(
            path.line(),
            if aimed.is_some_and(|aimed| aimed.is_ok()) { CYAN } else { GOLD },
        );
        if let Some(end) = path.points.last().filter(|_| path.hit.is_some()) {
            gizmos.sphere(end.over_ground, 0.2, SNOW);
        }
    }
    // With a crate in the hands, the same button throws that.
    if actions.just_pressed(&Action::Throw) && held.is_empty() {
        shot.layers.filters = LayerMask::ALL;
        commands.spawn((
            shot.bundle(),
            name.clone(),
            BallLifetime(15.0),
            TransformInterpolation,
            mesh.clone(),
            material.clone(),
        ));
    }
}

/// The launch that reaches the target nearest to the line of the throw, or failing that the next.
fn assist(
    predictor: &BallPredictor,
    shot: &BallShot,
    targets: impl Iterator<Item = Vec3>,
) -> Result<Launch, &'static str> {
    let off_line = |target: &Vec3| (target - shot.from).angle_between(shot.launch.direction);
    let mut targets: Vec<_> = targets.filter(|target| off_line(target) < 0.6).collect();
    targets.sort_by(|a, b| off_line(a).total_cmp(&off_line(b)));
    let mut trouble = "Face the goal or a dummy";
    for &target in targets.iter().take(2) {
        trouble = match predictor.aim(shot, target, AimArc::Low) {
            Ok(launch) => return Ok(launch),
            Err(AimError::Blocked(_)) => "The way is blocked: try more curl",
            Err(_) => "Out of reach",
        };
    }
    Err(trouble)
}
