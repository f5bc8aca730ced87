//! `labelprune import`

use crate::{Error, Result};
use clap::Subcommand;
use labelprune_io::wikipedia;
use labelprune_io::{Reader, clean_name};
use labelprune_report::numbers::count;
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

/// What can be imported.
#[derive(Subcommand)]
pub enum Import {
    /// Turn Wikimedia's dumps into labels.tsv, parents.tsv, texts.tsv and edges.tsv
    #[command(
        after_help = "Example:\n  labelprune import wikipedia rmwiki-latest-pages-articles.xml.bz2 -o rmwiki"
    )]
    Wikipedia {
        /// Any of: the pages-articles XML; the clickstream; the SQL tables page, categorylinks,
        /// linktarget, redirect and page_props
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        /// The folder for the tables
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        /// Name articles by URL, with a prefix such as https://en.wikipedia.org/wiki/
        #[arg(long, value_name = "URL")]
        url_prefix: Option<String>,
    },
}

/// The summary of `import`.
#[derive(Serialize)]
pub struct Imported(pub wikipedia::Imported);

impl Import {
    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Imported> {
        let Self::Wikipedia { files, output, url_prefix } = self;
        let url_prefix = url_prefix.as_deref().map(clean_name).transpose().map_err(Error::call)?;
        Ok(Imported(wikipedia::import(files, output, url_prefix.as_deref(), reader.watch)?))
    }
}

impl fmt::Display for Imported {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let wikipedia::Imported { written, skipped, notes } = &self.0;
        writeln!(out, "Wrote:")?;
        written
            .iter()
            .try_for_each(|(file, &rows)| writeln!(out, "{:>15} rows to {file}", count(rows as usize)))?;
        if !skipped.is_empty() {
            writeln!(out, "Skipped:")?;
        }
        skipped
            .iter()
            .try_for_each(|(why, &number)| writeln!(out, "{:>15} {}", count(number as usize), why.text()))?;
        notes.iter().try_for_each(|note| writeln!(out, "{note}"))
    }
}
