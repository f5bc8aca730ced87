//! Labels items from the model and their own inputs.

use super::Model;
use super::evidence::Gatherer;
use crate::Argument::Setting;
use crate::features::{Encoding, Item};
use crate::items::Items;
use crate::parallel::{Pool, in_ranges};
use crate::rules::calibrate::Scratch;
use crate::rules::cut::{Cut, gamma_for_precision};
use crate::rules::prune::prunes;
use crate::sparse::{Entry, Rows, rank};
use crate::{Error, Result, Watch, message};
use serde::Serialize;

/// Which of an item's candidates to emit.
#[derive(Clone)]
pub struct Selection {
    /// Whether the first source's ranking is used, rather than probabilities.
    pub(super) by_first: bool,
    /// How many labels to ask each source for.
    pub(super) depth: usize,
    /// The gamma that prunes labels or bounds probabilities.
    gamma: Option<f64>,
    /// The precision that is promised, if any. It was measured with all inputs and all labels.
    promise: Option<f64>,
    pub(super) top: usize,
    /// The labels that are never emitted, in rising order, and the names of those that the model lacks.
    pub(super) dropped: (Vec<u32>, Vec<String>),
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
    pub(super) model: &'a Model,
    pub(super) gatherer: Gatherer<'a>,
    pub(super) item: Item,
    scratch: Scratch,
}

impl Predictor<'_> {
    /// Sets `labels` to all candidates of the item in `row`, and to `also`, with their scores.
    pub(super) fn score(
        &mut self,
        encoding: &Encoding,
        row: usize,
        selection: &Selection,
        also: Option<u32>,
        labels: &mut Vec<Entry>,
    ) {
        encoding.encode(row, 0, &mut self.item);
        match self.model.calibration.as_ref().filter(|_| !selection.by_first) {
            Some(calibration) => {
                self.gatherer.gather(&self.item, selection.depth, also);
                calibration.apply(&self.gatherer.sheet, &mut self.scratch, labels);
            }
            None => self.gatherer.first(&self.item, selection.depth).clone_into(labels),
        }
    }

    /// Sets `labels` to what the item in `row` gets, best first. Returns whether it had any candidate.
    pub fn predict(
        &mut self,
        encoding: &Encoding,
        row: usize,
        selection: &Selection,
        labels: &mut Vec<Entry>,
    ) -> bool {
        self.score(encoding, row, selection, None, labels);
        let had_candidates = !labels.is_empty();
        labels.retain(|&label| {
            self.model.passes(encoding, selection, label) && !selection.drops(encoding, label.id)
        });
        if !selection.by_first {
            rank(labels, 0);
        }
        labels.truncate(selection.top);
        had_candidates
    }
}

impl Selection {
    /// The gamma for these items. Where a promise was not measured, only labels that keep it each on its own pass.
    pub(super) fn gamma(&self, encoding: &Encoding) -> Option<f64> {
        let least = self.promise.filter(|_| encoding.lacks_an_input).unwrap_or(0.0);
        self.gamma.map(|gamma| gamma.max(least))
    }

    pub(super) fn drops(&self, encoding: &Encoding, label: u32) -> bool {
        let (known, unknown) = &self.dropped;
        known.binary_search(&label).is_ok()
            || (!unknown.is_empty()
                && unknown.binary_search_by(|name| name.as_str().cmp(encoding.label(label))).is_ok())
    }
}

impl Model {
    /// Whether the rule lets a scored label through.
    pub(super) fn passes(&self, encoding: &Encoding, selection: &Selection, label: Entry) -> bool {
        let counts =
            || self.counts.as_ref().and_then(|counts| counts.get(label.index()).copied()).unwrap_or_default();
        selection.gamma(encoding).is_none_or(|gamma| {
            if selection.by_first { !prunes(counts(), gamma) } else { label.value >= gamma as f32 }
        })
    }

    /// The selection of all the first source's candidates, or of all that get a probability.
    pub(super) fn select_all(&self, by_first: bool) -> Selection {
        // Verdicts hold only for the candidates that they judged, so a new gamma keeps their number.
        let depth = if by_first {
            self.settings.candidates_for(self.settings.cut, self.dropped.len())
        } else {
            self.depth
        };
        Selection {
            by_first,
            depth,
            gamma: None,
            promise: None,
            top: usize::MAX,
            dropped: (self.dropped.to_vec(), Vec::new()),
        }
    }

    /// The selection that applies `cut`, or else the model's own, and never emits the labels in `drop`.
    pub fn select(&self, cut: Option<Cut>, drop: &[String]) -> Result<Selection> {
        let (cut, mut selection) =
            (cut.unwrap_or(self.summary.cut), self.select_all(self.calibration.is_none()));
        self.settings.check_cut(cut)?;
        let (known, unknown) = &mut selection.dropped;
        drop.iter().for_each(|name| {
            self.labels().find(name).map_or_else(|| unknown.push(name.clone()), |label| known.push(label))
        });
        known.sort_unstable();
        unknown.sort_unstable();
        match (cut, &self.curves) {
            (Cut::Top(top), _) => {
                let by_first = self.settings.candidates_for(Some(cut), known.len() + unknown.len());
                (selection.top, selection.depth) =
                    (top, if selection.by_first { by_first } else { self.depth.max(top) });
            }
            (Cut::Gamma(gamma), _) => selection.gamma = Some(gamma),
            (Cut::Precision(wanted), Some(curves)) => {
                let measured = curves.own().0[gamma_for_precision(curves.own(), wanted)?].0;
                (selection.gamma, selection.promise) =
                    (Some(if drop.is_empty() { measured } else { measured.max(wanted) }), Some(wanted));
            }
            (Cut::Precision(_), None) => {
                return Err(Error::Settings(message![Setting("precision"), " needs the rule `calibrate`"]));
            }
        }
        Ok(selection)
    }

    /// Prepares to label `items`.
    pub fn bind<'a>(&'a self, items: &'a Items) -> Result<Encoding<'a>> {
        self.encoder.check(items)?;
        Ok(self.encoder.bind(items))
    }

    /// A new predictor.
    pub fn predictor(&self) -> Predictor<'_> {
        let labels = if self.encoder.score_files > 0 { usize::MAX } else { self.labels().len() };
        let gatherer = Gatherer::new(&self.sources, (&self.examples, self.summary.examples), labels);
        Predictor { model: self, gatherer, item: Item::default(), scratch: Scratch::default() }
    }

    /// Labels the items in `rows`, a block at a time. `format` gets each block's rows and their
    /// labels, in parallel, and `sink` gets its results in order.
    pub fn predict<T: Send, E: From<Error> + Send>(
        &self,
        encoding: &Encoding,
        rows: &[u32],
        selection: &Selection,
        watch: &dyn Watch,
        format: impl Fn(&[u32], Rows) -> T + Sync,
        mut sink: impl FnMut(T) -> Result<(), E> + Send,
    ) -> Result<Emitted, E> {
        watch.begin("labelling", rows.len() as u64);
        let (pool, mut total) = (Pool::default(), Emitted::default());
        let label = |range: std::ops::Range<usize>| {
            watch.advance(range.len() as u64)?;
            let (mut block, mut labels, mut emitted) = (Rows::default(), Vec::new(), Emitted::default());
            pool.with(
                || self.predictor(),
                |predictor| {
                    for &row in &rows[range.clone()] {
                        let blank =
                            usize::from(!predictor.predict(encoding, row as usize, selection, &mut labels));
                        emitted.add(&Emitted {
                            items: 1,
                            labelled: usize::from(!labels.is_empty()),
                            blank,
                            labels: labels.len(),
                        });
                        block.push(&labels);
                    }
                },
            );
            Ok((format(&rows[range], block), emitted))
        };
        in_ranges(rows.len(), label, |(formatted, emitted)| {
            total.add(&emitted);
            sink(formatted)
        })?;
        Ok(total)
    }
}

impl Emitted {
    fn add(&mut self, other: &Emitted) {
        self.items += other.items;
        self.labelled += other.labelled;
        self.blank += other.blank;
        self.labels += other.labels;
    }
}
