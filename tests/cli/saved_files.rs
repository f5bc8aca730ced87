//! Files as other programs save them, which are easy to misread.

use crate::kitchen::{QUICK, kitchen, learned, table};
use crate::sandbox::{Sandbox, compressed, number, rows};
use arrow_array::{ArrayRef, FixedSizeBinaryArray, RecordBatch, StringArray};
use parquet::file::properties::WriterProperties;
use std::sync::Arc;

fn texts(values: &[&str]) -> ArrayRef {
    Arc::new(StringArray::from(values.to_vec()))
}

fn first_note(sandbox: &Sandbox, call: &str) -> String {
    sandbox.json(call)["notes"][0].as_str().unwrap_or_default().into()
}

#[test]
fn tsv_that_pandas_quoted_is_read() {
    let sandbox = kitchen();
    sandbox.write("l.tsv", sandbox.read("labels.tsv").replace("cake", "\"9\"\" cake\""));
    // It is long enough for quoted fields to span the ends of blocks.
    let padding = "and\n".repeat(5000);
    sandbox.write(
        "t.tsv",
        table("item\ttext", |recipe| format!("{}\t\"{padding}\t{}\"", recipe.id, recipe.body)),
    );
    assert!(learned(&sandbox, "--labels l.tsv --texts t.tsv")[0].starts_with("9\" cake "));
    assert_eq!(sandbox.json("predict learned.lp --texts t.tsv")["items"], 90);
}

#[test]
fn quotes_that_would_swallow_rows_are_refused() {
    let sandbox = Sandbox::small();
    let call = "train --labels labels.tsv --texts t.csv -o m.lp";
    sandbox.write("t.csv", "item,text\na,\"dough and yeast\nb,kettle\nc,a 9\" sponge\n");
    sandbox.fails(call, 1, &["line 2", "quote"]);
    sandbox.write("t.csv", "item,text\nb,tea\na,\"the \\\"best\\\" dough\"\n");
    sandbox.fails(call, 1, &["line 3", "backslash", "escape"]);
}

#[test]
fn a_point_beside_decimal_commas_parts_thousands() {
    let sandbox = Sandbox::small();
    let spread = |file: &str| sandbox.ok(&format!("propagate --labels labels.tsv --graph {file}"));
    sandbox.write("plain.csv", "query,item,weight\nq,a,1\nr,c,1\nq,u,1200\nr,u,2.5\n");
    sandbox.write("e.csv", "query;item;weight\nq;a;1\nr;c;1\nq;u;1.200\nr;u;2,5\n");
    assert_eq!(spread("e.csv"), spread("plain.csv"));
    sandbox.write("e.csv", "query;item;weight\nq;a;1\nq;u;1.200\n");
    sandbox.fails("propagate --labels labels.tsv --graph e.csv", 1, &["line 3", "\"1.200\"", "thousands"]);
}

#[test]
fn a_missing_score_is_refused_and_a_missing_value_is_an_empty_cell() {
    let sandbox = Sandbox::small();
    let [scored, unscored] = [r#"{"item":"a","label":"x","score":0.4}"#, r#"{"item":"a","label":"y"}"#];
    for (lines, line) in [([scored, unscored], "line 2"), ([unscored, scored], "line 1")] {
        sandbox.write("s.jsonl", lines.join("\n"));
        sandbox.fails("evaluate --labels labels.tsv --predictions s.jsonl", 1, &[line, "missing"]);
    }
    sandbox.write("l.jsonl", "{\"item\":\"b\"}\n{\"item\":\"a\",\"label\":\"x\"}\n");
    sandbox.write("t.jsonl", "{\"item\":\"a\",\"text\":\"tea\"}\n{\"item\":\"b\"}\n");
    assert_eq!(
        sandbox.json(&format!("train --labels l.jsonl --texts t.jsonl {QUICK} -o m.lp"))["examples"],
        2
    );
}

#[test]
fn columns_that_were_not_used_are_named() {
    let sandbox = Sandbox::small();
    sandbox.write("e.tsv", sandbox.read("edges.tsv").replace("weight", "hits"));
    let note = first_note(&sandbox, "propagate --labels labels.tsv --graph e.tsv");
    assert!(note.contains("\"hits\"") && note.contains("--columns graph=QUERY,ITEM,WEIGHT"), "{note}");
    assert_eq!(first_note(&sandbox, "propagate --labels labels.tsv --graph edges.tsv"), "");
}

#[test]
fn a_list_to_drop_must_match() {
    let sandbox = kitchen();
    let call = format!("train shop.csv {QUICK} --drop drop.txt -o m.lp");
    sandbox.write("drop.txt", "<bread>\n<tea>\npie\n");
    assert_eq!(sandbox.json(&call)["dropped"], 2);
    assert!(first_note(&sandbox, &call).contains("1 of the 3"));
    sandbox.write("drop.txt", "Bread\n");
    for call in [&call, "predict m.lp shop.csv --drop drop.txt"] {
        sandbox.fails(call, 1, &["drop.txt", "\"Bread\"", "\"bread\""]);
    }
}

#[test]
fn parquet_may_be_brotli_partitioned_or_keyed_by_uuid_but_not_delta() {
    let sandbox = Sandbox::small();
    let spread = |labels: &str| sandbox.ok(&format!("propagate --labels {labels} --graph edges.tsv"));
    let columns = [("item", texts(&["a", "a", "b", "c"])), ("label", texts(&["x", "y", "y", "z"]))];
    let records = RecordBatch::try_from_iter(columns).unwrap();
    let brotli =
        WriterProperties::builder().set_compression(parquet::basic::Compression::BROTLI(Default::default()));
    let mut writer =
        parquet::arrow::ArrowWriter::try_new(Vec::new(), records.schema(), Some(brotli.build())).unwrap();
    writer.write(&records).unwrap();
    sandbox.write("brotli.parquet", writer.into_inner().unwrap());
    for (label, items) in [("x", &["a"][..]), ("%79", &["a", "b"]), ("z", &["c"])] {
        sandbox.write_parquet(&format!("parts/label={label}/0.parquet"), vec![("item", texts(items))]);
    }
    assert_eq!([spread("brotli.parquet"), spread("parts")], [spread("labels.tsv"), spread("labels.tsv")]);
    std::fs::create_dir(sandbox.path("parts/_delta_log")).unwrap();
    sandbox.fails("propagate --labels parts --graph edges.tsv", 1, &["Delta", "deleted rows"]);

    let ids = FixedSizeBinaryArray::try_from_iter([0xab_u128.to_be_bytes()].into_iter()).unwrap();
    sandbox.write_parquet("uuid.parquet", vec![("item", Arc::new(ids)), ("label", texts(&["x"]))]);
    sandbox.write("edges.tsv", "query\titem\nq\t00000000-0000-0000-0000-0000000000ab\nq\tu\n");
    assert_eq!(rows(&spread("uuid.parquet")), [["u", "x", "1.0"]]);
}

#[test]
fn the_repositorys_raw_texts_filters_and_constants_are_read() {
    let sandbox = Sandbox::new();
    sandbox.write("spaced.txt", "2 5 5\n0, 4 1:0.5\n1 ,2 2:1\n");
    assert_eq!(learned(&sandbox, "--labels spaced.txt"), ["0 1", "1 1", "2 1", "4 1"]);

    let record = |title: &str, labels: &str| {
        format!(r#"{{"uid":"B0","title":"{title}","content":"","target_ind":{labels}}}"#) + "\n"
    };
    let examples = [record("green tea", "[0,1]").repeat(9), record("red wine", "[2]")].concat();
    sandbox.write("trn.json.gz", compressed("gz", examples.as_bytes()));
    sandbox.write("tst.json", record("wine", "[2]") + &record("tea", "[0,1]"));
    sandbox.write(
        "lbl.json",
        ["Green", "Tea", "Wine"].map(|title| format!(r#"{{"uid":"L","title":"{title}"}}"#)).join("\n"),
    );
    sandbox
        .ok("train --labels trn.json.gz --names lbl.json --rule none --sources neighbours --top 1 -o m.lp");
    sandbox.ok("predict m.lp --texts tst.json -o p.tsv");
    assert_eq!(
        rows(&sandbox.read("p.tsv")).iter().map(|row| [row[0], row[3]]).collect::<Vec<_>>(),
        [["0", "Wine"], ["1", "Green"]]
    );

    sandbox.write("filter_labels_test.txt", "1 0\n");
    let call = "evaluate --labels tst.json --predictions p.tsv --train-labels trn.json.gz --exclude filter_labels_test.txt";
    for (choice, a, b) in [("0.55,1.5", 0.55, 1.5), ("amazon", 0.6, 2.6), ("wikipedia", 0.5, 0.4)] {
        let figures = sandbox.json(&format!("{call} --propensity {choice}"));
        let weight = |examples: f64| 1.0 + (10f64.ln() - 1.0) * f64::powf((b + 1.0) / (examples + b), a);
        assert_eq!(figures["precision_at"]["1"], 0.5);
        assert!((number(&figures["psp_at"]["1"]) - weight(1.0) / (weight(1.0) + weight(9.0))).abs() < 1e-9);
    }
}

#[test]
fn annifs_folders_labels_metadata_and_stray_lines_are_read_as_annif_does() {
    let sandbox = Sandbox::new();
    sandbox.write("vocab.tsv", "<x:1>\tgreen tea\n<x:2>\twine\n<x:3>\n");
    std::fs::create_dir(sandbox.path("full")).unwrap();
    for (name, content) in [
        ("full/a.txt", "leaves"),
        ("full/a.tsv", "<x:1>\tother words\n"),
        ("full/b.txt", "grapes"),
        ("full/b.key", "wine\n"),
        ("full/c.json", r#"{"text":"leaves","subjects":[{"label":"green tea"}]}"#),
        ("full/d.txt", "grapes"),
        ("a.tsv", "leaves\t<x:1>\n\nno tab\ngrapes\t<x:2>\nleaves\t<x:1>\n"),
        ("a.csv", "text,title,subject_uris\n,leaves,<x:1>\n,grapes,<x:2>\nleaves,grapes,<x:1>\n"),
    ] {
        sandbox.write(name, content);
    }
    for corpus in ["full", "a.tsv", "a.csv"] {
        let call = format!("--labels annif:{corpus} --names annif:vocab.tsv");
        assert_eq!(learned(&sandbox, &call)[..2], ["x:1 2", "x:2 1"], "{corpus}");
        assert_eq!(sandbox.json("inspect learned.lp")["examples"], 3);
        assert_eq!(rows(&sandbox.ok("predict learned.lp --texts annif:full --top 1"))[3][..2], ["d", "x:2"]);
    }
    sandbox.ok("predict learned.lp --texts annif:a.tsv --top 1 -o p.tsv");
    assert_eq!(sandbox.json("evaluate --labels annif:a.tsv --predictions p.tsv")["recall"], 1.0);
}
