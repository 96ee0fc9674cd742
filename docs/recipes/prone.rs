//! Z lies down to crawl, and gets up again where there is room.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

/// Whether the walker is lying down.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct Prone(pub bool);

pub fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, read_key.after(MovementInputSystems::Read));
    app.add_systems(FixedPostUpdate, crawl.in_set(WalkerSystems::CustomMoves));
    app.roll_back::<Prone>(RollbackRole::Input);
}

fn read_key(
    keys: Res<ButtonInput<KeyCode>>,
    blocks: Res<InputBlocks>,
    mut players: Query<(Entity, &mut Prone), With<InputSettings>>,
    query: WalkerQuery,
) {
    if keys.just_pressed(KeyCode::KeyZ) && !blocks.mutes_actions() {
        for (player, mut prone) in &mut players {
            let has_room = query.body(player).is_some_and(|it| query.fits(&it.with_crouch(true)));
            prone.0 = !(prone.0 && has_room);
        }
    }
}

fn crawl(mut walkers: Query<(&Prone, &mut WalkPlan)>) {
    for (prone, mut plan) in &mut walkers {
        if prone.0 && plan.mode().is_none() {
            plan.height = Some(0.6);
            // Crouching rules out running, and this is half of the crouching speed.
            plan.crouch = Some(true);
            plan.speed_scale *= 0.5;
            plan.consume_jump();
        }
    }
}
