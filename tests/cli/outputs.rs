//! An output that cannot be written, or would destroy an input, is refused before the work.

use crate::sandbox::Sandbox;
use std::fs::File;

const TRAIN: &str = "train --labels labels.tsv --graph edges.tsv";
const PROPAGATE: &str = "propagate --labels labels.tsv --graph edges.tsv";

/// Any run that gets as far as reading fails with another message.
fn with_unreadable_graph() -> Sandbox {
    let sandbox = Sandbox::small();
    sandbox.write("edges.tsv", "not a table");
    sandbox
}

#[test]
fn a_file_on_standard_input_is_an_input() {
    let sandbox = Sandbox::small();
    sandbox.ok(&format!("{TRAIN} --rule none -o m.lp"));
    std::fs::create_dir(sandbox.path("out")).unwrap();
    let graph = sandbox.read("edges.tsv");
    let given = "out/predictions.tsv";
    sandbox.write(given, &graph);
    let run =
        |call: &str| sandbox.command(call).stdin(File::open(sandbox.path(given)).unwrap()).output().unwrap();
    for call in [
        "predict m.lp --graph - -o out/predictions.tsv",
        "predict m.lp --graph tsv:- -o out/../out/predictions.tsv",
        "predict m.lp --graph edges.tsv --items - -o out/predictions.tsv",
        "propagate --labels labels.tsv --graph - -o out/predictions.tsv",
        "prune --labels labels.tsv --scores - --gamma 0.5 -o out/predictions.tsv",
        "train --labels labels.tsv --graph - -o out/predictions.tsv",
        "tag --labels labels.tsv --graph - -o out",
    ] {
        let output = run(call);
        assert_eq!(output.status.code(), Some(2), "{call}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("also an input"), "{call}");
        assert_eq!(sandbox.read(given), graph);
    }
    sandbox.write("other.tsv", "old");
    assert!(run("predict m.lp --graph - -o other.tsv").status.success());
}

#[test]
fn standard_output_may_not_be_added_to_an_input() {
    let sandbox = Sandbox::small();
    let graph = sandbox.read("edges.tsv");
    let appended = File::options().append(true).open(sandbox.path("edges.tsv")).unwrap();
    let output = sandbox.command(PROPAGATE).stdout(appended).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(sandbox.read("edges.tsv"), graph);
}

#[test]
fn the_name_of_a_folder_is_no_file() {
    let sandbox = with_unreadable_graph();
    for call in [
        format!("{TRAIN} -o new/"),
        format!("{TRAIN} -o new/."),
        format!("{TRAIN} -o labels.tsv/"),
        format!("{TRAIN} -o m.lp --report new/"),
        format!("{PROPAGATE} -o new.tsv/"),
    ] {
        sandbox.fails(&call, 2, &["names a folder"]);
    }
    assert_eq!(sandbox.list("."), ["edges.tsv", "labels.tsv"]);
    Sandbox::small().ok("tag --labels labels.tsv --graph edges.tsv -o new/");
}

#[cfg(unix)]
#[test]
fn a_name_that_is_too_long_is_refused_and_the_longest_is_not() {
    let sandbox = with_unreadable_graph();
    let long = "n".repeat(256);
    for call in [
        format!("{TRAIN} -o {long}"),
        format!("{TRAIN} -o m.lp --report {long}"),
        format!("{PROPAGATE} -o {long}.tsv"),
        format!("tag --labels labels.tsv --graph edges.tsv -o {long}"),
    ] {
        sandbox.fails(&call, 1, &["cannot write", "too long"]);
    }
    Sandbox::small().ok(&format!("{TRAIN} -o {}", &long[1..]));
}
