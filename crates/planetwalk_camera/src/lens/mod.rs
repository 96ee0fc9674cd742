//! The lens: post-processing that makes the picture look recorded by a cheap wide-angle camera. Needs the `render`
//! feature.
//!
//! In each frame, once the camera has its pose:
//!
//! 1. **Set the projection:** the field of view, and a near plane that can't clip into walls (`projection`).
//! 2. **Find the camera stack:** the camera with the [`Lens`], and the child cameras that draw over it, such as a
//!    weapon's. The lens is applied once, on the last camera of the stack (`camera_stack`).
//! 3. **Work out the distortion,** which games also need in order to place UI over the picture (`distortion`), and
//!    pack it into the shader's uniform with the other effects (`uniform`).
//! 4. **Override** HDR, auto-exposure and tone mapping where the stack needs it (`camera_overrides`).
//! 5. **Render** one full-screen pass after Bevy's post-processing and before the UI (`render_pass`, `lens.wgsl`).
//!
//! `settings` has the component, `recording_overlay` shows a timestamp, and `setup` adds all this to the app.

mod camera_overrides;
mod camera_stack;
mod distortion;
mod projection;
mod recording_overlay;
mod render_pass;
mod settings;
mod setup;
mod uniform;

pub use distortion::LensView;
pub use recording_overlay::RecordingOverlay;
pub use settings::Lens;
pub(crate) use setup::{install, register_settings};
