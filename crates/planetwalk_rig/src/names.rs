//! Splits names into words, and tells what a bone's name says about it in the spellings that riggers and exporters use.

/// A warning lists no more names than this.
const MAX_LISTED: usize = 300;
const FOOT_WORDS: [&str; 4] = ["foot", "ankle", "paw", "hoof"];
/// Words for the bones that animators pose a rig with, which deform nothing.
const CONTROL_WORDS: [&str; 9] =
    ["ik", "fk", "mch", "control", "ctrl", "ctl", "pole", "target", "orient"];
/// Words for the bones beyond an ankle, and for the markers that exporters put at the end of a limb.
const TIP_WORDS: [&str; 5] = ["toe", "toes", "end", "tip", "nub"];

/// The lower-case words of a name, such as `left`, `foot` and `ik` for `LeftFootIK.002`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let (letters, mut spaced) = (Vec::from_iter(name.chars()), String::new());
    for (index, letter) in letters.iter().enumerate() {
        let follows_lower = index > 0 && letters[index - 1].is_lowercase();
        let leads_lower = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        if !letter.is_alphabetic() || letter.is_uppercase() && (follows_lower || leads_lower) {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().filter(|letter| letter.is_alphabetic()));
    }
    spaced.split_whitespace().map(String::from).collect()
}

/// Quotes and joins names, for a warning that lists the right ones.
pub(crate) fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let listed = Vec::from_iter(names.by_ref().take(MAX_LISTED).map(|name| format!("{name:?}")));
    let more = if names.next().is_some() { ", and more" } else { "" };
    if listed.is_empty() { "none".into() } else { listed.join(", ") + more }
}

/// The words of a bone's name.
#[derive(Default)]
pub(crate) struct BoneName(Vec<String>);

impl BoneName {
    pub fn new(name: &str) -> Self {
        Self(words(name))
    }

    /// Whether the name has one of `words`. A longer word also counts at the end of another, as in `leftfoot`.
    fn has_any(&self, words: &[&str]) -> bool {
        let matches =
            |own: &String, word: &&str| own == word || word.len() > 3 && own.ends_with(word);
        self.0.iter().any(|own| words.iter().any(|word| matches(own, word)))
    }

    pub fn word_count(&self) -> usize {
        self.0.len()
    }

    pub fn is_foot(&self) -> bool {
        self.has_any(&FOOT_WORDS) && !self.has_any(&TIP_WORDS)
    }

    pub fn is_control(&self) -> bool {
        self.has_any(&CONTROL_WORDS)
    }

    pub fn is_hand(&self) -> bool {
        self.has_any(&["hand", "wrist", "finger"])
    }

    pub fn is_head(&self) -> bool {
        self.has_any(&["head"]) && !self.has_any(&TIP_WORDS) && !self.has_any(&["top", "forehead"])
    }

    pub fn is_neck(&self) -> bool {
        self.has_any(&["neck"])
    }

    pub fn is_leg(&self) -> bool {
        self.has_any(&["leg", "thigh"]) && !self.has_any(&TIP_WORDS)
    }

    #[cfg(all(feature = "animation", feature = "gltf"))]
    pub fn is_shin(&self) -> bool {
        self.has_any(&["leg", "shin", "calf", "knee"])
            && !self.has_any(&TIP_WORDS)
            && !self.is_control()
    }

    pub fn is_tail(&self) -> bool {
        self.has_any(&["tail"])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn feet_and_controls_are_known_in_common_spellings() {
        let kind = |name| {
            let name = BoneName::new(name);
            (name.is_foot(), name.is_control())
        };
        for foot in ["mixamorig:LeftFoot", "DEF-foot.L", "Bip01 L Foot", "lfoot", "R_ANKLE", "Paw2"]
        {
            assert_eq!(kind(foot), (true, false), "{foot}");
        }
        for control in ["ik_foot_l", "FootIK.L", "IKFoot", "control-foot-roll.l"] {
            assert_eq!(kind(control), (true, true), "{control}");
        }
        for other in ["Foot.L_end", "LeftToeBase", "Football", "Spike", "Shin.L"] {
            assert_eq!(kind(other), (false, false), "{other}");
        }
        assert_eq!(kind("r-LEGCONTROL"), (false, true));
    }
}
