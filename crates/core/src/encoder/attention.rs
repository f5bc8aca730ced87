//! Scaled dot-product attention (Vaswani and others, 2017) within one text.
//!
//! Each SIMD lane attends for one token. A softmax then runs down the lanes, and nothing is ever summed
//! across them, so a text of any length fills whole registers with the same arithmetic.

use crate::dense::floats::exp2;
use fearless_simd::prelude::*;
use std::f32::consts::LOG2_E;

/// Sums that are kept in registers for each group of lanes. Fewer would wait for each other.
pub(super) const SUMS: usize = 8;

/// One text's queries, keys and values.
#[derive(Clone, Copy)]
pub(super) struct Projected<'a> {
    /// A row for each token, and then at least [`SUMS`] numbers more.
    pub rows: &'a [f32],
    pub row_width: usize,
    pub tokens: usize,
    /// The numbers in all heads' queries together, and so in their keys and their values.
    pub length: usize,
    pub head_length: usize,
}

/// Scratch space, with a row of lanes for each number or each token.
#[derive(Default)]
pub(super) struct Attention {
    queries: Vec<f32>,
    weights: Vec<f32>,
    outputs: Vec<f32>,
}

impl Attention {
    /// Fills a row of `width` in `attended` for each token.
    #[inline(always)]
    pub fn attend<S: Simd>(&mut self, simd: S, text: Projected, attended: &mut [f32], width: usize) {
        // Two groups of lanes halve the loads, where there are registers for them.
        let has_room = S::f32s::LEN >= 16;
        for head in (0..text.length).step_by(text.head_length) {
            let mut first = 0;
            while first < text.tokens {
                let attended = &mut attended[first * width + head..];
                first += if has_room && text.tokens - first > S::f32s::LEN {
                    self.attend_for::<S, 2>(simd, text, head, first, attended, width)
                } else {
                    self.attend_for::<S, 1>(simd, text, head, first, attended, width)
                };
            }
        }
    }

    /// Attends with the head that starts at column `head`, for as many tokens from `first` on as `GROUPS`
    /// registers have lanes. Returns that number.
    #[inline(always)]
    fn attend_for<S: Simd, const GROUPS: usize>(
        &mut self,
        simd: S,
        text: Projected,
        head: usize,
        first: usize,
        attended: &mut [f32],
        width: usize,
    ) -> usize {
        let lanes = GROUPS * S::f32s::LEN;
        let used = lanes.min(text.tokens - first);
        self.queries.resize(text.head_length * lanes, 0.0);
        self.weights.resize(text.tokens.next_multiple_of(SUMS) * lanes, 0.0);
        self.outputs.resize(text.head_length.next_multiple_of(SUMS) * lanes, 0.0);
        for lane in 0..used {
            let query = &text.rows[(first + lane) * text.row_width + head..][..text.head_length];
            for (row, &value) in self.queries.chunks_exact_mut(lanes).zip(query) {
                row[lane] = value;
            }
        }
        self.score::<S, GROUPS>(simd, text, text.length + head);
        let weights = &mut self.weights[..text.tokens * lanes];
        let totals = exponentiate::<S, GROUPS>(simd, weights, LOG2_E / (text.head_length as f32).sqrt());
        self.mix::<S, GROUPS>(simd, text, 2 * text.length + head, totals);
        for lane in 0..used {
            let output = &mut attended[lane * width..][..text.head_length];
            for (value, row) in output.iter_mut().zip(self.outputs.chunks_exact(lanes)) {
                *value = row[lane];
            }
        }
        lanes
    }

    /// Sets the weights to the queries' products with the keys that start at this column.
    #[inline(always)]
    fn score<S: Simd, const GROUPS: usize>(&mut self, simd: S, text: Projected, column: usize) {
        let lanes = GROUPS * S::f32s::LEN;
        for (block, weights) in self.weights.chunks_exact_mut(SUMS * lanes).enumerate() {
            let mut keys = [&[][..]; SUMS];
            for (index, key) in keys.iter_mut().enumerate() {
                let token = (block * SUMS + index).min(text.tokens - 1);
                *key = &text.rows[token * text.row_width + column..][..text.head_length];
            }
            let mut sums = [[S::f32s::splat(simd, 0.0); GROUPS]; SUMS];
            for (number, queries) in (0..text.head_length).zip(self.queries.chunks_exact(lanes)) {
                let queries = load::<S, GROUPS>(simd, queries);
                for (sums, key) in sums.iter_mut().zip(keys) {
                    add_scaled::<S, GROUPS>(sums, queries, key[number]);
                }
            }
            for (sums, weights) in sums.into_iter().zip(weights.chunks_exact_mut(lanes)) {
                store::<S, GROUPS>(sums, weights);
            }
        }
    }

    /// Sets the outputs to the weighted means of the values that start at this column.
    #[inline(always)]
    fn mix<S: Simd, const GROUPS: usize>(
        &mut self,
        simd: S,
        text: Projected,
        column: usize,
        totals: [S::f32s; GROUPS],
    ) {
        let lanes = GROUPS * S::f32s::LEN;
        for (block, outputs) in self.outputs.chunks_exact_mut(SUMS * lanes).enumerate() {
            let mut sums = [[S::f32s::splat(simd, 0.0); GROUPS]; SUMS];
            for (token, weights) in (0..text.tokens).zip(self.weights.chunks_exact(lanes)) {
                let weights = load::<S, GROUPS>(simd, weights);
                let values = &text.rows[token * text.row_width + column + block * SUMS..][..SUMS];
                for index in 0..SUMS {
                    add_scaled::<S, GROUPS>(&mut sums[index], weights, values[index]);
                }
            }
            for (mut sums, outputs) in sums.into_iter().zip(outputs.chunks_exact_mut(lanes)) {
                for group in 0..GROUPS {
                    sums[group] *= totals[group].recip();
                }
                store::<S, GROUPS>(sums, outputs);
            }
        }
    }
}

/// Turns scores into a softmax's weights, in powers of 2 after a `scale`, and returns each lane's total.
#[inline(always)]
fn exponentiate<S: Simd, const GROUPS: usize>(simd: S, weights: &mut [f32], scale: f32) -> [S::f32s; GROUPS] {
    let lanes = GROUPS * S::f32s::LEN;
    let mut most = load::<S, GROUPS>(simd, weights);
    for row in weights.chunks_exact(lanes) {
        let row = load::<S, GROUPS>(simd, row);
        for group in 0..GROUPS {
            most[group] = most[group].max(row[group]);
        }
    }
    let mut totals = [S::f32s::splat(simd, 0.0); GROUPS];
    for row in weights.chunks_exact_mut(lanes) {
        let mut powers = load::<S, GROUPS>(simd, row);
        for group in 0..GROUPS {
            powers[group] = exp2(simd, (powers[group] - most[group]) * scale);
            totals[group] += powers[group];
        }
        store::<S, GROUPS>(powers, row);
    }
    totals
}

#[inline(always)]
fn load<S: Simd, const GROUPS: usize>(simd: S, lanes: &[f32]) -> [S::f32s; GROUPS] {
    let mut groups = [S::f32s::splat(simd, 0.0); GROUPS];
    for (index, group) in groups.iter_mut().enumerate() {
        *group = S::f32s::from_slice(simd, &lanes[index * S::f32s::LEN..][..S::f32s::LEN]);
    }
    groups
}

#[inline(always)]
fn store<S: Simd, const GROUPS: usize>(groups: [S::f32s; GROUPS], lanes: &mut [f32]) {
    for (index, group) in groups.iter().enumerate() {
        group.store_slice(&mut lanes[index * S::f32s::LEN..][..S::f32s::LEN]);
    }
}

#[inline(always)]
fn add_scaled<S: Simd, const GROUPS: usize>(
    sums: &mut [S::f32s; GROUPS],
    groups: [S::f32s; GROUPS],
    factor: f32,
) {
    for group in 0..GROUPS {
        sums[group] = groups[group].mul_add(factor, sums[group]);
    }
}
