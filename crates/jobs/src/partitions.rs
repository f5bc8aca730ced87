//! The steps of propagation and pruning on Arrow batches, for an engine that joins and shuffles between them.
//!
//! A vector of labels goes from step to step as bytes, the ids and values of its entries, which the engine
//! need not look into.

use crate::error::{Error, Result};
use crate::tables::{self, PREDICTIONS, verdict_columns};
use arrow_array::builder::{BinaryBuilder, Float32Builder, ListBuilder, StringBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Int64Type};
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_schema::DataType;
use labelprune_core::metrics::Counts;
use labelprune_core::model::Verdicts;
use labelprune_core::rules::RuleKind;
use labelprune_core::rules::cut::check_gamma;
use labelprune_core::sparse::{Entry, Mean, rank, to_set};
use labelprune_core::store::{LabelKeys, Strings};
use labelprune_io::Column::{Number, Text};
use labelprune_io::{Cell, Column, Location, Reader, Table, TableWriter};
use std::sync::Arc;

/// The columns of a cleaned table of any kind.
const CLEANED: &[Column] = &[Text("first"), Text("second"), Number("number")];

fn wrong(error: impl ToString) -> Error {
    Error::call(error.to_string())
}

/// The first columns, as these types.
fn columns<const N: usize>(batch: &RecordBatch, kinds: [DataType; N]) -> Result<[ArrayRef; N]> {
    let mut columns = Vec::new();
    for (column, kind) in batch.columns().iter().zip(&kinds) {
        columns.push(arrow_cast::cast(column, kind).map_err(wrong)?);
    }
    columns.try_into().map_err(|_| wrong(format!("expected {N} columns")))
}

fn names(column: &ArrayRef) -> Strings {
    column.as_string::<i32>().iter().map(|name| name.unwrap_or("")).collect()
}

fn decode(bytes: &[u8], labels: usize, vector: &mut Vec<Entry>) -> Result<()> {
    vector.clear();
    let (entries, _) = bytes.as_chunks::<{ size_of::<Entry>() }>();
    vector.extend(entries.iter().map(|entry| bytemuck::pod_read_unaligned::<Entry>(entry)));
    if vector.iter().any(|label| label.index() >= labels) {
        return Err(wrong("the labels changed while the job ran"));
    }
    Ok(())
}

fn keyed(keys: ArrayRef, mut vectors: BinaryBuilder) -> Result<RecordBatch> {
    RecordBatch::try_from_iter([("key", keys), ("vector", Arc::new(vectors.finish()))]).map_err(wrong)
}

/// Writes the rows of a table to `output`, checked and named as every job reads them.
pub fn clean(input: &Location, kind: Table, output: &Location, reader: Reader) -> Result<()> {
    let mut table = TableWriter::create(output, CLEANED, &[])?;
    reader.read(input, kind, |batch| {
        let mut rows = table.layout().rows();
        for (first, second, number) in batch.rows() {
            rows.push(&[Cell::Text(first), Cell::Text(second), Cell::Number(number)]);
        }
        table.write(rows)
    })?;
    tables::commit(Some(table))
}

/// The items that have dense features, each with its vector, checked and named as every job reads them.
pub fn clean_vectors(input: &Location, reader: Reader) -> Result<RecordBatch> {
    let mut items = StringBuilder::new();
    let mut vectors = ListBuilder::new(Float32Builder::new());
    let numbered = reader.read(input, Table::Features, |batch| {
        for (row, vector) in batch.vectors.iter() {
            items.append_value(batch.columns[0].get(row));
            vectors.values().append_slice(vector);
            vectors.append(true);
        }
        Ok(())
    })?;
    if numbered.is_some() {
        return Err(input
            .problem("it needs an item column, since a partition's rows have no numbers")
            .into());
    }
    let items: ArrayRef = Arc::new(items.finish());
    RecordBatch::try_from_iter([("item", items), ("vector", Arc::new(vectors.finish()))]).map_err(wrong)
}

/// The label set of a column of distinct names.
pub fn label_set(batch: &RecordBatch) -> Result<LabelKeys> {
    let [labels] = columns(batch, [DataType::Utf8])?;
    let (labels, _) = LabelKeys::sorted(&names(&labels));
    Ok(labels)
}

/// Turns rows of a key and a list of labels into rows of that key and a vector.
pub fn pack(labels: &LabelKeys, batch: &RecordBatch) -> Result<RecordBatch> {
    let [keys, lists] = columns(batch, [DataType::Utf8, DataType::new_list(DataType::Utf8, true)])?;
    let mut vectors = BinaryBuilder::new();
    let mut vector = Vec::new();
    for list in lists.as_list::<i32>().iter() {
        let names = list.iter().flat_map(|list| list.as_string::<i32>()).flatten();
        vector.clear();
        vector.extend(names.filter_map(|name| labels.find(name)).map(|label| Entry::new(label, 1.0)));
        to_set(&mut vector);
        vectors.append_value(bytemuck::cast_slice(&vector));
    }
    keyed(keys, vectors)
}

/// Writes rows of an item and a vector to `output`, as predictions.
pub fn unpack(labels: &LabelKeys, batch: &RecordBatch, output: &Location) -> Result<()> {
    let [items, vectors] = columns(batch, [DataType::Utf8, DataType::Binary])?;
    let mut table = TableWriter::create(output, PREDICTIONS, &[])?;
    let mut rows = table.layout().rows();
    let mut vector = Vec::new();
    for (item, bytes) in items.as_string::<i32>().iter().zip(vectors.as_binary::<i32>()) {
        decode(bytes.unwrap_or_default(), labels.len(), &mut vector)?;
        rank(&mut vector, 0);
        tables::push_predictions(&mut rows, item.unwrap_or(""), |label| labels.get(label as usize), &vector);
    }
    table.write(rows)?;
    tables::commit(Some(table))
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

    /// Takes rows of a key, a weight and a vector if there is one, or none at the end. Returns the means
    /// that are complete.
    pub fn add(&mut self, batch: Option<&RecordBatch>) -> Result<RecordBatch> {
        let mut done = StringBuilder::new();
        let mut means = BinaryBuilder::new();
        let Some(batch) = batch else {
            self.end_key(&mut done, &mut means);
            return keyed(Arc::new(done.finish()), means);
        };
        let [keys, weights, vectors] = columns(batch, [DataType::Utf8, DataType::Float32, DataType::Binary])?;
        let keys = keys.as_string::<i32>();
        let weights = weights.as_primitive::<Float32Type>().values();
        for ((key, &weight), bytes) in keys.iter().zip(weights).zip(vectors.as_binary::<i32>()) {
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

fn count_at(column: &ArrayRef, row: usize) -> i64 {
    if column.is_null(row) { 0 } else { column.as_primitive::<Int64Type>().value(row) }
}

/// Writes to `output` the verdicts for rows of a label, its examples, and its true and false positives.
pub fn verdicts(batch: &RecordBatch, gamma: f64, output: &Location) -> Result<()> {
    check_gamma(gamma)?;
    let [labels, all_examples, all_tp, all_fp] =
        columns(batch, [DataType::Utf8, DataType::Int64, DataType::Int64, DataType::Int64])?;
    let (labels, ids) = LabelKeys::sorted(&names(&labels));
    let mut examples = vec![0; labels.len()];
    let mut counts = vec![Counts::default(); labels.len()];
    // The empty name is no label, and has no id.
    for (row, &id) in ids.iter().enumerate().filter(|&(_, &id)| id != u32::MAX) {
        let own = count_at(&all_examples, row);
        let tp = count_at(&all_tp, row);
        let fp = count_at(&all_fp, row);
        if own.max(tp + fp) > u32::MAX.into() {
            return Err(wrong(format!(
                "a label is judged on more than the limit of {} items; judge a sample",
                u32::MAX
            )));
        }
        examples[id as usize] = own as u32;
        counts[id as usize] = Counts { tp: tp as u32, fp: fp as u32 };
    }
    let verdicts = Verdicts::by_counts(labels, examples, counts, gamma);
    let mut table = TableWriter::create(output, verdict_columns(RuleKind::Prune, false), &[])?;
    tables::write_verdicts(&mut table, &verdicts, None)?;
    tables::commit(Some(table))
}
