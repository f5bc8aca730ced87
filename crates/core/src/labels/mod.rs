//! The labels that a model knows.

mod completion;
mod finding;
mod language;
mod names;
mod naming;
mod set;
mod vocabulary;

pub use completion::Completer;
pub use finding::keys_of;
pub use language::usual_language;
pub use names::{LabelName, LabelNames, NameKind, NamesBuilder};
pub use naming::Naming;
pub use set::{LabelSet, LabelState};
pub use vocabulary::Vocabulary;
