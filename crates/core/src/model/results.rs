//! What a new model did on items whose labels are known, item by item. It is for reports, and is not saved.

use super::cutter::{Cutter, Learned};
use super::outcomes::Outcomes;
use crate::labels::LabelSet;
use crate::metrics::{Curve, Judged, Tally, share};
use crate::rules::cut::Cut;
use crate::sparse::{Entry, Matrix};

/// The precisions that are offered under `calibrate`, in hundredths.
const PRECISIONS: [u8; 16] = [30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80, 85, 90, 95, 98, 99];
/// The gammas that are offered under `prune`, and where no precision can be promised.
const GAMMAS: [u8; 13] = [1, 2, 5, 10, 15, 20, 30, 40, 50, 60, 70, 80, 90];

/// Some items, and what a cut emitted for them.
pub struct Decided {
    /// The items' rows.
    pub rows: Vec<u32>,
    /// What each got.
    pub emitted: Judged,
    /// The labels of all examples, by row.
    pub truth: Matrix,
}

impl Decided {
    pub(super) fn new(outcomes: &Outcomes, emitted: Matrix) -> Self {
        let truth = outcomes.truth.labels.clone();
        Self { rows: outcomes.rows.clone(), emitted: outcomes.judge(emitted, &truth), truth }
    }

    /// The labels that an item got and does not have.
    pub fn wrong(&self, item: usize) -> impl Iterator<Item = u32> {
        self.emitted.of(item).filter(|judged| !judged.is_true).map(|judged| judged.label.id)
    }

    /// The labels that an item has and did not get.
    pub fn missed(&self, item: usize) -> impl Iterator<Item = u32> {
        let emitted = self.emitted.candidates.row(item);
        let truth = self.truth.row(self.rows[item] as usize).iter().map(|label| label.id);
        truth.filter(|&label| emitted.iter().all(|given| given.id != label))
    }

    /// The share of the items that got a label.
    pub fn labelled(&self) -> f64 {
        let labelled = self.emitted.candidates.rows().filter(|labels| !labels.is_empty());
        share(labelled.count() as f64, self.rows.len() as f64)
    }
}

/// A cut that the user could ask for, and what it would give.
pub struct Choice {
    /// What to ask for.
    pub cut: Cut,
    /// The gamma that it comes to.
    pub gamma: f64,
    /// What it emits.
    pub tally: Tally,
    /// The share of the items that get a label.
    pub labelled: f64,
}

/// The results of a model's own cut, and of others.
pub struct Results {
    /// The items that its figures were measured on.
    pub measured: Decided,
    /// All held-out examples, which the verdicts count.
    pub held_out: Decided,
    /// Other cuts on the measured items, the strictest last.
    pub choices: Vec<Choice>,
}

fn hundredths(steps: &[u8]) -> impl Iterator<Item = f64> {
    steps.iter().map(|&step| f64::from(step) / 100.0)
}

/// What other cuts give on some outcomes, whose `curve` is that of the cutter's rule.
pub(super) fn choices(cutter: &Cutter, labels: &LabelSet, outcomes: &Outcomes, curve: &Curve) -> Vec<Choice> {
    let choice = |cut: Cut, gamma: f64| {
        let tally = curve.at(gamma).filter(|tally| tally.emitted() > 0.0)?;
        let labelled = share(curve.labelled_at(gamma)? as f64, tally.items());
        Some(Choice { cut, gamma, tally, labelled })
    };
    let mut choices: Vec<Choice> = Vec::new();
    if let Learned::Calibrate { .. } = cutter.learned {
        let mut candidates: Vec<Entry> = outcomes.own().candidates.entries().to_vec();
        for precision in hundredths(&PRECISIONS) {
            let cut = Cut::Precision(precision);
            let Ok(selection) = cutter.select(labels, cut, &[]) else { continue };
            // What one precision leaves out, a higher one does too.
            selection.cut(&mut candidates);
            choices
                .extend(selection.keeping_promise(&candidates).gamma().and_then(|gamma| choice(cut, gamma)));
        }
    }
    if choices.is_empty() {
        choices.extend(hundredths(&GAMMAS).filter_map(|gamma| choice(Cut::Gamma(gamma), gamma)));
    }
    choices
}
