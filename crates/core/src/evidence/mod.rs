//! What is known about each of an item's candidates, measure by measure.
//!
//! Sources fill a [`Table`] with all their measures. A rule names the [`Column`]s that it was fitted
//! on, and gets only those, as [`Evidence`].

mod columns;
mod measure;
mod pool;
mod table;

pub use columns::{Column, ColumnReader, Evidence, TableColumn, UNIT};
pub use measure::{Measure, Measures, Transform};
pub(crate) use measure::{declared, measures};
pub use pool::CandidatePool;
pub use table::{Part, Table, TypedPart};
