//! How a name stands to the best names that an item has: "New York" says less beside "New York Times".

use super::index::NameIndex;
use super::measures::NameMeasures;
use super::presence::Presence;
use crate::sparse::{Accumulator, Entry};

/// With this much coverage an item has a name whole, but for rounding.
const WHOLE: f32 = 0.999;
/// The best names that are a name's rivals.
const RIVALS: usize = 16;

/// For one item at a time, by term.
pub(super) struct Rivals {
    /// The most words of a rival that has the term, and that the item has whole.
    longest: Accumulator,
    /// The best expected coverage of a rival that has it.
    best: Accumulator,
}

fn raise(most: &mut Accumulator, terms: &[Entry], value: f32) {
    for term in terms {
        let more = value - most.get(term.id);
        if more > 0.0 {
            most.add(&[Entry::new(term.id, more)], 1.0);
        }
    }
}

impl Rivals {
    pub fn new(terms: usize) -> Self {
        Self { longest: Accumulator::new(terms), best: Accumulator::new(terms) }
    }

    /// Takes the first of the `names` that were found for an item, which are best first.
    pub fn read(&mut self, names: &[Entry], index: &NameIndex, presence: &Presence) {
        self.longest.clear();
        self.best.clear();
        for name in names.iter().take(RIVALS).map(|name| name.index()) {
            let terms = index.terms.row(name);
            let coverage = presence.coverage(terms);
            if coverage > WHOLE {
                raise(&mut self.longest, terms, index.names[name].words);
            }
            if coverage > 0.0 {
                let expected = index
                    .expected_terms(name)
                    .map(|(term, share)| share * presence.of(term.id).degree())
                    .sum();
                raise(&mut self.best, terms, expected);
            }
        }
    }

    /// Adds to the measures of a name that has these terms.
    pub fn describe(&self, terms: &[Entry], row: &mut NameMeasures) {
        let covering = terms.iter().map(|term| self.longest.get(term.id)).reduce(f32::min).unwrap_or(0.0);
        row.longer_name = (covering - row.words).max(0.0);
        if let Some(weightiest) = terms.iter().max_by(|a, b| a.value.total_cmp(&b.value)) {
            row.outdone = (self.best.get(weightiest.id) - row.expected_coverage).max(0.0);
        }
    }
}
