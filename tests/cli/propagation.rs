//! `propagate` against cases worked by hand and a plain dense reference.

use crate::sandbox::{Sandbox, rows};
use rand::prelude::*;

const PROPAGATE: &str = "propagate --labels labels.tsv --graph edges.tsv";

#[test]
fn scores_match_a_case_worked_by_hand() {
    // q's profile is x ¼, y 1, and r's is z 1. Each has a quarter of u's weight; s reaches no example.
    let sandbox = Sandbox::small();
    assert_eq!(sandbox.ok(PROPAGATE), "item\tlabel\tscore\nu\ty\t0.25\nu\tz\t0.25\nu\tx\t0.0625\n");
    assert_eq!(sandbox.ok(&format!("{PROPAGATE} --top 1")), "item\tlabel\tscore\nu\ty\t0.25\n");
    assert_eq!(rows(&sandbox.ok(&format!("{PROPAGATE} --profile 1"))).len(), 2);
}

#[test]
fn parents_add_one_level_despite_cycles() {
    let sandbox = Sandbox::small();
    sandbox.write("parents.tsv", "label\tparent\nz\tp\np\tz\np\tgrand\n");
    let table = sandbox.ok(&format!("{PROPAGATE} --parents parents.tsv"));
    assert_eq!(rows(&table).iter().map(|row| row[1]).collect::<Vec<_>>(), ["p", "y", "z", "x"]);
}

#[test]
fn union_gives_every_label_within_reach() {
    let sandbox = Sandbox::small();
    sandbox.write(
        "labels.tsv",
        format!("item\tlabel\n{}", (0..300).map(|label| format!("a\tl{label}\n")).collect::<String>()),
    );
    assert_eq!(rows(&sandbox.ok(&format!("{PROPAGATE} --union"))).len(), 2 * 300);
    assert_eq!(rows(&sandbox.ok(&format!("{PROPAGATE} --union --rounds 2"))).len(), 4 * 300);
}

type Dense = Vec<Vec<f64>>;

/// For each row of `weights`, the weighted mean of the first `known` of `vectors`.
fn means(weights: &Dense, vectors: &Dense, known: usize) -> Dense {
    let mean = |row: &Vec<f64>, label: usize| {
        (0..known).map(|i| row[i] * vectors[i][label]).sum::<f64>()
            / row[..known].iter().sum::<f64>().max(1e-30)
    };
    weights.iter().map(|row| (0..vectors[0].len()).map(|label| mean(row, label)).collect()).collect()
}

fn cut(vector: &mut [f64], limit: usize) {
    let mut order: Vec<usize> = (0..vector.len()).collect();
    order.sort_by(|&a, &b| vector[b].total_cmp(&vector[a]));
    order.iter().skip(if limit == 0 { usize::MAX } else { limit }).for_each(|&label| vector[label] = 0.0);
}

#[test]
fn propagation_equals_a_dense_reference() {
    let (queries, items, examples, labels) = (9, 16, 7, 8);
    let sandbox = Sandbox::new();
    for seed in 0..36 {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let (rounds, profile) = (1 + seed as usize % 3, [0, 2, 5][seed as usize / 3 % 3]);
        let mut draw = |height, width| -> Dense {
            let mut cell = || if random.random_bool(0.3) { random.random_range(0.1..9.0) } else { 0.0 };
            (0..height).map(|_| (0..width).map(|_| cell()).collect()).collect()
        };
        let (by_query, mut vectors) = (draw(queries, items), draw(items, labels));
        vectors.iter_mut().flatten().for_each(|value| *value = value.ceil().min(1.0));
        let by_item: Dense = (0..items).map(|item| by_query.iter().map(|row| row[item]).collect()).collect();

        let cells =
            |height, width| (0..height).flat_map(move |row| (0..width).map(move |column| (row, column)));
        let label = |(item, label): (usize, usize)| {
            if vectors[item][label] > 0.0 { format!("{item}\t{label}\n") } else { format!("{item}\t\n") }
        };
        let edge = |(query, item): (usize, usize)| format!("{query}\t{item}\t{}\n", by_query[query][item]);
        sandbox.write(
            "labels.tsv",
            format!("item\tlabel\n{}", cells(examples, labels).map(label).collect::<String>()),
        );
        sandbox.write(
            "edges.tsv",
            format!("query\titem\tweight\n{}", cells(queries, items).map(edge).collect::<String>()),
        );

        for round in 0..rounds {
            let mut profiles = means(&by_query, &vectors, if round == 0 { examples } else { items });
            profiles.iter_mut().for_each(|vector| cut(vector, profile));
            vectors.splice(examples.., means(&by_item, &profiles, queries).split_off(examples));
        }
        let table = sandbox.ok(&format!("{PROPAGATE} --top 0 --rounds {rounds} --profile {profile}"));
        for row in rows(&table) {
            let expected = std::mem::take(
                &mut vectors[row[0].parse::<usize>().unwrap()][row[1].parse::<usize>().unwrap()],
            );
            assert!(
                (row[2].parse::<f64>().unwrap() - expected).abs() < 1e-5,
                "seed {seed}: {row:?} is not {expected}"
            );
        }
        assert!(
            vectors[examples..].iter().flatten().all(|&left| left == 0.0),
            "seed {seed}: a score is missing"
        );
    }
}
