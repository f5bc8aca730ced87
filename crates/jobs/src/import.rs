//! Turns published dumps into tables.

use crate::error::{Error, Result};
use labelprune_io::{Reader, clean_name, wikipedia};
use labelprune_report::numbers::count;
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

/// The settings of an import of Wikimedia's dumps.
pub struct ImportWikipedia {
    /// The dumps, in any order.
    pub files: Vec<PathBuf>,
    /// What to put before an article's title, to name it by URL.
    pub url_prefix: Option<String>,
    /// The folder for the tables.
    pub folder: PathBuf,
}

/// The summary of [`ImportWikipedia`].
#[derive(Serialize)]
pub struct Imported(pub wikipedia::Imported);

impl ImportWikipedia {
    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Imported> {
        let url_prefix = self.url_prefix.as_deref().map(clean_name).transpose().map_err(Error::call)?;
        Ok(Imported(wikipedia::import(&self.files, &self.folder, url_prefix.as_deref(), reader.watch)?))
    }
}

impl fmt::Display for Imported {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let wikipedia::Imported { written, skipped, notes } = &self.0;
        writeln!(out, "Wrote:")?;
        for (file, &rows) in written {
            writeln!(out, "{:>15} rows to {file}", count(rows as usize))?;
        }
        if !skipped.is_empty() {
            writeln!(out, "Skipped:")?;
        }
        for (why, &number) in skipped {
            writeln!(out, "{:>15} {}", count(number as usize), why.text())?;
        }
        for note in notes {
            writeln!(out, "{note}")?;
        }
        Ok(())
    }
}
