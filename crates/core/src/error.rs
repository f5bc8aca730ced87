//! What can go wrong in the core.

/// A failure, with what the caller can do about it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The settings contradict each other or the inputs.
    #[error("{0}")]
    Settings(String),
    /// The data cannot give what was asked.
    #[error("{0}")]
    Data(String),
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

/// A result with the core's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
