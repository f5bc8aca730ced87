//! Writes a workbook of one sheet. A text is always a text cell, so `=1+1` and `007` stay as they are.

use crate::Output;
use crate::formats::arrow;
use crate::frame::{Cells, Kind, Value, push_array};
use arrow_array::RecordBatch;
use arrow_schema::Schema;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};
use std::io::{self, Write};

/// The rows that a sheet can have, its header included.
pub(crate) const SHEET_ROWS: usize = 1 << 20;
/// A sheet holds numbers as floats and shows 15 digits, so a longer whole number is written as text.
const EXACT_DIGITS: usize = 15;

pub(crate) fn too_many_rows() -> io::Error {
    io::Error::other(format!("a sheet holds at most {SHEET_ROWS} rows; write .csv, .tsv or .parquet instead"))
}

pub(crate) struct Sheet {
    sheet: Worksheet,
    rows: usize,
    date: Format,
    date_and_time: Format,
    time: Format,
}

fn exact_number(text: &str) -> Option<f64> {
    let digits = text.trim_start_matches('-');
    let is_long_whole = digits.len() > EXACT_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|number: &f64| number.is_finite() && !is_long_whole)
}

impl Sheet {
    pub fn new(name: Option<&str>) -> io::Result<Self> {
        let mut sheet = Worksheet::new();
        if let Some(name) = name {
            sheet.set_name(name).map_err(io::Error::other)?;
        }
        let format = |pattern| Format::new().set_num_format(pattern);
        Ok(Self {
            sheet,
            rows: 0,
            date: format("yyyy-mm-dd"),
            date_and_time: format("yyyy-mm-dd hh:mm:ss"),
            time: format("[h]:mm:ss"),
        })
    }

    pub fn with_header(schema: &Schema) -> io::Result<Self> {
        let mut sheet = Self::new(None)?;
        sheet.push(arrow::names(schema).into_iter().map(Value::of_text))?;
        Ok(sheet)
    }

    fn write(&mut self, column: u16, Value { kind, text }: Value) -> Result<(), XlsxError> {
        let row = self.rows as u32;
        if kind == Kind::Number
            && let Some(number) = exact_number(text)
        {
            self.sheet.write_number(row, column, number)?;
        } else if kind == Kind::Moment
            && let Ok(moment) = ExcelDateTime::parse_from_str(text)
        {
            let format = match (text.contains('-'), text.contains(':')) {
                (true, true) => &self.date_and_time,
                (true, false) => &self.date,
                (false, _) => &self.time,
            };
            self.sheet.write_datetime_with_format(row, column, moment, format)?;
        } else if kind == Kind::Truth {
            self.sheet.write_boolean(row, column, text == "true")?;
        } else if !text.is_empty() {
            self.sheet.write_string(row, column, text)?;
        }
        Ok(())
    }

    /// Adds a row.
    pub fn push<'a>(&mut self, values: impl Iterator<Item = Value<'a>>) -> io::Result<()> {
        if self.rows == SHEET_ROWS {
            return Err(too_many_rows());
        }
        for (column, value) in (0..=u16::MAX).zip(values) {
            self.write(column, value).map_err(|error| {
                let place = format!("row {}, column {}", self.rows + 1, column + 1);
                io::Error::other(format!(
                    "{place} does not fit a sheet ({error}); write .csv or .parquet instead"
                ))
            })?;
        }
        self.rows += 1;
        Ok(())
    }

    pub fn push_records(&mut self, records: &RecordBatch) -> io::Result<()> {
        let mut columns = Vec::new();
        for array in records.columns() {
            let mut cells = Cells::default();
            push_array(array, &mut cells);
            columns.push(cells);
        }
        (0..records.num_rows()).try_for_each(|row| self.push(columns.iter().map(|cells| cells.get(row))))
    }

    /// Writes the workbook to `output`, and returns that.
    pub fn save(self, mut output: Output) -> io::Result<Output> {
        let mut workbook = Workbook::new();
        workbook.push_worksheet(self.sheet);
        // With a fixed date, the same inputs give the same bytes.
        let created = ExcelDateTime::from_ymd(2000, 1, 1).map_err(io::Error::other)?;
        workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
        output.write_all(&workbook.save_to_buffer().map_err(io::Error::other)?)?;
        Ok(output)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_past_the_limit_is_refused() {
        let mut sheet = Sheet { rows: SHEET_ROWS - 1, ..Sheet::new(None).unwrap() };
        let mut push = || sheet.push([Value::of_text("tea")].into_iter()).map_err(|error| error.to_string());
        assert_eq!(push(), Ok(()));
        assert!(push().unwrap_err().contains("at most 1048576 rows"));
    }
}
