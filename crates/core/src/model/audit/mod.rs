//! Finds the labels that examples lack, and those that they should not have.
//!
//! Each pair is judged by sources that never saw its item, and with the item's *other* known labels as
//! evidence. So a known label is in effect hidden, one at a time, and rules learn from that:
//!
//! - One learns how likely an item is to carry a label, given all else. If true labels go unrecorded at
//!   random, the chance that an absent one is a gap is those odds, times the unrecorded over the recorded.
//! - Others learn to tell known labels from *decoys*, wrong ones that are planted. One kind is drawn
//!   by frequency and one from similar items, each with a rule of its own, so a label is not doubtful for being rare.

mod advice;
mod auditor;
mod companions;
mod errors;
mod findings;
mod grounds;
mod kindred;
mod lists;
mod odds;
mod run;

pub use findings::{Audit, AuditFigures, Caught, Finding, GAP_SHARE, WRONG_SHARE};
pub use grounds::Grounds;
