//! Finds the words of a text.
//!
//! A word is a run of letters, digits and marks, in lower case and with compatibility forms such as
//! ligatures and full-width letters folded (NFKC). Scripts that are written without spaces give each
//! character, and each pair of neighbours, as a word.
//!
//! [`Words::read`] also leaves out HTML, keeps the signs of names such as C++ and C#, and folds the
//! letters that capitals cannot tell apart.

use super::markup::without_markup;
use super::runs::Runs;
use crate::store::prefetch_start;
use std::ops::Range;
use unicode_normalization::char::{decompose_canonical, is_combining_mark};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

/// Marks where a word may be broken, and so is no break itself.
const SOFT_HYPHEN: char = '\u{ad}';
/// What lower case leaves of the dot on a Turkish İ.
const DOT_ABOVE: char = '\u{307}';
/// Bytes tested for ASCII at once: one SIMD register.
const ASCII_CHUNK: usize = 16;
/// Bytes of a word that are copied at once, whatever its length.
const COPIED: usize = 16;

/// Where a word lies in the folded text, in bytes.
#[derive(Clone, Copy)]
struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline]
    fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }
}

/// The words of one text at a time.
#[derive(Default)]
pub struct Words {
    folded: String,
    spans: Vec<Span>,
}

/// Whether a character's script is written without spaces between words.
fn is_unspaced(c: char) -> bool {
    matches!(
        u32::from(c),
        0xE00..=0xEFF // Thai and Lao
            | 0x1000..=0x109F // Myanmar
            | 0x1780..=0x17FF // Khmer
            | 0x3040..=0x30FF // Kana
            | 0x3400..=0x9FFF // Han
            | 0xAC00..=0xD7AF // Hangul, whose spaced units carry their particles
            | 0x20000..=0x323AF // Rarer Han
    )
}

#[inline]
fn char_at(text: &str, offset: usize) -> char {
    text[offset..].chars().next().unwrap_or(' ')
}

/// The end of the word of a spaced script that begins at `start`; `start` itself if none does.
#[inline(always)]
fn word_end(text: &str, start: usize) -> usize {
    let bytes = text.as_bytes();
    let mut end = start;
    loop {
        while bytes.get(end).is_some_and(u8::is_ascii_alphanumeric) {
            end += 1;
        }
        if bytes.get(end).is_none_or(u8::is_ascii) {
            return end;
        }
        let c = char_at(text, end);
        let in_word = !is_unspaced(c) && (c.is_alphanumeric() || (end > start && is_combining_mark(c)));
        if !in_word {
            return end;
        }
        end += c.len_utf8();
    }
}

/// The bytes after a word that belong to it: the signs of C++, C# and A+.
#[inline]
fn signs(word: &[u8], rest: &[u8]) -> usize {
    match (word, rest) {
        (_, [b'+', b'+', ..]) => 2,
        // In "a+b" and in a URL's "x#top", the sign stands between two words.
        ([b'a'..=b'z'], [b'+' | b'#', next @ ..]) if !next.first().is_some_and(u8::is_ascii_alphabetic) => 1,
        _ => 0,
    }
}

/// Adds a small letter as its capital would be read: STRASSE is Straße, IŞIK is ışık, and ΟΔΟΣ is οδός.
#[inline]
fn push_caseless(folded: &mut String, small: char) {
    match small {
        'ß' => folded.push_str("ss"),
        'ı' => folded.push('i'),
        DOT_ABOVE if folded.ends_with(['i', 'I']) => {}
        '\u{390}'..='\u{3ce}' | '\u{1f00}'..='\u{1fff}' => decompose_canonical(small, |part| {
            if !is_combining_mark(part) {
                folded.push(part);
            }
        }),
        _ => folded.push(small),
    }
}

/// Which rules find the words.
#[derive(Clone, Copy, PartialEq)]
enum Rules {
    Plain,
    Full,
}

impl Words {
    /// Reads `text`, in place of the one before.
    pub fn read(&mut self, text: &str) {
        self.fold(&without_markup(text), Rules::Full);
        self.split(Rules::Full);
    }

    /// The same, but a word is any run of letters and digits, in plain lower case.
    pub(super) fn read_plainly(&mut self, text: &str) {
        self.fold(text, Rules::Plain);
        self.split(Rules::Plain);
    }

    fn split(&mut self, rules: Rules) {
        let Runs { edges, odd } = Runs::find(self.folded.as_bytes());
        self.spans.clear();
        let mut next_odd = 0;
        for &[start, end] in edges.as_chunks().0 {
            let first_odd = next_odd;
            while odd.get(next_odd).is_some_and(|&offset| offset <= end) {
                next_odd += 1;
            }
            if next_odd == first_odd {
                self.spans.push(Span { start, end });
            } else {
                self.split_closely(Span { start, end }, rules);
            }
        }
    }

    /// Adds the words that begin in a run, character by character.
    fn split_closely(&mut self, run: Span, rules: Rules) {
        let folded = self.folded.as_str();
        let mut offset = run.start as usize;
        // Where the character before began, if it is of an unspaced script.
        let mut unspaced_before = None;
        while offset < run.end as usize {
            let start = offset;
            offset = word_end(folded, start);
            if offset > start {
                if rules == Rules::Full {
                    let (before, rest) = folded.as_bytes().split_at(offset);
                    offset += signs(&before[start..], rest);
                }
                self.spans.push(Span::new(start, offset));
                unspaced_before = None;
                continue;
            }
            let c = char_at(folded, offset);
            offset += c.len_utf8();
            if is_unspaced(c) && (c.is_alphanumeric() || is_combining_mark(c)) {
                if let Some(pair_start) = unspaced_before {
                    self.spans.push(Span::new(pair_start, offset));
                }
                self.spans.push(Span::new(start, offset));
                unspaced_before = Some(start);
            } else {
                unspaced_before = None;
            }
        }
    }

    /// Folds runs of ASCII in bulk, and takes the slow way only for what lies between them.
    fn fold(&mut self, mut text: &str, rules: Rules) {
        self.folded.clear();
        while !text.is_empty() {
            let ascii = ascii_prefix(text.as_bytes());
            // The last ASCII letter may combine with an accent that follows.
            let plain_len = if ascii == text.len() { ascii } else { ascii.saturating_sub(1) };
            let (plain, rest) = text.split_at(plain_len);
            let next_ascii = rest.bytes().skip(1).position(|byte| byte.is_ascii());
            let (other, rest) = rest.split_at(next_ascii.map_or(rest.len(), |offset| offset + 1));
            self.folded.push_str(plain);
            if is_nfkc_quick(other.chars()) == IsNormalized::Yes {
                self.push_lower(other.chars(), rules);
            } else {
                self.push_lower(other.nfkc(), rules);
            }
            text = rest;
        }
        self.folded.make_ascii_lowercase();
    }

    fn push_lower(&mut self, chars: impl Iterator<Item = char>, rules: Rules) {
        let lower = chars.filter(|&c| c != SOFT_HYPHEN).flat_map(char::to_lowercase);
        // A capital sigma cannot say whether it is final, so both small forms become one.
        for small in lower.map(|c| if c == 'ς' { 'σ' } else { c }) {
            match rules {
                Rules::Plain => self.folded.push(small),
                Rules::Full => push_caseless(&mut self.folded, small),
            }
        }
    }

    /// Keeps only the first words.
    pub fn truncate(&mut self, words: usize) {
        self.spans.truncate(words);
    }

    /// Starts to load the first words.
    pub fn prefetch(&self) {
        prefetch_start(self.folded.as_bytes());
        prefetch_start(&self.spans);
    }

    /// The length of the folded text.
    pub fn bytes(&self) -> usize {
        self.folded.len()
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// The bytes of the word at a position.
    #[inline]
    pub fn get(&self, position: usize) -> &[u8] {
        let Span { start, end } = self.spans[position];
        &self.folded.as_bytes()[start as usize..end as usize]
    }

    /// The length in bytes of each word at some positions, as far as there are any.
    #[inline]
    pub fn lengths(&self, positions: Range<usize>) -> impl Iterator<Item = usize> {
        self.spans[positions.start..positions.end.min(self.len())]
            .iter()
            .map(|span| (span.end - span.start) as usize)
    }

    /// Sets `joined` to the first words, with nothing between them.
    pub fn join(&self, words: usize, joined: &mut Vec<u8>) {
        joined.clear();
        let folded = self.folded.as_bytes();
        for span in self.spans.iter().take(words) {
            let length = (span.end - span.start) as usize;
            let rest = &folded[span.start as usize..];
            let end = joined.len() + length;
            match rest.first_chunk::<COPIED>() {
                Some(chunk) if length <= COPIED => joined.extend_from_slice(chunk),
                _ => joined.extend_from_slice(&rest[..length]),
            }
            joined.truncate(end);
        }
    }

    /// The words in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.spans.iter().map(|span| &self.folded[span.start as usize..span.end as usize])
    }
}

/// The number of ASCII bytes at the start.
fn ascii_prefix(bytes: &[u8]) -> usize {
    let (chunks, _) = bytes.as_chunks::<ASCII_CHUNK>();
    let whole = ASCII_CHUNK * chunks.iter().take_while(|chunk| chunk.is_ascii()).count();
    whole + bytes[whole..].iter().take_while(|byte| byte.is_ascii()).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn words(text: &str) -> Vec<String> {
        let mut words = Words::default();
        words.read(text);
        words.iter().map(String::from).collect()
    }

    #[test]
    fn words_are_folded_in_any_script() {
        assert_eq!(
            words("Größe, CAFE\u{301}_ﬁn—Ｘ1 ΟΔΟΣ οδος Sil\u{ad}be"),
            ["grösse", "café", "fin", "x1", "οδοσ", "οδοσ", "silbe"]
        );
        assert_eq!(words("हिन्दी भाषा"), ["हिन्दी", "भाषा"]);
        assert_eq!(words("東京都、to京"), ["東", "東京", "京", "京都", "都", "to", "京"]);
    }

    #[test]
    fn capitals_read_as_their_small_letters() {
        assert_eq!(words("IŞIK İKLİM STRASSE GROẞ ΟΔΟΣ"), words("ışık iklim straße groß οδός"));
    }

    #[test]
    fn signs_belong_only_to_names() {
        assert_eq!(words("C, C++11, C#. F# A+"), ["c", "c++", "11", "c#", "f#", "a+"]);
        assert_eq!(words("a+b page#top #tag 18+"), ["a", "b", "page", "top", "tag", "18"]);
    }

    #[test]
    fn the_plain_rules_know_none_of_that() {
        let mut words = Words::default();
        words.read_plainly("<b>C++</b> Größe ışık οδός");
        assert_eq!(words.iter().collect::<Vec<_>>(), ["b", "c", "b", "größe", "ışık", "οδόσ"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn runs_are_split_as_the_whole_text_is(text in "([a-cZ19]{1,20}|[ +#.]{1,2}|[é—東\u{301}]){0,60}") {
            let mut whole = Words::default();
            whole.fold(&text, Rules::Full);
            whole.split_closely(Span::new(0, whole.bytes()), Rules::Full);
            prop_assert_eq!(words(&text), whole.iter().collect::<Vec<_>>());
            let mut joined = vec![1];
            whole.join(7, &mut joined);
            prop_assert_eq!(joined, whole.iter().take(7).collect::<String>().into_bytes());
        }

        #[test]
        fn the_fast_path_equals_plain_splitting(text in "[aEo7 .\u{301}\u{308}ÄßЖﬁ—]{0,60}") {
            let folded = text.nfkc().collect::<String>().to_lowercase().replace('ß', "ss").replace("i\u{307}", "i");
            let pieces = folded.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
            let plain: Vec<_> = pieces.map(|word| word.trim_start_matches(is_combining_mark)).filter(|word| !word.is_empty()).collect();
            prop_assert_eq!(words(&text), plain);
        }
    }
}
