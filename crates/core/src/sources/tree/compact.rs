//! Renumbers the features of some rows, so that work on them never costs the vocabulary's size.

use crate::sparse::{Entry, Matrix, Rows};

/// Some rows, with only the features that two or more of them share.
pub(super) struct Compact {
    /// The shared features, renumbered.
    pub shared: Matrix,
    /// The old number of each of those.
    pub columns: Vec<u32>,
    /// The features that only one row has, by their old numbers.
    pub own: Matrix,
}

/// Compacts `rows` of `matrix`. `table` has a 0 for each of its columns, and is left so.
pub(super) fn compact(matrix: &Matrix, rows: &[u32], table: &mut [u32]) -> Compact {
    // A cell goes from 0 to 1 when its column is first seen, and then to its new number plus 2.
    let total: usize = rows.iter().map(|&row| matrix.span(row as usize).len()).sum();
    let (mut columns, mut found) = (vec![0; total / 2 + 1], 0);
    for (place, &row) in rows.iter().enumerate() {
        matrix.prefetch_rows(rows.get(place + 4).map(|&ahead| Entry::new(ahead, 0.0)).as_slice());
        for entry in matrix.row(row as usize) {
            let cell = &mut table[entry.index()];
            columns[found] = entry.id;
            let second = *cell == 1;
            *cell = std::hint::select_unpredictable(second, found as u32 + 2, (*cell).max(1));
            found += usize::from(second);
        }
    }
    columns.truncate(found);

    let (mut shared, mut own) = (Rows::with_capacity(total), Rows::default());
    let (mut shared_row, mut own_row) = (Vec::new(), Vec::new());
    for &row in rows {
        let row = matrix.row(row as usize);
        shared_row.resize(shared_row.len().max(row.len()), Entry::default());
        own_row.resize(shared_row.len(), Entry::default());
        let (mut kept, mut alone) = (0, 0);
        for &entry in row {
            let cell = table[entry.index()];
            (shared_row[kept], own_row[alone]) = (Entry::new(cell.wrapping_sub(2), entry.value), entry);
            kept += usize::from(cell > 1);
            alone += usize::from(cell == 1);
        }
        shared.push(&shared_row[..kept]);
        own.push(&own_row[..alone]);
    }
    columns
        .iter()
        .copied()
        .chain(own.entries().iter().map(|entry| entry.id))
        .for_each(|id| table[id as usize] = 0);
    Compact { shared: shared.finish(found), columns, own: own.finish(matrix.width()) }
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
            let (chosen, mut table): (Vec<u32>, _) = (matrix.all_rows().skip(1).collect(), [0; 20]);
            let (compact, counts) = (compact(&matrix, &chosen, &mut table), matrix.column_counts(chosen.clone()));
            for (place, &row) in chosen.iter().enumerate() {
                let (shared, own): (Vec<Entry>, Vec<Entry>) = matrix.row(row as usize).iter().partition(|entry| counts[entry.index()] > 1);
                let restored: Vec<_> = compact.shared.row(place).iter().map(|entry| Entry::new(compact.columns[entry.index()], entry.value)).collect();
                prop_assert_eq!((restored, compact.own.row(place)), (shared, &own[..]));
            }
            prop_assert_eq!(table, [0; 20]);
        }
    }
}
