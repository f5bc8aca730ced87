//! Trains 16 sibling classifiers at once, one in each SIMD lane.
//!
//! Each lane minimises ½‖w‖² + C·Σ max(0, 1 − y·w·x)² by dual coordinate descent (Hsieh and others,
//! ICML 2008), where x has a constant feature for the bias. Siblings read the same rows in the same
//! order, so a feature's 16 weights share a cache line and each non-zero is one multiply-add.
//!
//! A feature that only one row has needs no weight while training: its weight is that row's dual
//! variable times its value.

use super::compact::Compact;
use crate::sparse::Entry;
use crate::store::prefetch;
use fearless_simd::{Level, dispatch, f32x16, mask32x16, prelude::*};
use rand::prelude::*;
use std::ops::Range;

/// Siblings trained at once: their weights for one feature fill a cache line.
pub(super) const LANES: usize = 16;
/// How many rows ahead one is prefetched: enough to hide memory latency.
const PREFETCH_AHEAD: usize = 3;
/// Cache lines of a row that are prefetched. The processor follows a longer row by itself.
const PREFETCHED_LINES: usize = 3;
const LINE_ENTRIES: usize = 64 / size_of::<Entry>();
/// A step below this share of the tolerance in every lane is not worth writing to the weights.
const NEGLIGIBLE: f32 = 0.1;

/// A number for each sibling.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Lanes(pub [f32; LANES]);

/// The problem's constants, and when to stop.
#[derive(Clone, Copy)]
pub(super) struct Objective {
    /// The weight of the loss, C.
    pub cost: f32,
    /// The value of the constant feature.
    pub bias: f32,
    /// The largest projected gradient at which to stop.
    pub tolerance: f32,
    /// The most passes over the rows.
    pub passes: usize,
}

/// The classifiers of 16 siblings.
#[derive(Default)]
pub(super) struct Solution {
    /// For each shared feature.
    pub weights: Vec<Lanes>,
    /// For each row, its dual variable times its sign.
    pub duals: Vec<Lanes>,
    /// The margin of an empty row.
    pub intercept: Lanes,
}

/// The sums of the squares of a row's shared and of its own features.
#[derive(Clone, Copy)]
pub(super) struct SquaredLength {
    shared: f32,
    own: f32,
}

/// The squared length of each row.
pub(super) fn squared_lengths(rows: &Compact) -> Vec<SquaredLength> {
    let squares = |row: &[Entry]| row.iter().map(|entry| entry.value * entry.value).sum();
    let both = rows.shared.rows().zip(rows.own.rows());
    both.map(|(shared, own)| SquaredLength { shared: squares(shared), own: squares(own) }).collect()
}

/// A row in the order of a pass. It carries its span, so that prefetching it waits for no other load.
struct Visit {
    row: usize,
    span: Range<usize>,
}

/// One problem: rows, and for each a bit for each lane in which it is positive.
pub(super) struct Problem<'a> {
    pub rows: &'a Compact,
    pub lengths: &'a [SquaredLength],
    pub positive: &'a [u16],
    pub objective: Objective,
    pub seed: u64,
}

impl Solution {
    /// Solves `problem`, in place of the one before.
    pub fn solve(&mut self, level: Level, problem: &Problem) {
        self.weights.clear();
        self.weights.resize(problem.rows.columns.len(), Lanes::default());
        self.duals.clear();
        self.duals.resize(problem.positive.len(), Lanes::default());
        dispatch!(level, simd => self.descend(simd, problem));
    }

    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S, problem: &Problem) {
        let Problem { rows, lengths, positive, objective, seed } = *problem;
        let weights = &mut self.weights[..];
        let duals = &mut self.duals[..];
        let entries = rows.shared.entries();
        let zero = f32x16::splat(simd, 0.0);
        let one = f32x16::splat(simd, 1.0);
        // The squared loss adds 1 / 2C to the diagonal of the dual problem.
        let diagonal = 0.5 / objective.cost;
        let bias_squared = objective.bias * objective.bias;
        let mut order: Vec<_> =
            (0..positive.len()).map(|row| Visit { row, span: rows.shared.span(row) }).collect();
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let mut intercept = zero;
        for _ in 0..objective.passes {
            order.shuffle(&mut random);
            let mut largest_gradient = zero;
            for (index, visit) in order.iter().enumerate() {
                if let Some(ahead) = order.get(index + PREFETCH_AHEAD) {
                    prefetch(duals, ahead.row);
                    prefetch(lengths, ahead.row);
                    for line in 0..PREFETCHED_LINES {
                        prefetch(entries, ahead.span.start + line * LINE_ENTRIES);
                    }
                }
                let row = visit.row;
                let features = &entries[visit.span.clone()];
                let SquaredLength { shared, own } = lengths[row];
                let dual = f32x16::load_array_ref(simd, &duals[row].0);
                let sign = mask32x16::from_bitmask(simd, positive[row].into()).select(one, -one);

                // Two sums, so that each multiply-add need not wait for the one before.
                let mut even = dual.mul_add(own + diagonal, intercept);
                let mut odd = zero;
                let (pairs, last) = features.as_chunks::<2>();
                for [a, b] in pairs {
                    even = f32x16::load_array_ref(simd, &weights[a.index()].0).mul_add(a.value, even);
                    odd = f32x16::load_array_ref(simd, &weights[b.index()].0).mul_add(b.value, odd);
                }
                if let [a] = last {
                    even = f32x16::load_array_ref(simd, &weights[a.index()].0).mul_add(a.value, even);
                }

                // Newton's step on the dual variable, which may not cross 0.
                let curvature = shared + own + bias_squared + diagonal;
                let unclipped = (sign - (even + odd)).mul_add(1.0 / curvature, dual);
                let next = (unclipped * sign).max(zero) * sign;
                let step = next - dual;
                let gradient = step.abs() * curvature;
                largest_gradient = largest_gradient.max(gradient);
                if gradient.simd_gt(objective.tolerance * NEGLIGIBLE).any_true() {
                    duals[row].0 = next.to_array();
                    intercept = step.mul_add(bias_squared, intercept);
                    for entry in features {
                        let weight = &mut weights[entry.index()].0;
                        *weight = step.mul_add(entry.value, f32x16::load_array_ref(simd, weight)).to_array();
                    }
                }
            }
            if largest_gradient.reduce_max() < objective.tolerance {
                break;
            }
        }
        self.intercept.0 = intercept.to_array();
    }
}

#[cfg(test)]
mod tests {
    use super::super::compact::compact;
    use super::*;
    use crate::sparse::Matrix;

    /// Each lane's weights over the original features, and last its bias's.
    fn solve(level: Level, matrix: &Matrix, positive: &[u16], seed: u64) -> Vec<Vec<f64>> {
        let rows = compact(matrix, &matrix.all_rows().collect::<Vec<_>>(), &mut vec![0; matrix.width()]);
        let objective = Objective { cost: 1.0, bias: 1.0, tolerance: 1e-5, passes: 2000 };
        let mut solution = Solution::default();
        solution.solve(
            level,
            &Problem { rows: &rows, lengths: &squared_lengths(&rows), positive, objective, seed },
        );
        let lane = |lane: usize| {
            let mut dense = vec![0.0; matrix.width()];
            for (&id, weight) in rows.columns.iter().zip(&solution.weights) {
                dense[id as usize] = weight.0[lane];
            }
            for (own, dual) in rows.own.rows().zip(&solution.duals) {
                for entry in own {
                    dense[entry.index()] = entry.value * dual.0[lane];
                }
            }
            dense.into_iter().chain([solution.intercept.0[lane]]).map(f64::from).collect()
        };
        (0..LANES).map(lane).collect()
    }

    #[test]
    fn it_reaches_a_known_optimum() {
        // By symmetry the bias is 0, and ½w² + 2(1 − w)² is least at w = 0.8, where it is 0.4.
        let matrix = Matrix::from_fn((2, 1), |i, row| row.push(Entry::new(0, [1.0, -1.0][i])));
        let lane = &solve(Level::new(), &matrix, &[1, 0], 0)[0];
        let weight = lane[0];
        let bias = lane[1];
        let objective = (weight * weight + bias * bias) / 2.0
            + (1.0 - weight - bias).powi(2)
            + (1.0 - weight + bias).powi(2);
        assert!((weight - 0.8).abs() < 1e-4 && (objective - 0.4).abs() < 1e-6);
    }

    #[test]
    fn the_plain_gradient_vanishes_in_every_lane_at_every_simd_level() {
        for seed in 0..30 {
            let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
            let mut cell = || if random.random_bool(0.15) { random.random_range(-1.0..1.0) } else { 0.0 };
            let dense: Vec<Vec<f32>> = (0..12).map(|_| (0..15).map(|_| cell()).collect()).collect();
            let matrix = Matrix::from_fn((12, 15), |i, row| {
                row.extend(
                    (0..15)
                        .map(|id| Entry::new(id, dense[i][id as usize]))
                        .filter(|entry| entry.value != 0.0),
                );
            });
            let positive: Vec<u16> = (0..12).map(|_| random.random()).collect();
            for level in [Level::baseline(), Level::new()] {
                for (lane, weights) in solve(level, &matrix, &positive, seed).iter().enumerate() {
                    let mut gradient = weights.clone();
                    for (row, bits) in dense.iter().zip(&positive) {
                        let x: Vec<f64> = row.iter().map(|&value| value.into()).chain([1.0]).collect();
                        let sign = if bits >> lane & 1 == 1 { 1.0 } else { -1.0 };
                        let slack =
                            (1.0 - sign * x.iter().zip(weights).map(|(x, w)| x * w).sum::<f64>()).max(0.0);
                        for (slope, x) in gradient.iter_mut().zip(&x) {
                            *slope -= 2.0 * slack * sign * x;
                        }
                    }
                    assert!(gradient.iter().all(|g| g.abs() < 1e-3), "seed {seed}: {gradient:?}");
                }
            }
        }
    }
}
