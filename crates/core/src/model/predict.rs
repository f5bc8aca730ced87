//! Labels items from the model and their own inputs.

use super::Model;
use crate::features::Item;
use crate::items::Items;
use crate::parallel::{Pool, in_ranges};
use crate::rules::cut::Cut;
use crate::rules::prune::prunes;
use crate::sources::Scorer;
use crate::sparse::{Entry, Rows};
use crate::{Error, Result, Watch};
use serde::Serialize;

/// Which of an item's candidates to emit.
pub struct Selection {
    cut: Cut,
    /// How many labels to ask the source for.
    candidates: usize,
    /// Whether each label is barred.
    barred: Vec<bool>,
}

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

/// Scratch space for one thread to predict with.
pub struct Predictor<'a> {
    scorers: Vec<Box<dyn Scorer + 'a>>,
}

impl Predictor<'_> {
    /// Fills `labels` with what the item gets, best first.
    pub fn predict(&mut self, item: &Item, selection: &Selection, labels: &mut Vec<Entry>) {
        labels.clear();
        if item.is_blank() {
            return;
        }
        self.scorers[0].rank(item, selection.candidates, labels);
        labels.retain(|label| !selection.barred[label.index()]);
        if let Cut::Top(top) = selection.cut {
            labels.truncate(top);
        }
    }
}

impl Model {
    /// The selection that applies `cut`, or else the model's own, and never emits the labels in `drop`.
    pub fn select(&self, cut: Option<Cut>, drop: &[String]) -> Result<Selection> {
        let cut = cut.unwrap_or(self.summary.cut);
        self.settings.check_cut(cut)?;
        let mut barred = match cut {
            Cut::Gamma(gamma) => self.counts.iter().map(|&counts| prunes(counts, gamma)).collect(),
            Cut::Top(_) => vec![false; self.labels.len()],
        };
        let named = drop.iter().filter_map(|name| self.labels.find(name));
        self.dropped.iter().copied().chain(named).for_each(|label| barred[label as usize] = true);
        // Verdicts hold only for the candidates that they judged, so a new gamma keeps their number.
        let candidates = match cut {
            Cut::Top(_) => self.settings.candidates_for(Some(cut), self.dropped.len() + drop.len()),
            _ => self.settings.candidates_for(self.settings.cut, self.dropped.len()),
        };
        Ok(Selection { cut, candidates, barred })
    }

    /// A new predictor.
    pub fn predictor(&self) -> Predictor<'_> {
        Predictor { scorers: self.sources.iter().map(|source| source.scorer()).collect() }
    }

    /// Labels the items in `rows`, a block at a time. `format` gets each block's rows and their
    /// labels, in parallel, and `sink` gets its results in order.
    pub fn predict<T: Send, E: From<Error> + Send>(
        &self,
        items: &Items,
        rows: &[u32],
        selection: &Selection,
        watch: &dyn Watch,
        format: impl Fn(&[u32], Rows) -> T + Sync,
        mut sink: impl FnMut(T) -> Result<(), E> + Send,
    ) -> Result<Emitted, E> {
        watch.begin("labelling", rows.len() as u64);
        let (encoding, pool, mut total) = (self.encoder.bind(items), Pool::default(), Emitted::default());
        in_ranges(
            rows.len(),
            |range| {
                watch.advance(range.len() as u64)?;
                let (mut block, mut emitted) = (Rows::default(), Emitted::default());
                pool.with(
                    || (self.predictor(), Item::default(), Vec::new()),
                    |(predictor, item, labels)| {
                        for &row in &rows[range.clone()] {
                            encoding.encode(row as usize, item);
                            predictor.predict(item, selection, labels);
                            emitted.count(item, labels);
                            block.push(labels);
                        }
                    },
                );
                Ok((format(&rows[range], block), emitted))
            },
            |(formatted, emitted)| {
                total.add(&emitted);
                sink(formatted)
            },
        )?;
        Ok(total)
    }
}

impl Emitted {
    fn count(&mut self, item: &Item, labels: &[Entry]) {
        let (labelled, blank) = (usize::from(!labels.is_empty()), usize::from(item.is_blank()));
        self.add(&Emitted { items: 1, labelled, blank, labels: labels.len() });
    }

    fn add(&mut self, other: &Emitted) {
        self.items += other.items;
        self.labelled += other.labelled;
        self.blank += other.blank;
        self.labels += other.labels;
    }
}
