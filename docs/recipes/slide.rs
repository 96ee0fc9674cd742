//! Crouch during a run slides, further downhill, and under gaps that are too low for a crouch.

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;

pub const SLIDE: WalkMode = WalkMode::new("slide", 5);
const START_SPEED: f32 = 6.0;
const END_SPEED: f32 = 3.0;

#[derive(Component)]
pub struct Slide;

pub fn plugin(app: &mut App) {
    app.add_systems(FixedPostUpdate, slide.in_set(WalkerSystems::Modes));
}

fn slide(mut walkers: Query<(&mut WalkPlan, &WalkIntent, &WalkerMotion), With<Slide>>) {
    for (mut plan, intent, motion) in &mut walkers {
        let min_speed = if plan.previous_mode() == Some(SLIDE) { END_SPEED } else { START_SPEED };
        let is_fast = motion.is_grounded() && motion.velocity.length() > min_speed;
        if intent.crouch && is_fast && !plan.jump && plan.claim(SLIDE) {
            // Low grip does the physics: weak braking and steering, and the pull of a slope.
            plan.grip *= 0.1;
            plan.height = Some(0.7);
            plan.stepping = false;
        }
    }
}
