//! Labels a few items on one thread, from the model and their own inputs.

use super::emitted::Emitted;
use super::matching::level;
use super::predictor::Predictor;
use super::ranker::{Ranked, Ranker};
use super::selection::{Scoring, Selection};
use crate::features::{Binding, Question};
use crate::sources::Gatherer;
use crate::sparse::{Entry, Rows};

/// What some items got.
#[derive(Default)]
pub struct Labelled {
    /// For each item, its labels, best first.
    pub labels: Rows,
    /// For each item, the next best, if some are to be reviewed.
    pub to_review: Rows,
    /// Their counts.
    pub emitted: Emitted,
}

impl Labelled {
    /// Cuts one more item's ranking, and adds what is left.
    fn push(&mut self, ranking: &mut Vec<Entry>, selection: &Selection) {
        let to_review = selection.to_review(ranking);
        self.to_review.push(&to_review);
        self.emitted.to_review += to_review.len();
        selection.cut(ranking);
        self.labels.push(ranking);
        self.emitted.items += 1;
        self.emitted.labelled += usize::from(!ranking.is_empty());
        self.emitted.labels += ranking.len();
        self.emitted.confidence.add(level(ranking));
        if let Scoring::Probabilities { .. } = selection.scoring {
            for label in ranking {
                self.emitted.expected_precision.add(label.value);
            }
        }
    }

    /// What is left after a stricter cut.
    pub(super) fn cut(&self, selection: &Selection) -> Self {
        let Emitted { blank, shortened, .. } = self.emitted;
        let mut left =
            Self { emitted: Emitted { blank, shortened, ..Emitted::default() }, ..Self::default() };
        let mut ranking = Vec::new();
        for (labels, to_review) in self.labels.iter().zip(self.to_review.iter()) {
            labels.clone_into(&mut ranking);
            ranking.extend_from_slice(to_review);
            left.push(&mut ranking, selection);
        }
        left
    }
}

/// Scratch space for one thread to label items with.
pub struct Labeller<'a> {
    pub(super) gatherer: Gatherer<'a>,
    pub(super) ranker: Ranker<'a>,
}

impl<'a> Labeller<'a> {
    pub(super) fn new(predictor: &'a Predictor) -> Self {
        Self { gatherer: predictor.gatherer(), ranker: Ranker::new(predictor) }
    }

    /// Labels the items in `rows`. A promised precision is kept for each alone.
    pub fn label(&mut self, binding: &Binding, rows: &[u32], selection: &Selection) -> Labelled {
        let selection = selection.for_items(binding);
        let questions: Vec<Question> = rows.iter().copied().map(Question::about).collect();
        let mut labelled = Labelled::default();
        self.gatherer.for_each(binding, &questions, |mut inquiry| {
            let Ranked { labels: ranking, is_blank } =
                self.ranker.rank(&mut inquiry, binding, &selection, selection.need());
            labelled.emitted.blank += usize::from(is_blank);
            labelled.emitted.shortened += usize::from(inquiry.item.text.is_shortened);
            let own = selection.keeping_promise(ranking);
            labelled.push(ranking, &own);
        });
        labelled
    }
}
