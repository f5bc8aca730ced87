//! The pages XML: texts go straight out, and links and categories wait until all pages are known.

use super::dump::Dump;
use super::pages::{Pages, Space, State};
use super::skip::Skip;
use super::tables::{Part, Tables};
use super::titles::normalise;
use super::waiting::Waiting;
use super::wikitext::{Parsed, Site};
use crate::blocks::{Block, Ending, count_lines};
use crate::error::{Fault, Result};
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use std::borrow::Cow;

type Failure = Box<dyn std::error::Error>;

/// A page, with its latest text still escaped.
#[derive(Default)]
pub struct RawPage<'a> {
    title: Cow<'a, str>,
    namespace: Option<i64>,
    id: Option<u64>,
    redirect: Option<String>,
    text: &'a str,
}

/// The text within the element that has just started.
fn content<'a>(xml: &'a str, reader: &mut Reader<&[u8]>, start: &BytesStart) -> Result<&'a str, Failure> {
    let span = reader.read_to_end(start.name())?;
    Ok(xml.get(span.start as usize..span.end as usize).ok_or("an element ends within a character")?)
}

fn attribute(start: &BytesStart, name: &str) -> Result<String, Failure> {
    let value = start.try_get_attribute(name)?.map(|found| found.value).unwrap_or_default();
    Ok(unescape(&value)?.into())
}

/// The namespaces and the rule for case, from the start of a dump.
pub fn site(start: &str) -> Result<Site, Failure> {
    let (mut reader, mut site) = (Reader::from_str(start), None);
    loop {
        let element = match reader.read_event()? {
            Event::Start(element) if element.local_name().as_ref() != "page" => element,
            Event::Start(_) | Event::Eof => return Ok(site.ok_or("it has no <mediawiki>")?),
            _ => continue,
        };
        match (element.local_name().as_ref(), &mut site) {
            ("mediawiki", _) => site = Some(Site::default()),
            ("case", Some(site)) => {
                site.capitalises = content(start, &mut reader, &element)? == "first-letter"
            }
            ("namespace", Some(site)) => site.add(
                &unescape(content(start, &mut reader, &element)?)?,
                attribute(&element, "key")?.parse()?,
            ),
            _ => {}
        }
    }
}

/// Calls `found` with each page of a block. Returns whether the dump ends there, if it has any element.
pub fn for_each_page(
    block: &Block,
    mut found: impl FnMut(RawPage) -> Result<(), Failure>,
) -> Result<Option<bool>, Fault> {
    let xml = block.text()?;
    let (mut reader, mut page, mut ends) = (Reader::from_str(xml), RawPage::default(), None);
    reader.config_mut().allow_unmatched_ends = true;
    let mut run = || -> Result<(), Failure> {
        loop {
            match reader.read_event()? {
                Event::Start(element) | Event::Empty(element)
                    if element.local_name().as_ref() == "redirect" =>
                {
                    page.redirect = Some(attribute(&element, "title")?)
                }
                Event::Empty(element) if element.local_name().as_ref() == "text" => page.text = "",
                Event::Start(element) => match element.local_name().as_ref() {
                    "page" => ends = Some(false),
                    "title" => page.title = unescape(content(xml, &mut reader, &element)?)?,
                    "ns" => page.namespace = Some(content(xml, &mut reader, &element)?.trim().parse()?),
                    // Later ids are the revision's and the editor's.
                    "id" if page.id.is_none() => {
                        page.id = Some(content(xml, &mut reader, &element)?.trim().parse()?)
                    }
                    "text" => page.text = content(xml, &mut reader, &element)?,
                    _ => {}
                },
                Event::End(element) if element.local_name().as_ref() == "page" => {
                    found(std::mem::take(&mut page))?
                }
                Event::End(element) if element.local_name().as_ref() == "mediawiki" => ends = Some(true),
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    };
    run().map_err(|error| {
        Fault::new(
            block.line
                + count_lines(block.bytes.get(..reader.buffer_position() as usize).unwrap_or(&block.bytes)),
            format!("the XML is cut off or damaged ({error}); fetch it again"),
        )
    })?;
    Ok(ends)
}

/// An article or a category, to be entered among the pages.
struct Seen {
    id: u64,
    space: Space,
    title: String,
    state: State,
    target: Option<String>,
}

pub(super) fn read(
    mut dump: Dump,
    pages: &mut Pages,
    waiting: &mut Waiting,
    tables: &mut Tables,
) -> Result<()> {
    let (location, url_prefix, mut ended) = (dump.blocks.location, tables.url_prefix, false);
    let site = site(&String::from_utf8_lossy(dump.blocks.peek()?))
        .map_err(|error| location.problem(format!("it is no MediaWiki dump: {error}")))?;
    dump.blocks.ending = Ending::After(b"</page>");
    let parse = |block: &Block| {
        let (mut part, mut seen, mut lines, mut parsed) =
            (Part::new(url_prefix), Vec::new(), String::new(), Parsed::default());
        let ends = for_each_page(block, |page| {
            let (id, namespace) = page.id.zip(page.namespace).ok_or("a page has no <id> or no <ns>")?;
            let (_, title) = if namespace == 0 { (None, &*page.title) } else { site.split(&page.title) };
            let (Some(space), title) = (Space::of(namespace), normalise(title).into_owned()) else {
                part.skip(Skip::OtherNamespace);
                return Ok(());
            };
            let mut state = State::Redirect(None);
            if page.redirect.is_none() {
                parsed.read(&unescape(page.text)?, &site);
                state =
                    if parsed.is_hidden && space == Space::Category { State::Hidden } else { State::Content };
                let links = if space == Space::Article { parsed.links.as_str() } else { "" };
                Waiting::describe(id, links, &parsed.categories, &mut lines);
                if space == Space::Article {
                    part.text(&title, &parsed.text);
                }
            }
            let target = page
                .redirect
                .as_deref()
                .map(|target| site.split(target))
                .filter(|(other, _)| other.unwrap_or(0) == namespace);
            seen.push(Seen {
                id,
                space,
                title,
                state,
                target: target.map(|(_, title)| normalise(title).into()),
            });
            Ok(())
        })?;
        Ok((part, seen, lines, ends))
    };
    dump.parse(parse, |(part, seen, lines, ends)| {
        for Seen { id, space, title, state, target } in seen {
            let state = target.map_or(state, |target| State::Redirect(Some(pages.enter(space, &target).1)));
            if pages.add(id, space, &title, state) && matches!(state, State::Redirect(_)) {
                tables.skip(Skip::Redirect, 1);
            }
        }
        ended = ends.unwrap_or(ended);
        waiting.add(&lines)?;
        tables.write(part)
    })?;
    if ended { Ok(()) } else { Err(location.problem("it is cut off before </mediawiki>; fetch it again")) }
}
