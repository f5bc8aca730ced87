//! Writes tables. Rows are encoded apart from the file, so that many threads can do it.

use crate::error::{Error, Result};
use crate::{Compression, Format, Output, Place};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// One value of a row.
#[derive(Clone, Copy)]
pub enum Cell<'a> {
    /// A name or a text.
    Text(&'a str),
    /// A count.
    Count(u64),
    /// A number, written with the fewest digits that read back the same.
    Number(f32),
    /// A number that is undefined.
    Missing,
}

/// The format and columns of a table being written.
#[derive(Clone, Copy)]
pub struct Layout {
    format: Format,
    columns: &'static [&'static str],
}

/// Encoded rows.
pub struct Encoded {
    layout: Layout,
    bytes: Vec<u8>,
}

impl Layout {
    /// No rows yet.
    pub fn rows(self) -> Encoded {
        Encoded { layout: self, bytes: Vec::new() }
    }
}

impl Encoded {
    /// Makes room for about this many more rows.
    pub fn reserve(&mut self, rows: usize) {
        self.bytes.reserve(rows * 64);
    }

    /// Adds a row. In TSV a text must hold no tab or line break.
    #[inline(always)]
    pub fn push(&mut self, cells: &[Cell]) {
        let (format, out) = (self.layout.format, &mut self.bytes);
        for (index, cell) in cells.iter().enumerate() {
            match format {
                Format::Jsonl => {
                    out.extend_from_slice(if index == 0 { b"{\"" } else { b",\"" });
                    out.extend_from_slice(self.layout.columns[index].as_bytes());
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
}

enum Stream {
    Plain(Output),
    Gzip(flate2::write::GzEncoder<Output>),
    Zstd(zstd::Encoder<'static, Output>),
    Bzip2(bzip2::write::BzEncoder<Output>),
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
    pub fn create(place: &Place, columns: &'static [&'static str], inputs: &[&Path]) -> Result<Self> {
        if !matches!(place.format, Format::Tsv | Format::Txt | Format::Csv | Format::Jsonl) {
            return Err(Error::Call(format!(
                "{place} is in a format that is only read; write .tsv, .csv or .jsonl"
            )));
        }
        let output = Output::create(&place.path, inputs)?;
        let path = output.path().to_path_buf();
        let stream = match place.compression {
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
            layout: Layout { format: place.format, columns },
            path,
            stream,
            header_due: place.format != Format::Jsonl,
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
            header.push(&self.layout.columns.iter().map(|name| Cell::Text(name)).collect::<Vec<_>>());
            self.write(header)?;
        }
        let out: &mut dyn Write = match &mut self.stream {
            Stream::Plain(out) => out,
            Stream::Gzip(out) => out,
            Stream::Zstd(out) => out,
            Stream::Bzip2(out) => out,
        };
        out.write_all(&rows.bytes).map_err(failed(&self.path))
    }

    /// Ends the table, and returns its file for [`Output::commit`].
    pub fn finish(mut self) -> Result<Output> {
        self.write(self.layout.rows())?;
        match self.stream {
            Stream::Plain(out) => Ok(out),
            Stream::Gzip(out) => out.finish(),
            Stream::Zstd(out) => out.finish(),
            Stream::Bzip2(out) => out.finish(),
        }
        .map_err(failed(&self.path))
    }
}
