//! Reads a whole table from any format that has named columns.

use super::header::{FoundHeader, Ground, find_header};
use super::{Appearance, Arrays, Cells, Column, Frame, Kind};
use crate::blocks::{Block, Blocks};
use crate::error::{Error, Fault, Result, shown};
use crate::formats::delimited::{TITLE_LINES, filled, wrong_width};
use crate::formats::jsonl::Object;
use crate::formats::quoting::Dialect;
use crate::formats::{parquet, workbook};
use crate::{Format, Location, Memory};
use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use labelprune_core::Watch;
use std::collections::HashMap;
use std::io::Read;

/// More keys than a sheet has columns are data, and would take memory for every row.
const MOST_KEYS: usize = 1 << 14;
/// The starts of UTF-8's and UTF-16's byte order marks.
const MARKS: [[u8; 2]; 3] = [[0xEF, 0xBB], [0xFF, 0xFE], [0xFE, 0xFF]];

/// The rows at the start of a file, as one dialect reads them.
struct Opening {
    dialect: Dialect,
    /// Those above the header, and then the header.
    rows: Vec<Vec<String>>,
    ground: Ground,
    /// The bytes that they take.
    length: usize,
}

impl Opening {
    fn read(start: &[u8], dialect: Dialect, is_known: &dyn Fn(&str) -> bool) -> Option<Self> {
        let mut reader = dialect.records(start);
        let mut record = csv::ByteRecord::new();
        let mut rows = Vec::new();
        let mut ends = Vec::new();
        while rows.len() <= TITLE_LINES && reader.read_byte_record(&mut record).unwrap_or(false) {
            rows.push(record.iter().map(|field| String::from_utf8_lossy(field).into_owned()).collect());
            ends.push(reader.position().byte() as usize);
        }
        let FoundHeader { row, ground } = find_header(&rows, is_known)?;
        rows.truncate(row + 1);
        Some(Self { dialect, rows, ground, length: ends[row] })
    }
}

fn has_mark(location: &Location) -> bool {
    let mut start = [0; 2];
    // A pipe cannot be read twice.
    location.path.is_file()
        && location.open().is_ok_and(|mut input| input.read_exact(&mut start).is_ok())
        && MARKS.contains(&start)
}

impl Frame {
    /// Reads a table. Its header is the row that has a name for which `is_known` holds.
    pub fn read(location: &Location, is_known: &dyn Fn(&str) -> bool, watch: &dyn Watch) -> Result<Self> {
        let is_measured =
            location.compression.is_none() && !matches!(location.format, Format::Parquet | Format::Xlsx);
        watch.begin(&format!("reading {location}"), if is_measured { location.size() } else { 0 });
        match (location.memory.as_deref(), location.format) {
            (Some(Memory::Table(schema, batches)), _) => {
                Ok(Self::of_batches(location, schema.clone(), batches))
            }
            (None, Format::Parquet) => {
                let (schema, batches) = parquet::read_whole(location, watch)?;
                Ok(Self::of_batches(location, schema.into(), &batches))
            }
            (None, Format::Xlsx) => workbook::frame(location, Some(is_known), watch),
            (None, Format::Jsonl | Format::Json) => Self::read_json_lines(location, watch),
            (None, Format::Tsv | Format::Txt | Format::Csv) => {
                Self::read_delimited(location, is_known, watch)
            }
            _ => Err(Error::call(format!(
                "{location} has no named columns; one table is CSV, TSV, JSON Lines, Parquet or .xlsx"
            ))),
        }
    }

    pub fn of_cells(location: &Location, names: Vec<String>, cells: Vec<Cells>, lines: Vec<u64>) -> Self {
        Self {
            location: location.clone(),
            columns: names
                .into_iter()
                .zip(cells)
                .map(|(name, cells)| Column::of_cells(name, cells))
                .collect(),
            rows: lines.len(),
            lines,
            appearance: Appearance::default(),
        }
    }

    fn of_batches(location: &Location, schema: SchemaRef, batches: &[RecordBatch]) -> Self {
        let column = |index: usize| {
            let parts = batches.iter().map(|batch| batch.column(index).clone()).collect();
            Column::of_arrays(Arrays { field: schema.fields()[index].clone(), parts })
        };
        Self {
            location: location.clone(),
            columns: (0..schema.fields().len()).map(column).collect(),
            rows: batches.iter().map(RecordBatch::num_rows).sum(),
            lines: Vec::new(),
            appearance: Appearance { schema: Some(schema), ..Appearance::default() },
        }
    }

    fn read_delimited(
        location: &Location,
        is_known: &dyn Fn(&str) -> bool,
        watch: &dyn Watch,
    ) -> Result<Self> {
        location.require_room_for_text()?;
        let mut blocks = Blocks::open(location)?;
        let start = blocks.peek()?;
        let dialects = Dialect::all(location.format == Format::Csv);
        let check_width =
            |dialect: &Dialect, rows| dialect.check_width(rows, 1).map_err(|fault| location.fault(fault));
        // A row that is too wide for its own dialect would pass for one cell in the others.
        let first_line = start.split(|&byte| byte == b'\n').next().unwrap_or_default();
        dialects.iter().try_for_each(|dialect| check_width(dialect, first_line))?;
        let openings = dialects.iter().rev().filter_map(|&dialect| Opening::read(start, dialect, is_known));
        let opening = openings.max_by_key(|opening| (opening.ground, opening.rows.last().map(Vec::len)));
        check_width(opening.as_ref().map_or(&dialects[0], |opening| &opening.dialect), start)?;
        let Some(opening) = opening else {
            return Ok(Self::of_cells(location, Vec::new(), Vec::new(), Vec::new()));
        };
        let Opening { dialect, rows: mut titles, length, .. } = opening;
        let head = Block::new(start[..length].to_vec(), 1);
        if head.text().map_err(|fault| location.fault(fault))?.contains('\0') {
            return Err(location.fault(Fault::new(1, "this is not a line of text; save the file as UTF-8")));
        }
        let has_returns = head.bytes.ends_with(b"\r") || head.bytes.ends_with(b"\r\n");
        let names = titles.pop().unwrap_or_default();
        blocks.discard(length);
        blocks.ending = dialect.ending();

        let width = names.len();
        let mut columns: Vec<Cells> = names.iter().map(|_| Cells::default()).collect();
        let mut lines = Vec::new();
        let mut push = |line: u64, fields: &[&str]| {
            // Joining files with `cat` repeats the header.
            if filled(fields) == 0 || (width > 1 && fields.iter().eq(&names)) {
                return Ok(());
            }
            if fields.len() < width || filled(&fields[width..]) > 0 {
                return Err(wrong_width(fields, width, dialect));
            }
            for (cells, field) in columns.iter_mut().zip(fields) {
                cells.push(if field.is_empty() { Kind::Null } else { Kind::Text }, field);
            }
            lines.push(line);
            Ok(())
        };
        for block in blocks {
            let block = block?;
            watch.advance(block.bytes.len() as u64)?;
            dialect.for_each_row(&block, width, &mut push).map_err(|fault| location.fault(fault))?;
        }
        let appearance = Appearance {
            titles,
            dialect: Some(dialect),
            has_mark: has_mark(location),
            has_returns,
            ..Appearance::default()
        };
        Ok(Self { appearance, ..Self::of_cells(location, names, columns, lines) })
    }

    fn read_json_lines(location: &Location, watch: &dyn Watch) -> Result<Self> {
        let mut table = JsonColumns::default();
        for block in Blocks::open(location)? {
            let block = block?;
            watch.advance(block.bytes.len() as u64)?;
            table.add(&block).map_err(|fault| location.fault(fault))?;
        }
        for cells in &mut table.cells {
            cells.pad(table.lines.len(), Kind::Absent);
        }
        Ok(Self::of_cells(location, table.names, table.cells, table.lines))
    }
}

/// The objects of JSON Lines, with a column for each key that any has.
#[derive(Default)]
struct JsonColumns {
    names: Vec<String>,
    places: HashMap<String, usize>,
    cells: Vec<Cells>,
    lines: Vec<u64>,
}

impl JsonColumns {
    fn push(&mut self, key: &str, json: &str) -> Result<(), String> {
        if !self.places.contains_key(key) {
            if self.names.len() == MOST_KEYS {
                return Err(format!("the file has more than the limit of {MOST_KEYS} different keys"));
            }
            self.places.insert(key.into(), self.names.len());
            self.names.push(key.into());
            self.cells.push(Cells::default());
        }
        let cells = &mut self.cells[self.places[key]];
        if cells.len() > self.lines.len() {
            return Err(format!("it has the key {} twice; keep one", shown(key)));
        }
        cells.pad(self.lines.len(), Kind::Absent);
        cells.push_json(json)
    }

    fn add(&mut self, block: &Block) -> Result<(), Fault> {
        let mut object = Object::default();
        for (number, line) in block.lines()?.filter(|(_, line)| !line.trim().is_empty()) {
            object.read(line).map_err(Fault::at(number))?;
            for (key, json) in object.keys.iter().zip(&object.values) {
                self.push(key, json).map_err(Fault::at(number))?;
            }
            self.lines.push(number);
        }
        Ok(())
    }
}
