//! Finds where words may be, many bytes at a time. Looking at one after another would mispredict the end of every word.

use crate::bits::{WIDTH, indices};
use fearless_simd::{Level, dispatch, prelude::*, u8x64};

/// Room is made for an edge in so many bytes, which is enough for prose.
const BYTES_AN_EDGE: usize = 2;

/// The runs of small letters, digits and characters beyond ASCII in a text.
pub(super) struct Runs {
    /// The offsets at which each starts and ends, in turn.
    pub edges: Vec<u32>,
    /// Where a run needs a closer look: at each `+` and `#`, and where characters beyond ASCII begin.
    pub odd: Vec<u32>,
}

impl Runs {
    pub fn find(text: &[u8]) -> Self {
        let mut runs = Self { edges: Vec::with_capacity(text.len() / BYTES_AN_EDGE), odd: Vec::new() };
        let (chunks, rest) = text.as_chunks::<WIDTH>();
        let mut last = [b' '; WIDTH];
        last[..rest.len()].copy_from_slice(rest);
        let mut in_run_before = 0;
        dispatch!(Level::new(), simd => for (number, chunk) in chunks.iter().chain([&last]).enumerate() {
            let bytes = u8x64::from_slice(simd, chunk);
            let letters = (bytes - b'a').simd_le(b'z' - b'a').to_bitmask();
            let digits = (bytes - b'0').simd_le(b'9' - b'0').to_bitmask();
            let signs = (bytes.simd_eq(b'+') | bytes.simd_eq(b'#')).to_bitmask();
            let beyond_ascii = bytes.simd_gt(0x7F).to_bitmask();
            let in_run = letters | digits | beyond_ascii;
            let offsets = |mask: u64| indices(mask).map(|index| (number * WIDTH + index) as u32);
            runs.edges.extend(offsets(in_run ^ (in_run << 1 | in_run_before)));
            runs.odd.extend(offsets(signs | beyond_ascii & !(beyond_ascii << 1)));
            in_run_before = in_run >> (WIDTH - 1);
        });
        runs
    }
}
