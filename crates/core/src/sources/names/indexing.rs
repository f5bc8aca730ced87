//! Builds the index of names, and judges each on the examples.

use super::grams;
use super::index::{Name, NameIndex, WordRecord};
use crate::features::{Vectoriser, idf};
use crate::sources::Training;
use crate::sparse::{Entry, Matrix, Rows, to_set};
use crate::text::{Term, TermTableBuilder, Text, WordTerms};
use crate::{Error, Result};
use rayon::prelude::*;

/// A rate with imagined examples added, for when there are few real ones.
struct Prior {
    hits: f32,
    examples: f32,
}

impl Prior {
    fn rate(&self, hits: f32, examples: f32) -> f32 {
        (hits + self.hits) / (examples + self.examples)
    }
}

/// Most texts that have a name's word are about something else.
const PRECISION: Prior = Prior { hits: 0.3, examples: 2.0 };
/// About half of a label's examples name it.
const RECALL: Prior = Prior { hits: 0.5, examples: 1.0 };

/// The texts of the examples being learned from. The vectoriser's own counts include the held-out
/// ones, whose words would then look commoner than a new item's do.
struct Corpus<'a> {
    vectoriser: &'a Vectoriser,
    vectors: &'a Matrix,
    /// For each term, the examples that have it.
    counts: Vec<u32>,
    examples: usize,
}

impl Corpus<'_> {
    fn count(&self, term: Term) -> u32 {
        self.vectoriser.term_table.find(term).map_or(0, |id| self.counts[id as usize])
    }

    fn rarity(&self, word: &WordTerms) -> f32 {
        idf(self.count(word.whole), self.examples)
    }

    fn count_among(&self, examples: &[Entry], term: Term) -> f32 {
        let Some(id) = self.vectoriser.term_table.find(term) else { return 0.0 };
        // With no early exit, the scan is vectorised.
        let has_it = |example: &&Entry| {
            self.vectors.row(example.index()).iter().fold(false, |has, feature| has | (feature.id == id))
        };
        examples.iter().filter(has_it).count() as f32
    }

    /// Judges a name by its rarest word. `examples` are those of its label.
    fn judge(&self, name: &Text, examples: &[Entry]) -> WordRecord {
        let rarest = name.terms.iter().max_by(|a, b| self.rarity(a).total_cmp(&self.rarity(b)));
        let Some(word) = rarest else { return WordRecord::default() };
        let with_word = self.count_among(examples, word.whole);
        let with_stem = word.stem.map_or(with_word, |stem| self.count_among(examples, stem));
        WordRecord {
            rarity: self.rarity(word),
            precision: PRECISION.rate(with_word, self.count(word.whole) as f32).min(1.0),
            recall: RECALL.rate(with_stem, examples.len() as f32),
        }
    }
}

#[derive(Default)]
struct Builder {
    term_table: TermTableBuilder,
    is_whole: Vec<u8>,
    names: Vec<Name>,
    terms: Rows,
    runs: Vec<u32>,
    row: Vec<Entry>,
}

impl Builder {
    fn add(&mut self, label: u32, name: &Text, record: WordRecord, corpus: &Corpus) -> Result<()> {
        self.row.clear();
        for word in &name.terms {
            // A word and its stem share the word's weight.
            let weight = corpus.rarity(word) * if word.stem.is_some() { 0.5 } else { 1.0 };
            for term in word.iter() {
                let Some(id) = self.term_table.add(term) else { continue };
                if id as usize == self.is_whole.len() {
                    self.is_whole.push(u8::from(term == word.whole));
                }
                self.row.push(Entry::new(id, weight));
            }
        }
        to_set(&mut self.row);
        let total: f32 = self.row.iter().map(|term| term.value).sum();
        for term in &mut self.row {
            term.value /= total;
        }
        self.terms.push(&self.row);

        grams::for_each(&name.words, |hash, _| self.runs.push(hash));
        let too_long = |_| Error::Data("the labels' names are past the limit of 4 GB".into());
        let runs_end = u32::try_from(self.runs.len()).map_err(too_long)?;
        self.names.push(Name { label, runs_end, words: name.terms.len() as f32, record });
        Ok(())
    }

    fn finish(self, labels: usize) -> NameIndex {
        let terms = self.terms.finish(self.is_whole.len());
        let first_name = |label: u32| self.names.partition_point(|name| name.label < label) as u32;
        NameIndex {
            first_names: (0..=labels as u32).map(first_name).collect(),
            term_table: self.term_table.finish().0,
            is_whole: self.is_whole.into(),
            names: self.names.into(),
            by_term: terms.transpose_rows(terms.all_rows()),
            terms,
            runs: self.runs.into(),
        }
    }
}

struct Spelling<'a> {
    label: u32,
    text: &'a str,
}

pub(super) fn build(training: &Training) -> Result<NameIndex> {
    let vectoriser = training
        .featuriser
        .vectoriser
        .as_ref()
        .ok_or_else(|| Error::Settings("there are no texts".into()))?;
    let corpus = Corpus {
        vectoriser,
        vectors: training.vectors,
        counts: training.vectors.column_counts(training.examples.iter().copied()),
        examples: training.examples.len(),
    };
    let by_label = training.examples_by_label();
    // A label that only held-out examples have must stay out: knowing that it exists gives it away.
    let labels = by_label.all_rows().filter(|&label| !by_label.row(label as usize).is_empty());
    let spellings: Vec<Spelling> = labels
        .flat_map(|label| {
            training.labels.spellings(label).map(move |name| Spelling { label, text: name.text })
        })
        .collect();

    training.watch.begin("reading label names", 0);
    let judge = |name: &mut Text, spelling: &Spelling| {
        vectoriser.tokenisation.unlimited().read(spelling.text, name);
        corpus.judge(name, by_label.row(spelling.label as usize))
    };
    let records: Vec<WordRecord> = spellings.par_iter().map_init(Text::default, judge).collect();

    let mut builder = Builder::default();
    let mut name = Text::default();
    for (spelling, record) in spellings.iter().zip(records) {
        training.watch.advance(0)?;
        vectoriser.tokenisation.unlimited().read(spelling.text, &mut name);
        builder.add(spelling.label, &name, record, &corpus)?;
    }
    Ok(builder.finish(by_label.height()))
}
