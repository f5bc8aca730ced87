//! An item's words, queries and given features as one sparse vector.
//!
//! Words and queries are weighted by TF-IDF. Each part (the words of a zone, the queries, the
//! features) gets unit length, and then the
//! whole does, so that a part that an item lacks leaves the others at full strength.

use super::graph_words::GraphWords;
use super::item::{Item, Zone};
use super::reading::Reading;
use super::weighting::{Rarity, normalise, term_frequency};
use crate::items::Items;
use crate::sparse::{Entry, Matrix};
use crate::store::Array;
use crate::text::{Term, TermTable, TermTableBuilder, Text, Tokenisation, WordTerms};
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
    /// Which names of the graph are read as words.
    #[serde(default)]
    pub graph_words: GraphWords,
    /// The terms of the examples' zones.
    pub term_table: TermTable,
    terms: Rarity,
    queries: Rarity,
    features: FeatureColumns,
}

impl Vectoriser {
    pub(super) fn fit(
        items: &Items,
        examples: usize,
        query_counts: &[u32],
        graph_words: GraphWords,
        watch: &dyn Watch,
    ) -> Result<Self> {
        let mut table = TermTableBuilder::default();
        let reading = Reading { tokenisation: Tokenisation::default(), graph_words };
        let tokenisation =
            reading.tokenisation.for_texts_of(reading.count_terms(items, examples, &mut table, watch)?);
        let (term_table, term_counts) = table.finish();
        let features = items.features.as_ref().map(|features| FeatureColumns::fit(features, examples));
        let vectoriser = Self {
            tokenisation,
            graph_words,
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

    /// Whether some features are their items' vectors already, so that those need no memory of their own.
    pub(super) fn leaves_as_they_are(&self, features: &Matrix) -> bool {
        /// Far more than the rounding of 32-bit floats, and far less than matters to a classifier.
        const ROUNDING: f32 = 1e-4;
        let is_unit = |row: &[Entry]| {
            let squares: f32 = row.iter().map(|feature| feature.value * feature.value).sum();
            row.is_empty()
                || ((squares - 1.0).abs() < ROUNDING && row.iter().all(|feature| feature.value != 0.0))
        };
        matches!(self.features, FeatureColumns::Below(_))
            && self.queries().end == 0
            && self.width() == features.width()
            && features.rows().all(is_unit)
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
        let word_in = |zone: Zone| {
            let text = item.zone(zone);
            let gives_it =
                |terms: &WordTerms| terms.iter().any(|term| self.column(zone, term) == Some(column));
            text.terms().find(|(_, terms)| gives_it(terms)).map(|(word, _)| word)
        };
        Origin::Word(Zone::ALL.into_iter().find_map(word_in).unwrap_or(""))
    }

    pub(super) fn reading(&self) -> Reading {
        Reading { tokenisation: self.tokenisation, graph_words: self.graph_words }
    }

    /// The column of a term in a zone, if some example has it there.
    #[inline]
    pub fn column(&self, zone: Zone, term: Term) -> Option<u32> {
        self.term_table.find(zone.own_term(term)).filter(|&column| (column as usize) < self.terms())
    }

    fn append_terms(&self, zone: Zone, text: &Text, vector: &mut Vec<Entry>) {
        let start = vector.len();
        let counts = text.counts();
        self.term_table.for_each_known(
            counts,
            |found| zone.own_term(found.term),
            |found, column| vector.push(Entry::new(column, term_frequency(found.weight))),
        );
        let all_squares = counts.iter().map(|found| f64::from(term_frequency(found.weight)).powi(2)).sum();
        self.terms.weigh(vector, start, all_squares, 0);
    }

    fn append_queries(&self, item: &mut Item, edges: &[Entry]) {
        let start = item.vector.len();
        item.vector.extend(item.queries.iter().map(|query| Entry::new(query.id, query.value.ln_1p())));
        let square = |frequency: f32| f64::from(frequency).powi(2);
        let all_squares = if edges.len() == item.queries.len() {
            item.vector[start..].iter().map(|query| square(query.value)).sum()
        } else {
            edges.iter().map(|edge| square(edge.value.ln_1p())).sum()
        };
        self.queries.weigh(&mut item.vector, start, all_squares, self.queries().start);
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
        // Queries' words stand in for a text, so they fade beside one that says more.
        let query_words = item.query_text.words.len() as f32;
        let query_word_weight = (query_words / (query_words + item.text.words.len() as f32).max(1.0)).powi(2);
        let mut all_weights = 0.0;
        let mut append = |item: &mut Item, weight: f32, part: &dyn Fn(&mut Item)| {
            let start = item.vector.len();
            part(item);
            if item.vector.len() > start {
                all_weights += weight;
                scale(&mut item.vector[start..], weight.sqrt());
            }
        };
        append(item, 1.0, &|item| self.append_terms(Zone::Text, &item.text, &mut item.vector));
        append(item, 1.0, &|item| self.append_terms(Zone::Name, &item.name, &mut item.vector));
        append(item, query_word_weight, &|item| {
            self.append_terms(Zone::Queries, &item.query_text, &mut item.vector)
        });
        append(item, 1.0, &|item| self.append_queries(item, edges));
        append(item, 1.0, &|item| self.append_features(item, features));
        scale(&mut item.vector, all_weights.sqrt().recip());
    }
}

fn scale(entries: &mut [Entry], factor: f32) {
    if factor != 1.0 {
        for entry in entries {
            entry.value *= factor;
        }
    }
}
