//! Why an item got a label, or did not.

use super::labeller::Labeller;
use super::predictor::Predictor;
use super::selection::{Bar, Decision, Scoring, Selection};
use crate::features::{Binding, Item, Origin, Question};
use crate::labels::{LabelState, Naming};
use crate::sources::{Ground, Pooled, Reason, SourceKind};
use crate::sparse::Entry;
use serde::Serialize;
use std::collections::BTreeMap;

/// The most causes that are shown for a source.
const CAUSES: usize = 5;
const LABEL_CAUSE: &str = "label";
const NAME_CAUSE: &str = "name";
const DEPRECATED: &str = "the vocabulary has deprecated it";

/// The account of one label for one item.
#[derive(Debug, Serialize)]
pub struct Explanation {
    /// The label.
    pub label: String,
    /// Its name, once [`Explanation::add_names`] has found a vocabulary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Its probability under `calibrate`, and else its source's score. None if no source proposed it.
    pub score: Option<f32>,
    /// Whether it is emitted.
    pub emitted: bool,
    /// Why, or why not.
    pub decision: String,
    /// The number of its examples.
    pub examples: u32,
    /// What its own held-out record adds to its log-odds.
    pub offset: Option<f32>,
    /// What each source said.
    pub sources: Vec<Opinion>,
}

impl Explanation {
    /// Names its label, and the labels among its causes.
    pub fn add_names(&mut self, naming: &Naming) {
        self.name = naming.name_of_key(&self.label).map(String::from);
        let causes = self.sources.iter_mut().flat_map(|opinion| &mut opinion.because);
        for cause in causes.filter(|cause| [LABEL_CAUSE, NAME_CAUSE].contains(&cause.kind)) {
            if let Some(name) = naming.name_of_key(&cause.name) {
                cause.name = name.into();
            }
        }
    }
}

/// What one source said about a label.
#[derive(Debug, Serialize)]
pub struct Opinion {
    /// The source.
    pub source: SourceKind,
    /// The label's place among its candidates, from 1, if it proposed it.
    pub place: Option<usize>,
    /// Its score there.
    pub score: Option<f32>,
    /// The evidence that the rule saw.
    pub evidence: BTreeMap<String, f32>,
    /// What lies behind it, weightiest first.
    pub because: Vec<Cause>,
}

/// One thing that speaks for a label.
#[derive(Debug, Serialize)]
pub struct Cause {
    /// `query`, `example`, `word`, `feature`, `label` or `name`.
    pub kind: &'static str,
    /// Which one.
    pub name: String,
    /// How much, on the source's own scale.
    pub weight: f32,
}

/// A decision on a candidate, in words.
fn wording(decision: Decision, label: u32, selection: &Selection) -> String {
    match (decision, &selection.bar) {
        (Decision::Dropped, _) => "it is on the list of labels to drop".into(),
        (Decision::Deprecated, _) => DEPRECATED.into(),
        (Decision::Emitted, Bar::Top(top)) => format!("it is among the best {top}"),
        (_, Bar::Top(top)) => format!("it is not among the best {top}"),
        (Decision::Emitted, Bar::Probability { gamma, .. }) => {
            format!("its probability reaches gamma, {gamma}")
        }
        (Decision::Withheld, Bar::Probability { gamma, .. }) => {
            format!("its probability is below gamma, {gamma}")
        }
        (Decision::Pruned, Bar::Probability { gamma, .. }) => {
            format!(
                "it is pruned at gamma {gamma}: on held-out examples it was often proposed, and did no good"
            )
        }
        (_, Bar::Pruning { gamma, counts }) => {
            let verdict = if decision == Decision::Emitted { "kept" } else { "pruned" };
            let counts = counts.get(label as usize).copied().unwrap_or_default();
            format!(
                "it is {verdict} at gamma {gamma}: on held-out examples it was right {} times in {}",
                counts.tp,
                counts.predicted()
            )
        }
    }
}

/// A candidate, and what the cut made of it.
#[derive(Clone, Copy)]
struct Decided {
    label: Entry,
    decision: Decision,
}

/// All that is known about one item.
struct Explainer<'a> {
    predictor: &'a Predictor,
    binding: &'a Binding<'a>,
    selection: &'a Selection,
    row: u32,
    item: &'a Item,
    pooled: Pooled<'a>,
    decided: &'a [Decided],
}

impl Explainer<'_> {
    fn cause(&self, Reason { ground, weight }: Reason) -> Option<Cause> {
        let query = |id: u32| Some(("query", self.binding.query_name(self.row, id)?.to_string()));
        let (kind, name) = match ground {
            Ground::Query(id) => query(id)?,
            Ground::Example(name) => ("example", name),
            Ground::Word(word) => ("word", word),
            Ground::Label(label) => (LABEL_CAUSE, self.binding.key(label).into()),
            Ground::Name(label) => (NAME_CAUSE, self.binding.key(label).into()),
            Ground::Column(column) => {
                match self.predictor.featuriser.vectoriser.as_ref()?.origin(column, self.item) {
                    Origin::Word(word) => ("word", word.into()),
                    Origin::Query(id) => query(id)?,
                    Origin::Feature(feature) => ("feature", feature.to_string()),
                }
            }
        };
        Some(Cause { kind, name, weight })
    }

    /// The weightiest distinct causes among some reasons.
    fn causes(&self, mut reasons: Vec<Reason>) -> Vec<Cause> {
        reasons.retain(|reason| reason.weight > 0.0);
        reasons.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let mut causes: Vec<Cause> = Vec::new();
        for cause in reasons.into_iter().filter_map(|reason| self.cause(reason)) {
            if !causes.iter().any(|known| known.kind == cause.kind && known.name == cause.name) {
                causes.push(cause);
            }
            if causes.len() == CAUSES {
                break;
            }
        }
        causes
    }

    /// The values that the rule read among one source's own measures.
    fn evidence(&self, source: usize, label: u32) -> BTreeMap<String, f32> {
        let row = self.pooled.pool.slot(label).and_then(|slot| self.pooled.table.rows().nth(slot));
        let (Some(row), Some(rule)) = (row, &self.predictor.calibration) else { return BTreeMap::new() };
        let values = &row[self.pooled.proposals[source].columns.clone()];
        let is_read = |name: &str| {
            rule.columns.iter().any(|column| column.source == Some(source) && column.measure == name)
        };
        let measures = self.predictor.sources[source].kind().measures().iter().zip(values);
        measures
            .filter(|(measure, _)| is_read(measure.name))
            .map(|(measure, &value)| (measure.name.into(), value))
            .collect()
    }

    fn opinion(&self, source: usize, label: u32) -> Opinion {
        let proposal = &self.pooled.proposals[source];
        let index = proposal.ranking.iter().position(|candidate| candidate.id == label);
        Opinion {
            source: self.predictor.sources[source].kind(),
            place: index.map(|index| index + 1),
            score: index.map(|index| proposal.ranking[index].value),
            evidence: self.evidence(source, label),
            because: self.causes(proposal.findings.reasons(self.item, label)),
        }
    }

    fn explain(&self, label: u32) -> Explanation {
        let found = self.decided.iter().find(|known| known.label.id == label);
        let decision = found.map(|found| wording(found.decision, label, self.selection));
        let is_deprecated = self.predictor.labels.state(label) == LabelState::Deprecated;
        let absence = if is_deprecated {
            DEPRECATED
        } else if self.predictor.is_rejected(self.binding, self.row, label) {
            "a reviewer rejected it for this item"
        } else {
            "no source proposed it"
        };
        Explanation {
            label: self.binding.key(label).into(),
            name: None,
            score: found.map(|found| found.label.value),
            emitted: found.is_some_and(|found| found.decision == Decision::Emitted),
            decision: decision.unwrap_or_else(|| absence.into()),
            examples: self.predictor.labels.examples_of(label),
            offset: self.predictor.calibration.as_ref().map(|rule| rule.offset(label)),
            sources: (0..self.predictor.sources.len()).map(|source| self.opinion(source, label)).collect(),
        }
    }
}

fn decide_all(ranking: &[Entry], selection: &Selection) -> Vec<Decided> {
    let mut ahead = 0;
    let decide = |&label: &Entry| {
        let decision = selection.decide(label, ahead);
        ahead += usize::from(decision == Decision::Emitted);
        Decided { label, decision }
    };
    ranking.iter().map(decide).collect()
}

impl Labeller<'_> {
    /// Explains `label` for the item in `row`, or else all that it gets and the best `more` that it does not.
    /// A promised precision is kept for this item alone.
    pub fn explain(
        &mut self,
        binding: &Binding,
        row: u32,
        selection: &Selection,
        label: Option<u32>,
        more: usize,
    ) -> Vec<Explanation> {
        let selection = selection.for_items(binding);
        let mut explanations = Vec::new();
        self.gatherer.for_each(binding, &[Question::about(row)], |mut inquiry| {
            let ranking = self.ranker.rank(&mut inquiry, binding, selection.scoring);
            let selection = &*selection.keeping_promise(ranking);
            let decided = decide_all(ranking, selection);
            let (emitted, others): (Vec<&Decided>, Vec<_>) =
                decided.iter().partition(|known| known.decision == Decision::Emitted);
            let shown = emitted.into_iter().chain(others.into_iter().take(more)).map(|known| known.label.id);
            let wanted: Vec<u32> = label.map_or_else(|| shown.collect(), |label| vec![label]);

            let depth = match selection.scoring {
                Scoring::Probabilities { .. } => self.ranker.predictor.depth,
                Scoring::Unruled { limit } => limit,
            };
            let item = inquiry.item;
            // The sources describe a label that is asked about even if none proposed it.
            let pooled = inquiry.pool(depth, &wanted);
            let explainer = Explainer {
                predictor: self.ranker.predictor,
                binding,
                selection,
                row,
                item,
                pooled,
                decided: &decided,
            };
            explanations = wanted.into_iter().map(|label| explainer.explain(label)).collect();
        });
        explanations
    }
}
