//! The labels that a model knows.

mod finding;
mod language;
mod names;
mod naming;
mod set;
mod vocabulary;

pub use finding::keys_of;
pub use language::usual_language;
pub use names::{LabelName, LabelNames, NameKind, NamesBuilder};
pub use naming::Naming;
pub use set::{LabelSet, LabelState};
pub use vocabulary::Vocabulary;
