//! Parquet: one file, or a folder of parts as Spark writes it.

use super::arrow;
use crate::error::Result;
use crate::table::Wanted;
use crate::{Batch, Format, Location};
use labelprune_core::Watch;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use std::fs::File;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// The file itself, or a folder's parts in the order of their names.
fn parts(location: &Location) -> Result<Vec<PathBuf>> {
    if location.path.join("_temporary").exists() {
        return Err(location.problem("it holds _temporary, so the job that writes it has not finished"));
    }
    // As in Spark, names that start so are marks and checksums.
    let is_data =
        |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with(['_', '.']);
    let entries =
        WalkDir::new(&location.path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_data);
    let entries = entries.collect::<Result<Vec<_>, _>>().map_err(|error| {
        location.unreadable(error.into_io_error().unwrap_or(std::io::ErrorKind::Other.into()))
    })?;
    let parts: Vec<_> =
        entries.into_iter().filter(|entry| !entry.file_type().is_dir()).map(DirEntry::into_path).collect();
    if parts.is_empty() {
        Err(location.problem("it is a folder with no Parquet file in it"))
    } else {
        Ok(parts)
    }
}

pub(crate) fn read(
    location: &Location,
    wanted: Wanted,
    watch: &dyn Watch,
    mut sink: impl FnMut(Batch) -> Result<()> + Send,
) -> Result<()> {
    for path in parts(location)? {
        let part = &Location::new(path, Format::Parquet);
        let damaged = |error: &dyn std::fmt::Display| {
            part.problem(format!("it is cut off, damaged or not Parquet ({error}); write it again"))
        };
        let file = File::open(&part.path).map_err(|cause| part.unreadable(cause))?;
        // Without the writer's Arrow types, categories come as plain text.
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let builder = ParquetRecordBatchReaderBuilder::try_new_with_options(file, options)
            .map_err(|error| damaged(&error))?;
        let in_folders = part.path.strip_prefix(&location.path).into_iter().flat_map(Path::parent).flatten();
        if let Some(key) = in_folders
            .filter_map(|folder| Some(folder.to_str()?.split_once('=')?.0))
            .find(|key| wanted.uses(key))
        {
            return Err(location.problem(format!("its column {key:?} is only in the names of its folders; write it without partitioning by that")));
        }
        let places = arrow::find(builder.schema(), wanted).map_err(|problem| part.problem(problem))?;
        let used = ProjectionMask::roots(builder.parquet_schema(), places.into_iter().flatten());
        let among_used = places
            .map(|place| place.map(|place| places.iter().flatten().filter(|&&other| other < place).count()));
        // Long texts would overflow the 32-bit offsets of a batch of the usual size.
        let groups = builder.metadata().row_groups().iter();
        let widest = groups.map(|group| group.total_byte_size() / group.num_rows().max(1)).max().unwrap_or(0);
        let rows = ((1 << 22) / widest.max(1) as usize).clamp(1, arrow::ROWS);
        let records =
            builder.with_projection(used).with_batch_size(rows).build().map_err(|error| damaged(&error))?;
        arrow::read(
            records.map(|records| records.map_err(|error| damaged(&error))),
            part,
            among_used,
            wanted.table,
            watch,
            &mut sink,
        )?;
    }
    Ok(())
}
