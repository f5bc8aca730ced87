//! Files that appear whole or not at all.

use crate::error::{Error, Result};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use tempfile::TempPath;

/// The temporary files of all outputs begun, for [`remove_unfinished`].
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Removes the temporary files of unfinished outputs. It is for a process that a signal is ending,
/// where no destructor will run.
pub fn remove_unfinished() {
    UNFINISHED.lock().iter().flat_map(|paths| paths.iter()).for_each(|path| _ = fs::remove_file(path));
}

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

enum Target {
    Standard(io::Stdout),
    /// What was written went to the calling program.
    Nowhere(io::Sink),
    /// A pipe or a device, which cannot be replaced.
    Direct(File),
    /// A temporary file, and the path that it will take.
    Replacing(File, TempPath, PathBuf),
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
            return Ok(Self { path: "standard output".into(), target: Target::Standard(io::stdout()) });
        }
        let fail = |cause| unwritable(path, cause);
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            let file = File::options().write(true).open(path).map_err(fail)?;
            return Ok(Self { path: path.into(), target: Target::Direct(file) });
        }
        if inputs.iter().any(|input| input.is_file() && same_file::is_same_file(input, path).unwrap_or(false))
        {
            return Err(Error::call(format!("{} is also an input; write to another path", path.display())));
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
        // Opening the file ourselves gives it the user's usual permissions rather than owner-only ones.
        let temporary = tempfile::Builder::new()
            .prefix(".labelprune-")
            .make_in(folder_of(&real)?, |path| File::create_new(path));
        let (file, temporary) = temporary.map_err(fail)?.into_parts();
        old.map_or(Ok(()), |old| file.set_permissions(old.permissions())).map_err(fail)?;
        if let Ok(mut unfinished) = UNFINISHED.lock() {
            unfinished.retain(|path| path.exists());
            unfinished.push(temporary.to_path_buf());
        }
        Ok(Self { path: path.into(), target: Target::Replacing(file, temporary, real) })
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
    pub fn sync(&self) -> Result<()> {
        let Target::Replacing(file, ..) = &self.target else { return Ok(()) };
        file.sync_all().map_err(|cause| self.failed(cause))
    }

    /// Puts the file in its place.
    pub fn commit(mut self) -> Result<()> {
        self.flush().map_err(|cause| self.failed(cause))?;
        let Target::Replacing(_, temporary, real) = self.target else { return Ok(()) };
        temporary.persist(real).map_err(|failure| unwritable(&self.path, failure.error))
    }

    fn sink(&mut self) -> &mut dyn Write {
        match &mut self.target {
            Target::Standard(out) => out,
            Target::Nowhere(out) => out,
            Target::Direct(file) | Target::Replacing(file, ..) => file,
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
