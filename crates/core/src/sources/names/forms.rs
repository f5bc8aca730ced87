//! Other forms of a text's words: their starts and ends, which finds a name before an ending or within
//! a compound, and each two neighbours written as one.
//!
//! Hardly any of those is a word of a name. So a form is hashed in full only if some such word has its *shape*:
//! its length, and its first and last bytes.

use crate::bits::indices;
use crate::store::Array;
use crate::text::{Term, Words, whole_term};
use serde::{Deserialize, Serialize};

/// The fewest bytes of a word that is looked for within another: shorter ones are there by chance.
const SHORTEST_PART: usize = 4;
/// Longer runs of letters are no words.
const LONGEST_WORD: usize = 64;
/// About one form in this many passes by chance.
const BITS_A_SHAPE: usize = 16;
/// 2⁶⁴ over the golden ratio.
const MIX: u64 = 0x9E37_79B9_7F4A_7C15;

/// The hash of a word's shape, unless it is too short to have one. It belongs to the model format.
#[inline(always)]
pub(super) fn shape(word: &[u8]) -> Option<u32> {
    let first = u32::from_le_bytes(*word.first_chunk()?);
    let last = u32::from_le_bytes(*word.last_chunk()?);
    let all = (u64::from(first) << 32 | u64::from(last)).wrapping_add((word.len() as u64) << 29);
    Some((all.wrapping_mul(MIX) >> 32) as u32)
}

/// The shapes of the names' words, as bits.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Shapes(Array<u32>);

#[inline(always)]
fn cell(shape: u32, cells: usize) -> usize {
    ((u64::from(shape) * cells as u64) >> 32) as usize
}

impl Shapes {
    pub fn new(shapes: &[u32]) -> Self {
        let mut cells = vec![0u32; (shapes.len() * BITS_A_SHAPE).div_ceil(u32::BITS as usize)];
        for &shape in shapes {
            let index = cell(shape, cells.len());
            cells[index] |= 1u32.wrapping_shl(shape);
        }
        Self(cells.into())
    }
}

/// A word that is looked for, because one of the item's holds it or makes it up.
#[derive(Debug, PartialEq)]
pub(super) struct Form {
    pub term: Term,
    /// Its share of the item's word.
    pub share: f32,
    /// That word's.
    pub position: usize,
}

/// For one item at a time.
#[derive(Default)]
pub(super) struct Forms {
    pub all: Vec<Form>,
    joined: Vec<u8>,
}

impl Forms {
    /// Adds the forms of a text's first `count` words, if the names may have them.
    pub fn list(&mut self, words: &Words, count: usize, first_position: usize, shapes: &Shapes) {
        let cells = &*shapes.0;
        let has = |shape: u32| {
            cells.get(cell(shape, cells.len())).is_some_and(|bits| bits.wrapping_shr(shape) & 1 == 1)
        };
        let may_be_known = |form: &[u8]| shape(form).is_none_or(has);
        words.join(count, &mut self.joined);
        let mut start = 0;
        let mut start_before = 0;
        for (length, position) in words.lengths(0..count).zip(first_position..) {
            let word = &self.joined[start..start + length];
            let pair = &self.joined[start_before..start + length];
            start_before = start;
            start += length;
            if length > LONGEST_WORD {
                continue;
            }
            let mut add = |form: &[u8]| {
                let share = (form.len() as f32 / length as f32).min(1.0);
                self.all.push(Form { term: whole_term(form), share, position });
            };
            let start_of = |index: usize| &word[..SHORTEST_PART + index];
            let end_of = |index: usize| &word[length - SHORTEST_PART - index..];
            let mut starts = 0;
            let mut ends = 0;
            for index in 0..length.saturating_sub(SHORTEST_PART) {
                starts |= u64::from(may_be_known(start_of(index))) << index;
                ends |= u64::from(may_be_known(end_of(index))) << index;
            }
            for form in indices(starts).map(start_of).chain(indices(ends).map(end_of)) {
                add(form);
            }
            if may_be_known(pair) {
                add(pair);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn starts_ends_and_pairs_are_listed_where_a_name_has_them() {
        let known = ["wasser", "kraft", "notebook", "ebook", "tv"];
        let shapes: Vec<u32> = known.iter().filter_map(|word| shape(word.as_bytes())).collect();
        let mut words = Words::default();
        words.read("Wasserkraft note book t v e book");
        let mut forms = Forms::default();
        forms.list(&words, 6, 10, &Shapes::new(&shapes));
        let form = |word: &str, share, position| Form { term: whole_term(word.as_bytes()), share, position };
        forms.all.retain(|found| known.iter().any(|word| whole_term(word.as_bytes()) == found.term));
        let parts = [form("wasser", 6.0 / 11.0, 10), form("kraft", 5.0 / 11.0, 10)];
        assert_eq!(forms.all[..2], parts);
        assert_eq!(forms.all[2..], [form("notebook", 1.0, 12), form("tv", 1.0, 14)]);
    }
}
