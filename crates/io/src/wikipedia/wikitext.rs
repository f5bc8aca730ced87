//! Wikitext to plain text, links and categories, in one pass.
//!
//! Text is copied until markup that hides it closes, and is then cut back to where that opened.
//! So markup that never closes hides nothing, as in MediaWiki, and the time stays linear.

use super::titles;
use memchr::memmem;
use std::borrow::Cow;
use std::collections::HashMap;

const CATEGORY: i64 = 14;
const FILE: i64 = 6;
/// Other names that wikis accept for a namespace, which their dumps do not list: the name that a dump
/// does list, and its alias.
const ALIASES: [(&str, &str); 10] = [
    ("категория", "к"),
    ("категорија", "kategorija"),
    ("категорія", "категория"),
    ("санат", "sanat"),
    ("หมวดหมู่", "ม"),
    ("datei", "bild"),
    ("файл", "изображение"),
    ("archivo", "imagen"),
    ("ficheiro", "imagem"),
    ("bestand", "afbeelding"),
];
/// The deepest nesting that is followed, and the most bytes in a link's target or in a tag.
const DEPTH: usize = 40;
const LONGEST: usize = 400;
/// Tags whose content is not wikitext, and last that of a comment.
const RAW: [&str; 10] =
    ["nowiki", "pre", "math", "chem", "source", "syntaxhighlight", "includeonly", "timeline", "score", "!--"];
/// Tags whose content has links, but is no running text.
const ASIDE: [&str; 4] = ["ref", "gallery", "imagemap", "table"];

/// The bytes at which markup may start.
const SPECIAL: [bool; 256] = {
    let (mut special, mut bytes) = ([false; 256], b"[]{}|<'=_*#".as_slice());
    while let [byte, rest @ ..] = bytes {
        (special[*byte as usize], bytes) = (true, rest);
    }
    special
};

/// What a wiki's links depend on.
pub struct Site {
    /// Whether a title's first letter is always a capital.
    pub capitalises: bool,
    /// The numbers of the namespaces, by name in lower case.
    namespaces: HashMap<String, i64>,
}

impl Default for Site {
    /// A site with the English names that every wiki accepts.
    fn default() -> Self {
        let names = [
            ("media", -2),
            ("special", -1),
            ("user", 2),
            ("project", 4),
            ("file", FILE),
            ("image", FILE),
            ("template", 10),
            ("category", CATEGORY),
            // The Chinese wikis list only the English name.
            ("分类", CATEGORY),
            ("分類", CATEGORY),
        ];
        Self {
            capitalises: true,
            namespaces: names.into_iter().map(|(name, number)| (name.into(), number)).collect(),
        }
    }
}

impl Site {
    pub fn add(&mut self, name: &str, namespace: i64) {
        let name = name.to_lowercase();
        for (_, alias) in ALIASES.iter().filter(|(listed, _)| *listed == name) {
            self.namespaces.insert(alias.to_string(), namespace);
        }
        self.namespaces.insert(name, namespace);
    }

    /// A title's namespace, unless it is an article's, and the rest of it.
    pub fn split<'a>(&self, title: &'a str) -> (Option<i64>, &'a str) {
        let known = |(prefix, rest): (&str, &'a str)| {
            Some((Some(*self.namespaces.get(&titles::normalise(prefix).to_lowercase())?), rest))
        };
        title.split_once(':').and_then(known).unwrap_or((None, title))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Markup {
    Template,
    Table,
    Link,
    Tag,
}

/// What one page says.
#[derive(Default)]
pub struct Parsed {
    /// Its text, on one line.
    pub text: String,
    /// The articles that it links to, each after a `|`.
    pub links: String,
    /// Its categories, each after a tab.
    pub categories: String,
    /// Whether it marks itself as a hidden category.
    pub is_hidden: bool,
    copied: String,
    /// The markup that is open, each with the length to cut back to if it hides its content.
    open: Vec<(Markup, Option<usize>)>,
    /// The raw tags that are known never to close again.
    unclosed: [bool; RAW.len()],
}

/// The start of `text` up to a byte that `ends` it, if one comes soon.
fn until(text: &str, ends: impl Fn(u8) -> bool) -> Option<&str> {
    text.bytes().take(LONGEST).position(ends).map(|end| &text[..end])
}

/// The target that a link starts with, without its comments, and the bytes that it takes with them.
fn link_target(rest: &str) -> Option<(Cow<'_, str>, usize)> {
    let ends = |byte| matches!(byte, b'|' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | b'\n');
    let mut target = Cow::from(until(rest, ends)?);
    let mut used = target.len();
    while rest[used..].starts_with("<!--") && used < LONGEST {
        let near = &rest.as_bytes()[used..rest.len().min(used + LONGEST)];
        let Some(end) = memmem::find(near, b"-->") else { break };
        used += end + "-->".len();
        let more = until(&rest[used..], ends)?;
        target.to_mut().push_str(more);
        used += more.len();
    }
    Some((target, used))
}

fn starts_with(text: &str, start: &str) -> bool {
    text.as_bytes().get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes()))
}

impl Parsed {
    fn open(&mut self, markup: Markup, hides: bool) {
        if self.open.len() < DEPTH {
            self.open.push((markup, hides.then_some(self.copied.len())));
        }
    }

    fn close(&mut self, markup: Markup) {
        if let Some(place) = self.open.iter().rposition(|open| open.0 == markup) {
            self.open
                .drain(place..)
                .next()
                .and_then(|open| open.1)
                .into_iter()
                .for_each(|length| self.copied.truncate(length));
        }
    }

    /// Reads what follows `[[`, and returns the bytes used.
    fn link(&mut self, rest: &str, site: &Site) -> usize {
        let Some((written, used)) = link_target(rest) else { return 0 };
        let (after, target) = (&rest[used..], written.trim_ascii());
        // With a colon in front, a category or a file is only linked to.
        let (is_plain, target) = target.strip_prefix(':').map_or((false, target), |target| (true, target));
        let (namespace, title) = site.split(target);
        let is_language = !is_plain
            && target.split_once(':').is_some_and(|(code, _)| {
                matches!(code.len(), 2 | 3) && code.bytes().all(|byte| byte.is_ascii_lowercase())
            });
        let list = match namespace {
            _ if !after.starts_with('|') && !after.starts_with("]]") => None,
            Some(CATEGORY) if !is_plain => Some((&mut self.categories, '\t')),
            None if !is_language => Some((&mut self.links, '|')),
            _ => None,
        };
        if let Some((list, separator)) = list {
            let start = list.len();
            list.push(separator);
            titles::of_link(title, site.capitalises, list);
            if list.len() == start + 1 || list[start + 1..].contains('|') {
                list.truncate(start);
            }
        }
        self.open(Markup::Link, namespace.is_some() || (is_language && !after.starts_with('|')));
        if after.starts_with('|') { used + 1 } else { 0 }
    }

    /// Reads what follows `<`, and returns the bytes used, if it is a tag or a comment.
    fn tag(&mut self, rest: &str) -> Option<usize> {
        let inner = if rest.starts_with("!--") {
            "!--"
        } else {
            until(rest, |byte| byte == b'>' || byte == b'<')
                .filter(|inner| rest[inner.len()..].starts_with('>'))?
        };
        let name = inner
            .strip_prefix('/')
            .unwrap_or(inner)
            .split([' ', '/', '\n'])
            .next()
            .filter(|name| name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '!'))?;
        let find = |names: &[&str]| {
            names.iter().position(|known| known.eq_ignore_ascii_case(name)).filter(|_| !inner.ends_with('/'))
        };
        match (inner.starts_with('/'), find(&RAW), find(&ASIDE)) {
            (false, Some(raw), _) if inner == RAW[raw] && raw == RAW.len() - 1 => {
                return Some(memmem::find(rest.as_bytes(), b"-->").map_or(rest.len(), |end| end + 3));
            }
            (false, Some(raw), _) if !self.unclosed[raw] => match memmem::find_iter(rest.as_bytes(), b"</")
                .find(|&end| starts_with(&rest[end + 2..], name))
            {
                Some(end) => return Some(end),
                None => self.unclosed[raw] = true,
            },
            (false, _, Some(_)) => self.open(Markup::Tag, true),
            (true, _, Some(_)) => self.close(Markup::Tag),
            _ => self.copied.push(' '),
        }
        Some(inner.len() + 1)
    }

    /// Reads the markup that `rest` starts with, and returns the bytes used, if it is any.
    fn markup(&mut self, rest: &str, starts_line: bool, site: &Site) -> Option<usize> {
        let run = |mark: u8| rest.bytes().take_while(|&byte| byte == mark).count();
        match rest.as_bytes() {
            [b'[', b'[', ..] => return Some(2 + self.link(&rest[2..], site)),
            [b']', b']', ..] => self.close(Markup::Link),
            [b'{', b'{', ..] => {
                self.is_hidden |= ["hidden category", "hiddencat"]
                    .iter()
                    .any(|name| starts_with(rest[2..].trim_ascii_start(), name));
                self.open(Markup::Template, true);
            }
            [b'}', b'}', ..] => self.close(Markup::Template),
            [b'{', b'|', ..] => self.open(Markup::Table, true),
            [b'|', b'}', ..]
                if self.open.last().is_some_and(|open| open.0 == Markup::Table || starts_line)
                    && !rest.starts_with("|}}") =>
            {
                self.close(Markup::Table)
            }
            [b'<', ..] => return self.tag(&rest[1..]).map(|used| used + 1),
            [b'[', ..] if starts_with(rest, "[http") || rest.starts_with("[//") => {
                return until(rest, |byte| matches!(byte, b' ' | b']' | b'\n')).map(str::len);
            }
            [b']', ..] => return Some(1),
            [mark @ (b'\'' | b'='), next, ..] if next == mark => return Some(run(*mark)),
            [mark @ (b'*' | b'#'), ..] if starts_line => return Some(run(*mark)),
            [b'_', b'_', b'A'..=b'Z', ..] => {
                let word = until(&rest[2..], |byte| !byte.is_ascii_uppercase())
                    .filter(|word| rest[2 + word.len()..].starts_with("__"))?;
                self.is_hidden |= word == "HIDDENCAT";
                return Some(word.len() + 4);
            }
            _ => return None,
        }
        Some(2)
    }

    /// Reads a page, in place of the last.
    pub fn read(&mut self, source: &str, site: &Site) {
        [&mut self.links, &mut self.categories, &mut self.copied].into_iter().for_each(String::clear);
        self.open.clear();
        (self.is_hidden, self.unclosed) = Default::default();
        let mut at = 0;
        while let Some(plain) = source.as_bytes()[at..].iter().position(|&byte| SPECIAL[byte as usize]) {
            self.copied.push_str(&source[at..at + plain]);
            at += plain;
            let starts_line = at == 0 || source.as_bytes()[at - 1] == b'\n';
            at += self.markup(&source[at..], starts_line, site).unwrap_or_else(|| {
                self.copied.push_str(&source[at..=at]);
                1
            });
        }
        self.copied.push_str(&source[at..]);

        let mut bytes = html_escape::decode_html_entities(&self.copied).into_owned().into_bytes();
        let (mut length, mut follows_space) = (0, true);
        for index in 0..bytes.len() {
            let is_space = bytes[index] <= b' ';
            bytes[length] = bytes[index].max(b' ');
            length += usize::from(!(is_space & follows_space));
            follows_space = is_space;
        }
        bytes.truncate(length - usize::from(length > 0 && follows_space));
        self.text = String::from_utf8(bytes).unwrap_or_default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(source: &str) -> [String; 3] {
        let (mut parsed, mut site) = (Parsed::default(), Site::default());
        site.add("Kategorie", CATEGORY);
        parsed.read(source, &site);
        [parsed.text, parsed.links, parsed.categories]
    }

    #[test]
    fn markup_goes_and_its_links_stay() {
        let source = "{{Box|a={{b|[[in_box]]}}\n|}}\n== Head ==\n'''Bold''' [[caf%C3%A9#Menu|a café]]s&nbsp;&amp; [[Tea]]<ref name=x>[[Source]]</ref><ref name=x />.\n\
            {| class=wide\n| cell\n |}\n* [[File:A.png|thumb|Of [[Rome]]]][http://example.org/a_b site] 1 < 2[[de:Tee]] __NOTOC__";
        assert_eq!(
            read(source),
            ["Head Bold a cafés\u{a0}& Tea . site 1 < 2", "|In box|Café|Tea|Source|Rome", ""]
        );
    }

    #[test]
    fn only_real_memberships_count_and_none_stays_in_the_text() {
        let source = "A[[ kategorie : green_tea |key]][[Category:Drinks]][[:Category:Linked]]<!-- [[Category:Old]] -->\
            <nowiki>[[Category:Shown]]</nowiki>[[Category:{{year}} births]]";
        assert_eq!(read(source), ["A", "", "\tGreen tea\tDrinks"]);
    }

    #[test]
    fn aliases_and_comments_lose_no_category() {
        let mut site = Site::default();
        site.add("Категория", CATEGORY);
        let mut parsed = Parsed::default();
        parsed.read(
            "A[[К:Чай]][[Category:Green<!-- why --> tea<!-- b -->|key]][[<!-- c -->Category:Hot]]",
            &site,
        );
        assert_eq!([parsed.text, parsed.categories], ["A", "\tЧай\tGreen tea\tHot"]);
    }

    #[test]
    fn markup_that_never_closes_hides_nothing() {
        assert_eq!(read("a {{b <math>c <ref>d [[Category:E]]"), ["a b c d", "", "\tE"]);
    }
}
