//! Fuzzes the parser that `PARSER` names: `make fuzz` runs each for ten minutes.

#![no_main]

use labelprune_io::fuzzing::{TARGETS, Target, edited};
use std::sync::LazyLock;

const ENCODER: (&str, Target) =
    ("encoder", |edits| labelprune_encoders::fuzzing::encoder(|sample| edited(sample, edits)));

static PARSER: LazyLock<Target> = LazyLock::new(|| {
    let wanted = std::env::var("PARSER").unwrap_or_default();
    let found = TARGETS.iter().copied().chain([ENCODER]).find(|(name, _)| *name == wanted);
    found.expect("PARSER must be one of the Makefile's PARSERS").1
});

libfuzzer_sys::fuzz_target!(|edits: &[u8]| {
    PARSER(edits);
});
