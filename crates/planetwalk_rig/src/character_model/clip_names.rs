//! Tells from a clip's name which roles it can play, in the spellings that asset packs use.
//!
//! 1. Split the name into words. Drop those that exporters add, and those that all clips of the file have.
//! 2. The remaining words say what the clip does, and perhaps in which direction.
//! 3. Each word that is left over, as in `Run_Shoot`, makes the clip a worse fit. Some, as in `Jump_Land`, rule it out.

use crate::{ClipRole, names::words};

/// Words that say nothing about what a clip does.
const FILLERS: [&str; 26] = [
    "action",
    "anim",
    "animation",
    "anm",
    "armature",
    "base",
    "basic",
    "clip",
    "com",
    "cycle",
    "default",
    "in",
    "inplace",
    "layer",
    "loop",
    "mixamo",
    "motion",
    "neutral",
    "normal",
    "place",
    "regular",
    "rig",
    "rm",
    "root",
    "take",
    "unarmed",
];
/// Words for transitions, and for what a character does instead of walking.
const OTHER_ACTIVITIES: [&str; 41] = [
    "anticipation",
    "attack",
    "climb",
    "climbing",
    "crawl",
    "dead",
    "death",
    "die",
    "dodge",
    "down",
    "dying",
    "end",
    "enter",
    "exit",
    "flat",
    "fly",
    "hang",
    "hit",
    "land",
    "landing",
    "lean",
    "lie",
    "lying",
    "over",
    "pose",
    "prone",
    "roll",
    "sit",
    "sitting",
    "slide",
    "stop",
    "swim",
    "swimming",
    "tilt",
    "to",
    "transition",
    "tread",
    "turn",
    "turning",
    "up",
    "wall",
];

/// Synonyms, of which the first is the best fit.
type Synonyms = &'static [&'static str];
const IDLE: Synonyms = &["idle", "idling", "stand", "standing", "survey"];
const WALK: Synonyms = &["walk", "walking"];
const RUN: Synonyms =
    &["run", "running", "jog", "jogging", "gallop", "sprint", "sprinting", "trot"];
const JUMP: Synonyms = &["jump", "jumping"];
const FALL: Synonyms = &["fall", "falling", "airborne", "air"];
const CROUCH: Synonyms = &["crouch", "crouching", "crouched", "duck"];
const SNEAK: Synonyms = &["sneak", "sneaking"];
const STRAFE: Synonyms = &["strafe", "strafing"];
const START: Synonyms = &["start", "begin"];
const FORWARD: Synonyms = &["forward", "forwards", "fwd"];
/// The words for each direction, with its walk and its run.
const DIRECTIONS: [(Synonyms, [ClipRole; 2]); 4] = [
    (FORWARD, [ClipRole::Walk, ClipRole::Run]),
    (&["back", "backward", "backwards", "bwd"], [ClipRole::WalkBack, ClipRole::RunBack]),
    (&["left", "l"], [ClipRole::WalkLeft, ClipRole::RunLeft]),
    (&["right", "r"], [ClipRole::WalkRight, ClipRole::RunRight]),
];

/// Splits two known words that are run together, as in `walkforward` and `RUNCYCLE`.
fn split_compound(word: String) -> Vec<String> {
    let is_known = |word: &str| {
        let directions = DIRECTIONS.iter().map(|(words, _)| *words);
        let lists = [
            IDLE,
            WALK,
            RUN,
            JUMP,
            FALL,
            CROUCH,
            SNEAK,
            STRAFE,
            START,
            &FILLERS,
            &OTHER_ACTIVITIES,
        ];
        word.len() > 2 && lists.into_iter().chain(directions).any(|list| list.contains(&word))
    };
    let mut halves = (0..word.len()).filter_map(|at| word.split_at_checked(at));
    match halves.find(|(first, second)| is_known(first) && is_known(second)) {
        Some((first, second)) => vec![first.into(), second.into()],
        None => vec![word],
    }
}

/// How badly a clip fits a role. The fields count in their order, and less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Misfit {
    /// The number of words that the role doesn't account for.
    extra_words: usize,
    /// The place of the clip's word among the role's synonyms.
    synonym: usize,
}

/// The words of a clip's name that say something.
pub(super) struct ClipName {
    words: Vec<String>,
    is_loop: bool,
}

impl ClipName {
    /// Reads the names of all clips of one file.
    pub fn all<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<Self> {
        let mut all = Vec::from_iter(names.into_iter().map(Self::new));
        let is_known = |word: &str| {
            [IDLE, WALK, RUN, JUMP, FALL, CROUCH, SNEAK].iter().any(|it| it.contains(&word))
        };
        let mut shared =
            all.first().filter(|_| all.len() > 1).map_or(Vec::new(), |first| first.words.clone());
        shared.retain(|word| !is_known(word) && all.iter().all(|name| name.words.contains(word)));
        all.iter_mut().for_each(|name| name.words.retain(|word| !shared.contains(word)));
        all
    }

    pub fn new(name: &str) -> Self {
        let mut words = Vec::from_iter(words(name).into_iter().flat_map(split_compound));
        let is_loop = words.iter().any(|word| word == "loop");
        // A single letter numbers a variant, unless it is a side.
        words.retain(|word| {
            !FILLERS.contains(&word.as_str())
                && (word.chars().count() > 1 || word == "l" || word == "r")
        });
        Self { words, is_loop }
    }

    /// Whether the name says nothing at all, as `mixamo.com` and `Take 001` do.
    pub fn is_blank(&self) -> bool {
        self.words.is_empty()
    }

    /// The place among `synonyms` of the worst one that the name has. `Jog_Sprint` is a sprint.
    fn find(&self, synonyms: Synonyms) -> Option<usize> {
        synonyms.iter().rposition(|synonym| self.words.iter().any(|word| word == synonym))
    }

    /// The roles that the clip can play.
    pub fn roles(&self) -> Vec<(ClipRole, Misfit)> {
        use ClipRole::*;
        let fit = |role, synonym: usize, explained: &[Synonyms]| {
            let extra = self
                .words
                .iter()
                .filter(|word| explained.iter().all(|it| !it.contains(&word.as_str())));
            (role, Misfit { extra_words: extra.count(), synonym })
        };
        let has = |synonyms| self.find(synonyms).is_some();
        let directions = Vec::from_iter(DIRECTIONS.iter().filter(|(words, _)| has(words)));
        let &(direction, [walk, run]) = directions.first().copied().unwrap_or(&DIRECTIONS[0]);
        let is_straight = walk == Walk;
        if has(&OTHER_ACTIVITIES) || directions.len() > 1 {
            Vec::new()
        } else if has(JUMP) && is_straight {
            // `Jump_Idle` and `Jump_Loop` are the pose in mid-air.
            let is_in_air = has(IDLE) || self.is_loop || has(&FALL[..2]);
            let jump = fit(
                Jump,
                usize::from(has(START)) + 2 * usize::from(is_in_air),
                &[JUMP, START, IDLE, FALL],
            );
            let fall = is_in_air.then(|| fit(Fall, FALL.len(), &[JUMP, IDLE, FALL]));
            [jump].into_iter().chain(fall).collect()
        } else if has(START) || !is_straight && [JUMP, FALL, CROUCH, SNEAK].into_iter().any(has) {
            Vec::new()
        } else if let Some(synonym) = self.find(FALL) {
            vec![fit(Fall, synonym, &[FALL, IDLE])]
        } else if has(CROUCH) || has(SNEAK) {
            let is_moving = [WALK, RUN, FORWARD].into_iter().any(has) || has(SNEAK) && !has(IDLE);
            let explained = [CROUCH, SNEAK, WALK, FORWARD, IDLE];
            vec![fit(
                if is_moving { CrouchWalk } else { Crouch },
                usize::from(has(SNEAK)),
                &explained,
            )]
        } else if let Some(synonym) = self.find(WALK) {
            vec![fit(walk, synonym, &[WALK, direction, STRAFE])]
        } else if let Some(synonym) = self.find(RUN) {
            vec![fit(run, synonym, &[RUN, direction, STRAFE])]
        } else if directions.is_empty() {
            Vec::from_iter(self.find(IDLE).map(|synonym| fit(Idle, synonym, &[IDLE])))
        } else {
            // A direction alone is a gait, but `Kick_Left` is none.
            let only_direction = fit(run, RUN.len(), &[direction, STRAFE]);
            Vec::from_iter(
                (has(STRAFE) || only_direction.1.extra_words == 0).then_some(only_direction),
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{ClipRole::*, *};

    /// The best name for each role, in one file that has these clips.
    fn chosen<const N: usize>(names: &'static str, roles: [ClipRole; N]) -> [&'static str; N] {
        let names = Vec::from_iter(names.split(", "));
        let read = ClipName::all(names.iter().copied());
        roles.map(|role| {
            let fits = read
                .iter()
                .zip(&names)
                .flat_map(|(read, name)| read.roles().into_iter().map(move |it| (it, *name)));
            fits.filter(|((other, _), _)| *other == role)
                .min_by_key(|((_, misfit), _)| *misfit)
                .map_or("", |(_, name)| name)
        })
    }

    #[test]
    fn the_plain_clip_wins_in_every_spelling() {
        for (names, expected) in [
            (
                "Jump_Idle, Run_Shoot, Walk_Holding, Idle, Run, Walk, Jump",
                ["Idle", "Walk", "Run", "Jump"],
            ),
            (
                "Armature|Walking, Armature|Standing, Armature|Idle",
                ["Armature|Idle", "Armature|Walking", "", ""],
            ),
            (
                "fight_idle_root.001, idle_root.001, run_root.001, air_jump_root.001",
                ["idle_root.001", "", "run_root.001", "air_jump_root.001"],
            ),
            (
                "Walking_Backwards, Walking_A, Running_Strafe_Left, Running_A, Jump_Land",
                ["", "Walking_A", "Running_A", ""],
            ),
            (
                "Sitting_Idle_Loop, Idle_Loop, Sprint_Loop, Jog_Fwd_L, Jog_Fwd_Loop, Walk_Start",
                ["Idle_Loop", "", "Jog_Fwd_Loop", ""],
            ),
            (
                "jumpland, IDLELOOP, walkback, walkforward, RUNCYCLE",
                ["IDLELOOP", "walkforward", "RUNCYCLE", ""],
            ),
            (
                "DeadKing|Gallop_Jump, DeadKing|Gallop, DeadKing|Jump_ToIdle",
                ["", "", "DeadKing|Gallop", "DeadKing|Gallop_Jump"],
            ),
        ] {
            assert_eq!(chosen(names, [Idle, Walk, Run, Jump]), expected);
        }
    }

    #[test]
    fn directions_crouches_and_falls_are_told_apart() {
        let names = "Kick_Left, strafeLeft, Walk_R, WalkBack, Crouch_Left, Crouch_Fwd_Loop, Crouch_Idle_Loop, \
                     Fall_Flat, Jump_Loop, M_Falling_Idle_002, RunTiltR";
        let roles = [RunLeft, WalkRight, WalkBack, CrouchWalk, Crouch, Fall, RunRight, Idle, Walk];
        let expected = [
            "strafeLeft",
            "Walk_R",
            "WalkBack",
            "Crouch_Fwd_Loop",
            "Crouch_Idle_Loop",
            "M_Falling_Idle_002",
            "",
            "",
            "",
        ];
        assert_eq!(chosen(names, roles), expected);
        assert_eq!(
            chosen("soldier_forward, soldier_left", [Run, RunLeft]),
            ["soldier_forward", "soldier_left"]
        );
    }

    #[test]
    fn exporters_default_names_say_nothing() {
        for name in
            ["", "Armature|mixamo.com|Layer0", "Take 001", "Animation0", "ArmatureAction.002"]
        {
            assert!(ClipName::new(name).is_blank(), "{name}");
        }
    }
}
