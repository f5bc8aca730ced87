//! The columns and the values of tables that are written.

/// A column's name, by the kind of its cells.
#[derive(Clone, Copy)]
pub enum Column {
    /// It holds [`Cell::Text`].
    Text(&'static str),
    /// It holds [`Cell::Count`].
    Count(&'static str),
    /// It holds [`Cell::Number`].
    Number(&'static str),
}

impl Column {
    pub(crate) fn name(self) -> &'static str {
        let (Self::Text(name) | Self::Count(name) | Self::Number(name)) = self;
        name
    }
}

/// One value of a row.
#[derive(Clone, Copy)]
pub enum Cell<'a> {
    /// A name or a text.
    Text(&'a str),
    /// A count.
    Count(u64),
    /// A number, written with the fewest digits that read back the same.
    Number(f32),
    /// A number that is undefined.
    Missing,
}
