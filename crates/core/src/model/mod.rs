//! Joins sources and a rule into a model: fitting, predicting and the saved file.

pub mod audit;
mod cutter;
mod embeddings;
mod emitted;
mod explain;
mod fit;
mod folds;
mod held_out;
mod judging;
mod labeller;
mod listing;
mod matching;
mod migration;
mod outcomes;
mod predictor;
mod preparation;
mod ranker;
mod record;
mod repeats;
mod rule_fitting;
mod run;
mod saved;
mod score_order;
mod selection;
mod settings;
mod summary;
mod traits;
mod verdicts;

pub use emitted::Emitted;
pub use explain::{Cause, Explanation, Opinion};
pub use fit::NewModel;
pub use labeller::{Labelled, Labeller};
pub use preparation::Fit;
pub use record::{Curves, Measured, TwinRecord};
pub use run::Run;
pub use saved::Model;
pub use selection::Selection;
pub use settings::Settings;
pub use summary::{Method, Summary, VocabularySummary};
pub use traits::Traits;
pub use verdicts::{Verdict, Verdicts};

pub use crate::metrics::Reliability;
pub use crate::sources::substitution::Implication;
