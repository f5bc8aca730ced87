//! Tables of labels that hold several in a cell, a column for each, or a yes or no beside each.

use crate::kitchen::{LABELS, QUICK, Recipe, kitchen, learned, table};

const CLEAN: &str = "--labels labels.tsv --texts texts.tsv";

fn marks(recipe: &Recipe) -> [u8; 6] {
    LABELS.map(|label| recipe.labels.contains(&label).into())
}

#[test]
fn lists_in_any_style_are_the_long_table() {
    let sandbox = kitchen();
    let clean = learned(&sandbox, CLEAN);
    assert_eq!(clean.len(), LABELS.len());
    for [open, between, close] in [
        ["", "|", ""],
        ["", ", ", ""],
        ["", ";", ""],
        ["", "、", ""],
        ["<", "><", ">"],
        ["['", "', '", "']"],
        ["['", "' '", "']"],
        ["[\"\"", "\"\",\"\"", "\"\"]"],
        ["{", ",", "}"],
    ] {
        let row = |recipe: &Recipe| {
            format!("{},{},\"{open}{}{close}\"", recipe.id, recipe.body, recipe.labels.join(between))
        };
        for name in ["category", "tags"] {
            sandbox.write("l.csv", table(&format!("id,text,{name}"), row));
            assert_eq!(learned(&sandbox, "--labels l.csv --texts l.csv"), clean, "{between}");
            assert_eq!(learned(&sandbox, "l.csv"), clean, "{between}");
        }
    }
    let notes = &sandbox.json(&format!("train --labels l.csv --texts l.csv {QUICK} -o m.lp"))["notes"];
    assert!(notes[0].as_str().unwrap().contains("--split none"));
    assert_eq!(learned(&sandbox, "--labels l.csv --texts l.csv --split none").len(), 21);
}

#[test]
fn a_doubtful_separator_is_asked_about() {
    let sandbox = kitchen();
    sandbox.write(
        "l.csv",
        table("id,text,tags", |recipe| format!("{},{},{}", recipe.id, recipe.body, recipe.labels.join(" "))),
    );
    for call in ["--labels l.csv --texts l.csv", "l.csv"] {
        sandbox.fails(&format!("train {call} -o m.lp"), 1, &["l.csv", "\"bread cake\"", "--split ' '"]);
        assert_eq!(learned(&sandbox, &format!("{call} --split ' '")), learned(&sandbox, CLEAN));
    }
}

#[test]
fn names_that_hold_a_separator_stay_whole() {
    let sandbox = kitchen();
    let places = ["Paris, Texas", "Austin, Texas", "Paris, France", "AC|DC", "[person]"];
    sandbox
        .write("l.tsv", table("item\tlabel", |recipe| format!("{}\t{}", recipe.id, places[recipe.id % 5])));
    assert_eq!(learned(&sandbox, "--labels l.tsv --texts texts.tsv").len(), places.len());
    sandbox
        .write("l.tsv", sandbox.read("labels.tsv").replace("soup", "fish|tea").replace("rice", "tea, fish"));
    let labels = learned(&sandbox, "--labels l.tsv --texts texts.tsv");
    assert!(labels.len() == LABELS.len() && labels.iter().any(|label| label.starts_with("fish|tea ")));
}

#[test]
fn marks_say_which_labels_hold() {
    let sandbox = kitchen();
    let clean = learned(&sandbox, CLEAN);
    let row = |recipe: &Recipe| {
        format!("{},{},{}", recipe.id, recipe.body, marks(recipe).map(|mark| mark.to_string()).join(","))
    };
    sandbox.write("wide.csv", table(&format!("id,text,{}", LABELS.join(",")), row));
    assert_eq!(learned(&sandbox, "--labels wide.csv --texts wide.csv"), clean);
    assert_eq!(learned(&sandbox, "wide.csv"), clean);
    assert_eq!(learned(&sandbox, "wide.csv --target bread,cake --use text"), clean[..2]);

    for (column, words) in [("value", ["0", "1"]), ("decision", ["reject", "Yes"]), ("weight", ["", "0.5"])] {
        let melted = |line: fn(usize, &str, &str, &str) -> String| {
            move |recipe: &Recipe| {
                let lines = LABELS.iter().zip(marks(recipe));
                lines
                    .map(|(label, mark)| line(recipe.id, label, column, words[usize::from(mark)]))
                    .collect::<Vec<_>>()
                    .join("\n")
            }
        };
        sandbox.write(
            "m.csv",
            table(&format!("id,label,{column}"), melted(|id, label, _, word| format!("{id},{label},{word}"))),
        );
        let object = |id: usize, label: &str, key: &str, word: &str| {
            serde_json::json!({"id": id, "label": label, key: word}).to_string()
        };
        sandbox.write("m.jsonl", table("", melted(object)));
        for file in ["m.csv", "m.jsonl"] {
            assert_eq!(learned(&sandbox, &format!("--labels {file} --texts texts.tsv")), clean, "{column}");
        }
    }
    sandbox.write("m.csv", "id,label,value\n100,tea,maybe\n");
    sandbox.fails("train --labels m.csv --texts texts.tsv -o m.lp", 1, &["line 2", "\"maybe\""]);
}

#[test]
fn lists_of_marks_are_numbered_labels_and_rows_need_no_id() {
    let sandbox = kitchen();
    let clean = learned(&sandbox, CLEAN);
    let numbered: Vec<String> =
        clean.iter().enumerate().map(|(id, line)| line.replace(LABELS[id], &id.to_string())).collect();
    let object = |recipe: &Recipe| {
        serde_json::json!({"id": recipe.id, "text": recipe.body, "labels": marks(recipe)}).to_string()
    };
    sandbox.write("marks.jsonl", table("", object));
    sandbox.write(
        "bare.jsonl",
        table("", |recipe| serde_json::json!({"text": recipe.body, "tags": recipe.labels}).to_string()),
    );
    for (file, expected) in [("marks.jsonl", numbered), ("bare.jsonl", clean)] {
        assert_eq!(learned(&sandbox, file), expected);
        assert_eq!(learned(&sandbox, &format!("--labels {file} --texts {file}")), expected);
    }
    assert!(
        sandbox.ok("predict learned.lp --texts bare.jsonl").starts_with("item\tlabel\tscore\n0\tbread\t")
    );
}
