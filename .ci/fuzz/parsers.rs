//! Fuzzes the parser that `PARSER` names: `make fuzz` runs each for ten minutes.

#![no_main]

use labelprune_io::fuzzing;
use std::sync::LazyLock;

static PARSER: LazyLock<fn(&[u8]) -> bool> = LazyLock::new(|| match std::env::var("PARSER").as_deref() {
    Ok("sql") => fuzzing::sql,
    Ok("wikitext") => fuzzing::wikitext,
    Ok("npy") => fuzzing::npy,
    Ok("repository") => fuzzing::repository,
    Ok("model") => fuzzing::model,
    _ => panic!("set PARSER to sql, wikitext, npy, repository or model"),
});

libfuzzer_sys::fuzz_target!(|edits: &[u8]| {
    PARSER(edits);
});
