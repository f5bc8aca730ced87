//! TSV and CSV: finding the header, and parsing the rows under it.

use crate::Table;
use crate::batch::{Batch, parse_number};
use crate::blocks::Block;
use crate::error::{Fault, shown};
use crate::table::{Places, Wanted};
use labelprune_core::labels::NameKind;

/// Lines of titles and notes that may stand above a header.
const TITLE_LINES: usize = 20;

/// How the rows of one file are laid out.
pub(crate) struct Header {
    table: Table,
    pub separator: u8,
    pub quoted: bool,
    places: Places,
    /// The columns' names, if the file gives any.
    names: Vec<String>,
    /// The most fields that a row may fill.
    width: usize,
    /// The bytes before the first row.
    pub length: usize,
}

pub(super) fn csv_records(bytes: &[u8], separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(bytes)
}

fn split(line: &str, (separator, quoted): (u8, bool)) -> Vec<String> {
    if !quoted {
        return line.split('\t').map(String::from).collect();
    }
    let record = csv_records(line.as_bytes(), separator).records().next().and_then(Result::ok);
    record.iter().flatten().map(String::from).collect()
}

fn filled(fields: &[impl AsRef<str>]) -> usize {
    fields.iter().filter(|field| !field.as_ref().trim().is_empty()).count()
}

impl Header {
    /// Looks for the header at the `start` of a file. An empty file has none.
    pub fn find(start: &[u8], wanted: Wanted, quoted: bool) -> Result<Option<Header>, Fault> {
        // TSV has no quoting, unless its header shows that it has, as R writes it.
        let dialects: &[(u8, bool)] = if quoted {
            &[(b',', true), (b';', true), (b'\t', true), (b'|', true)]
        } else {
            &[(b'\t', false), (b'\t', true)]
        };
        let (table, mut length) = (wanted.table, 0);
        let header = |(separator, quoted), places, names, width, length| Header {
            table,
            separator,
            quoted,
            places,
            names,
            width,
            length,
        };
        let mut above: Vec<(u64, String)> = Vec::new();
        for (number, bytes) in (1..).zip(start.split_inclusive(|&byte| byte == b'\n')) {
            length += bytes.len();
            let block = Block::new(bytes.to_vec(), number);
            let line = block.text()?.trim_end_matches(['\r', '\n']);
            if line.trim_matches(|c: char| c.is_whitespace() || (quoted && ",;\"".contains(c))).is_empty() {
                continue;
            }
            if let Some(places) = wanted.numbered() {
                let widths = dialects.iter().rev().map(|&dialect| (dialect, split(line, dialect).len()));
                let (dialect, width) = widths.max_by_key(|&(_, width)| width).unwrap_or_default();
                return Ok(Some(header(dialect, places, Vec::new(), width, 0)));
            }
            for &dialect in dialects {
                let names = split(line, dialect);
                // What stands above must look like titles. Were it rows, they would be lost.
                let titles = || {
                    above
                        .iter()
                        .all(|(_, title)| title.starts_with('#') || filled(&split(title, dialect)) < 2)
                };
                let in_a_list = table.may_be_bare()
                    && names.len() == 1
                    && (!above.is_empty() || !line.trim().eq_ignore_ascii_case(table.column(0)));
                if let Some(places) = wanted
                    .find(&names, |_| false)
                    .map_err(Fault::at(number))?
                    .filter(|_| !in_a_list && titles())
                {
                    let width = names.len();
                    return Ok(Some(header(dialect, places, names, width, length)));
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
                Ok(Some(header(dialects[0], [Some(0), None, None], Vec::new(), 1, 0)))
            }
            Some((number, line)) if line.contains('\0') => Err(Fault::new(
                *number,
                format!("{} is not a line of text; save the file as UTF-8", shown(line)),
            )),
            Some((number, line)) => Err(Fault { line: *number, problem: wanted.missing(line, true) }),
        }
    }

    #[inline]
    fn push(&self, fields: &[&str], batch: &mut Batch) -> Result<(), String> {
        let unusual = fields.len() != self.width
            || fields[0].as_bytes().first().is_none_or(|byte| !byte.is_ascii_graphic());
        if unusual && filled(fields) == 0 {
            return Ok(());
        }
        // Joining files with `cat` repeats the header.
        if !self.names.is_empty() && fields.iter().eq(&self.names) {
            return Ok(());
        }
        let short = self.places.iter().flatten().any(|&place| place >= fields.len());
        if short || (fields.len() > self.width && filled(&fields[self.width..]) > 0) {
            let separator = char::from(self.separator).to_string();
            let remedy = match (short, self.quoted) {
                (true, _) => "is a separator missing, or a line broken in two?",
                (false, true) => "put quotes around a value that holds the separator",
                (false, false) => "a value in TSV cannot hold a tab",
            };
            let (found, row) = (fields.len(), shown(&fields.join(&separator)));
            return Err(format!(
                "expected {} fields but found {found} in {row}; {remedy}",
                self.width.max(2 * usize::from(short))
            ));
        }
        let [first, second, third] = self.places.map(|place| place.map(|place| fields[place]));
        let (first, second) = (first.unwrap_or(""), second.unwrap_or(""));
        if self.table == Table::Names {
            return batch.push_named(first, second, NameKind::Preferred, third.unwrap_or(""));
        }
        let no_label = self.table == Table::Scores && second.trim().is_empty();
        let number = third.filter(|_| !no_label).map(|text| parse_number(text, self.separator == b';'));
        batch.push(first, second, number.transpose()?)
    }

    pub fn parse(&self, block: &Block, batch: &mut Batch) -> Result<(), Fault> {
        if self.quoted { self.parse_csv(block, batch) } else { self.parse_tsv(block, batch) }
    }

    fn parse_tsv(&self, block: &Block, batch: &mut Batch) -> Result<(), Fault> {
        let (text, bytes) = (block.text()?, &block.bytes[..]);
        batch.plain =
            text.is_ascii() && memchr::memchr_iter(b'\r', bytes).all(|at| bytes.get(at + 1) == Some(&b'\n'));
        let (mut fields, mut start, mut line) = (Vec::new(), 0, block.line);
        let unended = (!text.ends_with('\n')).then_some(text.len());
        for end in memchr::memchr2_iter(b'\t', b'\n', bytes).chain(unended) {
            let field = &text[start..end];
            start = end + 1;
            if bytes.get(end) == Some(&b'\t') {
                fields.push(field);
            } else {
                fields.push(field.strip_suffix('\r').unwrap_or(field));
                self.push(&fields, batch).map_err(Fault::at(line))?;
                fields.clear();
                line += 1;
            }
        }
        Ok(())
    }

    fn parse_csv(&self, block: &Block, batch: &mut Batch) -> Result<(), Fault> {
        batch.plain = block.bytes.is_ascii() && memchr::memchr2(b'"', b'\t', &block.bytes).is_none();
        for_each_record(block, self.separator, |fields| self.push(fields, batch))
    }
}

/// Calls `found` with the fields of each CSV record.
pub(super) fn for_each_record(
    block: &Block,
    separator: u8,
    mut found: impl FnMut(&[&str]) -> Result<(), String>,
) -> Result<(), Fault> {
    let text = block.text()?;
    let (mut reader, mut record) = (csv_records(&block.bytes, separator), csv::StringRecord::new());
    // A record's position is where the one before it ended, ahead of any blank lines.
    let fault = |record: &csv::StringRecord, problem| {
        let rest =
            text[record.position().map_or(0, |at| at.byte() as usize)..].trim_start_matches(['\r', '\n']);
        Fault::new(block.line + crate::blocks::count_lines(&block.bytes[..text.len() - rest.len()]), problem)
    };
    while reader.read_record(&mut record).map_err(|error| fault(&record, error.to_string()))? {
        found(&record.iter().collect::<Vec<_>>()).map_err(|problem| fault(&record, problem))?;
    }
    Ok(())
}
