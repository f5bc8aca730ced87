//! Writes a whole table again, in any format, with some columns added.

use super::arrays::to_array;
use super::{Column, Frame, Kind, Value};
use crate::destination::{Destination, Stream, push_csv_text, push_quoted};
use crate::error::Result;
use crate::formats::quoting::Dialect;
use crate::sheet::{SHEET_ROWS, Sheet, too_many_rows};
use crate::{Format, Location, Output};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{ArrowError, Field, FieldRef, Schema};
use std::io;
use std::path::Path;
use std::sync::Arc;

/// Text is handed on when this many bytes are waiting.
const BUFFER: usize = 1 << 19;

/// The file of a table that is yet to be written.
pub struct FrameWriter(Destination);

/// A table with its added columns.
struct Widened<'a> {
    frame: &'a Frame,
    columns: Vec<&'a Column>,
}

impl Widened<'_> {
    fn row(&self, row: usize) -> impl Iterator<Item = Value<'_>> {
        self.columns.iter().map(move |column| column.cells().get(row))
    }

    fn header(&self) -> impl Iterator<Item = Value<'_>> {
        self.columns.iter().map(|column| Value::of_text(&column.name))
    }

    fn write_lines(
        &self,
        stream: &mut Stream,
        mut bytes: Vec<u8>,
        push: impl Fn(usize, &mut Vec<u8>),
    ) -> io::Result<()> {
        for row in 0..self.frame.rows {
            push(row, &mut bytes);
            if bytes.len() >= BUFFER {
                stream.write_bytes(&bytes)?;
                bytes.clear();
            }
        }
        stream.write_bytes(&bytes)
    }

    fn write_json_lines(&self, stream: &mut Stream) -> io::Result<()> {
        self.write_lines(stream, Vec::new(), |row, bytes| {
            let mut line = String::from("{");
            for (key, value) in
                self.header().zip(self.row(row)).filter(|(_, value)| value.kind != Kind::Absent)
            {
                if line.len() > 1 {
                    line.push(',');
                }
                key.write_json(&mut line);
                line.push(':');
                value.write_json(&mut line);
            }
            line.push_str("}\n");
            bytes.extend_from_slice(line.as_bytes());
        })
    }

    fn write_delimited(&self, stream: &mut Stream, is_csv: bool) -> io::Result<()> {
        let Frame { appearance, location, .. } = self.frame;
        let own = appearance.dialect.filter(|_| (location.format == Format::Csv) == is_csv);
        let lines = Lines {
            dialect: own.unwrap_or(if is_csv { Dialect::CSV } else { Dialect::TSV }),
            is_csv,
            own_columns: if own.is_some() { self.frame.columns.len() } else { 0 },
            end: if own.is_some() && appearance.has_returns { "\r\n" } else { "\n" },
        };
        let mut start = Vec::new();
        if own.is_some() {
            start.extend_from_slice(if appearance.has_mark { "\u{feff}" } else { "" }.as_bytes());
            for title in &appearance.titles {
                lines.push(title.iter().map(|cell| Value::of_text(cell)), &mut start);
            }
        }
        lines.push(self.header(), &mut start);
        self.write_lines(stream, start, |row, bytes| lines.push(self.row(row), bytes))
    }

    fn sheet(&self) -> io::Result<Sheet> {
        let appearance = &self.frame.appearance;
        let mut sheet = Sheet::new(appearance.sheet.as_deref())?;
        for title in appearance.titles.iter().filter(|_| appearance.sheet.is_some()) {
            sheet.push(title.iter().map(|cell| Value::of_text(cell)))?;
        }
        sheet.push(self.header())?;
        for row in 0..self.frame.rows {
            sheet.push(self.row(row))?;
        }
        Ok(sheet)
    }

    /// The table in the batches that it came in. Its own arrays stay as they are.
    fn batches(&self) -> Result<Vec<RecordBatch>, ArrowError> {
        let own = self.frame.columns.first().and_then(|column| column.arrays.as_ref());
        let mut lengths: Vec<usize> =
            own.iter().flat_map(|arrays| &arrays.parts).map(|part| part.len()).collect();
        if lengths.is_empty() {
            lengths.push(self.frame.rows);
        }
        let mut fields: Vec<FieldRef> = Vec::new();
        let mut batches: Vec<Vec<ArrayRef>> = vec![Vec::new(); lengths.len()];
        for column in &self.columns {
            let (field, parts) = match &column.arrays {
                Some(arrays) if arrays.parts.is_empty() => {
                    (arrays.field.clone(), vec![arrow_array::new_empty_array(arrays.field.data_type())])
                }
                Some(arrays) => (arrays.field.clone(), arrays.parts.clone()),
                None => {
                    let array = to_array(column.cells());
                    (Arc::new(Field::new(&column.name, array.data_type().clone(), true)), vec![array])
                }
            };
            let mut start = 0;
            for (index, &length) in lengths.iter().enumerate() {
                let part = if parts.len() == lengths.len() {
                    parts[index].clone()
                } else {
                    parts[0].slice(start, length)
                };
                batches[index].push(arrow_cast::cast(&part, field.data_type())?);
                start += length;
            }
            fields.push(field);
        }
        let metadata = self.frame.appearance.schema.as_ref().map(|schema| schema.metadata().clone());
        let schema = Arc::new(Schema::new_with_metadata(fields, metadata.unwrap_or_default()));
        batches.into_iter().map(|arrays| RecordBatch::try_new(schema.clone(), arrays)).collect()
    }
}

/// How the lines of CSV or TSV are written.
struct Lines {
    dialect: Dialect,
    is_csv: bool,
    /// The first columns, which go back into the format that they came in, and so stay exactly as they are.
    own_columns: usize,
    end: &'static str,
}

impl Lines {
    fn needs_quotes(&self, text: &str) -> bool {
        match self.is_csv {
            true => text.contains('"'),
            // A quoted header says that all of a TSV file is. Elsewhere only what looks quoted must be.
            false => self.dialect.is_quoted || (text.starts_with('"') && text.contains("\"\"")),
        }
    }

    fn push<'a>(&self, values: impl Iterator<Item = Value<'a>>, out: &mut Vec<u8>) {
        let separator = self.dialect.separator;
        for (index, Value { kind, text }) in values.enumerate() {
            if index > 0 {
                out.push(separator);
            }
            let breaks = text.contains([char::from(separator), '\n', '\r']);
            if self.is_csv && index >= self.own_columns && kind != Kind::Number {
                push_csv_text(text, separator, out);
            } else if breaks || self.needs_quotes(text) {
                push_quoted(text, out);
            } else {
                out.extend_from_slice(text.as_bytes());
            }
        }
        out.extend_from_slice(self.end.as_bytes());
    }
}

impl FrameWriter {
    /// Begins the file; see [`Output::create`].
    pub fn create(location: &Location, inputs: &[&Path]) -> Result<Self> {
        Destination::create(location, inputs).map(Self)
    }

    /// Whether its format has lists.
    pub(crate) fn has_lists(&self) -> bool {
        matches!(self.0.format(), Format::Parquet | Format::Jsonl | Format::Json)
    }

    /// Checks that its format can hold a table of so many rows.
    pub(crate) fn check_rows(&self, rows: usize) -> Result<()> {
        if self.0.format() == Format::Xlsx && rows >= SHEET_ROWS {
            return Err(self.0.failure()(too_many_rows()));
        }
        Ok(())
    }

    /// Writes a table and then these columns, and returns the file for [`Output::commit`].
    pub(crate) fn write(self, frame: &Frame, added: &[Column]) -> Result<Output> {
        let table = Widened { frame, columns: frame.columns.iter().chain(added).collect() };
        let failure = self.0.failure();
        let write = || match self.0.format() {
            Format::Xlsx => table.sheet()?.save(self.0.into_output()),
            Format::Parquet => {
                let batches = table.batches().map_err(io::Error::other)?;
                let mut stream = self.0.open(batches[0].schema())?;
                for batch in batches {
                    stream.write_records(batch)?;
                }
                stream.finish()
            }
            format => {
                let mut stream = self.0.open(Schema::empty().into())?;
                match format {
                    Format::Jsonl | Format::Json => table.write_json_lines(&mut stream)?,
                    _ => table.write_delimited(&mut stream, format == Format::Csv)?,
                }
                stream.finish()
            }
        };
        write().map_err(failure)
    }
}
