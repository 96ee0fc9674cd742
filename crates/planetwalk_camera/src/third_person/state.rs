//! One chase camera from frame to frame: it follows, swings, shortens, dodges, and then aims.

use bevy::prelude::*;
use planetwalk_movement::Look;

use super::{
    boom::{Boom, Line},
    detour::{DETOUR_SPEED, Detour},
    dodge::{Dodge, keep_in_view},
    follow::{Follow, free_up},
    region::{ChaseRegion, RegionBlend},
    settings::ChaseCam,
    swing::{Aim, Swing},
};
use crate::{
    target::{Carry, Target},
    walls::{Sight, Surroundings},
};

/// The swing time in seconds behind something that has no heading of its own, unless one is set.
const ROLLING_SWING_TIME: f32 = 0.5;
/// Something that is no walker has been put somewhere else when it is this many metres off its course.
const TELEPORT: f32 = 10.0;
/// Long enough, in seconds, for any region to have taken over.
const FOR_EVER: f32 = 1e4;

/// All that one frame gives a chase camera.
pub(super) struct Shot<'a, 'w, 's> {
    pub settings: &'a ChaseCam,
    pub target: &'a Target,
    /// The ruling region, and its heading.
    pub region: Option<(&'a ChaseRegion, Vec3)>,
    pub surroundings: &'a Surroundings<'w, 's>,
    pub fov: f32,
    /// The target moves in game time, and the player turns the camera in real time.
    pub elapsed: f32,
    pub real_elapsed: f32,
}

/// What a chase camera remembers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chasing {
    pub(super) target: Target,
    pub(super) sight: Sight,
    follow: Follow,
    swing: Swing,
    region: RegionBlend,
    distance: f32,
    dodge: Dodge,
    detour: Option<Detour>,
    /// `None` before the first frame.
    latest: Option<Latest>,
}

#[derive(Clone, Copy, Debug)]
struct Latest {
    boom: Boom,
    pivot: Vec3,
    rotation: Quat,
    place: Vec3,
}

impl Chasing {
    pub(super) fn new(Shot { settings, target, region, .. }: &Shot) -> Self {
        let mut blend = RegionBlend::default();
        blend.advance([0.0; 2], region.map(|region| region.0), FOR_EVER);
        Self {
            target: **target,
            sight: Sight::default(),
            follow: Follow::new(settings, target),
            swing: Swing::new(target.look.unwrap_or_default()),
            region: blend,
            distance: settings.distance,
            dodge: Dodge::default(),
            detour: None,
            latest: None,
        }
    }

    /// Whether the target is the one that it was, and has got where it is by moving.
    pub(super) fn goes_on_with(&self, shot: &Shot, carry: &Carry) -> bool {
        let (then, now) = (&self.target, shot.target);
        let foreseen = carry.of(then.position) + self.follow.velocity * shot.elapsed;
        then.entity == now.entity
            && then.walker().map(|it| it.teleports) == now.walker().map(|it| it.teleports)
            && foreseen.distance(now.position) < TELEPORT + self.distance
    }

    /// Returns the camera's pose, and the look if it has turned that.
    pub(super) fn advance(&mut self, shot: &Shot, carry: &Carry) -> (Transform, Option<Look>) {
        let Shot { settings, target, elapsed, real_elapsed, .. } = *shot;
        let moved = target.position - carry.of(self.target.position);
        self.target = *target;
        self.sight.ignored_width = settings.ignored_width;
        if elapsed > 0.0 {
            self.sight.ground_velocity = carry.shift / elapsed;
        }
        self.follow.advance((settings, self.distance), target, (carry, moved), elapsed);
        let has_swung = self.swing.advance(target.look, aim_of(shot), &self.follow, elapsed);

        let walls = shot.surroundings.walls(target, self.sight);
        let (line, up) = self.line(shot);
        let mut boom = self.latest.map_or_else(|| Boom::new(&line, &walls), |latest| latest.boom);
        if let Some(latest) = self.latest {
            let turn = line.rotation * (carry.turn * latest.rotation).inverse();
            // A walker comes down again, so the height of its jump is no way ahead.
            let rise = target.walker().map_or(Vec3::ZERO, |_| up * self.follow.velocity.dot(up));
            let velocity = if elapsed > 0.0 { self.follow.velocity - rise } else { Vec3::ZERO };
            let times = (settings.return_time, real_elapsed);
            if boom.advance(&line, (turn, velocity), &walls, times) > DETOUR_SPEED * real_elapsed {
                self.detour.get_or_insert(Detour::new(latest.pivot));
            }
        }
        let pushed = line.pivot + line.reach * boom.share;
        let wanted = self.dodge.advance((&line, pushed), (target, up), &walls, real_elapsed);

        let detoured = self.detour.as_mut().zip(self.latest).and_then(|(detour, latest)| {
            detour.refuge = carry.of(detour.refuge);
            detour.step(&line, (carry.of(latest.place), wanted), &walls, real_elapsed)
        });
        self.detour = self.detour.filter(|_| detoured.is_some());
        let place = detoured.unwrap_or(wanted);
        self.latest = Some(Latest { boom, pivot: line.pivot, rotation: line.rotation, place });
        let rotation = keep_in_view(&line, place, shot.fov).normalize();
        (
            Transform::from_translation(place).with_rotation(rotation),
            has_swung.then_some(self.swing.look),
        )
    }

    /// The line that the camera would have without walls, and its up.
    fn line(&mut self, shot: &Shot) -> (Line, Vec3) {
        let Shot { settings, target, .. } = *shot;
        let (own, region) =
            ([settings.distance, self.swing.look.pitch], shot.region.map(|it| it.0));
        let [distance, pitch] = self.region.advance(own, region, shot.real_elapsed);
        self.distance = distance.max(0.0);

        let frame = self.follow.trailing_frame();
        let rotation = frame * Look { pitch, ..self.swing.look }.rotation();
        let (up, top) = (frame * Vec3::Y, target.axis[0]);
        // From close by, the same height would take the target out of the picture.
        let sink = -up * self.follow.sink() * self.latest.map_or(1.0, |latest| latest.boom.share);
        let pivot =
            top + sink * shot.surroundings.walls(target, self.sight).free_fraction(top, sink);
        (Line { pivot, reach: rotation * settings.offset.extend(self.distance), rotation }, up)
    }
}

fn aim_of(Shot { settings, target, region, .. }: &Shot) -> Option<(Aim, f32)> {
    match region {
        Some((region, heading)) if region.sets_heading => {
            Some((Aim::Heading(*heading), region.blend_time))
        }
        _ if free_up(settings, target).is_some() => {
            Some((Aim::AnyTravel, settings.swing_time.unwrap_or(ROLLING_SWING_TIME)))
        }
        _ => settings.swing_time.map(|time| (Aim::TravelAway, time)),
    }
}
