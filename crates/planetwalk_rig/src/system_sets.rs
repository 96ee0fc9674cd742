//! The order in which a model is posed.

use bevy::prelude::*;

/// The system sets that pose a model, in order. All run in `PostUpdate`, before cameras are placed and transforms are
/// propagated.
///
/// ```
/// # use {bevy::prelude::*, planetwalk_rig::*};
/// # let mut app = App::new();
/// fn reach_for_handle(mut bones: Query<&mut Transform>) { /* … */ }
/// let arms = reach_for_handle.after(RigSystems::Spine).before(TransformSystems::Propagate);
/// app.add_systems(PostUpdate, arms);
/// ```
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RigSystems {
    /// Finds the bones of new models, and sets the times and weights of their clips. Runs before Bevy's animation.
    Clips,
    /// Lowers the hips and bends the legs with inverse kinematics. Runs after animation and slope alignment.
    Legs,
    /// Adds each walker's lean to its [`SpineBone`](crate::SpineBone).
    Spine,
}
