//! How to fit and where to cut, as a user says it. What is left out takes the core's default.

use crate::error::{Error, Result};
use labelprune_core::Argument::Setting;
use labelprune_core::message;
use labelprune_core::model::Settings;
use labelprune_core::rules::RuleKind;
use labelprune_core::rules::cut::Cut;
use labelprune_core::sources::Propagation;
use labelprune_core::sources::{SourceKind, SourceSettings};
use labelprune_core::sparse::Matrix;
use labelprune_io::{Location, Reader};
use std::num::NonZeroU32;

/// Parses one of `all` by its name.
fn named<T: Copy>(all: &[T], name: impl Fn(T) -> &'static str, text: &str) -> Result<T, String> {
    let names: Vec<_> = all.iter().map(|&value| name(value)).collect();
    match names.iter().position(|&name| name == text.trim()) {
        Some(index) => Ok(all[index]),
        None => Err(format!("choose from {}", names.join(", "))),
    }
}

/// The rule of this name, or else the choices.
pub fn parse_rule(text: &str) -> Result<RuleKind, String> {
    named(RuleKind::ALL, RuleKind::name, text)
}

/// The source of this name, or else the choices.
pub fn parse_source(text: &str) -> Result<SourceKind, String> {
    named(SourceKind::ALL, SourceKind::name, text)
}

/// How labels spread over the graph.
#[derive(Clone, Copy, Default)]
pub struct PropagationOptions {
    /// Steps from items to queries and back.
    pub rounds: Option<usize>,
    /// Labels kept for each query; 0 keeps all.
    pub profile: Option<usize>,
    /// The paper's variant: every label within reach, with no cut.
    pub union: bool,
}

impl PropagationOptions {
    fn check(self) -> Result<Propagation> {
        if self.union && self.profile.is_some() {
            return Err(Error::call(message![
                Setting("union"),
                " keeps every label, so it takes no ",
                Setting("profile")
            ]));
        }
        let default = Propagation::default();
        Ok(Propagation {
            rounds: self.rounds.unwrap_or(default.rounds),
            profile: if self.union { 0 } else { self.profile.unwrap_or(default.profile) },
        })
    }
}

/// How to fit.
#[derive(Clone, Default)]
pub struct FitOptions {
    /// What decides which labels to emit.
    pub rule: Option<RuleKind>,
    /// What proposes labels; if none are named, all that the inputs allow.
    pub sources: Vec<SourceKind>,
    /// Candidates an item under `prune` and `none`; 0 keeps all.
    pub candidates: Option<usize>,
    /// How labels spread over the graph.
    pub propagation: PropagationOptions,
    /// Label trees to average.
    pub trees: Option<usize>,
    /// The model that reads the meaning of texts and names: its folder, or its name on the Hugging Face Hub.
    pub encoder: Option<String>,
    /// Fixes every random choice.
    pub seed: Option<u64>,
}

impl FitOptions {
    pub(crate) fn check(&self, cut: Option<Cut>) -> Result<Settings> {
        let settings = Settings {
            rule: self.rule.unwrap_or_default(),
            sources: self.sources.clone(),
            candidates: self.candidates.or(self.propagation.union.then_some(0)),
            cut,
            of_sources: SourceSettings {
                propagation: self.propagation.check()?,
                trees: self.trees.unwrap_or(SourceSettings::default().trees),
            },
            seed: self.seed.unwrap_or_default(),
        };
        settings.check()?;
        Ok(settings)
    }
}

/// Which labels to emit. At most one of `gamma`, `precision` and `top` may be given.
#[derive(Clone, Default)]
pub struct CutOptions {
    /// The cost of a wrong label.
    pub gamma: Option<f64>,
    /// The precision to promise.
    pub precision: Option<f64>,
    /// The number of labels for each item.
    pub top: Option<usize>,
    /// Labels never to emit: a list, or a table of verdicts.
    pub drop: Option<Location>,
}

impl CutOptions {
    /// The cut, if one was given.
    pub(crate) fn check(&self) -> Result<Option<Cut>> {
        Ok(Cut::one_of(self.gamma, self.precision, self.top)?)
    }

    pub(crate) fn read_dropped(&self, reader: Reader) -> Result<Vec<String>> {
        match &self.drop {
            Some(location) => Ok(reader.dropped(location)?),
            None => Ok(Vec::new()),
        }
    }
}

/// Which rows of a table of scores count as predicted.
#[derive(Clone, Copy, Default)]
pub struct ScoreFilter {
    /// Only so many of each item's best.
    pub top: Option<NonZeroU32>,
    /// Only those with at least this score.
    pub threshold: Option<f32>,
}

impl ScoreFilter {
    /// What passes of the first `height` rows of `ranked`.
    pub(crate) fn apply(self, ranked: &Matrix, height: usize) -> Matrix {
        let top = self.top.map_or(usize::MAX, |top| top.get() as usize);
        let least = self.threshold.unwrap_or(f32::MIN);
        Matrix::from_fn((height, ranked.width()), |item, row| {
            row.extend(ranked.row(item).iter().take(top).filter(|label| label.value >= least));
        })
    }
}

/// The number of predictions past the first `judged` items.
pub(crate) fn count_unjudged(predictions: &Matrix, judged: usize) -> usize {
    predictions.rows().skip(judged).map(<[_]>::len).sum()
}
