//! The four tables that an import writes, and its count of what it left out.

use super::pages::{Page, Pages, Space, State};
use super::skip::Skip;
use super::titles;
use crate::Column::{Count, Text};
use crate::error::Result;
use crate::{Cell, Column, Encoded, Format, Layout, Location, Output, TableWriter, make_folder};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const FILES: [(&str, &[Column]); 4] = [
    ("labels.tsv", &[Text("item"), Text("label")]),
    ("parents.tsv", &[Text("label"), Text("parent")]),
    ("texts.tsv", &[Text("item"), Text("text")]),
    ("edges.tsv", &[Text("query"), Text("item"), Count("weight")]),
];

/// The account of an import.
#[derive(Default, Serialize)]
pub struct Imported {
    /// The rows of each file written.
    pub written: BTreeMap<&'static str, u64>,
    /// How much was left out, and why.
    pub skipped: BTreeMap<Skip, u64>,
    /// What the files given could not supply.
    pub notes: Vec<&'static str>,
}

/// The rows from one block of a dump.
pub struct Part<'a> {
    url_prefix: Option<&'a str>,
    rows: [(Encoded, u64); 4],
    skipped: BTreeMap<Skip, u64>,
}

impl<'a> Part<'a> {
    pub fn new(url_prefix: Option<&'a str>) -> Self {
        Self {
            url_prefix,
            rows: FILES.map(|(_, columns)| (Layout { format: Format::Tsv, columns }.rows(), 0)),
            skipped: BTreeMap::new(),
        }
    }

    fn push(&mut self, table: usize, cells: &[Cell]) {
        self.rows[table].0.push(cells);
        self.rows[table].1 += 1;
    }

    pub fn skip(&mut self, why: Skip) {
        *self.skipped.entry(why).or_default() += 1;
    }

    /// An article's label or a category's parent, unless there is a reason to skip it.
    pub fn membership(&mut self, pages: &Pages, member: Option<Page>, category: Result<&str, Skip>) {
        match (member.filter(|&member| pages.state(member) == State::Content), category) {
            (None, _) => self.skip(Skip::OtherMember),
            (_, Err(why)) => self.skip(why),
            (Some(page @ (Space::Article, _)), Ok(label)) => self
                .push(0, &[Cell::Text(&titles::name(pages.title(page), self.url_prefix)), Cell::Text(label)]),
            (Some(page), Ok(parent)) => self.push(1, &[Cell::Text(pages.title(page)), Cell::Text(parent)]),
        }
    }

    pub fn text(&mut self, article: &str, text: &str) {
        self.push(2, &[Cell::Text(&titles::name(article, self.url_prefix)), Cell::Text(text)]);
    }

    /// An edge between two different articles.
    pub fn edge(&mut self, from: &str, to: &str, weight: u64) {
        if from != to {
            let [from, to] = [from, to].map(|title| titles::name(title, self.url_prefix));
            self.push(3, &[Cell::Text(&from), Cell::Text(&to), Cell::Count(weight)]);
        }
    }
}

pub struct Tables<'a> {
    pub url_prefix: Option<&'a str>,
    writers: Vec<Option<TableWriter>>,
    imported: Imported,
}

impl<'a> Tables<'a> {
    /// Begins those of the labels, parents, texts and edges that are `wanted`.
    pub fn create(
        folder: &Path,
        wanted: [bool; 4],
        inputs: &[PathBuf],
        url_prefix: Option<&'a str>,
    ) -> Result<Self> {
        make_folder(folder)?;
        let inputs: Vec<&Path> = inputs.iter().map(PathBuf::as_path).collect();
        let create = |((name, columns), wanted): ((&str, _), bool)| {
            wanted
                .then(|| {
                    TableWriter::create(&Location::new(folder.join(name), Format::Tsv), columns, &inputs)
                })
                .transpose()
        };
        let mut tables = Self {
            url_prefix,
            writers: FILES.into_iter().zip(wanted).map(create).collect::<Result<_>>()?,
            imported: Imported::default(),
        };
        tables.write(Part::new(None))?;
        Ok(tables)
    }

    pub fn skip(&mut self, why: Skip, count: u64) {
        *self.imported.skipped.entry(why).or_default() += count;
    }

    pub fn write(&mut self, part: Part) -> Result<()> {
        part.skipped.into_iter().for_each(|(why, count)| self.skip(why, count));
        for ((writer, (name, _)), (rows, count)) in self.writers.iter_mut().zip(FILES).zip(part.rows) {
            if let Some(writer) = writer {
                writer.write(rows)?;
                *self.imported.written.entry(name).or_default() += count;
            }
        }
        Ok(())
    }

    pub fn commit(self, notes: Vec<&'static str>) -> Result<Imported> {
        let outputs: Vec<Output> =
            self.writers.into_iter().flatten().map(TableWriter::finish).collect::<Result<_>>()?;
        outputs.into_iter().try_for_each(Output::commit)?;
        Ok(Imported { notes, ..self.imported })
    }
}
