//! Chooses a model's cut and computes its figures, from decisions that did not see the answers.

use super::cutter::{Cutter, Learned};
use super::emitted::Emitted;
use super::matching::{FEWEST, level, matching};
use super::outcomes::Outcomes;
use super::record::{Assessment, Curves, Measured};
use super::results::{Decided, Results, choices};
use super::rule_fitting::{FittedRule, TwinFindings};
use super::saved::Model;
use super::selection::{Selection, ceiling};
use super::settings::Settings;
use crate::metrics::{BandCounts, Counts, Curve, Judged, Reliability, Tally};
use crate::rules::ceilings::ceilings;
use crate::rules::cut::{Cut, grid};
use crate::rules::{prune, threshold};
use crate::sparse::Matrix;
use crate::store::Array;
use std::borrow::Cow;

/// Twins of no more than this share of the held-out examples change no figure by much.
const FEW_TWINS: f64 = 0.005;
/// If under one held-out example in this many matches a run's items, hardly any is like them.
const FEW_MATCHES: usize = 4;

/// The items that a model is judged on.
pub(super) struct Judging {
    held_out: Outcomes,
    with_variants: Option<Outcomes>,
    twins: TwinFindings,
    /// If there are validation items, the cut and the figures come from these.
    validation: Option<Outcomes>,
    /// Under `calibrate`, the highest gamma at which each label stays.
    ceilings: Array<f32>,
    /// How each label fared among all held-out candidates, with no rule.
    before: Array<Counts>,
    gammas: Vec<f64>,
    /// The outcome of the model's own rule on all the items that choose the cut.
    curve: Curve,
}

impl Judging {
    pub fn new(rule: FittedRule, validation: Option<Outcomes>, settings: &Settings) -> Self {
        let FittedRule { held_out, with_variants, twins, .. } = rule;
        let given = settings.cut.and_then(|cut| match cut {
            Cut::Gamma(given) | Cut::Precision(given) => Some(given),
            Cut::Top(_) => None,
        });
        let before: Array<Counts> = Counts::of_all(&held_out.baseline).into();
        let ceilings = held_out
            .calibrated
            .as_ref()
            .map(|calibrated| ceilings(calibrated, &before))
            .unwrap_or_default()
            .into();
        let mut judging = Self {
            held_out,
            with_variants,
            twins,
            validation,
            ceilings,
            before,
            gammas: grid(given),
            curve: Curve::default(),
        };
        let all = judging.validation.as_ref().unwrap_or(&judging.held_out);
        judging.curve = judging.calibrated_curve(all).unwrap_or_else(|| judging.pruning_curve(all));
        judging
    }

    fn calibrated_curve(&self, outcomes: &Outcomes) -> Option<Curve> {
        let judged = outcomes.calibrated.as_ref()?;
        // The ceilings were chosen on the held-out examples, so they would flatter those.
        let ceilings: &[f32] = if self.validation.is_some() { &self.ceilings } else { &[] };
        Some(Curve::new(judged, 0..judged.items(), &self.gammas, |_, label| {
            label.value.min(ceiling(ceilings, label.id))
        }))
    }

    fn pruning_curve(&self, outcomes: &Outcomes) -> Curve {
        match self.validation {
            Some(_) => prune::curve(&self.held_out.baseline, &outcomes.baseline, &self.gammas),
            None => prune::crossed_curve(&outcomes.baseline, &self.gammas),
        }
    }

    fn curves(&self, outcomes: &Outcomes) -> Curves {
        Curves {
            unpruned: outcomes.baseline.tally(),
            threshold: match self.validation {
                Some(_) => threshold::curve(&self.held_out.baseline, &outcomes.baseline, &self.gammas),
                None => threshold::crossed_curve(&outcomes.baseline, &self.gammas),
            },
            pruning: self.pruning_curve(outcomes),
            calibrated: self.calibrated_curve(outcomes),
        }
    }

    /// The gamma of best micro-F1.
    fn best_gamma(&self) -> f64 {
        self.curve.points[self.curve.best(Tally::micro_f1)].cut
    }

    /// The model's cutter. The items to label have no say in it.
    pub fn cutter(&self, settings: &Settings, candidates: usize) -> Cutter {
        let learned = match &self.held_out.calibrated {
            Some(_) => Learned::Calibrate { curve: self.curve.clone(), ceilings: self.ceilings.clone() },
            None => Learned::Prune { counts: self.before.clone(), candidates },
        };
        Cutter {
            cut: settings.cut.unwrap_or(Cut::Gamma(self.best_gamma())),
            candidates: settings.candidates,
            learned,
        }
    }

    /// What a selection emits of some candidates. The paper's rule is applied across halves, since
    /// its verdicts came from these very items.
    fn emitted(&self, outcomes: &Outcomes, selection: &Selection) -> Matrix {
        match selection.gamma() {
            Some(gamma) if outcomes.calibrated.is_none() && self.validation.is_none() => {
                prune::crossed(&outcomes.baseline, gamma)
            }
            _ => selection.cut_all(&outcomes.own().candidates),
        }
    }

    /// The indices of the held-out examples that had a twin to learn from, or of those that had none.
    fn by_twins(&self, had_twin: bool) -> Vec<u32> {
        (0..self.held_out.rows.len() as u32)
            .filter(|&item| self.twins.had_twin[item as usize] == had_twin)
            .collect()
    }

    /// The items to measure: those like a run's if there was one, and else those like new items.
    fn choose(&self, selection: &Selection, run: Option<&Emitted>) -> (Cow<'_, Outcomes>, Measured) {
        if let Some(validation) = &self.validation {
            return (Cow::Borrowed(validation), Measured::Validation);
        }
        let chosen = match run.filter(|run| run.items >= FEWEST) {
            Some(run) => self.like(run, selection).map(|outcomes| (outcomes, Measured::LikeOthers)),
            None => {
                let items = self.by_twins(false);
                let most = ((1.0 - FEW_TWINS) * self.held_out.rows.len() as f64) as usize;
                (FEWEST..most)
                    .contains(&items.len())
                    .then(|| (self.held_out.select(&items), Measured::WithoutTwins))
            }
        };
        chosen.map_or((Cow::Borrowed(&self.held_out), Measured::HeldOut), |(outcomes, measured)| {
            (Cow::Owned(outcomes), measured)
        })
    }

    /// The held-out examples that are as hard as a run's items, unless all are.
    fn like(&self, run: &Emitted, selection: &Selection) -> Option<Outcomes> {
        let choose = |outcomes: &Outcomes| {
            let levels: Vec<usize> =
                selection.cut_all(&outcomes.own().candidates).rows().map(level).collect();
            matching(&levels, &run.confidence)
        };
        let items = choose(&self.held_out)?;
        // Items that lack an input may be harder than nearly all examples, but not than those seen without it.
        let with_variants =
            self.with_variants.as_ref().filter(|_| items.len() * FEW_MATCHES < self.held_out.rows.len());
        Some(match with_variants {
            Some(all) => choose(all).map_or_else(|| all.clone(), |items| all.select(&items)),
            None => self.held_out.select(&items),
        })
    }

    /// The figures of the model's own selection. A promise is at the run's gamma, or else is kept on the measured items.
    pub fn assess(&self, model: &Model, run: Option<&Emitted>) -> (Assessment, Results) {
        let labels = model.labels();
        let selection = &model.own_selection();
        let settled = run.and_then(|run| run.gamma).map(|gamma| selection.settled(gamma));
        let selection = settled.as_ref().unwrap_or(selection);
        let (outcomes, measured) = self.choose(selection, run);
        let selection = &selection.keeping_promise(outcomes.own().candidates.entries());
        let gamma = selection.gamma().unwrap_or(self.best_gamma());

        let judge_by =
            |outcomes: &Outcomes, truth: &Matrix| outcomes.judge(self.emitted(outcomes, selection), truth);
        let judge = |outcomes: &Outcomes| judge_by(outcomes, &outcomes.truth.labels);
        let figures = |judged: Judged| judged.tally().figures(gamma);
        let calibrates = outcomes.calibrated.is_some();
        let vocabulary = &labels.vocabulary;
        let curves = self.curves(&outcomes);
        let results = Results {
            measured: Decided::new(&outcomes, self.emitted(&outcomes, selection)),
            held_out: Decided::new(&self.held_out, selection.cut_all(&self.held_out.own().candidates)),
            choices: choices(&model.cutter, labels, &outcomes, curves.own()),
        };
        let counts = BandCounts {
            outcomes: &Counts::of_all(&results.measured.emitted),
            truths: &outcomes.truth.labels.column_counts(outcomes.rows.iter().copied()),
            examples: &labels.examples,
            held_out: self.validation.is_none(),
        };
        let assessment = Assessment {
            items: outcomes.rows.len(),
            measured,
            twins: Some(self.twins.record),
            curves,
            baselines_pool: calibrates,
            gamma,
            top: selection.gamma().is_none().then(|| results.measured.emitted.tally().figures(gamma)),
            without_parents: outcomes
                .truth
                .without_parents
                .as_ref()
                .map(|truth| figures(judge_by(&outcomes, truth))),
            with_twins: (measured == Measured::WithoutTwins)
                .then(|| figures(judge(&self.held_out.select(&self.by_twins(true))))),
            reliability: outcomes.calibrated.as_ref().map(Reliability::of).unwrap_or_default(),
            by_frequency: counts.bands(gamma),
            groups: vocabulary.is_given().then(|| counts.groups(|label| vocabulary.lists(label), gamma)),
            counted: self.held_out.rows.len(),
            before: self.before.clone(),
            after: calibrates.then(|| Counts::of_all(&results.held_out.emitted).into()),
        };
        (assessment, results)
    }
}
