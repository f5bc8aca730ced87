//! The steps of propagation and pruning on Arrow batches, for an engine that joins and shuffles between them.
//!
//! A vector of labels travels as bytes, the ids and values of its entries, which the engine need not look into.

use crate::error::{Error, Result};
use arrow_array::builder::{BinaryBuilder, StringBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Int64Type};
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_schema::DataType;
use labelprune_core::metrics::Counts;
use labelprune_core::model::Verdicts;
use labelprune_core::sparse::{Entry, Mean, rank, to_set};
use labelprune_core::store::{Labels, Strings};
use std::sync::Arc;

fn wrong(error: impl ToString) -> Error {
    Error::Call(error.to_string())
}

/// The first columns, as these types.
fn columns<const N: usize>(batch: &RecordBatch, kinds: [DataType; N]) -> Result<[ArrayRef; N]> {
    let cast = batch.columns().iter().zip(&kinds).map(|(column, kind)| arrow_cast::cast(column, kind));
    cast.collect::<Result<Vec<_>, _>>()
        .map_err(wrong)?
        .try_into()
        .map_err(|_| wrong(format!("expected {N} columns")))
}

fn names(column: &ArrayRef) -> Strings {
    column.as_string::<i32>().iter().map(|name| name.unwrap_or("")).collect()
}

fn decode(bytes: &[u8], labels: usize, vector: &mut Vec<Entry>) -> Result<()> {
    vector.clear();
    vector.extend(bytes.chunks_exact(size_of::<Entry>()).map(bytemuck::pod_read_unaligned::<Entry>));
    if vector.iter().all(|label| label.index() < labels) {
        Ok(())
    } else {
        Err(wrong("the labels changed while the job ran"))
    }
}

fn keyed(keys: ArrayRef, mut vectors: BinaryBuilder) -> Result<RecordBatch> {
    RecordBatch::try_from_iter([("key", keys), ("vector", Arc::new(vectors.finish()))]).map_err(wrong)
}

/// The label set of a column of distinct names.
pub fn label_set(batch: &RecordBatch) -> Result<Labels> {
    let [labels] = columns(batch, [DataType::Utf8])?;
    Ok(Labels::sorted(&names(&labels)).0)
}

/// Turns rows of a key and a list of labels into rows of that key and a vector.
pub fn pack(labels: &Labels, batch: &RecordBatch) -> Result<RecordBatch> {
    let [keys, lists] = columns(batch, [DataType::Utf8, DataType::new_list(DataType::Utf8, true)])?;
    let (mut vectors, mut vector) = (BinaryBuilder::new(), Vec::new());
    for list in lists.as_list::<i32>().iter() {
        vector.clear();
        vector.extend(
            list.iter()
                .flat_map(|list| list.as_string::<i32>())
                .filter_map(|name| Some(Entry::new(labels.find(name?)?, 1.0))),
        );
        to_set(&mut vector);
        vectors.append_value(bytemuck::cast_slice(&vector));
    }
    keyed(keys, vectors)
}

/// Calls `found` with the key and the ranked labels of each row.
pub fn unpack(labels: &Labels, batch: &RecordBatch, mut found: impl FnMut(&str, &[Entry])) -> Result<()> {
    let ([keys, vectors], mut vector) = (columns(batch, [DataType::Utf8, DataType::Binary])?, Vec::new());
    for (key, bytes) in keys.as_string::<i32>().iter().zip(vectors.as_binary::<i32>()) {
        decode(bytes.unwrap_or_default(), labels.len(), &mut vector)?;
        rank(&mut vector, 0);
        found(key.unwrap_or(""), &vector);
    }
    Ok(())
}

/// The weighted mean of the vectors of each key, for rows that come sorted by key. A key's rows may
/// span any number of batches, and take only the memory of their sum.
pub struct Means {
    mean: Mean,
    labels: usize,
    limit: usize,
    key: Option<String>,
    vector: Vec<Entry>,
}

impl Means {
    /// Means over this many labels, cut to their best `limit` (0: no cut).
    pub fn new(labels: usize, limit: usize) -> Self {
        Self { mean: Mean::new(labels), labels, limit, key: None, vector: Vec::new() }
    }

    fn end_key(&mut self, keys: &mut StringBuilder, vectors: &mut BinaryBuilder) {
        self.vector.clear();
        self.mean.take(self.limit, &mut self.vector);
        if let Some(key) = self.key.take().filter(|_| !self.vector.is_empty()) {
            keys.append_value(key);
            vectors.append_value(bytemuck::cast_slice(&self.vector));
        }
    }

    /// Takes rows of a key, a weight and a vector if there is one, or none at the end. Returns the means that are complete.
    pub fn add(&mut self, batch: Option<&RecordBatch>) -> Result<RecordBatch> {
        let (mut done, mut means) = (StringBuilder::new(), BinaryBuilder::new());
        let Some(batch) = batch else {
            self.end_key(&mut done, &mut means);
            return keyed(Arc::new(done.finish()), means);
        };
        let [keys, weights, vectors] = columns(batch, [DataType::Utf8, DataType::Float32, DataType::Binary])?;
        for ((key, &weight), bytes) in keys
            .as_string::<i32>()
            .iter()
            .zip(weights.as_primitive::<Float32Type>().values())
            .zip(vectors.as_binary::<i32>())
        {
            if self.key.as_deref() != key {
                self.end_key(&mut done, &mut means);
                self.key = key.map(String::from);
            }
            decode(bytes.unwrap_or_default(), self.labels, &mut self.vector)?;
            self.mean.add(&self.vector, weight);
        }
        keyed(Arc::new(done.finish()), means)
    }
}

/// The verdicts for rows of a label, its examples, and its true and false positives.
pub fn verdicts(batch: &RecordBatch, gamma: f64) -> Result<Verdicts> {
    let [labels, numbers @ ..] =
        columns(batch, [DataType::Utf8, DataType::Int64, DataType::Int64, DataType::Int64])?;
    let (labels, ids) = Labels::sorted(&names(&labels));
    let (mut examples, mut counts) = (vec![0; labels.len()], vec![Counts::default(); labels.len()]);
    for (row, &id) in ids.iter().enumerate().filter(|&(_, &id)| id != u32::MAX) {
        let [own, tp, fp] = numbers.each_ref().map(|column| {
            if column.is_null(row) { 0 } else { column.as_primitive::<Int64Type>().value(row) }
        });
        if own.max(tp + fp) > u32::MAX.into() {
            return Err(wrong(format!(
                "a label is judged on more than the limit of {} items; judge a sample",
                u32::MAX
            )));
        }
        (examples[id as usize], counts[id as usize]) = (own as u32, Counts { tp: tp as u32, fp: fp as u32 });
    }
    Ok(Verdicts { labels, examples: examples.into(), counts: counts.into(), after: None, gamma })
}
