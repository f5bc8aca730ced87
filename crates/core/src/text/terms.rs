//! The terms of a text: its words, and the stems of the longer ones.

use super::Words;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A term's hash. It is saved in models, so it must never change.
pub type Term = u64;

/// A word's first letters stand in for its stem. That needs no language to be known, and did better
/// than Snowball's stemmers, bigrams or character n-grams.
const STEM: usize = 5;
/// A text's first words are usually its title, so they count three times.
const LEAD: usize = 12;

/// The term of a whole word.
#[inline]
pub fn word_term(word: &str) -> Term {
    xxh3_64(word.as_bytes())
}

/// The term of a word's stem, unless the word is too short to have one.
#[inline]
pub fn stem_term(word: &str) -> Option<Term> {
    let stem = match word.get(..STEM) {
        Some(stem) if stem.is_ascii() => stem,
        _ => word.char_indices().nth(STEM - 1).map(|(at, last)| &word[..at + last.len_utf8()])?,
    };
    Some(xxh3_64_with_seed(stem.as_bytes(), 1))
}

/// Fills `counts` with the distinct terms of `words` and how often each occurs. `all` is scratch space.
pub fn count_terms(words: &Words, all: &mut Vec<Term>, counts: &mut Vec<(Term, u32)>) {
    all.clear();
    let lead = || words.iter().take(if words.iter().len() > 2 * LEAD { LEAD } else { 0 });
    words.iter().chain(lead()).chain(lead()).for_each(|word| {
        all.push(word_term(word));
        all.extend(stem_term(word));
    });
    all.sort_unstable();
    counts.clear();
    counts.extend(all.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stems_are_counted_in_letters() {
        assert_eq!(stem_term("bridge"), stem_term("bridging"));
        assert_eq!(stem_term("книгами"), stem_term("книга"));
        assert_ne!(stem_term("книга"), stem_term("книжка"));
        assert_eq!((stem_term("tree"), stem_term("дом")), (None, None));
    }
}
