//! All measures of one set of predictions.

use super::ranking::inverse_propensities;
use super::{Counts, Figures, Ranking, Tally, Trial, share};
use crate::sparse::Matrix;
use serde::{Deserialize, Serialize};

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
}

/// The labels with a similar number of training examples.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Band {
    /// The range of that number, such as `2-4`.
    pub examples: String,
    /// How many such labels are true or predicted for some item.
    pub labels: u64,
    /// How often they are true.
    pub truths: u64,
    /// How often they are predicted.
    pub predicted: u64,
    /// Their precision.
    pub precision: f64,
    /// Their recall.
    pub recall: f64,
    /// Their gain.
    pub gain: f64,
}

impl Band {
    /// Sorts labels into bands by `trained`, their counts in training. `truths` are their counts
    /// among the judged items. If those are `held_out` examples, an item's true labels had one
    /// example fewer to be learned from.
    pub fn split(
        counts: &[Counts],
        truths: &[u32],
        trained: &[u32],
        held_out: bool,
        gamma: f64,
    ) -> Vec<Band> {
        const BANDS: [(u32, &str); 6] =
            [(0, "0"), (1, "1"), (2, "2-4"), (5, "5-19"), (20, "20-99"), (100, "100+")];
        let mut sums = [[0u64; 4]; BANDS.len()];
        for ((counts, &truths), &trained) in counts.iter().zip(truths).zip(trained) {
            let band = |examples: u32| BANDS.partition_point(|&(least, _)| least <= examples) - 1;
            let (if_true, if_false) = (band(trained.saturating_sub(held_out.into())), band(trained));
            let counted_again = counts.fp > 0 && (truths == 0 || if_true != if_false);
            for (band, terms) in [
                (if_true, [(truths > 0).into(), truths, counts.tp, 0]),
                (if_false, [counted_again.into(), 0, 0, counts.fp]),
            ] {
                sums[band].iter_mut().zip(terms).for_each(|(sum, term)| *sum += u64::from(term));
            }
        }
        let band = |((_, name), [labels, truths, tp, fp]): (&(u32, &str), [u64; 4])| {
            let tally = Tally::of_item(tp as f64, fp as f64, truths as f64);
            let (precision, recall, gain) = (tally.precision(), tally.recall(), tally.gain(gamma));
            Band { examples: name.to_string(), labels, truths, predicted: tp + fp, precision, recall, gain }
        };
        BANDS.iter().zip(sums).map(band).filter(|band| band.labels > 0).collect()
    }
}

fn difference(trial: &Trial, baseline: &Trial, truth: &Matrix, gamma: f64) -> Difference {
    let mut paired = Tally::default();
    for (item, labels) in truth.rows().enumerate() {
        let count =
            |trial: &Trial, wanted| trial.judged(item).filter(|&(_, hit)| hit == wanted).count() as f64;
        let more = |wanted| count(trial, wanted) - count(baseline, wanted);
        paired.add(&Tally::of_item(more(true), more(false), labels.len() as f64), 1.0);
    }
    let [(loss_difference, loss_difference_interval), (gain_difference, gain_difference_interval)] =
        paired.differences(gamma);
    let figures = baseline.tally(0).figures(gamma);
    Difference {
        figures,
        loss_difference,
        loss_difference_interval,
        gain_difference,
        gain_difference_interval,
    }
}

/// Measures the predictions of `trial`, which were judged by `truth`. `training` holds the labels
/// of the training examples. All must share one label set.
pub fn evaluate(
    truth: &Matrix,
    trial: &Trial,
    baseline: Option<&Trial>,
    training: Option<&Matrix>,
    gamma: f64,
) -> Evaluation {
    let (counts, truths) = (Counts::of_all(trial), truth.column_counts(truth.all_rows()));
    let f1s: Vec<f64> = (counts.iter().zip(&truths))
        .filter(|&(counts, &truths)| truths + counts.predicted() > 0)
        .map(|(counts, &truths)| 2.0 * f64::from(counts.tp) / f64::from(truths + counts.predicted()))
        .collect();
    let trained = training.map(|training| (training.column_counts(training.all_rows()), training.height()));
    let weights = trained.as_ref().map(|(counts, examples)| inverse_propensities(counts, *examples));
    Evaluation {
        items: truth.height(),
        figures: trial.tally(0).figures(gamma),
        macro_f1: share(f1s.iter().sum(), f1s.len() as f64),
        ranking: Ranking::new(trial, truth, weights.as_deref()),
        baseline: baseline.map(|baseline| difference(trial, baseline, truth, gamma)),
        by_frequency: trained
            .map_or(Vec::new(), |(trained, _)| Band::split(&counts, &truths, &trained, false, gamma)),
    }
}
