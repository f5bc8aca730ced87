//! Keeps a promised precision on the items in hand.
//!
//! Probabilities stay true when items change, but the share of likely labels does not, so no one
//! gamma gives the same precision on all. Gamma is therefore raised from its held-out value until
//! the mean probability of what it emits reaches the promise.

use super::cut::grid;
use serde::{Deserialize, Serialize};

/// Probabilities are added as whole multiples of 1 over this, so that their order does not matter.
const UNITS: f64 = (1 << 24) as f64;

/// The mean of some probabilities: the precision to expect of their labels.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Expectation {
    labels: u64,
    units: u64,
}

impl Expectation {
    /// Counts one label.
    #[inline]
    pub fn add(&mut self, probability: f32) {
        self.labels += 1;
        self.units += (f64::from(probability) * UNITS).ceil() as u64;
    }

    /// Counts the labels of another.
    pub fn merge(&mut self, other: Self) {
        self.labels += other.labels;
        self.units += other.units;
    }

    /// The mean, unless there is no label.
    pub fn precision(self) -> Option<f64> {
        (self.labels > 0).then(|| self.units as f64 / UNITS / self.labels as f64)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Step {
    gamma: f64,
    /// The labels that this gamma emits, and the next does not.
    labels: Expectation,
}

/// A promised precision, and the labels that it is to hold for.
#[derive(Clone, Serialize, Deserialize)]
pub struct Promise {
    precision: f64,
    /// By rising gamma. The last is at least the precision, which is then sure to be reached.
    steps: Vec<Step>,
}

impl Promise {
    /// A promise that has no labels yet, and whose gamma is at least `start`.
    pub fn new(precision: f64, start: f64) -> Self {
        let gammas = grid(Some(precision)).into_iter().filter(|&gamma| gamma > start && gamma <= precision);
        let step = |gamma| Step { gamma, labels: Expectation::default() };
        Self { precision, steps: std::iter::once(start).chain(gammas).map(step).collect() }
    }

    /// Adds a label that gammas up to `worth` emit.
    pub fn add(&mut self, probability: f32, worth: f32) {
        let passed = self.steps.partition_point(|step| step.gamma as f32 <= worth);
        if let Some(highest) = self.steps[..passed].last_mut() {
            highest.labels.add(probability);
        }
    }

    /// Adds the labels of the same promise for other items.
    pub fn merge(&mut self, other: &Self) {
        for (step, more) in self.steps.iter_mut().zip(&other.steps) {
            step.labels.merge(more.labels);
        }
    }

    /// The mean probability of what its gamma emits, unless that is nothing.
    pub fn expected_precision(&self) -> Option<f64> {
        let gamma = self.gamma();
        let mut emitted = Expectation::default();
        for step in self.steps.iter().filter(|step| step.gamma >= gamma) {
            emitted.merge(step.labels);
        }
        emitted.precision()
    }

    /// The lowest gamma that keeps it.
    pub fn gamma(&self) -> f64 {
        let mut emitted = Expectation::default();
        let mut lowest = self.precision;
        for step in self.steps.iter().rev() {
            emitted.merge(step.labels);
            if emitted.precision().is_none_or(|expected| expected >= self.precision) {
                lowest = step.gamma;
            }
        }
        lowest
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn gamma_is_the_lowest_hundredth_that_keeps_the_promise(
            probabilities in prop::collection::vec(0.0f32..1.0, 0..40), start in 1u32..100, wanted in 1u32..100,
        ) {
            let [start, wanted] = [start, wanted].map(|hundredths| f64::from(hundredths) / 100.0);
            let mut parts = [Promise::new(wanted, start), Promise::new(wanted, start)];
            for (index, &probability) in probabilities.iter().enumerate() {
                parts[index % 2].add(probability, probability);
            }
            let [mut promise, other] = parts;
            promise.merge(&other);
            let keeps = |&gamma: &f64| {
                let emitted = probabilities.iter().filter(|&&probability| probability >= gamma as f32);
                gamma >= start && emitted.map(|&probability| f64::from(probability) - wanted).sum::<f64>() >= 0.0
            };
            prop_assert_eq!(Some(promise.gamma()), grid(None).into_iter().find(keeps));
        }
    }
}
