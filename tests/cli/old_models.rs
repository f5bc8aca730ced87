//! Models of each format version still load, and predict what they did when they were saved.
//!
//! `tests/models/save.py` writes a version's folder, with a folder in it for each case.

use crate::sandbox::{Sandbox, number, rows};
use labelprune_core::store::file::VERSION;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Processors round sums differently.
const TOLERANCE: f64 = 1e-3;

/// For each item, the score of each of its labels.
type Predictions<'a> = BTreeMap<&'a str, BTreeMap<&'a str, f64>>;

/// A saved model, unpacked beside its inputs and what is expected of it.
struct Case {
    folder: PathBuf,
    sandbox: Sandbox,
    expected: Value,
}

fn paths_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn all_cases() -> Vec<Case> {
    let models = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/models");
    let mut cases = Vec::new();
    for version in 1..=VERSION {
        let folder = models.join(version.to_string());
        assert!(
            folder.is_dir() && !paths_in(&folder).is_empty(),
            "format {version} has no models; save them with tests/models/save.py"
        );
        cases.extend(paths_in(&folder).into_iter().map(Case::unpack));
    }
    cases
}

impl Case {
    fn unpack(folder: PathBuf) -> Self {
        let sandbox = Sandbox::new();
        for path in paths_in(&folder) {
            sandbox.write(path.file_name().unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
        }
        let packed = sandbox.bytes("model.lp.bz2");
        let mut model = std::fs::File::create(sandbox.path("model.lp")).unwrap();
        std::io::copy(&mut bzip2::read::BzDecoder::new(&packed[..]), &mut model).unwrap();
        let expected = serde_json::from_str(&sandbox.read("case.json")).unwrap();
        Self { folder, sandbox, expected }
    }

    fn inputs(&self) -> &str {
        self.expected["inputs"].as_str().unwrap()
    }

    /// Checks that predicting with the flags `cut`, which cut at `gamma`, gives the table in `file`.
    fn assert_predicts(&self, file: &str, cut: &str, gamma: Option<f64>) {
        let now = self.sandbox.ok(&format!("predict model.lp {} {cut}", self.inputs()));
        let then = self.sandbox.read(file);
        let now = parse(&now);
        let then = parse(&then);
        let path = self.folder.join(file);
        assert!(!then.is_empty(), "{path:?} is empty");
        assert_eq!(unmatched(&then, &now, gamma), None, "{path:?}: this row is lost or has moved");
        assert_eq!(unmatched(&now, &then, gamma), None, "{path:?}: this row is new");
    }
}

fn parse(table: &str) -> Predictions<'_> {
    let mut predictions = Predictions::new();
    for row in rows(table) {
        predictions.entry(row[0]).or_default().insert(row[1], row[2].parse().unwrap());
    }
    predictions
}

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= TOLERANCE
}

/// The first row of `these` that `those` lack or score differently. Rounding may take a row across
/// `gamma`, or let one that nearly ties with it take the last rank.
fn unmatched(these: &Predictions, those: &Predictions, gamma: Option<f64>) -> Option<String> {
    let no_labels = BTreeMap::new();
    for (item, labels) in these {
        let others = those.get(item).unwrap_or(&no_labels);
        for (label, &score) in labels {
            let matched = match others.get(label) {
                Some(&other) => close(score, other),
                None => {
                    let mut newcomers = others.iter().filter(|(other, _)| !labels.contains_key(*other));
                    gamma.is_some_and(|gamma| close(score, gamma))
                        || newcomers.any(|(_, &other)| close(score, other))
                }
            };
            if !matched {
                return Some(format!("{item} {label} {score}, against {:?}", others.get(label)));
            }
        }
    }
    None
}

/// Checks that `now` has all that `then` has. It may have gained fields.
fn assert_keeps(now: &Value, then: &Value, path: &str) {
    match then {
        Value::Object(fields) => {
            for (name, field) in fields {
                assert_keeps(&now[name], field, &format!("{path}/{name}"));
            }
        }
        Value::Array(elements) => {
            assert_eq!(now.as_array().map(Vec::len), Some(elements.len()), "{path}");
            for (index, element) in elements.iter().enumerate() {
                assert_keeps(&now[index], element, &format!("{path}/{index}"));
            }
        }
        Value::Number(_) => {
            assert!(now.as_f64().is_some_and(|now| close(now, number(then))), "{path}: {now} was {then}");
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}

#[test]
fn every_version_predicts_the_same() {
    for case in all_cases() {
        let own_cut = case.expected["own_cut"].as_str().unwrap();
        case.assert_predicts("own-cut.tsv", own_cut, case.expected["figures"]["gamma"].as_f64());
        if let Some(gamma) = case.expected["low_gamma"].as_f64() {
            case.assert_predicts("low-gamma.tsv", &format!("--gamma {gamma}"), Some(gamma));
        }
    }
}

#[test]
fn every_version_notices_swapped_scores() {
    let cases: Vec<_> = all_cases().into_iter().filter(|case| case.folder.ends_with("everything")).collect();
    assert!(!cases.is_empty());
    for case in cases {
        let call = "predict model.lp --scores second.tsv --scores first.tsv";
        case.sandbox.fails(call, 1, &["first.tsv (now number 2), second.tsv (now number 1)"]);
    }
}

#[test]
fn every_version_keeps_its_figures() {
    for case in all_cases() {
        let figures = case.sandbox.json("inspect model.lp");
        assert_keeps(&figures, &case.expected["figures"], &case.folder.to_string_lossy());
    }
}

#[test]
fn every_version_gives_the_same_evidence() {
    for case in all_cases() {
        let item = &case.expected["item"];
        for then in case.expected["explanations"].as_array().unwrap() {
            let label = &then["label"];
            let now = case
                .sandbox
                .json(&format!("explain model.lp {} --item {item} --label {label}", case.inputs()));
            assert_keeps(&now["labels"][0], then, &format!("{}: {label}", case.folder.display()));
        }
    }
}
