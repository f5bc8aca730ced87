//! Opens and saves models, with errors that name the file.

use crate::error::Result;
use labelprune_core::Error;
use labelprune_core::model::Model;
use labelprune_io::Output;
use std::path::Path;

fn in_file(path: &Path, error: Error) -> labelprune_io::Error {
    let file = path.display().to_string();
    match error {
        Error::Io(cause) => labelprune_io::Error::System { action: "read", file, cause },
        other => labelprune_io::Error::Content { file, line: None, problem: other.to_string().into() },
    }
}

/// Maps a model.
pub fn open(path: &Path) -> Result<Model> {
    Ok(Model::open(path).map_err(|error| in_file(path, error))?)
}

/// Reads a model whole, so that nothing done to its file later can reach it.
pub(crate) fn copy(path: &Path) -> Result<Model> {
    Ok(Model::copy(path).map_err(|error| in_file(path, error))?)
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
