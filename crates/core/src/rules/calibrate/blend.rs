//! Weighs the network against the labels' offsets, on items that neither was fitted on.
//!
//! Their plain sum is too sure of itself. A label that was lucky among the held-out examples gets a
//! high offset, and sources that then learn from those examples count the same luck again.

use super::odds::logistic;
use serde::{Deserialize, Serialize};

/// The weight of the penalty on leaving the plain sum, which decides where there are few candidates.
const RIDGE: f64 = 30.0;
/// Candidates below these log-odds, about 1 in 20, are left out: hardly any cut lies among them.
const UNLIKELY: f32 = -3.0;
const NEWTON_STEPS: usize = 4;
const LONGEST_STEP: f64 = 0.5;
/// Sweeps of Gauss and Seidel's method that solve for a step.
const SWEEPS: usize = 50;

/// A held-out candidate, as the blend sees it.
#[derive(Clone, Copy)]
pub(super) struct Observation {
    pub log_odds: f32,
    /// None for a label that has no record.
    pub offset: Option<f32>,
    pub is_true: bool,
}

/// The factors of the network's log-odds and of the offset, and a constant.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Blend {
    network: f32,
    offset: f32,
    constant: f32,
}

/// The solution of `matrix` × x = `right`, for a positive definite matrix.
fn solve(matrix: [[f64; 3]; 3], right: [f64; 3]) -> [f64; 3] {
    let mut solution = [0.0; 3];
    for _ in 0..SWEEPS {
        for i in 0..3 {
            let product: f64 = matrix[i].iter().zip(solution).map(|(cell, part)| cell * part).sum();
            solution[i] += (right[i] - product) / matrix[i][i];
        }
    }
    solution
}

impl Blend {
    const PLAIN: Self = Self { network: 1.0, offset: 1.0, constant: 0.0 };

    fn weights(self) -> [f32; 3] {
        [self.network, self.offset, self.constant]
    }

    fn newton_step(self, observations: &[Observation]) -> Self {
        let mut slopes: [f64; 3] =
            std::array::from_fn(|i| RIDGE * f64::from(self.weights()[i] - Self::PLAIN.weights()[i]));
        let mut curvature = [[RIDGE, 0.0, 0.0], [0.0, RIDGE, 0.0], [0.0, 0.0, RIDGE]];
        for &Observation { log_odds, offset, is_true, .. } in observations {
            let offset = offset.unwrap_or(0.0);
            let terms = [log_odds, offset, 1.0].map(f64::from);
            let chance = f64::from(logistic(self.of(log_odds, offset)));
            for i in 0..3 {
                slopes[i] += terms[i] * (chance - f64::from(u8::from(is_true)));
                for j in 0..3 {
                    curvature[i][j] += terms[i] * terms[j] * chance * (1.0 - chance);
                }
            }
        }
        let step = solve(curvature, slopes).map(|step| step.clamp(-LONGEST_STEP, LONGEST_STEP) as f32);
        let [network, offset, constant] = std::array::from_fn(|i| self.weights()[i] - step[i]);
        Self { network, offset, constant }
    }

    /// Logistic regression by Newton's method.
    pub fn fit(observations: impl Iterator<Item = Observation>) -> Self {
        let likely: Vec<Observation> = observations.filter(|seen| seen.log_odds > UNLIKELY).collect();
        (0..NEWTON_STEPS).fold(Self::PLAIN, |blend, _| blend.newton_step(&likely))
    }

    /// The blend for the mean of two networks, if this is the one for either alone. What it takes from the
    /// network's log-odds makes up for their noise, and the mean has half of that.
    pub fn for_two_networks(self) -> Self {
        let given_back = (1.0 - self.network).max(0.0) / 2.0;
        // Noise draws log-odds towards those of a usual candidate. More of the constant than that mends a bias.
        let most_shift = given_back * UNLIKELY.abs();
        let shift = (self.constant / 2.0).clamp(-most_shift, most_shift);
        Self { network: self.network + given_back, constant: self.constant - shift, ..self }
    }

    /// What an offset adds to the final log-odds.
    #[inline]
    pub fn of_offset(self, offset: f32) -> f32 {
        self.offset * offset
    }

    /// The final log-odds.
    #[inline]
    pub fn of(self, log_odds: f32, offset: f32) -> f32 {
        self.network * log_odds + self.of_offset(offset) + self.constant
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::prelude::*;

    #[test]
    fn known_factors_are_recovered() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let truth = Blend { network: 0.8, offset: 0.5, constant: -0.3 };
        let fitted = Blend::fit((0..100_000).map(|_| {
            let log_odds = random.random_range(-3.0..3.0);
            let offset = random.random_range(-1.0..1.0);
            Observation {
                log_odds,
                offset: Some(offset),
                is_true: random.random::<f32>() < logistic(truth.of(log_odds, offset)),
            }
        }));
        let is_close = |(fitted, truth): (f32, f32)| (fitted - truth).abs() < 0.04;
        assert!(fitted.weights().into_iter().zip(truth.weights()).all(is_close), "{fitted:?}");
    }
}
