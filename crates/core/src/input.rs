//! The kinds of thing that may be known about an item.

use serde::{Deserialize, Serialize};

/// A kind of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Input {
    /// The queries that lead to an item.
    Graph,
    /// Its text.
    Texts,
    /// Its features, as the user computed them.
    Features,
    /// What outside classifiers say of it.
    Scores,
}

impl Input {
    /// All inputs.
    pub const ALL: [Self; 4] = [Self::Graph, Self::Texts, Self::Features, Self::Scores];

    /// Its name in summaries and files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Graph => "graph",
            Self::Texts => "texts",
            Self::Features => "features",
            Self::Scores => "scores",
        }
    }
}

/// Some of an item's inputs, where each file of outside scores counts as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InputSet(u64);

impl InputSet {
    /// The most inputs whose combinations [`part`](Self::part) goes through.
    const COMBINED: usize = 16;

    /// An item's name, where that is read as words.
    pub const NAME: Self = Self(1 << 63);

    /// One input, or for [`Input::Scores`] its first file.
    pub fn of(input: Input) -> Self {
        Self(1 << input as u32)
    }

    /// One file of outside scores.
    pub fn score_file(file: usize) -> Self {
        Self(Self::of(Input::Scores).0.unbounded_shl(file as u32) & !Self::NAME.0)
    }

    /// Adds the inputs of `other`.
    pub fn insert(&mut self, other: Self) {
        self.0 |= other.0;
    }

    /// Whether it has any input of `other`.
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether it has no input.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Some of its inputs, but neither none nor all. Successive `turn`s go through the choices.
    pub fn part(self, turn: usize) -> Option<Self> {
        let inputs = (self.0.count_ones() as usize).min(Self::COMBINED);
        let choices = (1usize << inputs).saturating_sub(2);
        let choice = 1 + turn.checked_rem(choices)?;
        let bits = (0..u64::BITS).map(|bit| 1 << bit).filter(|bit| self.0 & bit != 0).take(inputs);
        let chosen = bits.enumerate().filter(|(index, _)| choice >> index & 1 == 1);
        Some(Self(chosen.map(|(_, bit)| bit).sum()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_the_inputs_gets_its_turn_but_never_all() {
        assert_eq!((InputSet(0).part(0), InputSet(0b100).part(3)), (None, None));
        let turns: Vec<_> = (0..7).filter_map(|turn| InputSet(0b1011).part(turn)).collect();
        assert_eq!(turns, [0b0001, 0b0010, 0b0011, 0b1000, 0b1001, 0b1010, 0b0001].map(InputSet));
    }
}
