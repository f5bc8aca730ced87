//! A label's relatives in the vocabulary: how far the other sources support its broader, narrower
//! and related labels and its siblings. It also proposes the relatives of their best candidates.
//!
//! Memory: 8 bytes for each relation, each way.

use super::source::{Findings, Ground, Material, Reason, Request, Scorer, Source, Training};
use crate::evidence::{CandidatePool, Part, measures};
use crate::features::Item;
use crate::sparse::{Accumulator, Entry, Matrix, rank};
use crate::store::Array;
use crate::{Input, Result};
use serde::{Deserialize, Serialize};

/// Relatives of one kind that a label keeps. Each of more would say too little, at too high a cost.
const MOST_RELATIVES: usize = 64;

measures! {
    /// The strengths of a label's relatives among the candidates.
    pub struct RelativeMeasures {
        broader: "broader", log(0.003);
        narrower: "narrower", log(0.003);
        related: "related", log(0.003);
        /// Of the other labels under its broader ones.
        siblings: "siblings", log(0.003);
        narrower_labels: "narrower labels", log(1.0);
        /// The examples that a sibling has on average, which hints at how common a label without any is.
        sibling_examples: "examples of a sibling", log(0.1);
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Limits {
    /// The strongest candidates, whose relatives are proposed.
    leaders: usize,
    /// It proposes this many times fewer labels than the others, since its guesses are second-hand.
    depth_divisor: usize,
}

const LIMITS: Limits = Limits { leaders: 5, depth_divisor: 3 };

/// The relations among the labels that may be proposed.
#[derive(Serialize, Deserialize)]
pub struct Relatives {
    limits: Limits,
    broader: Matrix,
    narrower: Matrix,
    related: Matrix,
    /// For each label, the mean examples of its narrower ones.
    narrower_examples: Array<f32>,
}

impl Source for Relatives {
    type Measures = RelativeMeasures;
    const INPUTS: &[Input] = &[];
    const FOLLOWS: bool = true;
    const ALSO_NEEDS: &str = "a vocabulary with broader or related labels";

    fn copies(material: &Material) -> usize {
        let vocabulary = material.vocabulary;
        let has_relations =
            !vocabulary.broader.entries().is_empty() || !vocabulary.related.entries().is_empty();
        usize::from(has_relations && material.items.inputs().next().is_some())
    }

    fn fit(training: &Training) -> Result<Self> {
        let labels = training.labels.len();
        let counts = training.label_counts();
        let is_known = |label: usize| training.may_propose(label as u32, counts[label]);
        // The relatives with most examples are kept.
        let known = |relations: &Matrix| {
            Matrix::from_fn((labels, labels), |label, row| {
                let relatives = relations.row(label).iter().filter(|relative| is_known(relative.index()));
                row.extend(
                    relatives.map(|relative| Entry::new(relative.id, counts[relative.index()] as f32)),
                );
                rank(row, MOST_RELATIVES);
            })
        };
        let vocabulary = &training.labels.vocabulary;
        let narrower = known(&vocabulary.broader.transpose_rows(vocabulary.broader.all_rows()));
        let mean_examples =
            |row: &[Entry]| row.iter().map(|label| label.value).sum::<f32>() / row.len().max(1) as f32;
        Ok(Self {
            limits: LIMITS,
            broader: known(&vocabulary.broader),
            related: known(&vocabulary.related),
            narrower_examples: narrower.rows().map(mean_examples).collect(),
            narrower,
        })
    }

    fn is_valid(&self, labels: usize) -> bool {
        [&self.broader, &self.narrower, &self.related].iter().all(|relations| relations.width() == labels)
            && self.narrower_examples.len() == labels
            && self.limits.depth_divisor > 0
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(Kin { source: self, leaders: Vec::new(), sums: Accumulator::new(self.broader.width()) })
    }
}

impl Relatives {
    /// A label's relatives of each kind.
    fn of(&self, label: u32) -> [&[Entry]; 3] {
        [&self.broader, &self.narrower, &self.related].map(|relations| relations.row(label as usize))
    }
}

struct Kin<'a> {
    source: &'a Relatives,
    leaders: Vec<Entry>,
    /// By label.
    sums: Accumulator,
}

impl Scorer for Kin<'_> {
    fn propose(&mut self, request: Request, ranking: &mut Vec<Entry>) -> &mut dyn Findings {
        let limits = self.source.limits;
        request.pooled.clone_into(&mut self.leaders);
        rank(&mut self.leaders, limits.leaders);
        self.sums.clear();
        for leader in &self.leaders {
            for relatives in self.source.of(leader.id) {
                self.sums.add_with(relatives, |_| leader.value / (1 + relatives.len()) as f32);
            }
        }
        self.sums.drain_into(ranking);
        rank(ranking, request.limit.div_ceil(limits.depth_divisor));
        self
    }
}

impl Findings for Kin<'_> {
    fn describe(&mut self, _item: &Item, pool: &CandidatePool, whole: &CandidatePool, part: Part) {
        let Relatives { broader, narrower, related, narrower_examples, .. } = self.source;
        let strength =
            |label: &Entry| whole.slot(label.id).map_or(0.0, |slot| whole.candidates()[slot].value);
        // For each label, the strength of the candidates just under it.
        let under = &mut self.sums;
        under.clear();
        for candidate in whole.candidates().iter().filter(|candidate| candidate.value > 0.0) {
            under.add_with(broader.row(candidate.index()), |_| candidate.value);
        }
        let mut rows = part.typed::<RelativeMeasures>();
        for (slot, candidate) in pool.candidates().iter().enumerate() {
            let row = &mut rows[slot];
            row.narrower = under.get(candidate.id);
            row.related = related.row(candidate.index()).iter().map(strength).sum();
            row.narrower_labels = narrower.span(candidate.index()).len() as f32;
            for parent in broader.row(candidate.index()) {
                row.broader = row.broader.max(strength(parent));
                row.siblings = row.siblings.max(under.get(parent.id) - candidate.value);
                row.sibling_examples = row.sibling_examples.max(narrower_examples[parent.index()]);
            }
        }
    }

    fn reasons(&self, _item: &Item, label: u32) -> Vec<Reason> {
        let is_relative = |leader: &&Entry| {
            self.source.of(leader.id).into_iter().flatten().any(|relative| relative.id == label)
        };
        self.leaders
            .iter()
            .filter(is_relative)
            .map(|leader| Reason { ground: Ground::Label(leader.id), weight: leader.value })
            .collect()
    }
}
