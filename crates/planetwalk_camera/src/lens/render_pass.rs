//! Draws the lens, after all of Bevy's post-processing and before the UI.
//!
//! Bevy's own effects won't do: they work on the whole target rather than on one viewport, some need `Hdr`
//! or tone mapping, and a camera has only one of each. Its `LensDistortion` also kinks lines.
//!
//! Where cameras share a lens, the UI of an earlier one would be bent with the picture. So that picture is
//! put aside while the UI is drawn on nothing, and the UI is laid over the last camera's result.

use bevy::{
    asset::{embedded_asset, load_embedded_asset},
    core_pipeline::{Core3dSystems, FullscreenShader, schedule::Core3d, upscaling::upscaling},
    ecs::{entity::EntityHashMap, system::SystemParam},
    platform::collections::HashMap,
    post_process::auto_exposure::AutoExposurePlugin,
    prelude::*,
    render::{
        Render, RenderApp, RenderStartup, RenderSystems,
        camera::ExtractedCamera,
        extract_component::{
            ComponentUniforms, DynamicUniformIndex, ExtractComponentPlugin, UniformComponentPlugin,
        },
        render_resource::{
            binding_types::{sampler, texture_2d, uniform_buffer},
            *,
        },
        renderer::{RenderContext, RenderDevice, ViewQuery},
        texture::TextureCache,
        view::{ExtractedView, ViewTarget},
    },
    ui_render::ui_pass,
};

use super::uniform::{LensPass, SharedLens};

#[derive(Resource)]
struct LensPipelines {
    lens_layout: BindGroupLayoutDescriptor,
    copy_layout: BindGroupLayoutDescriptor,
    sampler: Sampler,
    shader: Handle<Shader>,
    /// For the lens, for copying a picture, and for laying one over another.
    by_format: HashMap<TextureFormat, [CachedRenderPipelineId; 3]>,
}

/// For each shared lens: the picture that is put aside, and the UI so far.
#[derive(Resource, Default)]
struct SideTextures(EntityHashMap<[TextureView; 2]>);

pub(super) fn install(app: &mut App) {
    if app.get_sub_app(RenderApp).is_none() {
        return;
    }
    embedded_asset!(app, "lens.wgsl");
    app.add_plugins((
        ExtractComponentPlugin::<LensPass>::default(),
        ExtractComponentPlugin::<SharedLens>::default(),
        UniformComponentPlugin::<LensPass>::default(),
    ));
    // It needs compute shaders. This late, the app would no longer finish a plugin for us.
    if cfg!(not(target_arch = "wasm32")) && !app.is_plugin_added::<AutoExposurePlugin>() {
        AutoExposurePlugin.build(app);
        AutoExposurePlugin.finish(app);
    }
    app.sub_app_mut(RenderApp)
        .init_resource::<SideTextures>()
        .add_systems(RenderStartup, set_up)
        .add_systems(
            Render,
            (queue_pipelines, prepare_side_textures).in_set(RenderSystems::Prepare),
        )
        .add_systems(
            Core3d,
            (
                (put_picture_aside, draw_lens)
                    .chain()
                    .after(Core3dSystems::PostProcess)
                    .before(ui_pass)
                    .before(upscaling),
                take_picture_back.after(upscaling),
            ),
        );
}

fn set_up(mut commands: Commands, device: Res<RenderDevice>, assets: Res<AssetServer>) {
    let picture = texture_2d(TextureSampleType::Float { filterable: true });
    let all = (picture, sampler(SamplerBindingType::Filtering), uniform_buffer::<LensPass>(true));
    let layout = |entries: &[BindGroupLayoutEntry]| BindGroupLayoutDescriptor::new("lens", entries);
    commands.insert_resource(LensPipelines {
        lens_layout: layout(&BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, all)),
        copy_layout: layout(&BindGroupLayoutEntries::single(ShaderStages::FRAGMENT, picture)),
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
    let LensPipelines { lens_layout, copy_layout, shader, by_format, .. } = pipelines.into_inner();
    let over = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let kinds =
        [("bend", &*lens_layout, None), ("copy", copy_layout, None), ("copy", copy_layout, over)];
    for format in views.iter().map(|view| view.target_format) {
        by_format.entry(format).or_insert_with(|| {
            kinds.map(|(entry_point, layout, blend)| {
                cache.queue_render_pipeline(RenderPipelineDescriptor {
                    label: Some("lens".into()),
                    layout: vec![layout.clone()],
                    vertex: fullscreen.to_vertex_state(),
                    fragment: Some(FragmentState {
                        shader: shader.clone(),
                        entry_point: Some(entry_point.into()),
                        targets: vec![Some(ColorTargetState { blend, ..format.into() })],
                        ..default()
                    }),
                    ..default()
                })
            })
        });
    }
}

fn prepare_side_textures(
    views: Query<(&SharedLens, &ExtractedCamera, &ExtractedView)>,
    mut side: ResMut<SideTextures>,
    (mut textures, device): (ResMut<TextureCache>, Res<RenderDevice>),
) {
    side.0.clear();
    let is_drawn = |owner| views.iter().any(|(it, ..)| it.owner == owner && it.is_first);
    for (shared, camera, view) in views.iter().filter(|it| it.0.is_last && is_drawn(it.0.owner)) {
        let size = camera.physical_target_size.unwrap_or(UVec2::ONE);
        let descriptor = TextureDescriptor {
            label: Some("lens"),
            size: Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: view.target_format,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let both = [(); 2].map(|()| textures.get(&device, descriptor.clone()).default_view);
        side.0.insert(shared.owner, both);
    }
}

/// What the passes of one view draw with.
#[derive(SystemParam)]
struct Tools<'w> {
    pipelines: Res<'w, LensPipelines>,
    cache: Res<'w, PipelineCache>,
    side: Res<'w, SideTextures>,
}

impl Tools<'_> {
    /// `None` until all are compiled.
    fn pipelines(&self, target: &ViewTarget) -> Option<[&RenderPipeline; 3]> {
        let ids = self.pipelines.by_format.get(&target.main_texture_format())?;
        let [lens, copy, over] = ids.map(|id| self.cache.get_render_pipeline(id));
        Some([lens?, copy?, over?])
    }

    fn copy(
        &self,
        context: &mut RenderContext,
        pipeline: &RenderPipeline,
        (from, to): (&TextureView, &TextureView),
        clears: bool,
    ) {
        let layout = self.cache.get_bind_group_layout(&self.pipelines.copy_layout);
        let entries = BindGroupEntries::single(from);
        let bind_group = context.render_device().create_bind_group("lens", &layout, &entries);
        fill(context, to, clears, Some((pipeline, &bind_group, &[])));
    }
}

/// Draws over the whole of `target`, which is first made transparent if it `clears`.
fn fill(
    context: &mut RenderContext,
    target: &TextureView,
    clears: bool,
    with: Option<(&RenderPipeline, &BindGroup, &[u32])>,
) {
    let load = if clears { LoadOp::Clear(default()) } else { LoadOp::Load };
    let mut pass = context.command_encoder().begin_render_pass(&RenderPassDescriptor {
        label: Some("lens"),
        color_attachments: &[Some(RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: Operations { load, store: StoreOp::Store },
        })],
        ..default()
    });
    if let Some((pipeline, bind_group, offsets)) = with {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, bind_group, offsets);
        pass.draw(0..3, 0..1);
    }
}

fn put_picture_aside(
    view: ViewQuery<(&ViewTarget, &SharedLens)>,
    tools: Tools,
    mut context: RenderContext,
) {
    let (target, shared) = view.into_inner();
    if let (Some([_, copy, _]), Some([picture, _]), false) =
        (tools.pipelines(target), tools.side.0.get(&shared.owner), shared.is_last)
    {
        let textures = target.post_process_write();
        tools.copy(&mut context, copy, (textures.source, picture), true);
        fill(&mut context, textures.destination, true, None);
    }
}

fn take_picture_back(
    view: ViewQuery<(&ViewTarget, &SharedLens)>,
    tools: Tools,
    mut context: RenderContext,
) {
    let (target, shared) = view.into_inner();
    if let (Some([_, copy, over]), Some([picture, ui]), false) =
        (tools.pipelines(target), tools.side.0.get(&shared.owner), shared.is_last)
    {
        let textures = target.post_process_write();
        tools.copy(&mut context, over, (textures.source, ui), shared.is_first);
        tools.copy(&mut context, copy, (picture, textures.destination), true);
    }
}

fn draw_lens(
    view: ViewQuery<
        (&ViewTarget, &DynamicUniformIndex<LensPass>, Option<&SharedLens>),
        With<LensPass>,
    >,
    (tools, uniforms): (Tools, Res<ComponentUniforms<LensPass>>),
    mut context: RenderContext,
) {
    let (target, index, shared) = view.into_inner();
    let (Some([lens, _, over]), Some(uniform)) =
        (tools.pipelines(target), uniforms.uniforms().binding())
    else {
        return;
    };
    let textures = target.post_process_write();
    let bind_group = context.render_device().create_bind_group(
        "lens",
        &tools.cache.get_bind_group_layout(&tools.pipelines.lens_layout),
        &BindGroupEntries::sequential((textures.source, &tools.pipelines.sampler, uniform)),
    );
    fill(&mut context, textures.destination, true, Some((lens, &bind_group, &[index.index()])));
    if let Some([_, ui]) = shared.and_then(|shared| tools.side.0.get(&shared.owner)) {
        tools.copy(&mut context, over, (ui, textures.destination), false);
    }
}
