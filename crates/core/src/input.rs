//! The kinds of thing that may be known about an item.

use serde::{Deserialize, Serialize};

/// A kind of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Input {
    /// The queries that lead to an item.
    #[serde(alias = "--graph")]
    Graph,
    /// Its text.
    #[serde(alias = "--texts")]
    Texts,
    /// Its features, as the user computed them.
    #[serde(alias = "--features")]
    Features,
    /// What outside classifiers say of it.
    #[serde(alias = "--scores")]
    Scores,
}

impl Input {
    /// All inputs.
    pub const ALL: [Self; 4] = [Self::Graph, Self::Texts, Self::Features, Self::Scores];

    /// Its name in summaries and files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Graph => "graph",
            Self::Texts => "texts",
            Self::Features => "features",
            Self::Scores => "scores",
        }
    }
}
