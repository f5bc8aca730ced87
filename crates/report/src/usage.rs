//! What the items that are no examples got.

use labelprune_core::features::Binding;
use labelprune_core::labels::LabelSet;
use labelprune_core::model::Emitted;
use labelprune_core::sparse::Entry;
use std::collections::BTreeMap;

/// How often each label was emitted.
pub struct Usage {
    pub(crate) by_label: Vec<u32>,
    /// By key, the labels that only outside scores brought.
    pub(crate) of_new_labels: BTreeMap<String, u32>,
}

impl Usage {
    /// No use yet of any label.
    pub fn new(labels: &LabelSet) -> Self {
        Self { by_label: vec![0; labels.len()], of_new_labels: BTreeMap::new() }
    }

    /// Counts some emitted labels.
    pub fn add(&mut self, labels: &[Entry], binding: &Binding) {
        for label in labels {
            match self.by_label.get_mut(label.index()) {
                Some(times) => *times += 1,
                None => *self.of_new_labels.entry(binding.key(label.id).into()).or_default() += 1,
            }
        }
    }
}

/// A run that labelled the other items.
#[derive(Clone, Copy)]
pub struct Tagging<'a> {
    /// Its counts.
    pub emitted: Emitted,
    /// How often it emitted each label.
    pub usage: &'a Usage,
}
