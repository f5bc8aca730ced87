//! Excel's workbooks. A cell is read as its value, whatever its display format, and a formula as its result.

use super::delimited::{Header, TITLE_LINES};
use super::quoting::Dialect;
use crate::Location;
use crate::batch::Batch;
use crate::error::{Error, Result, shown};
use crate::frame::{Cells, Frame, Kind, find_header};
use crate::numbers::Decimals;
use crate::wanted::Wanted;
use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use labelprune_core::Watch;
use std::collections::BTreeMap;
use std::io::{Cursor, Read};

const MILLISECONDS_A_DAY: f64 = 86_400_000.0;
/// Even an empty cell of a table has a kind and an offset.
const LEAST_CELL_BYTES: u64 = 5;

type Workbook = Xlsx<Cursor<Vec<u8>>>;

#[derive(Clone)]
struct Cell {
    kind: Kind,
    text: String,
}

/// The filled cells of a sheet, by row and then by column. One stray cell far away costs nothing.
type Grid = BTreeMap<u32, BTreeMap<u32, Cell>>;

fn clock(hours: u64, minutes: u64, seconds: u64, milliseconds: u64) -> String {
    let fraction = if milliseconds == 0 { String::new() } else { format!(".{milliseconds:03}") };
    format!("{hours:02}:{minutes:02}:{seconds:02}{fraction}")
}

fn moment(value: ExcelDateTime) -> Cell {
    let days = value.as_f64();
    if days < 0.0 {
        return Cell { kind: Kind::Number, text: days.to_string() };
    }
    let text = if value.is_duration() || days < 1.0 {
        let total = (days * MILLISECONDS_A_DAY).round() as u64;
        clock(total / 3_600_000, total / 60_000 % 60, total / 1000 % 60, total % 1000)
    } else {
        let (year, month, day, hours, minutes, seconds, milliseconds) = value.to_ymd_hms_milli();
        let date = format!("{year:04}-{month:02}-{day:02}");
        let time = clock(hours.into(), minutes.into(), seconds.into(), milliseconds.into());
        if days.fract() == 0.0 { date } else { format!("{date}T{time}") }
    };
    Cell { kind: Kind::Moment, text }
}

fn cell(value: DataRef, formula: Option<String>) -> Option<Cell> {
    let (kind, text) = match value {
        DataRef::Empty => (Kind::Failed, format!("={}", formula?)),
        DataRef::Int(number) => (Kind::Number, number.to_string()),
        DataRef::Float(number) if number.is_finite() => (Kind::Number, number.to_string()),
        DataRef::Float(number) => (Kind::Failed, number.to_string()),
        DataRef::String(text) | DataRef::DurationIso(text) => (Kind::Text, text),
        DataRef::SharedString(text) => (Kind::Text, text.into()),
        DataRef::Bool(truth) => (Kind::Truth, truth.to_string()),
        DataRef::DateTime(value) => return Some(moment(value)),
        DataRef::DateTimeIso(text) => (Kind::Moment, text),
        DataRef::Error(error) => (Kind::Failed, error.to_string()),
    };
    (!text.is_empty()).then_some(Cell { kind, text })
}

fn read_grid(workbook: &mut Workbook, sheet: &str) -> Result<Grid, XlsxError> {
    let merged = workbook.merge_cells_by_sheet_name(sheet)?;
    let mut grid = Grid::new();
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    while let Some(found) = cells.next_cell_with_formula()? {
        let (row, column) = found.pos;
        if let Some(cell) = cell(found.value, found.formula) {
            grid.entry(row).or_default().insert(column, cell);
        }
    }
    // A cell that is merged down a column stands for each of those rows.
    for area in merged.iter().filter(|area| area.start.1 == area.end.1 && area.start.0 < area.end.0) {
        let (top, column) = area.start;
        let Some(cell) = grid.get(&top).and_then(|row| row.get(&column)).cloned() else { continue };
        for (_, row) in grid.range_mut(top + 1..=area.end.0) {
            row.entry(column).or_insert_with(|| cell.clone());
        }
    }
    grid.retain(|_, row| row.values().any(|cell| !cell.text.trim().is_empty()));
    Ok(grid)
}

/// A sheet that has cells.
struct Candidate {
    name: String,
    grid: Grid,
    /// The columns that have any.
    columns: Vec<u32>,
    /// Its first rows, as text.
    opening: Vec<Vec<String>>,
}

impl Candidate {
    fn new(name: String, grid: Grid) -> Self {
        let mut columns: Vec<u32> = grid.values().flat_map(|row| row.keys().copied()).collect();
        columns.sort_unstable();
        columns.dedup();
        let texts = |row: &BTreeMap<u32, Cell>| {
            columns
                .iter()
                .map(|column| row.get(column).map_or(String::new(), |cell| cell.text.clone()))
                .collect()
        };
        let opening = grid.values().take(TITLE_LINES + 1).map(texts).collect();
        Self { name, grid, columns, opening }
    }

    /// Its table, whose header is the row at `header` if it has one.
    fn into_frame(self, location: &Location, header: Option<usize>) -> Frame {
        let Self { name, grid, columns, opening: mut titles } = self;
        titles.truncate(header.map_or(0, |header| header + 1));
        let rows = grid.iter().skip(titles.len());
        let names = titles.pop().unwrap_or_else(|| vec![String::new(); columns.len()]);
        let mut cells: Vec<Cells> = columns.iter().map(|_| Cells::default()).collect();
        let mut lines = Vec::new();
        for (&line, row) in rows {
            let text = |column| row.get(column).map_or("", |cell: &Cell| cell.text.as_str());
            // A printed sheet repeats its header on each page.
            if columns.len() > 1 && columns.iter().map(text).eq(&names) {
                continue;
            }
            for (cells, column) in cells.iter_mut().zip(&columns) {
                cells.push(row.get(column).map_or(Kind::Null, |cell| cell.kind), text(column));
            }
            lines.push(u64::from(line) + 1);
        }
        let mut frame = Frame::of_cells(location, names, cells, lines);
        frame.appearance.titles = titles;
        frame.appearance.sheet = Some(name);
        frame
    }
}

fn damaged(location: &Location, error: XlsxError) -> Error {
    location
        .problem(format!("it is cut off, damaged, locked or no workbook ({error}); save it again as .xlsx"))
}

/// The table of the first visible sheet whose header has a known name. Without `is_known`, there is no header.
pub(crate) fn frame(
    location: &Location,
    is_known: Option<&dyn Fn(&str) -> bool>,
    watch: &dyn Watch,
) -> Result<Frame> {
    let mut bytes = Vec::new();
    location.open()?.read_to_end(&mut bytes).map_err(|cause| location.unreadable(cause))?;
    let mut workbook = Workbook::new(Cursor::new(bytes)).map_err(|error| damaged(location, error))?;
    let mut sheets = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        watch.advance(0)?;
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            let grid = read_grid(&mut workbook, &sheet.name).map_err(|error| damaged(location, error))?;
            if !grid.is_empty() {
                sheets.push(Candidate::new(sheet.name, grid));
            }
        }
    }
    let header = |sheet: &Candidate| find_header(&sheet.opening, is_known?);
    let surest =
        (0..sheets.len()).rev().max_by_key(|&index| header(&sheets[index]).map(|found| found.ground));
    let Some(chosen) = surest.map(|index| sheets.remove(index)) else {
        return Ok(Frame::of_cells(location, Vec::new(), Vec::new(), Vec::new()));
    };
    if !sheets.is_empty() {
        let others: Vec<String> = sheets.iter().map(|sheet| shown(&sheet.name)).collect();
        watch.note(
            format!("{location}: read the sheet {}, and not {}.", shown(&chosen.name), others.join(", "))
                .into(),
        );
    }
    location.require_room(chosen.grid.len() as u64 * chosen.columns.len() as u64 * LEAST_CELL_BYTES)?;
    let header = header(&chosen).map(|found| found.row);
    Ok(chosen.into_frame(location, header))
}

/// Where a long table's columns are in a sheet.
fn header(frame: &Frame, wanted: Wanted) -> Result<Header> {
    let names: Vec<String> = frame.columns.iter().map(|column| column.name.clone()).collect();
    let numbered =
        wanted.numbered().filter(|places| places.iter().flatten().all(|&place| place < names.len()));
    let named = wanted.find(&names, |_| false).map_err(|problem| frame.location.problem(problem))?;
    let missing = || frame.location.problem(wanted.missing(&names.join(", "), true));
    let places = numbered.or(named).ok_or_else(missing)?;
    let action = wanted.action(&names);
    Ok(Header {
        table: wanted.table,
        dialect: Dialect::CSV,
        places,
        action,
        width: names.len(),
        names,
        length: 0,
    })
}

/// Reads a sheet as a long table.
pub(crate) fn read(
    location: &Location,
    wanted: Wanted,
    watch: &dyn Watch,
    mut sink: impl FnMut(Batch) -> Result<()>,
) -> Result<()> {
    let is_known = |name: &str| wanted.uses(name);
    let has_header = wanted.numbered().is_none();
    let frame = frame(location, if has_header { Some(&is_known) } else { None }, watch)?;
    if frame.columns.is_empty() {
        return Ok(());
    }
    let header = header(&frame, wanted)?;
    wanted.note_unused(&header.names, header.places, location, watch);
    let mut batch = Batch::new(wanted.table);
    batch.expects_lists = header.expects_lists();
    for row in 0..frame.rows {
        for &place in header.places.iter().flatten() {
            frame.sound(&frame.columns[place], row)?;
        }
        let fields: Vec<&str> = frame.columns.iter().map(|column| column.cells().get(row).text).collect();
        header.push(&fields, Decimals::Point, &mut batch).map_err(|problem| frame.fault(row, problem))?;
    }
    sink(batch)
}
