//! A signal stops a run cleanly, unless the parent left it ignored.

use crate::sandbox::Sandbox;
use libc::{SIG_DFL, SIG_IGN, SIGHUP, SIGINT, SIGKILL, SIGTERM, c_int};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin};

const HANDLED: [c_int; 3] = [SIGINT, SIGTERM, SIGHUP];
const FILES: [&str; 3] = ["edges.tsv", "labels.tsv", "model.lp"];

/// A training run that has begun its output, and waits for the rest of its graph.
struct Waiting {
    child: Child,
    graph: ChildStdin,
}

impl Waiting {
    /// Only the `ignored` signals are ignored, whatever the tests themselves inherited.
    fn start(sandbox: &Sandbox, ignored: Option<c_int>) -> Self {
        let mut command = sandbox.command("train --labels labels.tsv --graph - -o model.lp");
        let set_signals = move || {
            for signal in HANDLED {
                // SAFETY: neither disposition runs any code.
                unsafe { libc::signal(signal, if ignored == Some(signal) { SIG_IGN } else { SIG_DFL }) };
            }
            Ok(())
        };
        // SAFETY: `signal` may be called between fork and exec, and nothing else is.
        let mut child = unsafe { command.pre_exec(set_signals) }.spawn().unwrap();
        let mut graph = child.stdin.take().unwrap();
        // More than a pipe holds, so the run is under way when this returns.
        graph.write_all(format!("query\titem\n{}", "q\ta\n".repeat(100_000)).as_bytes()).unwrap();
        Self { child, graph }
    }

    fn send(&self, signal: c_int) {
        // SAFETY: it takes no pointer, and the id is that of a child that was not waited for.
        assert_eq!(unsafe { libc::kill(self.child.id() as libc::pid_t, signal) }, 0);
    }
}

fn with_old_model() -> Sandbox {
    let sandbox = Sandbox::small();
    sandbox.write("model.lp", "old");
    sandbox
}

#[test]
fn a_signal_leaves_the_old_model_whole() {
    for signal in HANDLED.into_iter().chain([SIGKILL]) {
        let sandbox = with_old_model();
        let mut run = Waiting::start(&sandbox, None);
        run.send(signal);
        let status = run.child.wait().unwrap();
        assert_eq!(sandbox.read("model.lp"), "old");
        if signal != SIGKILL {
            assert_eq!(status.code(), Some(130), "signal {signal}");
        }
        // Elsewhere a killed run's file waits for the next run to remove it.
        if signal != SIGKILL || cfg!(target_os = "linux") {
            assert_eq!(sandbox.list("."), FILES, "signal {signal}");
        }
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    for signal in HANDLED {
        let sandbox = with_old_model();
        let mut run = Waiting::start(&sandbox, Some(signal));
        run.send(signal);
        drop(run.graph);
        assert!(run.child.wait().unwrap().success(), "signal {signal}");
        assert_ne!(sandbox.bytes("model.lp"), b"old");
    }
}

#[test]
fn the_other_signals_are_handled_when_one_is_ignored() {
    for ignored in HANDLED {
        for signal in HANDLED.into_iter().filter(|&signal| signal != ignored) {
            let sandbox = with_old_model();
            let mut run = Waiting::start(&sandbox, Some(ignored));
            run.send(signal);
            assert_eq!(
                run.child.wait().unwrap().code(),
                Some(130),
                "signal {signal}, with {ignored} ignored"
            );
            assert_eq!(sandbox.list("."), FILES);
        }
    }
}
