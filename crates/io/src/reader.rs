//! The one way that tables are read.

use crate::batch::Batch;
use crate::blocks::{Block, Blocks};
use crate::error::{Fault, Result};
use crate::formats::delimited::Header;
use crate::formats::jsonl;
use crate::place::{Format, Place};
use crate::table::{ColumnChoice, Table, Wanted};
use labelprune_core::Watch;
use labelprune_core::parallel::pipeline;

/// Reads tables in parallel.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    /// Where the user says that columns are.
    pub columns: &'a [ColumnChoice],
    /// Follows the work.
    pub watch: &'a dyn Watch,
}

impl Reader<'_> {
    /// Hands the rows of a table to `sink`, in the file's order.
    pub fn read(
        &self,
        place: &Place,
        table: Table,
        sink: impl FnMut(Batch) -> Result<()> + Send,
    ) -> Result<()> {
        let size = std::fs::metadata(&place.path).map_or(0, |file| file.len());
        self.watch.begin(&format!("reading {place}"), if place.compression.is_some() { 0 } else { size });
        let (wanted, mut blocks) = (Wanted::new(table, self.columns), Blocks::open(place)?);
        match place.format {
            Format::Jsonl => {
                self.parse(place, table, blocks, |block, batch| jsonl::parse(block, wanted, batch), sink)
            }
            Format::Tsv | Format::Csv => {
                let quoted = place.format == Format::Csv;
                let header =
                    Header::find(blocks.peek()?, wanted, quoted).map_err(|fault| place.fault(fault))?;
                let Some(header) = header else { return Ok(()) };
                blocks.discard(header.length);
                blocks.separator = quoted.then_some(header.separator);
                self.parse(place, table, blocks, |block, batch| header.parse(block, batch), sink)
            }
        }
    }

    fn parse(
        &self,
        place: &Place,
        table: Table,
        blocks: Blocks,
        parse: impl Fn(&Block, &mut Batch) -> Result<(), Fault> + Sync,
        sink: impl FnMut(Batch) -> Result<()> + Send,
    ) -> Result<()> {
        let work = |block: Block| {
            self.watch.advance(block.bytes.len() as u64)?;
            let mut batch = Batch::new(table);
            batch.reserve(block.breaks as usize + 1, block.bytes.len());
            parse(&block, &mut batch).map_err(|fault| place.fault(fault))?;
            Ok(batch)
        };
        pipeline(blocks, work, sink)
    }

    /// The labels of a list, or those that a verdicts table prunes.
    pub fn dropped(&self, place: &Place) -> Result<Vec<String>> {
        let mut labels = Vec::new();
        self.read(place, Table::Drop, |batch| {
            for (label, verdict, _) in batch.rows() {
                match verdict.to_lowercase().as_str() {
                    "keep" => {}
                    "prune" | "" => labels.push(label.to_string()),
                    _ => {
                        return Err(place.problem(format!(
                            "the verdict of {label:?} is {verdict:?}; it must be keep or prune"
                        )));
                    }
                }
            }
            Ok(())
        })?;
        Ok(labels)
    }
}
