//! How long work reports progress, and how it is stopped.

use crate::{Message, Result};

/// Follows long work. Its methods are called from any thread.
pub trait Watch: Sync {
    /// A stage of `steps` steps begins; 0 means that their number is unknown.
    fn begin(&self, _stage: &str, _steps: u64) {}

    /// The user should know of a choice that was made for them. The note is a whole sentence or more.
    fn note(&self, _note: Message) {}

    /// More steps are done. Returning [`Error::Stopped`](crate::Error::Stopped) ends the work.
    fn advance(&self, _steps: u64) -> Result<()> {
        Ok(())
    }
}

/// Shows nothing and never stops the work.
pub struct Unwatched;

impl Watch for Unwatched {}
