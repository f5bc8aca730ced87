//! Deals the examples into folds, so that each gets candidates from sources that never saw it.

use crate::rules::shuffled;

/// The number of folds.
pub const FOLDS: usize = 5;

/// One fold.
pub struct Fold {
    /// The examples that the sources learn from, in rising order.
    pub fitted: Vec<u32>,
    /// The examples that they are asked about, in random order.
    pub held_out: Vec<u32>,
}

/// The folds of `examples` examples; fewer than [`FOLDS`] if there are fewer examples.
pub fn deal(examples: usize, seed: u64) -> impl Iterator<Item = Fold> {
    let order = shuffled(examples, seed);
    let folds = FOLDS.min(examples);
    (0..folds).map(move |fold| {
        let held_out = order[examples * fold / folds..examples * (fold + 1) / folds].to_vec();
        let mut is_held_out = vec![false; examples];
        held_out.iter().for_each(|&example| is_held_out[example as usize] = true);
        Fold {
            fitted: (0..examples as u32).filter(|&example| !is_held_out[example as usize]).collect(),
            held_out,
        }
    })
}
