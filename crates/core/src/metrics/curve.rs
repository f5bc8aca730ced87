//! What would have happened at every cut, from one pass over judged candidates.

use super::Tally;
use crate::sparse::{Entry, Matrix};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Candidates for items whose labels are known.
pub struct Trial {
    /// For each item, its candidates, best first.
    pub candidates: Matrix,
    /// For each entry of `candidates`, whether it is true.
    hits: Vec<bool>,
    /// For each item, the number of its true labels.
    true_labels: Vec<u32>,
}

impl Trial {
    /// Judges each row of `candidates` by the true labels that `truth` gives for its number.
    pub fn new<'a>(candidates: Matrix, truth: impl Fn(usize) -> &'a [Entry]) -> Self {
        let mut hits = Vec::with_capacity(candidates.entries().len());
        let mut true_labels = Vec::with_capacity(candidates.height());
        for (item, row) in candidates.rows().enumerate() {
            let truth = truth(item);
            true_labels.push(truth.len() as u32);
            hits.extend(
                row.iter()
                    .map(|candidate| truth.binary_search_by_key(&candidate.id, |label| label.id).is_ok()),
            );
        }
        Self { candidates, hits, true_labels }
    }

    /// The number of items.
    pub fn items(&self) -> usize {
        self.true_labels.len()
    }

    /// An item's candidates, each with whether it is true.
    pub fn judged(&self, item: usize) -> impl Iterator<Item = (Entry, bool)> {
        let span = self.candidates.span(item);
        self.candidates.entries()[span.clone()].iter().copied().zip(self.hits[span].iter().copied())
    }

    /// The tally of one item when its best `limit` candidates are emitted (0: all).
    pub fn tally_of(&self, item: usize, limit: usize) -> Tally {
        let hits = &self.hits[self.candidates.span(item)];
        let hits = if limit == 0 { hits } else { &hits[..limit.min(hits.len())] };
        let right = hits.iter().filter(|&&hit| hit).count();
        Tally::of_item(right as f64, (hits.len() - right) as f64, f64::from(self.true_labels[item]))
    }

    /// The tally when each item's best `limit` candidates are emitted (0: all).
    pub fn tally(&self, limit: usize) -> Tally {
        let mut total = Tally::default();
        (0..self.items()).for_each(|item| total.add(&self.tally_of(item, limit), 1.0));
        total
    }
}

/// The tally at each of some rising cuts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Curve(pub Vec<(f64, Tally)>);

impl Curve {
    /// Tallies the given items as if each cut emitted the candidates whose `worth` is at least that
    /// cut. `worth` gets an item's number and a candidate.
    pub fn new(
        trial: &Trial,
        items: impl IndexedParallelIterator<Item = usize>,
        cuts: &[f64],
        worth: impl Fn(usize, Entry) -> f32 + Sync,
    ) -> Self {
        let bounds: Vec<f32> = cuts.iter().map(|&cut| cut as f32).collect();
        // Entry n holds what changes when the candidates that pass exactly n cuts are let in.
        let empty = || vec![Tally::default(); cuts.len() + 1];
        let changes = items
            .with_min_len(1024)
            .fold(
                || (empty(), Vec::new()),
                |(mut changes, mut passes), item| {
                    passes.clear();
                    passes.extend(trial.judged(item).filter_map(|(candidate, hit)| {
                        let worth = worth(item, candidate);
                        (worth >= *bounds.first()?)
                            .then(|| (bounds.partition_point(|&bound| bound <= worth), hit))
                    }));
                    passes.sort_unstable();
                    let (mut right, mut wrong, truth) = (0.0, 0.0, f64::from(trial.true_labels[item]));
                    let mut before = Tally::of_item(0.0, 0.0, truth);
                    changes[cuts.len()].add(&before, 1.0);
                    for &(passed, hit) in passes.iter().rev() {
                        *(if hit { &mut right } else { &mut wrong }) += 1.0;
                        let after = Tally::of_item(right, wrong, truth);
                        changes[passed].add(&after, 1.0);
                        changes[passed].add(&before, -1.0);
                        before = after;
                    }
                    (changes, passes)
                },
            )
            .map(|(changes, _)| changes)
            .reduce(empty, |mut all, part| {
                all.iter_mut().zip(&part).for_each(|(all, part)| all.add(part, 1.0));
                all
            });
        let mut running = Tally::default();
        let mut points: Vec<_> = (cuts.iter().zip(&changes[1..]).rev())
            .map(|(&cut, change)| {
                running.add(change, 1.0);
                (cut, running)
            })
            .collect();
        points.reverse();
        Self(points)
    }

    /// The place of the cut that `merit` likes best; the strictest one if several tie.
    pub fn best(&self, merit: impl Fn(&Tally) -> f64) -> usize {
        (0..self.0.len()).max_by(|&a, &b| merit(&self.0[a].1).total_cmp(&merit(&self.0[b].1))).unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_point_equals_a_plain_count(
            items in prop::collection::vec(prop::collection::vec((0u8..10, any::<bool>()), 0..6), 1..12),
        ) {
            let shape = (items.len(), 6);
            let pairs = |item: usize| items[item].iter().zip(0..);
            let candidates = Matrix::from_fn(shape, |item, row| row.extend(pairs(item).map(|(c, id)| Entry::new(id, c.0.into()))));
            let truth = Matrix::from_fn(shape, |item, row| row.extend(pairs(item).filter(|(c, _)| c.1).map(|(_, id)| Entry::new(id, 1.0))));
            let trial = Trial::new(candidates, |item| truth.row(item));
            for (cut, tally) in Curve::new(&trial, (0..items.len()).into_par_iter(), &[2.0, 3.0, 7.5], |_, c| c.value).0 {
                let mut plain = Tally::default();
                for item in &items {
                    let count = |least: f64, hit| item.iter().filter(|c| f64::from(c.0) >= least && c.1 == hit).count() as f64;
                    plain.add(&Tally::of_item(count(cut, true), count(cut, false), count(0.0, true)), 1.0);
                }
                prop_assert_eq!(tally, plain);
            }
        }
    }
}
