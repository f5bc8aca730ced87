//! Labels items, and writes what they get as it comes.

use crate::error::Result;
use crate::tables::{PREDICTIONS, with_name};
use labelprune_core::Watch;
use labelprune_core::features::Binding;
use labelprune_core::items::Items;
use labelprune_core::labels::Naming;
use labelprune_core::model::{Emitted, Labelled, Model, Run, Selection};
use labelprune_core::sparse::Entry;
use labelprune_encoders::DiskCache;
use labelprune_io::Column::{Number, Text};
use labelprune_io::one_table::{Suggestion, Suggestions};
use labelprune_io::{Cell, Column, Encoded, Format, Layout, Location, TableWriter};
use labelprune_report::Usage;
use std::path::Path;

const WITH_ACTIONS: &[Column] = &[Text("item"), Text("label"), Number("score"), Text("action")];
const QUEUE: &[Column] = &[
    Text("item"),
    Text("label"),
    Number("score"),
    Text("action"),
    Text("title"),
    Text("decision"),
    Text("name"),
];
const NAMED: [Column; PREDICTIONS.len() + 1] = with_name(PREDICTIONS);
const NAMED_WITH_ACTIONS: [Column; WITH_ACTIONS.len() + 1] = with_name(WITH_ACTIONS);

/// What a table of predictions has beside its first three columns and the names.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Plain,
    WithActions,
    /// For a person to fill in.
    Queue,
}

/// A long table of predictions that is being written.
pub(crate) struct PredictionTable {
    pub writer: TableWriter,
    form: Form,
}

impl PredictionTable {
    /// Begins one. With labels for `review`, one that a spreadsheet opens is a queue.
    pub fn create(
        location: &Location,
        has_names: bool,
        review: Option<usize>,
        inputs: &[&Path],
    ) -> Result<Self> {
        let form = match (review, location.format) {
            (None, _) => Form::Plain,
            (Some(_), Format::Csv | Format::Xlsx) => Form::Queue,
            (Some(_), _) => Form::WithActions,
        };
        let columns: &[Column] = match (form, has_names) {
            (Form::Plain, false) => PREDICTIONS,
            (Form::Plain, true) => &NAMED,
            (Form::WithActions, false) => WITH_ACTIONS,
            (Form::WithActions, true) => &NAMED_WITH_ACTIONS,
            (Form::Queue, _) => QUEUE,
        };
        Ok(Self { writer: TableWriter::create(location, columns, inputs)?, form })
    }
}

/// Where predictions go, if anywhere.
#[derive(Default)]
pub(crate) struct Outlets<'a> {
    /// Long tables.
    pub tables: Vec<&'a mut PredictionTable>,
    /// What keeps them for a tagged table.
    pub suggestions: Option<&'a mut Suggestions>,
    /// What counts them for a report.
    pub usage: Option<&'a mut Usage>,
}

/// Encodes the rows of one table, on any thread.
struct RowEncoder<'a> {
    layout: Layout,
    form: Form,
    binding: &'a Binding<'a>,
    naming: &'a Naming<'a>,
}

impl RowEncoder<'_> {
    #[inline]
    fn push(&self, row: usize, labels: &[Entry], action: &str, encoded: &mut Encoded) {
        let items = self.binding.items;
        let item = Cell::Text(items.names.get(row));
        let title = if self.form == Form::Queue { items.title(row) } else { String::new() };
        for label in labels {
            let key = self.binding.key(label.id);
            let [label_cell, score, action] =
                [Cell::Text(key), Cell::Number(label.value), Cell::Text(action)];
            match (self.form, self.naming.name(label.id, key)) {
                (Form::Plain, None) => encoded.push(&[item, label_cell, score]),
                (Form::Plain, Some(name)) => encoded.push(&[item, label_cell, score, Cell::Text(name)]),
                (Form::WithActions, None) => encoded.push(&[item, label_cell, score, action]),
                (Form::WithActions, Some(name)) => {
                    encoded.push(&[item, label_cell, score, action, Cell::Text(name)])
                }
                (Form::Queue, name) => {
                    let name = Cell::Text(name.unwrap_or(key));
                    encoded.push(&[item, label_cell, score, action, Cell::Text(&title), Cell::Missing, name]);
                }
            }
        }
    }

    fn encode(&self, model: &Model, rows: &[u32], labelled: &Labelled) -> Encoded {
        let mut encoded = self.layout.rows();
        encoded.reserve(labelled.labels.entries().len());
        let mut ahead = labelled.labels.iter().skip(1);
        for ((&row, labels), to_review) in
            rows.iter().zip(labelled.labels.iter()).zip(labelled.to_review.iter())
        {
            model.labels().keys.prefetch(ahead.next().unwrap_or(&[]).iter().map(|label| label.id));
            self.push(row as usize, labels, "accept", &mut encoded);
            self.push(row as usize, to_review, "review", &mut encoded);
        }
        encoded
    }
}

/// Some items with what they got, and the rows of each table for them.
struct Part {
    rows: Vec<u32>,
    labelled: Labelled,
    encoded: Vec<Encoded>,
}

/// Labels the items in `rows` and writes the predictions as they come.
pub(crate) fn write(
    Outlets { mut tables, mut suggestions, mut usage }: Outlets,
    model: &Model,
    naming: &Naming,
    selection: &Selection,
    items: &Items,
    rows: &[u32],
    watch: &dyn Watch,
) -> Result<Emitted> {
    let binding = &model.bind(items)?.encoding(rows, &DiskCache::of_user(), watch)?;
    let encoders: Vec<RowEncoder> = tables
        .iter()
        .map(|table| RowEncoder { layout: table.writer.layout(), form: table.form, binding, naming })
        .collect();
    let format = |rows: &[u32], labelled: Labelled| Part {
        encoded: encoders.iter().map(|encoder| encoder.encode(model, rows, &labelled)).collect(),
        rows: rows.to_vec(),
        labelled,
    };
    let suggestion = |label: &Entry| {
        let key = binding.key(label.id);
        Suggestion { label: key, name: naming.name(label.id, key), score: label.value }
    };
    let write = |part: Part| {
        if let Some(suggestions) = &mut suggestions {
            for (&row, ranking) in part.rows.iter().zip(part.labelled.labels.iter()) {
                suggestions.push(row, ranking.iter().map(suggestion));
            }
        }
        if let Some(usage) = &mut usage {
            usage.add(part.labelled.labels.entries(), binding);
        }
        for (table, encoded) in tables.iter_mut().zip(part.encoded) {
            table.writer.write(encoded)?;
        }
        Ok(())
    };
    model.predict(Run { binding, rows, selection, watch }, format, write)
}
