//! The list of all rules.

use serde::{Deserialize, Serialize};

/// Names a rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RuleKind {
    /// One source's ranking as it is.
    None,
    /// Drop each label whose held-out precision is below gamma.
    Prune,
    /// Turn all evidence into a probability for each item and label, and emit those that reach gamma.
    #[default]
    Calibrate,
}

impl RuleKind {
    /// All rules.
    pub const ALL: &[Self] = &[Self::None, Self::Prune, Self::Calibrate];

    /// Its name in flags and files.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Prune => "prune",
            Self::Calibrate => "calibrate",
        }
    }
}
