//! How long work reports progress, and how it is stopped.

use crate::Result;

/// Follows long work. Its methods are called from any thread.
pub trait Watch: Sync {
    /// A stage of `steps` steps begins; 0 means that their number is unknown.
    fn begin(&self, _stage: &str, _steps: u64) {}

    /// More steps are done. Returning [`Error::Stopped`](crate::Error::Stopped) ends the work.
    fn advance(&self, _steps: u64) -> Result<()> {
        Ok(())
    }
}

/// Shows nothing and never stops the work.
pub struct Unwatched;

impl Watch for Unwatched {}
