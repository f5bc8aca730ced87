//! Finds the labels that any classifier had better never emit.

use crate::error::{Error, Result};
use crate::files::{LabelFiles, input_paths};
use crate::options::{ScoreFilter, count_unjudged};
use crate::tables::{self, PREDICTIONS, verdict_columns};
use labelprune_core::metrics::{Counts, Figures, Judged};
use labelprune_core::model::{Verdict, Verdicts};
use labelprune_core::rules::cut::check_gamma;
use labelprune_core::rules::{RuleKind, prune, shuffled};
use labelprune_core::{Input, message};
use labelprune_io::items::{Dataset, ItemFiles};
use labelprune_io::{Format, Location, Reader, TableWriter, fits_exclude_rule};
use labelprune_report::numbers::{count, interval, percent};
use serde::Serialize;
use std::fmt;

/// Fixes the halves of the items that prune each other.
const SEED: u64 = 0;

/// The settings of the job.
pub struct Prune {
    /// The true labels.
    pub labels: LabelFiles,
    /// The classifier's predictions for those items; by default Annif's results in the file of labels,
    /// or else `predictions`.
    pub scores: Option<Location>,
    /// The cost of a wrong label.
    pub gamma: f64,
    /// Predictions to write less the pruned labels, in place of the verdicts.
    pub predictions: Option<Location>,
    /// The most labels in a rule for Annif, if one is wanted.
    pub annif_exclude: Option<usize>,
    /// Which rows count as predicted.
    pub filter: ScoreFilter,
    /// Where the table goes, if anywhere.
    pub output: Option<Location>,
}

/// The summary of [`Prune`].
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
        let is_sure = |&label: &u32| prune::surely_prunes(verdicts.counts[label as usize], verdicts.gamma);
        let mut labels = Vec::new();
        let mut refused = Vec::new();
        for label in verdicts.by_harm().into_iter().filter(is_sure).take(limit) {
            let uri = verdicts.labels.get(label as usize).to_string();
            if fits_exclude_rule(&uri) { labels.push(uri) } else { refused.push(uri) }
        }
        let rule = (!labels.is_empty()).then(|| format!("exclude={}", labels.join("|")));
        Self { rule, labels, refused }
    }
}

impl Prune {
    fn item_files(&self) -> Result<ItemFiles<'_>> {
        let indexed = Some(&self.labels.labels).filter(|labels| labels.format == Format::AnnifJsonl);
        let files = self.labels.item_files();
        match (self.scores.as_ref().or(indexed), self.predictions.as_ref()) {
            (Some(scores), unjudged) => Ok(ItemFiles { judged: vec![scores], unjudged, ..files }),
            (None, Some(predictions)) => Ok(ItemFiles { judged: vec![predictions], ..files }),
            (None, None) => Err(Error::call(message!["give ", Input::Scores])),
        }
    }

    /// Writes the predictions less the pruned labels.
    fn write_kept(&self, table: &mut TableWriter, dataset: &Dataset, verdicts: &Verdicts) -> Result<()> {
        let predictions = dataset.unjudged.as_ref().unwrap_or(&dataset.judged[0]);
        let predictions = self.filter.apply(predictions, predictions.height());
        tables::write_rows(table, predictions.height(), |item, rows| {
            let kept = predictions.row(item).iter().filter(|label| !verdicts.is_pruned(label.id));
            let name = |label| verdicts.labels.get(label as usize);
            tables::push_predictions(rows, dataset.items.names.get(item), name, kept);
        })
    }

    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Pruned> {
        let gamma = check_gamma(self.gamma)?;
        let files = self.item_files()?;
        let inputs = input_paths(self.labels.locations().chain(&self.scores).chain(&self.predictions))?;
        let columns =
            if self.predictions.is_some() { PREDICTIONS } else { verdict_columns(RuleKind::Prune, false) };
        let mut table = tables::begin(self.output.as_ref(), columns, &inputs)?;
        let dataset = files.read(reader)?;

        let truth = &dataset.examples.truth.labels;
        let scores = &dataset.judged[0];
        let order = shuffled(truth.height(), SEED);
        let predicted = self.filter.apply(scores, truth.height()).select_rows(&order);
        let judged = Judged::new(predicted, |item| truth.row(order[item] as usize));
        let examples = truth.column_counts(truth.all_rows());
        let verdicts =
            Verdicts::by_counts(dataset.examples.labels.clone(), examples, Counts::of_all(&judged), gamma);

        match &mut table {
            Some(table) if self.predictions.is_some() => self.write_kept(table, &dataset, &verdicts)?,
            Some(table) => tables::write_verdicts(table, &verdicts, None)?,
            None => {}
        }
        tables::commit(table)?;
        Ok(Pruned {
            items: truth.height(),
            gamma,
            labels: verdicts.counts.iter().filter(|counts| counts.predicted() > 0).count(),
            pruned: verdicts.count(Verdict::Prune),
            exclusion: self.annif_exclude.map(|limit| Exclusion::new(&verdicts, limit)),
            ignored: count_unjudged(scores, truth.height()),
            before: judged.tally().figures(gamma),
            after: prune::crossed_curve(&judged, &[gamma]).points[0].tally.figures(gamma),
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
        let before = percent(self.before.gain);
        let after = percent(self.after.gain);
        let range = interval(self.after.gain_interval);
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
            for uri in refused {
                writeln!(out, "Refused {uri:?}: the rule cannot hold , = | % < > or a space.")?;
            }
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
