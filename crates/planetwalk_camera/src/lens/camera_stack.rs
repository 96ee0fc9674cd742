//! Decides which camera applies each lens: the last one that draws its picture.

use bevy::{
    camera::{Hdr, RenderTarget},
    ecs::{entity::EntityHashMap, query::QueryData},
    prelude::*,
};

use super::{
    Lens, LensView,
    loans::{Loan, Needs, lend},
    uniform::{LensPass, SharedLens},
};
use crate::{CameraRig, ChaseCam, Comfort};

/// New grain this many times a second, whatever the frame rate.
const GRAIN_RATE: f32 = 30.0;

#[derive(QueryData)]
pub(super) struct CameraSetup {
    entity: Entity,
    camera: &'static Camera,
    target: &'static RenderTarget,
    msaa: Option<&'static Msaa>,
    is_3d: Has<Camera3d>,
    is_hdr: Has<Hdr>,
    loan: Option<&'static Loan>,
    pass: Option<&'static LensPass>,
    shared: Option<&'static SharedLens>,
}

impl CameraSetupItem<'_, '_> {
    fn draws_over(&self, other: &CameraSetupItem) -> bool {
        let [own, its] = [self.target, other.target].map(|it| it.normalize(Some(other.entity)));
        self.camera.is_active && self.camera.order > other.camera.order && own == its
    }

    /// Its share of its target, and its width over its height.
    fn viewport(&self) -> (Rect, f32) {
        let size =
            self.camera.physical_target_size().unwrap_or(UVec2::ONE).max(UVec2::ONE).as_vec2();
        let pixels = self.camera.physical_viewport_rect().map(|rect| rect.as_rect());
        let pixels = pixels.unwrap_or(Rect::from_corners(Vec2::ZERO, size));
        let aspect = pixels.width().max(1.0) / pixels.height().max(1.0);
        (Rect::from_corners(pixels.min / size, pixels.max / size), aspect)
    }
}

/// What one camera is to have for the sake of a lens.
#[derive(Clone, Copy, Default)]
pub(super) struct Role {
    pass: Option<LensPass>,
    shared: Option<SharedLens>,
    needs: Needs,
}

pub(super) fn apply_lenses(
    mut lenses: Query<(
        CameraSetup,
        (Option<&Lens>, &mut LensView),
        (Option<&Comfort>, Option<&CameraRig>, Has<ChaseCam>),
    )>,
    cameras: Query<CameraSetup>,
    children: Query<&Children>,
    time: Res<Time<Real>>,
    mut roles: Local<EntityHashMap<Role>>,
    mut commands: Commands,
) {
    for (own, (lens, mut view), (comfort, rig, is_chasing)) in &mut lenses {
        let shown = rig.and_then(|rig| rig.framing).map_or(f32::from(!is_chasing), |it| it.lens);
        let share = shown * comfort.map_or(1.0, |comfort| comfort.lens);
        let Some(lens) = lens.map(|lens| lens.scaled(share)) else {
            view.set_if_neq(LensView::default());
            continue;
        };
        let (viewport, aspect) = own.viewport();
        let sharers = cameras.iter_many(children.iter_descendants(own.entity)).filter(|it| {
            it.is_3d && it.draws_over(&own) && it.msaa == own.msaa && it.viewport().0 == viewport
        });
        let mut stack: Vec<_> = sharers.map(|it| (it.camera.order, it.entity)).collect();
        stack.push((own.camera.order, own.entity));
        let host = stack.iter().max().map_or(own.entity, |last| last.1);

        // Lower rows are read later, when the camera has turned on.
        let skew = rig.and_then(|rig| rig.framing).map_or(Vec2::ZERO, |framing| {
            -0.5 * lens.rolling_shutter * framing.turn_rate
                / (Vec2::new(aspect, 1.0) * ops::tan(0.5 * framing.fov))
        });
        *view = LensView::new(lens.distortion, skew, aspect, Some(host));
        let seed = (time.elapsed_secs_wrapped() * GRAIN_RATE) as u32;
        let pass = LensPass::new(&lens, &view, viewport, seed).filter(|_| own.camera.is_active);

        let has_own_hdr = |it: CameraSetupItem| it.is_hdr && !it.loan.is_some_and(|loan| loan.hdr);
        let hdr =
            lens.auto_exposure || cameras.iter_many(stack.iter().map(|it| it.1)).any(has_own_hdr);
        for overlay in cameras.iter().filter(|it| hdr && !it.is_3d && it.draws_over(&own)) {
            roles.entry(overlay.entity).or_default().needs.hdr = true;
        }
        for &(_, member) in &stack {
            let (is_first, is_last) = (member == own.entity, member == host);
            let shared = SharedLens { owner: own.entity, is_first, is_last };
            roles.insert(
                member,
                Role {
                    pass: pass.filter(|_| is_last),
                    shared: (pass.is_some() && stack.len() > 1).then_some(shared),
                    needs: Needs {
                        hdr,
                        auto_exposure: lens.auto_exposure && is_last,
                        no_tonemapping: hdr && !is_last,
                    },
                },
            );
        }
    }
    for setup in &cameras {
        let Role { pass, shared, needs } = roles.get(&setup.entity).copied().unwrap_or_default();
        let mut camera = commands.entity(setup.entity);
        replace(&mut camera, setup.pass, pass);
        replace(&mut camera, setup.shared, shared);
        if setup.loan.map(|loan| loan.needs).unwrap_or_default() != needs {
            camera.queue_silenced(move |camera: EntityWorldMut| lend(camera, needs));
        }
    }
    roles.clear();
}

fn replace<C: Component + PartialEq>(camera: &mut EntityCommands, old: Option<&C>, new: Option<C>) {
    match new {
        _ if old == new.as_ref() => {}
        Some(new) => _ = camera.try_insert(new),
        None => _ = camera.try_remove::<C>(),
    }
}
