//! Gathers a graph's edges, and numbers the examples' queries first.
//!
//! A model then keeps only those, and their ids owe nothing to the other items of a run.

use super::pairs::{Pairs, Scale};
use labelprune_core::items::Graph;
use labelprune_core::sparse::{Entry, sum_repeats};
use labelprune_core::store::{StringList, Strings};

const UNNUMBERED: u32 = u32::MAX;
/// Names that start to load together when they are put in their new order.
const PREFETCHED: usize = 32;

pub(super) struct EdgeRows {
    pairs: Pairs,
    /// The final id of each query as read, once an example has it.
    ids: Vec<u32>,
    /// The queries as read, by final id.
    order: Vec<u32>,
}

impl EdgeRows {
    pub fn new(scale: Scale) -> Self {
        Self { pairs: Pairs::new(scale), ids: Vec::new(), order: Vec::new() }
    }

    #[inline]
    fn number(&mut self, query: u32) {
        if self.ids.len() <= query as usize {
            self.ids.resize(query as usize + 1, UNNUMBERED);
        }
        if self.ids[query as usize] == UNNUMBERED {
            self.ids[query as usize] = self.order.len() as u32;
            self.order.push(query);
        }
    }

    /// Adds an edge from an item to a query as read.
    #[inline]
    pub fn push(&mut self, item: u32, query: Entry, is_example: bool) {
        self.pairs.push(item, query);
        if is_example {
            self.number(query.id);
        }
    }

    /// The graph of `items` items, given the queries as read.
    pub fn finish(mut self, items: usize, queries: Strings) -> Graph {
        if self.order.is_empty() {
            return Graph { edges: self.pairs.finish(items, queries.len(), sum_repeats), queries };
        }
        for query in 0..queries.len() as u32 {
            self.number(query);
        }
        let renumber = |row: &mut Vec<Entry>| {
            for edge in row.iter_mut() {
                edge.id = self.ids[edge.index()];
            }
            sum_repeats(row);
        };
        let edges = self.pairs.finish(items, queries.len(), renumber);
        let mut names = StringList::default();
        names.reserve(queries.len(), queries.bytes());
        for some in self.order.chunks(PREFETCHED) {
            queries.prefetch(some.iter().copied());
            for &query in some {
                names.push(queries.get(query as usize));
            }
        }
        Graph { queries: names.into(), edges }
    }
}
