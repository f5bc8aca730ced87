//! All measures of one set of predictions.

use super::bands::{Band, BandCounts};
use super::changes::PairCounts;
use super::counts::Counts;
use super::judged::Judged;
use super::ranking::{Propensity, Ranking, inverse_propensities};
use super::tally::{Figures, Tally, share};
use crate::sparse::Matrix;
use serde::Serialize;

/// The result of [`evaluate`].
#[derive(Debug, Serialize)]
pub struct Evaluation {
    /// The number of items judged.
    pub items: usize,
    /// Measures of the emitted sets.
    #[serde(flatten)]
    pub figures: Figures,
    /// The mean F1 of the labels that are true or predicted for some item.
    pub macro_f1: f64,
    /// Measures of the rankings.
    #[serde(flatten)]
    pub ranking: Ranking,
    /// The paired difference from a baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Difference>,
    /// Results by how often a label occurred in training.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_frequency: Vec<Band>,
}

/// The predictions minus a baseline, on the same items.
#[derive(Debug, Serialize)]
pub struct Difference {
    /// The baseline's own figures.
    #[serde(flatten)]
    pub figures: Figures,
    /// The difference in loss; below 0 the predictions are better.
    pub loss_difference: f64,
    /// Its 95% interval.
    pub loss_difference_interval: [f64; 2],
    /// The difference in gain.
    pub gain_difference: f64,
    /// Its 95% interval.
    pub gain_difference_interval: [f64; 2],
    /// The pairs that only the predictions have.
    pub added: PairCounts,
    /// The pairs that only the baseline has.
    pub removed: PairCounts,
}

fn difference(judged: &Judged, baseline: &Judged, gamma: f64) -> Difference {
    let mut paired = Tally::default();
    for item in 0..judged.items() {
        let count = |judged: &Judged, is_true| {
            judged.of(item).filter(|label| label.is_true == is_true).count() as f64
        };
        let more = |is_true| count(judged, is_true) - count(baseline, is_true);
        paired.add(&Tally::of_item(more(true), more(false), judged.true_labels(item).into()));
    }
    let loss = paired.loss_difference(gamma);
    let gain = paired.gain_estimate(gamma);
    Difference {
        figures: baseline.tally().figures(gamma),
        loss_difference: loss.value,
        loss_difference_interval: paired.interval(loss),
        gain_difference: gain.value,
        gain_difference_interval: paired.interval(gain),
        added: PairCounts::only_in(judged, baseline),
        removed: PairCounts::only_in(baseline, judged),
    }
}

fn macro_f1(outcomes: &[Counts], truths: &[u32]) -> f64 {
    let mut sum = 0.0;
    let mut labels = 0.0;
    for (outcome, &truths) in outcomes.iter().zip(truths) {
        if truths + outcome.predicted() > 0 {
            sum += 2.0 * f64::from(outcome.tp) / f64::from(truths + outcome.predicted());
            labels += 1.0;
        }
    }
    share(sum, labels)
}

/// Measures predictions that were `judged` by `truth`. `training` holds the labels of the training
/// examples. All must share one label set.
pub fn evaluate(
    truth: &Matrix,
    judged: &Judged,
    baseline: Option<&Judged>,
    training: Option<&Matrix>,
    propensity: Propensity,
    gamma: f64,
) -> Evaluation {
    let outcomes = Counts::of_all(judged);
    let truths = truth.column_counts(truth.all_rows());
    let mut weights = None;
    let mut by_frequency = Vec::new();
    if let Some(training) = training {
        let examples = training.column_counts(training.all_rows());
        weights = Some(inverse_propensities(&examples, training.height(), propensity));
        by_frequency =
            BandCounts { outcomes: &outcomes, truths: &truths, examples: &examples, held_out: false }
                .bands(gamma);
    }
    Evaluation {
        items: truth.height(),
        figures: judged.tally().figures(gamma),
        macro_f1: macro_f1(&outcomes, &truths),
        ranking: Ranking::new(judged, truth, weights.as_deref()),
        baseline: baseline.map(|baseline| difference(judged, baseline, gamma)),
        by_frequency,
    }
}
