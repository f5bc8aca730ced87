//! Files that appear whole or not at all.

use crate::error::{Error, Result};
use labelprune_system::PendingFile;
use same_file::Handle;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf, is_separator};

fn unwritable(path: &Path, cause: io::Error) -> Error {
    Error::System { action: "write", file: path.display().to_string(), cause }
}

fn folder_of(path: &Path) -> Result<&Path> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let missing = || {
        io::Error::new(
            io::ErrorKind::NotFound,
            format!("there is no folder {}; create it first", folder.display()),
        )
    };
    if folder.is_dir() { Ok(folder) } else { Err(unwritable(path, missing())) }
}

/// Makes a folder for outputs, unless it is there. Its parent must exist.
pub fn make_folder(path: &Path) -> Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    folder_of(path)?;
    fs::create_dir(path).map_err(|cause| unwritable(path, cause))
}

/// Whether a path ends in a separator or in `.`, which [`Path`] passes over, or in `..`.
fn names_a_folder(path: &Path) -> bool {
    matches!(path.to_string_lossy().rsplit(is_separator).next(), Some("" | "." | ".."))
}

/// Refuses an output that is the same ordinary file as an input, by whatever name or redirection.
fn refuse_input(output: io::Result<Handle>, name: &Path, inputs: &[&Path]) -> Result<()> {
    let is_file = |handle: &Handle| handle.as_file().metadata().is_ok_and(|metadata| metadata.is_file());
    let Some(output) = output.ok().filter(is_file) else { return Ok(()) };
    let open = |input: &&Path| match input.to_str() {
        Some("-") => Handle::stdin().ok(),
        // Opening a pipe would disturb it.
        _ if input.is_file() => Handle::from_path(input).ok(),
        _ => None,
    };
    if inputs.iter().filter_map(open).any(|input| input == output) {
        return Err(Error::call(format!("{} is also an input; write to another path", name.display())));
    }
    Ok(())
}

enum Target {
    Standard(io::Stdout),
    /// What was written went to the calling program.
    Nowhere(io::Sink),
    /// A pipe or a device, which cannot be replaced.
    Direct(File),
    /// A new file, and the path that it will take.
    Replacing(PendingFile, PathBuf),
}

/// A file being written. Until [`commit`](Self::commit), an earlier file at its path is untouched.
pub struct Output {
    path: PathBuf,
    target: Target,
}

impl Output {
    /// Begins a file, or standard output for `-`. Call it before the work, so that a path that
    /// cannot be written, or is one of the `inputs`, is refused at once.
    pub fn create(path: &Path, inputs: &[&Path]) -> Result<Self> {
        if path == Path::new("-") {
            let path = Path::new("standard output");
            refuse_input(Handle::stdout(), path, inputs)?;
            return Ok(Self { path: path.into(), target: Target::Standard(io::stdout()) });
        }
        let fail = |cause| unwritable(path, cause);
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            let file = File::options().write(true).open(path).map_err(fail)?;
            return Ok(Self { path: path.into(), target: Target::Direct(file) });
        }
        if names_a_folder(path) {
            return Err(Error::call(format!(
                "{} names a folder, but one file is written; add its name",
                path.display()
            )));
        }
        if old.is_some() {
            refuse_input(Handle::from_path(path), path, inputs)?;
        }
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(fail(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only")));
        }
        // Writing through a link must replace its target, not the link.
        let real = match fs::canonicalize(path) {
            Ok(real) => real,
            Err(_) => {
                fs::canonicalize(folder_of(path)?).map_err(fail)?.join(path.file_name().unwrap_or_default())
            }
        };
        if let Some(folder) = inputs.iter().find(|input| {
            input.is_dir() && fs::canonicalize(input).is_ok_and(|input| real.starts_with(input))
        }) {
            return Err(Error::call(format!(
                "{} is within the input {}; write to another path",
                path.display(),
                folder.display()
            )));
        }
        // A name that is too long shows here, and otherwise only when the file takes it.
        match fs::symlink_metadata(&real) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(fail(cause)),
            _ => {}
        }
        let mut pending = PendingFile::create(folder_of(&real)?).map_err(fail)?;
        if let Some(old) = old {
            pending.file().set_permissions(old.permissions()).map_err(fail)?;
        }
        Ok(Self { path: path.into(), target: Target::Replacing(pending, real) })
    }

    pub(crate) fn nowhere() -> Self {
        Self { path: PathBuf::new(), target: Target::Nowhere(io::sink()) }
    }

    /// The path, for messages.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether both would end up at one path.
    pub fn replaces_same_file(&self, other: &Output) -> bool {
        matches!((&self.target, &other.target), (Target::Replacing(.., a), Target::Replacing(.., b)) if a == b)
    }

    /// The error for a failed write to it.
    pub fn failed(&self, cause: io::Error) -> Error {
        unwritable(&self.path, cause)
    }

    /// Writes some text.
    pub fn write_text(&mut self, text: &str) -> Result<()> {
        self.write_all(text.as_bytes()).map_err(|cause| self.failed(cause))
    }

    /// Waits until what was written would survive a power cut.
    pub fn sync(&mut self) -> Result<()> {
        let Target::Replacing(pending, _) = &mut self.target else { return Ok(()) };
        pending.file().sync_all().map_err(|cause| self.failed(cause))
    }

    /// Puts the file in its place.
    pub fn commit(mut self) -> Result<()> {
        self.flush().map_err(|cause| self.failed(cause))?;
        let Target::Replacing(pending, real) = self.target else { return Ok(()) };
        pending.persist(&real).map_err(|cause| unwritable(&self.path, cause))
    }

    fn sink(&mut self) -> &mut dyn Write {
        match &mut self.target {
            Target::Standard(out) => out,
            Target::Nowhere(out) => out,
            Target::Direct(file) => file,
            Target::Replacing(pending, _) => pending.file(),
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink().flush()
    }
}
