//! How a model works and how it compares with simpler ways, for the reader who wants to know.

use crate::chart::Chart;
use crate::numbers::percent;
use crate::plots;
use crate::words::short;
use labelprune_core::labels::Naming;
use labelprune_core::model::{Implication, Method, Model, Results, Summary, Verdicts};
use labelprune_core::sources::SourceKind;
use labelprune_theory::{Bound, PowerLaw};

const SUBSTITUTIONS: usize = 8;

/// The numbers of the paper's theory.
pub struct Theory {
    pub law: PowerLaw,
    pub m: usize,
    pub k: usize,
    pub s: usize,
    pub bound: Bound,
}

pub struct Workings {
    /// Whether the model did better than the simpler ways.
    pub comparison: Vec<String>,
    pub charts: Vec<Chart>,
    pub substitutions: Vec<Implication>,
    pub theory: Option<Theory>,
}

/// What a row of the table of methods does.
pub fn method_in_words(name: &str) -> &'static str {
    match name {
        "silence" => "Give no label at all.",
        "no pruning" => "Give every item its best candidates, however unlikely.",
        "one threshold" => "Give the candidates whose score passes one tuned threshold.",
        "pruning" => {
            "Give the candidates, but for labels that did more harm than good: the rule of Dekel and Shamir."
        }
        "calibrated" => "Work out each candidate's chance of being right, and give it if that reaches gamma.",
        _ => "Give every item the same number of its best labels.",
    }
}

/// How a source comes by its candidates.
pub fn source_in_words(source: &SourceKind) -> &'static str {
    match source {
        SourceKind::Scores => "the labels that another classifier gave",
        SourceKind::Graph => "the labels of examples that share a query or a field's value with the item",
        SourceKind::Tree => "a classifier trained on the examples' words, queries and features",
        SourceKind::Neighbours => "the labels of the most similar examples",
        SourceKind::Names => "the labels whose names the item mentions",
        SourceKind::Meaning => "the labels and examples that mean much the same as the item",
        SourceKind::Substitution => "the labels that often go with those already proposed",
        SourceKind::Relatives => "the vocabulary's broader and related labels",
    }
}

/// How the model did beside another method, by their gains' intervals.
fn compare(own: &Method, other: &Method) -> String {
    let [own_low, own_high] = own.figures.gain_interval;
    let [other_low, other_high] = other.figures.gain_interval;
    let gains = format!("a gain of {} against {}", percent(own.figures.gain), percent(other.figures.gain));
    let name = &other.name;
    if own_low > other_high {
        format!("This model does better than “{name}”: {gains}.")
    } else if own_high < other_low {
        format!("This model does worse than “{name}”: {gains}.")
    } else {
        format!("These items cannot tell this model from “{name}”: {gains}, and the intervals overlap.")
    }
}

/// The model beside no pruning, and beside the best of the other methods.
fn comparison(methods: &[Method]) -> Vec<String> {
    let Some((own, others)) = methods.split_last() else { return Vec::new() };
    let (unpruned, rest): (Vec<_>, Vec<_>) = others.iter().partition(|method| method.name == "no pruning");
    let best = rest.into_iter().max_by(|a, b| a.figures.gain.total_cmp(&b.figures.gain));
    unpruned.into_iter().chain(best).map(|other| compare(own, other)).collect()
}

impl Workings {
    pub fn new(model: &Model, summary: &Summary, verdicts: &Verdicts, results: Option<&Results>) -> Self {
        let mut charts = Vec::new();
        if let (Some(curves), Some(own)) = (model.curves(), summary.methods.last()) {
            charts.push(plots::gain(curves, &own.figures));
            charts.push(plots::precision(curves, &own.figures));
        }
        if !summary.reliability.is_empty() {
            charts.push(plots::reliability(&summary.reliability));
        }
        let theory = |(law, results): (PowerLaw, &Results)| Theory {
            law,
            m: model.counted(),
            k: summary.labels,
            s: results.held_out.truth.rows().map(<[_]>::len).max().unwrap_or(0),
            bound: Bound::estimate(&verdicts.counts, verdicts.gamma, model.counted()),
        };
        let naming = Naming::own(model.labels());
        let name = |key: &str| short(naming.name_of_key(key).unwrap_or(key));
        let named = |rule: Implication| Implication { from: name(&rule.from), to: name(&rule.to), ..rule };
        Self {
            comparison: comparison(&summary.methods),
            charts,
            substitutions: model.substitutions(SUBSTITUTIONS).into_iter().map(named).collect(),
            theory: PowerLaw::fit(&verdicts.counts).zip(results).map(theory),
        }
    }
}
