//! Added to the tutorial's server, this ends it once the follower has walked up to the hero.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

#[derive(Resource, Default)]
struct Seen {
    steps: u32,
    walk_weight: f32,
    deepest_bend: f32,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Seen>()
        .add_observer(|_: On<Footstep>, mut seen: ResMut<Seen>| seen.steps += 1)
        .add_observer(judge)
        .add_systems(Last, watch);
}

fn watch(
    models: Query<&LocomotionState>,
    bones: Query<(&Name, &Transform)>,
    mut seen: ResMut<Seen>,
) {
    for model in &models {
        seen.walk_weight = seen.walk_weight.max(model.weight(ClipRole::Walk));
    }
    for (_, knee) in bones.iter().filter(|(name, _)| name.starts_with("shin")) {
        seen.deepest_bend = seen.deepest_bend.max(knee.rotation.angle_between(Quat::IDENTITY));
    }
}

fn judge(
    arrived: On<NavArrived>,
    places: Query<&Position>,
    hero: Single<&Position, With<super::Hero>>,
    models: Query<&LocomotionState>,
    seen: Res<Seen>,
    mut exit: MessageWriter<AppExit>,
) {
    assert!(
        hero.distance(Vec3::Y * 20.9) < 0.5,
        "the hero is not at the spawn point: {hero:?}",
        hero = *hero
    );
    assert!(places.get(arrived.entity).is_ok_and(|place| place.distance(hero.0) < 1.5));
    assert_eq!(models.iter().filter(|model| model.is_ready()).count(), 2);
    assert!(
        seen.steps > 20 && seen.walk_weight > 0.9 && seen.deepest_bend > 1.0,
        "the walk was not played"
    );
    println!("the follower found the hero in {} steps", seen.steps);
    exit.write(AppExit::Success);
}
