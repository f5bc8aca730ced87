//! The container of a model file: a JSON description whose [`Array`](super::Array)s are stored
//! flat behind it, so that they are mapped and never parsed.
//!
//! | Bytes | Content (little-endian) |
//! |---|---|
//! | 8 | `LBLPRUNE` |
//! | 8 | format version |
//! | 8 | length of the file |
//! | 8 | length of the description |
//! | | the description, where an array is `[offset, length]` in bytes from the first array |
//! | | the arrays, each starting at a multiple of 64 |
//! | 8 | XXH3-64 of all that comes before |
//!
//! Serde cannot pass context to a field, so the arrays travel through a thread-local while the
//! description is written or read. In return a struct needs only `derive` to be saved.

use crate::{Error, Result};
use bytes::Bytes;
use serde::{Serialize, de::DeserializeOwned};
use std::cell::RefCell;
use std::io::Write;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// The format that this version writes.
pub const VERSION: u64 = 1;
const MAGIC: &[u8; 8] = b"LBLPRUNE";
const HEAD: usize = 32;
const ALIGN: usize = 64;

const _: () = assert!(cfg!(target_endian = "little"), "model files are mapped as little-endian");

thread_local! {
    static SAVING: RefCell<Option<Vec<Bytes>>> = const { RefCell::new(None) };
    static LOADING: RefCell<Option<Bytes>> = const { RefCell::new(None) };
}

fn padded_len(arrays: &[Bytes]) -> usize {
    arrays.iter().map(|array| array.len().next_multiple_of(ALIGN)).sum()
}

pub(super) fn deposit(bytes: &Bytes) -> Option<(usize, usize)> {
    SAVING.with_borrow_mut(|arrays| {
        let arrays = arrays.as_mut()?;
        let place = (padded_len(arrays), bytes.len());
        arrays.push(bytes.clone());
        Some(place)
    })
}

pub(super) fn withdraw((offset, len): (usize, usize)) -> Option<Bytes> {
    LOADING.with_borrow(|arrays| {
        let arrays = arrays.as_ref()?;
        let end = offset.checked_add(len).filter(|&end| end <= arrays.len())?;
        Some(arrays.slice(offset..end))
    })
}

/// Writes `value` as a whole file.
pub fn write(value: &impl Serialize, mut out: impl Write) -> Result<()> {
    SAVING.set(Some(Vec::new()));
    let description = serde_json::to_vec(value);
    let arrays = SAVING.take().unwrap_or_default();
    let description = description.map_err(|error| Error::Model(error.to_string()))?;

    let length = (HEAD + description.len()).next_multiple_of(ALIGN) + padded_len(&arrays) + 8;
    let numbers = [VERSION, length as u64, description.len() as u64];
    let head = [MAGIC, bytemuck::cast_slice(&numbers), &description].concat();
    let mut checksum = Xxh3Default::new();
    for part in std::iter::once(&head[..]).chain(arrays.iter().map(|array| &array[..])) {
        let padding = &[0; ALIGN][..part.len().next_multiple_of(ALIGN) - part.len()];
        for piece in part.chunks(1 << 20).chain([padding]) {
            checksum.update(piece);
            out.write_all(piece)?;
        }
    }
    Ok(out.write_all(&checksum.digest().to_le_bytes())?)
}

/// The checksum of a file's bytes.
pub fn checksum(bytes: &[u8]) -> u64 {
    xxh3_64(bytes)
}

/// Reads what [`write`] wrote. `file` must start at a multiple of 8 in memory.
pub fn read<T: DeserializeOwned>(file: Bytes) -> Result<T> {
    let refuse = |why: &str| Err(Error::Model(why.into()));
    if file.is_empty() || !MAGIC.starts_with(&file[..file.len().min(8)]) {
        return refuse("this is not a labelprune model; make one with `labelprune train`");
    }
    let number = |at: usize| bytemuck::pod_read_unaligned::<u64>(&file[at..at + 8]);
    if file.len() < HEAD + 8 {
        return refuse("the model is cut off; copy it again or train a new one");
    }
    if number(8) > VERSION {
        return refuse(&format!(
            "the model has format version {}, newer than the {VERSION} that this labelprune reads; upgrade labelprune",
            number(8)
        ));
    }
    if number(16) > file.len() as u64 {
        return refuse("the model is cut off; copy it again or train a new one");
    }
    let end = file.len() - 8;
    if checksum(&file[..end]) != number(end) || number(24) > (end - HEAD) as u64 {
        return refuse("the model is damaged: its checksum does not match; copy it again or train a new one");
    }
    let description = &file[HEAD..HEAD + number(24) as usize];
    LOADING.set(Some(file.slice((HEAD + description.len()).next_multiple_of(ALIGN).min(end)..end)));
    let value = serde_json::from_slice(description);
    LOADING.set(None);
    value.map_err(|error| Error::Model(format!("the model is damaged: {error}")))
}

/// Copies bytes to where [`read`] can use them.
pub fn aligned(bytes: &[u8]) -> Bytes {
    struct Words(Vec<u64>, usize);
    impl AsRef<[u8]> for Words {
        fn as_ref(&self) -> &[u8] {
            &bytemuck::cast_slice(&self.0)[..self.1]
        }
    }
    Bytes::from_owner(Words(bytemuck::pod_collect_to_vec(bytes), bytes.len()))
}

/// Maps a file for [`read`].
pub fn map(path: &std::path::Path) -> Result<Bytes> {
    let file = std::fs::File::open(path)?;
    if !file.metadata()?.is_file() {
        return Err(Error::Model("a model must be an ordinary file, such as DIR/model.lp".into()));
    }
    // SAFETY: labelprune replaces a model by renaming a new file over it, so the mapped one never
    // changes. The docs ask the same of other programs.
    Ok(Bytes::from_owner(unsafe { memmap2::Mmap::map(&file)? }))
}

/// Whether `offsets` can cut `len` values into rows.
pub(crate) fn valid_offsets(offsets: &[u64], len: usize) -> bool {
    offsets.first() == Some(&0) && offsets.last() == Some(&(len as u64)) && offsets.is_sorted()
}

/// Implements serde for a type that derives it with `#[serde(remote = "Self")]`, refusing on load
/// any value whose `is_valid` is false. Code can then index by what a file holds.
macro_rules! checked_on_load {
    ($type:ident) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $type::serialize(self, serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Some($type::deserialize(deserializer)?)
                    .filter($type::is_valid)
                    .ok_or_else(|| serde::de::Error::custom(concat!("inconsistent ", stringify!($type))))
            }
        }
    };
}
pub(crate) use checked_on_load;
