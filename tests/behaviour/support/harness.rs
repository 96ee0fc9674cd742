//! A headless app on manual time.

use std::{cell::RefCell, fmt::Write, sync::Once, time::Duration};

pub use avian3d::prelude::*;
pub use bevy::prelude::*;
use bevy::{
    app::Plugins,
    ecs::{component::Mutable, schedule::SingleThreadedExecutor, system::RunSystemOnce},
    input::{InputPlugin, mouse::MouseMotion},
    log::{tracing, tracing_subscriber, tracing_subscriber::prelude::*},
    mesh::MeshPlugin,
    time::TimeUpdateStrategy,
};
pub use bevy_planetwalk::prelude::*;
use leafwing_input_manager::prelude::Buttonlike;

pub use super::sweep::sweep;

pub const G: f32 = 9.81;
pub const TICK: f32 = 1.0 / 64.0;
/// The height of a default walker's origin when it stands on flat ground.
pub const STANDING: f32 = 0.904;

/// Asserts that two numbers differ by at most a tolerance.
macro_rules! assert_near {
    ($value:expr, $expected:expr, $tolerance:expr $(, $($context:tt)+)?) => {{
        let (value, expected): (f32, f32) = ($value, $expected);
        let context = String::new() $(+ &format!($($context)+))?;
        assert!(
            (value - expected).abs() <= $tolerance,
            "{} is {value}, not {expected} ± {} {context}", stringify!($value), $tolerance
        );
    }};
}
pub(crate) use assert_near;

/// A rotation that lines nothing up with the world's axes.
pub fn odd_tilt() -> Quat {
    Quat::from_euler(EulerRot::XYZ, 2.1, -0.7, 0.9)
}

pub fn degrees_between(a: Vec3, b: Vec3) -> f32 {
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}

pub fn degrees_apart(a: Quat, b: Quat) -> f32 {
    let turn = a * b.inverse();
    (2.0 * turn.xyz().length().atan2(turn.w.abs())).to_degrees()
}

pub fn random_vector(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

#[derive(Deref, DerefMut)]
pub struct Sim {
    #[deref]
    app: App,
    fps: f64,
    /// The pose of the flat scene that the builders below make things in.
    pub stage: Transform,
}

/// Every event of one kind so far.
#[derive(Resource)]
struct Recorded<E>(Vec<E>);

impl Sim {
    /// One tick in each frame, with no gravity but that of fields.
    pub fn new() -> Self {
        Self::at_fps(64.0)
    }

    pub fn at_fps(fps: f64) -> Self {
        Self::with(fps, (PhysicsPlugins::default(), PlanetWalkPlugins::default()))
    }

    pub fn with<M>(fps: f64, plugins: impl Plugins<M>) -> Self {
        capture_log();
        let mut app = App::new();
        // Tests run side by side, and each is quicker on one thread.
        let one_thread = TaskPoolPlugin { task_pool_options: TaskPoolOptions::with_num_threads(1) };
        let assets = AssetPlugin {
            watch_for_changes_override: Some(false),
            unapproved_path_mode: bevy::asset::UnapprovedPathMode::Allow,
            ..default()
        };
        app.add_plugins((
            MinimalPlugins.set(one_thread),
            TransformPlugin,
            InputPlugin,
            assets,
            MeshPlugin,
        ))
        .add_plugins(plugins)
        .insert_resource(Gravity::ZERO);
        app.finish();
        app.cleanup();
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        let mut sim = Self { app, fps, stage: Transform::IDENTITY };
        sim.set_fps(fps);
        // The first frame has no length.
        sim.update();
        sim
    }

    /// A level floor under uniform gravity, all turned by `tilt`.
    pub fn flat(fps: f64, tilt: Quat) -> Self {
        let mut sim = Self::at_fps(fps).tilted(tilt);
        sim.floor();
        sim
    }

    pub fn tilted(mut self, tilt: Quat) -> Self {
        self.stage.rotation = tilt;
        self.insert_resource(Gravity(tilt * Vec3::NEG_Y * G));
        self
    }

    pub fn set_fps(&mut self, fps: f64) {
        self.fps = fps;
        // Rounded up, so that a whole second of frames holds a whole second of ticks.
        let frame = Duration::from_nanos((1e9 / fps).ceil() as u64);
        self.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
    }

    pub fn frames(&mut self, count: usize) {
        for _ in 0..count {
            self.update();
        }
    }

    pub fn run(&mut self, seconds: f32) {
        self.watch(seconds, |_| {});
    }

    /// Runs for `seconds`, and calls `after_frame` after each frame.
    pub fn watch<T>(
        &mut self,
        seconds: f32,
        mut after_frame: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        let frames = (f64::from(seconds) * self.fps).round() as usize;
        (0..frames)
            .map(|_| {
                self.update();
                after_frame(self)
            })
            .collect()
    }

    /// Runs until `done`, which must happen within `seconds`.
    #[track_caller]
    pub fn until(&mut self, seconds: f32, mut done: impl FnMut(&mut Self) -> bool) {
        for _ in 0..(f64::from(seconds) * self.fps) as usize {
            self.update();
            if done(self) {
                return;
            }
        }
        panic!("it didn't happen within {seconds} s");
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.world_mut().spawn(bundle).id();
        self.world_mut().flush();
        entity
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) -> Entity {
        self.world_mut().entity_mut(entity).insert(bundle);
        entity
    }

    pub fn remove<B: Bundle>(&mut self, entity: Entity) {
        self.world_mut().entity_mut(entity).remove::<B>();
    }

    pub fn despawn(&mut self, entity: Entity) {
        self.world_mut().despawn(entity);
    }

    #[track_caller]
    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap_or_else(|| panic!("no {}", ShortName::of::<C>()))
    }

    #[track_caller]
    pub fn edit<C: Component<Mutability = Mutable>>(&mut self, entity: Entity) -> Mut<'_, C> {
        self.world_mut().get_mut(entity).unwrap_or_else(|| panic!("no {}", ShortName::of::<C>()))
    }

    pub fn has<C: Component>(&self, entity: Entity) -> bool {
        self.world().get::<C>(entity).is_some()
    }

    pub fn physics_time(&mut self) -> Mut<'_, Time<Physics>> {
        self.world_mut().resource_mut()
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.get::<Position>(entity).0
    }

    /// The entity's position on the stage.
    pub fn place(&self, entity: Entity) -> Vec3 {
        self.on_stage(self.position(entity))
    }

    pub fn on_stage(&self, point: Vec3) -> Vec3 {
        self.stage.rotation.inverse() * (point - self.stage.translation)
    }

    /// The entity's drawn pose on the stage.
    pub fn drawn(&self, entity: Entity) -> Transform {
        self.get::<GlobalTransform>(entity).reparented_to(&self.stage.into())
    }

    /// The position of `entity` in the space of `body`.
    pub fn position_on(&self, body: Entity, entity: Entity) -> Vec3 {
        self.get::<Rotation>(body).0.inverse() * (self.position(entity) - self.position(body))
    }

    pub fn motion(&self, walker: Entity) -> WalkerMotion {
        *self.get(walker)
    }

    pub fn grounded(&self, walker: Entity) -> bool {
        self.motion(walker).is_grounded()
    }

    pub fn up(&self, walker: Entity) -> Vec3 {
        self.get::<Rotation>(walker).0 * Vec3::Y
    }

    pub fn intent(&mut self, walker: Entity) -> Mut<'_, WalkIntent> {
        self.edit(walker)
    }

    pub fn sample(&mut self, point: impl Into<SamplePoint>) -> GravitySample {
        let asked = point.into();
        self.world_mut()
            .run_system_once(move |sampler: GravitySampler| sampler.sample(asked))
            .unwrap()
    }

    /// Runs a system once.
    pub fn ask<T: 'static, M>(&mut self, system: impl IntoSystem<(), T, M>) -> T {
        self.world_mut().run_system_once(system).unwrap()
    }

    /// Starts to record events of one kind, forgetting any from before.
    pub fn record<E: Event + Clone>(&mut self) {
        if !self.world().contains_resource::<Recorded<E>>() {
            self.add_observer(|event: On<E>, mut recorded: ResMut<Recorded<E>>| {
                recorded.0.push(event.event().clone())
            });
        }
        self.insert_resource(Recorded::<E>(Vec::new()));
    }

    pub fn recorded<E: Event + Clone>(&self) -> Vec<E> {
        self.world().resource::<Recorded<E>>().0.clone()
    }

    pub fn press(&mut self, key: KeyCode) {
        key.press(self.world_mut());
    }

    pub fn release(&mut self, key: KeyCode) {
        key.release(self.world_mut());
    }

    pub fn move_mouse(&mut self, delta: Vec2) {
        self.world_mut().write_message(MouseMotion { delta });
    }

    /// Moves the mouse so that a player turns by these degrees to the right and up.
    pub fn turn_mouse(&mut self, right: f32, up: f32) {
        self.move_mouse(
            Vec2::new(right.to_radians(), -up.to_radians())
                / InputSettings::default().mouse_sensitivity,
        );
    }

    pub fn solid(&mut self, collider: Collider, pose: Transform) -> Entity {
        let pose = self.stage * pose;
        self.spawn((RigidBody::Static, collider, pose))
    }

    /// A static box between two corners on the stage.
    pub fn block(&mut self, from: [f32; 3], to: [f32; 3]) -> Entity {
        let (from, to) = (Vec3::from(from), Vec3::from(to));
        self.solid(
            Cuboid::from_corners(from, to).into(),
            Transform::from_translation(from.midpoint(to)),
        )
    }

    pub fn floor(&mut self) -> Entity {
        self.block([-100.0, -1.0, -100.0], [100.0, 0.0, 100.0])
    }

    /// A ramp, 3 m wide, that rises toward −Z from `foot`.
    pub fn ramp(&mut self, foot: Vec3, degrees: f32, length: f32) -> Entity {
        let rotation = Quat::from_rotation_x(degrees.to_radians());
        let center = foot + rotation * Vec3::new(0.0, -0.25, -0.5 * length);
        self.solid(
            Collider::cuboid(3.0, 0.5, length),
            Transform::from_translation(center).with_rotation(rotation),
        )
    }

    /// Stairs, 3 m wide, that rise toward −Z from `foot`. The last tread is `landing` long.
    pub fn stairs(&mut self, foot: Vec3, count: u8, rise: f32, run: f32, landing: f32) {
        let end = foot.z - f32::from(count - 1) * run - landing;
        for step in (0..count).map(f32::from) {
            self.block(
                [foot.x - 1.5, foot.y + step * rise, foot.z - step * run],
                [foot.x + 1.5, foot.y + (step + 1.0) * rise, end],
            );
        }
    }

    pub fn planet(&mut self, center: Vec3, radius: f32) -> Entity {
        let pose = Transform::from_translation(center);
        self.spawn((
            RigidBody::Static,
            Collider::sphere(radius),
            GravityField::planet(radius, G),
            pose,
        ))
    }

    /// A walker with its feet at a place on the stage, facing the stage's −Z.
    pub fn walker(&mut self, x: f32, y: f32, z: f32) -> Entity {
        let pose = self.stage * Transform::from_xyz(x, y + STANDING, z);
        self.spawn((Walker::default(), pose))
    }

    /// The same, driven by the keyboard and mouse.
    pub fn player(&mut self, x: f32, y: f32, z: f32) -> Entity {
        let walker = self.walker(x, y, z);
        self.insert(walker, WalkAction::default_input_map())
    }

    pub fn camera(&mut self, walker: Entity) -> Entity {
        self.spawn((Camera3d::default(), BodyCam::default(), CameraOf(walker)))
    }
}

/// A flat square mesh of triangles with sides of `cell`, in the XZ plane.
pub fn grid_mesh(size: Vec2, cell: f32) -> Collider {
    let mut mesh = Plane3d::default().mesh().size(size.x, size.y);
    mesh.subdivisions_x = (size.x / cell) as u32 - 1;
    mesh.subdivisions_z = (size.y / cell) as u32 - 1;
    Collider::trimesh_from_mesh(&mesh.build()).unwrap()
}

thread_local! {
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// The warnings and errors that this test has logged since the last call.
pub fn take_warnings() -> Vec<String> {
    WARNINGS.take()
}

fn capture_log() {
    struct Capture;
    impl<S: tracing::Subscriber> tracing_subscriber::Layer<S> for Capture {
        fn on_event(
            &self,
            event: &tracing::Event<'_>,
            _: tracing_subscriber::layer::Context<'_, S>,
        ) {
            let mut text = String::new();
            event.record(&mut |_: &tracing::field::Field, value: &dyn std::fmt::Debug| {
                write!(text, "{value:?}").unwrap();
            });
            WARNINGS.with_borrow_mut(|warnings| warnings.push(text));
        }
    }
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        tracing_subscriber::registry()
            .with(tracing::level_filters::LevelFilter::WARN)
            .with(Capture)
            .init()
    });
}
