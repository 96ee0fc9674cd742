//! A first-person camera and a third-person camera that work in any direction of gravity.
//!
//! Games add `BodyCamPlugin` from `bevy_planetwalk`, and then combine three things on a camera entity:
//!
//! - **A target.** [`CameraOf`] names the entity that the camera shows. That is usually a walker, the library's
//!   character controller.
//! - **A kind of camera.** [`BodyCam`] is the first-person camera, with head bob, lean and a wide-angle lens.
//!   [`ChaseCam`] is the third-person camera, on a spring arm that walls shorten. With both, `ChaseCam` takes over.
//! - **Adjustments.** [`CameraShake`] adds camera shake, [`CameraOffset`] zooms, and [`Comfort`] tones motion down.
//!
//! ```
//! # use {bevy::prelude::*, planetwalk_camera::*, planetwalk_movement::*};
//! fn spawn_player(mut commands: Commands) {
//!     let player = commands.spawn(Walker::default()).id();
//!     commands.spawn((BodyCam::default(), Comfort::GENTLE, CameraOf(player)));
//! }
//! ```
//!
//! Cameras update once per rendered frame, in [`BodyCamSystems`], and [`CameraRig`] reports the result. They reach the
//! simulation only as input: zoom lowers the look sensitivity, and a chase camera can turn its target's `Look`.
//!
//! | Folder | Contents |
//! |---|---|
//! | `first_person` | The body camera: look lag, head bob, sway and landing shake |
//! | `third_person` | The chase camera: following, auto-rotation, regions and the spring arm's wall collision |
//! | `shared` | What both cameras use: the target, camera shake, zoom, and the blend from one to the other |
//! | `lens` | Field of view and post-processing, with the `render` feature |
//! | `footsteps` | Footstep sounds, with the `audio` feature |

mod first_person;
#[cfg(feature = "audio")]
mod footsteps;
#[cfg(feature = "render")]
mod lens;
mod plugin;
mod sets;
mod shared;
mod third_person;

pub use first_person::settings::{BodyCam, CameraProfile};
#[cfg(feature = "audio")]
pub use footsteps::sounds::FootstepSounds;
#[cfg(feature = "render")]
pub use lens::{Lens, LensView, RecordingOverlay};
pub use plugin::CameraPlugin;
pub use sets::BodyCamSystems;
pub use shared::{
    anchor::RigAnchor,
    camera_of::{CameraOf, Cameras},
    camera_rig::CameraRig,
    comfort::Comfort,
    offset::CameraOffset,
    shake::CameraShake,
};
pub use third_person::{
    region::ChaseRegion,
    settings::{ChaseCam, ChaseUp},
};
