//! The part of each animation clip that the rules read: its length, root motion and marker.

use std::sync::LazyLock;

use bevy::prelude::*;
use bevy_planetwalk::prelude::*;
use serde::{Deserialize, Serialize};

/// An animation clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Clip {
    /// A zombie sways on the spot.
    #[default]
    Idle,
    /// It lurches along.
    Walk,
    /// It runs.
    Run,
    /// It lunges, strikes and steps back.
    Attack,
    /// It reels from a shot.
    Stagger,
    /// It falls on its back.
    Die,
    /// A gun goes off and recoils.
    Fire,
}

/// A moment in a clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// A zombie's blow lands.
    Strike,
    /// The shot leaves.
    Shot,
}

impl Clip {
    /// Its length.
    pub const fn seconds(self) -> f32 {
        match self {
            Self::Idle => 3.0,
            Self::Walk => 1.25,
            Self::Run => 0.625,
            Self::Attack | Self::Die => 1.0,
            Self::Stagger => 0.5,
            Self::Fire => 0.3125,
        }
    }

    /// Whether it starts again at its end.
    pub fn is_looped(self) -> bool {
        matches!(self, Self::Idle | Self::Walk | Self::Run)
    }

    /// Its marker, and the time of that.
    pub fn marker(self) -> Option<(Marker, f32)> {
        match self {
            Self::Attack => Some((Marker::Strike, 0.45)),
            Self::Fire => Some((Marker::Shot, 0.03)),
            _ => None,
        }
    }

    /// The travel of its root.
    pub fn root_curve(self) -> &'static RootCurve {
        use Clip::*;
        static CURVES: LazyLock<[RootCurve; 7]> =
            LazyLock::new(|| [Idle, Walk, Run, Attack, Stagger, Die, Fire].map(Clip::make_curve));
        &CURVES[self as usize]
    }

    /// How far forward the root is at `time`, in metres.
    pub fn root(self, time: f32) -> f32 {
        self.root_curve().at(time).travel.y
    }

    fn make_curve(self) -> RootCurve {
        let keys: &[f32] = match self {
            Self::Walk => &[0.0, 0.24, 0.46, 0.61, 0.75, 0.99, 1.21, 1.36, 1.5],
            Self::Run => &[0.0, 0.31, 0.63, 0.97, 1.3, 1.61, 1.93, 2.27, 2.6],
            Self::Attack => &[0.0, -0.03, -0.04, 0.12, 0.25, 0.25, 0.18, 0.07, 0.0],
            Self::Stagger => &[0.0, -0.13, -0.21, -0.25, -0.25],
            Self::Idle | Self::Die | Self::Fire => &[0.0, 0.0],
        };
        let curve = RootCurve::forward(self.seconds(), keys.iter().copied());
        if self.is_looped() { curve.looped() } else { curve }
    }
}

/// A clip, and how far it has played. Only ticks advance it: an animation player just shows it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Playing {
    /// The clip.
    pub clip: Clip,
    /// The seconds since it last started.
    pub time: f32,
}

impl Playing {
    /// The start of `clip`.
    pub fn new(clip: Clip) -> Self {
        Self { clip, time: 0.0 }
    }

    /// Whether it has to be played to its end, and is not there yet.
    pub fn is_busy(&self) -> bool {
        !self.clip.is_looped() && self.time < self.clip.seconds()
    }

    /// Goes over to `clip`. Between two loops it keeps its phase, so the same foot stays ahead.
    pub(crate) fn play(&mut self, clip: Clip) {
        if !clip.is_looped() || !self.clip.is_looped() {
            *self = Self::new(clip);
        } else if clip != self.clip {
            *self = Self { clip, time: self.time / self.clip.seconds() * clip.seconds() };
        }
    }

    /// Returns the marker if that was passed.
    pub(crate) fn advance(&mut self, seconds: f32) -> Option<Marker> {
        let Self { clip, time: before } = *self;
        let after = before + seconds;
        self.time =
            if clip.is_looped() { after % clip.seconds() } else { after.min(clip.seconds()) };
        let marker = clip.marker().filter(|&(_, time)| before < time && time <= after);
        marker.map(|(marker, _)| marker)
    }

    /// A moment between this one and a later one.
    pub fn between(self, later: Self, share: f32) -> Self {
        let (length, gap) = (self.clip.seconds(), later.time - self.time);
        let time = if later.clip != self.clip || (gap < 0.0 && !self.clip.is_looped()) {
            return if share < 0.5 { self } else { later };
        } else if self.clip.is_looped() {
            (self.time + gap.rem_euclid(length) * share) % length
        } else {
            self.time + gap * share
        };
        Self { time, ..self }
    }
}
