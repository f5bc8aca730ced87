//! Adds up lists of [`Posting`]s, and keeps track of the largest sums.
//!
//! No weight is negative, so sums only grow, and one can become one of the best only as it crosses the least
//! of those. That spares the pass over all touched sums that an [`Accumulator`](crate::sparse::Accumulator) needs.

use super::postings::{LANES, Posting};
use crate::sparse::{Entry, keep_at_least, rank};
use crate::store::prefetch_ends;
use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use std::ops::Range;

/// The value 1 in a sum. Sums are cosines, and at two bytes each more of them stay in cache.
const ONE: f32 = (1 << 15) as f32;
/// Postings that are added at once, whichever lists they come from.
const CHUNK: usize = 256;
/// The contenders are cut back when they are this many times the limit, so that cuts are rare.
const SLACK: usize = 3;
/// Wiping this many sums in a row takes as long as finding one again.
const WIPED_FOR_ONE: usize = 16;
/// How many groups ahead one starts to load.
const LOOK_AHEAD: usize = 32;

/// Up to [`LANES`] postings of one list. Lists are cut up first, so that all can be read at an even pace.
#[derive(Clone, Copy)]
struct Group {
    start: usize,
    len: u32,
    /// In units of a sum.
    factor: u32,
}

impl Group {
    #[inline(always)]
    fn span(self) -> Range<usize> {
        self.start..self.start + self.len as usize
    }
}

/// Postings that wait to be added, up to `len`.
struct Waiting {
    examples: [u32; CHUNK + 2 * LANES],
    amounts: [u32; CHUNK + 2 * LANES],
    len: usize,
}

/// One row of sums at a time.
pub(super) struct Scoreboard<'a> {
    /// By example. Their number is a power of two, so that a mask can stand in for a check of the bounds.
    sums: Vec<u16>,
    examples: usize,
    waiting: Waiting,
    postings: &'a [Posting],
    groups: Vec<Group>,
    /// The groups that are in the sums.
    added: usize,
    limit: usize,
    /// A sum must pass this to be among the best.
    least: u16,
    /// The examples that passed it, up to `len`, some of them twice.
    contenders: Vec<u32>,
    len: usize,
    best: Vec<Entry>,
}

impl<'a> Scoreboard<'a> {
    /// No sums yet for so many `examples` in the `postings`, of which the best `limit` are wanted.
    pub fn new(postings: &'a [Posting], examples: usize, limit: usize) -> Self {
        let limit = limit.max(1);
        let contenders = vec![0; SLACK * limit + CHUNK + 2 * LANES];
        Self {
            sums: vec![0; examples.next_power_of_two()],
            examples,
            waiting: Waiting { examples: [0; _], amounts: [0; _], len: 0 },
            postings,
            groups: Vec::new(),
            added: 0,
            limit,
            least: 0,
            contenders,
            len: 0,
            best: Vec::new(),
        }
    }

    /// Sets all sums to 0.
    pub fn clear(&mut self) {
        let postings: usize = self.groups.iter().map(|group| group.len as usize).sum();
        if WIPED_FOR_ONE * postings > self.examples {
            self.sums[..self.examples].fill(0);
        } else {
            for group in &self.groups {
                for posting in &self.postings[group.span()] {
                    self.sums[posting.example() as usize] = 0;
                }
            }
        }
        self.groups.clear();
        self.added = 0;
        self.waiting.len = 0;
        self.least = 0;
        self.len = 0;
    }

    /// An example's sum, as of the last [`best_into`](Self::best_into).
    #[inline]
    pub fn get(&self, example: u32) -> f32 {
        self.sums.get(example as usize).map_or(0.0, |&sum| f32::from(sum) / ONE)
    }

    /// Leaves only the best contenders, and has them in `best` too.
    fn cut(&mut self) {
        let Self { sums, contenders, best, .. } = self;
        best.clear();
        // A sum is taken out for a moment, so that a repeat finds none.
        let taken = |&example: &u32| Entry::new(example, std::mem::take(&mut sums[example as usize]).into());
        best.extend(contenders[..self.len].iter().map(taken));
        keep_at_least(best, 1.0);
        for entry in &*best {
            sums[entry.index()] = entry.value as u16;
        }
        rank(best, self.limit);
        if let Some(last) = best.get(self.limit - 1) {
            self.least = last.value as u16;
        }
        for (contender, entry) in contenders.iter_mut().zip(&*best) {
            *contender = entry.id;
        }
        self.len = best.len();
    }

    /// Adds the waiting postings, and lists the examples whose sums cross `least`. Only the additions are
    /// made one by one.
    #[inline(always)]
    fn add_waiting<S: Simd>(&mut self, simd: S) {
        if self.len > SLACK * self.limit {
            self.cut();
        }
        let Waiting { examples, amounts, len } = &mut self.waiting;
        let groups = len.div_ceil(LANES);
        examples[*len..*len + LANES].fill(0);
        amounts[*len..*len + LANES].fill(0);
        *len = 0;
        let examples = &examples.as_chunks::<LANES>().0[..groups];
        let amounts = &amounts.as_chunks::<LANES>().0[..groups];
        let sums = &mut self.sums[..];
        let Some(mask) = sums.len().checked_sub(1) else { return };
        let mut befores = [[0; LANES]; CHUNK / LANES + 1];
        for ((examples, amounts), befores) in examples.iter().zip(amounts).zip(&mut befores) {
            for lane in 0..LANES {
                let sum = &mut sums[examples[lane] as usize & mask];
                befores[lane] = u32::from(*sum);
                *sum = sum.wrapping_add(amounts[lane] as u16);
            }
        }
        let least = u32x16::splat(simd, self.least.into());
        for ((examples, amounts), befores) in examples.iter().zip(amounts).zip(&befores) {
            // One comparison for "at most `least` before, and above it now".
            let cross = (least - u32x16::load_array_ref(simd, befores))
                .simd_lt(u32x16::load_array_ref(simd, amounts));
            let crossing = u32x16::load_array_ref(simd, examples).compress(cross);
            crossing.store_slice(&mut self.contenders[self.len..self.len + LANES]);
            self.len += cross.to_bitmask().count_ones() as usize;
        }
    }

    #[inline(always)]
    fn add_groups<S: Simd>(&mut self, simd: S) {
        let postings = self.postings;
        for group in self.groups[self.added..].iter().take(LOOK_AHEAD) {
            prefetch_ends(postings, group.span());
        }
        for index in self.added..self.groups.len() {
            if let Some(ahead) = self.groups.get(index + LOOK_AHEAD) {
                prefetch_ends(postings, ahead.span());
            }
            let Group { start, len, factor } = self.groups[index];
            let rest = &postings[start..];
            let [examples, amounts] = match rest.first_chunk() {
                Some(lanes) => Posting::unpack(simd, lanes, factor),
                None => {
                    Posting::unpack(simd, &std::array::from_fn(|lane| rest[lane.min(rest.len() - 1)]), factor)
                }
            };
            let waiting = &mut self.waiting;
            examples.store_slice(&mut waiting.examples[waiting.len..waiting.len + LANES]);
            amounts.store_slice(&mut waiting.amounts[waiting.len..waiting.len + LANES]);
            waiting.len += len as usize;
            if waiting.len >= CHUNK {
                self.add_waiting(simd);
            }
        }
        self.added = self.groups.len();
        self.add_waiting(simd);
    }

    /// Adds some of the postings, times a `factor` from 0 to 1.
    #[inline]
    pub fn add(&mut self, span: Range<usize>, factor: f32) {
        let factor = (factor.clamp(0.0, 1.0) * ONE + 0.5) as u32;
        let starts = (0..span.len().div_ceil(LANES)).map(|number| span.start + number * LANES);
        self.groups.extend(starts.map(|start| Group {
            start,
            len: LANES.min(span.end - start) as u32,
            factor,
        }));
    }

    /// Sets `best` to the largest positive sums, best first.
    pub fn best_into(&mut self, best: &mut Vec<Entry>) {
        dispatch!(Level::new(), simd => self.add_groups(simd));
        self.cut();
        best.clear();
        best.extend(self.best.iter().map(|entry| Entry::new(entry.id, entry.value / ONE)));
    }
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
            let mut postings: Vec<Posting> = earlier.iter().map(|id| posting((id, &15))).collect();
            postings.extend(rows.iter().flatten().map(posting));
            let mut board = Scoreboard::new(&postings, 600, limit);
            board.add(0..earlier.len(), 1.0);
            board.best_into(&mut Vec::new());
            board.clear();

            let mut start = earlier.len();
            let mut plain = [0.0f32; 600];
            let mut best = Vec::new();
            for (number, row) in rows.iter().enumerate() {
                board.add(start..start + row.len(), 0.0625);
                start += row.len();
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
