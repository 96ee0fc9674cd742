//! The geometry of the lens: barrel distortion, and the skew of the rolling shutter.
//!
//! `lens.wgsl` repeats `LensView::undistort` on the GPU, so change the two together.

use std::f32::consts::FRAC_1_SQRT_2;

use bevy::prelude::*;

/// The largest shear that the rolling shutter may give the picture, as a fraction of the picture's half size.
const MAX_SKEW: f32 = 0.15;
/// The angle, in degrees, that a distortion of 1 stands for in Unity's HDRP.
const UNITY_DISTORTION_DEGREES: f32 = 160.0;
/// A corner angle up to this many radians is treated as no distortion, which avoids dividing zero by zero.
const MIN_CORNER_ANGLE: f32 = 1e-3;

/// How a [`Lens`](super::Lens) distorts the picture in this frame. Use it in place of `Camera`'s own conversions to
/// place UI over things in the world, and for picking.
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
#[doc(alias = "lens distortion")]
pub struct LensView {
    /// The strength of the barrel distortion: the angle in radians that a corner of the picture has in the fisheye
    /// mapping. Zero means no distortion.
    pub(super) corner_angle: f32,
    /// The rolling shutter's shear: how far the bottom row is shifted relative to the middle row, as a fraction of the
    /// picture's half size.
    pub(super) skew: Vec2,
    /// The viewport's width divided by its height.
    pub(super) aspect: f32,
    /// The last camera of the stack that shares the lens, which is the one that renders the effects.
    pub(super) last_camera: Option<Entity>,
}

impl LensView {
    pub(super) fn new(
        distortion: f32,
        skew: Vec2,
        aspect: f32,
        last_camera: Option<Entity>,
    ) -> Self {
        let corner_angle = distortion * UNITY_DISTORTION_DEGREES.to_radians() * FRAC_1_SQRT_2;
        let skew = skew.clamp(Vec2::splat(-MAX_SKEW), Vec2::splat(MAX_SKEW));
        Self {
            corner_angle: if corner_angle > MIN_CORNER_ANGLE { corner_angle } else { 0.0 },
            skew,
            aspect,
            last_camera,
        }
    }

    /// The position at which a point in the world appears through the lens, in logical pixels like
    /// `Camera::world_to_viewport`. Returns `None` if the point is behind the camera.
    pub fn world_to_viewport(
        &self,
        camera: &Camera,
        camera_pose: &GlobalTransform,
        point: Vec3,
    ) -> Option<Vec2> {
        let viewport = camera.logical_viewport_rect()?;
        let undistorted = camera.world_to_viewport(camera_pose, point).ok()?;
        Some(
            viewport.center()
                + viewport.half_size()
                    * self.distort((undistorted - viewport.center()) / viewport.half_size()),
        )
    }

    /// The ray into the world that appears through the lens at a position in logical pixels, such as the cursor's.
    pub fn viewport_to_world(
        &self,
        camera: &Camera,
        camera_pose: &GlobalTransform,
        position: Vec2,
    ) -> Option<Ray3d> {
        let viewport = camera.logical_viewport_rect()?;
        let undistorted = self.undistort((position - viewport.center()) / viewport.half_size());
        camera
            .viewport_to_world(camera_pose, viewport.center() + viewport.half_size() * undistorted)
            .ok()
    }

    /// The distance of `point` from the picture's centre, corrected for the aspect ratio: 0 at the centre and 1 at a
    /// corner.
    fn radius(&self, point: Vec2) -> f32 {
        let half_extents = Vec2::new(self.aspect, 1.0);
        (point * half_extents).length() / half_extents.length()
    }

    /// The magnification that keeps the edges of a skewed picture off the screen.
    pub(super) fn overscan(&self) -> f32 {
        1.0 + self.skew.abs().max_element()
    }

    /// The width of the region that this lens samples, divided by that of Unity's HDRP at the same distortion. Unity
    /// keeps the midpoints of the edges in place and smears the corners, whereas this lens keeps the corners in
    /// place.
    pub(super) fn scale_from_unity(&self) -> f32 {
        if self.corner_angle == 0.0 {
            1.0
        } else {
            ops::tan(self.corner_angle * FRAC_1_SQRT_2)
                / (FRAC_1_SQRT_2 * ops::tan(self.corner_angle))
        }
    }

    /// Maps a point on the screen to the point of the rendered picture that is shown there. Both run from −1 to 1,
    /// with +Y down.
    fn undistort(&self, point: Vec2) -> Vec2 {
        let radius = self.radius(point).max(1e-6);
        let scale = if self.corner_angle == 0.0 {
            1.0
        } else {
            ops::tan(radius * self.corner_angle) / (radius * ops::tan(self.corner_angle))
        };
        let point = point * scale;
        (point + self.skew * point.y) / self.overscan()
    }

    /// Maps a point of the rendered picture to the screen: the inverse of [`undistort`](Self::undistort).
    fn distort(&self, point: Vec2) -> Vec2 {
        let point = point * self.overscan();
        let point = point - self.skew * (point.y / (1.0 + self.skew.y));
        let radius = self.radius(point).max(1e-6);
        point
            * if self.corner_angle == 0.0 {
                1.0
            } else {
                ops::atan(radius * ops::tan(self.corner_angle)) / (radius * self.corner_angle)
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
        for fraction in [0.1, 0.5, 1.0] {
            let unity = ops::tan(fraction * FRAC_1_SQRT_2 * theta) / (2.0 * ops::tan(0.5 * theta));
            let ours = 0.5 * view.undistort(Vec2::splat(fraction)).length();
            assert!((ours - unity * view.scale_from_unity()).abs() < 1e-5);
        }
    }
}
