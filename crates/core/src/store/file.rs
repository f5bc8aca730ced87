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
use bytemuck::{Pod, Zeroable};
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::path::Path;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// The format that this version writes.
pub const VERSION: u64 = 2;
const MAGIC: &[u8; 8] = b"LBLPRUNE";
const ALIGN: usize = 64;
const ALTERED: &str = "the model is damaged: its checksum does not match; copy it again or train a new one";
const CHECKSUM: usize = size_of::<u64>();
/// Bytes that are summed and then written, while they are still in cache.
const PIECE: usize = 1 << 20;
const CUT_OFF: &str = "the model is cut off; copy it again or train a new one";

const _: () = assert!(cfg!(target_endian = "little"), "model files are mapped as little-endian");

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Head {
    magic: [u8; 8],
    version: u64,
    file_len: u64,
    description_len: u64,
}

/// Where an array lies, in bytes from the first: its offset and its length.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Span(usize, usize);

/// The arrays of the description that is being written or read.
#[derive(Default)]
struct Arrays {
    /// Those of the file that is read.
    mapped: Bytes,
    /// Those that follow: all when writing, and when reading any that a migration makes.
    added: Vec<Bytes>,
}

thread_local! {
    static ARRAYS: RefCell<Option<Arrays>> = const { RefCell::new(None) };
}

fn padded(len: usize) -> usize {
    len.next_multiple_of(ALIGN)
}

impl Arrays {
    fn added_with_offsets(&self) -> impl Iterator<Item = (usize, &Bytes)> {
        self.added.iter().scan(padded(self.mapped.len()), |end, array| {
            *end += padded(array.len());
            Some((*end - padded(array.len()), array))
        })
    }

    fn end(&self) -> usize {
        padded(self.mapped.len()) + self.added.iter().map(|array| padded(array.len())).sum::<usize>()
    }

    /// An array that several parts of a model share is stored once.
    fn add(&mut self, bytes: &Bytes) -> Span {
        let is_same = |array: &Bytes| !bytes.is_empty() && std::ptr::eq(&**array, &**bytes);
        if let Some((offset, _)) = self.added_with_offsets().find(|(_, array)| is_same(array)) {
            return Span(offset, bytes.len());
        }
        let span = Span(self.end(), bytes.len());
        self.added.push(bytes.clone());
        span
    }

    fn get(&self, Span(offset, len): Span) -> Option<Bytes> {
        let end = offset.checked_add(len)?;
        if end <= self.mapped.len() {
            return Some(self.mapped.slice(offset..end));
        }
        let found = self.added_with_offsets().find(|&(own, array)| own == offset && array.len() == len);
        found.map(|(_, array)| array.clone())
    }

    /// Lends itself to the arrays that `work` serialises or deserialises.
    fn lend<T>(&mut self, work: impl FnOnce() -> T) -> T {
        ARRAYS.set(Some(std::mem::take(self)));
        let result = work();
        *self = ARRAYS.take().unwrap_or_default();
        result
    }
}

pub(super) fn deposit(bytes: &Bytes) -> Option<Span> {
    ARRAYS.with_borrow_mut(|arrays| Some(arrays.as_mut()?.add(bytes)))
}

pub(super) fn withdraw(span: Span) -> Option<Bytes> {
    ARRAYS.with_borrow(|arrays| arrays.as_ref()?.get(span))
}

/// Writes `value` as a whole file.
pub fn write(value: &impl Serialize, mut out: impl Write) -> Result<()> {
    let mut arrays = Arrays::default();
    let description =
        arrays.lend(|| serde_json::to_vec(value)).map_err(|error| Error::Model(error.to_string()))?;
    let head = Head {
        magic: *MAGIC,
        version: VERSION,
        file_len: (padded(size_of::<Head>() + description.len()) + arrays.end() + CHECKSUM) as u64,
        description_len: description.len() as u64,
    };
    let start = [bytemuck::bytes_of(&head), &description].concat();
    let mut checksum = Xxh3Default::new();
    for part in std::iter::once(&start[..]).chain(arrays.added.iter().map(|array| &array[..])) {
        let padding = &[0; ALIGN][..padded(part.len()) - part.len()];
        for piece in part.chunks(PIECE).chain([padding]) {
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

/// The head of a file that is whole and not too new.
fn checked_head(file: &[u8]) -> Result<Head, String> {
    if file.is_empty() || !MAGIC.starts_with(&file[..file.len().min(MAGIC.len())]) {
        return Err("this is not a labelprune model; make one with `labelprune train`".into());
    }
    let (summed, _) = file.split_last_chunk::<CHECKSUM>().ok_or(CUT_OFF)?;
    let (head, rest) = summed.split_at_checked(size_of::<Head>()).ok_or(CUT_OFF)?;
    let head: Head = bytemuck::pod_read_unaligned(head);
    if head.version > VERSION {
        return Err(format!(
            "the model has format version {}, newer than the {VERSION} that this labelprune reads; upgrade labelprune",
            head.version
        ));
    }
    if head.file_len > file.len() as u64 {
        return Err(CUT_OFF.into());
    }
    if head.description_len > rest.len() as u64 {
        return Err(ALTERED.into());
    }
    Ok(head)
}

/// Reads what [`write`] wrote, in any version. `parse` gets the version and the description. `file`
/// must start at a multiple of 64 in memory.
pub fn read<T>(file: Bytes, parse: impl FnOnce(u64, &[u8]) -> serde_json::Result<T>) -> Result<T> {
    let head = checked_head(&file).map_err(Error::Model)?;
    let description_end = size_of::<Head>() + head.description_len as usize;
    let arrays_end = file.len() - CHECKSUM;
    let mut arrays =
        Arrays { mapped: file.slice(padded(description_end).min(arrays_end)..arrays_end), added: Vec::new() };
    // Parsing trusts nothing, so it need not wait for the checksum.
    let (summed, sum) = file.split_at(arrays_end);
    let mut is_intact = false;
    let value = std::thread::scope(|scope| {
        scope.spawn(|| is_intact = checksum(summed).to_le_bytes() == sum);
        arrays.lend(|| parse(head.version, &file[size_of::<Head>()..description_end]))
    });
    if !is_intact {
        return Err(Error::Model(ALTERED.into()));
    }
    value.map_err(|error| Error::Model(format!("the model is damaged: {error}")))
}

/// Copies `len` bytes to where [`read`] can use them. Memory that is mapped starts at a page, and its lack
/// is an error rather than the end of the process.
pub fn aligned(mut source: impl Read, len: usize) -> Result<Bytes> {
    let mut memory = memmap2::MmapMut::map_anon(len)?;
    match source.read_exact(&mut memory) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Err(Error::Model(CUT_OFF.into())),
        Err(error) => Err(error.into()),
        Ok(()) => Ok(Bytes::from_owner(memory)),
    }
}

fn open(path: &Path) -> Result<File> {
    let file = File::open(path)?;
    if !file.metadata()?.is_file() {
        return Err(Error::Model("a model must be an ordinary file, such as DIR/model.lp".into()));
    }
    Ok(file)
}

/// Copies a file for [`read`].
pub fn copy(path: &Path) -> Result<Bytes> {
    let file = open(path)?;
    aligned(&file, file.metadata()?.len() as usize)
}

/// Maps a file for [`read`].
pub fn map(path: &Path) -> Result<Bytes> {
    let file = open(path)?;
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
