//! The part of a model that turns a [`Cut`] into a [`Selection`].

use super::selection::{Bans, Bar, Scoring, Selection};
use super::settings::{candidates_for, check_cut};
use crate::Result;
use crate::labels::LabelSet;
use crate::metrics::{Counts, Curve};
use crate::rules::RuleKind;
use crate::rules::cut::{Cut, gamma_for_precision};
use crate::store::Array;
use serde::{Deserialize, Serialize};

/// What the rule learned about where to cut.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Learned {
    None,
    Prune {
        /// How each label fared among the held-out candidates.
        counts: Array<Counts>,
        /// The candidates that each example had (0: all). The counts hold only for as many.
        candidates: usize,
    },
    Calibrate {
        /// The held-out outcome at each gamma.
        curve: Curve,
        /// The highest gamma at which each label stays. A label that has none always does.
        ceilings: Array<f32>,
    },
}

/// Everything needed to apply any cut.
#[derive(Serialize, Deserialize)]
pub(super) struct Cutter {
    /// The model's own.
    pub cut: Cut,
    /// The candidates of an item under `none` and `prune`, if the user chose their number.
    pub candidates: Option<usize>,
    pub learned: Learned,
}

impl Cutter {
    pub fn rule(&self) -> RuleKind {
        match self.learned {
            Learned::None => RuleKind::None,
            Learned::Prune { .. } => RuleKind::Prune,
            Learned::Calibrate { .. } => RuleKind::Calibrate,
        }
    }

    /// The selection that applies `cut`, and never emits the labels in `drop`.
    pub fn select(&self, labels: &LabelSet, cut: Cut, drop: &[String]) -> Result<Selection> {
        check_cut(self.rule(), cut)?;
        let bans = Bans::new(labels, drop);
        let bar = match (&self.learned, cut) {
            (_, Cut::Top(top)) => Bar::Top(top),
            (Learned::Prune { counts, .. }, Cut::Gamma(gamma)) => {
                Bar::Pruning { gamma, counts: counts.clone() }
            }
            (Learned::Calibrate { ceilings, .. }, Cut::Gamma(gamma)) => {
                Bar::Probability { gamma, ceilings: ceilings.clone() }
            }
            (Learned::Calibrate { curve, ceilings }, Cut::Precision(wanted)) => {
                Bar::Probability { gamma: gamma_for_precision(curve, wanted)?, ceilings: ceilings.clone() }
            }
            _ => unreachable!("the cut was checked against the rule"),
        };
        let scoring = match (&self.learned, cut) {
            (Learned::Calibrate { .. }, Cut::Top(top)) => Scoring::Probabilities { at_least: top },
            (Learned::Calibrate { .. }, _) => Scoring::Probabilities { at_least: 0 },
            (Learned::Prune { candidates, .. }, Cut::Gamma(_)) => Scoring::Unruled { limit: *candidates },
            _ => Scoring::Unruled { limit: candidates_for(self.candidates, Some(cut), bans.len()) },
        };
        let precision = if let Cut::Precision(wanted) = cut { Some(wanted) } else { None };
        Ok(Selection { scoring, bar, bans, precision, review: 0 })
    }
}
