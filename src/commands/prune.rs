//! `labelprune prune`

use super::evaluate::ignored;
use crate::options::{Known, Trimming, gamma, paths};
use crate::tables::{self, PREDICTIONS, verdict_columns};
use crate::{Error, Result};
use clap::Args;
use labelprune_core::metrics::{Counts, Figures, Judged};
use labelprune_core::model::Verdicts;
use labelprune_core::rules::cut::check_gamma;
use labelprune_core::rules::{RuleKind, prune, shuffled};
use labelprune_io::{Format, Loader, Place, Reader, Table, fits_exclude_rule};
use labelprune_report::numbers::{count, interval, percent};
use serde::Serialize;
use std::fmt;

/// Find the labels that any classifier had better never emit
#[derive(Args)]
#[command(
    after_help = "Example:\n  labelprune prune --labels answers.tsv --scores spread.tsv --gamma 0.3 -o verdicts.tsv"
)]
pub struct Prune {
    /// The true labels.
    #[command(flatten)]
    pub known: Known,
    /// The classifier's predictions for those items, which it must not have trained on
    /// [default: the results in --labels, if that is the output of `annif index`]
    #[arg(long, value_name = "FILE")]
    pub scores: Option<Place>,
    /// The cost of a wrong label: labels with a lower precision are pruned
    #[arg(long, value_name = "G", value_parser = gamma)]
    pub gamma: f64,
    /// Write these predictions less the pruned labels, instead of the verdicts
    #[arg(long, value_name = "FILE")]
    pub predictions: Option<Place>,
    /// Print, instead of the verdicts, Annif's exclude= rule for the N most harmful labels whose
    /// precision is below gamma with 95% confidence
    #[arg(long, value_name = "N", conflicts_with_all = ["predictions", "output"])]
    pub annif_exclude: Option<usize>,
    /// Which rows count.
    #[command(flatten)]
    pub trimming: Trimming,
    /// Where to write the table [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<Place>,
}

/// The summary of `prune`.
#[derive(Serialize)]
pub struct Pruned {
    /// The number of items judged.
    pub items: usize,
    /// The gamma.
    pub gamma: f64,
    /// The number of labels predicted for them.
    pub labels: usize,
    /// How many of those are pruned.
    pub pruned: usize,
    /// The number of predictions for items whose labels are not known.
    pub ignored: usize,
    /// The figures without pruning.
    pub before: Figures,
    /// The figures when each half of the items is pruned by the other's counts.
    pub after: Figures,
    /// The rule for Annif, if one was asked for.
    pub exclusion: Option<Exclusion>,
}

/// A block list for Annif.
#[derive(Serialize)]
pub struct Exclusion {
    /// The rule, unless no label belongs in it.
    pub rule: Option<String>,
    /// The labels in it, most harmful first.
    pub labels: Vec<String>,
    /// The labels that belong in it, but that its syntax cannot hold.
    pub refused: Vec<String>,
}

impl Exclusion {
    fn new(verdicts: &Verdicts, limit: usize) -> Self {
        let sure = verdicts
            .by_harm()
            .into_iter()
            .filter(|&label| prune::surely_prunes(verdicts.counts[label as usize], verdicts.gamma));
        let (labels, refused): (Vec<String>, _) = sure
            .take(limit)
            .map(|label| verdicts.labels.get(label as usize).to_string())
            .partition(|uri| fits_exclude_rule(uri));
        Self { rule: (!labels.is_empty()).then(|| format!("exclude={}", labels.join("|"))), labels, refused }
    }
}

impl Prune {
    /// Runs the job, and writes the table to `table`, if any.
    pub fn run(&self, reader: Reader, table: Option<Place>) -> Result<Pruned> {
        check_gamma(self.gamma)?;
        let indexed = Some(&self.known.labels).filter(|labels| labels.format == Format::AnnifJsonl);
        let judged = self
            .scores
            .as_ref()
            .or(indexed)
            .or(self.predictions.as_ref())
            .ok_or_else(|| Error::call("give --scores"))?;
        let inputs = paths(self.known.places().chain(&self.scores).chain(&self.predictions))?;
        let mut table = tables::begin(
            table,
            if self.predictions.is_some() { PREDICTIONS } else { verdict_columns(RuleKind::Prune) },
            &inputs,
        )?;
        let mut loader = Loader::new(reader);
        let (examples, tables) = self.known.load_with(&mut loader, |loader, examples| {
            let mut tables = vec![loader.judged(judged, examples)?];
            let others = self.predictions.as_ref().filter(|_| self.scores.is_some() || indexed.is_some());
            tables.extend(others.map(|place| loader.pairs(place, Table::Scores, 0)).transpose()?);
            Ok(tables)
        })?;

        let (truth, scores) = (&examples.truth, &tables[0]);
        let (order, trimmed) = (shuffled(truth.height(), 0), self.trimming.apply(scores, truth.height()));
        let trial = Judged::new(trimmed.select_rows(&order), |item| truth.row(order[item] as usize));
        let (labels, gamma) = (examples.labels.clone(), self.gamma);
        let verdicts = Verdicts {
            labels,
            examples: truth.column_counts(truth.all_rows()).into(),
            counts: Counts::of_all(&trial).into(),
            after: None,
            gamma,
        };

        match &mut table {
            Some(table) if self.predictions.is_some() => {
                let (names, all) = (loader.into_names(), tables.get(1).unwrap_or(scores));
                let all = self.trimming.apply(all, all.height());
                tables::write_rows(table, all.height(), |item, rows| {
                    let kept = all.row(item).iter().filter(|label| !verdicts.is_pruned(label.id));
                    tables::push_predictions(
                        rows,
                        names.get(item),
                        |label| verdicts.labels.get(label as usize),
                        kept,
                    );
                })?;
            }
            Some(table) => tables::write_verdicts(table, &verdicts)?,
            None => {}
        }
        tables::commit(table)?;
        Ok(Pruned {
            items: truth.height(),
            gamma,
            labels: verdicts.counts.iter().filter(|counts| counts.predicted() > 0).count(),
            pruned: verdicts.pruned(),
            exclusion: self.annif_exclude.map(|limit| Exclusion::new(&verdicts, limit)),
            ignored: ignored(scores, truth.height()),
            before: trial.tally().figures(gamma),
            after: prune::crossed_curve(&trial, &[gamma]).points[0].tally.figures(gamma),
        })
    }
}

impl fmt::Display for Pruned {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            out,
            "Pruned {} of {} predicted labels, judged on {} items at gamma {}.",
            count(self.pruned),
            count(self.labels),
            count(self.items),
            self.gamma
        )?;
        let (before, after, range) =
            (percent(self.before.gain), percent(self.after.gain), interval(self.after.gain_interval));
        writeln!(
            out,
            "Gain goes from {before} to {after} ({range}) when each half of the items is pruned by the other."
        )?;
        if let Some(Exclusion { labels, refused, .. }) = &self.exclusion {
            writeln!(
                out,
                "The rule excludes {} of them; for the others the evidence is too thin, or N too small.",
                count(labels.len())
            )?;
            refused.iter().try_for_each(|uri| {
                writeln!(out, "Refused {uri:?}: the rule cannot hold , = | % < > or a space.")
            })?;
        }
        if self.ignored > 0 {
            writeln!(
                out,
                "{} predictions for items that are not in the labels were not judged.",
                count(self.ignored)
            )?;
        }
        Ok(())
    }
}
