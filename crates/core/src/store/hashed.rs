//! The ids of names that are not kept, so that a model does not spell out what people searched for.
//!
//! Two names in ten million million million share a hash. Whoever guesses a name can still test it.

use super::array::Array;
use super::file::checked_on_load;
use super::prefetch::prefetch;
use super::strings::Strings;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

const FREE: u32 = 0;
/// How many names ahead their slots start to load.
const LOOK_AHEAD: usize = 16;
/// Names that one thread looks up at a time.
const NAMES_A_TASK: usize = 1 << 14;

/// A table from names to ids.
#[derive(Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct HashedNames {
    /// By id.
    hashes: Array<u64>,
    /// Ids plus 1, at or after the slot that their hash picks. Half are free.
    slots: Array<u32>,
}
checked_on_load!(HashedNames);

#[inline]
fn home(hash: u64, slots: &[u32]) -> usize {
    (((hash >> 32) * slots.len() as u64) >> 32) as usize
}

/// The slots to try for a hash, in order.
#[inline]
fn probes(hash: u64, slots: &[u32]) -> impl Iterator<Item = usize> + use<> {
    (home(hash, slots)..slots.len()).chain(0..slots.len())
}

fn hashes_of(names: &Strings, ids: std::ops::Range<usize>) -> Vec<u64> {
    ids.into_par_iter().with_min_len(NAMES_A_TASK).map(|id| xxh3_64(names.get(id).as_bytes())).collect()
}

impl HashedNames {
    /// The table of the first `count` of some distinct names.
    pub fn new(names: &Strings, count: usize) -> Self {
        let hashes = hashes_of(names, 0..count);
        let mut slots = vec![FREE; 2 * count + 1];
        for (id, &hash) in hashes.iter().enumerate() {
            if let Some(&ahead) = hashes.get(id + LOOK_AHEAD) {
                prefetch(&slots, home(ahead, &slots));
            }
            let free =
                probes(hash, &slots).find(|&slot| slots[slot] == FREE).expect("half the slots are free");
            slots[free] = id as u32 + 1;
        }
        Self { hashes: hashes.into(), slots: slots.into() }
    }

    fn is_valid(&self) -> bool {
        self.slots.contains(&FREE) && self.slots.iter().all(|&slot| slot as usize <= self.len())
    }

    /// The number of names.
    pub fn len(&self) -> usize {
        self.hashes.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    fn find_hash(&self, hash: u64) -> Option<u32> {
        let (slots, hashes) = (&*self.slots, &*self.hashes);
        probes(hash, slots)
            .map_while(|slot| slots[slot].checked_sub(1))
            .find(|&id| hashes[id as usize] == hash)
    }

    fn find_some(&self, names: &Strings, first: usize, ids: &mut [Option<u32>]) {
        let hashes: Vec<u64> =
            (first..first + ids.len()).map(|name| xxh3_64(names.get(name).as_bytes())).collect();
        for (index, id) in ids.iter_mut().enumerate() {
            if let Some(&far) = hashes.get(index + 2 * LOOK_AHEAD) {
                prefetch(&self.slots, home(far, &self.slots));
                let likely = self.slots[home(hashes[index + LOOK_AHEAD], &self.slots)];
                prefetch(&self.hashes, (likely as usize).wrapping_sub(1));
            }
            *id = self.find_hash(hashes[index]);
        }
    }

    /// The id of each of `names`, if it has one. A few are found on the calling thread.
    pub fn find_all(&self, names: &Strings) -> Vec<Option<u32>> {
        let mut ids = vec![None; names.len()];
        let tasks = ids.par_chunks_mut(NAMES_A_TASK).enumerate();
        tasks.for_each(|(task, ids)| self.find_some(names, task * NAMES_A_TASK, ids));
        ids
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_names_are_found_and_no_others() {
        let names: Strings = (0..3000).map(|number| format!("query {number}")).collect();
        for count in [0, 1, 2000] {
            let expected: Vec<_> = (0..3000).map(|id| (id < count).then_some(id)).collect();
            assert_eq!(HashedNames::new(&names, count as usize).find_all(&names), expected);
        }
    }
}
