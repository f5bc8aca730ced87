//! Tells whether the cells of a column are lists, and what parts their values.
//!
//! The values of lists are free: they also stand alone, or both first and later. The pieces of names are
//! not: of `Paris, Texas` and `Austin, Texas`, no piece does either.

use super::{in_angles, literal};
use crate::error::shown;
use labelprune_core::Argument::Setting;
use labelprune_core::roles::ListStyle;
use labelprune_core::{Message, message};
use std::collections::{HashMap, HashSet};

/// The cells whose pieces are compared.
const SAMPLE: usize = 20_000;
/// Pieces are values if this share of them is free.
const FREE: f64 = 0.5;
/// With fewer free than this, they are pieces of names. In between, the user must say.
const BOUND: f64 = 0.2;
/// Names are full of spaces and slashes, so only this share makes those suspect.
const ALL_FREE: f64 = 0.9;
/// Fewer different cells than this show no pattern.
const FEW_CELLS: usize = 3;
const MANY_CELLS: usize = 10;
/// A mark in a smaller share of the cells is taken for a stray one.
const STRAY: f64 = 0.05;

/// How often names hold a mark.
#[derive(Clone, Copy, PartialEq)]
enum InNames {
    Rarely,
    Often,
    Always,
}

const MARKS: [(char, InNames); 8] = [
    ('|', InNames::Rarely),
    (';', InNames::Rarely),
    ('\n', InNames::Rarely),
    ('；', InNames::Rarely),
    ('、', InNames::Often),
    ('，', InNames::Often),
    (',', InNames::Often),
    ('/', InNames::Always),
];
const SPACE: (char, InNames) = (' ', InNames::Always);

#[derive(Clone, Copy, Default)]
struct Standing {
    alone: bool,
    first: bool,
    later: bool,
}

/// What the cells show of one mark.
struct Evidence<'a> {
    mark: char,
    in_names: InNames,
    /// A cell that has it.
    example: &'a str,
    /// The share of the cells that have it.
    share: f64,
    /// The different cells that have it, in the sample.
    distinct: usize,
    /// The share of their pieces that are free.
    free: f64,
}

impl<'a> Evidence<'a> {
    fn of((mark, in_names): (char, InNames), cells: &[&'a str]) -> Option<Self> {
        let example = cells.iter().find(|cell| cell.contains(mark))?;
        let pieces = |cell: &'a str| cell.split(mark).map(str::trim).filter(|piece| !piece.is_empty());
        let mut standings: HashMap<&str, Standing> = HashMap::new();
        let mut marked = HashSet::new();
        for &cell in cells.iter().step_by(cells.len().div_ceil(SAMPLE)) {
            let has_mark = cell.contains(mark);
            for (position, piece) in pieces(cell).enumerate() {
                let standing = standings.entry(piece).or_default();
                standing.alone |= !has_mark;
                standing.first |= position == 0;
                standing.later |= position > 0;
            }
            if has_mark {
                marked.insert(cell);
            }
        }
        let all = || marked.iter().flat_map(|&cell| pieces(cell)).map(|piece| standings[piece]);
        let free = all().filter(|standing| standing.alone || (standing.first && standing.later)).count();
        Some(Self {
            mark,
            in_names,
            example,
            share: cells.iter().filter(|cell| cell.contains(mark)).count() as f64 / cells.len() as f64,
            distinct: marked.len(),
            free: free as f64 / all().count().max(1) as f64,
        })
    }

    fn parts_values(&self, expects_lists: bool) -> bool {
        match self.in_names {
            InNames::Rarely => expects_lists || self.free >= FREE,
            InNames::Often => self.free >= FREE && (expects_lists || self.distinct >= FEW_CELLS),
            InNames::Always => false,
        }
    }

    fn is_suspect(&self, expects_lists: bool) -> bool {
        let is_usual = self.share >= STRAY;
        match self.in_names {
            InNames::Rarely => is_usual && self.distinct >= FEW_CELLS,
            InNames::Often if expects_lists => is_usual || self.free >= BOUND,
            InNames::Often => self.free >= BOUND && self.distinct >= FEW_CELLS,
            InNames::Always => self.free >= ALL_FREE && self.distinct >= MANY_CELLS,
        }
    }

    /// The mark, with the space that the user puts after it.
    fn separator(&self) -> String {
        let spaced = format!("{} ", self.mark);
        if self.mark != '\n' && self.example.contains(&spaced) { spaced } else { self.mark.into() }
    }

    fn question(&self) -> Message {
        message![
            format!("{} may be one label or several; give ", shown(self.example)),
            Setting("split"),
            format!(" {:?} to part them there, or ", self.mark),
            Setting("split"),
            " none"
        ]
    }
}

fn enclosed_style(cells: &[&str]) -> Option<ListStyle> {
    let is_plainly_list = |cell: &str| cell.contains(['\'', '"', ',']) || cell.len() == "[]".len();
    let printed = || cells.iter().filter(|cell| literal::parse(cell).is_some());
    // Lists printed by one program and a few cells typed by hand may share a column.
    let may_be_printed =
        2 * cells.iter().filter(|cell| cell.ends_with([']', '}', ')'])).count() > cells.len();
    if may_be_printed && 2 * printed().count() > cells.len() {
        let has_several = |cell: &str| literal::parse(cell).is_some_and(|values| values.len() > 1);
        if printed().any(|cell| is_plainly_list(cell) || has_several(cell)) {
            return Some(ListStyle::Brackets);
        }
    }
    let has_several = |cell: &&str| in_angles(cell).is_some_and(|values| values.len() > 1);
    (cells.iter().all(|cell| in_angles(cell).is_some()) && cells.iter().any(has_several))
        .then_some(ListStyle::Angles)
}

/// The style of a column with one cell for each item, or else the question to ask. `expects_lists`
/// says that its name promises several values.
pub(crate) fn detect<'a>(
    cells: impl Iterator<Item = &'a str>,
    expects_lists: bool,
) -> Result<ListStyle, Message> {
    let cells: Vec<&str> = cells.map(str::trim).filter(|cell| !cell.is_empty()).collect();
    if let Some(style) = enclosed_style(&cells) {
        return Ok(style);
    }
    let mut marks: Vec<Evidence> = MARKS.into_iter().filter_map(|mark| Evidence::of(mark, &cells)).collect();
    let mut parting: Vec<&Evidence> = marks.iter().filter(|mark| mark.parts_values(expects_lists)).collect();
    // A pipe parts names that hold commas, but one stray pipe must not hide lists with commas.
    let most = parting.iter().map(|mark| mark.share).fold(0.0, f64::max);
    parting.retain(|mark| mark.share >= STRAY * most);
    parting.sort_by(|a, b| {
        (a.in_names != InNames::Rarely)
            .cmp(&(b.in_names != InNames::Rarely))
            .then(b.share.total_cmp(&a.share))
    });
    if let Some(best) = parting.first() {
        return Ok(ListStyle::Separator(best.separator()));
    }
    marks.extend(Evidence::of(SPACE, &cells));
    match marks.iter().find(|mark| mark.is_suspect(expects_lists)) {
        Some(suspect) => Err(suspect.question()),
        None => Ok(ListStyle::Single),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn separator(cells: &[&str], expects_lists: bool) -> Result<String, ()> {
        match detect(cells.iter().copied(), expects_lists) {
            Ok(ListStyle::Separator(separator)) => Ok(separator),
            Ok(other) => Ok(format!("{other:?}")),
            Err(_) => Err(()),
        }
    }

    #[test]
    fn lists_are_told_from_names_that_hold_a_mark() {
        let places = ["Paris, Texas", "Austin, Texas", "Paris, France", "Rome"];
        assert_eq!(separator(&places, false), Ok("Single".into()));
        assert_eq!(separator(&places, true), Err(()));
        assert_eq!(separator(&["a, b", "b, c", "c, a", "b"], false), Ok(", ".into()));
        assert_eq!(separator(&["Paris, Texas|Rome", "Paris, France", "Austin, Texas"], true), Ok("|".into()));
        assert_eq!(separator(&["AC|DC", "Queen", "Yes"], false), Ok("Single".into()));
        assert_eq!(separator(&["Home|Pots", "Home|Pans", "Toys|Cars"], false), Err(()));
        assert_eq!(separator(&["[person]", "[heroes]", "(none)"], true), Ok("Single".into()));
        assert_eq!(separator(&["<b>", "<i>"], true), Ok("Single".into()));
    }
}
