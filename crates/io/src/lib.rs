//! The files that labelprune reads and writes.
//!
//! Every table goes through [`Reader::read`], whatever its format; [`items`] turns tables into the
//! core's items. Every file written goes through [`Output`], so none is ever half-written.

mod batch;
mod blocks;
mod cell;
mod concepts;
mod error;
mod formats;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
pub mod items;
mod location;
mod memory;
mod output;
mod reader;
mod streams;
mod table;
mod vectors;
pub mod wikipedia;
mod writer;

pub use batch::{Batch, clean_name};
pub use cell::{Cell, Column};
pub use error::{Error, Result};
pub use formats::annif::fits_exclude_rule;
pub use location::{Compression, Format, Location};
pub use memory::Memory;
pub use output::{Output, make_folder, remove_unfinished};
pub use reader::Reader;
pub use table::{ColumnChoice, Table};
pub use vectors::Vectors;
pub use writer::{Encoded, Layout, TableWriter};
