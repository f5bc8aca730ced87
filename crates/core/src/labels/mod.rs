//! The labels that a model knows.

mod names;
mod set;
mod vocabulary;

pub use names::{LabelName, LabelNames, NameKind, NamesBuilder};
pub use set::{LabelSet, LabelState};
pub use vocabulary::Vocabulary;
