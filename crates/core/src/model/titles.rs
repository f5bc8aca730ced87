//! The titles by which explanations show a model's examples.

use crate::items::Items;
use crate::store::{StringList, Strings};
use crate::text::title;
use serde::{Deserialize, Serialize};

/// The most bytes that are kept of a text, which bounds what a million examples add to a model.
const BYTES: usize = 64;

/// The opening of each example's text, in the order in which the sources learned them.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Titles(Strings);

impl Titles {
    /// The titles of the items in these rows.
    pub fn new(items: &Items, examples: &[u32]) -> Self {
        if items.texts.is_none() {
            return Self::default();
        }
        let mut titles = StringList::default();
        for &row in examples {
            titles.push(&title(items.text(row as usize), BYTES));
        }
        Self(titles.into())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The title of the example at `index`, if it has one.
    pub fn get(&self, index: usize) -> Option<&str> {
        (index < self.0.len()).then(|| self.0.get(index)).filter(|title| !title.is_empty())
    }
}
