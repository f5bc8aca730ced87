//! Reads what mysqldump writes: a CREATE TABLE, and then rows of INSERTs.
//!
//! A string's line breaks are escaped, so no row spans two lines. The bytes need not be UTF-8.

use crate::blocks::Block;
use crate::error::{Fault, shown};
use memchr::memmem;

/// A table's name and columns.
#[derive(Clone, Default)]
pub struct Schema {
    pub table: String,
    columns: Vec<String>,
}

/// One value, as written.
#[derive(Clone, Copy)]
pub struct Value<'a>(&'a [u8]);

fn quoted_name(line: &[u8]) -> Option<&[u8]> {
    line.split(|&byte| byte == b'`').nth(1)
}

fn show(bytes: &[u8]) -> String {
    shown(&String::from_utf8_lossy(&bytes[..bytes.len().min(400)]))
}

impl Value<'_> {
    /// A whole number, or none for NULL.
    pub fn number(self) -> Result<Option<i64>, String> {
        let text = str::from_utf8(self.0.trim_ascii()).unwrap_or("");
        if text == "NULL" {
            Ok(None)
        } else {
            text.parse().map(Some).map_err(|_| format!("expected a whole number but found {}", show(self.0)))
        }
    }

    /// A string; NULL is the empty one. Old wikis have a few titles that are not UTF-8, and no link can reach those.
    pub fn text(self) -> String {
        let inner = self
            .0
            .trim_ascii()
            .splitn(2, |&byte| byte == b'\'')
            .nth(1)
            .and_then(|rest| rest.strip_suffix(b"'"))
            .unwrap_or_default();
        if memchr::memchr2(b'\\', b'\'', inner).is_none() {
            return String::from_utf8_lossy(inner).into();
        }
        let (mut bytes, mut rest) = (Vec::with_capacity(inner.len()), inner.iter().copied());
        while let Some(byte) = rest.next() {
            bytes.extend(match byte {
                b'\'' => rest.next(),
                b'\\' => rest.next().map(|code| {
                    memchr::memchr(code, b"0bnrtZ").map_or(code, |known| b"\0\x08\n\r\t\x1a"[known])
                }),
                _ => Some(byte),
            });
        }
        String::from_utf8_lossy(&bytes).into()
    }
}

/// Splits the row that `rest` starts with, and returns what follows it.
fn split_row<'a>(rest: &'a [u8], values: &mut Vec<Value<'a>>) -> Option<&'a [u8]> {
    let row = rest.strip_prefix(b"(")?;
    let (mut start, mut at) = (0, 0);
    values.clear();
    loop {
        match row.get(at)? {
            b'\'' => loop {
                at += 1 + memchr::memchr2(b'\'', b'\\', row.get(at + 1..)?)?;
                if row[at] == b'\'' {
                    break;
                }
                at += 1;
            },
            &end @ (b',' | b')') => {
                values.push(Value(&row[start..at]));
                start = at + 1;
                if end == b')' {
                    return Some(&row[start..]);
                }
            }
            _ => {}
        }
        at += 1;
    }
}

impl Schema {
    /// The first CREATE TABLE in `start`.
    pub fn find(start: &[u8]) -> Option<Self> {
        let mut lines = start
            .split(|&byte| byte == b'\n')
            .map(<[u8]>::trim_ascii)
            .skip_while(|line| !line.starts_with(b"CREATE TABLE"));
        let name = |line| Some(String::from_utf8_lossy(quoted_name(line)?).into_owned());
        Some(Self {
            table: name(lines.next()?)?,
            columns: lines.take_while(|line| line.starts_with(b"`")).filter_map(name).collect(),
        })
    }

    pub fn place(&self, column: &str) -> Option<usize> {
        self.columns.iter().position(|name| name == column)
    }

    /// Calls `found` with each row of a block. Returns whether its last INSERT, if any, is unfinished.
    pub fn for_each_row(
        &self,
        block: &Block,
        mut found: impl FnMut(&[Value]) -> Result<(), String>,
    ) -> Result<Option<bool>, Fault> {
        let (mut values, mut is_open, mut start) = (Vec::new(), None, 0);
        for (number, end) in
            (block.line..).zip(memchr::memchr_iter(b'\n', &block.bytes).chain([block.bytes.len()]))
        {
            let (mut rest, fault) = (block.bytes[start..end].trim_ascii(), Fault::at(number));
            start = end + 1;
            if rest.starts_with(b"INSERT ") {
                let rows = memmem::find(rest, b"VALUES")
                    .filter(|_| quoted_name(rest) == Some(self.table.as_bytes()));
                let other = || {
                    fault(format!(
                        "expected rows of `{}` but found {}; give each table a file of its own",
                        self.table,
                        show(rest)
                    ))
                };
                (rest, is_open) = (rest[rows.ok_or_else(other)? + 6..].trim_ascii_start(), Some(true));
            } else if !rest.starts_with(b"(") {
                continue;
            }
            while !rest.is_empty() {
                let after = split_row(rest, &mut values).filter(|_| values.len() == self.columns.len());
                let wrong = || {
                    fault(format!(
                        "expected a row of {} values but found {}; is the dump cut off?",
                        self.columns.len(),
                        show(rest)
                    ))
                };
                rest = after.ok_or_else(wrong)?.trim_ascii_start();
                found(&values).map_err(&fault)?;
                is_open = Some(rest != b";");
                rest = rest.strip_prefix(b",").or(rest.strip_prefix(b";")).unwrap_or(rest).trim_ascii_start();
            }
        }
        Ok(is_open)
    }
}
