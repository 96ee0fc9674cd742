//! What the render world is told of a lens.

use bevy::{
    prelude::*,
    render::{extract_component::ExtractComponent, render_resource::ShaderType},
};

use super::{Lens, LensView};

/// On the camera that applies a lens: the shader's uniform. WebGL wants a multiple of 16 bytes.
#[derive(Component, Clone, Copy, PartialEq, ExtractComponent, ShaderType)]
pub(super) struct LensPass {
    center: Vec2,
    half_size: Vec2,
    skew: Vec2,
    overscan: f32,
    bend: f32,
    aspect: f32,
    grain: f32,
    seed: u32,
    saturation: f32,
    contrast: f32,
    vignette: f32,
    fringes: f32,
    padding: u32,
}

impl LensPass {
    /// `viewport` is the camera's share of its target, from 0 to 1. `None` if it would change nothing.
    pub fn new(lens: &Lens, view: &LensView, viewport: Rect, seed: u32) -> Option<Self> {
        let strengths = [view.bend, lens.grain, lens.vignette, lens.chromatic_aberration];
        let is_plain = strengths == [0.0; 4]
            && view.skew == Vec2::ZERO
            && (lens.saturation, lens.contrast) == (1.0, 1.0);
        (!is_plain).then(|| Self {
            center: viewport.center(),
            half_size: viewport.half_size(),
            skew: view.skew,
            overscan: view.overscan(),
            bend: view.bend,
            aspect: view.aspect,
            grain: lens.grain,
            seed,
            saturation: lens.saturation,
            contrast: lens.contrast,
            // Unity's reaches black at a third of the picture's width over its intensity.
            vignette: 1.5 * lens.vignette / view.fit(),
            fringes: lens.chromatic_aberration,
            padding: 0,
        })
    }
}

/// On each of several cameras that share a lens.
#[derive(Component, Clone, Copy, PartialEq, ExtractComponent)]
pub(super) struct SharedLens {
    /// The camera that has the lens, in the main world.
    pub owner: Entity,
    pub is_first: bool,
    pub is_last: bool,
}
