//! Gathers the evidence on one held-out example: for the labels that it may lack, and against those that it has.

use super::advice::{Advice, CompanionMeasures};
use super::companions::Companions;
use crate::evidence::{Column, ColumnReader, Evidence, Measures, Table, TableColumn};
use crate::model::held_out::Asker;
use crate::parallel::Spares;
use crate::rules::calibrate::Case;
use crate::sources::{Inquiry, Pooled, Training};
use crate::sparse::{Entry, to_set};
use rand::prelude::*;

/// Decoys are common labels, or those of similar items.
pub(super) const DECOY_KINDS: usize = 2;
/// The decoys of each kind for an example.
const DECOYS: usize = 2;
/// The strength that the rule of doubts starts from, which is the same for all.
const EVEN_STRENGTH: f32 = 0.5;

/// The columns that both rules read: the sources', and then the companions'.
pub(super) struct Readers {
    pub columns: Vec<Column>,
    of_sources: ColumnReader,
    of_companions: ColumnReader,
}

impl Readers {
    pub fn new(of_sources: &[TableColumn]) -> Self {
        let of_companions: Vec<_> =
            CompanionMeasures::ALL.iter().map(|&measure| TableColumn { source: None, measure }).collect();
        let mut columns = Vec::new();
        let [of_sources, of_companions] = [of_sources, &of_companions].map(|available| {
            let own: Vec<Column> = available.iter().filter_map(TableColumn::for_new_rule).collect();
            columns.extend_from_slice(&own);
            ColumnReader::new(&own, available).expect("each column is among those that it came from")
        });
        Self { columns, of_sources, of_companions }
    }
}

/// The evidence on one example.
pub(super) struct Inspection {
    /// Every label that would be proposed if it were hidden. The known ones are the hits.
    pub gaps: Case,
    /// For each kind of decoy: its known labels, and any such decoys, which are the hits.
    pub doubts: [Case; DECOY_KINDS],
}

/// Asks about the held-out examples of one fold.
pub(super) struct Auditor<'a> {
    pub training: Training<'a>,
    /// The index of the source `neighbours`, if there is one.
    pub neighbours: Option<usize>,
    pub companions: &'a Companions<'a>,
    pub readers: &'a Readers,
    pub depth: usize,
    pub plants_decoys: bool,
    pub advice: Spares<Advice<'a>>,
}

/// The sources' and the companions' columns for each slot of a pool.
struct Described {
    of_sources: Evidence,
    of_companions: Evidence,
}

impl Described {
    /// The evidence for some slots, each with the strength that is given for it.
    fn select(&self, slots: impl Iterator<Item = usize>, strength: impl Fn(usize) -> f32) -> Evidence {
        let mut evidence = Evidence::default();
        for slot in slots {
            evidence.candidates.push(Entry::new(self.of_sources.candidates[slot].id, strength(slot)));
            for part in [&self.of_sources, &self.of_companions] {
                let columns = part.values.len() / part.candidates.len();
                evidence.values.extend_from_slice(&part.values[slot * columns..][..columns]);
            }
        }
        evidence
    }
}

impl Auditor<'_> {
    /// Wrong labels as a cataloguer's slip might give them: those of similar items, by their votes.
    fn similar_decoys(
        &self,
        pooled: &Pooled,
        advice: &Advice,
        known: &[Entry],
        random: &mut impl Rng,
    ) -> Vec<Entry> {
        let mut votes: Vec<Entry> = match self.neighbours {
            Some(source) => pooled.proposals[source].ranking.to_vec(),
            None => advice.votes.entries().filter(|vote| pooled.pool.slot(vote.id).is_some()).collect(),
        };
        votes.retain(|vote| !known.iter().any(|label| label.id == vote.id));
        (0..DECOYS).filter_map(|_| votes.choose_weighted(random, |vote| vote.value).ok().copied()).collect()
    }

    fn inspect(&self, inquiry: &mut Inquiry, advice: &mut Advice) -> Inspection {
        let Training { truth, seed, .. } = self.training;
        let row = inquiry.question.row;
        let known = truth.row(row as usize);
        let ids = || known.iter().map(|label| label.id);
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed ^ u64::from(row) << 32);
        let decoy_count = if self.plants_decoys { DECOYS } else { 0 };
        let mut decoys: Vec<Entry> = truth.entries().sample(&mut random, decoy_count).copied().collect();
        decoys.retain(|decoy| !truth.contains(row as usize, decoy.id));

        advice.begin(&inquiry.item.vector);
        let advised = advice.consult(ids(), self.depth);
        let forced: Vec<u32> = advised.iter().chain(known).chain(&decoys).map(|label| label.id).collect();
        let pooled = inquiry.pool(self.depth, &forced);
        let candidates = pooled.pool.candidates();
        let slot_of = |label: &Entry| pooled.pool.slot(label.id);
        let similar = self.plants_decoys.then(|| self.similar_decoys(&pooled, advice, known, &mut random));
        let decoys = [decoys, similar.unwrap_or_default()];
        let mut is_proposed = vec![false; candidates.len()];
        for slot in
            pooled.proposals.iter().flat_map(|proposal| proposal.ranking).chain(&advised).filter_map(slot_of)
        {
            is_proposed[slot] = true;
        }

        let mut table = Table::new(CompanionMeasures::ALL.len());
        table.reset(candidates.len());
        let mut rows = table.part(0..CompanionMeasures::ALL.len()).typed::<CompanionMeasures>();
        for (slot, candidate) in candidates.iter().enumerate() {
            rows[slot] = advice.describe(candidate.id);
        }
        // A known label is described, and proposed or not, as if it alone were hidden.
        for (label, slot) in ids().zip(known.iter().filter_map(slot_of)) {
            let advised = advice.consult(ids().filter(|&other| other != label), self.depth);
            is_proposed[slot] |= advised.iter().any(|advised| advised.id == label);
            rows[slot] = advice.describe(label);
        }
        let strengths: Vec<f32> = (0..candidates.len())
            .map(|slot| candidates[slot].value.midpoint(rows[slot].best_rate.min(1.0)))
            .collect();

        let mut described = Described { of_sources: Evidence::default(), of_companions: Evidence::default() };
        self.readers.of_sources.read(pooled.pool, pooled.table, &mut described.of_sources);
        self.readers.of_companions.read(pooled.pool, &table, &mut described.of_companions);
        let gaps =
            described.select((0..candidates.len()).filter(|&slot| is_proposed[slot]), |slot| strengths[slot]);
        let doubts = decoys.map(|mut decoys| {
            to_set(&mut decoys);
            let evidence =
                described.select(known.iter().chain(&decoys).filter_map(slot_of), |_| EVEN_STRENGTH);
            Case::new(evidence, &decoys, |_| false)
        });
        Inspection { gaps: Case::new(gaps, known, |label| self.has_record(label)), doubts }
    }

    pub fn has_record(&self, label: u32) -> bool {
        self.companions.counts[label as usize] > 0
    }
}

impl Asker for Auditor<'_> {
    type Answer = Inspection;

    fn answer(&self, mut inquiry: Inquiry) -> Inspection {
        self.advice.with(|| Advice::new(self.companions), |advice| self.inspect(&mut inquiry, advice))
    }
}
