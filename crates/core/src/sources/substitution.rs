//! "Where A, often B": the labels that go with the best candidates of the other sources.
//!
//! This answers the paper's open problem of rules that put one label in for another. It is the one
//! source that hears the others, and it can add candidates that none of them proposed.
//!
//! Memory: 8 bytes for each of a label's most frequent companions.

use super::{Measure, Reason, Scorer, Slate, Source, Training};
use crate::features::Item;
use crate::items::Items;
use crate::sparse::{Accumulator, Entry, Matrix, keep_best, rank};
use crate::store::{Array, Labels};
use crate::{Input, Result};
use serde::{Deserialize, Serialize};

/// Companions kept for each label.
const COMPANIONS: usize = 48;
/// Examples with more labels are left out: they say little about any pair, and their pairs are many.
const CROWDED: usize = 256;
/// The pooled candidates that are heard.
const HEARD: usize = 10;

/// How often labels occur together.
#[derive(Serialize, Deserialize)]
pub struct Substitution {
    /// For each label, the number of examples that it shares with each companion.
    together: Matrix,
    /// The number of examples of each label.
    counts: Array<u32>,
}

/// A learned rule: examples with one label often have another.
#[derive(Clone, Debug, Serialize)]
pub struct Implication {
    /// The first label.
    pub from: String,
    /// The label that it implies.
    pub to: String,
    /// The examples of the first.
    pub examples: u32,
    /// Those that also have the other.
    pub together: u32,
}

impl Substitution {
    /// The strongest rules: those whose rate, shrunk for few examples, most exceeds the implied
    /// label's own share of all `examples`.
    pub fn strongest(&self, limit: usize, examples: usize, labels: &Labels) -> Vec<Implication> {
        let merit = |from: usize, to: &Entry| {
            to.value / (self.counts[from] as f32 + 10.0) - self.count(to.id) / examples as f32
        };
        let best_of = |(from, row): (usize, &[Entry])| {
            row.iter().map(|&to| (merit(from, &to), from, to)).max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let mut rules: Vec<_> = self
            .together
            .rows()
            .enumerate()
            .filter_map(best_of)
            .filter(|&(merit, _, to)| to.value > 1.0 && merit > 0.0)
            .collect();
        rules.sort_by(|a, b| b.0.total_cmp(&a.0));
        let rule = |(_, from, to): (f32, usize, Entry)| Implication {
            from: labels.get(from).into(),
            to: labels.get(to.index()).into(),
            examples: self.counts[from],
            together: to.value as u32,
        };
        rules.into_iter().take(limit).map(rule).collect()
    }

    fn count(&self, label: u32) -> f32 {
        self.counts.get(label as usize).map_or(0.0, |&count| count as f32)
    }
}

impl Source for Substitution {
    const INPUTS: &[Input] = &[];
    const FOLLOWS: bool = true;
    const MEASURES: &[Measure] = &[
        Measure::log("mean rate", 0.003),
        Measure::log("best rate", 0.003),
        Measure::log("share of its examples", 0.003),
        Measure::log("heard", 0.01),
    ];

    fn copies(items: &Items) -> usize {
        usize::from(items.has_own_input() || !items.scores.is_empty())
    }

    fn fit(training: &Training) -> Result<Self> {
        let (truth, labels) = (training.truth, training.truth.width());
        let examples = || {
            training.examples.iter().copied().filter(|&example| truth.row(example as usize).len() <= CROWDED)
        };
        let by_label = truth.transpose_rows(examples());
        training.watch.begin("pairing labels", labels as u64);
        let together = Matrix::compute(
            (labels, labels),
            training.watch,
            || Accumulator::new(labels),
            |sums, label, row| {
                sums.add_rows(truth, by_label.row(label), |_| 1.0);
                sums.drain_into(row);
                row.retain(|other| other.index() != label);
                keep_best(row, COMPANIONS);
            },
        )?;
        Ok(Self { together, counts: truth.column_counts(examples()).into() })
    }

    fn fits(&self, labels: usize) -> bool {
        [self.together.width(), self.together.height(), self.counts.len()] == [labels; 3]
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(Follower { rates: self, heard: Vec::new(), sums: Accumulator::new(self.counts.len()) })
    }
}

struct Follower<'a> {
    rates: &'a Substitution,
    heard: Vec<Entry>,
    sums: Accumulator,
}

impl Scorer for Follower<'_> {
    fn hear(&mut self, pooled: &[Entry]) {
        pooled.clone_into(&mut self.heard);
        rank(&mut self.heard, HEARD);
    }

    fn rank(&mut self, _item: &Item, limit: usize, ranking: &mut Vec<Entry>) {
        let total = 0.1 + self.heard.iter().map(|label| label.value).sum::<f32>();
        self.rates.together.prefetch_rows(&self.heard);
        for label in &self.heard {
            self.sums.add(
                self.rates.together.row(label.index()),
                label.value / total / (self.rates.count(label.id) + 1.0),
            );
        }
        self.sums.drain_into(ranking);
        rank(ranking, limit / 2);
    }

    fn describe(&mut self, _item: &Item, slate: &mut Slate) {
        let total: f32 = self.heard.iter().map(|label| label.value).sum();
        // A label cannot vouch for itself, so its mean is over the others.
        slate.fill(|label| {
            [
                0.0,
                0.0,
                0.0,
                (total - self.heard.iter().find(|heard| heard.id == label).map_or(0.0, |own| own.value))
                    .max(0.0),
            ]
        });
        for from in &self.heard {
            for to in self.rates.together.row(from.index()) {
                if let Some(place) = slate.place(to.id) {
                    let [mean, best, back, heard] = slate.row(place);
                    let (rate, share) =
                        (to.value / (self.rates.count(from.id) + 1.0), from.value / (*heard + 0.01));
                    *mean += share * rate;
                    *best = best.max(from.value * rate);
                    *back += share * to.value / (self.rates.count(to.id) + 1.0);
                }
            }
        }
    }

    fn reasons(&mut self, _item: &Item, label: u32) -> Vec<(Reason, f32)> {
        let rate = |from: &Entry| {
            let to = self.rates.together.row(from.index()).iter().find(|to| to.id == label)?;
            Some((Reason::Label(from.id), to.value / self.rates.count(from.id)))
        };
        self.heard.iter().filter_map(rate).collect()
    }
}
