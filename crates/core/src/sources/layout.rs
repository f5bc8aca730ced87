//! Where each measure lies in a table: first those that the gate reads, and then the rest.

use super::common::{Common, Standing};
use super::kinds::SourceKind;
use super::source::Training;
use crate::evidence::{Measure, Measures, TableColumn};
use std::ops::Range;

/// Where a source's measures lie in the table.
#[derive(Clone)]
pub struct SourceColumns {
    pub(super) standing: Range<usize>,
    /// See [`Source::GLANCES`](super::Source::GLANCES).
    pub glances: Range<usize>,
    /// See [`Source::Measures`](super::Source::Measures).
    pub measures: Range<usize>,
}

/// The columns of a table for some sources.
pub struct Layout {
    /// All of them, in order.
    pub columns: Vec<TableColumn>,
    first: usize,
    pub(super) of_sources: Vec<SourceColumns>,
}

impl Layout {
    /// For sources of these kinds.
    pub fn new(kinds: impl IntoIterator<Item = SourceKind>) -> Self {
        let kinds: Vec<SourceKind> = kinds.into_iter().collect();
        let mut layout = Self { columns: Vec::new(), first: 0, of_sources: Vec::new() };
        layout.add(None, Common::ALL);
        for (source, kind) in kinds.iter().enumerate() {
            let standing = layout.add(Some(source), Standing::ALL);
            let glances = layout.add(Some(source), kind.glances());
            layout.of_sources.push(SourceColumns { standing, glances, measures: 0..0 });
        }
        layout.first = layout.columns.len();
        for (source, kind) in kinds.iter().enumerate() {
            layout.of_sources[source].measures = layout.add(Some(source), kind.measures());
        }
        layout
    }

    fn add(&mut self, source: Option<usize>, measures: &[Measure]) -> Range<usize> {
        let start = self.columns.len();
        self.columns.extend(measures.iter().map(|&measure| TableColumn { source, measure }));
        start..self.columns.len()
    }

    /// The columns that are known before any source describes a candidate.
    pub fn first_columns(&self) -> &[TableColumn] {
        &self.columns[..self.first]
    }
}

impl Training<'_> {
    /// The layout for every copy of sources of these kinds.
    pub fn layout(&self, kinds: &[SourceKind]) -> Layout {
        Layout::new(kinds.iter().flat_map(|&kind| std::iter::repeat_n(kind, kind.copies(&self.material()))))
    }
}
