//! What a user can choose about the sources.

use serde::{Deserialize, Serialize};

/// How labels spread over the graph.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Propagation {
    /// Steps from items to queries and back; at least 1.
    pub rounds: usize,
    /// Labels kept in a profile; 0 keeps all. A cut profile is not renormalised.
    pub profile: usize,
}

impl Default for Propagation {
    fn default() -> Self {
        Self { rounds: 1, profile: 100 }
    }
}

/// The settings of all sources.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceSettings {
    /// How labels spread over the graph.
    pub propagation: Propagation,
    /// The number of label trees; at least 1.
    pub trees: usize,
}

impl Default for SourceSettings {
    fn default() -> Self {
        Self { propagation: Propagation::default(), trees: 1 }
    }
}
