//! The terms of a text: its words, and the stems of the longer ones.

use super::Words;
use super::tally::{Tally, TermCount};
use crate::bits::{WIDTH, indices, mask};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A term's hash. It is saved in models, so it must never change.
pub type Term = u64;

/// Keeps a stem apart from a whole word with the same letters.
const STEM_SEED: u64 = 1;

/// A way to find the words of a text.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Splitting {
    /// Runs of letters and digits.
    #[serde(rename = "letters and digits, NFKC, lower case")]
    LettersAndDigits,
    /// As [`Words`] describes.
    #[serde(rename = "letters, digits and signs, NFKC, caseless, without HTML")]
    Caseless,
}

/// How text is cut into terms. A model keeps its own, so the default may change.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Tokenisation {
    splitting: Splitting,
    /// The first letters of a word that stand in for its stem.
    stem_letters: u8,
    /// The first words that are taken for a title, in a text of more than twice as many.
    title_words: u8,
    /// How many times a word of the title counts.
    title_weight: u8,
    /// What is read of a text far longer than the examples', if not all.
    opening: Option<Opening>,
}

/// Evidence from a whole chapter does not mean what it does from a title, so a rule that was fitted
/// on titles is shown the chapter's opening.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Opening {
    /// The most words of a text that is read whole.
    longest_whole: u32,
    /// The words that are read of a longer one.
    words: u32,
}

/// A text is far longer than the examples' at this many times all but a thousandth of theirs.
const FAR_LONGER: u32 = 2;
const ALL_BUT_OUTLIERS: f64 = 0.999;
/// An opening is as long as this share of the examples' texts, so that the rule has seen many like it.
const USUAL: f64 = 0.9;
/// A sentence is always read whole, and at least a few words of anything.
const SHORTEST_OPENING: Opening = Opening { longest_whole: 32, words: 8 };

impl Default for Tokenisation {
    fn default() -> Self {
        // First letters need no language to be known, and did better than Snowball's stemmers,
        // bigrams or character n-grams.
        Self {
            splitting: Splitting::Caseless,
            stem_letters: 5,
            title_words: 12,
            title_weight: 3,
            opening: None,
        }
    }
}

/// The terms of one word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WordTerms {
    /// The whole word.
    pub whole: Term,
    /// Its stem, unless it is too short to have one.
    pub stem: Option<Term>,
}

impl WordTerms {
    /// The whole word, then any stem.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Term> {
        std::iter::once(self.whole).chain(self.stem)
    }
}

/// One text at a time, cut into words and terms.
#[derive(Default)]
pub struct Text {
    /// Its words.
    pub words: Words,
    /// Whether only its opening was read.
    pub is_shortened: bool,
    tokenisation: Tokenisation,
    counts: Vec<TermCount>,
}

impl Text {
    /// Its distinct terms: the whole words, and then the stems.
    pub fn counts(&self) -> &[TermCount] {
        &self.counts
    }

    /// Each of its words with its terms, which are worked out again.
    pub fn terms(&self) -> impl Iterator<Item = (&str, WordTerms)> {
        self.words.iter().map(|word| (word, self.tokenisation.terms(word)))
    }
}

/// The term of a whole word, as it is once it is folded.
#[inline]
pub fn whole_term(word: &[u8]) -> Term {
    xxh3_64(word)
}

impl Tokenisation {
    /// The same, but reading only the opening of a text that is far longer than those with these numbers of words.
    pub fn for_texts_of(self, mut lengths: Vec<u32>) -> Self {
        lengths.retain(|&words| words > 0);
        lengths.sort_unstable();
        let quantile =
            |share: f64| lengths.get((share * lengths.len() as f64) as usize).copied().unwrap_or(0);
        let opening = Opening {
            longest_whole: quantile(ALL_BUT_OUTLIERS)
                .saturating_mul(FAR_LONGER)
                .max(SHORTEST_OPENING.longest_whole),
            words: quantile(USUAL).max(SHORTEST_OPENING.words),
        };
        Self { opening: Some(opening), ..self }
    }

    /// The same, but reading any text whole.
    pub fn unlimited(self) -> Self {
        Self { opening: None, ..self }
    }

    /// The term of a word's stem, unless it is too short to have one.
    #[inline]
    fn stem(self, word: &[u8]) -> Option<Term> {
        let letters = usize::from(self.stem_letters);
        let mut stem = word.get(..letters)?;
        if !stem.is_ascii() {
            let (offset, last) = str::from_utf8(word).ok()?.char_indices().nth(letters - 1)?;
            stem = &word[..offset + last.len_utf8()];
        }
        Some(xxh3_64_with_seed(stem, STEM_SEED))
    }

    fn terms(self, word: &str) -> WordTerms {
        WordTerms { whole: whole_term(word.as_bytes()), stem: self.stem(word.as_bytes()) }
    }

    fn count_words(self, words: &Words, tally: &mut Tally) {
        let title_words = usize::from(self.title_words);
        let title_end = if words.len() > 2 * title_words { title_words } else { 0 };
        let mut terms = [0; WIDTH];
        for first in (0..words.len()).step_by(WIDTH) {
            let chunk = first..words.len().min(first + WIDTH);
            // The hash takes one of several ways by a word's length, so words of like length go together.
            let lengths = || words.lengths(chunk.clone());
            let short = mask(lengths().map(|bytes| bytes <= 3));
            let medium = mask(lengths().map(|bytes| bytes <= 8));
            let all = u64::MAX >> (WIDTH - chunk.len());
            for alike in [short, medium ^ short, all ^ medium] {
                for index in indices(alike) {
                    terms[index] = whole_term(words.get(first + index));
                }
            }
            for (position, term) in chunk.zip(terms) {
                let weight = if position < title_end { self.title_weight.max(1).into() } else { 1 };
                tally.add(TermCount { term, count: 1, weight, position: position as u32 });
            }
        }
    }

    /// Adds the stems of the words that are counted.
    fn count_stems(self, words: &Words, tally: &mut Tally) {
        let distinct = tally.counts().len();
        for first in (0..distinct).step_by(WIDTH) {
            let chunk = &tally.counts()[first..distinct.min(first + WIDTH)];
            let letters = usize::from(self.stem_letters);
            for index in
                indices(mask(chunk.iter().map(|word| words.get(word.position as usize).len() >= letters)))
            {
                let word = tally.counts()[first + index];
                if let Some(term) = self.stem(words.get(word.position as usize)) {
                    tally.add(TermCount { term, ..word });
                }
            }
        }
    }

    /// Cuts `raw` into `text`, in place of what that held.
    pub fn read(self, raw: &str, text: &mut Text) {
        match self.splitting {
            Splitting::LettersAndDigits => text.words.read_plainly(raw),
            Splitting::Caseless => text.words.read(raw),
        }
        let opening = self.opening.filter(|opening| text.words.len() > opening.longest_whole as usize);
        text.is_shortened = opening.is_some();
        if let Some(opening) = opening {
            text.words.truncate(opening.words as usize);
        }
        text.tokenisation = self;
        let mut tally = Tally::new(text.words.len(), std::mem::take(&mut text.counts));
        self.count_words(&text.words, &mut tally);
        self.count_stems(&text.words, &mut tally);
        text.counts = tally.finish();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::collections::BTreeMap;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_counts_are_those_of_each_word_in_turn(raw in "([abé]{1,2}(cde|cdefghij|cdefghijklmnopq)? ){0,150}") {
            let mut text = Text::default();
            Tokenisation::default().read("what came before", &mut text);
            Tokenisation::default().read(&raw, &mut text);
            let mut plain = BTreeMap::new();
            for ((_, terms), position) in text.terms().zip(0..) {
                for term in terms.iter() {
                    let found = plain.entry(term).or_insert(TermCount { term, position, count: 0, weight: 0 });
                    found.count += 1;
                    found.weight += if position < 12 && text.words.len() > 24 { 3 } else { 1 };
                }
            }
            let mut counts = text.counts().to_vec();
            counts.sort_by_key(|found| found.term);
            prop_assert_eq!(counts, Vec::from_iter(plain.into_values()));
        }
    }

    #[test]
    fn stems_are_counted_in_letters() {
        let stem = |word| Tokenisation::default().terms(word).stem;
        assert_eq!(stem("bridge"), stem("bridging"));
        assert_eq!(stem("книгами"), stem("книга"));
        assert_ne!(stem("книга"), stem("книжка"));
        assert_eq!((stem("tree"), stem("дом")), (None, None));
    }
}
