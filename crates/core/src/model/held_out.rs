//! Streams what sources say about examples whose labels they never saw, to whoever asks.

use super::folds::Fold;
use crate::Result;
use crate::features::{Binding, Question};
use crate::parallel::{Spares, in_ranges};
use crate::sources::{Gatherer, Inquiry, LabelCounts, SourceKind, Training, fit_all};
use std::ops::Range;

/// Someone who wants to know what the sources say about held-out examples.
pub(super) trait Asker: Sync {
    /// What it keeps of one inquiry.
    type Answer: Send;

    /// What to ask about the example in `row`, which has this position in its fold.
    fn questions(&self, row: u32, position: usize) -> impl Iterator<Item = Question>;

    /// Takes what it needs from the sources. It may force labels into the pool. It runs on any thread.
    fn answer(&self, inquiry: Inquiry) -> Self::Answer;
}

/// The sources to fit on each fold.
#[derive(Clone, Copy)]
pub(super) struct CrossValidation<'a> {
    /// All examples.
    pub training: Training<'a>,
    pub binding: &'a Binding<'a>,
    pub kinds: &'a [SourceKind],
    pub folds: &'a [Fold],
}

impl CrossValidation<'_> {
    /// Gives `sink` the asker's answers in the order of the folds' examples, and of the questions on each.
    pub fn stream<A: Asker>(&self, asker: &A, mut sink: impl FnMut(A::Answer) + Send) -> Result<()> {
        let watch = self.training.watch;
        for Fold { fitted, held_out, .. } in self.folds {
            let training = Training { examples: fitted, asked: Some(held_out), ..self.training };
            let sources = fit_all(self.kinds, &training)?;
            let counts = LabelCounts { by_label: &training.label_counts(), examples: fitted.len() };
            let gatherers = Spares::default();
            let ask = |positions: Range<usize>| -> Result<Vec<A::Answer>> {
                watch.advance(positions.len() as u64)?;
                let questions: Vec<Question> =
                    positions.flat_map(|position| asker.questions(held_out[position], position)).collect();
                let mut answers = Vec::with_capacity(questions.len());
                gatherers.with(
                    || Gatherer::new(&sources, counts, training.labels.len()),
                    |gatherer| {
                        gatherer
                            .for_each(self.binding, &questions, |inquiry| answers.push(asker.answer(inquiry)))
                    },
                );
                Ok(answers)
            };
            watch.begin("judging held-out examples", held_out.len() as u64);
            in_ranges(held_out.len(), ask, |answers| {
                answers.into_iter().for_each(&mut sink);
                Ok(())
            })?;
        }
        Ok(())
    }
}
