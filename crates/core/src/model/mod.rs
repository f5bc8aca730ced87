//! Joins sources and a rule into a model: fitting, predicting and the saved file.

mod evidence;
mod explain;
mod fit;
mod folds;
mod held_out;
mod judging;
mod predict;
mod settings;
mod summary;
mod verdicts;

pub use explain::{Cause, Explanation, Opinion};
pub use predict::{Emitted, Predictor, Selection};
pub use settings::Settings;
pub use summary::{Curves, Method, Reliability, Summary, Traits};
pub use verdicts::Verdicts;

pub use crate::sources::substitution::Implication;

use crate::features::Encoder;
use crate::metrics::Counts;
use crate::rules::RuleKind;
use crate::rules::calibrate::Calibration;
use crate::sources::Fitted;
use crate::store::file::{self, checked_on_load};
use crate::store::{Array, Labels};
use crate::{Input, Result};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// Everything needed to label an item from its own inputs.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Model {
    /// The number of examples of each label.
    examples: Array<u32>,
    encoder: Encoder,
    sources: Vec<Fitted>,
    calibration: Option<Calibration>,
    /// How many labels each source proposes under `calibrate`.
    depth: usize,
    /// How each label fared among the first source's held-out candidates, and after calibration.
    counts: Option<Array<Counts>>,
    after: Option<Array<Counts>>,
    /// The number of held-out examples behind those counts.
    counted: usize,
    /// Labels that are never emitted.
    dropped: Array<u32>,
    settings: Settings,
    summary: Summary,
    curves: Option<Curves>,
}
checked_on_load!(Model);

impl Model {
    fn is_valid(&self) -> bool {
        let (labels, rule) = (self.labels().len(), self.settings.rule);
        self.examples.len() == labels
            && self.encoder.is_valid()
            && self.counts.iter().chain(&self.after).all(|counts| counts.len() == labels)
            && [self.curves.is_some(), self.calibration.is_some()]
                == [rule != RuleKind::None, rule == RuleKind::Calibrate]
            && self.calibration.as_ref().is_none_or(|rule| rule.fits(evidence::measures(&self.sources).len()))
            && self.dropped.iter().all(|&label| (label as usize) < labels)
            && !self.sources.is_empty()
            && self.sources.iter().all(|source| source.fits(labels))
    }

    /// Maps a saved model.
    pub fn open(path: &Path) -> Result<Model> {
        file::read(file::map(path)?)
    }

    /// Reads a saved model whole, so that nothing done to its file later can reach it.
    pub fn copy(path: &Path) -> Result<Model> {
        Self::from_bytes(&file::map(path)?)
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
        &self.encoder.labels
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

    /// The inputs that it was trained on.
    pub fn inputs(&self) -> &[Input] {
        &self.encoder.inputs
    }

    /// The number of outside classifiers that it was trained on.
    pub fn score_files(&self) -> usize {
        self.encoder.score_files
    }

    /// Each label's held-out record at the model's gamma.
    pub fn verdicts(&self) -> Verdicts {
        Verdicts {
            labels: self.labels().clone(),
            examples: self.examples.clone(),
            counts: self
                .counts
                .clone()
                .unwrap_or_else(|| vec![Counts::default(); self.labels().len()].into()),
            after: self.after.clone(),
            gamma: self.summary.gamma.unwrap_or(0.5),
        }
    }

    /// The number of held-out examples that the verdicts count.
    pub fn counted(&self) -> usize {
        self.counted
    }

    /// The strongest rules that `substitution` learned.
    pub fn substitutions(&self, limit: usize) -> Vec<Implication> {
        let rules = |source: &Fitted| match source {
            Fitted::Substitution(rates) => rates.strongest(limit, self.summary.examples, self.labels()),
            _ => Vec::new(),
        };
        self.sources.iter().flat_map(rules).collect()
    }
}
