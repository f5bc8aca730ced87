//! The results of kinds of labels and kinds of items.

use crate::numbers::count;
use crate::words::short;
use labelprune_core::items::Items;
use labelprune_core::metrics::{Band, Tally};
use labelprune_core::model::{Decided, Summary};
use std::collections::BTreeMap;

/// Fewer items than this make no figure.
const FEWEST: f64 = 20.0;
const MOST_VALUES: usize = 8;
const MOST_FIELDS: usize = 4;
/// The items that are looked at, evenly spread. More would change no whole percent.
const MOST_ITEMS: usize = 100_000;
/// The fewest bytes of each band of texts: titles, abstracts, articles and longer.
const LENGTHS: [usize; 6] = [0, 1, 50, 200, 1000, 5000];

pub struct Group {
    pub name: String,
    /// Its true labels, or its items.
    pub size: usize,
    /// None if it got no label.
    pub precision: Option<f64>,
    pub recall: f64,
}

/// One way to divide the results.
pub struct Grouping {
    pub heading: String,
    /// What a group's size counts.
    pub unit: &'static str,
    pub groups: Vec<Group>,
}

impl Group {
    fn of_labels(name: String, band: &Band) -> Self {
        let precision = (band.predicted > 0).then_some(band.precision);
        Self { name, size: band.truths as usize, precision, recall: band.recall }
    }

    fn of_items(name: String, tally: Tally) -> Self {
        let precision = (tally.emitted() > 0.0).then(|| tally.precision());
        Self { name, size: tally.items() as usize, precision, recall: tally.recall() }
    }
}

/// The results by a label's number of examples, and by its place in the vocabulary.
pub fn of_labels(summary: &Summary) -> Vec<Grouping> {
    let by_examples = summary.by_frequency.iter().map(|band| {
        let name = if band.examples == "0" { "none".into() } else { band.examples.replace('-', " to ") };
        Group::of_labels(name.replace('+', " or more"), band)
    });
    let described = summary.vocabulary.iter().flat_map(|vocabulary| vocabulary.results.described());
    let by_listing = described.map(|(name, band)| Group::of_labels(name.into(), band));
    let grouping = |heading: &str, groups| Grouping { heading: heading.into(), unit: "True labels", groups };
    let mut groupings = vec![
        grouping("Examples to learn from", by_examples.collect()),
        grouping("In the vocabulary", by_listing.collect()),
    ];
    groupings.retain(|grouping| !grouping.groups.is_empty());
    groupings
}

/// The row and the tally of each item that is looked at.
fn tallies(decided: &Decided) -> impl Iterator<Item = (usize, Tally)> {
    let items = (0..decided.rows.len()).step_by(decided.rows.len().div_ceil(MOST_ITEMS).max(1));
    items.map(|item| (decided.rows[item] as usize, decided.emitted.tally_of(item)))
}

/// The field and the value of a query such as `language:de`. A URL is neither.
fn field_and_value(query: &str) -> Option<(&str, &str)> {
    query
        .split_once(':')
        .filter(|(field, value)| !field.is_empty() && !value.is_empty() && !value.starts_with("//"))
}

fn by_fields(decided: &Decided, items: &Items) -> Vec<Grouping> {
    let Some(graph) = &items.graph else { return Vec::new() };
    let mut fields: BTreeMap<&str, BTreeMap<&str, Tally>> = BTreeMap::new();
    for (row, tally) in tallies(decided) {
        let queries = items.edges(row).iter().map(|edge| graph.queries.get(edge.index()));
        for (field, value) in queries.filter_map(field_and_value) {
            fields.entry(field).or_default().entry(value).or_default().add(&tally);
        }
    }
    let grouping = |(field, values): (&str, BTreeMap<&str, Tally>)| {
        let mut values: Vec<_> = values.into_iter().filter(|(_, tally)| tally.items() >= FEWEST).collect();
        values.sort_by(|(_, a), (_, b)| b.items().total_cmp(&a.items()));
        let groups =
            values.into_iter().take(MOST_VALUES).map(|(value, tally)| Group::of_items(short(value), tally));
        Grouping { heading: short(field), unit: "Items", groups: groups.collect() }
    };
    let mut groupings: Vec<Grouping> =
        fields.into_iter().map(grouping).filter(|field| field.groups.len() > 1).collect();
    groupings
        .sort_by_key(|field| std::cmp::Reverse(field.groups.iter().map(|group| group.size).sum::<usize>()));
    groupings.truncate(MOST_FIELDS);
    groupings
}

fn by_length(decided: &Decided, items: &Items) -> Option<Grouping> {
    let mut bands = [Tally::default(); LENGTHS.len()];
    for (row, tally) in tallies(decided) {
        bands[LENGTHS.partition_point(|&start| start <= items.text(row).len()) - 1].add(&tally);
    }
    let name = |band: usize| match LENGTHS.get(band + 1) {
        _ if band == 0 => "no text".into(),
        Some(next) => format!("{} to {}", count(LENGTHS[band]), count(next - 1)),
        None => format!("{} or more", count(LENGTHS[band])),
    };
    let filled = bands.into_iter().enumerate().filter(|(_, tally)| tally.items() >= FEWEST);
    let groups: Vec<Group> = filled.map(|(band, tally)| Group::of_items(name(band), tally)).collect();
    (groups.len() > 1).then(|| Grouping { heading: "Bytes of text".into(), unit: "Items", groups })
}

/// The results by the commonest values of each field, and by the length of the text.
pub fn of_items(decided: &Decided, items: &Items) -> Vec<Grouping> {
    by_fields(decided, items).into_iter().chain(by_length(decided, items)).collect()
}
