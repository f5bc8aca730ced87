//! The triples of an RDF file, as a stream.

use crate::error::{Error, Fault, Result};
use crate::location::{Format, Location};
use encoding_rs_io::DecodeReaderBytesBuilder;
use oxrdf::Triple;
use oxrdfxml::{RdfXmlParseError, RdfXmlParser};
use oxttl::{NTriplesParser, TurtleParseError, TurtleParser};
use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read};

/// Hands out at most a line at a time, so that `line` is where its reader stands. The parser of XML
/// does not count lines.
struct ByLine<'a, R> {
    input: BufReader<R>,
    line: &'a Cell<u64>,
    is_at_start: bool,
}

impl<R: Read> Read for ByLine<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let ready = self.input.fill_buf()?;
        let length = memchr::memchr(b'\n', ready).map_or(ready.len(), |end| end + 1).min(out.len());
        out[..length].copy_from_slice(&ready[..length]);
        self.input.consume(length);
        if length > 0 {
            self.line.set(self.line.get() + u64::from(self.is_at_start));
            self.is_at_start = out[length - 1] == b'\n';
        }
        Ok(length)
    }
}

/// Enough of a parser's message to find the fault by. It may quote much of the file.
const MESSAGE_CHARACTERS: usize = 200;

fn invalid(location: &Location, line: u64, message: &str) -> Error {
    let syntax = match location.format {
        Format::RdfXml => "RDF/XML",
        Format::NTriples => "N-Triples",
        _ => "Turtle",
    };
    let printable = |c: char| if c.is_control() { ' ' } else { c };
    let message: String = message.chars().take(MESSAGE_CHARACTERS).map(printable).collect();
    location.fault(Fault::new(line, format!("it is not valid {syntax}: {message}")))
}

/// Hands each triple to `sink`, and stops at the first fault.
pub(super) fn for_each_triple(location: &Location, mut sink: impl FnMut(Triple) -> Result<()>) -> Result<()> {
    let input = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(location.open()?);
    let of_text = |error| match error {
        TurtleParseError::Io(cause) => location.unreadable(cause),
        TurtleParseError::Syntax(error) => {
            invalid(location, error.location().start.line + 1, error.message())
        }
    };
    let line = &Cell::new(0);
    let of_xml = |error| match error {
        RdfXmlParseError::Io(cause) => location.unreadable(cause),
        RdfXmlParseError::Syntax(error) => invalid(location, line.get(), &error.to_string()),
    };
    match location.format {
        Format::RdfXml => {
            let input = ByLine { input: BufReader::new(input), line, is_at_start: true };
            let mut parser = RdfXmlParser::new().for_reader(input);
            parser.try_for_each(|triple| sink(triple.map_err(of_xml)?))?;
            // The parser takes any end for a good one, but the prefixes last only until the root closes.
            match parser.prefixes().next() {
                Some(_) => Err(invalid(location, line.get(), "it ends inside an element; is it cut off?")),
                None => Ok(()),
            }
        }
        Format::NTriples => {
            NTriplesParser::new().for_reader(input).try_for_each(|triple| sink(triple.map_err(of_text)?))
        }
        _ => TurtleParser::new().for_reader(input).try_for_each(|triple| sink(triple.map_err(of_text)?)),
    }
}
