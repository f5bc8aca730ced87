//! What some known labels of an item say of any other: how often the two go together, whether the examples
//! with the most similar labels have it, and whether its name is like theirs.

use super::kindred::NameWords;
use crate::Result;
use crate::evidence::measures;
use crate::features::{idf, normalise};
use crate::sources::Training;
use crate::sparse::{Accumulator, Entry, Matrix, keep_best, rank};

/// The commonest companions that a label keeps.
const COMPANIONS: usize = 128;
/// The examples of a label that its companions are counted on, which bounds the cost of a common one.
const COUNTED: usize = 20_000;
/// The examples with the most similar labels, which vote.
const VOTERS: usize = 30;
const VOTE_POWER: i32 = 3;
/// The examples that one search for those may read.
const BUDGET: usize = 1500;
/// The labels that a word of a name proposes.
const NAMESAKES: usize = 24;

measures! {
    /// What an item's other known labels say of a label.
    pub struct CompanionMeasures {
        others: "other labels", log(0.5);
        /// The examples that they have between them.
        others_examples: "examples of the others", log(1.0);
        /// The share of one's examples that have this label: the most, the sum, and the mean by examples.
        best_rate: "best rate", log(0.002);
        all_rates: "all rates", log(0.002);
        pooled_rate: "pooled rate", log(0.001);
        /// The share of this label's examples that have one of them: the most, and the sum.
        best_reverse_rate: "best reverse rate", log(0.01);
        all_reverse_rates: "all reverse rates", log(0.01);
        /// How many of them it ever goes with.
        companions: "companions", log(0.5);
        /// The labels that its own examples have beside it, on average.
        usual_others: "usual other labels", log(0.5);
        vote: "vote", log(0.003);
        nearest_with_it: "nearest with it", LINEAR;
        nearest_of_all: "nearest of all", LINEAR;
        /// The share of its name that theirs hold between them, and that the likest holds alone.
        name_coverage: "name coverage", LINEAR;
        best_name_coverage: "best name coverage", LINEAR;
        /// The most of another's name that its own holds.
        reverse_name_coverage: "reverse name coverage", LINEAR;
    }
}

/// How the labels of one fold's fitted examples go together.
pub(super) struct Companions<'a> {
    words: &'a NameWords,
    /// For each stem, the labels with most examples whose names have it.
    by_stem: Matrix,
    pub counts: Vec<u32>,
    rarities: Vec<f32>,
    /// For each example, its labels by rarity, at unit length.
    truth: Matrix,
    by_label: Matrix,
    /// For each label, its companions by id, with the share of its examples that have each.
    rates: Matrix,
    usual_others: Vec<f32>,
}

impl<'a> Companions<'a> {
    pub fn fit(training: &Training, words: &'a NameWords) -> Result<Self> {
        let Training { examples, watch, .. } = *training;
        let labels = training.labels.len();
        let counts = training.label_counts();
        let rarities: Vec<f32> = counts.iter().map(|&count| idf(count, examples.len())).collect();
        let truth = Matrix::from_fn((examples.len(), labels), |example, row| {
            let own = training.truth.row(examples[example] as usize);
            row.extend(own.iter().map(|label| Entry::new(label.id, rarities[label.index()])));
            normalise(row, 0.0);
        });
        let by_label = truth.transpose_rows(truth.all_rows());
        let counted = |label: usize| &by_label.row(label)[..by_label.row(label).len().min(COUNTED)];

        watch.begin("finding which labels go together", labels as u64);
        let rates = Matrix::compute(
            (labels, labels),
            watch,
            || Accumulator::new(labels),
            |sums, label, row| {
                // One more example is imagined, so that a single one proves little.
                let share = 1.0 / (counted(label).len() + 1) as f32;
                for example in counted(label) {
                    sums.add_with(truth.row(example.index()), |_| share);
                }
                sums.drain_into(row);
                row.retain(|other| other.index() != label);
                keep_best(row, COMPANIONS);
                row.sort_unstable_by_key(|other| other.id);
            },
        )?;
        let usual_others = |label: usize| {
            let others: usize =
                counted(label).iter().map(|example| truth.span(example.index()).len() - 1).sum();
            others as f32 / counted(label).len().max(1) as f32
        };
        let by_stem = Matrix::from_fn((words.by_stem.height(), labels), |stem, row| {
            let known = words
                .by_stem
                .row(stem)
                .iter()
                .filter(|label| training.may_propose(label.id, counts[label.index()]));
            row.extend(
                known.map(|label| Entry::new(label.id, label.value * rarities[label.index()].recip())),
            );
            keep_best(row, NAMESAKES);
        });
        Ok(Self {
            usual_others: (0..labels).map(usual_others).collect(),
            words,
            by_stem,
            counts,
            rarities,
            truth,
            by_label,
            rates,
        })
    }

    /// The share of the examples of `known` that have `label`.
    pub fn rate(&self, known: u32, label: u32) -> f32 {
        let rates = self.rates.row(known as usize);
        rates.binary_search_by_key(&label, |other| other.id).map_or(0.0, |index| rates[index].value)
    }
}

/// What some known labels say.
pub(super) struct Advice<'a> {
    pub companions: &'a Companions<'a>,
    known: Vec<u32>,
    /// By example.
    similarities: Accumulator,
    nearest: Vec<Entry>,
    /// By label: its share of the votes.
    pub votes: Accumulator,
    /// By stem: whether a known label's name has it.
    stems: Accumulator,
    /// By label.
    sums: Accumulator,
}

impl<'a> Advice<'a> {
    pub fn new(companions: &'a Companions<'a>) -> Self {
        Self {
            companions,
            known: Vec::new(),
            similarities: Accumulator::new(companions.truth.height()),
            nearest: Vec::new(),
            votes: Accumulator::new(companions.counts.len()),
            stems: Accumulator::new(companions.by_stem.height()),
            sums: Accumulator::new(companions.counts.len()),
        }
    }

    fn find_voters(&mut self) {
        let Companions { rarities, by_label, truth, .. } = self.companions;
        let mut weighted: Vec<Entry> =
            self.known.iter().map(|&label| Entry::new(label, rarities[label as usize])).collect();
        normalise(&mut weighted, 0.0);
        rank(&mut weighted, 0);
        self.similarities.clear();
        let mut left = BUDGET;
        for label in &weighted {
            let examples = by_label.row(label.index());
            if examples.len() <= left || left == BUDGET {
                self.similarities.add(&examples[..examples.len().min(left)], label.value);
                left = left.saturating_sub(examples.len());
            }
        }
        self.similarities.best_into(VOTERS, &mut self.nearest);
        let total: f32 = self.nearest.iter().map(|near| near.value.powi(VOTE_POWER)).sum();
        self.votes.clear();
        for near in &self.nearest {
            self.votes.add_with(truth.row(near.index()), |_| near.value.powi(VOTE_POWER) / total);
        }
    }

    /// Takes these as the known labels, and returns the `limit` others that they speak for most.
    pub fn consult(&mut self, known: impl Iterator<Item = u32>, limit: usize) -> Vec<Entry> {
        let Companions { words, by_stem, rates, .. } = self.companions;
        self.known = known.collect();
        self.find_voters();
        self.stems.clear();
        for &label in &self.known {
            self.stems.add(words.of_labels.row(label as usize), 1.0);
            self.sums.add(rates.row(label as usize), (self.known.len() as f32).sqrt().recip());
        }
        for stem in self.stems.entries() {
            self.sums.add(by_stem.row(stem.index()), 1.0);
        }
        for vote in self.votes.entries() {
            self.sums.add(&[vote], 1.0);
        }
        let mut proposed = Vec::new();
        self.sums.drain_into(&mut proposed);
        proposed.retain(|label| self.known.binary_search(&label.id).is_err());
        keep_best(&mut proposed, limit);
        proposed
    }

    /// What they say of a label that is not among them.
    pub fn describe(&self, label: u32) -> CompanionMeasures {
        let Companions { words, counts, truth, usual_others, .. } = self.companions;
        let own_stems = words.of_labels.row(label as usize);
        let with_it = self
            .nearest
            .iter()
            .filter(|_| self.votes.get(label) > 0.0)
            .find(|near| truth.contains(near.index(), label));
        let mut row = CompanionMeasures {
            others: self.known.len() as f32,
            usual_others: usual_others[label as usize],
            vote: self.votes.get(label),
            nearest_with_it: with_it.map_or(0.0, |near| near.value),
            nearest_of_all: self.nearest.first().map_or(0.0, |near| near.value),
            name_coverage: own_stems
                .iter()
                .filter(|stem| self.stems.get(stem.id) > 0.0)
                .map(|stem| stem.value)
                .sum(),
            ..CompanionMeasures::default()
        };
        let own_examples = counts[label as usize] as f32 + 1.0;
        for &other in &self.known {
            let examples = counts[other as usize] as f32;
            // A common label's list leaves out a rare companion, whose own list then has the pair.
            let together = (self.companions.rate(other, label) * (examples + 1.0))
                .max(self.companions.rate(label, other) * own_examples);
            row.others_examples += examples;
            row.best_rate = row.best_rate.max(together / (examples + 1.0));
            row.all_rates += together / (examples + 1.0);
            row.pooled_rate += together;
            row.best_reverse_rate = row.best_reverse_rate.max(together / own_examples);
            row.all_reverse_rates += together / own_examples;
            row.companions += f32::from(together > 0.0);
            if row.name_coverage > 0.0 {
                let coverage = |stems: &[Entry], by: u32| -> f32 {
                    stems
                        .iter()
                        .filter(|stem| words.of_labels.contains(by as usize, stem.id))
                        .map(|stem| stem.value)
                        .sum()
                };
                row.best_name_coverage = row.best_name_coverage.max(coverage(own_stems, other));
                row.reverse_name_coverage =
                    row.reverse_name_coverage.max(coverage(words.of_labels.row(other as usize), label));
            }
        }
        row.pooled_rate /= row.others_examples + 1.0;
        row
    }
}
