//! The items of a request, as JSON gives them.

use labelprune_core::roles::TableRoles;
use labelprune_core::sparse::Entry;
use labelprune_jobs::online::{Edge, Features, OutsideScore, Record, RowCells};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use utoipa::ToSchema;

/// What is known about an item.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Item {
    /// Any value, which the answer repeats. A model that reads the words of items' names reads a string here.
    #[schema(value_type = Option<Value>)]
    pub id: Option<Box<RawValue>>,
    /// For a model that learned from one table, the item's cells by their columns' names.
    #[schema(value_type = Option<Object>, example = json!({"title": "A Gothic abbey", "brand": "Acme"}))]
    row: Option<RowCells>,
    text: Option<String>,
    queries: Option<Vec<Query>>,
    /// Its features: a dense vector, or an object from index to value, with the indices of training.
    #[schema(example = json!({"3": 0.5, "17": 2}))]
    features: Option<GivenFeatures>,
    /// What outside classifiers say of it.
    scores: Option<Vec<Score>>,
}

#[derive(ToSchema)]
#[serde(untagged)]
pub enum GivenFeatures {
    Dense(Vec<f32>),
    #[schema(value_type = BTreeMap<String, f32>)]
    Sparse(BTreeMap<u32, f32>),
}

/// Tells the two forms apart by their first character. A derived reader would copy every number, and
/// could not say what is wrong with one.
struct FeaturesVisitor;

impl<'de> Visitor<'de> for FeaturesVisitor {
    type Value = GivenFeatures;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("an array of numbers, or an object from index to value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, numbers: A) -> Result<GivenFeatures, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(numbers)).map(GivenFeatures::Dense)
    }

    fn visit_map<A: MapAccess<'de>>(self, values: A) -> Result<GivenFeatures, A::Error> {
        BTreeMap::deserialize(MapAccessDeserializer::new(values)).map(GivenFeatures::Sparse)
    }
}

impl<'de> Deserialize<'de> for GivenFeatures {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FeaturesVisitor)
    }
}

impl From<GivenFeatures> for Features {
    fn from(features: GivenFeatures) -> Self {
        let entry = |(index, value)| Entry::new(index, value);
        match features {
            GivenFeatures::Dense(vector) => Self::Dense(vector),
            GivenFeatures::Sparse(values) => Self::Sparse(values.into_iter().map(entry).collect()),
        }
    }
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

impl Item {
    /// Its record, for a model that knows these columns.
    pub fn record(mut self, columns: Option<&TableRoles>) -> Result<Record, String> {
        let row = self.row.take();
        let mut record = Record::from(self);
        if let Some(row) = row {
            record.add_row(&row, columns)?;
        }
        Ok(record)
    }
}

impl From<Item> for Record {
    fn from(item: Item) -> Self {
        let edge = |Query { query, weight }| Edge { query, weight };
        let score = |Score { label, score, classifier }| OutsideScore { classifier, label, score };
        Self {
            name: item.id.and_then(|id| serde_json::from_str(id.get()).ok()).unwrap_or_default(),
            text: item.text,
            queries: item.queries.map(|queries| queries.into_iter().map(edge).collect()),
            features: item.features.map(Features::from),
            scores: item.scores.map(|scores| scores.into_iter().map(score).collect()),
        }
    }
}
