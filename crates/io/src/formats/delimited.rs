//! TSV and CSV as long tables: finding the header, and parsing the rows under it.

use super::quoting::Dialect;
use crate::Table;
use crate::batch::Batch;
use crate::blocks::Block;
use crate::error::{Fault, shown};
use crate::numbers::Decimals;
use crate::table::{Places, is_for_review, is_plural};
use crate::wanted::Wanted;
use labelprune_core::labels::NameKind;

/// Lines of titles and notes that may stand above a header.
pub(crate) const TITLE_LINES: usize = 20;

/// How the rows of one file are laid out.
pub(crate) struct Header {
    pub table: Table,
    pub dialect: Dialect,
    pub places: Places,
    /// The place of the column that marks rows for review, if those are to be left out.
    pub action: Option<usize>,
    /// The columns' names, if the file gives any.
    pub names: Vec<String>,
    /// The most fields that a row may fill.
    pub width: usize,
    /// The bytes before the first row.
    pub length: usize,
}

fn split(line: &str, dialect: Dialect) -> Vec<String> {
    let record = dialect.records(line.as_bytes()).records().next().and_then(Result::ok);
    record.iter().flatten().map(String::from).collect()
}

pub(crate) fn filled(fields: &[impl AsRef<str>]) -> usize {
    fields.iter().filter(|field| !field.as_ref().trim().is_empty()).count()
}

/// What to say of a row that does not have `width` fields.
pub(crate) fn wrong_width(fields: &[&str], width: usize, dialect: Dialect) -> String {
    let remedy = match (fields.len() < width, dialect.is_quoted) {
        (true, _) => "is a separator missing, or a line broken in two?",
        (false, true) => "put quotes around a value that holds the separator",
        (false, false) => "a value in TSV cannot hold a tab",
    };
    let row = shown(&fields.join(&char::from(dialect.separator).to_string()));
    format!("expected {width} fields but found {} in {row}; {remedy}", fields.len())
}

impl Header {
    /// Looks for the header at the `start` of a file. An empty file has none.
    pub fn find(start: &[u8], wanted: Wanted, is_csv: bool) -> Result<Option<Header>, Fault> {
        let dialects = Dialect::all(is_csv);
        let table = wanted.table;
        let headless = |dialect, places, width| Header {
            table,
            dialect,
            places,
            action: None,
            names: Vec::new(),
            width,
            length: 0,
        };
        let mut length = 0;
        let mut above: Vec<(u64, String)> = Vec::new();
        for (number, bytes) in (1..).zip(start.split_inclusive(|&byte| byte == b'\n')) {
            length += bytes.len();
            for dialect in dialects {
                dialect.check_width(bytes, number)?;
            }
            let block = Block::new(bytes.to_vec(), number);
            let line = block.text()?.trim_end_matches(['\r', '\n']);
            if line.trim_matches(|c: char| c.is_whitespace() || (is_csv && ",;\"".contains(c))).is_empty() {
                continue;
            }
            if let Some(places) = wanted.numbered() {
                let widths = dialects.iter().rev().map(|&dialect| (dialect, split(line, dialect).len()));
                let widest = widths.max_by_key(|&(_, width)| width);
                return Ok(widest.map(|(dialect, width)| headless(dialect, places, width)));
            }
            for &dialect in dialects {
                let names = split(line, dialect);
                // What stands above must look like titles. Were it rows, they would be lost.
                let is_title = |title: &str| title.starts_with('#') || filled(&split(title, dialect)) < 2;
                let in_a_list = table.may_be_bare()
                    && names.len() == 1
                    && (!above.is_empty() || !line.trim().eq_ignore_ascii_case(table.column(0)));
                if let Some(places) = wanted.find(&names, |_| false).map_err(Fault::at(number))?
                    && !in_a_list
                    && above.iter().all(|(_, title)| is_title(title))
                {
                    let action = wanted.action(&names);
                    return Ok(Some(Header {
                        table,
                        dialect,
                        places,
                        action,
                        width: names.len(),
                        names,
                        length,
                    }));
                }
            }
            above.push((number, line.into()));
            if above.len() > TITLE_LINES {
                break;
            }
        }
        match above.first() {
            None => Ok(None),
            Some((_, line)) if table.may_be_bare() && split(line, dialects[0]).len() == 1 => {
                Ok(Some(headless(dialects[0], [Some(0), None, None], 1)))
            }
            Some((number, line)) if line.contains('\0') => Err(Fault::new(
                *number,
                format!("{} is not a line of text; save the file as UTF-8", shown(line)),
            )),
            Some((number, line)) => Err(Fault { line: *number, problem: wanted.missing(line, true) }),
        }
    }

    /// Checks a row and adds it.
    #[inline]
    pub fn push(&self, fields: &[&str], decimals: Decimals, batch: &mut Batch) -> Result<(), String> {
        let unusual = fields.len() != self.width
            || fields[0].as_bytes().first().is_none_or(|byte| !byte.is_ascii_graphic());
        if unusual && filled(fields) == 0 {
            return Ok(());
        }
        // Joining files with `cat` repeats the header.
        if !self.names.is_empty() && fields.iter().eq(&self.names) {
            return Ok(());
        }
        if self.places.iter().flatten().any(|&place| place >= fields.len()) {
            return Err(wrong_width(fields, self.width.max(fields.len() + 1), self.dialect));
        }
        if fields.len() > self.width && filled(&fields[self.width..]) > 0 {
            return Err(wrong_width(fields, self.width, self.dialect));
        }
        let [first, second, third] = self.places.map(|place| place.map(|place| fields[place]));
        let (first, second) = (first.unwrap_or(""), second.unwrap_or(""));
        if self.action.and_then(|place| fields.get(place)).is_some_and(|action| is_for_review(action)) {
            return batch.push(first, "", None);
        }
        match self.table {
            Table::Names => batch.push_named(first, second, NameKind::Preferred, third.unwrap_or("")),
            Table::Labels => batch.push_decided(first, second, third),
            Table::Scores if second.trim().is_empty() => batch.push(first, second, None),
            _ => batch.push(first, second, third.map(|text| decimals.parse(text)).transpose()?),
        }
    }

    /// Whether the name of the labels' column is a plural.
    pub fn expects_lists(&self) -> bool {
        self.places[1].and_then(|place| self.names.get(place)).is_some_and(|name| is_plural(name))
    }

    /// How a block writes its numbers. Where semicolons part the fields, the numbers themselves must tell.
    fn decimals(&self, block: &Block) -> Decimals {
        let Some(place) = self.places[2].filter(|_| self.dialect.separator == b';') else {
            return Decimals::Point;
        };
        let records = self.dialect.records(&block.bytes).into_records().flatten();
        Decimals::of(records.filter_map(|record| record.get(place).map(String::from)))
    }

    pub fn parse(&self, block: &Block, batch: &mut Batch) -> Result<(), Fault> {
        let bytes = &block.bytes[..];
        let may_hide_breaks = match self.dialect.is_quoted {
            true => memchr::memchr2(b'"', b'\t', bytes).is_some(),
            false => memchr::memchr2_iter(b'"', b'\r', bytes).any(|at| !bytes[at..].starts_with(b"\r\n")),
        };
        batch.plain = bytes.is_ascii() && !may_hide_breaks;
        batch.expects_lists = self.expects_lists();
        let decimals = self.decimals(block);
        self.dialect.for_each_row(block, self.width, |_, fields| self.push(fields, decimals, batch))
    }
}
