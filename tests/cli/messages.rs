//! Errors name arguments as they are typed.

use crate::sandbox::Sandbox;

const TRAIN: &str = "train --labels labels.tsv --graph edges.tsv -o model.lp";

#[test]
fn settings_and_inputs_are_named_as_flags() {
    let sandbox = Sandbox::small();
    sandbox.fails(
        &format!("{TRAIN} --union --profile 3"),
        2,
        &["--union keeps every label, so it takes no --profile"],
    );
    sandbox.fails(&format!("{TRAIN} --validation labels.tsv"), 1, &["items that are not in --labels,"]);
    sandbox.fails(
        "train --labels labels.tsv -o model.lp",
        2,
        &["give --graph, --texts, --features or --scores"],
    );
    sandbox.fails("prune --labels labels.tsv --gamma 0.5", 2, &["give --scores"]);
}

#[test]
fn advice_on_columns_is_a_flag_that_works() {
    let sandbox = Sandbox::small();
    sandbox.write("labels.tsv", "a\tx\nb\ty\n");
    sandbox.fails(TRAIN, 1, &["labels.tsv, line 1", "--columns labels=ITEM,LABEL,", "--columns labels=1,2"]);
    sandbox.ok(&format!("{TRAIN} --columns labels=1,2"));
}
