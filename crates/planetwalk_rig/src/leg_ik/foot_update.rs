//! Advances a model's feet by one frame: projects each animated foot onto the ground, and hands that to its tracker.

use bevy::prelude::*;
use planetwalk_collision::{
    CollisionCache, WorldPoses,
    ground::{GroundProber, ProbeBatch},
};

use super::{
    LegIk,
    character_space::CharacterSpace,
    foot_events::{ClipFoot, DueFootEvent, FootEvent, FootEvents, GroundAnchor},
    foot_goals::height_on_slope,
    foot_placement::{BodyPoses, FootProber, FootTarget, OPEN_HEIGHT, RenderedBody, rendered_pose},
    foot_tracking::FootTracker,
    state::IkHistory,
    step_clearance::RAMP_GRADIENT,
    two_bone_ik::LegPose,
};

/// The highest step that a foot goes onto, in leg lengths.
const MAX_STEP_HEIGHT: f32 = 0.85;
/// Without locomotion clips, a foot counts as planted below this height, in leg lengths.
const SWING_START_HEIGHT: f32 = 0.18;
/// Without locomotion clips, a foot counts as in full swing above this height, in leg lengths.
const SWING_FULL_HEIGHT: f32 = 0.26;
/// Without locomotion clips, a swinging foot is taken to come down at most this far ahead, in leg lengths.
const MAX_LOOKAHEAD: f32 = 0.7;
/// A character that moves further than this in one frame, in leg lengths, has been teleported.
const TELEPORT_DISTANCE: f32 = 10.0;

/// Without locomotion clips, a swinging foot is taken to come down as far ahead as its character travels in this multiple
/// of `LegIk::smoothing_time`.
const LOOKAHEAD_SMOOTHING_TIMES: f32 = 2.5;

/// The inputs to one model's leg IK in one frame.
pub(super) struct LegUpdate<'a> {
    pub model: Entity,
    pub settings: &'a LegIk,
    pub events: &'a FootEvents,
    pub due_events: &'a [DueFootEvent],
    /// The duration of the frame, in seconds.
    pub seconds: f32,
}

impl LegUpdate<'_> {
    /// Advances each foot's tracker in `history` over the real ground. Returns the prober of that ground.
    pub fn place_feet<'a, 't, 'w, 's>(
        &self,
        space: &CharacterSpace,
        legs: &[LegPose],
        history: &mut IkHistory,
        poses: &'a WorldPoses<'a, 'a>,
        batch: &'a mut ProbeBatch<'t, 'w, 's>,
        cache: &mut CollisionCache,
    ) -> FootProber<'a, 't, 'w, 's> {
        let CharacterSpace { mut stance, to_world: rendered_root, carrier, .. } = *space;
        let leg_length = legs.iter().map(|leg| leg.length).fold(0.0, f32::max);
        // The feet are nearly always on the carrier, so its pose is looked up only once.
        let carrier_poses = carrier.map(|body| BodyPoses::of(poses, body));
        let poses_of = |body: Entity| {
            carrier_poses
                .filter(|it| it.rendered.entity == body)
                .unwrap_or_else(|| BodyPoses::of(poses, body))
        };
        let physics_root = carrier_poses.map_or(rendered_root, |it| it.to_physics(rendered_root));
        (stance.feet, stance.heading) = (physics_root.translation.into(), physics_root.rotation);
        stance.step_height = stance.step_height.min(MAX_STEP_HEIGHT * leg_length);
        stance.max_distance = stance.step_height;
        let reaches = legs.iter().map(|leg| leg.foot.xz().length() + leg.toes.length());
        let radius =
            leg_length.max(reaches.fold(0.0, f32::max) + stance.step_height / RAMP_GRADIENT);
        let prober = GroundProber::new(batch, cache, stance, radius);
        let under_owner = prober.centre.hit.map(|hit| hit.body);
        let open_radius =
            radius * f32::from(prober.is_open_above(OPEN_HEIGHT * leg_length, radius));
        let mut prober = FootProber {
            prober,
            poses,
            rendered_root,
            physics_root,
            carrier,
            leg_length,
            step_height: stance.step_height,
            open_radius,
        };

        // Maps the previous frame's character space into this frame's, for points that have moved with `ground`.
        let old_to_new = |old_root: Isometry3d, ground: Option<RenderedBody>| {
            let carried = ground.and_then(|RenderedBody { entity, pose: old_pose }| {
                let new_pose = Some(poses_of(entity)).filter(|it| it.is_on_body)?.rendered.pose;
                (new_pose != old_pose).then(|| new_pose * old_pose.inverse_mul(old_root))
            });
            rendered_root.inverse_mul(carried.unwrap_or(old_root))
        };
        let is_walker = stance.support.is_character();
        let is_airborne =
            if is_walker { self.events.anchor.is_none() } else { under_owner.is_none() };
        let (old_root, old_ground) = (history.root, history.ground);
        let with_ground = old_to_new(old_root, old_ground);
        // After a teleport, the feet start afresh.
        let is_continued = history.feet.len() == legs.len()
            && history.teleports == space.teleports
            && with_ground.translation.length() < TELEPORT_DISTANCE * leg_length;
        if !is_continued {
            history.feet.clear();
            history.glide = default();
        }
        if history.feet.first().is_some_and(|foot| !foot.is_airborne) {
            let moved = -Vec3::from(with_ground.translation);
            let above_slope = moved.y - self.events.clip_body.uphill.dot(moved);
            history.glide.follow_character(above_slope * self.fraction_before_takeoff());
        }
        (history.root, history.field) = (rendered_root, stance.field);
        history.teleports = space.teleports;
        let rendered = |body: Entity| poses_of(body).rendered;
        history.ground = if is_walker { carrier } else { under_owner.or(carrier) }.map(rendered);
        for (index, leg) in legs.iter().enumerate() {
            let target = self.foot_target(space, leg, self.events.clip_feet.get(index));
            if let Some(foot) = history.feet.get_mut(index) {
                let is_on_ground = foot.ground == old_ground;
                foot.change_space(if is_on_ground {
                    with_ground
                } else {
                    old_to_new(old_root, foot.ground)
                });
                // Ticks report take-offs and landings only for walkers. For other characters, assume that the change
                // happened in the middle of the frame.
                let event = FootEvent::Air { is_airborne, anchor: None };
                let guessed = (!is_walker && foot.is_airborne != is_airborne)
                    .then_some(DueFootEvent { fraction: 0.5, event });
                let events = self.due_events.iter().copied().chain(guessed);
                self.advance_foot(foot, &mut prober, index, target, events, space);
            } else {
                history.feet.push(FootTracker::new(&mut prober, target, is_airborne));
            }
            let foot = &mut history.feet[index];
            foot.ground = foot.body().map(rendered).or(history.ground);
        }
        prober
    }

    /// The fraction of this frame that passes before the character takes off.
    fn fraction_before_takeoff(&self) -> f32 {
        let is_takeoff =
            |due: &&DueFootEvent| matches!(due.event, FootEvent::Air { is_airborne: true, .. });
        self.due_events.iter().find(is_takeoff).map_or(1.0, |due| due.fraction)
    }

    /// Projects an animated foot onto the floor that the animation assumes. Without locomotion clips, whether the foot
    /// is swinging is guessed from its height.
    fn foot_target(
        &self,
        space: &CharacterSpace,
        leg: &LegPose,
        clip: Option<&ClipFoot>,
    ) -> FootTarget {
        let normal = space.floor.normal();
        let height = space.floor.height_of(leg.foot);
        let guessed_swing =
            f32::inverse_lerp(SWING_START_HEIGHT, SWING_FULL_HEIGHT, height / leg.length);
        let swing = clip.map_or(guessed_swing.clamp(0.0, 1.0), |clip| clip.swing);
        let to_footprint = clip.map_or(Vec3::ZERO, |clip| space.floor.rotation * clip.to_footprint);
        let yaw = Quat::from_rotation_y(clip.map_or(0.0, |clip| clip.yaw));
        let travel =
            space.velocity * (LOOKAHEAD_SMOOTHING_TIMES * self.settings.smoothing_time * swing);
        FootTarget {
            position: leg.foot + to_footprint
                - Vec3::Y * height_on_slope(height, normal, leg.length),
            to_landing: clip.map_or(travel.clamp_length_max(MAX_LOOKAHEAD * leg.length), |clip| {
                clip.to_landing
            }),
            toes: yaw * leg.toes,
            heel: yaw * leg.back,
            swing,
            normal,
        }
    }

    /// Advances the foot with this `index` to its target at the `end` of the frame, and applies each event at its own
    /// moment within the frame.
    fn advance_foot(
        &self,
        tracker: &mut FootTracker,
        prober: &mut FootProber,
        index: usize,
        end: FootTarget,
        events: impl Iterator<Item = DueFootEvent>,
        space: &CharacterSpace,
    ) {
        let (start, smoothing_time) = (tracker.target, self.settings.smoothing_time);
        let mut fraction_done = 0.0;
        for DueFootEvent { fraction, event } in events {
            let (target, is_planted, is_airborne) = match event {
                FootEvent::Foot { foot, is_planted, footprint }
                    if foot == index && !tracker.is_airborne =>
                {
                    // The foot starts or stops moving at this moment, so it is not on the straight line between two
                    // frames. Work back from the end of the frame by how far the clips and the character have moved it.
                    let moved =
                        footprint.zip(self.events.clip_feet.get(foot)).map(|(then, now)| {
                            space.floor.rotation * (now.footprint - then)
                                + space.velocity * ((1.0 - fraction) * self.seconds)
                        });
                    let interpolated = start.position.lerp(end.position, fraction);
                    let position = moved.map_or(interpolated, |moved| end.position - moved);
                    let is_swinging = !is_planted && end.to_landing != Vec3::ZERO;
                    let to_landing = (end.position + end.to_landing - position).with_y(0.0)
                        * f32::from(is_swinging);
                    let rest = if is_planted { end } else { tracker.target };
                    (FootTarget { position, to_landing, ..rest }, is_planted, false)
                }
                FootEvent::Foot { .. } => continue,
                FootEvent::Air { is_airborne, anchor } => {
                    let mut target = start.lerp(end, fraction);
                    // Use the height at which the character took off or landed, unless the body that it stood on has
                    // been despawned.
                    if let Some(GroundAnchor { body, origin, .. }) =
                        anchor.filter(|anchor| prober.poses.get(anchor.body).1.is_some())
                    {
                        let origin = rendered_pose(prober.poses, body) * origin;
                        target.position.y = end.position.y
                            + prober.rendered_root.inverse_transform_point(origin).y
                            - space.stance.feet_depth;
                    }
                    (target, false, is_airborne)
                }
            };
            tracker.move_to(
                prober,
                target,
                smoothing_time,
                (fraction - fraction_done) * self.seconds,
            );
            tracker.set_contact(prober, is_planted.then_some(target), is_airborne);
            fraction_done = fraction;
        }
        tracker.move_to(prober, end, smoothing_time, (1.0 - fraction_done) * self.seconds);
    }
}
