//! The items of a request, as JSON gives them.

use labelprune_core::sparse::Entry;
use labelprune_jobs::online::{Edge, OutsideScore, Record};
use serde::Deserialize;
use std::collections::BTreeMap;
use utoipa::ToSchema;

/// What is known about an item.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Item {
    /// Any value, which the answer repeats. A model that reads the words of items' names reads a string here.
    pub id: Option<serde_json::Value>,
    text: Option<String>,
    queries: Option<Vec<Query>>,
    /// Its features: an object from index to value, with the indices of training.
    #[schema(value_type = Option<BTreeMap<String, f32>>, example = json!({"3": 0.5, "17": 2}))]
    features: Option<BTreeMap<u32, f32>>,
    /// What outside classifiers say of it.
    scores: Option<Vec<Score>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Query {
    query: String,
    /// 1 unless given.
    weight: Option<f64>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Score {
    label: String,
    score: Option<f64>,
    /// The classifier's place among the `--scores` of training, from 0.
    #[serde(default)]
    classifier: usize,
}

impl From<Item> for Record {
    fn from(item: Item) -> Self {
        let edge = |Query { query, weight }| Edge { query, weight };
        let feature = |(index, value)| Entry::new(index, value);
        let score = |Score { label, score, classifier }| OutsideScore { classifier, label, score };
        Self {
            name: item.id.as_ref().and_then(|id| id.as_str()).unwrap_or_default().into(),
            text: item.text,
            queries: item.queries.map(|queries| queries.into_iter().map(edge).collect()),
            features: item.features.map(|features| features.into_iter().map(feature).collect()),
            scores: item.scores.map(|scores| scores.into_iter().map(score).collect()),
        }
    }
}
