//! A rule is fitted on each half of the held-out items and judged on the other, since its loss on the
//! data that chose it is too good at any size.

use rand::prelude::*;
use std::ops::Range;

/// The numbers below `items` in a seeded random order.
pub fn shuffled(items: usize, seed: u64) -> Vec<u32> {
    let mut order: Vec<u32> = (0..items as u32).collect();
    order.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(seed));
    order
}

/// The two halves of `items` items in random order.
pub fn halves(items: usize) -> [Range<usize>; 2] {
    [0..items / 2, items / 2..items]
}

/// The index of the half that `item` is not in.
pub fn other_half(items: usize, item: usize) -> usize {
    usize::from(item < items / 2)
}
