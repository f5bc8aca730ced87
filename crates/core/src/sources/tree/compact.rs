//! Renumbers the features of some rows, so that work on them never costs the vocabulary's size.

use crate::sparse::{Entry, Matrix, Rows};

/// In the table of columns: no row has this one.
const UNSEEN: u32 = 0;
/// One row has it.
const SEEN_ONCE: u32 = 1;
/// Several rows have it, and the table holds its new number plus this.
const FIRST_SHARED: u32 = 2;
/// How many rows ahead one is prefetched: enough to hide memory latency.
const PREFETCH_AHEAD: usize = 4;

/// Some rows, with only the features that two or more of them share.
pub(super) struct Compact {
    /// The shared features, renumbered.
    pub shared: Matrix,
    /// The old number of each of those.
    pub columns: Vec<u32>,
    /// The features that only one row has, by their old numbers.
    pub own: Matrix,
}

/// Marks the columns of `rows`, which have `total` entries, in `table`, and returns the shared ones.
fn number_shared(matrix: &Matrix, rows: &[u32], total: usize, table: &mut [u32]) -> Vec<u32> {
    // A shared column takes two entries. One more is written before it is known to be shared,
    // since a branch on that could not be predicted.
    let mut columns = vec![0; total / 2 + 1];
    let mut found = 0;
    for (index, &row) in rows.iter().enumerate() {
        if let Some(&ahead) = rows.get(index + PREFETCH_AHEAD) {
            matrix.prefetch_rows(&[Entry::new(ahead, 0.0)]);
        }
        for entry in matrix.row(row as usize) {
            let mark = &mut table[entry.index()];
            columns[found] = entry.id;
            let is_second = *mark == SEEN_ONCE;
            *mark = std::hint::select_unpredictable(
                is_second,
                found as u32 + FIRST_SHARED,
                (*mark).max(SEEN_ONCE),
            );
            found += usize::from(is_second);
        }
    }
    columns.truncate(found);
    columns
}

/// Compacts `rows` of `matrix`. `table` has a 0 for each of its columns, and is left so.
pub(super) fn compact(matrix: &Matrix, rows: &[u32], table: &mut [u32]) -> Compact {
    let total: usize = rows.iter().map(|&row| matrix.span(row as usize).len()).sum();
    let columns = number_shared(matrix, rows, total, table);

    let mut shared = Rows::with_capacity(total);
    let mut own = Rows::default();
    let mut shared_row = Vec::new();
    let mut own_row = Vec::new();
    for &row in rows {
        let row = matrix.row(row as usize);
        shared_row.resize(shared_row.len().max(row.len()), Entry::default());
        own_row.resize(shared_row.len(), Entry::default());
        let mut shared_len = 0;
        let mut own_len = 0;
        // Each entry is written to both rows and counted in one, which needs no branch.
        for &entry in row {
            let mark = table[entry.index()];
            shared_row[shared_len] = Entry::new(mark.wrapping_sub(FIRST_SHARED), entry.value);
            own_row[own_len] = entry;
            shared_len += usize::from(mark >= FIRST_SHARED);
            own_len += usize::from(mark == SEEN_ONCE);
        }
        shared.push(&shared_row[..shared_len]);
        own.push(&own_row[..own_len]);
    }

    for &column in &columns {
        table[column as usize] = UNSEEN;
    }
    for entry in own.entries() {
        table[entry.index()] = UNSEEN;
    }
    Compact { shared: shared.finish(columns.len()), columns, own: own.finish(matrix.width()) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_entry_is_lost_and_only_shared_ones_are_renumbered(rows in prop::collection::vec(prop::collection::btree_set(0u32..20, 0..6), 1..9)) {
            let matrix = Matrix::from_fn((rows.len(), 20), |i, row| row.extend(rows[i].iter().map(|&id| Entry::new(id, id as f32))));
            let chosen: Vec<u32> = matrix.all_rows().skip(1).collect();
            let mut table = [0; 20];
            let compact = compact(&matrix, &chosen, &mut table);
            let counts = matrix.column_counts(chosen.clone());
            for (index, &row) in chosen.iter().enumerate() {
                let (shared, own): (Vec<Entry>, Vec<Entry>) = matrix.row(row as usize).iter().partition(|entry| counts[entry.index()] > 1);
                let restored: Vec<_> = compact.shared.row(index).iter().map(|entry| Entry::new(compact.columns[entry.index()], entry.value)).collect();
                prop_assert_eq!((restored, compact.own.row(index)), (shared, &own[..]));
            }
            prop_assert_eq!(table, [0; 20]);
        }
    }
}
