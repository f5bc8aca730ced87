//! Deals the examples into folds, so that each gets candidates from sources that never saw it.

use crate::Argument::Setting;
use crate::rules::shuffled;
use crate::{Error, Result, message};

const FOLDS: usize = 5;

/// One fold.
pub struct Fold {
    /// The examples that the sources learn from, in rising order.
    pub fitted: Vec<u32>,
    /// The examples that they are asked about, in random order.
    pub held_out: Vec<u32>,
}

/// Deals the `eligible` among `examples` examples. A fold holds out at most `largest` of them.
pub fn deal(
    examples: usize,
    eligible: &[u32],
    largest: usize,
    seed: u64,
) -> Result<impl Iterator<Item = Fold>> {
    if eligible.len() < 2 {
        let which = if eligible.len() < examples { " with outside scores" } else { "" };
        return Err(Error::Data(message![
            format!("one example{which} is too few to hold any out; give more, or set "),
            Setting("rule"),
            " to none"
        ]));
    }
    let order: Vec<u32> =
        shuffled(eligible.len(), seed).into_iter().map(|place| eligible[place as usize]).collect();
    // When few are eligible, fewer folds still leave the sources four fifths of all the examples.
    let folds = (FOLDS * order.len()).div_ceil(examples).min(order.len());
    Ok((0..folds).map(move |fold| {
        let held_out: Vec<u32> = order[order.len() * fold / folds..order.len() * (fold + 1) / folds]
            .iter()
            .copied()
            .take(largest)
            .collect();
        let mut is_held_out = vec![false; examples];
        held_out.iter().for_each(|&example| is_held_out[example as usize] = true);
        Fold {
            fitted: (0..examples as u32).filter(|&example| !is_held_out[example as usize]).collect(),
            held_out,
        }
    }))
}
