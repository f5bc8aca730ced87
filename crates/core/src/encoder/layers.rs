//! The parts of a transformer's layer. Rows of values are padded with zeros, as vectors are.

use crate::dense::floats::exp2;
use crate::dense::{Panels, VectorList, Vectors, padded};
use crate::store::Array;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use serde::{Deserialize, Serialize};
use std::f32::consts::LOG2_E;

fn with_padding(values: &[f32]) -> Array<f32> {
    values.iter().copied().chain(std::iter::repeat(0.0)).take(padded(values.len())).collect()
}

/// The Gaussian error linear unit, in Hendrycks and Gimpel's form with a hyperbolic tangent. That differs
/// from the exact one by under 0.001, far less than rounding to a byte does.
#[inline(always)]
fn gelu<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    const LINEAR: f32 = -1.595_769 * LOG2_E;
    const CUBIC: f32 = 0.044_715 * LINEAR;
    x / (exp2(simd, x * (x * x).mul_add(CUBIC, LINEAR)) + 1.0)
}

#[inline(always)]
fn activate_row<S: Simd>(simd: S, row: &mut [f32], bias: &[f32]) {
    for (values, bias) in row.chunks_exact_mut(S::f32s::LEN).zip(bias.chunks_exact(S::f32s::LEN)) {
        gelu(simd, S::f32s::from_slice(simd, values) + S::f32s::from_slice(simd, bias)).store_slice(values);
    }
}

/// A matrix and a bias.
#[derive(Clone, Serialize, Deserialize)]
pub struct Linear {
    weights: Panels,
    pub(super) bias: Array<f32>,
}

impl Linear {
    /// Takes a row of `inputs` weights, and a bias, for each output.
    pub fn new(inputs: usize, weights: &[f32], bias: &[f32]) -> Self {
        Self { weights: Panels::of_rows(inputs, weights), bias: with_padding(bias) }
    }

    fn has_shape(&self, inputs: usize, outputs: usize) -> bool {
        padded(self.weights.length()) == padded(inputs)
            && [self.weights.width(), self.bias.len()] == [padded(outputs); 2]
    }

    /// Sets `outputs` to a row for each input, still without the bias.
    pub(super) fn multiply(&self, level: Level, inputs: &Vectors, outputs: &mut Vec<f32>) {
        self.weights.multiply(level, inputs, 0..inputs.len(), outputs);
    }

    /// Adds the bias to the rows that [`multiply`](Self::multiply) gave.
    pub(super) fn add_bias(&self, level: Level, rows: &mut [f32]) {
        let bias = &*self.bias;
        dispatch!(level, _simd => for row in rows.chunks_exact_mut(bias.len()) {
            for (value, bias) in row.iter_mut().zip(bias) {
                *value += bias;
            }
        });
    }

    /// Adds the bias to those rows, activates them, and returns them rounded.
    pub(super) fn activate(&self, level: Level, rows: &mut [f32]) -> Vectors {
        let bias = &*self.bias;
        let mut rounded = VectorList::new(bias.len(), rows.len() / bias.len());
        dispatch!(level, simd => for row in rows.chunks_exact_mut(bias.len()) {
            activate_row(simd, row, bias);
            rounded.push_with(simd, row);
        });
        rounded.finish()
    }
}

/// Layer normalisation.
#[derive(Clone, Serialize, Deserialize)]
pub struct Norm {
    length: usize,
    weight: Array<f32>,
    bias: Array<f32>,
    epsilon: f32,
}

impl Norm {
    /// Takes a weight and a bias for each number, and what is added to the variance.
    pub fn new(weight: &[f32], bias: &[f32], epsilon: f32) -> Self {
        Self { length: weight.len(), weight: with_padding(weight), bias: with_padding(bias), epsilon }
    }

    pub(super) fn has_length(&self, length: usize) -> bool {
        self.length == length && [self.weight.len(), self.bias.len()] == [padded(length); 2]
    }

    #[inline(always)]
    fn apply_to_row<S: Simd>(&self, simd: S, row: &mut [f32]) {
        let mut sum = f32x16::splat(simd, 0.0);
        let mut squares = sum;
        for group in row.as_chunks::<16>().0 {
            let group = f32x16::from_slice(simd, group);
            sum += group;
            squares += group * group;
        }
        let mean = sum.reduce_sum() / self.length as f32;
        let variance = (squares.reduce_sum() / self.length as f32 - mean * mean).max(0.0);
        let scale = (variance + self.epsilon).sqrt().recip();
        for ((value, weight), bias) in row.iter_mut().zip(&*self.weight).zip(&*self.bias) {
            *value = (*value - mean) * scale * weight + bias;
        }
    }

    /// Adds some `changes` and their `bias` to the states, normalises those, and returns them rounded.
    pub(super) fn update(&self, level: Level, states: &mut [f32], changes: &[f32], bias: &[f32]) -> Vectors {
        let width = padded(self.length);
        let mut rounded = VectorList::new(self.length, states.len() / width);
        dispatch!(level, simd => for (state, change) in states.chunks_exact_mut(width).zip(changes.chunks_exact(width)) {
            for ((value, change), bias) in state.iter_mut().zip(change).zip(bias) {
                *value += change + bias;
            }
            self.apply_to_row(simd, state);
            rounded.push_with(simd, state);
        });
        rounded.finish()
    }
}

/// One layer of BERT.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layer {
    /// Gives the queries, the keys and the values of attention, in that order.
    pub projection: Linear,
    /// Turns what was attended to into a change of state.
    pub attended: Linear,
    /// Follows that change.
    pub attention_norm: Norm,
    /// The first half of the feed-forward network.
    pub expansion: Linear,
    /// Its second half.
    pub contraction: Linear,
    /// Follows that.
    pub output_norm: Norm,
}

impl Layer {
    pub(super) fn has_length(&self, length: usize) -> bool {
        let inner = self.expansion.bias.len();
        inner > 0
            && self.projection.has_shape(length, 3 * length)
            && self.attended.has_shape(length, length)
            && self.expansion.has_shape(length, inner)
            && self.contraction.has_shape(inner, length)
            && self.attention_norm.has_length(length)
            && self.output_norm.has_length(length)
    }
}
