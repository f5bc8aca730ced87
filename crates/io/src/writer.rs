//! Writes tables. Rows are encoded apart from the file, so that many threads can do it.

use crate::cell::{Cell, Column};
use crate::destination::{Destination, Stream, push_csv_text};
use crate::error::{Error, Result};
use crate::formats::arrow::{self, Builder};
use crate::{Format, Location, Output};
use arrow_array::RecordBatch;
use std::fmt::NumBuffer;
use std::io;
use std::path::Path;

/// The format and columns of a table being written.
#[derive(Clone, Copy)]
pub struct Layout {
    pub(crate) format: Format,
    pub(crate) columns: &'static [Column],
}

/// Encoded rows.
pub struct Encoded {
    layout: Layout,
    bytes: Vec<u8>,
    /// For a format with types, in place of the bytes.
    columns: Vec<Builder>,
}

impl Layout {
    /// No rows yet.
    pub fn rows(self) -> Encoded {
        let columns =
            self.columns.iter().filter(|_| self.format == Format::Parquet).map(Builder::new).collect();
        Encoded { layout: self, bytes: Vec::new(), columns }
    }
}

impl Encoded {
    /// Makes room for about this many more rows.
    pub fn reserve(&mut self, rows: usize) {
        self.bytes.reserve(if self.columns.is_empty() { rows * 64 } else { 0 });
    }

    /// Adds a row. In TSV a text must hold no tab or line break.
    #[inline(always)]
    pub fn push(&mut self, cells: &[Cell]) {
        let (format, out) = (self.layout.format, &mut self.bytes);
        if format == Format::Parquet {
            return self.columns.iter_mut().zip(cells).for_each(|(column, &cell)| column.push(cell));
        }
        for (index, cell) in cells.iter().enumerate() {
            match format {
                Format::Jsonl => {
                    out.extend_from_slice(if index == 0 { b"{\"" } else { b",\"" });
                    out.extend_from_slice(self.layout.columns[index].name().as_bytes());
                    out.extend_from_slice(b"\":");
                }
                _ if index == 0 => {}
                Format::Csv => out.push(b','),
                _ => out.push(b'\t'),
            }
            match (*cell, format) {
                (Cell::Text(text), Format::Jsonl) => _ = serde_json::to_writer(&mut *out, text),
                (Cell::Text(text), Format::Csv) => push_csv_text(text, b',', out),
                (Cell::Text(text), _) => out.extend_from_slice(text.as_bytes()),
                (Cell::Count(count), _) => {
                    out.extend_from_slice(count.format_into(&mut NumBuffer::new()).as_bytes())
                }
                (Cell::Number(number), _) => {
                    out.extend_from_slice(zmij::Buffer::new().format(number).as_bytes())
                }
                (Cell::Missing, Format::Jsonl) => out.extend_from_slice(b"null"),
                (Cell::Missing, _) => {}
            }
        }
        if format == Format::Jsonl {
            out.push(b'}');
        }
        out.push(b'\n');
    }

    fn records(mut self) -> io::Result<RecordBatch> {
        RecordBatch::try_new(
            arrow::schema(self.layout.columns),
            self.columns.iter_mut().map(Builder::finish).collect(),
        )
        .map_err(io::Error::other)
    }
}

/// A table being written.
pub struct TableWriter {
    layout: Layout,
    stream: Stream,
    failure: Box<dyn Fn(io::Error) -> Error + Send + Sync>,
    header_due: bool,
}

impl TableWriter {
    /// Begins a table; see [`Output::create`]. Nothing is written before the first rows.
    pub fn create(location: &Location, columns: &'static [Column], inputs: &[&Path]) -> Result<Self> {
        let destination = Destination::create(location, inputs)?;
        let failure = Box::new(destination.failure());
        // Rows are encoded alike for all formats with types.
        let format = match location.format {
            Format::Xlsx => Format::Parquet,
            Format::Json => Format::Jsonl,
            format => format,
        };
        Ok(Self {
            layout: Layout { format, columns },
            stream: destination.open(arrow::schema(columns)).map_err(&failure)?,
            failure,
            header_due: !matches!(format, Format::Jsonl | Format::Parquet),
        })
    }

    /// What encodes rows for it.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Writes rows.
    pub fn write(&mut self, rows: Encoded) -> Result<()> {
        if std::mem::take(&mut self.header_due) {
            let mut header = self.layout.rows();
            header.push(
                &self.layout.columns.iter().map(|column| Cell::Text(column.name())).collect::<Vec<_>>(),
            );
            self.write(header)?;
        }
        let written = match self.layout.format {
            Format::Parquet => rows.records().and_then(|records| self.stream.write_records(records)),
            _ => self.stream.write_bytes(&rows.bytes),
        };
        written.map_err(&self.failure)
    }

    /// Ends the table, and returns its file for [`Output::commit`].
    pub fn finish(mut self) -> Result<Output> {
        self.write(self.layout.rows())?;
        self.stream.finish().map_err(self.failure)
    }
}
