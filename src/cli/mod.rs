//! Parses the command line, runs a job, and shows its summary. Only this module prints.

mod progress;

use crate::commands::{
    demo, evaluate, experiment, explain, import, inspect, predict, propagate, prune, serve, tag, train,
};
use crate::{Error, Result};
use clap::{Parser, Subcommand};
use labelprune_core::Unwatched;
use labelprune_io::{ColumnChoice, Output, Place, Reader};
use progress::Progress;
use serde::Serialize;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::Write;
use std::path::Path;

/// Label huge collections from huge label sets, and emit only labels worth showing.
#[derive(Parser)]
#[command(
    name = "labelprune",
    bin_name = "labelprune",
    version,
    after_help = "Start with:\n  labelprune demo"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "General", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// Show no progress and no summary, only results and errors
    #[arg(long, short, global = true, help_heading = "General")]
    quiet: bool,
    /// Print the summary as JSON on standard output
    #[arg(long, global = true, help_heading = "General")]
    json: bool,
    /// Where a table's columns are: labels=url,topic by name, or labels=1,2 if it has no header
    #[arg(long, global = true, value_name = "TABLE=A,B", help_heading = "General")]
    columns: Vec<ColumnChoice>,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Demo),
    Tag(tag::Tag),
    Train(train::Train),
    Predict(predict::Predict),
    Evaluate(evaluate::Evaluate),
    Explain(explain::Explain),
    Inspect(inspect::Inspect),
    Propagate(propagate::Propagate),
    Prune(prune::Prune),
    /// Repeat the paper's experiment, or simulate its theorems
    #[command(subcommand)]
    Experiment(experiment::Experiment),
    /// Turn published dumps into tables
    #[command(subcommand)]
    Import(import::Import),
    Serve(serve::Serve),
}

/// What a summary is to its command.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// The very thing asked for.
    Result,
    /// An account of files written.
    Account,
    /// A message beside a table, which may be on standard output.
    Message,
}

fn print(text: &str) -> Result<()> {
    let mut out = Output::create(Path::new("-"), &[])?;
    out.write_text(text)?;
    Ok(out.commit()?)
}

fn tell(text: impl Display) {
    // There is nowhere left to report a failure to write to standard error.
    _ = write!(std::io::stderr(), "{text}");
}

impl Cli {
    fn show(&self, progress: &Progress, role: Role, summary: Result<impl Serialize + Display>) -> Result<()> {
        progress.clear();
        let summary = summary?;
        match role {
            _ if self.json => print(&format!("{}\n", serde_json::json!(summary))),
            Role::Result => print(&summary.to_string()),
            _ if self.quiet => Ok(()),
            Role::Account => print(&summary.to_string()),
            Role::Message => {
                tell(summary);
                Ok(())
            }
        }
    }

    /// Where a table goes: to `-o`, or else to standard output unless the JSON summary does.
    fn table(&self, output: &Option<Place>) -> Result<Option<Place>> {
        match output {
            Some(place) if place.is_standard() && self.json => {
                Err(Error::call("--json and the table cannot share standard output; give -o a file"))
            }
            None if self.json => {
                if !self.quiet {
                    tell("The summary takes standard output; add -o FILE to get the table too.\n");
                }
                Ok(None)
            }
            _ => Ok(Some(output.clone().map_or_else(|| "-".parse(), Ok)?)),
        }
    }

    fn run(&self) -> Result<()> {
        let progress = &Progress::new(self.quiet);
        let reader = Reader { columns: &self.columns, watch: progress };
        match &self.command {
            Command::Demo(job) => self.show(progress, Role::Account, job.run(reader)),
            Command::Tag(job) => self.show(progress, Role::Account, job.run(reader)),
            Command::Train(job) => self.show(progress, Role::Account, job.run(reader)),
            Command::Predict(job) => {
                self.show(progress, Role::Message, job.run(reader, self.table(&job.output)?))
            }
            Command::Evaluate(job) => self.show(progress, Role::Result, job.run(reader)),
            Command::Experiment(job) => self.show(progress, Role::Account, job.run(reader)),
            Command::Import(job) => self.show(progress, Role::Account, job.run(reader)),
            Command::Serve(job) => job.run(
                Reader { watch: &Unwatched, ..reader },
                if self.quiet { |_| () } else { |text| tell(text) },
            ),
            Command::Explain(job) => self.show(progress, Role::Result, job.run(reader)),
            Command::Inspect(job) if job.labels => {
                self.show(progress, Role::Message, job.run(self.table(&job.output)?))
            }
            Command::Inspect(job) => self.show(progress, Role::Result, job.run(None)),
            Command::Propagate(job) => {
                self.show(progress, Role::Message, job.run(reader, self.table(&job.output)?))
            }
            Command::Prune(job) if job.annif_exclude.is_some() => {
                let pruned = job.run(reader, None);
                let rule = pruned.as_ref().ok().and_then(|pruned| pruned.exclusion.as_ref()?.rule.clone());
                self.show(progress, Role::Message, pruned)?;
                rule.filter(|_| !self.json).map_or(Ok(()), |rule| print(&format!("{rule}\n")))
            }
            Command::Prune(job) => {
                self.show(progress, Role::Message, job.run(reader, self.table(&job.output)?))
            }
        }
    }
}

/// Runs the command, whose name is the first argument, and returns its exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            _ = error.print();
            return if error.use_stderr() { 2 } else { 0 };
        }
    };
    // Without the handler a signal still leaves old outputs whole, and only a temporary file behind.
    if !matches!(cli.command, Command::Serve(_)) {
        _ = ctrlc::try_set_handler(|| {
            labelprune_io::remove_unfinished();
            tell("\nlabelprune: stopped; earlier files are unchanged\n");
            std::process::exit(130);
        });
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from)).build();
    match pool
        .map_err(|error| Error::call(format!("cannot start threads: {error}")))
        .and_then(|pool| pool.install(|| cli.run()))
    {
        Ok(()) => 0,
        Err(error) if error.is_closed_pipe() => 0,
        Err(error) => {
            tell(format_args!("error: {}\n", error.worded(|argument| format!("--{}", argument.name()))));
            if error.is_wrong_call() { 2 } else { 1 }
        }
    }
}
