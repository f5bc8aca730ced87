//! Several values in one cell of text: how to tell, how to take them apart, and how to write them.

mod detection;
mod literal;

pub(crate) use detection::detect;

use labelprune_core::roles::ListStyle;
use std::borrow::Cow;

/// What parts the values that we write, where the user's table shows no way of its own.
const OWN_SEPARATOR: &str = "|";

/// The style that the user names: a separator, or `none`.
pub(crate) fn chosen(split: &str) -> ListStyle {
    match split {
        "" | "none" => ListStyle::Single,
        "\\n" => ListStyle::Separator("\n".into()),
        "\\t" => ListStyle::Separator("\t".into()),
        separator => ListStyle::Separator(separator.into()),
    }
}

/// A separator without the spaces around it, unless it is nothing else.
fn mark(separator: &str) -> &str {
    if separator.trim().is_empty() { separator } else { separator.trim() }
}

fn in_angles(cell: &str) -> Option<Vec<Cow<'_, str>>> {
    let inner = cell.strip_circumfix('<', '>')?;
    let mut parts = inner.split('>');
    let first = parts.next().map(Cow::from);
    let others = parts.map(|part| Some(Cow::from(part.trim_start().strip_prefix('<')?)));
    std::iter::once(first).chain(others).collect()
}

/// The values in a cell, of which none is empty.
pub(crate) fn split<'a>(cell: &'a str, style: &ListStyle) -> Vec<Cow<'a, str>> {
    let cell = cell.trim();
    let at = |separator: &str| {
        let parts = cell.split(mark(separator)).map(str::trim);
        parts.filter(|part| !part.is_empty()).map(Cow::from).collect()
    };
    let mut values = match style {
        ListStyle::Single => vec![cell.into()],
        // A model that learned from real lists may meet a format that has none.
        ListStyle::Brackets => literal::parse(cell).unwrap_or_else(|| at(OWN_SEPARATOR)),
        ListStyle::Angles => in_angles(cell).unwrap_or_else(|| vec![cell.into()]),
        ListStyle::Separator(separator) => at(separator),
    };
    values.retain(|value| !value.trim().is_empty());
    values
}

/// The style in which to write these values: the user's own, unless they would not read back from it.
pub(crate) fn for_writing<'a>(own: &ListStyle, mut values: impl Iterator<Item = &'a str>) -> ListStyle {
    let style =
        if *own == ListStyle::Single { ListStyle::Separator(OWN_SEPARATOR.into()) } else { own.clone() };
    let clashes = match &style {
        ListStyle::Separator(separator) => values.any(|value| value.contains(mark(separator))),
        ListStyle::Angles => values.any(|value| value.contains(['<', '>'])),
        ListStyle::Single | ListStyle::Brackets => false,
    };
    if clashes { ListStyle::Brackets } else { style }
}

/// Some values as one cell.
pub(crate) fn join(values: &[&str], style: &ListStyle, are_numbers: bool) -> String {
    match style {
        _ if values.is_empty() => String::new(),
        ListStyle::Separator(separator) => values.join(separator),
        ListStyle::Angles => format!("<{}>", values.join("><")),
        ListStyle::Single | ListStyle::Brackets if are_numbers => format!("[{}]", values.join(",")),
        ListStyle::Single | ListStyle::Brackets => serde_json::json!(values).to_string(),
    }
}

/// The style in which [`join`] wrote these cells of numbers.
pub(crate) fn of_numbers<'a>(mut cells: impl Iterator<Item = &'a str>) -> ListStyle {
    let in_number = |c: char| c.is_ascii_digit() || ".e-".contains(c);
    let style = cells.find_map(|cell| match cell.trim().trim_start_matches(in_number) {
        "" => None,
        rest if rest.starts_with('[') => Some(ListStyle::Brackets),
        rest if cell.starts_with('<') && rest.ends_with('>') => Some(ListStyle::Angles),
        rest => Some(ListStyle::Separator(rest.split(in_number).next()?.into())),
    });
    style.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_joined_splits_again_in_any_style() {
        let styles = [ListStyle::Single, ListStyle::Brackets, ListStyle::Angles, chosen(", "), chosen(" ")];
        for values in [["tea", "fish"], ["Paris, Texas", "a|b <\"c\">"]] {
            for own in &styles {
                let style = for_writing(own, values.into_iter());
                assert_eq!(of_numbers([join(&["0.5", "1e-3"], &style, true).as_str()].into_iter()), style);
                assert_eq!(split(&join(&values, &style, false), &style), values);
            }
        }
    }
}
