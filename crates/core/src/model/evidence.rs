//! Pools the sources' candidates for an item, and has each source describe them all.

use crate::features::Item;
use crate::items::Items;
use crate::rules::calibrate::Sheet;
use crate::sources::{Fitted, Measure, Scorer, Slate, SourceKind};
use crate::sparse::{Entry, rank};

/// The columns that belong to no source. The first is the network's constant.
const COMMON: [Measure; 12] = [
    Measure::linear("constant"),
    Measure::log("mean strength", 0.002),
    Measure::log("place", 1.0),
    Measure::log("best mean strength", 0.01),
    Measure::log("all mean strengths", 0.1),
    Measure::log("share of the examples", 1e-5),
    Measure::log("examples, up to 8", 0.5),
    Measure::log("edges", 0.5),
    Measure::log("known queries", 0.5),
    Measure::log("words", 1.0),
    Measure::log("vector entries", 1.0),
    Measure::linear("sources that propose it"),
];
/// The columns that every source has, ahead of its own.
const RANKING: [Measure; 3] =
    [Measure::log("strength", 0.002), Measure::log("1 / place", 0.01), Measure::log("best strength", 0.01)];

/// All columns, in order.
pub(super) fn measures(sources: &[Fitted]) -> Vec<Measure> {
    let own = sources.iter().flat_map(|source| RANKING.iter().chain(source.kind().measures()));
    COMMON.iter().chain(own).copied().collect()
}

/// The number of columns that sources of these kinds will have.
pub(super) fn width(kinds: &[SourceKind], items: &Items) -> usize {
    COMMON.len()
        + kinds.iter().map(|kind| kind.copies(items) * (RANKING.len() + kind.measures().len())).sum::<usize>()
}

/// Scratch space for one thread to gather evidence with.
pub(super) struct Gatherer<'a> {
    sources: &'a [Fitted],
    pub scorers: Vec<Box<dyn Scorer + 'a>>,
    /// Each source's ranking for the last item.
    pub rankings: Vec<Vec<Entry>>,
    /// Each source's first column.
    columns: Vec<usize>,
    pub measures: Vec<Measure>,
    floors: Vec<f32>,
    pub slate: Slate,
    pub sheet: Sheet,
    /// The examples of each label, and their number in all.
    counts: (&'a [u32], usize),
    order: Vec<Entry>,
}

impl<'a> Gatherer<'a> {
    /// `labels` bounds the ids of candidates, which outside scores can take past the model's own.
    pub fn new(sources: &'a [Fitted], counts: (&'a [u32], usize), labels: usize) -> Self {
        let measures = measures(sources);
        Self {
            sources,
            scorers: sources.iter().map(Fitted::scorer).collect(),
            rankings: vec![Vec::new(); sources.len()],
            columns: (0..sources.len()).map(|source| self::measures(&sources[..source]).len()).collect(),
            slate: Slate::new(labels, measures.len()),
            floors: measures.iter().map(|measure| measure.floor).collect(),
            measures,
            sheet: Sheet::default(),
            counts,
            order: Vec::new(),
        }
    }

    /// The first of the columns that a source writes itself.
    pub fn own_columns(&self, source: usize) -> usize {
        self.columns[source] + RANKING.len()
    }

    /// Asks the first source alone for its best `limit` labels.
    pub fn first(&mut self, item: &Item, limit: usize) -> &[Entry] {
        self.rankings[0].clear();
        self.scorers[0].rank(item, limit, &mut self.rankings[0]);
        &self.rankings[0]
    }

    /// Fills the slate and the sheet from each source's best `depth` labels, and the label `also`.
    pub fn gather(&mut self, item: &Item, depth: usize, also: Option<u32>) {
        let slate = &mut self.slate;
        slate.clear();
        let mut voters = 0.0;
        for (source, scorer) in self.scorers.iter_mut().enumerate() {
            let (ranking, follows) = (&mut self.rankings[source], self.sources[source].kind().follows());
            if follows {
                scorer.hear(&slate.candidates);
            }
            ranking.clear();
            scorer.rank(item, depth, ranking);
            let votes = !follows && !ranking.is_empty();
            if votes {
                voters += 1.0;
                slate.candidates.iter_mut().for_each(|candidate| candidate.value *= (voters - 1.0) / voters);
            }
            for (label, number) in ranking.iter().zip(1u32..) {
                let (place, strength) = (slate.enter(label.id), scorer.strength(label.value));
                slate.candidates[place].value += if votes { strength / voters } else { 0.0 };
                slate.column = COMMON.len() - 1;
                slate.row::<1>(place)[0] += 1.0;
                slate.column = self.columns[source];
                *slate.row(place) = [strength, 1.0 / number as f32];
            }
        }
        also.into_iter().for_each(|label| _ = slate.enter(label));
        for (source, scorer) in self.scorers.iter_mut().enumerate() {
            let best = self.rankings[source].first().map_or(0.0, |best| scorer.strength(best.value));
            slate.column = self.columns[source] + RANKING.len() - 1;
            slate.fill(|_| [best]);
            slate.column += 1;
            scorer.describe(item, slate);
        }
        self.describe_in_common(item);
        self.sheet.read(&self.slate, &self.floors);
    }

    fn describe_in_common(&mut self, item: &Item) {
        let (slate, (counts, examples)) = (&mut self.slate, self.counts);
        self.order.clone_from(&slate.candidates);
        rank(&mut self.order, 0);
        let (best, all) = (
            self.order.first().map_or(0.0, |best| best.value),
            self.order.iter().map(|label| label.value).sum(),
        );
        let [edges, queries, words, entries] =
            [item.degree, item.queries.len(), item.words.iter().len(), item.vector.len()]
                .map(|size| size as f32);
        slate.column = 0;
        for label in &self.order {
            // Equal strengths share a place, or the order of the labels' names would count as evidence.
            let ahead = self.order.partition_point(|other| other.value > label.value) as f32;
            let (place, count) =
                (slate.enter(label.id), counts.get(label.index()).map_or(0.0, |&count| count as f32));
            *slate.row(place) = [
                0.0,
                label.value,
                ahead,
                best,
                all,
                count / examples.max(1) as f32,
                count.min(8.0),
                edges,
                queries,
                words,
                entries,
            ];
        }
    }
}
