//! What a fit found, all of it measured on decisions that did not see the item's labels.

use super::Settings;
use crate::items::Items;
use crate::metrics::{Band, Curve, Figures, Tally, Trial, share};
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
    /// The rule `calibrate`, if that is the model's.
    pub calibrated: Option<Curve>,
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
    /// Whether the figures come from validation items rather than held-out examples.
    pub validated: bool,
    /// What the examples are like.
    pub traits: Traits,
    /// Stated against real precision.
    pub reliability: Vec<Reliability>,
    /// The results by a label's number of examples.
    pub by_frequency: Vec<Band>,
}

impl Summary {
    /// The summary of a model that has not been judged. `frequencies` are the labels' example counts.
    pub(super) fn new(
        settings: &Settings,
        sources: Vec<SourceKind>,
        examples: usize,
        frequencies: &[u32],
        traits: Traits,
    ) -> Self {
        let candidates = Some(settings.candidates_for(None, 0)).filter(|&limit| limit > 0);
        Self {
            rule: settings.rule,
            sources,
            examples,
            labels: frequencies.iter().filter(|&&count| count > 0).count(),
            held_out: 0,
            cut: settings.cut.unwrap_or(Cut::Top(candidates.unwrap_or(frequencies.len()))),
            gamma: None,
            gamma_chosen: false,
            gain: None,
            gain_interval: None,
            methods: Vec::new(),
            pruned: 0,
            validated: false,
            traits,
            reliability: Vec::new(),
            by_frequency: Vec::new(),
        }
    }
}

/// What a group of items is like. Figures measured on one group hold only for groups like it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Traits {
    /// Edges per item, if there is a graph.
    pub degree: Option<f64>,
    /// Bytes of text per item, if there are texts.
    pub length: Option<f64>,
}

impl Traits {
    /// The traits of the items in `rows`.
    pub fn of(items: &Items, rows: std::ops::Range<usize>) -> Self {
        let mean = |size: &dyn Fn(usize) -> usize| {
            share(rows.clone().map(size).sum::<usize>() as f64, rows.len() as f64)
        };
        Self {
            degree: items.graph.as_ref().map(|graph| mean(&|row| graph.edges.span(row).len())),
            length: items.texts.as_ref().map(|texts| mean(&|row| texts.get(row).len())),
        }
    }
}

/// The candidates whose probabilities lie within one tenth.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Reliability {
    /// Their number.
    pub candidates: usize,
    /// Their mean probability.
    pub stated: f64,
    /// The share of them that are true.
    pub real: f64,
}

impl Reliability {
    pub(super) fn of(trial: &Trial) -> Vec<Self> {
        let mut tenths = [[0.0; 3]; 10];
        for (label, hit) in (0..trial.items()).flat_map(|item| trial.judged(item)) {
            let [count, stated, real] = &mut tenths[((label.value * 10.0) as usize).min(9)];
            (*count, *stated, *real) =
                (*count + 1.0, *stated + f64::from(label.value), *real + f64::from(u8::from(hit)));
        }
        let filled = tenths.into_iter().filter(|[count, ..]| *count > 0.0);
        filled
            .map(|[count, stated, real]| Self {
                candidates: count as usize,
                stated: stated / count,
                real: real / count,
            })
            .collect()
    }
}

impl Curves {
    /// The curve of the model's own rule.
    pub fn own(&self) -> &Curve {
        self.calibrated.as_ref().unwrap_or(&self.pruning)
    }

    /// The name and the tally of each method at the gamma in this place of the grid.
    pub fn tallies(&self, place: usize) -> impl Iterator<Item = (&'static str, Tally)> {
        let pruning = self.pruning.0[place].1;
        let baselines = [
            ("silence", pruning.silenced()),
            ("no pruning", self.unpruned),
            ("one threshold", self.threshold.0[place].1),
            ("pruning", pruning),
        ];
        baselines.into_iter().chain(self.calibrated.as_ref().map(|curve| ("calibrated", curve.0[place].1)))
    }

    pub(super) fn methods(&self, place: usize) -> Vec<Method> {
        self.tallies(place)
            .map(|(name, tally)| Method {
                name: name.into(),
                figures: tally.figures(self.pruning.0[place].0),
            })
            .collect()
    }
}
