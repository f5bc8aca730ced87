//! Labels with no example, and the evidence of names, relatives and the words in a graph.

use crate::sandbox::{Sandbox, number, rows};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

const LABELS: usize = 1500;
const EXAMPLES: usize = 1500;
const OTHERS: usize = 600;
const TAG: &str = "tag --labels labels.tsv --texts texts.tsv --names names.tsv -o out";

/// Items with one label each. A text names its label, and in passing another.
struct World {
    sandbox: Sandbox,
    random: ChaCha8Rng,
    names: Vec<String>,
    truth: Vec<usize>,
}

fn word(random: &mut ChaCha8Rng) -> String {
    (0..8).map(|_| random.random_range('a'..='z')).collect()
}

impl World {
    fn new() -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let names = (0..LABELS).map(|_| word(&mut random)).collect();
        let truth = (0..EXAMPLES + OTHERS).map(|_| random.random_range(0..LABELS)).collect();
        let mut world = Self { sandbox: Sandbox::new(), random, names, truth };
        world.write_labels();
        world.write_names(|_| true, "");
        world.write_texts(|name| name.into());
        world
    }

    fn write(&self, file: &str, header: &str, rows: impl Iterator<Item = String>) {
        self.sandbox.write(file, format!("{header}\n{}", rows.map(|row| row + "\n").collect::<String>()));
    }

    fn write_labels(&self) {
        self.write(
            "labels.tsv",
            "item\tlabel",
            (0..EXAMPLES).map(|item| format!("{item}\tL{}", self.truth[item])),
        );
    }

    fn write_names(&self, is_listed: impl Fn(usize) -> bool, more_rows: &str) {
        let rows = (0..LABELS)
            .filter(|&label| is_listed(label))
            .map(|label| format!("L{label}\t{}", self.names[label]));
        self.write("names.tsv", "label\tname", rows.chain(more_rows.lines().map(String::from)));
    }

    /// The label's name comes first in four texts of five, in the `form` given.
    fn write_texts(&mut self, form: impl Fn(&str) -> String) {
        let mut rows = Vec::new();
        for (item, &label) in self.truth.iter().enumerate() {
            let mut words =
                [label, self.random.random_range(0..LABELS)].map(|label| form(&self.names[label]));
            words.rotate_left(usize::from(self.random.random_bool(0.2)));
            rows.push(format!("{item}\t{} is about this and that, {}", words[0], words[1]));
        }
        self.write("texts.tsv", "item\ttext", rows.into_iter());
    }

    fn is_unseen(&self, label: usize) -> bool {
        !self.truth[..EXAMPLES].contains(&label)
    }

    /// The probability and the truth of each emitted label that has no example.
    fn unseen_predictions(&self, arguments: &str) -> Vec<(f64, bool)> {
        self.sandbox.ok(arguments);
        let table = self.sandbox.read("out/predictions.tsv");
        let judged = |row: Vec<&str>| {
            let label = row[1][1..].parse().ok().filter(|&label| self.is_unseen(label))?;
            Some((row[2].parse().unwrap(), self.truth[row[0].parse::<usize>().unwrap()] == label))
        };
        rows(&table).into_iter().filter_map(judged).collect()
    }

    /// The share of the true labels with no example that are emitted at gamma 0.5.
    fn unseen_recall(&self, arguments: &str) -> f64 {
        let hits = self
            .unseen_predictions(&format!("{arguments} --gamma 0.5"))
            .iter()
            .filter(|(_, is_true)| *is_true)
            .count();
        hits as f64 / self.truth[EXAMPLES..].iter().filter(|&&label| self.is_unseen(label)).count() as f64
    }
}

#[test]
fn labels_with_no_example_get_true_probabilities() {
    let world = World::new();
    let predictions = world.unseen_predictions(&format!("{TAG} --gamma 0.05"));
    for band in [0.05..0.5, 0.5..1.0] {
        let own: Vec<_> = predictions.iter().filter(|(probability, _)| band.contains(probability)).collect();
        let excess: f64 = own.iter().map(|(probability, is_true)| probability - f64::from(*is_true)).sum();
        assert!(own.len() > 150 && excess.abs() < 0.08 * own.len() as f64, "{excess} over {}", own.len());
    }
}

#[test]
fn names_are_found_with_an_ending_and_within_a_compound() {
    let mut world = World::new();
    for form in [|name: &str| format!("{name}issa"), |name: &str| format!("haupt{name}")] {
        world.write_texts(form);
        assert!(world.unseen_recall(TAG) > 0.6);
    }
}

#[test]
fn a_vocabulary_that_was_drawn_from_the_examples_does_not_give_their_labels_away() {
    let world = World::new();
    world.write_names(|label| !world.is_unseen(label), "");
    let stated = world
        .sandbox
        .json("train --labels labels.tsv --texts texts.tsv --names names.tsv --gamma 0.5 -o m.lp");
    world.write(
        "answers.tsv",
        "item\tlabel",
        (EXAMPLES..EXAMPLES + OTHERS).map(|item| format!("{item}\tL{}", world.truth[item])),
    );
    world.sandbox.ok("predict m.lp --texts texts.tsv --items answers.tsv -o p.tsv");
    let real = world.sandbox.json("evaluate --labels answers.tsv --predictions p.tsv --gamma 0.5");
    assert!(number(&stated["gain_interval"][0]) < number(&real["gain"]), "{stated} {real}");
    assert_eq!(stated["vocabulary"]["without_examples"], 0);
}

#[test]
fn with_shuffled_labels_nothing_looks_likely() {
    let mut world = World::new();
    world.truth.shuffle(&mut world.random);
    world.write_labels();
    assert_eq!(world.sandbox.json(&format!("{TAG} --gamma 0.1"))["emitted"]["labels"], 0);
}

#[test]
fn neither_unrelated_names_nor_many_synonyms_crowd_out_the_true_label() {
    let mut world = World::new();
    let padding = (0..20_000).map(|number| format!("X{number}\t{} that", word(&mut world.random)));
    let mut more: Vec<String> = padding.collect();
    more.extend(
        ["is", "about", "this", "and", "that"]
            .iter()
            .cycle()
            .zip(0..200)
            .map(|(word, number)| format!("Y\t{word} {number}")),
    );
    world.write_names(|_| true, &more.join("\n"));
    assert!(world.unseen_recall(TAG) > 0.65);
    assert!(rows(&world.sandbox.read("out/predictions.tsv")).iter().all(|row| row[1].starts_with('L')));
}

#[test]
fn a_named_label_speaks_for_its_broader_one() {
    let world = World::new();
    let concept = |label: usize| {
        let skos = "http://www.w3.org/2004/02/skos/core#";
        format!(
            "<x:L{label}> a <{skos}Concept> ; <{skos}prefLabel> \"{}\" ; <{skos}broader> <x:B{label}> .\n\
             <x:B{label}> a <{skos}Concept> ; <{skos}prefLabel> \"{label}\" .\n",
            world.names[label]
        )
    };
    world.sandbox.write("names.ttl", (0..LABELS).map(concept).collect::<String>());
    let both = (0..EXAMPLES).map(|item| format!("{item}\tx:L{0}\n{item}\tx:B{0}", world.truth[item]));
    world.write("labels.tsv", "item\tlabel", both);
    world.sandbox.ok("tag --labels labels.tsv --texts texts.tsv --names names.ttl --gamma 0.3 -o out");
    let table = world.sandbox.read("out/predictions.tsv");
    let unseen: Vec<usize> =
        (EXAMPLES..EXAMPLES + OTHERS).filter(|&item| world.is_unseen(world.truth[item])).collect();
    let found =
        unseen.iter().filter(|&&item| table.contains(&format!("\n{item}\tx:B{}\t", world.truth[item])));
    assert!(2 * found.count() > unseen.len());
}

#[test]
fn the_words_of_queries_that_no_example_had_are_read() {
    let mut world = World::new();
    let edges: Vec<String> = (world.truth.iter().enumerate())
        .map(|(item, &label)| format!("{} {}\t{item}", world.names[label], word(&mut world.random)))
        .collect();
    world.write("edges.tsv", "query\titem", edges.into_iter());
    assert!(world.unseen_recall("tag --labels labels.tsv --graph edges.tsv --names names.tsv -o out") > 0.9);
}

#[test]
fn the_words_of_urls_are_read_and_serial_numbers_are_not() {
    let world = World::new();
    let tag = |name: &dyn Fn(usize) -> String| {
        world.write(
            "labels.tsv",
            "item\tlabel",
            (0..EXAMPLES).map(|item| format!("{}\tL{}", name(item), world.truth[item])),
        );
        world.write(
            "edges.tsv",
            "query\titem",
            (0..EXAMPLES + OTHERS).map(|item| format!("u{item}\t{}", name(item))),
        );
        world.sandbox.json("tag --labels labels.tsv --graph edges.tsv --names names.tsv --gamma 0.5 -o out")
    };
    let by_url = tag(&|item| format!("https://x.org/wiki/The%20{}_{item}", world.names[world.truth[item]]));
    assert!(number(&by_url["gain"]) > 0.9, "{by_url}");
    let by_number = tag(&|item| format!("page-{item}"));
    assert!(!by_number["sources"].as_array().unwrap().contains(&"names".into()), "{by_number}");
}
