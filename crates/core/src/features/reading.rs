//! Reads an item's words, zone by zone, and counts those of the examples.

use super::graph_words::{GraphWords, read_name};
use super::item::{Item, Zone};
use crate::items::Items;
use crate::parallel::{Spares, in_ranges};
use crate::text::{Term, TermTableBuilder, Tokenisation};
use crate::{Input, InputSet, Result, Watch};
use std::ops::Range;

/// What is read of items, and how it is cut.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub tokenisation: Tokenisation,
    pub graph_words: GraphWords,
}

/// What some examples' zones hold.
#[derive(Default)]
struct Contents {
    /// The distinct terms of each, one example after another.
    terms: Vec<Term>,
    /// The number of words in each one's text.
    lengths: Vec<u32>,
}

impl Reading {
    /// Fills the zones of `item` from the item in `row`, as if it lacked the `hidden` inputs.
    pub fn read(self, items: &Items, row: usize, hidden: InputSet, item: &mut Item) {
        let Self { tokenisation, graph_words } = self;
        let shows = |input: InputSet| !hidden.meets(input);
        tokenisation
            .read(if shows(InputSet::of(Input::Texts)) { items.text(row) } else { "" }, &mut item.text);
        if graph_words.any() {
            let name =
                if graph_words.item_names && shows(InputSet::NAME) { items.names.get(row) } else { "" };
            read_name(tokenisation.unlimited(), name, &mut item.name);
            let edges = if shows(InputSet::of(Input::Graph)) { items.edges(row) } else { &[] };
            read_name(
                tokenisation.unlimited(),
                &graph_words.join_queries(items, edges),
                &mut item.query_text,
            );
        }
    }

    /// Counts in `table` the terms of the first `examples` items, and returns the lengths of their texts.
    pub fn count_terms(
        self,
        items: &Items,
        examples: usize,
        table: &mut TermTableBuilder,
        watch: &dyn Watch,
    ) -> Result<Vec<u32>> {
        if !items.has(Input::Texts) && !self.graph_words.any() {
            return Ok(Vec::new());
        }
        watch.begin("counting words", examples as u64);
        let spare_items = Spares::default();
        let read = |rows: Range<usize>| -> Result<Contents> {
            watch.advance(rows.len() as u64)?;
            let mut contents = Contents::default();
            spare_items.with(Item::default, |item| {
                for row in rows {
                    self.read(items, row, InputSet::default(), item);
                    contents.lengths.push(item.text.words.len() as u32);
                    for zone in Zone::ALL {
                        contents
                            .terms
                            .extend(item.zone(zone).counts().iter().map(|found| zone.own_term(found.term)));
                    }
                }
            });
            Ok(contents)
        };
        let mut lengths = Vec::with_capacity(examples);
        in_ranges(examples, read, |contents| {
            table.count(&contents.terms);
            lengths.extend(contents.lengths);
            Ok(())
        })?;
        Ok(lengths)
    }
}
