use {bevy::prelude::*, bevy_planetwalk::prelude::*};

use super::enemies::Enemy;

#[derive(Component)]
pub struct Score;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, show).add_observer(revive_enemies);
}

fn spawn(mut commands: Commands) {
    let corner =
        Node { left: px(24), bottom: px(16), position_type: PositionType::Absolute, ..default() };
    commands.spawn((Score, Text::default(), TextFont::from_font_size(36.0), corner));
}

fn show(enemies: Query<Has<Limp>, With<Enemy>>, mut text: Single<&mut Text, With<Score>>) {
    text.0 = match enemies.iter().filter(|is_limp| !is_limp).count() {
        0 => "You win!".into(),
        standing => format!("{standing} to go"),
    };
}

/// When one enemy catches the player, the others get up again.
fn revive_enemies(_: On<NavArrived>, enemies: Query<Entity, With<Enemy>>, mut commands: Commands) {
    for enemy in &enemies {
        commands.entity(enemy).remove::<Limp>();
    }
}
