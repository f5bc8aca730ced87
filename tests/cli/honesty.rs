//! Figures, promises and verdicts are true of the items in hand.

use crate::sandbox::{Sandbox, number, rows};
use serde_json::Value;
use std::collections::HashSet;

const INPUTS: &str = "--graph edges.tsv --texts texts.tsv";

fn real(sandbox: &Sandbox, predictions: &str, gamma: &Value) -> Value {
    sandbox.json(&format!("evaluate --labels answers.tsv --predictions {predictions} --gamma {gamma}"))
}

/// Rewrites a table a row at a time.
fn rewrite(sandbox: &Sandbox, from: &str, to: &str, rewrite: impl Fn(&[&str]) -> Vec<String>) {
    let table = sandbox.read(from);
    let lines: Vec<String> = rows(&table).iter().flat_map(|row| rewrite(row)).collect();
    sandbox.write(to, format!("{}\n{}\n", table.lines().next().unwrap(), lines.join("\n")));
}

/// Gives each example two copies, whose texts end in `ending` and the copy's number.
fn copy_examples(sandbox: &Sandbox, ending: Option<&str>) {
    let labels = sandbox.read("labels.tsv");
    let examples: HashSet<&str> = rows(&labels).iter().map(|row| row[0]).collect();
    for (file, item_column) in [("labels.tsv", 0), ("texts.tsv", 0), ("edges.tsv", 1)] {
        rewrite(sandbox, file, file, |row| {
            let copy = |number: usize| {
                let mut cells: Vec<String> = row.iter().map(|cell| cell.to_string()).collect();
                cells[item_column] += &" again".repeat(number);
                if let Some(ending) = ending.filter(|_| file == "texts.tsv" && number > 0) {
                    cells[1] += &format!(" {ending} {number}");
                }
                cells.join("\t")
            };
            (0..if examples.contains(row[item_column]) { 3 } else { 1 }).map(copy).collect()
        });
    }
}

#[test]
fn copies_among_the_examples_inflate_neither_promise_nor_gain() {
    for ending in [None, Some("Revised edition")] {
        let sandbox = Sandbox::demo();
        copy_examples(&sandbox, ending);
        let trained = sandbox.json(&format!("train --labels labels.tsv {INPUTS} --gamma 0.3 -o m.lp"));
        assert!(
            number(&trained["twins"]["examples"]) > 5500.0 && trained["measured"] == "without_twins",
            "{trained}"
        );
        assert!(number(&trained["with_twins"]["gain"]) > 0.8);
        sandbox.ok(&format!("predict m.lp {INPUTS} --items answers.tsv -o p.tsv"));
        let gain = number(&real(&sandbox, "p.tsv", &trained["gamma"])["gain"]);
        assert!(
            (number(&trained["gain_interval"][0])..number(&trained["gain"]) + 0.06).contains(&gain),
            "{gain}: {trained}"
        );

        let tagged = sandbox.json(&format!("tag --labels labels.tsv {INPUTS} --precision 0.8 -o out"));
        let real = real(&sandbox, "out/predictions.tsv", &tagged["gamma"]);
        assert!((0.78..0.86).contains(&number(&real["precision"])), "{real}");
        assert!(number(&real["gain"]) > number(&tagged["gain_interval"][0]), "{real}: {tagged}");
    }
}

#[test]
fn a_promise_is_kept_on_harder_items_by_a_gamma_that_is_printed() {
    let sandbox = Sandbox::demo();
    let predict = |options: &str| sandbox.json(&format!("predict model.lp {options} --items answers.tsv"));
    sandbox.write("drop.txt", "Lighthouses\nCastles\nCathedrals\nBridges\nAbbeys\n");
    let usual = predict(&format!("{INPUTS} --precision 0.8"));
    for harder in ["--graph edges.tsv".into(), format!("{INPUTS} --drop drop.txt")] {
        let run = predict(&format!("{harder} --precision 0.8 -o p.tsv"));
        assert!(
            number(&run["gamma"]) > number(&usual["gamma"])
                && (0.8..0.82).contains(&number(&run["expected_precision"])),
            "{run}"
        );
        let precision = number(&real(&sandbox, "p.tsv", &run["gamma"])["precision"]);
        assert!((0.78..0.86).contains(&precision), "{harder}: {precision}");
        predict(&format!("{harder} --gamma {} -o same.tsv", run["gamma"]));
        assert_eq!(sandbox.read("same.tsv"), sandbox.read("p.tsv"));
    }
    let told = sandbox.run("predict model.lp --graph edges.tsv --precision 0.8 -o p.tsv", "").stderr;
    assert!(
        ["at gamma", "Expect 80.", "unlike the examples"].iter().all(|part| told.contains(part)),
        "{told}"
    );
}

#[test]
fn the_gain_of_tag_is_for_items_as_hard_as_its_own() {
    let sandbox = Sandbox::demo();
    // The words of names and queries would make up for a missing text.
    let code = |name: &str| labelprune_core::store::hash(name).to_string();
    for (file, columns) in [("labels.tsv", 1), ("answers.tsv", 1), ("texts.tsv", 1), ("edges.tsv", 2)] {
        rewrite(&sandbox, file, file, |row| {
            let coded: Vec<String> = row[..columns].iter().map(|name| code(name)).collect();
            vec![format!("{}\t{}", coded.join("\t"), row[columns])]
        });
    }
    let answers = sandbox.read("answers.tsv");
    let harder: HashSet<&str> =
        rows(&answers).iter().map(|row| row[0]).filter(|item| !item.ends_with(['0', '1', '2'])).collect();
    rewrite(&sandbox, "texts.tsv", "texts.tsv", |row| {
        if harder.contains(row[0]) { Vec::new() } else { vec![row.join("\t")] }
    });
    let tagged = sandbox.json(&format!("tag --labels labels.tsv {INPUTS} --gamma 0.3 -o out"));
    let trained = sandbox.json(&format!("train --labels labels.tsv {INPUTS} --gamma 0.3 -o m.lp"));
    let gain = number(&real(&sandbox, "out/predictions.tsv", &tagged["gamma"])["gain"]);
    assert_eq!(tagged["measured"], "like_others");
    assert!(
        (number(&tagged["gain"]) - gain).abs() < (number(&trained["gain"]) - gain).abs() / 2.0,
        "{gain}: {tagged}"
    );
}

#[test]
fn other_items_change_nothing_that_tag_gives_an_item() {
    let sandbox = Sandbox::demo();
    let edges = sandbox.read("edges.tsv");
    let known = rows(&edges)[40][0];
    sandbox.write(
        "edges.tsv",
        edges.replacen('\n', &format!("\nunheard of\tStranger\t1\n{known}\tStranger\t1\n"), 1),
    );
    sandbox.ok(&format!("tag --labels labels.tsv {INPUTS} -o out"));
    let now = sandbox.read("out/predictions.tsv");
    let mut now = rows(&now);
    now.retain(|row| row[0] != "Stranger");
    assert!(now == rows(&sandbox.read("predictions.tsv")));
}

#[test]
fn a_larger_top_only_adds_labels_at_the_end() {
    let sandbox = Sandbox::demo();
    sandbox.write("one.tsv", "item\ttext\nx\tA Gothic abbey in Spain\n");
    let top = |top: usize| sandbox.ok(&format!("predict model.lp --texts one.tsv --top {top}"));
    let most = top(200);
    assert_eq!(rows(&most).len(), 200);
    assert!([1, 30, 100].into_iter().all(|fewer| most.starts_with(&top(fewer))));
    assert!(rows(&most).iter().map(|row| row[2].parse::<f32>().unwrap()).is_sorted_by(|a, b| a >= b));
}

#[test]
fn what_is_called_pruned_or_dropped_is_never_emitted() {
    let sandbox = Sandbox::demo();
    sandbox.write("drop.txt", "Castles\n");
    for cut in ["", "--precision 0.85", "--top 12", "--rule prune --gamma 0.3", "--rule prune --top 5"] {
        sandbox.ok(&format!("tag --labels labels.tsv {INPUTS} --drop drop.txt {cut} -o out"));
        let verdicts = sandbox.read("out/verdicts.tsv");
        let verdicts = rows(&verdicts);
        let verdict = |label: &str| verdicts.iter().find(|row| row[0] == label).unwrap()[6];
        assert_eq!(verdict("Castles"), "drop", "{cut}");
        assert_eq!(verdict("Featured pages"), if cut.contains("top") { "keep" } else { "prune" }, "{cut}");
        let harms = verdicts.iter().map(|row| row.get(9).unwrap_or(&row[5]).parse::<f32>().unwrap());
        assert!(harms.is_sorted_by(|a, b| a + 1e-4 >= *b), "{cut}");

        let predict =
            |more: &str| sandbox.ok(&format!("predict out/model.lp {INPUTS} --items answers.tsv {more}"));
        assert!(predict("") == predict("--drop out/verdicts.tsv"), "{cut}");
    }
}

#[test]
fn a_text_far_longer_than_the_examples_is_read_by_its_opening() {
    let sandbox = Sandbox::demo();
    let texts = sandbox.read("texts.tsv");
    let filler: String = rows(&texts).iter().take(30).map(|row| row[1]).collect::<Vec<_>>().join(" ");
    rewrite(&sandbox, "texts.tsv", "long.tsv", |row| vec![format!("{}\t{} {filler}", row[0], row[1])]);
    let run = sandbox.json("predict model.lp --texts long.tsv --items answers.tsv --precision 0.7 -o p.tsv");
    assert_eq!(run["shortened"], 3000);
    let real = real(&sandbox, "p.tsv", &run["gamma"]);
    // Some filler lies within the opening, so the precision is 0.64 to 0.67, by the seed.
    assert!(number(&real["precision"]) > 0.63 && number(&real["recall"]) > 0.4, "{real}");

    rewrite(&sandbox, "long.tsv", "longer.tsv", |row| vec![format!("{}\t{} {filler}", row[0], row[1])]);
    sandbox.ok("predict model.lp --texts longer.tsv --items answers.tsv --precision 0.7 -o q.tsv");
    assert!(sandbox.read("p.tsv") == sandbox.read("q.tsv"));
}

#[test]
fn one_example_with_a_host_of_labels_does_not_move_gamma() {
    let sandbox = Sandbox::demo();
    let labels = sandbox.read("labels.tsv");
    let item = rows(&labels)[0][0];
    let host: String = (0..20_000).map(|label| format!("{item}\tindex entry {label}\n")).collect();
    sandbox.write("crowded.tsv", labels.clone() + &host);
    let summary = sandbox.json(&format!("train --labels crowded.tsv {INPUTS} -o m.lp"));
    let usual = sandbox.json("inspect model.lp");
    assert_eq!(summary["crowded"], 1);
    assert!((number(&summary["gamma"]) - number(&usual["gamma"])).abs() < 0.1, "{summary}");
}

#[test]
fn with_parents_the_figures_are_given_for_both_truths() {
    let sandbox = Sandbox::demo();
    let summary = sandbox.json(&format!("tag --labels labels.tsv {INPUTS} --parents parents.tsv -o out"));
    let as_given = real(&sandbox, "out/predictions.tsv", &summary["gamma"]);
    assert!(
        (number(&summary["without_parents"]["precision"]) - number(&as_given["precision"])).abs() < 0.02,
        "{summary}"
    );
    assert!(number(&summary["methods"][4]["precision"]) > number(&as_given["precision"]) + 0.2);
    assert!(sandbox.ok("inspect out/model.lp").contains("parents as true"));
}

#[test]
fn a_model_names_only_queries_that_many_examples_share() {
    let sandbox = Sandbox::demo();
    let model = String::from_utf8_lossy(&sandbox.bytes("model.lp")).into_owned();
    assert!(!model.contains("things to see in") && sandbox.read("edges.tsv").contains("things to see in"));
    let common = sandbox.json("inspect model.lp")["common_queries"].clone();
    assert!(common.as_array().unwrap().len() == 10 && common[0] == "gothic lighthouse", "{common}");
}
