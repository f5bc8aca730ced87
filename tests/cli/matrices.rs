//! Files without item names: the Extreme Classification Repository's format, libsvm and `.npz`.

use crate::sandbox::{Sandbox, rows};
use std::io::Write;

const CLEAN: &str = "4 5 3\n0,1 0:1 3:2\n 2:1\n2\n2 1:1 4:0.5\n";
const TRAIN: &str = "train --rule none --top 2 -o model.lp --labels";

/// The predictions for `CLEAN` of a model trained with these options.
#[track_caller]
fn predictions(sandbox: &Sandbox, options: &str) -> String {
    sandbox.write("clean.txt", CLEAN);
    sandbox.ok(&format!("{TRAIN} {options}"));
    sandbox.ok("predict model.lp --features clean.txt")
}

#[test]
fn untidy_rows_are_kept_sorted_and_summed() {
    let sandbox = Sandbox::new();
    let expected = predictions(&sandbox, "clean.txt");
    let pairs: Vec<_> = rows(&expected).iter().map(|row| (row[0], row[1])).collect();
    assert_eq!((&pairs[..2], pairs[4], pairs.len()), (&[("0", "0"), ("0", "1")][..], ("3", "2"), 6));
    for untidy in [
        "00000004 5 3\r\n1,0  3:0.5 0:1 3:1.5 \r\n 2:1\r\n2 \r\n2 1:1 4:5e-1\r\n\r\n",
        "# by another tool\n0,1 0:1 3:2 # first\n2:1\n2\n2 1:1 4:0.5\n\n",
        "\u{feff}0,1 0:1 3:2\n 2:1\n2\n2 1:1 4:0.5",
    ] {
        sandbox.write("untidy.txt", untidy);
        assert_eq!(predictions(&sandbox, "untidy.txt"), expected);
        assert_eq!(predictions(&sandbox, "untidy.txt --features untidy.txt"), expected);
    }
    sandbox.write("short.txt", "7 1:1\n8 2:1\n");
    assert_eq!(sandbox.json(&format!("{TRAIN} short.txt"))["examples"], 2);
}

#[test]
fn sizes_are_checked_and_never_trusted() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.txt", "99999999999 99999999999 99999999999\n0 1:1\n");
    sandbox.fails(&format!("{TRAIN} bad.txt"), 1, &["99999999999 rows", "has 1"]);
    for (row, part) in [
        ("0 4294967296:1", "limit"),
        ("0 1:nan", "finite"),
        ("0 1 1:1", "index:value"),
        ("x 1:1", "label numbers"),
    ] {
        sandbox.write("bad.txt", format!("0 1:1\n{row}\n"));
        sandbox.fails(&format!("{TRAIN} bad.txt"), 1, &["line 2", part]);
    }
    sandbox.write("huge.txt", "4000000000 4000000000:1\n1 1:1\n");
    sandbox.ok(&format!("{TRAIN} huge.txt"));
    assert!(sandbox.bytes("model.lp").len() < 10_000);
    assert!(sandbox.ok("predict model.lp --features huge.txt --top 1").contains("0\t4000000000\t"));
}

#[test]
fn unknown_features_are_ignored_and_unknown_labels_are_misses() {
    let sandbox = Sandbox::new();
    let expected = predictions(&sandbox, "clean.txt");
    sandbox.write("test.txt", CLEAN.replace("0,1 0:1", "0,1,77 0:1 99:5"));
    sandbox.ok("predict model.lp --features test.txt -o test.tsv");
    assert_eq!(sandbox.read("test.tsv"), expected);
    assert_eq!(sandbox.json("evaluate --labels test.txt --predictions test.tsv")["recall"], 0.6);
}

#[test]
fn files_without_names_join_only_when_that_is_certain() {
    let sandbox = Sandbox::small();
    sandbox.write("clean.txt", CLEAN);
    sandbox.write("other.txt", CLEAN);
    sandbox.fails("tag --labels clean.txt --features other.txt -o out", 2, &["`train`", "`predict`"]);
    sandbox.fails("tag --labels labels.tsv --features other.txt -o out", 1, &["row number", "\"a\""]);
    sandbox.write("scores.txt", "0:0.9 \n\n2:0.5 1:0.1\n");
    sandbox.fails("evaluate --labels clean.txt --predictions scores.txt", 1, &["3 rows", "has 4"]);
    sandbox.write("scores.txt", "0:0.9 \n\n2:0.5 1:0.1\n\n");
    assert_eq!(sandbox.json("evaluate --labels clean.txt --predictions scores.txt")["recall"], 0.5);
}

fn npy(element: &str, count: usize, data: Vec<u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{element}', 'fortran_order': False, 'shape': ({count},), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), &data].concat()
}

fn npz(layout: &str, shape: [i64; 2], indices: [(&str, &[i64]); 2], data: &[f64]) -> Vec<u8> {
    let integers = |values: &[i64]| {
        npy("<i8", values.len(), values.iter().flat_map(|value| value.to_le_bytes()).collect())
    };
    let floats = npy("<f8", data.len(), data.iter().flat_map(|value| value.to_le_bytes()).collect());
    let members = [("format", npy("|S3", 1, layout.into())), ("shape", integers(&shape)), ("data", floats)];
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members.into_iter().chain(indices.map(|(name, values)| (name, integers(values)))) {
        archive.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn every_npz_layout_equals_the_text_format() {
    let sandbox = Sandbox::new();
    let expected = predictions(&sandbox, "clean.txt");
    sandbox.write(
        "y.npz",
        npz(
            "csr",
            [4, 3],
            [("indptr", &[0, 2, 3, 4, 5]), ("indices", &[1, 0, 0, 2, 2])],
            &[1.0, 1.0, 0.0, 1.0, 1.0],
        ),
    );
    for features in [
        npz(
            "csr",
            [4, 5],
            [("indptr", &[0, 2, 3, 3, 5]), ("indices", &[3, 0, 2, 1, 4])],
            &[2.0, 1.0, 1.0, 1.0, 0.5],
        ),
        npz(
            "csc",
            [4, 5],
            [("indptr", &[0, 1, 2, 3, 4, 5]), ("indices", &[0, 3, 1, 0, 3])],
            &[1.0, 1.0, 1.0, 2.0, 0.5],
        ),
        npz(
            "coo",
            [4, 5],
            [("row", &[3, 0, 1, 0, 3]), ("col", &[4, 0, 2, 3, 1])],
            &[0.5, 1.0, 1.0, 2.0, 1.0],
        ),
    ] {
        sandbox.write("x.npz", features);
        assert_eq!(predictions(&sandbox, "y.npz --features x.npz"), expected);
    }
    for (features, part) in [
        (npz("csr", [1, 5], [("indptr", &[0, 1]), ("indices", &[0])], &[1.0]), "1 rows but y.npz has 4"),
        (npz("csr", [1, 5], [("indptr", &[0, 1]), ("indices", &[5])], &[1.0]), "outside"),
        (npz("csr", [1, 5], [("indptr", &[0, 2]), ("indices", &[0])], &[1.0]), "do not fit"),
        (npz("csr", [1, 5], [("indptr", &[0, 1]), ("indices", &[0])], &[f64::NAN]), "NaN"),
        (npz("coo", [4_000_000_000, 5], [("row", &[0]), ("col", &[0])], &[1.0]), "rows for only"),
        (b"not an archive".to_vec(), "save_npz"),
    ] {
        sandbox.write("x.npz", features);
        sandbox.fails(&format!("{TRAIN} y.npz --features x.npz"), 1, &["x.npz", part]);
    }
}
