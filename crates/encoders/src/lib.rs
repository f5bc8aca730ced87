//! Finds, downloads and reads encoders, and keeps their vectors on disk.
//!
//! Only this crate makes a connection, and only for an encoder that is named and not yet at hand.

mod cache;
mod description;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod home;
mod hub;
mod weights;

pub use cache::DiskCache;

use description::{Description, Files};
use labelprune_core::encoder::Encoder;
use labelprune_core::{Argument, Error, Result, Watch, message};
use std::path::{Path, PathBuf};

/// An encoder's folder.
struct Folder(PathBuf);

impl Files for Folder {
    fn find(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.0.join(name);
        Ok(path.is_file().then(|| std::fs::read(path)).transpose()?)
    }
}

fn unusable(problem: impl Into<String>) -> Error {
    Error::Data(problem.into().into())
}

fn read(name: &str, files: &dyn Files, watch: &dyn Watch) -> Result<Encoder> {
    // The description comes first, so that another architecture is refused before its weights are fetched.
    let description = Description::read(files)?;
    weights::read(name, &description, files, watch)
}

fn find(given: &str, watch: &dyn Watch) -> Result<Encoder> {
    let path = Path::new(given);
    if path.is_dir() {
        // A model must not give away where its maker keeps things.
        let own_name = path.canonicalize()?.file_name().map(|name| name.to_string_lossy().into_owned());
        return read(&own_name.unwrap_or_default(), &Folder(path.into()), watch);
    }
    let repository = hub::Repository::named(given, watch)?;
    match repository.held_by_python() {
        Some(folder) => read(given, &Folder(folder), watch),
        None => read(given, &repository, watch),
    }
}

/// The encoder in this folder, or of this name on the Hugging Face Hub.
pub fn load(given: &str, watch: &dyn Watch) -> Result<Encoder> {
    find(given, watch).map_err(|error| match error {
        Error::Stopped => error,
        problem => Error::Data(message![
            "cannot use ",
            Argument::Setting("encoder"),
            format!(" {given:?}: {problem}")
        ]),
    })
}
