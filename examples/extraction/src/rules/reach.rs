//! What a player can lay hands on.

use bevy::{
    math::bounding::{BoundingSphere, RayCast3d},
    prelude::*,
};
use bevy_planetwalk::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Fate, InRound};
use crate::level::Cover;

/// How far from the eye a player reaches, in metres.
const REACH: f32 = 1.8;
/// A request is allowed this much more, since it can get to a server before the steps that led to it.
const SLACK: f32 = 0.8;

/// The sphere round something that can be used.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Usable {
    /// Its middle.
    pub at: Vec3,
    /// Its radius in metres.
    pub radius: f32,
}

impl Usable {
    /// Whether a player with an eye there may use it.
    pub fn is_in_reach(&self, eye: Vec3, cover: &Cover) -> bool {
        let nearest = self.at.move_towards(eye, self.radius);
        nearest.distance(eye) <= REACH + SLACK && cover.is_open(eye, nearest)
    }
}

/// Put on a player, this names the [`Usable`] that their gaze rests on within reach.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(GazeFocus)]
pub struct Prompt(pub Option<Entity>);

pub(super) fn find_prompts(
    mut players: Query<(&Gaze, &GazeFocus, &Fate, Option<&InRound>, &mut Prompt)>,
    usables: Query<(Entity, &Usable, Option<&InRound>)>,
    cover: Cover,
) {
    for (gaze, focus, fate, round, mut prompt) in &mut players {
        let ray = RayCast3d::from_ray(gaze.ray(), REACH.min(gaze.eye.distance(focus.point)));
        let in_view = usables.iter().filter_map(|(entity, usable, its_round)| {
            let sphere = BoundingSphere::new(usable.at, usable.radius);
            let distance = ray.sphere_intersection_at(&sphere)?;
            (*fate == Fate::Alive && its_round == round && usable.is_in_reach(gaze.eye, &cover))
                .then_some((entity, distance))
        });
        let nearest = in_view.min_by(|a, b| a.1.total_cmp(&b.1));
        prompt.set_if_neq(Prompt(nearest.map(|(entity, _)| entity)));
    }
}
