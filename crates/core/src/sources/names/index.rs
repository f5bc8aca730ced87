//! The labels' names, cut into terms and judged on the examples.

use super::grams;
use crate::features::idf;
use crate::sources::Training;
use crate::sparse::{Entry, Matrix, Rows, to_set};
use crate::store::Array;
use crate::text::{Term, Vocabulary, VocabularyBuilder, Words, stem_term, word_term};
use crate::{Error, Result};
use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// What is known of one name.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Name {
    pub label: u32,
    /// Where its letter runs end.
    runs_end: u32,
    pub words: f32,
    /// The inverse document frequency of its rarest word.
    pub rarity: f32,
    /// Of the examples with that word, the share that have the label.
    pub precision: f32,
    /// Of the label's examples, the share that have that word or its stem.
    pub recall: f32,
}

/// The names of the labels that have examples.
#[derive(Serialize, Deserialize)]
pub struct NameIndex {
    vocabulary: Vocabulary,
    /// For each term, 1 for a whole word and 0 for a stem.
    pub(super) is_whole: Array<u8>,
    /// In the order of their labels.
    pub(super) names: Array<Name>,
    /// For each label, its first name, and last their number.
    first_names: Array<u32>,
    /// For each name, its terms with their shares of its weight.
    pub(super) terms: Matrix,
    pub(super) by_term: Matrix,
    runs: Array<u32>,
}

/// How many of the examples being learned from have each term. The vectoriser's own counts include
/// the held-out ones, whose words would then look commoner than a new item's do.
struct Frequencies<'a> {
    vocabulary: &'a Vocabulary,
    counts: Vec<u32>,
    examples: usize,
}

impl Frequencies<'_> {
    fn count(&self, word: &str) -> u32 {
        self.vocabulary.find(word_term(word)).map_or(0, |id| self.counts[id as usize])
    }

    fn rarity(&self, word: &str) -> f32 {
        idf(self.count(word), self.examples)
    }
}

/// Judges a name by its rarest word. `examples` are those of its label.
fn judge(words: &Words, examples: &[Entry], frequencies: &Frequencies, training: &Training) -> [f32; 3] {
    let rarest = words.iter().map(|word| (frequencies.rarity(word), word)).max_by(|a, b| a.0.total_cmp(&b.0));
    let Some((rarity, word)) = rarest else { return [0.0; 3] };
    let [whole, stem] =
        [Some(word_term(word)), stem_term(word)].map(|term| frequencies.vocabulary.find(term?));
    let with = |term: Option<u32>| {
        let has = |example: &&Entry, term| {
            training
                .vectors
                .row(example.index())
                .iter()
                .fold(false, |has, feature| has | (feature.id == term))
        };
        term.map_or(0, |term| examples.iter().filter(|example| has(example, term)).count()) as f32
    };
    let (hits, texts) = (with(whole), frequencies.count(word) as f32);
    let recall = (if stem.is_some() { with(stem) } else { hits } + 0.5) / (examples.len() as f32 + 1.0);
    [rarity, ((hits + 0.3) / (texts + 2.0)).min(1.0), recall]
}

impl NameIndex {
    pub(super) fn build(training: &Training) -> Result<Self> {
        let vectoriser = training
            .encoder
            .vectoriser
            .as_ref()
            .ok_or_else(|| Error::Settings("there are no texts".into()))?;
        let counts = training.vectors.column_counts(training.examples.iter().copied());
        let frequencies =
            Frequencies { vocabulary: &vectoriser.vocabulary, counts, examples: training.examples.len() };
        let by_label = training.truth.transpose_rows(training.examples.iter().copied());
        // A label that only held-out examples have must stay out: knowing that it exists gives it away.
        let labels = || by_label.all_rows().filter(|&label| !by_label.row(label as usize).is_empty());
        let texts: Vec<(u32, &str)> = labels()
            .flat_map(|label| training.label_names.of(label).map(move |name| (label, name)))
            .collect();
        training.watch.begin("reading label names", 0);
        let judged: Vec<[f32; 3]> = (texts.par_iter())
            .map_init(Words::default, |words, &(label, text)| {
                words.read(text);
                judge(words, by_label.row(label as usize), &frequencies, training)
            })
            .collect();

        let (mut builder, mut words, mut is_whole) =
            (VocabularyBuilder::default(), Words::default(), Vec::new());
        let (mut names, mut terms, mut runs, mut row) = (Vec::new(), Rows::default(), Vec::new(), Vec::new());
        for (&(label, text), [rarity, precision, recall]) in texts.iter().zip(judged) {
            training.watch.advance(0)?;
            words.read(text);
            row.clear();
            for word in words.iter() {
                let (own, stem) = (word_term(word), stem_term(word));
                let weight = frequencies.rarity(word) * if stem.is_some() { 0.5 } else { 1.0 };
                for term in [Some(own), stem].into_iter().flatten() {
                    let Some(id) = builder.add(term) else { continue };
                    is_whole.resize(is_whole.len().max(id as usize + 1), u8::from(term == own));
                    row.push(Entry::new(id, weight));
                }
            }
            to_set(&mut row);
            let total: f32 = row.iter().map(|term| term.value).sum();
            row.iter_mut().for_each(|term| term.value /= total);
            terms.push(&row);
            grams::for_each(&words, |hash, _| runs.push(hash));
            let runs_end = u32::try_from(runs.len())
                .map_err(|_| Error::Data("the labels' names are past the limit of 4 GB".into()))?;
            names.push(Name { label, runs_end, words: words.iter().len() as f32, rarity, precision, recall });
        }
        let terms = terms.finish(is_whole.len());
        Ok(Self {
            vocabulary: builder.finish().0,
            is_whole: is_whole.into(),
            first_names: (0..=by_label.height() as u32)
                .map(|label| names.partition_point(|name| name.label < label) as u32)
                .collect(),
            names: names.into(),
            by_term: terms.transpose_rows(terms.all_rows()),
            terms,
            runs: runs.into(),
        })
    }

    pub(super) fn is_consistent(&self, labels: usize) -> bool {
        [self.terms.width(), self.by_term.height()] == [self.is_whole.len(); 2]
            && self.by_term.width() == self.names.len()
            && self.first_names.iter().all(|&name| name as usize <= self.names.len())
            && self.names.is_sorted_by_key(|name| name.runs_end)
            && self
                .names
                .iter()
                .all(|name| (name.label as usize) < labels && name.runs_end as usize <= self.runs.len())
    }

    /// The id of a term that some name has.
    #[inline]
    pub(super) fn find(&self, term: Term) -> Option<u32> {
        self.vocabulary.find(term).filter(|&id| (id as usize) < self.is_whole.len())
    }

    pub(super) fn names_of(&self, label: u32) -> Range<usize> {
        self.first_names
            .get(label as usize..label as usize + 2)
            .map_or(0..0, |ends| ends[0] as usize..ends[1] as usize)
    }

    /// The terms of a label's first name.
    pub(super) fn first_terms(&self, label: u32) -> &[Entry] {
        self.names_of(label).next().map_or(&[], |name| self.terms.row(name))
    }

    pub(super) fn runs(&self, name: usize) -> &[u32] {
        let start = name.checked_sub(1).map_or(0, |before| self.names[before].runs_end);
        &self.runs[start as usize..self.names[name].runs_end as usize]
    }
}
