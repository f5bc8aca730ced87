//! The rule `calibrate`: true probabilities, kept promises and no leaks.

use crate::sandbox::{Sandbox, number, rows};
use rand::prelude::*;
use std::collections::{HashMap, HashSet};

const INPUTS: &str = "--graph edges.tsv --texts texts.tsv";

#[test]
fn calibration_beats_every_baseline() {
    let summary = Sandbox::demo().json("inspect model.lp");
    let (own, baselines) = summary["methods"].as_array().unwrap().split_last().unwrap();
    assert_eq!((own["name"].as_str(), baselines.len()), (Some("calibrated"), 4));
    assert!(baselines.iter().all(|baseline| number(&baseline["gain"]) < number(&own["gain_interval"][0])));
}

#[test]
fn with_shuffled_labels_only_frequencies_are_left() {
    let sandbox = Sandbox::demo();
    let labels = sandbox.read("labels.tsv");
    let labels = rows(&labels);
    let mut items: Vec<&str> = labels.iter().map(|row| row[0]).collect();
    items.dedup();
    let mut others = items.clone();
    others.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(1));
    let swap: HashMap<_, _> = items.iter().zip(others).collect();
    // Each item also gets a label of its own, which it could only get right by voting for itself.
    let shuffled = labels.iter().map(|row| format!("{}\t{}\n", swap[&row[0]], row[1]));
    let own = items.iter().zip(0..).map(|(item, number)| format!("{item}\town {number}\n"));
    sandbox.write("shuffled.tsv", format!("item\tlabel\n{}", shuffled.chain(own).collect::<String>()));

    let mut counts = HashMap::new();
    labels.iter().for_each(|row| *counts.entry(row[1]).or_insert(0.0) += 1.0);
    let saved: f64 =
        counts.values().map(|&count: &f64| (count - (items.len() as f64 - count) / 9.0).max(0.0)).sum();
    let by_frequency = saved / (labels.len() + items.len()) as f64;
    for options in ["", "--rounds 2", "--rule prune --rounds 2"] {
        let summary =
            sandbox.json(&format!("train --labels shuffled.tsv {INPUTS} --gamma 0.1 {options} -o m.lp"));
        assert!(
            number(&summary["gain"]) <= by_frequency + 0.002,
            "{options}: {} against {by_frequency}",
            summary["gain"]
        );
    }
}

#[test]
fn probabilities_are_true_whichever_input_is_missing() {
    let sandbox = Sandbox::demo();
    let answers = sandbox.read("answers.tsv");
    let truth: HashSet<_> = rows(&answers).into_iter().collect();
    for inputs in [INPUTS, "--graph edges.tsv", "--texts texts.tsv"] {
        let table = sandbox.ok(&format!("predict model.lp {inputs} --items answers.tsv --gamma 0.1"));
        let mut gaps = [0.0; 10];
        for row in rows(&table) {
            let probability: f64 = row[2].parse().unwrap();
            gaps[((probability * 10.0) as usize).min(9)] +=
                probability - f64::from(u8::from(truth.contains(&row[..2])));
        }
        let error = gaps.map(f64::abs).iter().sum::<f64>() / rows(&table).len() as f64;
        assert!(error < 0.04, "{inputs}: {error}");
    }
}

#[test]
fn a_promised_precision_holds_or_is_refused() {
    let sandbox = Sandbox::demo();
    for wanted in [0.7, 0.85] {
        sandbox.ok(&format!("predict model.lp {INPUTS} --precision {wanted} -o p.tsv"));
        let real = number(&sandbox.json("evaluate --labels answers.tsv --predictions p.tsv")["precision"]);
        assert!((wanted - 0.01..wanted + 0.1).contains(&real), "{real} for {wanted}");
    }
    sandbox.fails(
        "train --labels labels.tsv --graph edges.tsv --precision 0.999 -o m.lp",
        1,
        &["cannot be promised", "best that can be had"],
    );
}

#[test]
fn a_few_outside_scores_do_not_spoil_the_other_sources() {
    let sandbox = Sandbox::demo();
    sandbox.write("few.tsv", sandbox.read("labels.tsv").split_inclusive('\n').take(20).collect::<String>());
    let summary = sandbox.json(&format!("train --labels labels.tsv {INPUTS} --scores few.tsv -o m.lp"));
    assert!(number(&summary["held_out"]) > 1900.0 && number(&summary["gain"]) > 0.4);
    sandbox.write("strangers.tsv", "item\tlabel\nnowhere\tCastles\n");
    sandbox.fails(
        &format!("train --labels labels.tsv {INPUTS} --validation strangers.tsv -o m.lp"),
        1,
        &["no item", "nowhere"],
    );
}

#[test]
fn validation_items_choose_the_cut_and_give_the_figures() {
    let sandbox = Sandbox::demo();
    let summary = sandbox
        .json(&format!("tag --labels labels.tsv {INPUTS} --validation answers.tsv --precision 0.8 -o out"));
    let real = sandbox.json(&format!(
        "evaluate --labels answers.tsv --predictions out/predictions.tsv --gamma {}",
        summary["gamma"]
    ));
    assert_eq!((&summary["held_out"], &summary["gain"]), (&real["items"], &real["gain"]));
    assert!((0.8..0.83).contains(&number(&real["precision"])));
    sandbox.fails(
        &format!("train --labels labels.tsv {INPUTS} --validation labels.tsv -o m.lp"),
        1,
        &["not in --labels"],
    );
}

/// Scores on an odd scale for half the items. `bad` scores highest and is never right; `good` is
/// right when it scores above -50; `companion` is never scored, and goes with `good`.
fn scored() -> Sandbox {
    let (sandbox, mut random) = (Sandbox::new(), rand_chacha::ChaCha8Rng::seed_from_u64(2));
    let (mut labels, mut scores) = (String::from("item\tlabel\n"), String::from("item\tlabel\tscore\n"));
    for item in 0..4000 {
        let score = random.random_range(-100..0);
        labels +=
            &if score > -50 { format!("{item}\tgood\n{item}\tcompanion\n") } else { format!("{item}\t\n") };
        if item % 2 == 0 {
            scores += &format!("{item}\tbad\t{}\n{item}\tgood\t{score}\n", random.random_range(-20..30));
        }
    }
    sandbox.write("labels.tsv", labels);
    sandbox.write("scores.tsv", scores);
    sandbox.write(
        "new.tsv",
        "item\tlabel\tscore\nhigh\tbad\t20\nhigh\tgood\t-10\nlow\tbad\t20\nlow\tgood\t-90\n",
    );
    sandbox
}

#[test]
fn outside_scores_are_calibrated_and_substitution_adds_to_them() {
    let sandbox = scored();
    for (files, sources, expected) in
        [(1, "scores", &["good"][..]), (2, "scores,substitution", &["companion", "good"])]
    {
        let [known, new] = ["scores", "new"].map(|name| format!("--scores {name}.tsv ").repeat(files));
        let summary = sandbox
            .json(&format!("train --labels labels.tsv {known} --sources {sources} --gamma 0.5 -o m.lp"));
        assert_eq!(summary["held_out"], 2000);
        let table = sandbox.ok(&format!("predict m.lp {new}"));
        let mut emitted: Vec<_> = rows(&table).iter().map(|row| (row[0], row[1])).collect();
        emitted.sort();
        assert_eq!(emitted, expected.iter().map(|&label| ("high", label)).collect::<Vec<_>>());
    }
    assert!(sandbox.ok("inspect m.lp").contains("good → companion"));
    sandbox.fails("predict m.lp --scores new.tsv", 2, &["2 files"]);
    sandbox.write("texts.tsv", "item\ttext\nx\twords\n");
    sandbox.fails("predict m.lp --texts texts.tsv", 2, &["trained on --scores"]);
}

#[test]
fn pruning_outside_scores_keeps_labels_that_it_never_judged() {
    let sandbox = scored();
    sandbox.ok("train --labels labels.tsv --scores scores.tsv --rule prune --gamma 0.3 -o m.lp");
    let outcome =
        sandbox.run("predict m.lp --scores -", "item\tlabel\tscore\nx\tbad\t3\nx\tunseen\t2\nx\tgood\t1\n");
    assert_eq!(outcome.stdout, "item\tlabel\tscore\nx\tunseen\t2.0\nx\tgood\t1.0\n");
}

#[test]
fn an_input_that_no_source_reads_is_not_enough_to_predict_from() {
    let sandbox = Sandbox::small();
    sandbox.write("texts.tsv", "item\ttext\na\tone\n");
    sandbox.ok(&format!("train --labels labels.tsv {INPUTS} --rule prune -o m.lp"));
    sandbox.fails("predict m.lp --texts texts.tsv", 2, &["trained on --graph;"]);
}

#[test]
fn a_label_is_found_by_any_of_its_names() {
    let sandbox = Sandbox::small();
    sandbox
        .write("texts.tsv", "item\ttext\na\tone\nb\ttwo\nc\tthree\nu\tAbout zebras\nv\tDas Steppenpferd\n");
    sandbox.write("names.tsv", "label\tname\nz\tZebra\nz\tSteppenpferd\nunknown\tOkapi\n");
    sandbox
        .ok("tag --labels labels.tsv --texts texts.tsv --names names.tsv --sources names --rule none -o out");
    let table = sandbox.read("out/predictions.tsv");
    assert_eq!(rows(&table).iter().map(|row| (row[0], row[1])).collect::<Vec<_>>(), [("u", "z"), ("v", "z")]);
}

#[test]
fn explain_agrees_with_predict_and_says_why_not() {
    let sandbox = Sandbox::demo();
    let table = sandbox.read("predictions.tsv");
    let first = &rows(&table)[0];
    let explain = |options: &str| {
        sandbox.json(&format!("explain model.lp {INPUTS} --item '{}' {options}", first[0]))["labels"][0]
            .clone()
    };
    let best = explain("");
    assert_eq!(
        (best["label"].as_str(), number(&best["score"]) as f32),
        (Some(first[1]), first[2].parse().unwrap())
    );
    let causes =
        best["sources"].as_array().unwrap().iter().flat_map(|source| source["because"].as_array().unwrap());
    let kinds: HashSet<_> = causes.map(|cause| cause["kind"].as_str().unwrap()).collect();
    assert!(["query", "example", "word"].iter().all(|kind| kinds.contains(kind)), "{best}");

    sandbox.write("drop.txt", first[1]);
    for (options, why) in [
        (&*format!("--label '{}' --gamma 0.9999999", first[1]), "below gamma"),
        ("--label 'Featured pages' --gamma 0.9", "is pruned"),
        ("--label 'Manors in Malta'", "not considered"),
        (&format!("--label '{}' --drop drop.txt", first[1]), "labels to drop"),
    ] {
        let account = explain(options);
        assert!(
            account["emitted"] == false && account["decision"].as_str().unwrap().contains(why),
            "{account}"
        );
    }
    sandbox.fails(&format!("explain model.lp {INPUTS} --item nowhere"), 1, &["no item \"nowhere\""]);
}

#[test]
fn a_cut_that_skips_candidates_gives_what_scoring_all_would() {
    let sandbox = Sandbox::demo();
    let predict = |cut: &str| sandbox.ok(&format!("predict model.lp {INPUTS} --items answers.tsv {cut}"));
    let all = predict("--gamma 0.000001");
    let all = rows(&all);
    for gamma in [0.02, 0.2, 0.7] {
        let expected = all.iter().filter(|row| row[2].parse::<f32>().unwrap() >= gamma);
        let expected: HashSet<&Vec<&str>> = expected.collect();
        let given = predict(&format!("--gamma {gamma}"));
        let given = rows(&given);
        assert!(given.iter().all(|row| expected.contains(row)) && !given.is_empty());
        // The few others belong to labels that are pruned at this gamma.
        let labels: HashSet<&str> = given.iter().map(|row| row[1]).collect();
        assert_eq!(expected.iter().filter(|row| labels.contains(row[1])).count(), given.len());
    }
    let best = predict("--top 3");
    let deeper = predict("--top 25");
    let deeper = rows(&deeper);
    let expected = deeper.chunk_by(|a, b| a[0] == b[0]).flat_map(|labels| labels.iter().take(3).cloned());
    assert_eq!(rows(&best), expected.collect::<Vec<_>>());
}

#[test]
fn with_many_examples_the_sources_that_add_nothing_are_left_out() {
    let sandbox = Sandbox::new();
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let mut labels = String::from("item\tlabel\n");
    let mut edges = String::from("query\titem\n");
    for item in 0..101_000 {
        let topic = item % 500;
        // A query of its own keeps an item from being the twin of all others in its topic.
        edges += &format!("{topic}\t{item}\n{}\t{item}\n", 1000 + item);
        if item < 100_000 {
            labels +=
                &format!("{item}\t{}\n", if random.random_bool(0.8) { topic } else { (topic + 1) % 500 });
        }
    }
    sandbox.write("labels.tsv", labels);
    sandbox.write("edges.tsv", edges);
    let summary = sandbox.json("tag --labels labels.tsv --graph edges.tsv --gamma 0.5 -o out");
    assert_eq!(summary["sources"], serde_json::json!(["graph"]));
    assert!(sandbox.ok("inspect out/model.lp").contains("left out: tree, neighbours, substitution"));
    let predictions = sandbox.read("out/predictions.tsv");
    let is_right = |row: &&Vec<&str>| row[0].parse::<u32>().unwrap() % 500 == row[1].parse::<u32>().unwrap();
    assert_eq!(rows(&predictions).iter().filter(is_right).count(), 1000);
}

#[test]
fn a_model_that_left_out_the_neighbours_holds_no_example_s_text() {
    let sandbox = Sandbox::new();
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let mut labels = String::from("item\tlabel\n");
    let mut texts = String::from("item\ttext\n");
    for item in 0..100_000 {
        // The one telling word is too common for a search to read, and the rare ones say nothing.
        let topic = item % 5;
        let rare: [u16; 3] = random.random();
        labels += &format!("{item}\t{topic}\n");
        texts += &format!("{item}\tPrivate, and topic{topic} w{} w{} w{}\n", rare[0], rare[1], rare[2]);
    }
    sandbox.write("labels.tsv", labels);
    sandbox.write("texts.tsv", texts);
    let holds_text = |model: &str| String::from_utf8_lossy(&sandbox.bytes(model)).contains("Private, and");
    sandbox.ok("train --labels labels.tsv --texts texts.tsv -o chosen.lp");
    assert!(sandbox.ok("inspect chosen.lp").contains("left out: neighbours"));
    assert!(!holds_text("chosen.lp"));
    sandbox.ok("train --labels labels.tsv --texts texts.tsv --sources neighbours --rule none -o near.lp");
    assert!(holds_text("near.lp"));
}
