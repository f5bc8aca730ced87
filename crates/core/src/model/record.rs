//! The part of a model that tells how it was trained and how it fared. Predicting never reads it.

use super::settings::Settings;
use super::traits::Traits;
use crate::feedback::Decisions;
use crate::metrics::{Band, Counts, Curve, Figures, LabelGroups, Reliability, Tally};
use crate::sources::SourceKind;
use crate::store::Array;
use serde::{Deserialize, Serialize};

/// The held-out results of each method, on one grid of gammas.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Curves {
    /// Emitting all candidates, with no rule.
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

/// What was found about twins: items whose inputs are nearly the same as an example's.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TwinRecord {
    /// The number of examples that have one.
    pub examples: usize,
    /// The share of the items to label that have one, by a sample, if those were known.
    pub share_of_others: Option<f64>,
}

/// The items that a model's figures were measured on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measured {
    /// All held-out examples.
    HeldOut,
    /// Those that had no twin to learn from.
    WithoutTwins,
    /// Some that were chosen to be as easy or as hard as the items that were labelled.
    LikeOthers,
    /// The validation items.
    Validation,
}

/// What was measured on decisions that did not see the items' labels.
#[derive(Serialize, Deserialize)]
pub(super) struct Assessment {
    /// The number of items behind the figures.
    pub items: usize,
    pub measured: Measured,
    /// None if twins were not looked for.
    pub twins: Option<TwinRecord>,
    pub curves: Curves,
    /// Whether the baselines start from all sources' candidates, rather than the first's.
    pub baselines_pool: bool,
    /// The gamma of the figures.
    pub gamma: f64,
    /// The figures of the model's cut, if that is a top cut; those of any other are on the curves.
    pub top: Option<Figures>,
    /// If parents were added, the figures by the labels as they were given.
    pub without_parents: Option<Figures>,
    /// If the main figures are for examples without a twin, those for the rest.
    pub with_twins: Option<Figures>,
    pub reliability: Vec<Reliability>,
    pub by_frequency: Vec<Band>,
    /// None if there is no vocabulary.
    pub groups: Option<LabelGroups>,
    /// The number of held-out examples behind the labels' counts.
    pub counted: usize,
    /// How each label fared among the baselines' candidates.
    pub before: Array<Counts>,
    /// How each fared after calibration.
    pub after: Option<Array<Counts>>,
}

/// The account of a fit.
#[derive(Serialize, Deserialize)]
pub(super) struct TrainingRecord {
    /// What reviewers decided, if there was feedback.
    pub decisions: Option<Decisions>,
    pub settings: Settings,
    /// What the examples are like.
    pub traits: Traits,
    /// The examples with so many labels that they were never held out.
    pub crowded: usize,
    /// The sources that were left out, since they added nothing.
    #[serde(default)]
    pub skipped: Vec<SourceKind>,
    /// None if no example was held out.
    pub assessment: Option<Assessment>,
}

impl TrainingRecord {
    pub fn is_valid(&self, labels: usize) -> bool {
        let mut counts = self.assessment.iter().flat_map(|found| found.after.iter().chain([&found.before]));
        counts.all(|counts| counts.len() == labels)
    }
}
