//! The paper's experiment and theorems, and the report's bounds.

use crate::sandbox::{Sandbox, number, rows};

#[test]
fn the_simulations_bear_out_the_theorems() {
    let sandbox = Sandbox::new();
    let found = sandbox.json("experiment theory -o .");
    let runs = found["simulations"].as_array().unwrap();
    let (first, last) = (&runs[0], runs.last().unwrap());
    // The last run judges half a million labels, so the share's standard error is 0.00022.
    assert!((number(&last["pruned"]) - 0.02579).abs() < 0.0007, "{}", last["pruned"]);
    assert!((number(&last["least_optimism"]) - 0.0043).abs() < 0.00015);
    assert!(runs[1..].iter().all(|run| number(&run["optimism"]) > 0.0043));
    assert!(number(&last["estimation_error"][0]) < 0.02 && number(&last["estimation_error"][1]) > 0.2);
    assert!(number(&last["spread"][1]) < number(&first["spread"][1]) / 10.0);
    for pair in runs.iter().flat_map(|run| run["improvement"].as_array().unwrap()) {
        assert!(number(&pair[0]) > number(&pair[1]).max(0.0), "{pair}");
    }
    assert!(
        number(&last["improvement"][3][1]) > 0.5 * number(&last["improvement"][3][0]),
        "the bound says something"
    );
    assert_eq!(sandbox.read("theory.svg").matches("role=\"img\"").count(), 4);
}

#[test]
fn on_the_demo_all_four_labellings_run_and_pruning_wins() {
    let sandbox = Sandbox::demo();
    sandbox.ok("experiment pruning --labels labels.tsv --graph edges.tsv --parents parents.tsv -o all");
    let table = sandbox.read("all/pruning.tsv");
    assert_eq!(rows(&table).iter().step_by(10).map(|row| row[0]).collect::<String>(), "ABCD");
    for row in rows(&table).iter().filter(|row| row[1] == "0.1") {
        let ratios: Vec<f64> = row[5..].iter().map(|ratio| ratio.parse().unwrap()).collect();
        assert!(ratios[0] <= 1.0 && ratios[1..3].iter().all(|&other| other < ratios[0]), "{row:?}");
    }
    sandbox.ok("experiment pruning --labels labels.tsv --graph edges.tsv --gamma 0.1 -o some");
    assert_eq!(rows(&sandbox.read("some/pruning.tsv")), [9, 19].map(|row| rows(&table)[row].clone()));
    Sandbox::small().fails(
        "experiment pruning --labels labels.tsv --graph edges.tsv -o out",
        1,
        &["too few"],
    );
}

#[test]
fn the_report_stays_within_its_limit_and_escapes_every_name() {
    let (sandbox, long) = (Sandbox::new(), "<".repeat(300));
    let labels = (0..3000).flat_map(|item| {
        [format!("{long}{item}\t{long}{}\n", item / 3), format!("{long}{item}\t{long}own {item}\n")]
    });
    sandbox.write("labels.tsv", format!("item\tlabel\n{}", labels.collect::<String>()));
    // Queries of their own keep the items that share a label from being twins, which are held out together.
    let edges = (0..3100).flat_map(|item| {
        let queries = [format!("{}", item / 3 % 1000), format!("a{item}"), format!("b{item}")];
        queries.map(|query| format!("{query}\t{long}{item}\n"))
    });
    sandbox.write("edges.tsv", format!("query\titem\n{}", edges.collect::<String>()));
    sandbox
        .ok("train --labels labels.tsv --graph edges.tsv --rule prune --gamma 0.1 --report r.html -o m.lp");
    let page = sandbox.read("r.html");
    assert!(page.len() < 6_500_000 && !page.contains("<<"));
    assert!(page.contains("are left out, to keep this page small"));
}
