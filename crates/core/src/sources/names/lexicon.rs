//! The names of all labels, cut into terms. All folds share it.

use super::forms::{Shapes, shape};
use super::grams;
use crate::features::{Vectoriser, Zone};
use crate::labels::NameKind;
use crate::parallel::in_ranges;
use crate::sources::Training;
use crate::text::{Term, TermTable, TermTableBuilder, Text, WordTerms};
use crate::{Error, Result};
use std::ops::Range;

/// One word of a name, by the ids of its terms.
#[derive(Clone, Copy)]
pub(super) struct Word {
    pub whole: u32,
    pub stem: Option<u32>,
}

impl Word {
    pub fn terms(self) -> impl Iterator<Item = u32> {
        std::iter::once(self.whole).chain(self.stem)
    }
}

pub(super) struct Spelling {
    pub label: u32,
    pub kind: NameKind,
    words: Range<usize>,
    runs: Range<usize>,
    /// The same for names with the same words.
    pub hash: u64,
}

/// One word of a name, before its terms have ids.
struct CutWord {
    terms: WordTerms,
    shape: Option<u32>,
}

struct Spellings<W> {
    names: Vec<Spelling>,
    words: Vec<W>,
    runs: Vec<u32>,
}

pub(super) struct Lexicon {
    pub term_table: TermTable,
    /// For each term, 1 for a whole word and 0 for a stem.
    pub is_whole: Vec<u8>,
    pub shapes: Shapes,
    /// For each column of the vectors that stands for a term, the same term's id here, if it has one.
    pub of_columns: Vec<Option<u32>>,
    /// In the order of their labels.
    pub names: Vec<Spelling>,
    /// For each label, its first name, and last their number.
    first_names: Vec<u32>,
    words: Vec<Word>,
    runs: Vec<u32>,
}

/// Cuts the names of some labels. One that has no example and is not listed is never proposed.
fn cut(labels: Range<usize>, training: &Training, vectoriser: &Vectoriser) -> Spellings<CutWord> {
    let mut cut = Spellings { names: Vec::new(), words: Vec::new(), runs: Vec::new() };
    let mut text = Text::default();
    let mut joined = Vec::new();
    for label in labels.map(|label| label as u32) {
        if !training.may_propose(label, training.labels.examples_of(label)) {
            continue;
        }
        let first = cut.names.len();
        for name in training.labels.spellings(label) {
            vectoriser.tokenisation.unlimited().read(name.text, &mut text);
            let first_word = cut.words.len();
            cut.words
                .extend(text.terms().map(|(word, terms)| CutWord { terms, shape: shape(word.as_bytes()) }));
            let hash = cut.words[first_word..]
                .iter()
                .fold(0u64, |hash, word| hash.rotate_left(5) ^ word.terms.whole);
            // Languages often share a name.
            if cut.names[first..].iter().rev().take(RECENT_NAMES).any(|other| other.hash == hash) {
                cut.words.truncate(first_word);
                continue;
            }
            let first_run = cut.runs.len();
            text.words.join(usize::MAX, &mut joined);
            cut.runs.extend(grams::runs(&joined));
            let words = first_word..cut.words.len();
            cut.names.push(Spelling { label, kind: name.kind, words, runs: first_run..cut.runs.len(), hash });
        }
    }
    cut
}

/// How many of a label's names a further one is compared with, which bounds the cost of thousands.
const RECENT_NAMES: usize = 32;

/// Gives terms ids, in the order of their first use.
struct TermIds<'a> {
    vectoriser: &'a Vectoriser,
    table: TermTableBuilder,
    shapes: Vec<u32>,
    is_whole: Vec<u8>,
    of_columns: Vec<Option<u32>>,
}

impl TermIds<'_> {
    fn id(&mut self, term: Term, is_whole: bool) -> Option<u32> {
        let id = self.table.add(term)?;
        if id as usize == self.is_whole.len() {
            self.is_whole.push(is_whole.into());
            for column in Zone::ALL.into_iter().filter_map(|zone| self.vectoriser.column(zone, term)) {
                self.of_columns[column as usize] = Some(id);
            }
        }
        Some(id)
    }

    fn word(&mut self, CutWord { terms, shape }: &CutWord) -> Option<Word> {
        let known = self.is_whole.len();
        let whole = self.id(terms.whole, true)?;
        self.shapes.extend(shape.filter(|_| whole as usize == known));
        Some(Word { whole, stem: terms.stem.and_then(|stem| self.id(stem, false)) })
    }
}

impl Lexicon {
    pub fn new(training: &Training, vectoriser: &Vectoriser) -> Result<Self> {
        let labels = training.labels.len();
        training.watch.begin("reading label names", labels as u64);
        let of_columns = vec![None; vectoriser.terms()];
        let mut term_ids = TermIds {
            vectoriser,
            table: TermTableBuilder::default(),
            shapes: Vec::new(),
            is_whole: Vec::new(),
            of_columns,
        };
        let mut all = Spellings { names: Vec::new(), words: Vec::new(), runs: Vec::new() };
        let cut_some = |labels: Range<usize>| {
            training.watch.advance(labels.len() as u64).map(|()| cut(labels, training, vectoriser))
        };
        in_ranges(labels, cut_some, |some| {
            for name in some.names {
                let first_word = all.words.len();
                let first_run = all.runs.len();
                all.words
                    .extend(some.words[name.words.clone()].iter().filter_map(|word| term_ids.word(word)));
                all.runs.extend_from_slice(&some.runs[name.runs.clone()]);
                all.names.push(Spelling {
                    words: first_word..all.words.len(),
                    runs: first_run..all.runs.len(),
                    ..name
                });
            }
            Ok(())
        })?;
        if u32::try_from(all.runs.len().max(all.names.len())).is_err() {
            return Err(Error::Data("the labels' names are past the limit of 4 GB".into()));
        }
        Ok(Self {
            term_table: term_ids.table.finish().0,
            is_whole: term_ids.is_whole,
            shapes: Shapes::new(&term_ids.shapes),
            of_columns: term_ids.of_columns,
            first_names: first_names(all.names.iter().map(|name| name.label), labels),
            names: all.names,
            words: all.words,
            runs: all.runs,
        })
    }

    pub fn names_of(&self, label: u32) -> Range<usize> {
        self.first_names[label as usize] as usize..self.first_names[label as usize + 1] as usize
    }

    pub fn words(&self, name: usize) -> &[Word] {
        &self.words[self.names[name].words.clone()]
    }

    pub fn runs(&self, name: usize) -> &[u32] {
        &self.runs[self.names[name].runs.clone()]
    }
}

/// For each of `labels` labels, its first name, and last their number, given the label of each name in rising order.
pub(super) fn first_names(of_names: impl Iterator<Item = u32>, labels: usize) -> Vec<u32> {
    let mut first = Vec::with_capacity(labels + 1);
    let mut names = 0;
    for label in of_names {
        first.resize(label as usize + 1, names);
        names += 1;
    }
    first.resize(labels + 1, names);
    first
}
