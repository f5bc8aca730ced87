//! Cuts a text file into blocks of whole records, which can then be parsed in parallel.

use crate::error::{Fault, Result};
use crate::location::Location;
use crate::quotes::end_of_tsv_rows;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::Read;

const BLOCK: usize = 1 << 19;
/// The longest record, in bytes. It stops a file without line breaks from filling the memory.
const RECORD_LIMIT: usize = 1 << 28;

/// Whole records of a file.
pub(crate) struct Block {
    pub bytes: Vec<u8>,
    /// The number of its first line, from 1.
    pub line: u64,
    /// The number of its line breaks.
    pub breaks: u64,
}

pub(crate) fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

impl Block {
    pub fn new(bytes: Vec<u8>, line: u64) -> Self {
        Self { breaks: count_lines(&bytes), bytes, line }
    }

    pub fn text(&self) -> Result<&str, Fault> {
        simdutf8::compat::from_utf8(&self.bytes).map_err(|error| {
            Fault::new(
                self.line + count_lines(&self.bytes[..error.valid_up_to()]),
                format!(
                    "byte 0x{:02X} is not UTF-8; save the file as UTF-8",
                    self.bytes[error.valid_up_to()]
                ),
            )
        })
    }

    /// Its lines with their numbers, without line ends.
    pub fn lines(&self) -> Result<impl Iterator<Item = (u64, &str)>, Fault> {
        Ok((self.line..).zip(self.text()?.lines()))
    }

    pub fn for_each_line(&self, mut found: impl FnMut(&str) -> Result<(), String>) -> Result<(), Fault> {
        self.lines()?.try_for_each(|(number, line)| found(line).map_err(Fault::at(number)))
    }
}

/// Where a record ends.
#[derive(Clone, Copy)]
pub(crate) enum Ending {
    Line,
    /// At a line break outside quotes, in CSV with this separator.
    Unquoted(u8),
    /// At a line break of TSV that no quoted field can span.
    TsvRow,
    After(&'static [u8]),
}

/// The blocks of a file, as UTF-8 if it has a byte order mark.
pub(crate) struct Blocks<'a> {
    pub location: &'a Location,
    input: Box<dyn Read + Send>,
    /// Read but not yet handed out.
    pending: Vec<u8>,
    line: u64,
    ended: bool,
    /// Whether lines end in a bare carriage return, as Excel's "CSV (Macintosh)" has them.
    returns: Option<bool>,
    pub ending: Ending,
    /// Whether to drop empty lines from the end of the file, once it has had this many lines.
    pub trim_after: Option<u64>,
}

impl<'a> Blocks<'a> {
    pub fn open(location: &'a Location) -> Result<Self> {
        let input =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(location.open()?);
        Ok(Self {
            location,
            input: Box::new(input),
            pending: Vec::new(),
            line: 1,
            ended: false,
            returns: None,
            ending: Ending::Line,
            trim_after: None,
        })
    }

    /// Reads as much again as is pending, so that a long record is scanned only a few times.
    fn read_more(&mut self) -> Result<()> {
        if self.pending.len() > RECORD_LIMIT {
            let problem = format!(
                "the row is longer than the limit of {} MB; is a line break or a closing quote missing?",
                RECORD_LIMIT >> 20
            );
            return Err(self.location.fault(Fault::new(self.line, problem)));
        }
        let more = self.pending.len().min(RECORD_LIMIT - self.pending.len()).max(BLOCK);
        self.pending.reserve_exact(more);
        let read = self.input.by_ref().take(more as u64).read_to_end(&mut self.pending);
        self.ended = read.map_err(|cause| self.location.unreadable(cause))? < more;
        if *self.returns.get_or_insert_with(|| {
            !self.pending.contains(&b'\n') && self.pending.trim_ascii_end().contains(&b'\r')
        }) {
            self.pending.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        Ok(())
    }

    /// The start of what is left, up to a line's end, without handing it out.
    pub fn peek(&mut self) -> Result<&[u8]> {
        while !self.ended && !self.pending.trim_ascii_start().contains(&b'\n') {
            self.read_more()?;
        }
        let end = memchr::memrchr(b'\n', &self.pending)
            .filter(|_| !self.ended)
            .map_or(self.pending.len(), |end| end + 1);
        Ok(&self.pending[..end])
    }

    /// Drops the first bytes that [`peek`](Self::peek) showed.
    pub fn discard(&mut self, bytes: usize) {
        self.line += count_lines(&self.pending[..bytes]);
        self.pending.drain(..bytes);
    }

    fn trim(&mut self) {
        let Some(lines) = self.trim_after else { return };
        for _ in lines..self.line - 1 + count_lines(&self.pending) {
            let Some(rest) = self.pending.strip_suffix(b"\r\n").or(self.pending.strip_suffix(b"\n")) else {
                break;
            };
            if rest.last().is_none_or(|&byte| byte == b'\n') {
                self.pending.truncate(rest.len());
            }
        }
    }

    fn next_block(&mut self) -> Result<Option<Block>> {
        let end = loop {
            if !self.ended {
                self.read_more()?;
            }
            let (end, open_quote) = match self.ending {
                Ending::Line => (memchr::memrchr(b'\n', &self.pending), None),
                Ending::Unquoted(separator) => end_of_records(&self.pending, separator),
                Ending::TsvRow => (end_of_tsv_rows(&self.pending), None),
                Ending::After(mark) => {
                    (memchr::memmem::rfind(&self.pending, mark).map(|at| at + mark.len() - 1), None)
                }
            };
            match (self.ended, end, open_quote) {
                (true, _, Some(quote)) => {
                    let line = self.line + count_lines(&self.pending[..quote]);
                    let problem = "a quote opens here and never closes; close it, or save the file as TSV";
                    return Err(self.location.fault(Fault::new(line, problem)));
                }
                (true, ..) => {
                    self.trim();
                    break self.pending.len();
                }
                (false, Some(end), _) => break end + 1,
                (false, None, _) => {}
            }
        };
        let rest = self.pending.split_off(end);
        let block = Block::new(std::mem::replace(&mut self.pending, rest), self.line);
        self.line += block.breaks;
        Ok((end > 0).then_some(block))
    }
}

impl Iterator for Blocks<'_> {
    type Item = Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        let block = self.next_block();
        if block.is_err() {
            (self.ended, self.pending) = (true, Vec::new());
        }
        block.transpose()
    }
}

/// The last line break outside quotes, and the quote that is still open at the end, if any. As in
/// the `csv` crate, a quote opens only at the start of a field; a doubled one closes and reopens.
fn end_of_records(bytes: &[u8], separator: u8) -> (Option<usize>, Option<usize>) {
    let (mut end, mut open, mut outside_from) = (None, None, 0);
    let last_break = |from: usize, to: usize| memchr::memrchr(b'\n', &bytes[from..to]).map(|at| from + at);
    for quote in memchr::memchr_iter(b'"', bytes) {
        if open.take().is_some() {
            outside_from = quote + 1;
        } else if quote == outside_from || [separator, b'\n', b'\r'].contains(&bytes[quote - 1]) {
            end = last_break(outside_from, quote).or(end);
            open = Some(quote);
        }
    }
    (if open.is_some() { end } else { last_break(outside_from, bytes.len()).or(end) }, open)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn records(bytes: &[u8]) -> Vec<csv::ByteRecord> {
        let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(bytes);
        reader.byte_records().map(Result::unwrap).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn cutting_changes_no_record(text in "[a,\"\n]{0,30}") {
            let bytes = text.as_bytes();
            let (head, tail) = bytes.split_at(end_of_records(bytes, b',').0.map_or(0, |end| end + 1));
            prop_assert_eq!([records(head), records(tail)].concat(), records(bytes));
        }
    }
}
