//! A small neural network from a candidate's evidence to the log-odds that it is true.
//!
//! The output is a linear function of the inputs plus two layers of rectifiers. The layers start
//! near 0 and are shrunk towards it, so with few examples this is logistic regression. All products
//! are dense and batched, which makes it several times faster than boosted trees to fit and to apply.

use crate::store::Array;
use rand::prelude::*;
use serde::{Deserialize, Serialize};

const FIRST: usize = 64;
const SECOND: usize = 32;

/// A row-major matrix in a slice, or its transpose.
#[derive(Clone, Copy)]
struct View<'a> {
    values: &'a [f32],
    shape: [usize; 2],
    strides: [isize; 2],
}

fn view(values: &[f32], width: usize) -> View<'_> {
    View { values, shape: [values.len() / width, width], strides: [width as isize, 1] }
}

impl View<'_> {
    fn transposed(self) -> Self {
        Self { shape: [self.shape[1], self.shape[0]], strides: [self.strides[1], self.strides[0]], ..self }
    }

    /// Sets `out` to this times `other`.
    fn times(self, other: View, out: &mut [f32]) {
        let ([m, k], n) = (self.shape, other.shape[1]);
        assert!(other.shape[0] == k && out.len() == m * n);
        let ([a_rows, a_columns], [b_rows, b_columns]) = (self.strides, other.strides);
        // SAFETY: `view` gives a shape and strides that lie within the slice, and `out` is m by n.
        unsafe {
            let (a, b) = (self.values.as_ptr(), other.values.as_ptr());
            matrixmultiply::sgemm(
                m,
                k,
                n,
                1.0,
                a,
                a_rows,
                a_columns,
                b,
                b_rows,
                b_columns,
                0.0,
                out.as_mut_ptr(),
                n as isize,
                1,
            );
        }
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_eights, a_rest), (b_eights, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let sums = a_eights
        .iter()
        .zip(b_eights)
        .fold([0.0; 8], |sums, (a, b)| std::array::from_fn(|i| sums[i] + a[i] * b[i]));
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

fn add_scaled(sums: &mut [f32], values: &[f32], factor: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// The sizes of the parts of the weights, in order: the linear part, the first layer, the second
/// layer, its biases, and the output layer. One input is constant, so the others need no biases.
fn sizes(inputs: usize) -> [usize; 5] {
    [inputs, inputs * FIRST, FIRST * SECOND, SECOND, SECOND]
}

fn ranges(inputs: usize) -> [std::ops::Range<usize>; 5] {
    let mut end = 0;
    sizes(inputs).map(|size| {
        end += size;
        end - size..end
    })
}

/// The values of a batch on its way through a network.
#[derive(Default)]
pub struct Activations {
    first: Vec<f32>,
    second: Vec<f32>,
    /// The log-odds of each row.
    pub outputs: Vec<f32>,
    back_first: Vec<f32>,
}

/// Sets `activations.outputs` for the rows of `batch`.
pub(super) fn forward(weights: &[f32], batch: &[f32], inputs: usize, activations: &mut Activations) {
    let [linear, first_layer, second_layer, biases, last] = ranges(inputs).map(|range| &weights[range]);
    let (Activations { first, second, outputs, .. }, rows) = (activations, batch.len() / inputs);
    first.resize(rows * FIRST, 0.0);
    second.resize(rows * SECOND, 0.0);
    view(batch, inputs).times(view(first_layer, FIRST), first);
    first.iter_mut().for_each(|value| *value = if *value > 0.0 { *value } else { 0.0 });
    view(first, FIRST).times(view(second_layer, SECOND), second);
    outputs.clear();
    for (row, second) in batch.chunks_exact(inputs).zip(second.chunks_exact_mut(SECOND)) {
        second
            .iter_mut()
            .zip(biases)
            .for_each(|(value, bias)| *value = if *value + bias > 0.0 { *value + bias } else { 0.0 });
        outputs.push(dot(row, linear) + dot(second, last));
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
    let inputs = batch.len() / errors.len();
    let [_, _, second_layer, _, last] = ranges(inputs).map(|range| &weights[range]);
    gradient.fill(0.0);
    let [by_linear, by_first, by_second, by_biases, by_last] =
        gradient.get_disjoint_mut(ranges(inputs)).expect("the parts do not overlap");
    let Activations { first, second, back_first, .. } = activations;
    for ((row, second), &error) in batch.chunks_exact(inputs).zip(second.chunks_exact_mut(SECOND)).zip(errors)
    {
        add_scaled(by_linear, row, error);
        add_scaled(by_last, second, error);
        second
            .iter_mut()
            .zip(last)
            .for_each(|(value, weight)| *value = if *value > 0.0 { error * weight } else { 0.0 });
        add_scaled(by_biases, second, 1.0);
    }
    view(first, FIRST).transposed().times(view(second, SECOND), by_second);
    back_first.resize(first.len(), 0.0);
    view(second, SECOND).times(view(second_layer, SECOND).transposed(), back_first);
    back_first
        .iter_mut()
        .zip(&*first)
        .for_each(|(back, &value)| *back = if value > 0.0 { *back } else { 0.0 });
    view(batch, inputs).transposed().times(view(back_first, FIRST), by_first);
}

/// Weights whose output is 0 for every input.
pub(super) fn initial(inputs: usize, random: &mut impl Rng) -> Vec<f32> {
    let scales = [0.0, (3.0 / inputs as f32).sqrt(), (3.0 / FIRST as f32).sqrt(), 0.0, 0.0];
    let scales =
        sizes(inputs).into_iter().zip(scales).flat_map(|(size, scale)| std::iter::repeat_n(scale, size));
    scales.map(|scale| scale * random.random_range(-1.0..1.0f32)).collect()
}

/// A trained network, with the scaling of its inputs.
#[derive(Serialize, Deserialize)]
pub(super) struct Network {
    pub means: Array<f32>,
    pub scales: Array<f32>,
    pub weights: Array<f32>,
}

impl Network {
    pub fn fits(&self, inputs: usize) -> bool {
        [self.means.len(), self.scales.len()] == [inputs; 2]
            && self.weights.len() == sizes(inputs).iter().sum::<usize>()
    }

    /// Appends some rows to a batch.
    #[inline]
    pub fn standardise(&self, rows: &[i16], batch: &mut Vec<f32>) {
        let (means, scales) = (&*self.means, &*self.scales);
        for row in rows.chunks_exact(means.len()) {
            batch.extend(
                row.iter()
                    .zip(means)
                    .zip(scales)
                    .map(|((&value, mean), scale)| (f32::from(value) - mean) * scale),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_equals_plain_differences() {
        let (mut random, inputs) = (rand_chacha::ChaCha8Rng::seed_from_u64(3), 11);
        let mut draw = |len: usize| (0..len).map(|_| random.random_range(-0.5..0.5)).collect::<Vec<f32>>();
        let (weights, batch, errors) = (draw(sizes(inputs).iter().sum()), draw(5 * inputs), draw(5));
        let plain = |weights: &[f64]| -> f64 {
            let [linear, first, second, biases, last] = ranges(inputs).map(|range| &weights[range]);
            let output = |row: &[f32]| -> f64 {
                let sum = |weight: &dyn Fn(usize) -> f64| {
                    (0..inputs).map(|i| f64::from(row[i]) * weight(i)).sum::<f64>()
                };
                let hidden: Vec<f64> = (0..FIRST).map(|j| sum(&|i| first[i * FIRST + j]).max(0.0)).collect();
                let unit = |k: usize| {
                    (biases[k] + (0..FIRST).map(|j| hidden[j] * second[j * SECOND + k]).sum::<f64>()).max(0.0)
                };
                sum(&|i| linear[i]) + (0..SECOND).map(|k| unit(k) * last[k]).sum::<f64>()
            };
            batch.chunks(inputs).zip(&errors).map(|(row, &error)| output(row) * f64::from(error)).sum()
        };
        let (mut activations, mut gradient) = (Activations::default(), weights.clone());
        let exact: Vec<f64> = weights.iter().map(|&weight| weight.into()).collect();
        forward(&weights, &batch, inputs, &mut activations);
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
