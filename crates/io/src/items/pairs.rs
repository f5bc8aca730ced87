//! Gathers the entries of a matrix, whose rows may come in any order.

use labelprune_core::sparse::{Entry, Matrix, MatrixBuilder, Rows};

/// How much data to be ready for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scale {
    /// Tables of any size, which all threads work on.
    Tables,
    /// One request, for which waking other threads would cost more than the work.
    Request,
}

enum Store {
    Buckets(MatrixBuilder),
    Lists(Vec<Vec<Entry>>),
}

pub(super) struct Pairs {
    store: Store,
    /// One past the last row that was mentioned, with or without an entry.
    height: usize,
}

impl Pairs {
    pub fn new(scale: Scale) -> Self {
        let store = match scale {
            Scale::Tables => Store::Buckets(MatrixBuilder::default()),
            Scale::Request => Store::Lists(Vec::new()),
        };
        Self { store, height: 0 }
    }

    /// Makes the matrix high enough for these rows.
    pub fn mention(&mut self, rows: &[u32]) {
        if let Some(&last) = rows.iter().max() {
            self.height = self.height.max(last as usize + 1);
        }
    }

    pub fn height(&self) -> usize {
        self.height
    }

    #[inline]
    pub fn push(&mut self, row: u32, entry: Entry) {
        match &mut self.store {
            Store::Buckets(builder) => builder.push(row, entry),
            Store::Lists(lists) => {
                if lists.len() <= row as usize {
                    lists.resize_with(row as usize + 1, Vec::new);
                }
                lists[row as usize].push(entry);
            }
        }
    }

    /// The matrix, after `tidy` has seen each row in the order in which its entries came.
    pub fn finish(self, height: usize, width: usize, tidy: impl Fn(&mut Vec<Entry>) + Sync) -> Matrix {
        match self.store {
            Store::Buckets(builder) => builder.finish((height, width), tidy),
            Store::Lists(mut lists) => {
                lists.resize_with(height, Vec::new);
                let mut rows = Rows::default();
                for mut row in lists {
                    tidy(&mut row);
                    rows.push(&row);
                }
                rows.finish(width)
            }
        }
    }
}
