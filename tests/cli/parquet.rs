//! Parquet obeys the same rules as the text formats.

use crate::sandbox::Sandbox;
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{ArrayRef, BinaryArray, DictionaryArray, Float64Array, Int64Array, ListArray, StringArray};
use std::sync::Arc;

fn write(sandbox: &Sandbox, name: &str, columns: &[(&str, ArrayRef)]) {
    sandbox.write_parquet(name, columns.to_vec());
}

fn texts(values: &[&str]) -> ArrayRef {
    Arc::new(StringArray::from(values.to_vec()))
}

fn numbers(values: &[Option<f64>]) -> ArrayRef {
    Arc::new(Float64Array::from(values.to_vec()))
}

#[test]
fn untidy_parts_read_as_the_clean_table() {
    let sandbox = Sandbox::new();
    sandbox.write("labels.tsv", "item\tlabel\n1\t7\n1\t8\n2\t\n3\t8\n");
    sandbox.write("edges.tsv", "query\titem\tweight\né\t1\t3\né\t2\t1\nNA\t3\t1\né\t9\t1\nNA\t9\t2\n");
    let lists = ListArray::from_iter_primitive::<Int64Type, _, _>([
        Some(vec![Some(7), Some(8), Some(7)]),
        Some(vec![]),
        Some(vec![Some(8)]),
    ]);
    write(
        &sandbox,
        "labels.parquet",
        &[
            ("Tags", Arc::new(lists)),
            ("index", texts(&["x"; 3])),
            (" ID", Arc::new(Int64Array::from(vec![1, 2, 3]))),
        ],
    );
    std::fs::create_dir(sandbox.path("edges")).unwrap();
    ["_SUCCESS", ".part-0.crc"].iter().for_each(|name| sandbox.write(&format!("edges/{name}"), "x"));
    let queries: DictionaryArray<Int32Type> = ["é", " e\u{301}", "é", "NA"].into_iter().collect();
    let [items, weights] =
        [[1.0, 1.0, 2.0, 1.0], [1.0, 2.0, 1.0, 0.0]].map(|values| numbers(&values.map(Some)));
    write(
        &sandbox,
        "edges/part-0.parquet",
        &[("query", Arc::new(queries)), ("url", items), ("clicks", weights)],
    );
    write(
        &sandbox,
        "edges/part-1.parquet",
        &[
            ("weight", texts(&["1", "1", "2"])),
            ("item", texts(&["3", "9", "9"])),
            ("query", texts(&["NA", "é", "NA"])),
        ],
    );
    let clean = sandbox.ok("propagate --labels labels.tsv --graph edges.tsv");
    assert_eq!(
        (sandbox.ok("propagate --labels labels.parquet --graph edges"), clean.lines().count()),
        (clean, 3)
    );

    sandbox.fails(
        "propagate --labels labels.tsv --graph edges -o edges/part-0.parquet",
        2,
        &["within the input"],
    );
}

#[test]
fn bad_tables_are_refused_with_their_row() {
    let sandbox = Sandbox::small();
    let call = "train --labels labels.tsv --graph bad.parquet -o m.lp";
    let good =
        [("query", texts(&["q", "q"])), ("item", texts(&["a", "b"])), ("weight", numbers(&[Some(1.0); 2]))];
    let bad: [(usize, &str, ArrayRef, &[&str]); 9] = [
        (2, "weight", numbers(&[Some(1.0), Some(-1.0)]), &["row 2", "-1"]),
        (2, "weight", numbers(&[Some(f64::NAN), Some(1.0)]), &["row 1", "NaN"]),
        (2, "weight", numbers(&[Some(1.0), None]), &["row 2", "missing"]),
        (2, "weight", texts(&["1", "many"]), &["many"]),
        (2, "url", texts(&["a", "b"]), &["both"]),
        (1, "item", texts(&["a", "b\tc"]), &["row 2", "tab"]),
        (1, "item", texts(&["x", "y"]), &["shares no item"]),
        (0, "query", Arc::new(BinaryArray::from(vec![&b"q"[..], b"\xff"])), &["query column"]),
        (0, "search", texts(&["q", "q"]), &["search, item, weight", "--columns"]),
    ];
    for (place, name, values, parts) in bad {
        let mut columns = good.clone();
        columns[place] = (name, values);
        write(&sandbox, "bad.parquet", &columns);
        sandbox.fails(call, 1, &[parts, &["bad.parquet"]].concat());
    }
    sandbox.ok(&format!("{call} --columns graph=search,item"));
    sandbox.write("bad.parquet", &sandbox.bytes("bad.parquet")[..200]);
    sandbox.fails(call, 1, &["cut off"]);
    write(&sandbox, "bad.parquet", &[("query", texts(&[])), ("item", texts(&[]))]);
    sandbox.fails(call, 1, &["no rows"]);
    assert_eq!(sandbox.ok("predict m.lp --graph bad.parquet"), "item\tlabel\tscore\n");
}

#[test]
fn what_is_written_reads_back_the_same() {
    let sandbox = Sandbox::demo();
    let both = |call: &str| ["tsv", "parquet"].map(|format| sandbox.ok(&call.replace('%', format)));
    both("propagate --labels labels.tsv --graph edges.tsv -o spread.%");
    both("prune --labels answers.tsv --scores spread.% --gamma 0.3 -o harm.%");
    for call in [
        "prune --labels answers.tsv --predictions spread.% --gamma 0.3",
        "predict model.lp --graph edges.tsv --top 3 --drop harm.% --items spread.%",
    ] {
        let [text, parquet] = both(call);
        assert!(text == parquet && text.lines().count() > 1000, "{call}");
    }
}
