//! One vector as signed bytes, to multiply with others.

use super::floats::ROUNDER;
use super::vectors::{Scaling, Vector};
use super::{kernels, padded};
use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;

/// What turns a sum of bytes' products into the product of the vectors.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Factors {
    /// What each 1 of a signed byte stands for.
    pub step: f32,
    /// The sum of the vector's rounded numbers.
    pub total: f32,
}

impl Factors {
    #[inline(always)]
    pub fn product(self, sum: i32, other: Scaling) -> f32 {
        sum as f32 * self.step * other.step + self.total * other.least
    }
}

/// A vector, rounded to signed bytes.
#[derive(Clone, Default)]
pub struct Probe {
    pub(super) bytes: Vec<i8>,
    pub(super) factors: Factors,
}

impl Probe {
    /// Rounds `values`. AVX2 adds each two neighbouring products in 16 bits, so the scale keeps their
    /// bytes' sum within 128. That costs a third of a bit, and nothing saturates.
    pub fn new(values: &[f32]) -> Self {
        let reach = |pair: &[f32]| {
            pair.iter().fold(pair.iter().sum::<f32>().abs(), |most, value| most.max(value.abs()))
        };
        let step = values.chunks(2).map(reach).fold(0.0, f32::max) / f32::from(i8::MAX);
        let steps_a_unit = if step > f32::MIN_POSITIVE { step.recip() } else { 0.0 };
        let mut bytes = vec![0; padded(values.len())];
        for (byte, value) in bytes.iter_mut().zip(values) {
            *byte = (value * steps_a_unit + ROUNDER).to_bits() as i8;
        }
        let total = bytes.iter().map(|&byte| i32::from(byte)).sum::<i32>() as f32 * step;
        Self { bytes, factors: Factors { step, total } }
    }

    /// Whether it is all zeros, as for an item that has no vector.
    pub fn is_zero(&self) -> bool {
        self.factors.step == 0.0
    }

    /// Its product with a vector.
    #[inline]
    pub fn times(&self, level: Level, vector: Vector) -> f32 {
        self.factors.product(kernels::dot(level, vector.bytes, &self.bytes), vector.scaling)
    }
}
