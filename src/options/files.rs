//! The flags that name files, and what they load.

use super::Fit;
use crate::{Error, Result};
use clap::Args;
use labelprune_core::items::{Examples, Items, Scores, with_parents};
use labelprune_core::model::Model;
use labelprune_core::sparse::Matrix;
use labelprune_io::{Loader, Pairs, Place, Reader, Table};
use std::path::Path;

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
        let missing = || {
            Error::call(format!(
                "there is nothing to label: give {}",
                model
                    .inputs()
                    .iter()
                    .map(|input| format!("--{}", input.name()))
                    .collect::<Vec<_>>()
                    .join(" or ")
            ))
        };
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

/// A label from each side, if both have many and none in common. A few may differ by chance.
fn unrelated(truth: &Matrix, scores: &Matrix) -> Option<[usize; 2]> {
    let counts = truth.column_counts(truth.all_rows());
    if scores.entries().iter().any(|label| counts[label.index()] > 0) {
        return None;
    }
    let twentieth = |counts: Vec<u32>| (0..counts.len()).filter(|&label| counts[label] > 0).nth(19);
    Some([twentieth(counts)?, twentieth(scores.column_counts(scores.all_rows()))?])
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
        let are_scores: Vec<bool> = more.iter().map(|pairs| pairs.table() == Table::Scores).collect();
        let (truth, more): (_, Vec<_>) = (finish(truth), more.into_iter().map(finish).collect());
        if let Some(both) = more
            .iter()
            .zip(are_scores)
            .filter(|(_, is)| *is)
            .find_map(|(scores, _)| unrelated(&truth, scores))
        {
            let [ours, theirs] = both.map(|label| ids.labels.get(label));
            let problem = format!(
                "it shares no label with the predictions: it has labels like {ours:?}, and they have labels like {theirs:?}; name the labels alike in both"
            );
            return Err(self.labels.problem(problem).into());
        }
        Ok((
            Examples {
                labels: ids.labels,
                truth,
                broader: parents.unwrap_or_default(),
                ..Examples::default()
            },
            more,
        ))
    }

    /// Reads the labels, the files that `fit` names, and the inputs.
    pub(crate) fn load(&self, inputs: &Inputs, fit: &Fit, reader: Reader) -> Result<(Examples, Items)> {
        let mut loader = Loader::new(reader);
        let (mut examples, mut more) = self.load_with(&mut loader, |loader, examples| {
            let validation = fit.validation.as_ref().map(|place| loader.validation(place)).transpose()?;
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
        if let Some((place, truth)) = fit.validation.as_ref().zip(examples.validation.as_ref())
            && !(examples.len()..truth.height()).any(|row| items.knows(row))
        {
            let name = items.names.get(examples.len());
            return Err(place
                .problem(format!(
                    "it shares no item with the inputs, which lack {name:?}; name the items alike in all"
                ))
                .into());
        }
        Ok((examples, items))
    }
}
