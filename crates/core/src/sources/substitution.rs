//! "Where A, often B": the labels that go with the best candidates of the other sources.
//!
//! This answers the paper's open problem of rules that put one label in for another. It can add
//! candidates that no other source proposed.
//!
//! Memory: 8 bytes for each of a label's most frequent companions.

use super::source::{Findings, Ground, Reason, Request, Scorer, Source, Training};
use crate::dense::floats::higher;
use crate::evidence::{CandidatePool, Part, measures};
use crate::features::Item;
use crate::sparse::{Accumulator, Entry, Matrix, keep_best, rank};
use crate::store::{Array, LabelKeys};
use crate::{Input, Result};
use serde::{Deserialize, Serialize};

/// Companions kept for each label. Rarer ones are too weak to be proposed.
const COMPANIONS: usize = 48;
/// Examples with more labels are left out: they say little about any pair, and their pairs are many.
const CROWDED: usize = 256;
/// Added to the leaders' whole strength, so that weak leaders make weak proposals.
const DOUBT: f32 = 0.1;
/// Added to the other leaders' strength, which may be 0, before it is divided by.
const LEAST_STRENGTH: f32 = 0.01;
/// Imagined examples without the companion, so that the rules shown rest on more than a few.
const SHOWN_SMOOTHING: f32 = 10.0;

measures! {
    /// What the *leaders*, the strongest pooled candidates, say of a label. A leader's *rate* is the
    /// share of its examples that have the label.
    pub struct SubstitutionMeasures {
        mean_rate: "mean rate", log(0.003);
        best_rate: "best rate", log(0.003);
        /// The mean share of the label's examples that have a leader.
        label_share: "share of its examples", log(0.003);
        /// The strength of the leaders but itself, since a label cannot vouch for itself.
        other_leaders: "heard", log(0.01);
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Limits {
    leaders: usize,
    /// It proposes this many times fewer labels than the others, since its guesses are second-hand.
    depth_divisor: usize,
    /// A leader has at least this share of the best one's strength.
    #[serde(default)]
    least_share: f32,
}

const LIMITS: Limits = Limits { leaders: 10, depth_divisor: 2, least_share: 0.1 };

/// How often labels occur together.
#[derive(Serialize, Deserialize)]
pub struct Substitution {
    limits: Limits,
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
    pub fn strongest(&self, limit: usize, examples: usize, keys: &LabelKeys) -> Vec<Implication> {
        struct Rule {
            from: u32,
            to: Entry,
            merit: f32,
        }
        let rule = |from: u32, to: Entry| {
            let rate = to.value / (self.count(from) + SHOWN_SMOOTHING);
            Rule { from, to, merit: rate - self.count(to.id) / examples as f32 }
        };
        let best_from = |from: u32| {
            let rules = self.together.row(from as usize).iter().map(|&to| rule(from, to));
            rules.max_by(|a, b| a.merit.total_cmp(&b.merit))
        };
        let mut rules: Vec<Rule> = self.together.all_rows().filter_map(best_from).collect();
        rules.retain(|rule| rule.to.value > 1.0 && rule.merit > 0.0);
        rules.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        let implication = |Rule { from, to, .. }| Implication {
            from: keys.get(from as usize).into(),
            to: keys.get(to.index()).into(),
            examples: self.counts[from as usize],
            together: to.value as u32,
        };
        rules.into_iter().take(limit).map(implication).collect()
    }

    fn count(&self, label: u32) -> f32 {
        self.counts.get(label as usize).map_or(0.0, |&count| count as f32)
    }

    /// A label's examples and an imagined one, so that one example out of one is not a certainty.
    fn smoothed_count(&self, label: u32) -> f32 {
        self.count(label) + 1.0
    }
}

impl Source for Substitution {
    type Measures = SubstitutionMeasures;
    const INPUTS: &[Input] = &[];
    const FOLLOWS: bool = true;

    fn fit(training: &Training) -> Result<Self> {
        let truth = training.truth;
        let labels = truth.width();
        let examples = || {
            training.examples.iter().copied().filter(|&example| truth.row(example as usize).len() <= CROWDED)
        };
        let by_label = truth.transpose_rows(examples());
        let companions = |sums: &mut Accumulator, label: usize, row: &mut Vec<Entry>| {
            sums.add_rows(truth, by_label.row(label), |_| 1.0);
            sums.drain_into(row);
            row.retain(|other| other.index() != label);
            keep_best(row, COMPANIONS);
        };
        training.watch.begin("pairing labels", labels as u64);
        let together =
            Matrix::compute((labels, labels), training.watch, || Accumulator::new(labels), companions)?;
        Ok(Self { limits: LIMITS, together, counts: truth.column_counts(examples()).into() })
    }

    fn is_valid(&self, labels: usize) -> bool {
        self.together.width() == labels
            && self.together.height() == labels
            && self.counts.len() == labels
            && self.limits.depth_divisor > 0
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(Follower { source: self, leaders: Vec::new(), sums: Accumulator::new(self.counts.len()) })
    }
}

struct Follower<'a> {
    source: &'a Substitution,
    leaders: Vec<Entry>,
    sums: Accumulator,
}

impl Follower<'_> {
    fn leaders_strength(&self) -> f32 {
        self.leaders.iter().map(|leader| leader.value).sum()
    }
}

impl Scorer for Follower<'_> {
    fn propose(&mut self, request: Request, ranking: &mut Vec<Entry>) -> &mut dyn Findings {
        let Substitution { together, limits, .. } = self.source;
        let least = limits.least_share * request.pooled.iter().map(|label| label.value).fold(0.0, f32::max);
        self.leaders.clear();
        self.leaders.extend(request.pooled.iter().filter(|label| label.value >= least));
        rank(&mut self.leaders, limits.leaders);
        let total = DOUBT + self.leaders_strength();
        together.prefetch_rows(&self.leaders);
        for leader in &self.leaders {
            self.sums.add(
                together.row(leader.index()),
                leader.value / total / self.source.smoothed_count(leader.id),
            );
        }
        self.sums.drain_into(ranking);
        rank(ranking, request.limit / limits.depth_divisor);
        self
    }
}

impl Findings for Follower<'_> {
    fn describe(&mut self, _item: &Item, pool: &CandidatePool, _whole: &CandidatePool, part: Part) {
        let source = self.source;
        let total = self.leaders_strength();
        let mut rows = part.typed::<SubstitutionMeasures>();
        for slot in 0..pool.candidates().len() {
            rows[slot].other_leaders = total.max(0.0);
        }
        for leader in &self.leaders {
            if let Some(slot) = pool.slot(leader.id) {
                rows[slot].other_leaders = (total - leader.value).max(0.0);
            }
        }
        for leader in &self.leaders {
            let companions = source.together.row(leader.index());
            pool.for_each_among(companions, |index, slot| {
                let companion = companions[index];
                let row = &mut rows[slot];
                let rate = companion.value / source.smoothed_count(leader.id);
                let weight = leader.value / (row.other_leaders + LEAST_STRENGTH);
                row.mean_rate += weight * rate;
                row.best_rate = higher(row.best_rate, leader.value * rate);
                row.label_share += weight * companion.value / source.smoothed_count(companion.id);
            });
        }
    }

    fn reasons(&self, _item: &Item, label: u32) -> Vec<Reason> {
        let reason = |leader: &Entry| {
            let companion =
                self.source.together.row(leader.index()).iter().find(|companion| companion.id == label)?;
            Some(Reason {
                ground: Ground::Label(leader.id),
                weight: companion.value / self.source.count(leader.id),
            })
        };
        self.leaders.iter().filter_map(reason).collect()
    }
}
