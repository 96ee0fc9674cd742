//! The bot. `scripts/playtest` has it play twenty rounds.

use planetwalk_extraction::{autoplay, bot::Bot};

use crate::arena::*;

#[test]
fn a_seed_always_gives_the_same_round() {
    let _share = share_processor();
    let [first, again] = [2, 2].map(|seed| autoplay::alone(&items(), seed).unwrap());
    assert!(matches!(first, Fate::Extracted(1..)), "{first:?}");
    assert_eq!(first, again);
}

#[test]
fn a_bot_that_is_walled_in_knows_that_it_is_stuck() {
    let mut arena = Arena::new(&[
        [-2.0, 2.0, 2.0, 2.0],
        [2.0, 2.0, 2.0, -2.0],
        [2.0, -2.0, -2.0, -2.0],
        [-2.0, -2.0, -2.0, 2.0],
    ]);
    arena.set_frame_rate(5.0);
    let player = arena.player(0.0, 0.0);
    arena.world_mut().entity_mut(player).insert(Bot::default());
    arena.exit(0.0, 9.0);
    assert!(arena.until(100.0, |arena| arena.get::<Bot>(player).is_stuck()) > 60.0);
}
