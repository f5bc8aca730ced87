//! Finds the names that an item has, and describes each candidate by the best of its names.

use super::grams::Grams;
use super::index::NameIndex;
use super::indexing;
use super::measures::{Comparison, Fit, NameMeasures};
use super::presence::Presence;
use crate::evidence::{CandidatePool, Part, TypedPart};
use crate::features::Item;
use crate::sources::{Findings, Ground, Material, Reason, Request, Scorer, Source, Training};
use crate::sparse::{Accumulator, Entry, keep_best, rank, sum_repeats};
use crate::text::Term;
use crate::{Input, Result};
use serde::{Deserialize, Serialize};

/// The breadth where most labels have no example.
const BROAD: usize = 2;
/// A word's usual inverse document frequency, by which a text's length is brought to TF-IDF's scale.
const USUAL_RARITY: f32 = 5.0;
/// With this much coverage an item has a name whole, but for rounding.
const WHOLE: f32 = 0.999;

/// How the names that were found become labels.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Choice {
    /// The best names are taken, and each label gets the sum of its own.
    SumOfNames,
    /// This many times the names asked for are scored again on all their terms, and each label gets its best.
    BestName { surplus: usize },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Limits {
    /// A term that the index gives more names than this proposes none of them.
    common: usize,
    /// A name with no more coverage than this is not proposed.
    least_coverage: f32,
    /// Coverage is raised to this in a proposal's score, since part of a name says little.
    coverage_power: i32,
    /// The words that are taken for a text's opening.
    opening_words: usize,
    /// The first words of each zone whose other forms are looked for.
    form_words: usize,
    /// A label's first names, which are always compared with the item. Any further ones, of which there may
    /// be hundreds, are compared only if the search met them.
    first_names: usize,
    /// It proposes this many times the labels that it is asked for.
    breadth: usize,
    choice: Choice,
}

const LIMITS: Limits = Limits {
    common: usize::MAX,
    least_coverage: 0.1,
    coverage_power: 4,
    opening_words: 14,
    form_words: 64,
    first_names: 3,
    breadth: 1,
    choice: Choice::BestName { surplus: 6 },
};

/// The labels' names, searchable by their terms.
#[derive(Serialize, Deserialize)]
pub struct NameMatching {
    limits: Limits,
    index: NameIndex,
}

impl NameMatching {
    /// Whether some label's name has a term.
    pub(crate) fn knows(&self, term: Term) -> bool {
        self.index.find(term).is_some()
    }
}

impl Source for NameMatching {
    type Measures = NameMeasures;
    const INPUTS: &[Input] = &[Input::Texts, Input::Graph];
    const READS_VECTORS: bool = true;
    const ALSO_NEEDS: &str = "words in it";

    fn copies(material: &Material) -> usize {
        usize::from(material.items.has(Input::Texts) || material.graph_words.any())
    }

    fn fit(training: &Training) -> Result<Self> {
        // No other source reaches the labels that have no example, and they may be most.
        let without_examples = training.labels.examples.iter().zip(training.known_without_examples);
        let unused = without_examples.filter(|&(&examples, &is_known)| examples == 0 && is_known).count();
        let is_broad = training.describes && 2 * unused > training.labels.len();
        let limits = if is_broad { Limits { breadth: BROAD, ..LIMITS } } else { LIMITS };
        Ok(Self { limits, index: indexing::build(training)? })
    }

    fn is_valid(&self, labels: usize) -> bool {
        self.index.is_valid(labels)
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        let terms = self.index.by_term.height();
        Box::new(Matcher {
            index: &self.index,
            limits: self.limits,
            presence: Presence::new(terms),
            echoes: Accumulator::new(terms),
            best_by_term: Accumulator::new(terms),
            coverage: Accumulator::new(self.index.names.len()),
            found: Vec::new(),
            best_names: Vec::new(),
            grams: Grams::default(),
        })
    }
}

struct Matcher<'a> {
    index: &'a NameIndex,
    limits: Limits,
    presence: Presence,
    /// For each term, the strength of the candidates whose first name has it.
    echoes: Accumulator,
    /// For each term, the most of something over the candidates whose best name has it.
    best_by_term: Accumulator,
    /// By name.
    coverage: Accumulator,
    found: Vec<Entry>,
    /// By slot.
    best_names: Vec<Option<usize>>,
    grams: Grams,
}

fn raise(most: &mut Accumulator, terms: &[Entry], value: f32) {
    for term in terms {
        let more = value - most.get(term.id);
        if more > 0.0 {
            most.add(&[Entry::new(term.id, more)], 1.0);
        }
    }
}

impl Matcher<'_> {
    fn score(&self, name: Entry) -> f32 {
        name.value.powi(self.limits.coverage_power) * self.index.names[name.index()].record.precision.sqrt()
    }

    /// Leaves in `found` the names that the item covers enough, with their coverage.
    fn find_names(&mut self) {
        let by_term = &self.index.by_term;
        let terms = self.presence.counts.entries().chain(self.presence.forms.entries());
        self.found.clear();
        self.found.extend(terms.filter(|term| by_term.span(term.index()).len() <= self.limits.common));
        by_term.prefetch_rows(&self.found);
        self.coverage.clear();
        for term in &self.found {
            self.coverage.add(by_term.row(term.index()), self.presence.stress(term.id));
        }
        self.found.clear();
        self.found.extend(self.coverage.entries().filter(|name| name.value > self.limits.least_coverage));
    }

    /// Adds how each candidate's best name stands to those of the others that some source voted for.
    fn describe_rivalry(&mut self, pool: &CandidatePool, rows: &mut TypedPart<NameMeasures>) {
        let named = || {
            self.best_names
                .iter()
                .enumerate()
                .filter_map(|(slot, name)| Some((slot, self.index.terms.row((*name)?))))
        };
        let rivals = || named().filter(|&(slot, _)| pool.candidates()[slot].value > 0.0);
        self.best_by_term.clear();
        for (slot, terms) in rivals().filter(|&(slot, _)| rows[slot].coverage > WHOLE) {
            raise(&mut self.best_by_term, terms, rows[slot].words);
        }
        for (slot, terms) in named() {
            let covering =
                terms.iter().map(|term| self.best_by_term.get(term.id)).reduce(f32::min).unwrap_or(0.0);
            rows[slot].longer_name = (covering - rows[slot].words).max(0.0);
        }
        self.best_by_term.clear();
        for (slot, terms) in rivals().filter(|&(slot, _)| rows[slot].coverage > 0.0) {
            raise(&mut self.best_by_term, terms, rows[slot].expected_coverage);
        }
        for (slot, terms) in named() {
            let Some(weightiest) = terms.iter().max_by(|a, b| a.value.total_cmp(&b.value)) else { continue };
            rows[slot].outdone =
                (self.best_by_term.get(weightiest.id) - rows[slot].expected_coverage).max(0.0);
        }
    }
}

impl Scorer for Matcher<'_> {
    fn propose(
        &mut self,
        Request { item, limit, .. }: Request,
        ranking: &mut Vec<Entry>,
    ) -> &mut dyn Findings {
        let limit = limit.saturating_mul(self.limits.breadth);
        self.presence.read(item, self.index, self.limits.form_words);
        self.find_names();
        let mut found = std::mem::take(&mut self.found);
        let label_of = |name: &Entry| Entry::new(self.index.names[name.index()].label, name.value);
        match self.limits.choice {
            Choice::SumOfNames => {
                for name in &mut found {
                    name.value = self.score(*name);
                }
                rank(&mut found, limit);
                ranking.extend(found.iter().map(label_of));
                sum_repeats(ranking);
            }
            Choice::BestName { surplus } => {
                keep_best(&mut found, limit.saturating_mul(surplus));
                self.index.prefetch_names(found.iter().map(|name| name.index()));
                for name in &mut found {
                    let terms = self.index.expected_terms(name.index());
                    let coverage =
                        terms.map(|(term, expected)| expected * self.presence.stress(term.id)).sum();
                    name.value = self.score(Entry::new(name.id, coverage));
                }
                ranking.extend(found.iter().map(label_of));
                ranking.sort_unstable_by(|a, b| a.id.cmp(&b.id).then(b.value.total_cmp(&a.value)));
                ranking.dedup_by_key(|label| label.id);
            }
        }
        self.found = found;
        rank(ranking, limit);
        self
    }
}

impl Findings for Matcher<'_> {
    fn describe(&mut self, item: &Item, pool: &CandidatePool, part: Part) {
        self.index.prefetch(pool.candidates());
        self.echoes.clear();
        for candidate in pool.candidates() {
            self.echoes.add_with(self.index.first_terms(candidate.id), |_| candidate.value);
        }
        let words: usize = item.zones().iter().map(|text| text.terms.len()).sum();
        self.grams.read(item.zones().map(|text| &text.words), self.limits.opening_words);
        let length = USUAL_RARITY * (words as f32).sqrt();
        let comparison =
            Comparison { index: self.index, presence: &self.presence, grams: &self.grams, length };

        let mut rows = part.typed::<NameMeasures>();
        self.best_names.clear();
        for (slot, &candidate) in pool.candidates().iter().enumerate() {
            let mut all_squares = 0.0;
            let names = if words > 0 { self.index.names_of(candidate.id) } else { 0..0 };
            let further = names.start.saturating_add(self.limits.first_names);
            let is_compared = |&name: &usize| name < further || self.coverage.get(name as u32) > 0.0;
            let fits = names.filter(is_compared).map(|name| comparison.fit(name));
            let best = fits
                .inspect(|fit| all_squares += fit.coverage.powi(2))
                .max_by(|a, b| a.merit().total_cmp(&b.merit()));
            let row = &mut rows[slot];
            if let Some(fit @ Fit { name, coverage, .. }) = best {
                *row = comparison.describe(fit);
                row.other_names = (all_squares - coverage.powi(2)).max(0.0);
                comparison.describe_terms(name, candidate, &self.echoes, row);
            }
            comparison.describe_echoes(candidate, &self.echoes, row);
            self.best_names.push(best.map(|fit| fit.name));
        }
        self.describe_rivalry(pool, &mut rows);
    }

    fn reasons(&self, item: &Item, label: u32) -> Vec<Reason> {
        let terms: Vec<&Entry> =
            self.index.names_of(label).flat_map(|name| self.index.terms.row(name)).collect();
        let share = |id: u32| terms.iter().find(|term| term.id == id).map_or(0.0, |term| term.value);
        let mut reasons = Vec::new();
        for (word, own) in item.zones().into_iter().flat_map(|text| text.words.iter().zip(&text.terms)) {
            let weight: f32 = own.iter().filter_map(|term| self.index.find(term)).map(share).sum();
            if weight > 0.0 {
                reasons.push(Reason { ground: Ground::Word(word.into()), weight });
            }
        }
        reasons
    }
}
