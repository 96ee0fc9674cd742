//! Prepares the nodes that clips move, after their transforms and bodies are final.

use avian3d::prelude::*;
use bevy::{platform::collections::HashMap, prelude::*};
use planetwalk_collision::avian_compat::interpolate_from_spawn;
use planetwalk_core::Lineage;

use super::instance::LevelInstance;
use crate::animation::{Aboard, Autoplay, CanVanish, ClipClock, Driven, Shielded, StandIn};

/// A node that clips move, by itself or as a body that they carry.
pub(super) struct AnimatedNode {
    index: usize,
    entity: Entity,
    /// The node's transform in the file.
    rest: Transform,
}

/// Finds the animated ones among `nodes`, which must still have the file's transforms.
pub(super) fn find(instance: &LevelInstance, nodes: &[(usize, Entity)]) -> Vec<AnimatedNode> {
    let animated = nodes.iter().filter_map(|&(index, entity)| {
        let (animation, rest) =
            (&instance.plan.nodes[index].animation, instance.world.get(entity)?);
        (animation.is_keyed || animation.is_driven).then_some(AnimatedNode {
            index,
            entity,
            rest: *rest,
        })
    });
    animated.collect()
}

/// Adds what plays and follows the clips of `nodes`.
pub(super) fn add_animation(instance: &mut LevelInstance, nodes: &[AnimatedNode]) {
    let plan = instance.plan;
    // The game or bevy_skein may have made the node another kind of body.
    let is_driven = |world: &World, node: &AnimatedNode| {
        plan.nodes[node.index].animation.is_driven
            && world.get(node.entity).is_some_and(RigidBody::is_kinematic)
    };
    let mut clocks = HashMap::new();
    for node in nodes.iter().filter(|node| is_driven(instance.world, node)) {
        let looped = plan.nodes[node.index].animation.looped.as_ref();
        looped.into_iter().for_each(|clip| _ = clocks.try_insert(clip.index, node.entity));
    }
    let ship = instance.enclosing;
    let ship = ship.filter(|it| instance.world.get(*it).is_some_and(RigidBody::is_dynamic));
    for node @ &AnimatedNode { index, entity, rest } in nodes {
        let (animation, world) = (&plan.nodes[index].animation, &mut *instance.world);
        let Some(mut local) = world.get::<Transform>(entity).copied() else {
            continue;
        };
        let (is_driven, rebase) =
            (is_driven(world, node), instance.rebases.get(&entity).copied().unwrap_or_default());
        if animation.scales && rebase.has_physics {
            if rest.scale == Vec3::ZERO {
                local = rebase.apply(rest);
                world.entity_mut(entity).insert(local);
            }
            mark_colliders(world, entity);
        }
        if animation.is_keyed && !rebase.is_identity() {
            StandIn::spawn(world, entity, rest, rebase);
        }
        if is_driven {
            let driven = Driven::new(local, world.lineage(entity).count());
            world.entity_mut(entity).insert(driven);
            ship.into_iter().for_each(|ship| instance.insert(entity, Aboard(ship)));
            add_shielded(instance, node);
        }
        if let Some(clip) = animation.looped.clone() {
            let shared = *clocks.entry(clip.index).or_insert(entity);
            let clock = if is_driven { entity } else { shared };
            instance.insert(entity, Autoplay { clip, rest, rebase, clock });
            instance.insert(clock, ClipClock::default());
        }
        if is_driven || animation.looped.is_some() {
            interpolate_from_spawn(&mut instance.world.entity_mut(entity));
            animation.scales.then(|| instance.insert(entity, ScaleInterpolation));
        }
    }
}

/// Adds [`CanVanish`] to each collider on or below `entity`.
fn mark_colliders(world: &mut World, entity: Entity) {
    let mut node = world.entity_mut(entity);
    if node.contains::<Collider>() {
        node.insert(CanVanish::default());
    }
    let children = node.get::<Children>().map(|it| it.to_vec()).unwrap_or_default();
    children.into_iter().for_each(|child| mark_colliders(world, child));
}

/// Adds [`Shielded`] to a body whose parent in the file is driven too, if unnamed parents undo just that one's scale.
fn add_shielded(instance: &mut LevelInstance, node: &AnimatedNode) {
    let (plan, world) = (instance.plan, &*instance.world);
    let parent = plan.nodes[node.index].parent.filter(|it| plan.nodes[*it].animation.is_driven);
    let Some(parent) = parent.and_then(|it| Some(instance.frames[it]?.entity)) else {
        return;
    };
    let local = |entity| world.get::<Transform>(entity).copied().unwrap_or_default();
    let chain = Vec::from_iter(world.lineage(node.entity).skip(1).take_while(|it| *it != parent));
    let only_scales =
        chain.iter().all(|it| local(*it).with_scale(Vec3::ONE) == Transform::IDENTITY);
    if let Some(&shield) = chain.last().filter(|_| only_scales) {
        let [by, shield] = [parent, shield].map(|it| (it, local(it).scale));
        instance.insert(node.entity, Shielded { by, shield });
    }
}
