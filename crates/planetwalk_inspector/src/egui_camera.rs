//! Keeps egui on a camera that draws. By itself it stays on the first camera, and goes with it.

use bevy::{camera::RenderTarget, prelude::*, window::WindowRef};
use bevy_egui::{EguiContext, EguiGlobalSettings, EguiMultipassSchedule, PrimaryEguiContext};

pub(crate) fn follow_cameras(
    cameras: Query<(Entity, &Camera, &RenderTarget, Has<EguiContext>)>,
    holders: Query<Entity, With<PrimaryEguiContext>>,
    settings: If<Res<EguiGlobalSettings>>,
    mut commands: Commands,
) {
    let is_drawn = cameras.iter_many(&holders).any(|(_, camera, ..)| camera.is_active);
    if is_drawn || !settings.auto_create_primary_context {
        return;
    }
    let free =
        cameras.iter().filter(|(_, camera, _, has_context)| camera.is_active && !has_context);
    let best = free.max_by_key(|(_, camera, target, _)| {
        let is_on_screen = matches!(target, RenderTarget::Window(WindowRef::Primary));
        (is_on_screen, camera.viewport.is_none(), camera.order)
    });
    if let Some((camera, ..)) = best {
        for old in &holders {
            commands
                .entity(old)
                .try_remove::<(PrimaryEguiContext, EguiMultipassSchedule, EguiContext)>();
        }
        commands.entity(camera).try_insert(PrimaryEguiContext);
    }
}
