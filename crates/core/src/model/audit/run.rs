//! Goes through the folds. The rules learn from the first examples, and then judge the rest as they come.

use super::auditor::{Auditor, DECOY_KINDS, Inspection, Readers};
use super::companions::Companions;
use super::findings::Audit;
use super::grounds::GroundsAsker;
use super::kindred::NameWords;
use super::lists::Lists;
use crate::features::Binding;
use crate::model::folds::{self, Fold};
use crate::model::held_out::{Asker, FittedFold};
use crate::model::preparation::{Fit, Prepared};
use crate::parallel::Spares;
use crate::rules::calibrate::{Calibration, Cases, Scratch};
use crate::rules::cut::Cut;
use crate::sources::{Inquiry, SourceKind, Training};
use crate::sparse::{Entry, rank};
use crate::{Error, Result};
use std::collections::HashMap;

/// The rules gain little from more examples, whose evidence would all be held at once.
const LEARNED_FROM: usize = 20_000;
/// Each fold costs a whole fit, and more leave the sources more examples. That matters most where there are few.
const MANY_FOLDS: usize = 12;
const FEW_FOLDS: usize = 6;
/// Both lists are read from the top, so they err on the long side.
const GAMMA: f64 = 0.1;
/// With fewer examples each half of a rule would learn from too few to give any score a meaning.
const FEWEST_EXAMPLES: usize = 20;

struct Rules {
    gaps: Calibration,
    doubts: [Calibration; DECOY_KINDS],
}

/// Applies the rules to examples that they did not learn from.
struct Judge<'a> {
    auditor: Auditor<'a>,
    rules: &'a Rules,
    scratch: Spares<Scratch>,
}

/// The probabilities of one example's candidates. Those of gaps are best first.
struct Judged {
    row: u32,
    gaps: Vec<Entry>,
    doubts: [Vec<Entry>; DECOY_KINDS],
}

impl Asker for Judge<'_> {
    type Answer = Judged;

    fn answer(&self, inquiry: Inquiry) -> Judged {
        let mut judged = Judged { row: inquiry.question.row, gaps: Vec::new(), doubts: Default::default() };
        let Inspection { gaps, doubts } = self.auditor.answer(inquiry);
        self.scratch.with(Scratch::default, |scratch| {
            self.rules.gaps.apply(
                &gaps.evidence,
                |label| self.auditor.has_record(label),
                scratch,
                &mut judged.gaps,
            );
            for ((rule, case), probabilities) in self.rules.doubts.iter().zip(&doubts).zip(&mut judged.doubts)
            {
                rule.apply(&case.evidence, |_| false, scratch, probabilities);
            }
        });
        rank(&mut judged.gaps, 0);
        judged
    }
}

/// A fold whose examples are not all judged yet.
struct OpenFold<'a> {
    sources: FittedFold<'a>,
    companions: Companions<'a>,
    held_out: &'a [u32],
    /// How many of the first of those the rules learn from.
    learned: usize,
}

struct Auditing<'a> {
    training: Training<'a>,
    binding: &'a Binding<'a>,
    kinds: &'a [SourceKind],
    depth: usize,
    readers: Readers,
    words: NameWords,
}

impl Auditing<'_> {
    fn open<'a>(&'a self, fold: &'a Fold, learned: usize) -> Result<OpenFold<'a>> {
        let sources = FittedFold::new(self.training, self.binding, self.kinds, fold)?;
        let companions = Companions::fit(&sources.training, &self.words)?;
        Ok(OpenFold {
            sources,
            companions,
            held_out: &fold.held_out,
            learned: learned.min(fold.held_out.len()),
        })
    }

    fn auditor<'a>(&'a self, fold: &'a OpenFold, plants_decoys: bool) -> Auditor<'a> {
        Auditor {
            training: fold.sources.training,
            neighbours: fold.sources.position(SourceKind::Neighbours),
            companions: &fold.companions,
            readers: &self.readers,
            depth: self.depth,
            plants_decoys,
            advice: Spares::default(),
        }
    }

    /// Fits the rules, and lists what they find in the examples in `rows`, each by the half that did not see it.
    fn learn(
        &self,
        rows: &[u32],
        gaps: Cases,
        doubts: [Cases; DECOY_KINDS],
        lists: &mut Lists,
    ) -> Result<Rules> {
        let Training { labels, seed, watch, .. } = self.training;
        let fit = |cases: Cases| {
            Calibration::fit(&cases, self.readers.columns.clone(), None, labels.len(), seed, watch)
        };
        let gaps = fit(gaps)?;
        let [common, similar] = doubts.map(fit);
        let doubts = [common?, similar?];
        lists.add_learned(rows, &gaps.probabilities, doubts.each_ref().map(|rule| &rule.probabilities));
        Ok(Rules { gaps: gaps.calibration, doubts: doubts.map(|rule| rule.calibration) })
    }

    /// Judges the rest of a fold's examples, and finds the grounds of all its findings.
    fn close(&self, fold: &OpenFold, rules: &Rules, lists: &mut Lists) -> Result<()> {
        let judge = Judge { auditor: self.auditor(fold, false), rules, scratch: Spares::default() };
        fold.sources.ask(&judge, &fold.held_out[fold.learned..], |judged| {
            lists.add(judged.row, &judged.gaps, judged.doubts.each_ref().map(Vec::as_slice))
        })?;

        let mut labels: HashMap<u32, Vec<u32>> = fold.held_out.iter().map(|&row| (row, Vec::new())).collect();
        for finding in lists.findings() {
            labels.entry(finding.row).and_modify(|labels| labels.push(finding.label));
        }
        let rows: Vec<u32> = fold.held_out.iter().copied().filter(|row| !labels[row].is_empty()).collect();
        let asker = GroundsAsker {
            truth: self.training.truth,
            companions: &fold.companions,
            depth: self.depth,
            labels: &labels,
        };
        let mut all = Vec::with_capacity(rows.len());
        fold.sources.ask(&asker, &rows, |grounds| all.push(grounds.into_iter()))?;
        let mut by_row: HashMap<u32, _> = rows.into_iter().zip(all).collect();
        for finding in lists.findings() {
            if let Some(grounds) = by_row.get_mut(&finding.row).and_then(Iterator::next) {
                finding.grounds = grounds;
            }
        }
        Ok(())
    }

    fn run(&self, folds: &[Fold], lists: &mut Lists) -> Result<()> {
        let to_learn = folds.iter().map(|fold| fold.held_out.len()).sum::<usize>().min(LEARNED_FROM);
        let mut folds = folds.iter();
        let mut open = Vec::new();
        let mut rows = Vec::new();
        let mut gaps = Cases::default();
        let mut doubts: [Cases; DECOY_KINDS] = Default::default();
        while rows.len() < to_learn
            && let Some(fold) = folds.next()
        {
            let fold = self.open(fold, to_learn - rows.len())?;
            let learned = &fold.held_out[..fold.learned];
            fold.sources.ask(&self.auditor(&fold, true), learned, |inspection| {
                gaps.own.push(inspection.gaps);
                for (cases, case) in doubts.iter_mut().zip(inspection.doubts) {
                    cases.own.push(case);
                }
            })?;
            rows.extend_from_slice(learned);
            open.push(fold);
        }
        let rules = self.learn(&rows, gaps, doubts, lists)?;
        for fold in open.into_iter().map(Ok).chain(folds.map(|fold| self.open(fold, 0))) {
            self.close(&fold?, &rules, lists)?;
        }
        Ok(())
    }
}

impl Fit<'_> {
    /// Audits the examples' own labels. The items need no input at all.
    pub fn audit(&self) -> Result<Audit> {
        let cut = self.settings.cut.unwrap_or(Cut::Gamma(GAMMA));
        let has_inputs = self.items.inputs().next().is_some();
        self.prepare(has_inputs, |Prepared { training, binding, kinds, ordinary, depth }| {
            if ordinary.len() < FEWEST_EXAMPLES {
                let problem =
                    format!("an audit needs at least {FEWEST_EXAMPLES} labelled items to learn from");
                return Err(Error::Data(problem.into()));
            }
            let readers = Readers::new(&training.layout(kinds).columns);
            let auditing =
                Auditing { training, binding, kinds, depth, readers, words: NameWords::new(training.labels) };
            let folds = if ordinary.len() <= LEARNED_FROM { MANY_FOLDS } else { FEW_FOLDS };
            let mut lists = Lists::new(training, self.examples, cut);
            auditing.run(
                &folds::deal_plainly(training.truth.height(), ordinary, folds, training.seed)?,
                &mut lists,
            )?;
            Ok(lists.finish(kinds, ordinary))
        })
    }
}
