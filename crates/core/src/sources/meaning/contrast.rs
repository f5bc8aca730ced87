//! The loss that puts an example near its labels: a softmax over the cosines with a batch's labels and
//! some random ones, in which the example's other true labels are masked (van den Oord and others, 2018).

use crate::dense::floats::{dot, exp2};
use crate::dense::view;
use crate::sparse::Matrix;
use fearless_simd::{Level, dispatch, prelude::*};
use rand::prelude::*;
use rayon::prelude::*;
use std::f32::consts::LOG2_E;

/// The factor of the cosines in the softmax.
pub(super) const SHARPNESS: f32 = 20.0;
/// The random labels in a batch.
const RANDOM_LABELS: usize = 1024;
/// The labels of an example that a batch takes, which bounds its size.
const OWN_LABELS: usize = 4;
/// A batch's labels fill whole registers.
const LANES: usize = 16;

/// Some examples, and the labels that they are told apart among.
pub(super) struct Batch<'a> {
    pub examples: &'a [u32],
    /// Distinct, in rising order.
    pub labels: Vec<u32>,
    /// For each example, the positions of its own among those.
    positives: Vec<Vec<usize>>,
}

/// The derivatives of the loss by each number of a batch's vectors.
#[derive(Default)]
pub(super) struct Slopes {
    pub of_examples: Vec<f32>,
    pub of_labels: Vec<f32>,
    /// A row for each example, and a column for each label.
    of_cosines: Vec<f32>,
}

impl<'a> Batch<'a> {
    /// `named` are the labels that have a vector, in rising order.
    pub fn draw(examples: &'a [u32], truth: &Matrix, named: &[u32], random: &mut impl Rng) -> Self {
        let mut labels: Vec<u32> = named.sample(random, RANDOM_LABELS).copied().collect();
        for &example in examples {
            let own = truth.row(example as usize).sample(random, OWN_LABELS).map(|label| label.id);
            labels.extend(own.filter(|label| named.binary_search(label).is_ok()));
        }
        labels.sort_unstable();
        labels.dedup();
        let positions = |&example: &u32| {
            truth
                .row(example as usize)
                .iter()
                .filter_map(|label| labels.binary_search(&label.id).ok())
                .collect()
        };
        Self { examples, positives: examples.iter().map(positions).collect(), labels }
    }

    /// Sets `slopes`, given the unit vectors of its examples and its labels, as rows of this length.
    pub fn differentiate(&self, examples: &[f32], labels: &[f32], length: usize, slopes: &mut Slopes) {
        let Slopes { of_examples, of_labels, of_cosines } = slopes;
        let examples = view(examples, length);
        let labels = view(labels, length);
        examples.times_in_parallel(labels.transposed(), of_cosines);
        let rows = of_cosines.par_chunks_mut(self.labels.len()).zip(&self.positives);
        rows.for_each(|(row, positives)| to_slopes(row, positives, SHARPNESS / self.examples.len() as f32));
        let of_cosines = view(of_cosines, self.labels.len());
        of_cosines.times_in_parallel(labels, of_examples);
        of_cosines.transposed().times_in_parallel(examples, of_labels);
    }
}

#[inline(always)]
fn to_weights<S: Simd>(simd: S, cosines: &mut [f32]) {
    for lanes in cosines.chunks_exact_mut(S::f32s::LEN) {
        exp2(simd, S::f32s::from_slice(simd, lanes) * (SHARPNESS * LOG2_E)).store_slice(lanes);
    }
}

/// Turns one example's cosines into the derivatives by them of its mean loss over its `positives`.
fn to_slopes(row: &mut [f32], positives: &[usize], factor: f32) {
    let (whole, rest) = row.split_at_mut(row.len() / LANES * LANES);
    dispatch!(Level::new(), simd => to_weights(simd, whole));
    for cosine in rest {
        *cosine = (SHARPNESS * *cosine).exp();
    }
    let own: Vec<f32> = positives.iter().map(|&position| std::mem::take(&mut row[position])).collect();
    let others: f32 = row.iter().sum();
    let share = factor / own.len().max(1) as f32;
    let of_others: f32 = own.iter().map(|own| share / (own + others)).sum();
    for weight in &mut *row {
        *weight *= of_others;
    }
    for (&position, own) in positives.iter().zip(own) {
        row[position] = -share * others / (own + others);
    }
}

/// Turns the derivatives by a `unit` vector into those by the vector of this length that it was made from.
pub(super) fn through_normalising(slopes: &mut [f32], unit: &[f32], length: f32) {
    let along = dot(slopes, unit);
    for (slope, unit) in slopes.iter_mut().zip(unit) {
        *slope = (*slope - along * unit) / length;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slopes_equal_plain_differences() {
        let cosines: Vec<f32> =
            crate::dense::random_rows(1, 37, 1)[0].iter().map(|cosine| cosine / 4.0).collect();
        let positives = [3, 35];
        let loss = |cosines: &[f64]| {
            let weight = |position: usize| (f64::from(SHARPNESS) * cosines[position]).exp();
            let others: f64 = (0..37).filter(|position| !positives.contains(position)).map(weight).sum();
            positives.iter().map(|&own| (1.0 + others / weight(own)).ln()).sum::<f64>() / 2.0
        };
        let mut slopes = cosines.clone();
        to_slopes(&mut slopes, &positives, SHARPNESS);
        let exact: Vec<f64> = cosines.iter().map(|&cosine| cosine.into()).collect();
        for (position, &slope) in slopes.iter().enumerate() {
            let mut moved = exact.clone();
            moved[position] += 1e-7;
            assert!(((loss(&moved) - loss(&exact)) / 1e-7 - f64::from(slope)).abs() < 5e-3, "{position}");
        }
    }
}
