//! How the terms of names are used among the examples being learned from.
//!
//! The vectoriser's own counts include the held-out examples, whose words would then look commoner
//! than a new item's do.

use super::lexicon::{Lexicon, Word};
use crate::Result;
use crate::sources::Training;

/// Counts of examples, for one term.
#[derive(Clone, Copy, Default)]
pub(super) struct TermUsage {
    /// Those that have it among their words.
    pub in_words: u32,
    /// Those that have it in the name of a label.
    pub in_labels: u32,
    /// Those that have it in both.
    pub in_both: u32,
}

/// Counts of a label's examples, for the rarest word of one of its names.
#[derive(Clone, Copy, Default)]
pub(super) struct NameUsage {
    pub with_word: u32,
    /// Those that have its stem, or the word itself if it has none.
    pub with_stem: u32,
    /// Those that have every word of the name, by its stem if it has one.
    pub with_all: u32,
}

pub(super) struct Usage {
    pub terms: Vec<TermUsage>,
    pub names: Vec<NameUsage>,
}

/// For each term, the last example that it was seen in.
struct Stamps(Vec<u32>);

impl Stamps {
    fn new(terms: usize) -> Self {
        Self(vec![u32::MAX; terms])
    }

    /// Whether this is the first time that the term is seen in the example.
    fn see(&mut self, term: u32, example: u32) -> bool {
        std::mem::replace(&mut self.0[term as usize], example) != example
    }

    fn has(&self, term: u32, example: u32) -> bool {
        self.0[term as usize] == example
    }
}

impl Usage {
    pub fn count(lexicon: &Lexicon, training: &Training) -> Result<Self> {
        let terms = lexicon.is_whole.len();
        let mut usage = Self {
            terms: vec![TermUsage::default(); terms],
            names: vec![NameUsage::default(); lexicon.names.len()],
        };
        let terms_of = |example: u32| {
            let columns = training.vectors.row(example as usize).iter();
            columns.filter_map(|column| *lexicon.of_columns.get(column.index())?)
        };
        let mut in_words = Stamps::new(terms);
        for &example in training.examples {
            for term in terms_of(example) {
                usage.terms[term as usize].in_words += u32::from(in_words.see(term, example));
            }
        }
        training.watch.advance(0)?;

        let rarest: Vec<Option<Word>> =
            (0..lexicon.names.len()).map(|name| usage.rarest(lexicon.words(name))).collect();
        let mut in_labels = Stamps::new(terms);
        for &example in training.examples {
            for term in terms_of(example) {
                in_words.see(term, example);
            }
            let has = |term: u32| in_words.has(term, example);
            let has_stem = |word: &Word| has(word.stem.unwrap_or(word.whole));
            for name in
                training.truth.row(example as usize).iter().flat_map(|label| lexicon.names_of(label.id))
            {
                let words = lexicon.words(name);
                for term in
                    words.iter().flat_map(|word| word.terms()).filter(|&term| in_labels.see(term, example))
                {
                    usage.terms[term as usize].in_labels += 1;
                    usage.terms[term as usize].in_both += u32::from(has(term));
                }
                let Some(rarest) = rarest[name].filter(|word| word.terms().any(has)) else { continue };
                usage.names[name].with_word += u32::from(has(rarest.whole));
                usage.names[name].with_stem += u32::from(has_stem(&rarest));
                usage.names[name].with_all += u32::from(words.iter().all(has_stem));
            }
        }
        Ok(usage)
    }

    pub fn rarest(&self, words: &[Word]) -> Option<Word> {
        words.iter().copied().min_by_key(|word| self.terms[word.whole as usize].in_words)
    }
}
