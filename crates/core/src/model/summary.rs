//! What a fit found, as users see it. It is made from the model, and is no part of its file.

use super::record::{Assessment, Measured, TwinRecord};
use super::saved::Model;
use super::traits::Traits;
use super::verdicts::Verdict;
use crate::feedback::Decisions;
use crate::labels::{LabelSet, LabelState, Naming};
use crate::metrics::{Band, Figures, LabelGroups, Reliability};
use crate::roles::TableRoles;
use crate::rules::RuleKind;
use crate::rules::cut::Cut;
use crate::sources::{Fitted, SourceKind};
use serde::Serialize;

/// The precision that people most often ask for.
pub const NINE_IN_TEN: f64 = 0.9;

/// The figures of one method.
#[derive(Clone, Debug, Serialize)]
pub struct Method {
    /// What it does.
    pub name: String,
    /// How it fared.
    #[serde(flatten)]
    pub figures: Figures,
}

/// How the vocabulary and the examples' labels meet.
#[derive(Clone, Debug, Serialize)]
pub struct VocabularySummary {
    /// The number of its labels that are not deprecated.
    pub labels: usize,
    /// How many of those have no example.
    pub without_examples: usize,
    /// The number of the examples' labels that it lacks.
    pub unlisted: usize,
    /// The number of its deprecated concepts.
    pub deprecated: usize,
    /// How many of those had known labels that went to a replacement.
    pub replaced: usize,
    /// The language that names are shown in, unless no name has one.
    pub language: Option<String>,
    /// The languages of its names.
    pub languages: Vec<String>,
    /// How each group of labels fared on the items that the figures were measured on.
    pub results: LabelGroups,
}

impl VocabularySummary {
    fn new(labels: &LabelSet, results: LabelGroups) -> Self {
        let vocabulary = &labels.vocabulary;
        let all = 0..labels.len() as u32;
        let in_use = all.clone().filter(|&label| vocabulary.lists(label) && !vocabulary.deprecates(label));
        Self {
            labels: in_use.clone().count(),
            without_examples: in_use.filter(|&label| labels.examples_of(label) == 0).count(),
            unlisted: all.filter(|&label| labels.examples_of(label) > 0 && !vocabulary.lists(label)).count(),
            deprecated: vocabulary.deprecated.len(),
            replaced: vocabulary.replaced,
            language: Naming::own(labels).language().map(String::from),
            languages: vocabulary.names.languages().into_iter().map(String::from).collect(),
            results,
        }
    }
}

/// The encoder that a model holds.
#[derive(Clone, Debug, Serialize)]
pub struct EncoderSummary {
    /// Its name on the Hub, or that of its folder.
    pub name: String,
    /// The tokens that it reads of a text's opening.
    pub tokens: usize,
}

/// The account of a fit.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The rule.
    pub rule: RuleKind,
    /// The sources.
    pub sources: Vec<SourceKind>,
    /// Those that were left out, since they added nothing on held-out examples.
    pub skipped_sources: Vec<SourceKind>,
    /// The encoder, if there is one.
    pub encoder: Option<EncoderSummary>,
    /// What reviewers decided, if there was feedback.
    pub feedback: Option<Decisions>,
    /// The number of examples.
    pub examples: usize,
    /// The number of labels that have an example.
    pub labels: usize,
    /// What the vocabulary adds, if there is one.
    pub vocabulary: Option<VocabularySummary>,
    /// If the examples came as one table, the roles of its columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<TableRoles>,
    /// The number of items that the figures were measured on.
    pub held_out: usize,
    /// The model's cut.
    pub cut: Cut,
    /// The gamma of the figures, unless no example was held out.
    pub gamma: Option<f64>,
    /// Whether gamma was chosen as the one of best micro-F1.
    pub gamma_chosen: bool,
    /// The gain of the model at its cut.
    pub gain: Option<f64>,
    /// Its 95% interval.
    pub gain_interval: Option<[f64; 2]>,
    /// The highest precision in whole percent, up to 90, that could be promised in place of its cut.
    #[serde(skip)]
    pub high_precision: Option<f64>,
    /// The baselines, and last the model itself.
    pub methods: Vec<Method>,
    /// The source whose candidates the baselines start from, unless they start from those of all.
    pub baseline_source: Option<SourceKind>,
    /// The number of labels that the rule never emits.
    pub pruned: usize,
    /// The number that the user banned.
    pub dropped: usize,
    /// The number of examples with so many labels that they were never held out.
    pub crowded: usize,
    /// What was found about twins.
    pub twins: Option<TwinRecord>,
    /// If the figures are for items without a twin, the model's figures for those with one.
    pub with_twins: Option<Figures>,
    /// If parents were added, the figures count them as true. These are the model's by the labels as given.
    pub without_parents: Option<Figures>,
    /// Whether the figures come from validation items rather than held-out examples.
    pub validated: bool,
    /// The items that the figures were measured on, if any.
    pub measured: Option<Measured>,
    /// What the examples are like.
    pub traits: Traits,
    /// Stated against real precision.
    pub reliability: Vec<Reliability>,
    /// The results by a label's number of examples.
    pub by_frequency: Vec<Band>,
}

fn methods(found: &Assessment, cut: Cut) -> Vec<Method> {
    let tallies = found.curves.tallies(found.gamma).into_iter();
    let mut methods: Vec<Method> = tallies
        .map(|(name, tally)| Method { name: name.into(), figures: tally.figures(found.gamma) })
        .collect();
    if let (Cut::Top(top), Some(figures)) = (cut, found.top) {
        methods.push(Method { name: format!("top {top}"), figures });
    }
    methods
}

impl Model {
    /// What fitting found.
    pub fn summary(&self) -> Summary {
        let found = self.record.assessment.as_ref();
        let methods = found.map(|found| methods(found, self.cut())).unwrap_or_default();
        let own = methods.last().map(|method| method.figures);
        let mut sources: Vec<SourceKind> = self.predictor.sources.iter().map(Fitted::kind).collect();
        sources.dedup();
        let baseline_source =
            sources.first().copied().filter(|_| found.is_some_and(|found| !found.baselines_pool));
        let groups = found.and_then(|found| found.groups.clone()).unwrap_or_default();
        Summary {
            vocabulary: self
                .labels()
                .vocabulary
                .is_given()
                .then(|| VocabularySummary::new(self.labels(), groups)),
            columns: self.roles.clone(),
            rule: self.rule(),
            sources,
            skipped_sources: self.record.skipped.clone(),
            encoder: self.predictor.featuriser.encoder().map(|encoder| EncoderSummary {
                name: encoder.name.clone(),
                tokens: encoder.tokeniser.most_tokens(),
            }),
            feedback: self.record.decisions,
            examples: self.predictor.examples,
            labels: self.labels().examples.iter().filter(|&&count| count > 0).count(),
            held_out: found.map_or(0, |found| found.items),
            cut: self.cut(),
            gamma: found.map(|found| found.gamma),
            gamma_chosen: found.is_some() && !matches!(self.settings().cut, Some(Cut::Gamma(_))),
            gain: own.map(|own| own.gain),
            gain_interval: own.map(|own| own.gain_interval),
            methods,
            high_precision: (1..100u8)
                .rev()
                .map(|percent| f64::from(percent) / 100.0)
                .filter(|&precision| precision <= NINE_IN_TEN)
                .find(|&precision| self.select(Some(Cut::Precision(precision)), &[]).is_ok()),
            pruned: found.map_or(0, |_| self.verdicts().count(Verdict::Prune)),
            dropped: self.labels().count(LabelState::Dropped),
            crowded: self.record.crowded,
            twins: found.and_then(|found| found.twins),
            with_twins: found.and_then(|found| found.with_twins),
            without_parents: found.and_then(|found| found.without_parents),
            baseline_source,
            validated: found.is_some_and(|found| found.measured == Measured::Validation),
            measured: found.map(|found| found.measured),
            traits: self.record.traits,
            reliability: found.map(|found| found.reliability.clone()).unwrap_or_default(),
            by_frequency: found.map(|found| found.by_frequency.clone()).unwrap_or_default(),
        }
    }
}
