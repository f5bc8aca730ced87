//! The one way that tables are read.

use crate::batch::Batch;
use crate::blocks::{Block, Blocks};
use crate::error::{Error, Fault, Result};
use crate::formats::delimited::Header;
use crate::formats::{
    annif, annif_folder, arrow, dense, fasttext, jsonl, npz, omikuji, parquet, repository, skos, wide,
    workbook, xmc,
};
use crate::location::{Format, Location};
use crate::memory::Memory;
use crate::table::Table;
use crate::wanted::{ColumnChoice, Wanted};
use labelprune_core::Watch;
use labelprune_core::parallel::pipeline;

/// Reads tables in parallel.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    /// Where the user says that columns are.
    pub columns: &'a [ColumnChoice],
    /// What the user says parts the labels in a cell, or `none`.
    pub split: Option<&'a str>,
    /// Follows the work.
    pub watch: &'a dyn Watch,
}

/// The format of a text file, where its name leaves that open.
fn settle(blocks: &mut Blocks, table: Table) -> Result<Format> {
    Ok(match (blocks.location.format, table) {
        (Format::Txt, Table::Features) | (Format::Omikuji, Table::Labels | Table::Features) => Format::Xmc,
        (Format::Tsv, Table::Features) if blocks.location.is_standard() => Format::Xmc,
        (Format::Txt, Table::Labels | Table::Scores) if xmc::starts_with_numbers(blocks.peek()?) => {
            Format::Xmc
        }
        (Format::Txt, Table::Labels | Table::Scores | Table::Texts)
            if blocks.peek()?.trim_ascii_start().starts_with(fasttext::PREFIX.as_bytes()) =>
        {
            Format::FastText
        }
        (Format::Json, _) if repository::starts(blocks.peek()?) => Format::XmcJson,
        (Format::Json, _) => Format::Jsonl,
        (format, _) => format,
    })
}

fn misfit<T>(location: &Location, table: Table) -> Result<T> {
    Err(Error::call(format!(
        "{location} is in a format that cannot hold {}; see docs/formats.md",
        table.name()
    )))
}

impl Reader<'_> {
    /// Hands the rows of a table to `sink`, in the file's order. If the file names no items, they
    /// are named by their numbers from 0, and their count is returned.
    pub fn read(
        &self,
        location: &Location,
        table: Table,
        sink: impl FnMut(Batch) -> Result<()> + Send,
    ) -> Result<Option<usize>> {
        self.read_from(0, location, Wanted::new(table, self.columns), sink)
    }

    /// The same, with numbers from `first`.
    pub(crate) fn read_from(
        &self,
        first: usize,
        location: &Location,
        wanted: Wanted,
        mut sink: impl FnMut(Batch) -> Result<()> + Send,
    ) -> Result<Option<usize>> {
        let mut has_begun = false;
        let outcome = self.read_long(first, location, wanted, |batch| {
            has_begun = true;
            sink(batch)
        });
        // A table that fails at its start may be of another shape, which shows only in the whole of it.
        if matches!(outcome, Err(Error::Content { .. }))
            && !has_begun
            && let Some(mut batch) = wide::read(location, wanted, self.watch)?
        {
            let numbered = batch.number_records(first);
            return sink(batch).map(|()| (numbered > 0).then_some(numbered));
        }
        outcome
    }

    /// The same, for a table that can be read as a stream of rows.
    fn read_long(
        &self,
        first: usize,
        location: &Location,
        wanted: Wanted,
        mut sink: impl FnMut(Batch) -> Result<()> + Send,
    ) -> Result<Option<usize>> {
        let table = wanted.table;
        if location.format.is_skos() {
            return match table {
                Table::Parents => sink(skos::parents(location, self.watch)?).map(|()| None),
                _ => misfit(location, table),
            };
        }
        let is_measured = location.compression.is_none() && location.format != Format::Parquet;
        self.watch.begin(&format!("reading {location}"), if is_measured { location.size() } else { 0 });
        let mut numbered = 0;
        let sink = |mut batch: Batch| {
            numbered += batch.number_records(first + numbered);
            sink(batch)
        };
        let is_numeric = matches!(table, Table::Labels | Table::Scores | Table::Features);
        match (location.memory.as_deref(), location.format) {
            (Some(Memory::Matrix(matrix)), _) if is_numeric => {
                return npz::records(matrix, location, table, sink).map(Some);
            }
            (None, Format::Npz) if is_numeric => return npz::read(location, table, sink).map(Some),
            (None, Format::Npy) if table.has_vectors() => {
                return dense::read_npy(location, table, sink).map(Some);
            }
            (Some(Memory::Table(schema, batches)), _) => {
                let places = arrow::find(schema, wanted).map_err(|problem| location.problem(problem))?;
                wanted.note_unused(&arrow::names(schema), places, location, self.watch);
                arrow::read(arrow::slices(batches).map(Ok), location, places, wanted, self.watch, sink)?
            }
            (None, Format::Parquet) => parquet::read(location, wanted, self.watch, sink)?,
            (None, Format::Xlsx) if !table.has_vectors() => {
                workbook::read(location, wanted, self.watch, sink)?
            }
            (None, Format::AnnifFolder) if matches!(table, Table::Labels | Table::Texts | Table::Items) => {
                annif_folder::read(location, table, self.watch, sink)?
            }
            (Some(_), _) | (_, Format::Npz | Format::Npy | Format::Xlsx | Format::AnnifFolder) => {
                return misfit(location, table);
            }
            (None, _) => {
                let promised = self.read_text(Blocks::open(location)?, wanted, sink)?;
                if let Some(rows) = promised.filter(|&rows| rows != numbered as u64) {
                    return Err(location.problem(format!("its header promises {rows} rows but it has {numbered}; is it cut off? If not, correct the header")));
                }
            }
        }
        let is_positional =
            matches!(location.format, Format::Xmc | Format::Sparse | Format::FastText | Format::Omikuji);
        Ok((numbered > 0 || is_positional).then_some(numbered))
    }

    /// Returns the number of rows that the file's header promises, if any.
    fn read_text(
        &self,
        mut blocks: Blocks,
        wanted: Wanted,
        sink: impl FnMut(Batch) -> Result<()> + Send,
    ) -> Result<Option<u64>> {
        use Table::{Features, Items, Labels, Names, Scores, Texts};
        type Parse<'a> = Box<dyn Fn(&Block, &mut Batch) -> Result<(), Fault> + Sync + 'a>;
        fn by_line<'a>(push: impl Fn(&str, &mut Batch) -> Result<(), String> + Sync + 'a) -> Parse<'a> {
            Box::new(move |block, batch| block.for_each_line(|line| push(line, batch)))
        }

        let (location, table, mut promised) = (blocks.location, wanted.table, None);
        // An empty last line of predictions is an item that got none; elsewhere it is nothing.
        blocks.trim_after = (table != Scores).then_some(0);
        let parse: Parse = match (settle(&mut blocks, table)?, table) {
            (format @ (Format::Xmc | Format::Sparse), Labels | Scores | Features) => {
                let layout = xmc::Layout::find(&mut blocks, table, format == Format::Sparse)?;
                promised = layout.rows;
                Box::new(move |block, batch| layout.parse(block, batch))
            }
            (Format::Jsonl, _) => {
                let keys = jsonl::Keys::find(blocks.peek()?, wanted);
                if let Ok(Some(places)) = wanted.find(&keys.names, |_| true) {
                    wanted.note_unused(&keys.names, places, location, self.watch);
                }
                Box::new(move |block, batch| keys.parse(block, batch))
            }
            (Format::XmcJson, Labels | Texts | Items | Names) => {
                Box::new(move |block, batch| repository::parse(block, table, batch))
            }
            (Format::Pairs, Scores) => by_line(repository::push_pair),
            _ if table.has_vectors() => return misfit(location, table),
            (format @ (Format::Tsv | Format::Txt | Format::Csv), _) => {
                let header = Header::find(blocks.peek()?, wanted, format == Format::Csv);
                let Some(header) = header.map_err(|fault| location.fault(fault))? else { return Ok(None) };
                // Other columns would not be kept.
                if table == Texts && header.width == 2 {
                    location.require_room_for_text()?;
                }
                blocks.discard(header.length);
                blocks.ending = header.dialect.ending();
                wanted.note_unused(&header.names, header.places, location, self.watch);
                Box::new(move |block, batch| header.parse(block, batch))
            }
            (Format::FastText, Labels | Scores | Texts) => {
                by_line(|line, batch| fasttext::push(line, table, batch))
            }
            (Format::Omikuji, Scores) => by_line(omikuji::push),
            (Format::AnnifTsv, Labels | Texts | Items | Names) => {
                by_line(|line, batch| annif::push_tsv(line, table, batch))
            }
            (Format::AnnifCsv, Labels | Texts | Items | Names) => {
                let columns = annif::Columns::find(&mut blocks, table)?;
                Box::new(move |block, batch| columns.parse(block, table, batch))
            }
            (Format::AnnifJsonl, Labels | Texts | Items | Scores) => {
                let has_ids = annif::has_ids(blocks.peek()?);
                by_line(move |line, batch| annif::push_json(line, table, has_ids, batch))
            }
            _ => return misfit(location, table),
        };
        let work = |block: Block| {
            self.watch.advance(block.bytes.len() as u64)?;
            let mut batch = Batch::new(table);
            batch.reserve(block.breaks as usize + 1, block.bytes.len());
            parse(&block, &mut batch).map_err(|fault| location.fault(fault))?;
            Ok(batch)
        };
        pipeline(blocks, work, sink).map(|()| promised)
    }

    /// The labels of a list, or those that a verdicts table prunes or drops.
    pub fn dropped(&self, location: &Location) -> Result<Vec<String>> {
        let mut labels = Vec::new();
        self.read(location, Table::Drop, |batch| {
            for (label, verdict, _) in batch.rows() {
                match verdict.to_lowercase().as_str() {
                    "keep" => {}
                    "prune" | "drop" | "" => labels.push(label.to_string()),
                    _ => {
                        return Err(location.problem(format!(
                            "the verdict of {label:?} is {verdict:?}; it must be keep, prune or drop"
                        )));
                    }
                }
            }
            Ok(())
        })?;
        Ok(labels)
    }
}
