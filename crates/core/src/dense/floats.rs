//! Arithmetic on vectors of 32-bit floats.

use fearless_simd::{f32x16, prelude::*};
use std::ops::Range;

/// Added to a small number, this leaves its nearest integer in the float's last bits.
pub(super) const ROUNDER: f32 = 1.5 * (1 << 23) as f32;

/// The higher of two values that are not negative. Their bits are compared, which never becomes a branch.
#[inline(always)]
pub fn higher(a: f32, b: f32) -> f32 {
    f32::from_bits((a.to_bits() as i32).max(b.to_bits() as i32) as u32)
}

/// The sum of the products.
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    /// Separate sums, which the compiler can keep in SIMD lanes.
    const SUMS: usize = 8;
    let (a_chunks, a_rest) = a.as_chunks::<SUMS>();
    let (b_chunks, b_rest) = b.as_chunks::<SUMS>();
    let mut sums = [0.0; SUMS];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..SUMS {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// Adds `values`, times `factor`, to `sums`.
#[inline(always)]
pub fn add_scaled(sums: &mut [f32], values: &[f32], factor: f32) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// Gives a vector unit length, unless it has next to none. Then it becomes zero.
#[inline]
pub fn to_unit(values: &mut [f32]) {
    /// Less is what rounding leaves of a difference of equal vectors.
    const LEAST_LENGTH: f32 = 1e-6;
    let length = dot(values, values).sqrt();
    let factor = if length > LEAST_LENGTH { length.recip() } else { 0.0 };
    for value in values {
        *value *= factor;
    }
}

/// From the least to the most of some values and 0.
#[inline(always)]
pub(super) fn range<S: Simd>(simd: S, values: &[f32]) -> Range<f32> {
    let (groups, rest) = values.as_chunks::<16>();
    let mut least = f32x16::splat(simd, 0.0);
    let mut most = least;
    for group in groups {
        let group = f32x16::from_slice(simd, group);
        least = least.min(group);
        most = most.max(group);
    }
    rest.iter().copied().fold(least.reduce_min(), f32::min)
        ..rest.iter().copied().fold(most.reduce_max(), f32::max)
}

/// 2 to each power, within 1 part in 9,000.
#[inline(always)]
pub fn exp2<S: Simd>(simd: S, powers: S::f32s) -> S::f32s {
    /// Far enough from the ends of the floats' range that no product with the result is subnormal.
    const REACH: f32 = 60.0;
    let powers = powers.max(-REACH).min(REACH);
    let shifted = powers + ROUNDER;
    let rest = powers - (shifted - ROUNDER);
    // A cubic that is fitted between -1/2 and 1/2.
    let cubic = S::f32s::splat(simd, 0.055_008_9)
        .mul_add(rest, 0.242_211)
        .mul_add(rest, 0.693_282_9)
        .mul_add(rest, 1.0);
    S::f32s::from_bits(cubic.to_bits() + (shifted.to_bits() << (f32::MANTISSA_DIGITS - 1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fast<S: Simd>(simd: S, power: f32) -> f32 {
        exp2(simd, S::f32s::splat(simd, power)).as_slice()[0]
    }

    #[test]
    fn the_fast_power_is_near_the_exact_one() {
        for level in crate::dense::levels() {
            for power in (-5000..5000).map(|step| step as f32 / 97.0) {
                let found = fearless_simd::dispatch!(level, simd => fast(simd, power));
                assert!((found / power.exp2() - 1.0).abs() < 1.0 / 9000.0, "{power}");
            }
        }
    }
}
