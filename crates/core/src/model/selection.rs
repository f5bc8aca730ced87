//! The cut: which of an item's scored candidates are emitted. Figures, predictions and explanations
//! all get their answer from [`Selection::decide`].

use crate::features::Binding;
use crate::labels::{LabelSet, LabelState};
use crate::metrics::Counts;
use crate::rules::prune::prunes;
use crate::sparse::{Entry, Matrix};
use crate::store::Array;

/// Where an item's scores come from.
#[derive(Clone, Copy)]
pub(super) enum Scoring {
    /// The probabilities of what the sources propose when each gives this many labels.
    Probabilities { depth: usize },
    /// This many (0: all) of the first source's own scores.
    FirstSource { limit: usize },
}

/// What a candidate must pass.
#[derive(Clone)]
pub(super) enum Bar {
    /// It must be among this many best.
    Top(usize),
    /// Its probability must reach gamma. Where a promised precision was not measured, it must keep that on its own.
    Probability { gamma: f64, promise: Option<f64> },
    /// The paper's rule must keep its label, by these held-out counts.
    Verdict { gamma: f64, counts: Array<Counts> },
}

/// Why a candidate is emitted, or is not.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Decision {
    Emitted,
    /// The user banned its label.
    Dropped,
    /// It does not pass the bar.
    Withheld,
}

/// The labels that are never emitted.
#[derive(Clone)]
pub(super) struct Bans {
    /// Those of training are among its states.
    labels: LabelSet,
    /// Further ones, in rising order.
    ids: Vec<u32>,
    /// Further ones that the model lacks and outside scores may bring, in rising order.
    keys: Vec<String>,
}

impl Bans {
    pub fn new(labels: &LabelSet, further: &[String]) -> Self {
        let mut bans = Self { labels: labels.clone(), ids: Vec::new(), keys: Vec::new() };
        for key in further {
            match labels.keys.find(key) {
                Some(label) => bans.ids.push(label),
                None => bans.keys.push(key.clone()),
            }
        }
        bans.ids.sort_unstable();
        bans.keys.sort_unstable();
        bans
    }

    pub fn len(&self) -> usize {
        self.labels.count(LabelState::Dropped) + self.ids.len() + self.keys.len()
    }

    #[inline]
    fn has(&self, binding: &Binding, label: u32) -> bool {
        if label as usize >= self.labels.len() {
            return self.keys.binary_search_by(|key| key.as_str().cmp(binding.key(label))).is_ok();
        }
        self.labels.state(label) != LabelState::Active || self.ids.binary_search(&label).is_ok()
    }
}

/// A cut, ready to apply.
#[derive(Clone)]
pub struct Selection {
    pub(super) scoring: Scoring,
    pub(super) bar: Bar,
    pub(super) bans: Bans,
}

impl Selection {
    /// All candidates but those that training banned.
    pub(super) fn everything(scoring: Scoring, labels: &LabelSet) -> Self {
        Self { scoring, bar: Bar::Top(usize::MAX), bans: Bans::new(labels, &[]) }
    }

    /// The gamma for these items, unless it is a top cut.
    pub(super) fn gamma(&self, binding: &Binding) -> Option<f64> {
        match self.bar {
            Bar::Top(_) => None,
            Bar::Probability { gamma, promise: Some(promise) } if binding.lacks_an_input() => {
                Some(gamma.max(promise))
            }
            Bar::Probability { gamma, .. } | Bar::Verdict { gamma, .. } => Some(gamma),
        }
    }

    /// Decides on a candidate, when `ahead` better ones are emitted.
    #[inline]
    pub(super) fn decide(&self, binding: &Binding, label: Entry, ahead: usize) -> Decision {
        if self.bans.has(binding, label.id) {
            return Decision::Dropped;
        }
        let passes = match &self.bar {
            Bar::Top(top) => ahead < *top,
            Bar::Probability { .. } => self.gamma(binding).is_none_or(|gamma| label.value >= gamma as f32),
            Bar::Verdict { gamma, counts } => {
                !counts.get(label.index()).is_some_and(|&counts| prunes(counts, *gamma))
            }
        };
        if passes { Decision::Emitted } else { Decision::Withheld }
    }

    /// Leaves in a ranking, which is best first, only what is emitted.
    pub(super) fn cut(&self, binding: &Binding, ranking: &mut Vec<Entry>) {
        let mut ahead = 0;
        ranking.retain(|&label| {
            let is_emitted = self.decide(binding, label, ahead) == Decision::Emitted;
            ahead += usize::from(is_emitted);
            is_emitted
        });
    }

    /// What is emitted of each of some rankings.
    pub(super) fn cut_all(&self, binding: &Binding, rankings: &Matrix) -> Matrix {
        Matrix::from_fn((rankings.height(), rankings.width()), |item, ranking| {
            ranking.extend_from_slice(rankings.row(item));
            self.cut(binding, ranking);
        })
    }
}
