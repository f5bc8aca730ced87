//! The part of a model that tells how it was trained and how it fared. Predicting never reads it.

use super::settings::Settings;
use super::traits::Traits;
use crate::metrics::{Band, Counts, Curve, Figures, Reliability, Tally};
use crate::store::Array;
use serde::{Deserialize, Serialize};

/// The held-out results of each method, on one grid of gammas.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Curves {
    /// Emitting all the first source's candidates.
    pub unpruned: Tally,
    /// One tuned threshold on their scores.
    pub threshold: Curve,
    /// The paper's rule.
    pub pruning: Curve,
    /// The rule `calibrate`, if that is the model's.
    pub calibrated: Option<Curve>,
}

impl Curves {
    /// The curve of the model's own rule.
    pub fn own(&self) -> &Curve {
        self.calibrated.as_ref().unwrap_or(&self.pruning)
    }

    /// The gammas of the grid.
    pub fn gammas(&self) -> impl Iterator<Item = f64> {
        self.pruning.points.iter().map(|point| point.cut)
    }

    /// The name and the tally of each method at a gamma; none unless that is on the grid.
    pub fn tallies(&self, gamma: f64) -> Vec<(&'static str, Tally)> {
        let (Some(threshold), Some(pruning)) = (self.threshold.at(gamma), self.pruning.at(gamma)) else {
            return Vec::new();
        };
        let mut tallies = vec![
            ("silence", pruning.silenced()),
            ("no pruning", self.unpruned),
            ("one threshold", threshold),
            ("pruning", pruning),
        ];
        tallies.extend(self.calibrated.as_ref().and_then(|curve| Some(("calibrated", curve.at(gamma)?))));
        tallies
    }
}

/// What was measured on decisions that did not see the items' labels.
#[derive(Serialize, Deserialize)]
pub(super) struct Assessment {
    /// The number of items behind the figures.
    pub items: usize,
    /// Whether those are validation items rather than held-out examples.
    pub validated: bool,
    /// The gamma of the figures.
    pub gamma: f64,
    pub curves: Curves,
    /// The figures of the model's cut, if that is a top cut.
    pub top: Option<Figures>,
    pub reliability: Vec<Reliability>,
    pub by_frequency: Vec<Band>,
    /// The number of held-out examples behind the labels' counts.
    pub counted: usize,
    /// How each label fared among the first source's candidates.
    pub before: Array<Counts>,
    /// How each fared after calibration.
    pub after: Option<Array<Counts>>,
}

/// The account of a fit.
#[derive(Serialize, Deserialize)]
pub(super) struct TrainingRecord {
    pub settings: Settings,
    /// What the examples are like.
    pub traits: Traits,
    /// None if no example was held out.
    pub assessment: Option<Assessment>,
}

impl TrainingRecord {
    pub fn is_valid(&self, labels: usize) -> bool {
        let mut counts = self.assessment.iter().flat_map(|found| found.after.iter().chain([&found.before]));
        counts.all(|counts| counts.len() == labels)
    }
}
