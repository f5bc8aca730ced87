//! The sum and the cut that each step of propagation is made of.

use super::{Accumulator, Entry, Matrix, keep_best};

/// The unit when the total weight is not known ahead: room for 2³² of the largest weights.
const DEFAULT_UNIT: f64 = (1u64 << 32) as f64;

/// The largest power of two that is at most `value`, which is its exponent alone.
#[inline]
fn power_of_two_below(value: f64) -> f64 {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    f64::from_bits(value.to_bits() >> FRACTION_BITS << FRACTION_BITS)
}

/// A weighted mean of vectors of labels.
///
/// It divides by the total only at the end, so sums of whole weights are exact in any order, and
/// labels that tie on paper tie here.
pub struct Mean {
    sums: Accumulator,
    total: f64,
    /// A power of two, by which weights are divided so that their sum cannot overflow.
    unit: f64,
}

impl Mean {
    /// An empty mean of labels below `labels`.
    pub fn new(labels: usize) -> Self {
        Self { sums: Accumulator::new(labels), total: 0.0, unit: DEFAULT_UNIT }
    }

    /// Adds a vector.
    pub fn add(&mut self, vector: &[Entry], weight: f32) {
        self.sums.add(vector, (f64::from(weight) / self.unit) as f32);
        self.total += f64::from(weight);
    }

    /// Makes it the mean of the rows that `edges` name, out of a `total` weight.
    #[inline]
    pub fn of_rows(&mut self, rows: &Matrix, edges: &[Entry], total: f64) -> &mut Self {
        let unit = power_of_two_below(total);
        self.sums.add_rows(rows, edges, |weight| (f64::from(weight) / unit) as f32);
        self.total = total;
        self.unit = unit;
        self
    }

    /// Moves its best `limit` labels (0: all) to the empty `vector`, in no particular order.
    #[inline]
    pub fn take(&mut self, limit: usize, vector: &mut Vec<Entry>) {
        self.sums.drain_into(vector);
        keep_best(vector, limit);
        let factor = self.unit / self.total;
        self.total = 0.0;
        for label in vector {
            label.value = (f64::from(label.value) * factor) as f32;
        }
    }
}
