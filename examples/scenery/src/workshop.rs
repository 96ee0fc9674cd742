//! Turns models into what Bevy draws.

use avian3d::prelude::*;
use bevy::{ecs::system::SystemParam, mesh::skinning::SkinnedMeshInverseBindposes, prelude::*};

use crate::{Model, rigs::Rigs, sky};

/// Makes the [`Workshop`] usable, and moves the sky.
pub struct SceneryPlugin;

impl Plugin for SceneryPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Paints>()
            .init_resource::<Rigs>()
            .add_systems(Update, sky::follow_camera);
    }
}

#[derive(Resource)]
struct Paints {
    matte: Handle<StandardMaterial>,
    glowing: Handle<StandardMaterial>,
}

impl FromWorld for Paints {
    fn from_world(world: &mut World) -> Self {
        let matte = StandardMaterial { perceptual_roughness: 0.95, reflectance: 0.1, ..default() };
        let glowing = StandardMaterial { unlit: true, ..default() };
        Self { matte: world.add_asset(matte), glowing: world.add_asset(glowing) }
    }
}

/// What draws a model.
pub type Looks = (Mesh3d, MeshMaterial3d<StandardMaterial>);

/// Turns [`Model`]s into components.
#[derive(SystemParam)]
pub struct Workshop<'w> {
    pub(crate) meshes: ResMut<'w, Assets<Mesh>>,
    pub(crate) materials: ResMut<'w, Assets<StandardMaterial>>,
    pub(crate) bindposes: ResMut<'w, Assets<SkinnedMeshInverseBindposes>>,
    pub(crate) rigs: Res<'w, Rigs>,
    paints: Res<'w, Paints>,
}

impl Workshop<'_> {
    /// The model, lit.
    pub fn matte(&mut self, model: &Model) -> Looks {
        self.matte_mesh(model.mesh())
    }

    pub(crate) fn matte_mesh(&mut self, mesh: Mesh) -> Looks {
        (Mesh3d(self.meshes.add(mesh)), MeshMaterial3d(self.paints.matte.clone()))
    }

    /// The model, as bright by night as by day.
    pub fn glowing(&mut self, model: &Model) -> Looks {
        (Mesh3d(self.meshes.add(model.mesh())), MeshMaterial3d(self.paints.glowing.clone()))
    }

    /// The model as a static body.
    pub fn fixed(&mut self, model: &Model) -> impl Bundle + use<> {
        (self.matte(model), RigidBody::Static, model.collider())
    }
}
