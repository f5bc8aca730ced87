//! Finds the header among a table's first rows, where titles and notes may stand above it.

use crate::formats::delimited::filled;

/// Why a row is taken for the header. The greatest is the surest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ground {
    /// It is the first, and no row has two cells.
    First,
    /// It is the first with several cells.
    Wide,
    /// It has a known name, and no row has two cells.
    KnownAlone,
    /// It has a known name among several, and those above it have fewer.
    Known,
}

#[derive(Clone, Copy)]
pub(crate) struct FoundHeader {
    pub row: usize,
    pub ground: Ground,
}

/// The header among some rows, unless all are blank.
pub(crate) fn find_header(rows: &[Vec<String>], is_known: &dyn Fn(&str) -> bool) -> Option<FoundHeader> {
    let width = |row: usize| {
        if rows[row].first().is_some_and(|first| first.starts_with("# ")) { 0 } else { filled(&rows[row]) }
    };
    let has_known = |row: usize| rows[row].iter().any(|name| is_known(name));
    let first = |ground, fits: &dyn Fn(usize) -> bool| {
        (0..rows.len()).find(|&row| fits(row)).map(|row| FoundHeader { row, ground })
    };
    let is_widest_yet = |row: usize| (0..row).all(|above| width(above) < width(row));
    first(Ground::Known, &|row| width(row) > 1 && has_known(row) && is_widest_yet(row))
        .or_else(|| first(Ground::Wide, &|row| width(row) > 1))
        .or_else(|| first(Ground::KnownAlone, &|row| has_known(row) && is_widest_yet(row)))
        .or_else(|| first(Ground::First, &|row| width(row) > 0))
}
