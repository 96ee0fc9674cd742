//! Puts the lens's effects on the last camera that draws the picture.

use bevy::{
    camera::Hdr,
    core_pipeline::tonemapping::Tonemapping,
    post_process::{
        auto_exposure::AutoExposure,
        effect_stack::{ChromaticAberration, Vignette},
    },
    prelude::*,
    render::view::{ColorGrading, ColorGradingSection},
};

use super::{Lens, LensView, pass::LensPass};
use crate::{CameraRig, ChaseCam, Comfort};

const MID_GREY: f32 = 0.18;
/// New grain this many times a second, whatever the frame rate.
const GRAIN_RATE: f32 = 30.0;

/// What a camera of a lens's stack has been set up for.
#[derive(Component, Clone, PartialEq)]
pub(super) enum Role {
    /// It draws last, and has the effects of this lens.
    Last { lens: Lens, viewport: Rect, target_aspect: f32 },
    /// Another camera draws over it, and tone-maps both.
    Beneath,
}

/// The tone mapping that a camera had before it went beneath another.
#[derive(Component)]
struct HeldTonemapping(Tonemapping);

pub(super) fn apply_lenses(
    mut lenses: Query<(
        Entity,
        Option<&Lens>,
        &mut LensView,
        Option<&Comfort>,
        Option<&CameraRig>,
        Has<ChaseCam>,
    )>,
    mut cameras: Query<(&Camera, Option<&Role>, Option<&mut LensPass>)>,
    with_role: Query<Entity, With<Role>>,
    children: Query<&Children>,
    targets: Query<&bevy::camera::RenderTarget>,
    time: Res<Time<Real>>,
    mut stacked: Local<Vec<Entity>>,
    mut commands: Commands,
) {
    stacked.clear();
    for (entity, lens, mut view, comfort, rig, is_chasing) in &mut lenses {
        let share = if is_chasing { 0.0 } else { comfort.map_or(1.0, |comfort| comfort.lens) };
        let (Some(lens), Ok((camera, ..))) =
            (lens.map(|lens| lens.scaled(share)), cameras.get(entity))
        else {
            view.set_if_neq(LensView::default());
            continue;
        };
        let target =
            |camera| targets.get(camera).ok().and_then(|target| target.normalize(Some(entity)));
        let draws_on_top = |child: &Entity| {
            let is_later =
                |(other, ..): (&Camera, _, _)| other.is_active && other.order > camera.order;
            cameras.get(*child).is_ok_and(is_later) && target(*child) == target(entity)
        };
        let first = stacked.len();
        stacked.push(entity);
        stacked.extend(children.iter_descendants(entity).filter(draws_on_top));
        let order = |camera: &Entity| cameras.get(*camera).map_or(0, |(camera, ..)| camera.order);
        let host = stacked[first..].iter().copied().max_by_key(order).unwrap_or(entity);

        let target_size =
            camera.physical_target_size().unwrap_or(UVec2::ONE).max(UVec2::ONE).as_vec2();
        let pixels = camera
            .physical_viewport_rect()
            .map_or(Rect::from_corners(Vec2::ZERO, target_size), |rect| rect.as_rect());
        let viewport = Rect::from_corners(pixels.min / target_size, pixels.max / target_size);
        let aspect = pixels.width().max(1.0) / pixels.height().max(1.0);
        // Lower rows are read later, when the camera has turned on.
        let skew = rig.and_then(|rig| rig.framing).map_or(Vec2::ZERO, |framing| {
            -0.5 * lens.rolling_shutter * framing.turn_rate
                / (Vec2::new(aspect, 1.0) * ops::tan(0.5 * framing.fov))
        });
        *view = LensView::new(lens.distortion, skew, aspect, Some(host));
        let pass = LensPass::new(
            &view,
            viewport,
            lens.grain,
            (time.elapsed_secs_wrapped() * GRAIN_RATE) as u32,
        );

        for &member in &stacked[first..] {
            let Ok((_, old_role, old_pass)) = cameras.get_mut(member) else {
                continue;
            };
            let role = if member == host {
                Role::Last {
                    lens: lens.clone(),
                    viewport,
                    target_aspect: target_size.x / target_size.y,
                }
            } else {
                Role::Beneath
            };
            if old_role != Some(&role) {
                let fit = view.fit();
                commands.entity(member).queue_silenced(move |mut camera: EntityWorldMut| {
                    strip(&mut camera);
                    equip(&mut camera, role, pass, fit);
                });
            } else if let Some(mut old_pass) = old_pass {
                *old_pass = pass;
            }
        }
    }
    for camera in with_role.iter().filter(|camera| !stacked.contains(camera)) {
        commands.entity(camera).queue_silenced(|mut camera: EntityWorldMut| strip(&mut camera));
    }
}

/// Undoes `equip`, except that the camera stays `Hdr`.
fn strip(camera: &mut EntityWorldMut) {
    if let Some(Role::Last { .. }) = camera.take::<Role>() {
        camera.remove::<(LensPass, Vignette, ChromaticAberration, AutoExposure)>();
        grade(camera, ColorGradingSection::default());
    }
    if let Some(HeldTonemapping(tonemapping)) = camera.take() {
        camera.insert(tonemapping);
    }
}

fn equip(camera: &mut EntityWorldMut, role: Role, pass: LensPass, fit: f32) {
    camera.insert((Hdr, role.clone()));
    let Role::Last { lens, viewport, target_aspect } = role else {
        let held = HeldTonemapping(camera.get().copied().unwrap_or_default());
        camera.insert((held, Tonemapping::None));
        return;
    };
    // Bevy's own `contrast` is linear, and would lift black. A power about mid grey doesn't.
    grade(
        camera,
        ColorGradingSection {
            saturation: lens.saturation,
            gamma: lens.contrast.recip(),
            gain: ops::powf(MID_GREY, lens.contrast.recip() - 1.0),
            ..default()
        },
    );
    camera.insert(pass);
    if lens.vignette > 0.0 {
        // Bevy measures it on the whole target, of which a split screen has only a part.
        camera.insert(Vignette {
            radius: fit * viewport.width() / (3.0 * lens.vignette),
            smoothness: 1.0,
            roundness: viewport.height() / viewport.width().max(1e-6),
            center: 0.5 + (viewport.center() - 0.5) * Vec2::new(1.0, target_aspect),
            ..default()
        });
    }
    if lens.chromatic_aberration > 0.0 {
        camera.insert(ChromaticAberration { intensity: lens.chromatic_aberration, ..default() });
    }
    if lens.auto_exposure {
        camera.insert(AutoExposure::default());
    }
}

fn grade(camera: &mut EntityWorldMut, section: ColorGradingSection) {
    let mut grading = camera.entry::<ColorGrading>().or_default();
    grading.get_mut().all_sections_mut().for_each(|old| *old = section);
}
