//! Takes HTML out of a text.
//!
//! Only HTML's own elements count, so `vector<int>` and `a < b` keep their words. Markup that never
//! closes hides nothing, and the time stays linear.

use std::borrow::Cow;

/// Elements that may stand within a word. They are sorted.
const INLINE: [&str; 25] = [
    "a", "abbr", "b", "big", "cite", "code", "del", "em", "font", "i", "ins", "kbd", "mark", "q", "s",
    "small", "span", "strike", "strong", "sub", "sup", "time", "tt", "u", "wbr",
];
/// Elements that part words. They are sorted.
const BLOCK: [&str; 57] = [
    "!doctype",
    "article",
    "aside",
    "audio",
    "blockquote",
    "body",
    "br",
    "button",
    "caption",
    "center",
    "col",
    "colgroup",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "figcaption",
    "figure",
    "footer",
    "form",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "head",
    "header",
    "hr",
    "html",
    "iframe",
    "img",
    "input",
    "li",
    "link",
    "main",
    "meta",
    "nav",
    "noscript",
    "ol",
    "p",
    "picture",
    "pre",
    "section",
    "source",
    "summary",
    "svg",
    "table",
    "tbody",
    "td",
    "tfoot",
    "th",
    "thead",
    "title",
    "tr",
    "ul",
];
/// Elements whose content is no text.
const HIDDEN: [&str; 2] = ["script", "style"];

/// A piece of markup.
struct Markup {
    bytes: usize,
    parts_words: bool,
}

/// Finds markup, and remembers what has no end in the rest of the text, so as not to look again.
#[derive(Default)]
struct Finder {
    comments_never_close: bool,
    hidden_never_closes: bool,
}

impl Finder {
    fn comment(&mut self, text: &str) -> Option<Markup> {
        let end = if self.comments_never_close { None } else { text.find("-->") };
        self.comments_never_close = end.is_none();
        Some(Markup { bytes: end? + "-->".len(), parts_words: false })
    }

    /// Where the closing tag of a hidden element ends.
    fn hidden_end(&mut self, text: &str, name: &str) -> Option<usize> {
        if self.hidden_never_closes {
            return None;
        }
        let closing = format!("</{name}>");
        let closes = |&start: &usize| {
            text.get(start..start + closing.len()).is_some_and(|tag| tag.eq_ignore_ascii_case(&closing))
        };
        let start = text.match_indices("</").map(|(start, _)| start).find(closes);
        self.hidden_never_closes = start.is_none();
        Some(start? + closing.len())
    }

    /// The markup at the start of `text`, whose first character is `<`.
    fn markup(&mut self, text: &str) -> Option<Markup> {
        if text.starts_with("<!--") {
            return self.comment(text);
        }
        let end = 1 + text[1..].find(['<', '>'])?;
        let tag = text[1..=end].strip_suffix('>')?;
        let named = tag.trim_prefix('/');
        let (name, attributes) = named.split_once([' ', '\t', '\r', '\n', '/']).unwrap_or((named, ""));
        let name = name.to_ascii_lowercase();
        let bytes = end + 1;
        if HIDDEN.contains(&name.as_str()) {
            let content_end = if tag.starts_with('/') { None } else { self.hidden_end(text, &name) };
            return Some(Markup { bytes: content_end.unwrap_or(bytes), parts_words: true });
        }
        // In "a<b and c>d", the words after the name are no attributes.
        let is_prose = !attributes.contains('=') && attributes.split_whitespace().count() > 1;
        let parts_words = BLOCK.binary_search(&name.as_str()).is_ok();
        let is_known = parts_words || INLINE.binary_search(&name.as_str()).is_ok();
        (is_known && !is_prose).then_some(Markup { bytes, parts_words })
    }
}

/// The text without its tags, comments, scripts and styles, and with its entities decoded.
pub fn without_markup(text: &str) -> Cow<'_, str> {
    if !text.contains('<') {
        return if text.contains('&') { html_escape::decode_html_entities(text) } else { text.into() };
    }
    let mut finder = Finder::default();
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find('<') {
        plain.push_str(&rest[..start]);
        rest = &rest[start..];
        let markup = finder.markup(rest);
        plain.push_str(match markup {
            None => "<",
            Some(Markup { parts_words: true, .. }) => " ",
            Some(_) => "",
        });
        rest = &rest[markup.map_or(1, |markup| markup.bytes)..];
    }
    plain.push_str(rest);
    html_escape::decode_html_entities(&plain).into_owned().into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn the_lists_can_be_searched() {
        assert!(INLINE.is_sorted() && BLOCK.is_sorted());
    }

    #[test]
    fn html_goes_and_other_angles_stay() {
        let page =
            "<P class='x y'>H<sub>2</sub>O&nbsp;&amp; caf&eacute;<br/>tea</p><!-- a --><style>b{}</STYLE>.";
        assert_eq!(without_markup(page), " H2O\u{a0}& café tea  .");
        for text in ["vector<int> x", "1 < 2 > 0", "a<b and c>d", "<!-- open", "R&D <", "<é>"] {
            assert_eq!(without_markup(text), text);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_only_gets_shorter(text in "(<|>|/|p|é| |style|!--|--|&amp;){0,16}") {
            prop_assert!(without_markup(&text).len() <= text.len());
        }
    }
}
