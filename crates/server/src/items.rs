//! The items of a request, under the same rules as the rows of a file.

use crate::problem::Problem;
use labelprune_core::items::{Graph, Items, Scores, Texts};
use labelprune_core::sparse::{Entry, Matrix, Rows, rank_as_given, sum_repeats};
use labelprune_core::store::{Labels, NameTable};
use labelprune_io::{Batch, Table};
use serde::Deserialize;
use utoipa::ToSchema;

/// The most items in a request.
const BATCH: usize = 1000;

/// What is known about an item.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Item {
    /// Any value, which the answer repeats.
    pub id: Option<serde_json::Value>,
    pub text: Option<String>,
    pub queries: Option<Vec<Query>>,
    /// What outside classifiers say of it.
    pub scores: Option<Vec<Score>>,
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

/// For each item, its rows of a table with their names as ids.
fn rows<'a, R: Iterator<Item = (&'a str, Option<f64>)>>(
    items: &'a [Item],
    table: Table,
    rows: impl Fn(&'a Item) -> R,
) -> Result<(NameTable, Vec<Vec<Entry>>), Problem> {
    let mut names = NameTable::default();
    let entries = |(index, item)| {
        let (mut batch, is_graph) = (Batch::new(table), table == Table::Graph);
        let pushed = rows(item).try_for_each(|(name, number)| {
            if is_graph { batch.push(name, "item", number) } else { batch.push("item", name, number) }
        });
        pushed.map_err(|problem| Problem::bad(format!("item {index}: {problem}")))?;
        let named = batch
            .rows()
            .map(|(query, label, number)| (if is_graph { query } else { label }, number))
            .filter(|(name, _)| !name.is_empty());
        Ok(named.map(|(name, number)| Entry::new(names.intern(name), number)).collect())
    };
    let entries = items.iter().enumerate().map(entries).collect::<Result<_, Problem>>()?;
    Ok((names, entries))
}

fn matrix(rows: Vec<Vec<Entry>>, width: usize, tidy: impl Fn(&mut Vec<Entry>)) -> Matrix {
    let mut all = Rows::default();
    for mut row in rows {
        tidy(&mut row);
        all.push(&row);
    }
    all.finish(width)
}

fn graph(items: &[Item]) -> Result<Graph, Problem> {
    let (queries, edges) = rows(items, Table::Graph, |item| {
        item.queries.iter().flatten().map(|edge| (edge.query.as_str(), edge.weight))
    })?;
    Ok(Graph { edges: matrix(edges, queries.list().len(), sum_repeats), queries: queries.into() })
}

fn scores(items: &[Item], classifier: usize) -> Result<Scores, Problem> {
    let (names, ranked) = rows(items, Table::Scores, |item| {
        item.scores
            .iter()
            .flatten()
            .filter(move |score| score.classifier == classifier)
            .map(|score| (score.label.as_str(), score.score))
    })?;
    let (labels, ids) = Labels::sorted(&names.into_strings());
    let rank = |row: &mut Vec<Entry>| {
        row.iter_mut().for_each(|label| label.id = ids[label.index()]);
        rank_as_given(row);
    };
    Ok(Scores { ranked: matrix(ranked, labels.len(), rank), labels })
}

/// The items, for a model that knows this many outside classifiers.
pub fn load(items: &[Item], classifiers: usize) -> Result<Items, Problem> {
    if items.len() > BATCH {
        return Err(Problem::bad(format!(
            "{} items are past the limit of {BATCH}; send several requests",
            items.len()
        )));
    }
    if let Some(score) = items
        .iter()
        .flat_map(|item| item.scores.iter().flatten())
        .find(|score| score.classifier >= classifiers)
    {
        return Err(Problem::bad(format!(
            "the model was trained on {classifiers} outside classifiers, so it has none numbered {}",
            score.classifier
        )));
    }
    let texts = || Texts {
        strings: items.iter().map(|item| item.text.as_deref().unwrap_or("")).collect(),
        places: (0..items.len() as u32).map(Some).collect(),
    };
    Ok(Items {
        names: items.iter().map(|_| "").collect(),
        graph: items.iter().any(|item| item.queries.is_some()).then(|| graph(items)).transpose()?,
        texts: items.iter().any(|item| item.text.is_some()).then(texts),
        features: None,
        scores: (0..classifiers)
            .filter(|_| items.iter().any(|item| item.scores.is_some()))
            .map(|classifier| scores(items, classifier))
            .collect::<Result<_, _>>()?,
    })
}
