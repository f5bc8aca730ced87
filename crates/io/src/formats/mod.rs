//! One file for each format: each turns a block of it into rows of a table.

pub(crate) mod annif;
pub(crate) mod annif_folder;
pub(crate) mod arrow;
pub(crate) mod delimited;
pub(crate) mod dense;
pub(crate) mod fasttext;
pub(crate) mod jsonl;
mod npy;
pub(crate) mod npz;
pub(crate) mod omikuji;
pub(crate) mod parquet;
pub(crate) mod quoting;
mod rdf;
pub(crate) mod repository;
pub(crate) mod skos;
pub(crate) mod wide;
mod width;
pub(crate) mod workbook;
pub(crate) mod xmc;
