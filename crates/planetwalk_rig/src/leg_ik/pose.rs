//! Poses each rig's legs in a frame.

use bevy::prelude::*;
use planetwalk_collision::{TriangleCache, WorldPoses};
use planetwalk_core::{
    Overlays, is_large_query,
    math::{shortest_arc, smoothing_factor},
    moved_in_parent_space, par_for_each,
};
use planetwalk_slope::{ProbeKit, Prober, Terrain};
use smallvec::SmallVec;

use super::{
    LegIk,
    anatomy::Anatomy,
    bend::LegPose,
    cues::{Cue, Cues, Step},
    ground::{Aim, FootGround, among_colliders, drawn},
    standing::{Standing, Standings},
    state::{Legs, Memory},
    track::Track,
};
use crate::clock::Clock;

// These five are shares of a leg's length.
/// No foot goes onto a higher step than this.
const HIGHEST_STEP: f32 = 0.85;
/// A foot's bone is taken to be this high over its sole. That much stands along the slope's normal, not along up.
const SOLE: f32 = 0.12;
/// Where no clip says so, a foot is in swing between these two heights.
const SWING: [f32; 2] = [0.18, 0.26];
/// A swinging foot looks no further ahead than this.
const FURTHEST_LOOK: f32 = 0.7;
/// An owner that has gone further than this in one frame was put there.
const LEAP: f32 = 10.0;

/// A swinging foot, which outruns its owner, looks as far ahead as that goes in this many smoothing times.
const LOOK_AHEAD: f32 = 2.5;

pub(crate) fn pose_legs(
    mut models: Query<(Entity, &LegIk, &mut Legs, &mut Cues)>,
    mut access: ParamSet<(Standings, Overlays)>,
    (terrain, clock): (Terrain, Clock),
) {
    let standings = access.p0();
    let kits = terrain.kits(is_large_query(&mut models));
    par_for_each(&mut models, kits, |kit, (model, settings, legs, mut cues)| {
        let Legs { anatomy, memory, shown, patch, .. } = legs.into_inner();
        let due = cues.take_due(clock.now(), clock.seconds());
        let frame = Frame { model, settings, cues: &cues, due: &due, seconds: clock.seconds() };
        let old = memory.take();
        *memory =
            anatomy.as_mut().and_then(|it| frame.pose(it, old, &standings, (kit, patch), shown));
    });
    let mut overlays = access.p1();
    for (.., mut legs, _) in &mut models {
        legs.shown.drain(..).for_each(|(bone, pose)| overlays.show(bone, |_| pose));
    }
}

/// One rig in one frame.
struct Frame<'a> {
    model: Entity,
    settings: &'a LegIk,
    cues: &'a Cues,
    due: &'a [(f32, Cue)],
    seconds: f32,
}

impl Frame<'_> {
    fn pose(
        &self,
        anatomy: &mut Anatomy,
        old: Option<Memory>,
        standings: &Standings,
        probing: (&mut ProbeKit, &mut TriangleCache),
        shown: &mut Vec<(Entity, Transform)>,
    ) -> Option<Memory> {
        let (bones, goal) = (&standings.bones, self.settings.weight);
        let eased = smoothing_factor(self.settings.smoothing_time, self.seconds);
        let weight = old.as_ref().map_or(goal, |old| old.weight.lerp(goal, eased));
        let standing = standings.get(self.model, anatomy.hips, old.as_ref())?;
        if goal == 0.0 && weight < 1e-3 {
            return Some(standing.remember(0.0));
        }
        let placed = |bone| Some(standing.from_owner * bones.upright_in(standing.owner, bone)?);
        let poses = anatomy.legs.iter().map(|leg| LegPose::of(leg, bones, placed(leg.socket)?));
        let poses = poses.collect::<Option<SmallVec<[LegPose; 4]>>>()?;
        let memory = self.follow_ground(&standing, &poses, old, &standings.poses, probing, weight);

        let (floor, floor_normal) = (standing.floor.0, standing.floor.1 * Vec3::Y);
        let goals = poses.iter().zip(&memory.tracks).map(|(pose, track)| {
            let (point, normal) = track.shown();
            let height = height_over((pose.foot - floor).dot(floor_normal), normal, pose.length);
            let turn = Quat::IDENTITY
                .slerp(shortest_arc(floor_normal, normal), weight * self.settings.foot_turn);
            (pose.foot.lerp(point + Vec3::Y * height, weight), turn)
        });
        let goals = SmallVec::<[(Vec3, Quat); 4]>::from_iter(goals);
        let legs = || poses.iter().zip(&goals);
        let mean =
            legs().map(|(pose, goal)| goal.0.y - pose.foot.y).sum::<f32>() / poses.len() as f32;
        let rise = legs().map(|(pose, goal)| pose.headroom(goal.0)).fold(mean, f32::min);

        // The spine may hang beside the hips rather than from them, so all of the skeleton moves.
        let body = bones.path(self.model, anatomy.hips).first().copied().unwrap_or(self.model);
        let parent = bones.parent(body).filter(|_| body != standing.owner).and_then(placed);
        let rise = Vec3::Y * parent.map_or(0.0, |_| rise);
        let raised = Isometry3d::from_translation(rise);
        shown.extend(
            parent.map(|parent| (body, moved_in_parent_space(parent, bones.local(body), raised))),
        );
        for (leg, (pose, (goal, turn))) in anatomy.legs.iter_mut().zip(legs()) {
            shown.extend(pose.bend(leg, bones, goal - rise, *turn));
        }
        Some(memory)
    }

    fn follow_ground(
        &self,
        standing: &Standing,
        legs: &[LegPose],
        old: Option<Memory>,
        poses: &WorldPoses,
        (kit, patch): (&mut ProbeKit, &mut TriangleCache),
        weight: f32,
    ) -> Memory {
        let Standing { mut stance, level, carrier, .. } = *standing;
        let leg_length = legs.iter().map(|leg| leg.length).fold(0.0, f32::max);
        let real = carrier.map_or(level, |carrier| among_colliders(poses, carrier, level));
        (stance.feet, stance.heading) = (real.translation.into(), real.rotation);
        stance.step_height = stance.step_height.min(HIGHEST_STEP * leg_length);
        stance.reach = stance.step_height;
        let furthest = legs.iter().map(|leg| leg.foot.xz().length()).fold(leg_length, f32::max);
        let prober = Prober::new(kit, patch, stance, furthest);
        let under_owner = prober.middle.hit.map(|hit| hit.body);
        let mut ground = FootGround { prober, poses, level, real, carrier, leg_length };

        let moved_since = |then: Isometry3d, on: Option<(Entity, Isometry3d)>| {
            let now = on.and_then(|(body, was)| {
                Some((poses.get(body).1.map(|_| drawn(poses, body))?, was))
            });
            let carried =
                now.filter(|(now, was)| now != was).map(|(now, was)| now * was.inverse_mul(then));
            level.inverse_mul(carried.unwrap_or(then))
        };
        let is_walker = stance.walkers_ground.is_some();
        let is_airborne =
            if is_walker { self.cues.footing.is_none() } else { under_owner.is_none() };
        let old = old.filter(|old| {
            old.tracks.len() == legs.len()
                && old.teleports == standing.teleports
                && moved_since(old.level, old.ground).translation.length() < LEAP * leg_length
        });
        let mut memory = standing.remember(weight);
        let placed = |body: Option<Entity>| body.map(|body| (body, drawn(poses, body)));
        memory.ground = placed(if is_walker { carrier } else { under_owner.or(carrier) });
        for (foot, leg) in legs.iter().enumerate() {
            let aim = self.aim(standing, leg, self.cues.steps.get(foot));
            let mut track = match &old {
                Some(old) => {
                    let mut track = old.tracks[foot];
                    track.carry(moved_since(old.level, track.ground));
                    // No tick tells of an owner that is no walker.
                    let guess = (!is_walker && track.is_airborne != is_airborne)
                        .then_some((0.5, Cue::Air { is_airborne, place: None }));
                    let cues = self.due.iter().copied().chain(guess);
                    self.follow(&mut track, &mut ground, (foot, aim), cues, standing);
                    track
                }
                None => Track::new(&mut ground, aim, is_airborne),
            };
            track.ground = placed(track.body()).or(memory.ground);
            memory.tracks.push(track);
        }
        memory
    }

    fn aim(&self, standing: &Standing, leg: &LegPose, step: Option<&Step>) -> Aim {
        let (floor, normal) = (standing.floor.0, standing.floor.1 * Vec3::Y);
        let height = (leg.foot - floor).dot(normal);
        let guessed = f32::inverse_lerp(SWING[0], SWING[1], height / leg.length).clamp(0.0, 1.0);
        let lift = step.map_or(guessed, |step| step.lift);
        let correction = step.map_or(Vec3::ZERO, |step| standing.floor.1 * step.correction);
        let soon = standing.velocity * (LOOK_AHEAD * self.settings.smoothing_time * lift);
        Aim {
            at: leg.foot + correction - Vec3::Y * height_over(height, normal, leg.length),
            ahead: leg.toes.with_y(0.0) + soon.clamp_length_max(FURTHEST_LOOK * leg.length),
            lift,
            normal,
        }
    }

    /// Takes a foot through this frame, and through each cue at its moment.
    fn follow(
        &self,
        track: &mut Track,
        ground: &mut FootGround,
        (number, goal): (usize, Aim),
        cues: impl Iterator<Item = (f32, Cue)>,
        standing: &Standing,
    ) {
        let (start, smoothing, mut done) = (track.aim, self.settings.smoothing_time, 0.0);
        for (share, cue) in cues {
            let (aim, is_planted, is_airborne) = match cue {
                // A foot starts or stops here, so it is not on the line between two frames.
                Cue::Foot { foot, is_planted, place } if foot == number && !track.is_airborne => {
                    let since = place.zip(self.cues.steps.get(foot)).map(|(then, now)| {
                        standing.floor.1 * (now.place - then)
                            + standing.velocity * ((1.0 - share) * self.seconds)
                    });
                    let at = since.map_or(start.at.lerp(goal.at, share), |since| goal.at - since);
                    (Aim { at, ..if is_planted { goal } else { track.aim } }, is_planted, false)
                }
                Cue::Foot { .. } => continue,
                Cue::Air { is_airborne, place } => {
                    let mut aim = start.lerp(goal, share);
                    if let Some((body, origin)) =
                        place.filter(|it| ground.poses.get(it.0).1.is_some())
                    {
                        let origin = drawn(ground.poses, body) * origin;
                        aim.at.y = goal.at.y + ground.level.inverse_transform_point(origin).y
                            - standing.stance.feet_depth;
                    }
                    (aim, false, is_airborne)
                }
            };
            track.move_to(ground, aim, (share - done) * self.seconds, smoothing);
            track.switch(ground, |track| {
                (track.pin, track.is_airborne) = (is_planted.then_some(aim), is_airborne);
            });
            done = share;
        }
        track.move_to(ground, goal, (1.0 - done) * self.seconds, smoothing);
    }
}

/// How far above ground with this normal, along up, a foot goes that is `height` over level ground.
fn height_over(height: f32, normal: Vec3, leg_length: f32) -> f32 {
    height + height.clamp(0.0, SOLE * leg_length) * (normal.y.max(0.5).recip() - 1.0)
}
