//! Gathers texts and features in the order read, and then arranges them by item.

use crate::{Batch, Place};
use labelprune_core::items::Texts;
use labelprune_core::sparse::{Matrix, Rows};
use labelprune_core::store::StringList;

#[derive(Default)]
pub(crate) struct Collected {
    texts: StringList,
    /// The item of each text.
    text_items: Vec<u32>,
    features: Rows,
    /// The item of each row of features.
    feature_items: Vec<u32>,
}

/// For each item, its last place in `items`.
fn places(items: &[u32]) -> Vec<Option<u32>> {
    let mut places = vec![None; items.iter().max().map_or(0, |&item| item as usize + 1)];
    items.iter().zip(0..).for_each(|(&item, place)| places[item as usize] = Some(place));
    places
}

impl Collected {
    /// Makes room for a file's texts, so that they are not copied as they grow.
    pub fn expect_texts(&mut self, place: &Place) {
        self.texts.reserve(0, place.size().min(1 << 32) as usize);
    }

    pub fn add_texts(&mut self, batch: &Batch, items: &[u32]) {
        batch.rows().for_each(|(_, text, _)| self.texts.push(text));
        self.text_items.extend_from_slice(items);
    }

    /// Adds the texts that came in one file with the labels.
    pub fn add_carried_texts(&mut self, batch: &Batch, items: &[u32]) {
        for (record, &row) in batch
            .records
            .iter()
            .enumerate()
            .take(batch.texts.len())
            .filter(|&(record, _)| !batch.texts.get(record).is_empty())
        {
            self.texts.push(batch.texts.get(record));
            self.text_items.push(items[row as usize]);
        }
    }

    pub fn has_texts(&self) -> bool {
        !self.text_items.is_empty()
    }

    /// The texts. An item with several rows gets them all, one after the other.
    pub fn take_texts(&mut self) -> Texts {
        let (mut texts, items) = (std::mem::take(&mut self.texts), std::mem::take(&mut self.text_items));
        let mut places = places(&items);
        let mut earlier: Vec<(u32, u32)> = items
            .into_iter()
            .zip(0..)
            .filter(|&(item, place)| places[item as usize] != Some(place))
            .collect();
        earlier.sort_unstable();
        for rows in earlier.chunk_by(|a, b| a.0 == b.0) {
            let last = &mut places[rows[0].0 as usize];
            let mut parts: Vec<&str> =
                rows.iter().map(|row| row.1).chain(*last).map(|place| texts.get(place as usize)).collect();
            // A long table of labels and texts repeats an item's text on each of its rows.
            parts.dedup();
            if parts.len() > 1 {
                let joined = parts.join("\n");
                *last = Some(texts.len() as u32);
                texts.push(&joined);
            }
        }
        Texts { strings: texts.into(), places }
    }

    pub fn add_features(&mut self, batch: &Batch, items: &[u32]) {
        if batch.features.iter().len() > 0 {
            self.features.append(&batch.features);
            self.feature_items.extend(batch.records.iter().map(|&row| items[row as usize]));
        }
    }

    pub fn has_features(&self) -> bool {
        !self.features.entries().is_empty()
    }

    pub fn take_features(&mut self) -> Matrix {
        let (rows, items) = (std::mem::take(&mut self.features), std::mem::take(&mut self.feature_items));
        let width = rows.entries().iter().map(|entry| entry.index() + 1).max().unwrap_or(0);
        let read = rows.finish(width);
        if items.iter().copied().eq(read.all_rows()) {
            return read;
        }
        let places = places(&items);
        Matrix::from_fn((places.len(), width), |item, row| {
            row.extend(places[item].map_or(&[][..], |place| read.row(place as usize)))
        })
    }
}
