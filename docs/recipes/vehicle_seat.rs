//! F gets into a vehicle's seat, and out again.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

/// How near to the seat a walker must be, in metres.
const REACH: f32 = 1.5;

/// Put this on a vehicle. Both points are for the walker's origin, in the vehicle's space.
#[derive(Component)]
pub struct Seat {
    pub position: Vec3,
    pub exit: Vec3,
}

impl Seat {
    pub fn is_in_reach(&self, vehicle: &GlobalTransform, walker: &GlobalTransform) -> bool {
        vehicle.transform_point(self.position).distance(walker.translation()) < REACH
    }
}

pub fn plugin(app: &mut App) {
    let pressed = |keys: Res<ButtonInput<KeyCode>>, blocks: Res<InputBlocks>| {
        keys.just_pressed(KeyCode::KeyF) && !blocks.mutes_actions()
    };
    app.add_systems(Update, get_in_or_out.run_if(pressed));
}

fn get_in_or_out(
    player: Single<(Entity, &GlobalTransform, Option<&ChildOf>), With<InputSettings>>,
    vehicles: Query<(Entity, &Seat, &GlobalTransform)>,
    query: WalkerQuery,
    poses: WorldPoses,
    mut commands: Commands,
) {
    let (player, player_pose, parent) = *player;
    if let Some((vehicle, seat, _)) = parent.and_then(|it| vehicles.get(it.parent()).ok()) {
        // Queries see the latest tick. So does `WorldPoses`, but a `GlobalTransform` is interpolated.
        let exit = poses.get(vehicle).0.transform_point(seat.exit);
        if query.body(player).is_some_and(|body| query.fits(&body.at(exit))) {
            // The walker leaves its parent by itself, and keeps the vehicle's velocity.
            let outside = Transform::from_translation(seat.exit);
            commands.entity(player).insert(outside).remove::<Suspended>();
        }
    } else if let Some((vehicle, seat, _)) =
        vehicles.iter().find(|(_, seat, pose)| seat.is_in_reach(pose, player_pose))
    {
        let seated = Transform::from_translation(seat.position);
        commands.entity(player).insert((Suspended, ChildOf(vehicle), seated));
    }
}
