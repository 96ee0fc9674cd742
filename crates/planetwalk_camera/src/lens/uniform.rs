//! The components that are extracted to the render world for a lens.

use bevy::{
    prelude::*,
    render::{extract_component::ExtractComponent, render_resource::ShaderType},
};

use super::{distortion::LensView, settings::Lens};

/// The lens shader's uniform, on the camera that renders the lens. The fields match `struct Lens` in `lens.wgsl`,
/// which describes them.
#[derive(Component, Clone, Copy, PartialEq, ExtractComponent, ShaderType)]
pub(super) struct LensUniform {
    center: Vec2,
    half_size: Vec2,
    skew: Vec2,
    overscan: f32,
    corner_angle: f32,
    aspect: f32,
    grain: f32,
    seed: u32,
    saturation: f32,
    contrast: f32,
    vignette: f32,
    chromatic_aberration: f32,
    /// Pads the struct to a multiple of 16 bytes, as WebGL requires.
    padding: u32,
}

impl LensUniform {
    /// Packs a lens for the shader. `viewport` is the camera's part of its render target, in UVs from 0 to 1.
    /// Returns `None` if the lens would leave the picture unchanged, so that the pass can be skipped.
    pub fn new(lens: &Lens, view: &LensView, viewport: Rect, seed: u32) -> Option<Self> {
        let strengths = [view.corner_angle, lens.grain, lens.vignette, lens.chromatic_aberration];
        let has_no_effect = strengths == [0.0; 4]
            && view.skew == Vec2::ZERO
            && (lens.saturation, lens.contrast) == (1.0, 1.0);
        (!has_no_effect).then(|| Self {
            center: viewport.center(),
            half_size: viewport.half_size(),
            skew: view.skew,
            overscan: view.overscan(),
            corner_angle: view.corner_angle,
            aspect: view.aspect,
            grain: lens.grain,
            seed,
            saturation: lens.saturation,
            contrast: lens.contrast,
            // Match Unity's vignette, which reaches black at `1 / (3 * intensity)` picture widths from the centre.
            vignette: 1.5 * lens.vignette / view.scale_from_unity(),
            chromatic_aberration: lens.chromatic_aberration,
            padding: 0,
        })
    }
}

/// Marks each camera in a stack of two or more that share one lens.
#[derive(Component, Clone, Copy, PartialEq, ExtractComponent)]
pub(super) struct SharedLens {
    /// The main-world entity of the camera that has the [`Lens`].
    pub owner: Entity,
    /// Whether this camera renders first in the stack. The first camera is the owner.
    pub is_first: bool,
    /// Whether this camera renders last in the stack, and so applies the lens.
    pub is_last: bool,
}
