//! The cut: which of an item's scored candidates are emitted. Figures, predictions, verdicts and
//! explanations all get their answer from [`Selection::decide`].

use crate::Argument::Setting;
use crate::features::Binding;
use crate::labels::{LabelSet, LabelState};
use crate::metrics::Counts;
use crate::rules::ceilings::NEVER_PRUNED;
use crate::rules::promise::Promise;
use crate::rules::prune::prunes;
use crate::sparse::{Entry, Matrix};
use crate::store::Array;
use crate::{Error, Result, message};
use std::borrow::Cow;

/// Where an item's scores come from.
#[derive(Clone, Copy)]
pub(super) enum Scoring {
    /// The probabilities of what the sources propose, who look further if that is under `at_least` labels.
    Probabilities { at_least: usize },
    /// With no rule, the best `limit` (0: all) by the sources' mean strength, or by the only source's own score.
    Unruled { limit: usize },
}

/// What a candidate must pass.
#[derive(Clone)]
pub(super) enum Bar {
    /// It must be among this many best.
    Top(usize),
    /// Its probability and its label's ceiling must reach gamma.
    Probability { gamma: f64, ceilings: Array<f32> },
    /// The paper's rule must keep its label, by these held-out counts.
    Pruning { gamma: f64, counts: Array<Counts> },
}

/// The candidates whose probabilities must be worked out.
#[derive(Clone, Copy)]
pub(super) enum Need {
    All,
    /// Those that reach this one.
    AtLeast(f32),
    /// This many best of those that may be emitted.
    Best(usize),
}

/// Why a candidate is emitted, or is not.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Decision {
    Emitted,
    /// The user banned its label.
    Dropped,
    /// The vocabulary has retired its label.
    Deprecated,
    /// The rule withholds its label from all items.
    Pruned,
    /// It is too unlikely, or too far down.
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
        let deprecated = self.labels.vocabulary.deprecated.iter();
        let learned = deprecated.filter(|&&label| self.labels.examples_of(label) > 0).count();
        self.labels.count(LabelState::Dropped) + learned + self.ids.len() + self.keys.len()
    }

    fn reason(&self, label: u32) -> Decision {
        if self.labels.state(label) == LabelState::Deprecated {
            Decision::Deprecated
        } else {
            Decision::Dropped
        }
    }

    #[inline]
    pub fn has(&self, label: u32) -> bool {
        self.labels.state(label) != LabelState::Active || self.ids.binary_search(&label).is_ok()
    }
}

/// A cut, ready to apply.
#[derive(Clone)]
pub struct Selection {
    pub(super) scoring: Scoring,
    pub(super) bar: Bar,
    pub(super) bans: Bans,
    /// The precision that is promised, if any. Gamma is then only where to start.
    pub(super) precision: Option<f64>,
    /// How many of an item's best withheld labels are given for review.
    pub(super) review: usize,
}

pub(super) fn ceiling(ceilings: &[f32], label: u32) -> f32 {
    ceilings.get(label as usize).copied().unwrap_or(NEVER_PRUNED)
}

impl Selection {
    /// All candidates but those that training banned.
    pub(super) fn everything(scoring: Scoring, labels: &LabelSet) -> Self {
        Self { scoring, bar: Bar::Top(usize::MAX), bans: Bans::new(labels, &[]), precision: None, review: 0 }
    }

    /// The same, with ids for the banned labels that only these items' outside scores have.
    pub(super) fn for_items(&self, binding: &Binding) -> Cow<'_, Self> {
        let mut selection = Cow::Borrowed(self);
        for label in binding.new_labels() {
            if self.bans.keys.binary_search_by(|key| key.as_str().cmp(binding.key(label))).is_ok() {
                selection.to_mut().bans.ids.push(label);
            }
        }
        selection
    }

    /// The same, which also gives each item's next `review` labels under the cut.
    pub fn with_review(self, review: usize) -> Result<Self> {
        let scoring = match (self.scoring, &self.bar) {
            (_, Bar::Pruning { .. }) if review > 0 => {
                let problem = " needs an item's labels in order; give it with the rule `calibrate`, or with ";
                return Err(Error::Settings(message![Setting("review"), problem, Setting("top")]));
            }
            (Scoring::Probabilities { at_least }, Bar::Top(_)) => {
                Scoring::Probabilities { at_least: at_least.saturating_add(review) }
            }
            (Scoring::Unruled { limit }, _) if limit > 0 => {
                Scoring::Unruled { limit: limit.saturating_add(review) }
            }
            (scoring, _) => scoring,
        };
        Ok(Self { scoring, review, ..self })
    }

    /// Its gamma, unless it is a top cut.
    pub fn gamma(&self) -> Option<f64> {
        match self.bar {
            Bar::Top(_) => None,
            Bar::Probability { gamma, .. } | Bar::Pruning { gamma, .. } => Some(gamma),
        }
    }

    /// What it takes to say which labels are emitted and which are given for review.
    pub(super) fn need(&self) -> Need {
        match self.bar {
            Bar::Top(top) => Need::Best(top.saturating_add(self.review)),
            Bar::Probability { gamma, .. } if self.review == 0 => Need::AtLeast(gamma as f32),
            _ => Need::All,
        }
    }

    /// Its promise, with no labels yet, if it makes one.
    pub(super) fn promise(&self) -> Option<Promise> {
        Some(Promise::new(self.precision?, self.gamma()?))
    }

    /// Adds to its promise some labels that it emits.
    pub(super) fn add_to(&self, promise: &mut Promise, labels: &[Entry]) {
        let Bar::Probability { ceilings, .. } = &self.bar else { return };
        for label in labels {
            promise.add(label.value, label.value.min(ceiling(ceilings, label.id)));
        }
    }

    /// The same at the gamma that a promise has settled on.
    pub(super) fn settled(&self, settled: f64) -> Self {
        let mut selection = Self { precision: None, ..self.clone() };
        if let Bar::Probability { gamma, .. } = &mut selection.bar {
            *gamma = settled;
        }
        selection
    }

    /// The selection that keeps any promise on these candidates alone.
    pub(super) fn keeping_promise(&self, candidates: &[Entry]) -> Cow<'_, Self> {
        let Some(mut promise) = self.promise() else { return Cow::Borrowed(self) };
        let mut emitted = candidates.to_vec();
        self.cut(&mut emitted);
        self.add_to(&mut promise, &emitted);
        Cow::Owned(self.settled(promise.gamma()))
    }

    /// Decides on a candidate, when `ahead` better ones are emitted.
    #[inline]
    pub(super) fn decide(&self, label: Entry, ahead: usize) -> Decision {
        let is_pruned =
            |counts: &[Counts], gamma| counts.get(label.index()).is_some_and(|&counts| prunes(counts, gamma));
        match &self.bar {
            _ if self.bans.has(label.id) => self.bans.reason(label.id),
            Bar::Top(top) if ahead >= *top => Decision::Withheld,
            Bar::Probability { gamma, ceilings } if ceiling(ceilings, label.id) < *gamma as f32 => {
                Decision::Pruned
            }
            Bar::Probability { gamma, .. } if label.value < *gamma as f32 => Decision::Withheld,
            Bar::Pruning { gamma, counts } if is_pruned(counts, *gamma) => Decision::Pruned,
            _ => Decision::Emitted,
        }
    }

    /// The labels of a ranking, which is best first, that are given for review.
    pub(super) fn to_review(&self, ranking: &[Entry]) -> Vec<Entry> {
        let mut ahead = 0;
        let is_withheld = |&label: &Entry| {
            let decision = self.decide(label, ahead);
            ahead += usize::from(decision == Decision::Emitted);
            decision == Decision::Withheld
        };
        ranking.iter().copied().filter(is_withheld).take(self.review).collect()
    }

    /// Leaves in a ranking, which is best first, only what is emitted.
    pub(super) fn cut(&self, ranking: &mut Vec<Entry>) {
        let mut ahead = 0;
        ranking.retain(|&label| {
            let is_emitted = self.decide(label, ahead) == Decision::Emitted;
            ahead += usize::from(is_emitted);
            is_emitted
        });
    }

    /// What is emitted of each of some rankings.
    pub(super) fn cut_all(&self, rankings: &Matrix) -> Matrix {
        Matrix::from_fn((rankings.height(), rankings.width()), |item, ranking| {
            ranking.extend_from_slice(rankings.row(item));
            self.cut(ranking);
        })
    }
}
