//! How well an item has a label's names.

use super::grams::{Grams, Overlap};
use super::index::NameIndex;
use super::presence::Presence;
use crate::evidence::measures;
use crate::sparse::{Accumulator, Entry};

/// The chance that is left to a word that nothing speaks for, which bounds its weight in a product.
const LEAST_SUPPORT: f32 = 0.002;

measures! {
    /// How well the item has the best of a label's names. A term's *echo* is the strength of the other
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
        /// By weights that also say how often a label's examples have each word.
        expected_coverage: "coverage of the expected words", LINEAR;
        form_coverage: "coverage by other forms", LINEAR;
        name_coverage: "coverage by the item's name", LINEAR;
        query_coverage: "coverage by the queries", log(0.1);
        /// Of the name's words that the item has: how often such a word is in a label's name, at best.
        word_precision: "best precision of a word", log(0.003);
        /// The chance that a label's example would lack the words that this item lacks.
        absence: "chance of the missing words", log(0.003);
        /// The chance that some label of the item has each of the name's words: their product, and the least.
        support: "support of all words", log(1e-7);
        least_support: "least support of a word", log(0.001);
        /// 0 for a preferred name, 1 for a synonym and 2 for a hidden one.
        kind: "kind of name", LINEAR;
        namesakes: "labels with this name", log(1.0);
        /// The names that have the most unusual of its words.
        rivals: "names with its word", log(1.0);
        /// The examples of a name that has one of its words: the least and the geometric mean.
        least_popularity: "least popularity of a word", log(0.01);
        mean_popularity: "mean popularity of a word", log(0.01);
        whole_recall: "recall of the whole name", LINEAR;
        /// The sum of the squared coverage of the label's other names.
        other_names: "other names", log(0.1);
        /// How many more words a name has that the item has whole, and that holds all of this one's.
        longer_name: "covered by a longer name", log(1.0);
        /// How far the best name that shares its weightiest term outdoes it.
        outdone: "outdone by a rival", LINEAR;
    }
}

measures! {
    /// The same few measures for the best covered of a label's first names, which is quick to find.
    pub struct NameGlance {
        coverage: "coverage of a first name", LINEAR;
        precision: "precision of a first name", log(0.003);
        recall: "recall of a first name", LINEAR;
        rarity: "rarity of a first name", LINEAR;
    }
}

/// An item's words, as names are compared with them.
pub(super) struct Comparison<'a> {
    pub index: &'a NameIndex,
    pub presence: &'a Presence,
    pub grams: &'a Grams,
    /// The number of the item's words, on the scale of TF-IDF.
    pub length: f32,
}

impl Comparison<'_> {
    /// How well the item has a name, to choose among a label's.
    pub fn fit(&self, name: usize) -> Fit {
        let coverage = self.presence.coverage(self.index.terms.row(name));
        Fit { name, coverage, overlap: self.grams.overlap(self.index.runs(name)) }
    }

    /// The measures of one name that owe nothing to other names or candidates.
    pub fn describe(&self, Fit { name, coverage, overlap }: Fit) -> NameMeasures {
        let Self { index, presence, .. } = self;
        let known = index.names[name];
        let terms = index.terms.row(name);
        let traits = index.traits.get(name).copied().unwrap_or_default();
        let mut row = NameMeasures {
            coverage,
            least_count: if terms.is_empty() { 0.0 } else { f32::MAX },
            precision: known.record.precision,
            recall: known.record.recall,
            rarity: known.record.rarity,
            words: known.words,
            run_share: overlap.share,
            opening_run_share: overlap.opening_share,
            least_run_count: overlap.least_count,
            runs: index.runs(name).len() as f32,
            kind: traits.kind,
            namesakes: traits.namesakes,
            rivals: traits.rivals,
            least_popularity: traits.least_popularity,
            mean_popularity: traits.mean_popularity,
            whole_recall: traits.whole_recall,
            ..NameMeasures::default()
        };
        let mut whole_weight = 0.0f32;
        for term in terms {
            let present = presence.of(term.id);
            let count = present.count;
            let is_whole = f32::from(index.is_whole[term.index()]);
            row.whole_coverage += term.value * present.is_there * is_whole;
            whole_weight += term.value * is_whole;
            row.least_count = row.least_count.min(count);
            row.earliness += term.value * present.earliness;
            if count > 0.0 {
                row.text_weight += term.value * count.sqrt();
                row.name_coverage += term.value * present.in_name.min(1.0);
                row.query_coverage += term.value * present.in_queries.sqrt();
            } else {
                row.form_coverage += term.value * present.form;
            }
        }
        row.whole_coverage /= whole_weight.max(f32::EPSILON);
        row.text_weight = row.text_weight * known.record.rarity / self.length;
        row
    }

    /// Adds what is known of a name's terms from all labels, and from the candidates' `echoes`.
    pub fn describe_terms(
        &self,
        name: usize,
        candidate: Entry,
        echoes: &Accumulator,
        row: &mut NameMeasures,
    ) {
        let is_first = self.index.names_of(candidate.id).start == name;
        let own_echo = if is_first { candidate.value } else { 0.0 };
        row.absence = 1.0;
        row.support = 1.0;
        row.least_support = 1.0;
        for (term, expected) in self.index.expected_terms(name) {
            let record = self.index.term_records[term.index()];
            let present = self.presence.of(term.id).degree();
            row.expected_coverage += expected * present;
            row.word_precision = row.word_precision.max(present * record.precision);
            if self.index.is_whole[term.index()] == 1 {
                let echo = (echoes.get(term.id) - own_echo).clamp(0.0, 1.0);
                let support = (present * record.precision + echo + record.base_rate + LEAST_SUPPORT).min(1.0);
                row.absence *= 1.0 - record.recall * (1.0 - present);
                row.support *= support;
                row.least_support = row.least_support.min(support);
            }
        }
    }

    /// Adds the echoes of a candidate's first name.
    pub fn describe_echoes(&self, candidate: Entry, echoes: &Accumulator, row: &mut NameMeasures) {
        let terms = self.index.first_terms(candidate.id);
        row.least_echo = if terms.is_empty() { 0.0 } else { 1.0 };
        for term in terms {
            let echo = (echoes.get(term.id) - candidate.value).clamp(0.0, 1.0);
            row.mean_echo += term.value * echo;
            row.least_echo = row.least_echo.min(echo);
            row.echoed_coverage += term.value * (echo + self.presence.of(term.id).count).min(1.0);
        }
    }
}

/// A first look at how well an item has a name.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    pub name: usize,
    pub coverage: f32,
    overlap: Overlap,
}

impl Fit {
    pub fn merit(&self) -> f32 {
        self.coverage + self.overlap.share
    }
}
