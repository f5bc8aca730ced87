//! Pools one item's candidates, and has all of them or only some described.

use super::common::{self, Common, LabelCounts, Standing};
use super::kinds::Fitted;
use super::layout::{Layout, SourceColumns};
use super::source::{Findings, Request, Scorer};
use crate::evidence::{CandidatePool, Measures, Table};
use crate::features::{Item, Question};
use crate::sparse::Entry;
use std::ops::Range;

/// One source, as one thread asks it.
struct Member<'a> {
    source: &'a Fitted,
    scorer: Box<dyn Scorer + 'a>,
    /// What it proposed for the latest item.
    ranking: Vec<Entry>,
    /// The slots of those labels, with their strengths.
    placed: Vec<Entry>,
    columns: SourceColumns,
}

/// What is reused from one item to the next.
pub(super) struct Workspace<'a> {
    members: Vec<Member<'a>>,
    counts: LabelCounts<'a>,
    pool: CandidatePool,
    standings: Table,
    chosen: CandidatePool,
    table: Table,
    strengths: Vec<f32>,
}

impl<'a> Workspace<'a> {
    pub fn new(sources: impl IntoIterator<Item = &'a Fitted>, counts: LabelCounts<'a>) -> Self {
        let sources: Vec<&Fitted> = sources.into_iter().collect();
        let layout = Layout::new(sources.iter().map(|source| source.kind()));
        let member = |(source, columns): (&'a Fitted, &SourceColumns)| Member {
            source,
            scorer: source.scorer(),
            ranking: Vec::new(),
            placed: Vec::new(),
            columns: columns.clone(),
        };
        let members = sources.into_iter().zip(&layout.of_sources).map(member).collect();
        Self {
            members,
            counts,
            pool: CandidatePool::default(),
            standings: Table::new(layout.first_columns().len()),
            chosen: CandidatePool::default(),
            table: Table::new(layout.columns.len()),
            strengths: Vec::new(),
        }
    }

    pub fn search(&mut self, block: &[Item]) {
        for member in &mut self.members {
            member.scorer.search(block);
        }
    }

    pub fn prefetch(&self, coming: &[Item]) {
        for member in &self.members {
            member.scorer.prefetch(coming);
        }
    }
}

/// One item of a block that the sources have searched.
pub struct Inquiry<'b, 'a> {
    /// What was asked.
    pub question: Question,
    /// The item.
    pub item: &'b Item,
    pub(super) index: usize,
    pub(super) workspace: &'b mut Workspace<'a>,
}

/// How far the sources are to look.
#[derive(Clone, Copy)]
pub struct Reach {
    /// How many labels each proposes.
    pub depth: usize,
    /// See [`Request::is_thorough`].
    pub is_thorough: bool,
}

impl Reach {
    /// The usual search.
    pub fn of(depth: usize) -> Self {
        Self { depth, is_thorough: false }
    }
}

/// One source's part in a pool.
pub struct Proposal<'b> {
    /// What it proposed, best first.
    pub ranking: &'b [Entry],
    /// What lies behind that.
    pub findings: &'b mut dyn Findings,
    /// Those of its measures.
    pub columns: SourceColumns,
}

/// An item's candidates, which are yet to be described.
pub struct Proposed<'b> {
    /// The candidates.
    pub pool: &'b CandidatePool,
    /// Their [first columns](Layout::first_columns).
    pub standings: &'b Table,
    item: &'b Item,
    proposals: Vec<Proposal<'b>>,
    chosen: &'b mut CandidatePool,
    table: &'b mut Table,
}

/// Some candidates with all their measures, in the order of the [`Layout`].
pub struct Described<'b> {
    /// The candidates.
    pub pool: &'b CandidatePool,
    /// Their measures.
    pub table: &'b Table,
}

/// All that the sources say about one item.
pub struct Pooled<'b> {
    /// The candidates.
    pub pool: &'b CandidatePool,
    /// Their measures, in the order of the [`Layout`].
    pub table: &'b Table,
    /// What each source proposed.
    pub proposals: Vec<Proposal<'b>>,
}

impl<'b> Proposed<'b> {
    /// Has the sources describe the candidates in some slots, in that order.
    pub fn describe(&mut self, slots: &[usize]) -> Described<'_> {
        self.chosen.clear();
        for &slot in slots {
            let candidate = self.pool.candidates()[slot];
            self.chosen.add(candidate.id, candidate.value);
        }
        self.table.start_from(slots.iter().map(|&slot| self.standings.row(slot)));
        for Proposal { findings, columns, .. } in &mut self.proposals {
            findings.describe(self.item, self.chosen, self.pool, self.table.part(columns.measures.clone()));
        }
        Described { pool: self.chosen, table: self.table }
    }

    /// Has them describe all.
    pub fn describe_all(mut self) -> Pooled<'b> {
        self.describe(&Vec::from_iter(0..self.pool.candidates().len()));
        Pooled { pool: self.pool, table: self.table, proposals: self.proposals }
    }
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
        let request = Request { item: self.item, index: self.index, limit, is_thorough: false, pooled: &[] };
        scorer.propose(request, ranking);
        ranking
    }

    /// Pools each source's best labels with the `forced` ones.
    pub fn propose(&mut self, Reach { depth, is_thorough }: Reach, forced: &[u32]) -> Proposed<'_> {
        let Workspace { members, counts, pool, standings, chosen, table, strengths } = &mut *self.workspace;
        let item = self.item;
        pool.clear();
        let mut voters = 0.0;
        let mut proposals = Vec::with_capacity(members.len());
        let mut all_placed = Vec::with_capacity(members.len());
        for Member { source, scorer, ranking, placed, columns } in members {
            let request =
                Request { item, index: self.index, limit: depth, is_thorough, pooled: pool.candidates() };
            ranking.clear();
            let findings = scorer.propose(request, ranking);
            // A running mean over the sources that have anything to say.
            let votes = !source.kind().follows() && !ranking.is_empty();
            if votes {
                voters += 1.0;
                pool.scale((voters - 1.0) / voters);
            }
            placed.clear();
            for label in &*ranking {
                let strength = source.strength(label.value);
                let slot = pool.add(label.id, if votes { strength / voters } else { 0.0 });
                placed.push(Entry::new(slot as u32, strength));
            }
            all_placed.push(&placed[..]);
            proposals.push(Proposal { ranking, findings, columns: columns.clone() });
        }
        for &label in forced {
            pool.add(label, 0.0);
        }

        standings.reset(pool.candidates().len());
        for (Proposal { findings, columns, .. }, placed) in proposals.iter_mut().zip(all_placed) {
            describe_standing(placed, pool, standings, columns.standing.clone());
            findings.glance(pool, standings.part(columns.glances.clone()));
        }
        common::describe(item, pool, *counts, strengths, standings.part(0..Common::ALL.len()));
        Proposed { pool, standings, item, proposals, chosen, table }
    }

    /// Pools each source's best `depth` labels with the `forced` ones, and has all sources describe them.
    pub fn pool(&mut self, depth: usize, forced: &[u32]) -> Pooled<'_> {
        self.propose(Reach::of(depth), forced).describe_all()
    }
}

/// Fills in where each candidate stands in one source's ranking, and counts that source among its proposers.
fn describe_standing(placed: &[Entry], pool: &CandidatePool, table: &mut Table, columns: Range<usize>) {
    let Some(best) = placed.first() else { return };
    let mut standings = table.part(columns).typed::<Standing>();
    for slot in 0..pool.candidates().len() {
        standings[slot].best_strength = best.value;
    }
    for (label, rank) in placed.iter().zip(1u32..) {
        standings[label.index()] =
            Standing { strength: label.value, inverse_rank: 1.0 / rank as f32, best_strength: best.value };
    }
    let mut common = table.part(0..Common::ALL.len()).typed::<Common>();
    for label in placed {
        common[label.index()].proposers += 1.0;
    }
}
