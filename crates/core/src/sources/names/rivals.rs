//! How a name stands to the best names that an item has: "New York" says less beside "New York Times".

use super::index::NameIndex;
use super::measures::NameMeasures;
use super::presence::Presence;
use crate::sparse::{Entry, Numbering};

/// With this much coverage an item has a name whole, but for rounding.
const WHOLE: f32 = 0.999;
/// The best names that are a name's rivals.
const RIVALS: usize = 16;

/// The rivals that have one term.
#[derive(Clone, Copy, Default)]
struct Best {
    /// The most words of one that the item has whole.
    words: f32,
    expected_coverage: f32,
}

/// For one item at a time.
#[derive(Default)]
pub(super) struct Rivals {
    terms: Numbering,
    /// By a term's number.
    best: Vec<Best>,
}

impl Rivals {
    /// Takes the first of the `names` that were found for an item, which are best first.
    pub fn read(&mut self, names: &[Entry], index: &NameIndex, presence: &Presence) {
        let rivals = || names.iter().take(RIVALS).map(|name| name.index());
        self.terms.clear();
        self.best.clear();
        self.best
            .resize(1 + rivals().map(|name| index.terms.span(name).len()).sum::<usize>(), Best::default());
        for name in rivals() {
            let mut coverage = 0.0;
            let mut expected_coverage = 0.0;
            for (term, expected) in index.expected_terms(name) {
                let present = presence.of(term.id);
                coverage += term.value * present.is_there;
                expected_coverage += expected * present.degree();
            }
            if coverage == 0.0 {
                continue;
            }
            let words = if coverage > WHOLE { index.names[name].words } else { 0.0 };
            for term in index.terms.row(name) {
                let best = &mut self.best[self.terms.add(term.id)];
                best.words = best.words.max(words);
                best.expected_coverage = best.expected_coverage.max(expected_coverage);
            }
        }
    }

    /// Adds to the measures of a name that has these terms.
    pub fn describe(&self, terms: &[Entry], row: &mut NameMeasures) {
        let best = |term: &Entry| self.best[self.terms.get(term.id)];
        let covering = terms.iter().map(|term| best(term).words).reduce(f32::min).unwrap_or(0.0);
        row.longer_name = (covering - row.words).max(0.0);
        if let Some(weightiest) = terms.iter().max_by(|a, b| a.value.total_cmp(&b.value)) {
            row.outdone = (best(weightiest).expected_coverage - row.expected_coverage).max(0.0);
        }
    }
}
