//! Results by how many examples a label has.

use super::counts::Counts;
use super::tally::Tally;
use serde::{Deserialize, Serialize};

/// The fewest examples of each band.
const STARTS: [u32; 6] = [0, 1, 2, 5, 20, 100];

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

/// What is known of each label, to sort it into a band.
pub struct BandCounts<'a> {
    /// How it fared.
    pub outcomes: &'a [Counts],
    /// The judged items that have it.
    pub truths: &'a [u32],
    /// The training examples that have it.
    pub examples: &'a [u32],
    /// Whether the judged items are among those examples. An item's true labels then had one
    /// example fewer to be learned from.
    pub held_out: bool,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    labels: u64,
    truths: u64,
    right: u64,
    wrong: u64,
}

fn band_of(examples: u32) -> usize {
    STARTS.partition_point(|&start| start <= examples) - 1
}

fn range_of(band: usize) -> String {
    let start = STARTS[band];
    match STARTS.get(band + 1) {
        None => format!("{start}+"),
        Some(&next) if next == start + 1 => start.to_string(),
        Some(next) => format!("{start}-{}", next - 1),
    }
}

impl BandCounts<'_> {
    /// The bands that have any label.
    pub fn bands(&self, gamma: f64) -> Vec<Band> {
        let mut sums = [Sums::default(); STARTS.len()];
        for ((outcome, &truths), &examples) in self.outcomes.iter().zip(self.truths).zip(self.examples) {
            let when_true = band_of(examples.saturating_sub(self.held_out.into()));
            sums[when_true].labels += u64::from(truths > 0);
            sums[when_true].truths += u64::from(truths);
            sums[when_true].right += u64::from(outcome.tp);

            let when_false = band_of(examples);
            let is_counted = truths > 0 && when_true == when_false;
            sums[when_false].labels += u64::from(outcome.fp > 0 && !is_counted);
            sums[when_false].wrong += u64::from(outcome.fp);
        }
        let band = |(band, Sums { labels, truths, right, wrong })| {
            let tally = Tally::of_item(right as f64, wrong as f64, truths as f64);
            Band {
                examples: range_of(band),
                labels,
                truths,
                predicted: right + wrong,
                precision: tally.precision(),
                recall: tally.recall(),
                gain: tally.gain(gamma),
            }
        };
        sums.into_iter().enumerate().filter(|(_, sums)| sums.labels > 0).map(band).collect()
    }
}
