//! A file that appears whole or not at all, however its process ends.
//!
//! Where it can, it has no name until it is whole. Elsewhere it has a hidden one and is locked. The lock
//! ends with the process, which tells a later run that the file was abandoned.

use crate::unnamed;
use std::fs::{self, DirEntry, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;
use tempfile::{NamedTempFile, TempPath};

const PREFIX: &str = ".labelprune-";
const SUFFIX: &str = ".part";
/// A file that is younger may be about to be locked.
const GRACE: Duration = Duration::from_secs(60);

/// The hidden files of this process, for [`remove_unfinished`].
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Removes the hidden files of a process that is ending where no destructor will run. It never waits.
pub fn remove_unfinished() {
    let Ok(paths) = UNFINISHED.try_lock() else { return };
    for path in paths.iter() {
        _ = fs::remove_file(path);
    }
}

fn is_abandoned(entry: &DirEntry) -> io::Result<bool> {
    let is_hidden = |name: &str| name.starts_with(PREFIX) && name.ends_with(SUFFIX);
    if !entry.file_name().to_str().is_some_and(is_hidden) {
        return Ok(false);
    }
    let metadata = entry.metadata()?;
    let is_old = metadata.modified()?.elapsed().is_ok_and(|age| age > GRACE);
    Ok(metadata.is_file() && is_old && File::options().write(true).open(entry.path())?.try_lock().is_ok())
}

/// Removes what killed runs left in a folder. What cannot be removed harms no work, so it is passed over.
fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_abandoned(&entry).unwrap_or(false) {
            _ = fs::remove_file(entry.path());
        }
    }
}

/// Has `make` put a file at a new hidden name.
fn hidden<T>(folder: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
    let made = tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).make_in(folder, make)?;
    if let Ok(mut unfinished) = UNFINISHED.lock() {
        unfinished.retain(|path| path.exists());
        unfinished.push(made.path().into());
    }
    Ok(made)
}

/// A file being written, with the user's usual permissions.
pub struct PendingFile {
    file: File,
    folder: PathBuf,
    hidden_name: Option<TempPath>,
}

impl PendingFile {
    /// Begins one in `folder`.
    pub fn create(folder: &Path) -> io::Result<Self> {
        sweep(folder);
        match unnamed::create(folder) {
            Some(file) => Ok(Self::locked(file, folder, None)),
            None => Self::with_hidden_name(folder),
        }
    }

    /// The same, for its owner alone to read.
    pub fn private(folder: &Path) -> io::Result<Self> {
        let pending = Self::create(folder)?;
        // Some file systems have no permissions to set.
        #[cfg(unix)]
        let _ = pending.file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600));
        Ok(pending)
    }

    fn with_hidden_name(folder: &Path) -> io::Result<Self> {
        let (file, name) = hidden(folder, |path| File::create_new(path))?.into_parts();
        Ok(Self::locked(file, folder, Some(name)))
    }

    fn locked(file: File, folder: &Path, hidden_name: Option<TempPath>) -> Self {
        // Where there are no locks, a sweep gets none either, and leaves the file alone.
        _ = file.try_lock();
        Self { file, folder: folder.into(), hidden_name }
    }

    /// What to write to.
    pub fn file(&mut self) -> &mut File {
        &mut self.file
    }

    /// Puts it at `path`, which lies in its folder, in place of any file there.
    pub fn persist(self, path: &Path) -> io::Result<()> {
        let hidden_name = match self.hidden_name {
            Some(name) => name,
            None => match unnamed::link(&self.file, path) {
                // Only a renaming replaces a file in one step.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    hidden(&self.folder, |name| unnamed::link(&self.file, name))?.into_temp_path()
                }
                linked => return linked,
            },
        };
        Ok(hidden_name.persist(path)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;
    use std::time::SystemTime;

    fn count(folder: &Path) -> usize {
        fs::read_dir(folder).unwrap().count()
    }

    #[test]
    fn either_kind_replaces_a_file_only_when_it_is_whole() {
        for begin in [PendingFile::create, PendingFile::with_hidden_name] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("out");
            for content in ["first", "second"] {
                let before = fs::read(&path).ok();
                let mut pending = begin(folder.path()).unwrap();
                pending.file().write_all(content.as_bytes()).unwrap();
                assert_eq!(fs::read(&path).ok(), before);
                pending.persist(&path).unwrap();
                assert_eq!(fs::read_to_string(&path).unwrap(), content);
            }
            drop(begin(folder.path()).unwrap());
            assert_eq!(count(folder.path()), 1);
        }
    }

    #[test]
    fn a_later_run_removes_only_what_was_abandoned() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let long_ago = SystemTime::now() - 2 * GRACE;
        for name in [".labelprune-killed.part", ".labelprune-notes", "own.part"] {
            File::create(path(name)).unwrap().set_modified(long_ago).unwrap();
        }
        File::create(path(".labelprune-young.part")).unwrap();
        let mut running = PendingFile::with_hidden_name(folder.path()).unwrap();
        running.file().set_modified(long_ago).unwrap();

        drop(PendingFile::create(folder.path()).unwrap());
        assert!(!path(".labelprune-killed.part").exists());
        assert_eq!(count(folder.path()), 4);
        running.persist(&path("out")).unwrap();
    }
}
