//! Finds the quotes that open and close the fields of CSV and TSV.

use memchr::{memchr, memchr_iter, memrchr};

/// A quote in TSV that is still open after this many bytes is taken as written.
const LONGEST_QUOTED: usize = 1 << 24;

/// The first quote after the one at `open` that is not doubled.
pub(crate) fn closing_quote(bytes: &[u8], open: usize) -> Option<usize> {
    let mut from = open + 1;
    loop {
        let quote = from + memchr(b'"', &bytes[from..])?;
        if bytes.get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}

/// The first quote from `from` on that starts a field.
pub(crate) fn opening_quote(bytes: &[u8], from: usize, separator: u8) -> Option<usize> {
    let mut quotes = memchr_iter(b'"', &bytes[from..]).map(|at| from + at);
    quotes.find(|&quote| quote == 0 || bytes[quote - 1] == separator || bytes[quote - 1] == b'\n')
}

pub(crate) fn ends_field(rest: &[u8], separator: u8) -> bool {
    rest.first().is_none_or(|&byte| [separator, b'\n', b'\r'].contains(&byte))
}

/// The last line break of some TSV that no quoted field can span. Only the rows' widths tell whether a
/// field is quoted, so every quote that starts one is taken into account, within another too.
pub(crate) fn end_of_tsv_rows(bytes: &[u8]) -> Option<usize> {
    let last_break = |from: usize, to: usize| memrchr(b'\n', bytes.get(from..to)?).map(|at| from + at);
    let mut end = None;
    let mut outside_from = 0;
    let mut from = 0;
    while let Some(open) = opening_quote(bytes, from, b'\t') {
        end = last_break(outside_from.max(from), open).or(end);
        match closing_quote(bytes, open).filter(|close| close + 1 < bytes.len()) {
            Some(close) if ends_field(&bytes[close + 1..], b'\t') => outside_from = outside_from.max(close),
            None if bytes.len() - open < LONGEST_QUOTED => return end,
            _ => {}
        }
        from = open + 1;
    }
    last_break(outside_from.max(from), bytes.len()).or(end)
}
