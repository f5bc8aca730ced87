//! Deals the examples into folds, so that each gets candidates from sources that never saw it.
//!
//! An example's twins usually fall in other folds, so it is asked about as a new item with a twin
//! would be. Where copies are so common that the rule would see little else, most groups of twins
//! are *detached*: one member is asked about, and the sources learn from none.

use crate::Argument::Setting;
use crate::rules::shuffled;
use crate::twins::Twins;
use crate::{Error, Result, message};

/// More folds would leave the sources more examples, but each costs a whole fit.
const FOLDS: usize = 5;
/// The members of small groups that stay attached, for each group of any size. That is enough for the
/// rule to learn what a twin is worth, and too few to make it trust every likeness.
const ATTACHED: f64 = 0.2;
/// A group is small up to this many members, or this many times the usual group's. A larger one is a
/// popular search rather than an item with copies, and no new item without a twin is like it.
const SMALL_GROUP: u32 = 8;
const SMALL_GROUP_FACTOR: u32 = 3;

/// One fold.
pub(super) struct Fold {
    /// The examples that the sources learn from, in rising order.
    pub fitted: Vec<u32>,
    /// The examples that they are asked about, in random order.
    pub held_out: Vec<u32>,
    /// For each of those, whether it has a twin among the fitted.
    pub has_twin: Vec<bool>,
}

/// How many examples to hold out.
#[derive(Clone, Copy)]
pub(super) struct Quota {
    /// The folds that all examples make.
    pub folds: usize,
    /// No fold is begun once there are this many.
    pub enough: usize,
    /// The most in one fold.
    pub largest_fold: usize,
}

impl Quota {
    pub const ALL: Self = Self { folds: FOLDS, enough: usize::MAX, largest_fold: usize::MAX };
}

/// Whether each group is detached.
fn detached_groups(groups: &[u32], seed: u64) -> Vec<bool> {
    let mut sizes = vec![0u32; groups.len()];
    for &group in groups {
        sizes[group as usize] += 1;
    }
    let mut real_sizes: Vec<u32> = sizes.iter().copied().filter(|&size| size > 0).collect();
    let count = real_sizes.len();
    let usual = *real_sizes.select_nth_unstable(count / 2).1;
    // A group that is much of a fold would leave the sources too little.
    let small = SMALL_GROUP.max(SMALL_GROUP_FACTOR.saturating_mul(usual)).min((groups.len() / FOLDS) as u32);
    let small_groups: Vec<usize> =
        (0..groups.len()).filter(|&group| (2..=small).contains(&sizes[group])).collect();

    let mut is_detached = vec![false; groups.len()];
    let mut attached = 0;
    for index in shuffled(small_groups.len(), seed) {
        let group = small_groups[index as usize];
        is_detached[group] = f64::from(attached) >= ATTACHED * count as f64;
        attached += sizes[group];
    }
    is_detached
}

/// Deals the `eligible` among the examples that have these twins.
pub(super) fn deal(twins: &Twins, eligible: &[u32], quota: Quota, seed: u64) -> Result<Vec<Fold>> {
    let examples = twins.groups.len();
    if eligible.len() < 2 {
        let which = if eligible.len() < examples { " with outside scores" } else { "" };
        let problem = format!("one example{which} is too few to hold any out; give more, or set ");
        return Err(Error::Data(message![problem, Setting("rule"), " to none"]));
    }
    let is_detached = detached_groups(&twins.groups, seed);
    // What leaves the fitted examples together: a detached group, named by its first member, or one example.
    let unit = |example: u32| {
        let group = twins.groups[example as usize] as usize;
        if is_detached[group] { group } else { example as usize }
    };
    let mut is_dealt = vec![false; examples];
    let mut order: Vec<u32> =
        shuffled(eligible.len(), seed).into_iter().map(|index| eligible[index as usize]).collect();
    order.retain(|&example| !std::mem::replace(&mut is_dealt[unit(example)], true));
    // When few are eligible, fewer folds still leave the sources four fifths of all the examples.
    let count = (quota.folds * eligible.len()).div_ceil(examples).min(order.len());

    let mut folds = Vec::new();
    let mut dealt = 0;
    for fold in 0..count {
        if dealt >= quota.enough {
            break;
        }
        let share = &order[order.len() * fold / count..order.len() * (fold + 1) / count];
        let held_out = share[..share.len().min(quota.largest_fold)].to_vec();
        let mut is_out = vec![false; examples];
        for &example in &held_out {
            is_out[unit(example)] = true;
        }
        let is_fitted = |example: u32| !is_out[unit(example)];
        dealt += held_out.len();
        folds.push(Fold {
            fitted: (0..examples as u32).filter(|&example| is_fitted(example)).collect(),
            has_twin: held_out.iter().map(|&example| twins.has_twin(example, is_fitted)).collect(),
            held_out,
        });
    }
    Ok(folds)
}

/// Deals all the `eligible` among so many `examples` into some `folds`, with no regard to twins.
pub(super) fn deal_plainly(examples: usize, eligible: &[u32], folds: usize, seed: u64) -> Result<Vec<Fold>> {
    deal(&Twins::none(examples), eligible, Quota { folds, ..Quota::ALL }, seed)
}
