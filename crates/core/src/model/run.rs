//! Labels any number of items in parallel. A promised precision is kept over them all.

use super::emitted::Emitted;
use super::labeller::{Labelled, Labeller};
use super::predictor::Predictor;
use super::selection::Selection;
use crate::features::Binding;
use crate::parallel::{Spares, in_ranges, pipeline};
use crate::rules::promise::Promise;
use crate::{Error, Result, Watch};
use std::ops::Range;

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

/// Some of a run's items, with what they got.
struct Part<'a> {
    rows: &'a [u32],
    labelled: Labelled,
}

impl<'a> Run<'a> {
    /// Gives `sink`, in order, what `finish` makes of each part at the selection's own gamma.
    fn for_each_part<T: Send, E: From<Error> + Send>(
        self,
        predictor: &Predictor,
        finish: impl Fn(Part<'a>) -> T + Sync,
        sink: impl FnMut(T) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        self.watch.begin("labelling", self.rows.len() as u64);
        let selection = Selection { precision: None, ..self.selection.for_items(self.binding).into_owned() };
        let labellers = Spares::default();
        let label = |range: Range<usize>| {
            self.watch.advance(range.len() as u64)?;
            let rows = &self.rows[range];
            let labelled = labellers
                .with(|| Labeller::new(predictor), |labeller| labeller.label(self.binding, rows, &selection));
            Ok(finish(Part { rows, labelled }))
        };
        in_ranges(self.rows.len(), label, sink)
    }

    /// The selection's promise, if it makes one, with the labels of all parts, which `keep` then gets.
    fn gather_promise(
        self,
        predictor: &Predictor,
        mut keep: impl FnMut(Part<'a>) + Send,
    ) -> Result<Option<Promise>> {
        let Some(mut promise) = self.selection.promise() else { return Ok(None) };
        let add = |part: Part<'a>| -> Result<()> {
            self.selection.add_to(&mut promise, part.labelled.labels.entries());
            keep(part);
            Ok(())
        };
        self.for_each_part(predictor, |part| part, add)?;
        Ok(Some(promise))
    }

    /// See [`Model::survey`](super::Model::survey).
    pub(super) fn survey(self, predictor: &Predictor) -> Result<Option<Promise>> {
        self.gather_promise(predictor, drop)
    }

    /// See [`Model::predict`](super::Model::predict).
    pub(super) fn predict<T: Send, E: From<Error> + Send>(
        self,
        predictor: &Predictor,
        format: impl Fn(&[u32], Labelled) -> T + Sync,
        mut sink: impl FnMut(T) -> Result<(), E> + Send,
    ) -> Result<Emitted, E> {
        let mut waiting = Vec::new();
        let settled =
            self.gather_promise(predictor, |part| waiting.push(part))?.map(|promise| promise.gamma());
        let mut total = Emitted { gamma: settled.or(self.selection.gamma()), ..Emitted::default() };
        let finish = |Part { rows, labelled }| {
            let emitted = labelled.emitted;
            (format(rows, labelled), emitted)
        };
        let count_and_sink = |(formatted, emitted): (T, Emitted)| {
            total.add(&emitted);
            sink(formatted)
        };
        match settled {
            None => self.for_each_part(predictor, finish, count_and_sink)?,
            Some(gamma) => {
                let selection = self.selection.settled(gamma);
                let cut =
                    |part: Part<'a>| Ok(finish(Part { labelled: part.labelled.cut(&selection), ..part }));
                pipeline(waiting.into_iter().map(Ok), cut, count_and_sink)?;
            }
        }
        Ok(total)
    }
}
