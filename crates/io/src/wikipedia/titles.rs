//! Titles, written alike whichever file they come from.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// What MediaWiki escapes in an article's URL.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b';')
    .remove(b'@')
    .remove(b'$')
    .remove(b'!')
    .remove(b'*')
    .remove(b'(')
    .remove(b')')
    .remove(b',')
    .remove(b'/')
    .remove(b'~')
    .remove(b':');

/// A title with single spaces between its words, and accents composed.
pub fn normalise(title: &str) -> Cow<'_, str> {
    let is_plain =
        title.bytes().fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte) & (byte != b'_'));
    if is_plain && !title.contains("  ") {
        return title.trim_ascii().into();
    }
    let mut spaced = String::with_capacity(title.len());
    let is_direction_mark = |c: char| matches!(c, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}');
    for word in
        title.split(|c: char| c == '_' || c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty())
    {
        spaced.extend([if spaced.is_empty() { "" } else { " " }, word]);
    }
    if spaced.is_ascii() {
        spaced.into()
    } else {
        spaced.chars().filter(|&c| !is_direction_mark(c)).nfc().collect()
    }
}

/// The title that an editor's link stands for.
pub fn of_link(target: &str, capitalise: bool, title: &mut String) {
    let decoded;
    let mut target = target;
    if memchr::memchr2(b'%', b'&', target.as_bytes()).is_some() {
        decoded = html_escape::decode_html_entities(
            &percent_decode_str(target).decode_utf8().unwrap_or(target.into()),
        )
        .into_owned();
        target = &decoded;
    }
    let page = normalise(target.split_once('#').map_or(target, |(page, _)| page));
    let Some(first) = page.chars().next() else { return };
    // MediaWiki leaves alone Georgian, and letters whose capital is several.
    let is_changed =
        capitalise && first.to_uppercase().len() == 1 && !('\u{10d0}'..='\u{10ff}').contains(&first);
    if is_changed {
        title.extend(first.to_uppercase())
    } else {
        title.push(first)
    }
    title.push_str(&page[first.len_utf8()..]);
}

/// An article's name in the tables: its title or, given a prefix, its URL.
pub fn name<'a>(title: &'a str, url_prefix: Option<&str>) -> Cow<'a, str> {
    url_prefix.map_or(title.into(), |prefix| {
        format!("{prefix}{}", utf8_percent_encode(&title.replace(' ', "_"), ESCAPED)).into()
    })
}
