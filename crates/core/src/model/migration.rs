//! Rewrites the description of a model of format 1 as today's. Nearly all its arrays stay where they are.
//!
//! Format 1 did not record what its numbers meant: its measures, search limits and tokenisation
//! were constants of the code. Their values stand here, and must never change.

use super::settings::{Settings, candidates_for};
use crate::evidence::Transform::{Linear, Log};
use crate::evidence::{Column, Transform};
use crate::labels::{LabelSet, LabelState};
use crate::rules::RuleKind;
use crate::store::{Array, HashedNames, LabelKeys, Strings};
use serde::Deserialize;
use serde::de::Error as _;
use serde_json::{Error, Map, Result, Value, json};

type Object = Map<String, Value>;
type Measures = &'static [(&'static str, Transform)];

#[rustfmt::skip]
const COMMON: Measures = &[
    ("constant", Linear), ("mean strength", Log(0.002)), ("place", Log(1.0)), ("best mean strength", Log(0.01)),
    ("all mean strengths", Log(0.1)), ("share of the examples", Log(1e-5)), ("examples, up to 8", Log(0.5)),
    ("edges", Log(0.5)), ("known queries", Log(0.5)), ("words", Log(1.0)), ("vector entries", Log(1.0)),
    ("sources that propose it", Linear),
];
const STANDING: Measures =
    &[("strength", Log(0.002)), ("1 / place", Log(0.01)), ("best strength", Log(0.01))];

#[rustfmt::skip]
fn measures_of(source: &str) -> Measures {
    match source {
        "scores" => &[
            ("quantile", Linear), ("odds", Log(0.01)), ("best odds", Log(0.01)), ("labels scored", Log(1.0)),
        ],
        "graph" => &[
            ("score", Log(0.002)), ("score by squared profiles", Log(1e-4)), ("queries", Log(0.5)),
            ("examples", Log(0.5)), ("best rate", Log(0.005)), ("best ownership", Log(1e-4)),
            ("all ownership", Log(1e-4)), ("mean rate", Log(0.002)), ("best share of its examples", Log(0.005)),
        ],
        "tree" => &[("in the beam", Linear), ("margin + 1", Linear), ("path", Log(1e-3)), ("score", Log(1e-4))],
        "neighbours" => &[
            ("vote", Log(1e-4)), ("flat vote", Log(0.01)), ("vote by text", Log(0.003)),
            ("nearest with it", Log(0.02)), ("mean of its examples", Log(0.003)), ("nearest of all", Log(0.02)),
            ("all votes", Log(1e-3)), ("neighbours' labels", Log(1.0)), ("lightly labelled vote", Log(0.001)),
        ],
        "names" => &[
            ("coverage", Linear), ("coverage by whole words", Linear), ("weight in the text", Log(0.01)),
            ("least count", Log(1.0)), ("earliness", Log(0.003)), ("precision", Log(0.003)), ("recall", Linear),
            ("rarity", Linear), ("words in the name", Log(1.0)), ("letter runs", Linear),
            ("letter runs at the start", Linear), ("least count of a run", Log(1.0)), ("runs in the name", Log(1.0)),
            ("mean echo", Log(0.01)), ("least echo", Log(0.01)), ("coverage with echoes", Linear),
        ],
        "substitution" => &[
            ("mean rate", Log(0.003)), ("best rate", Log(0.003)), ("share of its examples", Log(0.003)),
            ("heard", Log(0.01)),
        ],
        _ => &[],
    }
}

/// A model of format 1. What is carried over unread stays JSON.
#[derive(Deserialize)]
pub(super) struct Format1 {
    examples: Array<u32>,
    encoder: Encoder,
    /// Each is an object with one key, its kind.
    sources: Vec<std::collections::BTreeMap<String, Object>>,
    calibration: Option<Object>,
    depth: usize,
    counts: Value,
    after: Value,
    counted: usize,
    dropped: Array<u32>,
    settings: Settings,
    summary: Value,
    curves: Value,
}

#[derive(Deserialize)]
struct Encoder {
    labels: LabelKeys,
    queries: Queries,
    vectoriser: Option<Object>,
    score_files: usize,
    /// As the command's flags.
    inputs: Vec<String>,
}

#[derive(Deserialize)]
struct Queries {
    strings: Strings,
}

/// An object with the fields of `more` added.
fn with(mut object: Object, more: Value) -> Value {
    object.extend(more.as_object().cloned().unwrap_or_default());
    object.into()
}

/// Format 1 called a term table a vocabulary.
fn with_term_table(mut object: Object) -> Object {
    let table = object.remove("vocabulary").unwrap_or_default();
    object.insert("term_table".into(), table);
    object
}

fn source(kind: &str, fields: Object) -> Value {
    let fields = match kind {
        "tree" => with(fields, json!({ "limits": { "beam": 10, "surplus": 8 } })),
        "neighbours" => with(fields, json!({ "limits": { "neighbours": 40, "budget": 8000 } })),
        "names" => {
            let limits = json!({
                "common": 400,
                "least_coverage": 0.15,
                "coverage_power": 3,
                "opening_words": 14,
                "form_words": 0,
                "first_names": usize::MAX,
                "breadth": 1,
                "choice": "sum_of_names",
            });
            json!({ "limits": limits, "index": with_term_table(fields) })
        }
        "substitution" => with(fields, json!({ "limits": { "leaders": 10, "depth_divisor": 2 } })),
        _ => fields.into(),
    };
    json!({ kind: fields })
}

impl Format1 {
    fn labels(&self) -> Result<LabelSet> {
        let keys = &self.encoder.labels;
        if self.dropped.iter().any(|&label| label as usize >= keys.len()) {
            return Err(Error::custom("it drops a label that it lacks"));
        }
        let mut labels = LabelSet::new(keys.clone(), self.examples.to_vec());
        labels.set_state(self.dropped.iter().copied(), LabelState::Dropped);
        Ok(labels)
    }

    fn featuriser(&self) -> Value {
        let Encoder { queries, vectoriser, score_files, inputs, .. } = &self.encoder;
        let tokenisation = json!({ "tokenisation": {
            "splitting": "letters and digits, NFKC, lower case", "stem_letters": 5, "title_words": 12, "title_weight": 3,
        } });
        json!({
            "inputs": inputs.iter().map(|flag| flag.trim_start_matches('-')).collect::<Vec<_>>(),
            "queries": HashedNames::new(&queries.strings, queries.strings.len()),
        "common_queries": [],
            "vectoriser": vectoriser.clone().map(|vectoriser| with(with_term_table(vectoriser), tokenisation)),
            "score_files": score_files,
        })
    }

    fn columns(&self) -> Vec<Column> {
        let column =
            |source, &(measure, transform): &(&str, Transform)| Column::new(source, measure, transform);
        let mut columns: Vec<Column> = COMMON.iter().map(|measure| column(None, measure)).collect();
        for (index, kind) in self.sources.iter().flat_map(|source| source.keys()).enumerate() {
            columns
                .extend(STANDING.iter().chain(measures_of(kind)).map(|measure| column(Some(index), measure)));
        }
        columns
    }

    fn predictor(&self) -> Result<Value> {
        let sources = self.sources.iter().flatten().map(|(kind, fields)| source(kind, fields.clone()));
        Ok(json!({
            "labels": self.labels()?,
            "examples": self.summary["examples"],
            "featuriser": self.featuriser(),
            "sources": sources.collect::<Vec<_>>(),
            "depth": self.depth,
            "calibration": self.calibration.clone().map(|rule| with(rule, json!({ "columns": self.columns(), "hopeless": -5.0 }))),
        }))
    }

    fn cutter(&self) -> Value {
        let Settings { rule, candidates, cut, .. } = self.settings;
        let learned = match rule {
            RuleKind::None => json!("none"),
            RuleKind::Prune => {
                json!({ "prune": { "counts": self.counts, "candidates": candidates_for(candidates, cut, self.dropped.len()) } })
            }
            RuleKind::Calibrate => {
                json!({ "calibrate": { "curve": self.curves["calibrated"], "ceilings": Array::<f32>::default() } })
            }
        };
        json!({ "cut": self.summary["cut"], "candidates": candidates, "learned": learned })
    }

    fn assessment(&self) -> Value {
        let summary = &self.summary;
        let own_figures = summary["methods"].as_array().and_then(|methods| methods.last());
        json!({
            "items": summary["held_out"],
            "measured": if summary["validated"] == true { "validation" } else { "held_out" },
            "curves": self.curves,
            "baselines_pool": false,
            "reliability": summary["reliability"],
            "counted": self.counted,
            "before": self.counts,
            "gamma": summary["gamma"],
            "top": summary["cut"].get("top").and(own_figures),
            "by_frequency": summary["by_frequency"],
            "after": self.after,
        })
    }
}

/// Today's description of the same model.
pub(super) fn from_format_1(old: Format1) -> Result<Value> {
    let assessment = (!old.curves.is_null()).then(|| old.assessment());
    Ok(json!({
        "predictor": old.predictor()?,
        "cutter": old.cutter(),
        "record": { "settings": old.settings, "traits": old.summary["traits"], "crowded": 0, "assessment": assessment },
    }))
}
