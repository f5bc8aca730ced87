//! The files that labelprune reads and writes.
//!
//! Every table goes through [`Reader::read`], whatever its format; [`items`] turns tables into the
//! core's items. Every file written goes through [`Output`], so none is ever half-written.

mod batch;
mod blocks;
mod cell;
mod concepts;
mod destination;
mod error;
mod formats;
mod frame;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod ids;
pub mod items;
mod lists;
mod location;
mod memory;
mod numbers;
pub mod one_table;
mod output;
mod quotes;
mod reader;
mod sheet;
mod streams;
mod table;
mod vectors;
mod wanted;
pub mod wikipedia;
mod writer;

pub use batch::{Batch, clean_name};
pub use cell::{Cell, Column};
pub use error::{Error, Result};
pub use formats::annif::{document_text, fits_exclude_rule};
pub use frame::FrameWriter;
pub use ids::{Ids, with_typed_ids};
pub use location::{Compression, Format, Location};
pub use memory::Memory;
pub use output::{Output, make_folder};
pub use reader::Reader;
pub use table::Table;
pub use vectors::Vectors;
pub use wanted::ColumnChoice;
pub use writer::{Encoded, Layout, TableWriter};
