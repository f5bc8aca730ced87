//! Streams what sources say about examples whose labels they never saw, to whoever asks.

use super::folds::Fold;
use crate::Result;
use crate::features::{Binding, Question};
use crate::parallel::{Spares, in_ranges};
use crate::sources::{Fitted, Gatherer, Inquiry, LabelCounts, SourceKind, Training, fit_all};
use std::ops::Range;

/// Someone who wants to know what the sources say about held-out examples.
pub(super) trait Asker: Sync {
    /// What it keeps of one inquiry.
    type Answer: Send;

    /// Whether the sources of this kind are to be asked.
    fn consults(&self, _kind: SourceKind) -> bool {
        true
    }

    /// What to ask about the example in `row`, which has this position in its fold.
    fn questions(&self, row: u32, _position: usize) -> impl Iterator<Item = Question> {
        std::iter::once(Question::about(row))
    }

    /// Takes what it needs from the sources. It may force labels into the pool. It runs on any thread.
    fn answer(&self, inquiry: Inquiry) -> Self::Answer;
}

/// Sources that never saw the held-out examples of one fold.
pub(super) struct FittedFold<'a> {
    /// What they learned from.
    pub training: Training<'a>,
    binding: &'a Binding<'a>,
    sources: Vec<Fitted>,
    label_counts: Vec<u32>,
}

impl<'a> FittedFold<'a> {
    /// Fits sources of these `kinds` on a fold of `all` examples.
    pub fn new(
        all: Training<'a>,
        binding: &'a Binding<'a>,
        kinds: &[SourceKind],
        fold: &'a Fold,
    ) -> Result<Self> {
        let training = Training { examples: &fold.fitted, asked: Some(&fold.held_out), ..all };
        Ok(Self {
            training,
            binding,
            sources: fit_all(kinds, &training)?,
            label_counts: training.label_counts(),
        })
    }

    /// The index of the first source of a kind.
    pub fn position(&self, kind: SourceKind) -> Option<usize> {
        self.sources.iter().position(|source| source.kind() == kind)
    }

    /// Gives `sink` the asker's answers on some held-out `rows`, in the order of those and of the questions on each.
    pub fn ask<A: Asker>(
        &self,
        asker: &A,
        rows: &[u32],
        mut sink: impl FnMut(A::Answer) + Send,
    ) -> Result<()> {
        let Training { watch, examples, .. } = self.training;
        let counts = LabelCounts { by_label: &self.label_counts, examples: examples.len() };
        let gatherers = Spares::default();
        let ask = |positions: Range<usize>| -> Result<Vec<A::Answer>> {
            watch.advance(positions.len() as u64)?;
            let questions: Vec<Question> =
                positions.flat_map(|position| asker.questions(rows[position], position)).collect();
            let mut answers = Vec::with_capacity(questions.len());
            gatherers.with(
                || Gatherer::new(self.sources.iter().filter(|source| asker.consults(source.kind())), counts),
                |gatherer| {
                    gatherer.for_each(self.binding, &questions, |inquiry| answers.push(asker.answer(inquiry)))
                },
            );
            Ok(answers)
        };
        watch.begin("judging held-out examples", rows.len() as u64);
        in_ranges(rows.len(), ask, |answers| {
            answers.into_iter().for_each(&mut sink);
            Ok(())
        })
    }
}
