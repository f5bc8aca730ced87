//! Runs of four bytes, which find a name inside a compound, across spaces or in a related language.

use crate::text::Words;

/// Spreads a run's bytes over the top bits of its hash: 2³² over the golden ratio.
const MIX: u32 = 0x9E37_79B1;
/// A word has about six runs, so one cell in 16 is used, and a wrong "yes" is as rare.
const CELLS_A_WORD: usize = 96;
const FEWEST_CELLS: usize = 1 << 10;
const MOST_CELLS: usize = 1 << 20;
/// A cell's top bit says that its run is among the text's opening words. The others count.
const OPENING: u8 = 128;
const HIGHEST_COUNT: u8 = OPENING - 1;

/// A hash of each run in some words that are joined without spaces.
#[inline]
pub(super) fn runs(joined: &[u8]) -> impl Iterator<Item = u32> {
    joined.array_windows().map(|&run| u32::from_be_bytes(run).wrapping_mul(MIX))
}

/// How much of a name's runs a text has.
#[derive(Clone, Copy)]
pub(super) struct Overlap {
    pub share: f32,
    /// The share that its opening words have.
    pub opening_share: f32,
    /// How often it has the rarest.
    pub least_count: f32,
}

/// The runs of one text, by hash, with how often and how early each occurs.
#[derive(Default)]
pub(super) struct Grams {
    cells: Vec<u8>,
    shift: u32,
    joined: Vec<u8>,
}

impl Grams {
    /// Reads the words of some zones, one after another.
    pub fn read(&mut self, zones: [&Words; 3], mut opening_words: usize) {
        let words: usize = zones.iter().map(|words| words.len()).sum();
        let cells = (words * CELLS_A_WORD).next_power_of_two().clamp(FEWEST_CELLS, MOST_CELLS);
        self.cells.clear();
        self.cells.resize(cells, 0);
        self.shift = u32::BITS - cells.trailing_zeros();
        let Self { cells, shift, joined } = self;
        let cells = &mut cells[..];
        let shift = *shift;
        // It changes no index, and stands in for a check of the bounds.
        let Some(mask) = cells.len().checked_sub(1) else { return };
        for words in zones {
            words.join(usize::MAX, joined);
            for hash in runs(joined) {
                let cell = &mut cells[(hash >> shift) as usize & mask];
                *cell += u8::from(*cell & !OPENING < HIGHEST_COUNT);
            }
            for hash in runs(&joined[..words.lengths(0..opening_words).sum()]) {
                cells[(hash >> shift) as usize] |= OPENING;
            }
            opening_words = opening_words.saturating_sub(words.len());
        }
    }

    #[inline]
    pub fn overlap(&self, runs: &[u32]) -> Overlap {
        let mut found = 0u32;
        let mut in_opening = 0u32;
        let mut least = if runs.is_empty() { 0 } else { HIGHEST_COUNT };
        for hash in runs {
            let cell = self.cells[(hash >> self.shift) as usize];
            found += u32::from(cell > 0);
            in_opening += u32::from(cell >= OPENING);
            least = least.min(cell & !OPENING);
        }
        let all = runs.len().max(1) as f32;
        Overlap {
            share: found as f32 / all,
            opening_share: in_opening as f32 / all,
            least_count: least.into(),
        }
    }
}
