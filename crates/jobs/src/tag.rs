//! Learns from the labelled items, then labels all the others.

use crate::error::Result;
use crate::predictions::{self, Outlets, PredictionTable};
use crate::tables::{self, verdict_columns};
use crate::text::Group;
use crate::train::{Purpose, Training};
use crate::{model_file, text};
use labelprune_core::labels::Naming;
use labelprune_core::model::{Emitted, Model, Summary, Traits};
use labelprune_core::rules::cut::Cut;
use labelprune_io::one_table::Suggestions;
use labelprune_io::{Format, FrameWriter, Location, Output, Reader, TableWriter, make_folder};
use labelprune_report::{Report, Tagging, Usage};
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};

pub(crate) const PREDICTIONS_FILE: &str = "predictions.tsv";
pub(crate) const VERDICTS_FILE: &str = "verdicts.tsv";
pub(crate) const MODEL_FILE: &str = "model.lp";
pub(crate) const REPORT_FILE: &str = "report.html";
/// The stem of the file of one table with its predictions.
const TAGGED_STEM: &str = "tagged";
/// With more items to label, the figures go by a sample of them, so that saving need not wait for all.
const LARGE_RUN: usize = 500_000;
const SAMPLE: usize = 20_000;
const SHEET_ROWS: usize = 1 << 20;
/// Hardly any collection's items get more labels than this on average.
const ROOM_FOR_ACCEPTED: usize = 40;

/// The settings of the job.
pub struct Tag {
    /// What to learn from, and how.
    pub training: Training,
    /// Where the predictions go.
    pub predictions: Location,
    /// How many of each item's next labels to give for review.
    pub review: Option<usize>,
    /// Where the verdicts go.
    pub verdicts: Location,
    /// If the examples come in one table, where it goes with the predictions added.
    pub tagged: Option<Location>,
    /// The folder for the model and the report, if they are to be saved.
    pub folder: Option<PathBuf>,
}

/// All that [`Tag`] gives beside its tables.
pub struct TagResults {
    /// The summary.
    pub summary: Tagged,
    /// The model.
    pub model: Model,
    /// The report, as HTML.
    pub report: String,
}

/// The summary of [`Tag`].
#[derive(Serialize)]
pub struct Tagged {
    /// What fitting found.
    #[serde(flatten)]
    pub summary: Summary,
    /// What the other items got.
    pub emitted: Emitted,
    /// What the other items are like.
    pub others: Group,
    /// The folder written, if any.
    pub output: Option<String>,
    /// The file there that holds one table with its predictions, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    /// The file there for a reviewer to fill in, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queue: Option<String>,
}

fn file_name(location: &Location) -> Option<String> {
    Some(location.path.file_name()?.to_string_lossy().into())
}

impl Tag {
    /// The job that writes all its results to `folder`.
    pub fn into_folder(training: Training, folder: PathBuf) -> Self {
        let labels = &training.labels;
        Self {
            tagged: labels.one_table.is_some().then(|| labels.labels.alike(&folder, TAGGED_STEM)),
            training,
            predictions: Location::new(folder.join(PREDICTIONS_FILE), Format::Tsv),
            verdicts: Location::new(folder.join(VERDICTS_FILE), Format::Tsv),
            review: None,
            folder: Some(folder),
        }
    }

    /// Where the queue for so many items goes: in a workbook, unless a sheet might not hold it.
    fn queue_file(&self, items: usize) -> Option<Location> {
        let rows = items.saturating_mul(self.review?.saturating_add(ROOM_FOR_ACCEPTED));
        let (name, format) =
            if rows < SHEET_ROWS { ("review.xlsx", Format::Xlsx) } else { ("review.csv", Format::Csv) };
        Some(Location::new(self.folder.as_ref()?.join(name), format))
    }

    fn begin_file(&self, name: &str, inputs: &[&Path]) -> Result<Option<Output>> {
        Ok(self.folder.as_ref().map(|folder| Output::create(&folder.join(name), inputs)).transpose()?)
    }

    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<TagResults> {
        let training = self.training.check(Purpose::TheOthers)?;
        let inputs = &training.input_paths;
        if let Some(folder) = &self.folder {
            make_folder(folder)?;
        }
        let has_names = self.training.names.is_some();
        let mut predictions = PredictionTable::create(&self.predictions, has_names, self.review, inputs)?;
        let mut verdicts =
            TableWriter::create(&self.verdicts, verdict_columns(training.settings.rule, has_names), inputs)?;
        // One that cannot be one table gets a better message when it is read.
        let tagged = self.tagged.as_ref().filter(|location| location.format.has_columns());
        let tagged = tagged.map(|location| FrameWriter::create(location, inputs)).transpose()?;
        let mut suggestions = tagged.is_some().then(|| Suggestions::new(has_names));
        let mut model_output = self.begin_file(MODEL_FILE, inputs)?;
        let mut report_output = self.begin_file(REPORT_FILE, inputs)?;

        let mut queue = None;
        let (new, dataset) = training.learn(reader, |fit| {
            // Its name depends on the number of items, so this is the earliest that it can be refused.
            let create = |location| PredictionTable::create(&location, has_names, self.review, inputs);
            queue = self.queue_file(fit.others.len()).map(create).transpose()?;
            Ok(fit.run()?)
        })?;
        let items = &dataset.items;
        let others = dataset.others();
        let selection = new.unassessed().own_selection().with_review(self.review.unwrap_or(0))?;
        let queue_file = self.queue_file(others.len());
        let labels = new.unassessed().labels().clone();
        let naming = &Naming::own(&labels);
        let mut usage = Usage::new(&labels);
        let mut label = |model: &Model| {
            predictions::write(
                Outlets {
                    tables: std::iter::once(&mut predictions).chain(&mut queue).collect(),
                    suggestions: suggestions.as_mut(),
                    usage: Some(&mut usage),
                },
                model,
                naming,
                &selection,
                items,
                &others,
                reader.watch,
            )
        };
        let mut save =
            |model: &Model| model_output.as_mut().map_or(Ok(()), |output| model_file::write(output, model));
        let assessed;
        let emitted;
        if others.len() <= LARGE_RUN || matches!(new.unassessed().cut(), Cut::Precision(_)) {
            emitted = label(new.unassessed())?;
            assessed = new.assess(Some(&emitted));
            save(&assessed.model)?;
        } else {
            let sample: Vec<u32> = others.iter().copied().step_by(others.len() / SAMPLE).collect();
            let of_sample = predictions::write(
                Outlets::default(),
                new.unassessed(),
                naming,
                &selection,
                items,
                &sample,
                reader.watch,
            )?;
            assessed = new.assess(Some(&of_sample));
            // Saving a large model mostly waits for the disk, so it runs beside the labelling.
            emitted = std::thread::scope(|scope| {
                let saving = scope.spawn(|| save(&assessed.model));
                let emitted = label(&assessed.model);
                saving.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                emitted
            })?;
        }
        tables::write_verdicts(&mut verdicts, &assessed.model.verdicts(), Some(naming))?;
        let tagging = Tagging { emitted, usage: &usage };
        let report = Report::new(&assessed, items, Some(tagging))?.to_string();
        if let Some(output) = &mut report_output {
            output.write_text(&report)?;
        }

        let tagged = match (tagged, &dataset.table, suggestions) {
            (Some(writer), Some(table), Some(suggestions)) => Some(table.write_tagged(writer, &suggestions)?),
            _ => None,
        };

        // All are complete before any replaces an earlier run's, so a failure leaves a matching set.
        let tables = [predictions.writer.finish()?, verdicts.finish()?];
        let queue = queue.map(|queue| queue.writer.finish()).transpose()?;
        for output in tables.into_iter().chain(queue).chain(tagged).chain(model_output).chain(report_output) {
            output.commit()?;
        }
        let summary = Tagged {
            summary: assessed.model.summary(),
            emitted,
            others: Group::labelled(Traits::of(items, &others), &emitted),
            output: self.folder.as_ref().map(|folder| folder.display().to_string()),
            queue: queue_file.as_ref().and_then(file_name),
            table: self.folder.as_ref().and(self.tagged.as_ref()).and_then(file_name),
        };
        Ok(TagResults { summary, model: assessed.model, report })
    }
}

impl fmt::Display for Tagged {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        text::write_summary(out, &self.summary)?;
        writeln!(out)?;
        text::write_emitted(out, &self.emitted)?;
        let own = self.summary.methods.last().map(|method| method.figures.emitted_per_item);
        text::write_comparison(
            out,
            Group { traits: self.summary.traits, emitted_per_item: own },
            self.others,
            &self.emitted,
        )?;
        writeln!(out)?;
        if let Some(folder) = &self.output {
            let table: String =
                self.table.iter().chain(&self.queue).map(|file| format!("{file}, ")).collect();
            writeln!(
                out,
                "Wrote {table}{PREDICTIONS_FILE}, {VERDICTS_FILE}, {MODEL_FILE} and {REPORT_FILE} to {folder}."
            )?;
        }
        Ok(())
    }
}
