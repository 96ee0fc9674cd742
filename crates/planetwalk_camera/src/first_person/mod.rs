//! The first-person camera, [`BodyCam`](crate::BodyCam), which imitates a camera strapped to a walker's body.
//!
//! The walker poses its eye and its lean in the physics tick. In each rendered frame, `pose::pose_body_cams` builds
//! the camera's view from the interpolated pose:
//!
//! 1. **Smooth** the blend between idle, walk and run, which picks the field of view, sway and bob (`state`), the
//!    distance to what the walker looks at (`focus`), and the look direction (`state`).
//! 2. **Position** the camera at the eye, or where an animated spine bone carries the eye, as far as that is inside
//!    the walker's collider. Add head bob (`head_bob`), the game's offset and camera shake.
//! 3. **Keep out of walls.** Sweep a sphere to that position from the neck, which is inside the walker's capsule, and
//!    stop at the first hit.
//! 4. **Aim** along the lagging look direction, corrected so that the point that the walker looks at stays centred
//!    although the camera is off the eye (`focus`). Add the lean's roll, sway, camera shake and the game's rotation.
//!
//! `settings` has the component, and `landing_shake` kicks the camera when the walker lands. `own_body` keeps
//! the head of the walker's model out of the picture.

mod focus;
mod head_bob;
pub(crate) mod landing_shake;
#[cfg(feature = "render")]
pub(crate) mod own_body;
pub(crate) mod pose;
pub(crate) mod settings;
pub(crate) mod state;
