//! Sources propose candidate labels for an item, and then each describes all the candidates.
//!
//! To add one, implement [`Source`] in a new file and name it in the list in `kinds.rs`.

mod common;
mod gatherer;
pub mod graph;
mod inquiry;
mod kinds;
mod layout;
pub mod meaning;
pub mod names;
pub mod neighbours;
pub mod relatives;
pub mod score_profile;
pub mod scores;
mod settings;
mod shared;
mod source;
pub mod substitution;
#[cfg(test)]
mod testing;
pub mod tree;

pub use common::LabelCounts;
pub use gatherer::Gatherer;
pub use inquiry::{Described, Inquiry, Pooled, Proposal, Proposed, Reach};
pub use kinds::{Fitted, SourceKind, fit_all};
pub use layout::Layout;
pub use settings::{Propagation, SourceSettings};
pub use shared::SharedWork;
pub use source::{Embeddings, Findings, Ground, Material, Reason, Request, Scorer, Source, Training};
