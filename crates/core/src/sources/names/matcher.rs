//! Finds the names that a text has, and says how well it has each candidate's.

use super::grams::Grams;
use super::index::NameIndex;
use super::indexing;
use crate::evidence::{CandidatePool, Part, measures};
use crate::features::Item;
use crate::sources::{Findings, Ground, Reason, Request, Scorer, Source, Training};
use crate::sparse::{Accumulator, Entry, rank, sum_repeats};
use crate::{Input, Result};
use serde::{Deserialize, Serialize};

/// A term's earliness halves after this many words, about a short title's.
const EARLY_WORDS: f32 = 4.0;
/// Coverage is raised to this in a proposal's score, since part of a name says little.
const COVERAGE_POWER: i32 = 3;
/// A word's usual inverse document frequency, by which a text's length is brought to TF-IDF's scale.
const USUAL_RARITY: f32 = 5.0;

measures! {
    /// How well the text has the best of a label's names. A term's *echo* is the strength of the other
    /// candidates whose names have it, as "1996 films" and "Comedy films" do for "1996 comedy films".
    pub struct NameMeasures {
        coverage: "coverage", LINEAR;
        whole_coverage: "coverage by whole words", LINEAR;
        text_weight: "weight in the text", log(0.01);
        least_count: "least count", log(1.0);
        earliness: "earliness", log(0.003);
        precision: "precision", log(0.003);
        recall: "recall", LINEAR;
        rarity: "rarity", LINEAR;
        words: "words in the name", log(1.0);
        run_share: "letter runs", LINEAR;
        opening_run_share: "letter runs at the start", LINEAR;
        least_run_count: "least count of a run", log(1.0);
        runs: "runs in the name", log(1.0);
        mean_echo: "mean echo", log(0.01);
        least_echo: "least echo", log(0.01);
        echoed_coverage: "coverage with echoes", LINEAR;
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Limits {
    /// A term that more names share than this proposes none of them.
    common: usize,
    /// A name with no more coverage than this is not proposed.
    least_coverage: f32,
    /// The words that are taken for a text's opening.
    opening_words: usize,
}

const LIMITS: Limits = Limits { common: 400, least_coverage: 0.15, opening_words: 14 };

/// The labels' names, searchable by their terms.
#[derive(Serialize, Deserialize)]
pub struct NameMatching {
    limits: Limits,
    index: NameIndex,
}

impl Source for NameMatching {
    type Measures = NameMeasures;
    const INPUTS: &[Input] = &[Input::Texts];
    const READS_VECTORS: bool = true;

    fn fit(training: &Training) -> Result<Self> {
        Ok(Self { limits: LIMITS, index: indexing::build(training)? })
    }

    fn is_valid(&self, labels: usize) -> bool {
        self.index.is_valid(labels)
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        let by_term = || Accumulator::new(self.index.by_term.height());
        Box::new(Matcher {
            index: &self.index,
            limits: self.limits,
            counts: by_term(),
            earliness: by_term(),
            echoes: by_term(),
            coverage: Accumulator::new(self.index.names.len()),
            found: Vec::new(),
            grams: Grams::default(),
        })
    }
}

struct Matcher<'a> {
    index: &'a NameIndex,
    limits: Limits,
    /// For the terms of names that the text has: how often.
    counts: Accumulator,
    /// For the same: 1 for the first word, and less for those that come later.
    earliness: Accumulator,
    /// For each term, the strength of the candidates whose first name has it.
    echoes: Accumulator,
    /// By name.
    coverage: Accumulator,
    found: Vec<Entry>,
    grams: Grams,
}

impl Matcher<'_> {
    fn count_terms(&mut self, item: &Item) {
        self.counts.clear();
        self.earliness.clear();
        for (position, word) in item.text.terms.iter().enumerate() {
            for id in word.iter().filter_map(|term| self.index.find(term)) {
                let term = [Entry::new(id, 1.0)];
                if self.counts.get(id) == 0.0 {
                    self.earliness.add(&term, EARLY_WORDS / (position as f32 + EARLY_WORDS));
                }
                self.counts.add(&term, 1.0);
            }
        }
    }

    /// Leaves in `found` the names that the text covers enough, with their scores.
    fn find_names(&mut self) {
        let NameIndex { by_term, names, .. } = self.index;
        self.found.clear();
        self.found.extend(
            self.counts.entries().filter(|term| by_term.span(term.index()).len() <= self.limits.common),
        );
        by_term.prefetch_rows(&self.found);
        for term in &self.found {
            // A term that is early or repeated counts up to twice as much as one met in passing.
            let prominence = (self.earliness.get(term.id) + 1.0 - 1.0 / term.value.sqrt()).min(1.0);
            self.coverage.add(by_term.row(term.index()), 0.5 + 0.5 * prominence);
        }
        self.found.clear();
        self.coverage.drain_into(&mut self.found);
        self.found.retain(|name| name.value > self.limits.least_coverage);
        for name in &mut self.found {
            name.value = name.value.powi(COVERAGE_POWER) * names[name.index()].record.precision.sqrt();
        }
    }

    /// All measures of one name but the echoes. `length` is the text's, on the scale of TF-IDF.
    fn describe_name(&self, name: usize, length: f32) -> NameMeasures {
        let known = self.index.names[name];
        let terms = self.index.terms.row(name);
        let runs = self.index.runs(name);
        let overlap = self.grams.overlap(runs);
        let mut row = NameMeasures {
            least_count: if terms.is_empty() { 0.0 } else { f32::MAX },
            precision: known.record.precision,
            recall: known.record.recall,
            rarity: known.record.rarity,
            words: known.words,
            run_share: overlap.share,
            opening_run_share: overlap.opening_share,
            least_run_count: overlap.least_count,
            runs: runs.len() as f32,
            ..NameMeasures::default()
        };
        let mut whole_weight = 0.0f32;
        for term in terms {
            let count = self.counts.get(term.id);
            let is_whole = f32::from(self.index.is_whole[term.index()]);
            row.coverage += term.value * count.min(1.0);
            row.whole_coverage += term.value * count.min(1.0) * is_whole;
            whole_weight += term.value * is_whole;
            row.text_weight += term.value * count.sqrt();
            row.earliness += term.value * self.earliness.get(term.id);
            row.least_count = row.least_count.min(count);
        }
        row.whole_coverage /= whole_weight.max(f32::EPSILON);
        row.text_weight = row.text_weight * known.record.rarity / length;
        row
    }

    fn describe_echoes(&self, candidate: Entry, row: &mut NameMeasures) {
        let terms = self.index.first_terms(candidate.id);
        row.least_echo = if terms.is_empty() { 0.0 } else { 1.0 };
        for term in terms {
            let echo = (self.echoes.get(term.id) - candidate.value).clamp(0.0, 1.0);
            row.mean_echo += term.value * echo;
            row.least_echo = row.least_echo.min(echo);
            row.echoed_coverage += term.value * (echo + self.counts.get(term.id)).min(1.0);
        }
    }
}

impl Scorer for Matcher<'_> {
    fn propose(
        &mut self,
        Request { item, limit, .. }: Request,
        ranking: &mut Vec<Entry>,
    ) -> &mut dyn Findings {
        self.count_terms(item);
        self.find_names();
        rank(&mut self.found, limit);
        ranking.extend(
            self.found.iter().map(|name| Entry::new(self.index.names[name.index()].label, name.value)),
        );
        // A label with several names gets their sum.
        sum_repeats(ranking);
        rank(ranking, limit);
        self
    }
}

impl Findings for Matcher<'_> {
    fn describe(&mut self, item: &Item, pool: &CandidatePool, part: Part) {
        let mut rows = part.typed::<NameMeasures>();
        if !item.text.terms.is_empty() {
            self.grams.read(&item.text.words, self.limits.opening_words);
            let length = USUAL_RARITY * (item.text.terms.len() as f32).sqrt();
            let fit = |row: &NameMeasures| row.coverage + row.run_share;
            for (slot, candidate) in pool.candidates().iter().enumerate() {
                let names = self.index.names_of(candidate.id).map(|name| self.describe_name(name, length));
                rows[slot] = names.max_by(|a, b| fit(a).total_cmp(&fit(b))).unwrap_or_default();
            }
        }
        self.echoes.clear();
        for candidate in pool.candidates() {
            self.echoes.add_with(self.index.first_terms(candidate.id), |_| candidate.value);
        }
        for (slot, &candidate) in pool.candidates().iter().enumerate() {
            self.describe_echoes(candidate, &mut rows[slot]);
        }
    }

    fn reasons(&self, item: &Item, label: u32) -> Vec<Reason> {
        let terms: Vec<&Entry> =
            self.index.names_of(label).flat_map(|name| self.index.terms.row(name)).collect();
        let share = |id: u32| terms.iter().find(|term| term.id == id).map_or(0.0, |term| term.value);
        let mut reasons = Vec::new();
        for (word, own) in item.text.words.iter().zip(&item.text.terms) {
            let weight: f32 = own.iter().filter_map(|term| self.index.find(term)).map(share).sum();
            if weight > 0.0 {
                reasons.push(Reason { ground: Ground::Word(word.into()), weight });
            }
        }
        reasons
    }
}
