//! An item's words, queries and given features as one sparse vector.
//!
//! Words and queries are weighted by TF-IDF. Each of the three parts gets unit length, and then the
//! whole does, so that a part that an item lacks leaves the others at full strength.

use super::item::Item;
use super::weighting::{Frequency, Rarity, normalise};
use crate::items::{Items, Texts};
use crate::parallel::{Spares, in_ranges};
use crate::sparse::{Entry, Matrix};
use crate::store::Array;
use crate::text::{Term, TermCount, TermTable, TermTableBuilder, Tokenisation};
use crate::{Error, Result, Watch};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Up to this many columns of given features cost too little to be worth renumbering.
const FEW_COLUMNS: usize = 1 << 16;

/// The columns of the given features.
#[derive(Clone, Serialize, Deserialize)]
enum FeatureColumns {
    /// Those below this number, as they are.
    Below(u32),
    /// Those listed, in rising order, renumbered: one huge index must not cost memory.
    Listed(Array<u32>),
}

impl FeatureColumns {
    fn fit(features: &Matrix, examples: usize) -> Self {
        let used = || features.rows().take(examples).flatten().map(|entry| entry.id);
        let width = used().max().map_or(0, |id| id as usize + 1);
        if width <= used().count().max(FEW_COLUMNS) {
            return Self::Below(width as u32);
        }
        let mut listed: Vec<u32> = used().collect();
        listed.sort_unstable();
        listed.dedup();
        Self::Listed(listed.into())
    }

    fn len(&self) -> usize {
        match self {
            Self::Below(width) => *width as usize,
            Self::Listed(listed) => listed.len(),
        }
    }

    #[inline]
    fn column(&self, feature: u32) -> Option<u32> {
        match self {
            Self::Below(width) => (feature < *width).then_some(feature),
            Self::Listed(listed) => listed.binary_search(&feature).ok().map(|column| column as u32),
        }
    }

    fn feature(&self, column: usize) -> u32 {
        match self {
            Self::Below(_) => column as u32,
            Self::Listed(listed) => listed[column],
        }
    }
}

/// What a column of a vector stands for.
pub enum Origin<'a> {
    /// A word of the item, or its stem.
    Word(&'a str),
    /// A query, by id.
    Query(u32),
    /// A given feature, by the user's index.
    Feature(u32),
}

/// What turns items into vectors: terms first, then queries, then given features.
#[derive(Clone, Serialize, Deserialize)]
pub struct Vectoriser {
    /// How texts are cut.
    pub tokenisation: Tokenisation,
    /// The terms of the examples' texts.
    pub term_table: TermTable,
    terms: Rarity,
    queries: Rarity,
    features: FeatureColumns,
}

/// What some texts hold.
#[derive(Default)]
struct Contents {
    /// The distinct terms of each, one text after another.
    terms: Vec<Term>,
    /// The number of words of each.
    lengths: Vec<u32>,
}

/// Counts in `table` the texts of the first `examples` items, and returns their numbers of words.
fn count_terms(
    texts: &Texts,
    examples: usize,
    table: &mut TermTableBuilder,
    watch: &dyn Watch,
) -> Result<Vec<u32>> {
    watch.begin("counting words", examples as u64);
    let tokenisation = Tokenisation::default();
    let spare_items = Spares::default();
    let read = |rows: Range<usize>| -> Result<Contents> {
        watch.advance(rows.len() as u64)?;
        let mut contents = Contents::default();
        spare_items.with(Item::default, |item| {
            for row in rows {
                tokenisation.read(texts.get(row), &mut item.text);
                contents.lengths.push(item.text.terms.len() as u32);
                contents
                    .terms
                    .extend(tokenisation.count(&item.text, &mut item.sorted_terms).map(|found| found.term));
            }
        });
        Ok(contents)
    };
    let mut lengths = Vec::with_capacity(examples);
    in_ranges(examples, read, |contents| {
        table.count(&contents.terms);
        lengths.extend(contents.lengths);
        Ok(())
    })?;
    Ok(lengths)
}

impl Vectoriser {
    pub(super) fn fit(
        items: &Items,
        examples: usize,
        query_counts: &[u32],
        watch: &dyn Watch,
    ) -> Result<Self> {
        let mut table = TermTableBuilder::default();
        let lengths =
            items.texts.as_ref().map(|texts| count_terms(texts, examples, &mut table, watch)).transpose()?;
        let tokenisation = Tokenisation::default().for_texts_of(lengths.unwrap_or_default());
        let (term_table, term_counts) = table.finish();
        let features = items.features.as_ref().map(|features| FeatureColumns::fit(features, examples));
        let vectoriser = Self {
            tokenisation,
            term_table,
            terms: Rarity::new(&term_counts, examples),
            queries: Rarity::new(query_counts, examples),
            features: features.unwrap_or(FeatureColumns::Below(0)),
        };
        if vectoriser.width() > i32::MAX as usize {
            let problem =
                format!("there are more than the limit of {} words, queries and features", i32::MAX);
            return Err(Error::Data(problem.into()));
        }
        Ok(vectoriser)
    }

    /// The columns of terms are those below this.
    pub fn terms(&self) -> usize {
        self.terms.len()
    }

    /// The columns of queries, in the order of their ids.
    pub fn queries(&self) -> Range<usize> {
        self.terms()..self.terms() + self.queries.len()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.queries().end + self.features.len()
    }

    /// What a column of `item`'s vector stands for.
    pub fn origin<'a>(&self, column: u32, item: &'a Item) -> Origin<'a> {
        let queries = self.queries();
        if let Some(column) = (column as usize).checked_sub(queries.end) {
            return Origin::Feature(self.features.feature(column));
        }
        if let Some(query) = column.checked_sub(queries.start as u32) {
            return Origin::Query(query);
        }
        let mut words = item.text.words.iter().zip(&item.text.terms);
        let found =
            words.find(|(_, terms)| terms.iter().any(|term| self.term_table.find(term) == Some(column)));
        Origin::Word(found.map_or("", |(word, _)| word))
    }

    fn append_terms(&self, item: &mut Item) {
        for term in item.text.terms.iter().flat_map(|word| word.iter()) {
            self.term_table.prefetch(term);
        }
        let frequency = |TermCount { term, count }| Frequency {
            id: self.term_table.find(term),
            value: if count == 1 { 1.0 } else { 1.0 + (count as f32).ln() },
        };
        let counts = self.tokenisation.count(&item.text, &mut item.sorted_terms);
        self.terms.append(counts.map(frequency), 0.0, 0, &mut item.vector);
    }

    fn append_queries(&self, item: &mut Item, edges: &[Entry]) {
        let squares =
            |edges: &[Entry]| edges.iter().map(|edge| f64::from(edge.value.ln_1p()).powi(2)).sum::<f64>();
        let knows_all = edges.len() == item.queries.len();
        let unknown_squares =
            if knows_all { 0.0 } else { (squares(edges) - squares(&item.queries)).max(0.0) };
        let frequencies =
            item.queries.iter().map(|query| Frequency { id: Some(query.id), value: query.value.ln_1p() });
        self.queries.append(frequencies, unknown_squares, self.queries().start, &mut item.vector);
    }

    fn append_features(&self, item: &mut Item, features: &[Entry]) {
        let start = item.vector.len();
        let first_column = self.queries().end as u32;
        for feature in features.iter().filter(|feature| feature.value != 0.0) {
            if let Some(column) = self.features.column(feature.id) {
                item.vector.push(Entry::new(first_column + column, feature.value));
            }
        }
        normalise(&mut item.vector[start..], 0.0);
    }

    /// Fills the empty vector of an item whose text and queries are read. `edges` are all its edges.
    pub(super) fn apply(&self, item: &mut Item, edges: &[Entry], features: &[Entry]) {
        self.append_terms(item);
        let terms_end = item.vector.len();
        self.append_queries(item, edges);
        let queries_end = item.vector.len();
        self.append_features(item, features);

        let has_part = [terms_end > 0, queries_end > terms_end, item.vector.len() > queries_end];
        let parts = has_part.into_iter().filter(|&has| has).count();
        if parts > 1 {
            let factor = (parts as f32).sqrt().recip();
            for entry in &mut item.vector {
                entry.value *= factor;
            }
        }
    }
}
