//! The asset that a level's file is loaded as, and the physics plans that are made from it.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, OnceLock, PoisonError, Weak},
};

use bevy::{prelude::*, tasks::AsyncComputeTaskPool, world_serialization::WorldAsset};

use crate::{
    GltfLevelError,
    animation::plan_animation,
    extensions,
    pending::{self, Pending},
    physics_description::LevelPlan,
    properties::{self, FittedColliders, Objects, Rule},
};

/// A loaded level file. The `Arc` lets the contents be read while the world is changed, and its address identifies one
/// version of the file.
#[derive(Asset, TypePath)]
pub(crate) struct LevelFile(pub Arc<LoadedLevel>);

/// A physics plan that may still be in the making.
pub(crate) type PendingPlan = Pending<PlanResult>;
type PlanResult = Result<LevelPlan, GltfLevelError>;

/// The scenes and the physics of one file.
pub(crate) struct LoadedLevel {
    pub scenes: Vec<LoadedScene>,
    pub default_scene: usize,
    objects: Objects,
    /// The plan for a level without rules, and the colliders in it, which plans with rules reuse.
    plan: PendingPlan,
    colliders: FittedColliders,
    /// The plans for the sets of rules that levels have, so that levels with the same rules share one.
    plans_with_rules: Mutex<Vec<(Vec<Rule>, Weak<OnceLock<PlanResult>>)>>,
    /// Warnings about the whole file, from loading it.
    warnings: Vec<String>,
}

/// One scene of a level's file. This is a separate copy, because Bevy's own scene asset is replaced if the game also
/// loads the file as a plain glTF scene.
pub(crate) struct LoadedScene {
    pub world: WorldAsset,
    pub root: Entity,
    /// Each node's index in the file, and its entity in `world`. A parent comes before its children.
    pub nodes: Vec<(usize, Entity)>,
}

impl LoadedLevel {
    /// Plans the file's physics, which fails if a physics extension is malformed.
    pub(super) fn new(
        objects: Objects,
        scenes: Vec<LoadedScene>,
        warnings: Vec<String>,
    ) -> Result<Self, GltfLevelError> {
        let mut colliders = FittedColliders::default();
        let plan = make_plan(&objects, &[], &mut colliders, &warnings)?;
        let plan = Arc::new(OnceLock::from(Ok(plan)));
        let default_scene = objects.document.default_scene().map_or(0, |scene| scene.index());
        let plans_with_rules = default();
        Ok(Self { scenes, default_scene, objects, plan, colliders, plans_with_rules, warnings })
    }

    /// The plan for a level with these rules. A new one is made on another thread.
    pub fn plan(self: &Arc<Self>, rules: &[Rule]) -> PendingPlan {
        if rules.is_empty() {
            return self.plan.clone();
        }
        let mut plans = self.plans_with_rules.lock().unwrap_or_else(PoisonError::into_inner);
        plans.retain(|(_, plan)| plan.strong_count() > 0);
        if let Some(plan) = plans.iter().find(|it| it.0 == rules).and_then(|it| it.1.upgrade()) {
            return plan;
        }
        let (level, owned_rules) = (self.clone(), rules.to_vec());
        let plan = pending::start(AsyncComputeTaskPool::get(), async move {
            let colliders = &mut level.colliders.clone();
            let make = || make_plan(&level.objects, &owned_rules, colliders, &level.warnings);
            // The asset server catches a loader's panic in the same way. Otherwise the level would load for ever.
            catch_unwind(AssertUnwindSafe(make))
                .unwrap_or_else(|_| Err(GltfLevelError::damaged("its colliders can't be built")))
        });
        plans.push((rules.to_vec(), Arc::downgrade(&plan)));
        plan
    }
}

/// Reads the physics extensions, then the custom properties and the rules, and then the clips, into a plan.
fn make_plan(
    objects: &Objects,
    rules: &[Rule],
    colliders: &mut FittedColliders,
    warnings: &[String],
) -> PlanResult {
    let mut plan =
        extensions::read(&objects.document, &objects.meshes).map_err(GltfLevelError::damaged)?;
    properties::read(objects, rules, colliders, &mut plan);
    plan_animation(&objects.document, &objects.clips, &mut plan);
    plan.warnings.extend_from_slice(warnings);
    Ok(plan)
}
