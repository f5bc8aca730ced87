//! The groups of flags that several commands share, and what they load.

use crate::{Error, Result};
use clap::Args;
use labelprune_core::items::{Examples, Items, with_parents};
use labelprune_core::model::Settings;
use labelprune_core::rules::RuleKind;
use labelprune_core::rules::cut::{Cut, check_gamma};
use labelprune_core::sources::graph::Propagation;
use labelprune_core::sources::{SourceKind, SourceSettings};
use labelprune_core::sparse::Matrix;
use labelprune_io::{Loader, Pairs, Place, Reader, Table};
use std::path::Path;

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
    check_gamma(text.parse().map_err(|_| "expected a number between 0 and 1")?)
        .map_err(|error| error.to_string())
}

/// The paths of a job's inputs, which no output may replace.
pub(crate) fn paths<'a>(places: impl IntoIterator<Item = &'a Place>) -> Result<Vec<&'a Path>> {
    let places: Vec<_> = places.into_iter().collect();
    if places.iter().filter(|place| place.is_standard()).count() > 1 {
        return Err(Error::call("only one input can be standard input"));
    }
    Ok(places.into_iter().map(|place| place.path.as_path()).collect())
}

/// What is known about the items.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Inputs")]
pub struct Inputs {
    /// The click graph: query, item and optionally weight
    #[arg(long, value_name = "FILE")]
    pub graph: Option<Place>,
    /// The items' texts: item, text
    #[arg(long, value_name = "FILE")]
    pub texts: Option<Place>,
    /// The items' features: the Extreme Classification Repository's format, libsvm or a SciPy .npz
    #[arg(long, value_name = "FILE")]
    pub features: Option<Place>,
}

impl Inputs {
    pub(crate) fn places(&self) -> impl Iterator<Item = &Place> {
        self.graph.iter().chain(&self.texts).chain(&self.features)
    }

    /// Reads the inputs. If `examples` is not 0, each must have one of the first that many items.
    pub(crate) fn load(&self, mut loader: Loader, examples: usize) -> Result<Items> {
        let features = loader.features(self.features.as_ref(), examples)?;
        let texts = loader.texts(self.texts.as_ref(), examples)?;
        let graph = self.graph.as_ref().map(|place| loader.graph(place, examples)).transpose()?;
        Ok(Items { names: loader.into_names(), graph, texts, features })
    }
}

/// The known labels.
#[derive(Args, Clone)]
pub struct Known {
    /// The known labels: item, label
    #[arg(long, value_name = "FILE")]
    pub labels: Place,
    /// Add each label's parents to the known labels: label, parent
    #[arg(long, value_name = "FILE")]
    pub parents: Option<Place>,
}

impl Known {
    pub(crate) fn places(&self) -> impl Iterator<Item = &Place> {
        std::iter::once(&self.labels).chain(&self.parents)
    }

    /// Reads the labels as the first items of `loader`, then lets `more` read tables that share
    /// their label set.
    pub(crate) fn load_with<const N: usize>(
        &self,
        loader: &mut Loader,
        more: impl FnOnce(&mut Loader, usize) -> Result<[Option<Pairs>; N]>,
    ) -> Result<(Examples, [Option<Matrix>; N])> {
        let truth = loader.pairs(&self.labels, Table::Labels, 0)?;
        let examples = loader.items();
        if examples == 0 {
            return Err(self
                .labels
                .problem("it has no rows; give each example a row with its item and label")
                .into());
        }
        let more = more(loader, examples)?;
        let parents = self.parents.as_ref().map(|place| loader.parents(place)).transpose()?;
        let ids = loader.label_ids();
        let parents = parents.map(|parents| parents.finish(&ids));
        let finish = |pairs: Pairs| match (pairs.table(), pairs.finish(&ids), &parents) {
            (Table::Labels, truth, Some(parents)) => with_parents(&truth, parents),
            (_, matrix, _) => matrix,
        };
        let (truth, more) = (finish(truth), more.map(|pairs| pairs.map(finish)));
        Ok((Examples { labels: ids.labels, truth }, more))
    }

    /// Reads the labels and then the inputs.
    pub(crate) fn load(&self, inputs: &Inputs, reader: Reader) -> Result<(Examples, Items)> {
        let mut loader = Loader::new(reader);
        let (examples, []) = self.load_with(&mut loader, |_, _| Ok([]))?;
        let items = inputs.load(loader, examples.len())?;
        Ok((examples, items))
    }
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
    #[arg(long, conflicts_with = "profile")]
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
    /// What decides which labels to emit: prune or none [default: prune]
    #[arg(long, value_parser = rule)]
    pub rule: Option<RuleKind>,
    /// What proposes labels: graph, tree [default: all that the inputs allow]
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
    /// Emit each item's K best labels, however unlikely
    #[arg(long, value_name = "K", group = "cut")]
    pub top: Option<usize>,
    /// Labels never to emit: one a line, or a verdicts table
    #[arg(long, value_name = "FILE")]
    pub drop: Option<Place>,
}

impl Cutting {
    /// The cut, if one was given.
    pub fn cut(&self) -> Option<Cut> {
        self.gamma.map(Cut::Gamma).or(self.top.map(Cut::Top))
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
