//! Tables with a row for each item, where a long table is asked for: those with no id, those with a
//! column for each label, and tagged tables as predictions.

use crate::batch::Batch;
use crate::error::Result;
use crate::frame::keys::{added_name, id_column, indicator_columns, marked_labels};
use crate::frame::{Column, Frame, Kind};
use crate::numbers::parse_number;
use crate::table::{
    ITEM, LABEL, LABEL_LISTS, PREDICTED, PROBABILITIES, VECTOR, is_among, is_index, is_plural,
};
use crate::wanted::Wanted;
use crate::{Location, Table, lists};
use labelprune_core::roles::ListStyle;
use labelprune_core::{Unwatched, Watch};

const TEXT: &[&str] = &["text"];

fn is_content(name: &str) -> bool {
    [TEXT, LABEL, LABEL_LISTS, VECTOR].iter().any(|known| is_among(name, known))
}

/// A table whose rows may be named.
struct Wide<'a> {
    frame: &'a Frame,
    id: Option<&'a Column>,
}

impl Wide<'_> {
    fn batch(
        &self,
        table: Table,
        push: impl Fn(usize, Option<&str>, &mut Batch) -> Result<(), String>,
    ) -> Result<Batch> {
        let mut batch = Batch::new(table);
        for row in 0..self.frame.rows {
            let name = self.id.map(|id| self.frame.sound(id, row)).transpose()?.map(|value| value.name());
            push(row, name, &mut batch).map_err(|problem| self.frame.fault(row, problem))?;
        }
        Ok(batch)
    }

    fn labels(&self, column: &Column) -> Result<Batch> {
        let cells = column.cells();
        let mut batch = self.batch(Table::Labels, |row, name, batch| {
            let labels = cells.get(row).values(&ListStyle::Single)?;
            batch.push_record(name, None, labels.into_iter().map(|label| (label, None)))
        })?;
        batch.has_lists = cells.iter().any(|value| value.kind == Kind::List);
        batch.expects_lists = is_plural(&column.name);
        Ok(batch)
    }

    fn predictions(&self, labels: &Column, scores: &Column) -> Result<Batch> {
        let style = lists::of_numbers(scores.cells().iter().map(|value| value.text));
        self.batch(Table::Scores, |row, name, batch| {
            let labels = labels.cells().get(row).values(&style)?;
            let scores = scores.cells().get(row).values(&style)?;
            if labels.len() != scores.len() {
                return Err(format!("it has {} labels but {} probabilities", labels.len(), scores.len()));
            }
            // The examples of `tag` have empty cells too, and must not pass for items that got nothing.
            if labels.is_empty() {
                batch.skip_record();
                return Ok(());
            }
            let scores: Result<Vec<f64>, _> = scores.iter().map(|score| parse_number(score)).collect();
            batch.push_record(name, None, labels.into_iter().zip(scores?.into_iter().map(Some)))
        })
    }
}

/// The column of this name that tagging added last.
fn last_added<'a>(frame: &'a Frame, name: &str) -> Option<&'a Column> {
    frame.columns.iter().rfind(|column| added_name(&column.name) == Some(name))
}

/// The rows of a table, if it has one of these shapes.
pub(crate) fn read(location: &Location, wanted: Wanted, watch: &dyn Watch) -> Result<Option<Batch>> {
    let table = wanted.table;
    let can_reread = location.memory.is_some() || location.path.is_file() || location.path.is_dir();
    if wanted.is_chosen() || !can_reread || !matches!(table, Table::Labels | Table::Texts | Table::Scores) {
        return Ok(None);
    }
    let is_known = |name: &str| is_content(name) || is_among(name, ITEM) || is_among(name, &[PREDICTED]);
    let Ok(frame) = &Frame::read(location, &is_known, &Unwatched) else { return Ok(None) };
    if table == Table::Scores {
        let Some((labels, scores)) = last_added(frame, PREDICTED).zip(last_added(frame, PROBABILITIES))
        else {
            return Ok(None);
        };
        return Wide { frame, id: id_column(frame)? }.predictions(labels, scores).map(Some);
    }

    let labels = [frame.named(LABEL), frame.named(LABEL_LISTS)].concat();
    let indicators = if labels.is_empty() { indicator_columns(frame) } else { Vec::new() };
    let is_indicator = |column: &Column| indicators.iter().any(|indicator| std::ptr::eq(*indicator, column));
    // Any other column might be an id under an unknown name.
    let has_no_id = frame
        .columns
        .iter()
        .all(|column| is_content(&column.name) || is_index(&column.name) || is_indicator(column));
    let wide = match frame.named(ITEM)[..] {
        [id] => Wide { frame, id: Some(id) },
        [] if has_no_id => Wide { frame, id: None },
        _ => return Ok(None),
    };
    match (table, &labels[..], &frame.named(TEXT)[..]) {
        (Table::Labels, [], _) if !indicators.is_empty() => {
            watch.note(
                format!("{location}: each of {} columns of 0 and 1 is a label.", indicators.len()).into(),
            );
            let push = |row, name: Option<&str>, batch: &mut Batch| {
                batch.push_record(name, None, marked_labels(&indicators, row).map(|label| (label, None)))
            };
            wide.batch(table, push).map(Some)
        }
        (Table::Labels, [labels], _) if wide.id.is_none() => wide.labels(labels).map(Some),
        (Table::Texts, _, [text]) if wide.id.is_none() => {
            let push = |row, name: Option<&str>, batch: &mut Batch| {
                let text = text.cells().get(row).values(&ListStyle::Single)?.join("\n");
                batch.push_record::<&str>(name, Some(&text), [])
            };
            wide.batch(table, push).map(Some)
        }
        _ => Ok(None),
    }
}
