//! Renders the lens in one full-screen pass, after all of Bevy's post-processing and before the UI.
//!
//! Bevy's own effects don't suit the lens: they work on the whole render target rather than on one viewport, some need
//! `Hdr` or tone mapping, and a camera can have only one of each. Bevy's `LensDistortion` also kinks straight lines.
//!
//! When several cameras share a lens, the UI of an earlier camera would be distorted along with the scene. So the
//! passes keep that UI in a texture of its own:
//!
//! 1. Before an earlier camera draws its UI, [`stash_scene`] copies the scene to a scratch texture and clears the
//!    render target.
//! 2. Bevy draws the UI on the transparent target.
//! 3. [`restore_scene`] adds that UI to a second scratch texture, and copies the scene back for the next camera.
//! 4. On the last camera, [`draw_lens`] applies the lens to the scene and composites the collected UI over it.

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

use super::uniform::{LensUniform, SharedLens};

/// The GPU resources that all lenses share, and the pipelines for each texture format that has been used.
#[derive(Resource)]
struct LensPipelines {
    lens_layout: BindGroupLayoutDescriptor,
    copy_layout: BindGroupLayoutDescriptor,
    sampler: Sampler,
    shader: Handle<Shader>,
    by_format: HashMap<TextureFormat, PipelineSet<CachedRenderPipelineId>>,
}

/// The three pipelines for one texture format, either as ids or compiled.
struct PipelineSet<P> {
    /// Applies the lens effects.
    lens: P,
    /// Copies a texture.
    copy: P,
    /// Blends a texture with premultiplied alpha over the target.
    composite: P,
}

/// The scratch textures of each shared lens, keyed by the main-world camera that has the lens.
#[derive(Resource, Default)]
struct ScratchTextures(EntityHashMap<StackTextures>);

/// The scratch textures of one stack of cameras that share a lens.
struct StackTextures {
    /// Holds the scene while a camera draws its UI.
    scene: TextureView,
    /// Collects the UI of all cameras but the last.
    ui: TextureView,
}

/// Adds the lens's render passes. Does nothing in an app with no renderer.
pub(super) fn install(app: &mut App) {
    if app.get_sub_app(RenderApp).is_none() {
        return;
    }
    embedded_asset!(app, "lens.wgsl");
    app.add_plugins((
        ExtractComponentPlugin::<LensUniform>::default(),
        ExtractComponentPlugin::<SharedLens>::default(),
        UniformComponentPlugin::<LensUniform>::default(),
    ));
    // Auto-exposure needs compute shaders, so it is left out on the web. This runs while the app is finishing its
    // plugins, too late for the app to finish a new one, so call both of the plugin's stages directly.
    if cfg!(not(target_arch = "wasm32")) && !app.is_plugin_added::<AutoExposurePlugin>() {
        AutoExposurePlugin.build(app);
        AutoExposurePlugin.finish(app);
    }
    app.sub_app_mut(RenderApp)
        .init_resource::<ScratchTextures>()
        .add_systems(RenderStartup, init_pipelines)
        .add_systems(
            Render,
            (queue_pipelines, prepare_scratch_textures).in_set(RenderSystems::Prepare),
        )
        .add_systems(
            Core3d,
            (
                (stash_scene, draw_lens)
                    .chain()
                    .after(Core3dSystems::PostProcess)
                    .before(ui_pass)
                    .before(upscaling),
                restore_scene.after(upscaling),
            ),
        );
}

fn init_pipelines(mut commands: Commands, device: Res<RenderDevice>, assets: Res<AssetServer>) {
    let picture = texture_2d(TextureSampleType::Float { filterable: true });
    let lens_entries =
        (picture, sampler(SamplerBindingType::Filtering), uniform_buffer::<LensUniform>(true));
    let layout = |entries: &[BindGroupLayoutEntry]| BindGroupLayoutDescriptor::new("lens", entries);
    commands.insert_resource(LensPipelines {
        lens_layout: layout(&BindGroupLayoutEntries::sequential(
            ShaderStages::FRAGMENT,
            lens_entries,
        )),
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

/// Starts to compile the pipelines for each texture format that a lens renders to for the first time.
fn queue_pipelines(
    views: Query<&ExtractedView, With<LensUniform>>,
    pipelines: ResMut<LensPipelines>,
    cache: Res<PipelineCache>,
    fullscreen: Res<FullscreenShader>,
) {
    let LensPipelines { lens_layout, copy_layout, shader, by_format, .. } = pipelines.into_inner();
    let over = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let kinds = [
        ("apply_lens", &*lens_layout, None),
        ("copy", copy_layout, None),
        ("copy", copy_layout, over),
    ];
    for format in views.iter().map(|view| view.target_format) {
        by_format.entry(format).or_insert_with(|| {
            let [lens, copy, composite] = kinds.map(|(entry_point, layout, blend)| {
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
            });
            PipelineSet { lens, copy, composite }
        });
    }
}

/// Gets this frame's scratch textures for each stack of cameras whose first and last cameras are both rendered.
fn prepare_scratch_textures(
    views: Query<(&SharedLens, &ExtractedCamera, &ExtractedView)>,
    mut scratch: ResMut<ScratchTextures>,
    mut textures: ResMut<TextureCache>,
    device: Res<RenderDevice>,
) {
    scratch.0.clear();
    let is_first_rendered = |owner| views.iter().any(|(it, ..)| it.owner == owner && it.is_first);
    for (shared, camera, view) in
        views.iter().filter(|(it, ..)| it.is_last && is_first_rendered(it.owner))
    {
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
        let [scene, ui] = [(); 2].map(|()| textures.get(&device, descriptor.clone()).default_view);
        scratch.0.insert(shared.owner, StackTextures { scene, ui });
    }
}

/// The resources that the lens's render passes read.
#[derive(SystemParam)]
struct PassResources<'w> {
    pipelines: Res<'w, LensPipelines>,
    cache: Res<'w, PipelineCache>,
    scratch: Res<'w, ScratchTextures>,
}

impl PassResources<'_> {
    /// The pipelines for the texture format of `target`, or `None` until all three are compiled.
    fn pipelines(&self, target: &ViewTarget) -> Option<PipelineSet<&RenderPipeline>> {
        let ids = self.pipelines.by_format.get(&target.main_texture_format())?;
        let get = |id| self.cache.get_render_pipeline(id);
        Some(PipelineSet {
            lens: get(ids.lens)?,
            copy: get(ids.copy)?,
            composite: get(ids.composite)?,
        })
    }

    /// Draws the texture `from` onto `to`, with the `copy` or the `composite` pipeline.
    fn copy(
        &self,
        context: &mut RenderContext,
        pipeline: &RenderPipeline,
        from: &TextureView,
        to: &TextureView,
        clear_first: bool,
    ) {
        let layout = self.cache.get_bind_group_layout(&self.pipelines.copy_layout);
        let entries = BindGroupEntries::single(from);
        let bind_group = context.render_device().create_bind_group("lens", &layout, &entries);
        draw_fullscreen(
            context,
            to,
            clear_first,
            Some(Draw { pipeline, bind_group: &bind_group, offsets: &[] }),
        );
    }
}

/// The pipeline and bindings of one full-screen draw.
struct Draw<'a> {
    pipeline: &'a RenderPipeline,
    bind_group: &'a BindGroup,
    /// The dynamic offsets of the bind group's uniforms.
    offsets: &'a [u32],
}

/// Runs one render pass over the whole of `target`. With `clear_first`, the target is first cleared to transparent.
/// With no `draw`, the pass does nothing else.
fn draw_fullscreen(
    context: &mut RenderContext,
    target: &TextureView,
    clear_first: bool,
    draw: Option<Draw>,
) {
    let load = if clear_first { LoadOp::Clear(default()) } else { LoadOp::Load };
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
    if let Some(Draw { pipeline, bind_group, offsets }) = draw {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, bind_group, offsets);
        pass.draw(0..3, 0..1);
    }
}

/// On each camera of a stack but the last, copies the scene to a scratch texture and clears the render target, so that
/// the camera's UI is drawn on a transparent background.
fn stash_scene(
    view: ViewQuery<(&ViewTarget, &SharedLens)>,
    resources: PassResources,
    mut context: RenderContext,
) {
    let (target, shared) = view.into_inner();
    if let (Some(pipelines), Some(scratch), false) =
        (resources.pipelines(target), resources.scratch.0.get(&shared.owner), shared.is_last)
    {
        let textures = target.post_process_write();
        resources.copy(&mut context, pipelines.copy, textures.source, &scratch.scene, true);
        draw_fullscreen(&mut context, textures.destination, true, None);
    }
}

/// On each camera of a stack but the last, moves the UI that was just drawn to the stack's UI texture, and copies the
/// scene back to the render target.
fn restore_scene(
    view: ViewQuery<(&ViewTarget, &SharedLens)>,
    resources: PassResources,
    mut context: RenderContext,
) {
    let (target, shared) = view.into_inner();
    if let (Some(pipelines), Some(scratch), false) =
        (resources.pipelines(target), resources.scratch.0.get(&shared.owner), shared.is_last)
    {
        let textures = target.post_process_write();
        resources.copy(
            &mut context,
            pipelines.composite,
            textures.source,
            &scratch.ui,
            shared.is_first,
        );
        resources.copy(&mut context, pipelines.copy, &scratch.scene, textures.destination, true);
    }
}

/// Applies the lens to the scene, and then composites the UI of the stack's earlier cameras over the result.
fn draw_lens(
    view: ViewQuery<
        (&ViewTarget, &DynamicUniformIndex<LensUniform>, Option<&SharedLens>),
        With<LensUniform>,
    >,
    resources: PassResources,
    uniforms: Res<ComponentUniforms<LensUniform>>,
    mut context: RenderContext,
) {
    let (target, index, shared) = view.into_inner();
    let (Some(pipelines), Some(uniform)) =
        (resources.pipelines(target), uniforms.uniforms().binding())
    else {
        return;
    };
    let textures = target.post_process_write();
    let bind_group = context.render_device().create_bind_group(
        "lens",
        &resources.cache.get_bind_group_layout(&resources.pipelines.lens_layout),
        &BindGroupEntries::sequential((textures.source, &resources.pipelines.sampler, uniform)),
    );
    let draw =
        Draw { pipeline: pipelines.lens, bind_group: &bind_group, offsets: &[index.index()] };
    draw_fullscreen(&mut context, textures.destination, true, Some(draw));
    if let Some(scratch) = shared.and_then(|shared| resources.scratch.0.get(&shared.owner)) {
        resources.copy(&mut context, pipelines.composite, &scratch.ui, textures.destination, false);
    }
}
