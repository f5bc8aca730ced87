//! What a fit found, all of it measured on decisions that did not see the item's labels.

use crate::metrics::{Curve, Figures, Tally};
use crate::rules::RuleKind;
use crate::rules::cut::Cut;
use crate::sources::SourceKind;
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
}

/// The figures of one method.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Method {
    /// What it does.
    pub name: String,
    /// How it fared.
    #[serde(flatten)]
    pub figures: Figures,
}

/// The account of a fit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    /// The rule.
    pub rule: RuleKind,
    /// The sources.
    pub sources: Vec<SourceKind>,
    /// The number of examples.
    pub examples: usize,
    /// The number of labels.
    pub labels: usize,
    /// The number of items that the figures were measured on.
    pub held_out: usize,
    /// The model's cut.
    pub cut: Cut,
    /// The gamma of the figures, unless no example was held out.
    pub gamma: Option<f64>,
    /// Whether gamma was chosen as the one of best micro-F1.
    pub gamma_chosen: bool,
    /// The gain of the model at its cut.
    pub gain: Option<f64>,
    /// Its 95% interval.
    pub gain_interval: Option<[f64; 2]>,
    /// The baselines, and last the model itself.
    pub methods: Vec<Method>,
    /// The number of labels that the rule drops.
    pub pruned: usize,
}

impl Curves {
    /// The figures of each method at the gamma in this place of the grid.
    pub(super) fn methods(&self, place: usize) -> Vec<Method> {
        let (gamma, pruning) = self.pruning.0[place];
        [
            ("silence", pruning.silenced()),
            ("no pruning", self.unpruned),
            ("one threshold", self.threshold.0[place].1),
            ("pruning", pruning),
        ]
        .map(|(name, tally)| Method { name: name.into(), figures: tally.figures(gamma) })
        .into()
    }
}
