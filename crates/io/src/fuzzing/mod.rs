//! Feeds damaged input to the parsers that we wrote, none of which may panic.
//!
//! Each target takes any bytes as a list of edits to a valid sample, which reaches deeper than
//! random files do, and returns whether the result was accepted. The tests below and `make fuzz` call them.

mod dumps;
mod matrices;
mod models;
mod tables;
mod vocabularies;

use crate::{Format, Location, Reader, Table};
use labelprune_core::Unwatched;
use std::io::Write;
use tempfile::NamedTempFile;

/// Damages a sample with these edits, and tells whether it is accepted.
pub type Target = fn(&[u8]) -> bool;

/// Every target, by the name that the Makefile gives it.
pub const TARGETS: &[(&str, Target)] = &[
    ("sql", dumps::sql),
    ("wikitext", dumps::wikitext),
    ("npy", matrices::npy),
    ("repository", matrices::repository),
    ("vectors", matrices::vectors),
    ("quoting", tables::quoting),
    ("json_lines", tables::json_lines),
    ("lists", tables::lists),
    ("markup", tables::markup),
    ("one_table", tables::one_table),
    ("workbook", tables::workbook),
    ("feedback", tables::feedback),
    ("other_tools", tables::other_tools),
    ("turtle", vocabularies::turtle),
    ("rdf_xml", vocabularies::rdf_xml),
    ("annif", vocabularies::annif),
    ("model", models::model),
    ("model_1", models::model_1),
    ("model_2", models::model_2),
    ("model_encoder", models::model_encoder),
];

const READER: Reader = Reader { columns: &[], split: None, watch: &Unwatched };

/// An edit is a place, a number of bytes to remove, and a number of those that follow to put in.
pub fn edited(sample: &[u8], mut edits: &[u8]) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    while let [high, middle, low, sizes, rest @ ..] = edits {
        let start = u32::from_be_bytes([0, *high, *middle, *low]) as usize % (bytes.len() + 1);
        let (new, rest) = rest.split_at(rest.len().min(usize::from(sizes % 8)));
        let removed = if sizes & 8 == 0 { new.len() } else { usize::from(sizes >> 4) };
        bytes.splice(start..bytes.len().min(start + removed), new.iter().copied());
        edits = rest;
    }
    bytes
}

/// A file that lasts as long as this does.
struct Sample {
    location: Location,
    _file: NamedTempFile,
}

impl Sample {
    fn new(format: Format, valid: impl AsRef<[u8]>, edits: &[u8]) -> Self {
        let mut file = NamedTempFile::new().expect("a temporary file");
        file.write_all(&edited(valid.as_ref(), edits)).expect("room for it");
        Self { location: Location::new(file.path(), format), _file: file }
    }

    /// Reads it as each of these tables, and tells whether any was accepted.
    fn is_read_as(&self, tables: &[Table]) -> bool {
        let is_read = |&&table: &&Table| READER.read(&self.location, table, |_| Ok(())).is_ok();
        tables.iter().filter(is_read).count() > 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn each_sample_is_valid_and_the_makefile_names_it() {
        let makefile = include_str!("../../../../Makefile");
        for (name, target) in TARGETS {
            assert!(target(&[]), "{name}");
            assert!(makefile.split_whitespace().any(|word| word == *name), "{name}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn damage_causes_no_panic_and_gets_the_same_answer_twice(edits in prop::collection::vec(any::<u8>(), 0..24)) {
            for (name, target) in TARGETS {
                prop_assert_eq!(target(&edits), target(&edits), "{}", name);
            }
        }
    }
}
