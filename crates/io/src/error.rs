//! What can go wrong with a file.

use labelprune_core::{Argument, Message};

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
    #[error("{}: {problem}", file_and_line(file, *line))]
    Content {
        /// The file.
        file: String,
        /// The line, from 1.
        line: Option<u64>,
        /// What was found and what to do.
        problem: Message,
    },
    /// The files named cannot work, whatever they hold.
    #[error("{0}")]
    Call(Message),
    /// A failure in the core.
    #[error(transparent)]
    Core(#[from] labelprune_core::Error),
}

fn file_and_line(file: &str, line: Option<u64>) -> String {
    match line {
        Some(line) => format!("{file}, line {line}"),
        None => file.into(),
    }
}

impl Error {
    pub(crate) fn call(message: impl Into<Message>) -> Self {
        Self::Call(message.into())
    }

    /// Its text, with each argument as `word` gives it.
    pub fn worded(&self, word: impl Fn(&Argument) -> String) -> String {
        match self {
            Self::System { .. } => self.to_string(),
            Self::Content { file, line, problem } => {
                format!("{}: {}", file_and_line(file, *line), problem.worded(word))
            }
            Self::Call(message) => message.worded(word),
            Self::Core(error) => error.worded(word),
        }
    }
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Something wrong at a line of a file that is not named yet.
#[derive(Debug)]
pub(crate) struct Fault {
    pub line: u64,
    pub problem: Message,
}

impl Fault {
    pub fn new(line: u64, problem: impl Into<Message>) -> Self {
        Self { line, problem: problem.into() }
    }

    pub fn at<P: Into<Message>>(line: u64) -> impl Fn(P) -> Fault {
        move |problem| Fault::new(line, problem)
    }
}

/// Quotes users' text for a message: short, and with no control character to upset a terminal.
pub(crate) fn shown(text: &str) -> String {
    match text.char_indices().nth(100) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}
