//! A model of each format version still loads, and predicts what it did when it was saved.

use crate::sandbox::{Sandbox, rows};
use labelprune_core::store::file::VERSION;
use std::path::Path;

#[test]
fn every_version_predicts_the_same() {
    let sandbox = Sandbox::new();
    for entry in
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/models").read_dir().unwrap().map(Result::unwrap)
    {
        sandbox.write(entry.file_name().to_str().unwrap(), std::fs::read(entry.path()).unwrap());
    }
    for version in 1..=VERSION {
        let inputs = "--graph edges.tsv --texts texts.tsv --features features.txt --scores scores.tsv";
        let (now, then) =
            (sandbox.ok(&format!("predict {version}.lp {inputs}")), sandbox.read(&format!("{version}.tsv")));
        assert_eq!(now.lines().count(), then.lines().count());
        for (now, then) in rows(&now).iter().zip(rows(&then)) {
            // Processors round sums differently.
            let gap = now[2].parse::<f64>().unwrap() - then[2].parse::<f64>().unwrap();
            assert!(now[..2] == then[..2] && gap.abs() < 2e-3, "version {version}: {now:?} was {then:?}");
        }
        assert_eq!(sandbox.json(&format!("inspect {version}.lp"))["sources"].as_array().unwrap().len(), 6);
    }
}
