//! The clickstream: the referring article, the article reached, the kind of click, and their number.

use super::dump::Dump;
use super::pages::{Pages, Space};
use super::skip::Skip;
use super::tables::{Part, Tables};
use super::titles::normalise;
use crate::blocks::Block;
use crate::error::{Fault, Result, shown};
use std::borrow::Cow;

/// Some months' files put quotes around a title that holds one, and a backslash before its own.
fn unquoted(title: &str) -> Cow<'_, str> {
    match title.strip_circumfix('"', '"') {
        Some(inner) if inner.contains("\\\"") => inner.replace("\\\"", "\"").into(),
        _ => title.into(),
    }
}

fn split(line: &str) -> Option<([&str; 2], &str, u64)> {
    let mut fields = line.splitn(4, '\t');
    let (titles, kind) = ([fields.next()?, fields.next()?], fields.next()?);
    let clicks = fields.next()?.trim().parse().ok()?;
    (!titles.contains(&"")).then_some((titles, kind, clicks))
}

/// Whether a file that starts so is a clickstream.
pub fn starts(start: &[u8]) -> bool {
    String::from_utf8_lossy(start).lines().next().and_then(split).is_some()
}

pub fn read(dump: Dump, pages: &Pages, tables: &mut Tables) -> Result<()> {
    let url_prefix = tables.url_prefix;
    let parse = |block: &Block| {
        let mut part = Part::new(url_prefix);
        for (line, text) in block.lines()?.filter(|(_, text)| !text.is_empty()) {
            let wrong = || {
                let found = shown(text);
                Fault::new(
                    line,
                    format!("expected prev, curr, type and n but found {found}; is the file cut off?"),
                )
            };
            let (titles, kind, clicks) = split(text).ok_or_else(wrong)?;
            let titles = titles.map(unquoted);
            match titles
                .each_ref()
                .map(|title| normalise(title))
                .each_ref()
                .map(|title| pages.resolve(Space::Article, title))
            {
                _ if kind == "external" => part.skip(Skip::ExternalClick),
                [Ok(from), Ok(to)] => part.edge(from, to, clicks),
                [Err(why), _] | [_, Err(why)] => part.skip(why),
            }
        }
        Ok(part)
    };
    dump.parse(parse, |part| tables.write(part))
}
