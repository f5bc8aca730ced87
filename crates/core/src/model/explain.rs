//! Why an item got a label, or did not.

use super::decisions::{rounded, wording};
use super::labeller::Labeller;
use super::predictor::Predictor;
use super::reasons::reasons;
use super::selection::{Bar, Decision, Need, Scoring, Selection};
use crate::features::{Binding, Item, Origin, Question, Zone};
use crate::labels::Naming;
use crate::roles::{Role, TableRoles};
use crate::sources::{Ground, Pooled, Reason, SourceKind};
use crate::sparse::Entry;
use serde::Serialize;
use std::collections::BTreeMap;

/// The most causes that are shown for a source.
const CAUSES: usize = 5;

/// The account of one label for one item.
#[derive(Debug, Serialize)]
pub struct Explanation {
    /// The label.
    pub label: String,
    /// Its name, if there is a vocabulary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Its probability under `calibrate`, and else its source's score. None if no source proposed it.
    pub score: Option<f32>,
    /// That score for a person to read. It is never rounded across gamma, or to 0 or 1.
    pub rounded: Option<String>,
    /// Whether it is emitted.
    pub emitted: bool,
    /// Whether the rule withholds the label from all items, whatever its score.
    pub pruned: bool,
    /// Why, or why not.
    pub decision: String,
    /// What speaks for it, in a few plain sentences, strongest first.
    pub reasons: Vec<String>,
    /// The number of its examples.
    pub examples: u32,
    /// What its own held-out record adds to its log-odds.
    pub offset: Option<f32>,
    /// What each source said.
    pub sources: Vec<Opinion>,
}

/// How explanations speak of labels and queries.
#[derive(Clone, Copy)]
pub struct Wording<'a> {
    /// What names the labels.
    pub naming: &'a Naming<'a>,
    /// The columns of the model's table, if it had one. The values of their fields stand in for queries.
    pub roles: Option<&'a TableRoles>,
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
    /// What it is.
    pub kind: CauseKind,
    /// Which one.
    pub name: String,
    /// The opening of its text, if it is an example that has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Where the item has it, if it is a word.
    #[serde(skip)]
    pub zone: Option<Zone>,
    /// How much, on the source's own scale.
    pub weight: f32,
}

/// What a [`Cause`] is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(into = "&str")]
pub enum CauseKind {
    /// One of the item's queries.
    Query,
    /// A similar example.
    Example,
    /// One of the item's words.
    Word,
    /// One of the item's features.
    Feature,
    /// Another label.
    Label,
    /// The meaning of the label's own name.
    Name,
}

impl From<CauseKind> for &str {
    fn from(kind: CauseKind) -> Self {
        match kind {
            CauseKind::Query => "query",
            CauseKind::Example => "example",
            CauseKind::Word => "word",
            CauseKind::Feature => "feature",
            CauseKind::Label => "label",
            CauseKind::Name => "name",
        }
    }
}

/// A candidate, and what the cut made of it.
#[derive(Clone, Copy)]
struct DecidedLabel {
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
    decided: &'a [DecidedLabel],
    wording: Wording<'a>,
}

impl Explainer<'_> {
    /// Where the item has a word, its text before all else.
    fn zone_of(&self, word: &str) -> Option<Zone> {
        let has_word = |&zone: &Zone| self.item.zone(zone).words.iter().any(|own| own == word);
        [Zone::Text, Zone::Name, Zone::Queries].into_iter().find(has_word)
    }

    fn cause(&self, Reason { ground, weight }: Reason) -> Option<Cause> {
        let cause = |kind, name: &str| Cause { kind, name: name.into(), title: None, zone: None, weight };
        let query = |id: u32| Some(cause(CauseKind::Query, self.binding.query_name(self.row, id)?));
        let word = |word: &str| Cause { zone: self.zone_of(word), ..cause(CauseKind::Word, word) };
        Some(match ground {
            Ground::Query(id) => query(id)?,
            Ground::Example { name, index } => {
                let title = self.predictor.titles.get(index).map(String::from);
                Cause { title, ..cause(CauseKind::Example, &name) }
            }
            Ground::Word(found) => word(&found),
            Ground::Label(label) => cause(CauseKind::Label, self.binding.key(label)),
            Ground::Name(label) => cause(CauseKind::Name, self.binding.key(label)),
            Ground::Column(column) => {
                match self.predictor.featuriser.vectoriser.as_ref()?.origin(column, self.item) {
                    Origin::Word(found) => word(found),
                    Origin::Query(id) => query(id)?,
                    Origin::Feature(feature) => cause(CauseKind::Feature, &feature.to_string()),
                }
            }
        })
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
        let columns = &self.pooled.proposals[source].columns;
        let values = row[columns.glances.clone()].iter().chain(&row[columns.measures.clone()]);
        let kind = self.predictor.sources[source].kind();
        let is_read = |name: &str| {
            rule.columns.iter().any(|column| column.source == Some(source) && column.measure == name)
        };
        let measures = kind.glances().iter().chain(kind.measures()).zip(values);
        measures
            .filter(|(measure, _)| is_read(measure.name))
            .map(|(measure, &value)| (measure.name.into(), value))
            .collect()
    }

    fn opinion(&self, source: usize, label: u32) -> Opinion {
        let proposal = &self.pooled.proposals[source];
        let index = proposal.ranking.iter().position(|candidate| candidate.id == label);
        let mut reasons = proposal.findings.reasons(self.item, label);
        reasons.retain(|reason| !matches!(reason.ground, Ground::Label(other) if other == label));
        Opinion {
            source: self.predictor.sources[source].kind(),
            place: index.map(|index| index + 1),
            score: index.map(|index| proposal.ranking[index].value),
            evidence: self.evidence(source, label),
            because: self.causes(reasons),
        }
    }

    /// Why a label is no candidate.
    fn absence(&self, label: u32) -> String {
        match self.selection.decide(Entry::new(label, 1.0), 0) {
            ban @ (Decision::Dropped | Decision::Deprecated) => wording(ban, label, self.selection),
            _ if self.predictor.is_rejected(self.binding, self.row, label) => {
                "a reviewer rejected it for this item".into()
            }
            _ => "too little in the item points to it, so it was not considered".into(),
        }
    }

    fn explain(&self, label: u32) -> Explanation {
        let found = self.decided.iter().find(|known| known.label.id == label);
        let score = found.map(|found| found.label.value);
        let least_probability = match self.selection.bar {
            Bar::Probability { gamma, .. } => Some(gamma),
            Bar::Top(_) | Bar::Pruning { .. } => None,
        };
        let Wording { naming, roles } = self.wording;
        let mut sources: Vec<Opinion> =
            (0..self.predictor.sources.len()).map(|source| self.opinion(source, label)).collect();
        let causes = sources.iter_mut().flat_map(|opinion| &mut opinion.because);
        for cause in causes.filter(|cause| matches!(cause.kind, CauseKind::Label | CauseKind::Name)) {
            if let Some(name) = naming.name_of_key(&cause.name) {
                cause.name = name.into();
            }
        }
        let has_fields = roles.is_some_and(|roles| roles.with(Role::Field).next().is_some());
        Explanation {
            label: self.binding.key(label).into(),
            name: naming.name_of_key(self.binding.key(label)).map(String::from),
            score,
            rounded: score.map(|score| rounded(score, least_probability)),
            emitted: found.is_some_and(|found| found.decision == Decision::Emitted),
            pruned: found.is_some_and(|found| found.decision == Decision::Pruned),
            decision: match found {
                Some(found) => wording(found.decision, label, self.selection),
                None => self.absence(label),
            },
            reasons: reasons(&sources, has_fields),
            examples: self.predictor.labels.examples_of(label),
            offset: self.predictor.calibration.as_ref().map(|rule| rule.offset(label)),
            sources,
        }
    }
}

fn decide_all(ranking: &[Entry], selection: &Selection) -> Vec<DecidedLabel> {
    let mut ahead = 0;
    let decide = |&label: &Entry| {
        let decision = selection.decide(label, ahead);
        ahead += usize::from(decision == Decision::Emitted);
        DecidedLabel { label, decision }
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
        wording: Wording,
    ) -> Vec<Explanation> {
        let selection = selection.for_items(binding);
        let mut explanations = Vec::new();
        self.gatherer.for_each(binding, &[Question::about(row)], |mut inquiry| {
            let ranking = self.ranker.rank(&mut inquiry, binding, &selection, Need::All).labels;
            let selection = &*selection.keeping_promise(ranking);
            let decided = decide_all(ranking, selection);
            let (emitted, others): (Vec<&DecidedLabel>, Vec<_>) =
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
                wording,
            };
            explanations = wanted.into_iter().map(|label| explainer.explain(label)).collect();
        });
        explanations
    }
}
