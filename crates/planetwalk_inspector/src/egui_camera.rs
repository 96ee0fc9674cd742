//! Keeps egui's primary context on an active camera.
//!
//! By itself, `bevy_egui` leaves the context on the first camera, so the panel would vanish when that camera is
//! deactivated or despawned.

use bevy::{camera::RenderTarget, prelude::*, window::WindowRef};
use bevy_egui::{EguiContext, EguiGlobalSettings, EguiMultipassSchedule, PrimaryEguiContext};

/// Moves the primary egui context to another camera if it isn't on an active one, unless the game manages the context
/// itself. Prefers a camera on the primary window, then one that fills its render target, then the highest order.
pub(crate) fn keep_egui_on_active_camera(
    cameras: Query<(Entity, &Camera, &RenderTarget, Has<EguiContext>)>,
    context_cameras: Query<Entity, With<PrimaryEguiContext>>,
    settings: If<Res<EguiGlobalSettings>>,
    mut commands: Commands,
) {
    let is_on_active_camera =
        cameras.iter_many(&context_cameras).any(|(_, camera, ..)| camera.is_active);
    if is_on_active_camera || !settings.auto_create_primary_context {
        return;
    }
    let candidates =
        cameras.iter().filter(|(_, camera, _, has_context)| camera.is_active && !has_context);
    let best = candidates.max_by_key(|(_, camera, target, _)| {
        let is_on_screen = matches!(target, RenderTarget::Window(WindowRef::Primary));
        (is_on_screen, camera.viewport.is_none(), camera.order)
    });
    if let Some((camera, ..)) = best {
        for old in &context_cameras {
            commands
                .entity(old)
                .try_remove::<(PrimaryEguiContext, EguiMultipassSchedule, EguiContext)>();
        }
        commands.entity(camera).try_insert(PrimaryEguiContext);
    }
}
