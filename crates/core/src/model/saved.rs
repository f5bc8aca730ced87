//! A model: its three parts, and its file.

use super::cutter::Cutter;
use super::migration;
use super::predictor::Predictor;
use super::record::{Curves, TrainingRecord};
use super::selection::Selection;
use super::settings::Settings;
use super::verdicts::Verdicts;
use crate::features::Binding;
use crate::items::Items;
use crate::labels::LabelSet;
use crate::metrics::Counts;
use crate::rules::RuleKind;
use crate::rules::cut::Cut;
use crate::sources::Fitted;
use crate::sources::substitution::Implication;
use crate::store::file::{self, VERSION, checked_on_load};
use crate::{Input, Result};
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The gamma of verdicts where nothing was judged, at which a wrong label costs as much as a missed one.
const EVEN_GAMMA: f64 = 0.5;

/// Everything needed to label an item from its own inputs.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Model {
    pub(super) predictor: Predictor,
    pub(super) cutter: Cutter,
    pub(super) record: TrainingRecord,
}
checked_on_load!(Model);

impl Model {
    fn is_valid(&self) -> bool {
        self.predictor.calibration.is_some() == (self.rule() == RuleKind::Calibrate)
            && self.record.is_valid(self.labels().len())
    }

    fn read(bytes: Bytes) -> Result<Model> {
        file::read(bytes, |version, description| match version {
            VERSION => serde_json::from_slice(description),
            _ => serde_json::from_value(migration::from_format_1(serde_json::from_slice(description)?)?),
        })
    }

    /// Maps a saved model.
    pub fn open(path: &Path) -> Result<Model> {
        Self::read(file::map(path)?)
    }

    /// Reads a saved model whole, so that nothing done to its file later can reach it.
    pub fn copy(path: &Path) -> Result<Model> {
        Self::from_bytes(&file::map(path)?)
    }

    /// Reads a saved model from memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Model> {
        Self::read(file::aligned(bytes))
    }

    /// Saves the model. The same inputs and settings give the same bytes.
    pub fn write(&self, out: impl std::io::Write) -> Result<()> {
        file::write(self, out)
    }

    /// The labels.
    pub fn labels(&self) -> &LabelSet {
        &self.predictor.labels
    }

    /// Its rule.
    pub fn rule(&self) -> RuleKind {
        self.cutter.rule()
    }

    /// Its own cut.
    pub fn cut(&self) -> Cut {
        self.cutter.cut
    }

    /// The settings that it was fitted with.
    pub fn settings(&self) -> &Settings {
        &self.record.settings
    }

    /// The held-out results at every gamma, unless no example was held out.
    pub fn curves(&self) -> Option<&Curves> {
        self.record.assessment.as_ref().map(|found| &found.curves)
    }

    /// The inputs that it was trained on.
    pub fn inputs(&self) -> &[Input] {
        &self.predictor.featuriser.inputs
    }

    /// The number of outside classifiers that it was trained on.
    pub fn score_files(&self) -> usize {
        self.predictor.featuriser.score_files
    }

    /// Prepares to label `items`.
    pub fn bind<'a>(&'a self, items: &'a Items) -> Result<Binding<'a>> {
        self.predictor.featuriser.check(items)?;
        Ok(self.predictor.bind(items))
    }

    /// The selection that applies `cut`, or else the model's own, and never emits the labels in `drop`.
    pub fn select(&self, cut: Option<Cut>, drop: &[String]) -> Result<Selection> {
        self.cutter.select(&self.predictor, cut.unwrap_or(self.cut()), drop)
    }

    /// Each label's held-out record at the model's gamma.
    pub fn verdicts(&self) -> Verdicts {
        let labels = self.labels();
        let found = self.record.assessment.as_ref();
        Verdicts {
            labels: labels.keys.clone(),
            examples: labels.examples.clone(),
            counts: found
                .map_or_else(|| vec![Counts::default(); labels.len()].into(), |found| found.before.clone()),
            after: found.and_then(|found| found.after.clone()),
            gamma: found.map_or(EVEN_GAMMA, |found| found.gamma),
        }
    }

    /// The number of held-out examples that the verdicts count.
    pub fn counted(&self) -> usize {
        self.record.assessment.as_ref().map_or(0, |found| found.counted)
    }

    /// The strongest rules that `substitution` learned.
    pub fn substitutions(&self, limit: usize) -> Vec<Implication> {
        let rules = |source: &Fitted| match source {
            Fitted::Substitution(source) => {
                source.strongest(limit, self.predictor.examples, &self.labels().keys)
            }
            _ => Vec::new(),
        };
        self.predictor.sources.iter().flat_map(rules).collect()
    }
}
