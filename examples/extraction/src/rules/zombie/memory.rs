//! Whom a zombie has seen, and whom of those it chases.

use bevy::prelude::*;

/// For how many seconds a zombie chases a player that it no longer sees.
pub const CHASE_TIME: f32 = 10.0;
/// It keeps a target for at least this many seconds.
const LOYALTY: f32 = 3.0;
/// After that, another player must be nearer than this share of the target's distance.
const TEMPTATION: f32 = 0.6;

/// The players that a zombie has seen in the last [`CHASE_TIME`] seconds.
///
/// It chases the nearest of them. It turns to another only after 3 s, and only if that one is under
/// 60 % as far away. If its target is forgotten or out of the round, it chooses again at once.
#[derive(Component, Clone, Debug, Default)]
pub struct Memory {
    /// Each player, and the seconds until they are forgotten.
    seen: Vec<(Entity, f32)>,
    target: Option<Entity>,
    /// The seconds since it chose that target.
    chased_for: f32,
}

impl Memory {
    /// The player that it chases.
    pub fn target(&self) -> Option<Entity> {
        self.target
    }

    pub(crate) fn notice(&mut self, player: Entity) {
        self.seen.retain(|(seen, _)| *seen != player);
        self.seen.push((player, CHASE_TIME));
    }

    pub(super) fn age(&mut self, seconds: f32) {
        self.chased_for += seconds;
        self.seen.iter_mut().for_each(|(_, left)| *left -= seconds);
    }

    /// `distance` is `None` for a player who is out of the round.
    pub(super) fn choose(&mut self, distance: impl Fn(Entity) -> Option<f32>) {
        self.seen.retain(|&(player, left)| left > 0.0 && distance(player).is_some());
        let known =
            || self.seen.iter().filter_map(|&(player, _)| Some((player, distance(player)?)));
        let nearest = known().min_by(|a, b| a.1.total_cmp(&b.1));
        let is_kept = known().any(|(player, distance)| {
            let is_tempted = nearest.is_some_and(|nearest| nearest.1 < TEMPTATION * distance);
            Some(player) == self.target && (self.chased_for < LOYALTY || !is_tempted)
        });
        if !is_kept {
            (self.target, self.chased_for) = (nearest.map(|(player, _)| player), 0.0);
        }
    }
}
