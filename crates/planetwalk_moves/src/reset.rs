//! Clears the state of a move that can no longer run, because it has been removed or its walker has left the simulation.

use avian3d::prelude::*;
use bevy::{
    ecs::{component::Mutable, entity_disabling::Disabled},
    prelude::*,
};
use planetwalk_movement::{Limp, Suspended, Walker};

/// The components that take a walker out of the simulation.
pub(crate) type Pauses = (Suspended, Limp, RigidBodyDisabled, Disabled);

/// Resets `State` when the component `Move` or the `Walker` is removed, or when the walker gets one of the [`Pauses`].
pub(crate) fn reset_when_ended<Move, State>(app: &mut App)
where
    Move: Component,
    State: Component<Mutability = Mutable> + Default + PartialEq,
{
    app.add_observer(reset::<Remove, (Move, Walker), State>)
        .add_observer(reset::<Add, Pauses, State>);
}

fn reset<E: EntityEvent, B: Bundle, State>(
    ended: On<E, B>,
    mut states: Query<&mut State, Allow<Disabled>>,
) where
    State: Component<Mutability = Mutable> + Default + PartialEq,
{
    if let Ok(mut state) = states.get_mut(ended.event_target()) {
        state.set_if_neq(default());
    }
}
