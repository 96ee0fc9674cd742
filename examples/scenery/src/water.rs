//! Draws a sea on a planet round the origin.

use bevy::{
    asset::{RenderAssetUsages, embedded_asset},
    mesh::PrimitiveTopology,
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};

/// Water with ripples, foam and the sky in it.
pub type Water = ExtendedMaterial<StandardMaterial, Ripples>;

/// What [`Water`] adds to Bevy's material.
#[derive(Asset, AsBindGroup, Clone, Default, Reflect)]
pub struct Ripples {
    /// The point that rings spread from, and in `w` their strength from 0 to 1.
    #[uniform(100)]
    pub wake: Vec4,
    /// Takes a box in which no water is drawn, such as a boat, from the world to the cube from -1 to 1.
    #[uniform(101)]
    pub dry_box: Mat4,
}

impl MaterialExtension for Ripples {
    fn fragment_shader() -> ShaderRef {
        "embedded://planetwalk_scenery/water.wgsl".into()
    }
}

/// Has [`Water`] drawn.
pub fn plugin(app: &mut App) {
    embedded_asset!(app, "water.wgsl");
    app.add_plugins(MaterialPlugin::<Water>::default());
}

/// Glossy, clear, and seen from both sides.
pub fn material() -> Water {
    let base = StandardMaterial {
        perceptual_roughness: 0.14,
        reflectance: 0.35,
        alpha_mode: AlphaMode::Blend,
        cull_mode: None,
        ..default()
    };
    Water { base, extension: default() }
}

/// A surface of these triangles' corners, each with the `depth` of the water under it.
pub fn surface(corners: Vec<Vec3>, depth: impl Fn(Vec3) -> f32) -> Mesh {
    let ups = Vec::from_iter(corners.iter().map(|corner| corner.normalize()));
    let depths = Vec::from_iter(corners.iter().map(|corner| vec2(depth(*corner), 0.0)));
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, ups)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, depths)
}
