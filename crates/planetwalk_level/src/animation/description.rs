//! The part of a level's plan that says what clips do to each node.

use std::sync::Arc;

use super::clip::NodeCurves;

/// A value of the `autoplay` property.
#[derive(Clone, PartialEq)]
pub(crate) enum ClipChoice {
    None,
    First,
    Named(String),
}

/// What clips do to one node.
#[derive(Default)]
pub(crate) struct NodeAnimation {
    /// The node's own `autoplay` property, which holds for its descendants too.
    pub choice: Option<ClipChoice>,
    /// Whether a rule gave the `choice`. A rule may well match nodes that no clip moves.
    pub is_chosen_by_rule: bool,
    /// Whether a property says that the node is no rigid body.
    pub refuses_body: bool,
    /// Whether any clip has a curve for the node, even a constant one.
    pub is_keyed: bool,
    /// Whether any clip changes the node's rotation.
    pub turns: bool,
    /// Whether any clip changes the node's scale.
    pub scales: bool,
    /// Whether the node is a kinematic body that follows its own clips, or those of an ancestor.
    pub is_driven: bool,
    /// The clip that the node plays in a loop.
    pub looped: Option<LoopedClip>,
}

/// One node's part of a clip.
#[derive(Clone)]
pub(crate) struct LoopedClip {
    /// The clip's index in the file.
    pub index: usize,
    pub duration: f32,
    pub curves: Arc<NodeCurves>,
}
