//! Checks that tables join as the user meant: they share items and labels, and not by accident.

use crate::error::{Error, Result, shown};
use crate::location::Location;
use labelprune_core::Argument::Setting;
use labelprune_core::items::{Examples, Items, Truth};
use labelprune_core::sparse::Matrix;
use labelprune_core::store::StringList;
use labelprune_core::{Input, message};

/// Two tables with this many labels each and none in common name them differently. Fewer may differ by chance.
const MANY_LABELS: usize = 20;

/// Which items a table has.
pub(super) struct Overlap {
    examples: usize,
    /// Whether it has any example.
    pub has_example: bool,
    /// The item of its first row.
    pub first: Option<u32>,
}

impl Overlap {
    /// For a table whose examples would be the first so many items.
    pub fn new(examples: usize) -> Self {
        Self { examples, has_example: false, first: None }
    }

    pub fn see(&mut self, items: &[u32]) {
        self.first = self.first.or(items.first().copied());
        self.has_example = self.has_example || items.iter().any(|&item| (item as usize) < self.examples);
    }

    /// Checks that the table has rows, if there are examples to learn from.
    pub fn require_rows(&self, location: &Location) -> Result<()> {
        if self.examples > 0 && self.first.is_none() {
            return Err(location.problem("it has no rows, so there is nothing to learn from"));
        }
        Ok(())
    }

    /// Checks that a table with rows has an example, if there are any.
    pub fn require_example(&self, location: &Location, names: &StringList) -> Result<()> {
        let Some(first) = self.first else { return Ok(()) };
        if self.examples == 0 || self.has_example {
            return Ok(());
        }
        let ours = shown(names.get(first as usize));
        let theirs = shown(names.get(0));
        Err(location.problem(format!(
            "it shares no item with the labels: it has names like {ours}, and they have names like {theirs}; \
             name the items alike in both"
        )))
    }
}

/// A file whose items are named by row number.
#[derive(Clone, Copy)]
pub(super) struct Numbered<'a> {
    pub location: &'a Location,
    pub rows: usize,
}

impl Numbered<'_> {
    /// Checks that it has as many rows as another such file.
    pub fn require_rows_of(self, other: Numbered) -> Result<()> {
        if self.rows == other.rows {
            return Ok(());
        }
        Err(self.location.problem(format!(
            "it has {} rows but {} has {}; files without item names join row by row",
            self.rows, other.location, other.rows
        )))
    }

    /// Checks that each of the first `examples` items is one of its rows.
    pub fn require_examples(self, names: &StringList, examples: usize) -> Result<()> {
        let is_row = |name: &str| name.parse::<usize>().is_ok_and(|row| row < self.rows);
        let Some(name) = (0..examples).map(|item| names.get(item)).find(|name| !is_row(name)) else {
            return Ok(());
        };
        Err(self.location.problem(format!(
            "its {} items are named by row number from 0, but the labels have the item {}; name the items alike in both",
            self.rows,
            shown(name)
        )))
    }
}

/// The error for an input that the file of `labels` holds already, by row number.
pub(super) fn collision(labels: &Location, input: &Location) -> Error {
    Error::call(format!(
        "{labels} already holds that input, and the items of {input} would collide with its row numbers; \
         run `train` on the first, then `predict` on the second"
    ))
}

/// A label of the matrix, if it has many.
fn one_of_many(counts: &[u32]) -> Option<usize> {
    (0..counts.len()).filter(|&label| counts[label] > 0).nth(MANY_LABELS - 1)
}

/// Checks that the examples, read from `location`, share a label with some predictions.
pub(super) fn require_shared_label(location: &Location, examples: &Examples, scores: &Matrix) -> Result<()> {
    let known = examples.truth.labels.column_counts(examples.truth.labels.all_rows());
    if scores.entries().iter().any(|label| known[label.index()] > 0) {
        return Ok(());
    }
    let Some(ours) = one_of_many(&known) else { return Ok(()) };
    let Some(theirs) = one_of_many(&scores.column_counts(scores.all_rows())) else { return Ok(()) };
    Err(location.problem(format!(
        "it shares no label with the predictions: it has labels like {:?}, and they have labels like {:?}; \
         name the labels alike in both",
        examples.labels.get(ours),
        examples.labels.get(theirs)
    )))
}

/// Checks that the vocabulary, read from `location`, lists a label of the examples, unless it is empty.
pub(super) fn require_listed_label(location: &Location, examples: &Examples) -> Result<()> {
    let Examples { labels, truth, vocabulary, .. } = examples;
    let known = truth.labels.entries();
    if known.iter().any(|label| vocabulary.lists(label.id)) {
        return Ok(());
    }
    let listed = (0..labels.len() as u32).find(|&label| vocabulary.lists(label));
    let (Some(listed), Some(known)) = (listed, known.first()) else { return Ok(()) };
    let [ours, theirs] = [listed, known.id].map(|label| shown(labels.get(label as usize)));
    Err(location.problem(format!(
        "it names none of the labels: it has labels like {ours}, and they are like {theirs}"
    )))
}

/// Checks that the labels' vectors, read from `location`, fit the items' and cover a label of the examples.
pub(super) fn check_label_features(location: &Location, examples: &Examples, items: &Items) -> Result<()> {
    let Some(vectors) = &examples.label_features else { return Ok(()) };
    let has_vector = |label: u32| !vectors.row(label as usize).is_empty();
    let Some(ours) = vectors.all_rows().find(|&label| has_vector(label)) else {
        return Err(location.problem("it has no vector"));
    };
    let length = vectors.width();
    if items.feature_length != Some(length) {
        let theirs = items.feature_length.map_or("no dense vectors".into(), |theirs| format!("{theirs}"));
        return Err(location.problem(message![
            format!("its vectors have {length} numbers, but the items have {theirs}; give "),
            Input::Features,
            " dense vectors from the same model"
        ]));
    }
    let known = examples.truth.labels.entries();
    match known.first() {
        Some(theirs) if !known.iter().any(|label| has_vector(label.id)) => {
            let [ours, theirs] = [ours, theirs.id].map(|label| shown(examples.labels.get(label as usize)));
            Err(location.problem(format!(
                "it has none of the examples' labels: it has labels like {ours}, and they are like {theirs}"
            )))
        }
        _ => Ok(()),
    }
}

/// Checks that the validation items, read from `location`, are no examples, and that some have an input.
pub(super) fn check_validation(location: &Location, examples: &Examples, items: &Items) -> Result<()> {
    let Some(Truth { labels: truth, .. }) = &examples.validation else { return Ok(()) };
    let rows = examples.len()..truth.height();
    let labels_an_example = truth.span(examples.len()).start > 0;
    if rows.is_empty() || labels_an_example {
        return Err(location.problem(message![
            "it must give the labels of items that are not in ",
            Setting("labels"),
            ", and of no others"
        ]));
    }
    if !rows.into_iter().any(|row| items.knows(row)) {
        let name = items.names.get(examples.len());
        return Err(location.problem(format!(
            "it shares no item with the inputs, which lack {name:?}; name the items alike in all"
        )));
    }
    Ok(())
}
