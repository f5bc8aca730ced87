//! The command line, as clap parses it.

mod commands;
mod groups;
mod values;

pub use commands::{
    Audit, Demo, Evaluate, Experiment, Explain, Import, Inspect, Predict, Propagate, Prune, Serve, Tag, Train,
};

use clap::{Args, Parser, Subcommand};
use labelprune_io::ColumnChoice;

/// Label huge collections from huge label sets, and emit only labels worth showing.
#[derive(Parser)]
#[command(
    name = "labelprune",
    bin_name = "labelprune",
    version,
    after_help = "Start with:\n  labelprune demo"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub general: General,
}

#[derive(Args)]
pub struct General {
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "General", value_parser = clap::value_parser!(u16).range(1..))]
    pub threads: Option<u16>,
    /// Show no progress and no summary, only results and errors
    #[arg(long, short, global = true, help_heading = "General")]
    pub quiet: bool,
    /// Print the summary as JSON on standard output
    #[arg(long, global = true, help_heading = "General")]
    pub json: bool,
    /// Where a table's columns are: labels=url,topic by name, or labels=1,2 if it has no header
    #[arg(long, global = true, value_name = "TABLE=A,B", help_heading = "General", value_parser = values::column_choice)]
    pub columns: Vec<ColumnChoice>,
    /// What parts the labels in a cell, such as '|', or none if a cell is one label [default: found from the cells]
    #[arg(long, global = true, value_name = "SEP", help_heading = "General", allow_hyphen_values = true)]
    pub split: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    Demo(Demo),
    Tag(Tag),
    Train(Train),
    Predict(Predict),
    Audit(Audit),
    Evaluate(Evaluate),
    Explain(Explain),
    Inspect(Inspect),
    Propagate(Propagate),
    Prune(Prune),
    /// Repeat the paper's experiment, or simulate its theorems
    #[command(subcommand)]
    Experiment(Experiment),
    /// Turn published dumps into tables
    #[command(subcommand)]
    Import(Import),
    Serve(Serve),
}
