//! Balls: flight, contact, prediction and aiming.

mod aiming;
mod components;
mod contact;
mod flight;
mod ground;
mod ignoring;
mod measured;
mod whole_shots;
