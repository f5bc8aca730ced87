//! The groups of flags that several commands share, and the jobs' settings that they stand for.

use super::values::{finite, gamma};
use clap::Args;
use labelprune_core::rules::RuleKind;
use labelprune_core::sources::SourceKind;
use labelprune_io::Location;
use labelprune_io::one_table::RoleChoices;
use labelprune_jobs::files::{InputFiles, LabelFiles};
use labelprune_jobs::options::{
    CutOptions, FitOptions, PropagationOptions, ScoreFilter, parse_rule, parse_source,
};
use labelprune_jobs::train::Training;
use std::num::NonZeroU32;

/// The known labels.
#[derive(Args)]
pub struct LabelFlags {
    /// The known labels: item, label
    #[arg(long, value_name = "FILE")]
    pub labels: Location,
    /// Add each label's parents to the known labels: label, parent; or SKOS
    #[arg(long, value_name = "FILE")]
    pub parents: Option<Location>,
}

impl From<LabelFlags> for LabelFiles {
    fn from(flags: LabelFlags) -> Self {
        Self { labels: flags.labels, one_table: None, parents: flags.parents }
    }
}

/// The known labels, in one table or in a long one.
#[derive(Args)]
pub struct ExampleFlags {
    /// One table with a row for each item: CSV, TSV, JSON Lines, Parquet or .xlsx. Rows with no label are unknown
    #[arg(value_name = "TABLE", required_unless_present = "labels", conflicts_with = "labels")]
    pub table: Option<Location>,
    /// The table's column of labels [default: the one called tags, labels, categories, subjects or the like]
    #[arg(long, value_name = "COLUMN", conflicts_with = "labels")]
    pub target: Option<String>,
    /// The table's column of ids, or none for row numbers [default: the one called id, item, url or the like]
    #[arg(long, value_name = "COLUMN", conflicts_with = "labels")]
    pub id: Option<String>,
    /// In place of a table, the known labels: item, label
    #[arg(long, value_name = "FILE")]
    pub labels: Option<Location>,
    /// Add each label's parents to the known labels: label, parent; or SKOS
    #[arg(long, value_name = "FILE")]
    pub parents: Option<Location>,
}

impl ExampleFlags {
    /// The files, where a table's inputs are the `used` columns, or all if none are named.
    pub fn files(self, used: Vec<String>) -> LabelFiles {
        let one_table =
            self.table.is_some().then_some(RoleChoices { target: self.target, id: self.id, used });
        let labels = self.table.or(self.labels).expect("clap requires one of the two");
        LabelFiles { labels, one_table, parents: self.parents }
    }
}

/// What is known about the items.
#[derive(Args)]
#[command(next_help_heading = "Inputs")]
pub struct InputFlags {
    /// The click graph: query, item and optionally weight
    #[arg(long, value_name = "FILE")]
    pub graph: Option<Location>,
    /// The items' texts: item, text
    #[arg(long, value_name = "FILE")]
    pub texts: Option<Location>,
    /// The items' features. Dense: a NumPy .npy, or Parquet or JSON Lines with item, vector. Sparse: the
    /// Extreme Classification Repository's format, libsvm or a SciPy .npz
    #[arg(long, value_name = "FILE")]
    pub features: Option<Location>,
    /// Another classifier's predictions: item, label, score. It must not have trained on the
    /// examples that it scores here. Repeatable
    #[arg(long, value_name = "FILE")]
    pub scores: Vec<Location>,
}

impl From<InputFlags> for InputFiles {
    fn from(flags: InputFlags) -> Self {
        Self {
            table: None,
            graph: flags.graph,
            texts: flags.texts,
            features: flags.features,
            scores: flags.scores,
        }
    }
}

/// How labels spread over the graph.
#[derive(Args)]
pub struct PropagationFlags {
    /// Steps from items to queries and back [default: 1]
    #[arg(long, value_name = "N")]
    pub rounds: Option<usize>,
    /// Labels kept for each query; 0 keeps all [default: 100]
    #[arg(long, value_name = "N")]
    pub profile: Option<usize>,
    /// The paper's variant: every label within reach, with no cut
    #[arg(long)]
    pub union: bool,
}

impl From<PropagationFlags> for PropagationOptions {
    fn from(flags: PropagationFlags) -> Self {
        Self { rounds: flags.rounds, profile: flags.profile, union: flags.union }
    }
}

/// How to fit.
#[derive(Args)]
#[command(next_help_heading = "Fitting")]
pub struct FitFlags {
    /// What decides which labels to emit: calibrate, prune or none [default: calibrate]
    #[arg(long, value_parser = parse_rule)]
    pub rule: Option<RuleKind>,
    /// What proposes labels: scores, graph, tree, neighbours, names, meaning, substitution, relatives
    /// [default: all that the inputs allow]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = parse_source)]
    pub sources: Vec<SourceKind>,
    /// Candidates an item under prune and none; 0 keeps all [default: 10]
    #[arg(long, value_name = "N")]
    pub candidates: Option<usize>,
    #[command(flatten)]
    pub propagation: PropagationFlags,
    /// Label trees to average; more are better and slower [default: 1]
    #[arg(long, value_name = "N")]
    pub trees: Option<usize>,
    /// Match by meaning too, with this sentence-transformers model: its folder, or its name on the
    /// Hugging Face Hub, from which it is then downloaded
    #[arg(long, value_name = "MODEL")]
    pub encoder: Option<String>,
    /// The labels' vectors, from the model that made dense --features: label, vector; or a NumPy .npy.
    /// These labels need no example
    #[arg(long, value_name = "FILE")]
    pub label_features: Option<Location>,
    /// The vocabulary, whose labels need no example: a table of label, name and optionally language,
    /// annif:FILE, or SKOS as .ttl, .rdf or .nt [default: a label is its own name]
    #[arg(long, value_name = "FILE")]
    pub names: Option<Location>,
    /// The language to show names in [default: the one that the texts use most]
    #[arg(long, value_name = "L")]
    pub language: Option<String>,
    /// The labels of other items, like the real targets, to choose the cut and report on
    #[arg(long, value_name = "FILE")]
    pub validation: Option<Location>,
    /// Reviewers' decisions: item, label, decision (accept or reject). Repeatable; the last on a pair stands
    #[arg(long, value_name = "FILE")]
    pub feedback: Vec<Location>,
    /// Fixes every random choice [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

/// Which labels to emit.
#[derive(Args)]
#[command(next_help_heading = "Cut")]
pub struct CutFlags {
    /// The cost of a wrong label, between 0 and 1; a missed one costs the rest of 1
    /// [default: the model's, which is the one of best held-out F1]
    #[arg(long, value_name = "G", value_parser = gamma, group = "cut")]
    pub gamma: Option<f64>,
    /// Emit as much as still gives this precision, on held-out examples and on these items
    #[arg(long, value_name = "P", value_parser = gamma, group = "cut")]
    pub precision: Option<f64>,
    /// Emit each item's K best labels, however unlikely
    #[arg(long, value_name = "K", group = "cut")]
    pub top: Option<usize>,
    /// Labels never to emit: a key or a name a line, or a verdicts table
    #[arg(long, value_name = "FILE")]
    pub drop: Option<Location>,
}

impl From<CutFlags> for CutOptions {
    fn from(flags: CutFlags) -> Self {
        Self { gamma: flags.gamma, precision: flags.precision, top: flags.top, drop: flags.drop }
    }
}

/// How a saved model's labels are named.
#[derive(Args)]
pub struct NamingFlags {
    /// The language to show names in [default: the model's]
    #[arg(long, value_name = "L")]
    pub language: Option<String>,
}

/// Which rows of a predictions table count.
#[derive(Args)]
pub struct FilterFlags {
    /// Take only each item's K best rows as predicted
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    pub top: Option<u32>,
    /// Take only rows with at least this score as predicted
    #[arg(long, value_name = "T", allow_negative_numbers = true, value_parser = finite)]
    pub threshold: Option<f32>,
}

impl From<FilterFlags> for ScoreFilter {
    fn from(flags: FilterFlags) -> Self {
        Self { top: flags.top.and_then(NonZeroU32::new), threshold: flags.threshold }
    }
}

/// What `train`, `tag` and `audit` share.
#[derive(Args)]
pub struct TrainingFlags {
    #[command(flatten)]
    pub labels: ExampleFlags,
    /// The only columns of the table to learn from [default: all that are of use]
    #[arg(long = "use", value_name = "A,B", value_delimiter = ',', conflicts_with = "labels")]
    pub used: Vec<String>,
    #[command(flatten)]
    pub inputs: InputFlags,
    #[command(flatten)]
    pub fit: FitFlags,
    #[command(flatten)]
    pub cut: CutFlags,
}

impl From<TrainingFlags> for Training {
    fn from(TrainingFlags { labels, used, inputs, fit, cut }: TrainingFlags) -> Self {
        Self {
            labels: labels.files(used),
            inputs: inputs.into(),
            label_features: fit.label_features,
            names: fit.names,
            language: fit.language,
            validation: fit.validation,
            feedback: fit.feedback,
            fit: FitOptions {
                rule: fit.rule,
                sources: fit.sources,
                candidates: fit.candidates,
                propagation: fit.propagation.into(),
                trees: fit.trees,
                encoder: fit.encoder,
                seed: fit.seed,
            },
            cut: cut.into(),
        }
    }
}
