//! Checked rows of a table. Every format pushes its rows through here, so all obey the same rules.

use crate::Table;
use crate::error::shown;
use crate::numbers::{Decimals, yes_or_no};
use crate::vectors::Vectors;
use labelprune_core::labels::NameKind;
use labelprune_core::sparse::Rows;
use labelprune_core::store::{StringList, hash};
use std::borrow::Cow;
use std::fmt::NumBuffer;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// A name as labelprune compares it: without white space around it, and with accents composed.
pub fn clean_name(name: &str) -> Result<Cow<'_, str>, String> {
    let name = name.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if memchr::memchr3(b'\t', b'\n', b'\r', name.as_bytes()).is_some() {
        return Err(format!("the name {} holds a tab or a line break; replace it with a space", shown(name)));
    }
    let composed = name.is_ascii() || is_nfc_quick(name.chars()) == IsNormalized::Yes;
    Ok(if composed { name.into() } else { name.nfc().collect::<String>().into() })
}

/// The URI of a label that is written as `<URI>`.
#[inline]
fn bracketed_uri(label: &str) -> Option<&str> {
    let uri = label.strip_circumfix('<', '>')?;
    let (scheme, rest) = uri.split_once(':')?;
    let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    (is_scheme && !rest.contains([' ', '<', '>'])).then_some(uri)
}

/// A language's tag as labelprune compares it.
fn clean_language(tag: &str) -> Result<String, String> {
    Ok(clean_name(tag)?.to_lowercase().replace('_', "-"))
}

/// A label as labelprune compares it.
pub(crate) fn clean_label(label: &str) -> Result<String, String> {
    let name = clean_name(label)?;
    Ok(bracketed_uri(&name).unwrap_or(&name).into())
}

/// Some rows of a table, by column.
pub struct Batch {
    table: Table,
    /// Whether names are known to be ASCII with no tab or line break, which spares checking each.
    pub(crate) plain: bool,
    /// Whether the format itself gave each item's labels apart, so that none is a list in disguise.
    pub(crate) has_lists: bool,
    /// Whether the name of the labels' column is a plural.
    pub(crate) expects_lists: bool,
    /// The rows of labels whose decision was not yes.
    pub(crate) denied: usize,
    /// The first and second columns. The second is empty text where the table has none.
    pub columns: [StringList; 2],
    /// The hashes of the columns' names; none for texts.
    pub hashes: [Vec<u32>; 2],
    /// The third column, or 1 where there is none.
    pub numbers: Vec<f32>,
    /// For formats with a record for each item, the first row of each record.
    pub records: Vec<u32>,
    /// The features of each record, if the format has any.
    pub features: Rows,
    /// The dense features of the rows that have any.
    pub vectors: Vectors,
    /// The text of each record, if the format has one beside the labels.
    pub texts: StringList,
    /// For a table of names, the kind of each.
    pub(crate) kinds: Vec<NameKind>,
    /// For a table of names, the language of each.
    pub(crate) languages: StringList,
}

impl Batch {
    /// No rows yet.
    pub fn new(table: Table) -> Self {
        Self {
            table,
            plain: false,
            has_lists: false,
            expects_lists: false,
            denied: 0,
            columns: Default::default(),
            hashes: Default::default(),
            numbers: Vec::new(),
            records: Vec::new(),
            features: Rows::default(),
            vectors: Vectors::default(),
            texts: StringList::default(),
            kinds: Vec::new(),
            languages: StringList::default(),
        }
    }

    /// The number of rows.
    pub(crate) fn len(&self) -> usize {
        self.numbers.len()
    }

    pub(crate) fn reserve(&mut self, rows: usize, bytes: usize) {
        self.columns.iter_mut().for_each(|column| column.reserve(rows, bytes));
        self.hashes.iter_mut().for_each(|hashes| hashes.reserve(rows));
        self.numbers.reserve(rows);
    }

    /// The rows in order.
    pub fn rows(&self) -> impl Iterator<Item = (&str, &str, f32)> {
        self.numbers
            .iter()
            .enumerate()
            .map(|(row, &number)| (self.columns[0].get(row), self.columns[1].get(row), number))
    }

    #[inline(always)]
    fn push_name(&mut self, column: usize, name: &str) -> Result<(), String> {
        let cleaned;
        let name = if self.plain {
            name.trim_ascii()
        } else {
            cleaned = clean_name(name)?;
            &cleaned
        };
        // An empty label says that the item has none.
        if name.is_empty() && (column == 0 || self.table == Table::Graph) {
            return Err(format!("the {} is empty; fill it in or remove the row", self.table.column(column)));
        }
        let name = if self.table.has_labels_in(column) { bracketed_uri(name).unwrap_or(name) } else { name };
        self.hashes[column].push(hash(name));
        self.columns[column].push(name);
        Ok(())
    }

    /// Adds a row to a table of names.
    pub(crate) fn push_named(
        &mut self,
        label: &str,
        name: &str,
        kind: NameKind,
        language: &str,
    ) -> Result<(), String> {
        self.push(label, name, None)?;
        self.kinds.push(kind);
        self.languages.push(&clean_language(language)?);
        Ok(())
    }

    /// Adds what the table takes from the record of one item, which may have no name.
    pub(crate) fn push_record<S: AsRef<str>>(
        &mut self,
        name: Option<&str>,
        text: Option<&str>,
        labels: impl IntoIterator<Item = (S, Option<f64>)>,
    ) -> Result<(), String> {
        let first = self.numbers.len();
        self.has_lists = true;
        self.records.push(first as u32);
        text.filter(|_| self.table == Table::Labels).into_iter().for_each(|text| self.texts.push(text));
        if matches!(self.table, Table::Labels | Table::Scores) {
            labels.into_iter().try_for_each(|(label, score)| self.push_row(name, label.as_ref(), score))?;
        }
        let text = text.filter(|_| self.table == Table::Texts).unwrap_or("");
        if self.numbers.len() == first { self.push_row(name, text, None) } else { Ok(()) }
    }

    /// Lets a record of labels take its number, though it is no example.
    pub(crate) fn skip_record(&mut self) {
        self.records.push(self.len() as u32);
        self.texts.push("");
    }

    /// Adds a row of labels, which may say whether its label holds. One that is undecided says nothing.
    #[inline]
    pub(crate) fn push_decided(
        &mut self,
        item: &str,
        label: &str,
        decision: Option<&str>,
    ) -> Result<(), String> {
        let Some(decision) = decision.filter(|_| !label.trim().is_empty()) else {
            return self.push(item, label, None);
        };
        if decision.trim().is_empty() {
            self.denied += 1;
            return Ok(());
        }
        let weight = || Decimals::Comma.parse(decision).ok().filter(|weight| weight.is_finite());
        let holds = yes_or_no(decision).or_else(|| Some(weight()? > 0.0)).ok_or_else(|| {
            format!(
                "{} does not say whether the label holds; write yes, no or a number, or rename that column",
                shown(decision)
            )
        })?;
        self.denied += usize::from(!holds);
        self.push(item, if holds { label } else { "" }, None)
    }

    /// Adds the record of an item or a label, with its vector if it has one. `place` says where that stands.
    pub(crate) fn push_vector(
        &mut self,
        name: Option<&str>,
        vector: Option<&[f32]>,
        place: impl FnOnce() -> String,
    ) -> Result<(), String> {
        if let Some(vector) = vector {
            self.vectors.push(self.len(), vector, place)?;
        }
        self.push_record::<&str>(name, None, [])
    }

    /// If the records have no names, gives them their numbers from `first`. Returns how many it named.
    pub(crate) fn number_records(&mut self, first: usize) -> usize {
        if !self.columns[0].is_empty() {
            return 0;
        }
        let mut digits = NumBuffer::new();
        let ends = self.records.iter().skip(1).copied().chain([self.numbers.len() as u32]);
        for ((&start, end), number) in self.records.iter().zip(ends).zip(first..) {
            let name = number.format_into(&mut digits);
            for _ in start..end {
                self.hashes[0].push(hash(name));
                self.columns[0].push(name);
            }
        }
        self.records.len()
    }

    #[cold]
    fn out_of_range(&self, number: f64) -> String {
        let least = if self.table == Table::Graph { "0" } else { "-3e38" };
        format!("the {} is {number:?}; it must be a finite number from {least} to 3e38", self.table.column(2))
    }

    /// Checks a row and adds it.
    #[inline]
    pub fn push(&mut self, first: &str, second: &str, number: Option<f64>) -> Result<(), String> {
        self.push_row(Some(first), second, number)
    }

    #[inline(always)]
    fn push_row(&mut self, first: Option<&str>, second: &str, number: Option<f64>) -> Result<(), String> {
        let given = number.unwrap_or(1.0);
        let number = given as f32;
        if !number.is_finite() || (self.table == Table::Graph && given < 0.0) {
            return Err(self.out_of_range(given));
        }
        if self.table == Table::Graph && number == 0.0 {
            return Ok(());
        }
        if let Some(first) = first {
            self.push_name(0, first)?;
        }
        if self.table == Table::Texts {
            self.columns[1].push(second)
        } else {
            self.push_name(1, second)?
        }
        self.numbers.push(number);
        Ok(())
    }
}
