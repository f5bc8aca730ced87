//! The label's name occurs in the text, and how often that was right.
//!
//! A name is a bag of terms, whole words and stems, each weighted by its rarity among the examples'
//! texts. Its *coverage* in a text is the share of that weight that the text has. Its *precision* is
//! the share of the examples with its rarest term that have the label.

mod grams;
mod index;

use super::{Measure, Reason, Scorer, Slate, Source, Training};
use crate::features::Item;
use crate::items::Items;
use crate::sparse::{Accumulator, Entry, rank, sum_repeats};
use crate::text::{stem_term, word_term};
use crate::{Input, Result};
use grams::Grams;
pub use index::NameIndex;

/// A term that more names share than this proposes none of them.
const COMMON: usize = 400;

impl Source for NameIndex {
    const INPUTS: &[Input] = &[Input::Texts];
    const READS_VECTORS: bool = true;
    const MEASURES: &[Measure] = &[
        Measure::linear("coverage"),
        Measure::linear("coverage by whole words"),
        Measure::log("weight in the text", 0.01),
        Measure::log("least count", 1.0),
        Measure::log("earliness", 0.003),
        Measure::log("precision", 0.003),
        Measure::linear("recall"),
        Measure::linear("rarity"),
        Measure::log("words in the name", 1.0),
        Measure::linear("letter runs"),
        Measure::linear("letter runs at the start"),
        Measure::log("least count of a run", 1.0),
        Measure::log("runs in the name", 1.0),
        Measure::log("mean echo", 0.01),
        Measure::log("least echo", 0.01),
        Measure::linear("coverage with echoes"),
    ];

    fn copies(items: &Items) -> usize {
        usize::from(items.texts.is_some())
    }

    fn fit(training: &Training) -> Result<Self> {
        Self::build(training)
    }

    fn fits(&self, labels: usize) -> bool {
        self.is_consistent(labels)
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        let terms = || Accumulator::new(self.by_term.height());
        let coverage = Accumulator::new(self.names.len());
        Box::new(Matcher {
            index: self,
            counts: terms(),
            earliness: terms(),
            echoes: terms(),
            coverage,
            found: Vec::new(),
            grams: Grams::default(),
        })
    }
}

struct Matcher<'a> {
    index: &'a NameIndex,
    /// For the terms of names that the text has: how often, and 1 over the place of the first.
    counts: Accumulator,
    earliness: Accumulator,
    /// For each term, the strength of the candidates whose first name has it.
    echoes: Accumulator,
    /// By name.
    coverage: Accumulator,
    found: Vec<Entry>,
    grams: Grams,
}

impl Matcher<'_> {
    /// How far the names of the other candidates repeat a candidate's terms, as "1996 films" and
    /// "Comedy films" do for "1996 comedy films".
    fn echo(&self, candidate: Entry) -> [f32; 3] {
        let terms = self.index.first_terms(candidate.id);
        terms.iter().fold(
            [0.0, f32::from(u8::from(!terms.is_empty())), 0.0],
            |[mean, least, covered], term| {
                let echo = (self.echoes.get(term.id) - candidate.value).clamp(0.0, 1.0);
                [
                    mean + term.value * echo,
                    least.min(echo),
                    covered + term.value * (echo + self.counts.get(term.id)).min(1.0),
                ]
            },
        )
    }

    /// The evidence for one name, in the order of the measures.
    fn evidence(&self, name: usize, length: f32) -> [f32; 13] {
        let (record, terms) = (self.index.names[name], self.index.terms.row(name));
        let [mut coverage, mut whole, mut all_whole, mut weight, mut early] = [0.0; 5];
        let mut least = if terms.is_empty() { 0.0 } else { f32::MAX };
        for term in terms {
            let (count, is_whole) = (self.counts.get(term.id), f32::from(self.index.is_whole[term.index()]));
            coverage += term.value * count.min(1.0);
            whole += term.value * count.min(1.0) * is_whole;
            all_whole += term.value * is_whole;
            weight += term.value * count.sqrt();
            early += term.value * self.earliness.get(term.id);
            least = least.min(count);
        }
        let runs = self.index.runs(name);
        let [in_text, at_start, least_run] = self.grams.overlap(runs.iter().copied());
        let [whole, weight] = [whole / all_whole.max(1e-6), weight * record.rarity / length];
        [
            coverage,
            whole,
            weight,
            least,
            early,
            record.precision,
            record.recall,
            record.rarity,
            record.words,
            in_text,
            at_start,
            least_run,
            runs.len() as f32,
        ]
    }
}

impl Scorer for Matcher<'_> {
    fn rank(&mut self, item: &Item, limit: usize, ranking: &mut Vec<Entry>) {
        let index = self.index;
        self.counts.clear();
        self.earliness.clear();
        for (place, word) in item.words.iter().enumerate() {
            for id in [Some(word_term(word)), stem_term(word)]
                .into_iter()
                .flatten()
                .filter_map(|term| index.find(term))
            {
                if self.counts.get(id) == 0.0 {
                    self.earliness.add(&[Entry::new(id, 1.0)], 4.0 / (place as f32 + 4.0));
                }
                self.counts.add(&[Entry::new(id, 1.0)], 1.0);
            }
        }
        self.found.clear();
        self.found
            .extend(self.counts.entries().filter(|term| index.by_term.span(term.index()).len() <= COMMON));
        index.by_term.prefetch_rows(&self.found);
        for term in &self.found {
            // A term that is early or repeated says more than one met in passing.
            let stress = 0.5 + 0.5 * (self.earliness.get(term.id) + 1.0 - 1.0 / term.value.sqrt()).min(1.0);
            self.coverage.add(index.by_term.row(term.index()), stress);
        }
        self.found.clear();
        self.coverage.drain_into(&mut self.found);
        self.found.retain(|name| name.value > 0.15);
        self.found
            .iter_mut()
            .for_each(|name| name.value = name.value.powi(3) * index.names[name.index()].precision.sqrt());
        rank(&mut self.found, limit);
        ranking.extend(self.found.iter().map(|name| Entry::new(index.names[name.index()].label, name.value)));
        // A label with several names gets their sum.
        sum_repeats(ranking);
        rank(ranking, limit);
    }

    fn describe(&mut self, item: &Item, slate: &mut Slate) {
        self.echoes.clear();
        slate
            .candidates
            .iter()
            .for_each(|label| self.echoes.add_with(self.index.first_terms(label.id), |_| label.value));
        for place in 0..slate.candidates.len() {
            let echo = self.echo(slate.candidates[place]);
            slate.row::<16>(place)[13..].copy_from_slice(&echo);
        }
        if item.words.iter().len() == 0 {
            return;
        }
        self.grams.read(&item.words);
        let length = 5.0 * (item.words.iter().len() as f32).sqrt();
        slate.fill(|label| {
            let names = self.index.names_of(label).map(|name| self.evidence(name, length));
            names.max_by(|a, b| (a[0] + a[9]).total_cmp(&(b[0] + b[9]))).unwrap_or_default()
        });
    }

    fn reasons(&mut self, item: &Item, label: u32) -> Vec<(Reason, f32)> {
        let terms: Vec<&Entry> =
            self.index.names_of(label).flat_map(|name| self.index.terms.row(name)).collect();
        let weight = |term| {
            terms
                .iter()
                .find(|known| Some(known.id) == self.index.find(term))
                .map_or(0.0, |known| known.value)
        };
        let words = item
            .words
            .iter()
            .map(|word| (word, weight(word_term(word)) + stem_term(word).map_or(0.0, weight)));
        words
            .filter(|&(_, weight)| weight > 0.0)
            .map(|(word, weight)| (Reason::Word(word.into()), weight))
            .collect()
    }
}
