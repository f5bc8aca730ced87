//! Gathers texts in the order read, and then arranges them by item.

use crate::batch::Batch;
use labelprune_core::items::Texts;
use labelprune_core::store::StringList;

/// For each item, its last place in `items`.
pub(super) fn last_indices(items: &[u32]) -> Vec<Option<u32>> {
    let height = items.iter().max().map_or(0, |&item| item as usize + 1);
    let mut indices = vec![None; height];
    for (&item, index) in items.iter().zip(0..) {
        indices[item as usize] = Some(index);
    }
    indices
}

/// A text that a later one of the same item follows.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Earlier {
    item: u32,
    index: u32,
}

#[derive(Default)]
pub(super) struct TextRows {
    texts: StringList,
    /// The item of each text.
    items: Vec<u32>,
}

impl TextRows {
    /// Makes room for more text, so that it is not copied as it grows.
    pub fn reserve(&mut self, bytes: usize) {
        self.texts.reserve(0, bytes);
    }

    /// Adds the rows of a table of texts, which belong to these `items`.
    pub fn add(&mut self, batch: &Batch, items: &[u32]) {
        for (_, text, _) in batch.rows() {
            self.texts.push(text);
        }
        self.items.extend_from_slice(items);
    }

    /// Adds the texts that came in one file with labels.
    pub fn add_carried(&mut self, batch: &Batch, items: &[u32]) {
        for (record, &row) in batch.records.iter().enumerate().take(batch.texts.len()) {
            let text = batch.texts.get(record);
            if !text.is_empty() {
                self.texts.push(text);
                self.items.push(items[row as usize]);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The texts. An item with several rows gets them all, one after the other.
    pub fn finish(self) -> Texts {
        let Self { mut texts, items } = self;
        let mut indices = last_indices(&items);
        let mut earlier = Vec::new();
        for (item, index) in items.into_iter().zip(0..) {
            if indices[item as usize] != Some(index) {
                earlier.push(Earlier { item, index });
            }
        }
        earlier.sort_unstable();
        for of_item in earlier.chunk_by(|a, b| a.item == b.item) {
            let last = &mut indices[of_item[0].item as usize];
            let all = of_item.iter().map(|text| text.index).chain(*last);
            let mut parts: Vec<&str> = all.map(|index| texts.get(index as usize)).collect();
            // A long table of labels and texts repeats an item's text on each of its rows.
            parts.dedup();
            if parts.len() > 1 {
                let joined = parts.join("\n");
                *last = Some(texts.len() as u32);
                texts.push(&joined);
            }
        }
        Texts { strings: texts.into(), indices }
    }
}
