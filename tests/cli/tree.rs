//! The label tree, on words, queries and features.

use crate::sandbox::{Sandbox, rows};

const TREE: &str = "--sources tree --rule none --top 1";

#[test]
fn the_tree_learns_from_either_input_with_any_seed() {
    let sandbox = Sandbox::demo();
    let precision = |options: &str| {
        sandbox.ok(&format!("tag --labels labels.tsv {TREE} {options} -o out"));
        sandbox.json("evaluate --labels answers.tsv --predictions out/predictions.tsv")["precision"]
            .as_f64()
            .unwrap()
    };
    for seed in 0..8 {
        assert!(precision(&format!("--texts texts.tsv --graph edges.tsv --seed {seed}")) > 0.97);
    }
    assert!(precision("--texts texts.tsv --trees 3") > 0.97);
    assert!(precision("--graph edges.tsv") > 0.7);

    sandbox.ok(&format!("train --labels labels.tsv {TREE} --texts texts.tsv --graph edges.tsv -o both.lp"));
    sandbox.ok("predict both.lp --texts texts.tsv -o alone.tsv");
    assert!(
        sandbox.json("evaluate --labels answers.tsv --predictions alone.tsv")["precision"].as_f64()
            > Some(0.95)
    );
    assert!(
        sandbox.json("train --labels labels.tsv --texts texts.tsv --rule prune -o m.lp")["gain"].as_f64()
            > Some(0.2)
    );
}

#[test]
fn texts_work_in_any_script_and_size_and_unknown_ones_get_nothing() {
    let sandbox = Sandbox::small();
    let long = "filler words ".repeat(4_000_000);
    sandbox.write("texts.csv", format!("item,text\na,\"two\nlines\"\nb,東京の天気\nc,{long}\nu,明日は東京へ\nv,\nw,unheard\nx,wo\nx,FILLER\n"));
    let summary = sandbox.json(&format!("tag --labels labels.tsv --texts texts.csv {TREE} -o out"));
    let table = sandbox.read("out/predictions.tsv");
    assert_eq!(rows(&table).iter().map(|row| (row[0], row[1])).collect::<Vec<_>>(), [("u", "y"), ("x", "z")]);
    assert_eq!(summary["emitted"]["blank"], 2);
}

#[test]
fn degenerate_examples_give_a_model_that_works() {
    let sandbox = Sandbox::new();
    let identical: String = (0..300).map(|row| format!("{},{} 1:1\n", row % 200, 200 + row % 200)).collect();
    for (train, best) in
        [("4 1:1\n", "4"), ("4,2,3 1:1\n4,2,3 1:1\n", "2"), ("1\n 2:1\n1 1:1\n \n", "1"), (&identical, "")]
    {
        sandbox.write("train.txt", train);
        sandbox.ok(&format!("train --labels train.txt {TREE} -o model.lp"));
        let table = sandbox.run("predict model.lp --features -", "0 1:1\n").stdout;
        assert!(rows(&table).len() == 1 && rows(&table)[0][1].starts_with(best), "{train}: {table}");
    }
}
