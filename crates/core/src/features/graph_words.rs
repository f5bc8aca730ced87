//! The words in a graph: real queries are phrases, and real items are titles or URLs.

use crate::items::Items;
use crate::sparse::Entry;
use crate::text::{Term, Text, Tokenisation};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};

/// The names that are looked at to tell whether they hold words.
const SAMPLED: usize = 4000;
/// They do if this share of them have a telling word: one that some other name has, but not half of them.
const WORDED: f64 = 0.3;
/// Shorter runs of letters turn up in codes by chance.
const FEWEST_BYTES: usize = 3;
/// An item's heaviest queries whose words are read.
const QUERIES_READ: u16 = 32;

/// Which names of a graph are read as words.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct GraphWords {
    /// Whether items' names are.
    pub item_names: bool,
    /// How many of an item's heaviest queries are; 0 if they hold no words.
    pub queries: u16,
}

/// Cuts a title or a URL into words.
pub(crate) fn read_name(tokenisation: Tokenisation, name: &str, text: &mut Text) {
    tokenisation.read(&percent_decode_str(name).decode_utf8_lossy(), text);
}

/// A label's name or key as an encoder should read it, unless it is only a number, a code or an address.
pub fn label_wording(name: &str) -> Option<String> {
    let last_part =
        if name.contains("://") { name.trim_end_matches('/').rsplit(['/', '#']).next()? } else { name };
    let wording = percent_decode_str(last_part).decode_utf8_lossy().replace('_', " ");
    let is_word = |part: &str| part.contains(char::is_alphabetic) && !part.contains(char::is_numeric);
    wording.split_whitespace().any(is_word).then_some(wording)
}

/// The distinct words of a name that are neither numbers nor codes.
fn plain_words(name: &str) -> HashSet<Term> {
    let mut text = Text::default();
    read_name(Tokenisation::default(), name, &mut text);
    let is_plain = |word: &str| word.len() >= FEWEST_BYTES && !word.contains(char::is_numeric);
    text.terms().filter(|(word, _)| is_plain(word)).map(|(_, terms)| terms.whole).collect()
}

/// Whether some names, given by their plain words, are more than serial numbers with a prefix.
fn are_worded(names: &[HashSet<Term>]) -> bool {
    let mut counts: HashMap<Term, usize> = HashMap::new();
    for &word in names.iter().flatten() {
        *counts.entry(word).or_default() += 1;
    }
    // Of a few prefixes, such as "author" and "shelf", each is too common to be told from a word by its count.
    let is_telling = |word: &Term| counts[word] * 2 < names.len();
    let shared = counts.iter().filter(|&(word, &count)| count > 1 && is_telling(word)).count();
    let worded = names.iter().filter(|words| words.iter().any(is_telling)).count();
    shared * shared >= names.len() / 10 && worded as f64 > WORDED * names.len() as f64
}

fn sample(count: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by(count.div_ceil(SAMPLED).max(1))
}

impl GraphWords {
    /// What is worth reading for the first `examples` of `items`.
    pub fn detect(items: &Items, examples: usize) -> Self {
        let Some(graph) = &items.graph else { return Self::default() };
        // A title that the item's text repeats says nothing more.
        let new_words = |row: usize| {
            let words = plain_words(items.names.get(row));
            if words.is_empty() { words } else { &words - &plain_words(opening(items.text(row))) }
        };
        let item_names: Vec<_> = sample(examples).map(new_words).collect();
        let last_query =
            (0..examples).filter_map(|row| graph.edges.row(row).last()).map(|edge| edge.index()).max();
        let queries: Vec<_> = sample(last_query.map_or(0, |last| last + 1))
            .map(|query| plain_words(graph.queries.get(query)))
            .collect();
        Self {
            item_names: are_worded(&item_names),
            queries: if are_worded(&queries) { QUERIES_READ } else { 0 },
        }
    }

    /// Whether anything is read.
    pub fn any(self) -> bool {
        self.item_names || self.queries > 0
    }

    /// The heaviest of some edges' queries as one text. Ties go by name, since ids depend on the batch.
    pub(super) fn join_queries(self, items: &Items, edges: &[Entry]) -> String {
        let Some(graph) = items.graph.as_ref().filter(|_| self.queries > 0) else { return String::new() };
        let name = |edge: &Entry| graph.queries.get(edge.index());
        let order = |a: &Entry, b: &Entry| b.value.total_cmp(&a.value).then_with(|| name(a).cmp(name(b)));
        let mut heaviest = edges.to_vec();
        if heaviest.len() > self.queries.into() {
            heaviest.select_nth_unstable_by(self.queries.into(), order);
            heaviest.truncate(self.queries.into());
        }
        heaviest.sort_unstable_by(order);
        heaviest.iter().map(name).collect::<Vec<_>>().join("\n")
    }
}

/// As much of a text as may hold its title.
fn opening(text: &str) -> &str {
    const BYTES: usize = 1000;
    &text[..text.floor_char_boundary(BYTES)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hold_words(name: impl Fn(usize) -> String) -> bool {
        are_worded(&(0..1000).map(|number| plain_words(&name(number))).collect::<Vec<_>>())
    }

    /// One of 300 words.
    fn word(number: usize) -> String {
        [number % 300 / 20, number % 20, 0].map(|letter| char::from(b'a' + letter as u8)).iter().collect()
    }

    #[test]
    fn phrases_and_urls_hold_words_and_serial_numbers_do_not() {
        assert!(hold_words(|number| format!("{} in {}", word(number), word(number / 7))));
        assert!(hold_words(|number| format!("https://example.org/wiki/{}%20{number}", word(number))));
        assert!(!hold_words(|number| number.to_string()));
        assert!(!hold_words(|number| format!("https://example.org/item/{number}")));
        assert!(!hold_words(|number| format!("{}:{number}", ["author", "shelf", "series"][number % 3])));
        assert!(!hold_words(|number| format!(
            "{:04x}-{:08x}",
            number * 7919 % 65_536,
            number * 2_654_435_761 % (1 << 32)
        )));
    }
}
