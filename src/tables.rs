//! The tables and the model that commands write.

use crate::Result;
use labelprune_core::items::Items;
use labelprune_core::model::{Emitted, Model, Run, Selection, Verdicts};
use labelprune_core::parallel::in_ranges;
use labelprune_core::rules::RuleKind;
use labelprune_core::sparse::Entry;
use labelprune_core::{Error, Watch};
use labelprune_io::Column::{Count, Number, Text};
use labelprune_io::{Cell, Column, Encoded, Output, Place, TableWriter};
use std::path::Path;

/// The columns of predictions.
pub const PREDICTIONS: &[Column] = &[Text("item"), Text("label"), Number("score")];
const VERDICTS: &[Column] = &[
    Text("label"),
    Count("examples"),
    Count("tp"),
    Count("fp"),
    Number("precision"),
    Number("harm"),
    Text("verdict"),
    Count("tp_after"),
    Count("fp_after"),
    Number("harm_after"),
];

/// The columns of the verdicts under a rule.
pub fn verdict_columns(rule: RuleKind) -> &'static [Column] {
    if rule == RuleKind::Calibrate { VERDICTS } else { &VERDICTS[..7] }
}

/// Begins a table, if one is wanted.
pub fn begin(
    place: Option<Place>,
    columns: &'static [Column],
    inputs: &[&Path],
) -> Result<Option<TableWriter>> {
    Ok(place.map(|place| TableWriter::create(&place, columns, inputs)).transpose()?)
}

/// Ends a table and puts it in its place.
pub fn commit(table: Option<TableWriter>) -> Result<()> {
    Ok(table.map_or(Ok(()), |table| table.finish()?.commit())?)
}

/// Encodes one item's predictions.
#[inline]
pub fn push_predictions<'a>(
    rows: &mut Encoded,
    item: &str,
    name: impl Fn(u32) -> &'a str,
    ranking: impl IntoIterator<Item = &'a Entry>,
) {
    for label in ranking {
        rows.push(&[Cell::Text(item), Cell::Text(name(label.id)), Cell::Number(label.value)]);
    }
}

/// Labels the items in `rows` and writes the predictions as they come.
pub(crate) fn write_predictions(
    mut table: Option<&mut TableWriter>,
    model: &Model,
    selection: &Selection,
    (items, rows): (&Items, &[u32]),
    watch: &dyn Watch,
) -> Result<Emitted> {
    let layout = table.as_ref().map(|table| table.layout());
    let encoding = model.bind(items)?;
    model.predict(
        Run { binding: &encoding, rows, selection, watch },
        |rows, rankings| {
            let mut encoded = layout?.rows();
            encoded.reserve(rankings.entries().len());
            let mut ahead = rankings.iter().skip(1);
            for (&row, ranking) in rows.iter().zip(rankings.iter()) {
                model.labels().keys.prefetch(ahead.next().unwrap_or(&[]).iter().map(|label| label.id));
                push_predictions(
                    &mut encoded,
                    items.names.get(row as usize),
                    |label| encoding.key(label),
                    ranking,
                );
            }
            Some(encoded)
        },
        |encoded| Ok(table.as_mut().zip(encoded).map_or(Ok(()), |(table, encoded)| table.write(encoded))?),
    )
}

/// Writes rows `0..len`, which `push` encodes in parallel.
pub(crate) fn write_rows(
    table: &mut TableWriter,
    len: usize,
    push: impl Fn(usize, &mut Encoded) + Sync,
) -> Result<()> {
    let layout = table.layout();
    let encode = |range: std::ops::Range<usize>| {
        let mut rows = layout.rows();
        range.for_each(|index| push(index, &mut rows));
        Ok(rows)
    };
    Ok(in_ranges(len, encode, |rows| table.write(rows))?)
}

/// Writes verdicts, most harmful first.
pub fn write_verdicts(table: &mut TableWriter, verdicts: &Verdicts) -> Result<()> {
    let order = verdicts.by_harm();
    write_rows(table, order.len(), |place, rows| {
        let (label, index) = (order[place], order[place] as usize);
        let (counts, after) = (verdicts.counts[index], verdicts.after.as_ref().map(|after| after[index]));
        let (columns, after) = (if after.is_some() { VERDICTS.len() } else { 7 }, after.unwrap_or_default());
        let cells = [
            Cell::Text(verdicts.labels.get(index)),
            Cell::Count(verdicts.examples[index].into()),
            Cell::Count(counts.tp.into()),
            Cell::Count(counts.fp.into()),
            counts.precision().map_or(Cell::Missing, |precision| Cell::Number(precision as f32)),
            Cell::Number(verdicts.harm(label) as f32),
            Cell::Text(if verdicts.is_pruned(label) { "prune" } else { "keep" }),
            Cell::Count(after.tp.into()),
            Cell::Count(after.fp.into()),
            Cell::Number(after.harm(verdicts.gamma) as f32),
        ];
        rows.push(&cells[..columns]);
    })
}

/// Writes a model, and waits until it is on the disk.
pub fn write_model(output: &mut Output, model: &Model) -> Result<()> {
    match model.write(&mut *output) {
        Err(Error::Io(cause)) => Err(output.failed(cause).into()),
        Err(other) => Err(other.into()),
        Ok(()) => Ok(output.sync()?),
    }
}

/// Maps a model, with errors that name its file.
pub fn open_model(path: &Path) -> Result<Model> {
    Ok(Model::open(path).map_err(|error| in_file(path, error))?)
}

/// Reads a model whole, with errors that name its file.
pub(crate) fn copy_model(path: &Path) -> Result<Model> {
    Ok(Model::copy(path).map_err(|error| in_file(path, error))?)
}

fn in_file(path: &Path, error: Error) -> labelprune_io::Error {
    let file = path.display().to_string();
    match error {
        Error::Io(cause) => labelprune_io::Error::System { action: "read", file, cause },
        other => labelprune_io::Error::Content { file, line: None, problem: other.to_string() },
    }
}
