//! Stated against real precision.

use super::judged::{Judged, Judgement};
use serde::{Deserialize, Serialize};

const TENTHS: usize = 10;

/// The candidates whose probabilities lie within one tenth.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Reliability {
    /// Their number.
    pub candidates: usize,
    /// Their mean probability.
    pub stated: f64,
    /// The share of them that are true.
    pub real: f64,
}

impl Reliability {
    /// The tenths that have any of these candidates, whose scores are probabilities.
    pub fn of(judged: &Judged) -> Vec<Self> {
        let mut sums = [Self::default(); TENTHS];
        for Judgement { label, is_true } in (0..judged.items()).flat_map(|item| judged.of(item)) {
            let sum = &mut sums[((label.value * TENTHS as f32) as usize).min(TENTHS - 1)];
            sum.candidates += 1;
            sum.stated += f64::from(label.value);
            sum.real += f64::from(u8::from(is_true));
        }
        let mean = |Self { candidates, stated, real }| Self {
            candidates,
            stated: stated / candidates as f64,
            real: real / candidates as f64,
        };
        sums.into_iter().filter(|sum| sum.candidates > 0).map(mean).collect()
    }
}
