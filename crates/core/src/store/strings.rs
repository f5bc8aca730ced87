//! Many strings in one allocation.

use super::file::{checked_on_load, valid_offsets};
use super::{Array, prefetch};
use serde::{Deserialize, Serialize};

/// A second prefetch this many bytes into a string covers a typical name that crosses a cache line.
const PREFETCH_REACH: usize = 24;

/// A growing list of strings.
#[derive(Clone)]
pub struct StringList {
    pub(super) text: String,
    pub(super) offsets: Vec<u64>,
}

impl Default for StringList {
    fn default() -> Self {
        Self { text: String::new(), offsets: vec![0] }
    }
}

impl StringList {
    /// Makes room for more strings, of `bytes` bytes in all.
    pub fn reserve(&mut self, strings: usize, bytes: usize) {
        self.offsets.reserve(strings);
        self.text.reserve(bytes);
    }

    /// Adds a string at the end.
    #[inline]
    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.offsets.push(self.text.len() as u64);
    }

    /// The number of strings.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The string at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[self.offsets[index] as usize..self.offsets[index + 1] as usize]
    }
}

/// A fixed list of strings that can be saved in a model.
#[derive(Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Strings {
    pub(super) bytes: Array<u8>,
    pub(super) offsets: Array<u64>,
}
checked_on_load!(Strings);

impl Strings {
    fn is_valid(&self) -> bool {
        valid_offsets(&self.offsets, self.bytes.len())
            && str::from_utf8(&self.bytes)
                .is_ok_and(|text| self.offsets.iter().all(|&offset| text.is_char_boundary(offset as usize)))
    }

    /// The number of strings.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The string at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let bytes = &self.bytes[self.offsets[index] as usize..self.offsets[index + 1] as usize];
        // SAFETY: a value comes from a `StringList` or has passed `is_valid`, so its bytes are UTF-8
        // and its offsets are character boundaries. Checking again would slow every row written.
        unsafe { str::from_utf8_unchecked(bytes) }
    }

    /// The length of all its strings together.
    pub fn bytes(&self) -> usize {
        self.bytes.len()
    }

    /// Whether both are clones of one list.
    pub fn is_clone_of(&self, other: &Strings) -> bool {
        std::ptr::eq(self.offsets.as_ptr(), other.offsets.as_ptr())
    }

    /// Starts loading the strings that `wanted`'s ids name, so that their cache misses overlap.
    #[inline]
    pub fn prefetch(&self, wanted: impl Iterator<Item = u32> + Clone) {
        let offsets = &*self.offsets;
        let bytes = &*self.bytes;
        for id in wanted.clone() {
            prefetch(offsets, id as usize);
        }
        for start in wanted.filter_map(|id| offsets.get(id as usize)) {
            prefetch(bytes, *start as usize);
            prefetch(bytes, *start as usize + PREFETCH_REACH);
        }
    }

    /// The strings in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl Default for Strings {
    fn default() -> Self {
        StringList::default().into()
    }
}

impl From<StringList> for Strings {
    fn from(list: StringList) -> Self {
        Self { bytes: list.text.into_bytes().into(), offsets: list.offsets.into() }
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut list = StringList::default();
        for string in strings {
            list.push(string.as_ref());
        }
        list.into()
    }
}
