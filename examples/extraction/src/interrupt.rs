//! Ctrl-C and SIGTERM, after which the game still says goodbye to the other side.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use bevy::prelude::*;
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};

/// The exit code of a program that was interrupted.
pub const INTERRUPTED: u8 = 130;

/// A request to stop, which its clones share.
#[derive(Resource, Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// One that the system's signals raise. A second Ctrl-C ends the process at once.
    pub fn by_signals() -> io::Result<Self> {
        let interrupt = Self::default();
        // Not for SIGTERM, which some supervisors send twice.
        flag::register_conditional_shutdown(SIGINT, INTERRUPTED.into(), interrupt.0.clone())?;
        for signal in [SIGINT, SIGTERM] {
            flag::register(signal, interrupt.0.clone())?;
        }
        Ok(interrupt)
    }

    /// Asks to stop.
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether anybody has.
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
