//! What can go wrong in the core.

use crate::message::{Argument, Message};

/// A failure, with what the caller can do about it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The settings contradict each other or the inputs.
    #[error("{0}")]
    Settings(Message),
    /// The data cannot give what was asked.
    #[error("{0}")]
    Data(Message),
    /// Bytes that should be a model are not one that this version can use.
    #[error("{0}")]
    Model(String),
    /// The model's file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The caller's [`Watch`](crate::Watch) asked to stop.
    #[error("stopped")]
    Stopped,
}

impl Error {
    /// Its text, with each argument as `word` gives it.
    pub fn worded(&self, word: impl Fn(&Argument) -> String) -> String {
        match self {
            Self::Settings(message) | Self::Data(message) => message.worded(word),
            other => other.to_string(),
        }
    }
}

/// A result with the core's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
