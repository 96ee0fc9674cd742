//! The manual's tutorial, compiled from the files that its page shows.

#[path = "../../../docs/first_game"]
mod game {
    pub mod ball;
    pub mod character;
    pub mod enemies;
    pub mod level;
    pub mod planet;
    pub mod player;
    pub mod save;
    pub mod score;
    pub mod sky;
    pub mod tuning;
}

mod pictures;
mod play;
mod steps;
