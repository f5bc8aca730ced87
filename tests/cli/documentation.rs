//! The commands in the docs and in `--help` run.

use crate::sandbox::Sandbox;
use std::path::Path;

/// Runs the `labelprune` lines of the blocks marked `sh`, which use the demo's files.
#[test]
fn the_commands_in_the_docs_run() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let (sandbox, mut commands) = (Sandbox::demo(), 0);
    for page in
        pages.chain([root.join("README.md")]).filter(|page| page.extension().is_some_and(|end| end == "md"))
    {
        let text = std::fs::read_to_string(page).unwrap().replace("\\\n", " ");
        for block in text.split("```").filter_map(|block| block.strip_prefix("sh\n")) {
            for arguments in block.lines().filter_map(|line| line.strip_prefix("labelprune ")) {
                sandbox.ok(arguments);
                commands += 1;
            }
        }
    }
    assert!(commands >= 8);
}

#[test]
fn each_command_has_an_example_that_runs() {
    let sandbox = Sandbox::demo();
    for command in [
        "demo",
        "tag",
        "train",
        "predict",
        "audit",
        "evaluate",
        "explain",
        "inspect",
        "propagate",
        "prune",
        "experiment pruning",
        "experiment theory",
    ] {
        let help = sandbox.ok(&format!("{command} --help"));
        let example = help.split_once("Example:").expect(command).1;
        sandbox.ok(example.trim().strip_prefix("labelprune").unwrap());
    }
}
