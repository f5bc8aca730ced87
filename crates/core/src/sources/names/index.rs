//! The labels' names, cut into terms.

use super::forms::Shapes;
use crate::sparse::{Entry, Matrix};
use crate::store::{Array, prefetch, prefetch_ends, prefetch_start};
use crate::text::{Term, TermTable};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// What is known of one name.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Name {
    pub label: u32,
    /// Where its letter runs end.
    pub runs_end: u32,
    pub words: f32,
    pub record: WordRecord,
}

/// How a name's rarest word fared on the examples.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct WordRecord {
    /// Its inverse document frequency.
    pub rarity: f32,
    /// Of the examples with that word, the share that have the label.
    pub precision: f32,
    /// Of the label's examples, the share that have that word or its stem.
    pub recall: f32,
}

/// What is known of a name from the other names and labels. See the measures of the same names.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct NameTraits {
    pub kind: f32,
    pub namesakes: f32,
    pub rivals: f32,
    pub least_popularity: f32,
    pub mean_popularity: f32,
    pub whole_recall: f32,
}

/// How a term fared on the examples, over all the labels whose names have it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TermRecord {
    /// Of the examples that have it among their words, the share that have such a label.
    pub precision: f32,
    /// Of those that have such a label, the share that have it among their words.
    pub recall: f32,
    /// The share of all examples that have such a label.
    pub base_rate: f32,
    /// The names that have it.
    pub names: f32,
}

/// The names of the labels that may be proposed.
#[derive(Serialize, Deserialize)]
pub(super) struct NameIndex {
    pub term_table: TermTable,
    /// For each term, 1 for a whole word and 0 for a stem.
    pub is_whole: Array<u8>,
    /// In the order of their labels.
    pub names: Array<Name>,
    /// For each label, its first name, and last their number.
    pub first_names: Array<u32>,
    /// For each name, its terms with their shares of its weight.
    pub terms: Matrix,
    /// For each term, the names that it proposes.
    pub by_term: Matrix,
    pub runs: Array<u32>,
    /// For each entry of `terms`, its share by a weight that also says how often examples have it.
    /// This and the next two are empty in a model whose rule reads nothing of them.
    #[serde(default)]
    pub expected: Array<f32>,
    /// By name.
    #[serde(default)]
    pub traits: Array<NameTraits>,
    #[serde(default)]
    pub term_records: Array<TermRecord>,
    /// Those of the whole words. It is empty in a model that looks for no other forms.
    #[serde(default)]
    pub shapes: Shapes,
}

impl NameIndex {
    pub fn is_valid(&self, labels: usize) -> bool {
        let is_within =
            |name: &Name| (name.label as usize) < labels && name.runs_end as usize <= self.runs.len();
        self.terms.width() == self.is_whole.len()
            && self.by_term.height() == self.is_whole.len()
            && (self.expected.is_empty() || self.term_records.len() == self.is_whole.len())
            && self.by_term.width() == self.names.len()
            && self.first_names.iter().all(|&name| name as usize <= self.names.len())
            && self.names.is_sorted_by_key(|name| name.runs_end)
            && self.names.iter().all(is_within)
    }

    /// The id of a term that some name has.
    #[inline]
    pub fn find(&self, term: Term) -> Option<u32> {
        self.term_table.find(term).filter(|&id| (id as usize) < self.is_whole.len())
    }

    /// Calls `found` with each of some `values` whose term some name has, and with its id.
    #[inline]
    pub fn for_each_known<T>(&self, values: &[T], term: impl Fn(&T) -> Term, mut found: impl FnMut(&T, u32)) {
        let terms = self.is_whole.len();
        self.term_table.for_each_known(values, term, |value, id| {
            if (id as usize) < terms {
                found(value, id);
            }
        });
    }

    #[inline]
    pub fn names_of(&self, label: u32) -> Range<usize> {
        let ends = self.first_names.get(label as usize..label as usize + 2);
        ends.map_or(0..0, |ends| ends[0] as usize..ends[1] as usize)
    }

    /// Starts to load the terms and records of some names. Where the terms lie must be loaded first.
    #[inline(always)]
    fn prefetch_terms(&self, names: impl Iterator<Item = usize> + Clone) {
        for name in names.clone() {
            self.terms.prefetch_span(name);
            prefetch_ends(&self.names, name..name + 1);
        }
        for name in names {
            prefetch_ends(self.terms.entries(), self.terms.span(name));
        }
    }

    /// The same, with their expected shares.
    pub fn prefetch_names(&self, names: &[Entry]) {
        self.prefetch_terms(names.iter().map(|name| name.index()));
        for name in names {
            prefetch_ends(&self.expected, self.terms.span(name.index()));
        }
    }

    /// Starts to load the terms and records of some labels' first names.
    pub fn prefetch_first_names(&self, labels: &[Entry]) {
        let first_names = &*self.first_names;
        for label in labels {
            prefetch(first_names, label.index());
        }
        let names = labels.iter().filter_map(|label| first_names.get(label.index()));
        self.prefetch_terms(names.map(|&name| name as usize));
    }

    /// Starts to load the rest of what is known of them.
    pub fn prefetch_details(&self, labels: &[Entry]) {
        for name in labels.iter().filter_map(|label| self.names_of(label.id).next()) {
            prefetch_ends(&self.traits, name..name + 1);
            prefetch_ends(&self.expected, self.terms.span(name));
            prefetch_start(self.runs(name));
            prefetch(self.runs(name), self.runs(name).len());
            for term in self.terms.row(name) {
                prefetch(&self.term_records, term.index());
                prefetch(&self.is_whole, term.index());
            }
        }
    }

    /// A name's terms with their expected shares.
    #[inline]
    pub fn expected_terms(&self, name: usize) -> impl Iterator<Item = (&Entry, f32)> {
        let expected = self.expected.get(self.terms.span(name)).unwrap_or_default();
        self.terms.row(name).iter().zip(expected.iter().copied())
    }

    /// The terms of a label's first name.
    #[inline]
    pub fn first_terms(&self, label: u32) -> &[Entry] {
        self.names_of(label).next().map_or(&[], |name| self.terms.row(name))
    }

    #[inline]
    pub fn runs(&self, name: usize) -> &[u32] {
        let start = name.checked_sub(1).map_or(0, |before| self.names[before].runs_end);
        &self.runs[start as usize..self.names[name].runs_end as usize]
    }
}
