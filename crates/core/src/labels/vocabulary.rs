//! What a user's vocabulary says of the labels.

use super::names::LabelNames;
use crate::sparse::Matrix;
use crate::store::Array;
use serde::{Deserialize, Serialize};

/// Names and relations, by label id. It is empty where the user gave none, and cheap to clone.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Vocabulary {
    /// For each label, 1 if the vocabulary lists it. Such a label needs no example to be emitted.
    pub listed: Array<u8>,
    /// What labels are called.
    pub names: LabelNames,
    /// The broader labels of each.
    pub broader: Matrix,
    /// The related labels of each, both ways.
    pub related: Matrix,
    /// The labels that it has retired. It lists these too.
    pub deprecated: Array<u32>,
    /// How many of those had known labels that went to a replacement.
    pub replaced: usize,
}

impl Vocabulary {
    pub(super) fn is_valid(&self, labels: usize) -> bool {
        self.listed.len() <= labels
            && self.broader.width() <= labels
            && self.related.width() <= labels
            && self.deprecated.iter().all(|&label| (label as usize) < labels)
    }

    /// Whether the user gave one.
    pub fn is_given(&self) -> bool {
        !self.listed.is_empty()
    }

    /// Whether it lists a label.
    pub fn lists(&self, label: u32) -> bool {
        self.listed.get(label as usize).is_some_and(|&listed| listed != 0)
    }
}
