//! SciPy's sparse matrices, as `scipy.sparse.save_npz` writes them: CSR, CSC or COO.

use super::npy::Npy;
use super::xmc::push_row;
use crate::batch::Batch;
use crate::error::Result;
use crate::{Location, Table};
use labelprune_core::parallel::in_ranges;
use labelprune_core::sparse::{Entry, Matrix, MatrixBuilder, sum_repeats};
use std::io::{BufReader, Read, Seek};
use zip::ZipArchive;

struct Archive<R>(ZipArchive<R>);

impl<R: Read + Seek> Archive<R> {
    fn array(&mut self, name: &str) -> Result<Npy<impl Read>, String> {
        Npy::new(self.0.by_name(&format!("{name}.npy")).map_err(|_| format!("it has no array {name:?}"))?)
    }

    /// An array of whole numbers below `limit`, each turned into a `T`.
    fn indices<T>(&mut self, name: &str, limit: f64, make: impl Fn(u64) -> T) -> Result<Vec<T>, String> {
        let mut all = Vec::new();
        self.array(name)?.for_each(|numbers| {
            if !numbers.iter().fold(true, |within, number| within & (0.0..limit).contains(number)) {
                return Err(format!("its array {name:?} has a number outside 0 to {limit}"));
            }
            all.extend(numbers.iter().map(|&number| make(number as i64 as u64)));
            Ok(())
        })?;
        Ok(all)
    }

    /// The stored values, each at the index that the array `name` gives.
    fn entries(&mut self, name: &str, limit: usize) -> Result<Vec<Entry>, String> {
        let mut entries = self.indices(name, limit as f64, |id| Entry::new(id as u32, 0.0))?;
        let mut filled = 0;
        self.array("data")?.for_each(|numbers| {
            let places =
                entries.get_mut(filled..filled + numbers.len()).ok_or("it has more values than indices")?;
            places.iter_mut().zip(numbers).for_each(|(entry, &number)| entry.value = number as f32);
            filled += numbers.len();
            let finite = places.iter().fold(true, |finite, entry| finite & entry.value.is_finite());
            if finite { Ok(()) } else { Err("it holds NaN or an infinite value".into()) }
        })?;
        if filled == entries.len() { Ok(entries) } else { Err("it has more indices than values".into()) }
    }

    fn compressed(&mut self, (height, width): (usize, usize)) -> Result<Matrix, String> {
        let (offsets, entries) =
            (self.indices("indptr", 1e15, |offset| offset)?, self.entries("indices", width)?);
        let matrix = Matrix::from_parts(width, offsets, entries).filter(|matrix| matrix.height() == height);
        matrix.ok_or_else(|| "its arrays do not fit each other".into())
    }

    fn matrix(&mut self) -> Result<Matrix, String> {
        let [height, width] = self.indices("shape", u32::MAX.into(), |size| size as usize)?[..] else {
            return Err("it does not have two dimensions".into());
        };
        // These layouts store nothing for an empty row, so their height is only a header's word.
        let plausible = |entries: usize| match height <= (1 << 20) + 100 * entries {
            true => Ok(()),
            false => Err(format!("it has {height} rows for only {entries} values")),
        };
        let layout = self.array("format")?.text()?;
        match layout.as_str() {
            "csr" => self.compressed((height, width)),
            "csc" => {
                let columns = self.compressed((width, height))?;
                plausible(columns.entries().len())?;
                Ok(columns.transpose_rows(columns.all_rows()))
            }
            "coo" => {
                let (rows, entries) =
                    (self.indices("row", height as f64, |row| row as u32)?, self.entries("col", width)?);
                if rows.len() != entries.len() {
                    return Err("its arrays do not fit each other".into());
                }
                plausible(entries.len())?;
                let mut builder = MatrixBuilder::default();
                rows.into_iter().zip(entries).for_each(|(row, entry)| builder.push(row, entry));
                Ok(builder.finish((height, width), |_| ()))
            }
            other => Err(format!("its layout is {other:?}")),
        }
    }
}

/// Reads the matrix in an archive.
pub(crate) fn matrix(input: impl Read + Seek) -> Result<Matrix, String> {
    let archive = ZipArchive::new(input).map_err(|error| error.to_string());
    archive
        .and_then(|archive| Archive(archive).matrix())
        .map_err(|problem| format!("{problem}; save it with scipy.sparse.save_npz(path, matrix.tocsr())"))
}

/// Reads the [`records`] of a file.
pub(crate) fn read(
    location: &Location,
    table: Table,
    sink: impl FnMut(Batch) -> Result<()> + Send,
) -> Result<usize> {
    let file = std::fs::File::open(&location.path).map_err(|cause| location.unreadable(cause))?;
    let matrix = matrix(BufReader::new(file)).map_err(|problem| location.problem(problem))?;
    records(&matrix, location, table, sink)
}

/// A row as SciPy means it: repeats add up, and a stored zero is nothing. Without repeats, it keeps its
/// order, which settles ties.
fn canonical(stored: &[Entry], row: &mut Vec<Entry>) {
    stored.clone_into(row);
    if !stored.is_sorted_by(|a, b| a.id < b.id) {
        sum_repeats(row);
        if row.len() == stored.len() {
            stored.clone_into(row);
        }
    }
    row.retain(|entry| entry.value != 0.0);
}

/// Hands the rows of `matrix`, which is at `location`, to `sink` as records, and returns their number.
pub(crate) fn records(
    matrix: &Matrix,
    location: &Location,
    table: Table,
    sink: impl FnMut(Batch) -> Result<()> + Send,
) -> Result<usize> {
    let records = |rows: std::ops::Range<usize>| {
        let (mut batch, mut row) = (Batch::new(table), Vec::new());
        batch.plain = true;
        for index in rows {
            canonical(matrix.row(index), &mut row);
            push_row(table, &mut row, &mut batch).map_err(|problem| location.problem(problem))?;
        }
        Ok(batch)
    };
    in_ranges(matrix.height(), records, sink).map(|()| matrix.height())
}
