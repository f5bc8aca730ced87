//! `labelprune demo`

use super::tag::{Tag, Tagged};
use super::train::Training;
use crate::options::{Inputs, Known};
use crate::{Error, Result, encyclopedia, tables, text};
use clap::Args;
use labelprune_io::{Format, Output, Place, Reader, Table, make_folder};
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;

/// Run tag on a generated encyclopedia
#[derive(Args)]
#[command(after_help = "Example:\n  labelprune demo -o labelprune-demo")]
pub struct Demo {
    /// The folder for the generated inputs and the results
    #[arg(short, long, value_name = "DIR", default_value = "labelprune-demo")]
    pub output: PathBuf,
}

/// The summary of `demo`.
#[derive(Serialize)]
pub struct Shown {
    /// The summary of `tag`.
    #[serde(flatten)]
    pub tagged: Tagged,
    /// A few pages with the labels that they got.
    pub pages: Vec<(String, Vec<String>)>,
    /// The most harmful pruned labels, with how often each was right and wrong.
    pub harmful: Vec<(String, u32, u32)>,
}

const SHOWN: usize = 5;

impl Demo {
    fn place(&self, name: &str) -> Place {
        Place::new(self.output.join(name), Format::Tsv)
    }

    fn write_inputs(&self) -> Result<()> {
        make_folder(&self.output)?;
        let files = encyclopedia::generate();
        let is_ours = |(name, content): &(&str, String)| {
            std::fs::read(self.output.join(name)).ok().map(|old| old == content.as_bytes())
        };
        let results = ["predictions.tsv", "verdicts.tsv", "model.lp", "report.html"]
            .iter()
            .any(|name| self.output.join(name).exists());
        if files.iter().any(|file| is_ours(file) == Some(false))
            || (results && files.iter().all(|file| is_ours(file).is_none()))
        {
            return Err(Error::call(format!(
                "{} holds files that the demo would replace; give -o a new folder",
                self.output.display()
            )));
        }
        for (name, content) in files {
            let mut output = Output::create(&self.output.join(name), &[])?;
            output.write_text(&content)?;
            output.commit()?;
        }
        Ok(())
    }

    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Shown> {
        self.write_inputs()?;
        let training = Training {
            known: Known { labels: self.place("labels.tsv"), parents: None },
            inputs: Inputs {
                graph: Some(self.place("edges.tsv")),
                texts: Some(self.place("texts.tsv")),
                ..Inputs::default()
            },
            fit: Default::default(),
            cutting: Default::default(),
        };
        let tagged = Tag { output: self.output.clone(), training }.run(reader)?;

        let mut pages: Vec<(String, Vec<String>)> = Vec::new();
        reader.read(&self.place("predictions.tsv"), Table::Scores, |batch| {
            for (page, label, _) in batch.rows() {
                match pages.last_mut() {
                    Some((last, labels)) if last == page => labels.push(label.into()),
                    _ => pages.push((page.into(), vec![label.into()])),
                }
            }
            Ok(())
        })?;
        pages.truncate(SHOWN);
        let verdicts = tables::open_model(&self.output.join("model.lp"))?.verdicts();
        let record = |label: u32| {
            let counts = verdicts.counts[label as usize];
            (verdicts.labels.get(label as usize).to_string(), counts.tp, counts.fp)
        };
        let harmful = verdicts
            .by_harm()
            .into_iter()
            .filter(|&label| verdicts.is_pruned(label))
            .take(SHOWN)
            .map(record)
            .collect();
        Ok(Shown { tagged, pages, harmful })
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            out,
            "This encyclopedia is synthetic: its pages, categories and searches are generated.\n\n{}",
            self.tagged
        )?;
        writeln!(out, "Some pages that had no categories:")?;
        for (page, labels) in &self.pages {
            writeln!(out, "  {}: {}", text::printable(page), labels.join("; "))?;
        }
        writeln!(out, "\nThe most harmful categories, now pruned:")?;
        for (label, right, wrong) in &self.harmful {
            writeln!(out, "  {label}: right {right} times in {}", right + wrong)?;
        }
        Ok(())
    }
}
