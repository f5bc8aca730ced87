//! Keeps vectors on disk, by their encoder and a hash of their text.
//!
//! Each file is written once and appears only when whole, so any number of runs can share the folder with no lock.
//! It holds the keys of its vectors, and then for each a checksum, its scaling and its bytes. A cache that
//! cannot be read or written only costs time, so its failures are passed over.

use crate::home::{self, variable};
use labelprune_core::dense::{Scaling, Vector, padded};
use labelprune_core::encoder::{Encoder, TextKey, VectorCache};
use labelprune_system::PendingFile;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Room for five million vectors of 384 numbers.
const MEGABYTES: u64 = 2048;
/// A file counts as at least this share of the room, which bounds the number that a run must open.
const MOST_FILES: u64 = 8192;
const EXTENSION: &str = "vectors";
const KEY: usize = size_of::<TextKey>();
const CHECKSUM: usize = size_of::<u64>();
const SCALING: usize = size_of::<Scaling>();

/// The cache on this machine.
pub struct DiskCache {
    /// None if it is turned off.
    folder: Option<PathBuf>,
    /// The bytes that it may take.
    room: u64,
}

fn prefix(encoder: &Encoder) -> String {
    format!("{:016x}-", encoder.fingerprint)
}

fn checksum(key: TextKey, content: &[u8]) -> [u8; CHECKSUM] {
    xxh3_64_with_seed(content, key as u64).to_le_bytes()
}

/// Our own files in a folder.
fn files(folder: &Path) -> impl Iterator<Item = fs::DirEntry> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.path().extension().is_some_and(|extension| extension == EXTENSION))
}

fn recall_from(
    path: &Path,
    length: usize,
    is_wanted: &dyn Fn(TextKey) -> bool,
    found: &mut dyn FnMut(TextKey, Vector),
) -> io::Result<()> {
    let record_size = CHECKSUM + SCALING + padded(length);
    let mut file = File::options().read(true).append(true).open(path)?;
    let count = file.metadata()?.len() as usize / (KEY + record_size);
    let mut keys: Vec<TextKey> = vec![0; count];
    file.read_exact(bytemuck::cast_slice_mut(&mut keys))?;
    if !keys.iter().copied().any(is_wanted) {
        return Ok(());
    }
    let mut records = vec![0; count * record_size];
    file.read_exact(&mut records)?;
    for (key, record) in keys.into_iter().zip(records.chunks_exact(record_size)) {
        let (sum, content) = record.split_at(CHECKSUM);
        let (scaling, bytes) = content.split_at(SCALING);
        if is_wanted(key) && sum == checksum(key, content) {
            found(key, Vector { bytes, scaling: bytemuck::pod_read_unaligned(scaling) });
        }
    }
    // What was used last is removed last.
    file.set_modified(SystemTime::now())
}

fn write(folder: &Path, encoder: &Encoder, vectors: &[(TextKey, Vector)]) -> io::Result<()> {
    let mut bytes: Vec<u8> = vectors.iter().flat_map(|(key, _)| key.to_ne_bytes()).collect();
    for (key, vector) in vectors {
        let content = [bytemuck::bytes_of(&vector.scaling), vector.bytes].concat();
        bytes.extend(checksum(*key, &content));
        bytes.extend(content);
    }
    home::make_private(folder)?;
    let mut pending = PendingFile::private(folder)?;
    pending.file().write_all(&bytes)?;
    let name = format!("{}{:016x}.{EXTENSION}", prefix(encoder), xxh3_64_with_seed(&bytes, 0));
    pending.persist(&folder.join(name))
}

impl DiskCache {
    /// The cache that `LABELPRUNE_CACHE` and `LABELPRUNE_CACHE_MB` describe.
    pub fn of_user() -> Self {
        let megabytes =
            variable("LABELPRUNE_CACHE_MB").and_then(|text| text.trim().parse().ok()).unwrap_or(MEGABYTES);
        Self { folder: home::cache("vectors"), room: megabytes.saturating_mul(1 << 20) }
    }

    /// Removes the files that were used longest ago, until the rest fit.
    fn trim(&self, folder: &Path) {
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        };
        let mut all: Vec<_> = files(folder).filter_map(describe).collect();
        all.sort_unstable();
        let mut taken = 0;
        for (_, size, path) in all.into_iter().rev() {
            taken += size.max(self.room / MOST_FILES);
            if taken > self.room {
                _ = fs::remove_file(path);
            }
        }
    }
}

impl VectorCache for DiskCache {
    fn recall(
        &self,
        encoder: &Encoder,
        is_wanted: &dyn Fn(TextKey) -> bool,
        found: &mut dyn FnMut(TextKey, Vector),
    ) {
        let prefix = prefix(encoder);
        let all = self.folder.iter().flat_map(|folder| files(folder));
        for entry in all.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix)) {
            _ = recall_from(&entry.path(), encoder.length(), is_wanted, found);
        }
    }

    fn keep(&self, encoder: &Encoder, vectors: &[(TextKey, Vector)]) {
        if let Some(folder) = &self.folder {
            _ = write(folder, encoder, vectors);
            self.trim(folder);
        }
    }
}
