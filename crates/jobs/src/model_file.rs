//! Opens and saves models, with errors that name the file.

use crate::error::Result;
use labelprune_core::Error;
use labelprune_core::model::Model;
use labelprune_io::Output;
use labelprune_system::memory;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::SystemTime;

fn in_file(path: &Path, error: Error) -> labelprune_io::Error {
    let file = path.display().to_string();
    match error {
        Error::Io(cause) => labelprune_io::Error::System { action: "read", file, cause },
        other => labelprune_io::Error::Content { file, line: None, problem: other.to_string().into() },
    }
}

/// Maps a model. Overwriting its file can end the process, so this is for the command, and for files that no user handles.
pub fn open(path: &Path) -> Result<Model> {
    Ok(Model::open(path).map_err(|error| in_file(path, error))?)
}

/// Reads a model whole, so that nothing done to its file later can reach it.
pub fn copy(path: &Path) -> Result<Model> {
    let read = || {
        memory::require(fs::metadata(path)?.len())?;
        Model::copy(path)
    };
    Ok(read().map_err(|error| in_file(path, error))?)
}

/// Tells whether a mapped model's file has been written into. Renaming another over it does no harm.
pub(crate) struct Seal<'a> {
    path: &'a Path,
    file: File,
    modified: SystemTime,
}

impl<'a> Seal<'a> {
    /// Call it before [`open`].
    pub fn of(path: &'a Path) -> Result<Self> {
        let seal = || -> io::Result<Self> {
            let file = File::open(path)?;
            Ok(Self { path, modified: file.metadata()?.modified()?, file })
        };
        Ok(seal().map_err(|cause| in_file(path, cause.into()))?)
    }

    pub fn check(&self) -> Result<()> {
        if self.file.metadata().and_then(|now| now.modified()).is_ok_and(|now| now != self.modified) {
            let problem = "it was overwritten while in use; run again, and replace a model by renaming a new file over it";
            return Err(in_file(self.path, Error::Model(problem.into())).into());
        }
        Ok(())
    }
}

/// Writes a model, and waits until it is on the disk.
pub(crate) fn write(output: &mut Output, model: &Model) -> Result<()> {
    match model.write(&mut *output) {
        Err(Error::Io(cause)) => Err(output.failed(cause).into()),
        Err(other) => Err(other.into()),
        Ok(()) => Ok(output.sync()?),
    }
}

/// Saves a model. An earlier file stays whole until the new one is.
pub fn save(path: &Path, model: &Model) -> Result<()> {
    let mut output = Output::create(path, &[])?;
    write(&mut output, model)?;
    Ok(output.commit()?)
}
