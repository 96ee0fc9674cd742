//! Lets a thrown ball and one other body pass through each other.

use avian3d::prelude::*;
use bevy::{ecs::schedule::InternedScheduleLabel, platform::collections::HashSet, prelude::*};
use planetwalk_core::PreStepSystems;

use crate::avian_compat::{NewPairs, SolverContacts, StepSystems, add_pair_suppression};

/// The rigid body that a ball passes through, such as its thrower. The ball doesn't feel that body's gravity fields
/// either.
///
/// `BallShot::bundle` sets this from the shot's `ignore`. It is removed once the ball lies at rest, clear of the body.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[type_path = "planetwalk_collision::ignored_body"]
#[reflect(Component, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias("thrower", "instigator", "collision exception"))]
pub struct IgnoredBody(#[entities] pub Option<Entity>);

/// The pairs of bodies that pass through each other in this tick, in both orders. It starts as each body with its
/// [`IgnoredBody`].
#[derive(Resource, Default)]
pub struct IgnoredBodies(pub(crate) HashSet<(Entity, Entity)>);

impl IgnoredBodies {
    /// Adds a pair for this tick. Call this after `PreStepSystems::Hooks`.
    pub fn insert(&mut self, body: Entity, other: Entity) {
        self.0.extend([(body, other), (other, body)]);
    }
}

pub(crate) fn install(app: &mut App, schedule: InternedScheduleLabel) {
    add_pair_suppression(app);
    let has_pairs = |pairs: Res<IgnoredBodies>| !pairs.0.is_empty();
    let list_pairs = list_pairs.run_if(any_with_component::<IgnoredBody>.or_else(has_pairs));
    app.init_resource::<IgnoredBodies>()
        .add_systems(schedule, list_pairs.in_set(PreStepSystems::Hooks).ambiguous_with_all())
        .add_systems(
            PhysicsSchedule,
            (
                suppress_new_pairs.in_set(NarrowPhaseSystems::First),
                drop_contacts.in_set(StepSystems::Begin),
            )
                .run_if(has_pairs)
                .ambiguous_with_all(),
        );
}

fn list_pairs(bodies: Query<(Entity, &IgnoredBody)>, mut pairs: ResMut<IgnoredBodies>) {
    let ignoring = bodies.iter().filter_map(|(body, ignored)| Some((body, ignored.0?)));
    pairs.0.clear();
    pairs.0.extend(ignoring.flat_map(|(body, other)| [(body, other), (other, body)]));
}

/// Keeps the game from getting collision events for the pairs.
fn suppress_new_pairs(ignored: Res<IgnoredBodies>, mut pairs: NewPairs) {
    pairs.suppress(|[(_, a), (_, b)]| a.zip(b).is_some_and(|pair| ignored.0.contains(&pair)));
}

fn drop_contacts(ignored: Res<IgnoredBodies>, mut contacts: SolverContacts) {
    contacts.drop_where(|contact| ignored.0.contains(&(contact.body, contact.other)));
}
