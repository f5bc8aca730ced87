//! Settings and input past a limit, and runs past their memory, end with a plain error.

use crate::sandbox::Sandbox;
use std::io::Write;

const KNOWN: &str = "--labels labels.tsv --graph edges.tsv";

#[test]
fn a_count_that_multiplies_the_work_has_a_limit() {
    let sandbox = Sandbox::small();
    for (flag, limit) in [("--trees", "1000,"), ("--rounds", "1000,"), ("--threads", "1024,")] {
        sandbox.fails(&format!("train {KNOWN} {flag} 60000 -o m.lp"), 2, &[flag, "at most", limit]);
    }
    sandbox.fails(&format!("propagate {KNOWN} --rounds 1001"), 2, &["--rounds", "at most 1000"]);
}

#[test]
fn a_count_that_only_caps_a_list_may_be_any() {
    let sandbox = Sandbox::small();
    sandbox.write("scores.tsv", "item\tlabel\tscore\na\tx\t0.9\nb\tz\t0.4\n");
    sandbox.ok(&format!("train {KNOWN} --trees 2 -o m.lp"));
    for call in [
        "predict m.lp --graph edges.tsv --top N",
        "predict m.lp --graph edges.tsv --review N",
        "explain m.lp --graph edges.tsv --item u --top N",
        "propagate KNOWN --top N --profile N",
        "prune --labels labels.tsv --scores scores.tsv --gamma 0.5 --annif-exclude N",
        "tag KNOWN --top N --review N -o out",
        "tag KNOWN --rule prune --candidates N -o out",
        "tag KNOWN --rule none --sources tree --trees 2 --candidates N -o out",
        "tag KNOWN --rule none --sources neighbours --top N -o out",
    ] {
        let call = call.replace("KNOWN", KNOWN);
        let with = |count: usize| sandbox.ok(&call.replace(" N", &format!(" {count}")));
        for count in [1 << 40, usize::MAX] {
            assert_eq!(with(count).lines().count(), with(1000).lines().count(), "{call}");
        }
    }
}

#[test]
fn a_row_of_too_many_fields_is_refused_wherever_it_stands() {
    let sandbox = Sandbox::small();
    for (name, separator) in [("wide.csv", ","), ("wide.csv", ";"), ("wide.tsv", "\t")] {
        let header = ["item", "label", "text"].join(separator);
        let row = separator.repeat(1_000_000);
        for (content, line) in [
            (format!("{row}\n"), "line 1"),
            (format!("{header}{row}\n"), "line 1"),
            (format!("{header}\n{row}\n"), "line 2"),
        ] {
            sandbox.write(name, content);
            let parts = [name, line, "limit of 1000000 fields"];
            sandbox.fails(&format!("train --labels {name} --graph edges.tsv -o m.lp"), 1, &parts);
            sandbox.fails(&format!("train {name} -o m.lp"), 1, &parts);
        }
    }
}

#[cfg(unix)]
#[test]
fn a_model_that_is_overwritten_under_predict_gives_an_error_and_no_output() {
    let sandbox = Sandbox::small();
    sandbox.ok(&format!("train {KNOWN} -o good.lp"));
    let good = sandbox.bytes("good.lp");
    for (content, is_renamed) in [(&[][..], false), (&vec![0; good.len()], false), (&[], true)] {
        sandbox.write("m.lp", &good);
        let mut child = sandbox.command("predict m.lp --graph - -o new.tsv").spawn().unwrap();
        let mut graph = child.stdin.take().unwrap();
        // More than a pipe holds, so the model is open when this returns.
        graph.write_all(format!("query\titem\n{}", "q\tu\n".repeat(100_000)).as_bytes()).unwrap();
        sandbox.write(if is_renamed { "next.lp" } else { "m.lp" }, content);
        if is_renamed {
            std::fs::rename(sandbox.path("next.lp"), sandbox.path("m.lp")).unwrap();
        }
        drop(graph);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(if is_renamed { 0 } else { 1 }));
        assert_eq!(String::from_utf8_lossy(&output.stderr).contains("overwritten"), !is_renamed);
        assert_eq!(sandbox.path("new.tsv").exists(), is_renamed);
    }

    sandbox.write("m.lp", &good);
    let mut child = sandbox.command("explain m.lp --graph - --item u").spawn().unwrap();
    let mut graph = child.stdin.take().unwrap();
    graph.write_all(format!("query\titem\n{}", "q\tu\n".repeat(100_000)).as_bytes()).unwrap();
    sandbox.write("m.lp", "");
    drop(graph);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("overwritten"));
}

#[cfg(target_os = "linux")]
mod memory {
    use super::*;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Output};

    /// Starts a run that may have 400 MB of address space.
    fn start(sandbox: &Sandbox, call: &str) -> Child {
        let limit = libc::rlimit { rlim_cur: 400 << 20, rlim_max: 400 << 20 };
        let confine = move || {
            // SAFETY: the call only reads `limit`.
            unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) };
            Ok(())
        };
        let mut command = sandbox.command(&format!("{call} --threads 2"));
        // SAFETY: `setrlimit` may be called between fork and exec, and nothing else is.
        unsafe { command.pre_exec(confine) }.spawn().unwrap()
    }

    #[track_caller]
    fn assert_failure(Output { status, stderr, .. }: Output, parts: &[&str]) {
        let message = String::from_utf8_lossy(&stderr);
        assert_eq!(status.code(), Some(1), "{message}");
        assert!(message.starts_with("error: ") && message.lines().count() == 1, "{message}");
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }

    #[test]
    fn a_run_that_fits_is_not_refused() {
        let sandbox = Sandbox::small();
        let output = start(&sandbox, &format!("tag {KNOWN} -o out")).wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    #[test]
    fn a_need_that_is_certain_is_refused_with_its_figure() {
        let sandbox = Sandbox::small();
        let header = "{'descr': '<f4', 'fortran_order': False, 'shape': (524288, 1024), }\n";
        let npy = [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat();
        let table = format!("item\ttext\n{}", "a\ttea\n".repeat(100));
        for (name, start_of_file, gigabytes, call) in [
            ("v.npy", &npy[..], 2, "train --labels labels.tsv --features v.npy -o m.lp"),
            ("t.tsv", table.as_bytes(), 4, "train --labels labels.tsv --texts t.tsv -o m.lp"),
            ("t.tsv", table.as_bytes(), 4, "train t.tsv -o m.lp"),
            ("big.lp", b"LBLPRUNE", 2, "serve big.lp --port 0"),
        ] {
            // The rest is a hole, which takes no room on the disk.
            let mut file = std::fs::File::create(sandbox.path(name)).unwrap();
            file.write_all(start_of_file).unwrap();
            file.set_len(gigabytes << 30).unwrap();
            let parts = [name, "needs at least 2.0 GB", "ulimit allows 400 MB", "allow it more"];
            assert_failure(start(&sandbox, call).wait_with_output().unwrap(), &parts);
        }
    }

    #[test]
    fn running_out_ends_plainly_and_leaves_nothing() {
        let sandbox = Sandbox::small();
        sandbox.write("m.lp", "old");
        let mut child = start(&sandbox, "train --labels labels.tsv --texts - -o m.lp");
        let mut texts = child.stdin.take().unwrap();
        let text = "tea ".repeat(25_000);
        _ = texts.write_all(b"item\ttext\n");
        _ = (0..10_000).try_for_each(|item| writeln!(texts, "{item}\t{text}"));
        drop(texts);
        assert_failure(child.wait_with_output().unwrap(), &["out of memory", "400 MB", "allow it more"]);
        assert_eq!(sandbox.list("."), ["edges.tsv", "labels.tsv", "m.lp"]);
        assert_eq!(sandbox.read("m.lp"), "old");
    }
}
