//! Parses the command line, runs a job, and shows its summary. Only this module prints.

mod console;
mod flags;
mod last_words;
mod progress;
mod run;
mod serve;
mod signals;

use clap::Parser;
use console::tell;
use flags::{Cli, Command};
use labelprune_core::Argument;
use labelprune_jobs::options::check_threads;
use labelprune_jobs::{Error, Result};
use signals::Signal;
use std::ffi::OsString;

const SUCCESS: u8 = 0;
const FAILURE: u8 = 1;
const WRONG_CALL: u8 = 2;
/// What a shell reports after Ctrl-C.
const STOPPED: u8 = 130;

/// An argument as it is typed.
fn as_flag(argument: &Argument) -> String {
    match argument {
        Argument::Columns { table, columns } => format!("--columns {table}={}", columns.join(",")),
        other => format!("--{}", other.name().replace('_', "-")),
    }
}

fn run_on_threads(cli: Cli) -> Result<()> {
    let threads = check_threads(cli.general.threads.map_or(0, usize::from))?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|error| Error::call(format!("cannot start threads: {error}")))?;
    pool.install(|| run::run(cli))
}

/// Runs the command, whose name is the first argument, and returns its exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            _ = error.print();
            return if error.use_stderr() { WRONG_CALL } else { SUCCESS };
        }
    };
    labelprune_system::allocator::keep_freed_blocks();
    last_words::handle_failed_allocations();
    last_words::handle_lost_mapping();
    if !matches!(cli.command, Command::Serve(_)) {
        // Without these threads, a run that is ended still leaves old outputs whole.
        _ = signals::handle(&[Signal::Interrupt, Signal::Terminate, Signal::HangUp], last_words::stopped);
        _ = last_words::watch_memory();
    }
    match run_on_threads(cli) {
        Ok(()) => SUCCESS,
        Err(error) if error.is_closed_pipe() => SUCCESS,
        Err(error) => {
            tell(format_args!("error: {}\n", error.worded(as_flag)));
            if error.is_wrong_call() { WRONG_CALL } else { FAILURE }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_of_several_words_is_a_flag_with_hyphens() {
        assert_eq!(as_flag(&Argument::Setting("train_labels")), "--train-labels");
    }
}
