//! Names and their ids, looked up by hash.
//!
//! A slot holds a name's 32-bit hash above its id plus one; 0 is a free slot. The hash's top bits
//! pick the slot, so a table grows in one ordered pass without reading a name. A look-up costs
//! three cache misses (slot, offset, bytes), which [`NameTable::intern_all`] starts a few names ahead.

use super::{StringList, Strings, prefetch, prefetch_ends};

/// The hash that the tables use.
#[inline]
pub fn hash(name: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32
}

/// Names between one step of a look-up's prefetching and the next: enough to hide memory latency.
const LOOK_AHEAD: usize = 16;
/// `memcmp` reads this many bytes at a time, even of a shorter name.
const COMPARED_BYTES: usize = 32;
/// A power of two, with a slot still free when the table first grows.
const FIRST_SLOTS: usize = 4;
/// The table doubles when more eighths of it are full, past which probes grow long.
const FULL_EIGHTHS: usize = 5;
const FREE: u64 = 0;

#[inline(always)]
fn slot_of(hash: u32, id: u32) -> u64 {
    u64::from(hash) << 32 | (u64::from(id) + 1)
}

#[inline(always)]
fn hash_in(slot: u64) -> u32 {
    (slot >> 32) as u32
}

#[inline(always)]
fn id_in(slot: u64) -> u32 {
    (slot as u32).wrapping_sub(1)
}

/// What a look-up reads.
#[derive(Clone, Copy)]
struct View<'a> {
    slots: &'a [u64],
    offsets: &'a [u64],
    bytes: &'a [u8],
}

/// The index at which probing for a hash starts.
#[inline]
fn home(hash: u32, slots: usize) -> usize {
    ((u64::from(hash) * slots as u64) >> 32) as usize
}

impl View<'_> {
    /// The id of the first name with this hash that `accept`s, or else the free slot reached.
    #[inline(always)]
    fn probe(self, hash: u32, accept: impl Fn(usize) -> bool) -> Result<u32, usize> {
        let mut index = home(hash, self.slots.len());
        loop {
            let slot = self.slots[index];
            if slot == FREE {
                return Err(index);
            }
            if hash_in(slot) == hash && accept(id_in(slot) as usize) {
                return Ok(id_in(slot));
            }
            index = (index + 1) & (self.slots.len() - 1);
        }
    }

    #[inline(always)]
    fn find(self, name: &str, hash: u32) -> Result<u32, usize> {
        self.probe(hash, |id| {
            &self.bytes[self.offsets[id] as usize..self.offsets[id + 1] as usize] == name.as_bytes()
        })
    }

    /// Takes three of the names that are `coming` one step further into the cache. `likely` is the id that this
    /// found [`LOOK_AHEAD`] names ago, and becomes the next.
    #[inline(always)]
    fn warm(self, coming: &[u32], likely: &mut usize) {
        let Some(&far) = coming.get(3 * LOOK_AHEAD) else { return };
        prefetch(self.slots, home(far, self.slots.len()));

        let start = self.offsets[*likely] as usize;
        prefetch_ends(self.bytes, start..start + COMPARED_BYTES - 1);

        *likely = self.probe(coming[2 * LOOK_AHEAD], |_| true).unwrap_or(0) as usize;
        prefetch_ends(self.offsets, *likely..*likely + 1);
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
        Self { list: StringList::default(), slots: vec![FREE; FIRST_SLOTS] }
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
        let free = match self.view().find(name, hash) {
            Ok(id) => return id,
            Err(free) => free,
        };
        let id = self.list.len() as u32;
        self.list.push(name);
        self.slots[free] = slot_of(hash, id);
        if self.list.len() * 8 > self.slots.len() * FULL_EIGHTHS {
            self.grow();
        }
        id
    }

    /// Appends to `ids` the id of `name(i)` for each of `hashes`, adding new names.
    pub fn intern_all<'a>(&mut self, hashes: &[u32], name: impl Fn(usize) -> &'a str, ids: &mut Vec<u32>) {
        ids.reserve(hashes.len());
        let mut likely = [0; LOOK_AHEAD];
        for (index, &hash) in hashes.iter().enumerate() {
            self.view().warm(&hashes[index..], &mut likely[index % LOOK_AHEAD]);
            ids.push(self.intern_hashed(name(index), hash));
        }
    }

    #[cold]
    fn grow(&mut self) {
        let mut slots = vec![FREE; self.slots.len() * 2];
        for &slot in self.slots.iter().filter(|&&slot| slot != FREE) {
            let mut index = home(hash_in(slot), slots.len());
            while slots[index] != FREE {
                index = (index + 1) & (slots.len() - 1);
            }
            slots[index] = slot;
        }
        self.slots = slots;
    }

    /// The names alone, for when no more look-ups are needed.
    pub fn into_strings(self) -> Strings {
        self.list.into()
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

            let mut table = NameTable::default();
            let mut ids = Vec::new();
            table.intern_all(&names.iter().map(|name| hash(name)).collect::<Vec<_>>(), |i| &names[i], &mut ids);
            prop_assert_eq!(&ids, &expected);

            let found: Vec<_> = names.iter().filter_map(|name| table.find(name)).collect();
            prop_assert_eq!(found, expected);
            prop_assert_eq!(table.find("absent"), None);
        }
    }
}
