//! The air of a planet round the origin, as it is seen from space.

use bevy::{
    asset::embedded_asset,
    light::NotShadowCaster,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::render_resource::{
        AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError,
    },
    shader::ShaderRef,
};

use crate::props;

/// How high the air reaches, in metres.
const HEIGHT: f32 = 29.0;

#[derive(Asset, AsBindGroup, Clone, TypePath)]
struct Halo {
    #[uniform(0)]
    sun: Vec4,
    #[uniform(0)]
    radii: Vec4,
}

impl Material for Halo {
    fn fragment_shader() -> ShaderRef {
        "embedded://planetwalk_scenery/halo.wgsl".into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Premultiplied
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        descriptor.primitive.cull_mode = None;
        Ok(())
    }
}

/// Gives the planet of this `radius` a halo. `sun` is the direction to the sun.
pub fn plugin(sun: Vec3, radius: f32) -> impl Plugin {
    move |app: &mut App| {
        embedded_asset!(app, "halo.wgsl");
        let (top, world) =
            (radius + HEIGHT, app.add_plugins(MaterialPlugin::<Halo>::default()).world_mut());
        let halo = Halo { sun: sun.normalize().extend(0.0), radii: vec4(radius, top, 0.0, 0.0) };
        let shell = world.add_asset(props::gem(15).scaled_by(Vec3::splat(top)));
        let material = MeshMaterial3d::<Halo>(world.add_asset(halo));
        world.spawn((Mesh3d(shell), material, NotShadowCaster));
    }
}
