//! Sorts the labels once all are known, and renumbers the tables that hold them.

use super::pairs::Pairs;
use labelprune_core::sparse::{Entry, Matrix, rank_as_given, to_set};
use labelprune_core::store::{LabelKeys, NameTable};
use std::collections::BTreeMap;

/// The id that [`LabelKeys::sorted`] gives the empty name.
const NO_LABEL: u32 = u32::MAX;

/// By their ids as read, the labels that are only names of others, each with the one that it names.
pub(super) type Aliases = BTreeMap<u32, u32>;

pub(super) struct SortedLabels {
    pub labels: LabelKeys,
    /// The final id of each label, in the order read.
    ids: Vec<u32>,
    aliases: Aliases,
}

impl SortedLabels {
    pub fn sort(as_read: NameTable, aliases: Aliases) -> Self {
        let mut keys = as_read.into_strings();
        if !aliases.is_empty() {
            keys = keys
                .iter()
                .zip(0..)
                .map(|(key, id)| if aliases.contains_key(&id) { "" } else { key })
                .collect();
        }
        let (labels, mut ids) = LabelKeys::sorted(&keys);
        for (&alias, &label) in &aliases {
            ids[alias as usize] = ids[label as usize];
        }
        Self { labels, ids, aliases }
    }

    /// The final id of a label, by its id as read.
    pub fn id(&self, as_read: u32) -> u32 {
        self.ids[as_read as usize]
    }

    fn matrix(&self, pairs: Pairs, height: usize, tidy: impl Fn(&mut Vec<Entry>) + Sync) -> Matrix {
        pairs.finish(height, self.labels.len(), |row| {
            for label in row.iter_mut() {
                label.id = self.ids[label.index()];
            }
            tidy(row);
        })
    }

    /// A set of labels for each item, up to the last that the table mentions.
    pub fn sets(&self, pairs: Pairs) -> Matrix {
        let height = pairs.height();
        self.matrix(pairs, height, to_set)
    }

    /// The labels of each of `height` items, best first.
    pub fn rankings(&self, pairs: Pairs, height: usize) -> Matrix {
        self.matrix(pairs, height, rank_as_given)
    }

    /// The parents of each label.
    pub fn parents(&self, pairs: Pairs) -> Matrix {
        let in_order_read = self.matrix(pairs, self.ids.len(), to_set);
        let mut rows = vec![0; self.labels.len()];
        for (row, &id) in self.ids.iter().enumerate() {
            if id != NO_LABEL && !self.aliases.contains_key(&(row as u32)) {
                rows[id as usize] = row;
            }
        }
        Matrix::from_fn((rows.len(), rows.len()), |label, parents| {
            parents.extend_from_slice(in_order_read.row(rows[label]))
        })
    }
}
