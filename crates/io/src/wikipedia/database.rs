//! What MediaWiki's tables say about pages and categories.

use super::dump::Dump;
use super::pages::{Pages, Space, State};
use super::skip::Skip;
use super::sql::Value;
use super::tables::{Part, Tables};
use super::titles::normalise;
use crate::error::Result;

/// Folds the named columns of each block's rows into a `T`, and hands those to `sink`.
fn read<T: Send, const N: usize>(
    dump: Dump,
    columns: [&str; N],
    start: impl Fn() -> T + Sync,
    add: impl Fn(&mut T, [Value; N]) -> Result<(), String> + Sync,
    mut sink: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    let schema = dump.schema.clone();
    let location = dump.blocks.location;
    let mut places = [0; N];
    let mut is_open = false;
    for (column, found) in columns.iter().zip(&mut places) {
        *found = schema.place(column).ok_or_else(|| {
            location.problem(format!("the table `{}` has no column `{column}`", schema.table))
        })?;
    }
    let parse = |block: &_| {
        let mut result = start();
        let is_open =
            schema.for_each_row(block, |values| add(&mut result, places.map(|place| values[place])))?;
        Ok((result, is_open))
    };
    dump.parse(parse, |(result, open)| {
        is_open = open.unwrap_or(is_open);
        sink(result)
    })?;
    if is_open { Err(location.problem("it is cut off within an INSERT; fetch it again")) } else { Ok(()) }
}

/// Hands to `sink` what `pick` makes of each row, where it makes anything.
fn read_each<T: Send, const N: usize>(
    dump: Dump,
    columns: [&str; N],
    pick: impl Fn([Value; N]) -> Result<Option<T>, String> + Sync,
    mut sink: impl FnMut(T) + Send,
) -> Result<()> {
    let each = |rows: Vec<T>| {
        rows.into_iter().for_each(&mut sink);
        Ok(())
    };
    read(dump, columns, Vec::new, |rows, values| pick(values).map(|row| rows.extend(row)), each)
}

fn id(value: Value) -> Result<u64, String> {
    Ok(value.number()?.unwrap_or(0) as u64)
}

fn titled(namespace: Value, title: Value) -> Result<Option<(Space, String)>, String> {
    let page =
        namespace.number()?.and_then(Space::of).map(|space| (space, normalise(&title.text()).into_owned()));
    Ok(page.filter(|(_, title)| !title.is_empty()))
}

pub fn read_pages(dump: Dump, pages: &mut Pages, tables: &mut Tables) -> Result<()> {
    let pick = |[page, namespace, title, is_redirect]: [Value; 4]| {
        Ok(Some((id(page)?, titled(namespace, title)?, id(is_redirect)? != 0)))
    };
    read_each(
        dump,
        ["page_id", "page_namespace", "page_title", "page_is_redirect"],
        pick,
        |(id, page, is_redirect)| {
            let Some((space, title)) = page else { return tables.skip(Skip::OtherNamespace, 1) };
            if pages.add(id, space, &title, if is_redirect { State::Redirect(None) } else { State::Content })
                && is_redirect
            {
                tables.skip(Skip::Redirect, 1);
            }
        },
    )
}

pub fn read_redirects(dump: Dump, pages: &mut Pages) -> Result<()> {
    let pick = |[from, namespace, title, wiki]: [Value; 4]| {
        Ok(Some(id(from)?).zip(titled(namespace, title)?).filter(|_| wiki.text().is_empty()))
    };
    read_each(
        dump,
        ["rd_from", "rd_namespace", "rd_title", "rd_interwiki"],
        pick,
        |(from, (space, title))| {
            if let Some(&page) = pages.by_id.get(&from).filter(|page| page.0 == space) {
                let (_, target) = pages.enter(space, &title);
                pages.set(page, State::Redirect(Some(target)));
            }
        },
    )
}

pub fn read_properties(dump: Dump, pages: &mut Pages) -> Result<()> {
    let pick = |[page, name]: [Value; 2]| (name.text() == "hiddencat").then(|| id(page)).transpose();
    read_each(dump, ["pp_page", "pp_propname"], pick, |id| {
        if let Some(&page @ (Space::Category, _)) = pages.by_id.get(&id) {
            pages.set(page, State::Hidden);
        }
    })
}

pub fn read_targets(dump: Dump, pages: &mut Pages) -> Result<()> {
    let pick = |[target, namespace, title]: [Value; 3]| {
        Ok(if id(namespace)? == 14 { Some(id(target)?).zip(titled(namespace, title)?) } else { None })
    };
    read_each(dump, ["lt_id", "lt_namespace", "lt_title"], pick, |(id, (space, title))| {
        let page = pages.enter(space, &title);
        pages.by_target_id.insert(id, page);
    })
}

/// While a wiki changes from titles to the ids of link targets, its table has both columns, and a row fills either.
pub fn read_memberships(dump: Dump, pages: &Pages, tables: &mut Tables) -> Result<()> {
    let url_prefix = tables.url_prefix;
    let has_titles = dump.schema.place("cl_to").is_some();
    let has_targets = dump.schema.place("cl_target_id").is_some();
    let add = |part: &mut Part, [from, title, target]: [Value; 3]| {
        let member = pages.by_id.get(&id(from)?).copied();
        let title = if has_titles { title.text() } else { "".into() };
        if !title.is_empty() || !has_targets {
            part.membership(pages, member, pages.resolve(Space::Category, &normalise(&title)));
        } else {
            let category = pages.by_target_id.get(&id(target)?).ok_or(Skip::UnknownTarget);
            part.membership(pages, member, category.and_then(|&page| Ok(pages.title(pages.follow(page)?))));
        }
        Ok(())
    };
    let title_column = if has_titles { "cl_to" } else { "cl_target_id" };
    let target_column = if has_targets { "cl_target_id" } else { "cl_to" };
    read(
        dump,
        ["cl_from", title_column, target_column],
        || Part::new(url_prefix),
        add,
        |part| tables.write(part),
    )
}
