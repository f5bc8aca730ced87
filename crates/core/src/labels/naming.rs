//! The name that a person is shown for each label.

use super::names::NameKind;
use super::set::LabelSet;
use crate::Result;

/// A model's labels, to be named in one language.
pub struct Naming<'a> {
    labels: &'a LabelSet,
    language: &'a str,
    /// How well each of the vocabulary's languages stands in for it; the lowest is best.
    ranks: Vec<u8>,
}

/// A language's tag without its region or script.
fn primary(tag: &str) -> &str {
    tag.split_once('-').map_or(tag, |(primary, _)| primary)
}

impl<'a> Naming<'a> {
    /// Names in `language`, which the vocabulary must have, or else in the model's own.
    pub fn new(labels: &'a LabelSet, language: Option<&str>) -> Result<Self> {
        let language = match language {
            Some(language) => labels.vocabulary.find_language(language)?,
            None => &labels.vocabulary.language,
        };
        Ok(Self::in_language(labels, language))
    }

    /// Names in the model's own language.
    pub fn own(labels: &'a LabelSet) -> Self {
        Self::in_language(labels, &labels.vocabulary.language)
    }

    fn in_language(labels: &'a LabelSet, language: &'a str) -> Self {
        let rank = |tag: &str| {
            let is_kin = primary(tag) == primary(language);
            let merits = [tag == language, is_kin, tag.is_empty(), tag == labels.vocabulary.language];
            merits.iter().take_while(|&&has| !has).count() as u8
        };
        Self { labels, language, ranks: labels.vocabulary.names.tags().iter().map(rank).collect() }
    }

    /// The labels.
    pub fn labels(&self) -> &'a LabelSet {
        self.labels
    }

    /// Its language, unless no name has one.
    pub fn language(&self) -> Option<&'a str> {
        Some(self.language).filter(|language| !language.is_empty())
    }

    /// Whether there is a vocabulary, without which no name is shown.
    pub fn has_names(&self) -> bool {
        self.labels.vocabulary.is_given() && !self.labels.vocabulary.is_bare_list
    }

    /// If there is a vocabulary, the name of the label with this id and key. One that has none goes by its key.
    #[inline]
    pub fn name<'b>(&'b self, label: u32, key: &'b str) -> Option<&'b str> {
        self.has_names().then(|| self.labels.vocabulary.names.best(label, &self.ranks).unwrap_or(key))
    }

    /// The same by the key alone, which costs a search.
    pub fn name_of_key<'b>(&'b self, key: &'b str) -> Option<&'b str> {
        match self.labels.keys.find(key) {
            Some(label) => self.name(label, key),
            None => self.has_names().then_some(key),
        }
    }

    /// A label's notation, if it has one.
    pub fn notation(&self, label: u32) -> Option<&'a str> {
        let mut names = self.labels.vocabulary.names.of(label);
        Some(names.find(|name| name.kind == NameKind::Notation)?.text)
    }
}
