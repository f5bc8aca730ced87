//! Finds the words of a text.
//!
//! A word is a run of letters, digits and marks, in lower case and with compatibility forms such as
//! ligatures and full-width letters folded (NFKC). Scripts that are written without spaces give each
//! character, and each pair of neighbours, as a word.

use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

/// The words of one text at a time.
#[derive(Default)]
pub struct Words {
    folded: String,
    spans: Vec<(u32, u32)>,
}

/// Thai, Lao, Myanmar, Khmer, kana, Han, and Hangul, whose spaced units carry their particles.
fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c), 0xE00..=0xEFF | 0x1000..=0x109F | 0x1780..=0x17FF | 0x3040..=0x30FF | 0x3400..=0x9FFF | 0xAC00..=0xD7AF | 0x20000..=0x323AF)
}

impl Words {
    /// Reads `text`, in place of the one before.
    pub fn read(&mut self, text: &str) {
        self.fold(text);
        self.spans.clear();
        let (bytes, mut at, mut unspaced_before) = (self.folded.as_bytes(), 0, None);
        let char_at = |at: usize| self.folded[at..].chars().next().unwrap_or(' ');
        while at < bytes.len() {
            let start = at;
            loop {
                while bytes.get(at).is_some_and(|&byte| IN_WORD[usize::from(byte)]) {
                    at += 1;
                }
                match bytes.get(at).filter(|byte| !byte.is_ascii()).map(|_| char_at(at)) {
                    Some(c)
                        if !is_unspaced(c)
                            && (c.is_alphanumeric() || (at > start && is_combining_mark(c))) =>
                    {
                        at += c.len_utf8()
                    }
                    _ => break,
                }
            }
            if at > start {
                self.spans.push((start as u32, at as u32));
                // The usual case, a space after the word, needs no second look.
                at += usize::from(bytes.get(at).is_some_and(u8::is_ascii));
                unspaced_before = None;
                continue;
            }
            let c = char_at(at);
            at += c.len_utf8();
            if is_unspaced(c) && (c.is_alphanumeric() || is_combining_mark(c)) {
                self.spans.extend(unspaced_before.replace(start as u32).map(|before| (before, at as u32)));
                self.spans.push((start as u32, at as u32));
            } else {
                unspaced_before = None;
            }
        }
    }

    /// Folds runs of ASCII in bulk, and takes the slow way only for what lies between them.
    fn fold(&mut self, mut text: &str) {
        self.folded.clear();
        while !text.is_empty() {
            let ascii = ascii_prefix(text.as_bytes());
            // The last ASCII letter may combine with an accent that follows.
            let (plain, rest) =
                text.split_at(if ascii == text.len() { ascii } else { ascii.saturating_sub(1) });
            let end = rest.bytes().skip(1).position(|byte| byte.is_ascii()).map_or(rest.len(), |at| at + 1);
            let (other, rest) = rest.split_at(end);
            self.folded.push_str(plain);
            if is_nfkc_quick(other.chars()) == IsNormalized::Yes {
                self.push_lower(other.chars());
            } else {
                self.push_lower(other.nfkc());
            }
            text = rest;
        }
        self.folded.make_ascii_lowercase();
    }

    fn push_lower(&mut self, chars: impl Iterator<Item = char>) {
        // A soft hyphen is no break, and a capital sigma cannot say whether it is final.
        self.folded.extend(
            chars
                .filter(|&c| c != '\u{ad}')
                .flat_map(char::to_lowercase)
                .map(|c| if c == 'ς' { 'σ' } else { c }),
        );
    }

    /// The words in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.spans.iter().map(|&(start, end)| &self.folded[start as usize..end as usize])
    }
}

fn ascii_prefix(bytes: &[u8]) -> usize {
    let whole = 16 * bytes.chunks_exact(16).take_while(|chunk| chunk.is_ascii()).count();
    whole + bytes[whole..].iter().take_while(|byte| byte.is_ascii()).count()
}

const IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric();
        byte += 1;
    }
    table
};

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
            ["größe", "café", "fin", "x1", "οδοσ", "οδοσ", "silbe"]
        );
        assert_eq!(words("हिन्दी भाषा"), ["हिन्दी", "भाषा"]);
        assert_eq!(words("東京都、to京"), ["東", "東京", "京", "京都", "都", "to", "京"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_fast_path_equals_plain_splitting(text in "[aEo7 .\u{301}\u{308}ÄßЖﬁ—]{0,60}") {
            let folded = text.nfkc().collect::<String>().to_lowercase();
            let pieces = folded.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
            let plain: Vec<_> = pieces.map(|word| word.trim_start_matches(is_combining_mark)).filter(|word| !word.is_empty()).collect();
            prop_assert_eq!(words(&text), plain);
        }
    }
}
