//! Items that come one by one, as in a request, under the same rules as the rows of a file.

use super::builder::{ItemsBuilder, Role};
use super::pairs::Scale;
use crate::batch::Batch;
use crate::error::{Error, Result, shown};
use crate::formats::xmc;
use crate::frame::Cells;
use crate::one_table::RowInputs;
use crate::table::Table;
use labelprune_core::items::Items;
use labelprune_core::roles::{self, TableRoles};
use labelprune_core::sparse::Entry;
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::fmt::NumBuffer;

/// What is known about one item. An input is given if any record has it, even empty.
#[derive(Default)]
pub struct Record {
    /// Its name, whose words some models read. Records may share one.
    pub name: String,
    /// Its text.
    pub text: Option<String>,
    /// The queries that lead to it.
    pub queries: Option<Vec<Edge>>,
    /// Its features.
    pub features: Option<Features>,
    /// What outside classifiers say of it.
    pub scores: Option<Vec<OutsideScore>>,
}

/// An item's features.
pub enum Features {
    /// Values by index.
    Sparse(Vec<Entry>),
    /// A vector.
    Dense(Vec<f32>),
    /// None, in either form.
    Unknown,
}

fn push_sparse(features: &[Entry], batch: &mut Batch) -> Result<(), String> {
    for feature in features {
        xmc::check_index(feature.id.into())?;
        if !feature.value.is_finite() {
            return Err(format!("the value of the feature {} is not a finite number", feature.id));
        }
    }
    xmc::push_row(Table::Features, &mut features.to_vec(), batch)
}

/// A query that leads to an item.
pub struct Edge {
    /// The query.
    pub query: String,
    /// Its weight, which is 1 unless given.
    pub weight: Option<f64>,
}

/// A label that an outside classifier gives an item.
pub struct OutsideScore {
    /// The classifier's number, from 0.
    pub classifier: usize,
    /// The label.
    pub label: String,
    /// Its score, which is 1 unless given.
    pub score: Option<f64>,
}

/// A row of one table: the JSON of each cell, by its column's name.
pub type RowCells = BTreeMap<String, Box<RawValue>>;

impl Record {
    /// Adds what the cells of a row say, by a model's roles.
    pub fn add_row(&mut self, row: &RowCells, roles: Option<&TableRoles>) -> Result<(), String> {
        let roles = roles.ok_or("the model did not learn from one table, so it knows no columns")?;
        let is_same = |a: &str, b: &str| a.trim().to_lowercase() == b.trim().to_lowercase();
        if let Some(unknown) =
            row.keys().find(|name| !roles.0.iter().any(|column| is_same(&column.name, name)))
        {
            let known: Vec<String> = roles.inputs().map(|column| shown(&column.name)).collect();
            return Err(format!(
                "the model knows no column {}; it reads {}",
                shown(unknown),
                known.join(", ")
            ));
        }
        let mut inputs = RowInputs { text: self.text.take().unwrap_or_default(), ..RowInputs::default() };
        for column in roles.inputs() {
            if let Some((_, json)) = row.iter().find(|(name, _)| is_same(&column.name, name)) {
                let mut cell = Cells::default();
                cell.push_json(json.get())?;
                inputs.add(column, cell.get(0))?;
            }
        }
        let has = |role: roles::Role| roles.with(role).next().is_some();
        self.text = Some(inputs.text).filter(|text| has(roles::Role::Text) || !text.is_empty());
        if has(roles::Role::Field) {
            self.queries
                .get_or_insert_default()
                .extend(inputs.queries.into_iter().map(|query| Edge { query, weight: None }));
        }
        if has(roles::Role::Vector) {
            self.features =
                inputs.vector.map(Features::Dense).or(self.features.take()).or(Some(Features::Unknown));
        }
        Ok(())
    }

    /// Adds its rows of one table, as the item `name`.
    fn push(&self, role: Role, name: &str, batch: &mut Batch) -> Result<(), String> {
        match role {
            Role::Texts => batch.push(name, self.text.as_deref().unwrap_or(""), None)?,
            Role::Graph => {
                for edge in self.queries.iter().flatten() {
                    batch.push(&edge.query, name, edge.weight)?;
                }
            }
            Role::Scores(classifier) => {
                for score in self.scores.iter().flatten().filter(|score| score.classifier == classifier) {
                    batch.push(name, &score.label, score.score)?;
                }
            }
            Role::Features => match &self.features {
                Some(Features::Dense(vector)) => batch.push_vector(None, Some(vector), String::new)?,
                Some(Features::Sparse(features)) => push_sparse(features, batch)?,
                Some(Features::Unknown) | None => push_sparse(&[], batch)?,
            },
            _ => batch.push(name, "", None)?,
        }
        Ok(())
    }
}

/// The items of these records, in their order, for a model that knows this many outside classifiers.
///
/// It works on the calling thread, in memory proportional to the records.
pub fn from_records(records: &[Record], classifiers: usize) -> Result<Items> {
    let mut scores = records.iter().flat_map(|record| record.scores.iter().flatten());
    if let Some(unknown) = scores.find(|score| score.classifier >= classifiers) {
        return Err(Error::call(format!(
            "the model was trained on {classifiers} outside classifiers, so it has none numbered {}",
            unknown.classifier
        )));
    }
    let forms = || records.iter().filter_map(|record| record.features.as_ref());
    let has_dense = forms().any(|features| matches!(features, Features::Dense(_)));
    if has_dense && forms().any(|features| matches!(features, Features::Sparse(_))) {
        return Err(Error::call("some items have dense features and others sparse ones; give all one form"));
    }
    // The list gives every record its row, whichever inputs it has.
    let mut roles = vec![Role::List];
    if records.iter().any(|record| record.queries.is_some()) {
        roles.push(Role::Graph);
    }
    if records.iter().any(|record| record.text.is_some()) {
        roles.push(Role::Texts);
    }
    if records.iter().any(|record| record.features.is_some()) {
        roles.push(Role::Features);
    }
    if records.iter().any(|record| record.scores.is_some()) {
        roles.extend((0..classifiers).map(Role::Scores));
    }

    let mut builder = ItemsBuilder::new(Scale::Request);
    let mut digits = NumBuffer::new();
    for role in roles {
        let mut batch = Batch::new(role.table());
        for (index, record) in records.iter().enumerate() {
            let pushed = record.push(role, index.format_into(&mut digits), &mut batch);
            pushed.map_err(|problem| Error::call(format!("item {index}: {problem}")))?;
        }
        batch.number_records(0);
        builder.add(role, &batch).map_err(Error::call)?;
    }
    Ok(Items { names: records.iter().map(|record| &record.name).collect(), ..builder.finish().items })
}
