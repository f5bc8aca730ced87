//! Links and categories that wait on the disk until all pages and redirects are known.

use super::pages::{Pages, Space, State};
use super::skip::Skip;
use super::tables::{Part, Tables};
use crate::error::{Error, Result};
use labelprune_core::Watch;
use labelprune_core::parallel::pipeline;
use std::fmt::NumBuffer;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;

/// A temporary file with a line for each page: its id, then `|` and each link, then a tab and each category.
pub struct Waiting<'a> {
    folder: &'a Path,
    file: File,
    /// The length of each block written.
    lengths: Vec<usize>,
    takes_categories: bool,
}

fn failed(folder: &Path) -> impl Fn(std::io::Error) -> Error {
    |cause| Error::System {
        action: "write",
        file: format!("a temporary file in {}", folder.display()),
        cause,
    }
}

impl<'a> Waiting<'a> {
    /// It lies beside the results, since the usual temporary folder is often held in memory.
    pub fn new(folder: &'a Path, takes_categories: bool) -> Result<Self> {
        Ok(Self {
            folder,
            file: tempfile::tempfile_in(folder).map_err(failed(folder))?,
            lengths: Vec::new(),
            takes_categories,
        })
    }

    /// Adds a page's line to `lines`.
    pub fn describe(id: u64, links: &str, categories: &str, lines: &mut String) {
        lines.extend([id.format_into(&mut NumBuffer::new()), links, categories, "\n"]);
    }

    pub fn add(&mut self, lines: &str) -> Result<()> {
        self.lengths.push(lines.len());
        self.file.write_all(lines.as_bytes()).map_err(failed(self.folder))
    }

    /// Writes out all that waited.
    pub fn resolve(mut self, pages: &Pages, tables: &mut Tables, watch: &dyn Watch) -> Result<()> {
        watch.begin("following redirects", self.lengths.len() as u64);
        self.file.rewind().map_err(failed(self.folder))?;
        let (url_prefix, takes_categories) = (tables.url_prefix, self.takes_categories);
        let read = |length: usize| {
            let mut lines = String::with_capacity(length);
            (&self.file)
                .take(length as u64)
                .read_to_string(&mut lines)
                .map(|_| lines)
                .map_err(failed(self.folder))
        };
        let resolve = |lines: String| {
            watch.advance(1)?;
            let (mut part, mut targets) = (Part::new(url_prefix), Vec::new());
            for line in lines.lines() {
                let mut categories = line.split('\t');
                let mut links = categories.next().unwrap_or("").split('|');
                let Some(&page) = links.next().and_then(|id| pages.by_id.get(&id.parse().ok()?)) else {
                    continue;
                };
                let mut categories: Vec<_> = categories
                    .filter(|_| takes_categories)
                    .map(|title| pages.resolve(Space::Category, title))
                    .collect();
                categories.sort_unstable();
                categories.dedup_by(|a, b| a.is_ok() && a == b);
                categories.into_iter().for_each(|category| part.membership(pages, Some(page), category));
                for title in links {
                    match pages.find(Space::Article, title).map(|target| pages.follow(target)).transpose() {
                        Ok(Some(target)) if pages.state(target) == State::Content => targets.push(target.1),
                        outcome => part.skip(outcome.err().unwrap_or(Skip::MissingArticle)),
                    }
                }
                targets.sort_unstable();
                targets.dedup();
                targets.drain(..).for_each(|target| {
                    part.edge(pages.title(page), pages.title((Space::Article, target)), 1)
                });
            }
            Ok(part)
        };
        pipeline(self.lengths.iter().copied().map(read), resolve, |part| tables.write(part))
    }
}
