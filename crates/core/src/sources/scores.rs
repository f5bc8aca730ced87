//! An outside classifier's predictions, as a source. There is one for each file.
//!
//! Scores may be on any scale, so the rule sees their rank among the examples' scores.

use super::score_profile::{ScoreProfile, ScoreSample};
use super::source::{Findings, Material, Request, Scorer, Source, Training};
use crate::evidence::{CandidatePool, Part, measures};
use crate::features::Item;
use crate::sparse::Entry;
use crate::{Input, Result};
use serde::{Deserialize, Serialize};

/// Each saved quantile lies this fraction further from the top than the last, so the steps are
/// finest among the highest scores, where the decisions are.
const STEP_DIVISOR: usize = 16;
/// Most of a classifier's proposals are wrong, so a quantile is raised to this to look like a probability.
const STRENGTH_POWER: i32 = 4;
/// Just above the highest quantile, so that its odds are finite.
const ABOVE_ALL: f32 = 1.001;

measures! {
    /// What one outside classifier says of a label.
    pub struct ScoreMeasures {
        /// 1 plus its score's quantile, or 0 if it has no score.
        quantile: "quantile", LINEAR;
        odds: "odds", log(0.01);
        best_odds: "best odds", log(0.01);
        labels_scored: "labels scored", log(1.0);
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Quantile {
    score: f32,
    /// The share of all scores that lie below it.
    share: f32,
}

/// One file's index among the outside scores, and their spread.
#[derive(Serialize, Deserialize)]
pub struct Outside {
    file: usize,
    /// By rising score.
    quantiles: Vec<Quantile>,
    /// Models of format 1 have none.
    #[serde(default)]
    profile: Option<Box<ScoreProfile>>,
}

/// How like a classifier's scores in training some others are.
pub struct Likeness {
    /// The items behind the smaller side of the comparison, as far as that is known.
    pub items: usize,
    /// For each trait that the model saved, a distance from 0 to 1.
    pub distances: Vec<f64>,
}

/// The share of the rising `scores` that lie below `score`, where a tie counts half.
fn share_below(scores: &[f32], score: f32) -> f32 {
    let below = scores.partition_point(|&other| other < score);
    let not_above = scores.partition_point(|&other| other <= score);
    (below + not_above) as f32 / (2 * scores.len().max(1)) as f32
}

fn quantiles(mut scores: Vec<f32>) -> Vec<Quantile> {
    scores.sort_unstable_by(f32::total_cmp);
    let mut quantiles = Vec::new();
    let mut from_top = 1;
    while let Some(&score) = scores.get(scores.len().saturating_sub(from_top)) {
        quantiles.push(Quantile { score, share: share_below(&scores, score) });
        if from_top >= scores.len() {
            break;
        }
        from_top += 1 + from_top / STEP_DIVISOR;
    }
    quantiles.reverse();
    quantiles.dedup();
    quantiles
}

impl Outside {
    /// Compares a sample of some file with the scores in training.
    pub fn likeness(&self, sample: &ScoreSample) -> Likeness {
        let gap = |known: &Quantile| (known.share - share_below(&sample.scores, known.score)).abs();
        let scale_distance = self.quantiles.iter().map(gap).fold(0.0, f32::max);
        let items = if self.quantiles.is_empty() { 0 } else { sample.profile.items() };
        let mut likeness = Likeness { items, distances: vec![scale_distance.into()] };
        if let Some(profile) = &self.profile {
            likeness.items = items.min(profile.items());
            likeness.distances.push(profile.length_distance(&sample.profile));
            likeness.distances.push(profile.label_distance(&sample.profile));
        }
        likeness
    }

    fn quantile(&self, score: f32) -> f32 {
        let above = self.quantiles.partition_point(|known| known.score < score);
        match (self.quantiles[..above].last(), self.quantiles.get(above)) {
            (Some(low), Some(high)) => {
                let gap = f64::from(high.score) - f64::from(low.score);
                let between = (f64::from(score) - f64::from(low.score)) / gap;
                low.share + (high.share - low.share) * between as f32
            }
            (Some(end), None) | (None, Some(end)) => end.share,
            (None, None) => 0.5,
        }
    }

    fn scores_of<'a>(&self, item: &'a Item) -> &'a [Entry] {
        item.scores.get(self.file).map_or(&[], Vec::as_slice)
    }
}

impl Source for Outside {
    type Measures = ScoreMeasures;
    const INPUTS: &[Input] = &[Input::Scores];

    fn copies(material: &Material) -> usize {
        material.items.scores.len()
    }

    fn fit(training: &Training) -> Result<Self> {
        // No label is read, so all folds can and do get the same scale.
        let file = &training.items.scores[training.copy];
        let examples = training.truth.height();
        let rows = file.ranked.rows().take(examples);
        let scores = rows.flatten().map(|label| label.value).collect();
        let profile = ScoreSample::new(file, examples).profile;
        Ok(Self { file: training.copy, quantiles: quantiles(scores), profile: Some(profile.into()) })
    }

    fn is_valid(&self, _labels: usize) -> bool {
        self.quantiles.is_sorted_by(|a, b| a.score < b.score)
    }

    fn strength(&self, score: f32) -> f32 {
        self.quantile(score).powi(STRENGTH_POWER)
    }

    fn scorer(&self) -> Box<dyn Scorer + '_> {
        Box::new(self)
    }
}

impl Scorer for &Outside {
    fn propose(&mut self, request: Request, ranking: &mut Vec<Entry>) -> &mut dyn Findings {
        let limit = if request.limit == 0 { usize::MAX } else { request.limit };
        ranking.extend(self.scores_of(request.item).iter().take(limit));
        self
    }
}

impl Findings for &Outside {
    fn describe(&mut self, item: &Item, pool: &CandidatePool, _whole: &CandidatePool, part: Part) {
        let odds = |quantile: f32| quantile / (ABOVE_ALL - quantile);
        let scores = self.scores_of(item);
        let best_odds = scores.first().map_or(0.0, |best| odds(self.quantile(best.value)));
        let mut rows = part.typed::<ScoreMeasures>();
        for slot in 0..pool.candidates().len() {
            rows[slot].best_odds = best_odds;
            rows[slot].labels_scored = scores.len() as f32;
        }
        for label in scores {
            let Some(slot) = pool.slot(label.id) else { continue };
            let quantile = self.quantile(label.value);
            rows[slot].quantile = 1.0 + quantile;
            rows[slot].odds = odds(quantile);
        }
    }
}
