//! What the first-person and the third-person camera have in common.
//!
//! Each frame, one of the two cameras reads its target and requests a `CameraView`: a pose and a field of view. The
//! request is stored in the `CameraRig`, blended with the previous view if the kind of camera has just changed, and
//! written to the camera's `Transform`.
//!
//! | File | Job |
//! |---|---|
//! | `camera_of` | The relationship between a camera and its target |
//! | `target` | The target's rendered pose and size, and how its ground moves it |
//! | `target_interpolation` | Turns on physics interpolation for targets |
//! | `target_warnings` | Warns about a target that the camera can't follow |
//! | `view` | `CameraView`, the result of either camera |
//! | `view_blend` | The transition between first and third person |
//! | `apply_view` | Turns the requested view into the camera's `Transform` |
//! | `camera_rig` | The component that holds the view, for games to read |
//! | `anchor` | Attachment points for a torch or a weapon |
//! | `shake`, `shake_update` | Camera shake, and the system that advances it |
//! | `offset`, `zoom_sensitivity` | The game's own zoom and offset, and the slower look while zoomed |
//! | `comfort` | Motion sickness settings |
//! | `spring` | The state of a critically damped spring |

pub(crate) mod anchor;
pub(crate) mod apply_view;
pub(crate) mod camera_of;
pub(crate) mod camera_rig;
pub(crate) mod comfort;
pub(crate) mod offset;
pub(crate) mod shake;
pub(crate) mod shake_update;
pub(crate) mod spring;
pub(crate) mod target;
pub(crate) mod target_interpolation;
pub(crate) mod target_warnings;
pub(crate) mod view;
pub(crate) mod view_blend;
pub(crate) mod zoom_sensitivity;
