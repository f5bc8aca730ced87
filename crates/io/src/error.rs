//! What can go wrong with a file.

/// A failure that names the file and, where it can, the line and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system could not read or write a file.
    #[error("cannot {action} {file}: {cause}")]
    System {
        /// `read` or `write`.
        action: &'static str,
        /// The file.
        file: String,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A file holds something wrong.
    #[error("{file}{}: {problem}", line.map_or(String::new(), |line| format!(", line {line}")))]
    Content {
        /// The file.
        file: String,
        /// The line, from 1.
        line: Option<u64>,
        /// What was found and what to do.
        problem: String,
    },
    /// The files named cannot work, whatever they hold.
    #[error("{0}")]
    Call(String),
    /// A failure in the core.
    #[error(transparent)]
    Core(#[from] labelprune_core::Error),
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Something wrong at a line of a file that is not named yet.
#[derive(Debug)]
pub(crate) struct Fault {
    pub line: u64,
    pub problem: String,
}

impl Fault {
    pub fn at(line: u64) -> impl Fn(String) -> Fault {
        move |problem| Fault { line, problem }
    }
}

/// Quotes users' text for a message: short, and with no control character to upset a terminal.
pub(crate) fn shown(text: &str) -> String {
    match text.char_indices().nth(100) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}
