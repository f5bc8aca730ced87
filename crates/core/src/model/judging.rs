//! Chooses a model's cut and computes its figures, from decisions that did not see the answers.

use super::cutter::{Cutter, Learned};
use super::predictor::Predictor;
use super::record::{Assessment, Curves};
use super::settings::Settings;
use crate::Result;
use crate::features::Binding;
use crate::metrics::{BandCounts, Counts, Curve, Judged, Reliability, Tally};
use crate::rules::cut::{Cut, grid};
use crate::rules::{prune, threshold};
use crate::sparse::Matrix;
use crate::store::Array;

/// What was proposed for some items whose labels are known.
pub(super) struct Outcomes {
    rows: Vec<u32>,
    /// The labels of all items, by row.
    truth: Matrix,
    /// The first source's candidates.
    baseline: Judged,
    /// Under `calibrate`, all candidates with their probabilities.
    calibrated: Option<Judged>,
}

impl Outcomes {
    pub fn new(rows: Vec<u32>, truth: &Matrix, baseline: Matrix, probabilities: Option<Matrix>) -> Self {
        let judge = |candidates: Matrix| Judged::new(candidates, |item| truth.row(rows[item] as usize));
        Self { baseline: judge(baseline), calibrated: probabilities.map(judge), truth: truth.clone(), rows }
    }

    fn judge(&self, candidates: Matrix) -> Judged {
        Judged::new(candidates, |item| self.truth.row(self.rows[item] as usize))
    }

    /// The candidates that the model's own rule chooses from.
    fn own(&self) -> &Judged {
        self.calibrated.as_ref().unwrap_or(&self.baseline)
    }
}

/// A fitted predictor, and the items to judge it on.
pub(super) struct Judging<'a> {
    pub predictor: &'a Predictor,
    pub binding: &'a Binding<'a>,
    pub settings: &'a Settings,
    /// The number of candidates in the baselines.
    pub candidates: usize,
    pub held_out: Outcomes,
    /// If there are validation items, the cut and the figures come from these.
    pub validation: Option<Outcomes>,
}

impl Judging<'_> {
    fn measured(&self) -> &Outcomes {
        self.validation.as_ref().unwrap_or(&self.held_out)
    }

    fn curves(&self) -> Curves {
        let gammas = grid(self.settings.cut.and_then(Cut::gamma));
        let known = &self.held_out.baseline;
        let fresh = self.validation.as_ref().map(|validation| &validation.baseline);
        let by_probability =
            |judged: &Judged| Curve::new(judged, 0..judged.items(), &gammas, |_, label| label.value);
        Curves {
            unpruned: self.measured().baseline.tally(),
            threshold: fresh.map_or_else(
                || threshold::crossed_curve(known, &gammas),
                |fresh| threshold::curve(known, fresh, &gammas),
            ),
            pruning: fresh.map_or_else(
                || prune::crossed_curve(known, &gammas),
                |fresh| prune::curve(known, fresh, &gammas),
            ),
            calibrated: self.measured().calibrated.as_ref().map(by_probability),
        }
    }

    pub fn run(&self) -> Result<(Cutter, Assessment)> {
        let curves = self.curves();
        let before: Array<Counts> = Counts::of_all(&self.held_out.baseline).into();
        let best_gamma = curves.own().points[curves.own().best(Tally::micro_f1)].cut;
        let cutter = Cutter {
            cut: self.settings.cut.unwrap_or(Cut::Gamma(best_gamma)),
            candidates: self.settings.candidates,
            learned: match &curves.calibrated {
                Some(curve) => Learned::Calibrate { curve: curve.clone() },
                None => Learned::Prune { counts: before.clone(), candidates: self.candidates },
            },
        };
        let selection = cutter.select(self.predictor, cutter.cut, &[])?;
        let gamma = selection.gamma(self.binding).unwrap_or(best_gamma);
        let emitted =
            |outcomes: &Outcomes| outcomes.judge(selection.cut_all(self.binding, &outcomes.own().candidates));

        let measured = self.measured();
        let bands = || {
            let counts = BandCounts {
                outcomes: &Counts::of_all(&emitted(measured)),
                truths: &measured.truth.column_counts(measured.rows.iter().copied()),
                examples: &self.predictor.labels.examples,
                held_out: self.validation.is_none(),
            };
            counts.bands(gamma)
        };
        let calibrates = measured.calibrated.is_some();
        let assessment = Assessment {
            items: measured.rows.len(),
            validated: self.validation.is_some(),
            gamma,
            top: matches!(cutter.cut, Cut::Top(_)).then(|| emitted(measured).tally().figures(gamma)),
            reliability: measured.calibrated.as_ref().map(Reliability::of).unwrap_or_default(),
            by_frequency: if calibrates { bands() } else { Vec::new() },
            counted: self.held_out.rows.len(),
            after: calibrates.then(|| Counts::of_all(&emitted(&self.held_out)).into()),
            before,
            curves,
        };
        Ok((cutter, assessment))
    }
}
