//! Tells which of a vocabulary's languages some texts are in, from a sample of each.

use super::names::{LabelNames, NameKind};
use crate::items::{Examples, Items};
use crate::text::Words;
use std::collections::{HashMap, HashSet};

const SAMPLED_TEXTS: usize = 2000;
const SAMPLED_LABELS: usize = 20_000;
/// A text's opening tells its language.
const OPENING_BYTES: usize = 1000;

/// How often each word comes in a sample of the examples' texts.
fn word_counts(items: &Items, examples: usize) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    let mut words = Words::default();
    for row in (0..examples).step_by(examples.div_ceil(SAMPLED_TEXTS).max(1)) {
        let text = items.text(row);
        words.read(&text[..text.floor_char_boundary(OPENING_BYTES)]);
        for word in words.iter() {
            *counts.entry(word.to_string()).or_default() += 1;
        }
    }
    counts
}

/// What speaks for one language.
#[derive(Default)]
struct Support<'a> {
    /// The texts' words that its names have, each with its count.
    words: HashSet<(&'a String, &'a usize)>,
    names: usize,
}

impl Support<'_> {
    /// The root keeps a stray "the" in one name from outweighing all else.
    fn score(&self) -> (usize, usize) {
        (self.words.iter().map(|(_, count)| count.isqrt()).sum(), self.names)
    }
}

/// The language whose names have most of the texts' words, or else the one with most names. It is
/// empty if no name has a language.
pub fn usual_language(items: &Items, examples: &Examples) -> String {
    let names: &LabelNames = &examples.vocabulary.names;
    let languages = names.languages();
    if languages.len() < 2 {
        return languages.concat();
    }
    let counts = word_counts(items, examples.len());
    let labels = examples.labels.len();
    let mut supports: HashMap<&str, Support> = HashMap::new();
    let mut words = Words::default();
    for label in (0..labels as u32).step_by(labels.div_ceil(SAMPLED_LABELS).max(1)) {
        for name in names.of(label).filter(|name| name.kind == NameKind::Preferred) {
            let support = supports.entry(name.language).or_default();
            words.read(name.text);
            support.words.extend(words.iter().filter_map(|word| counts.get_key_value(word)));
            support.names += 1;
        }
    }
    // Of equals the last wins, so ties go to the tag that sorts first.
    let best = languages.into_iter().rev().max_by_key(|language| supports.get(language).map(Support::score));
    best.unwrap_or_default().into()
}
