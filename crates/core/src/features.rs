//! Turns an item's inputs into the model's own ids.

use crate::items::Items;
use crate::sparse::Entry;
use crate::store::Names;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// What a model knows of the inputs. It is fitted without labels, so all folds share it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Encoder {
    /// The queries of the training graph.
    pub queries: Names,
}

/// One item as the sources see it.
#[derive(Default)]
pub struct Item {
    /// Its known queries by id, with their weights.
    pub queries: Vec<Entry>,
    /// The weight of all its edges, those to unknown queries included.
    pub weight: f64,
    /// The number of all its edges.
    pub degree: usize,
}

impl Item {
    /// Whether the model knows nothing about it, so that any label would be made up.
    pub fn is_blank(&self) -> bool {
        self.queries.is_empty()
    }
}

/// An [`Encoder`] joined to the items that it will encode.
pub struct Encoding<'a> {
    /// The items.
    pub items: &'a Items,
    /// The model's id of each of the items' queries, unless they are the same.
    query_ids: Option<Vec<Option<u32>>>,
}

impl Encoder {
    /// Learns the inputs' ids.
    pub fn fit(items: &Items) -> Self {
        Self { queries: items.graph.as_ref().map(|graph| graph.queries.clone()).unwrap_or_default() }
    }

    /// Prepares to encode `items`.
    pub fn bind<'a>(&'a self, items: &'a Items) -> Encoding<'a> {
        let foreign = items.graph.as_ref().filter(|graph| !graph.queries.is_clone_of(&self.queries));
        let query_ids = foreign.map(|graph| {
            const STEP: usize = 1 << 14;
            let mut ids = vec![None; graph.queries.len()];
            ids.par_chunks_mut(STEP).enumerate().for_each(|(chunk, ids)| {
                let (count, mut ids) = (ids.len(), ids.iter_mut());
                let name = |index| graph.queries.get(chunk * STEP + index);
                self.queries.find_all(count, name, |id| ids.next().into_iter().for_each(|place| *place = id));
            });
            ids
        });
        Encoding { items, query_ids }
    }
}

impl Encoding<'_> {
    /// Encodes the item in `row`.
    pub fn encode(&self, row: usize, item: &mut Item) {
        let edges = self.items.graph.as_ref().map_or(&[][..], |graph| graph.edges.row(row));
        item.degree = edges.len();
        item.weight = edges.iter().map(|edge| f64::from(edge.value)).sum();
        item.queries.clear();
        match &self.query_ids {
            None => item.queries.extend_from_slice(edges),
            Some(ids) => {
                item.queries
                    .extend(edges.iter().filter_map(|edge| Some(Entry::new(ids[edge.index()]?, edge.value))));
                // Sums then run in one order, whichever file the edges came from.
                item.queries.sort_unstable_by_key(|query| query.id);
            }
        }
    }
}
