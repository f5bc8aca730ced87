//! Labels items from the model and their own inputs, a block at a time.

use super::predictor::Predictor;
use super::saved::Model;
use super::selection::{Scoring, Selection};
use crate::evidence::{ColumnReader, Evidence};
use crate::features::{Binding, Question};
use crate::parallel::{Spares, in_ranges};
use crate::rules::calibrate::Scratch;
use crate::sources::{Gatherer, Inquiry};
use crate::sparse::{Entry, Rows, rank};
use crate::{Error, Result, Watch};
use serde::Serialize;
use std::ops::Range;

/// What a run of predictions emitted.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Emitted {
    /// The number of items asked about.
    pub items: usize,
    /// Those that got a label.
    pub labelled: usize,
    /// Those with no input that the model knows.
    pub blank: usize,
    /// The number of labels emitted.
    pub labels: usize,
}

impl Emitted {
    fn add(&mut self, other: &Emitted) {
        self.items += other.items;
        self.labelled += other.labelled;
        self.blank += other.blank;
        self.labels += other.labels;
    }
}

/// What some items got.
#[derive(Default)]
pub struct Labelled {
    /// For each item, its labels, best first.
    pub labels: Rows,
    /// Their counts.
    pub emitted: Emitted,
}

/// Scores one item after another.
pub(super) struct Ranker<'a> {
    pub predictor: &'a Predictor,
    columns: Option<ColumnReader>,
    evidence: Evidence,
    scratch: Scratch,
    ranking: Vec<Entry>,
}

impl Ranker<'_> {
    /// All of an item's candidates with their scores, best first.
    pub fn rank(&mut self, inquiry: &mut Inquiry, scoring: Scoring) -> &mut Vec<Entry> {
        match (scoring, self.predictor.calibration.as_ref().zip(self.columns.as_ref())) {
            (Scoring::Probabilities { depth }, Some((calibration, columns))) => {
                let pooled = inquiry.pool(depth, &[]);
                columns.read(pooled.pool, pooled.table, &mut self.evidence);
                calibration.apply(&self.evidence, &mut self.scratch, &mut self.ranking);
                rank(&mut self.ranking, 0);
            }
            (Scoring::FirstSource { limit } | Scoring::Probabilities { depth: limit }, _) => {
                inquiry.first_ranking(limit).clone_into(&mut self.ranking);
            }
        }
        &mut self.ranking
    }
}

/// Scratch space for one thread to label items with.
pub struct Labeller<'a> {
    pub(super) gatherer: Gatherer<'a>,
    pub(super) ranker: Ranker<'a>,
}

impl<'a> Labeller<'a> {
    fn new(predictor: &'a Predictor) -> Self {
        let ranker = Ranker {
            predictor,
            columns: predictor.column_reader(),
            evidence: Evidence::default(),
            scratch: Scratch::default(),
            ranking: Vec::new(),
        };
        Self { gatherer: predictor.gatherer(), ranker }
    }

    /// Labels the items in `rows`.
    pub fn label(&mut self, binding: &Binding, rows: &[u32], selection: &Selection) -> Labelled {
        let questions: Vec<Question> = rows.iter().copied().map(Question::about).collect();
        let mut labelled = Labelled::default();
        self.gatherer.for_each(binding, &questions, |mut inquiry| {
            let ranking = self.ranker.rank(&mut inquiry, selection.scoring);
            let blank = usize::from(ranking.is_empty());
            selection.cut(binding, ranking);
            labelled.labels.push(ranking);
            labelled.emitted.add(&Emitted {
                items: 1,
                labelled: usize::from(!ranking.is_empty()),
                blank,
                labels: ranking.len(),
            });
        });
        labelled
    }
}

/// Items to label, and how.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// The items.
    pub binding: &'a Binding<'a>,
    /// The rows of those to label.
    pub rows: &'a [u32],
    /// Which labels to emit.
    pub selection: &'a Selection,
    /// Follows the work.
    pub watch: &'a dyn Watch,
}

impl Predictor {
    /// See [`Model::predict`].
    pub fn predict<T: Send, E: From<Error> + Send>(
        &self,
        Run { binding, rows, selection, watch }: Run,
        format: impl Fn(&[u32], Rows) -> T + Sync,
        mut sink: impl FnMut(T) -> Result<(), E> + Send,
    ) -> Result<Emitted, E> {
        watch.begin("labelling", rows.len() as u64);
        let labellers = Spares::default();
        let label = |range: Range<usize>| {
            watch.advance(range.len() as u64)?;
            let rows = &rows[range];
            let labelled =
                labellers.with(|| Labeller::new(self), |labeller| labeller.label(binding, rows, selection));
            Ok((format(rows, labelled.labels), labelled.emitted))
        };
        let mut total = Emitted::default();
        in_ranges(rows.len(), label, |(formatted, emitted)| {
            total.add(&emitted);
            sink(formatted)
        })?;
        Ok(total)
    }
}

impl Model {
    /// A new labeller.
    pub fn labeller(&self) -> Labeller<'_> {
        Labeller::new(&self.predictor)
    }

    /// Labels items in parallel. `format` gets the rows of some items and their labels, on any
    /// thread, and `sink` gets its results in order.
    pub fn predict<T: Send, E: From<Error> + Send>(
        &self,
        run: Run,
        format: impl Fn(&[u32], Rows) -> T + Sync,
        sink: impl FnMut(T) -> Result<(), E> + Send,
    ) -> Result<Emitted, E> {
        self.predictor.predict(run, format, sink)
    }
}
