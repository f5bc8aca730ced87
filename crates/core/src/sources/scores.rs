//! An outside classifier's predictions, as a source. There is one for each file.
//!
//! Scores may be on any scale, so the rule sees their rank among the examples' scores.

use super::{Measure, Scorer, Slate, Source, Training};
use crate::features::Item;
use crate::items::Items;
use crate::sparse::Entry;
use crate::{Input, Result};
use serde::{Deserialize, Serialize};

/// One file's place among the outside scores, and their spread.
#[derive(Serialize, Deserialize)]
pub struct Outside {
    file: usize,
    /// Rising scores, each with the share of all scores that lie below it.
    quantiles: Vec<(f32, f32)>,
}

impl Outside {
    fn quantile(&self, score: f32) -> f32 {
        let above = self.quantiles.partition_point(|&(known, _)| known < score);
        match (above.checked_sub(1).map(|below| self.quantiles[below]), self.quantiles.get(above).copied()) {
            (Some((low, from)), Some((high, to))) => {
                from + (to - from)
                    * ((f64::from(score) - f64::from(low)) / (f64::from(high) - f64::from(low))) as f32
            }
            (Some((_, share)), None) | (None, Some((_, share))) => share,
            (None, None) => 0.5,
        }
    }

    fn of<'a>(&self, item: &'a Item) -> &'a [Entry] {
        item.scores.get(self.file).map_or(&[], Vec::as_slice)
    }
}

impl Source for Outside {
    const INPUTS: &[Input] = &[Input::Scores];
    const MEASURES: &[Measure] = &[
        Measure::linear("quantile"),
        Measure::log("odds", 0.01),
        Measure::log("best odds", 0.01),
        Measure::log("labels scored", 1.0),
    ];

    fn copies(items: &Items) -> usize {
        items.scores.len()
    }

    fn fit(training: &Training) -> Result<Self> {
        // No label is read, so all folds can and do get the same scale.
        let rows = training.items.scores[training.copy].ranked.rows().take(training.truth.height());
        let mut scores: Vec<f32> = rows.flatten().map(|label| label.value).collect();
        scores.sort_unstable_by(f32::total_cmp);
        let (mut quantiles, mut above) = (Vec::new(), 1);
        // The steps are finest among the highest scores, where the decisions are.
        while !scores.is_empty() {
            let score = scores[scores.len().saturating_sub(above)];
            let middle = scores.partition_point(|&other| other < score)
                + scores.partition_point(|&other| other <= score);
            quantiles.push((score, middle as f32 / (2 * scores.len()) as f32));
            if above >= scores.len() {
                break;
            }
            above += 1 + above / 16;
        }
        quantiles.reverse();
        quantiles.dedup();
        Ok(Self { file: training.copy, quantiles })
    }

    fn fits(&self, _labels: usize) -> bool {
        self.quantiles.is_sorted_by(|a, b| a.0 < b.0)
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(self)
    }
}

impl Scorer for &Outside {
    fn rank(&mut self, item: &Item, limit: usize, ranking: &mut Vec<Entry>) {
        ranking.extend(self.of(item).iter().take(if limit == 0 { usize::MAX } else { limit }));
    }

    fn strength(&self, score: f32) -> f32 {
        self.quantile(score).powi(4)
    }

    fn describe(&mut self, item: &Item, slate: &mut Slate) {
        let (scores, odds) = (self.of(item), |quantile: f32| quantile / (1.001 - quantile));
        let best = scores.first().map_or(0.0, |best| odds(self.quantile(best.value)));
        slate.fill(|_| [0.0, 0.0, best, scores.len() as f32]);
        for label in scores {
            if let Some(place) = slate.place(label.id) {
                let quantile = self.quantile(label.value);
                *slate.row(place) = [1.0 + quantile, odds(quantile)];
            }
        }
    }
}
