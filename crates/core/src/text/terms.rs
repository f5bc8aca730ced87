//! The terms of a text: its words, and the stems of the longer ones.

use super::Words;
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

/// A term, and how often a text has it.
#[derive(Clone, Copy)]
pub struct TermCount {
    /// The term.
    pub term: Term,
    /// Its occurrences, those in the title counted several times.
    pub count: u32,
}

/// One text at a time, cut into words and terms.
#[derive(Default)]
pub struct Text {
    /// Its words.
    pub words: Words,
    /// The terms of each word.
    pub terms: Vec<WordTerms>,
    /// Whether only its opening was read.
    pub is_shortened: bool,
    /// All its terms in rising order, those of its title several times.
    sorted: Vec<Term>,
}

impl Text {
    /// Its distinct terms, in rising order.
    pub fn counts(&self) -> impl Iterator<Item = TermCount> {
        self.sorted.chunk_by(|a, b| a == b).map(|run| TermCount { term: run[0], count: run.len() as u32 })
    }
}

/// The term of a whole word, as it is once it is folded.
#[inline]
pub fn whole_term(word: &str) -> Term {
    xxh3_64(word.as_bytes())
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

    #[inline]
    fn stem(self, word: &str) -> Option<&str> {
        let letters = usize::from(self.stem_letters);
        if let Some(stem) = word.get(..letters).filter(|stem| stem.is_ascii()) {
            return Some(stem);
        }
        let (offset, last) = word.char_indices().nth(letters.saturating_sub(1))?;
        Some(&word[..offset + last.len_utf8()])
    }

    #[inline]
    fn terms(self, word: &str) -> WordTerms {
        let stem = self.stem(word).map(|stem| xxh3_64_with_seed(stem.as_bytes(), STEM_SEED));
        WordTerms { whole: whole_term(word), stem }
    }

    /// Cuts `raw` into `text`, in place of what that held.
    pub fn read(self, raw: &str, text: &mut Text) {
        match self.splitting {
            Splitting::LettersAndDigits => text.words.read_plainly(raw),
            Splitting::Caseless => text.words.read(raw),
        }
        let opening = self.opening.filter(|opening| text.words.iter().len() > opening.longest_whole as usize);
        text.is_shortened = opening.is_some();
        if let Some(opening) = opening {
            text.words.truncate(opening.words as usize);
        }
        text.terms.clear();
        text.terms.extend(text.words.iter().map(|word| self.terms(word)));
        self.sort_terms(text);
    }

    fn sort_terms(self, text: &mut Text) {
        let title_words = usize::from(self.title_words);
        let title = if text.terms.len() > 2 * title_words { &text.terms[..title_words] } else { &[] };
        let repeats = std::iter::repeat_n(title, self.title_weight.saturating_sub(1).into());
        text.sorted.clear();
        for word in text.terms.iter().chain(repeats.flatten()) {
            text.sorted.push(word.whole);
            text.sorted.extend(word.stem);
        }
        text.sorted.sort_unstable();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stems_are_counted_in_letters() {
        let stem = |word| Tokenisation::default().terms(word).stem;
        assert_eq!(stem("bridge"), stem("bridging"));
        assert_eq!(stem("книгами"), stem("книга"));
        assert_ne!(stem("книга"), stem("книжка"));
        assert_eq!((stem("tree"), stem("дом")), (None, None));
    }
}
