//! A file as the user names it: its path, its format and its compression.

use crate::error::{Error, Fault, Result};
use crate::memory::Memory;
use crate::streams::Streams;
use labelprune_core::Message;
use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

/// How a table is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Tab-separated, with no quoting.
    Tsv,
    /// Comma- or semicolon-separated, with quoting.
    Csv,
    /// A JSON object on each line.
    Jsonl,
    /// JSON Lines, unless it holds the Extreme Classification Repository's raw texts.
    Json,
    /// The Extreme Classification Repository's raw texts.
    XmcJson,
    /// The Extreme Classification Repository's filter files: an item's number and a label's on each line.
    Pairs,
    /// An Excel workbook.
    Xlsx,
    /// TSV, unless it starts with numbers.
    Txt,
    /// The Extreme Classification Repository's format, or libsvm's.
    Xmc,
    /// A line of `column:value` pairs for each row.
    Sparse,
    /// A SciPy sparse matrix.
    Npz,
    /// A NumPy array, with a vector in each row.
    Npy,
    /// A Parquet file, or a folder of them.
    Parquet,
    /// fastText's `__label__` lines.
    FastText,
    /// Omikuji's predictions.
    Omikuji,
    /// Annif's TSV, which has no header.
    AnnifTsv,
    /// Annif's CSV.
    AnnifCsv,
    /// Annif's JSON Lines.
    AnnifJsonl,
    /// Annif's folder of full texts.
    AnnifFolder,
    /// SKOS as Turtle.
    Turtle,
    /// SKOS as RDF/XML.
    RdfXml,
    /// SKOS as N-Triples.
    NTriples,
}

impl Format {
    /// Whether it has named columns, so that it can hold one table of items.
    pub fn has_columns(self) -> bool {
        matches!(
            self,
            Self::Tsv | Self::Txt | Self::Csv | Self::Jsonl | Self::Json | Self::Parquet | Self::Xlsx
        )
    }

    pub(crate) fn is_annifs(self) -> bool {
        matches!(self, Self::AnnifTsv | Self::AnnifCsv | Self::AnnifJsonl | Self::AnnifFolder)
    }

    pub(crate) fn is_skos(self) -> bool {
        matches!(self, Self::Turtle | Self::RdfXml | Self::NTriples)
    }
}

/// The names of formats, as prefixes and as extensions.
const FORMATS: &[(&str, Format)] = &[
    ("tsv", Format::Tsv),
    ("tab", Format::Tsv),
    ("txt", Format::Txt),
    ("csv", Format::Csv),
    ("jsonl", Format::Jsonl),
    ("ndjson", Format::Jsonl),
    ("json", Format::Json),
    ("xlsx", Format::Xlsx),
    ("xmc", Format::Xmc),
    ("libsvm", Format::Xmc),
    ("svm", Format::Xmc),
    ("sparse", Format::Sparse),
    ("npz", Format::Npz),
    ("npy", Format::Npy),
    ("parquet", Format::Parquet),
    ("fasttext", Format::FastText),
    ("omikuji", Format::Omikuji),
    ("annif", Format::AnnifTsv),
    ("ttl", Format::Turtle),
    ("rdf", Format::RdfXml),
    ("xml", Format::RdfXml),
    ("owl", Format::RdfXml),
    ("nt", Format::NTriples),
];

/// How a file is compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// `.gz`
    Gzip,
    /// `.zst`
    Zstd,
    /// `.bz2`
    Bzip2,
}

/// Where a table is: in memory, or at `PATH`, `FORMAT:PATH` or `-` for standard input or output.
#[derive(Clone)]
pub struct Location {
    /// The path.
    pub path: PathBuf,
    /// The format.
    pub format: Format,
    /// The compression, if any.
    pub compression: Option<Compression>,
    /// What it holds, if it is no file.
    pub memory: Option<Arc<Memory>>,
}

fn extension(path: &Path) -> Option<String> {
    path.extension().map(|extension| extension.to_string_lossy().to_lowercase())
}

fn format_named(name: &str) -> Option<Format> {
    FORMATS.iter().find(|(known, _)| *known == name).map(|&(_, format)| format)
}

impl Compression {
    fn of(path: &Path) -> Option<Self> {
        match extension(path)?.as_str() {
            "gz" => Some(Self::Gzip),
            "zst" => Some(Self::Zstd),
            "bz2" => Some(Self::Bzip2),
            _ => None,
        }
    }
}

impl FromStr for Location {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let prefixed = text.split_once(':').and_then(|(name, path)| Some((format_named(name)?, path)));
        let path = Path::new(prefixed.map_or(text, |(_, path)| path));
        let bare = if Compression::of(path).is_some() { path.with_extension("") } else { path.into() };
        let by_name = extension(&bare)
            .map_or(Some(if text == "-" { Format::Tsv } else { Format::Txt }), |name| format_named(&name));
        let format = match (prefixed.map(|(format, _)| format), by_name) {
            (Some(Format::AnnifTsv), _) if path.is_dir() => Some(Format::AnnifFolder),
            (Some(Format::AnnifTsv), Some(Format::Csv)) => Some(Format::AnnifCsv),
            (Some(Format::AnnifTsv), Some(Format::Jsonl)) => Some(Format::AnnifJsonl),
            (Some(Format::AnnifTsv), Some(format)) if format.is_skos() => Some(format),
            (None, None | Some(Format::Txt)) if path.is_dir() => Some(Format::Parquet),
            (named, by_name) => named.or(by_name),
        };
        let format = format.ok_or_else(|| {
            let known: Vec<_> = FORMATS.iter().map(|(name, _)| *name).collect();
            Error::call(format!(
                "the name does not tell the format; write FORMAT:{text}, where FORMAT is one of {}",
                known.join(", ")
            ))
        })?;
        Ok(Self::new(path, format))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.is_standard() { out.write_str("standard input") } else { self.path.display().fmt(out) }
    }
}

impl Location {
    /// The file at `path` in this format. Its name tells its compression.
    pub fn new(path: impl Into<PathBuf>, format: Format) -> Self {
        let path = path.into();
        Self { compression: Compression::of(&path), path, format, memory: None }
    }

    /// A table that the calling program holds, or gets back, as its argument `name`.
    pub fn in_memory(name: &str, memory: Memory) -> Self {
        Self {
            path: format!("the {name} argument").into(),
            format: Format::Parquet,
            compression: None,
            memory: Some(Arc::new(memory)),
        }
    }

    /// A file in `folder` with this stem, in the same format and compression.
    pub fn alike(&self, folder: &Path, stem: &str) -> Self {
        let format = FORMATS.iter().find(|(_, format)| *format == self.format).map_or("", |(name, _)| name);
        let compression = self.compression.and(extension(&self.path)).map(|name| format!(".{name}"));
        Self::new(folder.join(format!("{stem}.{format}{}", compression.unwrap_or_default())), self.format)
    }

    /// Whether it is standard input or output.
    pub fn is_standard(&self) -> bool {
        self.path == Path::new("-")
    }

    /// Whether, as labels, it may hold the items' inputs too.
    pub fn may_hold_inputs(&self) -> bool {
        !matches!(
            self.format,
            Format::Tsv
                | Format::Csv
                | Format::Jsonl
                | Format::Parquet
                | Format::Sparse
                | Format::Npz
                | Format::Npy
                | Format::Xlsx
        )
    }

    /// Whether, given as labels with no other input, it can only be meant as one table.
    pub fn may_be_one_table(&self) -> bool {
        let is_matrix = matches!(self.memory.as_deref(), Some(Memory::Matrix(_)));
        self.format.has_columns() && !self.may_hold_inputs() && !is_matrix
    }

    /// The size of the file on disk, if it has one.
    pub(crate) fn size(&self) -> u64 {
        std::fs::metadata(&self.path).map_or(0, |file| file.len())
    }

    /// Refuses it if holding it is certain to take this many bytes, and the process can never have them.
    pub(crate) fn require_room(&self, bytes: u64) -> Result<()> {
        let refusal = |cause| Error::System { action: "read", file: self.to_string(), cause };
        labelprune_system::memory::require(bytes).map_err(refusal)
    }

    /// The same, for a file of text that is held whole. UTF-16 shrinks by half at most.
    pub(crate) fn require_room_for_text(&self) -> Result<()> {
        self.require_room(self.size() / 2)
    }

    /// The decompressed bytes.
    pub(crate) fn open(&self) -> Result<Box<dyn Read + Send>> {
        let raw: Box<dyn Read + Send> = if self.is_standard() {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(&self.path).map_err(|cause| self.unreadable(cause))?)
        };
        let Some(compression) = self.compression else { return Ok(raw) };
        let raw = BufReader::with_capacity(1 << 17, raw);
        Ok(match compression {
            Compression::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(raw)),
            Compression::Bzip2 => Box::new(Streams::new(Box::new(raw))),
            Compression::Zstd => {
                Box::new(zstd::Decoder::with_buffer(raw).map_err(|cause| self.unreadable(cause))?)
            }
        })
    }

    pub(crate) fn unreadable(&self, cause: io::Error) -> Error {
        if self.compression.is_some() && cause.raw_os_error().is_none() {
            self.problem(format!("it is cut off, damaged, or not compressed as its name says ({cause}); fetch it again or rename it"))
        } else {
            Error::System { action: "read", file: self.to_string(), cause }
        }
    }

    /// An error about the file as a whole.
    pub fn problem(&self, problem: impl Into<Message>) -> Error {
        Error::Content { file: self.to_string(), line: None, problem: problem.into() }
    }

    pub(crate) fn fault(&self, Fault { line, problem }: Fault) -> Error {
        Error::Content { file: self.to_string(), line: Some(line), problem }
    }
}
