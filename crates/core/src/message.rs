//! Messages that name a caller's arguments, which each front end words in its own way: as a flag, a
//! keyword or a JSON field.

use crate::input::Input;
use std::fmt;

/// Something that a caller gives.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    /// An input.
    Input(Input),
    /// Any other argument, by its name in snake case, such as `top` or `train_labels`.
    Setting(&'static str),
    /// A choice of a table's columns.
    Columns {
        /// The table's name.
        table: &'static str,
        /// What the choice would list, as placeholders or numbers.
        columns: Vec<String>,
    },
}

impl Argument {
    /// Its name in snake case.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Input(input) => input.name(),
            Self::Setting(name) => name,
            Self::Columns { .. } => "columns",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Text(String),
    Argument(Argument),
}

/// Text with arguments in it. [`message!`](crate::message!) makes one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message(Vec<Part>);

impl Message {
    /// This message, followed by another.
    pub fn then(mut self, next: impl Into<Message>) -> Self {
        self.0.extend(next.into().0);
        self
    }

    /// Some inputs with a word such as "or" between them.
    pub fn inputs(inputs: &[Input], conjunction: &str) -> Self {
        let mut message = Self::default();
        for (index, &input) in inputs.iter().enumerate() {
            if index > 0 {
                let is_last = index + 1 == inputs.len();
                message = message.then(if is_last { format!(" {conjunction} ") } else { ", ".into() });
            }
            message = message.then(input);
        }
        message
    }

    /// The text, with each argument as `word` gives it.
    pub fn worded(&self, word: impl Fn(&Argument) -> String) -> String {
        let part = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Argument(argument) => word(argument),
        };
        self.0.iter().map(part).collect()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.worded(|argument| format!("`{}`", argument.name())))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_string().into()
    }
}

impl From<Argument> for Message {
    fn from(argument: Argument) -> Self {
        Self(vec![Part::Argument(argument)])
    }
}

impl From<Input> for Message {
    fn from(input: Input) -> Self {
        Argument::Input(input).into()
    }
}

/// Joins texts, [`Input`]s, [`Argument`]s and other messages into a [`Message`].
#[macro_export]
macro_rules! message {
    ($($part:expr),+ $(,)?) => { $crate::Message::default()$(.then($part))+ };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_arguments_are_worded() {
        let inputs = Message::inputs(&Input::ALL[..3], "or");
        let message = message!["the label \"--top\" needs ", Argument::Setting("top"), " and ", inputs];
        assert_eq!(
            message.worded(|argument| argument.name().to_uppercase()),
            "the label \"--top\" needs TOP and GRAPH, TEXTS or FEATURES"
        );
    }
}
