//! Names and their ids, looked up by hash.
//!
//! A slot holds a name's 32-bit hash above its id plus one; 0 is a free slot. The hash's top bits
//! pick the slot, so a table grows in one ordered pass without reading a name. A look-up costs
//! three cache misses (slot, offset, bytes), which the batch methods overlap by prefetching.

use super::file::checked_on_load;
use super::{Array, StringList, Strings, prefetch};
use serde::{Deserialize, Serialize};

/// The hash that the tables use. It is saved in models, so it must never change.
#[inline]
pub fn hash(name: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32
}

/// Names per round of prefetching: enough to hide memory latency, few enough to stay in cache.
const BATCH: usize = 64;

#[derive(Clone, Copy)]
struct View<'a> {
    slots: &'a [u64],
    offsets: &'a [u64],
    bytes: &'a [u8],
}

#[inline]
fn home(hash: u32, slots: usize) -> usize {
    ((u64::from(hash) * slots as u64) >> 32) as usize
}

impl View<'_> {
    /// The id of the first name with this hash that `accept`s, or else the free slot reached.
    #[inline(always)]
    fn probe(self, hash: u32, accept: impl Fn(usize) -> bool) -> Result<u32, usize> {
        let mut at = home(hash, self.slots.len());
        loop {
            let slot = self.slots[at];
            if slot == 0 {
                return Err(at);
            }
            if (slot >> 32) as u32 == hash && accept(slot as u32 as usize - 1) {
                return Ok(slot as u32 - 1);
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    #[inline(always)]
    fn find(self, name: &str, hash: u32) -> Result<u32, usize> {
        self.probe(hash, |id| {
            &self.bytes[self.offsets[id] as usize..self.offsets[id + 1] as usize] == name.as_bytes()
        })
    }

    /// Brings into cache what finding names with these hashes will read.
    #[inline]
    fn warm(self, hashes: &[u32]) {
        hashes.iter().for_each(|&hash| prefetch(self.slots, home(hash, self.slots.len())));
        let mut likely = [0; BATCH];
        for (id, &hash) in likely.iter_mut().zip(hashes) {
            *id = self.probe(hash, |_| true).unwrap_or(0) as usize;
            prefetch(self.offsets, *id);
        }
        for &id in &likely[..hashes.len()] {
            let start = self.offsets[id] as usize;
            prefetch(self.bytes, start);
            // `memcmp` reads 32 bytes at a time, even of a shorter name.
            prefetch(self.bytes, start + 31);
        }
    }
}

/// Gives names ids in the order of their first appearance.
#[derive(Clone)]
pub struct NameTable {
    list: StringList,
    slots: Vec<u64>,
}

impl Default for NameTable {
    fn default() -> Self {
        Self { list: StringList::default(), slots: vec![0; 4] }
    }
}

impl NameTable {
    /// The most names that a table takes. Readers refuse input beyond it.
    pub const LIMIT: usize = 2_000_000_000;

    fn view(&self) -> View<'_> {
        View { slots: &self.slots, offsets: &self.list.offsets, bytes: self.list.text.as_bytes() }
    }

    /// The names so far, by id.
    pub fn list(&self) -> &StringList {
        &self.list
    }

    /// The id of `name`, if it has one.
    pub fn find(&self, name: &str) -> Option<u32> {
        self.view().find(name, hash(name)).ok()
    }

    /// The id of `name`, which is added if it is new.
    pub fn intern(&mut self, name: &str) -> u32 {
        self.intern_hashed(name, hash(name))
    }

    #[inline]
    fn intern_hashed(&mut self, name: &str, hash: u32) -> u32 {
        self.view().find(name, hash).unwrap_or_else(|free| {
            self.list.push(name);
            self.slots[free] = u64::from(hash) << 32 | self.list.len() as u64;
            if self.list.len() * 8 > self.slots.len() * 5 {
                self.grow();
            }
            self.list.len() as u32 - 1
        })
    }

    /// Appends to `ids` the id of `name(i)` for each of `hashes`, adding new names.
    pub fn intern_all<'a>(&mut self, hashes: &[u32], name: impl Fn(usize) -> &'a str, ids: &mut Vec<u32>) {
        for (batch, hashes) in hashes.chunks(BATCH).enumerate() {
            self.view().warm(hashes);
            ids.extend(
                hashes.iter().enumerate().map(|(i, &hash)| self.intern_hashed(name(batch * BATCH + i), hash)),
            );
        }
    }

    #[cold]
    fn grow(&mut self) {
        let mut slots = vec![0; self.slots.len() * 2];
        for &slot in self.slots.iter().filter(|&&slot| slot != 0) {
            let mut at = home((slot >> 32) as u32, slots.len());
            while slots[at] != 0 {
                at = (at + 1) & (slots.len() - 1);
            }
            slots[at] = slot;
        }
        self.slots = slots;
    }

    /// The names alone, for when no more look-ups are needed.
    pub fn into_strings(self) -> Strings {
        self.list.into()
    }
}

/// A finished [`NameTable`], which can be saved in a model.
#[derive(Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Names {
    strings: Strings,
    slots: Array<u64>,
}
checked_on_load!(Names);

impl From<NameTable> for Names {
    fn from(table: NameTable) -> Self {
        Self { strings: table.list.into(), slots: table.slots.into() }
    }
}

impl Default for Names {
    fn default() -> Self {
        NameTable::default().into()
    }
}

impl std::ops::Deref for Names {
    type Target = Strings;

    fn deref(&self) -> &Strings {
        &self.strings
    }
}

impl Names {
    fn is_valid(&self) -> bool {
        self.slots.len().is_power_of_two()
            && self.slots.contains(&0)
            && self.slots.iter().all(|&slot| slot == 0 || (1..=self.len()).contains(&(slot as u32 as usize)))
    }

    fn view(&self) -> View<'_> {
        View { slots: &self.slots, offsets: &self.strings.offsets, bytes: &self.strings.bytes }
    }

    /// The id of `name`, if it has one.
    pub fn find(&self, name: &str) -> Option<u32> {
        self.view().find(name, hash(name)).ok()
    }

    /// Calls `found` with the id, if any, of each of `name(0)` to `name(count - 1)`.
    pub fn find_all<'a>(
        &self,
        count: usize,
        name: impl Fn(usize) -> &'a str,
        mut found: impl FnMut(Option<u32>),
    ) {
        let view = self.view();
        let mut hashes = [0; BATCH];
        for start in (0..count).step_by(BATCH) {
            let hashes = &mut hashes[..BATCH.min(count - start)];
            hashes.iter_mut().zip(start..).for_each(|(slot, i)| *slot = hash(name(i)));
            view.warm(hashes);
            hashes.iter().zip(start..).for_each(|(&hash, i)| found(view.find(name(i), hash).ok()));
        }
    }

    /// Whether both are clones of one table, so that their ids agree.
    pub fn is_clone_of(&self, other: &Names) -> bool {
        std::ptr::eq(self.slots.as_ptr(), other.slots.as_ptr())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn ids_follow_first_appearance(names in prop::collection::vec("[a-cé]{0,4}", 0..400)) {
            let mut plain: Vec<&String> = Vec::new();
            let expected: Vec<u32> = names.iter().map(|name| {
                plain.iter().position(|seen| *seen == name).unwrap_or_else(|| {
                    plain.push(name);
                    plain.len() - 1
                }) as u32
            }).collect();

            let (mut table, mut ids) = (NameTable::default(), Vec::new());
            table.intern_all(&names.iter().map(|name| hash(name)).collect::<Vec<_>>(), |i| &names[i], &mut ids);
            prop_assert_eq!(&ids, &expected);

            let (table, mut found) = (Names::from(table), Vec::new());
            table.find_all(names.len(), |i| &names[i], |id| found.extend(id));
            prop_assert_eq!(found, expected);
            prop_assert_eq!(table.find("absent"), None);
        }
    }
}
