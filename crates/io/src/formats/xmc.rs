//! Text formats with a line of numbers for each item.
//!
//! | Format | Header, if any | Line |
//! |---|---|---|
//! | Extreme Classification Repository, libsvm | `rows features labels` | `0,4 1:0.5 7:2` |
//! | Sparse matrix | `rows columns` | `1:0.5 7:2` |
//!
//! Indices are kept as written, and nothing is allocated on a header's word.

use crate::Table;
use crate::batch::Batch;
use crate::blocks::{Block, Blocks};
use crate::error::{Fault, Result, shown};
use labelprune_core::sparse::{Entry, sum_repeats};
use std::borrow::Cow;

pub(crate) struct Layout {
    table: Table,
    /// Whether the pairs are the table's own columns, rather than features after labels.
    pairs_only: bool,
    /// The number of rows that the header promises.
    pub rows: Option<u64>,
}

/// Whether a `.txt` file that starts so is in one of these formats.
pub(crate) fn starts_with_numbers(start: &[u8]) -> bool {
    let first = start
        .split(|&byte| byte == b'\n')
        .filter_map(|line| line.split(|&byte| byte == b'#').next())
        .map(<[u8]>::trim_ascii)
        .find(|line| !line.is_empty());
    first.is_some_and(|line| {
        line.iter().any(u8::is_ascii_digit) && line.iter().all(|byte| b"0123456789 ,:.+-eE".contains(byte))
    })
}

/// Checks that a matrix can be wide enough for this column.
#[inline]
pub(crate) fn check_index(index: u64) -> Result<u32, String> {
    if index >= u64::from(u32::MAX) {
        return Err(format!("the index {index} is past the limit of {}; renumber the columns", u32::MAX - 1));
    }
    Ok(index as u32)
}

#[inline]
fn pair(token: &str) -> Result<Entry, String> {
    let wrong = || format!("expected index:value, such as 7:0.5, but found {}", shown(token));
    let colon = token.bytes().position(|byte| byte == b':').ok_or_else(wrong)?;
    let index: u64 = token[..colon].parse().map_err(|_| wrong())?;
    let value: f32 = fast_float2::parse(&token[colon + 1..]).map_err(|_| wrong())?;
    let index = check_index(index)?;
    if !value.is_finite() {
        return Err(format!("the value in {} is not a finite number", shown(token)));
    }
    Ok(Entry::new(index, value))
}

/// Adds a row of a matrix to the table that the matrix stands for.
pub(crate) fn push_row(table: Table, row: &mut Vec<Entry>, batch: &mut Batch) -> Result<(), String> {
    if table == Table::Features {
        push_features(row, batch);
        return batch.push_record::<&str>(None, None, []);
    }
    let given = row.iter().filter(|entry| table == Table::Scores || entry.value > 0.0);
    batch.push_record(
        None,
        None,
        given.map(|entry| (entry.id.to_string(), (table == Table::Scores).then_some(entry.value.into()))),
    )
}

fn push_features(row: &mut Vec<Entry>, batch: &mut Batch) {
    if !row.is_sorted_by(|a, b| a.id < b.id) {
        sum_repeats(row);
    }
    batch.features.push(row);
}

impl Layout {
    /// Reads the header, if there is one. No row can look like one: after its labels come pairs.
    pub fn find(blocks: &mut Blocks, table: Table, sparse: bool) -> Result<Self> {
        let start = blocks.peek()?;
        let first = start.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
        let numbers: Option<Vec<u64>> = str::from_utf8(first)
            .ok()
            .and_then(|line| line.split_ascii_whitespace().map(|n| n.parse().ok()).collect());
        let header = numbers.filter(|numbers| matches!(numbers.len(), 2 | 3));
        let pairs_only =
            header.as_ref().map_or(sparse || table == Table::Scores, |numbers| numbers.len() == 2);
        let (rows, length) = (header.map(|numbers| numbers[0]), first.len());
        blocks.discard(if rows.is_some() { length } else { 0 });
        // Without a header, an empty last line of predictions is a row that has none.
        blocks.trim_after = rows.map(|rows| rows.saturating_add(1)).or((!pairs_only).then_some(0));
        Ok(Self { table, pairs_only, rows })
    }

    fn push(&self, line: &str, row: &mut Vec<Entry>, batch: &mut Batch) -> Result<(), String> {
        let mut tokens = line.split_ascii_whitespace().peekable();
        let mut labels =
            Cow::from(tokens.next_if(|token| !self.pairs_only && !token.contains(':')).unwrap_or(""));
        // A comma may have spaces around it.
        while let Some(more) = tokens
            .next_if(|token| (labels.ends_with(',') || token.starts_with(',')) && !token.contains([':', '#']))
        {
            labels.to_mut().push_str(more);
        }
        row.clear();
        for token in tokens.take_while(|token| !token.starts_with('#')) {
            row.push(pair(token)?);
        }
        if self.pairs_only {
            return push_row(self.table, row, batch);
        }
        push_features(row, batch);
        let id = |label: &str| label.parse::<i64>().map(|id| (id.to_string(), None));
        let ids: Result<Vec<_>, _> = labels.split(',').filter(|label| !label.is_empty()).map(id).collect();
        batch.push_record(
            None,
            None,
            ids.map_err(|_| format!("expected label numbers joined by commas but found {}", shown(&labels)))?,
        )
    }

    pub fn parse(&self, block: &Block, batch: &mut Batch) -> Result<(), Fault> {
        batch.plain = true;
        let mut row = Vec::new();
        block.for_each_line(
            |line| if line.starts_with('#') { Ok(()) } else { self.push(line, &mut row, batch) },
        )
    }
}
