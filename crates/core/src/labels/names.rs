//! What labels are called.

use crate::store::file::checked_on_load;
use crate::store::{Array, Strings};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// What a name is to its label, as in SKOS. The numbers are saved in models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    /// The one to show, in its language.
    Preferred = 0,
    /// A synonym.
    Alternate = 1,
    /// A misspelling or an inflected form, which is matched and never shown.
    Hidden = 2,
    /// A code such as `75.7`, which is shown and never matched.
    Notation = 3,
}

impl NameKind {
    const ALL: [Self; 4] = [Self::Preferred, Self::Alternate, Self::Hidden, Self::Notation];
}

/// One name of one label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LabelName<'a> {
    /// The label's id.
    pub label: u32,
    /// What it is to the label.
    pub kind: NameKind,
    /// Its language's tag, which is empty if that is not known.
    pub language: &'a str,
    /// The name.
    pub text: &'a str,
}

/// The names of some labels, ordered by label and then by kind.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct LabelNames {
    labels: Array<u32>,
    kinds: Array<u8>,
    /// Each an index of `tags`.
    languages: Array<u32>,
    texts: Strings,
    /// The languages' tags, in rising order.
    tags: Strings,
}
checked_on_load!(LabelNames);

impl LabelNames {
    /// Takes names in any order. A repeated one counts once.
    pub fn new(mut names: Vec<LabelName>) -> Self {
        names.sort_unstable();
        names.dedup();
        let tags: std::collections::BTreeSet<&str> = names.iter().map(|name| name.language).collect();
        let tags: Vec<&str> = tags.into_iter().collect();
        Self {
            labels: names.iter().map(|name| name.label).collect(),
            kinds: names.iter().map(|name| name.kind as u8).collect(),
            languages: names
                .iter()
                .map(|name| tags.partition_point(|&tag| tag < name.language) as u32)
                .collect(),
            texts: names.iter().map(|name| name.text).collect(),
            tags: tags.iter().collect(),
        }
    }

    fn is_valid(&self) -> bool {
        [self.labels.len(), self.kinds.len(), self.languages.len()] == [self.texts.len(); 3]
            && self.labels.is_sorted()
            && self.kinds.iter().all(|&kind| usize::from(kind) < NameKind::ALL.len())
            && self.languages.iter().all(|&language| (language as usize) < self.tags.len())
    }

    fn span(&self, label: u32) -> Range<usize> {
        self.labels.partition_point(|&other| other < label)
            ..self.labels.partition_point(|&other| other <= label)
    }

    fn get(&self, index: usize) -> LabelName<'_> {
        LabelName {
            label: self.labels[index],
            kind: NameKind::ALL[usize::from(self.kinds[index])],
            language: self.tags.get(self.languages[index] as usize),
            text: self.texts.get(index),
        }
    }

    /// The names of a label, the preferred first.
    pub fn of(&self, label: u32) -> impl Iterator<Item = LabelName<'_>> + Clone {
        self.span(label).map(|index| self.get(index))
    }
}
