//! What labels are called.

use crate::store::file::{checked_on_load, valid_offsets};
use crate::store::{Array, NameTable, StringList, Strings};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// What a name is to its label, as in SKOS. The numbers are saved in models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    /// The one to show, in its language.
    Preferred = 0,
    /// A synonym.
    Alternate = 1,
    /// A misspelling or an inflected form, which is matched and never shown.
    Hidden = 2,
    /// A code such as `75.7`, which is shown and never matched.
    Notation = 3,
}

impl NameKind {
    const ALL: [Self; 4] = [Self::Preferred, Self::Alternate, Self::Hidden, Self::Notation];
}

/// One name of one label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LabelName<'a> {
    /// The label's id.
    pub label: u32,
    /// What it is to the label.
    pub kind: NameKind,
    /// Its language's tag, which is empty if that is not known.
    pub language: &'a str,
    /// The name.
    pub text: &'a str,
}

/// The names of some labels, ordered by label and then by kind.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct LabelNames {
    /// Where each label's names start, and last their number. It is empty if there are no labels.
    offsets: Array<u64>,
    kinds: Array<u8>,
    /// Each an index of `tags`.
    languages: Array<u32>,
    texts: Strings,
    /// The languages' tags.
    tags: Strings,
}
checked_on_load!(LabelNames);

impl LabelNames {
    /// Takes names in any order, by the rules of [`NamesBuilder::finish`].
    pub fn new(names: Vec<LabelName>) -> Self {
        let labels = names.iter().map(|name| name.label as usize + 1).max().unwrap_or(0);
        let mut builder = NamesBuilder::default();
        for name in names {
            builder.push(name);
        }
        builder.finish(labels, Some)
    }

    fn is_valid(&self) -> bool {
        [self.kinds.len(), self.languages.len()] == [self.texts.len(); 2]
            && (self.offsets.is_empty() || valid_offsets(&self.offsets, self.texts.len()))
            && self.kinds.iter().all(|&kind| usize::from(kind) < NameKind::ALL.len())
            && self.languages.iter().all(|&language| (language as usize) < self.tags.len())
    }

    #[inline]
    fn span(&self, label: u32) -> Range<usize> {
        match self.offsets.get(label as usize..label as usize + 2) {
            Some(ends) => ends[0] as usize..ends[1] as usize,
            None => 0..0,
        }
    }

    /// The tags of the languages that any name is in, in rising order.
    pub fn languages(&self) -> Vec<&str> {
        let mut tags: Vec<&str> = self.tags.iter().filter(|tag| !tag.is_empty()).collect();
        tags.sort_unstable();
        tags
    }

    #[inline]
    fn get(&self, label: u32, index: usize) -> LabelName<'_> {
        LabelName {
            label,
            kind: NameKind::ALL[usize::from(self.kinds[index])],
            language: self.tags.get(self.languages[index] as usize),
            text: self.texts.get(index),
        }
    }

    /// The tag of each language, by its index.
    pub(super) fn tags(&self) -> &Strings {
        &self.tags
    }

    /// The name to show for a label: the preferred one, or else an alternate, in the language of lowest
    /// rank. `ranks` has one for each of the tags.
    #[inline]
    pub(super) fn best(&self, label: u32, ranks: &[u8]) -> Option<&str> {
        let span = self.span(label);
        let kind = *self.kinds[span.clone()].first().filter(|&&kind| kind <= NameKind::Alternate as u8)?;
        let rivals = span.take_while(|&index| self.kinds[index] == kind);
        let index = rivals.min_by_key(|&index| ranks[self.languages[index] as usize])?;
        Some(self.texts.get(index))
    }

    /// The names of a label, the preferred first.
    pub fn of(&self, label: u32) -> impl Iterator<Item = LabelName<'_>> + Clone {
        self.span(label).map(move |index| self.get(label, index))
    }
}

/// A name that waits in a [`NamesBuilder`].
#[derive(Clone, Copy)]
struct Waiting {
    label: u32,
    kind: NameKind,
    language: u32,
}

/// Gathers names as they are read, at 20 bytes each beside their text.
#[derive(Default)]
pub struct NamesBuilder {
    names: Vec<Waiting>,
    texts: StringList,
    tags: NameTable,
}

/// Leaves each of one label's names once, and one preferred name in each language: the first.
fn tidy(names: &mut Vec<(usize, LabelName)>) {
    fn wording<'a>(name: &LabelName<'a>) -> (bool, &'a str, &'a str) {
        (name.kind == NameKind::Notation, name.language, name.text)
    }
    names.sort_unstable_by_key(|&(arrival, name)| (wording(&name), name.kind, arrival));
    names.dedup_by_key(|(_, name)| wording(name));

    names.sort_unstable_by_key(|&(arrival, name)| (name.kind, name.language, arrival));
    let mut last_language = None;
    for (_, name) in names.iter_mut().filter(|(_, name)| name.kind == NameKind::Preferred) {
        if last_language.replace(name.language) == Some(name.language) {
            name.kind = NameKind::Alternate;
        }
    }
    names.sort_unstable_by_key(|&(arrival, name)| (name.kind, name.language, arrival));
}

impl NamesBuilder {
    /// Adds a name.
    pub fn push(&mut self, name: LabelName) {
        let language = self.tags.intern(name.language);
        self.names.push(Waiting { label: name.label, kind: name.kind, language });
        self.texts.push(name.text);
    }

    fn get(&self, index: usize) -> LabelName<'_> {
        let Waiting { label, kind, language } = self.names[index];
        LabelName {
            label,
            kind,
            language: self.tags.list().get(language as usize),
            text: self.texts.get(index),
        }
    }

    /// The names so far, in the order in which they came.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = LabelName<'_>> {
        (0..self.names.len()).map(|index| self.get(index))
    }

    /// The names of `labels` labels. `id_of` gives the final id of each name's label, or none to leave
    /// the name out. A repeated name counts once, and a language's further preferred names become alternates.
    pub fn finish(self, labels: usize, id_of: impl Fn(u32) -> Option<u32>) -> LabelNames {
        // Each label's names form a chain, so that no sort of them all is needed.
        let mut first = vec![None; labels];
        let mut next = vec![None; self.names.len()];
        for (index, name) in self.names.iter().enumerate().rev() {
            if let Some(label) = id_of(name.label) {
                next[index] = first[label as usize].replace(index as u32);
            }
        }

        let mut offsets = vec![0];
        let mut kinds = Vec::new();
        let mut languages = Vec::new();
        let mut texts = StringList::default();
        let mut tags = NameTable::default();
        let mut own = Vec::new();
        for start in first {
            let chain = std::iter::successors(start, |&index| next[index as usize]);
            own.clear();
            own.extend(chain.map(|index| (index as usize, self.get(index as usize))));
            tidy(&mut own);
            for (_, name) in &own {
                kinds.push(name.kind as u8);
                languages.push(tags.intern(name.language));
                texts.push(name.text);
            }
            offsets.push(texts.len() as u64);
        }
        LabelNames {
            offsets: offsets.into(),
            kinds: kinds.into(),
            languages: languages.into(),
            texts: texts.into(),
            tags: tags.into_strings(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::NameKind::{Alternate, Hidden, Preferred};
    use super::*;

    #[test]
    fn the_first_name_in_each_language_is_the_preferred_one() {
        let name = |kind, language, text| LabelName { label: 1, kind, language, text };
        let names = LabelNames::new(vec![
            name(Hidden, "en", "tea"),
            name(Preferred, "en", "tea"),
            name(Preferred, "en", "cha"),
            name(Preferred, "de", "Tee"),
            name(Preferred, "en", "tea"),
        ]);
        let expected =
            [name(Preferred, "de", "Tee"), name(Preferred, "en", "tea"), name(Alternate, "en", "cha")];
        assert_eq!(names.of(1).collect::<Vec<_>>(), expected);
        assert_eq!((names.of(0).count(), names.of(2).count()), (0, 0));
    }
}
