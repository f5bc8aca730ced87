//! Each command's own flags. Their comments are its help.

use super::groups::{
    CutFlags, ExampleFlags, FilterFlags, InputFlags, LabelFlags, NamingFlags, PropagationFlags, TrainingFlags,
};
use super::values::gamma;
use clap::{Args, Subcommand};
use labelprune_core::metrics::Propensity;
use labelprune_io::Location;
use labelprune_jobs::options::parse_propensity;
use std::path::PathBuf;

/// Run tag on a generated encyclopedia
#[derive(Args)]
#[command(after_help = "Example:\n  labelprune demo -o labelprune-demo")]
pub struct Demo {
    /// The folder for the generated inputs and the results
    #[arg(short, long, value_name = "DIR", default_value = "labelprune-demo")]
    pub output: PathBuf,
}

/// Learn from the labelled items, then label all the others
#[derive(Args)]
#[command(after_help = "Example:\n  labelprune tag pages.csv -o tagged")]
pub struct Tag {
    /// The folder for predictions.tsv, verdicts.tsv, model.lp, report.html, and a table with its predictions
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Also give each item's next K labels under the cut, and a queue for a reviewer to fill in
    #[arg(long, value_name = "K")]
    pub review: Option<usize>,
    #[command(flatten)]
    pub training: TrainingFlags,
}

/// Find the missing and the wrong labels of a labelled collection
#[derive(Args)]
#[command(after_help = "Example:\n  labelprune audit --labels labels.tsv --texts texts.tsv -o audited")]
#[command(mut_arg("gamma", |flag| flag.help("The least score to list [default: 0.1]")))]
#[command(mut_arg("precision", |flag| flag.help("End each list where its mean score would fall below this")))]
#[command(mut_arg("rule", |flag| flag.hide(true)), mut_arg("candidates", |flag| flag.hide(true)))]
#[command(mut_arg("validation", |flag| flag.hide(true)))]
pub struct Audit {
    /// The folder for missing.tsv, doubtful.tsv and report.html
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    #[command(flatten)]
    pub training: TrainingFlags,
}

/// Learn a model from labelled items
#[derive(Args)]
#[command(
    after_help = "Example:\n  labelprune train --labels labels.tsv --graph edges.tsv --gamma 0.3 -o model.lp"
)]
pub struct Train {
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,
    /// Also write the report, as one HTML page
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub training: TrainingFlags,
}

/// Label items with a saved model
#[derive(Args)]
#[command(
    after_help = "Example:\n  labelprune predict model.lp --graph edges.tsv --gamma 0.5 -o predictions.tsv"
)]
pub struct Predict {
    /// The model, from train or tag
    pub model: PathBuf,
    /// One table with a row for each item. It is written again, with the predictions added
    pub table: Option<Location>,
    /// Where to write the predictions [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<Location>,
    /// Label only these items: one a line, or a table with an item column
    #[arg(long, value_name = "FILE")]
    pub items: Option<Location>,
    /// Also give each item's next K labels under the cut. As .xlsx or .csv, the output is then a queue to fill in
    #[arg(long, value_name = "K")]
    pub review: Option<usize>,
    #[command(flatten)]
    pub naming: NamingFlags,
    #[command(flatten)]
    pub inputs: InputFlags,
    #[command(flatten)]
    pub cut: CutFlags,
}

/// Measure predictions against known labels
#[derive(Args)]
#[command(
    after_help = "Example:\n  labelprune evaluate --labels answers.tsv --predictions predictions.tsv --model model.lp"
)]
pub struct Evaluate {
    #[command(flatten)]
    pub labels: ExampleFlags,
    /// The predictions: item, label and optionally score; or a tagged table [default: those in TABLE]
    #[arg(long, value_name = "FILE", required_unless_present = "table")]
    pub predictions: Option<Location>,
    /// The cost of a wrong label, between 0 and 1; a missed one costs the rest of 1
    #[arg(long, value_name = "G", value_parser = gamma)]
    pub gamma: Option<f64>,
    /// Take the gamma of this model, from train or tag
    #[arg(long, value_name = "MODEL")]
    pub model: Option<PathBuf>,
    /// Other predictions to compare with, item by item
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<Location>,
    /// The training labels, for PSP@k and results by label frequency
    #[arg(long, value_name = "FILE")]
    pub train_labels: Option<Location>,
    /// The constants of PSP@k: amazon, wikipedia, or A,B [default: 0.55,1.5]
    #[arg(long, value_name = "A,B", value_parser = parse_propensity, requires = "train_labels")]
    pub propensity: Option<Propensity>,
    /// Pairs to take out of the predictions: item, label; or a filter file of the Extreme Classification Repository
    #[arg(long, value_name = "FILE")]
    pub exclude: Option<Location>,
    #[command(flatten)]
    pub filter: FilterFlags,
}

/// Show why an item gets a label, or does not
#[derive(Args)]
#[command(
    after_help = "Example:\n  labelprune explain model.lp --graph edges.tsv --texts texts.tsv --item 'Zeliton Bridge'"
)]
pub struct Explain {
    /// The model, from train or tag
    pub model: PathBuf,
    /// One table with a row for each item
    pub table: Option<Location>,
    /// The item
    #[arg(long, value_name = "ID")]
    pub item: String,
    /// The label, by its key or its name [default: those emitted, and the best three that are not]
    #[arg(long, value_name = "L")]
    pub label: Option<String>,
    #[command(flatten)]
    pub naming: NamingFlags,
    #[command(flatten)]
    pub inputs: InputFlags,
    #[command(flatten)]
    pub cut: CutFlags,
}

/// Show what a model learned and how good it is
#[derive(Args)]
#[command(after_help = "Example:\n  labelprune inspect model.lp --labels")]
pub struct Inspect {
    /// The model, from train or tag
    pub model: PathBuf,
    /// Write the verdicts table: each label's held-out record, most harmful first
    #[arg(long)]
    pub labels: bool,
    /// Where to write that table [default: standard output]
    #[arg(short, long, value_name = "FILE", requires = "labels")]
    pub output: Option<Location>,
    #[command(flatten)]
    pub naming: NamingFlags,
}

/// Spread labels over a click graph to the items that have none
#[derive(Args)]
#[command(
    after_help = "Example:\n  labelprune propagate --labels labels.tsv --graph edges.tsv --top 5 -o spread.tsv"
)]
pub struct Propagate {
    #[command(flatten)]
    pub labels: LabelFlags,
    /// The click graph: query, item and optionally weight
    #[arg(long, value_name = "FILE")]
    pub graph: Location,
    /// Labels kept for each item; 0 keeps all [default: 10, or all with --union]
    #[arg(long, value_name = "K")]
    pub top: Option<usize>,
    #[command(flatten)]
    pub propagation: PropagationFlags,
    /// Where to write the scores [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<Location>,
}

/// Find the labels that any classifier had better never emit
#[derive(Args)]
#[command(
    after_help = "Example:\n  labelprune prune --labels answers.tsv --scores spread.tsv --gamma 0.3 -o verdicts.tsv"
)]
pub struct Prune {
    #[command(flatten)]
    pub labels: LabelFlags,
    /// The classifier's predictions for those items, which it must not have trained on
    /// [default: the results in --labels, if that is the output of `annif index`]
    #[arg(long, value_name = "FILE")]
    pub scores: Option<Location>,
    /// The cost of a wrong label: labels with a lower precision are pruned
    #[arg(long, value_name = "G", value_parser = gamma)]
    pub gamma: f64,
    /// Write these predictions less the pruned labels, instead of the verdicts
    #[arg(long, value_name = "FILE")]
    pub predictions: Option<Location>,
    /// Print, instead of the verdicts, Annif's exclude= rule for the N most harmful labels whose
    /// precision is below gamma with 95% confidence
    #[arg(long, value_name = "N", conflicts_with_all = ["predictions", "output"])]
    pub annif_exclude: Option<usize>,
    #[command(flatten)]
    pub filter: FilterFlags,
    /// Where to write the table [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<Location>,
}

/// The experiments.
#[derive(Subcommand)]
pub enum Experiment {
    /// Repeat the paper's experiment on your data
    #[command(
        after_help = "Example:\n  labelprune experiment pruning --labels labels.tsv --graph edges.tsv --parents parents.tsv -o paper"
    )]
    Pruning {
        #[command(flatten)]
        labels: LabelFlags,
        /// The click graph: query, item
        #[arg(long, value_name = "FILE")]
        graph: Location,
        /// The gammas to try [default: 0.01 to 0.1]
        #[arg(long, value_name = "G,G", value_delimiter = ',', value_parser = gamma)]
        gamma: Vec<f64>,
        #[command(flatten)]
        common: ExperimentFlags,
    },
    /// Simulate the paper's theorems
    #[command(after_help = "Example:\n  labelprune experiment theory -o paper")]
    Theory(ExperimentFlags),
}

/// What both experiments take.
#[derive(Args)]
pub struct ExperimentFlags {
    /// The folder for the table and the figure
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Fixes every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

/// What can be imported.
#[derive(Subcommand)]
pub enum Import {
    /// Turn Wikimedia's dumps into labels.tsv, parents.tsv, texts.tsv and edges.tsv
    #[command(
        after_help = "Example:\n  labelprune import wikipedia rmwiki-latest-pages-articles.xml.bz2 -o rmwiki"
    )]
    Wikipedia {
        /// Any of: the pages-articles XML; the clickstream; the SQL tables page, categorylinks,
        /// linktarget, redirect and page_props
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        /// The folder for the tables
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        /// Name articles by URL, with a prefix such as https://en.wikipedia.org/wiki/
        #[arg(long, value_name = "URL")]
        url_prefix: Option<String>,
    },
}

/// Answer over HTTP: a JSON API, Annif's API, and a page to try the model
#[derive(Args)]
#[command(after_help = "Example:\n  labelprune serve model.lp --port 8080")]
pub struct Serve {
    /// The model, from train or tag. Its file's stem is its id in Annif's API
    pub model: PathBuf,
    /// The address to listen on. There are no passwords: whoever can reach it can ask
    #[arg(long, value_name = "H", default_value = "127.0.0.1")]
    pub host: String,
    /// The port; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 8080)]
    pub port: u16,
    /// On loopback, also answer requests addressed to this name, as a proxy may send. Repeatable
    #[arg(long, value_name = "NAME")]
    pub allow_host: Vec<String>,
    #[command(flatten)]
    pub naming: NamingFlags,
    #[command(flatten)]
    pub cut: CutFlags,
}
