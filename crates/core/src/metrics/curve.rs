//! What would have happened at every cut, from one pass over judged candidates.

use super::judged::{Judged, Judgement};
use super::tally::Tally;
use crate::sparse::Entry;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Items that one thread tallies at a time: enough to outweigh adding up the threads' sums.
const ITEMS_A_TASK: usize = 1024;

/// The outcome at one cut.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Point {
    /// The cut: a gamma or a threshold.
    pub cut: f64,
    /// What it emits.
    pub tally: Tally,
}

/// The outcome at each of some cuts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Curve {
    /// By rising cut.
    pub points: Vec<Point>,
    /// For each point, the number of items that get a label. It is not saved.
    #[serde(skip)]
    labelled: Vec<usize>,
}

/// A candidate that passes some cuts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Passing {
    cuts: usize,
    is_true: bool,
}

/// For each cut, what changes when it is taken in place of the next higher.
struct Changes {
    by_cut: Vec<Tally>,
    /// The items that get their first label there.
    labelled: Vec<usize>,
    passing: Vec<Passing>,
}

impl Changes {
    fn new(cuts: usize) -> Self {
        Self { by_cut: vec![Tally::default(); cuts], labelled: vec![0; cuts], passing: Vec::new() }
    }

    /// Adds an item, whose candidates are in `passing`.
    fn add_item(&mut self, true_labels: f64) {
        let mut right = 0.0;
        let mut wrong = 0.0;
        let mut before = Tally::of_item(right, wrong, true_labels);
        if let Some(highest) = self.by_cut.last_mut() {
            highest.add(&before);
        }
        self.passing.sort_unstable();
        if let Some(best) = self.passing.last() {
            self.labelled[best.cuts - 1] += 1;
        }
        for Passing { cuts, is_true } in self.passing.drain(..).rev() {
            if is_true {
                right += 1.0
            } else {
                wrong += 1.0
            }
            let after = Tally::of_item(right, wrong, true_labels);
            self.by_cut[cuts - 1].add(&after);
            self.by_cut[cuts - 1].subtract(&before);
            before = after;
        }
    }

    fn merged(mut self, other: Self) -> Self {
        for (sum, more) in self.by_cut.iter_mut().zip(&other.by_cut) {
            sum.add(more);
        }
        for (sum, more) in self.labelled.iter_mut().zip(&other.labelled) {
            *sum += more;
        }
        self
    }
}

impl FromIterator<Point> for Curve {
    fn from_iter<Points: IntoIterator<Item = Point>>(points: Points) -> Self {
        Self { points: points.into_iter().collect(), labelled: Vec::new() }
    }
}

impl Curve {
    /// Tallies some items as if each of the rising `cuts` emitted the candidates whose `worth` is at
    /// least that cut. `worth` gets an item's number and a candidate.
    pub fn new(
        judged: &Judged,
        items: Range<usize>,
        cuts: &[f64],
        worth: impl Fn(usize, Entry) -> f32 + Sync,
    ) -> Self {
        let bounds: Vec<f32> = cuts.iter().map(|&cut| cut as f32).collect();
        let lowest = bounds.first().copied().unwrap_or(f32::NAN);
        let add_item = |mut changes: Changes, item: usize| {
            for Judgement { label, is_true } in judged.of(item) {
                let worth = worth(item, label);
                if worth >= lowest {
                    changes
                        .passing
                        .push(Passing { cuts: bounds.partition_point(|&bound| bound <= worth), is_true });
                }
            }
            changes.add_item(judged.true_labels(item).into());
            changes
        };
        let empty = || Changes::new(cuts.len());
        let changes = items
            .into_par_iter()
            .with_min_len(ITEMS_A_TASK)
            .fold(empty, add_item)
            .reduce(empty, Changes::merged);

        let mut tally = Tally::default();
        let mut points = Vec::with_capacity(cuts.len());
        for (&cut, change) in cuts.iter().zip(&changes.by_cut).rev() {
            tally.add(change);
            points.push(Point { cut, tally });
        }
        points.reverse();
        let labelled = (0..cuts.len()).map(|cut| changes.labelled[cut..].iter().sum()).collect();
        Self { points, labelled }
    }

    /// The number of items that get a label at one of its cuts, if it was made by [`Curve::new`].
    pub fn labelled_at(&self, cut: f64) -> Option<usize> {
        self.labelled.get(self.points.iter().position(|point| point.cut == cut)?).copied()
    }

    /// The tally at one of its cuts.
    pub fn at(&self, cut: f64) -> Option<Tally> {
        self.points.iter().find(|point| point.cut == cut).map(|point| point.tally)
    }

    /// The index of the cut that `merit` likes best; the strictest one if several tie.
    pub fn best(&self, merit: impl Fn(&Tally) -> f64) -> usize {
        let merit = |index: &usize| merit(&self.points[*index].tally);
        (0..self.points.len()).max_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sparse::Matrix;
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
            let judged = Judged::new(candidates, |item| truth.row(item));
            let curve = Curve::new(&judged, 0..items.len(), &[2.0, 3.0, 7.5], |_, c| c.value);
            for &Point { cut, tally } in &curve.points {
                let labelled = judged.candidates.rows().filter(|row| row.iter().any(|c| f64::from(c.value) >= cut));
                prop_assert_eq!(curve.labelled_at(cut), Some(labelled.count()));
                let mut plain = Tally::default();
                for item in &items {
                    let count = |least: f64, hit| item.iter().filter(|c| f64::from(c.0) >= least && c.1 == hit).count() as f64;
                    plain.add(&Tally::of_item(count(cut, true), count(cut, false), count(0.0, true)));
                }
                prop_assert_eq!(tally, plain);
            }
        }
    }
}
