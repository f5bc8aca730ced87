//! Asks all sources about a block of items.

use super::common::LabelCounts;
use super::inquiry::{Inquiry, Workspace};
use super::kinds::Fitted;
use crate::features::{Binding, Item, Question};

/// The most items in a block. More let a source share more work, but its results leave the cache.
const BLOCK_ITEMS: usize = 512;
/// A block ends early at this [size](Item::size), so that huge items are held one at a time.
const BLOCK_SIZE: usize = 1 << 22;

/// Scratch space for one thread to ask the sources with.
pub struct Gatherer<'a> {
    block: Vec<Item>,
    workspace: Workspace<'a>,
}

impl<'a> Gatherer<'a> {
    /// One for some sources, which learned from examples with these `counts`.
    pub fn new(sources: impl IntoIterator<Item = &'a Fitted>, counts: LabelCounts<'a>) -> Self {
        Self { block: Vec::new(), workspace: Workspace::new(sources, counts) }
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
            for index in 0..taken {
                block[(index + 1) % taken].prefetch();
                self.workspace.prefetch(&block[index + 1..]);
                let item = &mut block[index];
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
