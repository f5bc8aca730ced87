//! Labels go out for review, and reviewers' decisions come back.

use crate::sandbox::{Sandbox, number, rows};
use std::collections::HashSet;

const INPUTS: &str = "--graph edges.tsv --texts texts.tsv";

#[test]
fn review_adds_the_next_labels_and_changes_no_other() {
    let sandbox = Sandbox::demo();
    sandbox.write(
        "few.txt",
        rows(&sandbox.read("answers.tsv"))[..600]
            .iter()
            .map(|row| format!("{}\n", row[0]))
            .collect::<String>(),
    );
    let predict = |flags: &str| sandbox.ok(&format!("predict model.lp {INPUTS} --items few.txt {flags}"));
    let all = predict("--top 60");
    for cut in ["--gamma 0.4", "--precision 0.85", "--top 2"] {
        let reviewed = predict(&format!("{cut} --review 3"));
        assert!(reviewed.starts_with("item\tlabel\tscore\taction\n"));
        let reviewed = rows(&reviewed);
        let accepted: Vec<_> =
            reviewed.iter().filter(|row| row[3] == "accept").map(|row| row[..3].to_vec()).collect();
        assert_eq!(accepted, rows(&predict(cut)));
        let all = rows(&all);
        for own in reviewed.chunk_by(|a, b| a[0] == b[0]) {
            let next: Vec<_> = own.iter().skip_while(|row| row[3] == "accept").collect();
            assert!(next.len() == 3 && next.iter().all(|row| row[3] == "review"), "{own:?}");
            assert!(next.iter().all(|row| all.contains(&row[..3].to_vec())));
        }
    }
}

#[test]
fn a_queue_that_is_filled_in_is_feedback_and_no_rejected_pair_returns() {
    let sandbox = Sandbox::demo();
    let first = sandbox.json(&format!("tag --labels labels.tsv {INPUTS} --gamma 0.3 --review 2 -o first"));
    let untouched = sandbox
        .ok(&format!("train --labels labels.tsv {INPUTS} --rule none --feedback first/review.xlsx -o m.lp"));
    assert!(first["queue"] == "review.xlsx" && untouched.contains("The feedback holds no decision"));
    sandbox.ok(&format!("predict first/model.lp {INPUTS} --items answers.tsv --review 2 -o queue.csv"));
    let queue = sandbox.read("queue.csv");
    assert!(queue.starts_with("item,label,score,action,title,decision,name\n"));
    let texts = sandbox.read("texts.tsv");
    let item = queue.lines().nth(1).unwrap().split(',').next().unwrap();
    assert!(queue.contains(&rows(&texts).iter().find(|row| row[0] == item).unwrap()[1][..20]));

    let answers = sandbox.read("answers.tsv");
    let truth: HashSet<_> = rows(&answers).into_iter().collect();
    let suggested = sandbox.read("first/predictions.tsv");
    let is_reviewed = |item: &str| item.len().is_multiple_of(2);
    let mut feedback = String::from("Item\tLabel\tDecision\n");
    let mut rejected = HashSet::new();
    for row in rows(&suggested).into_iter().filter(|row| is_reviewed(row[0])) {
        let is_true = truth.contains(&row[..2]);
        feedback += &format!("{}\t{}\t{}\n", row[0], row[1], if is_true { "Yes" } else { "reject" });
        rejected.extend((!is_true).then(|| row[..2].to_vec()));
    }
    sandbox.write("feedback.tsv", &feedback);
    let second = sandbox
        .json(&format!("tag --labels labels.tsv {INPUTS} --gamma 0.3 --feedback feedback.tsv -o second"));
    let share = 1.0 - rejected.len() as f64 / rows(&feedback).len() as f64;
    assert!((number(&second["feedback"]["accepted_share"]) - share).abs() < 1e-9);
    assert!(number(&second["examples"]) > 3000.0 && number(&second["held_out"]) <= 2000.0);
    let again = sandbox.ok(&format!("predict second/model.lp {INPUTS} --top 10"));
    assert!(rejected.len() > 1000 && !rows(&again).iter().any(|row| rejected.contains(&row[..2])));
}

#[test]
fn the_last_decision_stands_and_a_rejected_label_is_no_longer_known() {
    let sandbox = Sandbox::small();
    sandbox
        .write("old.csv", "item,label,decision\na,x,accept\nu,z,accept\nb,y,reject\nb,y,yes\nv,w,accept\n");
    sandbox.write(
        "new.jsonl",
        r#"{"item":"a","label":"x","decision":false}
{"item":"u","label":"z","decision":"no"}
{"item":"v","label":"w","decision":null}
{"item":"u","label":"y"}"#,
    );
    let tag = "tag --labels labels.tsv --graph edges.tsv --rule none --feedback old.csv --feedback new.jsonl -o out";
    let summary = sandbox.json(tag);
    assert_eq!(
        summary["feedback"],
        serde_json::json!({"accepted": 2, "rejected": 2, "undecided": 1, "accepted_share": 0.5})
    );
    let predictions = sandbox.read("out/predictions.tsv");
    let labels: HashSet<_> = rows(&predictions).iter().map(|row| (row[0], row[1])).collect();
    assert_eq!(labels, HashSet::from([("u", "y"), ("u", "w")]));
    assert!(
        sandbox
            .ok("explain out/model.lp --graph edges.tsv --item u --label z")
            .contains("a reviewer rejected it")
    );

    sandbox.write("old.csv", "item,label,decision\na,x,accept\nu,z,maybe\n");
    sandbox.fails(tag, 1, &["old.csv, line 3", "\"maybe\"", "accept or reject"]);
    sandbox.write("old.csv", "item,label\na,x\n");
    sandbox.fails(tag, 1, &["old.csv", "the column decision"]);
}

#[test]
fn labels_for_review_are_not_judged_as_predictions() {
    let sandbox = Sandbox::small();
    sandbox.ok("train --labels labels.tsv --graph edges.tsv --rule none -o m.lp");
    let predict = "predict m.lp --graph edges.tsv --items labels.tsv";
    let judge = |file: &str| sandbox.json(&format!("evaluate --labels labels.tsv --predictions {file}"));
    let prune = |file: &str| sandbox.ok(&format!("prune --labels labels.tsv --scores {file} --gamma 0.5"));
    sandbox.ok(&format!("{predict} --top 1 -o emitted.tsv"));
    sandbox.ok(&format!("{predict} --top 3 -o all.tsv"));
    assert_ne!(judge("all.tsv"), judge("emitted.tsv"));
    for format in ["tsv", "csv", "jsonl", "parquet", "xlsx"] {
        let file = format!("reviewed.{format}");
        sandbox.ok(&format!("{predict} --top 1 --review 2 -o {file}"));
        assert_eq!(judge(&file), judge("emitted.tsv"), "{format}");
        assert_eq!(prune(&file), prune("emitted.tsv"), "{format}");
    }
}

#[test]
fn a_queue_that_would_replace_an_input_is_refused_before_the_training() {
    let sandbox = Sandbox::demo();
    sandbox.ok(&format!("tag --labels labels.tsv {INPUTS} --gamma 0.3 --review 2 -o out"));
    let queue = sandbox.bytes("out/review.xlsx");
    // No cut keeps this promise, which only a finished training could tell.
    let again = "--precision 0.99999 --review 2 --feedback out/review.xlsx -o out";
    sandbox.fails(&format!("tag --labels labels.tsv {INPUTS} {again}"), 2, &["review.xlsx", "input"]);
    assert_eq!(sandbox.bytes("out/review.xlsx"), queue);
}
