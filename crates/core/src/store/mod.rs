//! Flat arrays and names that live in memory or in a mapped file, and that file.

mod array;
pub mod file;
mod hashed;
mod keys;
mod names;
mod prefetch;
mod strings;

pub use array::Array;
pub use hashed::HashedNames;
pub use keys::LabelKeys;
pub use names::{NameTable, hash};
pub use prefetch::{prefetch, prefetch_ends, prefetch_start};
pub use strings::{StringList, Strings};
