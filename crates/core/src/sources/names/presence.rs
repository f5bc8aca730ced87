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

/// For one item at a time, by term.
pub(super) struct Presence {
    /// How often the item has it.
    pub counts: Accumulator,
    /// 1 for the first word, and less for those that come later.
    pub earliness: Accumulator,
    /// For a whole word that it has only in another form, the best share of that form's letters.
    pub forms: Accumulator,
    /// How often its name has it.
    pub in_name: Accumulator,
    /// How often its queries do.
    pub in_queries: Accumulator,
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

fn add(sums: &mut Accumulator, term: u32, amount: f32) {
    sums.add(&[Entry::new(term, amount)], 1.0);
}

impl Presence {
    pub fn new(terms: usize) -> Self {
        let by_term = || Accumulator::new(terms);
        Self {
            counts: by_term(),
            earliness: by_term(),
            forms: by_term(),
            in_name: by_term(),
            in_queries: by_term(),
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

    /// Reads an item, and the other forms of each zone's first `form_words` words.
    pub fn read(&mut self, item: &Item, index: &NameIndex, form_words: usize) {
        for sums in
            [&mut self.counts, &mut self.earliness, &mut self.forms, &mut self.in_name, &mut self.in_queries]
        {
            sums.clear();
        }
        self.forms_to_find.clear();
        let mut position = 0.0;
        for zone in Zone::ALL {
            self.list_forms(item.zone(zone), form_words, position);
            for word in &item.zone(zone).terms {
                for id in word.iter().filter_map(|term| index.find(term)) {
                    if self.counts.get(id) == 0.0 {
                        add(&mut self.earliness, id, earliness(position));
                    }
                    add(&mut self.counts, id, 1.0);
                    match zone {
                        Zone::Name => add(&mut self.in_name, id, 1.0),
                        Zone::Queries => add(&mut self.in_queries, id, 1.0),
                        Zone::Text => {}
                    }
                }
                position += 1.0;
            }
        }
        for form in &self.forms_to_find {
            index.term_table.prefetch(form.term);
        }
        for form in &self.forms_to_find {
            let Some(id) = index.find(form.term).filter(|&id| self.counts.get(id) == 0.0) else { continue };
            if self.forms.get(id) == 0.0 {
                add(&mut self.earliness, id, earliness(form.position));
            }
            let more = form.share - self.forms.get(id);
            if more > 0.0 {
                add(&mut self.forms, id, more);
            }
        }
    }

    /// How far the item has a term: 1 as it stands, and less in another form.
    #[inline]
    pub fn of(&self, term: u32) -> f32 {
        self.counts.get(term).min(1.0) + self.forms.get(term)
    }

    /// From a half for a term met in passing, up to 1 for one that is early or repeated.
    #[inline]
    pub fn stress(&self, term: u32) -> f32 {
        let count = self.counts.get(term);
        if count == 0.0 {
            return 0.5 * self.forms.get(term);
        }
        0.5 + 0.5 * (self.earliness.get(term) + 1.0 - 1.0 / count.sqrt()).min(1.0)
    }
}
