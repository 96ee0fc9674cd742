//! Runs leg IK for each model in a frame: places the feet, lowers the body and solves the legs.

use bevy::{math::Affine3A, prelude::*};
use planetwalk_collision::{
    CollisionCache, WorldPoses,
    ground::{GroundProber, ProbeBatch},
};
use planetwalk_core::{
    Lineage, Overlays,
    math::{shortest_arc, smoothing_factor},
    moved_in_parent_space,
};
use planetwalk_movement::model::Terrain;
use smallvec::SmallVec;

use super::{
    LegIk,
    bone_chains::LegChains,
    character_space::{CharacterSpace, CharacterSpaces},
    foot_events::{ClipFoot, DueFootEvent, FootEvent, FootEvents, GroundAnchor},
    foot_placement::{BodyPoses, FootProber, FootTarget, RenderedBody, rendered_pose},
    foot_tracking::FootTracker,
    state::{IkHistory, LegState},
    two_bone_ik::LegPose,
};
use crate::clock::Clock;

/// The highest step that a foot goes onto, in leg lengths.
const MAX_STEP_HEIGHT: f32 = 0.85;
/// The assumed height of a foot bone above its sole, in leg lengths. On a slope, that part of a foot's height is
/// measured along the ground's normal rather than vertically.
const ANKLE_HEIGHT: f32 = 0.12;
/// Without locomotion clips, a foot counts as planted below this height, in leg lengths.
const SWING_START_HEIGHT: f32 = 0.18;
/// Without locomotion clips, a foot counts as in full swing above this height, in leg lengths.
const SWING_FULL_HEIGHT: f32 = 0.26;
/// How far beyond its toes a swinging foot looks for steps at most, in leg lengths.
const MAX_LOOKAHEAD: f32 = 0.7;
/// A character that moves further than this in one frame, in leg lengths, has been teleported.
const TELEPORT_DISTANCE: f32 = 10.0;

/// How far ahead a swinging foot checks for steps: the distance that its character travels in this multiple of
/// `LegIk::smoothing_time`. The foot moves faster than its character, and must have risen by the time it reaches a
/// step.
const LOOKAHEAD_SMOOTHING_TIMES: f32 = 2.5;
/// IK that is fading out stops once its smoothed weight is below this.
const MIN_WEIGHT: f32 = 1e-3;

/// Solves the legs of all models, in parallel if there are many, and then overlays the results on their bones.
pub(crate) fn pose_legs(
    mut models: Query<(Entity, &LegIk, &mut LegState, &mut FootEvents)>,
    mut access: ParamSet<(CharacterSpaces, Overlays)>,
    terrain: Terrain,
    clock: Clock,
) {
    let spaces = access.p0();
    terrain.for_each_model(&mut models, |batch, (model, settings, legs, mut events)| {
        let LegState { chains, history, pending_poses, collision_cache, .. } = legs.into_inner();
        let seconds = clock.delta_secs();
        let due_events = events.take_due(clock.render_time(), seconds);
        let update =
            LegUpdate { model, settings, events: &events, due_events: &due_events, seconds };
        let solved = chains.as_mut().and_then(|chains| {
            update.solve(chains, history, &spaces, batch, collision_cache, pending_poses)
        });
        if solved.is_none() {
            *history = None;
        }
    });
    let mut overlays = access.p1();
    for (.., mut legs, _) in &mut models {
        legs.pending_poses.drain(..).for_each(|(bone, pose)| overlays.apply(bone, |_| pose));
    }
}

/// The inputs to one model's leg IK in one frame.
struct LegUpdate<'a> {
    model: Entity,
    settings: &'a LegIk,
    events: &'a FootEvents,
    due_events: &'a [DueFootEvent],
    /// The duration of the frame, in seconds.
    seconds: f32,
}

/// What IK is to do with one foot, in character space.
struct FootGoal {
    position: Vec3,
    /// The rotation that is added to the animated foot, to match the slope.
    rotation: Quat,
}

impl LegUpdate<'_> {
    /// Appends the new local transforms of the body and the leg bones to `output`, and advances `history` to this
    /// frame. Returns `None` if the character or a leg has no usable pose.
    fn solve(
        &self,
        chains: &mut LegChains,
        history: &mut Option<IkHistory>,
        spaces: &CharacterSpaces,
        batch: &mut ProbeBatch,
        cache: &mut CollisionCache,
        output: &mut Vec<(Entity, Transform)>,
    ) -> Option<()> {
        let (bones, target_weight) = (&spaces.bones, self.settings.weight);
        let smoothing = smoothing_factor(self.settings.smoothing_time, self.seconds);
        let weight =
            history.as_ref().map_or(target_weight, |it| it.weight.lerp(target_weight, smoothing));
        let space = spaces.get(self.model, chains.hips, history.as_ref())?;
        if target_weight == 0.0 && weight < MIN_WEIGHT {
            *history = Some(space.new_history(0.0));
            return Some(());
        }
        let from_owner = space.from_owner * Affine3A::from_scale(bones.world_scale(space.owner));
        let in_character_space = |bone| Some(from_owner * bones.pose_in(space.owner, bone)?);
        // Most legs hang from the hips.
        let hips = in_character_space(chains.hips)?;
        let mut poses = SmallVec::<[LegPose; 4]>::new();
        for leg in &chains.legs {
            let parent =
                if leg.parent == chains.hips { hips } else { in_character_space(leg.parent)? };
            poses.push(LegPose::read(
                leg,
                bones,
                parent,
                leg.loose_parent.and_then(in_character_space),
            )?);
        }
        let history = history.get_or_insert_with(|| space.new_history(weight));
        history.weight = weight;
        self.place_feet(&space, &poses, history, &spaces.poses, batch, cache);

        // Put each foot as high above the real ground as the animation has it above flat ground.
        let floor_normal = space.floor.normal();
        let goals = poses.iter().zip(&history.feet).map(|(pose, foot)| {
            let (point, normal) = (foot.smoothed_point(), foot.smoothed_normal());
            let animated_height = (pose.foot - space.floor.point).dot(floor_normal);
            let height = height_on_slope(animated_height, normal, pose.length);
            FootGoal {
                position: pose.foot.lerp(point + Vec3::Y * height, weight),
                rotation: Quat::IDENTITY
                    .slerp(shortest_arc(floor_normal, normal), weight * self.settings.foot_turn),
            }
        });
        let goals = SmallVec::<[FootGoal; 4]>::from_iter(goals);

        // Raise or lower the body by the mean vertical offset of its feet, but keep it low enough for every leg to
        // reach its goal.
        let legs = || poses.iter().zip(&goals);
        let mean_rise = legs().map(|(pose, goal)| goal.position.y - pose.foot.y).sum::<f32>()
            / poses.len() as f32;
        let rise =
            legs().map(|(pose, goal)| pose.max_body_rise(goal.position)).fold(mean_rise, f32::min);

        // Move the skeleton's root rather than the hips, because the spine may be a sibling of the hips.
        let root = chains.root;
        let parent =
            bones.parent_of(root).filter(|_| root != space.owner).and_then(in_character_space);
        let rise = Vec3::Y * parent.map_or(0.0, |_| rise);
        let raised = Isometry3d::from_translation(rise);
        output.extend(
            parent.map(|parent| (root, moved_in_parent_space(parent, bones.local(root), raised))),
        );
        for (leg, (pose, goal)) in chains.legs.iter_mut().zip(legs()) {
            output.extend(pose.solve(leg, goal.position - rise, goal.rotation));
            let step = goal.position - rise - pose.foot;
            output.extend(leg.followers.iter().filter_map(|&bone| {
                let (parent, local) =
                    (in_character_space(bones.parent_of(bone)?)?, bones.local(bone));
                let pivot = parent.transform_point3(local.translation);
                let motion = Isometry3d::new(pivot + step - goal.rotation * pivot, goal.rotation);
                Some((bone, moved_in_parent_space(parent, local, motion)))
            }));
        }
        Some(())
    }

    /// Advances each foot's tracker in `history` over the real ground.
    fn place_feet(
        &self,
        space: &CharacterSpace,
        legs: &[LegPose],
        history: &mut IkHistory,
        poses: &WorldPoses,
        batch: &mut ProbeBatch,
        cache: &mut CollisionCache,
    ) {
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
        let radius = legs.iter().map(|leg| leg.foot.xz().length()).fold(leg_length, f32::max);
        let prober = GroundProber::new(batch, cache, stance, radius);
        let under_owner = prober.centre.hit.map(|hit| hit.body);
        let mut prober =
            FootProber { prober, poses, rendered_root, physics_root, carrier, leg_length };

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
        let height = (leg.foot - space.floor.point).dot(normal);
        let guessed_swing =
            f32::inverse_lerp(SWING_START_HEIGHT, SWING_FULL_HEIGHT, height / leg.length);
        let swing = clip.map_or(guessed_swing.clamp(0.0, 1.0), |clip| clip.swing);
        let correction = clip.map_or(Vec3::ZERO, |clip| space.floor.rotation * clip.correction);
        let travel =
            space.velocity * (LOOKAHEAD_SMOOTHING_TIMES * self.settings.smoothing_time * swing);
        FootTarget {
            position: leg.foot + correction - Vec3::Y * height_on_slope(height, normal, leg.length),
            lookahead: leg.toes.with_y(0.0) + travel.clamp_length_max(MAX_LOOKAHEAD * leg.length),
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
                FootEvent::Foot { foot, is_planted, position }
                    if foot == index && !tracker.is_airborne =>
                {
                    // The foot starts or stops moving at this moment, so it is not on the straight line between two
                    // frames. Work back from the end of the frame by how far the clips and the character have moved it.
                    let moved = position.zip(self.events.clip_feet.get(foot)).map(|(then, now)| {
                        space.floor.rotation * (now.position - then)
                            + space.velocity * ((1.0 - fraction) * self.seconds)
                    });
                    let interpolated = start.position.lerp(end.position, fraction);
                    let position = moved.map_or(interpolated, |moved| end.position - moved);
                    let rest = if is_planted { end } else { tracker.target };
                    (FootTarget { position, ..rest }, is_planted, false)
                }
                FootEvent::Foot { .. } => continue,
                FootEvent::Air { is_airborne, anchor } => {
                    let mut target = start.lerp(end, fraction);
                    // Use the height at which the character took off or landed, unless the body that it stood on has
                    // been despawned.
                    if let Some(GroundAnchor { body, origin }) =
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

/// Converts a foot bone's `height` above level ground into its vertical height above a slope with this `normal`. The
/// ankle stands perpendicular to the slope, so it needs more vertical room there.
fn height_on_slope(height: f32, normal: Vec3, leg_length: f32) -> f32 {
    height + height.clamp(0.0, ANKLE_HEIGHT * leg_length) * (normal.y.max(0.5).recip() - 1.0)
}
