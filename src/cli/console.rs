//! What goes to standard output, and what to standard error.

use super::as_flag;
use super::progress::Progress;
use labelprune_io::{Format, Location, Output};
use labelprune_jobs::{Error, Result};
use serde::Serialize;
use std::fmt::Display;
use std::io::Write;
use std::path::Path;

/// What a summary is to its command.
#[derive(Clone, Copy)]
pub(super) enum Role {
    /// The very thing asked for.
    Result,
    /// An account of files written.
    Account,
    /// A message beside a table, which may be on standard output.
    Message,
}

pub(super) fn print(text: &str) -> Result<()> {
    let mut out = Output::create(Path::new("-"), &[])?;
    out.write_text(text)?;
    Ok(out.commit()?)
}

pub(super) fn tell(text: impl Display) {
    // There is nowhere left to report a failure to write to standard error.
    _ = write!(std::io::stderr(), "{text}");
}

pub(super) struct Console {
    pub quiet: bool,
    pub json: bool,
    pub progress: Progress,
}

impl Console {
    /// Takes the progress bar away, and returns the notes.
    fn notes(&self) -> Vec<String> {
        self.progress.finish().iter().map(|note| note.worded(as_flag)).collect()
    }

    /// The same, where no summary follows.
    pub fn tell_notes(&self) {
        for note in self.notes().iter().filter(|_| !self.quiet) {
            tell(format_args!("Note: {note}\n"));
        }
    }

    /// Takes the progress bar away, and shows the notes, and the summary if the job has one.
    pub fn show(&self, role: Role, summary: Result<impl Serialize + Display>) -> Result<()> {
        let summary = summary.inspect_err(|_| self.tell_notes())?;
        let notes = self.notes();
        let lines: String = notes.iter().map(|note| format!("Note: {note}\n")).collect();
        let text = || format!("{summary}{}{lines}", if lines.is_empty() { "" } else { "\n" });
        match role {
            _ if self.json => {
                let mut json = serde_json::json!(summary);
                if !notes.is_empty() {
                    json["notes"] = notes.into();
                }
                print(&format!("{json}\n"))
            }
            Role::Result => print(&text()),
            _ if self.quiet => Ok(()),
            Role::Account => print(&text()),
            Role::Message => {
                tell(text());
                Ok(())
            }
        }
    }

    /// Where a table goes: to `-o`, or else to standard output unless the JSON summary does.
    pub fn table(&self, output: Option<Location>) -> Result<Option<Location>> {
        match output {
            Some(location) if location.is_standard() && self.json => {
                Err(Error::call("--json and the table cannot share standard output; give -o a file"))
            }
            Some(location) => Ok(Some(location)),
            None if self.json => {
                if !self.quiet {
                    tell("The summary takes standard output; add -o FILE to get the table too.\n");
                }
                Ok(None)
            }
            None => Ok(Some(Location::new("-", Format::Tsv))),
        }
    }
}
