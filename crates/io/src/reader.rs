//! The one way that tables are read.

use crate::batch::Batch;
use crate::blocks::{Block, Blocks};
use crate::error::{Error, Fault, Result};
use crate::formats::delimited::Header;
use crate::formats::{jsonl, npz, xmc};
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
    /// Hands the rows of a table to `sink`, in the file's order. If the file names no items, they
    /// are named by their numbers from 0, and their count is returned.
    pub fn read(
        &self,
        place: &Place,
        table: Table,
        mut sink: impl FnMut(Batch) -> Result<()> + Send,
    ) -> Result<Option<usize>> {
        self.watch
            .begin(&format!("reading {place}"), if place.compression.is_some() { 0 } else { place.size() });
        let mut records = 0;
        let sink = |mut batch: Batch| {
            batch.number_records(records);
            records += batch.records.len();
            sink(batch)
        };
        let misfit = || {
            Err(Error::Call(format!(
                "{place} is in a format that cannot hold {}; see docs/formats.md",
                table.name()
            )))
        };
        let numeric = matches!(table, Table::Labels | Table::Scores | Table::Features);
        if place.format == Format::Npz {
            return if numeric { npz::read(place, table, sink).map(Some) } else { misfit() };
        }

        let (wanted, mut blocks) = (Wanted::new(table, self.columns), Blocks::open(place)?);
        let format = match place.format {
            Format::Txt | Format::Tsv
                if table == Table::Features && (place.is_standard() || place.format == Format::Txt) =>
            {
                Format::Xmc
            }
            Format::Txt if numeric && xmc::starts_with_numbers(blocks.peek()?) => Format::Xmc,
            format => format,
        };
        match format {
            Format::Xmc | Format::Sparse if numeric => {
                let layout = xmc::Layout::find(&mut blocks, table, format == Format::Sparse)?;
                self.parse(place, table, blocks, |block, batch| layout.parse(block, batch), sink)?;
                layout.check_count(records).map_err(|problem| place.problem(problem))?;
                return Ok(Some(records));
            }
            _ if table == Table::Features => return misfit(),
            Format::Jsonl => {
                self.parse(place, table, blocks, |block, batch| jsonl::parse(block, wanted, batch), sink)?
            }
            Format::Tsv | Format::Txt | Format::Csv => {
                let quoted = format == Format::Csv;
                if let Some(header) =
                    Header::find(blocks.peek()?, wanted, quoted).map_err(|fault| place.fault(fault))?
                {
                    blocks.discard(header.length);
                    blocks.separator = header.quoted.then_some(header.separator);
                    self.parse(place, table, blocks, |block, batch| header.parse(block, batch), sink)?;
                }
            }
            _ => return misfit(),
        }
        Ok(None)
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
