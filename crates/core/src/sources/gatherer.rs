//! Asks all sources about a block of items.

use super::common::{Common, LabelCounts, Standing};
use super::inquiry::{Inquiry, Workspace};
use super::kinds::{Fitted, SourceKind};
use super::source::Training;
use crate::evidence::{Measures, TableColumn};
use crate::features::{Binding, Item, Question};

/// The most items in a block. More let a source share more work, but its results leave the cache.
const BLOCK_ITEMS: usize = 512;
/// A block ends early at this [size](Item::size), so that huge items are held one at a time.
const BLOCK_SIZE: usize = 1 << 22;

/// The columns that are known before any source describes a candidate, for so many sources.
pub fn first_columns(sources: usize) -> Vec<TableColumn> {
    let common = Common::ALL.iter().map(|&measure| TableColumn { source: None, measure });
    let standing =
        |source| Standing::ALL.iter().map(move |&measure| TableColumn { source: Some(source), measure });
    common.chain((0..sources).flat_map(standing)).collect()
}

/// All the columns that a table has for sources of these kinds, in order. The [`first_columns`] lead.
pub fn columns(kinds: impl IntoIterator<Item = SourceKind>) -> Vec<TableColumn> {
    let kinds: Vec<SourceKind> = kinds.into_iter().collect();
    let mut columns = first_columns(kinds.len());
    for (source, kind) in kinds.into_iter().enumerate() {
        columns.extend(kind.measures().iter().map(|&measure| TableColumn { source: Some(source), measure }));
    }
    columns
}

impl Training<'_> {
    /// The [`columns`] for every copy of sources of these kinds.
    pub fn table_columns(&self, kinds: &[SourceKind]) -> Vec<TableColumn> {
        columns(kinds.iter().flat_map(|&kind| std::iter::repeat_n(kind, kind.copies(&self.material()))))
    }
}

/// Scratch space for one thread to ask the sources with.
pub struct Gatherer<'a> {
    block: Vec<Item>,
    workspace: Workspace<'a>,
}

impl<'a> Gatherer<'a> {
    /// `labels` bounds the ids of candidates, which outside scores can take past the model's own.
    pub fn new(
        sources: impl IntoIterator<Item = &'a Fitted>,
        counts: LabelCounts<'a>,
        labels: usize,
    ) -> Self {
        Self { block: Vec::new(), workspace: Workspace::new(sources, counts, labels) }
    }

    /// Featurises the first of `questions` as a block, and returns how many it took.
    fn fill_block(&mut self, binding: &Binding, questions: &[Question]) -> usize {
        let mut size = 0;
        let mut taken = 0;
        while taken < questions.len().min(BLOCK_ITEMS) && size < BLOCK_SIZE {
            if taken == self.block.len() {
                self.block.push(Item::default());
            }
            binding.featurise(questions[taken], &mut self.block[taken]);
            binding.embed(questions[taken], &mut self.block[taken]);
            size += self.block[taken].size();
            taken += 1;
        }
        taken
    }

    /// Hands `visit` an inquiry for each of `questions`, in order.
    pub fn for_each(
        &mut self,
        binding: &Binding,
        mut questions: &[Question],
        mut visit: impl FnMut(Inquiry<'_, 'a>),
    ) {
        while !questions.is_empty() {
            let taken = self.fill_block(binding, questions);
            let block = &mut self.block[..taken];
            self.workspace.search(block);
            for (index, item) in block.iter_mut().enumerate() {
                visit(Inquiry { question: questions[index], item, index, workspace: &mut self.workspace });
                // Otherwise each item of the block would keep the memory of the largest that it ever held.
                if item.size() > 16 * BLOCK_SIZE / BLOCK_ITEMS {
                    *item = Item::default();
                }
            }
            questions = &questions[taken..];
        }
    }
}
