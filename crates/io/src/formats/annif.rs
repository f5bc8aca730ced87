//! Annif's corpora and vocabularies as TSV, CSV or JSON Lines, and the output of `annif index`.
//!
//! A subject is named by its URI. A document is named by its `document_id`, or by its row if the
//! file has none.

use super::quoting::{Dialect, csv_records, for_each_record};
use crate::Table;
use crate::batch::Batch;
use crate::blocks::{Block, Blocks, Ending};
use crate::error::{Fault, Result, shown};
use labelprune_core::labels::NameKind;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::collections::BTreeMap;

/// The subjects in a cell. Words there are a sign of another layout, and must not become labels.
fn uris(cell: &str) -> Result<impl Iterator<Item = (&str, Option<f64>)>, String> {
    match cell.split_whitespace().find(|&uri| (bare(uri) == uri && !uri.contains(':')) || uri.contains('"')) {
        Some(word) => Err(format!(
            "expected the subjects' URIs, such as <http://example.org/s1>, but found {}",
            shown(word)
        )),
        None => Ok(cell.split_whitespace().map(|uri| (bare(uri), None))),
    }
}

pub(super) fn bare(uri: &str) -> &str {
    uri.trim().strip_circumfix('<', '>').unwrap_or(uri)
}

/// Adds a subject of a vocabulary, with each language's label. One that has none gets an empty name.
fn push_subject<'a>(
    uri: &str,
    labels: impl Iterator<Item = (&'a str, &'a str)>,
    notation: &str,
    batch: &mut Batch,
) -> Result<(), String> {
    let uri = bare(uri);
    let mut labels = labels.filter(|(_, label)| !label.trim().is_empty()).peekable();
    if labels.peek().is_none() {
        batch.push_named(uri, "", NameKind::Preferred, "")?;
    }
    for (language, label) in labels {
        batch.push_named(uri, label, NameKind::Preferred, language)?;
    }
    if !notation.trim().is_empty() {
        batch.push_named(uri, notation, NameKind::Notation, "")?;
    }
    Ok(())
}

fn push_vocabulary_line(line: &str, batch: &mut Batch) -> Result<(), String> {
    let mut fields = line.split('\t');
    let [uri, label, notation] = std::array::from_fn(|_| fields.next().unwrap_or(""));
    if !line.contains('\t') && uri.trim().contains([' ', ',', ';']) {
        return Err(format!("expected a URI and a label with a tab between them but found {}", shown(line)));
    }
    push_subject(uri, [("", label)].into_iter(), notation, batch)
}

pub(crate) fn push_tsv(line: &str, table: Table, batch: &mut Batch) -> Result<(), String> {
    match (table, line.split_once('\t')) {
        (Table::Names, _) if line.trim().is_empty() => Ok(()),
        (Table::Names, _) => push_vocabulary_line(line, batch),
        (_, Some((text, subjects))) => batch.push_record(None, Some(text), uris(subjects)?),
        (Table::Texts | Table::Items, None) => batch.push_record(None, Some(line), uris("")?),
        // Annif learns nothing from such a line, but labels it. So it keeps its number.
        _ => {
            batch.skip_record();
            Ok(())
        }
    }
}

/// What is read of one of Annif's documents: its text, or else its metadata in the order of their keys.
pub fn document_text(text: String, metadata: BTreeMap<String, String>) -> String {
    if !text.trim().is_empty() {
        return text;
    }
    metadata.into_values().filter(|value| !value.is_empty()).collect::<Vec<_>>().join("\n")
}

/// The places of a CSV file's columns.
pub(crate) struct Columns {
    width: usize,
    id: Option<usize>,
    /// The text, or a vocabulary's label in each language.
    texts: Vec<usize>,
    /// The language of each of a vocabulary's `texts`.
    languages: Vec<String>,
    notation: Option<usize>,
    uris: Option<usize>,
    /// The other columns of a corpus, by name.
    metadata: BTreeMap<String, usize>,
}

impl Columns {
    pub fn find(blocks: &mut Blocks, table: Table) -> Result<Self> {
        let location = blocks.location;
        let start = blocks.peek()?;
        let first = start.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
        Dialect::CSV.check_width(first, 1).map_err(|fault| location.fault(fault))?;
        let names = csv_records(first, b',').records().next().and_then(Result::ok).unwrap_or_default();
        let all = |wanted: &dyn Fn(&str) -> bool| {
            (0..names.len()).filter(|&index| wanted(&names[index].trim().to_lowercase())).collect::<Vec<_>>()
        };
        let find = |wanted: &str| all(&|name| name == wanted).first().copied();
        let (texts, uris, expected) = match table {
            Table::Names => (all(&|name| name.starts_with("label_")), find("uri"), "uri and label_xx"),
            _ => (all(&|name| name == "text"), find("subject_uris"), "text and subject_uris"),
        };
        if !first.is_empty()
            && (texts.is_empty() || (uris.is_none() && matches!(table, Table::Names | Table::Labels)))
        {
            let problem = format!(
                "expected Annif's columns {expected} but found {}",
                shown(String::from_utf8_lossy(first).trim())
            );
            return Err(location.fault(Fault::new(1, problem)));
        }
        let length = first.len();
        blocks.discard(length);
        blocks.ending = Ending::Unquoted(b',');
        let language = |&place: &usize| Some(names[place].split_once('_')?.1.to_string());
        let languages = texts.iter().filter_map(language).collect();
        let metadata = all(&|name| !["", "document_id", "text", "subject_uris"].contains(&name));
        Ok(Self {
            metadata: metadata.into_iter().map(|place| (names[place].to_string(), place)).collect(),
            width: names.len(),
            id: find("document_id"),
            texts,
            languages,
            notation: find("notation"),
            uris,
        })
    }

    fn text(&self, fields: &[&str]) -> String {
        let metadata = self.metadata.iter().map(|(name, &place)| (name.clone(), fields[place].into()));
        document_text(fields[self.texts[0]].into(), metadata.collect())
    }

    pub fn parse(&self, block: &Block, table: Table, batch: &mut Batch) -> Result<(), Fault> {
        for_each_record(block, b',', |fields| {
            if matches!(fields, [only] if only.trim().is_empty()) && self.width > 1 {
                return Ok(());
            }
            if fields.len() != self.width {
                return Err(format!(
                    "expected {} fields but found {}; put quotes around a value that holds a comma",
                    self.width,
                    fields.len()
                ));
            }
            let subjects = self.uris.map_or("", |place| fields[place]);
            match table {
                _ if self.id.is_some() && fields.iter().all(|field| field.is_empty()) => Ok(()),
                Table::Names if fields.iter().all(|field| field.is_empty()) => Ok(()),
                Table::Names => {
                    let labels = self.texts.iter().map(|&place| fields[place]);
                    let languages = self.languages.iter().map(String::as_str);
                    let notation = self.notation.map_or("", |place| fields[place]);
                    push_subject(subjects, languages.zip(labels), notation, batch)
                }
                _ => batch.push_record(
                    self.id.map(|place| fields[place]),
                    Some(&self.text(fields)),
                    uris(subjects)?,
                ),
            }
        })
    }
}

#[derive(Deserialize)]
struct Subject {
    uri: Option<String>,
    label: Option<String>,
    score: Option<f64>,
}

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow)]
    document_id: Option<&'a RawValue>,
    text: Option<String>,
    metadata: Option<BTreeMap<String, String>>,
    subjects: Option<Vec<Subject>>,
    results: Option<Vec<Subject>>,
}

/// Whether the JSON Lines that start so name their documents.
pub(crate) fn has_ids(start: &[u8]) -> bool {
    let first = serde_json::Deserializer::from_slice(start).into_iter::<Document>().next();
    first.is_some_and(|first| first.is_ok_and(|first| first.document_id.is_some()))
}

pub(crate) fn push_json(line: &str, table: Table, has_ids: bool, batch: &mut Batch) -> Result<(), String> {
    if line.trim().is_empty() {
        return Ok(());
    }
    let document = parse_document(line)?;
    if document.document_id.is_some() != has_ids {
        return Err("only some records have a document_id; give it to all or to none".into());
    }
    let id = document.document_id.map(|id| super::jsonl::text(id.get())).transpose()?;
    push_document(document, id.as_deref(), table, batch)
}

fn parse_document(json: &str) -> Result<Document<'_>, String> {
    serde_json::from_str(json)
        .map_err(|error| format!("{} is not one of Annif's records: {error}", shown(json)))
}

/// Adds a file that holds one document, which goes by `name` unless it has an id.
pub(super) fn push_json_file(json: &str, name: &str, table: Table, batch: &mut Batch) -> Result<(), String> {
    let document = parse_document(json)?;
    let id = document.document_id.map(|id| super::jsonl::text(id.get())).transpose()?;
    push_document(document, id.as_deref().or(Some(name)), table, batch)
}

fn push_document(
    document: Document,
    id: Option<&str>,
    table: Table,
    batch: &mut Batch,
) -> Result<(), String> {
    let subjects = match (table, document.subjects, document.results) {
        (Table::Scores, _, results) => {
            results.ok_or("the record has no results; give the output of `annif index`")?
        }
        // Nobody has indexed it, so it is no example.
        (Table::Labels, None, _) if id.is_some() => return Ok(()),
        (_, subjects, _) => subjects.unwrap_or_default(),
    };
    let named = |subject: Subject| Some((bare(&subject.uri.or(subject.label)?).to_string(), subject.score));
    let subjects: Option<Vec<_>> = subjects.into_iter().map(named).collect();
    let text = document_text(document.text.unwrap_or_default(), document.metadata.unwrap_or_default());
    batch.push_record(id, Some(&text), subjects.ok_or("a subject has neither uri nor label")?)
}

/// Whether an `exclude=` rule can hold a URI. Annif cuts the rule at `,`, `=` and `|` with no
/// escaping, takes `*` for all subjects, and cannot read a bare `%` in a `.cfg` file.
pub fn fits_exclude_rule(uri: &str) -> bool {
    uri != "*" && !uri.contains(|c: char| ",=|%<>".contains(c) || c.is_whitespace() || c.is_control())
}
