//! Refuses a graph that only repeats the known labels. A model would learn to copy them, and its figures would
//! be nearly perfect, and false of any item that needs labels.

use crate::items::{Examples, Graph, Items};
use crate::labels::LabelSet;
use crate::roles::Role;
use crate::sparse::Matrix;
use crate::{Argument, Error, Input, Result, message};
use std::collections::HashMap;
use xxhash_rust::xxh3::xxh3_64;

/// A graph repeats the labels if it gives this share of them away. Real queries seldom give a tenth.
const REPEATED: f64 = 0.9;
/// About as many examples are compared by name.
const SAMPLED: usize = 2000;
/// Fewer labels could go by their queries' names by chance, as in a small shop.
const FEWEST_NAMED: usize = 4;
/// Under other names, it takes this many labels that each have just the examples of one query.
const FEWEST_RENAMED: usize = 50;
/// Fewer examples of a label are those of some query by chance.
const FEWEST_EXAMPLES: u32 = 3;

/// The queries that repeat labels, and how far.
#[derive(Default)]
struct Repeats {
    labels: Vec<u32>,
    pairs: usize,
    /// One of the queries.
    query: Option<u32>,
}

impl Repeats {
    fn add(&mut self, label: u32, query: u32, pairs: usize) {
        self.labels.push(label);
        self.pairs += pairs;
        self.query.get_or_insert(query);
    }

    /// One of the queries, if they repeat enough of `all` pairs, and enough different labels.
    fn proof(mut self, all: usize, fewest_labels: usize) -> Option<u32> {
        self.labels.sort_unstable();
        self.labels.dedup();
        self.query
            .filter(|_| self.pairs as f64 >= REPEATED * all as f64 && self.labels.len() >= fewest_labels)
    }
}

/// Queries that are spelled as their item's labels are, maybe after a field's name.
fn by_name(graph: &Graph, truth: &Matrix, labels: &LabelSet) -> Option<u32> {
    /// Neither an item's labels nor its queries are compared past this many.
    const COMPARED: usize = 64;
    let mut repeats = Repeats::default();
    let mut all = 0;
    for example in (0..truth.height()).step_by(truth.height() / SAMPLED + 1) {
        for label in truth.row(example).iter().take(COMPARED) {
            let names = || {
                labels
                    .spellings(label.id)
                    .take(COMPARED)
                    .map(|name| name.text)
                    .chain([labels.keys.get(label.index())])
            };
            let is_name = |text: &str| names().any(|name| name.eq_ignore_ascii_case(text));
            let mut queries = graph.edges.row(example).iter().take(COMPARED).map(|edge| edge.id);
            let repeats_it = |&query: &u32| {
                let query = graph.queries.get(query as usize);
                is_name(query) || query.split_once(':').is_some_and(|(_, value)| is_name(value))
            };
            if let Some(query) = queries.find(repeats_it) {
                repeats.add(label.id, query, 1);
            }
            all += 1;
        }
    }
    repeats.proof(all, FEWEST_NAMED)
}

/// For each column, a hash of the first `height` rows that have it.
fn column_hashes(matrix: &Matrix, height: usize) -> Vec<u64> {
    let mut hashes = vec![0u64; matrix.width()];
    for (row, entries) in matrix.rows().take(height).enumerate() {
        let hash = xxh3_64(&(row as u64).to_le_bytes());
        for entry in entries {
            hashes[entry.index()] ^= hash;
        }
    }
    hashes
}

/// Queries that have just the examples of a label, whatever they are called.
fn by_examples(graph: &Graph, truth: &Matrix, labels: &LabelSet) -> Option<u32> {
    // A graph with many more edges than there are labels does more than repeat the labels.
    let edges: usize = graph.edges.rows().take(truth.height()).map(<[_]>::len).sum();
    if REPEATED * edges as f64 > truth.entries().len() as f64 {
        return None;
    }
    let telling = || (0..labels.len() as u32).filter(|&label| labels.examples_of(label) >= FEWEST_EXAMPLES);
    let of_labels = column_hashes(truth, truth.height());
    let mut queries: HashMap<u64, Option<u32>> =
        telling().map(|label| (of_labels[label as usize], None)).collect();
    for (query, hash) in (0..).zip(column_hashes(&graph.edges, truth.height())).filter(|&(_, hash)| hash != 0)
    {
        queries.entry(hash).and_modify(|found| *found = Some(query));
    }
    let mut repeats = Repeats::default();
    for label in telling() {
        if let Some(query) = queries[&of_labels[label as usize]] {
            repeats.add(label, query, labels.examples_of(label) as usize);
        }
    }
    repeats.proof(telling().map(|label| labels.examples_of(label) as usize).sum(), FEWEST_RENAMED)
}

pub(super) fn refuse_repeated_labels(items: &Items, examples: &Examples, labels: &LabelSet) -> Result<()> {
    let Some(graph) = &items.graph else { return Ok(()) };
    let truth = examples.truth.without_parents.as_ref().unwrap_or(&examples.truth.labels);
    let Some(query) = by_name(graph, truth, labels).or_else(|| by_examples(graph, truth, labels)) else {
        return Ok(());
    };
    let query = graph.queries.get(query as usize);
    let fields = examples.roles.iter().flat_map(|roles| roles.with(Role::Field));
    let is_its = |name: &&str| query.strip_prefix(name).is_some_and(|rest| rest.starts_with(':'));
    let (what, remedy) = match fields.map(|field| field.name.trim()).find(is_its) {
        Some(field) => (
            message![format!("the column {field:?}")],
            message!["leave it out with ", Argument::Setting("use")],
        ),
        None => (message![Input::Graph], message!["leave those queries out"]),
    };
    Err(Error::Data(message![
        what,
        format!(" only repeats the known labels, as {query:?} does, so every figure would be false; "),
        remedy,
        ". To find the labels that items lack by those that they have, use `audit`, which reads them itself"
    ]))
}
