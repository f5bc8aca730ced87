//! An item's similarity to each example, from the lists of an inverted index, within a budget.

use super::postings::Postings;
use super::scoreboard::Scoreboard;
use crate::sparse::{Accumulator, Entry, Matrix, rank};
use std::ops::Range;

/// How many lists ahead one starts to load.
const LOOK_AHEAD: usize = 4;

/// An index, with the sums over its lists.
#[allow(clippy::large_enum_variant, reason = "a thread has only one")]
enum Sums<'a> {
    Exact(&'a Matrix, Accumulator),
    Rounded(&'a Postings, Scoreboard<'a>),
}

/// One of an item's features, with where its list lies in the index.
#[derive(Clone)]
struct List {
    feature: Entry,
    span: Range<usize>,
}

/// For one item at a time.
pub(super) struct Similarities<'a> {
    sums: Sums<'a>,
    /// The nearest examples that are wanted.
    limit: usize,
    lists: Vec<List>,
    /// The indices of the lists, with their costs negated.
    order: Vec<Entry>,
    to_read: Vec<List>,
    /// The item's features that some example is indexed by.
    pub known_features: usize,
    /// Their share of its squared length.
    pub known_weight: f32,
}

impl Sums<'_> {
    #[inline]
    fn span(&self, feature: Entry) -> Range<usize> {
        match self {
            Self::Exact(index, _) => index.span(feature.index()),
            Self::Rounded(index, _) => index.span(feature.index()),
        }
    }

    #[inline]
    fn prefetch_span(&self, feature: Entry) {
        match self {
            Self::Exact(index, _) => index.prefetch_span(feature.index()),
            Self::Rounded(index, _) => index.prefetch_span(feature.index()),
        }
    }

    fn add(&mut self, lists: &[List]) {
        match self {
            Self::Exact(index, sums) => {
                for (number, List { feature, span }) in lists.iter().enumerate() {
                    if let Some(ahead) = lists.get(number + LOOK_AHEAD) {
                        index.prefetch_rows(&[ahead.feature]);
                    }
                    sums.add(&index.entries()[span.clone()], feature.value);
                }
            }
            Self::Rounded(_, sums) => {
                for List { feature, span } in lists {
                    sums.add(span.clone(), feature.value);
                }
            }
        }
    }
}

impl<'a> Similarities<'a> {
    /// Reads `postings` if there are any, and else `index`.
    pub fn new(index: &'a Matrix, postings: Option<&'a Postings>, limit: usize) -> Self {
        let sums = match postings {
            Some(postings) => Sums::Rounded(postings, Scoreboard::new(postings.all(), index.width(), limit)),
            None => Sums::Exact(index, Accumulator::new(index.width())),
        };
        Self {
            sums,
            limit,
            lists: Vec::new(),
            order: Vec::new(),
            to_read: Vec::new(),
            known_features: 0,
            known_weight: 0.0,
        }
    }

    /// Starts on another item.
    pub fn clear(&mut self) {
        self.known_features = 0;
        self.known_weight = 0.0;
        match &mut self.sums {
            Sums::Exact(_, sums) => sums.clear(),
            Sums::Rounded(_, sums) => sums.clear(),
        }
    }

    /// Starts on another item, whose similarities were found in another way.
    pub fn set(&mut self, similarities: &[Entry]) {
        self.clear();
        if let Sums::Exact(_, sums) = &mut self.sums {
            sums.add(similarities, 1.0);
        }
    }

    /// Chooses the lists that give the most weight for the least reading.
    fn choose_lists(&mut self, budget: usize) {
        self.order.clear();
        self.order.extend(self.lists.iter().zip(0u32..).map(|(List { feature, span }, index)| {
            let cost = span.len() as f32 / (feature.value * feature.value);
            Entry::new(index, -cost)
        }));
        rank(&mut self.order, 0);
        self.to_read.clear();
        let mut left = budget;
        for cheapest in &self.order {
            let List { feature, span } = self.lists[cheapest.index()].clone();
            // Part of a list would favour its first examples, so it is read only if nothing else was.
            if span.len() <= left || (self.known_features == 0 && self.to_read.is_empty()) {
                self.to_read.push(List { feature, span: span.start..span.start + span.len().min(left) });
                left = left.saturating_sub(span.len());
            }
        }
    }

    /// Adds the similarities by some of the item's features. Unless none is known, it sets `nearest` anew.
    pub fn add(
        &mut self,
        features: impl Iterator<Item = Entry> + Clone,
        budget: usize,
        nearest: &mut Vec<Entry>,
    ) {
        for feature in features.clone() {
            self.sums.prefetch_span(feature);
        }
        self.lists.clear();
        self.lists.extend(features.map(|feature| List { feature, span: self.sums.span(feature) }));
        self.lists.retain(|list| !list.span.is_empty());
        if self.lists.is_empty() {
            return;
        }
        self.choose_lists(budget);
        self.known_features += self.lists.len();
        self.known_weight += self.lists.iter().map(|list| list.feature.value.powi(2)).sum::<f32>();
        self.sums.add(&self.to_read);
        match &mut self.sums {
            Sums::Exact(_, sums) => sums.best_into(self.limit, nearest),
            Sums::Rounded(_, sums) => sums.best_into(nearest),
        }
    }

    /// The similarity to an example, or 0 if that is negative.
    #[inline]
    pub fn get(&self, example: u32) -> f32 {
        match &self.sums {
            Sums::Exact(_, sums) => sums.get(example).max(0.0),
            Sums::Rounded(_, sums) => sums.get(example),
        }
    }
}
