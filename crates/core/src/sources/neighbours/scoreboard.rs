//! Adds up lists of [`Posting`]s, and keeps track of the largest sums.
//!
//! No weight is negative, so sums only grow, and one can become one of the best only as it crosses the least
//! of those. That spares the pass over all touched sums that an [`Accumulator`](crate::sparse::Accumulator) needs.

use super::postings::Posting;
use crate::sparse::{Entry, keep_best, rank};

/// The value 1 in a sum. Sums are cosines, and at two bytes each more of them stay in cache.
const ONE: f32 = (1 << 15) as f32;
/// Postings that are added between two looks at the number of contenders.
const CHUNK: usize = 128;
/// The contenders are cut back when they are this many times the limit, so that cuts are rare.
const SLACK: usize = 4;
/// Wiping this many sums in a row takes as long as finding one again.
const WIPED_FOR_ONE: usize = 16;

/// One row of sums at a time.
pub(super) struct Scoreboard<'a> {
    sums: Vec<u16>,
    added: Vec<&'a [Posting]>,
    limit: usize,
    /// A sum must pass this to be among the best.
    least: u16,
    /// The examples that passed it, up to `len`, some of them twice.
    contenders: Vec<u32>,
    len: usize,
    best: Vec<Entry>,
}

impl<'a> Scoreboard<'a> {
    /// No sums yet for so many `examples`, of which the best `limit` are wanted.
    pub fn new(examples: usize, limit: usize) -> Self {
        let limit = limit.max(1);
        let contenders = vec![0; SLACK * limit + CHUNK + 1];
        Self {
            sums: vec![0; examples],
            added: Vec::new(),
            limit,
            least: 0,
            contenders,
            len: 0,
            best: Vec::new(),
        }
    }

    /// Sets all sums to 0.
    pub fn clear(&mut self) {
        let postings: usize = self.added.iter().map(|list| list.len()).sum();
        if WIPED_FOR_ONE * postings > self.sums.len() {
            self.sums.fill(0);
        } else {
            for list in &self.added {
                for posting in *list {
                    self.sums[posting.example() as usize] = 0;
                }
            }
        }
        self.added.clear();
        self.least = 0;
        self.len = 0;
    }

    /// An example's sum.
    #[inline]
    pub fn get(&self, example: u32) -> f32 {
        self.sums.get(example as usize).map_or(0.0, |&sum| f32::from(sum) / ONE)
    }

    /// Leaves only the best contenders, and has them in `best` too.
    fn cut(&mut self) {
        let Self { sums, contenders, best, .. } = self;
        best.clear();
        // A sum is taken out for a moment, so that a repeat finds none.
        for &example in &contenders[..self.len] {
            let sum = std::mem::take(&mut sums[example as usize]);
            if sum > 0 {
                best.push(Entry::new(example, f32::from(sum)));
            }
        }
        for entry in &*best {
            sums[entry.index()] = entry.value as u16;
        }
        keep_best(best, self.limit);
        if best.len() == self.limit {
            self.least = best.iter().map(|entry| entry.value as u16).min().unwrap_or(0);
        }
        for (contender, entry) in contenders.iter_mut().zip(&*best) {
            *contender = entry.id;
        }
        self.len = best.len();
    }

    /// Adds `list` times a `factor` from 0 to 1.
    #[inline]
    pub fn add(&mut self, list: &'a [Posting], factor: f32) {
        self.added.push(list);
        let factor = (factor.clamp(0.0, 1.0) * ONE + 0.5) as u32;
        for chunk in list.chunks(CHUNK) {
            if self.len > SLACK * self.limit {
                self.cut();
            }
            self.len = add_chunk(chunk, factor, self.least, &mut self.sums, &mut self.contenders, self.len);
        }
    }

    /// Sets `best` to the largest positive sums, best first.
    pub fn best_into(&mut self, best: &mut Vec<Entry>) {
        self.cut();
        best.clear();
        best.extend(self.best.iter().map(|entry| Entry::new(entry.id, entry.value / ONE)));
        rank(best, 0);
    }
}

/// Adds some postings, lists after the first `len` contenders those whose sums cross `least`, and returns their new number.
#[inline(never)]
fn add_chunk(
    postings: &[Posting],
    factor: u32,
    least: u16,
    sums: &mut [u16],
    contenders: &mut [u32],
    mut len: usize,
) -> usize {
    for posting in postings {
        let example = posting.example();
        let amount = posting.times(factor);
        let before = sums[example as usize];
        sums[example as usize] = before.wrapping_add(amount);
        contenders[len] = example;
        // One comparison for "at most `least` before, and above it now".
        len += usize::from(least.wrapping_sub(before) < amount);
    }
    len
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_finds_the_largest_plain_sums_whatever_came_before(
            rows in prop::collection::vec(prop::collection::btree_map(0u32..600, 0u8..16, 0..400), 1..12),
            limit in 1usize..30,
            earlier in prop::collection::btree_set(0u32..600, 0..200),
        ) {
            let posting = |(&id, &value): (&u32, &u8)| Posting::new(Entry::new(id, f32::from(value) / 16.0));
            let lists: Vec<Vec<Posting>> = rows.iter().map(|row| row.iter().map(posting).collect()).collect();
            let earlier: Vec<Posting> = earlier.iter().map(|id| posting((id, &15))).collect();
            let mut board = Scoreboard::new(600, limit);
            board.add(&earlier, 1.0);
            board.clear();
            let mut plain = [0.0f32; 600];
            let mut best = Vec::new();
            for (number, row) in rows.iter().enumerate() {
                board.add(&lists[number], 0.0625);
                for (&id, &value) in row {
                    plain[id as usize] += f32::from(value) / 256.0;
                }
                if number % 5 == 0 || number + 1 == rows.len() {
                    board.best_into(&mut best);
                }
            }
            let mut expected: Vec<f32> = plain.iter().copied().filter(|&sum| sum > 0.0).collect();
            expected.sort_by(|a, b| b.total_cmp(a));
            expected.truncate(limit);
            prop_assert_eq!(best.iter().map(|entry| plain[entry.index()]).collect::<Vec<_>>(), expected);
            prop_assert!(best.windows(2).all(|pair| pair[0].id != pair[1].id));
            prop_assert!((0..600).all(|id| board.get(id) == plain[id as usize]));
        }
    }
}
