//! Decompresses a bzip2 file of many streams in parallel, as Wikimedia's "multistream" dumps allow.

use bzip2::bufread::MultiBzDecoder;
use rayon::prelude::*;
use std::collections::VecDeque;
use std::io::{self, BufReader, Cursor, Read};

type Input = Box<dyn Read + Send>;

/// Compressed bytes to a piece, and after how many the file is taken for one long stream.
const PIECE: u64 = 1 << 18;
const LONGEST: usize = 1 << 22;
/// The most bytes of a piece that are decompressed ahead, since a few may stand for gigabytes.
const AHEAD: u64 = 1 << 24;

pub(crate) struct Streams {
    /// What is left of the file, and the part of it that was read but is no whole stream yet.
    rest: Option<(Input, Vec<u8>)>,
    ready: VecDeque<Input>,
    /// Pieces to take next. It starts at 1, so that a look at a file's start costs little.
    wave: usize,
}

/// The start of the last stream: `BZh`, a digit, and the mark of a block. Only there is that mark
/// sure to begin on a whole byte.
fn last_start(bytes: &[u8]) -> Option<usize> {
    memchr::memmem::rfind_iter(bytes, b"1AY&SY")
        .filter_map(|mark| mark.checked_sub(4))
        .find(|&start| start > 0 && bytes[start..].starts_with(b"BZh"))
}

impl Streams {
    pub fn new(input: Input) -> Self {
        Self { rest: Some((input, Vec::new())), ready: VecDeque::new(), wave: 1 }
    }

    /// Whole streams or, if there are none to cut off, all that is left.
    fn next_piece(&mut self) -> io::Result<Option<Input>> {
        let Some((mut input, mut bytes)) = self.rest.take() else { return Ok(None) };
        while bytes.len() < LONGEST && input.by_ref().take(PIECE).read_to_end(&mut bytes)? > 0 {
            if let Some(start) = last_start(&bytes) {
                self.rest = Some((input, bytes.split_off(start)));
                return Ok(Some(Box::new(Cursor::new(bytes))));
            }
        }
        Ok(Some(Box::new(Cursor::new(bytes).chain(input))))
    }

    fn fill(&mut self) -> io::Result<()> {
        let wave = std::mem::replace(&mut self.wave, 4 * rayon::current_num_threads());
        let pieces: Vec<Input> =
            (0..wave).map_while(|_| self.next_piece().transpose()).collect::<io::Result<_>>()?;
        let start = |piece: Input| -> io::Result<Input> {
            let (mut decoder, mut bytes) =
                (MultiBzDecoder::new(BufReader::with_capacity(1 << 17, piece)), Vec::new());
            let ended = wave > 1 && (decoder.by_ref().take(AHEAD).read_to_end(&mut bytes)? as u64) < AHEAD;
            Ok(if ended { Box::new(Cursor::new(bytes)) } else { Box::new(Cursor::new(bytes).chain(decoder)) })
        };
        self.ready = pieces.into_par_iter().with_max_len(1).map(start).collect::<io::Result<_>>()?;
        Ok(())
    }
}

impl Read for Streams {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            if self.ready.is_empty() {
                self.fill()?;
            }
            match self.ready.front_mut().map(|piece| piece.read(out)).transpose()? {
                Some(0) if !out.is_empty() => drop(self.ready.pop_front()),
                read => return Ok(read.unwrap_or(0)),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    #[test]
    fn many_streams_read_as_one_and_a_cut_one_fails() {
        let noise: Vec<u8> =
            (0..700_000u32).map(|n| labelprune_core::store::hash(&n.to_string()) as u8).collect();
        let mut packed = Vec::new();
        for part in noise.chunks(50_000) {
            bzip2::write::BzEncoder::new(&mut packed, Default::default()).write_all(part).unwrap();
        }
        let read = |bytes: &[u8]| {
            let mut all = Vec::new();
            Streams::new(Box::new(Cursor::new(bytes.to_vec()))).read_to_end(&mut all).map(|_| all)
        };
        assert!(read(&packed).unwrap() == noise);
        assert!(read(&packed[..packed.len() - 9]).is_err());
    }
}
