//! Annif's full-text corpus: a folder with a `.json` file for each document, or a `.txt` file with its
//! subjects in a `.tsv` or `.key` file beside it. A document is named by its file's stem.

use super::annif::{bare, push_json_file};
use crate::batch::Batch;
use crate::blocks::Blocks;
use crate::error::Result;
use crate::{Format, Location, Table};
use labelprune_core::Watch;
use labelprune_core::parallel::in_ranges;
use std::ops::Range;
use std::path::{Path, PathBuf};

fn content(location: &Location) -> Result<String> {
    let mut text = String::new();
    for block in Blocks::open(location)? {
        text.push_str(block?.text().map_err(|fault| location.fault(fault))?);
    }
    Ok(text)
}

/// The URI on a line of subjects, or else its label.
fn subject(line: &str) -> Option<&str> {
    let fields = || line.split('\t').map(str::trim).filter(|field| !field.is_empty());
    fields().find(|&field| bare(field) != field).map(bare).or_else(|| fields().next())
}

fn push(path: &Path, table: Table, batch: &mut Batch) -> Result<()> {
    let file = Location::new(path, Format::Txt);
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let text = content(&file)?;
    if path.extension().is_some_and(|extension| extension == "json") {
        return push_json_file(&text, &name, table, batch).map_err(|problem| file.problem(problem));
    }
    let subjects =
        match ["tsv", "key"].map(|end| path.with_extension(end)).into_iter().find(|path| path.exists()) {
            Some(path) => content(&Location::new(path, Format::Txt))?,
            // Nobody has indexed it, so it is no example.
            None if table == Table::Labels => return Ok(()),
            None => String::new(),
        };
    let subjects = subjects.lines().filter_map(subject).map(|subject| (subject, None));
    batch.push_record(Some(&name), Some(&text), subjects).map_err(|problem| file.problem(problem))
}

pub(crate) fn read(
    location: &Location,
    table: Table,
    watch: &dyn Watch,
    sink: impl FnMut(Batch) -> Result<()> + Send,
) -> Result<()> {
    let mut documents: Vec<PathBuf> = Vec::new();
    for entry in std::fs::read_dir(&location.path).map_err(|cause| location.unreadable(cause))? {
        let entry = entry.map_err(|cause| location.unreadable(cause))?;
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        if !is_hidden && entry.path().extension().is_some_and(|end| end == "txt" || end == "json") {
            documents.push(entry.path());
        }
    }
    documents.sort();
    let parse = |range: Range<usize>| {
        watch.advance(0)?;
        let mut batch = Batch::new(table);
        for path in &documents[range] {
            push(path, table, &mut batch)?;
        }
        Ok(batch)
    };
    in_ranges(documents.len(), parse, sink)
}
