//! Which terms of names an item has, and where.

use super::index::NameIndex;
use crate::features::{Item, Zone};
use crate::sparse::{Accumulator, Entry};
use crate::text::{Term, Text, whole_term};

/// A term's earliness halves after this many words, about a short title's.
const EARLY_WORDS: f32 = 4.0;
/// The fewest bytes of a word that is looked for within another: shorter ones are there by chance.
const SHORTEST_PART: usize = 4;
/// Longer runs of letters are no words.
const LONGEST_WORD: usize = 64;

/// How an item has one term.
#[derive(Clone, Copy, Default)]
pub(super) struct Present {
    pub term: u32,
    /// How often the item has it.
    pub count: f32,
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
        self.count.min(1.0) + self.form
    }
}

/// For one item at a time.
pub(super) struct Presence {
    /// For each term, its index in `terms`.
    indices: Accumulator,
    /// The first stands for all that the item lacks.
    terms: Vec<Present>,
    forms_to_find: Vec<Form>,
    joined: String,
}

/// A word that is looked for, because one of the item's holds it or makes it up.
struct Form {
    term: Term,
    share: f32,
    /// That of the item's word.
    position: f32,
}

fn earliness(position: f32) -> f32 {
    EARLY_WORDS / (position + EARLY_WORDS)
}

impl Presence {
    pub fn new(terms: usize) -> Self {
        Self {
            indices: Accumulator::new(terms),
            terms: vec![Present::default()],
            forms_to_find: Vec::new(),
            joined: String::new(),
        }
    }

    /// Lists the starts and ends of each word, which finds a name before an ending or within a
    /// compound, and each two neighbours written as one.
    fn list_forms(&mut self, text: &Text, words: usize, first_position: f32) {
        let mut before = "";
        for (index, word) in
            text.words.iter().enumerate().take(words).filter(|(_, word)| word.len() <= LONGEST_WORD)
        {
            let position = first_position + index as f32;
            for (cut, _) in word.char_indices().skip(1) {
                let (start, end) = word.split_at(cut);
                for part in [start, end].into_iter().filter(|part| part.len() >= SHORTEST_PART) {
                    self.forms_to_find.push(Form {
                        term: whole_term(part),
                        share: part.len() as f32 / word.len() as f32,
                        position,
                    });
                }
            }
            self.joined.clear();
            self.joined.extend([before, word]);
            self.forms_to_find.push(Form { term: whole_term(&self.joined), share: 1.0, position });
            before = word;
        }
    }

    /// The record of a term that is met at a position, which is begun if this is the first time.
    #[inline]
    fn meet(&mut self, term: u32, position: f32) -> &mut Present {
        let mut index = self.indices.get(term) as usize;
        if index == 0 {
            index = self.terms.len();
            self.indices.add(&[Entry::new(term, index as f32)], 1.0);
            self.terms.push(Present { term, earliness: earliness(position), ..Present::default() });
        }
        &mut self.terms[index]
    }

    /// Reads an item, and the other forms of each zone's first `form_words` words.
    pub fn read(&mut self, item: &Item, index: &NameIndex, form_words: usize) {
        self.indices.clear();
        self.terms.truncate(1);
        self.forms_to_find.clear();
        let mut position = 0.0;
        for zone in Zone::ALL {
            let text = item.zone(zone);
            for term in text.terms.iter().flat_map(|word| word.iter()) {
                index.term_table.prefetch(term);
            }
            self.list_forms(text, form_words, position);
            for word in &text.terms {
                for id in word.iter().filter_map(|term| index.find(term)) {
                    let present = self.meet(id, position);
                    present.count += 1.0;
                    present.in_name += f32::from(zone == Zone::Name);
                    present.in_queries += f32::from(zone == Zone::Queries);
                }
                position += 1.0;
            }
        }
        let forms = std::mem::take(&mut self.forms_to_find);
        for form in &forms {
            index.term_table.prefetch(form.term);
        }
        for form in &forms {
            let Some(id) = index.find(form.term) else { continue };
            let present = self.meet(id, form.position);
            if present.count == 0.0 {
                present.form = present.form.max(form.share);
            }
        }
        self.forms_to_find = forms;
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
        &self.terms[self.indices.get(term) as usize]
    }

    /// The share of a name's weight that the item has as it stands.
    #[inline]
    pub fn coverage(&self, terms: &[Entry]) -> f32 {
        terms.iter().map(|term| term.value * self.of(term.id).count.min(1.0)).sum()
    }
}
