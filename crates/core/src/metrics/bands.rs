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

/// The results of a vocabulary's labels, and of the others. A group with no label true or predicted has none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LabelGroups {
    /// Its labels that had an example to learn from.
    pub with_examples: Option<Band>,
    /// Its labels that had none.
    pub without_examples: Option<Band>,
    /// The labels that it lacks.
    pub unlisted: Option<Band>,
}

impl LabelGroups {
    /// The groups that have results, each in words.
    pub fn described(&self) -> Vec<(&'static str, &Band)> {
        let groups = [
            ("with examples", &self.with_examples),
            ("without examples", &self.without_examples),
            ("not in the vocabulary", &self.unlisted),
        ];
        groups.into_iter().filter_map(|(name, band)| Some((name, band.as_ref()?))).collect()
    }
}

impl Sums {
    fn band(self, examples: String, gamma: f64) -> Option<Band> {
        let Self { labels, truths, right, wrong } = self;
        let tally = Tally::of_item(right as f64, wrong as f64, truths as f64);
        (labels > 0).then(|| Band {
            examples,
            labels,
            truths,
            predicted: right + wrong,
            precision: tally.precision(),
            recall: tally.recall(),
            gain: tally.gain(gamma),
        })
    }
}

impl BandCounts<'_> {
    /// The sums of the groups that `group_of` gives for a label and its examples to learn from.
    fn sums<const GROUPS: usize>(&self, group_of: impl Fn(u32, u32) -> usize) -> [Sums; GROUPS] {
        let mut sums = [Sums::default(); GROUPS];
        let labels = (0..).zip(self.outcomes).zip(self.truths).zip(self.examples);
        for (((label, outcome), &truths), &examples) in labels {
            let when_true = group_of(label, examples.saturating_sub(self.held_out.into()));
            sums[when_true].labels += u64::from(truths > 0);
            sums[when_true].truths += u64::from(truths);
            sums[when_true].right += u64::from(outcome.tp);

            let when_false = group_of(label, examples);
            let is_counted = truths > 0 && when_true == when_false;
            sums[when_false].labels += u64::from(outcome.fp > 0 && !is_counted);
            sums[when_false].wrong += u64::from(outcome.fp);
        }
        sums
    }

    /// The bands that have any label.
    pub fn bands(&self, gamma: f64) -> Vec<Band> {
        let sums: [Sums; STARTS.len()] = self.sums(|_, examples| band_of(examples));
        sums.into_iter().enumerate().filter_map(|(band, sums)| sums.band(range_of(band), gamma)).collect()
    }

    /// The results by whether a vocabulary `lists` a label, and whether it had examples.
    pub fn groups(&self, lists: impl Fn(u32) -> bool, gamma: f64) -> LabelGroups {
        let [unlisted, without, with] = self.sums(|label, examples| match (lists(label), examples) {
            (false, _) => 0,
            (true, 0) => 1,
            (true, _) => 2,
        });
        LabelGroups {
            with_examples: with.band("1+".into(), gamma),
            without_examples: without.band("0".into(), gamma),
            unlisted: unlisted.band("0+".into(), gamma),
        }
    }
}
