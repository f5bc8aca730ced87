//! Where a table that is written goes: a file, compressed or not, or the calling program.

use crate::error::{Error, Result};
use crate::memory::Memory;
use crate::sheet::Sheet;
use crate::{Compression, Format, Location, Output};
use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

/// Higher levels of gzip take longer than the labelling.
const GZIP_LEVEL: u32 = 2;

/// Adds a value in quotes, as CSV has them.
pub(crate) fn push_quoted(text: &str, out: &mut Vec<u8>) {
    out.push(b'"');
    out.extend_from_slice(text.replace('"', "\"\"").as_bytes());
    out.push(b'"');
}

/// Adds a text to a line of CSV. One that a spreadsheet would run as a formula gets a space before it,
/// which our readers drop.
#[inline]
pub(crate) fn push_csv_text(text: &str, separator: u8, out: &mut Vec<u8>) {
    if text.starts_with(['=', '+', '-', '@']) && !text.parse::<f64>().is_ok_and(f64::is_finite) {
        push_quoted(&format!(" {text}"), out);
    } else if text.contains(['"', ',', ';', '\n', '\r', char::from(separator)]) {
        push_quoted(text, out);
    } else {
        out.extend_from_slice(text.as_bytes());
    }
}

/// A place that has been found writable.
pub(crate) struct Destination {
    location: Location,
    output: Output,
}

impl Destination {
    /// See [`Output::create`].
    pub fn create(location: &Location, inputs: &[&Path]) -> Result<Self> {
        let is_packed = matches!(location.format, Format::Parquet | Format::Xlsx);
        if !location.format.has_columns() || (is_packed && location.compression.is_some()) {
            return Err(Error::call(format!(
                "{location} is in a format that is only read; write .tsv, .csv, .jsonl, .parquet or .xlsx"
            )));
        }
        let output = match location.memory {
            Some(_) => Output::nowhere(),
            None => Output::create(&location.path, inputs)?,
        };
        Ok(Self { location: location.clone(), output })
    }

    pub fn format(&self) -> Format {
        self.location.format
    }

    /// What makes the error for a failed write.
    pub fn failure(&self) -> impl Fn(io::Error) -> Error + Send + Sync + use<> {
        let path = if self.location.memory.is_some() { &self.location.path } else { self.output.path() };
        let file = path.display().to_string();
        move |cause| Error::System { action: "write", file: file.clone(), cause }
    }

    pub fn into_output(self) -> Output {
        self.output
    }

    /// Begins to write. Only formats with types look at the `schema`.
    pub fn open(self, schema: SchemaRef) -> io::Result<Stream> {
        let Self { location, output } = self;
        if let Some(memory) = location.memory {
            return Ok(Stream::Memory(memory));
        }
        Ok(match (location.format, location.compression) {
            (Format::Parquet, _) => {
                let properties =
                    WriterProperties::builder().set_compression(parquet::basic::Compression::SNAPPY);
                Stream::Parquet(ArrowWriter::try_new(output, schema, Some(properties.build()))?.into())
            }
            (Format::Xlsx, _) => Stream::Workbook(Sheet::with_header(&schema)?.into(), output),
            (_, None) => Stream::Plain(output),
            (_, Some(Compression::Gzip)) => {
                Stream::Gzip(flate2::write::GzEncoder::new(output, flate2::Compression::new(GZIP_LEVEL)))
            }
            (_, Some(Compression::Zstd)) => Stream::Zstd(zstd::Encoder::new(output, 0)?),
            (_, Some(Compression::Bzip2)) => {
                Stream::Bzip2(bzip2::write::BzEncoder::new(output, Default::default()))
            }
        })
    }
}

pub(crate) enum Stream {
    Plain(Output),
    Gzip(flate2::write::GzEncoder<Output>),
    Zstd(zstd::Encoder<'static, Output>),
    Bzip2(bzip2::write::BzEncoder<Output>),
    Parquet(Box<ArrowWriter<Output>>),
    Workbook(Box<Sheet>, Output),
    Memory(Arc<Memory>),
}

impl Stream {
    /// Writes to a format of text.
    pub fn write_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Plain(out) => out.write_all(bytes),
            Self::Gzip(out) => out.write_all(bytes),
            Self::Zstd(out) => out.write_all(bytes),
            Self::Bzip2(out) => out.write_all(bytes),
            Self::Parquet(_) | Self::Workbook(..) | Self::Memory(_) => {
                Err(io::Error::other("it takes no text"))
            }
        }
    }

    /// Writes to a format with types.
    pub fn write_records(&mut self, records: RecordBatch) -> io::Result<()> {
        match self {
            Self::Parquet(out) => out.write(&records)?,
            Self::Workbook(sheet, _) => sheet.push_records(&records)?,
            Self::Memory(memory) => memory.push(records),
            _ => return Err(io::Error::other("it takes only text")),
        }
        Ok(())
    }

    /// Ends the table, and returns its file for [`Output::commit`].
    pub fn finish(self) -> io::Result<Output> {
        match self {
            Self::Plain(out) => Ok(out),
            Self::Gzip(out) => out.finish(),
            Self::Zstd(out) => out.finish(),
            Self::Bzip2(out) => out.finish(),
            Self::Parquet(out) => out.into_inner().map_err(io::Error::from),
            Self::Workbook(sheet, out) => sheet.save(out),
            Self::Memory(_) => Ok(Output::nowhere()),
        }
    }
}
