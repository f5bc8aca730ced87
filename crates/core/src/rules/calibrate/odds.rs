//! From evidence to log-odds by one network, and from those to probabilities.

use super::network::{Activations, Network, forward};
use crate::evidence::Evidence;
use crate::sparse::Entry;

/// A strength is a rough probability, so 0 and 1 are moved this far from certainty. Networks are
/// fitted as corrections to the result, so these belong to the model format.
const STRENGTH_FLOOR: f32 = 0.01;
const STRENGTH_CEILING: f32 = 1.1;

pub(super) fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

pub(super) fn log_odds(probability: f32) -> f32 {
    (probability / (1.0 - probability)).ln()
}

/// A candidate's log-odds by its mean strength alone.
pub(super) fn prior(candidate: &Entry) -> f32 {
    ((candidate.value + STRENGTH_FLOOR) / (STRENGTH_CEILING - candidate.value)).ln()
}

/// Scratch space for running networks.
#[derive(Default)]
pub struct Scratch {
    pub(super) batch: Vec<f32>,
    pub(super) activations: Activations,
}

impl Scratch {
    /// A network's correction for each of some candidates, given their values.
    pub(super) fn corrections<'a>(
        &mut self,
        network: &Network,
        rows: impl Iterator<Item = &'a [i16]>,
    ) -> &[f32] {
        self.batch.clear();
        for values in rows {
            network.standardise(values, &mut self.batch);
        }
        forward(&network.weights, &self.batch, network.means.len(), &mut self.activations);
        &self.activations.outputs
    }

    /// The log-odds of each candidate.
    pub(super) fn log_odds(&mut self, network: &Network, evidence: &Evidence) -> impl Iterator<Item = f32> {
        let corrections = self.corrections(network, std::iter::once(&evidence.values[..]));
        evidence
            .candidates
            .iter()
            .zip(corrections)
            .map(|(candidate, correction)| prior(candidate) + correction)
    }
}
