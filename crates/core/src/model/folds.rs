//! Deals the examples into folds, so that each gets candidates from sources that never saw it.

use crate::Argument::Setting;
use crate::rules::shuffled;
use crate::{Error, Result, message};

/// More folds would leave the sources more examples, but each costs a whole fit.
const FOLDS: usize = 5;

/// One fold.
pub(super) struct Fold {
    /// The examples that the sources learn from, in rising order.
    pub fitted: Vec<u32>,
    /// The examples that they are asked about, in random order.
    pub held_out: Vec<u32>,
}

/// How many examples to hold out.
#[derive(Clone, Copy)]
pub(super) struct Quota {
    /// No fold is begun once there are this many.
    pub enough: usize,
    /// The most in one fold.
    pub largest_fold: usize,
}

impl Quota {
    pub const ALL: Self = Self { enough: usize::MAX, largest_fold: usize::MAX };
}

/// Deals the `eligible` among `examples` examples.
pub(super) fn deal(examples: usize, eligible: &[u32], quota: Quota, seed: u64) -> Result<Vec<Fold>> {
    if eligible.len() < 2 {
        let which = if eligible.len() < examples { " with outside scores" } else { "" };
        let problem = format!("one example{which} is too few to hold any out; give more, or set ");
        return Err(Error::Data(message![problem, Setting("rule"), " to none"]));
    }
    let order: Vec<u32> =
        shuffled(eligible.len(), seed).into_iter().map(|index| eligible[index as usize]).collect();
    // When few are eligible, fewer folds still leave the sources four fifths of all the examples.
    let count = (FOLDS * order.len()).div_ceil(examples).min(order.len());
    let mut folds = Vec::new();
    let mut dealt = 0;
    for fold in 0..count {
        if dealt >= quota.enough {
            break;
        }
        let share = &order[order.len() * fold / count..order.len() * (fold + 1) / count];
        let held_out = share[..share.len().min(quota.largest_fold)].to_vec();
        let mut is_fitted = vec![true; examples];
        for &example in &held_out {
            is_fitted[example as usize] = false;
        }
        dealt += held_out.len();
        folds.push(Fold {
            fitted: (0..examples as u32).filter(|&example| is_fitted[example as usize]).collect(),
            held_out,
        });
    }
    Ok(folds)
}
