//! Adds a file's clips to its plan: which nodes they move, which of those are kinematic bodies, and what each plays.

use std::collections::HashSet;

use avian3d::prelude::*;
use bevy::prelude::*;
use gltf::Document;
use planetwalk_core::spelling::closest;

use super::{
    clip::Clip,
    description::{ClipChoice, LoopedClip},
};
use crate::physics_description::{BodyPlan, LevelPlan, NodePlan, lineage};

/// Fills in each node's `animation`, in a `plan` that is otherwise complete.
pub(crate) fn plan_animation(document: &Document, clips: &[Clip], plan: &mut LevelPlan) {
    let rests = Vec::from_iter(document.nodes().map(|node| {
        let (translation, rotation, scale) = node.transform().decomposed();
        let rotation = Quat::from_array(rotation);
        Transform { translation: translation.into(), rotation, scale: scale.into() }
    }));
    let joints = document.skins().flat_map(|skin| skin.joints());
    let bones: HashSet<_> = joints.map(|joint| joint.index()).collect();
    let (mut is_moved, mut first_clips) = (vec![false; rests.len()], vec![None; rests.len()]);
    for (index, clip) in clips.iter().enumerate() {
        let moves_any = clip.nodes.iter().any(|(node, curves)| curves.moves(rests[*node]));
        for (&node, curves) in &clip.nodes {
            let (animation, moves) = (&mut plan.nodes[node].animation, curves.moves(rests[node]));
            animation.is_keyed = true;
            animation.turns |= curves.turns(rests[node]);
            animation.scales |= curves.scales(rests[node]);
            is_moved[node] |= moves;
            // A skeleton plays one clip as a whole, also on the bones that it holds still.
            if moves || moves_any && bones.contains(&node) {
                first_clips[node].get_or_insert(index);
            }
        }
    }
    make_kinematic(&mut plan.nodes, &is_moved);
    choose_clips(clips, &first_clips, plan);
}

fn is_dynamic(node: &NodePlan) -> bool {
    node.motion.as_ref().is_some_and(|it| it.kind.is_dynamic())
}

/// Makes a kinematic body of each moved node that has physics on or below it, and of the bodies that it carries.
fn make_kinematic(nodes: &mut [NodePlan], is_moved: &[bool]) {
    let mut carries_physics = vec![false; nodes.len()];
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.has_simulation()) {
        let ends = node.joint.iter().filter_map(|joint| joint.other).chain([index]);
        ends.flat_map(|end| lineage(nodes, end)).for_each(|it| carries_physics[it] = true);
    }
    for node in (0..nodes.len()).filter(|node| carries_physics[*node]) {
        let is_at_rest =
            |it: &BodyPlan| it.velocity == Vec3::ZERO && it.angular_velocity == Vec3::ZERO;
        let is_carried = nodes[node].motion.as_ref().is_some_and(is_at_rest)
            && lineage(nodes, node).any(|it| is_moved[it]);
        // A moving part of a prop, such as the lid of a chest, stays one of that prop's colliders.
        let is_in_prop = lineage(nodes, node).any(|it| is_dynamic(&nodes[it]));
        let plan = &mut nodes[node];
        if (is_moved[node] || is_carried) && !is_in_prop && !plan.animation.refuses_body {
            plan.motion.get_or_insert_default().kind = RigidBody::Kinematic;
            plan.animation.is_driven = true;
        }
    }
}

/// Gives each node the clip that the nearest `autoplay` on or above it asks for.
fn choose_clips(clips: &[Clip], first_clips: &[Option<usize>], plan: &mut LevelPlan) {
    let nodes = &mut plan.nodes;
    let is_named = |clip: &Clip, name: &str| clip.name.to_lowercase() == name.trim().to_lowercase();
    let mut is_used = vec![false; nodes.len()];
    for node in 0..nodes.len() {
        let choices = || {
            lineage(nodes, node).filter_map(|it| Some((it, nodes[it].animation.choice.as_ref()?)))
        };
        let index = match choices().next() {
            _ if !nodes[node].animation.is_keyed => None,
            None | Some((_, ClipChoice::None)) => None,
            Some((_, ClipChoice::First)) => first_clips[node],
            Some((_, ClipChoice::Named(name))) => {
                clips.iter().position(|it| it.nodes.contains_key(&node) && is_named(it, name))
            }
        };
        let Some(index) = index else {
            continue;
        };
        choices().for_each(|(it, _)| is_used[it] = true);
        let (clip, node_plan) = (&clips[index], &mut nodes[node]);
        if is_dynamic(node_plan) {
            let text = format!("It doesn't play `{}`: it is a dynamic body", clip.name);
            node_plan.warnings.push(text);
        } else {
            let (duration, curves) = (clip.duration, clip.nodes[&node].clone());
            node_plan.animation.looped = Some(LoopedClip { index, duration, curves });
        }
    }

    for (node, _) in nodes.iter_mut().zip(is_used).filter(|(_, is_used)| !is_used) {
        let is_by_rule = node.animation.is_chosen_by_rule;
        let cause = match &node.animation.choice {
            Some(ClipChoice::Named(name)) if !clips.iter().any(|it| is_named(it, name)) => {
                let closest = closest(name, clips.iter().map(|it| it.name.as_str()));
                let suggestion = closest.map(|it| format!(". Did you mean `{it}`?"));
                format!("the file has no clip `{name}`{}", suggestion.unwrap_or_default())
            }
            Some(ClipChoice::Named(name)) if !is_by_rule => {
                format!("`{name}` moves neither it nor its children")
            }
            Some(ClipChoice::First) if !is_by_rule => "no clip moves it or its children".into(),
            _ => continue,
        };
        if is_by_rule {
            let text = format!("A rule's `autoplay` does nothing: {cause}");
            if !plan.warnings.contains(&text) {
                plan.warnings.push(text);
            }
        } else {
            node.warnings.push(format!("Its `autoplay` does nothing: {cause}"));
        }
    }
}
