//! Runs of four bytes, which find a name inside a compound, across spaces or in a related language.

use crate::text::Words;

/// Calls `found` with a hash of each run in the words, joined without spaces, and with the place of
/// the word that it ends in.
#[inline]
pub(super) fn for_each(words: &Words, mut found: impl FnMut(u32, usize)) {
    let (mut window, mut seen) = (0u32, 0);
    for (place, word) in words.iter().enumerate() {
        for byte in word.bytes() {
            (window, seen) = (window << 8 | u32::from(byte), seen + 1);
            if seen >= 4 {
                found(window.wrapping_mul(0x9E37_79B1), place);
            }
        }
    }
}

/// The runs of one text, by hash, with how often and how early each occurs.
#[derive(Default)]
pub(super) struct Grams {
    /// A count, and whether the first was among the text's first words.
    cells: Vec<u8>,
    shift: u32,
}

const EARLY: u8 = 128;
const LEAD: usize = 14;

impl Grams {
    pub fn read(&mut self, words: &Words) {
        // About one cell in 16 is used, and a wrong "yes" is as rare.
        let cells = (words.iter().len() * 96).next_power_of_two().clamp(1 << 10, 1 << 20);
        self.cells.clear();
        self.cells.resize(cells, 0);
        self.shift = 32 - cells.trailing_zeros();
        for_each(words, |hash, place| {
            let cell = &mut self.cells[(hash >> self.shift) as usize];
            *cell = (*cell + u8::from(*cell & !EARLY < 127)) | if place < LEAD { EARLY } else { 0 };
        });
    }

    /// Of a name's runs: the share that the text has, the share that its first words have, and how
    /// often it has the rarest.
    pub fn overlap(&self, name: impl ExactSizeIterator<Item = u32>) -> [f32; 3] {
        let runs = name.len().max(1) as f32;
        let (mut found, mut early, mut least) = (0u32, 0u32, None);
        for cell in name.map(|hash| self.cells[(hash >> self.shift) as usize]) {
            (found, early) = (found + u32::from(cell > 0), early + u32::from(cell >= EARLY));
            least = Some(least.unwrap_or(127).min(cell & !EARLY));
        }
        [found as f32 / runs, early as f32 / runs, least.unwrap_or(0).into()]
    }
}
