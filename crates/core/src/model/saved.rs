//! A model: its three parts, and its file.

use super::cutter::Cutter;
use super::emitted::Emitted;
use super::labeller::{Labelled, Labeller};
use super::migration;
use super::predictor::Predictor;
use super::record::{Curves, TrainingRecord};
use super::run::Run;
use super::selection::{Decision, Selection};
use super::settings::Settings;
use super::traits::Traits;
use super::verdicts::{Verdict, Verdicts};
use crate::features::Binding;
use crate::items::Items;
use crate::labels::LabelSet;
use crate::metrics::Counts;
use crate::roles::TableRoles;
use crate::rules::RuleKind;
use crate::rules::cut::Cut;
use crate::rules::promise::Promise;
use crate::sources::Fitted;
use crate::sources::substitution::Implication;
use crate::sparse::Entry;
use crate::store::file::{self, VERSION, checked_on_load};
use crate::{Error, Input, Result};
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) roles: Option<TableRoles>,
}
checked_on_load!(Model);

impl Model {
    fn is_valid(&self) -> bool {
        self.predictor.calibration.is_some() == (self.rule() == RuleKind::Calibrate)
            && self.select(None, &[]).is_ok()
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
        Self::read(file::copy(path)?)
    }

    /// Reads a saved model from memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Model> {
        Self::read(file::aligned(bytes, bytes.len())?)
    }

    /// Saves the model. The same inputs and settings give the same bytes.
    pub fn write(&self, out: impl std::io::Write) -> Result<()> {
        file::write(self, out)
    }

    /// The labels.
    pub fn labels(&self) -> &LabelSet {
        &self.predictor.labels
    }

    /// If it learned from one table, the roles of that table's columns.
    pub fn roles(&self) -> Option<&TableRoles> {
        self.roles.as_ref()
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

    /// What its examples are like.
    pub fn traits(&self) -> Traits {
        self.record.traits
    }

    /// The inputs that it was trained on.
    pub fn inputs(&self) -> &[Input] {
        &self.predictor.featuriser.inputs
    }

    /// A few queries that many examples share. It knows all others only by their hashes.
    pub fn common_queries(&self) -> &[String] {
        &self.predictor.featuriser.common_queries
    }

    /// Does now what the first item would otherwise wait for.
    pub fn prepare(&self) -> Result<()> {
        self.predictor.featuriser.encoder().map_or(Ok(()), |encoder| encoder.tokeniser.prepare())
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

    /// The selection that applies `cut`, or else the model's own, and never emits the labels in `drop`,
    /// which may be given by name.
    pub fn select(&self, cut: Option<Cut>, drop: &[String]) -> Result<Selection> {
        self.cutter.select(self.labels(), cut.unwrap_or(self.cut()), &self.labels().keys_of(drop, "drop")?)
    }

    /// The selection that applies its own cut.
    pub fn own_selection(&self) -> Selection {
        self.select(None, &[]).expect("a model's own cut is checked when it is made")
    }

    /// A new labeller.
    pub fn labeller(&self) -> Labeller<'_> {
        Labeller::new(&self.predictor)
    }

    /// Labels items in parallel. `format` gets the rows of some items and their labels, on any
    /// thread, and `sink` gets its results in order. Under a promised precision, all labels wait in
    /// memory until gamma is settled.
    pub fn predict<T: Send, E: From<Error> + Send>(
        &self,
        run: Run,
        format: impl Fn(&[u32], Labelled) -> T + Sync,
        sink: impl FnMut(T) -> Result<(), E> + Send,
    ) -> Result<Emitted, E> {
        run.predict(&self.predictor, format, sink)
    }

    /// What a run's items add to its promise, if it makes one, for a caller that has more items elsewhere.
    pub fn survey(&self, run: Run) -> Result<Option<Promise>> {
        run.survey(&self.predictor)
    }

    /// Each label's held-out record, and what the model's own cut makes of it.
    pub fn verdicts(&self) -> Verdicts {
        let labels = self.labels();
        let selection = self.own_selection();
        let verdict = |label: u32| match selection.decide(Entry::new(label, 1.0), 0) {
            Decision::Dropped | Decision::Deprecated => Verdict::Drop,
            Decision::Pruned => Verdict::Prune,
            Decision::Emitted | Decision::Withheld => Verdict::Keep,
        };
        let found = self.record.assessment.as_ref();
        Verdicts {
            labels: labels.keys.clone(),
            examples: labels.examples.clone(),
            counts: found
                .map_or_else(|| vec![Counts::default(); labels.len()].into(), |found| found.before.clone()),
            after: found.and_then(|found| found.after.clone()),
            gamma: found.map_or(EVEN_GAMMA, |found| found.gamma),
            verdicts: (0..labels.len() as u32).map(verdict).collect(),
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
