//! One open file of a dump.

use super::sql;
use crate::blocks::{Block, Blocks};
use crate::error::{Fault, Result};
use labelprune_core::Watch;
use labelprune_core::parallel::pipeline;

/// What a file holds. Files are read in this order, since each needs those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Page,
    Xml,
    Redirect,
    PageProps,
    LinkTarget,
    CategoryLinks,
    Clickstream,
}

/// An open file.
pub(crate) struct Dump<'a> {
    pub kind: Kind,
    /// Its table's definition, if it is SQL.
    pub schema: sql::Schema,
    pub blocks: Blocks<'a>,
    pub watch: &'a dyn Watch,
}

impl Dump<'_> {
    /// Parses the blocks in parallel, and hands the results to `sink` in order.
    pub fn parse<T: Send>(
        self,
        parse: impl Fn(&Block) -> Result<T, Fault> + Sync,
        sink: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let location = self.blocks.location;
        self.watch.begin(&format!("reading {location}"), 0);
        let work = |block: Block| {
            self.watch.advance(1)?;
            parse(&block).map_err(|fault| location.fault(fault))
        };
        pipeline(self.blocks, work, sink)
    }
}
