//! The geometry of the lens. `lens.wgsl` does the same as `LensView::undistort`.

use std::f32::consts::FRAC_1_SQRT_2;

use bevy::prelude::*;

/// The most by which the rolling shutter may shear the picture.
const MAX_SKEW: f32 = 0.15;

/// How a [`Lens`](super::Lens) bends the picture in this frame: for UI that marks things in the
/// world, and for picking.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_camera::*};
/// # let mut app = App::new();
/// fn mark_origin(camera: Single<(&LensView, &Camera, &GlobalTransform)>, mut mark: Single<&mut Node>) {
///     let (lens, camera, pose) = *camera;
///     if let Some(pixel) = lens.world_to_viewport(camera, pose, Vec3::ZERO) {
///         (mark.left, mark.top) = (px(pixel.x), px(pixel.y));
///     }
/// }
/// app.add_systems(PostUpdate, mark_origin.in_set(BodyCamSystems::Markers));
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct LensView {
    /// The angle in radians that a corner of the picture stands for, or zero for a straight lens.
    pub(super) bend: f32,
    /// How far the lowest row is shifted against the middle one, in halves of the picture.
    pub(super) skew: Vec2,
    /// Width over height.
    pub(super) aspect: f32,
    /// The camera that carries the effects.
    pub(crate) host: Option<Entity>,
}

impl LensView {
    pub(super) fn new(distortion: f32, skew: Vec2, aspect: f32, host: Option<Entity>) -> Self {
        let bend = distortion * 160.0_f32.to_radians() * FRAC_1_SQRT_2;
        let skew = skew.clamp(Vec2::splat(-MAX_SKEW), Vec2::splat(MAX_SKEW));
        Self { bend: if bend > 1e-3 { bend } else { 0.0 }, skew, aspect, host }
    }

    /// Where a point in the world shows through the lens, in logical pixels like
    /// `Camera::world_to_viewport`. `None` if it is behind the camera.
    pub fn world_to_viewport(
        &self,
        camera: &Camera,
        camera_pose: &GlobalTransform,
        point: Vec3,
    ) -> Option<Vec2> {
        let viewport = camera.logical_viewport_rect()?;
        let straight = camera.world_to_viewport(camera_pose, point).ok()?;
        Some(
            viewport.center()
                + viewport.half_size()
                    * self.distort((straight - viewport.center()) / viewport.half_size()),
        )
    }

    /// The ray into the world that shows at a position in logical pixels, such as the cursor's.
    pub fn viewport_to_world(
        &self,
        camera: &Camera,
        camera_pose: &GlobalTransform,
        position: Vec2,
    ) -> Option<Ray3d> {
        let viewport = camera.logical_viewport_rect()?;
        let straight = self.undistort((position - viewport.center()) / viewport.half_size());
        camera
            .viewport_to_world(camera_pose, viewport.center() + viewport.half_size() * straight)
            .ok()
    }

    /// The distance from the centre, the same in every direction on screen, and 1 at a corner.
    fn radius(&self, point: Vec2) -> f32 {
        let shape = Vec2::new(self.aspect, 1.0);
        (point * shape).length() / shape.length()
    }

    /// The zoom that keeps a skewed picture's edges off the screen.
    pub(super) fn overscan(&self) -> f32 {
        1.0 + self.skew.abs().max_element()
    }

    /// How much smaller than Unity's the sampled picture is. Unity keeps the middles of the edges in
    /// place, and smears the corners.
    pub(super) fn fit(&self) -> f32 {
        if self.bend == 0.0 {
            1.0
        } else {
            ops::tan(self.bend * FRAC_1_SQRT_2) / (FRAC_1_SQRT_2 * ops::tan(self.bend))
        }
    }

    /// From the screen to the rendered picture, both from −1 to 1 with +Y down.
    fn undistort(&self, point: Vec2) -> Vec2 {
        let radius = self.radius(point).max(1e-6);
        let scale = if self.bend == 0.0 {
            1.0
        } else {
            ops::tan(radius * self.bend) / (radius * ops::tan(self.bend))
        };
        let point = point * scale;
        (point + self.skew * point.y) / self.overscan()
    }

    fn distort(&self, point: Vec2) -> Vec2 {
        let point = point * self.overscan();
        let point = point - self.skew * (point.y / (1.0 + self.skew.y));
        let radius = self.radius(point).max(1e-6);
        point
            * if self.bend == 0.0 {
                1.0
            } else {
                ops::atan(radius * ops::tan(self.bend)) / (radius * self.bend)
            }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_screen_never_shows_what_was_not_rendered_and_the_two_maps_agree() {
        for distortion in [0.0, 0.2, 0.5, 0.7] {
            for skew in [Vec2::ZERO, Vec2::new(0.1, -0.05), Vec2::new(-3.0, 3.0)] {
                let view = LensView::new(distortion, skew, 16.0 / 9.0, None);
                for step in 0..441_u16 {
                    let point = Vec2::new(f32::from(step % 21), f32::from(step / 21)) / 10.0 - 1.0;
                    let sampled = view.undistort(point);
                    assert!(sampled.abs().max_element() < 1.0 + 1e-5);
                    assert!(view.distort(sampled).distance(point) < 1e-4);
                }
            }
        }
    }

    #[test]
    fn along_the_diagonal_the_default_is_unitys_curve() {
        let view = LensView::new(0.5, Vec2::ZERO, 16.0 / 9.0, None);
        let theta = 80.0_f32.to_radians();
        for share in [0.1, 0.5, 1.0] {
            let unity = ops::tan(share * FRAC_1_SQRT_2 * theta) / (2.0 * ops::tan(0.5 * theta));
            let ours = 0.5 * view.undistort(Vec2::splat(share)).length();
            assert!((ours - unity * view.fit()).abs() < 1e-5);
        }
    }
}
