//! What labels are called in texts.

use crate::store::file::checked_on_load;
use crate::store::{Array, Strings};
use serde::{Deserialize, Serialize};

/// One name of one label.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LabelName {
    /// The label's id.
    pub label: u32,
    /// The name.
    pub text: String,
}

/// The names of some labels.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct LabelNames {
    /// The label of each name, in rising order.
    labels: Array<u32>,
    texts: Strings,
}
checked_on_load!(LabelNames);

impl LabelNames {
    /// Takes names in any order. A repeated one counts once.
    pub fn new(mut names: Vec<LabelName>) -> Self {
        names.sort_unstable();
        names.dedup();
        Self {
            labels: names.iter().map(|name| name.label).collect(),
            texts: names.iter().map(|name| &name.text).collect(),
        }
    }

    fn is_valid(&self) -> bool {
        self.labels.len() == self.texts.len() && self.labels.is_sorted()
    }

    /// The names of a label.
    pub fn of(&self, label: u32) -> impl ExactSizeIterator<Item = &str> {
        let start = self.labels.partition_point(|&other| other < label);
        let end = self.labels.partition_point(|&other| other <= label);
        (start..end).map(|name| self.texts.get(name))
    }
}
