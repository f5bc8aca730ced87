//! The part of a model that turns a [`Cut`] into a [`Selection`].

use super::predictor::Predictor;
use super::selection::{Bans, Bar, Scoring, Selection};
use super::settings::{candidates_for, check_cut};
use crate::Result;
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
    pub fn select(&self, predictor: &Predictor, cut: Cut, drop: &[String]) -> Result<Selection> {
        check_cut(self.rule(), cut)?;
        let bans = Bans::new(&predictor.labels, drop);
        let depth = predictor.depth;
        let (scoring, bar) = match (&self.learned, cut) {
            (Learned::Calibrate { .. }, Cut::Top(top)) => {
                (Scoring::Probabilities { depth: depth.max(top) }, Bar::Top(top))
            }
            (Learned::Calibrate { .. }, Cut::Gamma(gamma)) => {
                (Scoring::Probabilities { depth }, Bar::Probability { gamma, promise: None })
            }
            (Learned::Calibrate { curve }, Cut::Precision(wanted)) => {
                let measured = gamma_for_precision(curve, wanted)?;
                let gamma = if drop.is_empty() { measured } else { measured.max(wanted) };
                (Scoring::Probabilities { depth }, Bar::Probability { gamma, promise: Some(wanted) })
            }
            (Learned::Prune { counts, candidates }, Cut::Gamma(gamma)) => {
                (Scoring::FirstSource { limit: *candidates }, Bar::Verdict { gamma, counts: counts.clone() })
            }
            (_, Cut::Top(top)) => (
                Scoring::FirstSource { limit: candidates_for(self.candidates, Some(cut), bans.len()) },
                Bar::Top(top),
            ),
            _ => unreachable!("the cut was checked against the rule"),
        };
        Ok(Selection { scoring, bar, bans })
    }
}
