//! Plays the clips that the `autoplay` property asks for, in a loop and in the tick.

use bevy::prelude::*;
use planetwalk_core::PhysicsStep;

use super::{
    description::LoopedClip,
    drive::Driven,
    rebase::{Rebase, write_transform},
};

/// How far into its loop a node's clip is. A node's pose follows from this alone.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Reflect, serde::Serialize, serde::Deserialize,
)]
#[reflect(Component, Default)]
pub(crate) struct ClipClock {
    seconds: f64,
}

/// The clip that a node plays.
#[derive(Component)]
pub(crate) struct Autoplay {
    pub clip: LoopedClip,
    /// The node's transform in the file.
    pub rest: Transform,
    pub rebase: Rebase,
    /// The entity with the node's [`ClipClock`]. Only bodies are saved, so the other nodes of a clip go by the clock of
    /// one of its bodies.
    pub clock: Entity,
}

impl Autoplay {
    fn wrapped(&self, seconds: f64) -> f64 {
        let wrapped = seconds.rem_euclid(self.clip.duration.into());
        // A clip of one keyframe has no length.
        if wrapped.is_finite() { wrapped } else { 0.0 }
    }

    fn pose(&self, seconds: f32) -> Transform {
        self.rebase.apply(self.clip.curves.sample(self.rest, seconds))
    }
}

/// Moves each node to where its clip has it at the end of this tick, and advances the clocks.
pub(super) fn play(
    mut nodes: Query<(&Autoplay, &mut Transform, Option<&mut Driven>)>,
    mut clocks: Query<(&mut ClipClock, &Autoplay)>,
    step: Res<PhysicsStep>,
) {
    let step = f64::from(step.seconds);
    for (autoplay, mut transform, driven) in &mut nodes {
        let Ok((clock, _)) = clocks.get(autoplay.clock) else {
            continue;
        };
        let [from, to] = [0.0, step].map(|it| autoplay.wrapped(clock.seconds + it) as f32);
        let end = autoplay.pose(to);
        match driven {
            Some(mut driven) => {
                let jumps = autoplay.clip.curves.jumps(from, to, autoplay.clip.duration);
                driven.travel(if jumps { end } else { autoplay.pose(from) }, end);
            }
            None => write_transform(&mut transform, end),
        }
    }
    for (mut clock, autoplay) in &mut clocks {
        clock.seconds = autoplay.wrapped(clock.seconds + step);
    }
}
