//! The groups of flags that several commands share, and what they load.

use crate::{Error, Result};
use clap::Args;
use labelprune_core::items::{Examples, Items, Scores, with_parents};
use labelprune_core::model::{Model, Settings};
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
    text.parse()
        .ok()
        .and_then(|number| check_gamma(number).ok())
        .ok_or_else(|| "expected a number between 0 and 1".into())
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
    /// Another classifier's predictions: item, label, score. It must not have trained on the
    /// examples that it scores here. Repeatable
    #[arg(long, value_name = "FILE")]
    pub scores: Vec<Place>,
}

impl Inputs {
    pub(crate) fn places(&self) -> impl Iterator<Item = &Place> {
        self.graph.iter().chain(&self.texts).chain(&self.features).chain(&self.scores)
    }

    /// Checks that some input is given for `model` to label.
    pub(crate) fn require(&self, model: &Model) -> Result<()> {
        let missing =
            || Error::call(format!("there is nothing to label: give {}", model.inputs().join(" or ")));
        self.places().next().map(drop).ok_or_else(missing)
    }

    /// Reads the outside scores. If `examples` is not 0, each file must have one of the first that many items.
    fn read_scores(&self, loader: &mut Loader, examples: usize) -> Result<Vec<Pairs>> {
        Ok(self
            .scores
            .iter()
            .map(|place| loader.pairs(place, Table::Scores, examples))
            .collect::<Result<_, _>>()?)
    }

    fn load_rest(&self, mut loader: Loader, examples: usize, scores: Vec<Scores>) -> Result<Items> {
        let features = loader.features(self.features.as_ref(), examples)?;
        let texts = loader.texts(self.texts.as_ref(), examples)?;
        let graph = self.graph.as_ref().map(|place| loader.graph(place, examples)).transpose()?;
        Ok(Items { names: loader.into_names(), graph, texts, features, scores })
    }

    /// Reads the inputs of items to label.
    pub(crate) fn load(&self, mut loader: Loader) -> Result<Items> {
        let (scores, ids) = (self.read_scores(&mut loader, 0)?, loader.label_ids());
        let scores =
            scores.into_iter().map(|pairs| Scores { labels: ids.labels.clone(), ranked: pairs.finish(&ids) });
        self.load_rest(loader, 0, scores.collect())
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
    pub(crate) fn load_with(
        &self,
        loader: &mut Loader,
        more: impl FnOnce(&mut Loader, usize) -> Result<Vec<Pairs>>,
    ) -> Result<(Examples, Vec<Matrix>)> {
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
        let (truth, more) = (finish(truth), more.into_iter().map(finish).collect());
        Ok((Examples { labels: ids.labels, truth, ..Examples::default() }, more))
    }

    /// Reads the labels, the files that `fit` names, and the inputs.
    pub(crate) fn load(&self, inputs: &Inputs, fit: &Fit, reader: Reader) -> Result<(Examples, Items)> {
        let mut loader = Loader::new(reader);
        let (mut examples, mut more) = self.load_with(&mut loader, |loader, examples| {
            let validation =
                fit.validation.as_ref().map(|place| loader.pairs(place, Table::Labels, 0)).transpose()?;
            Ok(inputs.read_scores(loader, examples)?.into_iter().chain(validation).collect())
        })?;
        if let Some(place) = &fit.validation {
            let truth = more.pop().unwrap_or_default();
            if truth.height() == examples.len() || truth.span(examples.len()).start > 0 {
                return Err(place
                    .problem("it must give the labels of items that are not in --labels, and of no others")
                    .into());
            }
            examples.validation = Some(truth);
        }
        examples.names = fit
            .names
            .as_ref()
            .map(|place| loader.label_names(place, &examples.labels))
            .transpose()?
            .unwrap_or_default();
        let scores =
            more.into_iter().map(|ranked| Scores { labels: examples.labels.clone(), ranked }).collect();
        let items = inputs.load_rest(loader, examples.len(), scores)?;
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
