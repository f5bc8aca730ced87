//! What counts as the same word.

use crate::sandbox::{Sandbox, rows};

/// The label of each new text, after training on a few texts for each label, which is its number.
fn labels(known: &[&str], new: &[&str]) -> Vec<usize> {
    let sandbox = Sandbox::new();
    let examples: String =
        known.iter().enumerate().map(|(label, text)| format!("on {text}\t{label}\n").repeat(5)).collect();
    sandbox.write("known.tsv", format!("text\tlabel\n{examples}"));
    sandbox.write("new.tsv", format!("text\n{}\n", new.join("\n")));
    sandbox.ok("train known.tsv --rule none --sources neighbours --top 1 -o m.lp");
    rows(&sandbox.ok("predict m.lp --texts new.tsv")).iter().map(|row| row[1].parse().unwrap()).collect()
}

#[test]
fn signs_tell_names_apart() {
    assert_eq!(labels(&["C", "C++", "C#"], &["sorting in C#", "sorting in C.", "sorting in C++"]), [2, 0, 1]);
}

#[test]
fn capitals_are_their_small_letters_in_any_script() {
    assert_eq!(
        labels(&["ışık", "iklim", "straße", "οδός"], &["IŞIK", "İKLİM", "STRASSE", "ΟΔΟΣ"]),
        [0, 1, 2, 3]
    );
}

#[test]
fn html_is_no_words() {
    let page = "<table class=\"table\"><style>table {}</style><td><b>c</b>af&eacute;</td></table>";
    assert_eq!(labels(&["table", "café"], &[page]), [1]);
}
