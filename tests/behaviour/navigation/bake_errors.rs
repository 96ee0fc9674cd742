//! Each reason for which `NavGraph::bake` can fail, with its fields and its message.

use crate::support::harness::*;

/// Spawns `area`, and returns why it can't be baked.
#[track_caller]
fn bake_error(world: &mut World, area: impl Bundle) -> NavBakeError {
    let entity = world.spawn(area).id();
    NavGraph::bake(world, entity).err().expect("the bake should fail")
}

#[test]
fn a_bake_without_an_area_or_without_the_plugin_says_which_is_missing() {
    let mut sim = Sim::new();
    let entity = sim.spawn(Transform::IDENTITY);
    let error = NavGraph::bake(sim.world_mut(), entity).err().unwrap();
    assert_eq!(error, NavBakeError::MissingArea { entity });
    assert_eq!(error.to_string(), "The entity has no `NavArea`");

    let error = bake_error(&mut World::new(), NavArea::sphere(5.0));
    assert_eq!(error, NavBakeError::MissingPlugin);
    assert_eq!(error.to_string(), "The app has no `NavigationPlugin`");
}

#[test]
fn a_bake_tells_an_invalid_shape_from_an_invalid_pose() {
    let message = "The `NavArea` needs a size above zero, and a finite pose";
    let mut sim = Sim::new();
    let error = bake_error(sim.world_mut(), NavArea::sphere(-1.0));
    assert_eq!(error, NavBakeError::InvalidShape { shape: NavShape::Sphere { radius: -1.0 } });
    assert_eq!(error.to_string(), message);

    let pose = Transform::from_translation(Vec3::NAN);
    let error = bake_error(sim.world_mut(), (NavArea::sphere(5.0), pose));
    assert_eq!(error, NavBakeError::NonFinitePose);
    assert_eq!(error.to_string(), message);
}

#[test]
fn a_bake_of_too_wide_an_area_gives_the_width_and_the_limit() {
    let error = bake_error(Sim::new().world_mut(), NavArea::sphere(1100.0));
    let NavBakeError::TooWide { width, limit } = error else { panic!("{error:?}") };
    assert_near!(width, 2200.0, 0.01);
    assert_near!(limit, 2048.0, 0.01);
    assert_eq!(
        error.to_string(),
        "The `NavArea` is 2200 m across, and for its walker the limit is 2048 m"
    );
}
