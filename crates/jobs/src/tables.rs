//! The tables that jobs write.

use crate::error::Result;
use labelprune_core::labels::Naming;
use labelprune_core::model::Verdicts;
use labelprune_core::parallel::in_ranges;
use labelprune_core::rules::RuleKind;
use labelprune_core::sparse::Entry;
use labelprune_io::Column::{Count, Number, Text};
use labelprune_io::{Cell, Column, Encoded, Location, TableWriter};
use std::ops::Range;
use std::path::Path;

pub(crate) const PREDICTIONS: &[Column] = &[Text("item"), Text("label"), Number("score")];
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
/// The columns of the verdicts that every rule fills. Only calibration has an "after".
const COMMON_VERDICT_COLUMNS: usize = 7;

const COMMON_VERDICTS: &[Column] = VERDICTS.split_at(COMMON_VERDICT_COLUMNS).0;
const NAMED_VERDICTS: [Column; VERDICTS.len() + 1] = with_name(VERDICTS);
const NAMED_COMMON_VERDICTS: [Column; COMMON_VERDICT_COLUMNS + 1] = with_name(COMMON_VERDICTS);

/// Some columns, and last the label's name.
pub(crate) const fn with_name<const N: usize>(columns: &[Column]) -> [Column; N] {
    let mut all = [Text("name"); N];
    all.split_at_mut(columns.len()).0.copy_from_slice(columns);
    all
}

/// The columns of the verdicts under a rule.
pub(crate) fn verdict_columns(rule: RuleKind, has_names: bool) -> &'static [Column] {
    match (rule, has_names) {
        (RuleKind::Calibrate, true) => &NAMED_VERDICTS,
        (RuleKind::Calibrate, false) => VERDICTS,
        (_, true) => &NAMED_COMMON_VERDICTS,
        (_, false) => COMMON_VERDICTS,
    }
}

/// Begins a table, if one is wanted.
pub(crate) fn begin(
    location: Option<&Location>,
    columns: &'static [Column],
    inputs: &[&Path],
) -> Result<Option<TableWriter>> {
    Ok(location.map(|location| TableWriter::create(location, columns, inputs)).transpose()?)
}

/// Ends a table, if one was begun, and puts it at its path.
pub(crate) fn commit(table: Option<TableWriter>) -> Result<()> {
    if let Some(table) = table {
        table.finish()?.commit()?;
    }
    Ok(())
}

/// Encodes one item's predictions, without names.
#[inline]
pub(crate) fn push_predictions<'a>(
    rows: &mut Encoded,
    item: &str,
    name: impl Fn(u32) -> &'a str,
    ranking: impl IntoIterator<Item = &'a Entry>,
) {
    for label in ranking {
        rows.push(&[Cell::Text(item), Cell::Text(name(label.id)), Cell::Number(label.value)]);
    }
}

/// Writes rows `0..len`, which `push` encodes in parallel.
pub(crate) fn write_rows(
    table: &mut TableWriter,
    len: usize,
    push: impl Fn(usize, &mut Encoded) + Sync,
) -> Result<()> {
    let layout = table.layout();
    let encode = |range: Range<usize>| {
        let mut rows = layout.rows();
        for index in range {
            push(index, &mut rows);
        }
        Ok(rows)
    };
    Ok(in_ranges(len, encode, |rows| table.write(rows))?)
}

/// Writes verdicts, most harmful first.
pub(crate) fn write_verdicts(
    table: &mut TableWriter,
    verdicts: &Verdicts,
    naming: Option<&Naming>,
) -> Result<()> {
    let order = verdicts.by_harm();
    let columns = if verdicts.after.is_some() { VERDICTS.len() } else { COMMON_VERDICT_COLUMNS };
    write_rows(table, order.len(), |rank, rows| {
        let label = order[rank];
        let index = label as usize;
        let counts = verdicts.counts[index];
        let after = verdicts.after.as_ref().map(|after| after[index]).unwrap_or_default();
        let key = verdicts.labels.get(index);
        let mut cells = [
            Cell::Text(key),
            Cell::Count(verdicts.examples[index].into()),
            Cell::Count(counts.tp.into()),
            Cell::Count(counts.fp.into()),
            counts.precision().map_or(Cell::Missing, |precision| Cell::Number(precision as f32)),
            Cell::Number(verdicts.harm(label) as f32),
            Cell::Text(verdicts.verdicts[index].name()),
            Cell::Count(after.tp.into()),
            Cell::Count(after.fp.into()),
            Cell::Number(after.harm(verdicts.gamma) as f32),
            Cell::Missing,
        ];
        let name = naming.and_then(|naming| naming.name(label, key));
        cells[columns] = name.map_or(Cell::Missing, Cell::Text);
        rows.push(&cells[..columns + usize::from(name.is_some())]);
    })
}
