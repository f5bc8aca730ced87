//! Failures lose nothing and say what happened.

use crate::sandbox::Sandbox;
use std::io::Read;

const TRAIN: &str = "train --labels labels.tsv --graph edges.tsv";

#[test]
fn a_cut_off_altered_or_newer_model_is_refused() {
    let sandbox = Sandbox::small();
    sandbox.ok(&format!("{TRAIN} --rule none -o model.lp"));
    let model = sandbox.bytes("model.lp");
    let changed = |at: usize| [&model[..at], &[model[at] ^ 0x40], &model[at + 1..]].concat();
    for (bytes, part) in [
        (model[..model.len() / 2].to_vec(), "cut off"),
        (changed(model.len() / 2), "damaged"),
        (changed(8), "upgrade"),
        (sandbox.bytes("labels.tsv"), "not a labelprune model"),
        (Vec::new(), "not a labelprune model"),
    ] {
        sandbox.write("bad.lp", bytes);
        sandbox.fails("predict bad.lp --graph edges.tsv", 1, &["bad.lp", part]);
    }
    for at in 0..model.len() {
        assert!(labelprune_core::model::Model::from_bytes(&changed(at)).is_err(), "byte {at}");
        assert!(labelprune_core::model::Model::from_bytes(&model[..at]).is_err(), "{at} bytes");
    }
}

#[test]
fn a_bad_output_path_is_refused_before_any_reading() {
    let sandbox = Sandbox::small();
    sandbox.write("edges.tsv", "not a table");
    sandbox.fails(&format!("{TRAIN} -o ./labels.tsv"), 2, &["also an input"]);
    sandbox.fails(&format!("{TRAIN} -o missing/model.lp"), 1, &["no folder missing"]);
    sandbox.fails(&format!("{TRAIN} -o ."), 1, &["cannot write"]);
    sandbox.fails("tag --labels labels.tsv --graph edges.tsv -o missing/out", 1, &["no folder missing"]);
    sandbox.fails(&format!("{TRAIN} -o model.lp --report ./model.lp"), 2, &["a file each"]);
    sandbox.fails("demo -o .", 2, &["would replace"]);
    assert_eq!(sandbox.list("."), ["edges.tsv", "labels.tsv"]);
}

#[test]
fn a_failed_run_leaves_earlier_results_alone() {
    let sandbox = Sandbox::small();
    let tag = "tag --labels labels.tsv --graph edges.tsv -o out";
    sandbox.ok(tag);
    let files =
        || sandbox.list("out").iter().map(|name| sandbox.bytes(&format!("out/{name}"))).collect::<Vec<_>>();
    let before = files();
    sandbox.write("edges.tsv", "query\titem\tweight\nq\ta\t-1\n");
    sandbox.fails(tag, 1, &["edges.tsv, line 2"]);
    assert_eq!(files(), before);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let sandbox = Sandbox::demo();
    let mut child = sandbox.command("propagate --labels labels.tsv --graph edges.tsv").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_named_at_each_write_and_loses_nothing() {
    let (sandbox, names) = (Sandbox::small(), ["model.lp", "predictions.tsv", "report.html", "verdicts.tsv"]);
    std::fs::create_dir(sandbox.path("out")).unwrap();
    for full in names {
        let (path, others) =
            (sandbox.path(&format!("out/{full}")), names.iter().filter(|&&name| name != full));
        names.iter().for_each(|name| sandbox.write(&format!("out/{name}"), "old"));
        std::fs::remove_file(&path).and_then(|()| std::os::unix::fs::symlink("/dev/full", &path)).unwrap();
        sandbox.fails(
            "tag --labels labels.tsv --graph edges.tsv -o out",
            1,
            &[&format!("cannot write out/{full}"), "No space"],
        );
        assert!(
            others.into_iter().all(|name| sandbox.read(&format!("out/{name}")) == "old")
                && sandbox.list("out") == names
        );
        std::fs::remove_file(path).unwrap();
    }
    sandbox.fails("propagate --labels labels.tsv --graph edges.tsv -o parquet:/dev/full", 1, &["No space"]);
}

#[test]
fn an_unreadable_input_is_named() {
    let sandbox = Sandbox::small();
    std::fs::create_dir(sandbox.path("folder.tsv")).unwrap();
    for name in ["missing.tsv", "missing.parquet", "missing.npz", "folder.tsv"] {
        sandbox.fails(
            &format!("train --labels {name} --graph edges.tsv -o m.lp"),
            1,
            &[&format!("cannot read {name}")],
        );
    }
    sandbox.fails("inspect missing.lp", 1, &["cannot read missing.lp"]);
}
