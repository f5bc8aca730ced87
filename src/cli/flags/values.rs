//! Parsers of flags' values.

use labelprune_core::rules::cut::check_gamma;
use labelprune_io::ColumnChoice;

pub(super) fn gamma(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(number) if check_gamma(number).is_ok() => Ok(number),
        _ => Err("expected a number between 0 and 1"),
    }
}

pub(super) fn finite(text: &str) -> Result<f32, &'static str> {
    match text.parse::<f64>().map(|number| number as f32) {
        Ok(number) if number.is_finite() => Ok(number),
        _ => Err("expected a finite number"),
    }
}

pub(super) fn column_choice(text: &str) -> Result<ColumnChoice, String> {
    let (table, columns) = text.split_once('=').ok_or("write TABLE=COLUMN,COLUMN, as in labels=url,topic")?;
    let columns: Vec<&str> = columns.split(',').collect();
    ColumnChoice::new(table, &columns).map_err(|error| error.to_string())
}
