//! Finds the stack of cameras that share each lens, and gives the lens to the last camera that draws the picture.

use bevy::{
    camera::{Hdr, RenderTarget},
    ecs::{entity::EntityHashMap, query::QueryData},
    prelude::*,
};

use super::{
    camera_overrides::{CameraOverrides, CameraRequirements, apply_overrides},
    distortion::LensView,
    settings::Lens,
    uniform::{LensUniform, SharedLens},
};
use crate::{CameraRig, ChaseCam, Comfort};

/// How many times a second the grain pattern changes, whatever the frame rate.
const GRAIN_RATE: f32 = 30.0;

/// How a camera renders, and which of the lens's components it has now.
#[derive(QueryData)]
pub(super) struct CameraSetup {
    entity: Entity,
    camera: &'static Camera,
    target: &'static RenderTarget,
    msaa: Option<&'static Msaa>,
    is_3d: Has<Camera3d>,
    is_hdr: Has<Hdr>,
    overrides: Option<&'static CameraOverrides>,
    uniform: Option<&'static LensUniform>,
    shared: Option<&'static SharedLens>,
}

impl CameraSetupItem<'_, '_> {
    /// Whether this camera is active and renders after `other`, to the same render target.
    fn draws_over(&self, other: &CameraSetupItem) -> bool {
        let [own, others] = [self.target, other.target].map(|it| it.normalize(Some(other.entity)));
        self.camera.is_active && self.camera.order > other.camera.order && own == others
    }

    /// The camera's part of its render target, in UVs from 0 to 1, and the aspect ratio of that part.
    fn viewport(&self) -> (Rect, f32) {
        let size =
            self.camera.physical_target_size().unwrap_or(UVec2::ONE).max(UVec2::ONE).as_vec2();
        let pixels = self.camera.physical_viewport_rect().map(|rect| rect.as_rect());
        let pixels = pixels.unwrap_or(Rect::from_corners(Vec2::ZERO, size));
        let aspect = pixels.width().max(1.0) / pixels.height().max(1.0);
        (Rect::from_corners(pixels.min / size, pixels.max / size), aspect)
    }
}

/// The components and overrides that one camera should have because of a lens. The default is none.
#[derive(Clone, Copy, Default)]
pub(super) struct StackRole {
    uniform: Option<LensUniform>,
    shared: Option<SharedLens>,
    required: CameraRequirements,
}

/// A camera that has a lens, or had one: the `LensView` stays when the `Lens` is removed.
#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct LensCamera {
    setup: CameraSetup,
    lens: Option<&'static Lens>,
    view: &'static mut LensView,
    comfort: Option<&'static Comfort>,
    rig: Option<&'static CameraRig>,
    has_chase_cam: Has<ChaseCam>,
}

/// Updates each `LensView`, and gives each camera of a lens's stack the components for its place in the stack.
pub(super) fn assign_lenses(
    mut lenses: Query<LensCamera>,
    cameras: Query<CameraSetup>,
    children: Query<&Children>,
    time: Res<Time<Real>>,
    mut roles: Local<EntityHashMap<StackRole>>,
    mut commands: Commands,
) {
    for LensCameraItem { setup: owner, lens, mut view, comfort, rig, has_chase_cam } in &mut lenses
    {
        // The view's `lens_strength` fades the lens out in third person. Until the camera has a view, use 0 if it has
        // a `ChaseCam`, and 1 otherwise.
        let view_strength =
            rig.and_then(|rig| rig.view).map_or(f32::from(!has_chase_cam), |it| it.lens_strength);
        let strength = view_strength * comfort.map_or(1.0, |comfort| comfort.lens);
        let Some(lens) = lens.map(|lens| lens.scaled(strength)) else {
            view.set_if_neq(LensView::default());
            continue;
        };
        let (viewport, aspect) = owner.viewport();
        let stacked = cameras.iter_many(children.iter_descendants(owner.entity)).filter(|it| {
            it.is_3d
                && it.draws_over(&owner)
                && it.msaa == owner.msaa
                && it.viewport().0 == viewport
        });
        let mut stack: Vec<_> = stacked.map(|it| (it.camera.order, it.entity)).collect();
        stack.push((owner.camera.order, owner.entity));
        let last_camera = stack.iter().max().map_or(owner.entity, |&(_, entity)| entity);

        // Rolling shutter: the sensor reads lower rows later, when the camera has turned further, so the picture is
        // skewed.
        let skew = rig.and_then(|rig| rig.view).map_or(Vec2::ZERO, |camera_view| {
            -0.5 * lens.rolling_shutter * camera_view.turn_rate
                / (Vec2::new(aspect, 1.0) * ops::tan(0.5 * camera_view.fov))
        });
        *view = LensView::new(lens.distortion, skew, aspect, Some(last_camera));
        let seed = (time.elapsed_secs_wrapped() * GRAIN_RATE) as u32;
        let uniform =
            LensUniform::new(&lens, &view, viewport, seed).filter(|_| owner.camera.is_active);

        // If the lens or any camera of the stack needs HDR, then all of them do, and so do 2D cameras drawn over them.
        let has_own_hdr = |it: CameraSetupItem| {
            it.is_hdr && !it.overrides.is_some_and(|overrides| overrides.added_hdr)
        };
        let hdr = lens.auto_exposure
            || cameras.iter_many(stack.iter().map(|&(_, entity)| entity)).any(has_own_hdr);
        for overlay in cameras.iter().filter(|it| hdr && !it.is_3d && it.draws_over(&owner)) {
            roles.entry(overlay.entity).or_default().required.hdr = true;
        }
        for &(_, member) in &stack {
            let (is_first, is_last) = (member == owner.entity, member == last_camera);
            let shared = SharedLens { owner: owner.entity, is_first, is_last };
            roles.insert(
                member,
                StackRole {
                    uniform: uniform.filter(|_| is_last),
                    shared: (uniform.is_some() && stack.len() > 1).then_some(shared),
                    required: CameraRequirements {
                        hdr,
                        auto_exposure: lens.auto_exposure && is_last,
                        no_tonemapping: hdr && !is_last,
                    },
                },
            );
        }
    }
    // Visit every camera, so that one that has left a stack loses its lens components and overrides.
    for setup in &cameras {
        let StackRole { uniform, shared, required } =
            roles.get(&setup.entity).copied().unwrap_or_default();
        let mut camera = commands.entity(setup.entity);
        sync_component(&mut camera, setup.uniform, uniform);
        sync_component(&mut camera, setup.shared, shared);
        if setup.overrides.map(|overrides| overrides.required).unwrap_or_default() != required {
            camera.queue_silenced(move |camera: EntityWorldMut| apply_overrides(camera, required));
        }
    }
    roles.clear();
}

/// Inserts, replaces or removes a component so that it equals `new`. Queues no command if `old` equals `new` already.
fn sync_component<C: Component + PartialEq>(
    camera: &mut EntityCommands,
    old: Option<&C>,
    new: Option<C>,
) {
    match new {
        _ if old == new.as_ref() => {}
        Some(new) => _ = camera.try_insert(new),
        None => _ = camera.try_remove::<C>(),
    }
}
