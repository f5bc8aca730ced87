//! Asks all sources about a block of items: pools each item's candidates, and has them described.

use super::common::{self, Common, LabelCounts, Standing};
use super::kinds::{Fitted, SourceKind};
use super::source::{Findings, Request, Scorer, Training};
use crate::evidence::{CandidatePool, Measures, Table, TableColumn};
use crate::features::{Binding, Item, Question};
use crate::sparse::Entry;
use std::ops::Range;

/// The most items in a block. More let a source share more work, but its results leave the cache.
const BLOCK_ITEMS: usize = 512;
/// A block ends early at this [size](Item::size), so that huge items are held one at a time.
const BLOCK_SIZE: usize = 1 << 22;

/// All the columns that a table has for sources of these kinds, in order.
pub fn columns(kinds: impl IntoIterator<Item = SourceKind>) -> Vec<TableColumn> {
    let mut columns: Vec<_> =
        Common::ALL.iter().map(|&measure| TableColumn { source: None, measure }).collect();
    for (source, kind) in kinds.into_iter().enumerate() {
        let measures = Standing::ALL.iter().chain(kind.measures());
        columns.extend(measures.map(|&measure| TableColumn { source: Some(source), measure }));
    }
    columns
}

impl Training<'_> {
    /// The [`columns`] for every copy of sources of these kinds.
    pub fn table_columns(&self, kinds: &[SourceKind]) -> Vec<TableColumn> {
        columns(kinds.iter().flat_map(|&kind| std::iter::repeat_n(kind, kind.copies(&self.material()))))
    }
}

/// One source, as one thread asks it.
struct Member<'a> {
    source: &'a Fitted,
    scorer: Box<dyn Scorer + 'a>,
    /// What it proposed for the latest item.
    ranking: Vec<Entry>,
    standing_columns: Range<usize>,
    own_columns: Range<usize>,
}

/// What is reused from one item to the next.
struct Workspace<'a> {
    members: Vec<Member<'a>>,
    counts: LabelCounts<'a>,
    pool: CandidatePool,
    table: Table,
    by_strength: Vec<Entry>,
}

/// Scratch space for one thread to ask the sources with.
pub struct Gatherer<'a> {
    block: Vec<Item>,
    workspace: Workspace<'a>,
}

impl<'a> Gatherer<'a> {
    /// `labels` bounds the ids of candidates, which outside scores can take past the model's own.
    pub fn new(sources: &'a [Fitted], counts: LabelCounts<'a>, labels: usize) -> Self {
        let mut width = Common::ALL.len();
        let mut members = Vec::new();
        for source in sources {
            let standing_columns = width..width + Standing::ALL.len();
            let own_columns = standing_columns.end..standing_columns.end + source.kind().measures().len();
            width = own_columns.end;
            members.push(Member {
                source,
                scorer: source.scorer(),
                ranking: Vec::new(),
                standing_columns,
                own_columns,
            });
        }
        let pool = CandidatePool::new(labels);
        let workspace =
            Workspace { members, counts, pool, table: Table::new(width), by_strength: Vec::new() };
        Self { block: Vec::new(), workspace }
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
            for member in &mut self.workspace.members {
                member.scorer.search(block);
            }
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

/// One item of a block that the sources have searched.
pub struct Inquiry<'b, 'a> {
    /// What was asked.
    pub question: Question,
    /// The item.
    pub item: &'b Item,
    index: usize,
    workspace: &'b mut Workspace<'a>,
}

/// One source's part in a [`Pooled`].
pub struct Proposal<'b> {
    /// What it proposed, best first.
    pub ranking: &'b [Entry],
    /// What lies behind that.
    pub findings: &'b mut dyn Findings,
    /// The columns of its own measures in the table.
    pub columns: Range<usize>,
}

/// All that the sources say about one item.
pub struct Pooled<'b> {
    /// The candidates.
    pub pool: &'b CandidatePool,
    /// Their measures, in the order of [`columns`].
    pub table: &'b Table,
    /// What each source proposed.
    pub proposals: Vec<Proposal<'b>>,
}

impl<'a> Inquiry<'_, 'a> {
    /// How common each label is among the examples that the sources learned from.
    pub fn label_counts(&self) -> LabelCounts<'a> {
        self.workspace.counts
    }

    /// The best `limit` labels (0: all) of the first source alone.
    pub fn first_ranking(&mut self, limit: usize) -> &[Entry] {
        let Member { scorer, ranking, .. } = &mut self.workspace.members[0];
        ranking.clear();
        scorer.propose(Request { item: self.item, index: self.index, limit, pooled: &[] }, ranking);
        ranking
    }

    /// Pools each source's best `depth` labels with the `forced` ones, and has all sources describe them.
    pub fn pool(&mut self, depth: usize, forced: &[u32]) -> Pooled<'_> {
        let Workspace { members, counts, pool, table, by_strength } = &mut *self.workspace;
        pool.clear();
        let mut voters = 0.0;
        let mut proposals = Vec::with_capacity(members.len());
        let mut standings = Vec::with_capacity(members.len());
        for Member { source, scorer, ranking, standing_columns, own_columns } in members {
            let request =
                Request { item: self.item, index: self.index, limit: depth, pooled: pool.candidates() };
            ranking.clear();
            let findings = scorer.propose(request, ranking);
            // A running mean over the sources that have anything to say.
            let votes = !source.kind().follows() && !ranking.is_empty();
            if votes {
                voters += 1.0;
                pool.scale((voters - 1.0) / voters);
            }
            for label in &*ranking {
                pool.add(label.id, if votes { source.strength(label.value) / voters } else { 0.0 });
            }
            proposals.push(Proposal { ranking, findings, columns: own_columns.clone() });
            standings.push((*source, standing_columns.clone()));
        }
        for &label in forced {
            pool.add(label, 0.0);
        }

        table.reset(pool.candidates().len());
        for (proposal, (source, standing_columns)) in proposals.iter_mut().zip(standings) {
            describe_standing(source, proposal.ranking, pool, table, standing_columns);
            proposal.findings.describe(self.item, pool, table.part(proposal.columns.clone()));
        }
        common::describe(self.item, pool, *counts, by_strength, table.part(0..Common::ALL.len()));
        Pooled { pool, table, proposals }
    }
}

/// Fills in where each candidate stands in one source's ranking, and counts that source among its proposers.
fn describe_standing(
    source: &Fitted,
    ranking: &[Entry],
    pool: &CandidatePool,
    table: &mut Table,
    columns: Range<usize>,
) {
    let Some(best) = ranking.first() else { return };
    let best_strength = source.strength(best.value);
    let mut standings = table.part(columns.clone()).typed::<Standing>();
    for slot in 0..pool.candidates().len() {
        standings[slot].best_strength = best_strength;
    }
    for (label, rank) in ranking.iter().zip(1u32..) {
        let Some(slot) = pool.slot(label.id) else { continue };
        let standing = Standing {
            strength: source.strength(label.value),
            inverse_rank: 1.0 / rank as f32,
            best_strength,
        };
        table.part(columns.clone()).typed()[slot] = standing;
        table.part(0..Common::ALL.len()).typed::<Common>()[slot].proposers += 1.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_columns_share_a_name() {
        let columns = columns(SourceKind::ALL.iter().copied());
        let names: std::collections::HashSet<_> =
            columns.iter().map(|column| (column.source, column.measure.name)).collect();
        assert_eq!(names.len(), columns.len());
    }
}
