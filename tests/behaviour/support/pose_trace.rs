//! Hashes the poses of a scene's bodies in each tick, to find where two runs part.
//!
//! The hash is FNV-1a over little-endian bytes, so it is the same with every compiler. As text, a trace has one
//! line for each tick: a hash of all the poses, and then one character of each body's own hash.

use std::{fmt, hash::Hasher};

use fnv::FnvHasher;

use crate::support::harness::*;

const SYMBOLS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

#[derive(Default)]
pub struct PoseTrace {
    ticks: Vec<TickHashes>,
}

#[derive(PartialEq)]
struct TickHashes {
    all: u32,
    each: String,
}

/// Where two traces first differ.
pub struct Difference {
    pub tick: usize,
    /// Indices into the traced bodies.
    pub bodies: Vec<usize>,
}

/// FNV mixes its low bits poorly, so the high ones are folded in.
fn fold(hasher: &FnvHasher) -> u32 {
    let hash = hasher.finish();
    (hash ^ (hash >> 32)) as u32
}

impl PoseTrace {
    pub fn push_tick(&mut self, sim: &Sim, bodies: &[Entity]) {
        let mut all = FnvHasher::default();
        let each = bodies.iter().map(|&body| {
            let mut own = FnvHasher::default();
            let rotation = sim.get::<Rotation>(body).to_array();
            for number in sim.position(body).to_array().into_iter().chain(rotation) {
                own.write(&number.to_le_bytes());
                all.write(&number.to_le_bytes());
            }
            char::from(SYMBOLS[fold(&own) as usize % SYMBOLS.len()])
        });
        let each = each.collect();
        self.ticks.push(TickHashes { all: fold(&all), each });
    }

    pub fn parse(text: &str) -> Self {
        let ticks = text.lines().map(|line| {
            let (all, each) = line.split_once(' ').unwrap();
            TickHashes { all: u32::from_str_radix(all, 16).unwrap(), each: each.into() }
        });
        Self { ticks: ticks.collect() }
    }

    pub fn first_difference(&self, other: &Self) -> Option<Difference> {
        assert_eq!(self.ticks.len(), other.ticks.len(), "the traces differ in length");
        let ticks = || self.ticks.iter().zip(&other.ticks);
        let tick = ticks().position(|(own, other)| own != other)?;
        // A changed pose keeps its character one time in 64, and then shows in a later tick.
        let shown = ticks().skip(tick).find(|(own, other)| own.each != other.each);
        let symbols =
            shown.into_iter().flat_map(|(own, other)| own.each.chars().zip(other.each.chars()));
        let bodies = symbols.enumerate().filter(|(_, (own, other))| own != other);
        Some(Difference { tick, bodies: bodies.map(|(index, _)| index).collect() })
    }
}

impl fmt::Display for PoseTrace {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.ticks.iter().try_for_each(|tick| writeln!(out, "{:08x} {}", tick.all, tick.each))
    }
}
