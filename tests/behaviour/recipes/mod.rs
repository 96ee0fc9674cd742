//! The manual's recipes, compiled from the files that it links to, and played with real input.

#[path = "../../../docs/recipes"]
mod code {
    pub mod aim_down_sights;
    pub mod air_strafe;
    pub mod dash;
    pub mod double_jump;
    pub mod ground_pound;
    pub mod ledge_hang;
    pub mod networking;
    pub mod prone;
    pub mod side_scroller;
    pub mod slide;
    pub mod split_screen;
    pub mod triple_jump;
    pub mod vault;
    pub mod vehicle_seat;
}

mod air_moves;
mod ground_moves;
mod ledges;
mod multiplayer;
mod stage;
mod views_and_seats;
