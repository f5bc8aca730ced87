//! Turns the dumps that Wikimedia publishes into labels, parents, texts and edges.
//!
//! Each file is decompressed once and parsed in parallel. Memory holds the titles of articles and
//! categories; links go straight out, or wait in a temporary file until all redirects are known.

mod clickstream;
mod database;
mod dump;
mod pages;
mod skip;
pub(crate) mod sql;
mod tables;
mod titles;
mod waiting;
pub(crate) mod wikitext;
pub(crate) mod xml;

pub use skip::Skip;
pub use tables::Imported;

use crate::blocks::Blocks;
use crate::error::{Error, Result};
use crate::{Format, Location};
use dump::{Dump, Kind};
use labelprune_core::Watch;
use pages::Pages;
use std::path::{Path, PathBuf};
use tables::Tables;

const TABLES: [(&str, Kind); 5] = [
    ("page", Kind::Page),
    ("redirect", Kind::Redirect),
    ("page_props", Kind::PageProps),
    ("linktarget", Kind::LinkTarget),
    ("categorylinks", Kind::CategoryLinks),
];

/// Opens a file, and tells from its start what it holds.
fn open<'a>(location: &'a Location, watch: &'a dyn Watch) -> Result<Dump<'a>> {
    let mut blocks = Blocks::open(location)?;
    let start = blocks.peek()?;
    if start.trim_ascii_start().starts_with(b"<") {
        return Ok(Dump { kind: Kind::Xml, schema: sql::Schema::default(), blocks, watch });
    }
    if let Some(schema) = sql::Schema::find(start) {
        let Some(&(_, kind)) = TABLES.iter().find(|(name, _)| *name == schema.table) else {
            let used = TABLES.map(|(name, _)| name).join(", ");
            return Err(
                location.problem(format!("the table `{}` is of no use here; give only {used}", schema.table))
            );
        };
        return Ok(Dump { kind, schema, blocks, watch });
    }
    if clickstream::starts(start) {
        return Ok(Dump { kind: Kind::Clickstream, schema: sql::Schema::default(), blocks, watch });
    }
    Err(location.problem(
        "it is no SQL dump with a CREATE TABLE, pages XML or clickstream; \
         a compressed file's name must end in .gz, .bz2 or .zst",
    ))
}

/// Checks that no file lacks a table that it refers to.
fn check(dumps: &[Dump]) -> Result<()> {
    let has = |kind: Kind| dumps.iter().any(|dump| dump.kind == kind);
    for dump in dumps {
        let by_id = matches!(dump.kind, Kind::Redirect | Kind::PageProps | Kind::CategoryLinks);
        let by_target = dump.kind == Kind::CategoryLinks && dump.schema.place("cl_to").is_none();
        let needs = [
            ("`page`", by_id && !has(Kind::Page) && !has(Kind::Xml)),
            ("`linktarget`", by_target && !has(Kind::LinkTarget)),
        ];
        let missing: Vec<_> =
            needs.into_iter().filter_map(|(table, missing)| missing.then_some(table)).collect();
        if !missing.is_empty() {
            return Err(dump.blocks.location.problem(format!(
                "its rows refer to {}; give that dump too, of the same wiki and date",
                missing.join(" and ")
            )));
        }
    }
    if [Kind::CategoryLinks, Kind::Xml, Kind::Clickstream].into_iter().any(has) {
        return Ok(());
    }
    Err(Error::Core(labelprune_core::Error::Data(
        "these tables alone give nothing to write; add `categorylinks`, the pages XML or a clickstream"
            .into(),
    )))
}

/// Writes to `folder` the tables that the `files` allow. With a `url_prefix`, articles are named by URL.
pub fn import(
    files: &[PathBuf],
    folder: &Path,
    url_prefix: Option<&str>,
    watch: &dyn Watch,
) -> Result<Imported> {
    let locations: Vec<Location> = files.iter().map(|path| Location::new(path, Format::Txt)).collect();
    let mut dumps: Vec<Dump> =
        locations.iter().map(|location| open(location, watch)).collect::<Result<_>>()?;
    dumps.sort_by_key(|dump| dump.kind);
    check(&dumps)?;
    let kinds = [Kind::Xml, Kind::CategoryLinks, Kind::PageProps, Kind::Clickstream];
    let [xml, sql, props, clicks] = kinds.map(|kind| dumps.iter().any(|dump| dump.kind == kind));

    let mut tables = Tables::create(folder, [xml || sql, xml || sql, xml, xml || clicks], files, url_prefix)?;
    let (mut pages, mut waiting) = (Pages::default(), waiting::Waiting::new(folder, !sql)?);
    for dump in dumps {
        match dump.kind {
            Kind::Page => database::read_pages(dump, &mut pages, &mut tables)?,
            Kind::Xml => xml::read(dump, &mut pages, &mut waiting, &mut tables)?,
            Kind::Redirect => database::read_redirects(dump, &mut pages)?,
            Kind::PageProps => database::read_properties(dump, &mut pages)?,
            Kind::LinkTarget => database::read_targets(dump, &mut pages)?,
            Kind::CategoryLinks => database::read_memberships(dump, &pages, &mut tables)?,
            Kind::Clickstream => clickstream::read(dump, &pages, &mut tables)?,
        }
    }
    waiting.resolve(&pages, &mut tables, watch)?;
    let notes = [
        (sql && !props, "Without the table page_props, hidden categories may be among the labels."),
        (
            xml && !sql,
            "Wikitext lacks the categories that templates add or hide; categorylinks and page_props have them.",
        ),
        (
            clicks,
            "The clickstream holds no search queries, so the referring article stands in for the query.",
        ),
    ];
    tables.commit(notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect())
}
