//! Dense vectors of items and of labels.

use crate::sandbox::{Sandbox, rows};
use arrow_array::types::{Float32Type, Float64Type};
use arrow_array::{ArrayRef, FixedSizeListArray, Int64Array, LargeListArray, ListArray};
use std::sync::Arc;

const ITEMS: usize = 40;
const EXAMPLES: usize = 36;
const TAG: &str = "tag --labels labels.tsv --rule none --sources tree --top 1 -o out";

/// It points along the axis of the item's label. Half precision holds these numbers exactly.
fn vector(item: usize) -> [f32; 3] {
    std::array::from_fn(|axis| if axis == item % 3 { 1.0 } else { -0.5 })
}

fn json_lines(key: &str, count: usize) -> String {
    (0..count).map(|row| format!("{{\"{key}\":{row},\"vector\":{:?}}}\n", vector(row))).collect()
}

fn npy(element: &str, is_by_column: bool, shape: &str, data: Vec<u8>) -> Vec<u8> {
    let order = if is_by_column { "True" } else { "False" };
    let header = format!("{{'descr': '{element}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), &data].concat()
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let labels: String = (0..EXAMPLES).map(|item| format!("{item}\t{}\n", item % 3)).collect();
    sandbox.write("labels.tsv", format!("item\tlabel\n{labels}"));
    sandbox.write("v.jsonl", json_lines("item", ITEMS));
    sandbox
}

#[test]
fn every_dense_form_gives_the_same_predictions() {
    let sandbox = sandbox();
    let by_row = || (0..ITEMS).flat_map(vector);
    let by_column = (0..3).flat_map(|axis| (0..ITEMS).map(move |item| f64::from(vector(item)[axis])));
    let half = |number: f32| if number == 1.0 { [0x00, 0x3c] } else { [0x00, 0xb8] };
    sandbox.write("half.npy", npy("<f2", false, "40, 3", by_row().flat_map(half).collect()));
    sandbox.write("single.npy", npy("<f4", false, "40, 3", by_row().flat_map(f32::to_le_bytes).collect()));
    sandbox.write("fortran.npy", npy("<f8", true, "40, 3", by_column.flat_map(f64::to_le_bytes).collect()));
    let lists = || (0..ITEMS).map(|item| Some(vector(item).map(Some)));
    let doubles = (0..ITEMS).map(|item| Some(vector(item).map(|number| Some(f64::from(number)))));
    let columns: [(&str, ArrayRef); 3] = [
        ("list", Arc::new(ListArray::from_iter_primitive::<Float32Type, _, _>(lists()))),
        ("large", Arc::new(LargeListArray::from_iter_primitive::<Float64Type, _, _>(doubles))),
        ("fixed", Arc::new(FixedSizeListArray::from_iter_primitive::<Float32Type, _, _>(lists(), 3))),
    ];
    for (name, column) in columns {
        let ids: ArrayRef = Arc::new(Int64Array::from_iter_values(0..ITEMS as i64));
        sandbox.write_parquet(&format!("{name}.parquet"), vec![("id", ids), ("embedding", column)]);
    }

    sandbox.ok(&format!("{TAG} --features v.jsonl"));
    let expected = sandbox.read("out/predictions.tsv");
    assert_eq!(rows(&expected).iter().map(|row| row[1]).collect::<Vec<_>>(), ["0", "1", "2", "0"]);
    for file in ["half.npy", "single.npy", "fortran.npy", "list.parquet", "large.parquet", "fixed.parquet"] {
        sandbox.ok(&format!("{TAG} --features {file}"));
        assert_eq!(sandbox.read("out/predictions.tsv"), expected, "{file}");
    }
}

#[test]
fn a_null_vector_is_none_and_a_wrong_one_is_refused_with_its_place() {
    let sandbox = sandbox();
    let tag = format!("{TAG} --features bad.jsonl");
    let write = |rows: usize, vector: &str| {
        sandbox
            .write("bad.jsonl", format!("{}{{\"item\":\"x\",\"vector\":{vector}}}", json_lines("item", rows)))
    };
    write(ITEMS, "null");
    assert_eq!(sandbox.json(&tag)["emitted"]["blank"], 1);
    for (vector, cause) in
        [("[1,2]", "2 numbers"), ("[]", "empty"), ("[1,1e99,2]", "finite"), ("[1,NaN,2]", "NaN")]
    {
        write(ITEMS, vector);
        sandbox.fails(&tag, 1, &["bad.jsonl, line 41", cause]);
    }
    write(30_000, "[1,2]");
    sandbox.fails(&tag, 1, &["line 30001", "2 numbers"]);
    sandbox.write("bad.jsonl", json_lines("item", ITEMS) + "{\"item\":7,\"vector\":[1,2,3]}");
    sandbox.fails(&tag, 1, &["\"7\" has two different vectors"]);

    let numbers: Vec<u8> = [1.0, 2.0, f32::NAN, 3.0].into_iter().flat_map(f32::to_le_bytes).collect();
    for (shape, cause) in [("2, 2", "row 2: number 1"), ("4,", "shape"), ("9, 2", "cut off")] {
        sandbox.write("bad.npy", npy("<f4", false, shape, numbers.clone()));
        sandbox.fails(&format!("{TAG} --features bad.npy"), 1, &["bad.npy", cause]);
    }
}

#[test]
fn labels_with_a_vector_join_the_label_set_but_bring_no_names() {
    let sandbox = sandbox();
    let tag = format!("{TAG} --features v.jsonl --label-features l.jsonl");
    sandbox.write("l.jsonl", json_lines("label", 5));
    assert_eq!(sandbox.json(&tag)["vocabulary"]["labels"], 5);
    assert!(sandbox.ok("predict out/model.lp --features v.jsonl").starts_with("item\tlabel\tscore\n"));

    sandbox.fails(&format!("{TAG} --texts labels.tsv --label-features l.jsonl"), 2, &["--features"]);
    sandbox.write("l.jsonl", "{\"label\":0,\"vector\":[1,2]}");
    sandbox.fails(&tag, 1, &["l.jsonl", "2 numbers, but the items have 3"]);
    sandbox.write("l.jsonl", "{\"label\":\"tea\",\"vector\":[1,2,3]}");
    sandbox.fails(&tag, 1, &["none of the examples' labels", "\"tea\""]);
}

#[test]
fn an_array_is_dense_only_if_over_a_third_of_it_is_not_zero() {
    let sandbox = sandbox();
    let train = "train --labels labels.tsv --features v.npy --sources meaning -o m.lp";
    let write = |filled: usize| {
        let number = |index: usize| if (index / 9 + index) % 9 < filled { 1.0 } else { 0.0 };
        let numbers = (0..ITEMS * 9).map(number).flat_map(f32::to_le_bytes);
        sandbox.write("v.npy", npy("<f4", false, "40, 9", numbers.collect()));
    };
    write(4);
    sandbox.ok(train);
    write(3);
    sandbox.fails(train, 2, &["the source `meaning` needs"]);
}
