//! Notices files of outside scores that come in another order than in training.
//!
//! A file that is merely unlike its classifier's proves nothing, since items drift. Files are out of
//! order only if each of them is clearly more like another classifier's, and they fill each other's
//! positions.

use super::saved::Model;
use crate::items::Items;
use crate::sources::Fitted;
use crate::sources::score_profile::ScoreSample;
use crate::sources::scores::{Likeness, Outside};

/// Fewer items than this may all be of one odd kind.
const FEWEST_ITEMS: usize = 30;
/// A gap between two distances that counts for nothing, however many items show it.
const DRIFT: f64 = 0.1;
/// A distribution measured on n items is off by more than this over √n less than once in a thousand
/// times (the Dvoretzky–Kiefer–Wolfowitz inequality).
const CHANCE: f64 = 2.0;
/// A file is like another classifier's only if it is this many times nearer to that than to its own.
const NEARER: f64 = 2.0;

/// Whether some trait speaks clearly for the `other` classifier, and none for the file's `own`.
fn is_clearly_other(own: &Likeness, other: &Likeness) -> bool {
    let items = own.items.min(other.items);
    if items < FEWEST_ITEMS {
        return false;
    }
    let margin = DRIFT + CHANCE / (items as f64).sqrt();
    let traits = || own.distances.iter().zip(&other.distances);
    let speaks_for_other = traits().any(|(&own, &other)| own - other > margin && own > NEARER * other);
    let speaks_for_own = traits().any(|(&own, &other)| other - own > margin);
    speaks_for_other && !speaks_for_own
}

/// The positions that suit the file in `position` clearly better, the best first.
fn better_positions(file: &ScoreSample, position: usize, classifiers: &[&Outside]) -> Vec<usize> {
    let likenesses: Vec<_> = classifiers.iter().map(|classifier| classifier.likeness(file)).collect();
    let is_better = |&other: &usize| is_clearly_other(&likenesses[position], &likenesses[other]);
    let mut better: Vec<_> = (0..classifiers.len()).filter(is_better).collect();
    let distance = |position: usize| likenesses[position].distances.iter().sum::<f64>();
    better.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
    better
}

/// For each position the file that belongs there, if some files move and each finds a vacant one.
fn rearranged(better: &[Vec<usize>]) -> Option<Vec<usize>> {
    let files = 0..better.len();
    let mut order: Vec<_> = files.clone().map(|file| better[file].is_empty().then_some(file)).collect();
    let mut moving: Vec<_> = files.filter(|&file| !better[file].is_empty()).collect();
    if moving.is_empty() {
        return None;
    }
    // A file with one choice must not find it taken by a file that had several.
    moving.sort_by_key(|&file| better[file].len());
    for file in moving {
        let &vacant = better[file].iter().find(|&&position| order[position].is_none())?;
        order[vacant] = Some(file);
    }
    order.into_iter().collect()
}

impl Model {
    /// If the items' files of scores are clearly out of order, their indices in the order of training.
    pub fn right_score_order(&self, items: &Items) -> Option<Vec<usize>> {
        let mut classifiers = Vec::new();
        for source in &self.predictor.sources {
            if let Fitted::Scores(classifier) = source {
                classifiers.push(classifier);
            }
        }
        if classifiers.len() < 2 || classifiers.len() != items.scores.len() {
            return None;
        }
        let samples = items.scores.iter().map(|file| ScoreSample::new(file, items.len()));
        let better: Vec<_> = samples
            .enumerate()
            .map(|(position, file)| better_positions(&file, position, &classifiers))
            .collect();
        rearranged(&better)
    }
}
