//! Chooses a model's cut and computes its figures, from decisions that did not see the answers.

use super::summary::{Curves, Method, Reliability};
use super::{Model, Selection};
use crate::items::{Examples, Items};
use crate::metrics::{Band, Counts, Curve, Tally, Trial};
use crate::rules::cut::{Cut, gamma_for_precision, grid};
use crate::rules::{prune, threshold};
use crate::sparse::{Matrix, Rows};
use crate::{Error, Result, Watch};
use rayon::prelude::*;

/// What was proposed and decided for some items whose labels are known.
pub(super) struct Judged {
    pub rows: Vec<u32>,
    /// The first source's candidates.
    pub first: Trial,
    /// Under `calibrate`, all candidates with their probabilities.
    pub probable: Option<Trial>,
}

impl Judged {
    pub fn new(
        rows: Vec<u32>,
        first: Trial,
        probabilities: Option<Matrix>,
        truth: &Matrix,
        dropped: &[u32],
    ) -> Self {
        let probable = probabilities.map(|all| {
            let kept = |item: usize, row: &mut Vec<_>| {
                row.extend(all.row(item).iter().filter(|label| dropped.binary_search(&label.id).is_err()))
            };
            Trial::new(Matrix::from_fn((all.height(), all.width()), kept), |item| {
                truth.row(rows[item] as usize)
            })
        });
        Self { rows, first, probable }
    }
}

impl Model {
    /// The finished model's own output for the validation items.
    fn validate(
        &self,
        items: &Items,
        examples: &Examples,
        truth: &Matrix,
        watch: &dyn Watch,
    ) -> Result<Judged> {
        let rows: Vec<u32> = (examples.len() as u32..truth.height() as u32).collect();
        let run = |selection: Selection| -> Result<Matrix> {
            let mut all = Rows::default();
            let append = |block: Rows| {
                all.append(&block);
                Ok::<_, Error>(())
            };
            self.predict(&self.bind(items)?, &rows, &selection, watch, |_, block| block, append)?;
            Ok(all.finish(truth.width()))
        };
        let first = Trial::new(run(self.select_all(true))?, |item| truth.row(rows[item] as usize));
        let probabilities = self.calibration.as_ref().map(|_| run(self.select_all(false))).transpose()?;
        Ok(Judged::new(rows, first, probabilities, truth, &[]))
    }

    /// Sets the cut, the curves and the summary's figures. They come from the validation items if
    /// there are any, and else from the `held_out` examples.
    pub(super) fn judge(
        &mut self,
        held_out: Option<Judged>,
        items: &Items,
        examples: &Examples,
        watch: &dyn Watch,
    ) -> Result<()> {
        let Some(held_out) = held_out else { return Ok(()) };
        let cut = self.settings.cut;
        let given = if let Some(Cut::Gamma(gamma)) = cut { Some(gamma) } else { None };
        let gammas = grid(given);
        let validated = examples
            .validation
            .as_ref()
            .map(|truth| self.validate(items, examples, truth, watch))
            .transpose()?;
        let (judged, truth) = (
            validated.as_ref().unwrap_or(&held_out),
            examples.validation.as_ref().unwrap_or(&examples.truth),
        );
        let (threshold, pruning) = match &validated {
            Some(fresh) => (
                threshold::curve(&held_out.first, &fresh.first, &gammas),
                prune::curve(&held_out.first, &fresh.first, &gammas),
            ),
            None => (
                threshold::crossed_curve(&held_out.first, &gammas),
                prune::crossed_curve(&held_out.first, &gammas),
            ),
        };
        let by_probability = |trial: &Trial| {
            Curve::new(trial, (0..trial.items()).into_par_iter(), &gammas, |_, label| label.value)
        };
        let curves = Curves {
            unpruned: judged.first.tally(0),
            threshold,
            pruning,
            calibrated: judged.probable.as_ref().map(by_probability),
        };

        let place = match cut {
            Some(Cut::Precision(wanted)) => gamma_for_precision(curves.own(), wanted)?,
            _ => gammas
                .iter()
                .position(|&gamma| Some(gamma) == given)
                .unwrap_or_else(|| curves.own().best(Tally::micro_f1)),
        };
        let (gamma, summary) = (gammas[place], &mut self.summary);
        summary.methods = curves.methods(place);
        if let Some(Cut::Top(top)) = cut {
            let figures = judged.probable.as_ref().unwrap_or(&judged.first).tally(top).figures(gamma);
            summary.methods.push(Method { name: format!("top {top}"), figures });
        }
        let own = summary.methods.last().map(|method| method.figures);
        (summary.held_out, summary.validated) = (judged.rows.len(), validated.is_some());
        summary.cut = cut.unwrap_or(Cut::Gamma(gamma));
        (summary.gamma, summary.gamma_chosen) = (Some(gamma), given.is_none());
        (summary.gain, summary.gain_interval) = (own.map(|own| own.gain), own.map(|own| own.gain_interval));

        let emitted = |trial: &Trial| {
            let least = |item: usize| match cut {
                Some(Cut::Top(top)) => trial.candidates.row(item).get(top - 1).map_or(0.0, |last| last.value),
                _ => gamma as f32,
            };
            Counts::by_label(trial, 0..trial.items(), |item, label| label.value >= least(item))
        };
        if let Some(probable) = &judged.probable {
            summary.reliability = Reliability::of(probable);
            summary.by_frequency = Band::split(
                &emitted(probable),
                &truth.column_counts(judged.rows.iter().copied()),
                &self.examples,
                validated.is_none(),
                gamma,
            );
        }
        self.after = held_out.probable.as_ref().map(|probable| emitted(probable).into());
        self.curves = Some(curves);
        self.summary.pruned = self.verdicts().pruned();
        Ok(())
    }
}
