//! Finds the missing and the wrong labels of a labelled collection.

use crate::error::{Error, Result};
use crate::tables::{self, with_name};
use crate::tag::REPORT_FILE;
use crate::train::{Purpose, Training};
use crate::{roles, text};
use labelprune_core::Argument::Setting;
use labelprune_core::feedback::Decisions;
use labelprune_core::items::Items;
use labelprune_core::labels::Naming;
use labelprune_core::message;
use labelprune_core::model::audit::Finding;
use labelprune_core::roles::TableRoles;
use labelprune_core::rules::RuleKind;
use labelprune_io::Column::{Number, Text};
use labelprune_io::{Cell, Column, Format, Location, Output, Reader, TableWriter, make_folder};
use labelprune_report::audit::{AuditReport, AuditSummary, reason};
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

const MISSING_FILE: &str = "missing.tsv";
const DOUBTFUL_FILE: &str = "doubtful.tsv";
const FINDINGS: &[Column] = &[Text("item"), Text("label"), Number("score"), Text("reason")];
const NAMED_FINDINGS: [Column; FINDINGS.len() + 1] = with_name(FINDINGS);

/// The settings of the job.
pub struct Audit {
    /// The collection, and how to learn from it.
    pub training: Training,
    /// Where the labels go that examples lack.
    pub missing: Location,
    /// Where those go that they should not have.
    pub doubtful: Location,
    /// The folder for the report, if it is to be saved.
    pub folder: Option<PathBuf>,
}

/// All that [`Audit`] gives beside its tables.
pub struct AuditResults {
    /// The summary.
    pub summary: Audited,
    /// The report, as HTML.
    pub report: String,
}

/// The summary of [`Audit`].
#[derive(Serialize)]
pub struct Audited {
    /// What was found.
    #[serde(flatten)]
    pub found: AuditSummary,
    /// What reviewers decided, if there was feedback.
    pub feedback: Option<Decisions>,
    /// If the examples came in one table, the roles of its columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<TableRoles>,
    /// The folder written, if any.
    pub output: Option<String>,
}

fn write_findings(
    mut table: TableWriter,
    findings: &[Finding],
    items: &Items,
    naming: &Naming,
) -> Result<Output> {
    tables::write_rows(&mut table, findings.len(), |index, rows| {
        let finding = &findings[index];
        let key = naming.labels().keys.get(finding.label as usize);
        let name = naming.name(finding.label, key);
        let reason = reason(finding, naming);
        let cells = [
            Cell::Text(items.names.get(finding.row as usize)),
            Cell::Text(key),
            Cell::Number(finding.score),
            Cell::Text(&reason),
            Cell::Text(name.unwrap_or_default()),
        ];
        rows.push(&cells[..FINDINGS.len() + usize::from(name.is_some())]);
    })?;
    Ok(table.finish()?)
}

impl Audit {
    /// The job that writes all its results to `folder`.
    pub fn into_folder(training: Training, folder: PathBuf) -> Self {
        Self {
            training,
            missing: Location::new(folder.join(MISSING_FILE), Format::Tsv),
            doubtful: Location::new(folder.join(DOUBTFUL_FILE), Format::Tsv),
            folder: Some(folder),
        }
    }

    fn check(&self) -> Result<()> {
        let Training { fit, validation, .. } = &self.training;
        let has_other_rule = fit.rule.is_some_and(|rule| rule != RuleKind::Calibrate);
        let unfit = [
            ("rule", has_other_rule),
            ("candidates", fit.candidates.is_some()),
            ("validation", validation.is_some()),
        ];
        match unfit.into_iter().find(|&(_, is_given)| is_given) {
            Some((setting, _)) => {
                Err(Error::call(message!["an audit has rules of its own, so it takes no ", Setting(setting)]))
            }
            None => Ok(()),
        }
    }

    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<AuditResults> {
        self.check()?;
        let training = self.training.check(Purpose::Audit)?;
        let inputs = &training.input_paths;
        if let Some(folder) = &self.folder {
            make_folder(folder)?;
        }
        let columns: &[Column] = if self.training.names.is_some() { &NAMED_FINDINGS } else { FINDINGS };
        let missing = TableWriter::create(&self.missing, columns, inputs)?;
        let doubtful = TableWriter::create(&self.doubtful, columns, inputs)?;
        let mut report_output = self
            .folder
            .as_ref()
            .map(|folder| Output::create(&folder.join(REPORT_FILE), inputs))
            .transpose()?;

        let (audit, dataset) = training.learn(reader, |fit| Ok(fit.audit()?))?;
        let naming = &Naming::own(&audit.labels);
        let missing = write_findings(missing, &audit.missing, &dataset.items, naming)?;
        let doubtful = write_findings(doubtful, &audit.doubtful, &dataset.items, naming)?;
        let report = AuditReport::new(&audit, &dataset.items, naming).to_string();
        if let Some(output) = &mut report_output {
            output.write_text(&report)?;
        }
        for output in [missing, doubtful].into_iter().chain(report_output) {
            output.commit()?;
        }
        let summary = Audited {
            found: AuditSummary::of(&audit),
            feedback: dataset.examples.feedback.decisions,
            columns: dataset.examples.roles,
            output: self.folder.as_ref().map(|folder| folder.display().to_string()),
        };
        Ok(AuditResults { summary, report })
    }
}

impl fmt::Display for Audited {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(columns) = &self.columns {
            roles::write(out, columns)?;
        }
        text::write_feedback(out, self.feedback)?;
        for paragraph in [self.found.overview(), self.found.on_missing(), self.found.on_doubtful()] {
            writeln!(out, "{}\n", paragraph.join("\n"))?;
        }
        if let Some(folder) = &self.output {
            writeln!(out, "Wrote {MISSING_FILE}, {DOUBTFUL_FILE} and {REPORT_FILE} to {folder}.")?;
        }
        Ok(())
    }
}
