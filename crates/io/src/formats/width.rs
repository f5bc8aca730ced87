//! Finds a row of CSV or TSV that has too many fields, before any is made.
//!
//! An empty field takes one byte in a file, and dozens in memory.

use super::quoting::Dialect;
use crate::blocks::count_lines;
use crate::error::Fault;
use crate::quotes::closing_quote;
use memchr::{memchr_iter, memchr3};

/// The most fields in a row. It is more than the bytes of a usual block, which thus needs no scan.
const MOST_FIELDS: usize = 1_000_000;

impl Dialect {
    /// The place of the first separator that takes a row past the limit.
    pub fn surplus_field(self, bytes: &[u8]) -> Option<usize> {
        if bytes.len() < MOST_FIELDS || memchr_iter(self.separator, bytes).count() < MOST_FIELDS {
            return None;
        }
        let mut fields = 1;
        let mut field_start = 0;
        let mut from = 0;
        while fields <= MOST_FIELDS {
            let at = from + memchr3(self.separator, b'\n', b'"', &bytes[from..])?;
            from = at + 1;
            match bytes[at] {
                b'"' if self.is_quoted && at == field_start => from = closing_quote(bytes, at)? + 1,
                b'"' => {}
                mark => {
                    fields = if mark == b'\n' { 1 } else { fields + 1 };
                    field_start = from;
                }
            }
        }
        Some(from - 1)
    }

    /// Refuses such a row among some that start at `line`.
    pub fn check_width(self, bytes: &[u8], line: u64) -> Result<(), Fault> {
        let Some(at) = self.surplus_field(bytes) else { return Ok(()) };
        let problem =
            format!("the row has more than the limit of {MOST_FIELDS} fields; are line breaks missing?");
        Err(Fault::new(line + count_lines(&bytes[..at]), problem))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_separators_of_one_row_count() {
        let commas = ",".repeat(MOST_FIELDS - 1);
        let line_of =
            |text: String| Dialect::CSV.check_width(text.as_bytes(), 1).err().map(|fault| fault.line);
        assert_eq!(line_of(format!("{commas}\n{commas}\n")), None);
        assert_eq!(line_of(format!("a,\"{commas}\"\"{commas}\"\n")), None);
        assert_eq!(line_of(format!("a\n9\" cake{commas},\n")), Some(2));
    }
}
