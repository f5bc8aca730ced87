//! What a group of items is like. Figures measured on one group hold only for groups like it.

use crate::Input;
use crate::items::Items;
use crate::metrics::share;
use serde::{Deserialize, Serialize};

/// Means over some items.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Traits {
    /// Edges per item, if there is a graph.
    pub degree: Option<f64>,
    /// Bytes of text per item, if there are texts.
    pub length: Option<f64>,
}

impl Traits {
    /// The traits of the items in `rows`.
    pub fn of(items: &Items, rows: &[u32]) -> Self {
        let mean = |size: &dyn Fn(usize) -> usize| {
            share(rows.iter().map(|&row| size(row as usize)).sum::<usize>() as f64, rows.len() as f64)
        };
        Self {
            degree: items.has(Input::Graph).then(|| mean(&|row| items.edges(row).len())),
            length: items.has(Input::Texts).then(|| mean(&|row| items.text(row).len())),
        }
    }
}
