//! What a user's vocabulary says of the labels.

use super::names::LabelNames;
use crate::sparse::Matrix;
use crate::store::Array;
use crate::{Argument, Error, Result, message};
use serde::{Deserialize, Serialize};

/// Names and relations, by label id. It is empty where the user gave none, and cheap to clone.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Vocabulary {
    /// For each label, 1 if the vocabulary lists it. Such a label needs no example to be emitted.
    pub listed: Array<u8>,
    /// Whether it is only a list of labels, such as those that have a vector, so that no name is shown.
    #[serde(default)]
    pub is_bare_list: bool,
    /// What labels are called.
    pub names: LabelNames,
    /// The broader labels of each.
    pub broader: Matrix,
    /// The related labels of each, both ways.
    pub related: Matrix,
    /// The labels that it has retired, in rising order. It lists these too.
    pub deprecated: Array<u32>,
    /// How many of those had known labels that went to a replacement.
    pub replaced: usize,
    /// The language to show names in. It is empty if no name has one.
    pub language: String,
}

impl Vocabulary {
    pub(super) fn is_valid(&self, labels: usize) -> bool {
        self.listed.len() <= labels
            && self.broader.width() <= labels
            && self.related.width() <= labels
            && self.deprecated.iter().all(|&label| (label as usize) < labels)
    }

    /// Whether the user gave one.
    pub fn is_given(&self) -> bool {
        !self.listed.is_empty()
    }

    /// Checks that it has names in a language, which may be given in any case. Returns the language's tag.
    pub fn find_language(&self, language: &str) -> Result<&str> {
        let languages = self.names.languages();
        let wanted = language.trim().replace('_', "-");
        if let Some(tag) = languages.iter().find(|tag| tag.eq_ignore_ascii_case(&wanted)) {
            return Ok(tag);
        }
        let remedy = match languages.len() {
            0 => "no name has a language, so leave it out".into(),
            _ => format!("choose from {}", languages.join(", ").escape_debug()),
        };
        Err(Error::Settings(message![
            Argument::Setting("language"),
            format!(" cannot be {language:?}; {remedy}")
        ]))
    }

    /// Whether it has retired a label.
    pub fn deprecates(&self, label: u32) -> bool {
        self.deprecated.binary_search(&label).is_ok()
    }

    /// Whether it lists a label.
    pub fn lists(&self, label: u32) -> bool {
        self.listed.get(label as usize).is_some_and(|&listed| listed != 0)
    }
}
