//! Rigged walkers to test with: our own two, and Khronos's samples.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use bevy::{
    gltf::GltfPlugin, image::CompressedImageFormatSupport, time::TimeUpdateStrategy,
    world_serialization::WorldSerializationPlugin,
};
pub use planetwalk_scenery::rigs::CharacterFile;
use planetwalk_scenery::rigs::{FEET_APART, Rig};

use crate::support::harness::*;
pub use crate::tuning::files::Scratch;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Breed {
    Person,
    Deer,
    CesiumMan,
    Fox,
}

pub const OURS: [Breed; 2] = [Breed::Person, Breed::Deer];
pub const FOX_FEET: [&str; 4] =
    ["b_LeftHand_011", "b_RightHand_08", "b_LeftFoot02_018", "b_RightFoot02_022"];

#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub breed: Breed,
    pub walker: Entity,
    pub model: Entity,
}

#[derive(Component)]
struct KeptFile(#[expect(dead_code, reason = "it keeps the file loaded")] Handle<Gltf>);

#[derive(Resource)]
struct OurRigs([Rig; 2]);

/// An app that can animate and load glTF files, under an odd gravity and with no ground.
pub fn rig_stage(fps: f64) -> Sim {
    let formats = |app: &mut App| _ = app.insert_resource(CompressedImageFormatSupport(default()));
    let files = (formats, ImagePlugin::default(), WorldSerializationPlugin, GltfPlugin::default());
    let ours = (PhysicsPlugins::default(), PlanetWalkPlugins::default());
    let mut sim = Sim::with(fps, (files, AnimationPlugin, ours)).tilted(odd_tilt());
    let mut clips = sim.world_mut().resource_mut::<Assets<AnimationClip>>();
    let rigs = OurRigs([Rig::person(&mut clips), Rig::deer(&mut clips)]);
    sim.insert_resource(rigs);
    sim
}

pub fn sample(file: &str) -> PathBuf {
    let folder = std::env::var_os("PLANETWALK_RIG_SAMPLES").expect("set PLANETWALK_RIG_SAMPLES");
    PathBuf::from(folder).join(file).canonicalize().unwrap()
}

/// Writes a character into a scratch folder, and returns its path.
pub fn save(folder: &Scratch, name: &str, file: &CharacterFile) -> PathBuf {
    let path = folder.with_file_name(name);
    std::fs::write(&path, file.to_glb()).unwrap();
    path
}

/// The hero with only these clips, each under a new name.
pub fn hero_with(clips: &[(&str, &str)]) -> CharacterFile {
    let mut file = CharacterFile::hero();
    let named = |own: &str| file.clips.iter().find(|(name, _)| name == own).unwrap().1.clone();
    file.clips = clips.iter().map(|(own, new)| (new.to_string(), named(own))).collect();
    file
}

impl Sim {
    /// A walker with this model, once that is ready or has failed. Characters pass through each other.
    pub fn character(&mut self, model: CharacterModel, feet: Vec3) -> Entity {
        let walker = self.walker(feet.x, feet.y, feet.z);
        self.insert(walker, (model, CollisionLayers::new(2, 1)));
        self.await_character(walker);
        walker
    }

    /// As [`character`](Self::character), for a file that is written first.
    pub fn hero(&mut self, file: &CharacterFile, feet: Vec3) -> Figure {
        let folder = Scratch::new();
        let walker = self.character(CharacterModel::new(save(&folder, "hero.glb", file)), feet);
        self.figure_of(walker)
    }

    pub fn figure_of(&self, walker: Entity) -> Figure {
        let model = self.get::<CharacterModelState>(walker).model().unwrap();
        Figure { breed: Breed::Person, walker, model }
    }

    /// Stops the clock until the walker's model is ready or has failed.
    pub fn await_character(&mut self, walker: Entity) {
        self.stop_until(|sim| {
            sim.update();
            let state = sim.get::<CharacterModelState>(walker);
            state.is_ready() || state.error().is_some()
        });
    }

    /// Where a named bone is drawn, relative to the point between its walker's feet and along the stage's axes.
    pub fn joint(&self, figure: Figure, name: &str) -> Vec3 {
        let feet = self.drawn(figure.walker).translation
            - Vec3::Y * 0.5 * self.get::<Walker>(figure.walker).height;
        self.bone_place(self.bone(figure.model, name)) - feet
    }

    /// A walker with its feet at a place on the stage. Figures pass through each other.
    pub fn rigged(&mut self, breed: Breed, feet: Vec3, yaw: f32) -> Figure {
        let (height, radius) = match breed {
            Breed::Person | Breed::CesiumMan => (1.8, 0.3),
            Breed::Deer => (1.1, 0.4),
            Breed::Fox => (0.7, 0.25),
        };
        let pose = Transform::from_translation(feet + Vec3::Y * (0.5 * height + 0.004));
        let pose = self.stage * pose.with_rotation(Quat::from_rotation_y(yaw));
        let walker =
            self.spawn((Walker { height, radius, ..default() }, CollisionLayers::new(2, 1), pose));
        let scale = Vec3::splat(if breed == Breed::Fox { 0.01 } else { 1.0 });
        let model = self.spawn((
            Transform::from_xyz(0.0, -0.5 * height, 0.0).with_scale(scale),
            ChildOf(walker),
        ));
        if let Some(index) = OURS.iter().position(|ours| *ours == breed) {
            self.world_mut().resource_scope(|world, rigs: Mut<OurRigs>| {
                rigs.0[index].spawn(&mut world.commands(), model);
                world.flush();
            });
            return Figure { breed, walker, model };
        }
        let assets = self.world().resource::<AssetServer>().clone();
        let file = sample(&format!("{breed:?}.glb"));
        // Loaded by its labels alone, the file is read once for each, and its scene is spawned as often.
        let whole = assets.load::<Gltf>(file.clone());
        if !assets.is_loaded_with_dependencies(&whole) {
            self.stop_until(|_| assets.is_loaded_with_dependencies(&whole));
        }
        self.insert(model, KeptFile(whole));
        let clip = |number| {
            assets.load::<AnimationClip>(GltfAssetLabel::Animation(number).from_asset(file.clone()))
        };
        let rig = match breed {
            Breed::Fox => (Locomotion::new(clip(1), clip(2), clip(0)), LegIk::feet(FOX_FEET)),
            _ => (Locomotion::walking(clip(0)), LegIk::feet(["leg_joint_L_3", "leg_joint_R_3"])),
        };
        self.insert(
            model,
            (WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset(file))), rig),
        );
        Figure { breed, walker, model }
    }

    /// Tilts a quadruped to the slope.
    pub fn align(&mut self, figure: Figure) -> Figure {
        let apart = match figure.breed {
            Breed::Deer => FEET_APART,
            Breed::Fox => vec2(0.6, 0.14),
            _ => return figure,
        };
        self.insert(figure.model, SlopeAlign::quadruped(apart.x, apart.y));
        figure
    }

    /// Stops the clock until every figure plays.
    pub fn await_rigs(&mut self) {
        self.stop_until(|sim| {
            sim.ask(|all: Query<&LocomotionState>| all.iter().all(LocomotionState::is_ready))
        });
    }

    fn stop_until(&mut self, is_done: impl Fn(&mut Self) -> bool) {
        let gives_up = Instant::now() + Duration::from_secs(300);
        let stopped = TimeUpdateStrategy::ManualDuration(Duration::ZERO);
        let running = std::mem::replace(&mut *self.world_mut().resource_mut(), stopped);
        while !is_done(self) {
            assert!(Instant::now() < gives_up, "{:?}", take_warnings());
            self.update();
        }
        self.frames(2);
        self.insert_resource::<TimeUpdateStrategy>(running);
    }

    pub fn bones(&self, model: Entity) -> Vec<Entity> {
        let children = self.world().get::<Children>(model).map_or(Vec::new(), |it| it.to_vec());
        children.into_iter().flat_map(|child| [vec![child], self.bones(child)].concat()).collect()
    }

    pub fn bone(&self, model: Entity, name: &str) -> Entity {
        let is_named =
            |bone: &Entity| self.world().get::<Name>(*bone).is_some_and(|it| it.as_str() == name);
        self.bones(model).into_iter().find(is_named).unwrap()
    }

    pub fn foot_bones(&self, model: Entity) -> Vec<Entity> {
        self.get::<LegIk>(model).feet.iter().map(|name| self.bone(model, name)).collect()
    }

    /// Where a bone is drawn on the stage.
    pub fn bone_place(&self, bone: Entity) -> Vec3 {
        self.on_stage(self.get::<GlobalTransform>(bone).translation())
    }

    /// How high each foot is over the ground under it.
    pub fn foot_heights(&mut self, model: Entity) -> Vec<f32> {
        let feet = Vec::from_iter(
            self.foot_bones(model).iter().map(|it| self.get::<GlobalTransform>(*it).translation()),
        );
        let down = self.stage.down();
        self.ask(move |rays: SpatialQuery| {
            let ground = SpatialQueryFilter::from_mask(1);
            let height = |foot: &Vec3| {
                rays.cast_ray(foot - down * 0.3, down, 9.0, true, &ground).unwrap().distance - 0.3
            };
            Vec::from_iter(feet.iter().map(height))
        })
    }

    /// Has a figure walk ahead at a multiple of its walk's pace, and returns that speed.
    pub fn walk_at(&mut self, figure: Figure, paces: f32) -> f32 {
        let speed = paces * self.get::<LocomotionState>(figure.model).pace(ClipRole::Walk).unwrap();
        self.edit::<Walker>(figure.walker).walk_speed = speed;
        self.intent(figure.walker).movement = Vec2::Y;
        speed
    }
}

/// The most that a foot moves while it stays within 1.5 cm of its lowest, and how often it did stay so. Each
/// sample is a place on the ground and a height.
pub fn worst_slide(path: &[(Vec3, f32)]) -> (f32, usize) {
    let lowest = path.iter().map(|(_, height)| *height).fold(f32::MAX, f32::min);
    let stays = Vec::from_iter(
        path.split(|(_, height)| *height > lowest + 0.015).filter(|it| it.len() > 1),
    );
    let slides =
        stays.iter().flat_map(|stay| stay.iter().map(|(place, _)| place.distance(stay[0].0)));
    (slides.fold(0.0, f32::max), stays.len())
}
