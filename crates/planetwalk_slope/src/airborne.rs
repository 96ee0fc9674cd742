//! Tells from its motion whether an owner that is no walker has left the ground.

/// It is in the air once it rises or falls faster than this, in m/s.
const LEAVING_SPEED: f32 = 0.5;
/// One that is slower than the first, in m/s, for the second, in seconds, is hovering or has landed on something.
const CALM: (f32, f32) = (0.2, 0.3);
/// It has landed within this many metres of the height that it left from.
const LANDED: f32 = 0.01;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hop {
    /// The owner's height over the ground when it left.
    gap: f32,
    calm_for: f32,
}

impl Hop {
    /// What has become of `hop`, now that the owner is `gap` metres over ground that is in reach, and has moved
    /// away from that by `rise` in `seconds`.
    pub fn after(hop: Option<Self>, gap: Option<f32>, rise: f32, seconds: f32) -> Option<Self> {
        let Some(gap) = gap else {
            return Some(Self { gap: hop.map_or(0.0, |hop| hop.gap), calm_for: 0.0 });
        };
        let Some(hop) = hop else {
            let has_left = rise > LEAVING_SPEED * seconds && seconds > 0.0 && gap > LANDED;
            return has_left.then_some(Self { gap: gap - rise, calm_for: 0.0 });
        };
        let calm_for = if rise.abs() <= CALM.0 * seconds { hop.calm_for + seconds } else { 0.0 };
        (gap > hop.gap + LANDED && calm_for < CALM.1).then_some(Self { calm_for, ..hop })
    }
}
