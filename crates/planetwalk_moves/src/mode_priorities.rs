//! The mode of each built-in move. Where several moves claim one walker in a tick, the highest priority wins.

use planetwalk_movement::WalkMode;

pub(crate) const FOLLOW_CURVE: WalkMode = WalkMode::new("follow curve", 70);
pub(crate) const PULL_UP: WalkMode = WalkMode::new("pull up", 60);
pub(crate) const CLIMB: WalkMode = WalkMode::new("climb", 50);
pub(crate) const SWIM: WalkMode = WalkMode::new("swim", 40);
pub(crate) const WALL_JUMP: WalkMode = WalkMode::new("wall jump", 35);
pub(crate) const WALL_WALK: WalkMode = WalkMode::new("wall walk", 30);
pub(crate) const JETPACK: WalkMode = WalkMode::new("jetpack", 20);
pub(crate) const WALL_SLIDE: WalkMode = WalkMode::new("wall slide", 15);
