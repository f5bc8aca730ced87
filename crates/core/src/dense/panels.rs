//! Many probes, laid out to be multiplied with many vectors at once.

use super::kernels::{self, DEPTH, Step, TILE};
use super::probe::{Factors, Probe};
use super::vectors::Vectors;
use super::{GROUP, LONGEST, padded};
use crate::store::Array;
use crate::store::file::checked_on_load;
use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Probes in panels of [`GROUP`]. The last is filled up with zeros.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Panels {
    length: usize,
    /// One panel after another.
    steps: Array<Step>,
    factors: Array<Factors>,
}
checked_on_load!(Panels);

impl Panels {
    fn is_valid(&self) -> bool {
        self.length <= LONGEST
            && self.width().is_multiple_of(GROUP)
            && self.steps.len() == self.width() / GROUP * padded(self.length) / DEPTH
    }

    /// Lays out probes of this length.
    pub fn new<'a>(length: usize, probes: impl ExactSizeIterator<Item = &'a Probe>) -> Self {
        let steps_a_panel = padded(length) / DEPTH;
        let mut steps = vec![Step::zeroed(); probes.len().div_ceil(GROUP) * steps_a_panel];
        let mut factors = vec![Factors::default(); padded(probes.len())];
        for (index, probe) in probes.enumerate() {
            let panel = &mut steps[index / GROUP * steps_a_panel..][..steps_a_panel];
            for (step, bytes) in panel.iter_mut().zip(probe.bytes.as_chunks().0) {
                step.0[index % GROUP] = *bytes;
            }
            factors[index] = probe.factors;
        }
        Self { length, steps: steps.into(), factors: factors.into() }
    }

    /// Rounds and lays out the rows of a matrix.
    pub fn of_rows(length: usize, matrix: &[f32]) -> Self {
        let probes: Vec<Probe> = matrix.chunks_exact(length).map(Probe::new).collect();
        Self::new(length, probes.iter())
    }

    /// The numbers in each probe.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The number of probes, with those that fill the last panel.
    pub fn width(&self) -> usize {
        self.factors.len()
    }

    /// Sets `products` to a row of [`width`](Self::width) products for each of some `rows` of `vectors`.
    pub fn multiply(&self, level: Level, vectors: &Vectors, rows: Range<usize>, products: &mut Vec<f32>) {
        assert_eq!(padded(vectors.length()), padded(self.length));
        products.resize(rows.len() * self.width(), 0.0);
        dispatch!(level, _simd => self.fill(level, vectors, rows, products));
    }

    #[inline(always)]
    fn fill(&self, level: Level, vectors: &Vectors, rows: Range<usize>, products: &mut [f32]) {
        let bytes_a_row = padded(self.length);
        let width = self.width();
        let bytes = &vectors.bytes[rows.start * bytes_a_row..rows.end * bytes_a_row];
        let scalings = &vectors.scalings[rows];
        let panels =
            self.steps.chunks_exact((bytes_a_row / DEPTH).max(1)).zip(self.factors.as_chunks::<GROUP>().0);
        let mut sums = [[0; GROUP]; TILE];
        for (panel, (steps, factors)) in panels.enumerate() {
            let own_steps = factors.map(|factors| factors.step);
            let totals = factors.map(|factors| factors.total);
            for first in (0..scalings.len()).step_by(TILE) {
                // A short last tile repeats its last row.
                let row = |index: usize| (first + index).min(scalings.len() - 1);
                let tile = std::array::from_fn(|index| {
                    bytes[row(index) * bytes_a_row..][..bytes_a_row].as_chunks().0
                });
                kernels::tile(level, tile, steps, &mut sums);
                for (row, sums) in (first..scalings.len()).zip(&sums) {
                    let products = &mut products[row * width + panel * GROUP..][..GROUP];
                    let scaling = scalings[row];
                    for column in 0..GROUP {
                        let factors = Factors { step: own_steps[column], total: totals[column] };
                        products[column] = factors.product(sums[column], scaling);
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{floats, levels, random_rows};
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn products_are_near_the_plain_ones_and_the_same_at_every_level_and_alone(
            length in 1usize..150, rows in 1usize..15, columns in 1usize..70, seed: u64, extreme: bool,
        ) {
            // Runs of the largest bytes are what would saturate.
            let shape = |rows: Vec<Vec<f32>>| -> Vec<Vec<f32>> {
                let sharpen = |value: f32| if extreme { (value + 0.8).signum() } else { value };
                rows.into_iter().map(|row| row.into_iter().map(sharpen).collect()).collect()
            };
            let left = shape(random_rows(rows, length, seed));
            let right = shape(random_rows(columns, length, !seed));
            let vectors = Vectors::of(length, left.iter().map(Vec::as_slice));
            let panels = Panels::of_rows(length, &right.concat());
            let probes: Vec<Probe> = right.iter().map(|row| Probe::new(row)).collect();
            for level in levels() {
                let mut products = Vec::new();
                panels.multiply(level, &vectors, 0..rows, &mut products);
                for (row, products) in products.chunks(panels.width()).enumerate() {
                    for (column, probe) in probes.iter().enumerate() {
                        let plain = floats::dot(&left[row], &right[column]);
                        let rounding = 0.02 * (length as f32).sqrt() + 0.009 * plain.abs();
                        prop_assert!((products[column] - plain).abs() < rounding, "{} for {plain}", products[column]);
                        prop_assert_eq!(products[column], probe.times(Level::baseline(), vectors.get(row)));
                        prop_assert_eq!(products[column], probe.times(level, vectors.get(row)));
                    }
                }
            }
        }
    }
}
