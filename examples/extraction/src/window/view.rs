//! What is drawn of a thing is an entity of its own, which follows it smoothly between ticks.

use bevy::prelude::*;

use crate::rules::{InRound, Place, Playing};

/// The thing that this entity shows, and is despawned with.
#[derive(Component)]
#[relationship(relationship_target = ShownBy)]
#[require(Transform, Visibility)]
pub(super) struct Shows(pub Entity);

#[derive(Component)]
#[relationship_target(relationship = Shows, linked_spawn)]
pub(super) struct ShownBy(Entity);

/// A component as it was before the latest tick. Lightyear eases what comes from a server.
#[derive(Component)]
pub(super) struct Before<T>(pub T);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedFirst, (remember::<Place>, remember::<Playing>))
        .add_systems(PostUpdate, follow.before(bevy::app::AnimationSystems));
}

fn remember<T: Component + Copy>(
    mut things: Query<(Entity, &T, Option<&mut Before<T>>), (With<InRound>, With<ShownBy>)>,
    mut commands: Commands,
) {
    for (entity, &now, before) in &mut things {
        match before {
            Some(mut before) => before.0 = now,
            None => _ = commands.entity(entity).insert(Before(now)),
        }
    }
}

fn follow(
    mut views: Query<(&Shows, &mut Transform)>,
    places: Query<(&Place, Option<&Before<Place>>)>,
    time: Res<Time<Fixed>>,
) {
    for (thing, mut pose) in &mut views {
        if let Ok((&now, before)) = places.get(thing.0) {
            let place =
                before.map_or(now, |before| before.0.between(now, time.overstep_fraction()));
            pose.set_if_neq(place.pose());
        }
    }
}
