//! The labels that a model most often adds wrongly and misses, and what stands in their place.

use crate::words::{name_of, short};
use labelprune_core::labels::Naming;
use labelprune_core::metrics::Counts;
use labelprune_core::model::{Decided, Verdict, Verdicts};
use std::cmp::Reverse;
use std::collections::HashMap;

/// The rows of each list.
const LISTED: usize = 10;
/// The labels that are shown in a mistaken one's place.
const IN_PLACE: usize = 3;

#[derive(Clone, Copy)]
pub enum Kind {
    Wrong,
    Missed,
}

impl Kind {
    fn opposite(self) -> Self {
        match self {
            Self::Wrong => Self::Missed,
            Self::Missed => Self::Wrong,
        }
    }

    /// Sets `labels` to an item's mistakes of this kind.
    fn find(self, decided: &Decided, item: usize, labels: &mut Vec<u32>) {
        labels.clear();
        match self {
            Self::Wrong => labels.extend(decided.wrong(item)),
            Self::Missed => labels.extend(decided.missed(item)),
        }
    }
}

/// A label, and a number of items.
pub struct Times {
    pub name: String,
    pub times: usize,
}

/// A label that is often mistaken in one way.
pub struct Mistake {
    pub label: Times,
    /// How often it was given rightly.
    pub right: usize,
    /// The commonest mistakes of the other kind on the same items.
    pub in_place: Vec<Times>,
}

/// The `limit` labels that were counted most often.
fn commonest(counts: impl Iterator<Item = (u32, usize)>, limit: usize) -> Vec<(u32, usize)> {
    let mut counts: Vec<_> = counts.filter(|&(_, times)| times > 0).collect();
    counts.sort_unstable_by_key(|&(label, times)| (Reverse(times), label));
    counts.truncate(limit);
    counts
}

/// The commonest mistakes of one kind.
pub fn mistakes(kind: Kind, decided: &Decided, naming: &Naming) -> Vec<Mistake> {
    let items = 0..decided.rows.len();
    let mut labels = Vec::new();
    let mut counts = vec![0; naming.labels().len()];
    for item in items.clone() {
        kind.find(decided, item, &mut labels);
        for &label in &labels {
            counts[label as usize] += 1;
        }
    }
    let listed = commonest((0..).zip(counts), LISTED);
    let rank_of = |label: u32| listed.iter().position(|&(listed, _)| listed == label);

    let mut right = vec![0; listed.len()];
    let mut in_place = vec![HashMap::<u32, usize>::new(); listed.len()];
    let mut opposites = Vec::new();
    for item in items {
        let hits = decided.emitted.of(item).filter(|judged| judged.is_true);
        for rank in hits.filter_map(|judged| rank_of(judged.label.id)) {
            right[rank] += 1;
        }
        kind.find(decided, item, &mut labels);
        for rank in labels.iter().copied().filter_map(rank_of) {
            kind.opposite().find(decided, item, &mut opposites);
            for &other in &opposites {
                *in_place[rank].entry(other).or_default() += 1;
            }
        }
    }

    let named = |(label, times): (u32, usize)| Times { name: short(name_of(label, naming)), times };
    let mistake = |(rank, others): (usize, HashMap<u32, usize>)| Mistake {
        label: named(listed[rank]),
        right: right[rank],
        in_place: commonest(others.into_iter(), IN_PLACE).into_iter().map(named).collect(),
    };
    in_place.into_iter().enumerate().map(mistake).collect()
}

/// A label whose wrong uses cost more than its right ones were worth.
pub struct Harmful {
    pub name: String,
    pub counts: Counts,
}

/// The most harmful of the labels that the model gives. The paper's rule keeps none such.
pub fn harmful(verdicts: &Verdicts, naming: &Naming) -> Vec<Harmful> {
    let Some(after) = &verdicts.after else { return Vec::new() };
    let hurts =
        |&label: &u32| verdicts.verdicts[label as usize] == Verdict::Keep && verdicts.own_harm(label) > 0.0;
    let mut labels: Vec<u32> = (0..after.len() as u32).filter(hurts).collect();
    labels.sort_by(|&a, &b| verdicts.own_harm(b).total_cmp(&verdicts.own_harm(a)));
    let row = |label: u32| Harmful { name: short(name_of(label, naming)), counts: after[label as usize] };
    labels.into_iter().take(LISTED).map(row).collect()
}
