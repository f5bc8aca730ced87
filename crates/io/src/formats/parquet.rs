//! Parquet: one file, or a folder of parts as Spark writes it.

use super::arrow;
use crate::error::{Error, Result};
use crate::wanted::Wanted;
use crate::{Batch, Format, Location};
use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions, StringArray};
use arrow_schema::{DataType, Field, Schema};
use labelprune_core::Watch;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use percent_encoding::percent_decode_str;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use walkdir::{DirEntry, WalkDir};

/// What a folder's name has in place of a null.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";
/// The folders that mark a table whose log says which files count, and the table's kind.
const LOGS: [(&str, &str); 2] = [("_delta_log", "Delta"), (".hoodie", "Hudi")];
/// About the most bytes in a batch. Long texts would overflow the 32-bit offsets of one of the usual size.
const BATCH_BYTES: usize = 1 << 22;

/// The file itself, or a folder's parts in the order of their names.
fn parts(location: &Location) -> Result<Vec<PathBuf>> {
    if location.path.join("_temporary").exists() {
        return Err(location.problem("it holds _temporary, so the job that writes it has not finished"));
    }
    if let Some((_, kind)) = LOGS.iter().find(|(log, _)| location.path.join(log).exists()) {
        return Err(location.problem(format!(
            "it is a {kind} table, whose files hold deleted rows too; read it with Spark, Polars or DuckDB and write plain Parquet"
        )));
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

/// A column that a folder's name holds, such as `label=tea`.
struct Partition {
    name: String,
    value: Option<String>,
}

impl Partition {
    fn of_folder(folder: &str) -> Option<Self> {
        let (name, value) = folder.split_once('=')?;
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Some(Self { name: decoded(name), value: (value != NULL_PARTITION).then(|| decoded(value)) })
    }
}

fn damaged(part: &Location, error: impl std::fmt::Display) -> Error {
    part.problem(format!("it is cut off, damaged or not Parquet ({error}); write it again"))
}

/// One file, whose columns are its own and then those of its folders.
struct Part {
    location: Location,
    builder: ParquetRecordBatchReaderBuilder<File>,
    schema: Schema,
    partitions: Vec<Partition>,
}

impl Part {
    fn open(path: PathBuf, root: &Path, options: ArrowReaderOptions) -> Result<Self> {
        let location = Location::new(path, Format::Parquet);
        let file = File::open(&location.path).map_err(|cause| location.unreadable(cause))?;
        let builder = ParquetRecordBatchReaderBuilder::try_new_with_options(file, options);
        let builder = builder.map_err(|error| damaged(&location, error))?;
        let own = builder.schema();
        let folders = location.path.strip_prefix(root).into_iter().flat_map(Path::parent).flatten();
        let partitions = folders.filter_map(|folder| Partition::of_folder(folder.to_str()?));
        let partitions: Vec<_> = partitions.filter(|found| own.index_of(&found.name).is_err()).collect();
        let mut fields = own.fields().to_vec();
        fields.extend(partitions.iter().map(|found| Arc::new(Field::new(&found.name, DataType::Utf8, true))));
        let schema = Schema::new_with_metadata(fields, own.metadata().clone());
        Ok(Self { location, builder, schema, partitions })
    }

    /// Its rows, with the columns at these rising `places`.
    fn records(self, places: &[usize]) -> Result<impl Iterator<Item = Result<RecordBatch>> + Send + use<>> {
        let Self { location, builder, schema, partitions } = self;
        let schema = Arc::new(schema.project(places).map_err(|error| damaged(&location, error))?);
        let width = builder.schema().fields().len();
        let (own, of_folders) = places.split_at(places.partition_point(|&place| place < width));
        let values: Vec<_> = of_folders.iter().map(|place| partitions[place - width].value.clone()).collect();
        let used = ProjectionMask::roots(builder.parquet_schema(), own.iter().copied());
        let groups = builder.metadata().row_groups().iter();
        let widest = groups.map(|group| group.total_byte_size() / group.num_rows().max(1)).max().unwrap_or(0);
        let rows = (BATCH_BYTES / widest.max(1) as usize).clamp(1, arrow::ROWS);
        let records = builder.with_projection(used).with_batch_size(rows).build();
        let records = records.map_err(|error| damaged(&location, error))?;
        let widen = move |records: RecordBatch| {
            let rows = records.num_rows();
            let repeat = |value: &Option<String>| -> ArrayRef {
                Arc::new(std::iter::repeat_n(value.as_deref(), rows).collect::<StringArray>())
            };
            let columns = records.columns().iter().cloned().chain(values.iter().map(repeat)).collect();
            let options = RecordBatchOptions::new().with_row_count(Some(rows));
            RecordBatch::try_new_with_options(schema.clone(), columns, &options)
        };
        Ok(records.map(move |records| records.and_then(&widen).map_err(|error| damaged(&location, error))))
    }
}

pub(crate) fn read(
    location: &Location,
    wanted: Wanted,
    watch: &dyn Watch,
    mut sink: impl FnMut(Batch) -> Result<()> + Send,
) -> Result<()> {
    for (number, path) in parts(location)?.into_iter().enumerate() {
        // Without the writer's Arrow types, categories come as plain text.
        let part =
            Part::open(path, &location.path, ArrowReaderOptions::new().with_skip_arrow_metadata(true))?;
        let file = part.location.clone();
        let places = arrow::find(&part.schema, wanted).map_err(|problem| file.problem(problem))?;
        if number == 0 {
            wanted.note_unused(&arrow::names(&part.schema), places, location, watch);
        }
        let mut used: Vec<usize> = places.into_iter().flatten().collect();
        used.extend(wanted.action(&arrow::names(&part.schema)).filter(|place| !used.contains(place)));
        used.sort_unstable();
        let among_used = places.map(|place| place.map(|place| used.partition_point(|&other| other < place)));
        arrow::read(part.records(&used)?, &file, among_used, wanted, watch, &mut sink)?;
    }
    Ok(())
}

/// All rows and columns, with their types.
pub(crate) fn read_whole(location: &Location, watch: &dyn Watch) -> Result<(Schema, Vec<RecordBatch>)> {
    let mut schema: Option<Schema> = None;
    let mut batches = Vec::new();
    for path in parts(location)? {
        let part = Part::open(path, &location.path, ArrowReaderOptions::new())?;
        let names = arrow::names(schema.get_or_insert_with(|| part.schema.clone()));
        if names != arrow::names(&part.schema) {
            return Err(part
                .location
                .problem(format!("its columns are not those of the first part: {}", names.join(", "))));
        }
        let places: Vec<usize> = (0..names.len()).collect();
        for records in part.records(&places)? {
            watch.advance(0)?;
            batches.push(records?);
        }
    }
    Ok((schema.unwrap_or_else(Schema::empty), batches))
}
