//! Finds the names that an item has, and describes each candidate by the best of its names.

use super::forms::Forms;
use super::grams::Grams;
use super::index::{NameIndex, WordRecord};
use super::indexing;
use super::measures::{Comparison, Fit, NameGlance, NameMeasures};
use super::presence::Presence;
use super::rivals::Rivals;
use crate::evidence::{CandidatePool, Measure, Measures, Part};
use crate::features::Item;
use crate::sources::{Findings, Ground, Material, Reason, Request, Scorer, Source, Training};
use crate::sparse::{Accumulator, Entry, Numbering, keep_at_least, keep_best, rank, sum_repeats};
use crate::text::{Term, Text};
use crate::{Input, Result};
use serde::{Deserialize, Serialize};
use std::hint::select_unpredictable;

/// A word's usual inverse document frequency, by which a text's length is brought to TF-IDF's scale.
const USUAL_RARITY: f32 = 5.0;
/// The best names are taken at this many for each label that is wanted, since some belong to the same.
const NAMES_A_LABEL: usize = 2;
/// The names of a label that a glance takes in: as a rule, its preferred ones in two languages.
const GLANCED_NAMES: usize = 2;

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
    /// A candidate echoes only if it is stronger than this.
    #[serde(default)]
    least_echo: f32,
}

const LIMITS: Limits = Limits {
    common: usize::MAX,
    least_coverage: 0.1,
    coverage_power: 4,
    opening_words: 14,
    form_words: 48,
    first_names: 3,
    breadth: 1,
    choice: Choice::BestName { surplus: 3 },
    least_echo: 0.01,
};

/// Where most labels have no example.
const BROAD_LIMITS: Limits = Limits { breadth: 2, choice: Choice::BestName { surplus: 6 }, ..LIMITS };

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
    const GLANCES: &[Measure] = NameGlance::ALL;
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
        let limits = if is_broad { BROAD_LIMITS } else { LIMITS };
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
            forms: Forms::default(),
            echoes: Accumulator::new(terms),
            echoing: Vec::new(),
            rivals: Rivals::default(),
            labels: Numbering::default(),
            coverage: Accumulator::for_long_rows(self.index.names.len()),
            found: Vec::new(),
            is_prepared: false,
            grams: Grams::default(),
        })
    }
}

struct Matcher<'a> {
    index: &'a NameIndex,
    limits: Limits,
    presence: Presence,
    forms: Forms,
    /// For each term, the strength of the candidates whose first name has it.
    echoes: Accumulator,
    /// Those first names.
    echoing: Vec<Entry>,
    rivals: Rivals,
    /// By name.
    coverage: Accumulator,
    found: Vec<Entry>,
    /// Those that are proposed.
    labels: Numbering,
    /// Whether the echoes, the rivals and the runs are those of the latest item.
    is_prepared: bool,
    grams: Grams,
}

impl Matcher<'_> {
    fn score(&self, name: Entry) -> f32 {
        name.value.powi(self.limits.coverage_power) * self.index.names[name.index()].record.precision.sqrt()
    }

    /// Leaves in `found` the names that the item covers enough, with their coverage.
    fn find_names(&mut self) {
        let by_term = &self.index.by_term;
        let terms = self.presence.all().iter().map(|present| Entry::new(present.term, present.stress));
        self.found.clear();
        self.found.extend(terms);
        by_term.prefetch_rows(&self.found);
        self.coverage.clear();
        for term in &self.found {
            let names = by_term.row(term.index());
            if names.len() <= self.limits.common {
                self.coverage.add(names, term.value);
            }
        }
        self.found.clear();
        self.found.extend(self.coverage.entries());
        keep_at_least(&mut self.found, self.limits.least_coverage.next_up());
    }

    /// A candidate, with the strength of its own echo.
    fn echoing(&self, candidate: Entry) -> Entry {
        Entry::new(candidate.id, if candidate.value > self.limits.least_echo { candidate.value } else { 0.0 })
    }

    /// Does what all of an item's candidates need, once one of them is to be described.
    fn prepare(&mut self, item: &Item, whole: &CandidatePool) {
        if std::mem::replace(&mut self.is_prepared, true) {
            return;
        }
        whole.candidates().clone_into(&mut self.echoing);
        keep_at_least(&mut self.echoing, self.limits.least_echo.next_up());
        for candidate in &mut self.echoing {
            candidate.id = self.index.names_of(candidate.id).next().map_or(u32::MAX, |name| name as u32);
        }
        self.echoes.clear();
        for name in &self.echoing {
            self.echoes.add_with(self.index.terms.row(name.index()), |_| name.value);
        }
        self.grams.read(item.zones().map(|text| &text.words), self.limits.opening_words);
        self.rivals.read(&self.found, self.index, &self.presence);
    }
}

impl Scorer for Matcher<'_> {
    fn propose(
        &mut self,
        Request { item, limit, .. }: Request,
        ranking: &mut Vec<Entry>,
    ) -> &mut dyn Findings {
        let limit = limit.saturating_mul(self.limits.breadth);
        self.presence.read(item, self.index, self.limits.form_words, &mut self.forms);
        self.is_prepared = false;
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
                rank(ranking, limit);
            }
            Choice::BestName { surplus } => {
                keep_best(&mut found, limit.saturating_mul(surplus));
                self.index.prefetch_names(&found);
                for name in &mut found {
                    let terms = self.index.expected_terms(name.index());
                    let coverage =
                        terms.map(|(term, expected)| expected * self.presence.of(term.id).stress).sum();
                    name.value = self.score(Entry::new(name.id, coverage));
                }
                rank(&mut found, limit.saturating_mul(NAMES_A_LABEL));
                ranking.extend(found.iter().map(label_of));
                self.labels.keep_first_of_each(ranking);
                if limit > 0 {
                    ranking.truncate(limit);
                }
            }
        }
        self.found = found;
        self
    }
}

impl Findings for Matcher<'_> {
    fn glance(&mut self, whole: &CandidatePool, part: Part) {
        let Self { index, presence, .. } = &*self;
        index.prefetch_first_names(whole.candidates());
        let mut rows = part.typed::<NameGlance>();
        for (slot, candidate) in whole.candidates().iter().enumerate() {
            let names = index.names_of(candidate.id).take(GLANCED_NAMES);
            let covered = names.map(|name| (name, presence.coverage(index.terms.row(name))));
            let Some((name, coverage)) = covered.reduce(|a, b| select_unpredictable(b.1 > a.1, b, a)) else {
                continue;
            };
            let WordRecord { precision, recall, rarity } = index.names[name].record;
            rows[slot] = NameGlance { coverage, precision, recall, rarity };
        }
    }

    fn describe(&mut self, item: &Item, pool: &CandidatePool, whole: &CandidatePool, part: Part) {
        self.index.prefetch_details(pool.candidates());
        self.prepare(item, whole);
        let words: usize = item.zones().iter().map(|text| text.words.len()).sum();
        let length = USUAL_RARITY * (words as f32).sqrt();
        let comparison =
            Comparison { index: self.index, presence: &self.presence, grams: &self.grams, length };

        let mut rows = part.typed::<NameMeasures>();
        for (slot, &candidate) in pool.candidates().iter().enumerate() {
            let candidate = self.echoing(candidate);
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
                self.rivals.describe(self.index.terms.row(name), row);
            }
            comparison.describe_echoes(candidate, &self.echoes, row);
        }
    }

    fn reasons(&self, item: &Item, label: u32) -> Vec<Reason> {
        let terms: Vec<&Entry> =
            self.index.names_of(label).flat_map(|name| self.index.terms.row(name)).collect();
        let share = |id: u32| terms.iter().find(|term| term.id == id).map_or(0.0, |term| term.value);
        let mut reasons = Vec::new();
        for (word, own) in item.zones().into_iter().flat_map(Text::terms) {
            let weight: f32 = own.iter().filter_map(|term| self.index.find(term)).map(share).sum();
            if weight > 0.0 {
                reasons.push(Reason { ground: Ground::Word(word.into()), weight });
            }
        }
        reasons
    }
}
