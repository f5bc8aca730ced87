//! The flags that say how to fit and where to cut.

use crate::{Error, Result};
use clap::Args;
use labelprune_core::model::Settings;
use labelprune_core::rules::RuleKind;
use labelprune_core::rules::cut::{Cut, check_gamma};
use labelprune_core::sources::Propagation;
use labelprune_core::sources::{SourceKind, SourceSettings};
use labelprune_core::sparse::Matrix;
use labelprune_io::{Place, Reader};

/// Parses one of `all` by its name.
fn named<T: Copy>(all: &[T], name: impl Fn(T) -> &'static str, text: &str) -> Result<T, String> {
    let names: Vec<_> = all.iter().map(|&value| name(value)).collect();
    let place = names.iter().position(|&name| name == text.trim());
    place.map(|place| all[place]).ok_or_else(|| format!("choose from {}", names.join(", ")))
}

/// Parses the name of a rule.
pub fn rule(text: &str) -> Result<RuleKind, String> {
    named(RuleKind::ALL, RuleKind::name, text)
}

/// Parses the name of a source.
pub fn source(text: &str) -> Result<SourceKind, String> {
    named(SourceKind::ALL, SourceKind::name, text)
}

pub(crate) fn gamma(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .and_then(|number| check_gamma(number).ok())
        .ok_or_else(|| "expected a number between 0 and 1".into())
}

/// How labels travel over the graph.
#[derive(Args, Clone, Default)]
pub struct Travel {
    /// Steps from items to queries and back [default: 1]
    #[arg(long, value_name = "N")]
    pub rounds: Option<usize>,
    /// Labels kept for each query; 0 keeps all [default: 100]
    #[arg(long, value_name = "N")]
    pub profile: Option<usize>,
    /// The paper's variant: every label within reach, with no cut
    #[arg(long)]
    pub union: bool,
}

impl Travel {
    pub(crate) fn propagation(&self) -> Propagation {
        let default = Propagation::default();
        let profile = if self.union { 0 } else { self.profile.unwrap_or(default.profile) };
        Propagation { rounds: self.rounds.unwrap_or(default.rounds), profile }
    }
}

/// How to fit.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Fitting")]
pub struct Fit {
    /// What decides which labels to emit: calibrate, prune or none [default: calibrate]
    #[arg(long, value_parser = rule)]
    pub rule: Option<RuleKind>,
    /// What proposes labels: scores, graph, tree, neighbours, names, substitution
    /// [default: all that the inputs allow]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = source)]
    pub sources: Vec<SourceKind>,
    /// Candidates an item under prune and none; 0 keeps all [default: 10]
    #[arg(long, value_name = "N")]
    pub candidates: Option<usize>,
    /// How labels travel over the graph.
    #[command(flatten)]
    pub travel: Travel,
    /// Label trees to average; more are better and slower [default: 1]
    #[arg(long, value_name = "N")]
    pub trees: Option<usize>,
    /// What labels are called in texts: label, name [default: a label is its own name]
    #[arg(long, value_name = "FILE")]
    pub names: Option<Place>,
    /// The labels of other items, like the real targets, to choose the cut and report on
    #[arg(long, value_name = "FILE")]
    pub validation: Option<Place>,
    /// Fixes every random choice [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

impl Fit {
    /// The checked settings.
    pub fn settings(&self, cut: Option<Cut>) -> Result<Settings> {
        let settings = Settings {
            rule: self.rule.unwrap_or_default(),
            sources: self.sources.clone(),
            candidates: self.candidates.or(self.travel.union.then_some(0)),
            cut,
            of_sources: SourceSettings {
                propagation: self.travel.propagation(),
                trees: self.trees.unwrap_or(SourceSettings::default().trees),
            },
            seed: self.seed.unwrap_or_default(),
        };
        settings.check()?;
        if self.travel.union && self.travel.profile.is_some() {
            return Err(Error::call("--union keeps every label, so it takes no --profile"));
        }
        if self.validation.is_some() && settings.rule == RuleKind::None {
            return Err(Error::call(
                "the rule `none` chooses nothing, so it takes no --validation; measure it with `evaluate`",
            ));
        }
        Ok(settings)
    }
}

/// Which labels to emit.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Cut")]
pub struct Cutting {
    /// The cost of a wrong label, between 0 and 1; a missed one costs the rest of 1
    /// [default: the model's, which is the one of best held-out F1]
    #[arg(long, value_name = "G", value_parser = gamma, group = "cut")]
    pub gamma: Option<f64>,
    /// Emit as much as still gives this precision, with 95% confidence
    #[arg(long, value_name = "P", value_parser = gamma, group = "cut")]
    pub precision: Option<f64>,
    /// Emit each item's K best labels, however unlikely
    #[arg(long, value_name = "K", group = "cut")]
    pub top: Option<usize>,
    /// Labels never to emit: one a line, or a verdicts table
    #[arg(long, value_name = "FILE")]
    pub drop: Option<Place>,
}

impl Cutting {
    /// The cut, if one was given.
    pub fn cut(&self) -> Result<Option<Cut>> {
        Ok(Cut::one_of(self.gamma, self.precision, self.top)?)
    }

    pub(crate) fn dropped(&self, reader: Reader) -> Result<Vec<String>> {
        Ok(self.drop.as_ref().map(|place| reader.dropped(place)).transpose()?.unwrap_or_default())
    }
}

/// Which rows of a predictions table count.
#[derive(Args, Clone, Default)]
pub struct Trimming {
    /// Take only each item's K best rows as predicted
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    pub top: Option<u32>,
    /// Take only rows with at least this score as predicted
    #[arg(long, value_name = "T", allow_negative_numbers = true, value_parser = finite)]
    pub threshold: Option<f32>,
}

fn finite(text: &str) -> Result<f32, &'static str> {
    text.parse::<f64>()
        .ok()
        .map(|number| number as f32)
        .filter(|number| number.is_finite())
        .ok_or("expected a finite number")
}

impl Trimming {
    /// The first `height` rows of `ranked`, trimmed.
    pub(crate) fn apply(&self, ranked: &Matrix, height: usize) -> Matrix {
        let (top, least) =
            (self.top.map_or(usize::MAX, |top| top as usize), self.threshold.unwrap_or(f32::MIN));
        Matrix::from_fn((height, ranked.width()), |item, row| {
            row.extend(ranked.row(item).iter().take(top).filter(|label| label.value >= least));
        })
    }
}
