//! Which terms of names an item has, and where.

use super::forms::{Form, Forms};
use super::index::NameIndex;
use crate::features::{Item, Zone};
use crate::sparse::Entry;
use crate::text::TermCount;

/// A term's earliness halves after this many words, about a short title's.
const EARLY_WORDS: f32 = 4.0;

/// How an item has one term.
#[derive(Clone, Copy, Default)]
pub(super) struct Present {
    pub term: u32,
    /// How often the item has it.
    pub count: f32,
    /// 1 if it has it at all, and else 0.
    pub is_there: f32,
    /// 1 for the first word, and less for those that come later.
    pub earliness: f32,
    /// For a whole word that it has only in another form, the best share of that form's letters.
    pub form: f32,
    /// How often its name has it.
    pub in_name: f32,
    /// How often its queries do.
    pub in_queries: f32,
    /// From a half for a term met in passing, up to 1 for one that is early or repeated.
    pub stress: f32,
}

impl Present {
    /// How far the item has the term: 1 as it stands, and less in another form.
    #[inline]
    pub fn degree(&self) -> f32 {
        self.is_there + self.form
    }
}

/// For one item at a time.
pub(super) struct Presence {
    /// For each term, its index in `terms`.
    indices: Vec<u32>,
    /// The first stands for all that the item lacks.
    terms: Vec<Present>,
}

impl Presence {
    pub fn new(terms: usize) -> Self {
        Self { indices: vec![0; terms], terms: vec![Present::default()] }
    }

    /// The record of a term that is met at a position, which is begun if this is the first time.
    #[inline(always)]
    fn meet(&mut self, term: u32, position: usize) -> &mut Present {
        let index = &mut self.indices[term as usize];
        if *index == 0 {
            *index = self.terms.len() as u32;
            let earliness = EARLY_WORDS / (position as f32 + EARLY_WORDS);
            self.terms.push(Present { term, earliness, ..Present::default() });
        }
        &mut self.terms[*index as usize]
    }

    /// Reads an item, and the other forms of each zone's first `form_words` words. `forms` is scratch space.
    pub fn read(&mut self, item: &Item, index: &NameIndex, form_words: usize, forms: &mut Forms) {
        for present in self.terms.drain(1..) {
            self.indices[present.term as usize] = 0;
        }
        forms.all.clear();
        let mut first_position = 0;
        for zone in Zone::ALL {
            let text = item.zone(zone);
            let add = |found: &TermCount, id: u32| {
                let present = self.meet(id, first_position + found.position as usize);
                let count = found.count as f32;
                present.count += count;
                present.is_there = 1.0;
                present.in_name += if zone == Zone::Name { count } else { 0.0 };
                present.in_queries += if zone == Zone::Queries { count } else { 0.0 };
            };
            index.for_each_known(text.counts(), |found| found.term, add);
            forms.list(&text.words, form_words, first_position, &index.shapes);
            first_position += text.words.len();
        }
        let add = |form: &Form, id: u32| {
            let present = self.meet(id, form.position);
            if present.count == 0.0 {
                present.form = present.form.max(form.share);
            }
        };
        index.for_each_known(&forms.all, |form| form.term, add);
        for present in &mut self.terms[1..] {
            let by_count = 0.5 + 0.5 * (present.earliness + 1.0 - 1.0 / present.count.sqrt()).min(1.0);
            present.stress = if present.count == 0.0 { 0.5 * present.form } else { by_count };
        }
    }

    /// The terms that the item has, in the order in which they were met.
    pub fn all(&self) -> &[Present] {
        &self.terms[1..]
    }

    /// How the item has a term, if at all.
    #[inline]
    pub fn of(&self, term: u32) -> &Present {
        &self.terms[self.indices[term as usize] as usize]
    }

    /// The share of a name's weight that the item has as it stands.
    #[inline]
    pub fn coverage(&self, terms: &[Entry]) -> f32 {
        terms.iter().map(|term| term.value * self.of(term.id).is_there).sum()
    }
}
