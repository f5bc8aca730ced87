//! A small neural network from a candidate's evidence to the log-odds that it is true.
//!
//! The output is a linear function of the columns plus two layers of rectifiers. The layers start
//! near 0 and are shrunk towards it, so with few examples this is logistic regression. All products
//! are dense and batched, which makes it several times faster than boosted trees to fit and to apply.

use crate::dense::floats::{add_scaled, dot};
use crate::dense::view;
use crate::store::Array;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rand::prelude::*;
use serde::{Deserialize, Serialize};

/// Units in the first layer. Both layers are small, since every candidate passes through them.
/// Saved weights have these shapes.
const FIRST: usize = 64;
/// Units in the second layer.
const SECOND: usize = 32;
const LANES: usize = 16;

/// An `if` here or in [`slope`] would become masked stores, which are very slow on some processors.
#[inline]
pub(super) fn rectify(value: f32) -> f32 {
    value.max(0.0)
}

/// The derivative of [`rectify`].
#[inline]
pub(super) fn slope(value: f32) -> f32 {
    f32::from(u8::from(value > 0.0))
}

/// The parts of the weights or of their gradient, in their saved order. One column is constant, so
/// only the second layer needs biases.
struct Parts<T> {
    linear: T,
    first: T,
    second: T,
    biases: T,
    output: T,
}

fn weight_count(columns: usize) -> usize {
    columns + columns * FIRST + FIRST * SECOND + SECOND + SECOND
}

fn parts<T>(weights: &[T], columns: usize) -> Parts<&[T]> {
    let (linear, rest) = weights.split_at(columns);
    let (first, rest) = rest.split_at(columns * FIRST);
    let (second, rest) = rest.split_at(FIRST * SECOND);
    let (biases, output) = rest.split_at(SECOND);
    Parts { linear, first, second, biases, output }
}

fn parts_mut(weights: &mut [f32], columns: usize) -> Parts<&mut [f32]> {
    let (linear, rest) = weights.split_at_mut(columns);
    let (first, rest) = rest.split_at_mut(columns * FIRST);
    let (second, rest) = rest.split_at_mut(FIRST * SECOND);
    let (biases, output) = rest.split_at_mut(SECOND);
    Parts { linear, first, second, biases, output }
}

/// The values of a batch on its way through a network.
#[derive(Default)]
pub struct Activations {
    /// The first layer's.
    pub first: Vec<f32>,
    second: Vec<f32>,
    /// The log-odds of each row.
    pub outputs: Vec<f32>,
    /// The derivative of the loss by each value of `first`.
    first_errors: Vec<f32>,
}

/// Sets `activations.outputs` for the rows of `batch`.
pub(super) fn forward(weights: &[f32], batch: &[f32], columns: usize, activations: &mut Activations) {
    dispatch!(Level::new(), simd => run_forward(simd, weights, batch, columns, activations));
}

#[inline(always)]
fn run_forward<S: Simd>(
    simd: S,
    weights: &[f32],
    batch: &[f32],
    columns: usize,
    activations: &mut Activations,
) {
    let weights = parts(weights, columns);
    let Activations { first, second, outputs, .. } = activations;
    let rows = batch.len() / columns;
    first.resize(rows * FIRST, 0.0);
    second.resize(rows * SECOND, 0.0);
    view(batch, columns).times(view(weights.first, FIRST), first);
    for value in first.iter_mut() {
        *value = rectify(*value);
    }
    view(first, FIRST).times(view(weights.second, SECOND), second);
    outputs.clear();
    let (linear, linear_rest) = weights.linear.as_chunks::<LANES>();
    for (row, second) in batch.chunks_exact(columns).zip(second.as_chunks_mut::<SECOND>().0) {
        for (value, bias) in second.iter_mut().zip(weights.biases) {
            *value = rectify(*value + bias);
        }
        let (row, row_rest) = row.as_chunks::<LANES>();
        let mut terms = f32x16::splat(simd, 0.0);
        for (values, weights) in
            row.iter().zip(linear).chain(second.as_chunks().0.iter().zip(weights.output.as_chunks().0))
        {
            terms += f32x16::load_array_ref(simd, values) * f32x16::load_array_ref(simd, weights);
        }
        outputs.push(terms.reduce_sum() + dot(row_rest, linear_rest));
    }
}

/// Sets `gradient`, given the derivative of the loss by each output of the last [`forward`].
pub(super) fn backward(
    weights: &[f32],
    batch: &[f32],
    errors: &[f32],
    activations: &mut Activations,
    gradient: &mut [f32],
) {
    dispatch!(Level::new(), _simd => run_backward(weights, batch, errors, activations, gradient));
}

#[inline(always)]
fn run_backward(
    weights: &[f32],
    batch: &[f32],
    errors: &[f32],
    activations: &mut Activations,
    gradient: &mut [f32],
) {
    let columns = batch.len() / errors.len();
    let weights = parts(weights, columns);
    gradient.fill(0.0);
    let gradient = parts_mut(gradient, columns);
    let Activations { first, second, first_errors, .. } = activations;
    for ((row, second), &error) in
        batch.chunks_exact(columns).zip(second.as_chunks_mut::<SECOND>().0).zip(errors)
    {
        add_scaled(gradient.linear, row, error);
        add_scaled(gradient.output, second, error);
        // The second layer's values are needed no more, so its errors take their room.
        for (value, weight) in second.iter_mut().zip(weights.output) {
            *value = slope(*value) * error * weight;
        }
        add_scaled(gradient.biases, second, 1.0);
    }
    let second_errors = view(second, SECOND);
    view(first, FIRST).transposed().times(second_errors, gradient.second);
    first_errors.resize(first.len(), 0.0);
    second_errors.times(view(weights.second, SECOND).transposed(), first_errors);
    for (error, &value) in first_errors.iter_mut().zip(&*first) {
        *error *= slope(value);
    }
    view(batch, columns).transposed().times(view(first_errors, FIRST), gradient.first);
}

/// Weights whose output is 0 for every row.
pub(super) fn initial(columns: usize, random: &mut impl Rng) -> Vec<f32> {
    // A uniform draw from -1 to 1 has variance 1/3, so this keeps the variance of a layer's columns.
    let scale_for = |layer_inputs: usize| (3.0 / layer_inputs as f32).sqrt();
    let mut scales = vec![0.0; weight_count(columns)];
    let layers = parts_mut(&mut scales, columns);
    layers.first.fill(scale_for(columns));
    layers.second.fill(scale_for(FIRST));
    scales.into_iter().map(|scale| scale * random.random_range(-1.0..1.0f32)).collect()
}

/// A trained network, with the scaling of its columns.
#[derive(Serialize, Deserialize)]
pub(super) struct Network {
    pub means: Array<f32>,
    pub scales: Array<f32>,
    pub weights: Array<f32>,
}

impl Network {
    pub fn is_valid(&self, columns: usize) -> bool {
        self.means.len() == columns
            && self.scales.len() == columns
            && self.weights.len() == weight_count(columns)
    }

    /// Appends some rows to a batch.
    #[inline]
    pub fn standardise(&self, rows: &[i16], batch: &mut Vec<f32>) {
        let means = &*self.means;
        let scales = &self.scales[..means.len()];
        let Some(last) = means.len().checked_sub(LANES) else {
            let scaling = means.iter().zip(scales).cycle();
            return batch.extend(
                rows.iter().zip(scaling).map(|(&value, (mean, scale))| (f32::from(value) - mean) * scale),
            );
        };
        let start = batch.len();
        batch.resize(start + rows.len(), 0.0);
        let batch = &mut batch[start..];
        // The last group overlaps the one before, so that no column is left to a slow loop of its own.
        dispatch!(Level::new(), simd => for group in 0..means.len().div_ceil(LANES) {
            let first = last.min(group * LANES);
            let [mean, scale] = [means, scales].map(|all| f32x16::from_slice(simd, &all[first..first + LANES]));
            for offset in (first..rows.len()).step_by(means.len()) {
                let values = &rows[offset..offset + LANES];
                let values = f32x16::from_fn(simd, |lane| f32::from(values[lane]));
                ((values - mean) * scale).store_slice(&mut batch[offset..offset + LANES]);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_equals_plain_differences() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(3);
        let columns = 11;
        let mut draw = |len: usize| (0..len).map(|_| random.random_range(-0.5..0.5)).collect::<Vec<f32>>();
        let weights = draw(weight_count(columns));
        let batch = draw(5 * columns);
        let errors = draw(5);
        let plain = |weights: &[f64]| -> f64 {
            let Parts { linear, first, second, biases, output: last } = parts(weights, columns);
            let output = |row: &[f32]| -> f64 {
                let sum = |weight: &dyn Fn(usize) -> f64| {
                    (0..columns).map(|i| f64::from(row[i]) * weight(i)).sum::<f64>()
                };
                let hidden: Vec<f64> = (0..FIRST).map(|j| sum(&|i| first[i * FIRST + j]).max(0.0)).collect();
                let unit = |k: usize| {
                    (biases[k] + (0..FIRST).map(|j| hidden[j] * second[j * SECOND + k]).sum::<f64>()).max(0.0)
                };
                sum(&|i| linear[i]) + (0..SECOND).map(|k| unit(k) * last[k]).sum::<f64>()
            };
            batch.chunks(columns).zip(&errors).map(|(row, &error)| output(row) * f64::from(error)).sum()
        };
        let mut activations = Activations::default();
        let mut gradient = weights.clone();
        let exact: Vec<f64> = weights.iter().map(|&weight| weight.into()).collect();
        forward(&weights, &batch, columns, &mut activations);
        assert!((f64::from(dot(&activations.outputs, &errors)) - plain(&exact)).abs() < 1e-4);
        backward(&weights, &batch, &errors, &mut activations, &mut gradient);
        for index in (0..weights.len()).step_by(7) {
            let mut moved = exact.clone();
            moved[index] += 1e-7;
            assert!(
                ((plain(&moved) - plain(&exact)) / 1e-7 - f64::from(gradient[index])).abs() < 1e-4,
                "weight {index}"
            );
        }
    }
}
