//! Numbers a few ids in the order in which they come.

use super::Entry;

/// 2³² over the golden ratio: multiplying by it spreads neighbouring ids over the table.
pub(super) const FIBONACCI: u32 = 0x9E37_79B1;
/// The table's least size: small enough for the fastest cache.
const FEWEST_CELLS: usize = 1 << 11;
/// The table is kept this empty, since a probe that goes on is a mispredicted branch.
const CELLS_AN_ID: usize = 8;

#[derive(Clone, Copy, Default)]
struct Cell {
    id: u32,
    /// 0 if the cell is free.
    number: u32,
}

/// The cell that holds an id, or else the free one where it belongs.
#[inline(always)]
fn find(cells: &[Cell], id: u32) -> usize {
    let mut index = ((u64::from(id.wrapping_mul(FIBONACCI)) * cells.len() as u64) >> 32) as usize;
    // One test for "this id or free": which of the two it is cannot be predicted.
    while (cells[index].id ^ id).min(cells[index].number) != 0 {
        index = (index + 1) & (cells.len() - 1);
    }
    index
}

/// A hash table from ids to their *numbers*, which count from 1. Clearing it costs no more than filling it did.
pub struct Numbering {
    cells: Vec<Cell>,
    /// The cell of each id, by number, up to `len`.
    used: Vec<u32>,
    len: usize,
}

impl Default for Numbering {
    fn default() -> Self {
        Self::with_cells(FEWEST_CELLS)
    }
}

impl Numbering {
    fn with_cells(cells: usize) -> Self {
        Self { cells: vec![Cell::default(); cells], used: vec![0; cells / CELLS_AN_ID + 1], len: 0 }
    }

    /// An id's number, or 0 if it has none.
    #[inline(always)]
    pub fn get(&self, id: u32) -> usize {
        self.cells[find(&self.cells, id)].number as usize
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        let cells = (CELLS_AN_ID * (self.len + more)).next_power_of_two().max(2 * self.cells.len());
        let old = std::mem::replace(self, Self::with_cells(cells));
        self.add_all(old.used[..old.len].iter().map(|&index| old.cells[index as usize].id), |_| {});
    }

    /// Calls `numbered` with the number of each of some ids, which is the next one if it had none.
    #[inline(always)]
    pub fn add_all(&mut self, ids: impl ExactSizeIterator<Item = u32>, mut numbered: impl FnMut(usize)) {
        if self.len + ids.len() > self.used.len() {
            self.grow(ids.len());
        }
        // Locals can stay in registers, where fields would be read again after each write.
        let cells = &mut self.cells[..];
        let used = &mut self.used[..];
        let mut len = self.len;
        for id in ids {
            let index = find(cells, id);
            let known = cells[index].number;
            used[len] = index as u32;
            len += usize::from(known == 0);
            let number = std::hint::select_unpredictable(known == 0, len as u32, known);
            cells[index] = Cell { id, number };
            numbered(number as usize);
        }
        self.len = len;
    }

    /// The same for one id.
    #[inline(always)]
    pub fn add(&mut self, id: u32) -> usize {
        let mut own = 0;
        self.add_all(std::iter::once(id), |number| own = number);
        own
    }

    /// The number of ids.
    #[inline]
    pub fn count(&self) -> usize {
        self.len
    }

    /// Leaves only the first entry of each id, in the row's order. It forgets any earlier ids.
    pub fn keep_first_of_each(&mut self, row: &mut Vec<Entry>) {
        self.clear();
        for index in 0..row.len() {
            row[self.len] = row[index];
            self.add(row[index].id);
        }
        row.truncate(self.len);
    }

    /// Forgets all ids.
    pub fn clear(&mut self) {
        for &index in &self.used[..self.len] {
            self.cells[index as usize].number = 0;
        }
        self.len = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn numbers_are_places_among_the_distinct_ids(
            rounds in prop::collection::vec(prop::collection::vec(0u32..900, 0..500), 1..3),
        ) {
            let mut numbering = Numbering::default();
            for ids in rounds {
                numbering.clear();
                let mut distinct = Vec::new();
                for id in ids.into_iter().map(|id| id.wrapping_mul(id << 11 | 1)) {
                    let known = distinct.iter().position(|&other| other == id).map_or(0, |index| index + 1);
                    prop_assert_eq!(numbering.get(id), known);
                    distinct.extend((known == 0).then_some(id));
                    prop_assert_eq!(numbering.add(id), if known == 0 { distinct.len() } else { known });
                }
                prop_assert_eq!(numbering.count(), distinct.len());
            }
        }
    }
}
