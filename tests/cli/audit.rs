//! An audit finds the labels that were hidden, and those that were planted.

use crate::sandbox::{Sandbox, number, rows};
use rand::prelude::*;
use std::collections::HashSet;

type Pairs = HashSet<(String, String)>;

/// The demo, with a fifth of its labels hidden and some wrong ones planted.
struct Spoiled {
    sandbox: Sandbox,
    hidden: Pairs,
    planted: Pairs,
}

fn pair(row: &[&str]) -> (String, String) {
    (row[0].into(), row[1].into())
}

fn spoiled() -> Spoiled {
    let sandbox = Sandbox::demo();
    let table = sandbox.read("labels.tsv");
    let all: Vec<_> = rows(&table).iter().map(|row| pair(row)).collect();
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let (hidden, mut given): (Vec<_>, Vec<_>) = all.iter().cloned().partition(|_| random.random_bool(0.2));
    let mut draw = || all.choose(&mut random).unwrap().clone();
    let planted: Pairs =
        (0..all.len() / 50).map(|_| (draw().0, draw().1)).filter(|pair| !all.contains(pair)).collect();
    given.extend(planted.iter().cloned());
    given.sort();
    let lines: String = given.iter().map(|(item, label)| format!("{item}\t{label}\n")).collect();
    sandbox.write("labels.tsv", format!("item\tlabel\n{lines}"));
    Spoiled { sandbox, hidden: hidden.into_iter().collect(), planted }
}

fn share_among(list: &[Vec<&str>], pairs: &Pairs) -> f64 {
    list.iter().filter(|row| pairs.contains(&pair(row))).count() as f64 / list.len() as f64
}

#[test]
fn it_finds_what_was_hidden_and_planted_and_says_how_well() {
    let Spoiled { sandbox, hidden, planted } = spoiled();
    let summary = sandbox.json("audit --labels labels.tsv --texts texts.tsv --graph edges.tsv -o out");
    let [missing, doubtful, given] =
        ["out/missing.tsv", "out/doubtful.tsv", "labels.tsv"].map(|file| sandbox.read(file));
    assert!(missing.starts_with("item\tlabel\tscore\treason\n"));
    let [missing, doubtful] = [rows(&missing), rows(&doubtful)];
    let given: Pairs = rows(&given).iter().map(|row| pair(row)).collect();
    assert_eq!([share_among(&missing, &given), share_among(&doubtful, &given)], [0.0, 1.0]);
    assert!(share_among(&missing[..300], &hidden) > 0.7 && share_among(&doubtful[..50], &planted) > 0.5);

    let scores = |list: &[Vec<&str>]| list.iter().map(|row| row[2].parse().unwrap()).collect::<Vec<f64>>();
    assert!([&missing, &doubtful].iter().all(|list| scores(list).is_sorted_by(|a, b| a >= b)));
    let found = share_among(&missing, &hidden) * missing.len() as f64 / hidden.len() as f64;
    let stated = number(&summary["hidden"]["listed"]) / number(&summary["hidden"]["tried"]);
    assert!((found - stated).abs() < 0.06, "{found} for {stated}");
    for reason in ["goes with its label: ", "a similar example has it: ", "a word of its name: "] {
        assert!(missing.iter().any(|row| row[3].contains(reason)), "{reason}");
    }
    assert!(doubtful.iter().any(|row| row[3].starts_with("seldom goes with its label: ")));
    assert!(sandbox.read("out/report.html").contains(missing[0][0]));
}

#[test]
fn the_labels_alone_will_do_and_give_the_same_bytes_on_any_threads() {
    let Spoiled { sandbox, hidden, .. } = spoiled();
    let audit = |threads: u8| {
        sandbox.ok(&format!("audit --labels labels.tsv --top 1 --threads {threads} -o out"));
        ["missing.tsv", "doubtful.tsv", "report.html"].map(|file| sandbox.read(&format!("out/{file}")))
    };
    let results = audit(1);
    assert_eq!(results, audit(3));
    assert!(share_among(&rows(&results[0])[..100], &hidden) > 0.2);
    assert!(rows(&results[0]).len() <= 2000);
}

/// One table in which labels come in pairs. Item 0 lacks a partner, 1 has a stranger, and 2 has a label that no other has.
fn partners() -> Sandbox {
    let sandbox = Sandbox::new();
    let line = |item: usize| {
        let kind = item % 20;
        let tags = match item {
            0 => format!("a{kind}"),
            1 => format!("a{kind}|b{kind}|a7"),
            2 => format!("a{kind}|b{kind}|<rare>"),
            _ => format!("a{kind}|b{kind}"),
        };
        format!("n{item},{tags}\n")
    };
    sandbox.write("t.csv", format!("id,tags\n{}", (0..600).map(line).collect::<String>()));
    sandbox
}

#[test]
fn a_label_is_doubtful_for_being_out_of_place_and_not_for_being_rare() {
    let sandbox = partners();
    sandbox.ok("audit t.csv -o out");
    assert_eq!(rows(&sandbox.read("out/missing.tsv"))[0][..2], ["n0", "b0"]);
    let doubtful = sandbox.read("out/doubtful.tsv");
    assert_eq!(rows(&doubtful)[0][..2], ["n1", "a7"]);
    assert!(!doubtful.contains("rare"), "{doubtful}");

    sandbox.write("f.tsv", "item\tlabel\tdecision\nn0\tb0\tno\nn1\ta7\tyes\n");
    sandbox.ok("audit t.csv --feedback f.tsv -o out");
    assert!(!sandbox.read("out/missing.tsv").contains("n0\tb0"));
    assert!(!sandbox.read("out/doubtful.tsv").contains("n1\ta7"));
}

#[test]
fn what_cannot_be_audited_is_refused() {
    let sandbox = Sandbox::small();
    sandbox.fails("audit --labels labels.tsv -o out", 1, &["at least 20"]);
    sandbox.fails("audit --labels labels.tsv --rule prune -o out", 2, &["takes no --rule"]);
}

#[test]
fn a_graph_or_a_field_that_repeats_the_labels_is_refused() {
    let sandbox = Sandbox::demo();
    let table = sandbox.read("labels.tsv");
    let as_is = |label: &str| label.to_string();
    let coded = |label: &str| labelprune_core::store::hash(label).to_string();
    for query in [as_is, coded] {
        let edges: String =
            rows(&table).iter().map(|row| format!("{}\t{}\n", query(row[1]), row[0])).collect();
        sandbox.write("same.tsv", format!("query\titem\n{edges}"));
        sandbox.fails(
            "tag --labels labels.tsv --graph same.tsv -o out",
            1,
            &["--graph only repeats", "`audit`"],
        );
    }
    let line = |item: usize| {
        format!(
            "{item},item number {item},t{0},{1}\n",
            item % 5,
            if item < 90 { format!("t{}", item % 5) } else { String::new() }
        )
    };
    sandbox.write("t.csv", format!("id,title,brand,tags\n{}", (0..100).map(line).collect::<String>()));
    sandbox.fails("tag t.csv -o out", 1, &["the column \"brand\" only repeats", "--use", "`audit`"]);
    sandbox.ok("tag t.csv --use title -o out");
}
