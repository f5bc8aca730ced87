//! Why an item got a label, or did not.

use super::{Predictor, Selection};
use crate::features::{Column, Encoding};
use crate::sources::{Reason, SourceKind};
use crate::sparse::Entry;
use serde::Serialize;
use std::collections::BTreeMap;

const REASONS: usize = 5;

/// The account of one label for one item.
#[derive(Debug, Serialize)]
pub struct Explanation {
    /// The label.
    pub label: String,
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
    pub evidence: BTreeMap<&'static str, f32>,
    /// What lies behind it, weightiest first.
    pub because: Vec<Cause>,
}

/// One thing that speaks for a label.
#[derive(Debug, Serialize)]
pub struct Cause {
    /// `query`, `example`, `word`, `feature` or `label`.
    pub kind: &'static str,
    /// Which one.
    pub name: String,
    /// How much, on the source's own scale.
    pub weight: f32,
}

impl Predictor<'_> {
    fn causes(&mut self, encoding: &Encoding, source: usize, label: u32) -> Vec<Cause> {
        let (encoder, item) = (&self.model.encoder, &self.item);
        let (mut reasons, mut causes) =
            (self.gatherer.scorers[source].reasons(item, label), Vec::<Cause>::new());
        reasons.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (reason, weight) in reasons.into_iter().take_while(|&(_, weight)| weight > 0.0).take(8 * REASONS)
        {
            let (kind, name) = match reason {
                Reason::Query(query) => ("query", encoder.queries.get(query as usize).into()),
                Reason::Example(name) => ("example", name),
                Reason::Word(word) => ("word", word),
                Reason::Label(label) => ("label", encoding.label(label).into()),
                Reason::Column(column) => {
                    match encoder.vectoriser.as_ref().map(|vectoriser| vectoriser.origin(column, item)) {
                        Some(Column::Word(word)) => ("word", word.into()),
                        Some(Column::Query(query)) => ("query", encoder.queries.get(query as usize).into()),
                        Some(Column::Feature(feature)) => ("feature", feature.to_string()),
                        None => continue,
                    }
                }
            };
            if !causes.iter().any(|cause| (cause.kind, &cause.name) == (kind, &name)) {
                causes.push(Cause { kind, name, weight });
            }
        }
        causes.truncate(REASONS);
        causes
    }

    fn opinion(&mut self, encoding: &Encoding, source: usize, label: u32) -> Opinion {
        let (gatherer, kind) = (&self.gatherer, self.model.sources[source].kind());
        let place = gatherer.rankings[source].iter().position(|candidate| candidate.id == label);
        let row = gatherer
            .slate
            .place(label)
            .and_then(|place| gatherer.slate.rows().nth(place))
            .unwrap_or_default();
        let own =
            row.iter().zip(&gatherer.measures).skip(gatherer.own_columns(source)).take(kind.measures().len());
        Opinion {
            source: kind,
            place: place.map(|place| place + 1),
            score: place.map(|place| gatherer.rankings[source][place].value),
            evidence: own.map(|(&value, measure)| (measure.name, value)).collect(),
            because: self.causes(encoding, source, label),
        }
    }

    fn decision(
        &self,
        encoding: &Encoding,
        selection: &Selection,
        label: Option<Entry>,
        emitted: bool,
    ) -> String {
        let Some(label) = label else { return "no source proposed it".into() };
        let cut = selection.gamma(encoding);
        let gamma = cut.unwrap_or_default();
        match (emitted, self.model.passes(encoding, selection, label), cut.is_some(), selection.by_first) {
            _ if selection.drops(encoding, label.id) => "it is on the list of labels to drop".into(),
            (true, _, false, _) => format!("it is among the best {}", selection.top),
            (false, true, ..) => format!("it is not among the best {}", selection.top),
            (true, _, true, false) => format!("its probability reaches gamma, {gamma}"),
            (false, false, _, false) => format!("its probability is below gamma, {gamma}"),
            (.., true) => {
                let counts = self
                    .model
                    .counts
                    .as_ref()
                    .and_then(|counts| counts.get(label.index()).copied())
                    .unwrap_or_default();
                let verdict = if emitted { "kept" } else { "pruned" };
                format!(
                    "it is {verdict} at gamma {gamma}: on held-out examples it was right {} times in {}",
                    counts.tp,
                    counts.predicted()
                )
            }
        }
    }

    /// Explains `label` for the item in `row`, or else all that it gets and the best `more` that it does not.
    pub fn explain(
        &mut self,
        encoding: &Encoding,
        row: usize,
        selection: &Selection,
        label: Option<u32>,
        more: usize,
    ) -> Vec<Explanation> {
        let (mut emitted, mut scored) = (Vec::new(), Vec::new());
        self.predict(encoding, row, selection, &mut emitted);
        self.score(encoding, row, selection, None, &mut scored);
        scored.sort_by(|a, b| b.value.total_cmp(&a.value));
        let is_emitted = |label: u32| emitted.iter().any(|known| known.id == label);
        let others = scored.iter().filter(|label| !is_emitted(label.id)).take(more);
        let wanted: Vec<u32> = label.map_or_else(
            || emitted.iter().chain(others).map(|label| label.id).collect(),
            |label| vec![label],
        );
        if label.is_some() {
            // The sources describe it even if none proposed it.
            self.score(encoding, row, selection, label, &mut Vec::new());
        }
        let explain = |label: u32| {
            let found = scored.iter().copied().find(|known| known.id == label);
            Explanation {
                label: encoding.label(label).into(),
                score: found.map(|found| found.value),
                emitted: is_emitted(label),
                decision: self.decision(encoding, selection, found, is_emitted(label)),
                examples: self.model.examples.get(label as usize).copied().unwrap_or(0),
                offset: self.model.calibration.as_ref().map(|calibration| calibration.offset(label)),
                sources: (0..self.model.sources.len())
                    .map(|source| self.opinion(encoding, source, label))
                    .collect(),
            }
        };
        wanted.into_iter().map(explain).collect()
    }
}
