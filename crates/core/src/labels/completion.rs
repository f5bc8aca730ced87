//! Finds labels by a part of any of their names, however it is spelled.
//!
//! All names are folded into one text, a line each, with the commonest label first. A search passes
//! over that text at most four times, and stops as soon as it has enough.
//!
//! Memory: the names' letters and digits, and 17 bytes a name.

use super::set::LabelSet;
use memchr::memmem;
use percent_encoding::percent_decode_str;
use std::cmp::Reverse;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The most occurrences that one pass looks at, which bounds its cost whatever is typed.
const OCCURRENCES: usize = 20_000;

/// Appends the letters and digits of `text`, without case or accents.
fn fold_into(text: &str, folded: &mut String) {
    let text = percent_decode_str(text).decode_utf8_lossy();
    if text.is_ascii() {
        folded.extend(text.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()));
        return;
    }
    for letter in text.nfkd().flat_map(char::to_lowercase) {
        // Unicode does not take these apart, but people type them so.
        match letter {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' | 'ð' => folded.push('d'),
            'þ' => folded.push_str("th"),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ if letter.is_alphanumeric() && !is_combining_mark(letter) => folded.push(letter),
            _ => {}
        }
    }
}

fn fold(text: &str) -> String {
    let mut folded = String::new();
    fold_into(text, &mut folded);
    folded
}

/// One name of a label.
struct Line {
    /// The offset of the line break before it.
    start: usize,
    label: u32,
}

/// The names of a model's labels, ready to be searched.
pub struct Completer<'a> {
    labels: &'a LabelSet,
    text: String,
    lines: Vec<Line>,
}

impl<'a> Completer<'a> {
    /// Folds the names, notations and keys of `labels`.
    pub fn new(labels: &'a LabelSet) -> Self {
        let mut commonest_first: Vec<u32> = (0..labels.len() as u32).collect();
        commonest_first.sort_by_key(|&label| Reverse(labels.examples_of(label)));
        let mut text = String::new();
        let mut lines = Vec::new();
        for label in commonest_first {
            let key = labels.keys.get(label as usize);
            // What all addresses share would match nearly anything.
            let own_part =
                if key.contains("://") { key.rsplit(['/', '#']).next().unwrap_or(key) } else { key };
            for name in labels.vocabulary.names.of(label).map(|name| name.text).chain([own_part]) {
                lines.push(Line { start: text.len(), label });
                text.push('\n');
                fold_into(name, &mut text);
            }
        }
        text.push('\n');
        Self { labels, text, lines }
    }

    /// The lines in which `pattern` occurs, in order.
    fn lines_with<'b>(&'b self, pattern: &'b str) -> impl Iterator<Item = &'b Line> {
        let finder = memmem::Finder::new(pattern);
        let mut from = 0;
        // Two lines share a break, so occurrences may overlap.
        let next = move || {
            let offset = from + finder.find(&self.text.as_bytes()[from..])?;
            from = offset + 1;
            self.lines[..self.lines.partition_point(|line| line.start <= offset)].last()
        };
        std::iter::from_fn(next).take(OCCURRENCES)
    }

    fn name(&self, line: &Line) -> &str {
        self.text[line.start + 1..].split('\n').next().unwrap_or("")
    }

    /// The only label that has this whole name, apart from spelling.
    pub fn only(&self, typed: &str) -> Option<u32> {
        let folded = Some(fold(typed)).filter(|folded| !folded.is_empty())?;
        let whole = format!("\n{folded}\n");
        let mut labels = self.lines_with(&whole).map(|line| line.label);
        let first = labels.next()?;
        labels.all(|label| label == first).then_some(first)
    }

    /// Up to `limit` labels: that with this key, then those with this name, those with a name that starts
    /// so, those with one that holds it, and those with one that holds its words in any order.
    /// Within each group the commonest come first.
    pub fn complete(&self, typed: &str, limit: usize) -> Vec<u32> {
        let folded = fold(typed);
        let whole = format!("\n{folded}\n");
        let opening = format!("\n{folded}");
        let words: Vec<String> = typed.split([' ', '_', ',']).map(fold).collect();
        let longest = words.iter().max_by_key(|word| word.len()).map_or("", String::as_str);
        let has_all_words = |line: &&Line| words.iter().all(|word| self.name(line).contains(word));
        let matching = self
            .lines_with(&whole)
            .chain(self.lines_with(&opening))
            .chain(self.lines_with(&folded))
            .chain(self.lines_with(longest).filter(has_all_words));
        let lines: Box<dyn Iterator<Item = &Line>> = match typed.trim() {
            "" => Box::new(self.lines.iter()),
            _ if folded.is_empty() => Box::new(std::iter::empty()),
            _ => Box::new(matching),
        };

        let mut candidates =
            self.labels.keys.find(typed.trim()).into_iter().chain(lines.map(|line| line.label));
        let mut found = Vec::new();
        while found.len() < limit
            && let Some(label) = candidates.next()
        {
            if !found.contains(&label) {
                found.push(label);
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::LabelKeys;

    /// In the order of their keys, each with its number of examples.
    const LABELS: [(&str, u32); 7] = [
        ("American_films", 5),
        ("C", 9),
        ("C++", 1),
        ("Films", 1),
        ("Films about Rome", 2),
        ("Françoise", 1),
        ("Rome -- History", 3),
    ];

    fn labels() -> LabelSet {
        let (keys, _) = LabelKeys::sorted(&LABELS.iter().map(|(key, _)| key).collect());
        LabelSet::new(keys, LABELS.map(|(_, examples)| examples).into())
    }

    #[test]
    fn spelling_is_forgiven_and_the_closest_come_first() {
        let labels = labels();
        let completer = Completer::new(&labels);
        let complete = |typed| -> Vec<&str> {
            completer.complete(typed, 3).into_iter().map(|label| labels.keys.get(label as usize)).collect()
        };
        assert_eq!(complete("FILMS"), ["Films", "Films about Rome", "American_films"]);
        assert_eq!(complete("american films"), ["American_films"]);
        assert_eq!(complete("francoise"), ["Françoise"]);
        assert_eq!(complete("rome--hist"), ["Rome -- History"]);
        assert_eq!(complete("history rome"), ["Rome -- History"]);
        assert_eq!(complete("C++")[..2], ["C++", "C"]);
        assert_eq!(complete(""), ["C", "American_films", "Rome -- History"]);
        assert_eq!(fold("Þórðarson"), "thordarson");
        assert!(complete("?").is_empty() && complete("zzz").is_empty());
    }

    #[test]
    fn a_name_that_two_labels_share_picks_neither() {
        let labels = labels();
        let completer = Completer::new(&labels);
        assert_eq!(completer.only("rome history"), labels.keys.find("Rome -- History"));
        assert_eq!(completer.only("c"), None);
    }
}
