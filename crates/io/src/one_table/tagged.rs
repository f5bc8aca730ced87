//! One table with the labels that its rows got.

use super::OneTable;
use crate::error::Result;
use crate::frame::keys::PREDICTED_NAMES;
use crate::frame::{Arrays, Cells, Column, FrameWriter, Kind};
use crate::table::{PREDICTED, PROBABILITIES};
use crate::{Output, lists};
use arrow_array::ArrayRef;
use arrow_array::builder::{Float32Builder, LargeListBuilder, LargeStringBuilder};
use arrow_schema::Field;
use labelprune_core::roles::ListStyle;
use labelprune_core::store::StringList;
use std::ops::Range;
use std::sync::Arc;

/// A label that an item gets.
pub struct Suggestion<'a> {
    /// Its key.
    pub label: &'a str,
    /// Its name, if there is a vocabulary.
    pub name: Option<&'a str>,
    /// Its score.
    pub score: f32,
}

/// The labels that some items got.
#[derive(Default)]
pub struct Suggestions {
    has_names: bool,
    /// For each item, where its labels are, unless it was not asked about.
    spans: Vec<Option<Range<usize>>>,
    labels: StringList,
    names: StringList,
    scores: Vec<f32>,
}

impl Suggestions {
    /// None yet, from a model that has a vocabulary or not.
    pub fn new(has_names: bool) -> Self {
        Self { has_names, ..Self::default() }
    }

    /// Adds an item's labels, best first.
    pub fn push<'a>(&mut self, item: u32, suggestions: impl Iterator<Item = Suggestion<'a>>) {
        let start = self.scores.len();
        for Suggestion { label, name, score } in suggestions {
            self.labels.push(label);
            self.names.push(name.unwrap_or_default());
            self.scores.push(score);
        }
        self.spans.resize(self.spans.len().max(item as usize + 1), None);
        self.spans[item as usize] = Some(start..self.scores.len());
    }
}

/// Where each row's labels are.
type Spans = [Option<Range<usize>>];

fn of_array(name: String, array: ArrayRef) -> Column {
    let field = Arc::new(Field::new(name, array.data_type().clone(), true));
    Column::of_arrays(Arrays { field, parts: vec![array] })
}

fn text_lists(name: String, values: &StringList, spans: &Spans) -> Column {
    let mut lists = LargeListBuilder::new(LargeStringBuilder::new());
    for span in spans {
        lists.append_option(span.clone().map(|span| span.map(|index| Some(values.get(index)))));
    }
    of_array(name, Arc::new(lists.finish()))
}

fn number_lists(name: String, values: &[f32], spans: &Spans) -> Column {
    let mut lists = LargeListBuilder::new(Float32Builder::new());
    for span in spans {
        lists.append_option(span.clone().map(|span| span.map(|index| Some(values[index]))));
    }
    of_array(name, Arc::new(lists.finish()))
}

fn joined(name: String, values: &StringList, spans: &Spans, style: &ListStyle, are_numbers: bool) -> Column {
    let mut cells = Cells::default();
    for span in spans {
        let own: Vec<&str> = span.clone().into_iter().flatten().map(|index| values.get(index)).collect();
        cells.push(Kind::Text, &lists::join(&own, style, are_numbers));
    }
    Column::of_cells(name, cells)
}

impl OneTable {
    /// Checks that `writer` can hold the table.
    pub fn check_fit(&self, writer: &FrameWriter) -> Result<()> {
        writer.check_rows(self.frame.rows)
    }

    /// The names of the added columns. They are numbered if the table has such columns already.
    fn added_names(&self) -> [String; 3] {
        let own = [PREDICTED, PROBABILITIES, PREDICTED_NAMES];
        let mut names = own.map(String::from);
        let mut number = 1;
        while names.iter().any(|name| !self.frame.named(&[name]).is_empty()) {
            number += 1;
            names = own.map(|name| format!("{name}_{number}"));
        }
        names
    }

    fn added_columns(&self, suggestions: &Suggestions, has_lists: bool) -> Vec<Column> {
        let Suggestions { has_names, labels, names, scores, .. } = suggestions;
        let span = |&item: &u32| suggestions.spans.get(item as usize).cloned().flatten();
        let spans: &Spans = &self.items.iter().map(span).collect::<Vec<_>>();
        let [of_labels, of_scores, of_names] = self.added_names();
        if has_lists {
            let mut columns =
                vec![text_lists(of_labels, labels, spans), number_lists(of_scores, scores, spans)];
            columns.extend(has_names.then(|| text_lists(of_names, names, spans)));
            return columns;
        }
        let mut numbers = StringList::default();
        for &score in scores {
            numbers.push(zmij::Buffer::new().format(score));
        }
        let all = [labels, names, &numbers]
            .into_iter()
            .flat_map(|values| (0..values.len()).map(|index| values.get(index)));
        let style = &lists::for_writing(&self.lists, all);
        let mut columns = vec![
            joined(of_labels, labels, spans, style, false),
            joined(of_scores, &numbers, spans, style, true),
        ];
        columns.extend(has_names.then(|| joined(of_names, names, spans, style, false)));
        columns
    }

    /// Writes every row and column as it came, and then what each row got. Returns the file for [`Output::commit`].
    pub fn write_tagged(&self, writer: FrameWriter, suggestions: &Suggestions) -> Result<Output> {
        let added = self.added_columns(suggestions, writer.has_lists());
        writer.write(&self.frame, &added)
    }
}
