//! Joins sources and a rule into a model: fitting, predicting and the saved file.

mod fit;
mod folds;
mod predict;
mod settings;
mod summary;
mod verdicts;

pub use predict::{Emitted, Predictor, Selection};
pub use settings::Settings;
pub use summary::{Curves, Method, Summary};
pub use verdicts::Verdicts;

use crate::Result;
use crate::features::Encoder;
use crate::metrics::Counts;
use crate::sources::Fitted;
use crate::store::file::{self, checked_on_load};
use crate::store::{Array, Labels};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// Everything needed to label an item from its own inputs.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Model {
    labels: Labels,
    /// The number of examples of each label.
    examples: Array<u32>,
    encoder: Encoder,
    sources: Vec<Fitted>,
    /// How each label fared among the first source's held-out candidates; empty if none were held out.
    counts: Array<Counts>,
    /// Labels that are never emitted.
    dropped: Array<u32>,
    settings: Settings,
    summary: Summary,
    curves: Option<Curves>,
}
checked_on_load!(Model);

impl Model {
    fn is_valid(&self) -> bool {
        let labels = self.labels.len();
        self.examples.len() == labels
            && self.counts.len() == if self.curves.is_some() { labels } else { 0 }
            && self.curves.is_some() == (self.settings.rule != crate::rules::RuleKind::None)
            && self.dropped.iter().all(|&label| (label as usize) < labels)
            && !self.sources.is_empty()
            && self.sources.iter().all(|source| source.fits(labels))
    }

    /// Maps a saved model.
    pub fn open(path: &Path) -> Result<Model> {
        file::read(file::map(path)?)
    }

    /// Reads a saved model from memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Model> {
        file::read(file::aligned(bytes))
    }

    /// Saves the model. The same inputs and settings give the same bytes.
    pub fn write(&self, out: impl std::io::Write) -> Result<()> {
        file::write(self, out)
    }

    /// The labels, by id.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The settings that it was fitted with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What fitting found.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The held-out results at every gamma, unless no example was held out.
    pub fn curves(&self) -> Option<&Curves> {
        self.curves.as_ref()
    }

    /// Each label's held-out record at the model's gamma.
    pub fn verdicts(&self) -> Verdicts {
        let counts = if self.counts.is_empty() {
            vec![Counts::default(); self.labels.len()].into()
        } else {
            self.counts.clone()
        };
        let gamma = self.summary.gamma.unwrap_or(0.5);
        Verdicts { labels: self.labels.clone(), examples: self.examples.clone(), counts, gamma }
    }
}
