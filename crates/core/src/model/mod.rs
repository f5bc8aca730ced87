//! Joins sources and a rule into a model: fitting, predicting and the saved file.

mod cutter;
mod explain;
mod fit;
mod folds;
mod held_out;
mod judging;
mod labeller;
mod migration;
mod predictor;
mod record;
mod rule_fitting;
mod saved;
mod score_order;
mod selection;
mod settings;
mod summary;
mod traits;
mod verdicts;

pub use explain::{Cause, Explanation, Opinion};
pub use labeller::{Emitted, Labelled, Labeller, Run};
pub use record::Curves;
pub use saved::Model;
pub use selection::Selection;
pub use settings::Settings;
pub use summary::{Method, Summary};
pub use traits::Traits;
pub use verdicts::Verdicts;

pub use crate::metrics::Reliability;
pub use crate::sources::substitution::Implication;
