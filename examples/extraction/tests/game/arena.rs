//! A round on a smooth planet, on a stage whose up is along no axis.

use std::{
    sync::{RwLock, RwLockReadGuard},
    time::Duration,
};

pub use avian3d::prelude::*;
pub use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
pub use bevy_planetwalk::prelude::*;
pub use planetwalk_extraction::rules::*;
use planetwalk_extraction::{
    headless,
    items::{Items, find_assets},
    level::{
        self, Level,
        layout::{Layout, Piece, Shape},
    },
};

/// A test that runs in real time has the processor to itself, and all others share it.
pub static PROCESSOR: RwLock<()> = RwLock::new(());

pub fn share_processor() -> RwLockReadGuard<'static, ()> {
    PROCESSOR.read().unwrap_or_else(|poisoned| poisoned.into_inner())
}

pub fn items() -> Items {
    Items::load(&find_assets()).unwrap()
}

pub fn item(serial: u32, value: u32) -> Item {
    Item { serial, kind: "tin".into(), name: "Tin".into(), value }
}

/// A map of a planet's surface, in metres from some point on it.
#[derive(Clone, Copy)]
pub struct Stage {
    pub radius: f32,
    pub turn: Quat,
}

impl Stage {
    pub fn odd(radius: f32) -> Self {
        Self { radius, turn: Quat::from_scaled_axis(vec3(1.9, -0.4, 0.7)) }
    }

    pub fn pose(&self, x: f32, z: f32) -> Transform {
        let rotation = self.turn * Quat::from_scaled_axis(vec3(z, 0.0, -x) / self.radius);
        Transform::from_translation(rotation * Vec3::Y * self.radius).with_rotation(rotation)
    }

    pub fn point(&self, x: f32, height: f32, z: f32) -> Vec3 {
        self.pose(x, z) * (Vec3::Y * height)
    }

    /// Each wall goes from one point to another, and is 3 m high.
    pub fn level(&self, walls: &[[f32; 4]]) -> Level {
        let piece = |&[from_x, from_z, to_x, to_z]: &[f32; 4]| {
            let along = vec2(to_x - from_x, to_z - from_z);
            let mut pose = self.pose(from_x.midpoint(to_x), from_z.midpoint(to_z));
            pose.rotate_local_y(-along.to_angle());
            Piece { shape: Shape::Wall(vec3(along.length(), 3.0, 0.3)), pose }
        };
        let layout = Layout { pieces: walls.iter().map(piece).collect(), ruins: Vec::new() };
        Level::new(self.radius, Collider::sphere(self.radius), layout)
    }
}

#[derive(Resource, Default)]
struct Log(Vec<Effect>);

/// Has an app keep its effects for [`take_effects`].
pub fn log_effects(app: &mut App) {
    let keep = |mut effects: MessageReader<Happened>, mut log: ResMut<Log>| {
        log.0.extend(effects.read().map(|happened| happened.effect));
    };
    app.init_resource::<Log>().add_systems(Last, keep);
}

pub fn take_effects(world: &mut World) -> Vec<Effect> {
    std::mem::take(&mut world.resource_mut::<Log>().0)
}

pub fn aim(world: &mut World, player: Entity, point: Vec3) {
    let mut players = world.query::<(&Gaze, &WalkerState, &mut Controls)>();
    let (gaze, state, mut controls) = players.get_mut(world, player).unwrap();
    controls.look.face(point - gaze.eye, state);
}

/// Puts a walker's feet at a point.
pub fn teleport(world: &mut World, walker: Entity, feet: Vec3) {
    world.get_mut::<Position>(walker).unwrap().0 = feet + feet.normalize() * 0.92;
}

#[derive(Deref, DerefMut)]
pub struct Arena {
    #[deref]
    app: App,
    pub stage: Stage,
    pub round: Entity,
    _share: RwLockReadGuard<'static, ()>,
}

impl Arena {
    pub fn new(walls: &[[f32; 4]]) -> Self {
        Self::on(Stage::odd(40.0), walls)
    }

    pub fn on(stage: Stage, walls: &[[f32; 4]]) -> Self {
        let _share = share_processor();
        let mut app = headless::app(stage.level(walls), log_effects);
        headless::tick_by_tick(&mut app);
        level::spawn(app.world_mut());
        let round = spawn_round(app.world_mut(), 0, 1);
        app.update();
        Self { app, stage, round, _share }
    }

    pub fn set_frame_rate(&mut self, fps: f64) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(
            1.0 / fps,
        )));
    }

    pub fn player(&mut self, x: f32, z: f32) -> Entity {
        let place = Place {
            position: self.stage.point(x, 0.0, z),
            heading: *self.stage.pose(x, z).forward(),
        };
        spawn_player(self.app.world_mut(), self.round, "Scout", place)
    }

    /// It faces a point.
    pub fn zombie(&mut self, [x, z]: [f32; 2], [to_x, to_z]: [f32; 2]) -> Entity {
        let position = self.stage.point(x, 0.0, z);
        let heading = self.stage.point(to_x, 0.0, to_z) - position;
        spawn_zombie(self.app.world_mut(), self.round, Place { position, heading })
    }

    pub fn container(&mut self, x: f32, z: f32, items: Vec<Item>) -> Entity {
        let usable = Usable { at: self.stage.point(x, 0.5, z), radius: 0.6 };
        spawn_container(self.app.world_mut(), self.round, usable, items, false)
    }

    pub fn exit(&mut self, x: f32, z: f32) -> Entity {
        let exit =
            (Exit, Usable { at: self.stage.point(x, 1.0, z), radius: 0.6 }, InRound(self.round));
        self.world_mut().spawn(exit).id()
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    pub fn controls(&mut self, player: Entity) -> Mut<'_, Controls> {
        self.world_mut().get_mut(player).unwrap()
    }

    pub fn target(&self, zombie: Entity) -> Option<Entity> {
        self.get::<Memory>(zombie).target()
    }

    pub fn clip(&self, zombie: Entity) -> Clip {
        self.get::<Playing>(zombie).clip
    }

    /// The point this high over a walker's feet.
    pub fn over(&self, walker: Entity, height: f32) -> Vec3 {
        let place = self.get::<Place>(walker);
        place.position + place.up() * height
    }

    pub fn gap(&self, a: Entity, b: Entity) -> f32 {
        self.over(a, 0.0).distance(self.over(b, 0.0))
    }

    pub fn aim(&mut self, player: Entity, point: Vec3) {
        aim(self.world_mut(), player, point);
        self.run(0.05);
    }

    pub fn teleport(&mut self, walker: Entity, feet: Vec3) {
        teleport(self.world_mut(), walker, feet);
    }

    pub fn effects(&mut self) -> Vec<Effect> {
        take_effects(self.world_mut())
    }

    /// Returns why it was turned down.
    pub fn ask(&mut self, player: Entity, request: Request) -> Option<Denial> {
        self.world_mut().write_message(Asked { player, request });
        self.run(0.01);
        self.effects().into_iter().find_map(|effect| match effect {
            Effect::Denied { denial, .. } => Some(denial),
            _ => None,
        })
    }

    fn now(&self) -> f32 {
        self.world().resource::<Time<Fixed>>().elapsed_secs()
    }

    pub fn run(&mut self, seconds: f32) {
        let end = self.now() + seconds;
        while self.now() < end {
            self.update();
        }
    }

    /// Returns the seconds that it took.
    #[track_caller]
    pub fn until(&mut self, limit: f32, mut is_done: impl FnMut(&mut Self) -> bool) -> f32 {
        let start = self.now();
        while !is_done(self) {
            assert!(self.now() - start < limit, "it did not happen within {limit} s");
            self.update();
        }
        self.now() - start
    }
}
