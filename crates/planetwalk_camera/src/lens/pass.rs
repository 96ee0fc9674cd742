//! The full-screen pass: distortion, rolling shutter and grain.
//!
//! Bevy's `LensDistortion` kinks lines at the centre axes, and its `FullscreenMaterial` can't
//! filter the picture.

use bevy::{
    asset::{embedded_asset, load_embedded_asset},
    core_pipeline::{Core3dSystems, FullscreenShader, schedule::Core3d, tonemapping::tonemapping},
    platform::collections::HashMap,
    post_process::auto_exposure::AutoExposurePlugin,
    prelude::*,
    render::{
        Render, RenderApp, RenderStartup, RenderSystems,
        extract_component::{
            ComponentUniforms, DynamicUniformIndex, ExtractComponent, ExtractComponentPlugin,
            UniformComponentPlugin,
        },
        render_resource::{
            binding_types::{sampler, texture_2d, uniform_buffer},
            *,
        },
        renderer::{RenderContext, RenderDevice, ViewQuery},
        view::{ExtractedView, ViewTarget},
    },
};

use super::LensView;

/// The shader's uniform.
#[derive(Component, Clone, Copy, ExtractComponent, ShaderType)]
pub(super) struct LensPass {
    center: Vec2,
    half_size: Vec2,
    skew: Vec2,
    overscan: f32,
    bend: f32,
    aspect: f32,
    grain: f32,
    seed: u32,
    /// WebGL wants a multiple of 16 bytes.
    padding: u32,
}

impl LensPass {
    /// `viewport` is the camera's share of its target, from 0 to 1.
    pub fn new(view: &LensView, viewport: Rect, grain: f32, seed: u32) -> Self {
        Self {
            center: viewport.center(),
            half_size: viewport.half_size(),
            skew: view.skew,
            overscan: view.overscan(),
            bend: view.bend,
            aspect: view.aspect,
            grain,
            seed,
            padding: 0,
        }
    }
}

#[derive(Resource)]
struct LensPipelines {
    layout: BindGroupLayoutDescriptor,
    sampler: Sampler,
    shader: Handle<Shader>,
    by_format: HashMap<TextureFormat, CachedRenderPipelineId>,
}

pub(super) fn install(app: &mut App) {
    if app.get_sub_app(RenderApp).is_none() {
        return;
    }
    embedded_asset!(app, "lens.wgsl");
    app.add_plugins((
        ExtractComponentPlugin::<LensPass>::default(),
        UniformComponentPlugin::<LensPass>::default(),
    ));
    // It needs compute shaders. This late, the app would no longer finish a plugin for us.
    if cfg!(not(target_arch = "wasm32")) && !app.is_plugin_added::<AutoExposurePlugin>() {
        AutoExposurePlugin.build(app);
        AutoExposurePlugin.finish(app);
    }
    app.sub_app_mut(RenderApp)
        .add_systems(RenderStartup, set_up)
        .add_systems(Render, queue_pipelines.in_set(RenderSystems::Prepare))
        .add_systems(Core3d, draw.after(tonemapping).in_set(Core3dSystems::PostProcess));
}

fn set_up(mut commands: Commands, device: Res<RenderDevice>, assets: Res<AssetServer>) {
    let entries = BindGroupLayoutEntries::sequential(
        ShaderStages::FRAGMENT,
        (
            texture_2d(TextureSampleType::Float { filterable: true }),
            sampler(SamplerBindingType::Filtering),
            uniform_buffer::<LensPass>(true),
        ),
    );
    commands.insert_resource(LensPipelines {
        layout: BindGroupLayoutDescriptor::new("lens", &entries),
        sampler: device.create_sampler(&SamplerDescriptor {
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            ..default()
        }),
        shader: load_embedded_asset!(&*assets, "lens.wgsl"),
        by_format: HashMap::new(),
    });
}

fn queue_pipelines(
    views: Query<&ExtractedView, With<LensPass>>,
    pipelines: ResMut<LensPipelines>,
    cache: Res<PipelineCache>,
    fullscreen: Res<FullscreenShader>,
) {
    let LensPipelines { layout, shader, by_format, .. } = pipelines.into_inner();
    for view in &views {
        by_format.entry(view.target_format).or_insert_with(|| {
            cache.queue_render_pipeline(RenderPipelineDescriptor {
                label: Some("lens".into()),
                layout: vec![layout.clone()],
                vertex: fullscreen.to_vertex_state(),
                fragment: Some(FragmentState {
                    shader: shader.clone(),
                    targets: vec![Some(view.target_format.into())],
                    ..default()
                }),
                ..default()
            })
        });
    }
}

fn draw(
    view: ViewQuery<(&ViewTarget, &ExtractedView, &LensPass, &DynamicUniformIndex<LensPass>)>,
    pipelines: Res<LensPipelines>,
    uniforms: Res<ComponentUniforms<LensPass>>,
    cache: Res<PipelineCache>,
    mut context: RenderContext,
) {
    let (target, view, lens, uniform_index) = view.into_inner();
    let pipeline =
        pipelines.by_format.get(&view.target_format).and_then(|&id| cache.get_render_pipeline(id));
    let has_effect = lens.bend > 0.0 || lens.grain > 0.0 || lens.skew != Vec2::ZERO;
    let (Some(pipeline), Some(uniform), true) =
        (pipeline, uniforms.uniforms().binding(), has_effect)
    else {
        return;
    };
    let textures = target.post_process_write();
    let bind_group = context.render_device().create_bind_group(
        "lens",
        &cache.get_bind_group_layout(&pipelines.layout),
        &BindGroupEntries::sequential((textures.source, &pipelines.sampler, uniform)),
    );
    let mut pass = context.command_encoder().begin_render_pass(&RenderPassDescriptor {
        label: Some("lens"),
        color_attachments: &[Some(RenderPassColorAttachment {
            view: textures.destination,
            depth_slice: None,
            resolve_target: None,
            ops: Operations::default(),
        })],
        ..default()
    });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &bind_group, &[uniform_index.index()]);
    pass.draw(0..3, 0..1);
}
