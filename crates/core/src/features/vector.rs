//! An item's words, queries and given features as one sparse vector.
//!
//! Words and queries are weighted by TF-IDF. Each of the three parts gets unit length, and then the
//! whole does, so that a part that an item lacks leaves the others at full strength.
//!
//! Words and queries that no example has count towards their part's length. A held-out example then
//! looks just like a new item, although its own rare words are in the vocabulary.

use super::Item;
use crate::items::Items;
use crate::parallel::{Pool, in_ranges};
use crate::sparse::{Entry, Matrix};
use crate::store::Array;
use crate::text::{Vocabulary, VocabularyBuilder, count_terms, stem_term, word_term};
use crate::{Error, Result, Watch};
use serde::{Deserialize, Serialize};

/// The inverse document frequency of something that `count` of the `examples` have.
pub(crate) fn idf(count: u32, examples: usize) -> f32 {
    1.0 + ((1.0 + examples as f32) / (1.0 + count as f32)).ln()
}

/// The inverse document frequencies of some columns.
#[derive(Clone, Serialize, Deserialize)]
struct Rarity {
    /// 0 for a column that no example has.
    known: Array<f32>,
    unknown: f32,
}

impl Rarity {
    fn new(counts: &[u32], examples: usize) -> Self {
        Self {
            known: counts.iter().map(|&count| if count == 0 { 0.0 } else { idf(count, examples) }).collect(),
            unknown: idf(1, examples),
        }
    }

    /// Appends the known columns, moved by `offset`, as a part of unit length. `unknown` is the sum
    /// of the squared frequencies of columns that are not among `frequencies`.
    fn append(
        &self,
        frequencies: impl Iterator<Item = (Option<u32>, f32)>,
        mut unknown: f64,
        offset: u32,
        vector: &mut Vec<Entry>,
    ) {
        let start = vector.len();
        for (id, frequency) in frequencies {
            match id.and_then(|id| Some((id, *self.known.get(id as usize)?))) {
                Some((id, idf)) if idf > 0.0 => vector.push(Entry::new(offset + id, frequency * idf)),
                _ => unknown += f64::from(frequency).powi(2),
            }
        }
        normalise(&mut vector[start..], unknown * f64::from(self.unknown).powi(2));
    }
}

/// Scales `part` so that its squares and `more` add up to 1.
pub(crate) fn normalise(part: &mut [Entry], more: f64) {
    let length = (more + part.iter().map(|entry| f64::from(entry.value).powi(2)).sum::<f64>()).sqrt();
    if length > 0.0 {
        let factor = 1.0 / length;
        part.iter_mut().for_each(|entry| entry.value = (f64::from(entry.value) * factor) as f32);
    }
}

/// The columns of the given features.
#[derive(Clone, Serialize, Deserialize)]
enum Columns {
    /// Those below this number, as they are.
    Below(u32),
    /// Those listed, in rising order, renumbered: one huge index must not cost memory.
    Listed(Array<u32>),
}

impl Columns {
    fn fit(features: &Matrix, examples: usize) -> Self {
        let used = || features.rows().take(examples).flatten().map(|entry| entry.id);
        let width = used().max().map_or(0, |id| id as usize + 1);
        if width <= used().count().max(1 << 16) {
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
    fn find(&self, id: u32) -> Option<u32> {
        match self {
            Self::Below(width) => (id < *width).then_some(id),
            Self::Listed(listed) => listed.binary_search(&id).ok().map(|place| place as u32),
        }
    }
}

/// What a column of a vector stands for.
pub enum Column<'a> {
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
    /// The terms of the examples' texts.
    pub vocabulary: Vocabulary,
    terms: Rarity,
    queries: Rarity,
    features: Columns,
}

fn count_texts(items: &Items, examples: usize, watch: &dyn Watch) -> Result<(Vocabulary, Vec<u32>)> {
    let (mut builder, pool) = (VocabularyBuilder::default(), Pool::default());
    if let Some(texts) = &items.texts {
        watch.begin("counting words", examples as u64);
        let terms = |rows: std::ops::Range<usize>| -> Result<_> {
            watch.advance(rows.len() as u64)?;
            let mut terms = Vec::new();
            pool.with(Item::default, |item| {
                for row in rows {
                    item.words.read(texts.get(row));
                    count_terms(&item.words, &mut item.scratch, &mut item.terms);
                    terms.extend(item.terms.iter().map(|&(term, _)| term));
                }
            });
            Ok(terms)
        };
        in_ranges(examples, terms, |terms| {
            builder.count(&terms);
            Ok(())
        })?;
    }
    Ok(builder.finish())
}

impl Vectoriser {
    pub(super) fn fit(items: &Items, examples: usize, watch: &dyn Watch) -> Result<Self> {
        let (vocabulary, terms) = count_texts(items, examples, watch)?;
        let queries =
            items.graph.as_ref().map_or(Vec::new(), |graph| graph.edges.column_counts(0..examples as u32));
        let features =
            items.features.as_ref().map_or(Columns::Below(0), |features| Columns::fit(features, examples));
        let vectoriser = Self {
            vocabulary,
            terms: Rarity::new(&terms, examples),
            queries: Rarity::new(&queries, examples),
            features,
        };
        if vectoriser.width() > i32::MAX as usize {
            return Err(Error::Data(
                format!("there are more than the limit of {} words, queries and features", i32::MAX).into(),
            ));
        }
        Ok(vectoriser)
    }

    /// The columns of terms are those below this.
    pub fn terms(&self) -> usize {
        self.terms.known.len()
    }

    /// The columns of queries, in the order of their ids.
    pub fn queries(&self) -> std::ops::Range<usize> {
        self.terms()..self.terms() + self.queries.known.len()
    }

    /// What a column of `item`'s vector stands for.
    pub fn origin<'a>(&self, column: u32, item: &'a Item) -> Column<'a> {
        let gives = |word: &&str| {
            [Some(word_term(word)), stem_term(word)]
                .into_iter()
                .flatten()
                .any(|term| self.vocabulary.find(term) == Some(column))
        };
        match (
            column.checked_sub(self.terms() as u32),
            column.checked_sub(self.queries().end as u32),
            &self.features,
        ) {
            (None, ..) => Column::Word(item.words.iter().find(gives).unwrap_or("")),
            (Some(query), None, _) => Column::Query(query),
            (_, Some(feature), Columns::Below(_)) => Column::Feature(feature),
            (_, Some(feature), Columns::Listed(listed)) => Column::Feature(listed[feature as usize]),
        }
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.queries().end + self.features.len()
    }

    /// Fills in the vector of an item whose words and queries are read. `edges` are all its edges.
    pub(super) fn apply(&self, item: &mut Item, edges: &[Entry], features: &[Entry]) {
        let vector = &mut item.vector;
        let mut parts = 0.0f32;
        let mut count_part =
            |start: usize, vector: &Vec<Entry>| parts += f32::from(u8::from(vector.len() > start));

        count_terms(&item.words, &mut item.scratch, &mut item.terms);
        item.terms.iter().for_each(|&(term, _)| self.vocabulary.prefetch(term));
        let frequency = |count: u32| if count == 1 { 1.0 } else { 1.0 + (count as f32).ln() };
        self.terms.append(
            item.terms.iter().map(|&(term, count)| (self.vocabulary.find(term), frequency(count))),
            0.0,
            0,
            vector,
        );
        count_part(0, vector);

        let start = vector.len();
        let squares =
            |edges: &[Entry]| edges.iter().map(|edge| f64::from(edge.value.ln_1p()).powi(2)).sum::<f64>();
        let unknown = if edges.len() == item.queries.len() {
            0.0
        } else {
            (squares(edges) - squares(&item.queries)).max(0.0)
        };
        let queries = item.queries.iter().map(|query| (Some(query.id), query.value.ln_1p()));
        self.queries.append(queries, unknown, self.queries().start as u32, vector);
        count_part(start, vector);

        let (start, offset) = (vector.len(), self.queries().end as u32);
        let known = features.iter().filter(|entry| entry.value != 0.0);
        vector.extend(
            known.filter_map(|entry| Some(Entry::new(offset + self.features.find(entry.id)?, entry.value))),
        );
        normalise(&mut vector[start..], 0.0);
        count_part(start, vector);

        if parts > 1.0 {
            let factor = parts.sqrt().recip();
            vector.iter_mut().for_each(|entry| entry.value *= factor);
        }
    }
}
