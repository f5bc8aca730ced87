//! Runs [`Tag`] on a generated encyclopedia.

mod encyclopedia;

use crate::error::{Error, Result};
use crate::files::{InputFiles, LabelFiles};
use crate::tag::{MODEL_FILE, PREDICTIONS_FILE, REPORT_FILE, Tag, Tagged, VERDICTS_FILE};
use crate::text;
use crate::train::Training;
use labelprune_core::Argument::Setting;
use labelprune_core::message;
use labelprune_core::model::Verdicts;
use labelprune_io::{Format, Location, Output, Reader, Table, make_folder};
use serde::{Serialize, Serializer};
use std::fmt;
use std::path::PathBuf;

/// The pages and the labels to show, which fit on a screen with the summary.
const SHOWN: usize = 5;

/// The settings of the job.
pub struct Demo {
    /// The folder for the generated inputs and the results.
    pub folder: PathBuf,
}

/// The summary of [`Demo`].
#[derive(Serialize)]
pub struct Demonstrated {
    /// The summary of [`Tag`].
    #[serde(flatten)]
    pub tagged: Tagged,
    /// A few pages with the labels that they got.
    pub pages: Vec<Page>,
    /// The most harmful pruned labels.
    pub harmful: Vec<Harmful>,
}

/// A page that had no labels. In JSON it is a list of its fields.
pub struct Page {
    /// Its title.
    pub title: String,
    /// The labels that it got.
    pub labels: Vec<String>,
}

/// A pruned label. In JSON it is a list of its fields.
pub struct Harmful {
    /// The label.
    pub label: String,
    /// How often it was right.
    pub right: u32,
    /// How often it was wrong.
    pub wrong: u32,
}

impl Serialize for Page {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.title, &self.labels).serialize(serializer)
    }
}

impl Serialize for Harmful {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.label, self.right, self.wrong).serialize(serializer)
    }
}

fn most_harmful(verdicts: &Verdicts) -> Vec<Harmful> {
    let record = |label: u32| {
        let counts = verdicts.counts[label as usize];
        Harmful { label: verdicts.labels.get(label as usize).into(), right: counts.tp, wrong: counts.fp }
    };
    let mut pruned: Vec<u32> =
        verdicts.by_harm().into_iter().filter(|&label| verdicts.is_pruned(label)).collect();
    pruned.sort_by(|&a, &b| verdicts.harm(b).total_cmp(&verdicts.harm(a)));
    pruned.into_iter().take(SHOWN).map(record).collect()
}

impl Demo {
    fn table(&self, name: &str) -> Location {
        Location::new(self.folder.join(name), Format::Tsv)
    }

    /// Whether the folder has inputs or results that are not from an earlier demo.
    fn has_foreign_files(&self, files: &[encyclopedia::File]) -> bool {
        let mut had_demo = false;
        for file in files {
            match std::fs::read(self.folder.join(file.name)) {
                Ok(old) if old == file.content.as_bytes() => had_demo = true,
                Ok(_) => return true,
                Err(_) => {}
            }
        }
        let results = [PREDICTIONS_FILE, VERDICTS_FILE, MODEL_FILE, REPORT_FILE];
        !had_demo && results.iter().any(|name| self.folder.join(name).exists())
    }

    fn write_inputs(&self) -> Result<()> {
        make_folder(&self.folder)?;
        let files = encyclopedia::generate();
        if self.has_foreign_files(&files) {
            return Err(Error::call(message![
                format!("{} holds files that the demo would replace; give ", self.folder.display()),
                Setting("output"),
                " a new folder"
            ]));
        }
        for file in files {
            let mut output = Output::create(&self.folder.join(file.name), &[])?;
            output.write_text(&file.content)?;
            output.commit()?;
        }
        Ok(())
    }

    fn first_pages(&self, reader: Reader) -> Result<Vec<Page>> {
        let mut pages: Vec<Page> = Vec::new();
        reader.read(&self.table(PREDICTIONS_FILE), Table::Scores, |batch| {
            for (title, label, _) in batch.rows() {
                match pages.last_mut() {
                    Some(page) if page.title == title => page.labels.push(label.into()),
                    _ => pages.push(Page { title: title.into(), labels: vec![label.into()] }),
                }
            }
            Ok(())
        })?;
        pages.truncate(SHOWN);
        Ok(pages)
    }

    /// Runs the job.
    pub fn run(&self, reader: Reader) -> Result<Demonstrated> {
        self.write_inputs()?;
        let labels = LabelFiles { labels: self.table("labels.tsv"), one_table: None, parents: None };
        let inputs = InputFiles {
            graph: Some(self.table("edges.tsv")),
            texts: Some(self.table("texts.tsv")),
            ..InputFiles::default()
        };
        let results = Tag::into_folder(Training::new(labels, inputs), self.folder.clone()).run(reader)?;
        Ok(Demonstrated {
            tagged: results.summary,
            pages: self.first_pages(reader)?,
            harmful: most_harmful(&results.model.verdicts()),
        })
    }
}

impl fmt::Display for Demonstrated {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "This encyclopedia is synthetic: its pages, categories and searches are generated.\n")?;
        writeln!(out, "{}", self.tagged)?;
        writeln!(out, "Some pages that had no categories:")?;
        for Page { title, labels } in &self.pages {
            writeln!(out, "  {}: {}", text::printable(title), labels.join("; "))?;
        }
        writeln!(out, "\nThe most harmful categories, now pruned:")?;
        for Harmful { label, right, wrong } in &self.harmful {
            writeln!(out, "  {label}: right {right} times in {}", right + wrong)?;
        }
        Ok(())
    }
}
