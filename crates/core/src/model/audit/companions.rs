//! How the labels of the examples go together.

use super::kindred::NameWords;
use crate::Result;
use crate::features::{idf, normalise};
use crate::sources::Training;
use crate::sparse::{Accumulator, Entry, Matrix, keep_best};

/// The commonest companions that a label keeps.
const COMPANIONS: usize = 128;
/// The examples of a label that its companions are counted on, which bounds the cost of a common one.
const COUNTED: usize = 20_000;
/// The labels that a word of a name proposes.
const NAMESAKES: usize = 24;

/// How the labels of one fold's fitted examples go together.
pub(super) struct Companions<'a> {
    pub training: Training<'a>,
    pub words: &'a NameWords,
    /// For each stem, the labels with most examples whose names have it.
    pub by_stem: Matrix,
    pub counts: Vec<u32>,
    pub rarities: Vec<f32>,
    /// For each example, its labels by rarity, at unit length.
    pub truth: Matrix,
    pub by_label: Matrix,
    /// For each label, its companions by id, with the share of its examples that have each.
    pub rates: Matrix,
    pub usual_others: Vec<f32>,
}

impl<'a> Companions<'a> {
    pub fn fit(training: &Training<'a>, words: &'a NameWords) -> Result<Self> {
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
            training: *training,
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
