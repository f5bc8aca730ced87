//! What can go wrong in a job.

use labelprune_core as core;
use labelprune_io as io;

/// A job's failure.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A failure in the core.
    #[error(transparent)]
    Core(#[from] core::Error),
    /// A failure with a file.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A result with a job's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The error for a call that cannot work, whatever the data.
    pub fn call(message: impl Into<core::Message>) -> Self {
        io::Error::Call(message.into()).into()
    }

    /// Its text, with each argument as `word` gives it.
    pub fn worded(&self, word: impl Fn(&core::Argument) -> String) -> String {
        match self {
            Self::Core(error) => error.worded(word),
            Self::Io(error) => error.worded(word),
        }
    }

    /// Whether the call was wrong, rather than the data or the system.
    pub fn is_wrong_call(&self) -> bool {
        matches!(
            self,
            Self::Core(core::Error::Settings(_))
                | Self::Io(io::Error::Call(_) | io::Error::Core(core::Error::Settings(_)))
        )
    }

    /// Whether whoever read the output has stopped reading, as `head` does.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Io(io::Error::System { cause, .. }) if cause.kind() == std::io::ErrorKind::BrokenPipe)
    }
}
