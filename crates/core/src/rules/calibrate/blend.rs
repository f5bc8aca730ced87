//! Weighs the network against the labels' offsets, on items that neither was fitted on.
//!
//! Their plain sum is too sure of itself. A label that was lucky among the held-out examples gets a
//! high offset, and sources that then learn from those examples count the same luck again.

use super::logistic;
use serde::{Deserialize, Serialize};

/// The weight of the penalty on leaving the plain sum, which decides where there are few candidates.
const RIDGE: f64 = 30.0;

/// The factors of the network's log-odds and of the offset, and a constant.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Blend([f32; 3]);

impl Blend {
    const PLAIN: [f32; 3] = [1.0, 1.0, 0.0];

    /// Logistic regression by Newton's method, on log-odds, offsets and whether each was true. Only
    /// candidates with some chance count, since no cut lies among the others.
    pub fn fit(candidates: impl Iterator<Item = (f32, f32, bool)>) -> Self {
        let (likely, mut blend) =
            (candidates.filter(|(log_odds, ..)| *log_odds > -3.0).collect::<Vec<_>>(), Self(Self::PLAIN));
        for _ in 0..4 {
            let mut slopes: [f64; 3] =
                std::array::from_fn(|i| RIDGE * f64::from(blend.0[i] - Self::PLAIN[i]));
            let mut curvature = [[RIDGE, 0.0, 0.0], [0.0, RIDGE, 0.0], [0.0, 0.0, RIDGE]];
            for &(log_odds, offset, is_true) in &likely {
                let (terms, chance) =
                    ([log_odds, offset, 1.0].map(f64::from), f64::from(logistic(blend.of(log_odds, offset))));
                for ((slope, row), term) in slopes.iter_mut().zip(&mut curvature).zip(terms) {
                    *slope += term * (chance - f64::from(u8::from(is_true)));
                    row.iter_mut()
                        .zip(terms)
                        .for_each(|(cell, other)| *cell += term * other * chance * (1.0 - chance));
                }
            }
            let mut step = [0.0; 3];
            for i in (0..3).cycle().take(150) {
                step[i] += (slopes[i]
                    - curvature[i].iter().zip(step).map(|(cell, part)| cell * part).sum::<f64>())
                    / curvature[i][i];
            }
            blend.0.iter_mut().zip(step).for_each(|(weight, step)| *weight -= step.clamp(-0.5, 0.5) as f32);
        }
        blend
    }

    /// The final log-odds.
    #[inline]
    pub fn of(self, log_odds: f32, offset: f32) -> f32 {
        self.0[0] * log_odds + self.0[1] * offset + self.0[2]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::prelude::*;

    #[test]
    fn known_factors_are_recovered() {
        let (mut random, truth) = (rand_chacha::ChaCha8Rng::seed_from_u64(1), Blend([0.8, 0.5, -0.3]));
        let fitted = Blend::fit((0..100_000).map(|_| {
            let (log_odds, offset) = (random.random_range(-3.0..3.0), random.random_range(-1.0..1.0));
            (log_odds, offset, random.random::<f32>() < logistic(truth.of(log_odds, offset)))
        }));
        assert!(
            fitted.0.iter().zip(truth.0).all(|(fitted, truth)| (fitted - truth).abs() < 0.04),
            "{:?}",
            fitted.0
        );
    }
}
