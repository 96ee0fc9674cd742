//! Runs leg IK for each model in a frame: places the feet, lowers the body and solves the legs.

use bevy::{math::Affine3A, prelude::*};
use planetwalk_collision::{CollisionCache, ground::ProbeBatch};
use planetwalk_core::{Lineage, Overlays, math::smoothing_factor, moved_in_parent_space};
use planetwalk_movement::model::Terrain;
use smallvec::SmallVec;

use super::{
    LegIk,
    bone_chains::LegChains,
    character_space::CharacterSpaces,
    foot_events::FootEvents,
    foot_goals::FootGoals,
    foot_update::LegUpdate,
    state::{IkHistory, LegState},
    two_bone_ik::LegPose,
};
use crate::clock::Clock;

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
        let mut prober = self.place_feet(&space, &poses, history, &spaces.poses, batch, cache);
        let mut goals = FootGoals::new(
            &poses,
            &history.feet,
            self.events,
            space.floor,
            weight,
            self.settings.foot_turn,
        );
        let rise = goals.place_body(self.events.clip_body, &mut history.glide, self.seconds);
        goals.leave_steps(&mut prober, space.velocity, rise);

        // Move the skeleton's root rather than the hips, because the spine may be a sibling of the hips.
        let root = chains.root;
        let parent =
            bones.parent_of(root).filter(|_| root != space.owner).and_then(in_character_space);
        let rise = Vec3::Y * parent.map_or(0.0, |_| rise);
        let raised = Isometry3d::from_translation(rise);
        output.extend(
            parent.map(|parent| (root, moved_in_parent_space(parent, bones.local(root), raised))),
        );
        for (leg, (pose, goal)) in chains.legs.iter_mut().zip(poses.iter().zip(&goals.goals)) {
            output.extend(pose.solve(leg, goal.position - rise, goal.rotation, goal.yaw));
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
}
