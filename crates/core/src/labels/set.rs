//! Everything that is known of each label, as a model saves it.

use super::finding::keys_of;
use super::names::{LabelName, NameKind};
use super::vocabulary::Vocabulary;
use crate::Result;
use crate::store::file::checked_on_load;
use crate::store::{Array, LabelKeys};
use serde::{Deserialize, Serialize};

/// Whether a label may be emitted. The numbers are saved in models.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelState {
    /// It may.
    Active = 0,
    /// The user banned it in training.
    Dropped = 1,
    /// The vocabulary has retired it.
    Deprecated = 2,
}

impl LabelState {
    const ALL: [Self; 3] = [Self::Active, Self::Dropped, Self::Deprecated];
}

/// The labels, by id. A label may have no example. It is cheap to clone.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct LabelSet {
    /// What identifies each label in the user's files.
    pub keys: LabelKeys,
    /// Their names and relations.
    pub vocabulary: Vocabulary,
    /// The number of examples of each.
    pub examples: Array<u32>,
    states: Array<u8>,
}
checked_on_load!(LabelSet);

impl LabelSet {
    /// Active labels with no names and no relations. `examples` has a count for each key.
    pub fn new(keys: LabelKeys, examples: Vec<u32>) -> Self {
        let states = vec![LabelState::Active as u8; keys.len()].into();
        Self { keys, examples: examples.into(), states, ..Self::default() }
    }

    fn is_valid(&self) -> bool {
        self.examples.len() == self.len()
            && self.states.len() == self.len()
            && self.vocabulary.is_valid(self.len())
            && self.states.iter().all(|&state| usize::from(state) < LabelState::ALL.len())
    }

    /// The number of labels.
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Takes the labels' names and relations from a vocabulary, and retires those that it does.
    pub fn set_vocabulary(&mut self, vocabulary: Vocabulary) {
        self.set_state(vocabulary.deprecated.iter().copied(), LabelState::Deprecated);
        self.vocabulary = vocabulary;
    }

    /// Puts some labels in a state.
    pub fn set_state(&mut self, labels: impl IntoIterator<Item = u32>, state: LabelState) {
        let mut states = self.states.to_vec();
        for label in labels {
            states[label as usize] = state as u8;
        }
        self.states = states.into();
    }

    /// A label's state. One that only outside scores have is active.
    #[inline]
    pub fn state(&self, label: u32) -> LabelState {
        self.states
            .get(label as usize)
            .map_or(LabelState::Active, |&state| LabelState::ALL[usize::from(state)])
    }

    /// The number of labels in a state.
    pub fn count(&self, state: LabelState) -> usize {
        self.states.iter().filter(|&&own| own == state as u8).count()
    }

    /// The number of a label's examples; 0 for one that only outside scores have.
    pub fn examples_of(&self, label: u32) -> u32 {
        self.examples.get(label as usize).copied().unwrap_or(0)
    }

    /// The key of each label that a user typed in `argument`; see [`keys_of`].
    pub fn keys_of(&self, typed: &[String], argument: &'static str) -> Result<Vec<String>> {
        keys_of(typed, argument, &self.keys, &self.vocabulary)
    }

    /// What a label is called in texts: its names, or else its key.
    pub fn spellings(&self, label: u32) -> impl Iterator<Item = LabelName<'_>> {
        let names = self.vocabulary.names.of(label).filter(|name| name.kind != NameKind::Notation);
        let key =
            LabelName { label, kind: NameKind::Preferred, language: "", text: self.keys.get(label as usize) };
        let is_unnamed = names.clone().next().is_none();
        names.chain(is_unnamed.then_some(key))
    }
}
