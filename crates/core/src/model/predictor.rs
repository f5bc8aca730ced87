//! The part of a model that scores an item's labels.

use super::titles::Titles;
use crate::evidence::ColumnReader;
use crate::features::{Binding, Featuriser};
use crate::feedback::PairSet;
use crate::items::Items;
use crate::labels::LabelSet;
use crate::rules::calibrate::Calibration;
use crate::sources::{Fitted, Gatherer, LabelCounts, Layout};
use crate::store::file::checked_on_load;
use serde::{Deserialize, Serialize};

/// Everything needed to score an item's candidates from its own inputs.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Self")]
pub(super) struct Predictor {
    pub labels: LabelSet,
    /// The number of examples that the sources learned from.
    pub examples: usize,
    pub featuriser: Featuriser,
    pub sources: Vec<Fitted>,
    /// How many labels each source proposes under `calibrate`.
    pub depth: usize,
    pub calibration: Option<Calibration>,
    /// The pairs that a reviewer rejected, which are never candidates.
    #[serde(default, skip_serializing_if = "PairSet::is_not_worth_saving")]
    pub rejected: PairSet,
    /// The examples' titles, if they have texts and a source names examples among its reasons.
    #[serde(default, skip_serializing_if = "Titles::is_empty")]
    pub titles: Titles,
}
checked_on_load!(Predictor);

impl Predictor {
    fn is_valid(&self) -> bool {
        self.featuriser.is_valid()
            && !self.sources.is_empty()
            && self.sources.iter().all(|source| source.is_valid(self.labels.len()))
            && self.calibration.as_ref().is_none_or(|rule| {
                rule.is_valid()
                    && self.column_reader().is_some()
                    && rule.gate.is_some() == self.gate_reader().is_some()
            })
    }

    fn layout(&self) -> Layout {
        Layout::new(self.sources.iter().map(Fitted::kind))
    }

    /// What reads the rule's columns, if it has any and the sources know them all.
    pub fn column_reader(&self) -> Option<ColumnReader> {
        ColumnReader::new(&self.calibration.as_ref()?.columns, &self.layout().columns)
    }

    /// What reads the gate's columns, if there is one and they are all known before any description.
    pub fn gate_reader(&self) -> Option<ColumnReader> {
        let rule = self.calibration.as_ref()?;
        ColumnReader::new(&rule.columns[..rule.gate.as_ref()?.columns()], self.layout().first_columns())
    }

    pub fn is_rejected(&self, binding: &Binding, row: u32, label: u32) -> bool {
        !self.rejected.is_empty()
            && self.rejected.contains(binding.items.names.get(row as usize), binding.key(label))
    }

    pub fn bind<'a>(&'a self, items: &'a Items) -> Binding<'a> {
        Binding::new(&self.featuriser, &self.labels.keys, items)
    }

    pub fn gatherer(&self) -> Gatherer<'_> {
        Gatherer::new(&self.sources, LabelCounts { by_label: &self.labels.examples, examples: self.examples })
    }
}
