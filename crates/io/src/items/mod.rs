//! Makes the core's items, and their known labels, from tables or from the records of a request.
//!
//! Both ways end in one builder, so an item is the same whichever way it came.

mod builder;
mod dataset;
mod edges;
mod features;
mod feedback;
mod files;
mod joining;
mod label_cells;
mod pairs;
mod reading;
mod records;
mod replacements;
mod sorted_labels;
mod texts;
mod vectors;
mod vocabulary;

pub use dataset::Dataset;
pub use files::ItemFiles;
pub use records::{Edge, Features, OutsideScore, Record, RowCells, from_records};
