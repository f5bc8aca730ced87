//! Turns an item's inputs into the model's own ids.

mod vector;

pub use vector::Vectoriser;
pub(crate) use vector::normalise;

use crate::items::Items;
use crate::sparse::{Entry, Matrix};
use crate::store::Names;
use crate::text::{Term, Words};
use crate::{Result, Watch};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// What a model knows of the inputs. It is fitted without labels, so all folds share it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Encoder {
    /// The queries of the training graph.
    pub queries: Names,
    /// What makes vectors, if a source reads them.
    pub vectoriser: Option<Vectoriser>,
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
    /// The words of its text.
    pub words: Words,
    /// Its distinct terms, with their counts.
    pub terms: Vec<(Term, u32)>,
    /// Its vector, of at most unit length, in no particular order.
    pub vector: Vec<Entry>,
    scratch: Vec<Term>,
}

impl Item {
    /// Whether the model knows nothing about it, so that any label would be made up.
    pub fn is_blank(&self) -> bool {
        self.queries.is_empty() && self.vector.is_empty()
    }
}

/// An [`Encoder`] joined to the items that it will encode.
pub struct Encoding<'a> {
    /// The items.
    pub items: &'a Items,
    encoder: &'a Encoder,
    /// The model's id of each of the items' queries, unless they are the same.
    query_ids: Option<Vec<Option<u32>>>,
}

impl Encoder {
    /// Learns the inputs' ids and, if `vectors` are needed, their weights among the first `examples` items.
    pub fn fit(items: &Items, examples: usize, vectors: bool, watch: &dyn Watch) -> Result<Self> {
        Ok(Self {
            queries: items.graph.as_ref().map(|graph| graph.queries.clone()).unwrap_or_default(),
            vectoriser: vectors.then(|| Vectoriser::fit(items, examples, watch)).transpose()?,
        })
    }

    /// The vectors of the first `examples` items; none unless they are needed.
    pub fn vectors(&self, items: &Items, examples: usize, watch: &dyn Watch) -> Result<Matrix> {
        let Some(vectoriser) = &self.vectoriser else { return Ok(Matrix::default()) };
        watch.begin("making vectors", examples as u64);
        let encoding = self.bind(items);
        Matrix::compute((examples, vectoriser.width()), watch, Item::default, |item, row, vector| {
            encoding.encode(row, item);
            vector.extend_from_slice(&item.vector);
        })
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
        Encoding { items, encoder: self, query_ids }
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
        item.words.read(self.items.texts.as_ref().map_or("", |texts| texts.get(row)));
        item.vector.clear();
        if let Some(vectoriser) = &self.encoder.vectoriser {
            vectoriser.apply(
                item,
                edges,
                self.items.features.as_ref().map_or(&[], |features| features.row(row)),
            );
        }
    }
}
