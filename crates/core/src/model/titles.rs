//! The titles by which explanations show a model's examples.

use crate::items::Items;
use crate::store::{StringList, Strings};
use serde::{Deserialize, Serialize};

/// The most bytes that are kept of a text, which bounds what a million examples add to a model.
const BYTES: usize = 64;

/// The opening of each example's text, in the order in which the sources learned them.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Titles(Strings);

/// Sets `title` to the first line of `text`, or to the whole words of it that fit and an ellipsis.
fn write_title(text: &str, title: &mut String) {
    let text = text.trim_start();
    let opening = &text[..text.floor_char_boundary(BYTES + 1)];
    let line = opening.lines().next().unwrap_or("");
    let is_whole = line.len() < opening.len() || opening.len() == text.len();
    let kept = match line.rfind(' ') {
        _ if is_whole => line,
        Some(space) if space > BYTES / 2 => &line[..space],
        _ => line,
    };
    title.clear();
    title.extend(kept.trim_end().chars().map(|letter| if letter.is_control() { ' ' } else { letter }));
    if !is_whole {
        title.truncate(title.trim_end_matches([' ', ',', '.', ';', ':']).len());
        title.push('…');
    }
}

impl Titles {
    /// The titles of the items in these rows.
    pub fn new(items: &Items, examples: &[u32]) -> Self {
        if items.texts.is_none() {
            return Self::default();
        }
        let mut titles = StringList::default();
        let mut title = String::new();
        for &row in examples {
            write_title(items.text(row as usize), &mut title);
            titles.push(&title);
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

#[cfg(test)]
mod tests {
    use super::*;

    fn title(text: &str) -> String {
        let mut title = String::new();
        write_title(text, &mut title);
        title
    }

    #[test]
    fn a_title_is_the_first_line_and_ends_with_a_whole_word() {
        assert_eq!(title(" Emma\r\nA novel"), "Emma");
        assert_eq!(title("Tab\tstop"), "Tab stop");
        assert_eq!(title(&"abcdefghi ".repeat(20)), "abcdefghi ".repeat(5) + "abcdefghi…");
        assert_eq!(title(&"abcdefgh, ".repeat(20)), "abcdefgh, ".repeat(5) + "abcdefgh…");
        assert_eq!(title(&"語".repeat(100)), "語".repeat(21) + "…");
    }
}
