//! Builds the index of the names that a fold may know, and judges each on its examples.

use super::index::{Name, NameIndex, NameTraits, TermRecord, WordRecord};
use super::lexicon::{Lexicon, Word, first_names};
use super::usage::{TermUsage, Usage};
use crate::features::idf;
use crate::sources::Training;
use crate::sparse::{Entry, Matrix, MatrixBuilder, keep_best, to_set};
use crate::{Error, Result};

/// A term proposes only the names that owe it most, so that a common one costs no more than this.
const NAMES_A_TERM: usize = 48;

/// A rate with imagined examples added, for when there are few real ones.
struct Prior {
    hits: f32,
    examples: f32,
}

impl Prior {
    fn rate(&self, hits: u32, examples: u32) -> f32 {
        ((hits as f32 + self.hits) / (examples as f32 + self.examples)).min(1.0)
    }
}

/// Most texts that have a name's word are about something else.
const PRECISION: Prior = Prior { hits: 0.3, examples: 2.0 };
/// About half of a label's examples name it.
const RECALL: Prior = Prior { hits: 0.5, examples: 1.0 };
/// A label has about this many examples, before any is seen.
const POPULARITY: f32 = 0.1;

struct Indexer<'a> {
    lexicon: &'a Lexicon,
    usage: Usage,
    examples: usize,
    label_counts: Vec<u32>,
    /// The names to index, by their numbers in the lexicon.
    names: Vec<u32>,
}

impl Indexer<'_> {
    fn rarity(&self, word: Word) -> f32 {
        idf(self.usage.terms[word.whole as usize].in_words, self.examples)
    }

    /// Sets `row` to a name's terms with their shares of its weight. A word and its stem share the word's.
    fn weigh(&self, name: usize, weight: impl Fn(Word) -> f32, row: &mut Vec<Entry>) {
        for &word in self.lexicon.words(self.names[name] as usize) {
            let weight = weight(word) / word.terms().count() as f32;
            row.extend(word.terms().map(|term| Entry::new(term, weight)));
        }
        to_set(row);
        let total: f32 = row.iter().map(|term| term.value).sum();
        for term in row {
            term.value /= total;
        }
    }

    fn matrix(&self, weight: impl Fn(Word) -> f32 + Sync) -> Matrix {
        Matrix::from_fn((self.names.len(), self.usage.terms.len()), |name, row| {
            self.weigh(name, &weight, row)
        })
    }

    fn word_record(&self, name: usize) -> WordRecord {
        let Some(word) = self.usage.rarest(self.lexicon.words(name)) else { return WordRecord::default() };
        let used = self.usage.names[name];
        WordRecord {
            rarity: self.rarity(word),
            precision: PRECISION.rate(used.with_word, self.usage.terms[word.whole as usize].in_words),
            recall: RECALL.rate(used.with_stem, self.label_counts[self.lexicon.names[name].label as usize]),
        }
    }

    fn term_records(&self, terms: &Matrix) -> Vec<TermRecord> {
        let record = |(used, names): (&TermUsage, u32)| TermRecord {
            precision: PRECISION.rate(used.in_both, used.in_words),
            recall: RECALL.rate(used.in_both, used.in_labels),
            base_rate: (used.in_labels as f32 + POPULARITY) / self.examples as f32,
            names: names as f32,
        };
        self.usage.terms.iter().zip(terms.column_counts(terms.all_rows())).map(record).collect()
    }

    /// For each name to index, the number of them that have the same words.
    fn namesakes(&self) -> Vec<u32> {
        let mut by_hash: Vec<(u64, u32)> =
            self.names.iter().map(|&name| self.lexicon.names[name as usize].hash).zip(0..).collect();
        by_hash.sort_unstable();
        let mut namesakes = vec![0; self.names.len()];
        for same in by_hash.chunk_by(|a, b| a.0 == b.0) {
            for &(_, name) in same {
                namesakes[name as usize] = same.len() as u32;
            }
        }
        namesakes
    }

    fn traits(&self, name: usize, namesakes: u32, records: &[TermRecord]) -> NameTraits {
        let spelling = &self.lexicon.names[name];
        let words = self.lexicon.words(name);
        let popularity = |word: &Word| {
            let term = word.whole as usize;
            ((self.usage.terms[term].in_labels as f32 + POPULARITY) / records[term].names).ln()
        };
        let all = words.len().max(1) as f32;
        NameTraits {
            kind: f32::from(spelling.kind as u8),
            namesakes: namesakes as f32,
            rivals: words
                .iter()
                .map(|word| records[word.whole as usize].names)
                .reduce(f32::min)
                .unwrap_or(0.0),
            least_popularity: words.iter().map(popularity).reduce(f32::min).unwrap_or(0.0).exp(),
            mean_popularity: (words.iter().map(popularity).sum::<f32>() / all).exp(),
            whole_recall: RECALL
                .rate(self.usage.names[name].with_all, self.label_counts[spelling.label as usize]),
        }
    }

    fn index(&self) -> NameIndex {
        let terms = self.matrix(|word| self.rarity(word));
        let term_records = self.term_records(&terms);
        let mut names = Vec::with_capacity(self.names.len());
        let mut traits = Vec::with_capacity(self.names.len());
        let mut runs = Vec::new();
        for (&name, namesakes) in self.names.iter().zip(self.namesakes()) {
            let name = name as usize;
            runs.extend_from_slice(self.lexicon.runs(name));
            let words = self.lexicon.words(name).len() as f32;
            names.push(Name {
                label: self.lexicon.names[name].label,
                runs_end: runs.len() as u32,
                words,
                record: self.word_record(name),
            });
            traits.push(self.traits(name, namesakes, &term_records));
        }

        // A word that the examples seldom have, such as "fiction" in a heading, is hardly missed.
        let expected = self
            .matrix(|word| self.rarity(word) * term_records[word.stem.unwrap_or(word.whole) as usize].recall);
        let mut by_term = MatrixBuilder::default();
        for (name, row) in (0..).zip(expected.rows()) {
            for term in row {
                by_term.push(term.id, Entry::new(name, term.value));
            }
        }
        NameIndex {
            term_table: self.lexicon.term_table.clone(),
            shapes: self.lexicon.shapes.clone(),
            is_whole: self.lexicon.is_whole.clone().into(),
            first_names: first_names(names.iter().map(|name| name.label), self.label_counts.len()).into(),
            by_term: by_term.finish((terms.width(), names.len()), |row| keep_best(row, NAMES_A_TERM)),
            expected: expected.entries().iter().map(|term| term.value).collect(),
            names: names.into(),
            traits: traits.into(),
            term_records: term_records.into(),
            terms,
            runs: runs.into(),
        }
    }
}

pub(super) fn build(training: &Training) -> Result<NameIndex> {
    let vectoriser = training
        .featuriser
        .vectoriser
        .as_ref()
        .ok_or_else(|| Error::Settings("there are no texts".into()))?;
    let lexicon = training.shared.get(|| Lexicon::new(training, vectoriser))?;
    training.watch.begin("judging label names", 0);
    let label_counts = training.label_counts();
    let is_known = |&name: &u32| {
        let label = lexicon.names[name as usize].label;
        training.may_propose(label, label_counts[label as usize])
    };
    let names = (0..lexicon.names.len() as u32).filter(is_known).collect();
    let usage = Usage::count(&lexicon, training)?;
    Ok(Indexer { lexicon: &lexicon, usage, examples: training.examples.len(), label_counts, names }.index())
}
