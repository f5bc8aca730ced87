//! The files that labelprune reads and writes.
//!
//! Every table goes through [`Reader::read`], whatever its format; [`Loader`] turns tables into the
//! core's matrices. Every file written goes through [`Output`], so none is ever half-written.

mod batch;
mod blocks;
mod collected;
mod error;
mod formats;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod loader;
mod memory;
mod output;
pub mod partitions;
mod place;
mod reader;
mod streams;
mod table;
pub mod wikipedia;
mod writer;

pub use batch::{Batch, clean_name};
pub use error::{Error, Result};
pub use formats::annif::fits_exclude_rule;
pub use loader::{LabelIds, Loader, Pairs};
pub use memory::Memory;
pub use output::{Output, make_folder, remove_unfinished};
pub use place::{Compression, Format, Place};
pub use reader::Reader;
pub use table::{ColumnChoice, Table};
pub use writer::{Cell, Column, Encoded, Layout, TableWriter};
