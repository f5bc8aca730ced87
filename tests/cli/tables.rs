//! Tables as people really save them.

use crate::sandbox::{Sandbox, compressed, rows};

const LABELS: &str = "item\tlabel\na\tx\na\ty\nb\ty\nc\tz\n";

/// Propagates with one of the small sandbox's files replaced.
fn call(flag: &str, name: &str) -> String {
    let (labels, graph) = if flag == "labels" { (name, "edges.tsv") } else { ("labels.tsv", name) };
    format!("propagate --labels {labels} --graph {graph}")
}

#[track_caller]
fn same_as_clean(flag: &str, name: &str, content: impl AsRef<[u8]>) {
    let sandbox = Sandbox::small();
    sandbox.write(name.split_whitespace().next().unwrap().rsplit(':').next().unwrap(), content);
    assert_eq!(sandbox.ok(&call(flag, name)), sandbox.ok(&call("labels", "labels.tsv")), "{name}");
}

#[track_caller]
fn refused(flag: &str, name: &str, content: impl AsRef<[u8]>, parts: &[&str]) {
    let sandbox = Sandbox::small();
    sandbox.write(name, content);
    sandbox.fails(&call(flag, name), 1, &[&[name], parts].concat());
}

/// A TSV table in each text format, by extension.
fn in_each_format(table: &str) -> [(&'static str, String); 3] {
    let header: Vec<_> = table.lines().next().unwrap().split('\t').collect();
    let object = |row: &Vec<&str>| {
        header.iter().zip(row).map(|(&key, &value)| (key.to_string(), value.into())).collect()
    };
    let jsonl =
        rows(table).iter().map(|row| format!("{}\n", serde_json::Value::Object(object(row)))).collect();
    let quoted = |line: &str| format!("\"{}\"\n", line.replace('"', "\"\"").replace('\t', "\",\""));
    [("tsv", table.into()), ("csv", table.lines().map(quoted).collect()), ("jsonl", jsonl)]
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    for (extension, text) in in_each_format(LABELS) {
        let name = format!("l.{extension}");
        let marked = format!("\u{feff}{text}");
        same_as_clean("labels", &name, &marked);
        same_as_clean("labels", &name, marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        same_as_clean("labels", &name, marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
        same_as_clean("labels", &name, text.replace('\n', "\r\n"));
        same_as_clean("labels", &name, text.replace('\n', "\r"));
        same_as_clean("labels", &name, text.trim_end());
        same_as_clean("labels", &name, format!("\n{}", text.replace('\n', "\n \n\n")));
        refused(
            "labels",
            &name,
            [text.as_bytes(), b"caf\xe9\n"].concat(),
            &[&format!("line {}", text.lines().count() + 1), "UTF-8"],
        );
    }
    same_as_clean("labels", "l.tsv", LABELS.replace('\n', "\n\t\n\t\t\n"));
    same_as_clean("labels", "l.csv", LABELS.replace('\t', ",").replace('\n', "\n,\n,,\n"));
}

#[test]
fn every_compressed_stream_is_read_and_a_cut_off_one_is_refused() {
    for (format, text) in in_each_format(LABELS) {
        for extension in ["gz", "bz2", "zst"] {
            let (name, (head, tail)) = (format!("l.{format}.{extension}"), text.as_bytes().split_at(17));
            let streams = [compressed(extension, head), compressed(extension, tail)].concat();
            same_as_clean("labels", &name, &streams);
            refused("labels", &name, &streams[..streams.len() - 5], &["cut off"]);
        }
    }
}

#[test]
fn headers_may_be_untidy() {
    let untidy = "\t Category \tURL\tnote\n0\tx\ta\t-\n1\ty\ta\t-\n2\ty\tb\t\n3\tz\tc\t-\n";
    for (extension, text) in in_each_format(untidy) {
        same_as_clean("labels", &format!("l.{extension}"), text);
    }
    same_as_clean("labels", "l.tsv", format!("Exported labels\t\n\n{LABELS}"));
    same_as_clean("labels", "l.csv", format!("sep=;\n{}", LABELS.replace('\t', ";")));
    same_as_clean("labels", "l.tsv", format!("{LABELS}{LABELS}"));
    same_as_clean("labels", "l.tsv", in_each_format(LABELS)[1].1.replace(',', "\t"));
    same_as_clean("labels", "csv:l.data", LABELS.replace('\t', ","));
    for (extension, text) in in_each_format("id\turl\tlabel\n1\ta\tx\n") {
        refused("labels", &format!("l.{extension}"), text, &["\"id\"", "\"url\"", "--columns"]);
    }
}

#[test]
fn unknown_columns_are_refused_until_they_are_named() {
    for (extension, text) in in_each_format(&LABELS.replace("item\tlabel", "doc\ttopic")) {
        refused("labels", &format!("l.{extension}"), &text, &["line 1", "topic", "--columns labels="]);
        same_as_clean("labels", &format!("l.{extension} --columns labels=doc,topic"), text);
    }
    let bare = LABELS.split_once('\n').unwrap().1;
    refused("labels", "l.tsv", bare, &["line 1", "a\\tx", "--columns labels=1,2"]);
    refused("labels", "l.tsv", format!("{bare}page\ttag\nb\ty\n"), &["line 1"]);
    same_as_clean("labels", "l.tsv --columns labels=1,2", bare);
    same_as_clean("labels", "l.csv --columns labels=1,2", bare.replace('\t', ","));
}

#[test]
fn names_stay_as_written_in_and_out() {
    let names = [
        "NA",
        "null",
        "007",
        "7",
        "1e5",
        "Paris, Texas",
        "=1+1",
        "<b>",
        "US",
        "us",
        "\"Crocodile\"_Dundee",
        "\"open",
        "東京",
    ];
    let sandbox = Sandbox::new();
    let table = |header: &str, row: fn(&str) -> String| format!("{header}\n{}", names.map(row).concat());
    let labels = in_each_format(&table("item\tlabel", |name| format!("{name}\t{name}\n")));
    let edges = in_each_format(&table("query\titem", |name| format!("{name}\t{name}\n{name}\t{name}!\n")));
    let expected = table("item\tlabel\tscore", |name| format!("{name}!\t{name}\t1.0\n"));
    sandbox.write("expected.tsv", &expected);
    for ((extension, labels), (_, edges)) in labels.into_iter().zip(edges) {
        sandbox.write(&format!("l.{extension}"), labels);
        sandbox.write(&format!("e.{extension}"), edges);
        let propagate = format!("propagate --labels l.{extension} --graph e.{extension}");
        assert_eq!(sandbox.ok(&propagate), expected);
        for output in ["", ".gz", ".zst", ".bz2"].map(|compression| format!("out.{extension}{compression}")) {
            sandbox.ok(&format!("{propagate} -o {output}"));
            assert_eq!(
                sandbox.json(&format!("evaluate --labels expected.tsv --predictions {output}"))["micro_f1"],
                1.0
            );
        }
    }
}

#[test]
fn spaces_accents_and_integer_ids_give_the_same_name() {
    let sandbox = Sandbox::new();
    sandbox.write("l.jsonl", "{\"id\": 12345678901234567890, \"labels\": [\"x\", 7]}\n{\"id\": \" caf\u{e9}\", \"labels\": \"y\"}\n{\"id\": 3, \"labels\": []}\n");
    sandbox.write("e.tsv", "query\titem\nq\t12345678901234567890\nq \tcafe\u{301}\u{a0}\nq\t3\nq\t3\nq\tu\n");
    assert_eq!(
        sandbox.ok("propagate --labels l.jsonl --graph e.tsv"),
        "item\tlabel\tscore\nu\t7\t0.25\nu\tx\t0.25\nu\ty\t0.25\n"
    );
}

#[test]
fn a_name_with_a_tab_or_line_break_is_refused_when_read() {
    refused("labels", "l.csv", "item,label\na,x\n\nb,\"two\nlines\"\n", &["line 4", "line break"]);
    refused("labels", "l.jsonl", "{\"item\":\"a\\tb\",\"label\":\"x\"}", &["line 1", "tab"]);
    refused("labels", "l.tsv", "item\tlabel\na\tx\ty\n", &["line 2", "tab"]);
    refused("labels", "l.tsv", "item\tlabel\na x\n", &["line 2", "separator"]);
    refused("labels", "l.csv", "item,label,note\na,x,\"never closed\nb,y,\n", &["line 2", "quote"]);
}

#[test]
fn repeated_edges_add_and_weight_0_is_no_edge() {
    let edges =
        "query\tpage\tclicks\nq\ta\t1\nq\tb\t2.5\nq\tu\t1\nr\tc\t2\nr\tu\t1\ns\tu\t2\nq\tb\t0.5\nq\tv\t0\n";
    for (extension, text) in in_each_format(edges) {
        same_as_clean("graph", &format!("e.{extension}"), text);
    }
    same_as_clean("graph", "e.csv", edges.replace('\t', ";").replace('.', ","));
}

#[test]
fn bad_numbers_are_refused_with_their_line() {
    let sandbox = Sandbox::small();
    for number in ["-1", "NaN", "inf", "1e99", "", "1,5", "many"] {
        for (extension, text) in in_each_format(&format!("query\titem\tweight\nq\ta\t1\nq\tb\t{number}\n")) {
            refused("graph", &format!("e.{extension}"), &text, &[&format!("line {}", text.lines().count())]);
        }
    }
    sandbox.write("s.tsv", "item\tlabel\tscore\na\tx\t-7\na\ty\tnan\n");
    sandbox.fails("evaluate --labels labels.tsv --predictions s.tsv", 1, &["s.tsv, line 3", "finite"]);
}

#[test]
fn lines_are_counted_across_blocks() {
    let rows = "a,x,\"two\nlines\"\n".repeat(100_000);
    refused("labels", "l.csv", format!("item,label,note\n{rows},x,\n"), &["line 200002", "empty"]);
    refused("graph", "e.tsv", format!("query\titem\n{}q\n", "query\ta\n".repeat(200_000)), &["line 200002"]);
}

#[test]
fn inputs_that_share_no_item_are_refused_with_a_name_from_each() {
    refused("graph", "e.tsv", "query\titem\nq\thttp://a\n", &["\"http://a\"", "\"a\""]);
}

#[test]
fn an_empty_table_fails_training_and_gives_an_empty_prediction() {
    let sandbox = Sandbox::small();
    sandbox.ok("train --labels labels.tsv --graph edges.tsv -o model.lp");
    for (labels, edges) in [("", ""), ("item\tlabel\n", "query\titem")] {
        refused("labels", "l.tsv", labels, &["no rows"]);
        refused("graph", "e.tsv", edges, &["nothing to learn"]);
        let outcome = sandbox.run("predict model.lp --graph -", edges);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(0), "item\tlabel\tscore\n"));
    }
}

#[test]
fn degenerate_examples_work_or_fail_plainly() {
    let sandbox = Sandbox::small();
    let tag = "tag --labels labels.tsv --graph edges.tsv -o out";
    for (labels, part) in [("a\tx\n", "one example"), ("a\t\nb\t\n", "no example has a label")] {
        sandbox.write("labels.tsv", format!("item\tlabel\n{labels}"));
        sandbox.fails(tag, 1, &[part]);
    }
    sandbox.write("labels.tsv", "item\tlabel\na\tx\nb\tx\nc\tx\n");
    sandbox.ok(tag);
    assert!(sandbox.ok("predict out/model.lp --graph edges.tsv").contains("u\tx\t"));
}
