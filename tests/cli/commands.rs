//! What each command gives.

use crate::sandbox::{Sandbox, rows};

const KNOWN: &str = "--labels labels.tsv --graph edges.tsv";

fn judged() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("truth.tsv", "item\tlabel\na\tx\na\tnew\nb\ty\nc\t\n");
    sandbox.write(
        "guess.tsv",
        "item\tlabel\tscore\na\ty\t0.2\na\tx\t0.9\nb\ty\t0.5\nc\ty\t-3\nother\ty\t1\nother\tx\t0.5\n",
    );
    sandbox
}

#[test]
fn evaluate_matches_a_case_worked_by_hand() {
    let sandbox = judged();
    sandbox.write("train.tsv", "item\tlabel\na\tx\nt\tx\nt\ty\n");
    sandbox.write("silent.tsv", "item\tlabel\n");
    let call = "evaluate --labels truth.tsv --predictions guess.tsv --gamma 0.25";
    let result = sandbox.json(&format!("{call} --train-labels train.tsv --baseline silent.tsv"));
    // Two right, two wrong, and one miss: the label that training never saw.
    for (path, expected) in [
        ("/items", 3.0),
        ("/ignored", 2.0),
        ("/loss", 1.25 / 3.0),
        ("/gain", 1.0 - 1.25 / 2.25),
        ("/precision", 0.5),
        ("/recall", 2.0 / 3.0),
        ("/micro_f1", 4.0 / 7.0),
        ("/macro_f1", 0.5),
        ("/precision_at/1", 2.0 / 3.0),
        ("/precision_at/5", 2.0 / 15.0),
        ("/baseline/loss_difference", -1.0 / 3.0),
        ("/by_frequency/0/recall", 0.0),
        ("/by_frequency/1/precision", 1.0 / 3.0),
    ] {
        assert!(
            (result.pointer(path).unwrap().as_f64().unwrap() - expected).abs() < 1e-9,
            "{path}: {result}"
        );
    }
    assert_eq!(sandbox.json(&format!("{call} --threshold 0.5"))["precision"], 1.0);
    assert_eq!(sandbox.json(&format!("{call} --top 1"))["emitted_per_item"], 1.0);
}

#[test]
fn evaluate_takes_a_models_gamma() {
    let sandbox = Sandbox::demo();
    let call = "evaluate --labels answers.tsv --predictions predictions.tsv";
    let gamma = &sandbox.json("inspect model.lp")["gamma"];
    let result = sandbox.json(&format!("{call} --model model.lp"));
    assert_eq!(result, sandbox.json(&format!("{call} --gamma {gamma}")));
    assert_eq!(result["gamma_assumed"], false);
    sandbox.fails(&format!("{call} --model model.lp --gamma 0.3"), 2, &["only one of --gamma and --model"]);
    sandbox.ok(&format!("train {KNOWN} --rule none -o none.lp"));
    sandbox.fails(&format!("{call} --model none.lp"), 2, &["no gamma", "--gamma"]);
}

#[test]
fn evaluate_shows_no_gain_at_a_gamma_that_nobody_chose() {
    let sandbox = judged();
    let call =
        "evaluate --labels truth.tsv --predictions guess.tsv --baseline guess.tsv --train-labels truth.tsv";
    let text = sandbox.ok(call);
    assert!(text.starts_with("3 items\n\n  precision"), "{text}");
    assert!(!text.contains("gain") && !text.contains("loss") && text.contains("--model"), "{text}");
    let result = sandbox.json(call);
    assert_eq!(result["gamma_assumed"], true);
    assert_eq!(result["gain"], sandbox.json(&format!("{call} --gamma 0.5"))["gain"]);
}

#[test]
fn evaluate_counts_the_pairs_added_and_removed() {
    let sandbox = judged();
    sandbox.write("old.tsv", "item\tlabel\na\tx\na\tnew\nb\tx\nb\tz\nc\tx\n");
    let call = "evaluate --labels truth.tsv --predictions guess.tsv --baseline old.tsv";
    let baseline = &sandbox.json(call)["baseline"];
    assert_eq!(baseline["added"], serde_json::json!({"right": 1, "wrong": 2}));
    assert_eq!(baseline["removed"], serde_json::json!({"right": 1, "wrong": 3}));
    assert!(sandbox.ok(call).contains("removed           1        3"));
}

#[test]
fn evaluate_gives_both_truths_under_parents() {
    let sandbox = judged();
    sandbox.write("parents.tsv", "label\tparent\nx\ty\n");
    sandbox.write("broad.tsv", "item\tlabel\na\ty\nb\ty\n");
    let plain = "evaluate --labels truth.tsv --predictions broad.tsv";
    let call = format!("{plain} --parents parents.tsv");
    let result = sandbox.json(&call);
    assert_eq!(result["precision"], 1.0);
    assert_eq!(result["without_parents"]["precision"], 0.5);
    assert_eq!(result["without_parents"]["precision_at"], sandbox.json(plain)["precision_at"]);
    let text = sandbox.ok(&call);
    let (with_parents, as_given) = text.split_once("Against the labels as given").unwrap();
    assert!(with_parents.starts_with("Against the labels with their parents"), "{text}");
    assert!(
        with_parents.contains("P             66.7%") && as_given.contains("P             33.3%"),
        "{text}"
    );
}

#[test]
fn prune_gives_verdicts_or_cleaned_predictions() {
    let sandbox = judged();
    let call = "prune --labels truth.tsv --scores guess.tsv --gamma 0.5";
    assert_eq!(
        sandbox.ok(call),
        "label\texamples\ttp\tfp\tprecision\tharm\tverdict\ny\t1\t1\t2\t0.33333334\t0.5\tprune\nnew\t1\t0\t0\t\t0.0\tkeep\nx\t1\t1\t0\t1.0\t-0.5\tkeep\n"
    );
    sandbox.write("more.csv", "item,label,score\nm,y,0.9\nm,unjudged,0.5\n");
    assert_eq!(
        sandbox.ok(&format!("{call} --predictions more.csv")),
        "item\tlabel\tscore\nm\tunjudged\t0.5\n"
    );
}

#[test]
fn the_demo_keeps_topics_and_prunes_the_editors_notes() {
    let sandbox = Sandbox::new();
    assert!(sandbox.ok("demo -o .").contains("synthetic"));
    let summary = sandbox.json("inspect model.lp");
    assert!(summary["labels"].as_u64() > summary["examples"].as_u64());
    let verdicts = sandbox.ok("inspect model.lp --labels");
    assert_eq!(verdicts, sandbox.read("verdicts.tsv"));
    let verdicts = rows(&verdicts);
    let pruned: Vec<&str> = verdicts.iter().filter(|row| row[6] == "prune").map(|row| row[0]).collect();
    assert!(
        pruned.len() == 4 && pruned.iter().all(|label| label.to_lowercase().contains("pages")),
        "{pruned:?}"
    );
    assert!(!sandbox.read("predictions.tsv").contains("establishments"));
    assert!(verdicts.iter().any(|row| row[0] == "Lighthouses" && row[6] == "keep"));

    let fresh = sandbox.json(&format!(
        "evaluate --labels answers.tsv --predictions predictions.tsv --gamma {}",
        summary["gamma"]
    ));
    assert!(fresh["gain"].as_f64() > summary["gain_interval"][0].as_f64(), "{fresh} against {summary}");
}

#[test]
fn every_file_is_the_same_at_any_thread_count() {
    let sandbox = Sandbox::demo();
    for options in [
        "--texts texts.tsv",
        "--rule prune --rounds 2",
        "--rule none --top 3 --sources tree --trees 2 --texts texts.tsv",
    ] {
        for threads in [1, 2, 5] {
            sandbox.ok(&format!("tag {KNOWN} {options} --threads {threads} -o {threads}"));
        }
        for name in sandbox.list("1") {
            let [one, two, five] = [1, 2, 5].map(|threads| sandbox.bytes(&format!("{threads}/{name}")));
            assert!(one == two && one == five, "{name} differs with {options}");
        }
    }
}

#[test]
fn predict_repeats_tag_and_takes_another_cut() {
    let sandbox = Sandbox::demo();
    sandbox.ok(&format!("tag {KNOWN} --rule prune --gamma 0.1 -o low"));
    sandbox.ok(&format!("tag {KNOWN} --rule prune --gamma 0.6 -o high"));
    let predict = |options: &str| {
        let mut lines: Vec<_> = sandbox
            .ok(&format!("predict {options} --graph edges.tsv --items answers.tsv"))
            .lines()
            .map(String::from)
            .collect();
        lines.sort();
        lines
    };
    let tagged = sandbox.read("high/predictions.tsv");
    let mut tagged: Vec<_> = tagged.lines().collect();
    tagged.sort();
    assert_eq!(predict("high/model.lp"), tagged);
    assert_eq!(predict("low/model.lp --gamma 0.6"), tagged);
    assert_eq!(predict("low/model.lp --drop high/verdicts.tsv"), tagged);
    assert!(predict("low/model.lp").len() > tagged.len());
}

#[test]
fn predict_never_matches_an_item_by_name() {
    let sandbox = Sandbox::small();
    sandbox.ok(&format!("train {KNOWN} --rule none --top 1 -o model.lp"));
    sandbox.write("new.tsv", "query\titem\nr\ta\nunknown\tb\n");
    assert_eq!(sandbox.ok("predict model.lp --graph new.tsv"), "item\tlabel\tscore\na\tz\t1.0\n");
    assert_eq!(sandbox.json("predict model.lp --graph new.tsv")["blank"], 1);
}

#[test]
fn dropped_labels_give_way_to_the_next_best() {
    let sandbox = Sandbox::small();
    sandbox.write("drop.txt", "y\nnot a label\n");
    sandbox.ok(&format!("tag {KNOWN} --rule none --top 1 --drop drop.txt -o out"));
    assert_eq!(sandbox.read("out/predictions.tsv"), "item\tlabel\tscore\nu\tz\t0.25\n");
    assert!(!sandbox.ok("predict out/model.lp --graph edges.tsv --top 9").contains("\ty\t"));
}

#[test]
fn a_wrong_call_exits_with_2() {
    let sandbox = Sandbox::small();
    for (options, part) in [
        ("--gamma 1", "between 0 and 1"),
        ("--gamma 0.1 --top 3", "cannot be used with"),
        ("--rule none --gamma 0.1", "only --top"),
        ("--rounds 0", "at least 1"),
        ("--rule prune --precision 0.7", "needs the rule `calibrate`"),
        ("--rule prune --sources graph,tree", "one source"),
        ("--sources substitution", "another source"),
        ("--sources oracle", "choose from"),
    ] {
        sandbox.fails(&format!("tag {KNOWN} {options} -o out"), 2, &[part]);
    }
    sandbox.fails("tag --labels labels.tsv -o out", 2, &["--graph"]);
    assert_eq!(sandbox.list("."), ["edges.tsv", "labels.tsv"]);
}
