//! Builds a matrix from entries that come in any order.

use super::{Entry, Matrix, Rows};
use crate::parallel::pipeline;

/// Rows in a bucket. Sorting a bucket stays in cache, where one counting sort over all rows would
/// miss it on every entry.
const BUCKET_ROWS: usize = 4096;
/// Entries in a piece of a bucket. Pieces are never copied to grow.
const PIECE_ENTRIES: usize = 2048;

/// An entry that waits to be sorted into its row.
struct Pending {
    /// Counted from the bucket's first row.
    row: u32,
    entry: Entry,
}

type Piece = Vec<Pending>;

#[derive(Default)]
struct Bucket {
    full: Vec<Piece>,
    open: Piece,
}

/// Collects entries, at 12 bytes each.
#[derive(Default)]
pub struct MatrixBuilder {
    buckets: Vec<Bucket>,
    len: usize,
}

impl MatrixBuilder {
    /// Adds an entry to a row.
    #[inline]
    pub fn push(&mut self, row: u32, entry: Entry) {
        let index = row as usize / BUCKET_ROWS;
        if index >= self.buckets.len() {
            self.buckets.resize_with(index + 1, Bucket::default);
        }
        let bucket = &mut self.buckets[index];
        if bucket.open.len() == PIECE_ENTRIES {
            let filled = std::mem::replace(&mut bucket.open, Vec::with_capacity(PIECE_ENTRIES));
            bucket.full.push(filled);
        }
        bucket.open.push(Pending { row: row % BUCKET_ROWS as u32, entry });
        self.len += 1;
    }

    /// The matrix, after `tidy` has seen each row in the order in which its entries were pushed.
    pub fn finish(
        mut self,
        (height, width): (usize, usize),
        tidy: impl Fn(&mut Vec<Entry>) + Sync,
    ) -> Matrix {
        self.buckets.resize_with(height.div_ceil(BUCKET_ROWS), Bucket::default);
        let mut all = Rows::with_capacity(self.len);
        let Ok(()) = pipeline::<_, _, std::convert::Infallible>(
            self.buckets.into_iter().enumerate().map(Ok),
            |(index, bucket)| Ok(bucket.into_rows(BUCKET_ROWS.min(height - index * BUCKET_ROWS), &tidy)),
            |rows| {
                all.append(&rows);
                Ok(())
            },
        );
        all.finish(width)
    }
}

impl Matrix {
    /// The transpose of the given rows, which keep their numbers and, within each new row, their order.
    pub fn transpose_rows(&self, rows: impl IntoIterator<Item = u32>) -> Matrix {
        let mut builder = MatrixBuilder::default();
        for index in rows {
            for entry in self.row(index as usize) {
                builder.push(entry.id, Entry::new(index, entry.value));
            }
        }
        builder.finish((self.width(), self.height()), |_| ())
    }
}

impl Bucket {
    /// A counting sort by row, which keeps the order within each.
    fn into_rows(mut self, height: usize, tidy: impl Fn(&mut Vec<Entry>)) -> Rows {
        self.full.push(self.open);
        // Each row's count becomes its start, and then moves on to its end as the row is filled.
        let mut offsets = vec![0; BUCKET_ROWS];
        for piece in &self.full {
            for pending in piece {
                offsets[pending.row as usize] += 1;
            }
        }
        let mut total = 0;
        for offset in &mut offsets {
            let count = *offset;
            *offset = total;
            total += count;
        }
        let mut sorted = vec![Entry::default(); total];
        for piece in self.full {
            for Pending { row, entry } in piece {
                sorted[offsets[row as usize]] = entry;
                offsets[row as usize] += 1;
            }
        }

        let mut rows = Rows::with_capacity(total);
        let mut row = Vec::new();
        let mut start = 0;
        for &end in &offsets[..height] {
            row.clear();
            row.extend_from_slice(&sorted[start..end]);
            tidy(&mut row);
            rows.push(&row);
            start = end;
        }
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::prelude::*;

    #[test]
    fn rows_keep_the_order_of_their_entries() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut builder = MatrixBuilder::default();
        let mut plain = vec![Vec::new(); 3 * BUCKET_ROWS + 5];
        for id in 0..20_000 {
            let row = random.random_range(0..BUCKET_ROWS + 100);
            builder.push(row as u32, Entry::new(id, 1.0));
            plain[row].push(Entry::new(id, 1.0));
        }
        let matrix = builder.finish((plain.len(), 20_000), |_| ());
        assert_eq!(matrix.rows().collect::<Vec<_>>(), plain);
    }
}
