//! Writes tables. Rows are encoded apart from the file, so that many threads can do it.

use crate::cell::{Cell, Column};
use crate::error::{Error, Result};
use crate::formats::arrow::{self, Builder};
use crate::{Compression, Format, Location, Memory, Output};
use arrow_array::RecordBatch;
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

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
    /// For Parquet, in place of the bytes.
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
                (Cell::Text(text), Format::Csv) if text.contains(['"', ',', ';', '\n', '\r']) => {
                    _ = write!(out, "\"{}\"", text.replace('"', "\"\""));
                }
                (Cell::Text(text), _) => out.extend_from_slice(text.as_bytes()),
                (Cell::Count(count), _) => {
                    out.extend_from_slice(itoa::Buffer::new().format(count).as_bytes())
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

enum Stream {
    Plain(Output),
    Gzip(flate2::write::GzEncoder<Output>),
    Zstd(zstd::Encoder<'static, Output>),
    Bzip2(bzip2::write::BzEncoder<Output>),
    Parquet(Box<ArrowWriter<Output>>),
    Memory(Arc<Memory>),
}

/// A table being written.
pub struct TableWriter {
    layout: Layout,
    path: PathBuf,
    stream: Stream,
    header_due: bool,
}

fn failed(path: &Path) -> impl Fn(io::Error) -> Error {
    |cause| Error::System { action: "write", file: path.display().to_string(), cause }
}

impl TableWriter {
    /// Begins a table; see [`Output::create`]. Nothing is written before the first rows.
    pub fn create(location: &Location, columns: &'static [Column], inputs: &[&Path]) -> Result<Self> {
        let layout = Layout { format: location.format, columns };
        if let Some(memory) = &location.memory {
            return Ok(Self {
                layout,
                path: location.path.clone(),
                stream: Stream::Memory(memory.clone()),
                header_due: false,
            });
        }
        if !matches!(
            (location.format, location.compression),
            (Format::Tsv | Format::Txt | Format::Csv | Format::Jsonl, _) | (Format::Parquet, None)
        ) {
            return Err(Error::call(format!(
                "{location} is in a format that is only read; write .tsv, .csv, .jsonl or .parquet"
            )));
        }
        let output = Output::create(&location.path, inputs)?;
        let path = output.path().to_path_buf();
        let stream = match location.compression {
            None if location.format == Format::Parquet => {
                let properties =
                    WriterProperties::builder().set_compression(parquet::basic::Compression::SNAPPY).build();
                let writer = ArrowWriter::try_new(output, arrow::schema(columns), Some(properties));
                Stream::Parquet(writer.map_err(io::Error::from).map_err(failed(&path))?.into())
            }
            None => Stream::Plain(output),
            Some(Compression::Gzip) => {
                Stream::Gzip(flate2::write::GzEncoder::new(output, flate2::Compression::new(2)))
            }
            Some(Compression::Zstd) => Stream::Zstd(zstd::Encoder::new(output, 0).map_err(failed(&path))?),
            Some(Compression::Bzip2) => {
                Stream::Bzip2(bzip2::write::BzEncoder::new(output, Default::default()))
            }
        };
        Ok(Self {
            layout,
            path,
            stream,
            header_due: !matches!(location.format, Format::Jsonl | Format::Parquet),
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
        match &mut self.stream {
            Stream::Plain(out) => out.write_all(&rows.bytes),
            Stream::Gzip(out) => out.write_all(&rows.bytes),
            Stream::Zstd(out) => out.write_all(&rows.bytes),
            Stream::Bzip2(out) => out.write_all(&rows.bytes),
            Stream::Parquet(out) => rows.records().and_then(|records| Ok(out.write(&records)?)),
            Stream::Memory(memory) => rows.records().map(|records| memory.push(records)),
        }
        .map_err(failed(&self.path))
    }

    /// Ends the table, and returns its file for [`Output::commit`].
    pub fn finish(mut self) -> Result<Output> {
        self.write(self.layout.rows())?;
        match self.stream {
            Stream::Plain(out) => Ok(out),
            Stream::Gzip(out) => out.finish(),
            Stream::Zstd(out) => out.finish(),
            Stream::Bzip2(out) => out.finish(),
            Stream::Parquet(out) => out.into_inner().map_err(io::Error::from),
            Stream::Memory(_) => Ok(Output::nowhere()),
        }
        .map_err(failed(&self.path))
    }
}
