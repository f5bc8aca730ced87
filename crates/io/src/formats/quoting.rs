//! Cuts CSV and TSV into fields.
//!
//! TSV has no quoting, but pandas, Polars and DuckDB quote a value that holds a quote, a tab or a line
//! break. So a field of TSV counts as quoted only where it is exactly what they would write, and makes
//! no sense as written. `"Crocodile"_Dundee`, `"earth"` and a quote that never closes stay as they are.

use crate::blocks::{Block, Ending, count_lines};
use crate::error::Fault;
use crate::quotes::{closing_quote, ends_field, opening_quote};
use memchr::{memchr, memchr_iter, memchr2, memchr2_iter, memrchr};
use std::borrow::Cow;

/// How a file's fields are parted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Dialect {
    pub separator: u8,
    /// Whether quotes work as in CSV.
    pub is_quoted: bool,
}

impl Dialect {
    pub const TSV: Self = Self { separator: b'\t', is_quoted: false };
    pub const CSV: Self = Self::quoted(b',');

    const fn quoted(separator: u8) -> Self {
        Self { separator, is_quoted: true }
    }

    /// Those that a file may have, the likeliest first. TSV is quoted if its header is, as R writes it.
    pub fn all(is_csv: bool) -> &'static [Self] {
        const OF_CSV: [Dialect; 4] =
            [Dialect::CSV, Dialect::quoted(b';'), Dialect::quoted(b'\t'), Dialect::quoted(b'|')];
        const OF_TSV: [Dialect; 2] = [Dialect::TSV, Dialect::quoted(b'\t')];
        if is_csv { &OF_CSV } else { &OF_TSV }
    }

    /// Where its rows end.
    pub fn ending(self) -> Ending {
        if self.is_quoted { Ending::Unquoted(self.separator) } else { Ending::TsvRow }
    }

    /// The records of some bytes, up to a field that [`check_width`](Self::check_width) would refuse.
    pub fn records(self, bytes: &[u8]) -> csv::Reader<&[u8]> {
        let bytes = &bytes[..self.surplus_field(bytes).unwrap_or(bytes.len())];
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.separator).quoting(self.is_quoted);
        builder.from_reader(bytes)
    }

    /// Calls `found` with the line and the fields of each record, of which most have `width`.
    #[inline]
    pub fn for_each_row(
        self,
        block: &Block,
        width: usize,
        found: impl FnMut(u64, &[&str]) -> Result<(), String>,
    ) -> Result<(), Fault> {
        match self.is_quoted {
            true => for_each_csv_row(block, self.separator, found),
            false => for_each_tsv_row(block, width, found),
        }
    }
}

pub(super) fn csv_records(bytes: &[u8], separator: u8) -> csv::Reader<&[u8]> {
    Dialect::quoted(separator).records(bytes)
}

/// Refuses a field that goes on after its closing quote. The parser would join all that it swallowed.
fn check_csv_quotes(block: &Block, separator: u8) -> Result<(), Fault> {
    let bytes = &block.bytes[..];
    let mut from = 0;
    while let Some(open) = opening_quote(bytes, from, separator) {
        let Some(close) = closing_quote(bytes, open) else { break };
        from = close + 1;
        let spaces = bytes[from..].iter().take_while(|&&byte| byte == b' ').count();
        if ends_field(&bytes[from + spaces..], separator) {
            continue;
        }
        let problem = if memchr::memmem::find(&bytes[open..=close], b"\\\"").is_some() {
            "a quote is escaped with a backslash, as Spark does; write the file with .option(\"escape\", '\"'), or as Parquet"
        } else {
            "a quote opens here and does not close at the end of a value; close it, and double each quote within the value"
        };
        return Err(Fault::new(block.line + count_lines(&bytes[..open]), problem));
    }
    Ok(())
}

fn for_each_csv_row(
    block: &Block,
    separator: u8,
    mut found: impl FnMut(u64, &[&str]) -> Result<(), String>,
) -> Result<(), Fault> {
    let text = block.text()?;
    check_csv_quotes(block, separator)?;
    Dialect::quoted(separator).check_width(&block.bytes, block.line)?;
    let mut reader = csv_records(&block.bytes, separator);
    let mut record = csv::StringRecord::new();
    while reader.read_record(&mut record).map_err(|error| Fault::new(block.line, error.to_string()))? {
        // A record's position is where the one before it ended, ahead of any blank lines.
        let position = record.position().cloned().unwrap_or_else(csv::Position::new);
        let ahead = text[position.byte() as usize..].bytes().take_while(|byte| matches!(byte, b'\r' | b'\n'));
        let line = block.line + position.line() - 1 + ahead.filter(|&byte| byte == b'\n').count() as u64;
        found(line, &record.iter().collect::<Vec<_>>()).map_err(Fault::at(line))?;
    }
    Ok(())
}

/// Calls `found` with the fields of each CSV record.
pub(super) fn for_each_record(
    block: &Block,
    separator: u8,
    mut found: impl FnMut(&[&str]) -> Result<(), String>,
) -> Result<(), Fault> {
    for_each_csv_row(block, separator, |_, fields| found(fields))
}

/// Where the field of TSV at `open` closes, if it is a quoted one.
fn quoted_field_end(bytes: &[u8], open: usize, width: usize) -> Option<usize> {
    let close = closing_quote(bytes, open).filter(|close| ends_field(&bytes[close + 1..], b'\t'))?;
    let inner = &bytes[open + 1..close];
    if memchr2(b'\t', b'\n', inner).is_none() {
        return (inner.is_empty() || inner.contains(&b'"')).then_some(close);
    }
    let start = memrchr(b'\n', &bytes[..open]).map_or(0, |at| at + 1);
    let end = memchr(b'\n', &bytes[close..]).map_or(bytes.len(), |at| close + at);
    let mut lines =
        bytes[start..end].split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    let is_sound_as_written = lines.all(|line| memchr_iter(b'\t', line).count() + 1 == width);
    (!is_sound_as_written).then_some(close)
}

/// The fields of the row of TSV at `start`, and where the next row starts.
fn tsv_row(text: &str, mut start: usize, width: usize) -> (Vec<Cow<'_, str>>, usize) {
    let bytes = text.as_bytes();
    let mut fields = Vec::new();
    loop {
        let close =
            if bytes.get(start) == Some(&b'"') { quoted_field_end(bytes, start, width) } else { None };
        let from = close.unwrap_or(start);
        let end = memchr2(b'\t', b'\n', &bytes[from..]).map_or(bytes.len(), |at| from + at);
        let is_last = bytes.get(end) != Some(&b'\t');
        let field = &text[start..end];
        fields.push(match close {
            Some(close) => text[start + 1..close].replace("\"\"", "\"").into(),
            None if is_last => field.trim_suffix('\r').into(),
            None => field.into(),
        });
        start = end + 1;
        if is_last {
            return (fields, start.min(bytes.len()));
        }
    }
}

#[inline]
fn for_each_tsv_row(
    block: &Block,
    width: usize,
    mut found: impl FnMut(u64, &[&str]) -> Result<(), String>,
) -> Result<(), Fault> {
    let text = block.text()?;
    let bytes = text.as_bytes();
    Dialect::TSV.check_width(bytes, block.line)?;
    let mut line = block.line;
    let mut start = 0;
    let mut fields = Vec::new();
    while start < bytes.len() {
        // Rows go the fast way up to the next one that may have a quoted field.
        let quote = opening_quote(bytes, start, b'\t');
        let plain_end =
            quote.map_or(bytes.len(), |quote| memrchr(b'\n', &bytes[..quote]).map_or(0, |at| at + 1));
        let plain = &text[start..plain_end];
        let unended = (!plain.is_empty() && !plain.ends_with('\n')).then_some(plain.len());
        let mut field_start = 0;
        for end in memchr2_iter(b'\t', b'\n', plain.as_bytes()).chain(unended) {
            let field = &plain[field_start..end];
            field_start = end + 1;
            if plain.as_bytes().get(end) == Some(&b'\t') {
                fields.push(field);
            } else {
                fields.push(field.trim_suffix('\r'));
                found(line, &fields).map_err(Fault::at(line))?;
                fields.clear();
                line += 1;
            }
        }
        if quote.is_none() {
            break;
        }
        let (row, next) = tsv_row(text, plain_end, width);
        found(line, &row.iter().map(AsRef::as_ref).collect::<Vec<_>>()).map_err(Fault::at(line))?;
        line += count_lines(&bytes[plain_end..next]);
        start = next;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::quotes::end_of_tsv_rows;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn rows(text: &str) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        let keep = |_, fields: &[&str]| {
            rows.push(fields.iter().map(|field| field.to_string()).collect());
            Ok(())
        };
        Dialect::TSV.for_each_row(&Block::new(text.into(), 1), 2, keep).unwrap();
        rows
    }

    #[test]
    fn only_what_needed_quotes_loses_them() {
        let quoted = "a\t\"9\"\" cake\"\r\nb\t\"two\n\nlines\"\nc\t\"a\ttab\"";
        assert_eq!(rows(quoted), [["a", "9\" cake"], ["b", "two\n\nlines"], ["c", "a\ttab"]]);
        let written = "a\t\"earth\"\nb\t\"Crocodile\"_Dundee\nc\t\"open\nd\tsize 9\"\n";
        assert_eq!(rows(written).iter().map(|row| row.join("\t") + "\n").collect::<String>(), written);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn cutting_changes_no_row(text in "[a\t\"\n]{0,30}", seen in 0usize..30) {
            let end = end_of_tsv_rows(&text.as_bytes()[..seen.min(text.len())]);
            let (head, tail) = text.split_at(end.map_or(0, |end| end + 1));
            prop_assert_eq!([rows(head), rows(tail)].concat(), rows(&text));
        }
    }
}
