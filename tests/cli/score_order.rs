//! Files of outside scores that come in another order than in training.

use crate::sandbox::Sandbox;
use std::ops::Range;

const LABELS: usize = 40;
const EXAMPLES: Range<usize> = 0..400;
const OTHERS: Range<usize> = 400..700;

/// A classifier that proposes an item's true label and then some wrong ones.
#[derive(Clone, Copy)]
struct Classifier {
    /// Added to scores that lie between 0 and 1.
    shift: f64,
    wrong_labels: usize,
    /// The start of its wrong labels' names.
    favourite: &'static str,
}

const PLAIN: Classifier = Classifier { shift: 0.0, wrong_labels: 2, favourite: "w" };
const HIGH: Classifier = Classifier { shift: 5.0, ..PLAIN };

impl Classifier {
    fn scores(self, items: Range<usize>) -> String {
        let mut table = String::from("item\tlabel\tscore\n");
        for item in items {
            let score = |place: usize| self.shift + ((item * 37 + place * 11) % 100) as f64 / 100.0;
            table += &format!("i{item}\tl{}\t{}\n", item % LABELS, score(0));
            for place in 1..=self.wrong_labels {
                table += &format!("i{item}\t{}{place}\t{}\n", self.favourite, score(place));
            }
        }
        table
    }
}

/// Writes `a.tsv`, `b.tsv` and so on, and returns their flags in that order.
fn write_scores(sandbox: &Sandbox, classifiers: &[Classifier], items: Range<usize>) -> String {
    let mut flags = String::new();
    for (classifier, name) in classifiers.iter().zip('a'..) {
        sandbox.write(&format!("{name}.tsv"), classifier.scores(items.clone()));
        flags += &format!(" --scores {name}.tsv");
    }
    flags
}

/// A sandbox with a model of these classifiers, and their scores for other items.
fn trained(classifiers: &[Classifier]) -> Sandbox {
    let sandbox = Sandbox::new();
    let labels: String = EXAMPLES.map(|item| format!("i{item}\tl{}\n", item % LABELS)).collect();
    sandbox.write("labels.tsv", format!("item\tlabel\n{labels}"));
    let flags = write_scores(&sandbox, classifiers, EXAMPLES);
    sandbox.ok(&format!("train --labels labels.tsv {flags} -o m.lp"));
    write_scores(&sandbox, classifiers, OTHERS);
    sandbox
}

#[test]
fn swapped_files_are_told_by_their_scale_their_length_or_their_labels() {
    for second in [HIGH, Classifier { wrong_labels: 3, ..PLAIN }, Classifier { favourite: "x", ..PLAIN }] {
        let sandbox = trained(&[PLAIN, second]);
        sandbox.ok("predict m.lp --scores a.tsv --scores b.tsv");
        for command in ["predict m.lp", "explain m.lp --item i400"] {
            let call = format!("{command} --scores b.tsv --scores a.tsv");
            sandbox.fails(&call, 1, &["--scores", "a.tsv (now number 2), b.tsv (now number 1)"]);
        }
    }
}

#[test]
fn three_files_are_put_in_order() {
    let sandbox = trained(&[PLAIN, HIGH, Classifier { shift: -5.0, ..PLAIN }]);
    let order = "a.tsv (now number 3), b.tsv (now number 1), c.tsv (now number 2)";
    sandbox.fails("predict m.lp --scores b.tsv --scores c.tsv --scores a.tsv", 1, &[order]);
}

#[test]
fn drift_and_small_batches_are_never_refused() {
    let sandbox = trained(&[PLAIN, HIGH]);
    let lower = Classifier { shift: -5.0, ..PLAIN };
    for (classifiers, items) in
        [([HIGH, HIGH], OTHERS), ([lower, PLAIN], OTHERS), ([HIGH, PLAIN], 400..410), ([HIGH, PLAIN], 0..0)]
    {
        let flags = write_scores(&sandbox, &classifiers, items.clone());
        assert_eq!(sandbox.json(&format!("predict m.lp {flags}"))["items"], items.len());
    }
}
