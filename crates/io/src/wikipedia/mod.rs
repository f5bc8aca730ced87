//! Turns the dumps that Wikimedia publishes into labels, parents, texts and edges.
//!
//! Each file is decompressed once and parsed in parallel. Memory holds the titles of articles and
//! categories; links go straight out, or wait in a temporary file until all redirects are known.

mod clickstream;
mod database;
mod pages;
pub(crate) mod sql;
mod tables;
mod titles;
mod waiting;
pub(crate) mod wikitext;
pub(crate) mod xml;

pub use tables::{Imported, Skip};

use crate::blocks::{Block, Blocks};
use crate::error::{Error, Fault, Result};
use crate::{Format, Place};
use labelprune_core::Watch;
use labelprune_core::parallel::pipeline;
use pages::Pages;
use std::path::{Path, PathBuf};
use tables::Tables;

/// What a file holds. Files are read in this order, since each needs those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Page,
    Xml,
    Redirect,
    PageProps,
    LinkTarget,
    CategoryLinks,
    Clickstream,
}

const TABLES: [(&str, Kind); 5] = [
    ("page", Kind::Page),
    ("redirect", Kind::Redirect),
    ("page_props", Kind::PageProps),
    ("linktarget", Kind::LinkTarget),
    ("categorylinks", Kind::CategoryLinks),
];

/// An open file.
struct Dump<'a> {
    kind: Kind,
    /// Its table's definition, if it is SQL.
    schema: sql::Schema,
    blocks: Blocks<'a>,
    watch: &'a dyn Watch,
}

impl<'a> Dump<'a> {
    fn open(place: &'a Place, watch: &'a dyn Watch) -> Result<Self> {
        let mut blocks = Blocks::open(place)?;
        let start = blocks.peek()?;
        let (kind, schema) = if start.trim_ascii_start().starts_with(b"<") {
            (Kind::Xml, sql::Schema::default())
        } else if let Some(schema) = sql::Schema::find(start) {
            let unused = || {
                place.problem(format!(
                    "the table `{}` is of no use here; give only {}",
                    schema.table,
                    TABLES.map(|(name, _)| name).join(", ")
                ))
            };
            (TABLES.iter().find(|(name, _)| *name == schema.table).ok_or_else(unused)?.1, schema)
        } else if clickstream::starts(start) {
            (Kind::Clickstream, sql::Schema::default())
        } else {
            return Err(place.problem("it is no SQL dump with a CREATE TABLE, pages XML or clickstream; a compressed file's name must end in .gz, .bz2 or .zst"));
        };
        Ok(Self { kind, schema, blocks, watch })
    }

    /// Parses the blocks in parallel, and hands the results to `sink` in order.
    fn parse<T: Send>(
        self,
        parse: impl Fn(&Block) -> Result<T, Fault> + Sync,
        sink: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let place = self.blocks.place;
        self.watch.begin(&format!("reading {place}"), 0);
        let work = |block: Block| {
            self.watch.advance(1)?;
            parse(&block).map_err(|fault| place.fault(fault))
        };
        pipeline(self.blocks, work, sink)
    }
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
            return Err(dump.blocks.place.problem(format!(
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
    let places: Vec<Place> = files.iter().map(|path| Place::new(path, Format::Txt)).collect();
    let mut dumps: Vec<Dump> = places.iter().map(|place| Dump::open(place, watch)).collect::<Result<_>>()?;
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
