//! Gives terms ids.
//!
//! A slot holds 40 bits of a term's hash above its id plus one; 0 is a free slot. No text is kept,
//! so a look-up is one cache miss, and a model does not spell out its training texts' words. Two
//! terms in a million million are confused, which does a classifier no harm.

use super::Term;
use crate::store::file::checked_on_load;
use crate::store::{Array, prefetch};
use serde::{Deserialize, Serialize};

const ID: u64 = (1 << 24) - 1;

#[inline]
fn home(slots: &[u64], term: Term) -> usize {
    (((term >> 32) * slots.len() as u64) >> 32) as usize
}

/// The term's id, or else the free slot reached.
#[inline]
fn probe(slots: &[u64], term: Term) -> Result<u32, usize> {
    let mut at = home(slots, term);
    loop {
        match slots[at] {
            0 => return Err(at),
            slot if (slot ^ term) & !ID == 0 => return Ok((slot & ID) as u32 - 1),
            _ => at = (at + 1) & (slots.len() - 1),
        }
    }
}

/// Counts the texts that have each term.
pub struct VocabularyBuilder {
    slots: Vec<u64>,
    texts: Vec<u32>,
}

impl Default for VocabularyBuilder {
    fn default() -> Self {
        Self { slots: vec![0; 4], texts: Vec::new() }
    }
}

impl VocabularyBuilder {
    /// Counts one text for each of `terms`.
    pub fn count(&mut self, terms: &[Term]) {
        for (index, &term) in terms.iter().enumerate() {
            prefetch(&self.slots, home(&self.slots, *terms.get(index + 16).unwrap_or(&0)));
            self.add(term);
        }
    }

    /// Counts one text for a term, and returns its id. Past 16 million terms, new ones are left out:
    /// those that come so late are rare.
    #[inline]
    pub fn add(&mut self, term: Term) -> Option<u32> {
        let id = match probe(&self.slots, term) {
            Ok(id) => id,
            Err(_) if self.texts.len() as u64 == ID => return None,
            Err(free) => {
                self.texts.push(0);
                self.slots[free] = term & !ID | self.texts.len() as u64;
                if self.texts.len() * 4 > self.slots.len() * 3 {
                    self.grow();
                }
                self.texts.len() as u32 - 1
            }
        };
        self.texts[id as usize] += 1;
        Some(id)
    }

    #[cold]
    fn grow(&mut self) {
        let mut slots = vec![0; self.slots.len() * 2];
        for &slot in self.slots.iter().filter(|&&slot| slot != 0) {
            if let Err(free) = probe(&slots, slot) {
                slots[free] = slot;
            }
        }
        self.slots = slots;
    }

    /// The vocabulary, and the number of texts that have each of its terms.
    pub fn finish(self) -> (Vocabulary, Vec<u32>) {
        (Vocabulary { slots: self.slots.into() }, self.texts)
    }
}

/// The ids of terms.
#[derive(Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Vocabulary {
    slots: Array<u64>,
}
checked_on_load!(Vocabulary);

impl Vocabulary {
    fn is_valid(&self) -> bool {
        self.slots.len().is_power_of_two()
            && self.slots.contains(&0)
            && self.slots.iter().all(|&slot| slot == 0 || slot & ID != 0)
    }

    /// Starts loading what finding `term` will read.
    #[inline]
    pub fn prefetch(&self, term: Term) {
        prefetch(&self.slots, home(&self.slots, term));
    }

    /// The id of `term`, if it has one.
    #[inline]
    pub fn find(&self, term: Term) -> Option<u32> {
        probe(&self.slots, term).ok()
    }
}
