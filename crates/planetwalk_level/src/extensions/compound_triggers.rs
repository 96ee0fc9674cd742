//! Finds the shapes of each compound trigger, which are the triggers of the descendants that it lists.

use crate::physics_description::NodePlan;

/// Replaces the members that each compound trigger lists by the nodes that have its shapes, and marks those.
///
/// A compound inside another one is merged into it. A member stays a trigger of its own if it isn't a descendant on the
/// same rigid body, since its shape could not stay in place.
pub(super) fn resolve(nodes: &mut [NodePlan]) {
    let mut owners: Vec<Option<usize>> = vec![None; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        for &member in node.compound_trigger.iter().flat_map(|it| &it.parts) {
            let parent_on_body =
                |it: &usize| nodes[*it].parent.filter(|_| nodes[*it].motion.is_none());
            if std::iter::successors(Some(member), parent_on_body).skip(1).any(|it| it == index) {
                owners[member] = Some(index);
            }
        }
    }
    let mut parts = vec![Vec::new(); nodes.len()];
    for index in (0..nodes.len()).filter(|index| nodes[*index].trigger.is_some()) {
        let outermost = std::iter::successors(Some(index), |it| owners[*it]).last();
        parts[outermost.unwrap_or(index)].push(index);
    }
    for (index, parts) in parts.into_iter().enumerate() {
        let is_compound = parts.iter().any(|part| *part != index);
        let compound = nodes[index].compound_trigger.take().filter(|_| is_compound);
        if let Some(mut compound) = compound {
            parts.iter().for_each(|part| nodes[*part].is_trigger_part = true);
            compound.parts = parts;
            nodes[index].compound_trigger = Some(compound);
        }
    }
}
